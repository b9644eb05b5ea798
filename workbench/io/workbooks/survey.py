"""A first pass over a sheet, for the facts that calamine, the workbook library, omits.

The library gives values only, in a grid that reaches to the farthest of them. So each kind of
workbook is surveyed first, for its number formats, its formulas, what is hidden, and its extent.
"""

import datetime as dt
from array import array
from collections import defaultdict
from contextlib import suppress
from functools import cache, cached_property

import numpy as np

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.workbooks.number_formats import number_format
from workbench.table.arrays import Ints, Mask
from workbench.wording import counted, quoted

# A cell takes this much in the library's list of cells and in its dense grid together.
MEMORY_PER_CELL = 80
# A grid of more cells than this is refused if hardly any of them hold a value.
_SMALL_GRID = 4_000_000
_MAX_CELLS_PER_VALUE = 200
# This is how LibreOffice names itself in the files that it saves.
LIBREOFFICE = "Calc"
_EPOCH_1900, _EPOCH_1904 = dt.datetime(1899, 12, 30), dt.datetime(1904, 1, 1)

# The values that the library gets wrong, by row and column.
Corrections = dict[int, dict[int, object]]


class PasswordError(WorkbenchError):
    def __init__(self, message: str = "it is protected by a password.") -> None:
        super().__init__(message)


class Survey:
    """The formats, formulas, hidden and merged cells of a sheet, with rows and columns from 0.

    A survey is filled cell by cell, and then only read.
    """

    def __init__(self, is_1904: bool = False, program: str | None = None) -> None:
        self._is_1904 = is_1904
        # Excel counts a 29 February 1900. LibreOffice does not, so its days before differ by one.
        self._first_sound_day = 61 if program == LIBREOFFICE and not is_1904 else 1
        # The number of each format code. The empty code is that of a cell that holds no number.
        self.codes = {"": 0}
        self.hidden_rows: list[range] = []
        self.hidden_columns: list[range] = []
        # The top, left, bottom and right of each block of merged cells, as slice bounds.
        self.merges: list[tuple[int, int, int, int]] = []
        self.corrections: Corrections = defaultdict(dict)
        # Four numbers for each cell: row, column, format, and whether it is a formula.
        self._cells = array("i")
        # Two numbers for each twin, a row with the layout of an earlier one: its own and that
        # row's.
        self._twins = array("i")

    def add(self, row: int, column: int, code: str = "", is_formula: bool = False) -> None:
        """Record a cell that holds something, with its format if that is a number."""
        self._cells.extend((row, column, self.codes.setdefault(code, len(self.codes)), is_formula))

    def add_twin(self, row: int, earlier: int) -> None:
        self._twins.extend((row, earlier))

    def correct_early(self, row: int, column: int, code: str, days: float) -> None:
        """Correct a date at the very start of the calendar, which calamine misreads."""
        if not days < self._first_sound_day or not (shown := number_format(code)).is_temporal:
            return
        with suppress(OverflowError):
            span = dt.timedelta(milliseconds=round(days * 86_400_000))
            if shown.has_day and (self._is_1904 or not 0 < days < 1):
                moment = (_EPOCH_1904 if self._is_1904 else _EPOCH_1900) + span
                self.corrections[row][column] = moment if days % 1 else moment.date()
            elif days < 0 and self._is_1904:
                self.corrections[row][column] = span
            return
        self.corrections[row][column] = days

    @cached_property
    def extent(self) -> tuple[int, int]:
        """How many rows and columns there are from A1 to the last cell."""
        rows, columns, _, _ = self._recorded
        if not len(rows):
            return 0, 0
        return int(self._repeated[0].max(initial=rows.max())) + 1, int(columns.max()) + 1

    def check_extent(self, title: str) -> None:
        """Refuse a sheet that would exhaust the memory, which calamine does not survive."""
        height, width = self.extent
        if height * width > _SMALL_GRID:
            rows, counts = np.unique(self._recorded[0], return_counts=True)
            filled = counts.sum() + counts[rows.searchsorted(self._repeated[1])].sum()
            if height * width > filled * _MAX_CELLS_PER_VALUE:
                raise WorkbenchError(
                    f"the sheet {quoted(title)} has only {counted(int(filled), 'value')} in "
                    f"{height:,} rows by {width:,} columns. Delete the stray cells in row {height} "
                    f"or column {column_letters(width - 1)}, where it ends."
                )
        limits.check_shape(height, width, MEMORY_PER_CELL)

    @cached_property
    def formats(self) -> Ints:
        """The number of each cell's format among `codes`, by row and column."""
        return self._grid(self._recorded[2].astype(np.min_scalar_type(-len(self.codes))))

    @cached_property
    def filled_columns(self) -> set[int]:
        return set(np.unique(self._recorded[1]).tolist())

    @cached_property
    def date_columns(self) -> list[int]:
        is_date = np.array([number_format(code).has_day for code in self.codes])
        return sorted(set(self._recorded[1][is_date[self._recorded[2]]].tolist()))

    @cached_property
    def formulas(self) -> Mask:
        """The formulas for which an empty cell would mean no result, by row and column."""
        return self._grid(self._recorded[3].astype(np.int8)).view(bool)

    @property
    def _recorded(self) -> Ints:
        return np.frombuffer(self._cells, np.int32).reshape(-1, 4).T

    @cached_property
    def _repeated(self) -> Ints:
        """The pairs of a twin and its earlier row, for the rows that are not empty."""
        twins = np.frombuffer(self._twins, np.int32).reshape(-1, 2).T
        return twins[:, np.isin(twins[1], self._recorded[0])]

    def _grid(self, values: Ints) -> Ints:
        grid = np.zeros(self.extent, values.dtype)
        if grid.size:
            grid[self._recorded[0], self._recorded[1]] = values
            grid[self._repeated[0]] = grid[self._repeated[1]]
        return grid


@cache
def column_index(letters: str) -> int:
    """Convert column letters to an index: A is 0, and AA is 26."""
    if not (letters.isascii() and letters.isalpha()):
        raise ValueError(f"{letters} is no column")
    places = enumerate(reversed(letters.upper()))
    return sum((ord(letter) - 64) * 26**power for power, letter in places) - 1


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)
