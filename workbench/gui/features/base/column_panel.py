"""The base class of the panels that work on one column."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from PySide6.QtCore import QSignalBlocker

from workbench.engine.step import unless_quantity
from workbench.gui.features.base.live_panel import EmptyStateError, LivePanel, R
from workbench.gui.features.base.panel_form import chooser, titled
from workbench.gui.state.display import CellRef, Display
from workbench.prepare.suitable_columns import is_like_an_id, varied_first
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns


class ColumnPanel(LivePanel[R]):
    """It follows the grid to any eligible column that is not an id, and the grid follows it."""

    # The empty state's title and hint, for a table with no eligible column.
    empty_state: ClassVar[tuple[str, str]] = (
        "No column of numbers",
        "If a column holds numbers as text, set its type first.",
    )

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.chooser = chooser("Column", self._choose)
        self.first_controls = [titled(self.chooser)]
        # The grid starts on its first cell, which is nobody's choice.
        is_chosen = display.column and not (
            _is_at_the_start(display) or is_like_an_id(display.column)
        )
        self._place = display.cell.column if is_chosen else None
        # Whether the chooser has yet to try the grid's current column.
        self._is_behind = True
        display.cell_changed.connect(self._follow_place)

    @property
    def column(self) -> Column | None:
        return self.document.table.by_id.get(self.chooser.value())

    @property
    def caption(self) -> str:
        return f"{self.chooser.box.currentText()}: {super().caption}"

    def eligible_columns(self, table: Table) -> Sequence[Column]:
        """The column that makes the most informative plot comes first."""
        return varied_first([c for c in data_columns(table) if not unless_quantity(c)])

    def column_computation(self, table: Table, column: Column) -> Callable[[], R]:
        raise NotImplementedError

    def follow_table(self, table: Table) -> None:
        self.chooser.set_choices({column.id: column.name for column in self.columns})
        self.controls.setVisible(bool(self.columns))

    def computation(self, table: Table) -> Callable[[], R]:
        if self._is_behind:
            self._is_behind = False
            with QSignalBlocker(self.chooser):
                self.chooser.set_value(self._place)
        if (column := self.column) is None:
            raise EmptyStateError(*self.empty_state)
        return self.column_computation(table, column)

    def _choose(self) -> None:
        is_by_hand = self.isVisible() and self.chooser.value() != self._place
        self._is_behind = False
        self.refresh()
        if is_by_hand:
            self._place = self.chooser.value()
            self.display.go_to(CellRef(self.display.cell.row, self.chooser.value()))

    def _follow_place(self) -> None:
        column = self.display.column
        if self.display.cell.column != self._place and not (column and is_like_an_id(column)):
            self._place = self.display.cell.column
            self._is_behind = True
            self.chooser.set_value(self._place)
            if not self.isVisible():
                self.refresh()


def _is_at_the_start(display: Display) -> bool:
    table, place = display.document.table, display.cell
    return display.column in table.columns[:1] and place.row in table.rows.ids[:1]
