"""Themed plots that do not pan or zoom. pyqtgraph draws the data, and `Plot` draws the axes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QSizePolicy

from workbench.compute.plot_summaries import Range
from workbench.gui.theme import colour, faded
from workbench.gui.widgets.drawing import SAVED_WIDTH, Drawing, Label, fitted, widest
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.widgets.plot_shapes import paint_item, screen_ratio
from workbench.gui.widgets.ticks import Ticks, date_ticks, number_ticks
from workbench.table.arrays import Floats

# A plot of this width is enlarged: it is taller, and its text is larger.
LARGE_WIDTH = 450
SCROLL_BAR_WIDTH = 30
GAP, LEAST_MARGIN, NAMES_SHARE = 5, 28, 0.4
CLICK_REACH_PIXELS = 9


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


class Plot(Drawing):
    """Call `start` to clear the plot before drawing."""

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
        """The `height` is the least that the data get in a narrow panel, labels aside."""
        super().__init__(name)
        self._axes, self._can_brush, self._is_large = axes, can_brush, False
        self._aligned: Plot = self
        self._across: list[Ticks] = []
        self._upwards: list[Ticks] = []
        # These take the place of the numbers on the left. Titles of groups lie among the data.
        self._names: Ticks = []
        self._groups: Ticks = []
        self._titles = "", ""
        # The items that show which rows are selected. A file leaves them out.
        self.selection_marks: list[Any] = []
        self.set_height(height)

    @cached_property
    def view(self) -> pg.GraphicsView:
        """The view is made on first drawing, so that a panel is quick to build."""
        view = pg.GraphicsView(self, background=None)
        view.setStyleSheet("background: transparent")
        view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        view.setCentralItem(self.box)
        view.scene().sigMouseClicked.connect(self._on_click)
        if self._can_brush:
            view.viewport().setCursor(Qt.CursorShape.CrossCursor)
        view.show()
        return view

    @cached_property
    def box(self) -> _BrushedBox:
        return _BrushedBox(self.brushed.emit if self._can_brush else None)

    def set_height(self, height: int, is_fixed: bool = False) -> None:
        """Unless it is fixed, the plot grows into the room that its panel has left."""
        self._height, self._is_fixed = height, is_fixed
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Expanding, policy.Fixed if is_fixed else policy.Expanding)
        self._fit()

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def start(self, x_range: Range, y_range: Range, counts: str = "") -> None:
        """`counts` names the axis, "x" or "y", that has only whole numbers."""
        self.view.centralWidget.clear()
        self.selection_marks = []
        self.box.setXRange(*x_range, padding=0.04)
        self.box.setYRange(*y_range, padding=0)
        x_range, y_range = self.box.viewRange()
        self._across = number_ticks(x_range, counts == "x") * ("bottom" in self._axes)
        self._upwards = number_ticks(y_range, counts == "y") * ("left" in self._axes)
        self._names, self._groups, self._titles = [], [], ("", "")
        self._fit()

    def name_axes(self, across: str = "", upwards: str = "") -> None:
        self._titles = across, upwards
        self._fit()

    def name_heights(self, heights: Sequence[float], names: Sequence[str]) -> None:
        """Label the left axis with names at these heights, in place of numbers."""
        self._names, self._upwards = list(zip(heights, names, strict=True)), []
        self._fit()

    def name_group(self, height: float, title: str) -> None:
        self._groups.append((height, title))

    def name_days(self) -> None:
        """Label the bottom axis with dates. Its values are days since 1970."""
        self._across = list(date_ticks(self.box.viewRange()[0]))

    def align_with(self, other: "Plot") -> None:
        """Keep the same left margin as a plot that has the same scale across."""
        self._aligned, other._aligned = other, self

    def saved_size(self) -> QSize:
        names = widest(self._metrics(SAVED_WIDTH), (name for _, name in self._names)) + GAP
        height = self._height * 3 // 2 + 60 if self._is_fixed else max(320, self._height * 5 // 2)
        return QSize(max(SAVED_WIDTH, int(names / NAMES_SHARE) + 1), height)

    def draw(self, painter: QPainter, size: QSize) -> None:
        """Draw for a file, which unlike the screen needs the data as well as the axes."""
        self._paint_axes(painter, size)
        area = self._data_area(size)
        painter.setClipRect(area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for item in self.box.addedItems:
            if item not in self.selection_marks:
                paint_item(painter, item, self._to_pixels(area), QRectF(area))

    def labels(self, size: QSize) -> Iterator[Label]:
        """Place the text of both axes, whole and apart, within this size."""
        area, metrics = self._data_area(size), self._metrics(size.width())
        line, (across, upwards) = metrics.height(), self._titles

        def placed(text: str, x: float, y: float, anchor: float, tone: str = "muted") -> Label:
            width = metrics.horizontalAdvance(text)
            left = max(min(x - width * anchor, size.width() - width), 0)
            return Label(text, QRectF(left, min(y, size.height() - line), width, line), tone)

        def below(ticks: Ticks) -> list[Label]:
            y = area.bottom() + GAP
            return [placed(text, self._pixel(area, x, 0).x(), y, 0.5) for x, text in ticks]

        def beside(ticks: Ticks, x: int, anchor: float, tone: str = "muted") -> list[Label]:
            room = x if anchor else area.width()
            ticks = [(self._pixel(area, 0, y).y(), fitted(metrics, t, room)) for y, t in ticks]
            return [placed(text, x, y - line / 2, anchor, tone) for y, text in ticks]

        yield from _first_apart(map(below, self._across), line)
        yield from beside(self._names or self._ticks_upwards(size), area.left() - GAP, 1)
        yield from beside(self._groups, area.left(), 0, "text")
        if across:
            title = fitted(metrics, across, size.width())
            yield placed(title, area.center().x(), size.height(), 0.5, "text")
        if upwards:
            yield placed(fitted(metrics, f"↑ {upwards}", size.width()), 0, 0, 0, "text")

    def tip_at(self, point: QPointF) -> str:
        area = self.view.geometry()
        if not area.top() <= point.y() <= area.bottom():
            return self._titles[point.y() < area.top()]
        far = {abs(self._pixel(area, 0, y).y() - point.y()): name for y, name in self._names}
        return far[min(far)] if far else ""

    @guarded
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_axes(painter, self.size())

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        # The scroll bar that a taller plot brings must not make it small again.
        self._is_large = self.width() >= LARGE_WIDTH - SCROLL_BAR_WIDTH * self._is_large
        self._fit()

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

    def add(self, graphic: Any) -> Any:
        self.box.addItem(graphic)
        return graphic

    def mark_selection(self, *graphics: Any) -> None:
        """These, which are already added, take the place of the last marks."""
        for graphic in self.selection_marks:
            self.box.removeItem(graphic)
        self.selection_marks = [graphic for graphic in graphics if graphic is not None]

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
        self.start((edges[0], edges[-1]), (0, counts.max() * 1.08), counts="y")
        self.add_bars(edges, counts, faded(tone, 0.75), counts.max())

    def _metrics(self, width: int) -> QFontMetrics:
        return QFontMetrics(self.font_of(_text_pixels(width)))

    def _margins_above_and_below(self, width: int) -> tuple[int, int]:
        line, (across, upwards) = self._metrics(width).height(), self._titles
        below = (line + GAP) * bool(self._across) + line * bool(across)
        return line // 2 * bool(self._upwards) + (line + 2) * bool(upwards), below + 1

    def _left_margin(self, width: int) -> int:
        metrics = self._metrics(width)
        numbers = widest(metrics, (text for ticks in self._upwards for _, text in ticks))
        names = widest(metrics, (name for _, name in self._names))
        least = LEAST_MARGIN * bool(self._upwards)
        return max(least, numbers + GAP, min(names + GAP, int(width * NAMES_SHARE)))

    def _data_area(self, size: QSize) -> QRect:
        left = max(plot._left_margin(size.width()) for plot in (self, self._aligned))
        above, below = self._margins_above_and_below(size.width())
        return QRect(left, above, size.width() - left - GAP, size.height() - above - below)

    def _to_pixels(self, area: QRect) -> QTransform:
        (left, right), (bottom, top) = self.box.viewRange()
        x, y = area.width() / (right - left), area.height() / (bottom - top)
        return QTransform(x, 0, 0, y, area.left() - left * x, area.top() - top * y)

    def _pixel(self, area: QRect, x: float, y: float) -> QPointF:
        return self._to_pixels(area).map(QPointF(x, y))

    def _ticks_upwards(self, size: QSize) -> Ticks:
        """They are a line apart in a low plot, and further in a tall one."""
        area, line = self._data_area(size), self._metrics(size.width()).height()
        for ticks in self._upwards:
            heights = [self._pixel(area, 0, y).y() for y, _ in ticks[:2]]
            if len(heights) < 2 or heights[0] - heights[1] >= line + area.height() / 16:
                return ticks
        return []

    def _paint_axes(self, painter: QPainter, size: QSize) -> None:
        area = self._data_area(size)
        rules = [(self._pixel(area, 0, y).y(), "gridline") for y, _ in self._ticks_upwards(size)]
        for y, tone in rules + [(area.bottom() + 1, "border")] * bool(self._across):
            painter.setPen(colour(tone))
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
        painter.setFont(self.font_of(_text_pixels(size.width())))
        for label in self.labels(size):
            label.paint(painter)

    def _fit(self) -> None:
        labels = sum(self._margins_above_and_below(self.width()))
        least = self._height * 3 // 2 if self._is_large else self._height
        most = least if self._is_fixed else least * (3 if self._is_large else 2)
        self.setMinimumHeight(least + labels)
        self.setMaximumHeight(most + labels)
        for plot in {self, self._aligned}:
            if "view" in vars(plot):
                plot.view.setGeometry(plot._data_area(plot.size()))
                plot.update()

    def _on_click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self.box.mapSceneToView(event.scenePos()).toTuple())


def _text_pixels(width: int) -> int:
    return 12 if width >= LARGE_WIDTH else 10


def _first_apart(choices: Iterable[list[Label]], gap: float) -> list[Label]:
    """Choose the first row of labels in which none comes within `gap` of the next."""
    for row in choices:
        if all(after.area.left() - one.area.right() >= gap for one, after in pairwise(row)):
            return row
    return []


def pen(tone: str, width: float = 1, dashed: bool = False) -> Any:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return pg.mkPen(colour(tone), width=width * screen_ratio(), style=style)
