"""The partitions of a table, kept as Arrow files between tasks."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from workbench.io.arrow_ipc import Heading, assemble, headings_of, to_batch
from workbench.io.type_unification import in_one_type
from workbench.table.arrays import Array, Ints
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.table import Rows, Table


@dataclass(frozen=True)
class Alignment:
    """The columns and row ids that make a piece of a file a partition of the whole table."""

    headings: tuple[Heading, ...]
    # The piece's own name for each of these columns that it has.
    names: Mapping[str, str]
    first_id: int
    # What every row holds in a column that the piece lacks, if not a gap.
    constants: Mapping[str, str]

    def applied(self, table: Table) -> Table:
        cells = (
            table[self.names[name]].cells
            if name in self.names
            else Cells.of(pa.repeat(self.constants.get(name, ""), len(table)))
            for name, _, _ in self.headings
        )
        return assemble(self.headings, cells, Rows(np.arange(len(table)) + self.first_id))


@dataclass(frozen=True)
class Partition:
    path: Path
    rows: int
    names: tuple[str, ...]
    alignment: Alignment | None = None

    @classmethod
    def saved(cls, table: Table, path: Path) -> Partition:
        columns = [c.cells.to_arrow() for c in table.columns]
        _write(path, table, [*columns, table.rows.ids], [len(table)])
        return cls(path, len(table), tuple(table.names))

    def load(self) -> Table:
        return self._table(_read(self.path, 0), Cells.from_arrow)

    def head(self, rows: int) -> Table:
        batch = _read(self.path, 0).slice(0, rows)
        return self._table(batch, lambda array: Cells.of(array.dictionary_decode()))

    def _table(self, batch: pa.RecordBatch, to_cells: Callable[[Array], Cells]) -> Table:
        *stored, ids = batch.columns
        table = assemble(headings_of(batch), map(to_cells, stored), Rows(ids.to_numpy()))
        return self.alignment.applied(table) if self.alignment else table


@dataclass(frozen=True)
class PlacedRows:
    """Rows, with the position of each in the whole table."""

    table: Table
    places: Ints

    def select(self, positions: Ints) -> PlacedRows:
        return PlacedRows(self.table.select(positions), self.places[positions])

    @property
    def numbered(self) -> Table:
        return replace(self.table, rows=Rows.numbered(len(self.table)))

    def deal(self, path: Path, buckets: Ints, count: int) -> Ints:
        """Write the rows in shuffle buckets that can be read separately, and return their sizes."""
        sizes, table = np.bincount(buckets, minlength=count), self.table
        order = np.argsort(buckets, kind="stable")
        cells = (column.cells.values_at(order) for column in table.columns)
        _write(path, table, [*cells, table.rows.ids[order], self.places[order]], sizes)
        return sizes

    def keep(self, path: Path) -> Path:
        """Write the rows as a single bucket."""
        self.deal(path, np.zeros(len(self.places), np.int64), 1)
        return path


def read_bucket(paths: Sequence[Path], bucket: int = 0) -> PlacedRows:
    """Read one bucket from each of the files, in the order of the whole table."""
    # The batches nearly always share a schema, and so are encoded in one go.
    alike: dict[object, list[pa.RecordBatch]] = {}
    for batch in (_read(path, bucket) for path in paths):
        schema = batch.schema
        alike.setdefault((*schema.types, *schema.names, *schema.metadata.values()), []).append(
            batch
        )
    pieces = []
    for batches in alike.values():
        *stored, ids, places = pa.Table.from_batches(batches).combine_chunks().columns
        table = assemble(headings_of(batches[0]), map(Cells.of, stored), Rows(ids.to_numpy()))
        pieces.append(PlacedRows(table, places.to_numpy()))
    return merged(pieces)


def merged(pieces: Sequence[PlacedRows]) -> PlacedRows:
    pieces = [piece for piece in pieces if len(piece.table)] or pieces[:1]
    tables = [piece.table for piece in pieces]
    columns = tuple(map(_stacked, zip(*(table.columns for table in tables), strict=True)))
    whole = PlacedRows(
        Table(columns, Rows(np.concatenate([table.rows.ids for table in tables]))),
        np.concatenate([piece.places for piece in pieces]),
    )
    is_in_order = (np.diff(whole.places) >= 0).all()
    return whole if is_in_order else whole.select(np.argsort(whole.places, kind="stable"))


@contextmanager
def scratch(path: Path) -> Iterator[BinaryIO]:
    """Write a temporary file atomically. It need not outlast a crash, so it is not synced."""
    unfinished = path.with_name(f".{secrets.token_hex(6)}")
    with unfinished.open("xb") as file:
        yield file
    unfinished.replace(path)


def _stacked(columns: Sequence[Column]) -> Column:
    values = in_one_type([column.cells.values for column in columns])
    starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
    codes = np.concatenate([c.codes + start for c, start in zip(columns, starts, strict=False)])
    # Where a part has no date or number in it, a step may have left its type as text.
    model = max(columns, key=lambda column: column.meaning.type != "text")
    return model.with_cells(Cells.from_codes(codes, pa.concat_arrays(values)))


def _write(path: Path, table: Table, arrays: list[Array | Ints], sizes: Iterable[int]) -> None:
    whole, start = to_batch(table, arrays, keep_ids=True), 0
    with scratch(path) as file, pa.ipc.new_file(file, whole.schema) as writer:
        for size in sizes:
            writer.write_batch(whole.slice(start, size))
            start += size


def _read(path: Path, number: int) -> pa.RecordBatch:
    with pa.OSFile(str(path)) as file:
        reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))
        return reader.get_batch(number)
