"""The columns that stay in place: a second view of the same model, laid over the grid's edge."""

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QTableView

from workbench.gui.grid.delegate import CellDelegate
from workbench.gui.grid.headers import HEADER_HEIGHT, ROW_HEIGHT, ColumnHeader
from workbench.gui.grid.model import SheetModel
from workbench.gui.grid.painting import PaintedCells
from workbench.gui.widgets.constants import Index


class FrozenPane(PaintedCells):
    def __init__(self, grid: QTableView, model: SheetModel) -> None:
        super().__init__(grid)
        self._grid, self.sheet_model = grid, model
        self.column_header = ColumnHeader(model, self)
        delegate = CellDelegate(model, self)
        self.setHorizontalHeader(self.column_header)
        self.setModel(model)
        self.setSelectionModel(grid.selectionModel())
        self.setItemDelegate(delegate)
        for header in (self.column_header, self.verticalHeader()):
            header.setSelectionModel(QItemSelectionModel(model, header))
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.verticalHeader().hide()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setEditTriggers(self.EditTrigger.DoubleClicked)
        self.setAutoScroll(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        delegate.closeEditor.connect(lambda: grid.setFocus())
        self.setProperty("look", "frozen")
        grid.verticalScrollBar().valueChanged.connect(self.verticalScrollBar().setValue)
        self.column_header.sectionResized.connect(lambda n, _, width: grid.setColumnWidth(n, width))

    def fit(self) -> None:
        grid, count = self._grid, self.sheet_model.sheet.frozen
        for column in range(count):
            self.setColumnWidth(column, grid.columnWidth(column))
        cells = grid.viewport().geometry()
        # Whatever is frozen, some room is left to scroll in.
        width = min(sum(map(grid.columnWidth, range(count))), cells.width() * 2 // 3)
        self.setGeometry(
            cells.left(), cells.top() - HEADER_HEIGHT, width + 1, cells.height() + HEADER_HEIGHT
        )
        self.setVisible(count > 0)
        self.updateGeometries()
        self.verticalScrollBar().setValue(grid.verticalScrollBar().value())
        self.viewport().update()
        self.column_header.viewport().update()

    def scrollTo(
        self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible
    ) -> None:
        """Only the grid scrolls."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self._grid.viewport(), event)
