"""Record linkage within one table: blocking, comparison, scoring and clustering of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.cleaning.duplicates.coincidence import are_coincidence, look_copied, pairs_within
from workbench.cleaning.duplicates.pair_search import scored_pairs
from workbench.compute.chunking import batches
from workbench.compute.grouping import Grouping
from workbench.engine.scorer import LIKELY, POSSIBLE
from workbench.linkage.blocking import candidate_pairs
from workbench.linkage.clustering import cluster_pairs
from workbench.linkage.comparison_vectors import SIMILARITY, UNKNOWN, compare_pairs
from workbench.linkage.fellegi_sunter import PAIRS_AT_ONCE
from workbench.linkage.match_fields import (
    MatchField,
    columns_to_compare,
    descriptive_columns,
    is_identifying,
    is_surrogate,
)
from workbench.linkage.normalisation import normalised_repeats
from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column
from workbench.table.table import Table

# A pair gets this score if it may look alike for a reason other than being a duplicate.
DOUBTFUL = 0.6
# Matches that chance explains are not even shown if there are more than this.
MAX_COINCIDENCES = 10
# Measurements that recur more often than this are a state, such as a machine at rest.
MAX_ENTRIES = 3


class Matches(Grouping):
    """Groups of rows that record one thing each. For each of `positions`, `partners` has the row
    of its group that it matches best, and `scores` says how well, up to 1."""

    def __init__(self, keys: Ints, positions: Ints, partners: Ints, scores: Floats) -> None:
        groups = Grouping.of(keys)
        super().__init__(groups.of_rows, len(groups), positions)
        self.partners, self.scores = partners, scores


@dataclass(frozen=True)
class Matching:
    """Scored pairs of row positions. Of rows that are copies, only the first takes part."""

    size: int
    copies: Grouping
    # The names of the columns that were compared.
    compared: tuple[str, ...]
    left: Ints
    right: Ints
    scores: Floats

    def groups(self, least: float = LIKELY) -> Matches:
        """Cluster the pairs that score at least `least` into groups."""
        groups = cluster_pairs(self.size, self.left, self.right, self.scores, least)
        return self._matches(groups, self.left, self.right, self.scores)

    def runners_up(self) -> Matches:
        """Return the weaker matches, in which at least one row belongs to no likely group."""
        groups = cluster_pairs(self.size, self.left, self.right, self.scores, LIKELY)
        alone = np.bincount(groups)[groups] == 1
        kept = (alone[self.left] | alone[self.right]) & (self.scores >= POSSIBLE)
        pairs = self.left[kept], self.right[kept], self.scores[kept]
        # Each lone row brings only its best partner, or it would pull in a whole likely group.
        partners, scores = _best_partners(self.size, *pairs)
        rows = np.flatnonzero(alone & (partners >= 0))
        pairs = rows, partners[rows], scores[rows]
        return self._matches(cluster_pairs(self.size, *pairs, POSSIBLE), *pairs)

    def _matches(self, groups: Ints, left: Ints, right: Ints, scores: Floats) -> Matches:
        inside = groups[left] == groups[right]
        partners, best = _best_partners(self.size, left[inside], right[inside], scores[inside])
        original = self.copies.originals(self.size)
        positions = np.flatnonzero(partners[original] >= 0)
        rows = original[positions]
        return Matches(groups[rows], positions, partners[rows], best[rows])


def match_records(table: Table, weights: Mapping[str, float] | None = None) -> Matching:
    """Score the pairs of rows that may be one record. With `weights` by column name, a score is the
    weighted similarity; without, it is the probability of being one record."""
    with progress.part(0, 0.1):
        copies = normalised_repeats(table.columns, np.arange(len(table)))
    rows = np.delete(np.arange(len(table)), copies.all_but_first())
    columns: Sequence[Column] = []
    left, right, scores = np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
    with progress.part(0.1, 1):
        if weights is not None:
            columns = [table[name] for name in sorted(weights, key=lambda name: -weights[name])]
            if len(rows) > 1:
                left, right, scores = _by_weights(columns, [weights[c.name] for c in columns], rows)
        elif len(rows) > 1 and (described := descriptive_columns(table.columns)):
            if columns := searched_columns(table):
                left, right, scores = scored_pairs(table, columns, rows)
            else:
                columns = described
                left, right, scores = _equal_but_for_surrogates(table, described, rows)
            scores = _unless_coincidence(described, scores)
    return Matching(len(table), copies, tuple(c.name for c in columns), left, right, scores)


def searched_columns(table: Table) -> list[Column]:
    """Return the columns to find similar rows by, or none if the table has no names to go by."""
    described = descriptive_columns(table.columns)
    has_names = len(described) > 1 and any(map(is_identifying, described))
    return columns_to_compare(table.columns) if has_names else []


def _by_weights(
    columns: Sequence[Column], weights: Sequence[float], rows: Ints
) -> tuple[Ints, Ints, Floats]:
    fields = [MatchField.of(column) for column in progress.track(columns)]
    found = candidate_pairs(fields, rows)
    scores = np.empty(len(found.left))
    for batch in batches(len(scores), PAIRS_AT_ONCE):
        levels = compare_pairs(fields, found.left[batch], found.right[batch])
        # A gap counts neither way, as long as half of the weight is left to judge by.
        known = np.maximum(np.asarray(weights) @ (levels != UNKNOWN), sum(weights) / 2)
        scores[batch] = (np.asarray(weights) @ SIMILARITY[levels] / known).round(6)
    return found.left, found.right, scores


def _equal_but_for_surrogates(
    table: Table, columns: Sequence[Column], rows: Ints
) -> tuple[Ints, Ints, Floats]:
    """Match rows that are equal but for surrogate keys. Without names, being close says nothing."""
    filled = sum(~column.missing[rows] for column in columns)
    found = normalised_repeats(columns, rows[np.asarray(filled) > len(columns) / 2])
    first = found.firsts[found.of_rows]
    later = (found.positions != first) & (found.counts <= MAX_ENTRIES)[found.of_rows]
    # A plain running number may as well count seconds or years as entries.
    counts_time = any(c.meaning.is_quantity and is_surrogate(c) for c in table.columns)
    is_clear = not counts_time and len(columns) > 2 and later.any() and look_copied(columns, found)
    return (
        first[later],
        found.positions[later],
        np.full(later.sum(), LIKELY if is_clear else DOUBTFUL),
    )


def _unless_coincidence(columns: Sequence[Column], scores: Floats) -> Floats:
    if not (matches := int((scores >= POSSIBLE).sum())):
        return scores
    equal = pairs_within(normalised_repeats(columns, np.arange(len(columns[0]))).counts)
    if equal < matches / 4 or not are_coincidence(columns, equal):
        return scores
    return np.minimum(scores, 0 if matches > MAX_COINCIDENCES else DOUBTFUL)


def _best_partners(size: int, left: Ints, right: Ints, scores: Floats) -> tuple[Ints, Floats]:
    """Return each row's best partner (-1 if it is in no pair) and the score of that pair."""
    rows, others, scores = np.append(left, right), np.append(right, left), np.tile(scores, 2)
    best, partners = np.zeros(size), np.full(size, size)
    np.maximum.at(best, rows, scores)
    top = scores == best[rows]
    np.minimum.at(partners, rows[top], others[top])
    return np.where(partners < size, partners, -1), best
