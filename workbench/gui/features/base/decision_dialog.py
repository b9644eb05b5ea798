"""The base class of dialogs that stay open while the user makes one decision after another."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLayout, QLineEdit, QPushButton, QWidget

from workbench.gui.state.display import Display
from workbench.gui.state.jobs import ACTIONS
from workbench.gui.widgets.builders import (
    ElidedLabel,
    action,
    button,
    frame,
    hbox,
    named,
    styled,
    vbox,
)
from workbench.gui.widgets.keyboard import KeyButton
from workbench.gui.widgets.messages import Dialog, EmptyState
from workbench.project.project import Project

T = TypeVar("T")

_LANE = "deciding"


class DecisionDialog(Dialog):
    """A subclass builds its widgets, calls `arrange`, and shows what is open in `reload`."""

    def __init__(self, display: Display, parent: QWidget, title: str, icon_name: str) -> None:
        super().__init__(parent, title, 720)
        self.display, self.document = display, display.document
        self.prefer_size(860, 580)
        self.empty = EmptyState(icon_name)
        self.status = ElidedLabel(look="muted")
        self.note = named(
            QLineEdit(placeholderText="Note for the next decision (optional)"), "Note"
        )
        self._keys: deque[Callable[[], object]] = deque()
        self._is_acting = self._is_loading = self._is_closed = False
        self._undoable = 0
        self._revision = self.document.snapshot.revision
        self.undo = button("Undo", partial(self.enqueue, self._undo), icon_name="undo")
        self.undo.setEnabled(False)
        self.addAction(action(self, "Undo", self.undo.click, "", QKeySequence.StandardKey.Undo))
        self.document.jobs.changed.connect(self._catch_up)
        self.document.jobs.failed.connect(self._fail)
        self.finished.connect(self._stop)

    def reload(self) -> None:
        raise NotImplementedError

    def arrange(self, top: QLayout, view: QWidget, under: QLayout, *main: QPushButton) -> None:
        self._view, self._body = view, frame(vbox(view, under))
        footer = hbox(self.note, self.undo, button("Close", self.reject), *main)
        parts = (top, self._body, self.empty, self.status, footer)
        self.setLayout(vbox(*parts, spacing=10, margins=(16, 14), grow=self._body))
        self._body.hide()

    def key_button(self, text: str, key: str, help: str, run: Callable[[], object]) -> KeyButton:
        self.add_key(text, key, run)
        return KeyButton(text, key, help, partial(self.enqueue, run))

    def add_key(self, text: str, key: str, run: Callable[[], object]) -> None:
        made = action(self, text, partial(self.enqueue, run), "", key)
        made.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.addAction(made)

    def main_button(self, text: str, clicked: Callable[[], object]) -> QPushButton:
        return super().main_button(text, partial(self.enqueue, clicked))

    def enqueue(self, key: Callable[[], object]) -> None:
        """Queue a key's action until the previous decision is done and its result is shown."""
        self._keys.append(key)
        self._run_keys()

    def take_note(self) -> str:
        note = self.note.text().strip()
        self.note.clear()
        return note

    def load(self, title: str, work: Callable[[], T], show: Callable[[T], object]) -> None:
        def done(result: T) -> None:
            self._is_loading = False
            self.show_body()
            show(result)
            self._run_keys()

        def fail(message: str) -> None:
            self._is_loading = False
            self._keys.clear()
            self.show_nothing("Nothing to show", message)

        # Until it is deleted, a closed dialog still hears of changes.
        if self._is_closed:
            return
        self._is_loading = True
        self.empty.say(f"{title}…", "")
        self.document.jobs.run(_LANE, title, work, done, fail, partial(fail, "Cancelled."))

    def show_body(self) -> None:
        self.empty.hide()
        if self._body.isHidden():
            self._body.show()
            self._view.setFocus()

    def show_nothing(self, title: str, hint: str) -> None:
        self._body.hide()
        self.empty.say(title, hint)
        self.empty.show()

    def act(self, title: str, work: Callable[[Project], object]) -> None:
        styled(self.status, "muted").setText(f"{title}…")
        self.document.act(title, work)
        self._is_acting = True

    def show_error(self, message: str) -> None:
        styled(self.status, "bad").setText(message)

    def _undo(self) -> None:
        if self._undoable:
            self.act("Undoing", Project.undo)

    def _catch_up(self) -> None:
        if not self._is_acting or self.document.jobs.is_busy(ACTIONS):
            return
        self._is_acting = False
        was, now = self._revision, self.document.snapshot.revision
        if now is not was:
            self._revision = now
            self._undoable += 1 if now.id > was.id else -1
            self.undo.setEnabled(self._undoable > 0)
            said = f"{now.label} · {now.detail}" if now.id > was.id else f"Undone: {was.label}"
            self.status.setText(said)
        elif self.status.property("look") != "bad":
            self.status.setText("Nothing changed.")
        self.reload()
        self._run_keys()

    def _run_keys(self) -> None:
        while self._keys and not (self._is_acting or self._is_loading):
            self._keys.popleft()()

    def _fail(self, message: str) -> None:
        self._keys.clear()
        self.show_error(message)

    def _stop(self) -> None:
        self._is_acting, self._is_closed = False, True
        self._keys.clear()
        self.document.jobs.abandon(_LANE)
