"""Candidate pairs between two tables, and what speaks for and against each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.chunking import batches
from workbench.compute.grouping import sorted_by, sorted_set
from workbench.compute.threads import map_columns, side_by_side
from workbench.linkage.blocking import candidate_pairs
from workbench.linkage.comparison_vectors import UNKNOWN
from workbench.linkage.fellegi_sunter import M_PRIOR, PAIRS_AT_ONCE, FellegiSunter, RecordPairs
from workbench.linkage.lookalikes import lookalikes
from workbench.linkage.match_fields import MatchField
from workbench.linkage.nearest_records import RecordVectors
from workbench.linkage.normalisation import without_spaces
from workbench.table.arrays import Floats, Ints, Mask, joined, matches

# Each record has this many candidates, which serve as one another's rivals.
CANDIDATES = 4
# With more records than this, the search by tokens is partial, and sorting looks for the rest.
FULLY_SEARCHED = 20_000
# In such tables, a runner-up is compared in full only if it is close to the best, within these
# bounds of similarity.
CONTENDING = 0.4, 0.6
# Gaps count neither way, as long as this share of the weight is left to judge by.
MIN_KNOWN = 0.3
# A number is found inside a longer word from this length, and counts in full from the next.
_PART_NUMBER, _LONG_NUMBER = 4, 6
# A number that is this telling names a model, unless it is a year or a size such as 128gb.
_MODEL_NUMBER, _QUANTITY = 0.45, r"^(\d+[·x])?\d{1,4}\pL{0,3}$"


@dataclass(frozen=True, eq=False)
class LinkEvidence:
    """Pairs of records, with `left` in one table and `right` in the other. Those from `split` on
    are the second table's. The matrices are of fields by pairs."""

    size: int
    split: int
    # How much each field can say, before it is known how far the tables agree in it.
    weights: Floats
    left: Ints
    right: Ints
    cosines: Floats
    # For the left and then the right record, the mean similarity of its best other candidates.
    # Where many are alike, as a maker's models are, being alike says little.
    crowding: Floats
    levels: Ints
    # The weight of the shared words, as a share of the shorter value's.
    contained: Floats
    # How telling a number is that both values have, and one that each has and the other lacks.
    shared_number: Floats
    other_number: Floats
    # The log odds of the Fellegi-Sunter model, for each pair.
    odds: Floats
    # Marks the pairs that differ as two things with like names do, with little else to go by.
    are_lookalikes: Mask

    @classmethod
    def of(cls, fields: Sequence[MatchField], split: int, size: int) -> LinkEvidence:
        rows = np.arange(size)
        weights = np.array([f.information**2 * f.coverage**0.5 for f in fields]) + 1e-6
        weights /= weights.sum()
        with progress.part(0, 0.6):
            # The fields' words are indexed first, or each thread would do it.
            map_columns(lambda field: field.kind == "words" and field.words, size, fields)
            candidates, model = side_by_side(
                size,
                lambda: _candidates(fields, weights, split, size),
                lambda: FellegiSunter(fields, rows),
            )
        left, right, cosines, crowding = candidates
        with progress.part(0.6, 0.8):
            parts = map_columns(
                lambda at: RecordPairs.of(fields, left[at], right[at]),
                size,
                batches(len(left), PAIRS_AT_ONCE),
            )
            pairs = RecordPairs.joined(parts)
        with progress.part(0.8, 0.9):
            by_field = map_columns(
                _word_evidence, size, fields, [pairs] * len(fields), pairs.levels
            )
            contained, shared, other, shares_model = map(np.array, zip(*by_field, strict=True))
        with progress.part(0.9, 1):
            are_lookalikes = lookalikes(fields, pairs, shares_model.max(axis=0), size)
        odds = model.odds(pairs, np.tile(M_PRIOR, (len(fields), 1)), size / 2)
        matrices = cosines, crowding, pairs.levels, np.maximum(contained, cosines), shared, other
        return cls(size, split, weights, left, right, *matrices, odds, are_lookalikes)


def _word_evidence(
    field: MatchField, pairs: RecordPairs, levels: Ints
) -> tuple[Floats, Floats, Floats, Mask]:
    """Return each pair's contained words, shared number, other number and shared model."""
    contained, shared, other = np.zeros((3, len(pairs)))
    shares_model = np.zeros(len(pairs), bool)
    if field.kind != "words":
        return contained, shared, other, shares_model
    numbers, known = _Numbers(field), np.flatnonzero(levels != UNKNOWN)

    def compare(batch: slice) -> None:
        at = known[batch]
        ours, theirs = field.codes_at(pairs.left[at]), field.codes_at(pairs.right[at])
        shared[at], other[at], shares_model[at] = numbers.compared(ours, theirs)
        unequal = ours != theirs
        contained[at[unequal]] = field.words.overlap(ours[unequal], theirs[unequal]).of_lighter

    map_columns(compare, len(known), batches(len(known), PAIRS_AT_ONCE))
    return contained, shared, other, shares_model


