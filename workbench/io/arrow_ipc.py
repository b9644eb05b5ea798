"""Packing a table into an Arrow record batch, and a batch into bytes.

Projects and recipes store what `pack_table` gives, so its layout must not change.
"""

import json
from collections.abc import Iterable, Sequence

import pyarrow as pa

from workbench import progress
from workbench.table.arrays import Array, Ints
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.table import Rows, Table

# A column's name, meaning and id.
Heading = tuple[str, Meaning, str]

_DAMAGE = (ValueError, OSError, KeyError, TypeError, AttributeError, StopIteration)


def to_batch(table: Table, arrays: list[Array | Ints], keep_ids: bool = False) -> pa.RecordBatch:
    """`arrays` are the cells of each column, and then any others that go along unnamed."""
    about = {"meanings": json.dumps([c.meaning.model_dump(mode="json") for c in table.columns])}
    if keep_ids:
        about["ids"] = json.dumps([column.id for column in table.columns])
    names = table.names + [""] * (len(arrays) - len(table.columns))
    return pa.record_batch(arrays, names, metadata=about)


def headings_of(batch: pa.RecordBatch) -> list[Heading]:
    about = batch.schema.metadata
    meanings = [Meaning.model_validate(meaning) for meaning in json.loads(about[b"meanings"])]
    ids = json.loads(about[b"ids"]) if b"ids" in about else [""] * len(meanings)
    return list(zip(batch.schema.names[: len(meanings)], meanings, ids, strict=True))


def assemble(headings: Iterable[Heading], cells: Iterable[Cells], rows: Rows) -> Table:
    pairs = zip(headings, cells, strict=True)
    return Table(tuple(Column(name, c, meaning, id) for (name, meaning, id), c in pairs), rows)


def write_stream(batch: pa.RecordBatch) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, batch.schema, options=options) as stream:
        stream.write_batch(batch)
    return sink.getvalue()


def read_stream(data: bytes) -> pa.RecordBatch:
    batch = pa.ipc.open_stream(data).read_next_batch()
    batch.validate(full=True)
    return batch


def pack_table(table: Table) -> pa.Buffer:
    """Names, meanings and cells are kept, but not the ids of rows and columns."""
    return write_stream(to_batch(table, [column.cells.to_arrow() for column in table.columns]))


def unpack_table(data: bytes, headings: Sequence[Heading] | None = None) -> Table:
    """The rows are numbered from 1. `headings` take the place of those that were packed."""
    try:
        batch = read_stream(data)
        cells = map(Cells.from_arrow, progress.track(batch.columns))
        headings = headings_of(batch) if headings is None else headings
        return assemble(headings, cells, Rows.numbered(batch.num_rows))
    except (*_DAMAGE, pa.ArrowException) as error:
        raise ValueError("The packed table is damaged.") from error
