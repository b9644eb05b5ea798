"""The command palette, which finds any command or column by a few letters of its name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from workbench.gui.widgets.builders import hbox, named, styled, vbox
from workbench.gui.widgets.constants import ENTER_KEYS
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.messages import Dialog, EmptyState
from workbench.wording import quoted

MAX_SHOWN = 60
_LONGER_THAN_TITLES = 1000
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


@dataclass(frozen=True)
class Command:
    title: str
    detail: str
    icon_name: str
    keys: str
    run: Callable[[], object]
    search_terms: Sequence[str] = ()

    def rank(self, words: list[str]) -> tuple[int, int] | None:
        """Return a sort key with the best match lowest, or None if a word does not match."""
        title = _spelt_alike(self.title)
        if self.term_for(words):
            return -2 * len(words), _LONGER_THAN_TITLES
        if not all(word in f"{title} {_spelt_alike(self.detail)}" for word in words):
            return None
        in_title = sum(2 if f" {word}" in f" {title}" else word in title for word in words)
        return -in_title, len(title) if words else 0

    def term_for(self, words: list[str]) -> str:
        """Return the search term that the words match, unless the title matches them too."""
        names = (self.title, *self.search_terms)
        matching = (n for n in names if all(f" {w}" in f" {_spelt_alike(n)}" for w in words))
        return "" if (name := next(matching, "")) == self.title else name

    def detail_for(self, words: list[str]) -> str:
        term = self.term_for(words)
        return f"Like {quoted(term)}. {self.detail}" if term else self.detail


def _spelt_alike(text: str) -> str:
    """Ignore letter case, hyphens, and the American z of `normalize`."""
    return text.casefold().replace("-", " ").replace("z", "s")


class CommandPalette(Dialog):
    def __init__(self, parent: QWidget, commands: Sequence[Command]) -> None:
        super().__init__(parent, "Find a command", 560)
        self._commands = commands
        self.field = named(
            QLineEdit(placeholderText="Type a step, a command or a column"), "Find a command"
        )
        self.field.textChanged.connect(self._narrow)
        self.field.installEventFilter(self)
        self.list = ItemList("Commands")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.chosen.connect(self._run)
        self.list.selectionModel().currentChanged.connect(self._mark_current)
        self._empty = EmptyState("magnify", "Nothing matches", "Try another word.")
        styled(self, "panel").setLayout(
            vbox(hbox(self.field, margins=(10, 10)), self.list, self._empty, spacing=0)
        )
        self.prefer_size(560, 440)
        self._narrow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() not in (*_MOVES, *ENTER_KEYS):
            return False
        QApplication.sendEvent(self.list, event)
        return True

    def _narrow(self) -> None:
        words = _spelt_alike(self.field.text()).split()
        ranked = [(rank, n) for n, c in enumerate(self._commands) if (rank := c.rank(words))]
        found = [(n, self._commands[n]) for _, n in sorted(ranked)[:MAX_SHOWN]]
        self.list.show_items(
            [Item(n, c.title, c.detail_for(words), c.icon_name, figure=c.keys) for n, c in found]
        )
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self._mark_current()
        self.list.setVisible(bool(found))
        self._empty.setVisible(not found)

    def _mark_current(self) -> None:
        if (index := self.list.currentIndex()).isValid():
            self.list.show_items(self.list.items, self.list.items[index.row()].key)

    def _run(self, number: int) -> None:
        self.accept()
        self._commands[number].run()
