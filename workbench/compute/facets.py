"""Counting a column's values, and finding rows by value, range or text."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.cache import cached_latest, cached_per_column
from workbench.compute.list_items import items_of
from workbench.compute.sorting import alphabetical, distinct_order
from workbench.table.arrays import Array, Floats, Ints, Mask, among, to_mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.keys import clock_moments
from workbench.table.search import contains
from workbench.table.table import Table

_EPOCH = np.datetime64(0, "us")


@dataclass(frozen=True)
class ValueCounts:
    # The values and their counts, in the order to show them.
    top: list[tuple[str, int]]
    distinct: int


def counts_among(column: Column, rows: Mask | None) -> Ints:
    """Count how many of these rows hold each distinct value."""
    if rows is None:
        return column.counts
    return np.bincount(column.codes[rows], minlength=len(column.counts))


def value_counts(
    column: Column,
    counts: Ints,
    separator: str | None,
    containing: str = "",
    most: int = 300,
    by_name: bool = False,
    ticked: Collection[str] = (),
) -> ValueCounts:
    """Count the first values, by count or by name, and the `ticked` ones wherever they stand."""
    text, counts = counted_values(column, counts, separator)
    is_ticked = among(text, ticked) if ticked else np.zeros(len(text), bool)
    is_found = is_ticked | (counts > 0) & _contains(text, containing)
    if not by_name:
        order = np.argsort(-counts, kind="stable")
    elif separator:
        order = np.asarray(pc.sort_indices(alphabetical(text)))
    else:
        order = cached_per_column(distinct_order)(column, False)
    found = order[is_found[order]]
    top = found[is_ticked[found] | (np.arange(len(found)) < most)]
    pairs = list(zip(text.take(top).to_pylist(), counts[top].tolist(), strict=True))
    if not by_name:
        pairs.sort(key=lambda pair: (-pair[1], pair[0].casefold()))
    return ValueCounts(pairs, len(found))


def counted_values(column: Column, counts: Ints, separator: str | None) -> tuple[Array, Ints]:
    """Return the values with their counts. With a separator, count list items, once per row."""
    return _item_counts(column, counts, separator) if separator else (column.distinct, counts)


def rows_with_values(column: Column, values: Collection[str], separator: str | None) -> Mask:
    if not separator:
        return among(column.distinct, values)[column.codes]
    items = items_of(column, separator)
    found = column.distinct_missing & among(column.distinct_tidy, values)
    found[items.owners[among(items.cells.values, values)[items.cells.codes]]] = True
    return found[column.codes]


def on_axis(column: Column) -> Floats:
    """Return each distinct value as a number, and a date as its local days since 1970."""
    if column.meaning.type == "date":
        return np.asarray((clock_moments(column) - _EPOCH) / np.timedelta64(1, "D"))
    return column.distinct_numbers


def rows_containing(table: Table, text: str) -> Mask:
    """Mark the rows that contain the text in any column, ignoring letter case."""
    found = np.zeros(len(table), bool)
    for column in progress.track(table.columns):
        # Only the latest search is kept, for the grid to ask again after each action.
        distinct = cached_latest(
            "search", [column], text, partial(_contains, column.distinct, text)
        )
        found[column.rows_with(distinct)] = True
    return found


def _contains(text: Array, part: str) -> Mask:
    if not part:
        return np.ones(len(text), bool)
    return to_mask(contains(text, part, match_case=False))


def _item_counts(column: Column, counts: Ints, separator: str) -> tuple[Array, Ints]:
    """Return each item and each mark for a gap, with the number of counted rows that hold it."""
    items, gaps = items_of(column, separator), column.distinct_missing
    once, cells = items.firsts, items.cells
    text = Cells.of(pa.concat_arrays([cells.values, column.distinct_tidy.filter(gaps)]))
    codes = np.append(cells.codes[once], text.codes[len(cells.values) :])
    weights = np.append(counts[items.owners[once]], counts[gaps])
    return text.values, np.bincount(codes, weights, len(text.values)).astype(int)
