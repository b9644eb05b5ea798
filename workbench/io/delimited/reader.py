"""Reading CSV and other delimited text."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io.decoding import line_number
from workbench.io.delimited.dialect import sniff_separator
from workbench.io.delimited.fixed_width import is_fixed_width, read_fixed_width
from workbench.io.delimited.quotes import QuoteRepair, repair_quotes
from workbench.io.delimited.records import (
    Dialect,
    ParsedRecords,
    commonest_width,
    read_head,
    read_records,
)
from workbench.io.header_detection import HEAD_ROWS, Layout
from workbench.io.header_rows import find_header
from workbench.io.json.reader import looks_like_json, read_json
from workbench.io.non_records import remark, with_row_remarks
from workbench.io.options import SEPARATOR_NAMES, Quote
from workbench.io.raw_grid import NamedColumns, blank, blank_rows, tidy_grid, with_descriptions
from workbench.io.reader_registry import RawFile, reader
from workbench.io.source import Source
from workbench.io.table_builder import table_within_limits
from workbench.io.table_regions import choose_table, for_the_search, rows_to_read
from workbench.io.text_grid import read_tables
from workbench.io.web_pages import looks_like_html, read_web_page
from workbench.table.arrays import Ints, among, may_hold, to_mask
from workbench.table.remarks import Remark
from workbench.table.table import Table
from workbench.wording import counted, quoted

SURPLUS = "surplus"

_QUOTES: dict[Quote, str | None] = {"double": '"', "single": "'", "none": None}
# Stands in for the separator of a single column. Text has no use for this control character.
_NO_SEPARATOR = "\x1f"
_LINE_END = re.compile(rb"\r\n|\r|\n")
_SEP_LINE = re.compile(rb'(?i)"?sep=([^\r\n"\0\x80-\xff])"?[,;\t]*(?:\r\n|\r|\n)')
_NOT_A_TABLE = {
    rb"%PDF-": "it is a PDF document, not a table.",
    rb"(?i)\s*(<!doctype|<\?xml|mime-version:)": (
        "it is XML or a web archive. Open it in a spreadsheet, and save it as xlsx or CSV."
    ),
}
_OPTIONS = (
    *("encoding", "separator", "quote", "table", "header", "header_row", "header_rows"),
    *("fixed_width", "column_starts", "empty_rows", "decimal"),
)


@reader("text", ".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".prn", options=_OPTIONS)
def read_delimited(file: RawFile) -> Source:
    """Read whatever no other reader claims. Once it is decoded, it may prove to be JSON or HTML."""
    decoded, asked, most = file.decoded, file.options, file.most_rows
    if looks_like_json(decoded.utf8) and not asked.separator:
        return read_json(file)
    if looks_like_html(decoded.utf8) and not asked.separator:
        return read_web_page(file)
    _refuse_other_text(decoded.utf8)
    above, text, declared = _cut_above_start(decoded.utf8, asked.header_row)
    quote = _QUOTES[asked.quote or "double"]
    given = asked.separator or declared
    separator, rival = (given, None) if given else sniff_separator(text, quote)
    is_fixed = asked.fixed_width if asked.fixed_width is not None else asked.column_starts
    if is_fixed or (is_fixed is None and not given and is_fixed_width(text, separator, file.name)):
        return read_fixed_width(file)
    dialect = Dialect(separator or _NO_SEPARATOR, quote)
    if dialect.separator == quote:
        raise WorkbenchError("the separator and the quote must differ.")
    if (needed := rows_to_read(most, asked)) is not None:
        text = text[: read_head(text, dialect, needed + HEAD_ROWS).offsets[-1]]
    mended = repair_quotes(text, dialect, first_line=line_number(above))
    head = read_head(mended.text, dialect)
    if not any(cell.strip() for record in head.records for cell in record):
        raise WorkbenchError("it has no values" + (" from that line on." if above else "."))
    layout = find_header(head.records, for_the_search(asked), 0 if asked.header_row else None)
    offset = head.offsets[layout.start]
    first = layout.names if layout.header else head.records[layout.start]
    usual_width = commonest_width(head.records[layout.start :])
    width = max(1, len(first)) if layout.header else max(len(first), usual_width)

    with progress.part(0, 0.4):
        records = read_records(memoryview(mended.text)[offset:], dialect, width, usual_width)
    records = records.part(layout.height, None)
    body = [*records.columns, records.surplus]
    upper = head.records[: layout.start + layout.height]
    if asked.chooses_table or (separator and choose_table(upper, body, layout, asked).labels):
        # Another table may be wider than this one, so the text is cut into cells anew.
        whole = memoryview(b"\n" * (line_number(above) - 1) + mended.text)
        widest = max([int(records.widths.max(initial=1)), *map(len, upper)])
        every = read_records(whole, dialect, widest, usual_width).columns
        source = read_tables(file, [cells.fill_null("") for cells in every], "line")
    else:
        start = line_number(above + mended.text[:offset])
        titles = [line.decode() for line in above.splitlines()[bool(declared) :] if line.strip()]
        layout = replace(layout, titles=(*titles, *layout.titles))
        gaps = max(0, start - 1 - bool(declared) - len(layout.titles))
        source = _read_table(file, records.part(0, most), layout, dialect, mended, start, gaps)

    ending = _LINE_END.search(mended.text, max(offset, head.offsets[layout.start + 1] - 2))
    separation = _separated_by(separator) + (", as line 1 says" if declared else "")
    rivalry = [_rivalry(separator, rival)] if rival else []
    return replace(
        source,
        kind="text",
        resolved=source.resolved.changed(
            encoding=decoded.encoding, separator=separator, quote=asked.quote or "double"
        ),
        account=(decoded.title, separation, *mended.account, *source.account),
        doubts=(*decoded.doubts, *rivalry, *mended.doubts, *source.doubts),
        line_ending="\r\n" if ending and ending[0] == b"\r\n" else "\n",
    )


def _read_table(
    file: RawFile,
    records: ParsedRecords,
    layout: Layout,
    dialect: Dialect,
    mended: QuoteRepair,
    start: int,
    empty_above: int,
) -> Source:
    """Build the table of a text that holds only one, which starts on the line `start`."""
    asked = file.options
    if asked.empty_rows:
        empty = np.zeros(len(records.widths), bool)
    elif len(records.columns) == 1 and dialect.separator == _NO_SEPARATOR:
        empty = to_mask(records.columns[0].is_null())
    else:
        empty = blank_rows([*records.columns, records.surplus])
    cells = [column.fill_null("") if column.null_count else column for column in records.columns]
    grid = tidy_grid(layout.names if layout.header else None, cells, empty)
    columns = dict(grid.columns)
    if not blank(records.surplus).all():
        names = (SURPLUS + "_" * count for count in itertools.count())
        columns[next(n for n in names if n not in columns)] = records.surplus.take(grid.rows)
    with progress.part(0.4, 1):
        # Where commas do not separate cells, the comma of 1,234 may be a decimal mark.
        decimal = asked.decimal or ("." if dialect.separator == "," else None)
        table = table_within_limits(columns, decimal)
    remarks = (
        *_ragged_row_remarks(table, grid, records),
        *_quoting_remarks(table, grid, dialect, mended.unclosed),
    )
    ends = [len(table)] if file.most_rows is None else []
    table = with_row_remarks(replace(table, remarks=remarks), grid.rows, ends, decimal)
    account = layout.account("line", start)
    if empty_lines := int(empty.sum()) + empty_above:
        account.append(f"{counted(empty_lines, 'empty line')} skipped")
    return Source(
        with_descriptions(table, grid.described(layout.descriptions)),
        file.name,
        resolved=layout.options(asked, start),
        account=(*account, *grid.account),
        doubts=layout.doubts,
        titles=layout.titles,
    )


def _refuse_other_text(text: bytes) -> None:
    for pattern, fault in _NOT_A_TABLE.items():
        if re.match(pattern, text[:1_000]):
            raise WorkbenchError(fault)
    start = text[:10_000]
    if len(re.findall(rb"[\x00\x02-\x08\x0e-\x19]", start)) > max(2, len(start) / 2):
        raise WorkbenchError("it is a binary file, not a table.")


def _cut_above_start(text: bytes, header_row: int | None) -> tuple[bytes, bytes, str | None]:
    """Return the lines above the table, the rest, and the separator of any `sep=` line."""
    declared = _SEP_LINE.match(text)
    offset = declared.end() if declared else 0
    if header_row and header_row > 1:
        end = next(itertools.islice(_LINE_END.finditer(text), header_row - 2, None), None)
        if end is None or end.end() == len(text):
            raise WorkbenchError(f"it has no line {header_row:,}.")
        offset = end.end()
    return text[:offset], text[offset:], declared[1].decode() if declared else None


def _separated_by(separator: str | None) -> str:
    if separator is None:
        return "a single column"
    name = SEPARATOR_NAMES.get(separator)
    return f"separated by {name + 's' if name else quoted(separator)}"


def _rivalry(separator: str | None, rival: str) -> str:
    return (
        f"It was read as {_separated_by(separator)}, but could also be "
        f"{_separated_by(rival)}. If so, choose that separator."
    )


def _ragged_row_remarks(
    table: Table, grid: NamedColumns, records: ParsedRecords
) -> Iterator[Remark]:
    widths = records.widths[grid.rows]
    if grid.places:
        last = table.columns[len(grid.places) - 1]
        short = np.flatnonzero(widths <= grid.places[-1])
        yield from remark("short_row", table, last, short, widths[short])
        # Where the last cell is empty, a separator too many shifts cells and leaves no surplus.
        wide = (widths > len(records.columns)) & blank(records.surplus)[grid.rows]
        if 0 < wide.sum() <= 0.1 * len(table):
            yield from remark("extra_separator", table, last, np.flatnonzero(wide & ~last.missing))
    if len(table.columns) > len(grid.places):
        long = np.flatnonzero(~blank(records.surplus)[grid.rows])
        yield from remark("long_row", table, table.columns[-1], long, widths[long])


def _quoting_remarks(
    table: Table, grid: NamedColumns, dialect: Dialect, unclosed: tuple[str, ...]
) -> Iterator[Remark]:
    per_row = len(grid.places) - 1
    for column in table.columns:
        if unclosed:
            rows = column.rows_with(among(column.distinct, unclosed))
            yield from remark("unclosed_quote", table, column, rows)
        if per_row < 1 or not may_hold(column.distinct, b"\r\n"):
            continue
        breaks: Ints = pc.count_substring_regex(column.distinct, r"[\r\n]+[^\r\n]").to_numpy()
        marks: Ints = pc.count_substring(column.distinct, dialect.separator).to_numpy()
        # The quote may close in another column than it opened in, so the last row that it swallows
        # may be incomplete.
        whole_rows = np.where((breaks > 1) & (per_row > 2), breaks - 1, breaks)
        holds_rows = (breaks > 0) & (marks >= whole_rows * per_row)
        # In a column of addresses or remarks, line breaks and commas are nothing odd.
        is_rare = column.counts[breaks > 0].sum() <= max(1, 0.02 * len(table))
        rows = column.rows_with(holds_rows & (is_rare | (breaks > 5) & (per_row > 2)))
        yield from remark("swallowed_rows", table, column, rows)
