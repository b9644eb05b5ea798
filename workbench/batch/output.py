"""A batch's output: its partitions, all in one format and with the same types, and its report.

The report has no findings, and does not count the rows that a join left unmatched. The output's
hash is of the parts' bytes, one after another. A batch that fails leaves nothing behind, and none
replaces an earlier one.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import jinja2
import pyarrow as pa
import pyarrow.compute as pc

from workbench.batch.partition_ledger import PartitionAccount, StepLedger
from workbench.batch.partitions import Partition
from workbench.batch.workers import Workers
from workbench.history.difference import Difference
from workbench.history.revision import Entry
from workbench.io.atomic_write import replacing
from workbench.io.output_types import typed_columns
from workbench.io.parquet import as_parquet, write_parquet
from workbench.io.source import Source
from workbench.io.type_unification import common_type
from workbench.io.writing import write_table
from workbench.shipped import resource
from workbench.table.arrays import NO_TEXT, Array
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.version import VERSION
from workbench.wording import counted, listed, quoted

# Past this, an integer may change on becoming a float.
_EXACT_IN_A_FLOAT = 2**53


@dataclass(frozen=True)
class OutputFile:
    name: str
    rows: int
    sha256: str


def write_text(
    parts: Sequence[Partition], folder: Path, source: Source, ledger: StepLedger, workers: Workers
) -> tuple[list[OutputFile], list[str]]:
    suffix = ".tsv" if source.resolved.separator == "\t" else ".csv"
    each = [
        partial(_write_text, index, part, _path(folder, index, suffix), source, ledger)
        for index, part in enumerate(parts)
    ]
    outputs, accounts = zip(*workers.run("Writing", each), strict=True)
    guarded = ledger.close(accounts).effect.cells_changed
    note = f"{counted(guarded, 'cell')} that a spreadsheet would run got a leading apostrophe."
    return list(outputs), [note] * bool(guarded)


def write_typed(
    parts: Sequence[Partition], folder: Path, source: Source, workers: Workers
) -> tuple[list[OutputFile], list[str]]:
    """Write Parquet. The source gives the schema, and the text columns that stay text."""
    found = workers.run("Choosing types", [partial(_types, part, source) for part in parts])
    kinds, unfit = [], []
    for name, *each in zip(parts[0].names, *found, strict=True):
        kind = common_type([k for k, is_filled, _ in each if is_filled] or [each[0][0]])
        if kind == pa.float64() and any(is_long for _, _, is_long in each):
            kind = pa.string()
        kinds.append(kind)
        if kind == pa.string() and any(k != kind and is_filled for k, is_filled, _ in each):
            unfit.append(quoted(name))
    writing = [
        partial(_write_typed, part, _path(folder, index, ".parquet"), source, kinds)
        for index, part in enumerate(parts)
    ]
    note = f"{listed(unfit, 8)} went out as text, since not all of the values convert."
    return workers.run("Writing", writing), [note] * bool(unfit)


def _path(folder: Path, index: int, suffix: str) -> Path:
    return folder / f"part-{index + 1:05}{suffix}"


def _write_text(
    index: int, part: Partition, path: Path, source: Source, ledger: StepLedger
) -> tuple[OutputFile, PartitionAccount]:
    table = part.load()
    written = write_table(table, path, source, ledger.exact)
    account = ledger.record(index, Difference(table, written.table))
    return OutputFile(path.name, part.rows, written.sha256), account


def _typed(table: Table, source: Source) -> list[Array]:
    source = Source(
        table, "", kind="parquet", text_columns=source.text_columns, schema=source.schema
    )
    return typed_columns(table, source, None, restore=as_parquet)[0]


def _types(part: Partition, source: Source) -> list[tuple[pa.DataType, bool, bool]]:
    """Return each column's type, whether it has a value, and whether it has a long integer."""

    def is_long(values: Array) -> bool:
        ends = pc.min_max(values).as_py().values() if pa.types.is_integer(values.type) else ()
        return any(abs(end or 0) > _EXACT_IN_A_FLOAT for end in ends)

    return [(v.type, v.null_count < len(v), is_long(v)) for v in _typed(part.load(), source)]


def _write_typed(
    part: Partition, path: Path, source: Source, kinds: Sequence[pa.DataType]
) -> OutputFile:
    table = part.load()
    each = zip(table.columns, _typed(table, source), kinds, strict=True)
    with replacing(path) as file:
        distinct = [_in_type(*column) for column in each]
        write_parquet(file, table, distinct, Source(table, "", schema=source.schema))
        file.seek(0)
        return OutputFile(path.name, part.rows, hashlib.file_digest(file, "sha256").hexdigest())


def _in_type(column: Column, values: Array, kind: pa.DataType) -> Array:
    if values.null_count == len(values):
        return pa.nulls(len(values), kind)
    if kind == pa.string():
        return pc.if_else(values.is_valid(), column.distinct, NO_TEXT)
    return values if values.type == kind else values.cast(kind)


@dataclass(frozen=True)
class ReadFile:
    name: str
    sha256: str
    first_id: int
    rows: int
    account: tuple[str, ...]


@dataclass(frozen=True)
class BatchResult:
    inputs: list[ReadFile]
    columns_in: int
    # The steps are in the order in which the ledgers number them, from 1.
    steps: list[Entry]
    outputs: list[OutputFile]
    columns_out: int
    # The notes say what was skipped, and what was new to the recipe.
    notes: list[str]

    @property
    def rows_in(self) -> int:
        return sum(file.rows for file in self.inputs)

    @property
    def rows_out(self) -> int:
        return sum(part.rows for part in self.outputs)

    def report(self) -> str:
        loader = jinja2.FileSystemLoader(resource("templates"))
        pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
        pages.filters["count"] = "{:,}".format
        made = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
        return pages.get_template("batch.html").render(batch=self, version=VERSION, made=made)
