"""The items in cells that hold lists, such as `latex; pollen`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from workbench.compute.cache import cached_per_column
from workbench.compute.column_kinds import SAMPLE_VALUES, list_separator
from workbench.compute.list_syntax import Lists, outside_items, spaced_if_needed
from workbench.table.arrays import Array, Ints, same
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.keys import merged_by
from workbench.table.text import composed


@dataclass(frozen=True)
class Items:
    """Every item of every distinct value, in order, without padding or quotes. Gaps have none."""

    text: Array
    # This gives the index of the distinct value that each item is in, and so ascends.
    owners: Ints

    @cached_property
    def cells(self) -> Cells:
        """The items, dictionary-encoded. Composed and decomposed accents count as the same."""
        cells = Cells.of(self.text)
        return merged_by(cells, composed(cells.text)) or cells

    @cached_property
    def firsts(self) -> Ints:
        """The index of each item's first occurrence in each list."""
        pairs = self.owners * len(self.cells.values) + self.cells.codes
        return np.sort(np.unique(pairs, return_index=True)[1])

    def each_once(self) -> "Items":
        """Drop the repeats of an item within one list."""
        return Items(self.text.take(self.firsts), self.owners[self.firsts])

    def rows_by_item(self, column: Column) -> Ints:
        """Count how many times each of `cells.values` occurs in the column."""
        weights = column.counts[self.owners]
        return np.bincount(self.cells.codes, weights, len(self.cells.values)).astype(np.int64)


def likely_separator(column: Column) -> str:
    """Guess the separator of a column that is known to hold lists, even if few have two items."""
    if separator := list_separator(column):
        return separator
    for mark in "|;,":
        holding = column.distinct.filter(pc.match_substring(column.distinct, mark))
        some = outside_items(holding[:: len(holding) // SAMPLE_VALUES + 1])
        if pc.any(pc.match_substring(some, mark)).as_py():
            return spaced_if_needed(mark, some)
    return "," if lists_of(column, ",").enclosed.any() else ";"


def lists_of(column: Column, separator: str) -> Lists:
    """Split each of the column's distinct values into a list."""
    return Lists.of(column.distinct_or_null, separator)


@cached_per_column
def items_of(column: Column, separator: str) -> Items:
    lists = lists_of(column, separator)
    return _without_blanks(pc.if_else(lists.nulls, "", lists.items), lists.owners)


def plain_items_of(column: Column, separator: str) -> Items:
    """Cut at every separator, even inside quotes and brackets, which the items keep."""
    lists = Lists.plain(column.distinct_or_null, separator)
    return _without_blanks(lists.items, lists.owners)


def _without_blanks(text: Array, owners: Ints) -> Items:
    real = ~same(text, "")
    return Items(text.filter(real), owners[real])
