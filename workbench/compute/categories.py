"""A column's values as categories, which steps store, or as labels, which checks compare."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.cache import cached_per_column
from workbench.compute.grouping import (
    NO_GROUP,
    ColumnGrouping,
    Grouping,
    commonest,
    renumbered,
    totals,
)
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array, Ints, as_text, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.keys import index_among
from workbench.table.text import case_folded, composed
from workbench.wording import quoted

MAX_GROUPS = 5_000
# A column with more distinct values than this share of its rows repeats too little to compare.
MAX_DISTINCT = 0.8


@cached_per_column
def distinct_keys(column: Column) -> Array:
    """Return each distinct value's category: 2 and 2.0 are one category, and a gap is null."""
    text = composed(column.distinct_tidy)
    if column.meaning.type == "number":
        numbers = column.distinct_numbers
        text = pc.if_else(np.abs(numbers) < 2**53, as_text(pa.array(numbers + 0.0)), text)
    return pc.if_else(column.distinct_missing, NO_TEXT, text)


def distinct_places(column: Column, names: Sequence[str]) -> Ints:
    """Return each distinct value's index in `names`, by its category or as written, or else -1."""
    known = texts(names)
    found = pc.coalesce(*(index_among(t, known) for t in (distinct_keys(column), column.distinct)))
    return np.where(column.distinct_missing, -1, found.fill_null(-1).to_numpy())


def row_places(column: Column, names: Sequence[str]) -> Ints:
    return distinct_places(column, names)[column.codes]


def categories_of(column: Column) -> ColumnGrouping:
    """The categories come in the column's declared order, or else by number or by alphabet."""
    return ColumnGrouping(column, distinct_keys(column), *_categorised(column))


@cached_per_column
def _categorised(column: Column) -> tuple[Ints, Ints, Ints]:
    rank: Array = pa.array(np.zeros(len(column.counts)))
    if column.meaning.levels:
        places = distinct_places(column, column.meaning.levels)
        rank = pa.array(places, mask=places < 0)
    elif column.meaning.type == "number":
        rank = pa.array(column.distinct_numbers, from_pandas=True)
    each = pa.table({"key": distinct_keys(column), "rank": rank})
    order = np.asarray(pc.sort_indices(each, [("rank", "ascending"), ("key", "ascending")]), int)
    order = order[~column.distinct_missing[order]]
    # A category stands where the first of its values does.
    found = Grouping.of(Cells.of(each["key"].take(order)).codes, order)
    of_distinct = np.full(len(each), NO_GROUP)
    of_distinct[order] = found.of_rows
    return of_distinct, found.firsts, totals(found.of_rows, column.counts[order], len(found))


def group_names(column: Column, most: int = MAX_GROUPS) -> list[str]:
    groups = categories_of(column)
    if len(groups) > most:
        raise WorkbenchError(
            f"{quoted(column.name)} has {len(groups):,} different values, and at most {most:,} "
            "groups can be used. Bin it first, or choose another column."
        )
    return groups.names


def members(places: Ints, names: Sequence[str]) -> Iterator[tuple[str, Ints]]:
    """Yield each group that has rows, with their positions. `places` come from `row_places`."""
    # numpy sorts 16-bit keys by radix.
    order = np.argsort(places.astype(np.int16), kind="stable")
    ends = np.cumsum(np.bincount(places + 1, minlength=len(names) + 1))
    for name, start, stop in zip(progress.track(names), ends, ends[1:], strict=False):
        if start < stop:
            yield name, order[start:stop]


@cached_per_column
def repeats_itself(column: Column) -> bool:
    filled = ~column.distinct_missing
    return bool(0 < filled.sum() <= MAX_DISTINCT * column.counts[filled].sum())


def labels_of(column: Column) -> ColumnGrouping:
    """Group the values, ignoring spaces, letter case and the format of numbers and dates. A label
    goes by its commonest spelling. A number in another unit cannot be compared, and has none."""
    return ColumnGrouping(column, column.distinct_tidy, *_label(column))


@cached_per_column
def _label(column: Column) -> tuple[Ints, Ints, Ints]:
    usable = ~column.distinct_missing
    read = np.zeros(len(usable), bool)
    keys = np.zeros(len(usable), np.int64)
    if column.meaning.type == "date":
        moments = column.distinct_moments
        read, keys = ~np.isnat(moments), moments.astype(np.int64)
    elif column.meaning.is_quantity:
        numbers = column.distinct_numbers + 0.0
        # The last bits of a float are noise: 0.055999999999999994 is 0.056.
        read, keys = ~np.isnan(numbers), (numbers.view(np.int64) + 4) >> 3
        if column.cells.is_text:
            usable &= read | ~column.number_parts.is_number
    unread = usable & ~read
    labels = np.full(len(usable), NO_GROUP, np.int32)
    labels[read] = renumbered(keys[read])
    text = case_folded(column.distinct_tidy.filter(pa.array(unread)))
    labels[unread] = Cells.of(text).codes + labels.max(initial=NO_GROUP) + 1
    kept = np.flatnonzero(labels != NO_GROUP)
    usual = kept[commonest(labels[kept], column.counts[kept])]
    return labels, usual, totals(labels[kept], column.counts[kept], len(usual))
