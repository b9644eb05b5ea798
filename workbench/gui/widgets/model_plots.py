"""Plots with named things in them: labelled bars, a heat map, a curve, and classes of points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.gui.theme import colour, faded
from workbench.gui.widgets.overrides import guarded
from workbench.gui.widgets.plain import OneLine, Sign, clear, row
from workbench.gui.widgets.plots import Plot, pen
from workbench.table.arrays import Floats, Ints

# Theme colours that stay apart from each other. The last is for "all the rest".
CLASS_TONES = ("format", "type", "spelling", "duplicate", "consistency", "outlier", "irrelevant")
_SYMBOLS = ("o", "t1", "s", "d", "t", "p", "x")
BAR_PITCH = 27


@dataclass(frozen=True)
class Bar:
    name: str
    # Laid end to end: each a length, a theme colour and an opacity.
    pieces: Sequence[tuple[float, str, float]]
    figure: str


class BarsPlot(Plot):
    """A bar to a line, under its name and its figure."""

    def __init__(self, name: str) -> None:
        super().__init__(name, BAR_PITCH, ())
        self.item.hideAxis("left")
        self.item.layout.setContentsMargins(0, 0, 0, 0)
        self.bars: Sequence[Bar] = ()
        self._longest: float | None = None
        self._font = QFont(self.font())
        self._font.setPixelSize(12)

    def show_bars(self, bars: Sequence[Bar], longest: float | None = None) -> None:
        self.bars, self._longest = bars, longest
        self.view.setAccessibleDescription("; ".join(f"{b.name}: {b.figure}" for b in bars))
        self.setFixedHeight(BAR_PITCH * len(bars) + 2)
        self.start((0, 1), (-max(1, len(bars)), 0))
        self.item.setXRange(0, 1, padding=0)
        totals = (sum(piece[0] for piece in bar.pieces) for bar in bars)
        longest = longest or max(totals, default=1) or 1
        metrics = QFontMetrics(self._font)
        # Each is a start, a width, a line and a colour.
        blocks = [(0.0, 1.0, number, colour("hover")) for number in range(len(bars))]
        for number, bar in enumerate(bars):
            room = self.width() - metrics.horizontalAdvance(bar.figure) - 14
            name = metrics.elidedText(
                bar.name.replace("\n", " "), Qt.TextElideMode.ElideRight, room
            )
            self._write(name, "text", 0, -number)
            self._write(bar.figure, "muted", 1, -number)
            start = 0.0
            for length, tone, opacity in bar.pieces:
                if length > 0:
                    # Even one row in a million stays visible.
                    width = max(length / longest, 0.006)
                    blocks.append((min(start, 1 - width), width, number, faded(tone, opacity)))
                    start += length / longest
        if blocks:
            starts, widths, lines, shades = zip(*blocks, strict=True)
            size = {"x0": starts, "width": widths, "y0": -0.86 - np.array(lines), "height": 0.27}
            self.add(pg.BarGraphItem(**size, brushes=shades, pen=pg.mkPen(None)))

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.bars and event.size().width() != event.oldSize().width():
            self.show_bars(self.bars, self._longest)

    def _write(self, text: str, tone: str, side: int, y: float) -> None:
        words = pg.TextItem(text, colour(tone), anchor=(side, 0))
        words.textItem.document().setDocumentMargin(0)
        words.setFont(self._font)
        self.add(words).setPos(side, y)


class HeatMap(Plot):
    """Correlations: blue for 1, orange for -1. Columns are numbered from the top left."""

    def __init__(self, name: str) -> None:
        super().__init__(name, 230, ())
        self.item.getAxis("left").setStyle(showValues=True)

    def show_matrix(self, matrix: Floats, names: Sequence[str]) -> None:
        size = len(matrix)
        self.start((0, size), (-size / 40, size))
        self.item.setXRange(0, size, padding=0)
        self.item.invertY()
        tones = [colour(tone) for tone in ("type", "hover", "format")]
        shades = pg.ColorMap([0, 0.5, 1], tones).getLookupTable()
        self.add(pg.ImageItem(matrix, levels=(-1, 1), lut=shades))
        axis, every = self.item.getAxis("left"), -(-size // 16)
        metrics = QFontMetrics(axis.style["tickFont"])
        short = (metrics.elidedText(n, Qt.TextElideMode.ElideRight, 62) for n in names[::every])
        axis.setTicks([list(zip(np.arange(size)[::every] + 0.5, short, strict=True))])
        axis.setTextPen(colour("muted"))
        axis.setWidth(68)


class CurvePlot(Plot):
    """Figures over a count, such as a score over the number of features."""

    def show_curve(
        self,
        counts: Sequence[int],
        values: Sequence[float],
        marked: int | None = None,
        top: float | None = None,
    ) -> None:
        """With a `top`, the scale runs from 0 to it."""
        low, high = (0, top) if top else (min(values), max(values))
        margin = (high - low or 0.1) * 0.08
        first, last = min(counts), max(counts)
        self.start((first - 0.5, last + 0.5), (low - margin * (not top), high + margin))
        ticks = range(first, last + 1, -(-(last - first + 1) // 8))
        self.item.getAxis("bottom").setTicks([[(tick, f"{tick:,}") for tick in ticks]])
        if marked is not None:
            self.add(pg.InfiniteLine(marked, pen=pen("muted", dashed=True)))
        dots = {"symbol": "o", "symbolSize": 6, "symbolPen": None, "symbolBrush": colour("accent")}
        curve = self.add(
            pg.PlotDataItem(
                counts,
                values,
                pen=pen("accent", 2),
                antialias=True,
                **dots if len(counts) < 40 else {},
            )
        )
        curve.setZValue(1)


class ClassScatter(Plot):
    """Each class has a colour and a shape of its own."""

    def show_points(self, x: Floats, y: Floats, classes: Ints) -> None:
        margin = (np.ptp(y) or 1) * 0.06
        self.start((x.min(), x.max()), (y.min() - margin, y.max() + margin))
        size, opacity = (6, 0.75) if len(x) < 1000 else (4, 0.55)
        sizes = np.bincount(classes)
        # The rare classes go on top.
        for number in np.argsort(-sizes)[: np.count_nonzero(sizes)]:
            rows, shade = classes == number, faded(CLASS_TONES[number], opacity)
            look = {"symbol": _SYMBOLS[number], "size": size, "pen": None, "brush": shade}
            self.add(pg.ScatterPlotItem(x[rows], y[rows], **look))


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)

    def show_names(self, names: Sequence[str], tones: Sequence[str] = CLASS_TONES) -> None:
        clear(self._grid)
        across = 1 if max(map(len, names), default=0) > 16 else 2
        for number, (name, tone) in enumerate(zip(names, tones, strict=False)):
            entry = QWidget()
            entry.setLayout(row(Sign("square-rounded", tone, 12), OneLine(name, "hint"), spacing=4))
            self._grid.addWidget(entry, *divmod(number, across))
        for side in (0, 1):
            self._grid.setColumnStretch(side, side < across)
