"""Counting a column's values, and finding rows by value, range or text."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.table.arrays import Array, Floats, Ints, Mask, among, to_mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.searching import holds
from workbench.table.table import Table

_EPOCH = np.datetime64(0, "us")


@dataclass(frozen=True)
class ValueCounts:
    # The commonest first.
    top: list[tuple[str, int]]
    distinct: int


def counts_among(column: Column, rows: Mask | None) -> Ints:
    """How many of these rows hold each distinct value."""
    if rows is None:
        return column.counts
    return np.bincount(column.codes[rows], minlength=len(column.counts))


def value_counts(
    column: Column, counts: Ints, separator: str | None, containing: str = "", most: int = 300
) -> ValueCounts:
    """With a separator, the items of lists are counted, once per row."""
    text = column.distinct
    if separator:
        items, owners = _items(column, separator)
        pairs = np.unique(owners * len(items.values) + items.codes)
        owners, codes = np.divmod(pairs, len(items.values))
        text, counts = items.text, np.bincount(codes, counts[owners], len(items.values)).astype(int)
    found = np.flatnonzero((counts > 0) & _contains(text, containing))
    top = found[np.argsort(-counts[found], kind="stable")[:most]]
    pairs_shown = zip(text.take(top).to_pylist(), counts[top].tolist(), strict=True)
    return ValueCounts(sorted(pairs_shown, key=lambda pair: (-pair[1], pair[0])), len(found))


def rows_with_values(column: Column, values: Collection[str], separator: str | None) -> Mask:
    if not separator:
        return among(column.distinct, values)[column.codes]
    items, owners = _items(column, separator)
    found = np.zeros(len(column.counts), bool)
    found[owners[among(items.text, values)[items.codes]]] = True
    return found[column.codes]


def on_axis(column: Column) -> Floats:
    """Each distinct value as a number; a date as days since 1970."""
    if column.meaning.type == "date":
        return np.asarray((column.distinct_moments - _EPOCH) / np.timedelta64(1, "D"))
    return column.distinct_numbers


def rows_containing(table: Table, text: str) -> Mask:
    """In any column, whatever the letter case."""
    found = np.zeros(len(table), bool)
    for column in progress.track(table.columns):
        # Only the latest search is kept, for the grid to ask again after each action.
        latest: dict[str, Mask] = column.cells.derived("search", dict)
        if (distinct := latest.get(text)) is None:
            latest.clear()
            distinct = latest[text] = _contains(column.distinct, text)
        found[column.rows_with(distinct)] = True
    return found


def _contains(text: Array, part: str) -> Mask:
    if not part:
        return np.ones(len(text), bool)
    return to_mask(holds(text, part, match_case=False))


def _items(column: Column, separator: str) -> tuple[Cells, Ints]:
    """Every item of every distinct list, and which list each is in."""

    def split() -> tuple[Cells, Ints]:
        lists = pc.split_pattern(column.distinct, separator)
        owners = np.asarray(pc.list_parent_indices(lists), np.int64)
        return Cells.of(pc.utf8_trim_whitespace(lists.flatten())), owners

    return column.cells.derived(("facet items", separator), split)
