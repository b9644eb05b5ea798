"""Reading and writing Parquet."""

from collections.abc import Sequence
from typing import BinaryIO

import pyarrow as pa

from workbench.errors import WorkbenchError
from workbench.files import limits
from workbench.files.batches import in_batches
from workbench.files.grid import column_names
from workbench.files.objects import from_arrow
from workbench.files.options import ReadOptions
from workbench.files.source import Source
from workbench.files.typed_sources import keeping_text, typed_table
from workbench.table.arrays import Array
from workbench.table.table import Table
from workbench.wording import listed

_CELLS_PER_GROUP = 5_000_000


def read_parquet(data: bytes, name: str, asked: ReadOptions, most: int | None) -> Source:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        facts = file.metadata
        limits.check_shape(facts.num_rows, len(file.schema_arrow))
        groups = map(facts.row_group, range(facts.num_row_groups))
        limits.check_size(sum(group.total_byte_size for group in groups))
        if most is None or facts.num_rows == 0:
            arrow = file.read()
        else:
            arrow = next(file.iter_batches(max(1, most))).slice(0, most)
        arrow.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise WorkbenchError("it is damaged, cut short or not a Parquet file.") from error
    names, account = column_names(arrow.column_names)
    given = dict(zip(names, arrow.columns, strict=True))
    if nested := [name for name, cells in given.items() if pa.types.is_nested(cells.type)]:
        account.append(f"{listed(nested)} read as JSON text")
    columns = {name: from_arrow(cells) for name, cells in given.items()}
    table, text_columns = keeping_text(typed_table(columns, asked.decimal), columns)
    return Source(
        table,
        name,
        kind="parquet",
        resolved=ReadOptions(decimal=asked.decimal),
        account=("Parquet", *account),
        text_columns=text_columns,
    )


def write_parquet(file: BinaryIO, table: Table, distinct: Sequence[Array]) -> None:
    """`distinct` holds each column's distinct values in the type that they go out in."""
    import pyarrow.parquet as pq

    schema = pa.schema(zip(table.names, (values.type for values in distinct), strict=True))
    columns = list(zip(distinct, (column.codes for column in table.columns), strict=True))

    def group(rows: slice) -> pa.Table:
        return pa.table([values.take(codes[rows]) for values, codes in columns], schema=schema)

    with pq.ParquetWriter(file, schema) as writer:
        for rows in in_batches(table, group, _CELLS_PER_GROUP):
            writer.write_table(rows)
