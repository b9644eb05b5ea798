"""Writing a table or a listing to a file, in the format that its name ends in."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io.atomic_write import replacing, require_extension
from workbench.io.databases.sqlite_writer import check_fits_sqlite, sqlite_objection, write_sqlite
from workbench.io.delimited.writer import csv_separator, with_guard, write_batches, write_delimited
from workbench.io.json.writer import as_json, json_objection, write_json, write_json_lines
from workbench.io.output_types import Objection, Restorer, typed_columns
from workbench.io.parquet import as_parquet, write_parquet
from workbench.io.source import Source
from workbench.io.workbooks.xlsx_writer import (
    OutputSheet,
    check_fits,
    write_xlsx,
    xlsx_notes,
    xlsx_objection,
)
from workbench.table.arrays import Array
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.table import Rows, Table


@dataclass(frozen=True)
class OutputFormat:
    title: str
    # Writes each column's distinct values in their types. Delimited text has no types.
    write_typed: Callable[[BinaryIO, Table, Sequence[Array], Source], None] | None = None
    objection: Objection | None = None
    restore: Restorer | None = None
    # Raises if the format cannot hold the table.
    check_fits: Callable[[Table], None] = lambda table: None
    notes: Callable[[Table, Sequence[Array]], list[str]] = lambda table, distinct: []
    is_json: bool = False
    # This is the separator of delimited text, where it does not follow the source's.
    separator: str | None = None
    # Whether further tables can go in the same file.
    has_sheets: bool = False


WRITABLE_FORMATS = {
    ".csv": OutputFormat("CSV"),
    ".tsv": OutputFormat("Tab-separated text", separator="\t"),
    ".xlsx": OutputFormat(
        "Excel workbook", write_xlsx, xlsx_objection, None, check_fits, xlsx_notes, has_sheets=True
    ),
    ".parquet": OutputFormat("Parquet", write_parquet, restore=as_parquet),
    ".jsonl": OutputFormat("JSON Lines", write_json_lines, json_objection, as_json, is_json=True),
    ".json": OutputFormat("JSON", write_json, json_objection, as_json, is_json=True),
    ".sqlite": OutputFormat("SQLite", write_sqlite, sqlite_objection, None, check_fits_sqlite),
}


@dataclass(frozen=True, eq=False)
class Written:
    path: Path
    sha256: str
    # What the user should know about how the table went out, in sentences.
    notes: tuple[str, ...]
    # The table with the formula guard's apostrophes, or the very one given if it needs none.
    table: Table = field(repr=False)


def format_of(path: Path) -> OutputFormat:
    """A listing whose name has no known ending is CSV."""
    return WRITABLE_FORMATS.get(path.suffix.lower(), WRITABLE_FORMATS[".csv"])


def write_table(
    table: Table,
    path: Path,
    source: Source,
    exact: bool = False,
    sheets: Mapping[str, Table] | None = None,
) -> Written:
    """The suffix chooses the format. `exact` leaves out the formula guard of CSV and TSV.
    The further `sheets` go only into a format that has sheets."""
    if not (format := WRITABLE_FORMATS.get(path.suffix.lower())):
        raise WorkbenchError(f"Cannot write {path.name}: end it in {', '.join(WRITABLE_FORMATS)}.")
    if not table.columns:
        raise WorkbenchError(f"Cannot write {path.name}: the table has no columns.")
    format.check_fits(table)
    with replacing(path) as file:
        if format.write_typed:
            with progress.part(0, 0.3):
                distinct, notes = typed_columns(
                    table, source, format.objection, format.is_json, format.restore
                )
            with progress.part(0.3, 1):
                if sheets and format.has_sheets:
                    further = [_sheet(name, each) for name, each in sheets.items()]
                    write_xlsx(file, table, distinct, source, further=further)
                else:
                    format.write_typed(file, table, distinct, source)
                notes += format.notes(table, distinct)
        else:
            table, notes = (table, []) if exact else with_guard(table)
            write_delimited(file, table, format.separator or csv_separator(source), source)
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return Written(path, sha256, tuple(notes), table)


def _sheet(name: str, table: Table) -> OutputSheet:
    check_fits(table)
    return OutputSheet(name, table, typed_columns(table, Source(table, name), xlsx_objection)[0])


def write_listing(
    path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch], exact: bool = False
) -> None:
    """Write lines such as the ledger's, whose text stays text. CSV and TSV are streamed."""
    require_extension(path, *WRITABLE_FORMATS)
    format = format_of(path)
    with replacing(path) as file:
        if not format.write_typed:
            write_batches(file, schema, batches, exact, format.separator or ",")
            return
        lines = pa.Table.from_batches(batches, schema)
        columns = [Column(name, Cells.of(lines[name]), Meaning(), name) for name in schema.names]
        table = Table(tuple(columns), Rows.numbered(len(lines)))
        format.check_fits(table)
        format.write_typed(file, table, [c.cells.values for c in columns], Source(table, path.name))
