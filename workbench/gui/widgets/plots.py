"""Themed pyqtgraph plots that do not pan or zoom."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QGuiApplication
from PySide6.QtWidgets import QGraphicsGridLayout, QSizePolicy, QWidget

from workbench.compute.plot_summaries import Range
from workbench.gui.theme import colour, faded
from workbench.gui.widgets.builders import named, vbox
from workbench.table.arrays import Floats

AXIS_WIDTH, OVERHANG = 36, 6
CLICK_REACH_PIXELS = 9


def short_number(value: float) -> str:
    for size, letter in ((1e15, None), (1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.10g}{letter}" if letter else f"{value:.3g}"
    return f"{round(value, 12) + 0.0:.10g}" if abs(value) > 1e-6 else f"{value + 0.0:.3g}"


def _tick_labels(values: list[float], scale: float, spacing: float) -> list[str]:
    # 2010 is a year more often than it is 2.01k.
    if spacing < 1000 and max(map(abs, values), default=0) >= 1000:
        return [f"{value:.10g}" for value in values]
    return [short_number(0 if abs(value) < spacing / 1e6 else value) for value in values]


class _BrushedBox(pg.ViewBox):  # type: ignore[misc]
    """A view box in which dragging selects a rectangle."""

    def __init__(self, brushed: Callable[[object], None] | None) -> None:
        super().__init__(enableMenu=False, enableMouse=False)
        self.disableAutoRange()
        self._brushed = brushed

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if not self._brushed or event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
            return
        event.accept()
        self.rbScaleBox.setPen(pen("accent"))
        self.rbScaleBox.setBrush(faded("accent", 0.15))
        self.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            self.rbScaleBox.hide()
            one, other = self.mapToView(event.buttonDownPos()), self.mapToView(event.pos())
            self._brushed((sorted((one.x(), other.x())), sorted((one.y(), other.y()))))


class _Axes(pg.GraphicsWidget):  # type: ignore[misc]
    """This replaces `PlotItem`, which is slow to build because of menus that we never show."""

    def __init__(self, box: pg.ViewBox, font: QFont) -> None:
        super().__init__()
        self.left, self.bottom = pg.AxisItem("left"), pg.AxisItem("bottom")
        grid = QGraphicsGridLayout(self)
        grid.setSpacing(0)
        # Room for half a label at the very top and at the far right.
        grid.setContentsMargins(1, 6, OVERHANG, 1)
        self.bottom.setStyle(hideOverlappingLabels=OVERHANG)
        grid.addItem(box, 0, 1)
        for axis, place in ((self.left, (0, 0)), (self.bottom, (1, 1))):
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=font, tickLength=0, tickTextOffset=4, maxTickLevel=0)
            axis.setStyle(tickAlpha=0)
            axis.tickStrings = _tick_labels
            axis.linkToView(box)
            grid.addItem(axis, *place)


class Plot(QWidget):
    """Call `start` to clear the plot before drawing, which also applies the current theme."""

    # This carries the clicked point, in data coordinates.
    clicked = Signal(object)
    # This carries the ranges of x and y that were dragged over, if `can_brush` is set.
    brushed = Signal(object)

    def __init__(
        self,
        name: str,
        height: int,
        axes: tuple[str, ...] = ("left", "bottom"),
        can_brush: bool = False,
    ) -> None:
        """It grows to twice the `height` at most."""
        super().__init__()
        self._name, self._axes, self._font = name, axes, QFont(self.font())
        self._font.setPixelSize(10)
        self._can_brush, self._ground = can_brush, QColor()
        self._holder = vbox()
        self.setLayout(self._holder)
        self.set_height(height, 2 * height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @cached_property
    def view(self) -> pg.GraphicsView:
        """The view is made on first drawing, so that a panel is quick to build."""
        view = named(pg.GraphicsView(self), self._name)
        view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        view.setCentralItem(self.item)
        view.scene().sigMouseClicked.connect(self._on_click)
        if self._can_brush:
            view.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self._holder.addWidget(view)
        return view

    @cached_property
    def item(self) -> _Axes:
        item = _Axes(self.box, self._font)
        if "bottom" not in self._axes:
            item.bottom.hide()
        return item

    @cached_property
    def box(self) -> _BrushedBox:
        return _BrushedBox(self.brushed.emit if self._can_brush else None)

    def set_height(self, least: int, most: int) -> None:
        self.setMinimumHeight(least)
        self.setMaximumHeight(most)

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def start(self, x_range: Range, y_range: Range, padding: float = 0.04) -> None:
        self.box.clear()
        if self._ground != colour("surface"):
            self._follow_theme()
        self.item.left.setTicks(None)
        self.item.bottom.setTicks(None)
        self.item.left.setStyle(showValues="left" in self._axes)
        self.item.left.setWidth(AXIS_WIDTH)
        self.box.setXRange(*x_range, padding=padding)
        self.box.setYRange(*y_range, padding=0)

    def name_heights(self, heights: Sequence[float], names: Sequence[str]) -> None:
        """Label the left axis with names at these heights, in place of numbers."""
        axis, metrics = self.item.left, QFontMetrics(self._font)
        short = [metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, 76) for name in names]
        axis.setTicks([list(zip(heights, short, strict=True))])
        axis.setStyle(showValues=True, hideOverlappingLabels=False)
        axis.setWidth(max([AXIS_WIDTH, *(metrics.horizontalAdvance(name) + 10 for name in short)]))

    def name_days(self, days: Range) -> None:
        """Label the bottom axis with dates. Its values are days since 1970."""
        places = np.unique(np.rint(days[0] + np.array([0.2, 0.8]) * (days[1] - days[0])))
        self.item.bottom.setTicks([[(day, str(np.datetime64(int(day), "D"))) for day in places]])

    def align_with(self, other: "Plot") -> None:
        self.item.left.setWidth(other.item.left.fixedWidth)

    def pixel_width(self) -> float:
        """Return the width of one pixel in data units."""
        return float(self.box.viewPixelSize()[0])

    def nearest(self, point: tuple[float, float], x: Floats, y: Floats) -> int | None:
        """Return the index of the point nearest to a click, if one is within reach."""
        width, height = self.box.viewPixelSize()
        pixels = np.hypot((x - point[0]) / width, (y - point[1]) / height)
        return int(pixels.argmin()) if len(x) and pixels.min() <= CLICK_REACH_PIXELS else None

    def add_dots(
        self, x: Floats, y: Floats, tone: str, size: int = 7, opacity: float = 0.8, shape: str = "o"
    ) -> Any:
        brush = faded(tone, opacity)
        return self.add(pg.ScatterPlotItem(x, y, size=size, brush=brush, pen=None, symbol=shape))

    def add_words(self, text: str, x: float, y: float) -> None:
        words = pg.TextItem(text, colour("text"), anchor=(0, 0.5))
        words.setFont(self._font)
        self.add(words).setPos(x, y)

    def add(self, graphic: Any) -> Any:
        self.box.addItem(graphic)
        return graphic

    def remove(self, graphic: Any) -> None:
        self.box.removeItem(graphic)

    def add_bars(self, edges: Floats, counts: Floats, shade: QColor, tallest: float) -> Any:
        """Even a bar of one row among a million stays visible."""
        shown, gap = counts > 0, np.diff(edges) * 0.06
        left, right = (edges[:-1] + gap)[shown], (edges[1:] - gap)[shown]
        heights = np.maximum(counts[shown], tallest / 70)
        if not shown.any():
            return None
        bars = pg.BarGraphItem(x0=left, x1=right, height=heights, brush=shade, pen=pg.mkPen(None))
        return self.add(bars)

    def show_histogram(self, edges: Floats, counts: Floats, tone: str) -> None:
        self.start((edges[0], edges[-1]), (0, counts.max() * 1.08))
        self.add_bars(edges, counts, faded(tone, 0.75), counts.max())

    def _follow_theme(self) -> None:
        self._ground = QColor(colour("surface"))
        self.view.setBackground(self._ground)
        for axis, line in ((self.item.left, pg.mkPen(None)), (self.item.bottom, pen("border"))):
            axis.setPen(line)
            axis.setTextPen(colour("muted"))

    def _on_click(self, event: Any) -> None:
        point = self.box.mapSceneToView(event.scenePos())
        self.clicked.emit((point.x(), point.y()))


def pen(tone: str, width: float = 1, dashed: bool = False) -> Any:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    # A plot's pens are cosmetic, and Qt measures those in the screen's own pixels.
    ratio = max(screen.devicePixelRatio() for screen in QGuiApplication.screens())
    return pg.mkPen(colour(tone), width=width * ratio, style=style)