def field_shares(weights: Floats, known: np.ndarray) -> Floats:
    """Return each field's share in each pair's mean, given which fields both records have."""
    shares = weights[:, None] * known
    return np.asarray(shares / np.maximum(shares.sum(axis=0), MIN_KNOWN))


def _ranks_within(groups: Ints, scores: Floats) -> Ints:
    """Rank each group's members from 0, by descending scores that lie between 0 and 1."""
    order = sorted_by(groups, ((1 - scores.clip(0, 1)) * 2**16).astype(np.int64))
    sizes, ranks = np.bincount(groups), np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks


def _candidates(
    fields: Sequence[MatchField], weights: Floats, split: int, size: int
) -> tuple[Ints, Ints, Floats, Floats]:
    """Return the sorted pairs, their cosines and their crowding."""
    is_large = size > FULLY_SEARCHED
    with progress.part(0, 0.4):
        vectors = RecordVectors(fields, split, size)
    with progress.part(0.4, 0.8):
        if is_large:
            nearest, found = side_by_side(
                size,
                lambda: vectors.nearest(weights, CANDIDATES),
                lambda: candidate_pairs(
                    [fields[at] for at in np.argsort(-weights)], np.arange(size)
                ),
            )
            crosses = (found.left < split) & (found.right >= split)
            left, right = (
                np.append(nearest[0], found.left[crosses]),
                np.append(nearest[1], found.right[crosses]),
            )
        else:
            left, right = vectors.nearest(weights, CANDIDATES + 2)
    left, right = np.divmod(sorted_set(left * size + right), size)
    known = ~np.isnan(cosines := vectors.cosines(left, right))
    cosines[~known] = 0
    similarity = (field_shares(weights, known) * cosines).sum(axis=0)
    ranks = map_columns(_ranks_within, size, (left, right), [similarity] * 2)
    kept = np.minimum(*ranks) < CANDIDATES
    if is_large:
        best = np.bincount(left, similarity * (ranks[0] == 0))[left]
        kept &= (ranks[0] == 0) | (similarity >= np.clip(0.8 * best, *CONTENDING))
    crowding = np.array(
        [_crowding(s, r, similarity) for s, r in zip((left, right), ranks, strict=True)]
    )
    return left[kept], right[kept], cosines[:, kept], crowding[:, kept]


def _crowding(records: Ints, ranks: Ints, similarity: Floats) -> Floats:
    is_near = ranks < CANDIDATES
    total = np.bincount(records, similarity * is_near)[records]
    last = np.bincount(records, similarity * (ranks == CANDIDATES - 1))[records]
    return np.asarray((total - np.where(is_near, similarity, last)) / (CANDIDATES - 1))


class _Numbers:
    """The words of a field that have digits. A model or a house number tells more than a name."""

    def __init__(self, field: MatchField) -> None:
        lists = pc.split_pattern(field.spelled, " ")
        has_digit = matches(lists.flatten(), r"\d")
        words = lists.flatten().filter(has_digit).dictionary_encode()
        owners = np.asarray(pc.list_parent_indices(lists))[has_digit]
        starts = np.searchsorted(owners, np.arange(len(lists) + 1)).astype(np.int32)
        self._lists = pa.ListArray.from_arrays(starts, words.indices)
        lengths = np.asarray(pc.utf8_length(words.dictionary))
        others = (np.bincount(words.indices, minlength=len(lengths)) - 1).clip(min=1)
        self._telling = lengths.clip(max=_LONG_NUMBER) / _LONG_NUMBER / (1 + np.log(others))
        self._is_model = (lengths >= _PART_NUMBER) & (self._telling >= _MODEL_NUMBER)
        self._is_model &= ~matches(words.dictionary, _QUANTITY)
        alone = joined(" ", words.dictionary, " ")
        self._sought = _strings(pc.if_else(lengths >= _PART_NUMBER, words.dictionary, alone))
        spelled = field.spelled if len(lengths) else field.spelled[:0]
        self._texts = _strings(joined(" ", spelled, " ", without_spaces(spelled)))

    def compared(self, left: Ints, right: Ints) -> tuple[Floats, Floats, Mask]:
        shared, other = np.zeros(len(left)), np.zeros((2, len(left)))
        shares_model = np.zeros(len(left), bool)
        for side, (own, facing) in enumerate(((left, right), (right, left))):
            lists = self._lists.take(own)
            pair, word = np.asarray(pc.list_parent_indices(lists)), np.asarray(lists.flatten())
            found = np.strings.find(self._texts[facing[pair]], self._sought[word]) >= 0
            np.maximum.at(shared, pair[found], self._telling[word[found]])
            np.maximum.at(other[side], pair[~found], self._telling[word[~found]])
            shares_model[pair[found & self._is_model[word]]] = True
        return shared, other.min(axis=0), shares_model


def _strings(text: pa.Array) -> np.ndarray:
    return np.asarray(text.cast(pa.binary()).to_numpy(zero_copy_only=False), np.bytes_)
