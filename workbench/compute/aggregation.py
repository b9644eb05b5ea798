"""Summing up a column for each group of rows."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.compute.distribution import GroupedDistribution
from workbench.compute.grouping import Grouping, places_in
from workbench.compute.rounding import without_noise
from workbench.compute.sorting import sort_order
from workbench.table.arrays import Array, Floats, Ints, Mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.keys import by_value, with_equal_merged
from workbench.table.row_ids import gather_cells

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


def sorted_groups(columns: Sequence[Column], length: int) -> Grouping:
    """Group rows as `Grouping.by` does, but number the groups in the order of their values."""
    groups = Grouping.by(columns, length)
    if not columns:
        return groups
    order = np.lexsort([ranks(column)[groups.firsts] for column in reversed(columns)])
    return Grouping(places_in(order, len(groups))[groups.of_rows], len(groups))


def ranks(column: Column, descending: bool = False) -> Ints:
    """Return each row's dense rank in the sorted column, which equal values share."""
    column = with_equal_merged(column)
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
    column = with_equal_merged(column)
    return column.rewritten(pc.if_else(column.distinct_missing, "", column.distinct))


def summarised(column: Column, groups: Grouping, summary: Summary) -> Cells:
    """Aggregate to one cell per group. Gaps are skipped, and a group with no value gets none."""
    if summary in ARITHMETIC:
        return Cells.of(_arithmetic(column, groups, summary))
    rows = np.arange(len(column)) if summary == "rows" else np.flatnonzero(~column.missing)
    if summary in ("distinct", "mode", "list"):
        column, values = with_equal_merged(column), by_value(column)
        pairs = Grouping.of(groups.of_rows[rows] * len(values.counts) + values.codes[rows])
        rows, times = rows[pairs.firsts], pairs.counts
        if summary == "mode":
            rows = rows[np.lexsort([ranks(column)[rows], -times])]
    if summary in COUNTS:
        return Cells.of(pa.array(groups.counts_among(rows)))
    if summary == "list":
        rows = rows[np.argsort(groups.of_rows[rows], kind="stable")]
        offsets = np.searchsorted(groups.of_rows[rows], np.arange(len(groups) + 1))
        lists = pa.ListArray.from_arrays(offsets.astype(np.int32), column.text_at(rows))
        return Cells.of(pc.binary_join(lists, "; "))
    if summary in ("min", "max"):
        column.require_century(for_order_only=True)
        rows = np.flatnonzero(readable(column)[column.codes])
        rows = rows[np.argsort(ranks(column, summary == "max")[rows], kind="stable")]
    return gather_cells(column.cells, groups.first_among(rows[:: -1 if summary == "last" else 1]))


def readable(column: Column) -> Mask:
    """Mark the comparable distinct values: no gaps, and no text among numbers or dates."""
    if column.meaning.levels:
        return np.asarray(pc.is_in(column.distinct, pa.array(column.meaning.levels)))
    if column.meaning.type == "text":
        return ~column.distinct_missing
    if column.meaning.type == "date":
        return np.asarray(~np.isnat(column.distinct_nominal_moments))
    return np.asarray(~np.isnan(column.distinct_numbers))


def _arithmetic(column: Column, groups: Grouping, summary: Summary) -> Array:
    rows = np.flatnonzero(np.isfinite(column.numbers))
    numbers, sizes = column.numbers[rows], groups.counts_among(rows)
    owners = groups.of_rows[rows]
    with np.errstate(all="ignore"):
        if summary == "median":
            each, result = GroupedDistribution.of(numbers, owners), np.full(len(groups), np.nan)
            result[each.groups] = each.median
        else:
            result = _sums(owners, numbers, len(groups)) / (1 if summary == "sum" else sizes)
        if summary == "deviation":
            offsets = numbers - result[owners]
            result = np.sqrt(np.bincount(owners, offsets**2, len(groups)) / sizes)
    return pa.array(without_noise(result), mask=(sizes == 0) | ~np.isfinite(result))


def _sums(groups: Ints, numbers: Floats, length: int) -> Floats:
    """Amounts with a few decimals are added as whole numbers, so that no cent drifts."""
    for factor in (1.0, 1e2, 1e4, 1e6):
        whole = np.rint(numbers * factor)
        if (whole / factor == numbers).all() and np.abs(whole).sum() < 2**53:
            return np.bincount(groups, whole, length) / factor
    return np.bincount(groups, numbers, length).astype(float)
