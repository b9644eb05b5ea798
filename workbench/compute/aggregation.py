"""Putting every row in a group, and summing up a column for each group."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.group_statistics import Spreads
from workbench.compute.grouping import renumbered
from workbench.compute.rounding import without_noise
from workbench.compute.sorting import sort_order
from workbench.table.arrays import Array, Floats, Ints, Mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.keys import by_value, unified
from workbench.table.row_ids import gathered_cells

Summary = Literal[
    "rows", "sum", "mean", "median", "min", "max", "deviation",
    "count", "distinct", "first", "last", "mode", "list",
]  # fmt: skip
SUMMARY_NAMES = {
    "rows": "Number of rows",
    "sum": "Sum",
    "mean": "Mean",
    "median": "Median",
    "min": "Smallest or earliest",
    "max": "Largest or latest",
    "deviation": "Standard deviation",
    "count": "Number of values",
    "distinct": "Number of different values",
    "first": "First value",
    "last": "Last value",
    "mode": "Commonest value",
    "list": "List of the different values",
}
ARITHMETIC = ("sum", "mean", "median", "deviation")
COUNTS = ("rows", "count", "distinct")


@dataclass(frozen=True)
class Groups:
    of_row: Ints  # from 0
    count: int

    @classmethod
    def of(cls, keys: Ints) -> "Groups":
        numbers = renumbered(keys)
        return cls(numbers, int(numbers.max(initial=-1)) + 1)

    @classmethod
    def by(cls, columns: Sequence[Column], length: int) -> "Groups":
        """Numbered in order of first appearance. With no columns, all rows are one group."""
        keys: Ints = np.zeros(length, np.int64)
        for column in map(by_value, progress.track(columns)):
            if keys.max(initial=0) >= 2**31:
                keys = renumbered(keys)
            keys = keys * len(column.counts) + column.codes
        return cls.of(keys)

    @cached_property
    def firsts(self) -> Ints:
        return self.first_among(np.arange(len(self.of_row)))

    def first_among(self, positions: Ints) -> Ints:
        """For each group, whichever of its rows is listed first here, or -1."""
        places = np.full(self.count, len(positions))
        np.minimum.at(places, self.of_row[positions], np.arange(len(positions)))
        return np.asarray(np.append(positions, -1)[places])

    def sorted_by(self, columns: Sequence[Column]) -> "Groups":
        """The same groups, numbered in the order of these columns' values."""
        if not columns:
            return self
        order = np.lexsort([ranks(column)[self.firsts] for column in reversed(columns)])
        places = np.empty(self.count, np.int64)
        places[order] = np.arange(self.count)
        return Groups(places[self.of_row], self.count)

    def tally(self, positions: Ints, weights: Floats | None = None) -> Floats:
        return np.bincount(self.of_row[positions], weights, self.count).astype(float)


def ranks(column: Column, descending: bool = False) -> Ints:
    """For each row, its value's place in the sorted column. Equal values share a place."""
    column = unified(column)
    gaps, meaning = column.distinct_missing, column.meaning
    values = None
    if meaning.type != "text" and not meaning.levels:
        values = (
            column.distinct_numbers if meaning.type == "number" else column.distinct_nominal_moments
        )
    if values is not None and (readable(column) | gaps).all():
        order = np.argsort(values)
        if descending:
            order = np.roll(order[::-1], -int(gaps.sum()))
    else:
        one_each = Cells.from_codes(np.arange(len(gaps)), column.cells.values)
        order = sort_order(column.with_cells(one_each), descending)
    # All gaps tie, and so do 5 and 5.0.
    is_new = ~gaps[order]
    is_new[1:] |= ~gaps[order[:-1]]
    if values is not None:
        is_new[1:] &= values[order[1:]] != values[order[:-1]]
    # numpy sorts 16-bit keys by radix.
    places = np.empty(len(order), np.int16 if len(order) < 2**15 else np.int32)
    places[order] = np.cumsum(is_new)
    return np.asarray(places[column.codes])


def with_one_gap(column: Column) -> Column:
    """Empty, N/A and the like are one group, and so are values that are the same."""
    column = unified(column)
    return column.rewritten(pc.if_else(column.distinct_missing, "", column.distinct))


def summarised(column: Column, groups: Groups, summary: Summary) -> Cells:
    """One cell for each group. Gaps are skipped, and a group with no value gets none."""
    if summary in ARITHMETIC:
        return Cells.of(_arithmetic(column, groups, summary))
    rows = np.arange(len(column)) if summary == "rows" else np.flatnonzero(~column.missing)
    if summary in ("distinct", "mode", "list"):
        column, values = unified(column), by_value(column)
        pairs = Groups.of(groups.of_row[rows] * len(values.counts) + values.codes[rows])
        rows, times = rows[pairs.firsts], np.bincount(pairs.of_row)
        if summary == "mode":
            rows = rows[np.lexsort([ranks(column)[rows], -times])]
    if summary in COUNTS:
        return Cells.of(pa.array(groups.tally(rows).astype(np.int64)))
    if summary == "list":
        rows = rows[np.argsort(groups.of_row[rows], kind="stable")]
        offsets = np.searchsorted(groups.of_row[rows], np.arange(groups.count + 1))
        lists = pa.ListArray.from_arrays(offsets.astype(np.int32), column.text_at(rows))
        return Cells.of(pc.binary_join(lists, "; "))
    if summary in ("min", "max"):
        column.require_century(for_order_only=True)
        rows = np.flatnonzero(readable(column)[column.codes])
        rows = rows[np.argsort(ranks(column, summary == "max")[rows], kind="stable")]
    return gathered_cells(column.cells, groups.first_among(rows[:: -1 if summary == "last" else 1]))


def readable(column: Column) -> Mask:
    """The distinct values that can be compared: no gaps, and no text among numbers or dates."""
    if column.meaning.levels:
        return np.asarray(pc.is_in(column.distinct, pa.array(column.meaning.levels)))
    if column.meaning.type == "text":
        return ~column.distinct_missing
    if column.meaning.type == "date":
        return np.asarray(~np.isnat(column.distinct_nominal_moments))
    return np.asarray(~np.isnan(column.distinct_numbers))


def _arithmetic(column: Column, groups: Groups, summary: Summary) -> Array:
    rows = np.flatnonzero(np.isfinite(column.numbers))
    numbers, sizes = column.numbers[rows], groups.tally(rows)
    with np.errstate(all="ignore"):
        if summary == "median":
            each, result = Spreads.of(numbers, groups.of_row[rows]), np.full(groups.count, np.nan)
            result[each.groups] = each.median
        else:
            result = _sums(groups, rows, numbers) / (1 if summary == "sum" else sizes)
        if summary == "deviation":
            offsets = numbers - result[groups.of_row[rows]]
            result = np.sqrt(groups.tally(rows, offsets**2) / sizes)
    return pa.array(without_noise(result), mask=(sizes == 0) | ~np.isfinite(result))


def _sums(groups: Groups, rows: Ints, numbers: Floats) -> Floats:
    """Amounts with a few decimals are added as whole numbers, so that no cent drifts."""
    for factor in (1.0, 1e2, 1e4, 1e6):
        whole = np.rint(numbers * factor)
        if (whole / factor == numbers).all() and np.abs(whole).sum() < 2**53:
            return groups.tally(rows, whole) / factor
    return groups.tally(rows, numbers)
