"""Number and date columns as floats, each with a sample on which to screen constraints."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench import progress
from workbench.compute.cache import cached_per_column
from workbench.compute.matrices import distinct_amounts
from workbench.compute.sampling import sample_rows
from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column
from workbench.table.formulas.formula import column_reference
from workbench.table.table import Table

SAMPLE_ROWS = 400
MAX_DECIMALS = 9


@dataclass(frozen=True, eq=False)
class NumericColumn:
    """A column as floats. Dates are days since 1970, and whatever cannot be parsed is NaN."""

    column: Column
    distinct: Floats
    sample: Floats

    @property
    def is_date(self) -> bool:
        return self.column.meaning.type == "date"

    @property
    def reference(self) -> str:
        return column_reference(self.column.name)

    @property
    def values(self) -> Floats:
        return self.distinct.take(self.column.codes)

    def at(self, positions: Ints | slice) -> Floats:
        return self.distinct.take(self.column.codes[positions])

    @cached_property
    def decimals(self) -> int:
        """The number of decimal places that nearly all values are rounded to."""
        filled = self.sample[~np.isnan(self.sample)]
        for places in range(MAX_DECIMALS):
            if (np.abs(filled - filled.round(places)) <= 1e-12 * np.abs(filled)).mean() >= 0.98:
                return places
        return MAX_DECIMALS


def numeric_columns(table: Table) -> list[NumericColumn]:
    """Return the number and date columns that are not constant, in the table's order."""
    rows = sample_rows(len(table), SAMPLE_ROWS)
    found = []
    for column in progress.track(table.columns):
        meaning = column.meaning
        if meaning.type != "date" and (not meaning.is_quantity or meaning.rescaled):
            continue
        distinct = _distinct_values(column)
        sample = distinct[column.codes[rows]]
        filled = sample[~np.isnan(sample)]
        if len(filled) >= 6 and np.ptp(filled) > 0:
            found.append(NumericColumn(column, distinct, sample))
    return found


@cached_per_column
def _distinct_values(column: Column) -> Floats:
    if column.meaning.type == "date":
        return distinct_amounts(column)
    # Beyond this, products overflow, and no real measure is so large.
    too_large = np.abs(numbers := column.distinct_numbers) >= 1e18
    return np.where(too_large, np.nan, numbers) if too_large.any() else numbers
