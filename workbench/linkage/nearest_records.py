"""Each record's nearest neighbours in another table, by the cosine of TF-IDF vectors.

A record's tokens are its fields' character trigrams, words and whole values. Trigrams find a model
number however it is hyphenated, and the longer tokens stay rare in a large table.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.chunking import batches, text_batches
from workbench.compute.grouping import sorted_set
from workbench.linkage.match_fields import MatchField
from workbench.linkage.normalisation import without_spaces
from workbench.table.arrays import Array, Floats, Ints, concatenated_bytes, joined

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The search follows the rarest tokens, as far as they bring this many pairs together.
SEARCHED_PAIRS = 8_000_000
_RECORDS_AT_ONCE = 10_000
_TRIGRAM_BITS, _LONG_RUN_BITS, _SCORE_BITS = 18, 22, 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# A word or a whole value weighs this much beside a trigram.
_LONG_TOKEN = 0.5
# Among this many values no trigram is rare, so runs of eight bytes are tokens too, of less weight.
# They are taken from a value's opening characters.
_MANY_VALUES, _LONG_RUN, _OPENING = 20_000, 0.2, 40


class RecordVectors:
    """A unit vector for each field's values. Records from `split` on are the second table's."""

    def __init__(self, fields: Sequence[MatchField], split: int, size: int) -> None:
        self._split = split
        self._codes = [field.codes_at(np.arange(size)) for field in fields]
        self._vectors: list[csr_array] = []
        # For each token, the number of pairs of records that it brings together.
        self._pairs: list[Floats] = []
        for field, codes in zip(progress.track(fields), self._codes, strict=True):
            vectors, sides = _tokens(field), np.split(codes % (len(field) + 1), [split])
            counts = (np.bincount(side, minlength=len(field) + 1) for side in sides)
            ours, theirs = ((count.astype(np.float32) @ vectors.sign()) for count in counts)
            vectors.data *= np.log1p(size / (ours + theirs).clip(min=1))[vectors.indices]
            vectors.data /= np.repeat(
                np.sqrt(vectors.power(2).sum(axis=1)), np.diff(vectors.indptr)
            )
            self._vectors.append(vectors)
            self._pairs.append(ours.astype(float) * theirs)

    def cosines(self, left: Ints, right: Ints) -> Floats:
        """Return a matrix of fields by pairs, with NaN where either record has a gap."""
        found = np.empty((len(self._codes), len(left)))
        for line, codes, vectors in zip(found, self._codes, self._vectors, strict=True):
            ours, theirs = codes[left], codes[right]
            line[:] = np.where((ours < 0) | (theirs < 0), np.nan, ours == theirs)
            # Values with one token each are equal or have nothing in common.
            unequal = np.flatnonzero((line == 0) & (vectors.nnz >= vectors.shape[0]))
            for batch in batches(len(unequal), 2 * _RECORDS_AT_ONCE):
                at = unequal[batch]
                line[at] = (vectors[ours[at]] * vectors[theirs[at]]).sum(axis=1)
        return found

    def nearest(self, weights: Floats, count: int) -> tuple[Ints, Ints]:
        """Pair each record with the `count` nearest in the other table."""
        from scipy.sparse import hstack

        sizes = np.sort(np.concatenate([pairs[pairs > 0] for pairs in self._pairs]))
        too_common = sizes[np.cumsum(sizes) > SEARCHED_PAIRS].min(initial=np.inf)
        parts = []
        for place, pairs in enumerate(progress.track(self._pairs)):
            rare = self._vectors[place][:, np.flatnonzero((pairs > 0) & (pairs < too_common))]
            parts.append(rare[self._codes[place]] * np.float32(weights[place] ** 0.5))
        vectors = hstack(parts, format="csr")
        products = vectors[: self._split] @ vectors[self._split :].T.tocsr()
        left, right = _largest(products, count)
        other_right, other_left = _largest(products.T.tocsr(), count)
        return np.append(left, other_left), np.append(right, other_right) + self._split


def _largest(matrix: csr_array, count: int) -> tuple[Ints, Ints]:
    """Return the rows and columns of each row's largest items, which lie between 0 and 1."""
    bits, found = matrix.shape[1].bit_length(), []
    for batch in batches(matrix.shape[0], _RECORDS_AT_ONCE):
        some = matrix[batch]
        sizes = np.diff(some.indptr)
        lacking = ((1 - some.data.clip(max=1)) * (2**_SCORE_BITS - 1)).astype(np.int64)
        rows = np.repeat(np.arange(len(sizes)), sizes)
        ordered = np.sort((rows << _SCORE_BITS | lacking) << bits | some.indices)
        row, nth = np.nonzero(np.arange(count) < sizes[:, None])
        found.append([row + batch.start, ordered[some.indptr[row] + nth] & (1 << bits) - 1])
    rows, columns = np.concatenate(found, axis=1)
    return rows, columns


def _tokens(field: MatchField) -> csr_array:
    from scipy.sparse import csr_array, eye_array, hstack

    def marked(values: Ints, tokens: Ints, width: int, weight: float) -> csr_array:
        starts = np.append(0, np.cumsum(np.bincount(values, minlength=len(field) + 1)))
        items = np.full(len(tokens), weight, np.float32), np.int32(tokens), np.int32(starts)
        return csr_array(items, shape=(len(field) + 1, width))

    # The spare last row has no tokens, and is what a gap's code of -1 indexes.
    parts = [eye_array(len(field) + 1, len(field), dtype=np.float32, format="csr") * _LONG_TOKEN]
    if field.kind in ("words", "code"):
        text = joined(" ", without_spaces(field.spelled), " ")
        parts.append(marked(*_runs(text, 3, _TRIGRAM_BITS), 1))
        if field.kind == "words" and len(field) > _MANY_VALUES:
            parts.append(
                marked(
                    *_runs(pc.utf8_slice_codeunits(text, 0, _OPENING), 8, _LONG_RUN_BITS), _LONG_RUN
                )
            )
    if field.kind == "words":
        parts.append(marked(*field.words.uses(), _LONG_TOKEN))
    return hstack(parts, format="csr")


def _runs(text: Array, length: int, bits: int) -> tuple[Ints, Ints, int]:
    """Hash each value's distinct runs of so many bytes, up to 8. Return the values' indices, the
    hashes, and the number of possible hashes."""
    found = []
    for batch in text_batches(text):
        content = bytes(concatenated_bytes(text[batch]))
        windows = np.ndarray(len(content), "<u8", content + bytes(8), strides=(1,))
        hashes = (windows << np.uint64(64 - 8 * length)) * _MIXER >> np.uint64(64 - bits)
        values = np.repeat(np.arange(len(text))[batch], pc.binary_length(text[batch]))
        whole = np.flatnonzero(values[length - 1 :] == values[: 1 - length])
        keys = sorted_set((values << bits | hashes.view(np.int64))[whole])
        found.append(np.array([keys >> bits, keys & (1 << bits) - 1], np.int32))
    values, hashes = np.concatenate(found, axis=1)
    return values, hashes, 1 << bits
