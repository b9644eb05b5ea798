"""Editors of lists: of small forms, of columns in order, and of fixed choices."""

import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QToolButton, QWidget

from workbench.gui.forms.checklist import ChecklistEditor, NameList
from workbench.gui.forms.editors import Editor
from workbench.gui.widgets.builders import action, button, frame, hbox, icon_button, vbox

MakeRecord = Callable[[Mapping[str, Any]], Editor]


class RecordsEditor(Editor):
    """It shows a small form for each item of a list, such as conditions or sort keys."""

    def __init__(self, make: MakeRecord, add: str, least: int) -> None:
        super().__init__()
        self._make, self._least = make, least
        self._around: Mapping[str, Any] = {}
        self.records: list[Editor] = []
        self._cards: dict[Editor, tuple[QWidget, QWidget]] = {}
        self._list = vbox(spacing=6)
        self.add = button(add, self._add_another, "link", "plus")
        self.setLayout(vbox(self._list, hbox(self.add, ...), spacing=2))

    def value(self) -> tuple[Any, ...]:
        return tuple(record.value() for record in self.records)

    def set_value(self, value: Any) -> None:
        for record in list(self.records):
            self._drop(record)
        for values in list(value or ()) or [{}] * self._least:
            self._append(dict(values))
        self._changed()

    def follow(self, parameters: Mapping[str, Any]) -> None:
        self._around = parameters
        for record in self.records:
            record.follow(parameters)

    def _append(self, values: Mapping[str, Any]) -> None:
        record = self._make(values)
        record.follow(self._around)
        record.edited.connect(self.edited)
        remove = icon_button("close", "Remove", partial(self._remove, record))
        card = frame(hbox(record, vbox(remove, ...), spacing=2, margins=(6, 6)), "card")
        self.records.append(record)
        self._cards[record] = card, remove
        self._list.addWidget(card)

    def _add_another(self) -> None:
        self._append({})
        self._changed()
        self.records[-1].setFocus()

    def _remove(self, record: Editor) -> None:
        self.add.setFocus()
        self._drop(record)
        self._changed()

    def _drop(self, record: Editor) -> None:
        self.records.remove(record)
        card, _ = self._cards.pop(record)
        card.hide()
        card.deleteLater()

    def _changed(self) -> None:
        for _, remove in self._cards.values():
            remove.setVisible(len(self.records) > self._least)
        self.setFocusProxy(self.records[0] if self.records else self.add)
        self.edited.emit()


class OrderEditor(Editor):
    """It lists names that the user drags or moves into order."""

    def __init__(self, shown: int = 7) -> None:
        super().__init__()
        self._shown = shown
        self.list = NameList()
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.list.show_lines(shown)
        self._hold(self.list, self.list.model().rowsMoved)
        far, buttons = sys.maxsize, []
        for name, icon_name, key, by in (
            ("Move to the start", "arrow-collapse-up", "Alt+Home", -far),
            ("Move up", "arrow-up", "Alt+Up", -1),
            ("Move down", "arrow-down", "Alt+Down", 1),
            ("Move to the end", "arrow-collapse-down", "Alt+End", far),
        ):
            move = action(self, name, partial(self._move, by), icon_name, key)
            move.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            self.addAction(move)
            buttons.append(made := QToolButton())
            made.setDefaultAction(move)
        self._layout.addLayout(hbox(*buttons, ..., spacing=2))

    def value(self) -> tuple[str, ...]:
        return tuple(self.list.item(number).text() for number in range(self.list.count()))

    def set_value(self, value: Any) -> None:
        if tuple(value or ()) != OrderEditor.value(self):
            self.list.clear()
            self.list.addItems(list(value or ()))
            self.list.setCurrentRow(0)
            self.list.show_lines(self._shown)

    def _move(self, by: int) -> None:
        if (place := self.list.currentRow()) >= 0:
            item = self.list.takeItem(place)
            self.list.insertItem(min(max(place + by, 0), self.list.count()), item)
            self.list.setCurrentItem(item)
            self.edited.emit()


class ColumnOrderEditor(OrderEditor):
    """It lists every column, but its value is the shortest prefix that gives this order, so that a
    recipe needs no more columns than it must."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__(shown=12)
        self._places = {name: place for place, name in enumerate(names)}

    def value(self) -> tuple[str, ...]:
        order = super().value()
        count = len(order) - 1
        while count > 0 and self._places[order[count - 1]] < self._places[order[count]]:
            count -= 1
        return order[: max(count, 1)]

    def set_value(self, value: Any) -> None:
        first = [name for name in value or () if name in self._places]
        super().set_value(dict.fromkeys([*first, *self._places]))


class ChoicesEditor(ChecklistEditor):
    """It lets the user tick several of a fixed set of choices."""

    def __init__(self, labels: Mapping[Any, str]) -> None:
        super().__init__(dict.fromkeys(labels.values()), shown=len(labels))
        self._labels = labels
        self._choices = {name: choice for choice, name in labels.items()}

    def value(self) -> tuple[Any, ...]:
        return tuple(self._choices[name] for name in super().value())

    def set_value(self, value: Any) -> None:
        super().set_value([self._labels[choice] for choice in value or ()])
