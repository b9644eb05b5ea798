"""The target of a model as classes or as numbers, and stratification by it."""

import numpy as np
import pyarrow.compute as pc

from workbench.compute.cache import cached_per_column
from workbench.compute.grouping import ColumnGrouping, places_in
from workbench.compute.matrices import distinct_amounts
from workbench.compute.rounding import denoised
from workbench.errors import WorkbenchError
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.keys import by_value
from workbench.table.table import Table
from workbench.table.train_test import target_column
from workbench.wording import quoted

# Amounts with no more values than this are not cut into ranges.
FEW_VALUES = 10
MAX_CLASSES = 100


def classes_of(column: Column) -> ColumnGrouping:
    """Number a column's classes in order of their text, so that row order has no effect."""
    column = by_value(column)
    order = pc.sort_indices(column.distinct).to_numpy().astype(np.int64)
    order = order[~column.distinct_missing[order]]
    of_distinct = places_in(order, len(column.distinct))
    return ColumnGrouping(column, column.distinct, of_distinct, order, column.counts[order])


def has_classes(column: Column) -> bool:
    """Whether the column is a target for classification, and not for regression.

    Numbers are continuous, however few, unless they are declared to be labels or ranks. Only two
    values, such as -1 and 1, are taken for labels unasked.
    """
    meaning = column.meaning
    if meaning.type == "date":
        return False
    if not meaning.is_quantity or meaning.attribute not in ("interval", "ratio"):
        return True
    numbers = column.distinct_numbers[np.isfinite(column.distinct_numbers)]
    return not meaning.declared and len(numbers) <= FEW_VALUES and len(np.unique(numbers)) <= 2


def magnitudes(column: Column) -> Floats:
    """Return each distinct value as a number, dates as days; NaN if neither, or too large."""
    numbers = distinct_amounts(column)
    return np.where(np.abs(numbers) < 1e18, numbers, np.nan)


@cached_per_column
def denoised_magnitudes(column: Column) -> Floats:
    """Return `magnitudes` without rounding errors, by which a column must not be judged."""
    return denoised(magnitudes(column), column.counts)


def strata(column: Column) -> Ints:
    """Return each row's stratum: its class, its value if few, or its decile. Missing is 0."""
    if has_classes(column) or _has_few_numbers(column):
        return classes_of(column).of_rows + 1
    return quantile_bins(magnitudes(column)[column.codes])


def _has_few_numbers(column: Column) -> bool:
    if column.meaning.type != "number":
        return False
    numbers = column.distinct_numbers[np.isfinite(column.distinct_numbers)]
    return len(numbers) <= 2 or (len(numbers) <= FEW_VALUES and not (numbers % 1).any())


def quantile_bins(numbers: Floats, bins: int = FEW_VALUES) -> Ints:
    """Number the quantile bins from 1, with 0 for NaN. If values are few, each gets a bin."""
    known = np.sort(numbers[~np.isnan(numbers)])
    edges = np.unique(known)
    if len(edges) > bins:
        edges = np.unique(known[np.arange(1, bins) * len(known) // bins - 1])
    return np.where(np.isnan(numbers), 0, np.searchsorted(edges, numbers) + 1)


def chosen_target(table: Table, name: str | None = None) -> Column:
    """Return the column named, or else the one whose role is target."""
    column = table[name] if name else target_column(table)
    if column is None:
        raise WorkbenchError("Choose the target first: the column that a model is to predict.")
    return column


def target_classes(column: Column) -> ColumnGrouping:
    if not has_classes(column):
        raise WorkbenchError(
            f"{quoted(column.name)} holds amounts, not classes. Bin it first, or set its "
            "attribute type to nominal."
        )
    classes = classes_of(column)
    if len(classes) < 2:
        raise WorkbenchError(f"{quoted(column.name)} needs two classes or more to learn from.")
    if len(classes) > MAX_CLASSES:
        raise WorkbenchError(
            f"{quoted(column.name)} has {len(classes):,} different values, and a target can have "
            f"{MAX_CLASSES} classes at most."
        )
    return classes


def is_labelled(column: Column, as_classes: bool) -> Mask:
    return ~(column.distinct_missing if as_classes else np.isnan(magnitudes(column)))[column.codes]
