"""Array type aliases, and helpers that work across Arrow and numpy."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench import progress

Array: TypeAlias = pa.Array
Chunks: TypeAlias = pa.ChunkedArray
Mask: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.float64]
Moments: TypeAlias = NDArray[np.datetime64]

NO_TEXT = pa.scalar(None, pa.string())
# Text that is scanned this many bytes at a time stays in the processor's cache.
CACHED_BYTES = 250_000

_ASCII_LETTERS = {
    r"\pL": "[A-Za-z]",
    r"\PL": "[^A-Za-z]",
    r"\p{Lu}": "[A-Z]",
    r"\p{Ll}": "[a-z]",
    r"\p{Lo}": r"[^\x00-\x7f]",
}
# This matches quoted text, a class in brackets, or an escape that is in neither.
_PATTERN_PART = re.compile(
    r"(?s)\\Q.*|\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]?|\\[pP](?:\{\w+\}|\w)|\\."
)


def texts(values: Any) -> Array:
    return pa.array(values, pa.string())


def chunked(cells: Array | Chunks) -> Chunks:
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def to_mask(flags: Array) -> Mask:
    """Convert Arrow booleans to a numpy mask, with null as false."""
    flags = flags.fill_null(False) if flags.null_count else flags
    return np.array(flags.to_numpy(zero_copy_only=False), dtype=bool)


def to_floats(numbers: Array) -> Floats:
    """Convert Arrow numbers to numpy floats, with null as NaN."""
    floats = pc.cast(numbers, pa.float64(), safe=False)
    return np.asarray(floats.to_numpy(zero_copy_only=False), dtype=np.float64)


def matches(text: Array, pattern: str, needs: bytes = b"") -> Mask:
    """Mark the values that contain an RE2 pattern. RE2 runs in linear time, so none can hang.

    `needs` lists ASCII characters of which every match has at least one.
    """
    progress.report()
    # Compiling the pattern costs more than matching a thousand values.
    if not len(text) or (needs and not may_hold(text, needs)):
        return np.zeros(len(text), bool)
    if (narrow := _for_ascii(pattern)) != pattern and is_ascii(text):
        pattern = narrow
    return to_mask(pc.match_substring_regex(text, pattern))


@lru_cache(maxsize=1000)
def _for_ascii(pattern: str) -> str:
    """Narrow the classes of Unicode's letters, each of which takes a millisecond to compile."""
    return _PATTERN_PART.sub(lambda part: _ASCII_LETTERS.get(part[0], part[0]), pattern)


def among(text: Array, values: Any) -> Mask:
    return to_mask(pc.is_in(text, texts(list(values))))


def among_sorted(values: NDArray[Any], ascending: NDArray[Any]) -> Mask:
    if not len(ascending):
        return np.zeros(np.shape(values), bool)
    return np.asarray(ascending.take(np.searchsorted(ascending, values), mode="clip") == values)


def same(left: Array, right: Array | str | bool) -> Mask:
    return to_mask(pc.equal(left, right))


def joined(*parts: Array | str) -> Array:
    """Concatenate text element by element."""
    return pc.binary_join_element_wise(*parts, "")


def overlaid(base: Array, where: Mask, values: Array) -> Array:
    """Return `base` with the marked positions replaced by `values`, in order."""
    return pc.replace_with_mask(base, pa.array(where), values)


def take_rows(columns: Sequence[Chunks], positions: Ints) -> list[Chunks]:
    """Take these rows of each column. Long runs of consecutive rows are shared, not copied."""
    breaks = np.flatnonzero(np.diff(positions) != 1) + 1
    if len(breaks) * 500 >= len(positions):
        return [column.take(positions) for column in columns]
    runs = [(int(run[0]), len(run)) for run in np.split(positions, breaks)]
    return [
        pa.chunked_array([chunk for run in runs for chunk in column.slice(*run).chunks])
        for column in columns
    ]


def in_slices(values: Array, size: int = 20_000) -> list[Array]:
    """Slice an array, so that no one call on it holds up other threads or takes much memory."""
    return [values[at : at + size] for at in range(0, len(values), size)]


def concatenated_bytes(text: Array) -> memoryview:
    """Return the bytes of all the values, one after another, without a copy."""
    _, _, content = text.buffers()
    if len(text) == 0 or content is None:
        return memoryview(b"")
    offsets = _offsets(text)
    return memoryview(content)[offsets[0] : offsets[-1]]


