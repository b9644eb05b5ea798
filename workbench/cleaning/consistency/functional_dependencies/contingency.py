"""The contingency table of a determinant's groups against the values of a dependent column."""

from functools import cached_property

import numpy as np

from workbench import progress
from workbench.compute.grouping import (
    NO_GROUP,
    ColumnGrouping,
    Grouping,
    commonest,
    renumbered,
    totals,
)
from workbench.table.arrays import Floats, Ints, Mask

_MAJORITY_BANDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95)


class Contingency:
    """A sparse contingency table, in which each row of data votes for one option. An option is one
    value within one group. Option 0 holds the rows that lack a key or a value."""

    def __init__(self, key: Grouping, target: ColumnGrouping) -> None:
        groups, group_count = key.of_rows, len(key)
        self.groups, self.target = groups, target
        self.values = values = target.of_rows
        # Most rows agree with any one row of their group, so only the rest need hashing.
        slots = groups + 1
        slots[values == NO_GROUP] = 0
        some = np.zeros(group_count + 1, values.dtype)
        some[slots] = values
        progress.report()
        rest = np.flatnonzero((values != some.take(slots)) & (slots > 0))
        extra = renumbered(groups[rest].astype(np.int64) * len(target) + values[rest])
        example = np.zeros(extra.max(initial=-1) + 1, np.int64)
        example[extra] = rest
        slots[rest] = extra + group_count + 1
        self.option_of_row: Ints = slots
        progress.report()
        # The group, value and votes of each option. Option 0 is in an extra, last group.
        self.group = np.concatenate([[group_count], np.arange(group_count), groups[example]])
        self.value = np.concatenate([some.clip(min=0), values[example]])
        self.votes: Ints = np.bincount(slots, minlength=len(self.group))
        self.votes[0] = 0
        # The winning option of each group, its votes and its value, and the group's total votes.
        self.best = commonest(self.group, self.votes)
        self.top = self.votes[self.best]
        self.winner = self.value[self.best]
        self.size = totals(self.group, self.votes, group_count + 1)

    @cached_property
    def dissents(self) -> Mask:
        lost: Mask = self.best[self.group] != np.arange(len(self.group))
        return lost & (self.votes > 0)

    @cached_property
    def established(self) -> Mask:
        """Mark the values that win their group's vote in a fair share of their rows."""
        agreed = self.top >= 2
        won = totals(self.winner[agreed], self.top[agreed], len(self.target))
        return won >= 0.2 * self.target.counts

    @cached_property
    def rivals(self) -> Ints:
        """The votes of each option that dissents with an established value, and so is no typo."""
        return np.where(self.dissents & self.established[self.value], self.votes, 0)

    @cached_property
    def valid_votes(self) -> Ints:
        """The votes in each group for its winner and the winner's rivals."""
        return self.top + totals(self.group, self.rivals, len(self.top))

    @cached_property
    def accuracy(self) -> Floats:
        """For each group, how often votes as clear as its own foretell a row that is left out.
        This serves dependencies that hold in part: most counties lie in one state, but not all."""

        def band(top: Ints, size: Ints) -> Ints:
            return np.asarray(2 * np.digitize(top / (size + 1), _MAJORITY_BANDS) + (top == size))

        won, size = ~self.dissents, self.valid_votes
        bands = band(self.top[self.group] - won, (size[self.group] - 1).clip(min=0))
        right = totals(bands, self.votes * won, 2 * len(_MAJORITY_BANDS) + 2)
        tried = right + totals(bands, self.rivals, len(right))
        return np.asarray(((right + 0.5) / (tried + 1))[band(self.top, size)] * (self.top > 0))

    def majority_rows(self, groups: Ints) -> Ints:
        winning = np.zeros(len(self.votes), bool)
        winning[self.best[groups]] = True
        return self.rows_of(winning)

    def rows_of(self, options: Mask) -> Ints:
        return np.flatnonzero(options.take(self.option_of_row)) if options.any() else self.best[:0]
