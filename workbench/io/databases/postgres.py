"""Reading a table or a query of a PostgreSQL server, in a read-only transaction."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from threading import Event
from typing import TYPE_CHECKING, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from workbench.compute.threads import in_background, run_cancellably
from workbench.errors import CancelledError, WorkbenchError
from workbench.io import limits
from workbench.io.databases.address import Address
from workbench.io.databases.extracts import chosen_table, packed_extract, would_write
from workbench.io.options import ReadOptions
from workbench.io.type_unification import Values
from workbench.table.arrays import Chunks

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Cursor

T = TypeVar("T")

# Without these, a server that has gone silent would be waited for during hours.
_SETTINGS = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "fallback_application_name": "Workbench",
    "client_encoding": "UTF8",
}
_BEGIN = (
    "BEGIN READ ONLY",
    "SET LOCAL DateStyle = ISO",
    "SET LOCAL TimeZone = UTC",
    "SET LOCAL extra_float_digits = 3",
)
# Each table's name for the user, its name in SQL, and the columns of its primary key.
_TABLES = """
SELECT CASE WHEN pg_table_is_visible(c.oid) THEN '' ELSE nspname || '.' END || relname,
    nspname || '.' || relname,
    format('SELECT * FROM %I.%I', nspname, relname) || coalesce(' ORDER BY ' || (
        SELECT string_agg(quote_ident(attname), ', ' ORDER BY array_position(conkey, attnum))
        FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
        WHERE conrelid = c.oid AND contype = 'p'), '')
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
    AND nspname !~ '^(pg_|information_schema$)'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
ORDER BY NOT pg_table_is_visible(c.oid), 1
"""
# The driver hands these over as they are. All else comes as the server's own text.
_EXACT = ("int2", "int4", "int8", "bool", "float4", "float8")
_TEMPORAL = ("date", "time", "timestamp", "timestamptz")
_TEXT = ("text", "varchar", "bpchar", "name")
_WRITES = re.compile(r"in a read-only transaction|data-modifying statement")
_LOST = re.compile(
    r"terminating connection|closed the connection|(receive|send) data|no connection"
)


def postgres_tables(address: Address) -> list[str]:
    return _connected(address, lambda cursor, _: [name for name, *_ in _tables(cursor)])


def postgres_extract(address: Address, options: ReadOptions, most_rows: int | None = None) -> bytes:
    def extract(cursor: Cursor, stopped: Event) -> bytes:
        tables = [] if options.query else _tables(cursor)
        full_names = {full: name for name, full, _ in tables}
        asked = options.changed(table=full_names.get(options.table or "", options.table))
        table = chosen_table([name for name, *_ in tables], asked)
        query = options.query or next(select for name, _, select in tables if name == table)
        # Describing it runs nothing, and the server refuses all but one whole statement.
        if not (fields := list(cursor.adbc_execute_schema(query))):
            raise would_write()
        kinds = [field.metadata[b"POSTGRESQL:type"].decode() for field in fields]
        rows = _rows(cursor, _selecting(query, kinds, most_rows), stopped)
        columns = list(map(_values, rows.columns, kinds, (field.type for field in fields)))
        system = f"PostgreSQL on {address.host or 'this computer'}"
        return packed_extract([field.name for field in fields], columns, system, table)

    return _connected(address, extract)


def _tables(cursor: Cursor) -> list[tuple[str, ...]]:
    cursor.execute(_TABLES)
    return list(zip(*(c.to_pylist() for c in cursor.fetch_arrow_table().columns), strict=True))


def _selecting(query: str, kinds: list[str], most_rows: int | None) -> str:
    def cell(name: str, kind: str) -> str:
        if kind in _EXACT:
            return name
        if kind in (*_TEXT, *_TEMPORAL, "numeric"):
            return f"{name}::text"
        # A cast would respell some types, such as a network address.
        return f"CASE WHEN num_nulls({name}) = 0 THEN concat({name}) END"

    names = [f"c{place}" for place in range(len(kinds))]
    statement = re.sub(r";(\s|;|--[^\n']*+)*$", "", query)
    return (
        f"WITH q({', '.join(names)}) AS ({statement}\n) "
        f"SELECT {', '.join(map(cell, names, kinds))} FROM q LIMIT {most_rows or 'ALL'}"
    )


def _rows(cursor: Cursor, query: str, stopped: Event) -> pa.Table:
    cursor.execute(query)
    batches, size, room = [], 0, limits.most_bytes()
    for batch in (stream := cursor.fetch_record_batch()):
        if stopped.is_set():
            raise CancelledError
        batches.append(batch)
        if (size := size + batch.nbytes) > room:
            limits.check_size(size)
    return pa.Table.from_batches(batches, stream.schema)


def _values(cells: Chunks, kind: str, arrow_type: pa.DataType) -> Values:
    """Keep a column's type, unless a value such as `infinity` or `NaN` would be lost in it."""
    if kind in _TEMPORAL:
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return Values(cells.cast(arrow_type))
    if pa.types.is_floating(cells.type) and pc.any(pc.is_nan(cells)).as_py():
        return Values(cells.cast(pa.string()), has_written_fractions=True)
    return Values(cells, kind in _TEXT, has_written_fractions=kind == "numeric")


def _connected(address: Address, work: Callable[[Cursor, Event], T]) -> T:
    """Work on another thread, so that the user can cancel while the server is busy or silent."""
    from adbc_driver_manager import Error
    from adbc_driver_postgresql.dbapi import connect

    stopped, cursors = Event(), list["Cursor"]()

    def run() -> T:
        target = replace(address, settings=_SETTINGS | address.settings)
        with (
            connect(target.with_secrets(), autocommit=True) as connection,
            connection.cursor() as cursor,
        ):
            cursors.append(cursor)
            if stopped.is_set():
                raise CancelledError
            for statement in _BEGIN:
                cursor.execute(statement)
            return work(cursor, stopped)

    try:
        return run_cancellably(run)
    except (Error, OSError, pa.ArrowException) as error:
        raise _explained(error, is_connected=bool(cursors)) from None
    except (CancelledError, KeyboardInterrupt):
        stopped.set()
        for cursor in cursors:
            in_background(cursor.connection.adbc_cancel)
        raise


def _explained(error: Exception, is_connected: bool) -> WorkbenchError:
    words = str(error)
    if _WRITES.search(first := words.partition("\n")[0]):
        return would_write()
    cause = re.sub(r"^.*(ERROR:|FATAL:|failed:|connect:|\]:?) +", "", first).rstrip(". ")
    if is_connected and _LOST.search(first):
        return WorkbenchError(f"the connection was lost ({cause}). Nothing was read; try again.")
    if "no password supplied" in words:
        cause = "the server asks for a password"
    return WorkbenchError(f"PostgreSQL says: {cause}." if is_connected else f"{cause}.")
