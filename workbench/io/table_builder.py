"""Building a table from columns of values, with what each means inferred or declared."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.threads import map_columns
from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.cell_values import from_arrow
from workbench.io.type_unification import Values
from workbench.table.arrays import Array, Chunks, as_text, chunked, matches
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.inference.numbers import decimal_mark
from workbench.table.inference.types import infer_meaning
from workbench.table.meaning import DecimalMark, Meaning
from workbench.table.missing_markers import with_shared_markers
from workbench.table.remarks import Remark
from workbench.table.table import Rows, Table

_PLAIN_NUMBER = r"^(-?\d+(\.\d+)?)?$"


def build_table(columns: Mapping[str, Array], decimal: DecimalMark | None = ".") -> Table:
    """`decimal` is assumed where no value in the table settles the decimal mark."""
    rows = len(next(iter(columns.values()), ()))
    with progress.part(0, 0.5):
        cells = map_columns(Cells.of, rows, columns.values())
    with progress.part(0.5, 0.6):
        marks = map_columns(decimal_mark, rows, cells)
    if len(settled := set(marks) - {None}) == 1:
        decimal = settled.pop()
    with progress.part(0.6, 1):
        decimals = [mark or decimal for mark in marks]
        meanings = map_columns(infer_meaning, rows, columns, cells, decimals)
    meanings = with_shared_markers(list(columns), cells, meanings)
    parts = enumerate(zip(columns, cells, meanings, strict=True), start=1)
    built = tuple(Column(*part, id=f"c{number}") for number, part in parts)
    return Table(built, Rows.numbered(rows))


def table_within_limits(columns: dict[str, Array], decimal: DecimalMark | None) -> Table:
    """Build the table and infer its column types, unless it exceeds the size limits."""
    if not columns:
        raise WorkbenchError("it holds no table.")
    limits.check_shape(len(next(iter(columns.values()))), len(columns), memory_per_cell=4)
    for cells in columns.values():
        may_be_long = cells.type == pa.string() and cells.nbytes > limits.LONGEST_CELL
        if may_be_long and (pc.max(pc.binary_length(cells)).as_py() or 0) > limits.LONGEST_CELL:
            raise limits.cell_too_long()
    try:
        return build_table(columns, decimal)
    except pa.ArrowCapacityError as error:
        raise WorkbenchError("a column's different values come to more than 2 GB.") from error


def typed_table(columns: Mapping[str, Values], decimal: DecimalMark | None) -> Table:
    table = table_within_limits(
        {name: values.cells for name, values in columns.items()}, decimal or "."
    )
    return table.with_columns(
        column.with_meaning(decimal=".") if values.has_written_fractions else column
        for column, values in zip(table.columns, columns.values(), strict=True)
    )


def with_order(column: Column, categories: Array) -> Column:
    order = tuple(as_text(from_arrow(categories).cells).to_pylist())
    return column.with_meaning(attribute="ordinal", levels=order)


def originals(given: Array | Chunks, column: Column) -> Array | None:
    """Return the original of each distinct cell, if the column shows other values as text."""
    is_plain = pa.types.is_dictionary(given.type) or not column.cells.is_text
    if is_plain or given.type in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        return None
    rows = np.zeros(len(column.distinct), np.int64)
    rows[column.codes] = np.arange(len(column))
    # Arrow cannot take rows of every type, or join more than 2 GB of them.
    with suppress(pa.ArrowException):
        return chunked(given).take(rows).combine_chunks()
    return None


def with_declared_text(
    table: Table, columns: Mapping[str, Values]
) -> tuple[Table, tuple[str, ...]]:
    """Respect the columns that the file declares to be text. Return the table and their ids.

    Bare digits that a file holds as text are text until the user says otherwise. Other text,
    such as `67 kg`, keeps its meaning so that it is checked, and goes out as text until changed.
    """
    declared = [table[name] for name, values in columns.items() if values.is_declared_text]
    digits = [
        column
        for column in declared
        if column.meaning.type == "number" and matches(column.distinct, _PLAIN_NUMBER).all()
    ]
    remarks = [
        Remark(kind="numbers_as_text", column=column.id, rows=())
        for column in digits
        if column.meaning.is_quantity
    ]
    as_text = (replace(c, meaning=Meaning(role=c.meaning.role)) for c in digits)
    table = replace(table.replacing(*as_text), remarks=(*table.remarks, *remarks))
    return table, tuple(column.id for column in declared)
