"""Writing a table to a file."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files.csv_writer import with_guard, write_delimited
from workbench.files.destination import replacing
from workbench.files.source import Source
from workbench.table.table import Table

WRITABLE_FORMATS = {".csv": "CSV", ".tsv": "Tab-separated text"}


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
    with replacing(path) as file:
        table, notes = (table, []) if exact else with_guard(table)
        separator = "\t" if suffix == ".tsv" else source.resolved.separator or ","
        write_delimited(file, table, separator, source)
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[arg-type]
    return Written(path, sha256, tuple(notes), table)
