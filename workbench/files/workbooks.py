"""Opening a workbook safely, and getting at the cells of its sheets."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.files import limits
from workbench.files.unpacking import ZIP_MARKS, opened_zip
from workbench.wording import listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# A cell takes this much in the library's dense grid and as a Python object together.
_MEMORY_PER_CELL = 80
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_EMPTY_TEXT_RESULT = b't="str"'


class Workbook:
    def __init__(self, data: bytes) -> None:
        import python_calamine as calamine

        self.doubts = _inspect(data) if data.startswith(ZIP_MARKS) else []
        with _unless_damaged():
            self._book = calamine.load_workbook(io.BytesIO(data))
        facts = [f for f in self._book.sheets_metadata if f.typ == calamine.SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in facts)
        self.visible = tuple(
            s.name for s in facts if s.visible == calamine.SheetVisibleEnum.Visible
        )
        self._loaded: dict[str, CalamineSheet] = {}

    def sheet_named(self, wanted: str) -> str:
        """By its name in any letter case, or else by its number from 1."""
        known = {str(number): title for number, title in enumerate(self.sheets, start=1)}
        known |= {title.strip().casefold(): title for title in self.sheets}
        if (title := known.get(wanted.strip().casefold())) is None:
            there = listed(map(quoted, self.sheets), 12)
            raise WorkbenchError(f"it has no sheet {quoted(wanted)}, only {there}.")
        return title

    def size(self, title: str) -> tuple[int, int]:
        sheet = self._sheet(title)
        return sheet.height, sheet.width

    def rows(self, title: str, most: int | None) -> list[list[Any]]:
        """From A1 on, with None for an empty cell."""
        sheet = self._sheet(title)
        if sheet.end is None:
            return []
        limits.check_shape(sheet.end[0] + 1, sheet.end[1] + 1, _MEMORY_PER_CELL)
        with _unless_damaged():
            return sheet.to_python(False, most, preserve_errors=True, empty_as_none=True)

    def _sheet(self, title: str) -> CalamineSheet:
        if title not in self._loaded:
            progress.report()
            with _unless_damaged():
                self._loaded[title] = self._book.get_sheet_by_name(title, load_merged_cells=False)
        return self._loaded[title]


def column_index(letters: str) -> int:
    """A is 0, and AA is 26."""
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _inspect(data: bytes) -> list[str]:
    """Refuse what would exhaust the memory, which the library does not survive."""
    has_uncalculated = False
    with opened_zip(data) as archive:
        limits.check_size(sum(entry.file_size for entry in archive.infolist()))
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                progress.report()
                sheet = archive.read(name)
                _check_extent(sheet)
                has_uncalculated = has_uncalculated or _has_uncalculated(sheet)
    doubt = (
        "Some formulas were saved without their results, and read as empty cells. "
        "Open the workbook in a spreadsheet and save it again to get them."
    )
    return [doubt] if has_uncalculated else []


def _has_uncalculated(sheet: bytes) -> bool:
    return any(
        _EMPTY_TEXT_RESULT not in sheet[sheet.rfind(b"<c ", 0, match.start()) : match.start()]
        for match in _UNCALCULATED.finditer(sheet)
    )


def _check_extent(sheet: bytes) -> None:
    if declared := _DIMENSION.search(sheet, 0, 5_000):
        cells = (column_index(declared[1].decode()) + 1) * int(declared[2])
        if cells * _MEMORY_PER_CELL < limits.most_bytes():
            return
    # Formats alone can stretch the declared extent, so it takes the filled cells to tell.
    if found := _FILLED_CELL.findall(sheet):
        columns, rows = zip(*found, strict=True)
        width = max(column_index(letters.decode()) for letters in set(columns)) + 1
        limits.check_shape(max(map(int, set(rows))), width, _MEMORY_PER_CELL)


@contextmanager
def _unless_damaged() -> Iterator[None]:
    from python_calamine import PasswordError

    try:
        yield
    except PasswordError as error:
        raise WorkbenchError("it is protected by a password.") from error
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    # The library is written in Rust, whose panics arrive as a BaseException.
    except BaseException as error:
        raise WorkbenchError(f"it is damaged, or not a workbook ({error}).") from error
