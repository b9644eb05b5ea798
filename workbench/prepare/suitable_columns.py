"""Suggesting columns for a panel, from a sample of a hundred rows so as to be quick."""

from collections.abc import Iterable, Sequence

import numpy as np

from workbench.compute.cache import cached_per_column
from workbench.table.arrays import Ints
from workbench.table.column import Column


@cached_per_column
def variety(column: Column) -> int:
    """Count the distinct values in a sample of a hundred rows."""
    return len(column.cells.values_at(_spread_over(column)).unique())


def varied_first(columns: Sequence[Column]) -> list[Column]:
    """Keep the columns' order, but lead with one that is varied enough for a good plot."""
    first = next((c for c in columns[:50] if variety(c) > 10 and not _only_rises(c)), None)
    return sorted(columns, key=lambda column: column is not first)


@cached_per_column
def _only_rises(column: Column) -> bool:
    """Whether the sampled values strictly increase, as row numbers do."""
    numbers = column.with_cells(column.cells.select(_spread_over(column))).numbers
    return bool((numbers[1:] > numbers[:-1]).all())


def _spread_over(column: Column) -> Ints:
    return np.arange(0, len(column), len(column) // 100 + 1)


def measured_features(columns: Iterable[Column]) -> list[Column]:
    """List the columns that "All" selects: the features, other than those of 0 and 1."""
    features = (column for column in columns if column.meaning.role == "feature")
    return [column for column in features if "binary" not in column.meaning.attribute]
