"""The frame of every panel that works something out from the table and draws it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.display import Display
from workbench.gui.widgets.messages import EmptyState
from workbench.gui.widgets.overrides import guarded
from workbench.gui.widgets.plain import frame, scrolling, stack
from workbench.table.parts import training
from workbench.table.table import Table

R = TypeVar("R")

# Results that have been out of date for this long cannot be acted on.
OUT_OF_DATE_MS = 200


class Memo(Generic[R]):
    """The latest result of some work, for one lane of jobs."""

    def __init__(self) -> None:
        self._kept: tuple[object, R] | None = None

    def get(self, key: object, compute: Callable[[], R]) -> R:
        if self._kept is None or self._kept[0] != key:
            self._kept = key, compute()
        return self._kept[1]


class LivePanel(QFrame, Generic[R]):
    """Controls over results over a footer. It works off the GUI thread, and only while on screen.

    A subclass builds its widgets, calls `arrange` last, and calls `refresh` when a control changes.
    """

    def __init__(self, display: Display, name: str, sign: str) -> None:
        """`name` is its lane of jobs, and completes "Plotting ..." in the status bar."""
        super().__init__()
        self.display, self.document = display, display.document
        self.result: R | None = None
        self.empty = EmptyState(sign)
        self._name = name
        self._is_stale = True
        self._next_act: Callable[[R], object] | None = None
        self._followed: Table | None = None
        self._training: Memo[Table] = Memo()
        self._waiting = QTimer(self, singleShot=True, interval=OUT_OF_DATE_MS)
        self._waiting.timeout.connect(self._grey_out)
        self.document.changed.connect(self.refresh)

    def arrange(self, controls: QWidget, results: QLayout, buttons: QLayout | None = None) -> None:
        self._results = frame(results)
        self._footer = frame(buttons, "footer") if buttons else None
        self.scroller = scrolling(stack(controls, self._results, self.empty, margins=(12, 10)))
        self.setLayout(stack(self.scroller, *filter(None, [self._footer]), spacing=0))
        self._reveal(False)

    def follow_table(self, table: Table) -> None:
        """Bring the controls in line with a new table, such as their lists of columns."""

    def computation(self, table: Table) -> Callable[[], R]:
        """Read the controls here; what is returned runs off the GUI thread. A `WorkbenchError`
        from either becomes the empty state."""
        raise NotImplementedError

    def draw(self, result: R) -> None:
        """Also called when the theme changes."""
        raise NotImplementedError

    def training_rows(self, table: Table) -> Table:
        """The same table each time, so that what was parsed from it is kept. Not for the GUI
        thread."""
        return self._training.get(table, lambda: training(table))

    def refresh(self) -> None:
        self._is_stale, self._next_act = not self.isVisible(), None
        if self._is_stale:
            return
        table, jobs = self.document.table, self.document.jobs
        if table is not self._followed:
            self._followed = table
            self.follow_table(table)
        try:
            work = self.computation(table)
        except WorkbenchError as error:
            jobs.abandon(self._name)
            self.show_nothing(str(error))
        else:
            if not self._waiting.isActive():
                self._waiting.start()
            title = f"Plotting {self._name}"
            jobs.run(self._name, title, work, self._show, self.show_nothing, self._show_stopped)

    def with_result(self, act: Callable[[R], object]) -> None:
        """Act on the result for the controls as they are now, waiting for it if need be."""
        if self.document.jobs.is_busy(self._name):
            self._next_act = act
        elif self.result is not None:
            act(self.result)

    def show_nothing(self, why: str, title: str = "Nothing to show") -> None:
        self.result = None
        self.empty.say(title, why)
        self._reveal(False)

    @guarded
    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.document.jobs.is_busy(self._name):
            self.document.jobs.abandon(self._name)
            self._is_stale = True

    @guarded
    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.result is not None:
            self.draw(self.result)

    def _show(self, result: R) -> None:
        self.result = result
        self._reveal(True)
        self.draw(result)
        act, self._next_act = self._next_act, None
        if act and self.result is not None:
            act(result)

    def _show_stopped(self) -> None:
        self._is_stale = True
        self.show_nothing("Change a setting to start again.", "Cancelled")

    def _grey_out(self) -> None:
        if self.result is None:
            self.empty.say("Working…", "")
        elif self._footer:
            self._footer.setEnabled(False)

    def _reveal(self, has_result: bool) -> None:
        self._waiting.stop()
        self._results.setVisible(has_result)
        if self._footer:
            self._footer.setVisible(has_result)
            self._footer.setEnabled(True)
        self.empty.setVisible(not has_result)