def translated(text: Array, table: bytes) -> Array:
    """Swap bytes as `bytes.translate` does, which is many times faster than a regex."""
    content = concatenated_bytes(text)
    swapped = pa.allocate_buffer(len(content))
    into = memoryview(swapped).cast("B")
    # Other threads can run only between the pieces.
    for at in range(0, len(content), CACHED_BYTES):
        into[at : at + CACHED_BYTES] = bytes(content[at : at + CACHED_BYTES]).translate(table)
    return _with_bytes(text, _ends(text), swapped)


def without_byte(text: Array, byte: bytes) -> Array:
    """Drop an ASCII character in half the time that `replace_substring` takes. It needs eight
    times the text's memory meanwhile."""
    return _only(text, _content(text) != ord(byte))


def single_spaced(trimmed: Array) -> Array:
    """Collapse runs of spaces in values that end in none, in a sixth of the time of a regex."""
    is_space = _content(trimmed) == ord(" ")
    is_spare = np.append(is_space[1:] & is_space[:-1], False)
    return _only(trimmed, ~is_spare) if is_spare.any() else trimmed


def _only(text: Array, is_kept: Mask) -> Array:
    content = pa.py_buffer(np.compress(is_kept, _content(text)))
    return _with_bytes(text, marks_before(is_kept, _ends(text)), content)


def marks_before(is_marked: Mask, places: Ints) -> Ints:
    """Count the marks before each place, up to the end. As bits they add up many times faster."""
    bits = np.packbits(is_marked, bitorder="little")
    words = np.append(bits, np.zeros(8 - len(bits) % 8, np.uint8)).view("<u8")
    totals, own = np.cumsum(np.bitwise_count(words), dtype=np.int32), places >> 6
    later = words.take(own) >> (places & 63).astype(np.uint8)
    return np.asarray(totals.take(own) - np.bitwise_count(later))


def _content(text: Array) -> NDArray[np.uint8]:
    return np.frombuffer(concatenated_bytes(text), np.uint8)


def _offsets(text: Array) -> Ints:
    """Return where each value starts in the buffer of bytes, and then where the last one ends."""
    if not len(text):
        return np.zeros(1, np.int32)
    return np.frombuffer(text.buffers()[1], np.int32, len(text) + 1, text.offset * 4)


def _ends(text: Array) -> Ints:
    """Return 0, and then where each value ends in `concatenated_bytes`."""
    offsets = _offsets(text)
    return np.asarray(offsets - offsets[0])


def _with_bytes(text: Array, ends: Ints, content: pa.Buffer) -> Array:
    validity = text.is_valid().buffers()[1] if text.null_count else None
    offsets = pa.py_buffer(ends.astype(np.int32, copy=False))
    return pa.Array.from_buffers(text.type, len(text), [validity, offsets, content])


def byte_windows(text: Array, kind: type = np.uint64) -> NDArray[Any]:
    """Return the bytes that start at each place of `concatenated_bytes`, and at its end, as one
    little-endian number. Spaces follow the last value."""
    content = b"".join((concatenated_bytes(text), b" " * 8))
    return np.ndarray(len(content) - 7, np.dtype(kind).newbyteorder("<"), content, strides=(1,))


def rough_order(text: Array) -> Ints:
    """Return keys of 40 bits, which order the values by the five bytes that each starts at."""
    return np.asarray(byte_windows(text)[_ends(text)[:-1]].byteswap() >> 24).view(np.int64)


def may_hold(text: Array, characters: bytes) -> bool:
    """Whether any value may have one of these ASCII characters. Far cheaper than a regex."""
    return any(
        (piece == character).any() for piece in _byte_pieces(text) for character in characters
    )


def is_ascii(text: Array | Chunks) -> bool:
    return all(piece.max() < 128 for piece in _byte_pieces(text))


def not_ascii(text: Array) -> Mask:
    """Mark the values that have a character beyond ASCII. Most text is cleared all at once."""
    if is_ascii(text):
        return np.zeros(len(text), bool)
    return to_mask(pc.invert(pc.string_is_ascii(text)))


def is_visible_ascii(text: Array | Chunks, least: str = "!") -> bool:
    """Whether the values have no space, control character or character beyond ASCII. A space for
    `least` allows spaces."""
    return all(p.min() >= ord(least) and p.max() <= ord("~") for p in _byte_pieces(text))


