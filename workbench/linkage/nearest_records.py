"""Each record's nearest neighbours in another table, by the cosine of TF-IDF vectors.

A record's tokens are its fields' character trigrams, words and whole values. Trigrams find a model
number however it is hyphenated, and the longer tokens stay rare in a large table.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from workbench.compute.chunking import batches, text_batches
from workbench.compute.grouping import sorted_set
from workbench.compute.threads import map_columns
from workbench.linkage.match_fields import MatchField
from workbench.linkage.normalisation import without_spaces
from workbench.table.arrays import Array, Floats, Ints, byte_windows, joined

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The search follows the rarest tokens, as far as they bring this many pairs together: so many in
# all, or so many for each record if that is more.
SEARCHED_PAIRS, PAIRS_PER_RECORD = 8_000_000, 40
_RECORDS_AT_ONCE, _TOKENS_AT_ONCE = 10_000, 400_000
_TRIGRAM_BITS, _LONG_RUN_BITS, _SCORE_BITS = 18, 31, 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# A word or a whole value weighs this much beside a trigram.
_LONG_TOKEN = 0.5
# Among this many values no trigram is rare, so the search follows runs of eight bytes too, which
# have less weight. They are taken from a value's opening characters.
_MANY_VALUES, _LONG_RUN, _OPENING = 20_000, 0.2, 40
# So many values of more words than this, on average, are told apart by their words alone.
_PROSE = 10


@dataclass(frozen=True, eq=False)
class _Tokens:
    """The weights of the tokens in a field's values. A spare last row has none, and is what a gap's
    code of -1 indexes."""

    weights: csr_array
    # The field's code for each record, and for each token the pairs of records that it is in.
    codes: Ints
    pairs: Floats


class RecordVectors:
    """A unit vector for each field's values. Records from `split` on are the second table's."""

    def __init__(self, fields: Sequence[MatchField], split: int, size: int) -> None:
        self._split, self._size = split, size
        self._searched = map_columns(self._weighted, size, fields)
        self._vectors = [tokens[0].weights for tokens in self._searched]
        self._codes = [tokens[0].codes for tokens in self._searched]

    def cosines(self, left: Ints, right: Ints) -> Floats:
        """Return a matrix of fields by pairs, with NaN where either record has a gap."""
        sides = ([codes[side] for codes in self._codes] for side in (left, right))
        return np.array(map_columns(_cosines, len(left), self._vectors, *sides))

    def nearest(self, weights: Floats, count: int) -> tuple[Ints, Ints]:
        """Pair each record with the `count` nearest in the other table."""
        from scipy.sparse import hstack, vstack

        searched = [(t, w) for w, own in zip(weights, self._searched, strict=True) for t in own]
        sizes = np.sort(np.concatenate([t.pairs[t.pairs > 0] for t, _ in searched]))
        budget = max(SEARCHED_PAIRS, PAIRS_PER_RECORD * self._size)
        too_common = sizes[np.cumsum(sizes) > budget].min(initial=np.inf)

        def rare(tokens: _Tokens, weight: float) -> csr_array:
            some = tokens.weights[:, (tokens.pairs > 0) & (tokens.pairs < too_common)]
            some.data *= weight**0.5
            return some[tokens.codes]

        both = hstack(map_columns(rare, self._size, *zip(*searched, strict=True)), format="csr")
        theirs, parts = both[self._split :].T.tocsr(), batches(self._split, _RECORDS_AT_ONCE)
        ours = both[: self._split]
        products = vstack(map_columns(lambda rows: ours[rows] @ theirs, self._size, parts))
        (left, right), (other_right, other_left) = map_columns(
            lambda matrix: _largest(matrix.tocsr(), count),
            self._size,
            (products, products.T),
        )
        return np.append(left, other_left), np.append(right, other_right) + self._split

    def nearest_in_full(self, weights: Floats, records: Ints, count: int) -> Ints:
        """Return a row for each of a few records of one table, with its `count` nearest in the
        other by all tokens. A table of fewer records has its last one repeated."""
        others = np.arange(self._size)
        others = others[self._split :] if records[0] < self._split else others[: self._split]
        distances = np.zeros((len(others), len(records)), np.float32)
        for weight, vectors, codes in zip(weights, self._vectors, self._codes, strict=True):
            sought = vectors[codes[records]] * np.float32(weight)
            tokens = sorted_set(sought.indices)
            if vectors.shape[0] > len(others):
                cosines = vectors[codes[others]][:, tokens] @ sought[:, tokens].T.toarray("C")
            else:
                cosines = (vectors[:, tokens] @ sought[:, tokens].T.toarray("C"))[codes[others]]
            distances -= cosines
        best = np.argpartition(distances.T, min(count, len(others)) - 1)[:, :count]
        return np.asarray(others[best.take(np.arange(count), axis=1, mode="clip")])

    def _weighted(self, field: MatchField) -> list[_Tokens]:
        """Return the field's vectors, and then any tokens that serve only the search."""
        codes = field.codes_at(np.arange(self._size))
        sides = np.split(codes % (len(field) + 1), [self._split])
        counts = [np.bincount(side, minlength=len(field) + 1).astype(np.float32) for side in sides]

        def counted(marks: csr_array, kinds: Floats) -> tuple[csr_array, Floats, Floats]:
            ours, theirs = (count @ marks for count in counts)
            return marks, kinds * np.log1p(self._size / (ours + theirs).clip(min=1)), ours * theirs

        is_many = field.kind == "words" and len(field) > _MANY_VALUES
        is_prose = is_many and field.words.per_value > _PROSE
        makers = [lambda: _tokens(field, is_prose)]
        makers += [lambda: _long_runs(field)] * (is_many and not is_prose)
        found = map_columns(lambda make: counted(*make()), len(field), makers)
        vectors, weights, _ = found[0]
        norms = np.sqrt(vectors @ weights**2)

        def weighted(marks: csr_array, weights: Floats, pairs: Floats) -> _Tokens:
            marks.data = weights.take(marks.indices)
            marks.data /= np.repeat(norms, np.diff(marks.indptr))
            return _Tokens(marks, codes, pairs.astype(float))

        return map_columns(weighted, len(field), *zip(*found, strict=True))


