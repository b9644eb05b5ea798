"""A view of any sheet, with columns fitted to their text."""

from __future__ import annotations

from PySide6.QtCore import QItemSelectionModel
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QAbstractItemView, QTableView, QWidget

from workbench.gui.grid.delegate import MARK_SIZE, PADDING, CellDelegate
from workbench.gui.grid.headers import ColumnHeader, ProblemScrollBar, RowHeader, type_label
from workbench.gui.grid.model import BLOCK_ROWS, SheetModel
from workbench.gui.grid.sheet import Sheet

WIDEST_COLUMN = 280
# Columns are fitted to their text as they come into view, this many at a time.
FITTED_AT_ONCE = 30


class SheetView(QTableView):
    def __init__(self, sheet: Sheet, parent: QWidget | None = None, editable: bool = False) -> None:
        super().__init__(parent)
        self.sheet_model = SheetModel(sheet, self, editable)
        self.column_header = ColumnHeader(self.sheet_model, self)
        self.row_header = RowHeader(self.sheet_model, self)
        self.delegate = CellDelegate(self.sheet_model, self)
        self._dragged_widths: dict[str, int] = {}
        self._fitted_widths: dict[str, int] = {}
        self._fitted_up_to = 0
        self._is_fitting = False

        self.setHorizontalHeader(self.column_header)
        self.setVerticalHeader(self.row_header)
        self.setVerticalScrollBar(ProblemScrollBar(self.sheet_model, self))
        self.setModel(self.sheet_model)
        self.setItemDelegate(self.delegate)
        # With the view's own, each header paint would visit every selected cell.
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

    def show_sheet(self, sheet: Sheet) -> None:
        old, reset = self.sheet, not self.sheet_model.has_layout_of(sheet)
        self.sheet_model.show(sheet, reset)
        if reset or old.before is not sheet.before or _has_rewritten_column(old, sheet):
            self._fitted_up_to = 0
            self._fit_columns_in_view()
        for widget in (self.viewport(), self.verticalScrollBar()):
            widget.update()
        for header in (self.column_header, self.row_header):
            header.viewport().update()

    def keyboardSearch(self, search: str) -> None:
        """Qt's would read every row."""

    def sizeHintForColumn(self, column: int) -> int:
        """Room for the first rows' text. A column never shrinks, except after a preview."""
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

    def fit_columns_through(self, last: int) -> None:
        self._is_fitting = True
        for column in range(self._fitted_up_to, min(last + 1, len(self.sheet.columns))):
            # Far from the view, a jump across a wide table leaves columns as they are.
            if last - column < 2 * FITTED_AT_ONCE:
                dragged = self._dragged_widths.get(self.sheet.columns[column].id)
                self.setColumnWidth(column, dragged or self.sizeHintForColumn(column))
        self._fitted_up_to = max(self._fitted_up_to, last + 1)
        self._is_fitting = False

    def _fit_columns_in_view(self) -> None:
        if not self._is_fitting:
            self.fit_columns_through(max(0, self.columnAt(0)) + FITTED_AT_ONCE)

    def _remember_width(self, column: int, _old: int, width: int) -> None:
        if not self._is_fitting and column < len(self.sheet.columns):
            self._dragged_widths[self.sheet.columns[column].id] = width


def _has_rewritten_column(old: Sheet, new: Sheet) -> bool:
    """A hand edit is not worth measuring every column again."""
    pairs = zip(old.columns, new.columns, strict=True)
    return any(
        was.name != now.name or not was.cells.shares_storage(now.cells) for was, now in pairs
    )
