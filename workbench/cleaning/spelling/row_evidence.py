"""Evidence from the other columns of their rows that two values are the same thing."""

import numpy as np

from workbench import progress
from workbench.compute.cache import cached_latest
from workbench.compute.categories import labels_of, repeats_itself
from workbench.compute.column_search import nearest
from workbench.compute.grouping import NO_GROUP, ColumnGrouping, commonest, sorted_set, totals
from workbench.table.arrays import Floats, Ints
from workbench.table.table import Table

ROWS_PER_VALUE = 20
NEAREST_COLUMNS = 24
# A value's companion in another column is usual when this share of its rows have it.
USUAL = 0.75
MIN_GROUP = 5
# These are the factors by which the odds of a typo change.
IDENTIFIES, AGREES, DIFFERS = 20, 4, 0.02


class RowEvidence:
    """For each pair of variant and target, how many other columns support or oppose a merge."""

    def __init__(self, pairs: int) -> None:
        self.agree = np.zeros(pairs, int)  # the variant's rows hold the target's usual companion
        self.identify = np.zeros(pairs, int)  # they do, and no other value has that companion
        self.differ = np.zeros(pairs, int)  # they hold something else
        self.apart = np.zeros(pairs, bool)  # they form a group that the target is absent from
        self.witness = np.full(pairs, -1)  # the position of a column that identifies, or -1

    @property
    def likelihood_ratio(self) -> Floats:
        """How much likelier such rows are beside a typo. Columns that agree are seldom independent,
        so each kind of evidence counts once."""
        support = np.where(self.identify > 0, IDENTIFIES, np.where(self.agree > 0, AGREES, 1.0))
        return np.where(self.differ > self.agree, DIFFERS, np.where(self.differ > 0, 1, support))


def row_evidence(table: Table, labels: ColumnGrouping, variant: Ints, target: Ints) -> RowEvidence:
    found = RowEvidence(len(variant))
    if len(table.columns) < 2:
        return found
    paired = sorted_set(variant, target)
    name = ("rows of spellings", labels.column.meaning)
    rows = cached_latest(
        name, [labels.column], paired.tobytes(), lambda: _sampled_rows(labels, paired)
    )
    values = labels.at(rows)
    size, in_variants = len(labels), np.isin(values, variant)
    family = labels.counts + totals(target, labels.counts[variant], size)
    places = range(len(table.columns))
    for place in nearest(places, table.columns.index(labels.column), NEAREST_COLUMNS):
        progress.report()
        if not repeats_itself(table.columns[place]):
            continue
        other = labels_of(table.columns[place])
        others = other.at(rows)
        companion, share, seen = _companions(values, others, size, len(other))
        settled = (share >= USUAL) & (seen >= 2)
        tested = seen >= 3
        usual, own = companion[target], companion[variant]
        width = np.int64(len(other) + 1)
        never_seen = ~np.isin(target * width + own, values * width + others)
        # Typos strike at random, whereas the rows of a real value have something of their own.
        with_variants = np.bincount(others[in_variants] + 1, minlength=width)[1:]
        has_own_terms = (with_variants >= MIN_GROUP) & (with_variants >= USUAL * other.counts)
        together = (tested & settled)[variant] | has_own_terms[own]
        found.apart |= together & never_seen & tested[target] & (own != NO_GROUP)
        if not tested.any() or settled[tested].mean() < 0.7:
            continue
        # A companion that most rows have, whatever their value, tells nothing.
        informative = other.counts[usual] < 0.6 * other.counts.sum()
        comparable = settled[target] & (own != NO_GROUP) & informative
        agrees = comparable & (own == usual)
        unique = settled & (other.counts[companion] <= 1.25 * family)
        identifies = agrees & unique[target] & (unique[tested].mean() >= 0.7)
        found.agree[agrees] += 1
        found.identify[identifies] += 1
        found.differ[comparable & never_seen] += 1
        found.witness[identifies & (found.witness < 0)] = place
    return found


def _sampled_rows(labels: ColumnGrouping, paired: Ints) -> Ints:
    """Sample a few rows of each paired value, and of the commonest values for comparison."""
    wanted = np.zeros(len(labels) + 1, np.float32)
    chosen = np.append(paired, np.argsort(-labels.counts)[:50])
    wanted[chosen] = ROWS_PER_VALUE / labels.counts[chosen]
    values = labels.of_rows
    luck = np.random.default_rng(0).random(len(values), np.float32)
    return np.flatnonzero(luck < wanted[values])


def _companions(values: Ints, others: Ints, size: int, width: int) -> tuple[Ints, Floats, Ints]:
    """Return each value's commonest companion, its share, and the number of rows that have any."""
    filled = others != NO_GROUP
    keys, counts = np.unique(
        values[filled].astype(np.int64) * width + others[filled], return_counts=True
    )
    value, other = np.divmod(keys, max(1, width))
    present = sorted_set(value)
    best = commonest(value, counts)[present]
    seen = totals(value, counts, size)
    companion, share = np.full(size, NO_GROUP), np.zeros(size)
    companion[present], share[present] = other[best], counts[best] / seen[present]
    return companion, share, seen
