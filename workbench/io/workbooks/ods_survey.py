"""Scanning an ods file for number formats, formulas and hidden cells."""

import datetime as dt
import re
from collections.abc import Iterator
from functools import cache
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from workbench.io import limits
from workbench.io.workbooks.number_formats import GENERAL
from workbench.io.workbooks.row_layouts import MAX_LAYOUTS, xml_rows
from workbench.io.workbooks.survey import MEMORY_PER_CELL, PasswordError, Survey

_OFFICE, _TABLE, _STYLE, _NUMBER = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "style", "datastyle")
)
_NUMBER_STYLES = {f"{_NUMBER}{kind}-style" for kind in ("number", "currency", "percentage", "text")}
_NUMBER_TYPES = ("float", "currency", "percentage")
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M(\d+\.?\d*)S")


def _is_encrypted(archive: ZipFile) -> bool:
    name = "META-INF/manifest.xml"
    return name in archive.namelist() and (
        ElementTree.fromstring(archive.read(name)).find(".//{*}encryption-data") is not None
    )


def survey_ods(archive: ZipFile) -> dict[str, Survey]:
    if _is_encrypted(archive):
        raise PasswordError
    styles, surveys = _Styles(), {}
    if "styles.xml" in archive.namelist():
        for element in ElementTree.fromstring(archive.read("styles.xml")).iter():
            styles.add(element)
    parser: ElementTree.XMLPullParser[Element] = ElementTree.XMLPullParser(("start", "end"))
    sheet, is_between_rows = _SheetScanner(styles), False
    with archive.open("content.xml") as part:
        for xml, layout in xml_rows(part, varying=(b"value", b":formula")):
            if is_between_rows and sheet.add_twin(layout):
                continue
            parser.feed(xml)
            events: list[Any] = list(parser.read_events())
            ended = [element for event, element in events if event == "end"]
            is_between_rows = bool(ended) and ended[-1].tag == f"{_TABLE}table-row"
            # Only XML that holds exactly one row can stand for the rows with the same layout.
            is_one_row = is_between_rows and events[0] == ("start", ended[-1])
            for element in ended:
                if element.tag == f"{_TABLE}table-row":
                    sheet.add_rows(element, layout if is_one_row else b"")
                    element.clear()
                elif element.tag == f"{_TABLE}table-column":
                    sheet.add_columns(element)
                elif element.tag == f"{_TABLE}table":
                    surveys[element.get(f"{_TABLE}name", "")] = sheet.survey
                    sheet = _SheetScanner(styles)
                else:
                    styles.add(element)
    parser.close()
    return surveys


class _Styles:
    """Cell styles, with their number formats translated to Excel's format codes."""

    def __init__(self) -> None:
        self._cell_styles: dict[str | None, Element] = {}
        self._number_styles: dict[str | None, Element] = {}
        self._elapsed_styles: set[str | None] = set()
        self.code = cache(self._code)

    def add(self, element: Element) -> None:
        if element.tag in _NUMBER_STYLES:
            self._number_styles[element.get(f"{_STYLE}name")] = element
        elif element.get(f"{_NUMBER}truncate-on-overflow") == "false":
            self._elapsed_styles.add(element.get(f"{_STYLE}name"))
        elif element.tag == f"{_STYLE}style" and element.get(f"{_STYLE}family") == "table-cell":
            self._cell_styles[element.get(f"{_STYLE}name")] = element

    def is_elapsed(self, name: str | None) -> bool:
        """Whether a cell style shows how long something took, and not a time of day."""
        style = self._cell_styles.get(name)
        return style is not None and style.get(f"{_STYLE}data-style-name") in self._elapsed_styles

    def _code(self, name: str | None, kind: str, currency: str | None) -> str:
        """Return a style's format code. Without one, the cell's type may imply percent or money."""
        unvisited = dict(self._cell_styles)
        while (style := unvisited.pop(name, None)) is not None:
            if (own := self._number_styles.get(style.get(f"{_STYLE}data-style-name"))) is not None:
                if (code := ";".join(self._sections(own))) != GENERAL:
                    return code
                break
            name = style.get(f"{_STYLE}parent-style-name")
        if kind == "percentage":
            return "0.00%"
        return f"#,##0.00 [${currency}]" if currency else GENERAL

    def _sections(self, style: Element) -> Iterator[str]:
        for link in style.iterfind(f"{_STYLE}map"):
            other = self._number_styles.get(link.get(f"{_STYLE}apply-style-name"))
            condition = link.get(f"{_STYLE}condition", "").removeprefix("value()")
            if other is not None:
                is_usual = condition in (">0", ">=0", "<0", "=0")
                bracket = "" if is_usual else f"[{condition.replace('!=', '<>')}]"
                yield bracket + _format_code(other)
        yield _format_code(style)


