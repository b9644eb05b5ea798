"""Still, themed pyqtgraph plots."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.gui.theme import colour, faded
from workbench.gui.widgets.plain import stack
from workbench.table.arrays import Floats

AXIS_WIDTH = 36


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
    """Where dragging marks out a rectangle."""

    brushed = Signal(object)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.can_brush = False

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if not self.can_brush or event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
            return
        event.accept()
        self.rbScaleBox.setPen(pen("accent"))
        self.rbScaleBox.setBrush(faded("accent", 0.15))
        self.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            self.rbScaleBox.hide()
            one, other = self.mapToView(event.buttonDownPos()), self.mapToView(event.pos())
            self.brushed.emit((sorted((one.x(), other.x())), sorted((one.y(), other.y()))))


class Plot(QWidget):
    """Cannot be panned or zoomed. Clear it and draw afresh, which also picks up the theme."""

    # The data's x and y under the pointer.
    clicked = Signal(object)
    # The ranges of x and of y that were dragged over, once `allow_brushing` has been called.
    brushed = Signal(object)

    def __init__(self, name: str, height: int, axes: tuple[str, ...] = ("left", "bottom")) -> None:
        super().__init__()
        self._box = _BrushedBox()
        self._box.brushed.connect(self.brushed)
        self.view = pg.PlotWidget(self, viewBox=self._box, enableMenu=False)
        self.view.setAccessibleName(name)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.item = self.view.getPlotItem()
        self.item.hideButtons()
        # Room for the upper half of a label at the very top.
        self.item.layout.setContentsMargins(1, 6, 1, 1)
        self.item.setMouseEnabled(False, False)
        self.item.disableAutoRange()
        self.item.scene().sigMouseClicked.connect(self._on_click)
        self._axes = axes
        font = QFont(self.font())
        font.setPixelSize(10)
        for side in ("left", "bottom"):
            axis = self.item.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=font, tickLength=0, tickTextOffset=4, showValues=side in axes)
            axis.setStyle(maxTickLevel=0)
            axis.tickStrings = _tick_labels
        self.item.getAxis("left").setWidth(AXIS_WIDTH)
        self.item.showAxis("bottom", "bottom" in axes)
        self.setLayout(stack(self.view))
        self.setMinimumHeight(height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def start(self, x_range: tuple[float, float], y_range: tuple[float, float]) -> None:
        self.item.clear()
        self.view.setBackground(colour("surface"))
        self.item.getAxis("left").setPen(pg.mkPen(None))
        self.item.getAxis("bottom").setPen(pen("border"))
        for side in self._axes:
            self.item.getAxis(side).setTextPen(colour("muted"))
        self.item.setXRange(*x_range, padding=0.04)
        self.item.setYRange(*y_range, padding=0)

    def allow_brushing(self) -> None:
        self._box.can_brush = True
        self.view.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def name_rows(self, names: Sequence[str]) -> None:
        """Label the heights 0, -1, -2 and so on. With no names, the axis is blank."""
        axis = self.item.getAxis("left")
        metrics = QFontMetrics(axis.style["tickFont"])
        short = [metrics.elidedText(name, Qt.TextElideMode.ElideRight, 72) for name in names]
        axis.setTicks([[(-place, name) for place, name in enumerate(short)]])
        axis.setStyle(showValues=True, hideOverlappingLabels=False)
        axis.setTextPen(colour("muted"))
        axis.setWidth(max([AXIS_WIDTH, *(metrics.horizontalAdvance(name) + 10 for name in short)]))

    def align_with(self, other: "Plot") -> None:
        self.item.getAxis("left").setWidth(other.item.getAxis("left").fixedWidth)

    def pixels_from(self, point: tuple[float, float], x: Floats, y: Floats) -> Floats:
        width, height = self._box.viewPixelSize()
        return np.asarray(np.hypot((x - point[0]) / width, (y - point[1]) / height))

    def add_dots(self, x: Floats, y: Floats, tone: str, size: int = 7, opacity: float = 0.8) -> Any:
        dots = pg.ScatterPlotItem(size=size, brush=faded(tone, opacity), pen=pg.mkPen(None))
        dots.setData(x, y)
        return self.add(dots)

    def add(self, graphic: Any) -> Any:
        self.item.addItem(graphic)
        return graphic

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

    def _on_click(self, event: Any) -> None:
        point = self.item.getViewBox().mapSceneToView(event.scenePos())
        self.clicked.emit((point.x(), point.y()))


def pen(tone: str, width: float = 1, dashed: bool = False) -> Any:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return pg.mkPen(colour(tone), width=width, style=style)
