"""The SQLite container of a project: checksummed records and chunked blobs."""

import json
import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io.atomic_write import replacing

PROJECT_FORMAT = 2
APPLICATION_ID = int.from_bytes(b"WBPj")
CHUNK_BYTES = 8 * 2**20
WAIT_SECONDS = 5

_SCHEMA = (
    "CREATE TABLE records (kind TEXT NOT NULL, id INTEGER NOT NULL, crc32 INTEGER NOT NULL, "
    "body BLOB NOT NULL, PRIMARY KEY (kind, id))"
)
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or faulty",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "it is missing, or you have no access to it",
    sqlite3.SQLITE_BUSY: "another program is holding it",
    sqlite3.SQLITE_NOTADB: "it is not a Workbench project, or is damaged",
}
# Reading a malformed record raises one of these.
_MALFORMED = (LookupError, TypeError, ValueError, StopIteration, OSError, pa.ArrowException)


class DamagedError(Exception):
    pass


class NoProjectError(WorkbenchError):
    """The file is damaged or of another kind, so no work can be had from it."""


class Transaction:
    """One transaction's access to a project file."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def put(self, kind: str, id: int, value: Any) -> None:
        self._put(kind, id, json.dumps(value, allow_nan=False).encode())

    def get(self, kind: str) -> dict[int, Any]:
        return {id: json.loads(body) for id, body in self._bodies(kind)}

    def mark_format(self) -> None:
        self._connection.execute(f"PRAGMA user_version = {PROJECT_FORMAT}")

    def put_blob(self, kind: str, data: memoryview) -> None:
        for start in progress.track(range(0, len(data), CHUNK_BYTES)):
            self._put(kind, start // CHUNK_BYTES, data[start : start + CHUNK_BYTES])

    def get_blob(self, kind: str) -> bytes:
        return b"".join(body for _, body in self._bodies(kind))

    def _put(self, kind: str, id: int, body: bytes | memoryview) -> None:
        row = (kind, id, zlib.crc32(body), body)
        self._connection.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", row)

    def _bodies(self, kind: str) -> Iterator[tuple[int, bytes]]:
        query = "SELECT id, crc32, body FROM records WHERE kind = ? ORDER BY id"
        for id, checksum, body in self._connection.execute(query, (kind,)).fetchall():
            if not isinstance(body, bytes) or zlib.crc32(body) != checksum:
                raise DamagedError
            yield id, body


@contextmanager
def creating(path: Path) -> Iterator[Transaction]:
    """Create a project file, which appears whole or not at all."""
    with _explaining(f"Cannot save {path}"), replacing(path) as partial:
        with closing(sqlite3.connect(partial.name, isolation_level=None)) as connection:
            connection.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {PROJECT_FORMAT};"
                f"{_SCHEMA}; BEGIN"
            )
            yield Transaction(connection)
            connection.execute("COMMIT")
        _settle_journal(path)


@contextmanager
def reading(path: Path) -> Iterator[Transaction]:
    with _explaining(f"Cannot open {path}"), _transaction(path, "BEGIN") as records:
        try:
            yield records
        except _MALFORMED as error:
            raise DamagedError from error


@contextmanager
def writing(path: Path) -> Iterator[Transaction]:
    """When this returns, the change is on disk."""
    advice = " Nothing was changed. Save the project somewhere else to go on."
    with (
        _explaining(f"Cannot record that in {path}", advice),
        _transaction(path, "BEGIN IMMEDIATE") as records,
    ):
        # What is added to a file of an earlier format is in this one.
        records.mark_format()
        yield records


@contextmanager
def _transaction(path: Path, begin: str) -> Iterator[Transaction]:
    with closing(_connect(path)) as connection:
        connection.execute("PRAGMA synchronous = EXTRA")
        # On macOS a plain fsync leaves the data in the drive's cache.
        connection.execute("PRAGMA fullfsync = ON")
        connection.execute(begin)
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise NoProjectError(f"{path.name} is not a Workbench project.")
        if connection.execute("PRAGMA user_version").fetchone()[0] > PROJECT_FORMAT:
            raise WorkbenchError(
                f"{path.name} was saved by a newer version of Workbench. Update to open it."
            )
        # A view or a trigger would be code that runs on opening.
        schema = connection.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        if schema != [(_SCHEMA,)]:
            raise DamagedError
        yield Transaction(connection)
        connection.execute("COMMIT")


def _connect(path: Path) -> sqlite3.Connection:
    address = _address(path.resolve())
    return sqlite3.connect(address, timeout=WAIT_SECONDS, isolation_level=None, uri=True)


def _address(path: Path) -> str:
    """Return the file's URI. SQLite takes no host, so that of a Windows share goes in the path.
    With mode=rw, a file that has gone is not created again."""
    return re.sub(r"^file://(?!/)", "file:////", path.as_uri()) + "?mode=rw"


def _settle_journal(path: Path) -> None:
    """A journal left by a crash belongs to the old file, and would corrupt the new one."""
    journal = Path(f"{path.resolve()}-journal")
    if journal.exists():
        with suppress(sqlite3.Error), closing(_connect(path)) as connection:
            connection.execute("PRAGMA user_version")
        journal.unlink(missing_ok=True)


@contextmanager
def _explaining(what: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, DamagedError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        kind = (
            WorkbenchError if code in _CAUSES.keys() - {sqlite3.SQLITE_NOTADB} else NoProjectError
        )
        raise kind(f"{what}: {_CAUSES.get(code, 'it is damaged')}.{advice}") from error
