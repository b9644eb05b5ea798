"""Input splits: cutting a file into pieces that the usual readers can read independently."""

import codecs
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from workbench.errors import WorkbenchError
from workbench.io.decoding import decode
from workbench.io.delimited.quotes import repair_quotes
from workbench.io.delimited.records import HEAD_BYTES, Dialect, commonest_width, read_head
from workbench.io.delimited.writer import header_line
from workbench.io.limits import LONGEST_CELL
from workbench.io.options import ReadOptions
from workbench.io.parquet import int96_columns, open_parquet, parquet_source, with_nanoseconds
from workbench.io.raw_grid import column_names
from workbench.io.reader_registry import reader_by_ending, reader_for
from workbench.io.reading import read_data, read_file
from workbench.io.source import Source
from workbench.table.table import Rows, Table

_QUOTES = {"double": '"', "single": "'"}
# What a cell of a Parquet file is taken to cost, however well it was compressed.
_BYTES_PER_CELL = 8


@dataclass(frozen=True)
class InputSplit:
    """A piece of an input file. This base class reads the whole file."""

    path: Path
    options: ReadOptions

    def read(self) -> Iterator[Source]:
        yield read_file(self.path, self.options)


@dataclass(frozen=True)
class LineRange(InputSplit):
    """Whole records of a text file, to be read under a header that names every column."""

    start: int
    stop: int
    header: bytes

    def read(self) -> Iterator[Source]:
        with self.path.open("rb") as file:
            file.seek(self.start)
            text = decode(file.read(self.stop - self.start), self.options.encoding).utf8
        options = self.options.changed(encoding="utf-8", header=True, header_row=1)
        yield read_data(self.header + text, self.path.name, options)


@dataclass(frozen=True)
class RowGroups(InputSplit):
    groups: tuple[int, ...]
    rows_at_once: int
    first_row: int

    def read(self) -> Iterator[Source]:
        streamed: dict[str, Any] = {"buffer_size": 2**20, "pre_buffer": False}
        try:
            with (
                open_parquet(self.path, "us", **streamed) as file,
                open_parquet(self.path, "ns", **streamed) as in_nanoseconds,
            ):
                start, rows, old = self.first_row, file.metadata.num_rows, int96_columns(file)
                finer = in_nanoseconds.iter_batches(self.rows_at_once, self.groups, old)
                for batch in map(pa.table, file.iter_batches(self.rows_at_once, self.groups)):
                    arrow = with_nanoseconds(batch, pa.table(next(finer))) if old else batch
                    yield parquet_source(arrow, self.path.name, self.options, start, rows)
                    start += len(arrow)
        except (pa.ArrowException, OSError) as error:
            raise WorkbenchError(f"Cannot read {self.path.name}: it is damaged.") from error
        except WorkbenchError as error:
            raise WorkbenchError(f"Cannot read {self.path.name}: {error}") from error


@dataclass(frozen=True)
class InputFile:
    path: Path
    sha256: str
    pieces: list[InputSplit]
    # For a text file in pieces, these are how its head was read, and its column names as written.
    source: Source | None = None
    written: tuple[str, ...] = ()


def split_file(path: Path, options: ReadOptions, size: int) -> InputFile:
    """Split a file into pieces of about `size` bytes, unless it is small or not splittable."""
    try:
        with path.open("rb") as file:
            whole = InputFile(path, hashlib.file_digest(file, "sha256").hexdigest(), [])
            length, found = file.tell(), None
            file.seek(0)
            head = file.read(HEAD_BYTES)
            reader = reader_for(head, path.name)
            is_text = reader.id == "text" and reader is reader_by_ending(path.name)
            if reader.id == "parquet" and head.startswith(b"PAR1"):
                found = replace(whole, pieces=list(_row_groups(path, options, size)))
            elif length > size and is_text and b"\0" not in head:
                head = head[: _last_line_end(head, len(head))] if length > len(head) else head
                found = _cut_text(whole, file, head, options, size) if head else None
    except OSError as error:
        raise WorkbenchError(f"Cannot read {path}: {error.strerror or error}.") from error
    return found if found and found.pieces else replace(whole, pieces=[InputSplit(path, options)])


def without_cells(source: Source) -> Source:
    return replace(source, table=Table((), Rows.numbered(0)), schema=source.schema.without_rows())


