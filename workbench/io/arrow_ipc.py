"""A table as bytes, for keeping inside a project or a step: an Arrow stream of one batch."""

import json
from collections.abc import Sequence

import pyarrow as pa

from workbench import progress
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.table import Rows, Table

# A column's name, meaning and id.
Heading = tuple[str, Meaning, str]

_DAMAGE = (ValueError, OSError, KeyError, TypeError, AttributeError, StopIteration)


class DamagedPackError(ValueError):
    pass


def packed(table: Table) -> pa.Buffer:
    """Its names, meanings and cells. The ids of rows and columns are not kept."""
    meanings = json.dumps([column.meaning.model_dump(mode="json") for column in table.columns])
    cells = {column.name: column.cells.to_arrow() for column in table.columns}
    batch, sink = pa.record_batch(cells, metadata={"meanings": meanings}), pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, batch.schema, options=options) as stream:
        stream.write_batch(batch)
    return sink.getvalue()


def unpacked(data: bytes, headings: Sequence[Heading] | None = None) -> Table:
    """With its rows numbered from 1. `headings` take the place of those that were packed."""
    try:
        batch = pa.ipc.open_stream(data).read_next_batch()
        batch.validate(full=True)
        pairs = zip(
            progress.track(_headings(batch.schema) if headings is None else headings),
            map(Cells.from_arrow, batch.columns),
            strict=True,
        )
        columns = tuple(Column(name, cells, meaning, id) for (name, meaning, id), cells in pairs)
    except (*_DAMAGE, pa.ArrowException) as error:
        raise DamagedPackError from error
    return Table(columns, Rows.numbered(batch.num_rows))


def _headings(schema: pa.Schema) -> list[Heading]:
    meanings = map(Meaning.model_validate, json.loads(schema.metadata[b"meanings"]))
    return [(name, meaning, "") for name, meaning in zip(schema.names, meanings, strict=True)]
