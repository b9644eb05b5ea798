"""Opening a workbook safely, and getting at the cells of its sheets."""

import datetime as dt
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any
from zipfile import ZipFile

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
    load_workbook,
)

from workbench import progress
from workbench.compute.threads import run_cancellably
from workbench.errors import CancelledError, WorkbenchError
from workbench.io import limits
from workbench.io.archives import ZIP_MARKS
from workbench.io.workbooks.ods_survey import survey_ods
from workbench.io.workbooks.survey import LIBREOFFICE, MEMORY_PER_CELL, Corrections, Survey
from workbench.io.workbooks.xls_survey import survey_xls
from workbench.io.workbooks.xlsb_survey import XlsbSurveyor
from workbench.io.workbooks.xlsx_survey import XlsxSurveyor, part_names
from workbench.table.arrays import Mask
from workbench.wording import listed, quoted


@dataclass(frozen=True)
class Worksheet:
    cells: CalamineSheet
    survey: Survey
    # These mark the formulas that have no saved result, and those whose 0 may be a placeholder.
    uncalculated: Mask
    doubtful: Mask


class Workbook:
    def __init__(self, data: bytes) -> None:
        self._xlsx: XlsxSurveyor | None = None
        self._is_xlsb = False
        with _translating_errors():
            self._survey = self._surveyor(data)
            try:
                self._book = load_workbook(io.BytesIO(data))
            except CalamineError:
                if not data.startswith(ZIP_MARKS):
                    raise
                self._book = load_workbook(_repacked(data))
        # This includes the sheets that hold only a chart.
        self.all_sheets = tuple(self._book.sheet_names)
        facts = [f for f in self._book.sheets_metadata if f.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in facts)
        self.visible = tuple(s.name for s in facts if s.visible == SheetVisibleEnum.Visible)
        self._loaded: dict[str, Worksheet] = {}
        self._corrections: dict[str, Corrections] = {}

    @cached_property
    def author(self) -> str | None:
        with suppress(WorkbenchError), _translating_errors():
            return self._book.workbook_properties.creator
        return None

    def sheet_named(self, wanted: str) -> str:
        """Find a sheet by its name in any letter case, or else by its number from 1."""
        known = {str(number): title for number, title in enumerate(self.sheets, start=1)}
        known |= {title.strip().casefold(): title for title in self.sheets}
        if (title := known.get(wanted.strip().casefold())) is None:
            there = listed(map(quoted, self.sheets), 12)
            raise WorkbenchError(f"it has no sheet {quoted(wanted)}, only {there}.")
        return title

    def extent(self, title: str) -> tuple[int, int]:
        """How many rows and columns there are from A1 to the last value or formula."""
        sheet = self.sheet(title)
        (bottom, right), (height, width) = sheet.cells.end or (-1, -1), sheet.survey.extent
        height, width = max(height, bottom + 1), max(width, right + 1)
        limits.check_shape(height, width, MEMORY_PER_CELL)
        return height, width

    def rows(self, title: str) -> Iterator[list[Any]]:
        """Yield all the rows within the extent, with None for an empty cell."""
        sheet = self.sheet(title)
        corrections = sheet.survey.corrections
        blanked = set(np.flatnonzero(sheet.uncalculated.any(axis=1)).tolist())
        dated = sheet.survey.date_columns if self._xlsx else []
        for number, cells in enumerate(_rows(sheet.cells, *self.extent(title))):
            if dated and any(map(_is_early, map(cells.__getitem__, dated))):
                corrections, dated = self._all_corrections(title), []
            if CellError in map(type, cells):
                cells = [cell.value if type(cell) is CellError else cell for cell in cells]
            if number in corrections:
                cells = [corrections[number].get(place, cell) for place, cell in enumerate(cells)]
            if number in blanked:
                for place in np.flatnonzero(sheet.uncalculated[number]):
                    cells[place] = None
            yield cells

    def sheet(self, title: str) -> Worksheet:
        if title not in self._loaded:
            with _translating_errors():
                self._loaded[title] = self._load(title)
        return self._loaded[title]

    def _all_corrections(self, title: str) -> Corrections:
        if self._xlsx and title not in self._corrections:
            with _translating_errors():
                self._corrections[title] = self._xlsx.survey(title, every_row=True).corrections
        return self._corrections[title]

    def _surveyor(self, data: bytes) -> Callable[[str], Survey]:
        if not data.startswith(ZIP_MARKS):
            return _checked(survey_xls(data))
        archive = ZipFile(io.BytesIO(data))
        limits.check_size(sum(entry.file_size for entry in archive.infolist()))
        names = part_names(archive)
        if "xl/workbook.xml" in names:
            self._xlsx = XlsxSurveyor(archive, names["xl/workbook.xml"])
            return self._xlsx.survey
        if "xl/workbook.bin" in names:
            self._is_xlsb = True
            return XlsbSurveyor(archive, names["xl/workbook.bin"]).survey
        return _checked(survey_ods(archive))

    def _load(self, title: str) -> Worksheet:
        survey = self._survey(title)
        survey.check_extent(title)
        cells = run_cancellably(
            self._book.get_sheet_by_name, title, load_merged_cells=self._is_xlsb
        )
        if self._is_xlsb:
            corners = cells.merged_cell_ranges
            survey.merges = [(*first, last[0] + 1, last[1] + 1) for first, last in corners]
        formulas = survey.formulas
        empty, zero = np.zeros_like(formulas), np.zeros_like(formulas)
        for column, values in _columns(cells, survey, formulas):
            empty[:, column] = [value is None or value == "" for value in values]
            zero[:, column] = [value == 0 or value == dt.time() for value in values]
        empty, zero = empty & formulas, zero & formulas
        has_results = (formulas & ~empty & ~zero).any(axis=0)
        if self._xlsx and self._xlsx.awaits_calculation:
            # A program that cannot calculate saves 0 for each result that it is not told.
            return Worksheet(cells, survey, empty | zero & ~has_results, zero & has_results)
        # LibreOffice saves such zeros again without calculating, and without a sign of it.
        is_resaved = self._xlsx and self._xlsx.program == LIBREOFFICE and not has_results.any()
        return Worksheet(cells, survey, empty, zero & bool(is_resaved))


