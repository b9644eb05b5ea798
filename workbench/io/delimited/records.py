"""CSV parsing that keeps ragged records: Python's parser for the head, and Arrow's for all."""

import csv
import io
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from workbench import progress
from workbench.io import limits
from workbench.io.header_detection import HEAD_ROWS
from workbench.table.arrays import Chunks, Ints, take_rows

HEAD_BYTES = 1_000_000
_SMALLEST_BLOCK = 2_000_000  # bytes

csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.LONGEST_CELL))


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'


@dataclass(frozen=True)
class Head:
    """The first records of a text."""

    records: list[list[str]]
    # The offset at which each record starts, followed by the end of the last one.
    offsets: list[int]


@dataclass(frozen=True)
class ParsedRecords:
    """Records as columns. Short ones are padded, and the extra cells of long ones are `surplus`."""

    columns: list[Chunks]
    surplus: Chunks
    widths: Ints

    def part(self, start: int, count: int | None) -> "ParsedRecords":
        rows = slice(start, None if count is None else start + count)
        return ParsedRecords(
            [cells[rows] for cells in self.columns], self.surplus[rows], self.widths[rows]
        )


def commonest_width(records: list[list[str]]) -> int:
    """Return the commonest number of cells among the records that have more than one."""
    widths = Counter(len(record) for record in records if len(record) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def read_head(text: bytes, dialect: Dialect, count: int = HEAD_ROWS) -> Head:
    size = HEAD_BYTES * max(1, count // HEAD_ROWS)
    lines = text[:size].splitlines(keepends=True)
    if len(lines) <= 3:
        lines = text[: (size := limits.LONGEST_CELL)].splitlines(keepends=True)
    if len(text) > size:
        lines.pop()
        if not lines:
            raise limits.cell_too_long()
    reader = csv.reader(
        map(bytes.decode, lines),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
    )
    head, read = Head([], [0]), 0
    for record in itertools.islice(reader, count):
        head.records.append(record)
        head.offsets.append(head.offsets[-1] + sum(map(len, lines[read : reader.line_num])))
        read = reader.line_num
    return head


def read_records(text: memoryview, dialect: Dialect, width: int, usual_width: int) -> ParsedRecords:
    """Parse all records into `width` columns. An empty line is a record of empty cells."""
    limits.check_shape(0, max(width, usual_width))
    odd_numbers: dict[int, list[int]] = defaultdict(list)
    odd_texts: dict[int, list[str]] = defaultdict(list)

    def set_aside(record: pyarrow.csv.InvalidRow) -> str:
        odd_numbers[record.actual_columns].append(record.number - 1)
        odd_texts[record.actual_columns].append(record.text)
        return "skip"

    try:
        usual = _parse(text, dialect, usual_width)
    except pa.ArrowInvalid:
        progress.report()
        # Arrow knows where a ragged record stands only when it reads on one thread.
        usual = _parse_in_order(text, dialect, usual_width, set_aside)
    count = len(usual) + sum(map(len, odd_numbers.values()))
    limits.check_shape(count, width)
    widths = np.full(count, usual_width, np.int32)
    order = np.full(count, -1)
    blocks, placed = [_fitted(usual.columns, width, dialect)], len(usual)
    for odd_width, numbers in progress.track(odd_numbers.items()):
        limits.check_shape(0, odd_width)
        block = _parse_in_order("\n".join(odd_texts[odd_width]).encode(), dialect, odd_width)
        blocks.append(_fitted(block.columns, width, dialect))
        widths[numbers] = odd_width
        order[numbers] = placed + np.arange(len(numbers))
        placed += len(numbers)
    order[order < 0] = np.arange(len(usual))
    stacked = [
        pa.chunked_array([chunk for part in parts for chunk in part.chunks], pa.string())
        for parts in zip(*blocks, strict=True)
    ]
    *columns, surplus = take_rows(stacked, order)
    return ParsedRecords(columns, surplus, widths)


def _fitted(cells: Sequence[Chunks], width: int, dialect: Dialect) -> list[Chunks]:
    """Pad or cut to `width` columns, and add one more that holds whatever was cut."""
    if len(cells) <= width:
        empty = pa.chunked_array([pa.repeat("", len(cells[0]))])
        return [*cells, *[empty] * (width + 1 - len(cells))]
    surplus = pc.binary_join_element_wise(*cells[width:], dialect.separator)
    return [*cells[:width], pc.utf8_rtrim(surplus, dialect.separator)]


def _parse_in_order(
    text: memoryview | bytes, dialect: Dialect, width: int, on_ragged: object = None
) -> pa.Table:
    try:
        return _parse(text, dialect, width, on_ragged, threaded=False)
    except pa.ArrowInvalid as error:
        # With ragged records set aside, all that Arrow refuses is one that outgrows its blocks.
        raise limits.cell_too_long() from error


def _parse(
    text: memoryview | bytes,
    dialect: Dialect,
    width: int,
    on_ragged: object = None,
    threaded: bool = True,
) -> pa.Table:
    names = list(map(str, range(width)))
    # Each block makes a chunk of every column, so a wide table needs large blocks.
    block_size = max(_SMALLEST_BLOCK, 8_000 * width) if threaded else limits.LONGEST_CELL
    return pyarrow.csv.read_csv(
        CsvBlocks(text),
        pyarrow.csv.ReadOptions(use_threads=threaded, block_size=block_size, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=dialect.quote or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.string()),
            # In a single column, only "" tells an empty cell from an empty line.
            strings_can_be_null=width == 1,
            quoted_strings_can_be_null=False,
            null_values=[""],
        ),
    )


class CsvBlocks(io.RawIOBase):
    """A zero-copy stream whose blocks never separate a CR from its LF.

    Arrow drops an LF that starts a block after a CR, even inside a quoted cell.
    """

    def __init__(self, text: memoryview | bytes) -> None:
        self._rest = memoryview(text)

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> memoryview:
        if size < 0:
            size = len(self._rest)
        elif size > 1 and bytes(self._rest[size - 1 : size + 1]) == b"\r\n":
            size -= 1
        block, self._rest = self._rest[:size], self._rest[size:]
        return block
