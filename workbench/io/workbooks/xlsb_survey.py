"""Scanning an xlsb file, whose records follow [MS-XLSB], for formats and hidden cells."""

from collections.abc import Iterator
from struct import pack, unpack, unpack_from
from zipfile import ZipFile

from workbench import progress
from workbench.io.workbooks.number_formats import BUILT_IN, GENERAL, number_format
from workbench.io.workbooks.survey import Survey
from workbench.io.workbooks.xlsx_survey import linked_parts, part_names

_ROW, _SHORT_NUMBER, _NUMBER, _NUMBER_FORMULA, _COLUMNS = 0, 2, 5, 9, 60
_FILLED_CELLS = range(2, 12)
_FORMAT, _STYLE, _PROPERTIES, _SHEET, _CELL_STYLES = 44, 47, 153, 156, 617


class XlsbSurveyor:
    def __init__(self, archive: ZipFile, book_part: str) -> None:
        self._archive, self._sheets, self._is_1904 = archive, {}, False
        parts = linked_parts(archive, book_part)
        for kind, record in _records(archive.read(book_part)):
            if kind == _PROPERTIES:
                self._is_1904 = bool(record[0] & 1)
            elif kind == _SHEET and (link := _text(record, 8)) in parts:
                self._sheets[_text(record, 12 + 2 * len(link))] = parts[link][1]
        styles = part_names(archive).get("xl/styles.bin")
        self._codes = _format_codes(archive.read(styles)) if styles else {}

    def survey(self, title: str) -> Survey:
        survey, row = Survey(self._is_1904), 0
        for kind, record in _records(self._archive.read(self._sheets[title])):
            if kind in (_SHORT_NUMBER, _NUMBER, _NUMBER_FORMULA):
                column, style = unpack_from("<II", record)
                survey.add(row, column, code := self._codes.get(style & 0xFFFFFF, GENERAL))
                if number_format(code).is_temporal:
                    survey.correct_early(row, column, code, _number(kind, record))
            elif kind in _FILLED_CELLS:
                survey.add(row, *unpack_from("<I", record))
            elif kind == _ROW:
                progress.report()
                (row,) = unpack_from("<I", record)
                if record[11] & 0x10:
                    survey.hidden_rows.append(range(row, row + 1))
            elif kind == _COLUMNS and record[16] & 1:
                first, last = unpack_from("<II", record)
                survey.hidden_columns.append(range(first, last + 1))
        return survey


def _format_codes(data: bytes) -> dict[int, str]:
    codes, styles = dict(BUILT_IN), list[int]()
    for kind, record in _records(data):
        if kind == _FORMAT:
            codes[unpack_from("<H", record)[0]] = _text(record, 2) or GENERAL
        elif kind == _CELL_STYLES:
            # Those before it were named styles, to which no cell refers.
            styles.clear()
        elif kind == _STYLE:
            styles += unpack_from("<H", record, 2)
    return {place: codes.get(number, GENERAL) for place, number in enumerate(styles)}


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    end = 0
    while end < len(data):
        kind, end = _varint(data, end)
        size, start = _varint(data, end)
        yield kind, data[start : (end := start + size)]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Decode a variable-length integer, and return it with the offset of its end."""
    if data[at] < 0x80:
        return data[at], at + 1
    rest, end = _varint(data, at + 1)
    return data[at] & 0x7F | rest << 7, end


def _text(record: bytes, at: int) -> str:
    (length,) = unpack_from("<I", record, at)
    return record[at + 4 : at + 4 + 2 * length].decode("utf-16-le", "replace")


def _number(kind: int, record: bytes) -> float:
    if kind != _SHORT_NUMBER:
        return float(unpack_from("<d", record, 8)[0])
    (bits,) = unpack_from("<i", record, 8)
    number = bits >> 2 if bits & 2 else unpack("<d", pack("<ii", 0, bits & ~3))[0]
    return float(number / 100 if bits & 1 else number)