def _repacked(data: bytes) -> io.BytesIO:
    """Zip a workbook again. calamine refuses one whose two records of a part's time differ."""
    with ZipFile(io.BytesIO(data)) as old, ZipFile(packed := io.BytesIO(), "w") as new:
        for name in progress.track(list(dict.fromkeys(old.namelist()))):
            new.writestr(name, old.read(name))
    packed.seek(0)
    return packed


def _checked(surveys: dict[str, Survey]) -> Callable[[str], Survey]:
    """Check every sheet now, because calamine loads all of an xls or ods file on opening it."""
    for title, survey in surveys.items():
        survey.check_extent(title)
    return lambda title: surveys.get(title) or Survey()


def _rows(sheet: CalamineSheet, height: int, width: int) -> Iterator[list[Any]]:
    (top, left), (bottom, right) = sheet.start or (0, 0), sheet.end or (-1, -1)
    before, after = [None] * left, [None] * (width - right - 1)
    filled = sheet.iter_rows(preserve_errors=True, empty_as_none=True) if sheet.end else ()
    yield from ([None] * width for _ in range(top))
    with _translating_errors():
        for cells in islice(filled, top, bottom + 1):
            yield [*before, *cells, *after] if before or after else cells
    yield from ([None] * width for _ in range(bottom + 1, height))


def _columns(sheet: CalamineSheet, survey: Survey, wanted: Mask) -> Iterator[tuple[int, list[Any]]]:
    """Yield the position and the values of each column that has a wanted cell."""
    places = np.flatnonzero(wanted.any(axis=0)).tolist()
    columns: dict[int, list[Any]] = {place: [] for place in places}
    rows = islice(_rows(sheet, *survey.extent), survey.extent[0] if columns else 0)
    for number, row in enumerate(rows):
        if not number % 1_000:
            progress.report()
        for place, values in columns.items():
            values.append(row[place])
    return iter(columns.items())


def _is_early(cell: object) -> bool:
    """Whether the library may have misread a date."""
    return cell.year <= 1900 if isinstance(cell, dt.date) else isinstance(cell, dt.time)


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except (GeneratorExit, KeyboardInterrupt, SystemExit, MemoryError, CancelledError):
        raise
    except WorkbenchError:
        raise
    # The library is written in Rust, whose panics arrive as a BaseException.
    except BaseException as error:
        raise WorkbenchError(f"it is damaged, or not a workbook ({error}).") from error
