"""A small grid of named figures."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.gui.widgets.plain import clear, label


class Figures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[Sequence[str]] = ()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(3)

    def show_lines(self, lines: Sequence[Sequence[str]]) -> None:
        """Each line is a name and its figures. A line with no name is a heading."""
        self.lines = lines
        clear(self._grid)
        for number, line in enumerate(lines):
            for place, text in enumerate(line):
                cell = label(text, "section" if not line[0] else "" if place else "muted")
                cell.setAlignment(
                    Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                )
                self._grid.addWidget(cell, number, place)
