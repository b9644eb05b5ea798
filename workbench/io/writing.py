"""Writing a table or a listing to a file, in the format that its name ends in."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io.atomic_write import replacing, require_ending
from workbench.io.delimited.lines import write_batches
from workbench.io.delimited.writer import csv_separator, with_guard, write_delimited
from workbench.io.json.writer import as_json, json_objection, write_json, write_json_lines
from workbench.io.output_types import Objection, Restorer, typed_columns
from workbench.io.parquet import as_parquet, write_parquet
from workbench.io.source import Source
from workbench.io.source_schema import Schema
from workbench.io.workbooks.xlsx_writer import check_fits, write_xlsx, xlsx_notes, xlsx_objection
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.table import Rows, Table

WRITABLE_FORMATS = {
    ".csv": "CSV",
    ".tsv": "Tab-separated text",
    ".xlsx": "Excel workbook",
    ".parquet": "Parquet",
    ".jsonl": "JSON Lines",
    ".json": "JSON",
}
_TYPED_WRITERS: dict[str, tuple[Callable[..., None], Objection | None, Restorer | None]] = {
    ".xlsx": (write_xlsx, xlsx_objection, None),
    ".parquet": (write_parquet, None, as_parquet),
    ".jsonl": (write_json_lines, json_objection, as_json),
    ".json": (write_json, json_objection, as_json),
}


@dataclass(frozen=True, eq=False)
class Written:
    path: Path
    sha256: str
    # What the user should know about how the table went out, in sentences.
    notes: tuple[str, ...]
    # With the formula guard's apostrophes; the very table that was given if there are none.
    table: Table


def write_table(table: Table, path: Path, source: Source, exact: bool = False) -> Written:
    """The suffix chooses the format. `exact` leaves out the formula guard of CSV and TSV."""
    suffix = path.suffix.lower()
    if suffix not in WRITABLE_FORMATS:
        raise WorkbenchError(f"Cannot write {path.name}: end it in {', '.join(WRITABLE_FORMATS)}.")
    if not table.columns:
        raise WorkbenchError(f"Cannot write {path.name}: the table has no columns.")
    if suffix == ".xlsx":
        check_fits(table)
    with replacing(path) as file:
        if suffix in _TYPED_WRITERS:
            write, objection, restore = _TYPED_WRITERS[suffix]
            with progress.part(0, 0.3):
                distinct, notes = typed_columns(table, source, objection, "json" in suffix, restore)
            with progress.part(0.3, 1):
                if suffix == ".xlsx":
                    write_xlsx(file, table, distinct, formats=source.number_formats)
                    notes += xlsx_notes(table, distinct)
                else:
                    write(file, table, distinct, source.schema)
        else:
            table, notes = (table, []) if exact else with_guard(table)
            separator = "\t" if suffix == ".tsv" else csv_separator(source)
            write_delimited(file, table, separator, source)
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return Written(path, sha256, tuple(notes), table)


def write_listing(
    path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch], exact: bool = False
) -> None:
    """Write lines such as the ledger's, whose text stays text. CSV and TSV are streamed."""
    require_ending(path, *WRITABLE_FORMATS)
    suffix = path.suffix.lower()
    with replacing(path) as file:
        if suffix not in _TYPED_WRITERS:
            write_batches(file, schema, batches, exact, "\t" if suffix == ".tsv" else ",")
            return
        lines = pa.Table.from_batches(batches, schema)
        columns = [Column(name, Cells.of(lines[name]), Meaning(), name) for name in schema.names]
        table = Table(tuple(columns), Rows.numbered(len(lines)))
        distinct = [column.cells.values for column in columns]
        if suffix == ".xlsx":
            check_fits(table)
            write_xlsx(file, table, distinct)
        else:
            _TYPED_WRITERS[suffix][0](file, table, distinct, Schema())
