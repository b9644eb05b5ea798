"""Records as TF-IDF vectors, one for each field.

A value's tokens are its character trigrams, its words and the whole of it. Trigrams find a model
number however it is hyphenated, and the longer tokens stay rare in a large table.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from workbench.compute.chunking import batches, text_batches
from workbench.compute.grouping import distinct_of_sorted, ranges
from workbench.compute.threads import map_columns
from workbench.linkage.match_fields import UnpackedField
from workbench.linkage.token_lists import TokenLists, key_batch
from workbench.table.arrays import Array, Floats, Ints, byte_windows, joined

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TRIGRAM_BITS, _LONG_RUN_BITS = 18, 31
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# A word or a whole value weighs this much beside a trigram.
_LONG_TOKEN = 0.5
# Among this many values no trigram is rare, so the search follows runs of eight bytes too. They
# are taken from a value's opening characters.
_MANY_VALUES, _OPENING = 20_000, 40
# So many values of more words than this, on average, are told apart by their words alone.
_PROSE = 10


class FieldVectors:
    """The vectors of a field's values. Records from `split` on are the second table's."""

    def __init__(self, field: UnpackedField, split: int) -> None:
        self._field, self.codes, size = field, field.codes, len(field.codes)
        self.has_many_values = field.kind == "words" and len(field) > _MANY_VALUES
        self.is_prose = self.has_many_values and field.words.per_value > _PROSE
        has_runs = field.kind in ("words", "code") and not self.is_prose
        # A spare last value has no tokens, and is what a gap's code of -1 indexes.
        self.lists, kinds = _tokens(field, self._padded if has_runs else None)
        marks = _marks(self.lists, np.float32)
        sides = np.split(self.codes % (len(field) + 1), [split])
        counts = (np.bincount(side, minlength=len(field) + 1).astype(np.float32) for side in sides)
        # For either table, the number of its records that have each token.
        self.frequencies = np.array([count @ marks for count in counts])
        # A token's weight, squared, is what sharing it adds to the product of two vectors.
        self.squares = (kinds * np.log1p(size / self.frequencies.sum(axis=0).clip(min=1))) ** 2
        self.norms: Floats = np.sqrt(marks @ self.squares)

    @cached_property
    def _padded(self) -> Array:
        """The spaces let a run stand for the start or the end of a value."""
        return joined(" ", self._field.compact, " ")

    def cosines(self, left: Ints, right: Ints) -> Floats:
        """Compare pairs of records, with NaN where either has a gap."""
        ours, theirs, values = self.codes.take(left), self.codes.take(right), len(self.norms)
        found = (ours == theirs).astype(np.float32)
        found[np.minimum(ours, theirs) < 0] = np.nan
        # Values with one token each are equal or have nothing in common.
        unequal = np.flatnonzero((found == 0) & (len(self.lists.tokens) >= values))
        ours, theirs = ours[unequal], theirs[unequal]
        if values**2 < len(unequal):
            every = self.lists.shared(*np.divmod(np.arange(values**2), values), self.squares)
            products = every[ours * values + theirs]
        else:
            products = self.lists.shared(ours, theirs, self.squares)
        found[unequal] = products / (self.norms[ours] * self.norms[theirs])
        return np.asarray(found)

    def rare_tokens(self, most: int) -> csr_array:
        """Mark each record's tokens that both tables have, and few records of the second."""
        ours, theirs = self.frequencies
        rare = self.lists.only((ours > 0) & (theirs > 0) & (theirs <= most))
        return _marks(rare, bool)[self.codes]

    def long_runs(self) -> csr_array:
        """Mark each record's long runs that are in several values."""
        from scipy.sparse import csc_array

        text = self._padded

        def keyed(batch: slice) -> Ints:
            openings = text[batch]
            if pc.max(pc.binary_length(openings)).as_py() > _OPENING:
                openings = pc.utf8_slice_codeunits(openings, 0, _OPENING)
            holders, runs = _runs(openings, 8, _LONG_RUN_BITS)
            return np.asarray(runs << 32 | holders + batch.start)

        keys = np.concatenate([keyed(batch) for batch in text_batches(text)])
        keys.sort()
        values, runs = keys.view(np.int32).reshape(-1, 2).T
        repeats = np.pad(runs[1:] == runs[:-1], 1)
        shared = np.flatnonzero(repeats[:-1] | repeats[1:])
        starts = np.append(np.flatnonzero(~repeats[shared]), [len(shared)]).astype(np.int32)
        parts = np.ones(len(shared), bool), values[shared], starts
        return csc_array(parts, (len(text) + 1, len(starts) - 1)).tocsr()[self.codes]


