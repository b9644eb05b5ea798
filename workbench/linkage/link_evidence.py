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
from workbench.linkage.comparison_vectors import EXTENDED, UNKNOWN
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
# This many records of each table are searched in full, to measure what the search misses. A pair
# may be joined only if it is more similar, by a margin, than the missed rivals of most of them.
AUDITED, MARGIN, MOST = 24, 0.06, 0.9
# Unrelated records are seldom more similar than this.
FAINT = 0.3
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
    # Marks the pairs that are hardly more similar than records that the search misses.
    may_have_rivals: Mask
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
        numbers = map_columns(lambda f: _Numbers(f) if f.kind == "words" else None, size, fields)
        left, right, cosines, *_ = candidates

        def weighed(batch: slice) -> tuple[np.ndarray, ...]:
            pairs = RecordPairs.of(fields, left[batch], right[batch])
            by_field = map(_word_evidence, fields, numbers, [pairs] * len(fields), pairs.levels)
            contained, shared, other, shares_model = map(np.array, zip(*by_field, strict=True))
            odds = model.odds(pairs, np.tile(M_PRIOR, (len(fields), 1)), size / 2)
            are_lookalikes = lookalikes(fields, pairs, shares_model.max(axis=0), size)
            contained = np.maximum(contained, cosines[:, batch])
            return pairs.levels, contained, shared, other, odds, are_lookalikes

        with progress.part(0.6, 1):
            parts = map_columns(weighed, size, batches(len(left), PAIRS_AT_ONCE))
        compared = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        return cls(size, split, weights, *candidates, *compared)


def _word_evidence(
    field: MatchField, numbers: _Numbers | None, pairs: RecordPairs, levels: Ints
) -> tuple[Floats, Floats, Floats, Mask]:
    """Return each pair's contained words, shared number, other number and shared model."""
    contained, shared, other = np.zeros((3, len(pairs)))
    shares_model = np.zeros(len(pairs), bool)
    if numbers:
        at = np.flatnonzero(levels != UNKNOWN)
        ours, theirs = field.codes_at(pairs.left[at]), field.codes_at(pairs.right[at])
        shared[at], other[at], shares_model[at] = numbers.compared(ours, theirs)
        contained[at] = levels[at] == EXTENDED
        unequal = (ours != theirs) & (levels[at] != EXTENDED)
        contained[at[unequal]] = field.words.contained(ours[unequal], theirs[unequal])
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
) -> tuple[Ints, Ints, Floats, Floats, Mask]:
    """Return the sorted pairs, their cosines, their crowding and which may have unseen rivals."""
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
    left, right = np.divmod(keys := sorted_set(left * size + right), size)
    sample = np.random.default_rng(0).integers([[0], [split]], [[split], [size]], (2, AUDITED))
    compared, missed = side_by_side(
        size,
        lambda: _similarities(vectors, weights, left, right),
        lambda: _missed(vectors, weights, keys, sample, size),
    )
    cosines, similarity = compared
    ranks = map_columns(_ranks_within, size, (left, right), [similarity] * 2)
    kept = np.minimum(*ranks) < CANDIDATES

    def missed_ahead_of(rank: int, side: int) -> Floats:
        """A record behind those seen matters only as a large table's measure of chance."""
        seen = np.bincount((left, right)[side], similarity * (ranks[side] == rank), size)
        is_ahead = missed[side] > seen[sample[side]]
        return np.asarray(missed[side].clip(max=np.where(is_ahead, 1, FAINT * is_large)))

    unseen = [np.median(missed_ahead_of(CANDIDATES - 1, side)) for side in (0, 1)]
    crowding = np.array(
        map_columns(_crowding, size, [similarity] * 2, (left, right), ranks, unseen)
    )
    may_have_rivals = similarity < np.quantile(missed_ahead_of(1, 0), MOST) + MARGIN
    if is_large:
        # Any pair that could be joined is kept as a runner-up too, since the runners-up show how
        # often such a resemblance is chance.
        kept &= (ranks[0] == 0) | ~may_have_rivals
    return left[kept], right[kept], cosines[:, kept], crowding[:, kept], may_have_rivals[kept]


def _similarities(
    vectors: RecordVectors, weights: Floats, left: Ints, right: Ints
) -> tuple[Floats, Floats]:
    """Return the pairs' cosines by field, and their weighted mean."""
    known = ~np.isnan(cosines := vectors.cosines(left, right))
    cosines[~known] = 0
    return cosines, (field_shares(weights, known) * cosines).sum(axis=0)


def _missed(
    vectors: RecordVectors, weights: Floats, found: Ints, sample: Ints, size: int
) -> Floats:
    """Return, for each record of the sample, the similarity of the nearest one that is not among
    the sorted pairs `found`. It is 0 if all the nearest are."""
    nearest = map_columns(vectors.nearest_in_full, size, [weights] * 2, sample, [CANDIDATES] * 2)
    left, right = np.sort([np.repeat(sample, CANDIDATES), np.ravel(nearest)], axis=0)
    keys = left * size + right
    is_missed = np.searchsorted(found, keys) == np.searchsorted(found, keys, "right")
    similarity = _similarities(vectors, weights, left, right)[1] * is_missed
    return np.asarray(similarity.reshape(*sample.shape, CANDIDATES).max(axis=-1))


def _crowding(similarity: Floats, records: Ints, ranks: Ints, unseen: float) -> Floats:
    """No rival counts as less similar than the `unseen` ones usually are. A narrow search would
    otherwise make any chance resemblance stand out."""
    is_near, excess = ranks < CANDIDATES, (similarity - unseen).clip(min=0)
    total = np.bincount(records, excess * is_near)[records]
    last = np.bincount(records, excess * (ranks == CANDIDATES - 1))[records]
    return np.asarray(unseen + (total - np.where(is_near, excess, last)) / (CANDIDATES - 1))


class _Numbers:
    """The words of a field that have digits. A model or a house number tells more than a name."""

    def __init__(self, field: MatchField) -> None:
        numbered = np.flatnonzero(matches(field.spelled, r"\d", needs=b"0123456789"))
        lists = pc.split_pattern(field.spelled.take(numbered), " ")
        has_digit = matches(lists.flatten(), r"\d")
        words = lists.flatten().filter(has_digit).dictionary_encode()
        owners = numbered[np.asarray(pc.list_parent_indices(lists))[has_digit]]
        starts = np.searchsorted(owners, np.arange(len(field.spelled) + 1)).astype(np.int32)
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
