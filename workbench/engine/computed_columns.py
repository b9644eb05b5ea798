"""Writing computed values into a table, in each column's own format."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import NO_TEXT, Floats, Ints, Mask
from workbench.table.cells import Cells
from workbench.table.column import Column, lineage
from workbench.table.meaning import Meaning
from workbench.table.numbers import write_numbers
from workbench.table.table import Table, name_not_among


def with_numbers(column: Column, positions: Ints, numbers: Floats) -> Column:
    """Set these cells, as text in the column's format or in its Arrow type. NaN empties a cell."""
    cells = column.cells
    if cells.is_text:
        distinct, index = np.unique(numbers, return_inverse=True)
        values = write_numbers(distinct, column.meaning)
        values = pc.if_else(np.isnan(distinct), "", values).take(index)
        return column.with_cells(cells.replaced(positions, values))
    needs_floats = pa.types.is_integer(cells.type) and np.nan_to_num(numbers % 1).any()
    if needs_floats and not (np.abs(column.distinct_numbers) >= 2**53).any():
        cells = cells.mapped(cells.values.cast(pa.float64()))
    return column.with_cells(cells.replaced(positions, pa.array(numbers, from_pandas=True)))


def with_distinct_numbers(column: Column, numbers: Floats) -> Column:
    """Give each distinct value a new number. NaN leaves it as it is."""
    if column.cells.is_text:
        few, index = np.unique(numbers, return_inverse=True)
        written = pc.if_else(np.isnan(few), NO_TEXT, write_numbers(few, column.meaning))
        return column.rewritten(written.take(index))
    positions = column.rows_with(~np.isnan(numbers))
    return with_numbers(column, positions, numbers[column.codes[positions]])


def fit_for_cells(numbers: Floats) -> Floats:
    """Round an array as `rounded` does: to six decimals, or seven digits if that is finer."""
    with np.errstate(all="ignore"):
        magnitude = np.floor(np.log10(np.abs(numbers)))
        unit = 10 ** np.minimum(np.maximum(6, 6 - magnitude), np.maximum(0, 14 - magnitude))
        short = np.rint(numbers * unit) / unit
    return np.where(np.isfinite(short), short, numbers) + 0.0


def flag_column(name: str, flags: Mask) -> Column:
    cells = Cells.from_codes(flags.astype(np.int32), pa.array([0, 1], pa.int8()))
    return Column(name, cells, Meaning(type="number", attribute="asymmetric_binary"))


def with_in_place_of(table: Table, new: Mapping[str, Sequence[Column]]) -> Table:
    """Put several columns where each named one is."""
    columns = [
        column if column.id else replace(column, made_from=lineage([old]))
        for old in table.columns
        for column in new.get(old.name, [old])
    ]
    return table.with_columns(numbered_apart(columns, (c.name for c in columns if c.id)))


def with_added(table: Table, new: Sequence[Column]) -> Table:
    """Put new columns at the end."""
    return table.with_columns([*table.columns, *numbered_apart(new, table.names)])


def numbered_apart(columns: Iterable[Column], names: Iterable[str]) -> Iterator[Column]:
    """Add a number to the name of each new column whose name is taken."""
    taken = set(names)
    for column in columns:
        name = column.name if column.id else name_not_among(taken, column.name)
        taken.add(name)
        yield column if name == column.name else column.renamed(name)