def _cosines(vectors: csr_array, ours: Ints, theirs: Ints) -> Floats:
    found = np.where((ours < 0) | (theirs < 0), np.nan, ours == theirs)
    # Values with one token each are equal or have nothing in common.
    unequal = np.flatnonzero((found == 0) & (vectors.nnz >= vectors.shape[0]))
    if vectors.shape[0] ** 2 < len(unequal):
        few = vectors[:, sorted_set(vectors.indices)]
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


def _tokens(field: MatchField, is_prose: bool) -> tuple[csr_array, Floats]:
    """Return a matrix that marks each value's tokens, and the weight of each token."""
    from scipy.sparse import csr_array

    has_runs, has_words = field.kind in ("words", "code") and not is_prose, field.kind == "words"
    owners, words, vocabulary = field.words.uses() if has_words else (np.arange(0), np.arange(0), 0)
    widths = [len(field), vocabulary, has_runs << _TRIGRAM_BITS]
    first_word, first_trigram, width = np.cumsum(widths)

    def marked(batch: slice) -> tuple[Ints, Ints]:
        values = np.arange(len(field))[batch]
        own = slice(*np.searchsorted(owners, [batch.start, batch.stop]))
        keys = [values << 32 | values, owners[own] << 32 | words[own] + first_word]
        if has_runs:
            holders, trigrams = _runs(field.spelled[batch], values, 3, _TRIGRAM_BITS)
            keys.append(holders << 32 | trigrams + first_trigram)
        distinct = sorted_set(*keys)
        return distinct.astype(np.int32), np.diff(
            np.searchsorted(distinct, values + 1 << 32), prepend=0
        )

    parts = text_batches(field.spelled) if has_runs or has_words else [slice(0, len(field))]
    tokens, sizes = map(np.concatenate, zip(*map_columns(marked, len(field), parts), strict=True))
    starts = np.cumsum(np.pad(sizes, 1), dtype=np.int32)
    marks = csr_array((np.ones(len(tokens), np.float32), tokens, starts), (len(field) + 1, width))
    return marks, np.repeat(np.array([_LONG_TOKEN, _LONG_TOKEN, 1], np.float32), widths)


def _long_runs(field: MatchField) -> tuple[csr_array, Floats]:
    """Return what `_tokens` does, for the long runs that are in several values."""
    from scipy.sparse import csc_array

    def keyed(batch: slice) -> Ints:
        openings = pc.utf8_slice_codeunits(field.spelled[batch], 0, _OPENING)
        holders, runs = _runs(openings, np.arange(len(field))[batch], 8, _LONG_RUN_BITS)
        return runs << 32 | holders

    keys = np.concatenate([keyed(batch) for batch in text_batches(field.spelled)])
    keys.sort()
    repeats = np.pad(keys[1:] ^ keys[:-1] < 2**32, 1)
    shared = np.flatnonzero(repeats[:-1] | repeats[1:])
    starts = np.append(np.flatnonzero(~repeats[shared]), [len(shared)]).astype(np.int32)
    parts = np.ones(len(shared), np.float32), keys[shared].astype(np.int32), starts
    marks = csc_array(parts, (len(field) + 1, len(starts) - 1)).tocsr()
    return marks, np.full(marks.shape[1], _LONG_RUN, np.float32)


def _runs(spelled: Array, values: Ints, length: int, bits: int) -> tuple[Ints, Ints]:
    """Hash the runs of so many bytes, up to 8. Return the value that holds each, and the hash."""
    text = joined(" ", without_spaces(spelled), " ")
    counts = (np.asarray(pc.binary_length(text)) - (length - 1)).clip(min=0)
    skipped = np.asarray(pc.binary_length(text)) - counts
    places = np.repeat(np.cumsum(skipped) - skipped, counts)
    places += np.arange(len(places))
    # Hashing at every place is quicker than gathering windows that are not aligned.
    hashes = (byte_windows(text) * (_MIXER << np.uint64(64 - 8 * length))).take(places)
    hashes >>= np.uint64(64 - bits)
    return np.repeat(values, counts), hashes.view(np.int64)
