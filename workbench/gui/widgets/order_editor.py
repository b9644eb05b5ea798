"""Putting a few values in order."""

from typing import Any

from PySide6.QtWidgets import QListWidget

from workbench.gui.widgets.editors import Editor
from workbench.gui.widgets.plain import button, row, styled


class OrderEditor(Editor):
    """By dragging, or with the two buttons."""

    def __init__(self) -> None:
        super().__init__()
        self.list = styled(QListWidget(), "field")
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self._hold(self.list, self.list.model().rowsMoved)
        up = button("Move up", lambda: self._move(-1), "link")
        self._layout.addLayout(row(up, button("Move down", lambda: self._move(1), "link"), ...))

    def value(self) -> tuple[str, ...]:
        return tuple(self.list.item(number).text() for number in range(self.list.count()))

    def set_value(self, value: Any) -> None:
        if tuple(value or ()) != self.value():
            self.list.clear()
            self.list.addItems(list(value or ()))
        self.list.setFixedHeight(23 * min(max(self.list.count(), 2), 7) + 8)

    def _move(self, by: int) -> None:
        place = self.list.currentRow()
        if place >= 0 and 0 <= place + by < self.list.count():
            self.list.insertItem(place + by, self.list.takeItem(place))
            self.list.setCurrentRow(place + by)
            self.edited.emit()