def _marks(lists: TokenLists, kind: type) -> csr_array:
    """Return a matrix of values by tokens."""
    from scipy.sparse import csr_array

    shape = len(lists.starts) - 1, lists.width
    return csr_array((np.ones(len(lists.tokens), kind), lists.tokens, lists.starts), shape)


def _tokens(field: UnpackedField, padded: Array | None) -> tuple[TokenLists, Floats]:
    """Return each value's tokens, and the weight of each token's kind."""
    has_runs, has_words = padded is not None, field.kind == "words"
    widths = [len(field), len(field.words.holders) if has_words else 0, has_runs << _TRIGRAM_BITS]
    first_word, first_trigram, width = np.cumsum(widths).tolist()
    kinds: np.ndarray = np.repeat(np.array([_LONG_TOKEN, _LONG_TOKEN, 1], np.float32), widths)
    if padded is None:
        # Only trigrams repeat within a value, so these need no sorting out.
        starts = field.words.lists.starts if has_words else np.zeros(len(field) + 1, np.int32)
        words = field.words.lists.tokens if has_words else starts[:0]
        tokens = np.insert(words + first_word, starts[:-1], np.arange(len(field)))
        moved = np.append(starts + np.arange(len(starts)), [len(tokens)]).astype(np.int32)
        return TokenLists(moved, tokens, width), kinds
    bits = width.bit_length()
    count, kind = key_batch(bits, padded.nbytes / max(1, len(padded)))

    def marked(batch: slice) -> tuple[Ints, Ints]:
        values = np.arange(min(batch.stop, len(field)) - batch.start)
        keys = [values << bits | values + batch.start]
        if has_words:
            holders, words = field.words.uses(batch)
            keys.append(holders << bits | words + first_word)
        holders, trigrams = _runs(padded[batch], 3, _TRIGRAM_BITS)
        keys.append(holders << bits | trigrams + first_trigram)
        ordered: Ints = np.concatenate(keys, dtype=kind, casting="unsafe")
        ordered.sort()
        distinct = distinct_of_sorted(ordered)
        ends = np.searchsorted(distinct, (values + 1 << bits).astype(kind))
        return (distinct & (1 << bits) - 1).astype(np.int32), np.diff(ends, prepend=0)

    parts = batches(len(field), count)
    tokens, sizes = map(np.concatenate, zip(*map_columns(marked, len(field), parts), strict=True))
    return TokenLists(np.cumsum(np.pad(sizes, 1), dtype=np.int32), tokens, width), kinds


def _runs(text: Array, length: int, bits: int) -> tuple[Ints, Ints]:
    """Hash the runs of so many bytes, up to 8. Return the value that holds each, and the hash."""
    lengths = np.asarray(pc.binary_length(text))
    counts = (lengths - (length - 1)).clip(min=0)
    places = ranges(np.cumsum(lengths) - lengths, counts)
    # Hashing at every place is quicker than gathering windows that are not aligned.
    hashes = (byte_windows(text) * (_MIXER << np.uint64(64 - 8 * length))).take(places)
    hashes >>= np.uint64(64 - bits)
    return np.repeat(np.arange(len(text)), counts), hashes.view(np.int64)
