"""A column's histogram with the edges of its bins, which can be dragged; or a smoothing curve."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from workbench.compute.matrices import has_amounts
from workbench.gui.features.base.column_panel import ColumnPanel
from workbench.gui.features.base.live_panel import EmptyStateError
from workbench.gui.features.base.panel_form import MoreColumns, PanelForm
from workbench.gui.features.base.sub_tabs import SubTabs
from workbench.gui.state.display import Display
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.charts import show_cloud
from workbench.gui.widgets.figure_table import FigureTable, rough_percent
from workbench.gui.widgets.plots import Plot, pen
from workbench.prepare.binning.bin_edges import MAX_CLUSTERED, MAX_TREE_ROWS
from workbench.prepare.binning.discretise import Bin, SmoothByRegression, range_labels
from workbench.prepare.binning.preview import Bins, Curve
from workbench.prepare.suitable_columns import measured_features, varied_first
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns
from workbench.wording import counted, figure

_SAMPLED_PAST = {"clustering": MAX_CLUSTERED, "tree": MAX_TREE_ROWS}


@panel("Binning", "right", "chart-histogram", 6, "Prepare")
def binning_panel(display: Display) -> SubTabs:
    return SubTabs(display, {"Bins": BinsPanel, "Regression": RegressionPanel})


class BinsPanel(ColumnPanel[Bins]):
    job_title, icon_name = "Cutting into bins", "chart-histogram"
    about = "Cut a column of numbers into ranges, to label or to smooth it."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.others = MoreColumns(self.document)
        lines = "method bins", "edges", "target", "output"
        self.form = PanelForm(Bin, *lines, beside=[self.others])
        # The id of the column that the user's own edges and labels were made for.
        self._subject = ""
        self.form.editors["method"].edited.connect(self._start_from_the_edges_shown)
        self.plot = Plot("The numbers and their bins", 96)
        self.edges: list[pg.InfiniteLine] = []
        self.sizes, self.figures = BarList("The rows in each bin", can_choose=True), FigureTable()
        self.sizes.chosen.connect(self._show_bin)
        self.preview = self.step_button(lambda found: found.step)
        self.arrange([self.form], [self.plot, self.remarks, self.sizes, self.figures], self.preview)

    def follow_table(self, table: Table) -> None:
        super().follow_table(table)
        self.form.offer_columns(table)
        self.others.offer(measured_features(self.columns))

    def column_computation(self, table: Table, column: Column) -> Callable[[], Bins]:
        if column.id != self._subject:
            self._subject = column.id
            self.form.set_values(edges=(), labels=())
            if self.form.editors["method"].value() == "custom":
                self.form.set_values(method="equal_width")
        make = self.form.maker(columns=self.others.after(column))
        return lambda: Bins(table, make())

    def draw(self, found: Bins) -> None:
        empty = f", {found.sizes.count(0)} of them empty" * (0 in found.sizes)
        rows = " of the training rows" * self.is_split
        self.summary.say(f"{counted(len(found.sizes), 'bin')}{rows}{empty}")
        self.plot.show_histogram(*found.histogram, "accent")
        self.plot.name_axes(found.step.columns[0], "Rows")
        self.edges = [self._edge(cut) for cut in found.cuts.tolist()]
        most = _SAMPLED_PAST.get(found.step.method, len(found.table))
        self.remarks.say(
            "Drag an edge, or click a bin to see its rows.",
            f"The edges come from {most:,} of the rows." * (len(found.table) > most),
        )
        each = enumerate(zip(found.names, found.sizes, strict=True))
        self.sizes.show_bars([Bar(name, f"{n:,}", [(n, "accent")], at) for at, (name, n) in each])
        self.figures.show_lines(_deviation_lines(found.deviations))

    def _edge(self, cut: float) -> pg.InfiniteLine:
        line = pg.InfiniteLine(cut, pen=pen("muted", 1.5), hoverPen=pen("text", 3), movable=True)
        line.setCursor(Qt.CursorShape.SplitHCursor)
        line.addMarker("o", 0.94, 8)
        line.sigPositionChangeFinished.connect(self._keep_edges)
        return self.plot.add(line)

    def _keep_edges(self, moved: pg.InfiniteLine) -> None:
        """A dragged edge lands on as round a number as the pointer can tell."""
        digits = -int(np.floor(np.log10(self.plot.pixel_width() * 3)))
        edges = {round(x.value(), digits) if x is moved else x.value() for x in self.edges}
        self.form.set_values(edges=sorted(map(float, edges)), method="custom")
        self.refresh()

    def _start_from_the_edges_shown(self) -> None:
        editors = self.form.editors
        if self.result and editors["method"].value() == "custom" and not editors["edges"].value():
            editors["edges"].set_value(self.result.cuts.tolist())

    def _show_bin(self, place: int) -> None:
        if (found := self.result) and found.sizes[place]:
            column = found.table[found.step.columns[0]]
            title = f"{column.name}: {range_labels(found.cuts)[place]}"
            self.show_rows(title, found.ids_in(place), column)


class RegressionPanel(ColumnPanel[Curve]):
    job_title, icon_name = "Fitting a curve", "chart-bell-curve-cumulative"
    about = "Smooth a column by moving its numbers onto a curve against another column."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.form = PanelForm(SmoothByRegression, "predictor degree")
        self.plot, self.figures = Plot("The numbers and their curve", 150), FigureTable()
        self.preview = self.step_button(lambda found: found.step)
        self.arrange([self.form], [self.plot, self.remarks, self.figures], self.preview)

    def column_computation(self, table: Table, column: Column) -> Callable[[], Curve]:
        usable = (c for c in data_columns(table) if has_amounts(c) and c.meaning.role != "target")
        others = varied_first([other for other in usable if other is not column])
        self.form.offer_columns(table, predictor=others)
        if not others:
            raise EmptyStateError(
                "No second column", "A curve needs more numbers or dates to run along."
            )
        make = self.form.maker(columns=(column.name,))
        return lambda: Curve(table, make())

    def draw(self, found: Curve) -> None:
        was, now = found.deviations
        self.summary.say(
            f"The curve keeps {rough_percent((now / was) ** 2 if was else 1)} of the variance"
        )
        show_cloud(self.plot, found.cloud)
        self.plot.name_axes(found.step.predictor, found.step.columns[0])
        self.plot.add(pg.PlotCurveItem(*found.line, pen=pen("text", 2), antialias=True))
        if self.document.table[found.step.predictor].meaning.type == "date":
            self.plot.name_days()
        self.remarks.say(
            "Each value moves up or down onto the curve.",
            "Shown for the training rows." * self.is_split,
        )
        self.figures.show_lines(_deviation_lines(found.deviations))


def _deviation_lines(deviations: tuple[float, float] | None) -> list[tuple[str, ...]]:
    return [("", "Before", "After"), ("Deviation", *map(figure, deviations))] if deviations else []
