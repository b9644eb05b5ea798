"""Reading an export back verbatim, for verification: nothing is guessed, skipped or renamed."""

import hashlib
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io.cell_values import from_arrow
from workbench.io.databases.extracts import extracted_rows
from workbench.io.databases.sqlite import sqlite_extract
from workbench.io.databases.sqlite_writer import DATA_TABLE
from workbench.io.delimited.records import CsvBlocks
from workbench.io.delimited.writer import csv_separator
from workbench.io.json.reader import read_records
from workbench.io.limits import MAX_COLUMNS
from workbench.io.options import ReadOptions
from workbench.io.parquet import open_parquet
from workbench.io.raw_grid import column_names
from workbench.io.reading import read_bytes
from workbench.io.source import Source
from workbench.io.source_schema import KeyPath
from workbench.io.type_unification import Values, concat_chunks
from workbench.io.workbooks.cells import sheet_columns
from workbench.io.workbooks.survey import Survey
from workbench.io.workbooks.workbook import Workbook
from workbench.io.writing import WRITABLE_FORMATS, format_of
from workbench.table.arrays import NO_TEXT, Chunks, chunked

# A grid is the column names and the columns.
Grid = tuple[list[str], list[Chunks]]

# A line must fit one block, and a cell may be long.
CSV_BLOCK = 64 * 2**20


@dataclass(frozen=True)
class ExportedBook:
    """What an xlsx file holds beside its values. The survey is of its first sheet."""

    data: bytes
    titles: tuple[str, ...]
    survey: Survey


@dataclass(frozen=True)
class ExportedTable:
    names: list[str]
    columns: list[Chunks]
    # The format, as in `WRITABLE_FORMATS`.
    suffix: str
    sha256: str
    # The first line with too many or too few cells, which is in none of the columns.
    ragged: str | None = None
    # Nested objects group their members, so the columns may be in another order than the table's.
    has_objects: bool = False
    # This is None unless the output is a single xlsx file.
    book: ExportedBook | None = None


def parts_of(path: Path) -> list[Path]:
    """Return the file itself or, for a folder, the part files that a batch wrote, in order."""
    return sorted(path.glob("[!.]*")) if path.is_dir() else [path]


def read_output(path: Path, source: Source) -> ExportedTable:
    """Read a file, or a folder of parts as one table whose hash is of their joined bytes."""
    if not (paths := parts_of(path)):
        raise WorkbenchError(f"{path} holds no table.")
    hashed, ragged, grids = hashlib.sha256(), list[str](), list[Grid]()
    spread, book = source.schema.spread, None
    for part in progress.track(paths):
        if part.suffix.lower() not in WRITABLE_FORMATS:
            raise WorkbenchError(f"{part.name} should end in {', '.join(WRITABLE_FORMATS)}.")
        hashed.update(data := read_bytes(part))
        if part == path and part.suffix.lower() == ".xlsx":
            grid, book = _xlsx(data)
        else:
            grid = _grid(data, part, csv_separator(source), ragged, spread)
        grids.append(grid)
        if grids[-1][0] != grids[0][0]:
            raise WorkbenchError(f"{part.name} has other columns than {paths[0].name}.")
    by_column = zip(*(columns for _, columns in grids), strict=True)
    columns = [chunked(concat_chunks(list(map(Values, parts))).cells) for parts in by_column]
    suffix = paths[0].suffix.lower()
    has_objects = bool(spread) and (suffix == ".parquet" or format_of(paths[0]).is_json)
    return ExportedTable(
        grids[0][0],
        columns,
        suffix,
        hashed.hexdigest(),
        next(iter(ragged), None),
        has_objects,
        book,
    )


def read_listing(path: Path, schema: pa.Schema) -> pa.Table | None:
    """Read the schema's columns from a `write_listing` file, or return None if it is not one."""
    ragged: list[str] = []
    found = dict(zip(*_grid(read_bytes(path), path, ",", ragged, ()), strict=True))
    if not found and format_of(path).is_json:
        return schema.empty_table()
    if ragged or not found.keys() >= set(schema.names):
        return None

    def as_listed(field: pa.Field) -> Chunks:
        text = found[field.name].cast(pa.string()).fill_null("")
        if field.type == pa.string():
            return text
        return pc.if_else(pc.equal(text, ""), NO_TEXT, text).cast(field.type)

    try:
        return pa.table(list(map(as_listed, schema)), schema=schema)
    except pa.ArrowException:
        return None


def _grid(
    data: bytes, path: Path, separator: str, ragged: list[str], spread: Container[KeyPath]
) -> Grid:
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            return _parquet(data, spread)
        if suffix == ".sqlite":
            return _sqlite(path)
        if suffix == ".xlsx":
            return _xlsx(data)[0]
        if format_of(path).is_json:
            return _json(data, path.name, spread)
        return _delimited(data, format_of(path).separator or separator, ragged)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise WorkbenchError(f"Cannot read {path.name}: it is damaged or cut short.") from error


def _delimited(data: bytes, separator: str, ragged: list[str]) -> Grid:
    def note(line: csv.InvalidRow) -> str:
        ragged.append(line.text)
        return "skip"

    widest = min(data.count(separator.encode(), 0, CSV_BLOCK) + 1, MAX_COLUMNS)
    grid = csv.read_csv(
        CsvBlocks(data),
        csv.ReadOptions(block_size=CSV_BLOCK, autogenerate_column_names=True),
        csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=note),
        csv.ConvertOptions(column_types={f"f{n}": pa.string() for n in range(widest)}),
    )
    return [column[0].as_py() for column in grid.columns], [column[1:] for column in grid.columns]


def _parquet(data: bytes, spread: Container[KeyPath]) -> Grid:
    def leaves(keys: KeyPath, cells: Chunks) -> Iterator[tuple[str, Chunks]]:
        if keys in spread and pa.types.is_struct(cells.type):
            for member, inner in zip(cells.type, cells.flatten(), strict=True):
                yield from leaves((*keys, member.name), inner)
        else:
            yield ".".join(keys), chunked(from_arrow(cells).cells)

    grid = open_parquet(pa.BufferReader(data)).read()
    fields = zip(grid.column_names, grid.columns, strict=True)
    found = [leaf for name, cells in fields for leaf in leaves((name,), cells)]
    return column_names([name for name, _ in found])[0], [cells for _, cells in found]


def _sqlite(path: Path) -> Grid:
    try:
        rows = extracted_rows(sqlite_extract(path, ReadOptions(table=DATA_TABLE)))
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot read {path.name}: {error}") from error
    return rows.column_names, rows.columns


def _xlsx(data: bytes) -> tuple[Grid, ExportedBook | None]:
    book = Workbook(data)
    height, width = book.extent(book.sheets[0]) if book.sheets else (0, 0)
    if not height:
        return ([], []), None
    rows = book.rows(book.sheets[0])
    names = ["" if cell is None else str(cell) for cell in next(rows)]
    columns = [chunked(column.cells) for column in sheet_columns(rows, height - 1, width)]
    return (names, columns), ExportedBook(data, book.all_sheets, book.sheet(book.sheets[0]).survey)


def _json(data: bytes, name: str, spread: Container[KeyPath]) -> Grid:
    if not data.strip(b"[] \r\n"):
        return [], []
    try:
        columns = read_records(data, spread)
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot read {name}: {error}") from error
    return list(columns), [chunked(values.cells) for values in columns.values()]
