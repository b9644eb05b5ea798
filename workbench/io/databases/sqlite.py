"""Reading a table or a query of an SQLite file, which is never changed."""

import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from workbench import progress
from workbench.errors import CancelledError, WorkbenchError
from workbench.io import limits
from workbench.io.cell_values import chunks_by_type
from workbench.io.databases.extracts import (
    chosen_table,
    packed_extract,
    quoted_name,
    read_extract,
    would_write,
)
from workbench.io.options import ReadOptions
from workbench.io.reader_registry import RawFile, reader
from workbench.io.source import Source
from workbench.io.type_unification import Values, concat_chunks

_HEADER = b"SQLite format 3\0"
_CELLS_AT_ONCE = 100_000
_STEPS_BETWEEN_REPORTS = 200_000
_WAIT_SECONDS = 5
_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program has locked it. Try again when that has finished.",
    sqlite3.SQLITE_CORRUPT: "it is damaged or cut short.",
    sqlite3.SQLITE_NOTADB: "it is encrypted, or is no SQLite database.",
}


def is_sqlite(path: Path) -> bool:
    # Looking into a pipe would use up what it holds.
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_HEADER)) == _HEADER
    return False


def sqlite_tables(path: Path) -> list[str]:
    with _connected(path) as connection:
        return _tables(connection)


def sqlite_extract(path: Path, options: ReadOptions, most_rows: int | None = None) -> bytes:
    with _connected(path) as connection:
        table = chosen_table(_tables(connection), options)
        cursor = connection.execute(options.query or f"SELECT * FROM {quoted_name(table or '')}")
        if not cursor.description:
            raise would_write()
        names = [name for name, *_ in cursor.description]
        chunks: list[list[Values]] = [[] for _ in names]
        count, size, room = 0, 0, limits.most_bytes()
        rows, width = islice(cursor, most_rows), len(names)
        # One flat list is twice as fast as a list of rows, which the garbage collector would scan.
        while cells := list(chain.from_iterable(islice(rows, _CELLS_AT_ONCE // width))):
            progress.report()
            for place, column in enumerate(chunks):
                column += (pieces := chunks_by_type(cells[place::width], count))
                size += sum(piece.cells.nbytes for piece in pieces)
            count += len(cells) // width
            if size > room:
                limits.check_size(size)
    return packed_extract(names, list(map(concat_chunks, chunks)), "SQLite", table)


@reader(
    "sqlite",
    ".sqlite",
    ".sqlite3",
    ".db",
    signature=re.escape(_HEADER),
    options=("table", "query", "decimal"),
    needs_signature=True,
)
def read_sqlite(file: RawFile) -> Source:
    """Read a database that came out of an archive. One on disk is read where it is."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "unpacked")).write_bytes(file.data)
        extract = sqlite_extract(path, file.options, file.most_rows)
    return replace(read_extract(replace(file, data=extract)), kind="sqlite")


def _tables(connection: sqlite3.Connection) -> list[str]:
    found = connection.execute(
        "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') "
        "AND name NOT GLOB 'sqlite_*' ORDER BY name COLLATE NOCASE"
    )
    return [name for (name,) in found]


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        address = f"{path.resolve().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, timeout=_WAIT_SECONDS, uri=True)) as connection:
            connection.execute("PRAGMA query_only = ON")
            connection.execute("PRAGMA trusted_schema = OFF")
            connection.set_authorizer(_refuse_other_files)
            connection.set_progress_handler(progress.report, _STEPS_BETWEEN_REPORTS)
            yield connection
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if code == sqlite3.SQLITE_INTERRUPT:
            raise CancelledError from error
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_AUTH):
            raise would_write() from error
        cause = _CAUSES.get(code & 0xFF, f"SQLite says: {str(error).rstrip('.')}.")
        raise WorkbenchError(cause) from error


def _refuse_other_files(action: int, *_: object) -> int:
    """ATTACH and VACUUM INTO make files even through a read-only connection."""
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK
