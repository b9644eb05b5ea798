"""Writing JSON and JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.threads import map_row_batches
from workbench.io.json_text import JSON_NUMBER, STARTS_NESTED, is_strict_json
from workbench.io.source import Source
from workbench.io.source_schema import Schema
from workbench.io.type_restoration import NestedField, Record, absent, nested_record
from workbench.table.arrays import (
    NO_TEXT,
    Array,
    as_text,
    concatenated_bytes,
    joined,
    matches,
    overlaid,
)
from workbench.table.column import Column
from workbench.table.table import Table

_JSON = pa.json_()
_NULLS = pc.JoinOptions("replace", "null")


def json_objection(values: Array) -> str:
    is_infinite = pa.types.is_floating(values.type) and pc.any(pc.is_inf(values)).as_py()
    return "JSON has no infinity" if is_infinite else ""


def as_json(column: Column, values: Array, source: Source) -> Array | None:
    """Return the distinct values as raw JSON, if they were lists, objects or long numbers.

    A list or an object that is no longer valid is written as a string.
    """
    kind = known.json_kind if (known := source.schema.columns.get(column.id)) else ""
    if not kind or not column.cells.is_text:
        return None
    text = pc.if_else(values.is_valid(), column.distinct, NO_TEXT)
    if kind == "number":
        is_number = matches(text, JSON_NUMBER) | column.distinct_missing
        return text.cast(_JSON) if is_number.all() and column.meaning.type != "date" else None
    is_bare = matches(text, STARTS_NESTED)
    is_bare[is_bare] = list(map(is_strict_json, progress.track(text.filter(is_bare).to_pylist())))
    if not is_bare.any():
        return None
    on_one_line = pc.replace_substring_regex(text, r"[\r\n]", " ")
    return pc.if_else(is_bare, on_one_line, _strings(text)).cast(_JSON)


def write_json_lines(
    file: BinaryIO, table: Table, distinct: Sequence[Array], source: Source
) -> None:
    """Write a record to a line. `distinct` has each column's distinct values in its output type."""
    file.writelines(_records(table, distinct, source.schema, "", "\n"))


def write_json(file: BinaryIO, table: Table, distinct: Sequence[Array], source: Source) -> None:
    """Write a list of records, one to a line."""
    batches = _records(table, distinct, source.schema, ",\n", "")
    file.write(b"[")
    file.write(next(batches, memoryview(b""))[1:])
    file.writelines(batches)
    file.write(b"\n]\n")


def _records(
    table: Table, distinct: Sequence[Array], schema: Schema, before: str, after: str
) -> Iterator[memoryview]:
    record = nested_record(table, list(map(_literals, distinct)), schema)

    def lines(rows: slice) -> memoryview:
        parts = [before, *_object(record, rows), after]
        return concatenated_bytes(pc.binary_join_element_wise(*parts, "", options=_NULLS))

    return map_row_batches(table, lines)


def _object(record: Record, rows: slice) -> Iterator[Array | str]:
    for place, (key, member) in enumerate(record.items()):
        yield f"{',' if place else '{'}{json.dumps(key, ensure_ascii=False)}:"
        if isinstance(member, NestedField):
            yield member.distinct.take(member.codes[rows])
        else:
            inner = pc.binary_join_element_wise(*_object(member, rows), "", options=_NULLS)
            # An object that is null in every row is written out, or its keys would be lost.
            is_absent = absent(member, rows)
            yield inner if is_absent.all() else pc.if_else(is_absent, NO_TEXT, inner)
    yield "}"


def _literals(values: Array) -> Array:
    if values.type == _JSON:
        return values.storage
    kind, text = values.type, as_text(values)
    if pa.types.is_timestamp(kind):
        text = pc.replace_substring(text, " ", "T")
        text = pc.replace_substring_regex(text, r"(T.*[-+]\d\d)(\d\d)$", r"\1:\2")
    if pa.types.is_floating(kind):
        # Without the point, a reader would take the column for whole numbers.
        text = pc.if_else(matches(text, r"^-?\d+$"), joined(text, ".0"), text)
    elif kind == pa.string() or pa.types.is_temporal(kind):
        text = _strings(text)
    return pc.if_else(values.is_valid(), text, NO_TEXT)


def _strings(text: Array) -> Array:
    special = matches(text, r'["\\\x00-\x1f]')
    escaped = text.filter(special)
    for character in ("\\", '"', *map(chr, range(0x20))) if special.any() else ():
        escaped = pc.replace_substring(escaped, character, json.dumps(character)[1:-1])
    return joined('"', overlaid(text, special, escaped), '"')
