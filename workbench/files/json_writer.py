"""Writing JSON and JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from workbench.files.batches import in_batches
from workbench.table.arrays import (
    NO_TEXT,
    Array,
    as_text,
    joined,
    matches,
    overlaid,
    run_together,
    texts,
)
from workbench.table.table import Table


def json_objection(values: Array) -> str:
    is_infinite = pa.types.is_floating(values.type) and pc.any(pc.is_inf(values)).as_py()
    return "JSON has no infinity" if is_infinite else ""


def write_json_lines(file: BinaryIO, table: Table, distinct: Sequence[Array]) -> None:
    """`distinct` holds each column's distinct values in the type that they go out in."""
    file.writelines(_records(table, distinct, "{", "}\n"))


def write_json(file: BinaryIO, table: Table, distinct: Sequence[Array]) -> None:
    """Write a list of records, one to a line."""
    batches = _records(table, distinct, ",\n{", "}")
    file.write(b"[")
    file.write(next(batches, memoryview(b""))[1:])
    file.writelines(batches)
    file.write(b"\n]\n")


def _records(table: Table, distinct: Sequence[Array], start: str, end: str) -> Iterator[memoryview]:
    keys = _strings(texts(table.names)).to_pylist()
    columns = [
        (f"{',' if place else start}{keys[place]}:", _literals(distinct[place]), column.codes)
        for place, column in enumerate(table.columns)
    ]

    def lines(rows: slice) -> memoryview:
        parts = (part for key, text, codes in columns for part in (key, text.take(codes[rows])))
        return run_together(joined(*parts, end))

    return in_batches(table, lines)


def _literals(values: Array) -> Array:
    kind, text = values.type, as_text(values)
    if pa.types.is_timestamp(kind):
        text = pc.replace_substring(text, " ", "T")
        text = pc.replace_substring_regex(text, r"(T.*[-+]\d\d)(\d\d)$", r"\1:\2")
    if pa.types.is_floating(kind):
        # Without the point, a reader would take the column for whole numbers.
        text = pc.if_else(matches(text, r"^-?\d+$"), joined(text, ".0"), text)
    elif kind == pa.string() or pa.types.is_temporal(kind):
        text = _strings(text)
    return pc.if_else(values.is_valid(), text, NO_TEXT).fill_null("null")


def _strings(text: Array) -> Array:
    special = matches(text, r'["\\\x00-\x1f]')
    escaped = text.filter(special)
    for character in ("\\", '"', *map(chr, range(0x20))) if special.any() else ():
        escaped = pc.replace_substring(escaped, character, json.dumps(character)[1:-1])
    return joined('"', overlaid(text, special, escaped), '"')
