"""The items in cells that hold lists, such as `latex; pollen`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from workbench.analysis.column_kinds import list_separator
from workbench.table.arrays import NO_TEXT, Array, Ints, same
from workbench.table.cells import Cells
from workbench.table.column import Column


@dataclass(frozen=True)
class Items:
    """Every item of every distinct value, in order, without padding. A gap has none."""

    text: Array
    # The distinct value that each item is in, ascending.
    owners: Ints

    @cached_property
    def cells(self) -> Cells:
        return Cells.of(self.text)

    def each_once(self) -> "Items":
        """Without an item's repeats within one list."""
        pairs = self.owners * len(self.cells.values) + self.cells.codes
        first = np.sort(np.unique(pairs, return_index=True)[1])
        return Items(self.text.take(first), self.owners[first])

    def rows_by_item(self, column: Column) -> Ints:
        """How many times each of `cells.values` occurs in the column."""
        weights = column.counts[self.owners]
        return np.bincount(self.cells.codes, weights, len(self.cells.values)).astype(np.int64)


def likely_separator(column: Column) -> str:
    """For a column that is known to hold lists, however few of them have several items."""
    present = (mark for mark in "|;," if pc.any(pc.match_substring(column.distinct, mark)).as_py())
    return list_separator(column) or next(present, ";")


def items_of(column: Column, separator: str) -> Items:
    filled = pc.if_else(column.distinct_missing, NO_TEXT, column.distinct)
    lists = pc.split_pattern(filled, separator)
    text = pc.utf8_trim_whitespace(lists.flatten())
    owners = np.asarray(pc.list_parent_indices(lists), np.int64)
    real = ~same(text, "")
    return Items(text.filter(real), owners[real])
