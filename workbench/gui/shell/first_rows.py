"""The page that shows a large file's first rows, read-only, while all of it is read."""

from PySide6.QtWidgets import QFrame

from workbench.gui.grid.bars import BAR_HEIGHT
from workbench.gui.grid.view import SheetView
from workbench.gui.state.problems import Problems
from workbench.gui.state.sheet import Sheet
from workbench.gui.widgets.builders import ElidedLabel, IconLabel, frame, hbox, styled, vbox
from workbench.table.table import Table


class FirstRowsPage(QFrame):
    def __init__(self, name: str, table: Table) -> None:
        super().__init__()
        self.grid = SheetView(Sheet.of_table(Problems(table, [])))
        self.notice = ElidedLabel(
            f"These are the first {len(table):,} rows of {name}. "
            "Checking and editing start when all of it has been read."
        )
        clock = IconLabel("timer-sand", "accent", 18)
        bar = frame(hbox(clock, self.notice, ..., margins=(12, 0)), "info")
        bar.setFixedHeight(BAR_HEIGHT)
        styled(self, "panel").setLayout(vbox(bar, self.grid, spacing=0))
        self.setFocusProxy(self.grid)
