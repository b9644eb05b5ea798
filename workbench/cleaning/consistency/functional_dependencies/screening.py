"""Screening for functional dependencies by the agreement of sampled pairs of rows."""

from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.compute.cache import cached_per_column
from workbench.compute.categories import labels_of
from workbench.compute.column_search import MAX_COLUMNS, within_reach
from workbench.compute.grouping import NO_GROUP, ColumnGrouping, Grouping, ascending
from workbench.compute.sampling import sample_rows
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column

SAMPLE_ROWS = 3_000
MIN_PAIRS = 6
MIN_STRENGTH = 0.25
STRONG = 0.75
KEYS_PER_TARGET = 6
MAX_COLUMNS_FOR_TWO_KEYS = 40


@dataclass(frozen=True, eq=False)
class Determinant:
    """The left-hand side of a dependency: one or two columns whose values group the rows."""

    parts: tuple[ColumnGrouping, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(part.column.name for part in self.parts)

    def grouping(self) -> Grouping:
        """A row with a gap in either column is in no group."""
        if len(self.parts) == 1:
            return self.parts[0]
        first, second = (part.of_rows for part in self.parts)
        both = Grouping.of(first.astype(np.int64) * (len(self.parts[1]) + 1) + second)
        has_gap = (first == NO_GROUP) | (second == NO_GROUP)
        return Grouping(np.where(has_gap, NO_GROUP, both.of_rows), len(both))


@dataclass(frozen=True, eq=False)
class Dependency:
    """A candidate functional dependency, in which `key` may determine `target`."""

    key: Determinant
    target: ColumnGrouping
    # The chance-corrected agreement (kappa) of rows that share a key: 0 is chance, 1 is always.
    strength: float


def candidate_dependencies(columns: list[ColumnGrouping]) -> list[Dependency]:
    """Return the dependencies that are worth verifying on all rows, the strongest first."""
    if len(columns) < 2:
        return []
    length = len(columns[0].column)
    rows = sample_rows(length, SAMPLE_ROWS)
    sample = np.stack([labels.at(rows) for labels in progress.track(columns)])
    found: dict[ColumnGrouping, list[Dependency]] = {labels: [] for labels in columns}
    # Among very many columns, weak candidates are too many to verify.
    weakest = MIN_STRENGTH if len(columns) <= MAX_COLUMNS else STRONG
    composites: dict[ColumnGrouping, Dependency] = {}
    for place, labels in enumerate(progress.track(columns)):
        if not _can_be_key(labels.column):
            continue
        reach = within_reach(place, len(columns))
        others, values, own = columns[reach], sample[reach], sample[place]
        if length > SAMPLE_ROWS and len(labels) > SAMPLE_ROWS // 4:
            group_rows = _whole_groups(labels.column)
            values = np.stack([other.at(group_rows) for other in others])
            own = labels.at(group_rows)
        left, right = (values[:, side] for side in _pairs_sharing(own))
        filled = (left != NO_GROUP) & (right != NO_GROUP)
        agree = filled & (left == right)
        by_chance = _chance_agreement(left, right, others)
        strength = _strength(agree.sum(axis=1), filled.sum(axis=1), by_chance)
        key = Determinant((labels,))
        for index in np.flatnonzero(strength >= weakest):
            if others[index] is not labels:
                found[others[index]].append(Dependency(key, others[index], strength[index]))
        if len(columns) <= MAX_COLUMNS_FOR_TWO_KEYS:
            _add_composite_keys(composites, place, columns, agree, filled, by_chance)
    chosen = []
    for target, keys in found.items():
        keys.sort(
            key=lambda candidate: (-round(candidate.strength, 1), len(candidate.key.parts[0]))
        )
        chosen += keys[:KEYS_PER_TARGET]
        if target in composites and not any(
            key.strength >= composites[target].strength - 0.05 for key in keys
        ):
            chosen.append(composites[target])
    return sorted(chosen, key=lambda candidate: -candidate.strength)


@cached_per_column
def _can_be_key(column: Column) -> bool:
    """Fractional numbers cannot be a key, since rows share a measurement only by accident."""
    if column.meaning.is_quantity:
        numbers = column.distinct_numbers[:1_000]
        return bool((numbers == np.rint(numbers))[np.isfinite(numbers)].all())
    return True


@cached_per_column
def _whole_groups(column: Column) -> Ints:
    """Sample whole groups, since rows drawn at random would seldom share one of many keys."""
    labels, chance = labels_of(column), np.random.default_rng(0)
    repeated = np.flatnonzero(labels.counts > 1)
    wanted = np.zeros(len(labels) + 1, bool)
    wanted[chance.permutation(repeated)[: SAMPLE_ROWS // 4]] = True
    rows = column.rows_with(wanted[labels.of_distinct])
    return chance.permutation(rows)[: 2 * SAMPLE_ROWS].copy()


def _pairs_sharing(keys: Ints) -> tuple[Ints, Ints]:
    order = ascending(keys + 1)
    shared = (keys[order[1:]] == keys[order[:-1]]) & (keys[order[1:]] != NO_GROUP)
    return order[:-1][shared], order[1:][shared]


def _chance_agreement(left: Ints, right: Ints, columns: list[ColumnGrouping]) -> Floats:
    """Estimate how often each column agrees when the same rows are paired at random."""
    if left.shape[1] < 100:
        return np.array([labels.chance for labels in columns])
    shuffled = right[:, sample_rows(right.shape[1], right.shape[1])]
    filled = (left != NO_GROUP) & (shuffled != NO_GROUP)
    return np.asarray((filled & (left == shuffled)).sum(axis=1) / filled.sum(axis=1).clip(min=1))


def _strength(agreeing: Ints, pairs: Ints, by_chance: Floats) -> Floats:
    excess = (agreeing / pairs.clip(min=1) - by_chance) / (1 - by_chance).clip(min=1e-9)
    return np.where(pairs * (1 - by_chance) >= MIN_PAIRS / 2, excess, 0.0)


def _add_composite_keys(
    best: dict[ColumnGrouping, Dependency],
    place: int,
    columns: list[ColumnGrouping],
    agree: Mask,
    filled: Mask,
    by_chance: Floats,
) -> None:
    """Record the best two-column keys, judged on the pairs of rows that agree in both columns."""
    second = np.packbits(agree, axis=1)

    def also(marks: Mask) -> Ints:
        both = second[:, None] & np.packbits(marks, axis=1)
        return np.asarray(np.bitwise_count(both).sum(axis=2, dtype=np.int64))

    pairs = also(filled)
    strength = _strength(also(agree), pairs, by_chance)
    for other, target in np.argwhere((strength >= STRONG) & (pairs >= 30)):
        if len({place, other, target}) < 3 or not _can_be_key(columns[other].column):
            continue
        # Numbers that follow from numbers are left to `arithmetic`, which can find a wrong term.
        quantity = [columns[index].column.meaning.is_quantity for index in (target, place, other)]
        if quantity[0] and any(quantity[1:]):
            continue
        # Of two keys that do equally well, the one with larger groups is the better founded.
        score = strength[other, target] - 1 / np.sqrt(pairs[other, target])
        known = best.get(columns[target])
        if known is None or score > known.strength:
            key = Determinant(tuple(columns[index] for index in sorted((place, other))))
            best[columns[target]] = Dependency(key, columns[target], score)
