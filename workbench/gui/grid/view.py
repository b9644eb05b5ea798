"""The grid: a view of any sheet, and the one that follows a document."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QItemSelectionRange, QPoint, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView, QWidget

from workbench.gui.display import Display, Place, Sort
from workbench.gui.grid.delegate import MARK_SIZE, PADDING, CellDelegate
from workbench.gui.grid.headers import ColumnHeader, ProblemScrollBar, RowHeader, type_label
from workbench.gui.grid.model import BLOCK_ROWS, Index, SheetModel
from workbench.gui.grid.sheet import Sheet
from workbench.table.arrays import Ints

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
        self.setEditTriggers(self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed)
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
        if reset or old.table is not sheet.table:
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
        for row in range(min(BLOCK_ROWS, len(self.sheet.rows))):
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


class Grid(SheetView):
    def __init__(self, display: Display, parent: QWidget | None = None) -> None:
        super().__init__(display.sheet, parent, editable=True)
        self._display = display
        display.sheet_changed.connect(self._follow_display)
        display.place_wanted.connect(self._go_to)
        self.sheet_model.edited.connect(display.document.apply)
        self.column_header.sectionPressed.disconnect()
        self.column_header.sectionEntered.disconnect()
        self.column_header.sectionClicked.connect(self._cycle_sort)
        # Overriding both `currentChanged` and `selectionChanged` crashes PySide 6.12.
        self.selectionModel().currentChanged.connect(self._report_place)
        self.selectionModel().selectionChanged.connect(self._report_selection)
        self._go_to(Place())

    def selected_rows(self) -> Ints:
        """Row ids."""
        chosen = np.zeros(len(self.sheet.rows), bool)
        for block in self._selected_blocks():
            chosen[block.top() : block.bottom() + 1] = True
        return np.compress(chosen, self.sheet.rows.ids)

    def selected_columns(self) -> list[str]:
        """Names. Selecting whole rows chooses only the current column."""
        blocks = self._selected_blocks()
        numbers = {n for block in blocks for n in range(block.left(), block.right() + 1)}
        if len(numbers) in (0, len(self.sheet.columns)):
            numbers = {max(0, self.currentIndex().column())}
        return [self.sheet.columns[number].name for number in sorted(numbers)]

    def edit_current(self) -> None:
        if self.currentIndex().isValid() and self.sheet.before is None:
            self.setFocus()
            self.edit(self.currentIndex())

    def select_column_at(self, point: QPoint) -> None:
        if (section := self.column_header.logicalIndexAt(point)) >= 0:
            self._go_to(Place(self._display.place.row, self.sheet.columns[section].id))

    def _report_place(self, current: Index) -> None:
        self.delegate.current = (current.row(), current.column())
        self.row_header.current, self.column_header.current = self.delegate.current
        self.row_header.viewport().update()
        self.column_header.viewport().update()
        if current.isValid():
            row = int(self.sheet.rows.ids[current.row()])
            self._display.set_place(Place(row, self.sheet.columns[current.column()].id))

    def _report_selection(self) -> None:
        self._display.selected_rows = self.selected_rows()
        self._display.selection_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not is_enter or self.state() == self.State.EditingState:
            super().keyPressEvent(event)
        elif self._display.document.preview:
            self._display.document.apply_preview()
        else:
            self.edit_current()

    def _selected_blocks(self) -> list[QItemSelectionRange]:
        selection = self.selectionModel().selection()
        return [selection.at(number) for number in range(selection.count())]

    def _follow_display(self) -> None:
        sheet, sort = self._display.sheet, self._display.sort
        self.column_header.sorted_by = (sort.column, sort.descending) if sort else None
        if self.sheet_model.has_layout_of(sheet):
            self.show_sheet(sheet)
            return
        if self.state() == self.State.EditingState and (editor := self.focusWidget()):
            # The reset would throw away what has been typed.
            self.commitData(editor)
        place, was = self._display.place, self.currentIndex()
        row, column = max(0, was.row()), max(0, was.column())
        from_top, across = row - max(0, self.rowAt(0)), self.horizontalScrollBar().value()
        self.show_sheet(sheet)
        self.updateGeometries()
        if place.row is not None and (found := int(sheet.rows.find([place.row])[0])) >= 0:
            row = found
        column = sheet.column_numbers.get(place.column or "", column)
        self._select(row, column)
        self.verticalScrollBar().setValue(row - from_top)
        self.horizontalScrollBar().setValue(across)

    def _go_to(self, place: Place) -> None:
        row = 0 if place.row is None else max(0, int(self.sheet.rows.find([place.row])[0]))
        column = self.sheet.column_numbers.get(place.column or "", self.currentIndex().column())
        self.fit_columns_through(column)
        self._select(row, max(0, column))
        self.scrollTo(self.currentIndex())

    def _select(self, row: int, column: int) -> None:
        column = min(column, len(self.sheet.columns) - 1)
        index = self.sheet_model.index(min(row, len(self.sheet.rows) - 1), column)
        self.selectionModel().setCurrentIndex(
            index, QItemSelectionModel.SelectionFlag.ClearAndSelect
        )
        if not index.isValid():
            self._display.set_place(Place(None, self.sheet.columns[column].id))

    def _cycle_sort(self, section: int) -> None:
        column, sort = self.sheet.columns[section].id, self._display.sort
        if self.sheet.before is not None:
            return
        if sort is None or sort.column != column:
            self._display.set_sort(Sort(column))
        else:
            self._display.set_sort(None if sort.descending else Sort(column, descending=True))
