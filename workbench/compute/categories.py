"""A column's values as categories, and the rows in each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.cache import cached_per_column
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array, Ints, as_text, texts
from workbench.table.column import Column
from workbench.table.keys import places_among
from workbench.table.text import composed
from workbench.wording import quoted

MOST_GROUPS = 5_000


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
    found = pc.coalesce(*(places_among(t, known) for t in (distinct_keys(column), column.distinct)))
    return np.where(column.distinct_missing, -1, found.fill_null(-1).to_numpy())


def row_places(column: Column, names: Sequence[str]) -> Ints:
    return distinct_places(column, names)[column.codes]


@dataclass(frozen=True, eq=False)
class Categories:
    """A column's categories without gaps, in its declared order or else by number or alphabet."""

    keys: Array
    counts: Ints

    @staticmethod
    @cached_per_column
    def of(column: Column) -> Categories:
        rank: Array = pa.array(np.zeros(len(column.counts)))
        if column.meaning.levels:
            places = distinct_places(column, column.meaning.levels)
            rank = pa.array(places, mask=places < 0)
        elif column.meaning.type == "number":
            rank = pa.array(column.distinct_numbers, from_pandas=True)
        each = pa.table({"key": distinct_keys(column), "rank": rank, "rows": column.counts})
        totals = (
            each.filter(~column.distinct_missing)
            .group_by("key")
            .aggregate([("rank", "min"), ("rows", "sum")])
            .sort_by([("rank_min", "ascending"), ("key", "ascending")])
        )
        return Categories(totals["key"].combine_chunks(), totals["rows_sum"].to_numpy())

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def names(self) -> list[str]:
        return list(self.keys.to_pylist())

    def commonest(self, most: int, fewest_rows: int = 1) -> Categories:
        """Keep the commonest categories, still in order. On a tie, the earlier stay."""
        kept = np.sort(np.argsort(-self.counts, kind="stable")[:most])
        kept = kept[self.counts[kept] >= fewest_rows]
        return Categories(self.keys.take(kept), self.counts[kept])


def group_names(column: Column, most: int = MOST_GROUPS) -> list[str]:
    groups = Categories.of(column)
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
