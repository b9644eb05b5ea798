"""What the panels about one column have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar, TypeVar

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLayout, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.display import Display
from workbench.gui.panels.live_panel import LivePanel
from workbench.gui.widgets.editors import ChoiceEditor
from workbench.gui.widgets.plain import frame, stack
from workbench.steps.step import unless_quantity
from workbench.table.column import Column
from workbench.table.parts import data_columns
from workbench.table.table import Table

R = TypeVar("R")


def variety(column: Column) -> int:
    """How many different values a hundred rows hold. Quick at any size."""
    cells, stride = column.cells, len(column) // 100 + 1
    return cells.derived(
        "variety", lambda: len(cells.values_at(np.arange(0, len(cells), stride)).unique())
    )


def varied_first(columns: list[Column]) -> list[Column]:
    """In their order, but led by one with enough values to make a good picture."""
    first = next((column for column in columns[:50] if variety(column) > 10), None)
    return sorted(columns, key=lambda column: column is not first)


def is_measured_feature(column: Column) -> bool:
    """What "All" may sweep in: not the target, and no column of 0 and 1."""
    return column.meaning.role == "feature" and "binary" not in column.meaning.attribute


class ColumnPanel(LivePanel[R]):
    """Follows the column that is selected in the grid, if it suits."""

    without_columns: ClassVar[str] = "This table has no column of numbers to plot."

    def __init__(self, display: Display, name: str, sign: str) -> None:
        super().__init__(display, name, sign)
        self.chooser = ChoiceEditor({})
        self.chooser.box.setAccessibleName("Column")
        self.chooser.edited.connect(self.refresh)
        self._place = display.place.column
        self._is_behind = True
        display.place_changed.connect(self._follow_place)

    def arrange(self, controls: QWidget, results: QLayout, buttons: QLayout | None = None) -> None:
        self._controls = frame(stack(self.chooser, controls))
        super().arrange(self._controls, results, buttons)

    def on_offer(self, table: Table) -> list[Column]:
        """The columns to choose from, the best first picture first. Runs on the GUI thread."""
        usable = [column for column in data_columns(table) if not unless_quantity(column)]
        return varied_first(usable)

    def column_computation(self, table: Table, column: Column) -> Callable[[], R]:
        raise NotImplementedError

    def follow_table(self, table: Table) -> None:
        self.chooser.set_choices({column.id: column.name for column in self.on_offer(table)})

    def computation(self, table: Table) -> Callable[[], R]:
        if self._is_behind:
            self._is_behind = False
            with QSignalBlocker(self.chooser):
                self.chooser.set_value(self._place)
        id = self.chooser.value()
        self._controls.setVisible(id is not None)
        if id is None:
            raise WorkbenchError(self.without_columns)
        return self.column_computation(table, table.by_id[id])

    def _follow_place(self) -> None:
        if self.display.place.column != self._place:
            self._place = self.display.place.column
            self._is_behind = not self.isVisible()
            self.chooser.set_value(self._place)
            if self._is_behind:
                self.refresh()
