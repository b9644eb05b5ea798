"""The grid that follows a document."""

from PySide6.QtCore import QItemSelectionModel, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView, QWidget

from workbench.gui.grid.frozen import FrozenPane
from workbench.gui.grid.headers import ROW_HEIGHT, ColumnHeader
from workbench.gui.grid.view import SheetView
from workbench.gui.state.decisions import reason_for
from workbench.gui.state.display import CellRef, Display, Sort
from workbench.gui.state.jobs import PREVIEW
from workbench.gui.widgets.constants import ENTER_KEYS, Index
from workbench.gui.widgets.event_guard import guarded
from workbench.transform.edits import EditCell

_JUST_VISIBLE = QAbstractItemView.ScrollHint.EnsureVisible


class Grid(SheetView):
    # Each carries the position for the menu, in screen coordinates.
    cell_menu_requested = Signal(object)
    column_menu_requested = Signal(object)

    def __init__(self, display: Display, parent: QWidget | None = None) -> None:
        super().__init__(display.sheet, parent, editable=True)
        self._display = display
        self.frozen_pane: FrozenPane | None = None
        self._has_moved_under_mouse = False
        display.sheet_changed.connect(self._follow_display)
        display.sheet_changed.connect(self._fit_frozen_pane)
        display.cell_requested.connect(self._go_to)
        self.sheet_model.edited.connect(self._apply_edit)
        self._take_clicks(self, self.column_header)
        self.column_header.sectionResized.connect(self._fit_frozen_pane)
        # Overriding both `currentChanged` and `selectionChanged` crashes PySide 6.12.
        self.selectionModel().currentChanged.connect(self._report_place)
        self.selectionModel().selectionChanged.connect(self._report_selection)
        self._go_to(CellRef())

    def selected_columns(self) -> list[str]:
        """Return the selected columns' names, or only the current one's for whole rows."""
        numbers = self.selected_column_numbers()
        if len(numbers) in (0, len(self.sheet.columns)):
            numbers = [self.sheet.column_numbers.get(self._display.cell.column or "", 0)]
        return [self.sheet.columns[number].name for number in numbers]

    def edit_current(self) -> None:
        if self.currentIndex().isValid() and self.sheet.before is None:
            self.setFocus()
            is_frozen = self.currentIndex().column() < self.sheet.frozen
            (self.frozen_pane if is_frozen and self.frozen_pane else self).edit(self.currentIndex())

    def scrollTo(self, index: Index, hint: QTableView.ScrollHint = _JUST_VISIBLE) -> None:
        across = self.horizontalScrollBar()
        before = across.value()
        super().scrollTo(index, hint)
        if index.column() < self.sheet.frozen:
            across.setValue(before)
        elif self.sheet.frozen and self.frozen_pane:
            covered = self.frozen_pane.width() - self.columnViewportPosition(index.column())
            across.setValue(across.value() - max(0, covered))

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_frozen_pane()
        # The inspector or a form has grown over the current cell.
        cell, now, was = self.visualRect(self.currentIndex()), event.size(), event.oldSize()
        was_in_view = cell.intersects(QRect(QPoint(), was))
        if was_in_view and (
            now.height() < min(was.height(), cell.bottom())
            or now.width() < min(was.width(), cell.right())
        ):
            self.scrollTo(self.currentIndex())
            self._has_moved_under_mouse = True

    @guarded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._has_moved_under_mouse = False
        super().mousePressEvent(event)

    @guarded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """A click must not become a drag because the rows moved."""
        if not self._has_moved_under_mouse:
            super().mouseMoveEvent(event)

    def _apply_edit(self, edit: EditCell) -> None:
        document = self._display.document
        column = document.table[edit.column].id if edit.column in document.table else None
        hits = [hit for hit in document.problems.at(edit.row, column) if hit.part.rows is not None]
        document.apply(edit, reason_for(hits[0], "") if hits else "")

    def _fit_frozen_pane(self) -> None:
        if self.sheet.frozen and self.frozen_pane is None:
            self.frozen_pane = FrozenPane(self, self.sheet_model)
            self._take_clicks(self.frozen_pane, self.frozen_pane.column_header)
        if pane := self.frozen_pane:
            pane.column_header.current = self.column_header.current
            pane.column_header.sorted_by = self.column_header.sorted_by
            pane.fit()

    def _take_clicks(self, view: QTableView, header: ColumnHeader) -> None:
        def ask_for_cell_menu(point: QPoint) -> None:
            self.cell_menu_requested.emit(view.viewport().mapToGlobal(point))

        def ask_for_column_menu(point: QPoint) -> None:
            if (section := header.logicalIndexAt(point)) >= 0:
                if section not in self.selected_column_numbers():
                    self._select(max(0, self.currentIndex().row()), section)
                self.column_menu_requested.emit(header.mapToGlobal(point))

        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.sectionClicked.connect(self._cycle_sort)
        for widget, ask in ((view, ask_for_cell_menu), (header, ask_for_column_menu)):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(ask)

    def _report_place(self, current: Index) -> None:
        self.row_header.current, self.column_header.current = current.row(), current.column()
        self.row_header.viewport().update()
        self.column_header.viewport().update()
        self._fit_frozen_pane()
        if current.isValid():
            row = int(self.sheet.rows.ids[current.row()])
            self._display.set_cell(CellRef(row, self.sheet.columns[current.column()].id))

    def _report_selection(self) -> None:
        self._display.selected_rows = self.selected_rows()
        self._display.selection_changed.emit()

    @guarded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in ENTER_KEYS
        document = self._display.document
        views = (view for view in (self, self.frozen_pane) if view)
        if event.key() == Qt.Key.Key_F2:
            self.edit_current()
        elif not is_enter or any(view.state() == self.State.EditingState for view in views):
            super().keyPressEvent(event)
        elif document.preview or document.jobs.is_busy(PREVIEW):
            document.apply_preview()
        else:
            self.edit_current()

    def _follow_display(self) -> None:
        sheet, sort = self._display.sheet, self._display.sort
        sorted_by = (sort.column, sort.descending) if sort else None
        if sorted_by != self.column_header.sorted_by:
            self.column_header.sorted_by = sorted_by
            self.column_header.viewport().update()
        if self.sheet_model.has_layout_of(sheet):
            self.show_sheet(sheet)
            return
        if editor := self.indexWidget(self.currentIndex()):
            # The reset would throw away what has been typed.
            self.commitData(editor)
        place, was = self._display.cell, self.currentIndex()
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

    def _go_to(self, place: CellRef) -> None:
        row = 0 if place.row is None else max(0, int(self.sheet.rows.find([place.row])[0]))
        column = self.sheet.column_numbers.get(place.column or "", self.currentIndex().column())
        top, rows_in_view = self.rowAt(0), self.viewport().height() // ROW_HEIGHT
        if not top <= row < top + rows_in_view:
            self.verticalScrollBar().setValue(row - rows_in_view // 3)
        self._bring_across(column := max(0, column))
        self._select(row, column)
        self.scrollTo(self.currentIndex())

    def _bring_across(self, column: int) -> None:
        """Scroll a column that is not wholly in view to the middle, between its neighbours."""
        self.fit_columns_around(column)
        spare = self.viewport().width() - self.columnWidth(column)
        if column >= self.sheet.frozen and not 0 <= self.columnViewportPosition(column) <= spare:
            # A step often changes the next columns too, so they get most of the room.
            left = spare // (2 if self.sheet.before is None else 5)
            self.horizontalScrollBar().setValue(self.column_header.sectionPosition(column) - left)

    def _select(self, row: int, column: int) -> None:
        column = min(column, len(self.sheet.columns) - 1)
        index = self.sheet_model.index(min(row, len(self.sheet.rows) - 1), column)
        self.selectionModel().setCurrentIndex(
            index, QItemSelectionModel.SelectionFlag.ClearAndSelect
        )
        if not index.isValid():
            self._display.set_cell(CellRef(None, self.sheet.columns[column].id))

    def _cycle_sort(self, section: int) -> None:
        column, sort = self.sheet.columns[section].id, self._display.sort
        if self.sheet.before is not None:
            return
        if sort is None or sort.column != column:
            self._display.set_sort(Sort(column))
        else:
            self._display.set_sort(None if sort.descending else Sort(column, descending=True))
