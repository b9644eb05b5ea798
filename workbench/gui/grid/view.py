"""A view of any sheet, with columns fitted to their text."""

from collections.abc import Iterable, Iterator

import numpy as np
from PySide6.QtCore import QItemSelectionModel
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QAbstractItemView, QWidget

from workbench.gui.grid.delegate import CellDelegate
from workbench.gui.grid.headers import ColumnHeader, ProblemScrollBar, RowHeader, type_label
from workbench.gui.grid.model import BLOCK_ROWS, SheetModel
from workbench.gui.grid.painting import MARK_SIZE, PADDING, PaintedCells
from workbench.gui.state.sheet import Sheet
from workbench.table.arrays import Ints

WIDEST_COLUMN = 280


class SheetView(PaintedCells):
    def __init__(self, sheet: Sheet, parent: QWidget | None = None, editable: bool = False) -> None:
        super().__init__(parent)
        self.sheet_model = SheetModel(sheet, self, editable)
        self.column_header = ColumnHeader(self.sheet_model, self)
        self.row_header = RowHeader(self.sheet_model, self)
        self._dragged_widths: dict[str, int] = {}
        self._fitted_widths: dict[str, int] = {}
        # The ids of the columns whose width suits their present text.
        self._fitted: set[str] = set()
        self._is_fitting = False

        self.setHorizontalHeader(self.column_header)
        self.setVerticalHeader(self.row_header)
        self.setVerticalScrollBar(ProblemScrollBar(self.sheet_model, self))
        self.setModel(self.sheet_model)
        self.setItemDelegate(CellDelegate(self.sheet_model, self))
        # With the view's selection model, each header paint would visit every selected cell.
        for header in (self.column_header, self.row_header):
            header.setSelectionModel(QItemSelectionModel(self.sheet_model, header))
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setEditTriggers(self.EditTrigger.DoubleClicked)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setAccessibleName("Table")
        self.column_header.sectionResized.connect(self._remember_width)
        self.horizontalScrollBar().valueChanged.connect(self._fit_columns_in_view)
        self._fit_columns_in_view()

    @property
    def sheet(self) -> Sheet:
        return self.sheet_model.sheet

    def selected_rows(self) -> Ints:
        """Return the ids of the selected rows."""
        spans = [(block.top(), block.bottom() + 1) for block in self.selected_blocks()]
        top, end = min(spans, default=(0, 0))[0], max((stop for _, stop in spans), default=0)
        chosen = np.zeros(end - top, bool)
        for start, stop in spans:
            chosen[start - top : stop - top] = True
        return np.compress(chosen, self.sheet.rows.ids[top:end])

    def selected_column_numbers(self) -> list[int]:
        blocks = self.selected_blocks()
        return sorted({n for block in blocks for n in range(block.left(), block.right() + 1)})

    def show_sheet(self, sheet: Sheet) -> None:
        old, reset = self.sheet, not self.sheet_model.has_layout_of(sheet)
        self.sheet_model.show(sheet, reset)
        if reset or old.before is not sheet.before:
            self._fitted.clear()
            self._restore_widths()
        else:
            self._fitted -= _rewritten_columns(old, sheet)
        self._fit_columns_in_view()
        for column in self._columns_from(max(0, self.columnAt(0)), 1):
            if not reset and not sheet.looks_like(old, column):
                left, width = self.columnViewportPosition(column), self.columnWidth(column)
                for part in (self.viewport(), self.column_header.viewport()):
                    part.update(left, 0, width, part.height())
        self.verticalScrollBar().update()
        if sheet.problems.layers.get(None) is not old.problems.layers.get(None):
            self.row_header.viewport().update()

    def keyboardSearch(self, search: str) -> None:
        """Type-to-search is off, because Qt's would read every row."""

    def sizeHintForColumn(self, column: int) -> int:
        """Fit the text of the first rows. A column never shrinks, except after a preview."""
        shown, metrics = self.sheet.columns[column], self.fontMetrics()
        name = QFontMetrics(self.column_header.name_font()).horizontalAdvance(shown.name)
        needed = changed = max(name, metrics.horizontalAdvance(type_label(shown)) + 14)
        for row in range(min(2 * BLOCK_ROWS, len(self.sheet.rows))):
            look = self.sheet_model.look(row, column)
            width = metrics.horizontalAdvance(look.text)
            if look.was:
                changed = max(changed, 2 * max(width, metrics.horizontalAdvance(look.was)) + 12)
            else:
                needed = max(needed, width + MARK_SIZE)
        fitted = min(needed + 2 * PADDING + 3, WIDEST_COLUMN)
        fitted = self._fitted_widths[shown.id] = max(fitted, self._fitted_widths.get(shown.id, 0))
        return max(fitted, min(changed + 2 * PADDING, 2 * WIDEST_COLUMN))

    def fit_columns_around(self, column: int) -> None:
        """Fit the columns that may be in view with this one, so that scrolling lands right."""
        for direction in (-1, 1):
            self._fit(self._columns_from(column, direction))
        # Qt would widen the scroll bar's range only at its next turn.
        self.updateGeometries()

    def _fit_columns_in_view(self) -> None:
        self._fit(range(self.sheet.frozen))
        self._fit(self._columns_from(max(0, self.columnAt(0)), 1))

    def _columns_from(self, first: int, direction: int) -> Iterator[int]:
        """Yield columns from `first` until their widths, read as each is reached, fill a screen."""
        column, room = first, max(self.width(), self.screen().size().width())
        while 0 <= column < len(self.sheet.columns) and room > 0:
            yield column
            room -= self.columnWidth(column) * (column != first)
            column += direction

    def _fit(self, columns: Iterable[int]) -> None:
        if self._is_fitting:
            return
        self._is_fitting = True
        for column in columns:
            if (id := self.sheet.columns[column].id) not in self._fitted:
                self._fitted.add(id)
                width = self._dragged_widths.get(id) or self.sizeHintForColumn(column)
                self.setColumnWidth(column, width)
        self._is_fitting = False

    def _restore_widths(self) -> None:
        """Qt keeps widths by position, and columns may have moved."""
        self._is_fitting = True
        for column, shown in enumerate(self.sheet.columns):
            if width := self._dragged_widths.get(shown.id) or self._fitted_widths.get(shown.id):
                self.setColumnWidth(column, width)
        self._is_fitting = False

    def _remember_width(self, column: int, _old: int, width: int) -> None:
        if not self._is_fitting and column < len(self.sheet.columns):
            self._dragged_widths[self.sheet.columns[column].id] = width


def _rewritten_columns(old: Sheet, new: Sheet) -> set[str]:
    """A hand edit is not worth measuring its column again."""
    return {
        now.id
        for was, now in zip(old.columns, new.columns, strict=True)
        if was.name != now.name or not was.cells.shares_storage(now.cells)
    }
