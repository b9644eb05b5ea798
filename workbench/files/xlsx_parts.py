"""What the workbook library does not tell, read from the XML inside an xlsx file."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from xml.etree import ElementTree

from workbench import progress
from workbench.files import limits
from workbench.files.unpacking import opened_zip

# A cell takes this much in the library's dense grid and as a Python object together.
MEMORY_PER_CELL = 80

_ADDRESS = rb' r="([A-Z]{1,3})(\d{1,7})"'
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(_ADDRESS + rb"[^>]*(?<!/)>")
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def column_index(letters: str) -> int:
    """A is 0, and AA is 26."""
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def inspect_archive(data: bytes) -> list[str]:
    """Refuse what would exhaust the memory, which the library does not survive; return doubts."""
    lacks_results = False
    with opened_zip(data) as archive:
        limits.check_size(sum(entry.file_size for entry in archive.infolist()))
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                progress.report()
                sheet = archive.read(name)
                _check_extent(sheet)
                lacks_results = lacks_results or _lacks_results(sheet)
    doubt = (
        "Some formulas were saved without their results, and read as empty cells. "
        "Open the workbook in a spreadsheet and save it again to get them."
    )
    return [doubt] if lacks_results else []


def zero_padded_cells(data: bytes, title: str) -> Iterator[tuple[int, int, str]]:
    """The row, column and format of each cell with a format such as 00000 or 000-00-0000."""
    with opened_zip(data) as archive, suppress(KeyError, ElementTree.ParseError):
        styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
        codes = {
            number_format.get("numFmtId"): re.sub(r'[\\"]', "", number_format.get("formatCode", ""))
            for number_format in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        padding = {
            b"%d" % index: code
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if re.fullmatch(r"00+([- ]0+)*", code := codes.get(style.get("numFmtId"), ""))
        }
        if padding:
            sheet = archive.read(_sheet_path(archive, title))
            for cell in re.finditer(_ADDRESS + b' s="(%b)"' % b"|".join(padding), sheet):
                yield int(cell[2]) - 1, column_index(cell[1].decode()), padding[cell[3]]


def _sheet_path(archive: zipfile.ZipFile, title: str) -> str:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    ids = {
        sheet.get("name"): value
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }
    return str(PurePosixPath("/xl", targets[ids[title]]))[1:]


def _lacks_results(sheet: bytes) -> bool:
    """A formula whose result is empty text looks the same, but for its type."""
    return b"</f>" in sheet and any(
        b't="str"' not in sheet[sheet.rfind(b"<c ", 0, match.start()) : match.start()]
        for match in _NO_RESULT.finditer(sheet)
    )


def _check_extent(sheet: bytes) -> None:
    if declared := _DIMENSION.search(sheet, 0, 5_000):
        cells = (column_index(declared[1].decode()) + 1) * int(declared[2])
        if cells * MEMORY_PER_CELL < limits.most_bytes():
            return
    # Formats alone can stretch the declared extent, so it takes the filled cells to tell.
    if found := _FILLED_CELL.findall(sheet):
        columns, rows = zip(*found, strict=True)
        width = max(column_index(letters.decode()) for letters in set(columns)) + 1
        limits.check_shape(max(map(int, set(rows))), width, MEMORY_PER_CELL)