def has_double_space(text: Array) -> Mask:
    """Mark the values with two spaces in a row, ten times as fast as `match_substring` does."""
    content, ends, found = _content(text), _offsets(text), np.zeros(len(text), bool)
    # The pieces overlap by a byte, so that none parts two spaces.
    for at in range(0, len(content), CACHED_BYTES):
        is_space = content[at : at + CACHED_BYTES + 1] == ord(" ")
        firsts = (np.flatnonzero(is_space[1:] & is_space[:-1]) + at + ends[0]).astype(np.int32)
        owners = np.searchsorted(ends, firsts, "right") - 1
        found[owners[firsts + 1 < ends[owners + 1]]] = True
    return found & to_mask(text.is_valid()) if text.null_count else found


def _byte_pieces(text: Array | Chunks) -> Iterator[NDArray[np.uint8]]:
    for chunk in text.chunks if isinstance(text, pa.ChunkedArray) else [text]:
        content = _content(chunk)
        yield from (content[at : at + CACHED_BYTES] for at in range(0, len(content), CACHED_BYTES))


def is_utf8(data: bytes) -> bool:
    """Validate UTF-8. Unlike decoding, this makes no copy and lets other threads run."""
    buffers = [None, pa.py_buffer(np.array([0, len(data)], np.int64)), pa.py_buffer(data)]
    try:
        pa.Array.from_buffers(pa.large_binary(), 1, buffers).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


def as_text(values: Array) -> Array:
    """Format typed values as the grid, the ledger and CSV files show them. Null is empty text."""
    kind = values.type
    if pa.types.is_duration(kind):
        return _duration_text(values)
    if pa.types.is_floating(kind):
        values = pc.if_else(pc.is_nan(values), None, values)
    text = pc.cast(values, pa.string())
    if pa.types.is_floating(kind):
        # Arrow writes 12345678901 as 1.2345678901e+10.
        numbers = to_floats(values)
        whole = (
            (np.abs(numbers) >= 1e10) & (np.abs(numbers) < 2**53) & (numbers == np.rint(numbers))
        )
        if whole.any():
            text = overlaid(text, whole, pa.array(numbers[whole].astype(np.int64)).cast("string"))
    elif pa.types.is_decimal(kind):
        text = _without_negative_exponents(text)
    elif pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        text = pc.replace_substring_regex(text, r"\.0+($|[Z+-])", r"\1")
    return text.fill_null("") if text.null_count else text


def as_nullable_text(values: Array) -> Array:
    return pc.if_else(values.is_valid(), as_text(values), NO_TEXT)


def _without_negative_exponents(text: Array) -> Array:
    """Write decimals out in full. Arrow writes 0.00000012 as 1.2E-7, and 0.00000000 as 0E-8."""
    if not (small := matches(text, "E-")).any():
        return text
    parts = pc.extract_regex(text.filter(small), r"(?P<sign>-?)(?P<digits>.*)E-(?P<power>\d+)")
    zeros = pc.binary_repeat("0", pc.subtract(parts.field("power").cast(pa.int64()), 1))
    digits = pc.replace_substring(parts.field("digits"), ".", "")
    return overlaid(text, small, joined(parts.field("sign"), "0.", zeros, digits))


def _duration_text(durations: Array) -> Array:
    """Format durations as hours, minutes and seconds, as a spreadsheet does: 255:10:10."""
    digits = {"s": 0, "ms": 3, "us": 6, "ns": 9}[durations.type.unit]
    ticks = durations.cast(pa.int64()).fill_null(0).to_numpy()
    seconds, fraction = np.divmod(np.abs(ticks), 10**digits)

    def padded(numbers: Ints, width: int) -> Array:
        return pc.utf8_lpad(pa.array(numbers).cast(pa.string()), width, "0")

    clock = joined(
        pc.if_else(ticks < 0, "-", ""),
        *(padded(seconds // 3600, 1), ":", padded(seconds // 60 % 60, 2)),
        *(":", padded(seconds % 60, 2)),
        pc.utf8_rtrim(pc.utf8_rtrim(joined(".", padded(fraction, digits)), "0"), "."),
    )
    return pc.if_else(durations.is_valid(), clock, "")
