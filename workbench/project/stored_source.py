"""The source in a project file: its bytes, how it was read, and the table as read."""

import hashlib
from contextlib import suppress
from dataclasses import fields
from functools import cache
from typing import Any, get_type_hints

import pyarrow as pa
from pydantic import TypeAdapter

from workbench import progress
from workbench.io.arrow_ipc import pack_table, unpack_table
from workbench.io.source import Source
from workbench.io.source_schema import packed_schema, unpacked_schema
from workbench.project.database import CHUNK_BYTES, DamagedError, Transaction
from workbench.table.column import Column
from workbench.table.dates import NOMINAL_YEARS
from workbench.table.meaning import Meaning
from workbench.table.remarks import Remark
from workbench.table.table import Rows, Table


def put_source(records: Transaction, source: Source, data: memoryview) -> None:
    """`data` is the source's bytes, compressed."""
    table = source.table
    about = {
        name: adapter.dump_python(getattr(source, name), mode="json")
        for name, adapter in _adapters().items()
    }
    columns = [
        {"id": column.id, "name": column.name, "meaning": column.meaning.model_dump(mode="json")}
        for column in table.columns
    ]
    remarks = [remark.model_dump(mode="json") for remark in table.remarks]
    records.put("source", 0, about)
    records.put("table", 0, {"rows": len(table), "columns": columns, "remarks": remarks})
    with progress.part(0, 0.2):
        records.put_blob("source_bytes", data)
    with progress.part(0.2, 1):
        records.put_blob("table_cells", memoryview(pack_table(table)))
        records.put_blob("source_schema", packed_schema(source.schema))


def get_source(records: Transaction) -> Source:
    about, layout = records.get("source")[0], records.get("table")[0]
    headings = [
        (c["name"], Meaning.model_validate(c["meaning"]), c["id"]) for c in layout["columns"]
    ]
    stored = unpack_table(records.get_blob("table_cells"), headings)
    if headings and len(stored) != layout["rows"]:
        raise DamagedError
    remarks = tuple(map(Remark.model_validate, layout["remarks"]))
    columns = tuple(map(_as_it_was_read, stored.columns, layout["columns"]))
    table = Table(columns, Rows.numbered(layout["rows"]), remarks)
    facts = {name: _adapters()[name].validate_python(about[name]) for name in about}
    return Source(table, schema=unpacked_schema(records.get_blob("source_schema")), **facts)


def _as_it_was_read(column: Column, heading: dict[str, Any]) -> Column:
    """A project saved before meanings had `years` read two-digit years as POSIX does."""
    if "years" in heading["meaning"] or column.meaning.type != "date":
        return column
    return (
        column.with_meaning(years=NOMINAL_YEARS) if column.date_parts.short_year.any() else column
    )


def get_source_bytes(records: Transaction) -> memoryview:
    """Return the compressed bytes, or none if they are damaged: the table opens without them."""
    with suppress(DamagedError):
        return memoryview(records.get_blob("source_bytes"))
    return memoryview(b"")


def decompressed(data: memoryview, source: Source) -> bytes:
    """Return the source's bytes, or none if they do not match its SHA-256."""
    with suppress(OSError, pa.ArrowException):
        plain: bytes = pa.CompressedInputStream(pa.BufferReader(data), "zstd").read(source.size)
        if hashlib.sha256(plain).hexdigest() == source.sha256:
            return plain
    return b""


@cache
def _adapters() -> dict[str, TypeAdapter[Any]]:
    types = get_type_hints(Source)
    return {
        f.name: TypeAdapter(types[f.name])
        for f in fields(Source)
        if f.name not in ("table", "schema")
    }


def compressed(data: bytes) -> memoryview:
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, "zstd") as stream:
        for start in progress.track(range(0, len(data), CHUNK_BYTES)):
            stream.write(memoryview(data)[start : start + CHUNK_BYTES])
    return memoryview(sink.getvalue())
