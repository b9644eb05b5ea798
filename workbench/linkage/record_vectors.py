"""Records as TF-IDF vectors, one for each field.

A value's tokens are its character trigrams, its words and the whole of it. Trigrams find a model
number however it is hyphenated, and the longer tokens stay rare in a large table.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from workbench.compute.chunking import batches
from workbench.compute.grouping import distinct_of_sorted
from workbench.compute.threads import map_columns
from workbench.linkage.match_fields import UnpackedField
from workbench.linkage.token_lists import TokenLists, key_batch
from workbench.table.arrays import Array, Floats, Ints, byte_windows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TRIGRAM_BITS = 18
_MIXER = 0x9E3779B97F4A7C15
# A word or a whole value weighs this much beside a trigram.
_LONG_TOKEN = 0.5


class FieldVectors:
    """The vectors of a field's values. Records from `split` on are the second table's."""

    def __init__(self, field: UnpackedField, split: int) -> None:
        self.codes, size = field.codes, len(field.codes)
        field.index_words()
        # A spare last value has no tokens, and is what a gap's code of -1 indexes.
        self.lists, kinds = _tokens(field)
        marks = _marks(self.lists)
        sides = np.split(self.codes % (len(field) + 1), [split])
        counts = (np.bincount(side, minlength=len(field) + 1).astype(np.float32) for side in sides)
        # For either table, the number of its records that have each token.
        self.frequencies = np.array([count @ marks for count in counts])
        # A token's weight, squared, is what sharing it adds to the product of two vectors.
        self.squares = (kinds * np.log1p(size / self.frequencies.sum(axis=0).clip(min=1))) ** 2
        self.norms: Floats = np.sqrt(marks @ self.squares)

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


def _marks(lists: TokenLists) -> csr_array:
    """Return a matrix of values by tokens."""
    from scipy.sparse import csr_array

    shape = len(lists.starts) - 1, lists.width
    return csr_array((np.ones(len(lists.tokens), np.float32), lists.tokens, lists.starts), shape)


def _tokens(field: UnpackedField) -> tuple[TokenLists, Floats]:
    """Return each value's tokens, and the weight of each token's kind."""
    has_runs = field.kind in ("words", "code") and not field.is_prose
    has_words = field.kind == "words"
    widths = [len(field), len(field.words.holders) if has_words else 0, has_runs << _TRIGRAM_BITS]
    first_word, first_trigram, width = np.cumsum(widths).tolist()
    kinds: np.ndarray = np.repeat(np.array([_LONG_TOKEN, _LONG_TOKEN, 1], np.float32), widths)
    if not has_runs:
        # Only trigrams repeat within a value, so these need no sorting out.
        starts = field.words.lists.starts if has_words else np.zeros(len(field) + 1, np.int32)
        words = field.words.lists.tokens if has_words else starts[:0]
        tokens = np.insert(words + first_word, starts[:-1], np.arange(len(field)))
        moved = np.append(starts + np.arange(len(starts)), [len(tokens)]).astype(np.int32)
        return TokenLists(moved, tokens, width), kinds
    bits = width.bit_length()
    count, kind = key_batch(bits, field.compact.nbytes / max(1, len(field)) + 1)

    def marked(batch: slice) -> tuple[Ints, Ints]:
        values = np.arange(min(batch.stop, len(field)) - batch.start)
        owners = (values << bits).astype(kind)
        trigrams, sizes, tails = hashed_runs(field.compact[batch], 3, _TRIGRAM_BITS)
        keys: Ints = np.repeat(owners + first_trigram, sizes)
        keys += trigrams
        # The token of the whole value takes the places that have no trigram.
        keys[tails] = owners + values + batch.start
        if has_words:
            starts = field.words.lists.starts[batch.start : batch.stop + 1]
            words, sizes = field.words.lists.tokens[starts[0] : starts[-1]], np.diff(starts)
            keys = np.append(keys, np.repeat(owners + first_word, sizes) + words.astype(kind))
        keys.sort()
        tokens = (distinct_of_sorted(keys) & (1 << bits) - 1).astype(np.int32)
        # That token has the lowest number, and so starts each list.
        return tokens, np.diff(np.flatnonzero(tokens < first_word), append=len(tokens))

    parts = batches(len(field), count)
    tokens, sizes = map(np.concatenate, zip(*map_columns(marked, len(field), parts), strict=True))
    return TokenLists(np.cumsum(np.pad(sizes, 1), dtype=np.int32), tokens, width), kinds


def hashed_runs(text: Array, length: int, bits: int) -> tuple[Ints, Ints, Ints]:
    """Hash the run of so many bytes, up to 8, at each place of the text. A space is put before
    each value, so that a run can stand for its start, or for the end of the one before.

    Also return each value's number of places, and a column for each value with the places from
    which a run overshoots it. Overwriting those is quicker than leaving them out.
    """
    text, kind = pc.binary_replace_slice(text, 0, 0, " "), np.uint32 if length <= 4 else np.uint64
    sizes, room = np.asarray(pc.binary_length(text)), np.iinfo(kind).bits
    hashes = byte_windows(text, kind)[:-1] * kind((_MIXER << room - 8 * length) % 2**room)
    hashes >>= room - bits
    return hashes, sizes, np.cumsum(sizes) - np.minimum(np.arange(1, length - 1)[:, None], sizes)
