"""A list of names, and a checklist editor that is built on it."""

from collections.abc import Iterable
from typing import Any, cast

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from workbench.gui.forms.editors import ColumnChoices, Editor
from workbench.gui.widgets.builders import (
    ElidedLabel,
    button,
    frame,
    hbox,
    search_field,
    styled,
    tooltip,
)
from workbench.gui.widgets.constants import Index
from workbench.gui.widgets.event_guard import guarded
from workbench.wording import listed

SHOWN_COLUMNS = 7
LINE_HEIGHT = 24

_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
# Not checkable by Qt, because a press anywhere on the line ticks it.
_USABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_REFUSED = Qt.ItemFlag.NoItemFlags


class _EvenLines(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, LINE_HEIGHT)


class NameList(QListWidget):
    """A list with a fixed row height, since Qt may measure rows before the style applies."""

    def __init__(self) -> None:
        super().__init__()
        styled(self, "field").setUniformItemSizes(True)
        self.setItemDelegate(_EvenLines(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_lines(self, most: int) -> None:
        self.setFixedHeight(LINE_HEIGHT * max(1, min(self.count(), most)) + 6)


class ChecklistEditor(Editor):
    """Its value is the ticked names, in the order in which they were ticked."""

    def __init__(self, choices: ColumnChoices, shown: int = SHOWN_COLUMNS) -> None:
        super().__init__()
        self._shown = shown
        self._ticked: tuple[str, ...] = ()
        self._usable: dict[str, QListWidgetItem] = {}
        self.list = NameList()
        self.list.itemPressed.connect(self._toggle)
        self.list.installEventFilter(self)
        self._search = search_field("Find")
        self._search.textChanged.connect(self._narrow)
        every = button("All", self._tick_those_found, "link")
        none = button("None", lambda: self._tick(()), "link")
        self._finder = frame(hbox(self._search, every, none, spacing=2))
        # This names the ticked items, which may be scrolled out of sight.
        self._summary = ElidedLabel("", "muted")
        self._hold(self.list)
        self._layout.insertWidget(0, self._finder)
        self._layout.addWidget(self._summary)
        self.set_choices(choices)

    def set_choices(self, choices: ColumnChoices) -> None:
        """Replace the choices without emitting, and keep the ticks that are still among them."""
        ticked, self._ticked, self._usable = self._ticked, (), {}
        self.list.clear()
        self._search.clear()
        # What cannot be chosen goes last, with the reason.
        for name, refusal in sorted(choices.items(), key=lambda choice: bool(choice[1])):
            item = QListWidgetItem(name)
            item.setCheckState(_UNTICKED)
            item.setFlags(_REFUSED if refusal else _USABLE)
            if refusal:
                item.setToolTip(tooltip(f"Not for this column: {refusal}."))
            else:
                self._usable[name] = item
            self.list.addItem(item)
        self.show_lines(self._shown)
        with QSignalBlocker(self):
            self._tick(ticked)

    def show_lines(self, most: int) -> None:
        self._shown = most
        self.list.show_lines(most)
        self._finder.setHidden(self.list.count() <= most)

    def value(self) -> tuple[str, ...]:
        return self._ticked

    def set_value(self, value: Any) -> None:
        self._tick(value or ())

    @guarded
    def showEvent(self, event: QShowEvent) -> None:
        if self._ticked:
            first = self._usable[self._ticked[0]]
            self.list.scrollToItem(first, QListWidget.ScrollHint.PositionAtCenter)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_key and cast(QKeyEvent, event).key() == Qt.Key.Key_Space and self.list.currentItem():
            self._toggle(self.list.currentItem())
            return True
        return False

    def _tick(self, names: Iterable[str]) -> None:
        were = set(self._ticked)
        self._ticked = tuple(name for name in names if name in self._usable)
        with QSignalBlocker(self.list.model()):
            for name in were.symmetric_difference(self._ticked):
                self._usable[name].setCheckState(_UNTICKED if name in were else _TICKED)
        self.list.viewport().update()
        self._summary.setText(f"{len(self._ticked):,} ticked: {listed(self._ticked, most=8)}")
        self._summary.setVisible(self.list.count() > self._shown and len(self._ticked) > 1)
        self.edited.emit()

    def _tick_those_found(self) -> None:
        found = (name for name, item in self._usable.items() if not item.isHidden())
        self._tick(dict.fromkeys([*self._ticked, *found]))

    def _toggle(self, item: QListWidgetItem) -> None:
        name = item.text()
        others = [other for other in self._ticked if other != name]
        self._tick(others if name in self._ticked else [*others, name])

    def _narrow(self, text: str) -> None:
        for number in range(self.list.count()):
            name = self.list.item(number).text()
            self.list.setRowHidden(number, text.casefold() not in name.casefold())
