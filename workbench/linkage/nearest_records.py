"""Each record's nearest neighbours in another table, by the cosine of TF-IDF vectors.

A record's tokens are its fields' character trigrams, words and whole values. Trigrams find a model
number however it is hyphenated, and the longer tokens stay rare in a large table.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from workbench.compute.chunking import batches, text_batches
from workbench.compute.grouping import sorted_set
from workbench.compute.threads import map_columns
from workbench.linkage.match_fields import MatchField
from workbench.linkage.normalisation import without_spaces
from workbench.table.arrays import Array, Floats, Ints, concatenated_bytes, joined

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The search follows the rarest tokens, as far as they bring this many pairs together: so many in
# all, or so many for each record if that is more.
SEARCHED_PAIRS, PAIRS_PER_RECORD = 8_000_000, 40
_RECORDS_AT_ONCE, _TOKENS_AT_ONCE = 10_000, 400_000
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
        self._split, self._size = split, size
        self._codes = [field.codes_at(np.arange(size)) for field in fields]
        self._vectors, self._tokens, self._pairs = zip(
            *map_columns(self._weighted, size, fields, self._codes), strict=True
        )

    def cosines(self, left: Ints, right: Ints) -> Floats:
        """Return a matrix of fields by pairs, with NaN where either record has a gap."""
        sides = ([codes[side] for codes in self._codes] for side in (left, right))
        return np.array(map_columns(_cosines, len(left), self._vectors, *sides))

    def nearest(self, weights: Floats, count: int) -> tuple[Ints, Ints]:
        """Pair each record with the `count` nearest in the other table."""
        from scipy.sparse import hstack, vstack

        sizes = np.sort(np.concatenate(self._pairs))
        budget = max(SEARCHED_PAIRS, PAIRS_PER_RECORD * self._size)
        too_common = sizes[np.cumsum(sizes) > budget].min(initial=np.inf)

        def rare(place: int, rows: slice) -> csr_array:
            vectors = self._vectors[place][self._codes[place][rows]]
            tokens = self._tokens[place][self._pairs[place] < too_common]
            return vectors[:, tokens] * np.float32(weights[place] ** 0.5)

        def searched(rows: slice) -> csr_array:
            return hstack([rare(place, rows) for place in range(len(weights))], format="csr")

        sides = slice(self._split), slice(self._split, None)
        ours, theirs = map_columns(searched, self._size, sides)
        theirs, parts = theirs.T.tocsr(), batches(self._split, _RECORDS_AT_ONCE)
        products = vstack(map_columns(lambda rows: ours[rows] @ theirs, self._size, parts))
        (left, right), (other_right, other_left) = map_columns(
            lambda matrix: _largest(matrix.tocsr(), count),
            self._size,
            (products, products.T),
        )
        return np.append(left, other_left), np.append(right, other_right) + self._split

    def nearest_in_full(self, weights: Floats, records: Ints, count: int) -> Ints:
        """Return a row for each of a few records, with its `count` nearest in the other table by
        all tokens. A table of fewer records has its last one repeated."""

        def to_values(vectors: csr_array, codes: Ints) -> csr_array:
            return (vectors @ vectors[codes[records]].T).T.tocsr()

        by_field = map_columns(to_values, self._size, self._vectors, self._codes)

        def nearest(place: int) -> Ints:
            first, end = (0, self._split)
            if records[place] < self._split:
                first, end = self._split, self._size
            distances = np.zeros(end - first, np.float32)
            for weight, cosines, codes in zip(weights, by_field, self._codes, strict=True):
                distances -= (cosines[[place]].toarray()[0] * float(weight)).take(codes[first:end])
            best = np.argpartition(distances, min(count, len(distances)) - 1)[:count]
            return np.asarray(best.take(np.arange(count), mode="clip") + first)

        return np.array(map_columns(nearest, self._size, range(len(records))))

    def _weighted(self, field: MatchField, codes: Ints) -> tuple[csr_array, Ints, Floats]:
        """Return the vectors, the tokens that both tables have, and the number of pairs of records
        that each of those brings together."""
        (vectors, weights), sides = (
            _tokens(field),
            np.split(codes % (len(field) + 1), [self._split]),
        )
        counts = [np.bincount(side, minlength=len(field) + 1) for side in sides]
        ours, theirs = map_columns(lambda count: np.float32(count) @ vectors, len(field), counts)
        weights *= np.log1p(self._size / (ours + theirs).clip(min=1))

        def weigh(rows: slice) -> None:
            starts = vectors.indptr[:-1][rows.start : rows.stop + 1]
            own = weights.take(vectors.indices[starts[0] : starts[-1]])
            norms = np.sqrt(np.add.reduceat(own**2, starts[:-1] - starts[0]))
            vectors.data[starts[0] : starts[-1]] = own / np.repeat(norms, np.diff(starts))

        map_columns(weigh, len(field), batches(len(field), _RECORDS_AT_ONCE))
        shared = np.flatnonzero((ours > 0) & (theirs > 0))
        return vectors, shared, ours[shared].astype(float) * theirs[shared]


def _cosines(vectors: csr_array, ours: Ints, theirs: Ints) -> Floats:
    found = np.where((ours < 0) | (theirs < 0), np.nan, ours == theirs)
    # Values with one token each are equal or have nothing in common.
    unequal = np.flatnonzero((found == 0) & (vectors.nnz >= vectors.shape[0]))
    if vectors.shape[0] ** 2 < len(unequal):
        few = vectors[:, np.unique(vectors.indices)]
        found[unequal] = (few @ few.T).toarray()[ours[unequal], theirs[unequal]]
        return found

    def compare(batch: slice) -> None:
        at = unequal[batch]
        found[at] = (vectors[ours[at]] * vectors[theirs[at]]).sum(axis=1)

    pairs_at_once = _TOKENS_AT_ONCE * vectors.shape[0] // (vectors.nnz + vectors.shape[0])
    map_columns(compare, len(unequal), batches(len(unequal), pairs_at_once))
    return found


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


def _tokens(field: MatchField) -> tuple[csr_array, Floats]:
    """Return a matrix that marks each value's tokens, and the weight of each token."""
    from scipy.sparse import csr_array

    has_runs, has_words = field.kind in ("words", "code"), field.kind == "words"
    has_long_runs = has_words and len(field) > _MANY_VALUES
    owners, words, vocabulary = field.words.uses() if has_words else (np.arange(0), np.arange(0), 0)
    widths = [len(field), vocabulary, has_runs << _TRIGRAM_BITS, has_long_runs << _LONG_RUN_BITS]
    first_word, first_trigram, first_long_run, width = np.cumsum(widths)

    def marked(batch: slice) -> tuple[Ints, Ints]:
        values = np.arange(len(field))[batch]
        own = slice(*np.searchsorted(owners, [batch.start, batch.stop]))
        keys = [values << 32 | values, owners[own] << 32 | words[own] + first_word]
        if has_runs:
            text = joined(" ", without_spaces(field.spelled[batch]), " ")
            keys.append(_runs(text, values, 3, _TRIGRAM_BITS) + first_trigram)
        if has_long_runs:
            openings = pc.utf8_slice_codeunits(text, 0, _OPENING)
            keys.append(_runs(openings, values, 8, _LONG_RUN_BITS) + first_long_run)
        distinct = sorted_set(*keys)
        return distinct.astype(np.int32), np.diff(
            np.searchsorted(distinct, values + 1 << 32), prepend=0
        )

    parts = text_batches(field.spelled) if has_runs else [slice(0, len(field))]
    tokens, sizes = map(np.concatenate, zip(*map_columns(marked, len(field), parts), strict=True))
    # The spare last row has no tokens, and is what a gap's code of -1 indexes.
    starts = np.cumsum(np.pad(sizes, 1), dtype=np.int32)
    marks = csr_array((np.ones(len(tokens), np.float32), tokens, starts), (len(field) + 1, width))
    return marks, np.repeat(np.array([_LONG_TOKEN, _LONG_TOKEN, 1, _LONG_RUN], np.float32), widths)


def _runs(text: Array, values: Ints, length: int, bits: int) -> Ints:
    """Hash each text's runs of so many bytes, up to 8, and put its value in the upper 32 bits."""
    content = bytes(concatenated_bytes(text))
    windows = np.ndarray(len(content), "<u8", content + bytes(8), strides=(1,))
    hashes = (windows << np.uint64(64 - 8 * length)) * _MIXER >> np.uint64(64 - bits)
    owners = np.repeat(values << 32, pc.binary_length(text))
    is_whole = owners[length - 1 :] == owners[: 1 - length]
    return np.asarray((owners | hashes.view(np.int64))[: len(is_whole)][is_whole])
