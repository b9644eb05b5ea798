"""What the panels that plot one column of numbers have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QWidget

from workbench.gui.display import Display
from workbench.gui.widgets.editors import ChoiceEditor
from workbench.gui.widgets.messages import EmptyState
from workbench.gui.widgets.plain import frame, stack, styled
from workbench.steps.step import unless_quantity
from workbench.table.table import Table

R = TypeVar("R")


class NumbersPanel(QFrame, Generic[R]):
    """Follows the selected column, and works only while it is on screen."""

    def __init__(self, display: Display, name: str, sign: str) -> None:
        super().__init__()
        self.display, self.document = display, display.document
        self.result: R | None = None
        self._name = name
        self._is_stale = True
        self.chooser = ChoiceEditor({})
        self.chooser.box.setAccessibleName("Column")
        self.chooser.edited.connect(self.refresh)
        self._empty = EmptyState(sign)
        self.document.changed.connect(self._list_columns)
        display.place_changed.connect(self._follow_place)

    def arrange(self, controls: QWidget, results: QLayout, buttons: QLayout) -> None:
        self._controls = frame(stack(self.chooser, controls))
        self._results, self._footer = frame(results), frame(buttons, "footer")
        body = frame(stack(self._controls, self._results, self._empty, margins=(12, 10)), "panel")
        scroller = styled(QScrollArea(widgetResizable=True), "panel")
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(body)
        self.setLayout(stack(scroller, self._footer, spacing=0))
        self._list_columns()

    def computation(self, table: Table, name: str) -> Callable[[], R]:
        """Read the controls here; what is returned runs off the GUI thread."""
        raise NotImplementedError

    def draw(self, result: R) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        self._is_stale = not self.isVisible()
        if self._is_stale:
            return
        table, id = self.document.table, self.chooser.value()
        self._controls.setVisible(id is not None)
        if id is None:
            self.document.jobs.abandon(self._name)
            self._show_nothing("This table has no column of numbers to plot.")
            return
        work = self.computation(table, table.by_id[id].name)
        self.document.jobs.run(
            self._name, f"Plotting {self._name}", work, self._show, self._show_nothing
        )

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.result is not None:
            self.draw(self.result)

    def _list_columns(self) -> None:
        columns = self.document.table.columns
        usable = [column for column in columns if not unless_quantity(column)]
        # A column of 0 and 1 makes a poor first picture.
        usable.sort(key=lambda column: "binary" in column.meaning.attribute)
        self.chooser.set_choices({column.id: column.name for column in usable})
        self.refresh()

    def _follow_place(self) -> None:
        self.chooser.set_value(self.display.place.column)

    def _show(self, result: R) -> None:
        self.result = result
        self._reveal(True)
        self.draw(result)

    def _show_nothing(self, why: str) -> None:
        self.result = None
        self._empty.say("Nothing to show", why)
        self._reveal(False)

    def _reveal(self, has_result: bool) -> None:
        self._results.setVisible(has_result)
        self._footer.setVisible(has_result)
        self._empty.setVisible(not has_result)
