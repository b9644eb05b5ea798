"""A small grid of named figures."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.gui.widgets.plain import OneLine, clear, label
from workbench.wording import figure


def rough_percent(share: float) -> str:
    """Whole percents, but never 0% for some or 100% for nearly all."""
    if 0 < share < 0.005 or 0.995 <= share < 1 - 1e-12:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


def tidy_figure(number: float, digits: int = 6) -> str:
    """A mean of 1e-17 is the arithmetic's noise."""
    return figure(number if abs(number) >= 1000 else float(f"{round(number, 12):.{digits}g}"))


class Figures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[Sequence[str]] = ()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(3)

    def show_lines(self, lines: Sequence[Sequence[str]]) -> None:
        """Each line is a name and its figures. A line with no name is a heading."""
        if lines == self.lines:
            return
        self.lines = lines
        clear(self._grid)
        for number, line in enumerate(lines):
            for place, text in enumerate(line):
                cell = (label if place else OneLine)(
                    text, "section" if not line[0] else "" if place else "muted"
                )
                cell.setAlignment(
                    Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                )
                self._grid.addWidget(cell, number, place)
