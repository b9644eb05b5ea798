"""Finding the parts of an xlsx file, and scanning them for formats, formulas and hidden cells."""

import posixpath
from itertools import product
from string import digits
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from workbench.io.workbooks.number_formats import BUILT_IN, GENERAL, number_format
from workbench.io.workbooks.row_layouts import LONG_NUMBER, MAX_LAYOUTS, xml_rows
from workbench.io.workbooks.survey import Survey, column_index

_TRUE = ("1", "true")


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
        self.program = next((e.get("appName") for e in book.iterfind("{*}fileVersion")), None)
        # This is how a program that cannot calculate asks the spreadsheet to do so.
        self.awaits_calculation = any(
            e.get("fullCalcOnLoad") in _TRUE or e.get("calcOnSave", "1") not in _TRUE
            for e in book.iterfind("{*}calcPr")
        )
        styles = part_names(archive).get("xl/styles.xml")
        self._codes = _format_codes(archive.read(styles)) if styles else {}

    def survey(self, title: str, every_row: bool = False) -> Survey:
        """Scan a sheet, parsing only the first row of each layout unless `every_row` is set.

        Only with `every_row` are all early dates found.
        """
        # Only the 1904 calendar has negative times, and only parsing each row reveals them.
        every_row |= self._is_1904
        sheet = _SheetParser(Survey(self._is_1904, self.program), self._codes)
        with self._archive.open(self._sheets[title]) as part:
            for xml, layout in xml_rows(part, varying=(b" r",)):
                sheet.feed(xml, b"" if every_row else layout)
        return sheet.close()


def _format_codes(xml: bytes) -> dict[str, str]:
    """Map the number by which cells refer to each style to its format code."""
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
        self._is_in_row = self._has_value = self._is_formula = False
        # The cells that an array formula fills, of which only the first holds the formula.
        self._spilled: set[tuple[int, int]] = set()
        # The first row that had each layout, and whether the present row could stand for others.
        self._firsts: dict[bytes, int] = {}
        self._is_typical = False

    def feed(self, xml: bytes, layout: bytes) -> None:
        """Take the next XML. `layout` is empty unless it runs from one row's end to the next's."""
        row = self._row + 1
        is_next = not (self._is_in_row or self._spilled) and b'r="%d"' % (row + 1) in xml
        if is_next and layout in self._firsts:
            self._row = row
            self._survey.add_twin(row, self._firsts[layout])
            return
        self._is_typical = is_next and bool(layout) and len(self._firsts) < MAX_LAYOUTS
        self._parser.Parse(xml)
        if self._is_typical and self._row == row and not self._is_in_row:
            self._firsts[layout] = row

    def close(self) -> Survey:
        self._parser.Parse(b"", True)
        return self._survey

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if name == "c":
            self._cell, self._has_value, self._is_formula = attributes, False, False
            address = attributes.get("r")
            self._column = column_index(address.rstrip(digits)) if address else self._column + 1
        elif name in ("v", "is"):
            self._has_value = True
            self._text.clear()
        elif name == "f":
            self._is_formula = True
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
        elif name == "mergeCell" and ":" in (cells := attributes.get("ref", "")):
            (top, left), (bottom, right) = map(_position, cells.replace("$", "").split(":"))
            self._survey.merges.append((top, left, bottom + 1, right + 1))

    def _end(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        if name == "c" and (self._has_value or self._is_formula):
            address = self._cell.get("r")
            row = _position(address)[0] if address else self._row
            is_number = self._cell.get("t", "n") == "n"
            if self._spilled and (row, self._column) in self._spilled:
                self._spilled.remove((row, self._column))
                self._is_formula = True
            code = self._code() if is_number else ""
            # Text that a formula gave is a result even if it is empty.
            is_judged = self._is_formula and (is_number or not self._has_value)
            self._survey.add(row, self._column, code, is_judged)
        elif name == "v" and self._text and self._cell.get("t", "n") == "n":
            self._check_number("".join(self._text).strip())
        elif name == "row":
            self._is_in_row = False

    def _code(self) -> str:
        return self._codes.get(self._cell.get("s", "0"), GENERAL)

    def _check_number(self, text: str) -> None:
        whole = text.removeprefix("-")
        if len(whole) >= LONG_NUMBER and whole.isdecimal():
            self._is_typical = False
            if int(whole) >= 2**53:
                self._survey.corrections[self._row][self._column] = int(text)
        elif text and number_format(self._code()).is_temporal:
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


def part_names(archive: ZipFile) -> dict[str, str]:
    """Map normalised names to the archive's own, since case and slashes vary among writers."""
    return {name.lower().replace("\\", "/"): name for name in archive.namelist()}


def linked_parts(archive: ZipFile, owner: str) -> dict[str, tuple[str, str]]:
    """Return the type and name of each part that `owner` links to, by relationship id."""
    names, (folder, file) = part_names(archive), posixpath.split(owner.replace("\\", "/"))
    links = names[posixpath.join(folder, "_rels", f"{file}.rels").lower()]
    found = {}
    for link in ElementTree.fromstring(archive.read(links)):
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
        if name := names.get(target.lstrip("/").lower()):
            found[link.get("Id", "")] = link.get("Type", "").rpartition("/")[2], name
    return found
