"""What speaks for and against each candidate pair between two tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.compute.chunking import even_batches
from workbench.compute.threads import map_columns, side_by_side
from workbench.linkage.comparison_vectors import levels_and_overlaps
from workbench.linkage.fellegi_sunter import M_PRIOR, PAIRS_AT_ONCE, FellegiSunter, RecordPairs
from workbench.linkage.link_candidates import Candidates
from workbench.linkage.lookalikes import lookalikes
from workbench.linkage.match_fields import MatchField, UnpackedField
from workbench.linkage.nearest_records import PairSearch
from workbench.linkage.numbered_words import NumberedWords
from workbench.linkage.record_vectors import FieldVectors
from workbench.table.arrays import Floats, Ints, Mask

# The model needs only a rough idea of how often fields agree by chance.
THINNING = 4


@dataclass(frozen=True, eq=False)
class LinkEvidence:
    """Pairs of records, with `left` in one table and `right` in the other. Those from `split` on
    are the second table's. The matrices are of fields by pairs."""

    size: int
    split: int
    # How much each field can say, before it is known how far the tables agree in it.
    weights: Floats
    # These four are as in `Candidates`.
    left: Ints
    right: Ints
    cosines: Floats
    crowding: Floats
    levels: Ints
    # The weight of the shared words, as a share of the shorter value's.
    contained: Floats
    # How telling a number is that both records have, and by field, one that each value has and the
    # other lacks.
    shared_number: Floats
    other_number: Floats
    # The log odds of the Fellegi-Sunter model, for each pair.
    odds: Floats
    # Marks the pairs that only a person can settle, which are lookalikes or doubtful candidates.
    is_doubtful: Mask

    @classmethod
    def of(cls, packed: Sequence[MatchField], split: int, size: int) -> LinkEvidence:
        weights = np.array([f.information**2 * f.coverage**0.5 for f in packed]) + 1e-6
        weights /= weights.sum()
        with progress.part(0, 0.3):
            fields = map_columns(UnpackedField, size, packed)
            vectors, search = side_by_side(
                size,
                lambda: map_columns(lambda field: FieldVectors(field, split), size, fields),
                lambda: PairSearch(fields, weights, split),
            )
        with progress.part(0.3, 0.7):
            found, model = side_by_side(
                size,
                lambda: Candidates.of(fields, vectors, search, weights, split),
                lambda: FellegiSunter(fields, np.arange(size), THINNING),
            )
        numbers = map_columns(NumberedWords, size, fields)

        def weighed(batch: slice) -> tuple[np.ndarray, ...]:
            left, right = found.left[batch], found.right[batch]
            levels, overlaps = levels_and_overlaps(fields, left, right, found.is_remote[batch])
            pairs = RecordPairs.of(fields, left, right, levels)
            by_field = [each.compared(left, right) for each in numbers]
            shared, other, shares_model = map(np.array, zip(*by_field, strict=True))
            odds = model.odds(pairs, np.tile(M_PRIOR, (len(fields), 1)), size / 2)
            is_doubtful = found.is_doubtful[batch].copy()
            at = np.flatnonzero(~is_doubtful)
            is_doubtful[at] = lookalikes(fields, pairs[at], shares_model.max(axis=0)[at], size)
            contained = np.maximum(overlaps, found.cosines[:, batch])
            return pairs.levels, contained, shared.max(axis=0), other, odds, is_doubtful

        with progress.part(0.7, 1):
            parts = map_columns(weighed, size, even_batches(len(found.left), PAIRS_AT_ONCE))
        compared = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        pairs = found.left, found.right, found.cosines, found.crowding
        return cls(size, split, weights, *pairs, *compared)
