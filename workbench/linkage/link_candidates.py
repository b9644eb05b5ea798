"""The candidate pairs between two tables, with a measure of what the search for them misses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.compute.chunking import even_batches
from workbench.compute.grouping import ranks_within
from workbench.compute.threads import map_columns, side_by_side
from workbench.linkage.fellegi_sunter import PAIRS_AT_ONCE
from workbench.linkage.match_fields import UnpackedField
from workbench.linkage.nearest_records import PairSearch
from workbench.linkage.qualifiers import qualifiers
from workbench.linkage.record_vectors import FieldVectors
from workbench.linkage.sketches import SKETCH_ERROR, Sketches
from workbench.table.arrays import Floats, Ints, Mask, among_sorted

# Each record has this many candidates, which serve as one another's rivals.
CANDIDATES = 4
# With more records than this, only the pairs that stand out are compared.
FULLY_SEARCHED = 20_000
# This many records of each table are set against all of the other's, to measure what the search
# misses. For each, so many with the nearest sketches are compared.
AUDITED, SHORTLIST = 24, 100
# A pair may be joined only if it is more similar, by a margin, than the missed rivals of most of
# the audited records.
MARGIN, MOST = 0.06, 0.9
# Unrelated records are seldom more similar than this.
FAINT = 0.3
# Records that differ in a qualifier keep this share of their similarity.
NAMESAKE = 0.5
# Gaps count neither way, as long as this share of the weight is left to judge by.
MIN_KNOWN = 0.3


@dataclass(frozen=True, eq=False)
class Candidates:
    """Sorted pairs of records, with `left` in the first table and `right` in the second."""

    left: Ints
    right: Ints
    # A matrix of fields by pairs, with 0 where either record has a gap.
    cosines: Floats
    # For the left and then the right record, the mean similarity of its best other candidates.
    # Where many are alike, as a maker's models are, being alike says little.
    crowding: Floats
    # Marks the pairs that differ in a qualifier, or are hardly more similar than records that the
    # search misses.
    is_doubtful: Mask
    # In a large table, marks those that are less similar than what it misses for a usual record.
    is_remote: Mask

    @classmethod
    def of(
        cls,
        fields: Sequence[UnpackedField],
        vectors: Sequence[FieldVectors],
        search: PairSearch,
        weights: Floats,
        split: int,
    ) -> Candidates:
        """Records from `split` on are the second table's."""
        size = len(fields[0].codes)
        is_large = size > FULLY_SEARCHED
        comparer = _Comparer(vectors, weights, qualifiers(fields, split))
        with progress.part(0, 0.4):
            audit, _ = side_by_side(
                size, lambda: _Audit(comparer, split), lambda: search.index.complete(vectors)
            )
        with progress.part(0.4, 0.7):
            left, right = (
                search.outstanding(audit.sketches, CANDIDATES + 2, audit.usual + SKETCH_ERROR)
                if is_large
                else search.nearest(audit.sketches, 2 * CANDIDATES)
            )
        with progress.part(0.7, 1):
            cosines, similarity = comparer.similarities(left, right)
        ranks = map_columns(ranks_within, size, (left, right), [similarity] * 2)
        missed = audit.missed(left * size + right)

        def missed_ahead_of(rank: int, side: int) -> Floats:
            """A record behind those seen matters only as a large table's measure of chance."""
            seen = np.bincount((left, right)[side], similarity * (ranks[side] == rank), size)
            is_ahead = missed[side] > seen[audit.sample[side]]
            return np.asarray(missed[side].clip(max=np.where(is_ahead, 1, FAINT * is_large)))

        unseen = [np.median(missed_ahead_of(CANDIDATES - 1, side)) for side in (0, 1)]
        crowding = map_columns(_crowding, size, [similarity] * 2, (left, right), ranks, unseen)
        usual, high = np.quantile(missed_ahead_of(1, 0), [0.5, MOST])
        is_doubtful, is_remote = similarity < high + MARGIN, is_large & (similarity < usual)
        are_namesakes = comparer.are_namesakes(left, right)
        is_doubtful |= are_namesakes
        # Any pair that could be joined is kept as a runner-up too, since the runners-up show how
        # often such a resemblance is chance.
        is_spare = (is_doubtful if is_large else are_namesakes) & (ranks[0] > 0)
        kept = (np.minimum(*ranks) < CANDIDATES) & ~is_spare
        found = left, right, cosines, np.array(crowding), is_doubtful, is_remote
        return cls(*(np.compress(kept, each, axis=-1) for each in found))


