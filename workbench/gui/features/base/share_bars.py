"""Stacked bars that show the share of each class in each part of a table."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.builders import vbox
from workbench.gui.widgets.charts import CLASS_TONES
from workbench.gui.widgets.figure_table import FigureTable, swatches
from workbench.table.arrays import Ints
from workbench.wording import counted


class ShareBars(QWidget):
    """It shows a stacked bar per part, above a table of the classes' shares."""

    def __init__(self) -> None:
        super().__init__()
        self.parts, self.figures = BarList("The rows in each part"), FigureTable()
        self.setLayout(vbox(self.parts, self.figures, spacing=2))

    def show_parts(self, kinds: list[str], parts: Mapping[str, Ints]) -> None:
        """`parts` gives each part's number of rows of each kind."""
        self.parts.show_bars([share_bar(name, counts, kinds) for name, counts in parts.items()])
        lines = [
            (kind, *(f"{counts[n] / max(1, counts.sum()):.1%}" for counts in parts.values()))
            for n, kind in enumerate(kinds)
        ]
        self.figures.show_lines([("", *parts), *lines] if lines else [], swatches(*CLASS_TONES))


def share_bar(name: str, counts: Ints, kinds: list[str]) -> Bar:
    pieces = zip(counts.tolist(), CLASS_TONES if kinds else ["accent"], strict=False)
    return Bar(name, counted(int(counts.sum()), "row"), list(pieces))
