"""The contingency table of a determinant's groups against the values of a dependent column."""

from functools import cached_property

import numpy as np

from workbench import progress
from workbench.cleaning.spelling.edit_types import classify_edits, edit_distances
from workbench.compute.grouping import (
    NO_GROUP,
    ColumnGrouping,
    Grouping,
    commonest,
    renumbered,
    totals,
)
from workbench.compute.text_patterns import lengths, without
from workbench.table.arrays import Array, Ints, Mask, same

MAX_COMPARED = 20_000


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
    def resembles(self) -> Mask:
        """Mark the isolated options that are near their group's winner in edit distance."""
        resembles = np.zeros(len(self.group), bool)
        if self.target.column.meaning.type == "text" and len(self._lone) <= MAX_COMPARED:
            text, right = self._texts(self._lone)
            near = 2 * edit_distances(text, right) <= lengths(right)
            resembles[self._lone] = near & ~same(*(without(t, r"[\d+-]") for t in (text, right)))
        return resembles

    @cached_property
    def garbled(self) -> Mask:
        """Mark the options that are a typo of their group's winner, or that cannot be parsed."""
        garbled, column = self.resembles.copy(), self.target.column
        if column.meaning.type != "text":
            is_date = column.meaning.type == "date"
            read = column.distinct_moments if is_date else column.distinct_numbers
            garbled[self._lone] = np.isnan(read[self.target.usual[self.value[self._lone]]])
        elif garbled.any():
            likeness = classify_edits(*self._texts(np.flatnonzero(garbled)))
            well_backed = self.top[self.group[garbled]] > 2
            garbled[garbled] = np.where(well_backed, ~likeness.real_words, likeness.unlisted)
        return garbled

    @cached_property
    def valid_votes(self) -> Ints:
        """The number of votes in each group, not counting those for garbled options."""
        return totals(self.group, np.where(self.garbled, 0, self.votes), len(self.top))

    @cached_property
    def _lone(self) -> Ints:
        outvoted = self.dissents & (self.top[self.group] >= 2)
        return np.flatnonzero(outvoted & ~self.established[self.value])

    def _texts(self, options: Ints) -> tuple[Array, Array]:
        winners = self.winner[self.group[options]]
        return self.target.text(self.value[options]), self.target.text(winners)

    def majority_rows(self, groups: Ints) -> Ints:
        winning = np.zeros(len(self.votes), bool)
        winning[self.best[groups]] = True
        return self.rows_of(winning)

    def rows_of(self, options: Mask) -> Ints:
        return np.flatnonzero(options.take(self.option_of_row)) if options.any() else self.best[:0]
