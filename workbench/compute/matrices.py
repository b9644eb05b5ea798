"""Encoding columns as the feature matrix that a model reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from workbench.compute.rounding import noise_in
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column

SomeRows: TypeAlias = Ints | Mask | slice
ALL_ROWS = slice(None)
# Beyond a column's commonest categories, the rest count as one.
MAX_LEVELS = 30


def has_amounts(column: Column) -> bool:
    return column.meaning.is_quantity or column.meaning.type == "date"


def distinct_amounts(column: Column) -> Floats:
    """Return distinct values as numbers, dates as days since 1970, and anything else as NaN."""
    if column.meaning.type == "date":
        return (column.distinct_moments - np.datetime64(0, "us")) / np.timedelta64(1, "D")
    numbers = column.distinct_numbers
    return np.where(np.isfinite(numbers), numbers, np.nan)


@dataclass(frozen=True, eq=False)
class EncodedColumn:
    """A column with a number for each distinct value, so that reading rows is only a look-up."""

    distinct: Floats
    codes: Ints
    # If not 0, the numbers are indices among this many categories. Other indices mean none of them.
    levels: int = 0

    def for_trees(self) -> "EncodedColumn":
        """Replace numbers by their ranks, because scikit-learn's trees work in single precision and
        take numbers within 1e-7 of each other for equal."""
        if self.levels:
            return self
        return replace(
            self, distinct=np.unique(self.distinct, return_inverse=True)[1].astype(float)
        )


def numbers_at(readings: Sequence[EncodedColumn], rows: SomeRows = ALL_ROWS) -> Floats:
    """Return a matrix of these rows by the features, with categories still as indices."""
    return np.array([each.distinct[each.codes[rows]] for each in readings], np.float64).T


def one_hot(numbers: Floats, levels: Sequence[int]) -> Floats:
    """One-hot encode the columns that have levels, and copy the others."""
    starts = np.cumsum([0, *(count or 1 for count in levels)])
    matrix = np.zeros((len(numbers), starts[-1]))
    for values, start, count in zip(numbers.T, starts, levels, strict=False):
        if count:
            rows = np.flatnonzero((values >= 0) & (values < count))
            matrix[rows, start + values[rows].astype(np.int64)] = 1
        else:
            matrix[:, start] = values
    return matrix


def matrix_of(readings: Sequence[EncodedColumn], rows: SomeRows = ALL_ROWS) -> Floats:
    return one_hot(numbers_at(readings, rows), [each.levels for each in readings])


def varying(matrix: Floats) -> Mask:
    """Mark the columns whose numbers differ by more than rounding noise. NaN is passed over."""
    low = np.fmin.reduce(matrix, axis=0, initial=np.inf)
    high = np.fmax.reduce(matrix, axis=0, initial=-np.inf)
    return np.asarray(high > low + np.maximum(noise_in(high), 1e-100))
