"""Writing a table to a file."""

from dataclasses import dataclass
from pathlib import Path

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.files.csv_text import csv_fields, write_header, write_lines
from workbench.files.destination import replacing
from workbench.files.options import ReadOptions
from workbench.table.table import Table

WRITABLE_FORMATS = {".csv": "CSV", ".tsv": "Tab-separated text"}
CELLS_PER_BATCH = 500_000


@dataclass(frozen=True)
class Written:
    path: Path
    # What the user should know about how the table went out.
    notes: tuple[str, ...] = ()


def write_table(table: Table, path: Path, came_with: ReadOptions) -> Written:
    suffix = path.suffix.lower()
    if suffix not in WRITABLE_FORMATS:
        raise WorkbenchError(f"Cannot write {path.name}: end it in {', '.join(WRITABLE_FORMATS)}.")
    separator = "\t" if suffix == ".tsv" else came_with.separator or ","
    fields = [(csv_fields(column.distinct, separator), column.codes) for column in table.columns]
    batch = max(1, CELLS_PER_BATCH // max(1, len(fields)))
    with replacing(path) as file:
        write_header(file, table.names, separator)
        for start in progress.track(range(0, len(table), batch)):
            rows = slice(start, start + batch)
            write_lines(file, [text.take(codes[rows]) for text, codes in fields], separator)
    return Written(path)