def _format_code(style: Element) -> str:
    code = ""
    for part in style:
        text = part.text or ""
        if part.tag == f"{_NUMBER}currency-symbol":
            code += f"[${text}]" if text else ""
        elif part.tag == f"{_NUMBER}text":
            is_percent = style.tag == f"{_NUMBER}percentage-style"
            code += "%".join(map(_literal, text.split("%"))) if is_percent else _literal(text)
        elif part.tag == f"{_NUMBER}text-content":
            code += "@"
        elif part.tag == f"{_NUMBER}number":
            code += _digits(part)
        elif part.tag in (f"{_NUMBER}scientific-number", f"{_NUMBER}fraction"):
            code += GENERAL
    return code


def _digits(number: Element) -> str:
    least = min(30, int(number.get(f"{_NUMBER}min-integer-digits", 0)))
    decimals = number.get(f"{_NUMBER}decimal-places")
    if decimals is None and least < 2:
        return GENERAL
    inside = {min(30, int(t.get(f"{_NUMBER}position", 0))): t.text or "" for t in number}
    is_grouped = number.get(f"{_NUMBER}grouping") == "true"
    code = "".join(
        ("0" if place < least else "#")
        + "," * (is_grouped and place == 3)
        + _literal(inside.get(place, ""))
        for place in reversed(range(max(1, least, 4 * is_grouped, max(inside, default=0) + 1)))
    )
    fraction = "0" * min(30, int(decimals or 0))
    thousands = number.get(f"{_NUMBER}display-factor", "").count("000")
    return code + (fraction and f".{fraction}") + "," * thousands


def _literal(text: str) -> str:
    return '"{}"'.format(text.replace('"', '"\\""')) if text else ""


class _SheetScanner:
    def __init__(self, styles: _Styles) -> None:
        self.survey, self._styles = Survey(), styles
        self._height = 0
        self._column_styles: list[str | None] = []
        # The first row that had each layout.
        self._firsts: dict[bytes, int] = {}

    def add_twin(self, layout: bytes) -> bool:
        """Add a row like an earlier one, if there was one with this layout."""
        if layout not in self._firsts:
            return False
        self.survey.add_twin(self._height, self._firsts[layout])
        self._height += 1
        return True

    def add_columns(self, element: Element) -> None:
        columns = _repeated(element, "columns", len(self._column_styles))
        if element.get(f"{_TABLE}visibility", "visible") != "visible":
            self.survey.hidden_columns.append(columns)
        style = element.get(f"{_TABLE}default-cell-style-name")
        self._column_styles += [style] * len(columns[: limits.MAX_COLUMNS - columns.start])

    def add_rows(self, element: Element, layout: bytes) -> None:
        rows, columns, is_filled = _repeated(element, "rows", self._height), range(0), False
        self._height = rows.stop
        if element.get(f"{_TABLE}visibility", "visible") != "visible":
            self.survey.hidden_rows.append(rows)
            layout = b""
        for cell in element:
            columns = _repeated(cell, "columns", columns.stop)
            kind, is_formula = cell.get(f"{_OFFICE}value-type"), f"{_TABLE}formula" in cell.attrib
            if not (kind or is_formula):
                continue
            is_filled = True
            tall, wide = (
                int(cell.get(f"{_TABLE}number-{n}-spanned", 1)) for n in ("rows", "columns")
            )
            if tall * wide > 1:
                top, left, layout = rows.start, columns.start, b""
                self.survey.merges.append((top, left, top + tall, left + wide))
            if len(rows) > 1 or len(columns) > 1:
                limits.check_shape(len(rows), columns.stop, MEMORY_PER_CELL)
            for column in columns:
                style, code = self._style(cell, column), ""
                if kind in _NUMBER_TYPES:
                    code = self._styles.code(style, kind, cell.get(f"{_OFFICE}currency"))
                elif kind == "time":
                    span, layout = self._duration(cell, style), b""
                    for row in rows if span is not None else ():
                        self.survey.corrections[row][column] = span
                # A formula that gives empty text has no type either, but it has a paragraph.
                self.survey.add(rows[0], column, code, not (kind or len(cell)))
        for row in rows[1:] if is_filled else ():
            self.survey.add_twin(row, rows[0])
        if layout and is_filled and len(rows) == 1 and len(self._firsts) < MAX_LAYOUTS:
            self._firsts[layout] = rows[0]

    def _style(self, cell: Element, column: int) -> str | None:
        style = cell.get(f"{_TABLE}style-name")
        if style is None and column < len(self._column_styles):
            style = self._column_styles[column]
        return style

    def _duration(self, cell: Element, style: str | None) -> dt.timedelta | None:
        """Read a duration. calamine knows only times of day, and gives others as PT30H00M00S."""
        if not (match := _DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
            return None
        span = dt.timedelta(hours=int(match[2]), minutes=int(match[3]), seconds=float(match[4]))
        if match[1]:
            return -span
        return span if span.days or self._styles.is_elapsed(style) else None


def _repeated(element: Element, what: str, first: int) -> range:
    return range(first, first + max(1, int(element.get(f"{_TABLE}number-{what}-repeated", 1))))
