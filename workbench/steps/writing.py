"""Putting computed numbers into a column, in that column's own way."""

import numpy as np
import pyarrow as pa

from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column
from workbench.table.numbers import write_numbers


def with_numbers(column: Column, positions: Ints, numbers: Floats) -> Column:
    """A text column gets text in its convention; a typed one stays typed. NaN empties a cell."""
    cells = column.cells
    if cells.is_text:
        distinct, index = np.unique(numbers, return_inverse=True)
        written = write_numbers(distinct, column.meaning).to_numpy(zero_copy_only=False)
        values = pa.array(np.where(np.isnan(distinct), "", written), pa.string()).take(index)
        return column.with_cells(cells.replaced(positions, values))
    fractional = np.nan_to_num(numbers % 1).any()
    if pa.types.is_integer(cells.type) and fractional and _fits_a_float(column):
        cells = cells.mapped(cells.values.cast(pa.float64()))
    return column.with_cells(cells.replaced(positions, pa.array(numbers, from_pandas=True)))


def _fits_a_float(column: Column) -> bool:
    return not (np.abs(column.distinct_numbers) >= 2**53).any()
