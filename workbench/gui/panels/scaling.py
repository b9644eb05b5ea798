"""A column before and after scaling, with the numbers that would be fitted."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from workbench.analysis.distribution import Distribution
from workbench.gui.display import Display
from workbench.gui.panels.column_panel import ColumnPanel
from workbench.gui.tools import panel
from workbench.gui.widgets.figures import Figures
from workbench.gui.widgets.form import Form
from workbench.gui.widgets.plain import button, label, row, stack
from workbench.gui.widgets.plots import Plot
from workbench.steps.scaling import Scale
from workbench.table.arrays import Floats
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import figure

_STATISTICS = ("minimum", "maximum", "mean", "deviation")


@dataclass(frozen=True)
class Scaled:
    step: Scale
    fitted: dict[str, float]
    counts: Floats
    edges_before: Floats
    edges_after: Floats
    statistics: list[tuple[str, ...]]


def _scaled(table: Table, step: Scale) -> Scaled:
    name = step.columns[0]
    fitted, before = step.fit(table)[name], Distribution.of(table[name])
    after = Distribution(step.transform(before.values, fitted), before.counts)
    edges, counts = before.histogram()
    statistics = [
        # A mean of 1e-17 is the arithmetic's noise.
        (what.capitalize(), figure(getattr(before, what)), figure(round(getattr(after, what), 12)))
        for what in _STATISTICS
    ]
    return Scaled(step, fitted, counts, edges, step.transform(edges, fitted), list(statistics))


@panel("Scaling", "right", "arrow-expand-horizontal", 10)
class ScalingPanel(ColumnPanel[Scaled]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "scaling", "arrow-expand-horizontal")
        self.form = Form(Scale, {}, leave_out=("columns",), compact=True)
        self.form.edited.connect(self.refresh)
        self.before, self.after = Plot("Before scaling", 92), Plot("After scaling", 92)
        self.fitted = label(look="strong", wrap=True)
        self.figures = Figures()
        self.preview = button("Preview in the table", self._preview)
        plots = stack(
            label("Before", "section"),
            self.before,
            label("After", "section"),
            self.after,
            spacing=0,
        )
        for plot in (self.before, self.after):
            plot.setMaximumHeight(220)
        results = stack(plots, self.fitted, self.figures, ...)
        results.setStretch(0, 20)
        self.arrange(self.form, results, row(self.preview, margins=(12, 8)))

    def column_computation(self, table: Table, column: Column) -> Callable[[], Scaled]:
        make = self.form.maker(columns=(column.name,))
        return lambda: _scaled(table, make())

    def draw(self, scaled: Scaled) -> None:
        self.before.show_histogram(scaled.edges_before, scaled.counts, "faint")
        self.after.show_histogram(scaled.edges_after, scaled.counts, "accent")
        fitted = (f"{name} {figure(value)}" for name, value in scaled.fitted.items())
        self.fitted.setText(f"Fitted: {', '.join(fitted)}")
        self.figures.show_lines([("", "Before", "After"), *scaled.statistics])

    def _preview(self) -> None:
        if self.result:
            self.document.preview_step(self.result.step)
