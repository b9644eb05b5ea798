"""Surveying the sheets of an xlsx file."""

from collections.abc import Iterator
from itertools import product
from string import digits
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

import numpy as np

from workbench import progress
from workbench.files.workbooks.number_formats import BUILT_IN, GENERAL
from workbench.files.workbooks.package import linked_parts, part_names
from workbench.files.workbooks.survey import Survey, column_index

_BYTES_AT_ONCE = 250_000
_MOST_LAYOUTS = 20_000
_TRUE = ("1", "true")
# A float holds every whole number of fewer digits.
_LONG_NUMBER = 16


class XlsxSurveyor:
    def __init__(self, archive: ZipFile, book_part: str) -> None:
        self._archive = archive
        book = ElementTree.fromstring(archive.read(book_part))
        parts = linked_parts(archive, book_part)
        self._sheets = {
            sheet.get("name"): parts[link][1]
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and link in parts
        }
        self._is_1904 = any(e.get("date1904") in _TRUE for e in book.iterfind("{*}workbookPr"))
        # This is how a program that cannot calculate asks the spreadsheet to do so.
        self.awaits_calculation = any(
            e.get("fullCalcOnLoad") in _TRUE or e.get("calcOnSave", "1") not in _TRUE
            for e in book.iterfind("{*}calcPr")
        )
        styles = part_names(archive).get("xl/styles.xml")
        self._codes = _format_codes(archive.read(styles)) if styles else {}

    def survey(self, title: str, every_row: bool = False) -> Survey:
        """Of rows that are laid out alike, only the first is parsed, or a large sheet would take
        twice as long to open. That misses early dates, so `every_row` turns it off."""
        # Only this calendar has negative times, and nothing else would give those away.
        every_row |= self._is_1904
        sheet = _SheetParser(Survey(self._is_1904), self._codes)
        with self._archive.open(self._sheets[title]) as part:
            while xml := part.read(_BYTES_AT_ONCE):
                progress.report()
                for piece, layout in [(xml, b"")] if every_row else _rows(xml):
                    sheet.feed(piece, layout)
        return sheet.close()


