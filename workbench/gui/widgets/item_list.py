"""A list of two-line items, as the side panels use."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.gui.theme import colour, icon_pixmap
from workbench.gui.widgets.builders import tooltip
from workbench.gui.widgets.constants import CHOOSE_KEYS, LEFT, RIGHT, Index
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.widgets.figure_table import elided


@dataclass(frozen=True)
class Item:
    key: Hashable
    title: str
    detail: str = ""
    icon_name: str = ""
    tone: str = "muted"
    figure: str = ""
    help: str = ""
    is_heading: bool = False
    is_dimmed: bool = False


class ItemList(QListView):
    # This carries the key of an item that was clicked, or chosen with Enter or Space.
    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.items: Sequence[Item] = ()
        # The key of the highlighted item, which need not be the one with the keyboard focus.
        self.active: Hashable = None
        self._model = _ItemModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_ItemDelegate(self))
        self.setAccessibleName(name)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._choose)

    def show_items(self, items: Sequence[Item], active: Hashable = None) -> None:
        self.active = active
        if items != self.items:
            scrolled, current = self.verticalScrollBar().value(), self.currentIndex().row()
            self.items = items
            # Otherwise Qt asks each item for its height, which takes long in a long log.
            self.setUniformItemSizes(len({bool(item.detail) for item in items}) == 1)
            self._model.setStringList([""] * len(items))
            self.setCurrentIndex(self._model.index(min(current, len(items) - 1)))
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        self.viewport().update()

    def index_of(self, key: Hashable) -> QModelIndex:
        return self._model.index(next((n for n, i in enumerate(self.items) if i.key == key), -1))

    @guarded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in CHOOSE_KEYS:
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self.items[index.row()].key)


class _ItemModel(QStringListModel):
    """It holds an empty string per item, so that Qt can count rows without calling Python."""

    def __init__(self, view: ItemList) -> None:
        super().__init__(view)
        self._view = view

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        item = self._view.items[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return ", ".join(filter(None, (item.title, item.detail, item.figure)))
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip("\n".join(filter(None, (item.title, item.detail, item.help))))
        return None


class _ItemDelegate(QStyledItemDelegate):
    def __init__(self, view: ItemList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 40 if self._view.items[index.row()].detail else 30)

    @guarded
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item = self._view.items[index.row()]
        painter.save()
        self._paint_ground(painter, option, item)
        painter.setOpacity(0.5 if item.is_dimmed else 1)
        line = QRect(option.rect.left() + 13, option.rect.top(), option.rect.width() - 26, 30)
        if item.detail:
            line.setHeight(26)
        if item.icon_name:
            pixmap = icon_pixmap(item.icon_name, item.tone, 16)
            painter.drawPixmap(line.left(), line.center().y() - 7, pixmap)
        line.setLeft(line.left() + 24)
        font = QFont(option.font)
        font.setWeight(QFont.Weight.DemiBold if item.is_heading else QFont.Weight.Normal)
        painter.setFont(font)
        painter.setPen(colour("text" if item.is_heading else "muted"))
        painter.drawText(line, RIGHT, item.figure)
        room = line.width() - painter.fontMetrics().horizontalAdvance(item.figure + " ")
        self._draw(painter, line, item.title, "text", room)
        font.setPixelSize(11)
        font.setWeight(QFont.Weight.Normal)
        painter.setFont(font)
        self._draw(painter, line.translated(0, 16), item.detail, "muted", line.width())
        painter.restore()

    def _paint_ground(self, painter: QPainter, option: QStyleOptionViewItem, item: Item) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if item.key == self._view.active:
            painter.setBrush(colour("accent_soft"))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.setBrush(colour("hover"))
        has_focus = option.state & QStyle.StateFlag.State_HasFocus
        painter.setPen(colour("accent") if has_focus else Qt.PenStyle.NoPen)
        painter.drawRoundedRect(option.rect.toRectF().adjusted(5.5, 0.5, -5.5, -0.5), 6, 6)

    def _draw(self, painter: QPainter, box: QRect, text: str, tone: str, room: int) -> None:
        painter.setPen(colour(tone))
        painter.drawText(box, LEFT, elided(painter, text, room))
