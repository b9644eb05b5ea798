"""Dictionary encoding, with the distinct values in order of first appearance."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import Array, Chunks, Ints, byte_windows, chunked, in_slices

# Arrow's hash table takes twice as long as sorting once it outgrows the processor's cache.
MANY_ROWS = 80_000
_SAMPLE_ROWS = 20_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)


def dictionary_encode(values: Array | Chunks) -> tuple[Ints, Array]:
    """Return a code for each row, and the distinct values that the codes point into."""
    column = chunked(values)
    if not _is_much_distinct_text(column):
        return _by_hash_table(column)
    suspects = _rows_that_may_repeat(column)
    among_suspects, _ = _by_hash_table(column.take(suspects))
    is_new = np.diff(np.maximum.accumulate(among_suspects), prepend=-1) > 0
    is_first = np.ones(len(column), bool)
    is_first[suspects] = is_new
    codes = np.cumsum(is_first, dtype=np.int32) - 1
    codes[suspects] = codes[suspects[is_new]][among_suspects]
    distinct = column if is_new.all() else column.filter(is_first)
    return codes, pa.concat_arrays(distinct.chunks)


def _by_hash_table(column: Chunks) -> tuple[Ints, Array]:
    # The chunks share one dictionary; `combine_chunks` would unify it with itself.
    chunks = pc.dictionary_encode(column, null_encoding="encode").chunks
    if not chunks:
        return np.empty(0, np.int32), pa.array([], column.type)
    return np.concatenate([chunk.indices.to_numpy() for chunk in chunks]), chunks[-1].dictionary


def _is_much_distinct_text(column: Chunks) -> bool:
    if len(column) < MANY_ROWS or column.type != pa.string() or column.null_count:
        return False
    sample = column.slice(0, _SAMPLE_ROWS)
    return bool(column.nbytes < 2**31 and len(sample.unique()) > 0.98 * len(sample))


def _rows_that_may_repeat(column: Chunks) -> Ints:
    """Find the rows that share a fingerprint. Each key carries its row, so one sort suffices."""
    pieces = (piece for chunk in column.chunks for piece in in_slices(chunk))
    keys = np.concatenate(list(map(_fingerprints, pieces)))
    row_bits = np.uint64(2 ** len(keys).bit_length() - 1)
    keys &= ~row_bits
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    alike = (keys[1:] ^ keys[:-1]) <= row_bits
    may_repeat = np.zeros(len(keys), bool)
    may_repeat[keys[1:][alike] & row_bits] = may_repeat[keys[:-1][alike] & row_bits] = True
    return np.flatnonzero(may_repeat)


def _fingerprints(text: Array) -> np.ndarray:
    """Hash each value's length and four eight-byte slices. Equal values have equal hashes."""
    lengths = np.asarray(pc.binary_length(text), np.int64)
    starts, slack = np.cumsum(lengths) - lengths, np.maximum(lengths - 8, 0)
    eight_from, own_bytes = byte_windows(text), _FIRST_BYTES[np.minimum(lengths, 8)]
    mixed = lengths.astype(np.uint64)
    for third in range(4):
        mixed ^= eight_from[starts + slack * third // 3] & own_bytes
        mixed *= _MIXER
        mixed ^= mixed >> np.uint64(32)
    return mixed