def field_shares(weights: Floats, known: Mask) -> Floats:
    """Return each field's share in each pair's mean, given which fields both records have."""
    shares = weights.astype(np.float32)[:, None] * known
    shares /= np.maximum(shares.sum(axis=0), MIN_KNOWN)
    return np.asarray(shares)


@dataclass(frozen=True, eq=False)
class _Comparer:
    vectors: Sequence[FieldVectors]
    weights: Floats
    qualifiers: Sequence[UnpackedField]

    def similarities(self, left: Ints, right: Ints) -> tuple[Floats, Floats]:
        """Return the pairs' cosines by field, and their weighted mean."""

        def compared(batch: slice) -> tuple[Floats, Floats]:
            ours, theirs = left[batch], right[batch]
            cosines = np.array([field.cosines(ours, theirs) for field in self.vectors])
            known = ~np.isnan(cosines)
            cosines[~known] = 0
            cosines[:, self.are_namesakes(ours, theirs)] *= NAMESAKE
            return cosines, (field_shares(self.weights, known) * cosines).sum(axis=0)

        parts = map_columns(compared, len(left), even_batches(len(left), PAIRS_AT_ONCE))
        cosines, similarity = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        return cosines, similarity

    def are_namesakes(self, left: Ints, right: Ints) -> Mask:
        """Mark the pairs that differ in a qualifier, and so are at best two records of one name."""
        found = np.zeros(len(left), bool)
        for field in self.qualifiers:
            ours, theirs = field.codes_at(left), field.codes_at(right)
            found |= (ours != theirs) & (np.minimum(ours, theirs) >= 0)
        return found


class _Audit:
    """A few records of either table, each with its nearest among all of the other's."""

    def __init__(self, comparer: _Comparer, split: int) -> None:
        vectors, weights = comparer.vectors, comparer.weights
        self.sketches, size = Sketches(vectors, weights), len(vectors[0].codes)
        chance = np.random.default_rng(0)
        self.sample = chance.integers([[0], [split]], [[split], [size]], (2, AUDITED))

        def nearest(records: Ints, others: slice) -> tuple[Ints, Floats]:
            near = self.sketches.nearest(records, others, SHORTLIST)
            left, right = np.sort([np.repeat(records, near.shape[1]), near.ravel()], axis=0)
            cosines, similarity = comparer.similarities(left, right)
            # A record with many gaps may be similar, but is no rival for lack of evidence.
            order = np.argsort(-(weights @ cosines).reshape(near.shape))
            best = order.take(np.arange(CANDIDATES), axis=1, mode="clip")
            best += np.arange(AUDITED)[:, None] * near.shape[1]
            return left[best] * size + right[best], similarity[best]

        found = map_columns(nearest, size, self.sample, (slice(split, size), slice(0, split)))
        self._pairs, self._similarities = map(np.array, zip(*found, strict=True))
        # How similar a record's last candidate usually is, which only chance has brought.
        self.usual = float(np.median(self._similarities[0, :, -1]))

    def missed(self, found: Ints) -> Floats:
        """Return, for each record of the sample, the similarity of the nearest one that is not
        among the sorted pairs `found`. It is 0 if all the nearest are."""
        return np.asarray((self._similarities * ~among_sorted(self._pairs, found)).max(axis=-1))


def _crowding(similarity: Floats, records: Ints, ranks: Ints, unseen: float) -> Floats:
    """No rival counts as less similar than the `unseen` ones usually are. A narrow search would
    otherwise make any chance resemblance stand out."""
    is_near, excess = ranks < CANDIDATES, (similarity - unseen).clip(min=0)
    total = np.bincount(records, excess * is_near)[records]
    last = np.bincount(records, excess * (ranks == CANDIDATES - 1))[records]
    return np.asarray(unseen + (total - np.where(is_near, excess, last)) / (CANDIDATES - 1))
