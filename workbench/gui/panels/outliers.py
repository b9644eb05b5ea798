"""A column's box plot and histogram. A click on either selects the rows behind it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyqtgraph as pg

from workbench.analysis.distribution import Distribution, Fences
from workbench.errors import WorkbenchError
from workbench.gui.display import Display, Place
from workbench.gui.filters import RangeFilter
from workbench.gui.panels.column_panel import ColumnPanel
from workbench.gui.theme import faded
from workbench.gui.tools import panel
from workbench.gui.widgets.figures import Figures
from workbench.gui.widgets.form import Form
from workbench.gui.widgets.plain import button, label, row, stack
from workbench.gui.widgets.plots import Plot, pen
from workbench.steps.outliers import TreatOutliers
from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import counted, figure

# Outliers closer together than this share of the axis are one dot.
DOT_SPACING = 1 / 600
CLICK_REACH_PIXELS = 9


@dataclass(frozen=True)
class Spread:
    step: TreatOutliers
    column: Column
    numbers: Distribution
    fences: Fences
    whiskers: tuple[float, float]
    outlier_count: int
    # The dots, and a row id for each.
    dots: Floats
    dot_rows: Ints
    edges: Floats
    counts: Floats


def _spread(table: Table, step: TreatOutliers) -> Spread:
    column = table[step.columns[0]]
    numbers = Distribution.of(column)
    if not numbers.size:
        raise WorkbenchError(f"{column.name} has no numbers.")
    fences, (edges, counts) = numbers.fences(step.rule, step.threshold), numbers.histogram()
    distinct = column.distinct_numbers
    positions = column.rows_with(fences.outside(distinct) & np.isfinite(distinct))
    values = distinct[column.codes[positions]]
    places = np.round((values - edges[0]) / (edges[-1] - edges[0]) / DOT_SPACING)
    dots = np.unique(places, return_index=True)[1]
    inside = numbers.values[~fences.outside(numbers.values)]
    whiskers = (inside[0], inside[-1]) if len(inside) else numbers.quartiles
    dot_rows = table.rows.ids[positions[dots]]
    return Spread(
        step,
        column,
        numbers,
        fences,
        whiskers,
        len(positions),
        values[dots],
        dot_rows,
        edges,
        counts,
    )


@panel("Outliers", "right", "chart-scatter-plot", 0)
class OutliersPanel(ColumnPanel[Spread]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "outliers", "chart-scatter-plot")
        self.form = Form(TreatOutliers, {}, leave_out=("columns", "action"), compact=True)
        self.form.edited.connect(self.refresh)
        self.summary = label(look="strong", wrap=True)
        self.box = Plot("Box plot", 72, axes=())
        self.box.setMaximumHeight(90)
        self.box.clicked.connect(self._select_dot)
        self.histogram = Plot("Histogram", 130)
        self.histogram.setMaximumHeight(320)
        self.histogram.clicked.connect(self._select_bar)
        self._ring: pg.ScatterPlotItem | None = None
        self.figures = Figures()
        self.treatments = {
            action: button(name, partial(self._preview, action))
            for action, name in (
                ("cap", "Cap"),
                ("set_missing", "Empty"),
                ("remove", "Remove rows"),
            )
        }
        hint = label("Click a dot or a bar to see its rows.", "hint", wrap=True)
        results = stack(
            self.summary, stack(self.box, self.histogram, spacing=0), hint, self.figures, ...
        )
        results.setStretch(1, 20)
        self.arrange(self.form, results, row(*self.treatments.values(), spacing=6, margins=(12, 8)))
        display.place_changed.connect(self._ring_current_cell)

    def column_computation(self, table: Table, column: Column) -> Callable[[], Spread]:
        make = self.form.maker(columns=(column.name,))
        return lambda: _spread(table, make())

    def draw(self, spread: Spread) -> None:
        numbers, fences = spread.numbers, spread.fences
        self.summary.setText(
            f"{counted(spread.outlier_count, 'outlier')} in {numbers.size:,} values"
        )
        for treatment in self.treatments.values():
            treatment.setEnabled(spread.outlier_count > 0)
        self._draw_box(spread)
        self.histogram.show_histogram(spread.edges, spread.counts, "accent")
        for plot in (self.box, self.histogram):
            for fence in (fences.low, fences.high):
                if spread.edges[0] <= fence <= spread.edges[-1]:
                    plot.add(pg.InfiniteLine(fence, pen=pen("faint", dashed=True)))
        self.figures.show_lines(
            [
                ("Fences", " and ".join(map(figure, (fences.low, fences.high)))),
                ("Quartiles", " and ".join(map(figure, numbers.quartiles))),
                ("Median", figure(numbers.median)),
                ("Range", f"{figure(numbers.minimum)} to {figure(numbers.maximum)}"),
            ]
        )

    def _draw_box(self, spread: Spread) -> None:
        (lower, upper), (left, right) = spread.numbers.quartiles, spread.whiskers
        median, plot = spread.numbers.median, self.box
        plot.start((spread.edges[0], spread.edges[-1]), (-1, 1))
        x = [left, lower, upper, right, left, left, right, right]
        y = [0, 0, 0, 0, -0.25, 0.25, -0.25, 0.25]
        plot.add(pg.PlotCurveItem(np.array(x), np.array(y), connect="pairs", pen=pen("accent")))
        fill = faded("accent", 0.22)
        plot.add(
            pg.BarGraphItem(x0=[lower], x1=[upper], y0=-0.5, y1=0.5, brush=fill, pen=pen("accent"))
        )
        plot.add(
            pg.PlotCurveItem(np.array([median] * 2), np.array([-0.5, 0.5]), pen=pen("accent", 2))
        )
        dots = pg.ScatterPlotItem(size=8, brush=faded("outlier", 0.7), pen=pen("surface"))
        plot.add(dots).setData(spread.dots, np.zeros(len(spread.dots)))
        self._ring = plot.add(pg.ScatterPlotItem(size=14, brush=None, pen=pen("text", 1.5)))
        self._ring_current_cell()

    def _ring_current_cell(self) -> None:
        if self.result is None or self._ring is None:
            return
        column, place, table = self.result.column, self.display.place, self.document.table
        values = np.empty(0)
        if table.by_id.get(place.column or "") is column and place.row is not None:
            values = column.distinct_numbers[column.codes[table.rows.positions([place.row])]]
        values = values[np.isfinite(values)]
        self._ring.setData(values, np.zeros(len(values)))

    def _select_dot(self, point: tuple[float, float]) -> None:
        if (spread := self.result) is None or not len(spread.dots):
            return
        distances = np.abs(spread.dots - point[0])
        if distances.min() <= CLICK_REACH_PIXELS * self.box.item.getViewBox().viewPixelSize()[0]:
            self.display.go_to(Place(int(spread.dot_rows[distances.argmin()]), spread.column.id))

    def _select_bar(self, point: tuple[float, float]) -> None:
        if (spread := self.result) is None:
            return
        bar = int(np.searchsorted(spread.edges, point[0])) - 1
        if 0 <= bar < len(spread.counts) and spread.counts[bar]:
            values, column = spread.numbers.values, spread.column
            start, stop = np.searchsorted(values, spread.edges[bar : bar + 2])
            last = -1 if bar == len(spread.counts) - 1 else stop - 1
            chosen = RangeFilter(column.id, column.name, values[start], values[last])
            self.display.set_filter(chosen, Place(None, column.id))

    def _preview(self, action: str) -> None:
        if self.result:
            self.document.preview_step(self.result.step.changed(action=action))
