"""A column's histogram with the edges of its bins, which can be dragged; or a smoothing curve."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from workbench.analysis.cuts import MOST_CLUSTERED, MOST_TREE_ROWS, bin_of
from workbench.analysis.distribution import Distribution
from workbench.analysis.gaps.predictors import has_amounts
from workbench.gui.display import Display, Place
from workbench.gui.filters import ChosenRows
from workbench.gui.panels.column_panel import ColumnPanel, is_measured_feature, varied_first
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.box_plots import Cloud, plottable
from workbench.gui.widgets.figures import Figures, rough_percent
from workbench.gui.widgets.folds import MoreColumns, PanelForm, tabs
from workbench.gui.widgets.plain import button, frame, label, row, stack
from workbench.gui.widgets.plots import Plot, pen
from workbench.steps.binning import Bin, SmoothByRegression, range_labels
from workbench.table.arrays import Floats
from workbench.table.column import Column
from workbench.table.parts import SPLIT_ID
from workbench.table.table import Table
from workbench.wording import counted, figure

_SAMPLED_PAST = {"clustering": MOST_CLUSTERED, "tree": MOST_TREE_ROWS}


@dataclass(frozen=True, eq=False)
class Bins:
    step: Bin
    table: Table
    cuts: Floats
    names: list[str]
    sizes: list[int]
    bars: tuple[Floats, Floats]
    # The deviation before and after smoothing.
    deviations: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Curve:
    step: SmoothByRegression
    cloud: Cloud
    line: tuple[Floats, Floats]
    deviations: tuple[float, float]


def _bins(rows: Table, step: Bin) -> Bins:
    name = step.columns[0]
    fitted, numbers = step.fit(rows)[name], plottable(rows[name])
    cuts, deviations = np.array(fitted["edges"]), None
    names = fitted.get("labels") or range_labels(cuts)
    sizes = np.bincount(bin_of(numbers.values, cuts), numbers.counts, len(names)).astype(int)
    if step.output != "label":
        smooth = Distribution(step.smoothed(numbers.values, fitted), numbers.counts)
        deviations = numbers.deviation, smooth.deviation
    if step.output in ("mean", "median"):
        names = [f"{n} → {figure(x)}" for n, x in zip(names, fitted[step.output], strict=True)]
    return Bins(step, rows, cuts, names, sizes.tolist(), numbers.histogram(), deviations)


def _curve(rows: Table, step: SmoothByRegression) -> Curve:
    column, along = rows[step.columns[0]], step.along(rows)
    fitted = step.fit(rows)[column.name]
    cloud = Cloud.of(along, column.numbers, np.zeros(len(rows), bool))
    x, drawn = np.linspace(*cloud.x_range, 100), cloud.places >= 0
    sides = (cloud.y[drawn], step.on_curve(along[drawn], fitted))
    was, now = (float(side.std()) for side in sides)
    return Curve(step, cloud, (x, step.on_curve(x, fitted)), (was, now))


@panel("Binning", "right", "chart-histogram", 30, menu="Prepare")
class BinningPanel(ColumnPanel[Bins | Curve]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "bins", "chart-histogram")
        self.tabs = tabs("Bins or regression", "Bins", "Regression")
        self.form = PanelForm(Bin, ("method", "bins"), ("labels",))
        self.others = MoreColumns(self.document)
        # The id of the column that the user's own edges and labels were made for.
        self._subject = ""
        self.regression = PanelForm(SmoothByRegression, ("predictor", "degree"))
        self.form.editors["method"].edited.connect(self._start_from_the_edges_shown)
        for edited in (self.form.edited, self.others.edited, self.regression.edited):
            edited.connect(self.refresh)
        self.tabs.currentChanged.connect(self.refresh)
        self.summary = label(look="strong", wrap=True)
        self.plot = Plot("The numbers and their bins or curve", 140)
        self.plot.setMaximumHeight(260)
        self.lines: list[pg.InfiniteLine] = []
        self.hint = label(look="hint", wrap=True)
        self.sizes = BarList("The rows in each bin")
        self.sizes.chosen.connect(self._show_rows)
        self.figures = Figures()
        results = stack(
            self.summary, self.plot, self.hint, self.sizes, self.figures, ..., spacing=6
        )
        results.setStretch(1, 20)
        self.preview = button("Preview in the table", self._preview)
        controls = frame(stack(self.tabs, self.form, self.others, self.regression, spacing=4))
        self.arrange(controls, results, row(self.preview, margins=(12, 8)))

    def follow_table(self, table: Table) -> None:
        super().follow_table(table)
        self.form.offer_columns(table)
        self.others.offer(c.name for c in self.on_offer(table) if is_measured_feature(c))

    def column_computation(self, table: Table, column: Column) -> Callable[[], Bins | Curve]:
        is_binning = self.tabs.currentIndex() == 0
        if column.id != self._subject:
            self._subject = column.id
            self._forget_own_edges()
        self.form.setVisible(is_binning)
        self.others.setVisible(is_binning)
        self.regression.setVisible(not is_binning)
        if is_binning:
            make_bins = self.form.maker(columns=self.others.after(column.name))
            return lambda: _bins(self.training_rows(table), make_bins())
        usable = [c for c in table.columns if has_amounts(c) and c.meaning.role != "target"]
        others = varied_first([other for other in usable if other is not column])
        self.regression.offer_columns(table, predictor=others)
        make_curve = self.regression.maker(columns=(column.name,))
        return lambda: _curve(self.training_rows(table), make_curve())

    def draw(self, result: Bins | Curve) -> None:
        rows = " of the training rows" * (SPLIT_ID in self.document.table.by_id)
        if isinstance(result, Bins):
            self._draw_bins(result, rows)
        else:
            self._draw_curve(result, rows)
        deviations = [("Deviation", *map(figure, result.deviations or ()))]
        self.figures.show_lines([("", "Before", "After"), *deviations] if result.deviations else [])

    def _draw_bins(self, bins: Bins, rows: str) -> None:
        empty = f", {bins.sizes.count(0)} of them empty" * (0 in bins.sizes)
        self.summary.setText(f"{counted(len(bins.sizes), 'bin')}{rows}{empty}")
        self.plot.show_histogram(*bins.bars, "accent")
        self.lines = [self._edge(cut) for cut in bins.cuts.tolist()]
        most = _SAMPLED_PAST.get(bins.step.method, len(bins.table))
        sampled = f" The edges come from {most:,} of the rows." * (len(bins.table) > most)
        self.hint.setText(f"Drag an edge, or click a bin for its rows.{sampled}")
        each = enumerate(zip(bins.names, bins.sizes, strict=True))
        largest = max(bins.sizes)
        self.sizes.show_bars(
            [Bar(n, name, f"{size:,}", size / largest) for n, (name, size) in each]
        )

    def _draw_curve(self, curve: Curve, rows: str) -> None:
        was, now = curve.deviations
        kept = rough_percent((now / was) ** 2 if was else 1)
        self.summary.setText(f"The curve keeps {kept} of the variance{rows}")
        curve.cloud.show(self.plot)
        self.plot.add(pg.PlotCurveItem(*curve.line, pen=pen("text", 2), antialias=True))
        is_date = self.document.table[curve.step.predictor].meaning.type == "date"
        across = curve.step.predictor + " (days since 1970)" * is_date
        self.hint.setText(f"{across} across. Each value moves up or down onto the curve.")
        self.sizes.show_bars([])

    def _edge(self, cut: float) -> pg.InfiniteLine:
        line = pg.InfiniteLine(cut, pen=pen("text", 1.5), hoverPen=pen("warning", 3), movable=True)
        line.setCursor(Qt.CursorShape.SplitHCursor)
        line.addMarker("o", 0.96, 8)
        line.sigPositionChangeFinished.connect(self._keep_edges)
        return self.plot.add(line)

    def _keep_edges(self, moved: pg.InfiniteLine) -> None:
        """A dragged edge lands on as round a number as the pointer can tell."""
        digits = -int(np.floor(np.log10(self.plot.item.getViewBox().viewPixelSize()[0] * 3)))
        edges = {round(x.value(), digits) if x is moved else x.value() for x in self.lines}
        self.form.set_values(edges=sorted(map(float, edges)), method="custom")
        self.refresh()

    def _forget_own_edges(self) -> None:
        self.form.set_values(edges=(), labels=())
        if self.form.editors["method"].value() == "custom":
            self.form.set_values(method="equal_width")

    def _start_from_the_edges_shown(self) -> None:
        editors = self.form.editors
        is_blank = editors["method"].value() == "custom" and not editors["edges"].value()
        if is_blank and isinstance(self.result, Bins):
            editors["edges"].set_value(self.result.cuts.tolist())

    def _show_rows(self, place: int) -> None:
        if isinstance(bins := self.result, Bins) and bins.sizes[place]:
            column = bins.table[bins.step.columns[0]]
            numbers = column.distinct_numbers
            rows = column.rows_with(np.isfinite(numbers) & (bin_of(numbers, bins.cuts) == place))
            title = f"{column.name}: {range_labels(bins.cuts)[place]}"
            chosen = ChosenRows(title, bins.table.rows.ids[rows])
            self.display.set_filter(chosen, Place(None, column.id))

    def _preview(self) -> None:
        self.with_result(lambda result: self.document.preview_step(result.step))
