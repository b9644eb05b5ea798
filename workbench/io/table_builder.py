"""Building a table from columns of values, with what each means inferred."""

from collections.abc import Mapping

from workbench import progress
from workbench.compute.threads import map_columns
from workbench.table.arrays import Array
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.inference.numbers import decimal_mark
from workbench.table.inference.types import infer_meaning
from workbench.table.meaning import DecimalMark
from workbench.table.missing_markers import with_shared_markers
from workbench.table.table import Rows, Table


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
