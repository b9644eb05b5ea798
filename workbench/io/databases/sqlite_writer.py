"""Writing a table as an SQLite file."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io.databases.extracts import quoted_name
from workbench.io.databases.sqlite import is_sqlite, sqlite_tables
from workbench.io.source import Source
from workbench.table.arrays import Array, as_nullable_text, texts
from workbench.table.table import Table
from workbench.wording import listed, quoted

DATA_TABLE = "data"
MAX_COLUMNS = 2_000

# It marks the files that are exports. The header has it at this offset.
_APPLICATION_ID, _ID_OFFSET = b"WBEx", 68
_CELLS_AT_ONCE = 100_000
_FLOAT_DIGITS = 15


def check_fits_sqlite(table: Table) -> None:
    if (width := len(table.columns)) > MAX_COLUMNS:
        raise WorkbenchError(f"SQLite holds {MAX_COLUMNS:,} columns; the table has {width:,}.")
    folded = pc.ascii_lower(texts(table.names)).to_pylist()
    counts = Counter(folded)
    if alike := [name for name, key in zip(table.names, folded, strict=True) if counts[key] > 1]:
        names = listed(map(quoted, alike))
        raise WorkbenchError(f"SQLite does not tell the columns {names} apart. Rename one.")


def sqlite_objection(values: Array) -> str:
    if values.type == pa.uint64() and (pc.max(values).as_py() or 0) >= 2**63:
        return "SQLite has no whole numbers that large"
    if pa.types.is_decimal(values.type):
        digits = pc.ascii_trim(pc.replace_substring(as_nullable_text(values), ".", ""), "-0")
        if (pc.max(pc.binary_length(digits)).as_py() or 0) > _FLOAT_DIGITS:
            return "SQLite would round them"
    return ""


def write_sqlite(file: BinaryIO, table: Table, distinct: Sequence[Array], source: Source) -> None:
    kinds, values = zip(*map(_stored, distinct), strict=True)
    columns = (f"{quoted_name(n)} {kind}" for n, kind in zip(table.names, kinds, strict=True))
    insert = f"INSERT INTO {DATA_TABLE} VALUES ({', '.join('?' * len(kinds))})"
    at_once = _CELLS_AT_ONCE // len(kinds)
    try:
        with closing(sqlite3.connect(file.name)) as connection:
            # The file is a draft, which is synced and moved into place once it is whole.
            connection.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; "
                f"PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)}"
            )
            connection.execute(f"CREATE TABLE {DATA_TABLE} ({', '.join(columns)})")
            for start in progress.track(range(0, len(table), at_once)):
                cells = (
                    each.take(column.codes[start : start + at_once]).to_pylist()
                    for column, each in zip(table.columns, values, strict=True)
                )
                connection.executemany(insert, zip(*cells, strict=True))
            connection.commit()
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


def _stored(values: Array) -> tuple[str, Array]:
    """Return the column's type in SQLite, and its values as that type."""
    if pa.types.is_integer(values.type):
        return "INTEGER", values
    if values.type == pa.float64():
        return "REAL", values
    text = as_nullable_text(values)
    if pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        # By way of its text, a narrow 0.1 does not become 0.10000000149.
        return "REAL", pc.if_else(pc.equal(text, ""), None, text).cast(pa.float64())
    return "TEXT", text


def require_no_other_tables(path: Path) -> None:
    """Refuse to replace this existing file if it is a database, other than an earlier export."""
    if not is_sqlite(path):
        return
    with path.open("rb") as file:
        is_export = file.read(_ID_OFFSET + 4).endswith(_APPLICATION_ID)
    # A journal that is left beside the new file would be applied to it.
    is_in_use = any(Path(f"{path.resolve()}-{end}").exists() for end in ("wal", "journal"))
    if is_in_use or not is_export or sqlite_tables(path) != [DATA_TABLE]:
        raise WorkbenchError(
            f"Cannot replace {path}: it is a database, and all that it holds would be lost. "
            "Choose another name."
        )
