"""Opening a workbook safely, and getting at the cells of its sheets."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.files import limits
from workbench.files.unpacking import ZIP_MARKS
from workbench.files.xlsx_parts import MEMORY_PER_CELL, inspect_archive, zero_padded_cells
from workbench.wording import listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ROWS_PER_BATCH = 2_000


class Workbook:
    def __init__(self, data: bytes) -> None:
        import python_calamine as calamine

        self._zip = data if data.startswith(ZIP_MARKS) else None
        self.doubts = inspect_archive(data) if self._zip else []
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

    def columns(self, title: str, most_rows: int | None) -> list[list[Any]]:
        """From A1 on, with None for an empty cell."""
        sheet = self._sheet(title)
        if sheet.start is None or sheet.end is None:
            return []
        (top, left), (bottom, right) = sheet.start, sheet.end
        limits.check_shape(bottom + 1, right + 1, MEMORY_PER_CELL)
        height = min(bottom + 1, most_rows or bottom + 1)
        filled: list[list[Any]] = [[None] * min(top, height) for _ in range(left, right + 1)]
        rows = islice(sheet.iter_rows(preserve_errors=True, empty_as_none=True), top, height)
        # In batches, so that other threads get their turn and the work can be cancelled.
        for _ in progress.track(range(top, height, _ROWS_PER_BATCH)):
            with _unless_damaged():
                batch = list(islice(rows, _ROWS_PER_BATCH))
            for column, cells in zip(filled, zip(*batch, strict=True), strict=True):
                column += cells
        columns = [*([None] * height for _ in range(left)), *filled]
        for row, place, code in zero_padded_cells(self._zip, title) if self._zip else ():
            if row < height and place <= right:
                columns[place][row] = _padded(columns[place][row], code)
        return columns

    def _sheet(self, title: str) -> CalamineSheet:
        if title not in self._loaded:
            progress.report()
            with _unless_damaged():
                self._loaded[title] = self._book.get_sheet_by_name(title, load_merged_cells=False)
        return self._loaded[title]


def _padded(number: object, code: str) -> object:
    """482 in the format 00000 is the code 00482."""
    if not isinstance(number, int | float) or number is True or number < 0 or number % 1:
        return number
    digits = f"{number:0{code.count('0')}.0f}"
    surplus = len(digits) - code.count("0")
    return digits[:surplus] + code.replace("0", "{}").format(*digits[surplus:])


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
