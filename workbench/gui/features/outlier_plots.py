"""The Outliers panel's plots. Clicking and dragging in them picks rows in the table."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject

from workbench.cleaning.outliers.preview import OutlierPreview, SelectionMarks
from workbench.compute.plot_summaries import Range
from workbench.gui.state.display import CellRef, Display
from workbench.gui.state.filters import ChosenRows
from workbench.gui.theme import faded
from workbench.gui.widgets.charts import show_boxes, show_cloud
from workbench.gui.widgets.plots import Plot, pen
from workbench.table.arrays import Floats, Ints, Mask
from workbench.wording import figure, listed


class OutlierPlots(QObject):
    def __init__(self, display: Display, parent: QObject) -> None:
        super().__init__(parent)
        self._display = display
        # `draw` sets this. Until then there is nothing to click.
        self._spread: OutlierPreview
        self._marks: list[tuple[Plot, Any]] = []
        self.box = Plot("Box plot", 48, axes=(), can_brush=True)
        self.histogram = Plot("Histogram", 110, can_brush=True)
        self.scatter = Plot("Scatter plot", 200, can_brush=True)
        for plot, clicked, brushed in (
            (self.box, self._click_box, self._brush_boxes),
            (self.histogram, self._click_bar, self._brush_bars),
            (self.scatter, self._click_cloud, self._brush_cloud),
        ):
            plot.clicked.connect(clicked)
            plot.brushed.connect(brushed)

    def draw(self, spread: OutlierPreview) -> None:
        self._spread, self._marks = spread, []
        edges, counts = spread.edges, spread.counts
        self.box.setFixedHeight(max(48, 22 * len(spread.boxes) + 8))
        show_boxes(self.box, spread.boxes, "accent", (edges[0], edges[-1]))
        self.box.add_dots(*spread.in_boxes(spread.dots), "outlier")
        self.histogram.show_histogram(edges, counts, "accent")
        self.histogram.add_bars(edges, spread.outlier_counts, faded("outlier", 1), counts.max())
        self.histogram.align_with(self.box)
        fences_differ = spread.step.by and not spread.step.is_combined
        for plot in () if fences_differ else (self.box, self.histogram):
            for fence in (spread.fences.low, spread.fences.high):
                if edges[0] <= fence <= edges[-1]:
                    plot.add(pg.InfiniteLine(fence, pen=pen("faint", dashed=True)))
        if spread.cloud:
            show_cloud(self.scatter, spread.cloud)

    def mark(self, marks: SelectionMarks) -> None:
        for plot, item in self._marks:
            plot.remove(item)
        spread, rows = marks.spread, marks.in_boxes
        self._marks = [self._ring(self.box, *spread.in_boxes(rows))]
        shade, tallest = faded("text", 0.55), spread.counts.max()
        if bars := self.histogram.add_bars(spread.edges, marks.counts, shade, tallest):
            self._marks.append((self.histogram, bars))
        if cloud := spread.cloud:
            rows = marks.in_cloud
            self._marks.append(self._ring(self.scatter, cloud.x[rows], cloud.y[rows]))

    def pick_outliers(self) -> None:
        self._pick(self._spread.is_outlier, f"Outliers in {listed(self._spread.step.columns)}")

    def _ring(self, plot: Plot, x: Floats, y: Floats) -> tuple[Plot, Any]:
        if len(x) > 20:
            return plot, plot.add_dots(x, y, "text", 3, 0.7)
        return plot, plot.add(pg.ScatterPlotItem(x, y, size=13, brush=None, pen=pen("text", 1.5)))

    def _click_box(self, point: tuple[float, float]) -> None:
        dots = self._spread.dots
        self._go_to(dots, self.box.nearest(point, *self._spread.in_boxes(dots)))

    def _click_cloud(self, point: tuple[float, float]) -> None:
        if cloud := self._spread.cloud:
            rows = np.concatenate([cloud.marked, cloud.ordinary])
            self._go_to(rows, self.scatter.nearest(point, cloud.x[rows], cloud.y[rows]))

    def _click_bar(self, point: tuple[float, float]) -> None:
        self._brush_bars(((point[0], point[0]), (0, 0)))

    def _brush_bars(self, area: tuple[Range, Range]) -> None:
        """Pick the rows of every bar that the area touches."""
        edges, values = self._spread.edges, self._spread.values
        first, last = np.searchsorted(edges, area[0], side="right")
        low, high = edges[max(first - 1, 0)], edges[min(last, len(edges) - 1)]
        below = values <= high if high == edges[-1] else values < high
        self._pick((values >= low) & below)

    def _brush_boxes(self, area: tuple[Range, Range]) -> None:
        spread, (bottom, top) = self._spread, area[1]
        boxes = np.rint([-top, -bottom]).clip(0, len(spread.boxes) - 1)
        self._pick(_within(spread.values, area[0]) & _within(spread.box_of_row, boxes))

    def _brush_cloud(self, area: tuple[Range, Range]) -> None:
        if cloud := self._spread.cloud:
            rows = _within(cloud.x, area[0]) & _within(cloud.y, area[1])
            self._pick(rows, "Picked in the scatter plot")

    def _go_to(self, rows: Ints, place: int | None) -> None:
        if place is not None:
            table, name = self._spread.table, self._spread.step.columns[0]
            self._display.go_to(CellRef(int(table.rows.ids[rows[place]]), table[name].id))

    def _pick(self, rows: Mask, title: str = "") -> None:
        if rows.any():
            spread = self._spread
            column, values = spread.table[spread.step.columns[0]], spread.values[rows]
            name = "Score" if spread.step.is_combined else column.name
            title = title or f"{name}: {figure(values.min())} to {figure(values.max())}"
            chosen = ChosenRows(title, spread.table.rows.ids[rows])
            self._display.set_filter(chosen, CellRef(None, column.id))


def _within(numbers: Floats | Ints, limits: Range | Floats) -> Mask:
    return (numbers >= limits[0]) & (numbers <= limits[1])
