"""The value that stands best for others, as the column writes it."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from workbench.compute.categories import distinct_places
from workbench.table.arrays import Ints
from workbench.table.column import Column


def commonest(column: Column, places: Ints | None = None) -> dict[int, str]:
    """For each group of rows that has a value; a place of -1 is in none. Without `places`, all
    rows are group 0."""
    width = len(column.counts)
    if places is None:
        return _commonest(column, np.zeros(width, np.int64), np.arange(width), column.counts)
    pairs, counts = np.unique(places.astype(np.int64) * width + column.codes, return_counts=True)
    return _commonest(column, pairs // width, pairs % width, counts)


def spellings(column: Column, categories: Sequence[str]) -> list[str]:
    """The commonest way in which each category is written."""
    places = distinct_places(column, categories)
    return list(_commonest(column, places, np.arange(len(places)), column.counts).values())


def _commonest(column: Column, groups: Ints, codes: Ints, counts: Ints) -> dict[int, str]:
    """A tie goes to the smallest, so row order does not matter."""
    merits = [counts.astype(float)]
    if column.meaning.type == "number":
        merits.append(np.nan_to_num(-column.distinct_numbers[codes], nan=-np.inf))
    left = np.flatnonzero((groups >= 0) & ~column.distinct_missing[codes])
    for merit in merits:
        best = np.full(groups.max(initial=0) + 1, -np.inf)
        np.maximum.at(best, groups[left], merit[left])
        left = left[merit[left] == best[groups[left]]]
    tied = pa.table({"group": groups[left], "text": column.distinct.take(codes[left])})
    found = tied.group_by("group", use_threads=False).aggregate([("text", "min")]).sort_by("group")
    return dict(zip(found["group"].to_pylist(), found["text_min"].to_pylist(), strict=True))
