"""Small read-only tables: records side by side, and flat lists with column headers."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QFont, QPainter, QTextOption
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QTreeWidget,
)

from workbench.gui.state.sheet import show_invisibles
from workbench.gui.theme import colour, faded, icon_pixmap
from workbench.gui.widgets.builders import named, styled, tooltip
from workbench.gui.widgets.constants import LEFT, Index
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.widgets.figure_table import elided
from workbench.wording import shortened

PADDING, LINE_PADDING = 7, 5
TICK_SIZE = 14
WIDEST = 240

_NO_PARENT = QModelIndex()
_WRAPPED = QTextOption()
_WRAPPED.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole


@dataclass(frozen=True)
class RecordCell:
    text: str
    # A theme colour or a kind of problem. A tinted value is bold too, for those who see no tint.
    tint: str = ""
    is_muted: bool = False
    is_ticked: bool = False

    @property
    def shown(self) -> str:
        return show_invisibles(shortened(self.text, 200))


def tree_table(name: str, widths: dict[str, int]) -> QTreeWidget:
    """Make a read-only tree with these headers and widths. The last column takes the rest."""
    tree = styled(named(QTreeWidget(), name), "field")
    tree.setHeaderLabels(list(widths))
    for place, width in enumerate(widths.values()):
        tree.setColumnWidth(place, width)
    tree.setUniformRowHeights(True)
    tree.setRootIsDecorated(False)
    tree.setItemsExpandable(False)
    tree.setEditTriggers(tree.EditTrigger.NoEditTriggers)
    return tree


class RecordsTable(QTableView):
    def __init__(self, name: str, row_height: int) -> None:
        super().__init__()
        self.across: Sequence[str] = ()
        self.down: Sequence[str] = ()
        self.values: Sequence[Sequence[RecordCell]] = ()
        self._model = _RecordModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_RecordDelegate(self))
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setDefaultAlignment(LEFT)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().setFixedHeight(row_height)
        down = self.verticalHeader()
        down.setMinimumSectionSize(row_height)
        down.setDefaultSectionSize(row_height)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setMaximumWidth(WIDEST)

    def show_values(
        self, across: Sequence[str], down: Sequence[str], values: Sequence[Sequence[RecordCell]]
    ) -> None:
        if (across, down, values) == (self.across, self.down, self.values):
            return
        self._model.beginResetModel()
        self.across, self.down, self.values = across, down, values
        self._model.endResetModel()
        width = self.fontMetrics().horizontalAdvance
        for place, title in enumerate(across):
            cells = [line[place] for line in values]
            needed = [width(v.shown) * (1.1 if v.tint else 1) + 20 * v.is_ticked for v in cells]
            self.setColumnWidth(
                place, min(WIDEST, int(max(width(title), *needed)) + 2 * PADDING + 4)
            )

    def keyboardSearch(self, search: str) -> None:
        """Type-to-search is off, because letters are shortcuts of the surrounding dialog."""


class _RecordModel(QAbstractTableModel):
    def __init__(self, view: RecordsTable) -> None:
        super().__init__(view)
        self._view = view

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self._view.down)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self._view.across)

    def data(self, index: Index, role: int = _DISPLAY) -> str | None:
        text = self._view.values[index.row()][index.column()].text
        if role == _TOOLTIP:
            return tooltip(shortened(text, 600))
        return text if role == _DISPLAY else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY
    ) -> str | None:
        titles = self._view.across if orientation == Qt.Orientation.Horizontal else self._view.down
        if role not in (_DISPLAY, _TOOLTIP) or section >= len(titles):
            return None
        return titles[section].replace("\n", " ") if role == _DISPLAY else tooltip(titles[section])


class _RecordDelegate(QStyledItemDelegate):
    def __init__(self, view: RecordsTable) -> None:
        super().__init__(view)
        self._view = view

    @guarded
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        value, cell = self._view.values[index.row()][index.column()], option.rect
        box, font = cell.adjusted(PADDING, 0, -PADDING, 0), QFont(option.font)
        painter.save()
        if value.tint:
            painter.fillRect(cell, faded(value.tint, 0.17))
            font.setWeight(QFont.Weight.DemiBold)
        if value.is_ticked:
            box.setRight(box.right() - TICK_SIZE)
            top = cell.center().y() - TICK_SIZE // 2 + 1
            painter.drawPixmap(box.right() + 2, top, icon_pixmap("check-circle", "good", TICK_SIZE))
        painter.setFont(font)
        painter.setPen(colour("muted" if value.is_muted else "text"))
        if self._view.wordWrap():
            painter.drawText(box.adjusted(0, LINE_PADDING, 0, 0), value.shown, _WRAPPED)
        else:
            painter.drawText(box, LEFT, elided(painter, value.shown, box.width()))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(colour("accent"))
            painter.drawRect(cell.adjusted(0, 0, -1, -1))
        painter.restore()