def _format_codes(xml: bytes) -> dict[str, str]:
    """The format code of each cell style, by the number that cells give it."""
    styles = ElementTree.fromstring(xml)
    codes = {str(number): code for number, code in BUILT_IN.items()} | {
        each.get("numFmtId", ""): each.get("formatCode") or GENERAL
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return {
        str(number): codes.get(style.get("numFmtId", ""), GENERAL)
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    }


class _SheetParser:
    def __init__(self, survey: Survey, codes: dict[str, str]) -> None:
        self._survey, self._codes = survey, codes
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._text: list[str] = []
        self._parser.CharacterDataHandler = self._text.append
        self._row = self._column = -1
        self._cell: dict[str, str] = {}
        self._is_in_row = self._is_filled = self._is_formula = False
        # The cells that an array formula fills, of which only the first holds the formula.
        self._spilled: set[tuple[int, int]] = set()
        # The first row that had each layout, and whether the present row could stand for others.
        self._firsts: dict[bytes, int] = {}
        self._is_typical = False

    def feed(self, xml: bytes, layout: bytes) -> None:
        """`layout` is empty unless the XML runs from the end of one row to the end of another."""
        row = self._row + 1
        is_next = not (self._is_in_row or self._spilled) and b'r="%d"' % (row + 1) in xml
        if is_next and layout in self._firsts:
            self._row = row
            self._survey.add_twin(row, self._firsts[layout])
            return
        self._is_typical = is_next and bool(layout) and len(self._firsts) < _MOST_LAYOUTS
        self._parser.Parse(xml)
        if self._is_typical and self._row == row and not self._is_in_row:
            self._firsts[layout] = row

    def close(self) -> Survey:
        self._parser.Parse(b"", True)
        return self._survey

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if name == "c":
            self._cell, self._is_filled, self._is_formula = attributes, False, False
            address = attributes.get("r")
            self._column = column_index(address.rstrip(digits)) if address else self._column + 1
        elif name in ("v", "is"):
            self._is_filled = True
            self._text.clear()
        elif name == "f":
            self._is_filled = self._is_formula = True
            if attributes.get("t") == "array" and self._is_in_row:
                self._spill(attributes.get("ref", ""))
        elif name == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            self._is_in_row = True
            if attributes.get("hidden") in _TRUE:
                self._survey.hidden_rows.append(range(self._row, self._row + 1))
                self._is_typical = False
        elif name == "col" and attributes.get("hidden") in _TRUE:
            first, last = int(attributes["min"]), int(attributes["max"])
            self._survey.hidden_columns.append(range(first - 1, last))

    def _end(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        if name == "c" and self._is_filled:
            address = self._cell.get("r")
            row = _position(address)[0] if address else self._row
            is_number = self._cell.get("t", "n") == "n"
            if self._spilled and (row, self._column) in self._spilled:
                self._spilled.remove((row, self._column))
                self._is_formula = True
            code = self._code() if is_number else ""
            self._survey.add(row, self._column, code, self._is_formula and is_number)
        elif name == "v" and self._text and self._cell.get("t", "n") == "n":
            self._check_number("".join(self._text).strip())
        elif name == "row":
            self._is_in_row = False

    def _code(self) -> str:
        return self._codes.get(self._cell.get("s", "0"), GENERAL)

    def _check_number(self, text: str) -> None:
        whole = text.removeprefix("-")
        if len(whole) >= _LONG_NUMBER and whole.isdecimal():
            self._is_typical = False
            if int(whole) >= 2**53:
                self._survey.corrections[self._row][self._column] = int(text)
        elif text.startswith(("-", "0")):
            self._survey.correct_early(self._row, self._column, self._code(), float(text))

    def _spill(self, cells: str) -> None:
        if ":" in cells:
            (top, left), (bottom, right) = map(_position, cells.replace("$", "").split(":"))
            if (bottom - top + 1) * (right - left + 1) + len(self._spilled) < 2**20:
                self._spilled.update(product(range(top, bottom + 1), range(left, right + 1)))
            self._is_typical = False


def _position(address: str) -> tuple[int, int]:
    letters = address.rstrip(digits)
    row = int(address[len(letters) :]) - 1
    if row < 0:
        raise ValueError(f"{address} is no cell")
    return row, column_index(letters)


def _rows(xml: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The XML cut after each row, with the row's layout: its tags without the row's number.

    Nothing is read from a layout. It only tells which rows the parser would find alike.
    """
    # The margin lets every index below look a few bytes to either side.
    data = np.frombuffer(xml + b"<" * (_LONG_NUMBER + 2), np.uint8)
    brackets = np.flatnonzero((data == ord("<")) | (data == ord(">")))
    opens = data[brackets] == ord("<")
    lengths = np.diff(brackets, prepend=0, append=len(data))
    is_digit = data - ord("0") < 10
    kept = np.repeat(np.append(False, opens), lengths) & ~is_digit

    # A number in quotes stays, such as a style's, unless it is the row's own `r`.
    places = np.flatnonzero((data[:-1] < ord("(")) & is_digit[1:]) + 1
    places = places[kept[places - 1] & (data[places - 3] != ord("r"))]
    while len(places):
        kept[places] = True
        places = places[is_digit[places + 1]] + 1
    # So does a digit of a long whole number, lest its row pass for one with short ones.
    places = brackets[~opens & (lengths[1:] > _LONG_NUMBER)] + 2
    for _ in range(_LONG_NUMBER - 1):
        places = places[is_digit[places]] + 1
    kept[places - 1] = True

    ends = brackets[1:][opens[:-1] & ~opens[1:]]
    for back, character in enumerate(b"wor", start=1):
        ends = ends[data[ends - back] == character]
    marked = data.copy()
    marked[ends], kept[ends] = 0, True
    layouts = marked[kept].tobytes().split(b"\0")
    if len(layouts) != len(ends) + 1:
        return iter([(xml, b"")])
    layouts[0] = layouts[-1] = b""
    cuts = [0, *(ends + 1).tolist(), len(xml)]
    return zip(map(xml.__getitem__, map(slice, cuts, cuts[1:])), layouts, strict=True)