def _row_groups(path: Path, options: ReadOptions, size: int) -> Iterator[InputSplit]:
    import pyarrow.parquet as pq

    try:
        facts = pq.read_metadata(path)
    except pa.ArrowException as error:
        raise WorkbenchError(f"Cannot read {path.name}: it is damaged or cut short.") from error
    groups = [facts.row_group(number) for number in range(facts.num_row_groups)]
    stored = sum(group.total_byte_size for group in groups) // max(1, facts.num_rows)
    at_once = max(1, size // max(1, stored, facts.num_columns * _BYTES_PER_CELL))
    taken, start, rows = list[int](), 0, 0
    for number, group in enumerate(groups):
        taken, rows = [*taken, number], rows + group.num_rows
        if rows and (rows >= at_once or number == len(groups) - 1):
            yield RowGroups(path, options, tuple(taken), at_once, start)
            taken, start, rows = [], start + rows, 0


def _cut_text(
    whole: InputFile, file: BinaryIO, head: bytes, asked: ReadOptions, size: int
) -> InputFile | None:
    if asked.chooses_table:
        return None
    source = read_data(head, whole.path.name, asked, preview_rows=100)
    found = source.resolved
    if source.kind != "text" or found.fixed_width or source.tables or found.header_rows != 1:
        return None
    dialect = Dialect(found.separator or "\x1f", _QUOTES.get(found.quote or ""))
    lines, above = head.splitlines(keepends=True), (found.header_row or 1) - 1
    text = repair_quotes(decode(b"".join(lines[above:]), found.encoding).utf8, dialect, 1).text
    first = read_head(text, dialect)
    if found.header:
        written = tuple(name.strip() for name in first.records[0])
        above += len(text[: first.offsets[1]].splitlines())
    else:
        written = ("",) * max(len(first.records[0]), commonest_width(first.records))
    names = column_names(written)[0]
    header = header_line(names, dialect.separator)
    if dialect.quote != '"':
        header = dialect.separator.join(names).encode() + b"\n"

    start = sum(map(len, lines[:above])) or len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
    spans, is_known = [], bool(asked.encoding) or not head.isascii()
    while block := _records_from(file, start, size, dialect):
        if not is_known and (is_known := not block.isascii()):
            decoded = decode(block, None)
            found = found.changed(encoding=decoded.encoding)
            source = replace(source, account=(decoded.title, *source.account[1:]))
            source = replace(source, doubts=(*source.doubts, *decoded.doubts))
        spans.append((start, start := start + len(block)))
    pieces: list[InputSplit] = [LineRange(whole.path, found, *span, header) for span in spans]
    source = without_cells(replace(source, resolved=found))
    return replace(whole, pieces=pieces, source=source, written=written)


def _records_from(file: BinaryIO, start: int, size: int, dialect: Dialect) -> bytes:
    """Read about `size` bytes, up to the end of a record."""
    while True:
        file.seek(start)
        if len(block := file.read(size)) < size:
            return block
        end = _last_line_end(block, len(block) - 1)
        # No cell is this long, so a quote that is still open is a stray one.
        if size > 2 * LONGEST_CELL and not _last_record_end(block, end, dialect):
            return block[: end or None]
        if end := _last_record_end(block, end, dialect):
            return block[:end]
        size *= 2


def _last_record_end(block: bytes, end: int, dialect: Dialect) -> int:
    """Step back from a line's end for as long as it lies inside quotes."""
    if dialect.quote is None or dialect.quote.encode() not in block:
        return end
    inside = r"(?:[^Q]++|QQ)*+"
    closed = rf"(?:[^Q]++|Q{inside}Q(?= *+[E])|(?<=[^E])(?<![E] )Q|Q(?!{inside}\Z))*+"
    ends_of_cells = rf"\x{ord(dialect.separator):02x}\r\n"
    pattern = re.compile(closed.replace("E", ends_of_cells).replace("Q", dialect.quote).encode())
    while end and (match := pattern.match(block, 0, end)) and match.end() < end:
        end = _last_line_end(block, match.end())
    return end


def _last_line_end(block: bytes, before: int) -> int:
    end = max(block.rfind(b"\n", 0, before), block.rfind(b"\r", 0, before)) + 1
    return end + (end > 0 and block[end - 1 : end + 1] == b"\r\n")
