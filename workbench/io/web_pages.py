"""Reading the tables of a web page, which many programs save under the name of a workbook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

import pyarrow as pa

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.merged_cells import merges_of
from workbench.io.options import ALL_TABLES
from workbench.io.reader_registry import RawFile, reader
from workbench.io.source import Source
from workbench.io.table_regions import Region, TableChoice
from workbench.io.text_grid import read_grid, with_choice

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_START = re.compile(
    rb"(?is)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*"
    rb"<(!doctype html|(html|head|meta|link|title|style|script|body|div|table|form|h\d|p)[\s>])"
)
_CHARSET = re.compile(rb"""(?i)<meta[^>]+charset=["']?([\w-]+)""")
# A page's tree takes this many times the memory of its text, on top of what any file takes.
_TREE_SIZE = 10
# A browser collapses these, and leaves the no-break space.
_SPACES = re.compile(r"[ \t\r\n\f]+")
# It marks a line break in a cell while the spaces are collapsed. A page has no use for it.
_BREAK = "\x1e"
_OPTIONS = ("encoding", "table", "header", "header_row", "header_rows", "merged", "empty_rows")


def looks_like_html(text: bytes) -> bool:
    """A CSV file may start with markup too, so the page must have a table or say what it is."""
    start = _START.match(text[:10_000])
    return bool(start and re.search(rb"(?i)<(table|html|!doctype)\b", text))


@reader("web_page", ".html", ".htm", options=(*_OPTIONS, "decimal"))
def read_web_page(file: RawFile) -> Source:
    """Nothing in the page is run or fetched."""
    from selectolax.lexbor import LexborHTMLParser

    asked, decoded = file.options, _with_declared_encoding(file).decoded
    limits.check_size(len(decoded.utf8) * _TREE_SIZE)
    page = LexborHTMLParser(decoded.utf8)
    page.strip_tags(["script", "style", "template"])
    tables = [table for table in page.css("table") if _holds_data(table)]
    if not tables:
        raise WorkbenchError("it is a web page that holds no table.")
    for node in page.css("table br, table p + p, table div + div, table li + li, table table tr"):
        node.insert_before(_BREAK)
    for node in page.css("table table td + td"):
        node.insert_before(" ")
    regions = [_region(table, number) for number, table in enumerate(tables)]
    # A page's first table is often its banner.
    largest = max(regions, key=lambda region: len(region.rows) * len(region.columns))
    wanted = None if asked.table == ALL_TABLES else asked.table
    choice = TableChoice.among(regions, wanted, largest)
    chosen = tables if asked.table == ALL_TABLES else [tables[choice.chosen.start]]
    if asked.table == ALL_TABLES:
        choice = TableChoice([largest], largest)
    with progress.part(0, 0.7):
        rows, merges = _cells([row for table in chosen for row in _rows(table)])
    columns = [pa.chunked_array([cells], pa.string()) for cells in zip_longest(*rows, fillvalue="")]
    with progress.part(0.7, 1):
        source = read_grid(file, columns, "row", merges=merges_of(merges))
    source = with_choice(source, choice, asked, "The page")
    return replace(
        source,
        kind="web_page",
        resolved=source.resolved.changed(encoding=decoded.encoding),
        account=("a web page", decoded.title, *source.account),
        doubts=(*decoded.doubts, *source.doubts),
    )


def _with_declared_encoding(file: RawFile) -> RawFile:
    """Obey the page's own `charset`, unless its bytes are plainly Unicode or do not fit it."""
    declared = _CHARSET.search(file.data[:10_000])
    if declared and not file.options.encoding and not file.decoded.encoding.startswith("utf"):
        # Browsers read Latin-1 as its Windows superset, and pages rely on that.
        name = re.sub(r"(?i)^(iso-8859-1|latin1)$", "cp1252", declared[1].decode())
        try:
            file.data.decode(name)
        except (LookupError, ValueError):
            return file
        return replace(file, options=file.options.changed(encoding=name))
    return file


def _holds_data(table: LexborNode) -> bool:
    """Whether a table has text of its own, and does not just lay out other tables."""
    if not (size := len(table.text(strip=True))):
        return False
    inner = [
        len(each.text(strip=True)) for each in table.css("table") if each.mem_id != table.mem_id
    ]
    return any(_rows(table)) and 2 * max(inner, default=0) < size


def _rows(table: LexborNode) -> Iterator[LexborNode]:
    """Yield the rows as a browser shows them, with the foot last wherever it is written."""
    sections = list(table.iter())
    for tag in ("thead", "tbody", "tfoot"):
        for section in (section for section in sections if section.tag == tag):
            yield from (row for row in section.iter() if row.tag == "tr")


def _region(table: LexborNode, number: int) -> Region:
    head, _ = _cells(list(islice(_rows(table), 5)))
    names = max(head, key=lambda row: sum(map(bool, row)))
    caption = next((_text(node) for node in table.iter() if node.tag == "caption"), "")
    rows = range(sum(1 for _ in _rows(table)))
    return Region(rows, range(len(names)), number, tuple(names), caption)


def _cells(rows: list[LexborNode]) -> tuple[list[list[str]], list[tuple[int, int, int, int]]]:
    """Place each cell's text in a grid. Also return the blocks that spanning cells cover."""
    grid, merges = [], []
    # For each column that a cell from above covers, the row in which it is free again.
    covered: dict[int, int] = {}
    for number, row in enumerate(rows):
        if not number % 1_000:
            progress.report(number / len(rows))
        cells: list[str] = []
        for cell in row.iter():
            if cell.tag not in ("td", "th"):
                continue
            while covered and covered.get(len(cells), 0) > number:
                cells.append("")
            cells.append(_text(cell))
            spans = cell.attributes
            if "rowspan" in spans or "colspan" in spans:
                left, bottom = len(cells) - 1, number + _span(spans.get("rowspan"))
                cells += [""] * (_span(spans.get("colspan")) - 1)
                limits.check_shape(len(rows), len(cells))
                merges.append((number, left, bottom, len(cells)))
                covered |= dict.fromkeys(range(left, len(cells)), bottom)
        grid.append(cells)
    limits.check_shape(len(rows), max(map(len, grid), default=0))
    return grid, [block for block in merges if (block[2] - block[0]) * (block[3] - block[1]) > 1]


def _span(written: str | None) -> int:
    digits = re.match(r"\s*([0-9]{1,5})", written or "")
    return max(1, int(digits[1])) if digits else 1


def _text(cell: LexborNode) -> str:
    text = cell.text()
    if text.isalnum():
        return text
    text = _SPACES.sub(" ", text)
    if _BREAK in text:
        text = "\n".join(line.strip(" ") for line in text.split(_BREAK)).strip("\n")
    # A no-break space alone is how a page writes an empty cell.
    return "" if text.isspace() else text.strip(" ")
