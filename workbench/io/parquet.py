"""Reading and writing Parquet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from workbench.compute.threads import map_row_batches
from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.cell_values import from_arrow
from workbench.io.options import ReadOptions
from workbench.io.pandas_metadata import read_metadata, with_metadata
from workbench.io.raw_grid import column_names
from workbench.io.reader_registry import RawFile, reader
from workbench.io.source import Source
from workbench.io.source_schema import ColumnSchema, Schema
from workbench.io.table_builder import originals, typed_table, with_declared_text, with_order
from workbench.io.type_restoration import (
    NestedField,
    Record,
    absent,
    categorical,
    in_source_type,
    nested_record,
)
from workbench.table.arrays import Array, Chunks
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import listed

if TYPE_CHECKING:
    import pyarrow.parquet as pq

_CELLS_PER_GROUP = 5_000_000
# How far from 1970 a count of nanoseconds reaches, in microseconds.
_REACH_OF_NANOSECONDS = 2**63 // 1_000 - 1


def open_parquet(place: Any, unit: str = "us", **options: Any) -> pq.ParquetFile:
    """Open a file. `unit` is for Spark's and Hive's INT96 times; nanoseconds overflow in 2262."""
    import pyarrow.parquet as pq

    return pq.ParquetFile(place, coerce_int96_timestamp_unit=unit, **options)


@reader("parquet", ".parquet", signature=rb"PAR1\x15")
def read_parquet(raw: RawFile) -> Source:
    data, most = raw.data, raw.most_rows

    def read(file: pq.ParquetFile, names: list[str] | None = None) -> pa.Table:
        if most is None or file.metadata.num_rows == 0:
            return file.read(names)
        return first_batch(file, most, names)

    with _translating_errors():
        file = open_parquet(pa.BufferReader(data))
        facts = file.metadata
        limits.check_shape(facts.num_rows, len(file.schema_arrow))
        groups = map(facts.row_group, range(facts.num_row_groups))
        limits.check_size(sum(group.total_byte_size for group in groups))
        arrow = read(file)
        if old := int96_columns(file):
            arrow = with_nanoseconds(arrow, read(open_parquet(pa.BufferReader(data), "ns"), old))
    return parquet_source(arrow, raw.name, raw.options, 0, facts.num_rows)


def first_batch(file: pq.ParquetFile, rows: int, names: list[str] | None = None) -> pa.Table:
    return pa.table(next(file.iter_batches(max(1, rows), columns=names)).slice(0, rows))


def int96_columns(file: pq.ParquetFile) -> list[str]:
    """Name the columns that have the legacy INT96 timestamp type."""
    names = file.schema_arrow.names
    return [c.path for c in file.schema if c.physical_type == "INT96" and names.count(c.path) == 1]


def with_nanoseconds(arrow: pa.Table, finer: pa.Table) -> pa.Table:
    """Use each nanosecond column of `finer` that did not overflow and adds precision."""
    for name in finer.column_names:
        reach = pc.max(pc.abs(arrow[name].cast(pa.int64()))).as_py() or 0
        if reach < _REACH_OF_NANOSECONDS and pc.max(pc.nanosecond(finer[name])).as_py():
            arrow = arrow.set_column(arrow.column_names.index(name), name, finer[name])
    return arrow


def parquet_source(arrow: pa.Table, name: str, asked: ReadOptions, start: int, rows: int) -> Source:
    """Build a source, index first, from the slice at `start` of a file that has `rows` rows."""
    with _translating_errors():
        arrow.validate(full=True)
    index, dtypes = read_metadata(arrow, start, rows)
    fields, levels = zip(arrow.column_names, arrow.columns, strict=True), {f for f, *_ in index}
    given = [*index, *((f, f, cells) for f, cells in fields if f not in levels)]
    # If the index shares a name with a column, it is the index that is renamed.
    written = ["index" if label is None else label for _, label, _ in given]
    names, account = column_names([*written[len(index) :], *written[: len(index)]])
    names = [*names[len(names) - len(index) :], *names[: len(names) - len(index)]]
    columns = {name: from_arrow(cells) for name, (*_, cells) in zip(names, given, strict=True)}
    if nested := [name for name, values in columns.items() if values.json_kind == "nested"]:
        account.append(f"{listed(nested)} shown as JSON text")
    table, text_columns = with_declared_text(typed_table(columns, asked.decimal), columns)
    known = {}
    for place, (column, (field, label, cells)) in enumerate(zip(table.columns, given, strict=True)):
        categories = _categories(cells)
        known[column.id] = ColumnSchema(
            column.name,
            label if place < len(index) else column.name,
            is_index=place < len(index),
            dtype=dtypes.get(field or "", ""),
            categories=categories,
            originals=originals(cells, column),
            json_kind=columns[column.name].json_kind,
        )
        if categories is not None and cells.type.ordered:
            table = table.replacing(with_order(column, categories))
    return Source(
        table,
        name,
        kind="parquet",
        resolved=ReadOptions(decimal=asked.decimal),
        account=("Parquet", *account),
        text_columns=text_columns,
        schema=Schema(known),
    )


def _categories(cells: Chunks) -> Array | None:
    if not pa.types.is_dictionary(cells.type) or not cells.num_chunks:
        return None
    categories = pa.chunked_array([chunk.dictionary for chunk in cells.chunks]).unique().drop_null()
    return categories.cast(pa.string()) if categories.type == pa.large_string() else categories


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise WorkbenchError("it is damaged, cut short or not a Parquet file.") from error


def as_parquet(column: Column, values: Array, source: Source) -> Array | None:
    """Return the distinct values as the source's lists, structs, periods or categories."""
    if (spelt := in_source_type(column, source)) is not None:
        return spelt
    among = categorical(column, values, source, keep_vanished=False)
    # Parquet has categories of text only.
    return among if among is not None and among.type.value_type == pa.string() else None


def write_parquet(file: BinaryIO, table: Table, distinct: Sequence[Array], source: Source) -> None:
    """Write row groups. `distinct` holds each column's distinct values in its output type."""
    import pyarrow.parquet as pq

    schema = source.schema
    record = nested_record(table, list(distinct), schema)

    def group(rows: slice) -> pa.Table:
        return pa.table({name: _taken(member, rows) for name, member in record.items()})

    with pq.ParquetWriter(file, with_metadata(group(slice(0)).schema, table, schema)) as writer:
        for rows in map_row_batches(table, group, _CELLS_PER_GROUP):
            writer.write_table(rows)


def _taken(member: NestedField | Record, rows: slice) -> Array:
    if isinstance(member, NestedField):
        return member.distinct.take(member.codes[rows])
    members = [_taken(inner, rows) for inner in member.values()]
    return pa.StructArray.from_arrays(members, list(member), mask=pa.array(absent(member, rows)))
