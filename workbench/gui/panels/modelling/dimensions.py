"""Whether there are enough rows for so many features, and what the columns cost in memory."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import Field
from PySide6.QtCore import QLocale

from workbench import progress
from workbench.analysis.modelling.dimensions import Narrowing, Sparsity, narrowings, sparsity
from workbench.analysis.modelling.features import describe_sample
from workbench.declarations import Declared
from workbench.gui.display import Display
from workbench.gui.panels.live_panel import LivePanel
from workbench.gui.panels.modelling.controls import Remarks
from workbench.gui.widgets.figures import Figures
from workbench.gui.widgets.form import Form
from workbench.gui.widgets.model_plots import Bar, BarsPlot, CurvePlot
from workbench.gui.widgets.plain import label, stack
from workbench.table.parts import training
from workbench.table.table import Table

MOST_BARS = 8


class Density(Declared):
    bins: int = Field(
        5, title="Bins per feature", description="They cut the features into cells.", ge=2, le=100
    )
    rows: int = Field(
        10, title="Rows per cell", description="How densely the cells should be filled.", ge=1
    )


@dataclass(frozen=True)
class Diagnosis:
    density: Density
    sparsity: Sparsity
    narrowings: list[Narrowing]


def _diagnosis(table: Table, density: Density) -> Diagnosis:
    with progress.part(0, 0.6):
        found = sparsity(training(table), density.bins)
    with progress.part(0.6, 1):
        return Diagnosis(density, found, narrowings(table))


class DimensionsView(LivePanel[Diagnosis]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "dimensions", "cube-outline")
        self.form = Form(Density, {}, compact=True)
        self.form.edited.connect(self.refresh)
        self.figures, self.remarks = Figures(), Remarks()
        self.curve = CurvePlot("Nearest over farthest distance", 110)
        self.memory, self.bars = label(look="strong", wrap=True), BarsPlot("Memory per column")
        heading = label("Nearest ÷ farthest, as features are added", "section", wrap=True)
        results = stack(
            self.figures, heading, self.curve, self.remarks, self.memory, self.bars, ...
        )
        self.arrange(self.form, results)

    def computation(self, table: Table) -> Callable[[], Diagnosis]:
        make = self.form.maker()
        return lambda: _diagnosis(table, make())

    def draw(self, diagnosis: Diagnosis) -> None:
        found, ratios = diagnosis.sparsity, diagnosis.sparsity.distance_ratios
        self.figures.show_lines(
            [
                ("Features", f"{found.features:,}"),
                ("Training rows per feature", f"{found.rows / found.features:,.1f}"),
                ("Cells", _large(found.cells)),
                ("Cells with a row", f"{found.occupied:,}"),
                ("Rows to fill them all", _large(found.cells * diagnosis.density.rows)),
                ("Side of a 10% box", f"{found.neighbourhood_span():.0%}"),
                ("Nearest ÷ farthest", f"{ratios[found.features]:.2f}"),
            ]
        )
        self.curve.show_curve(list(ratios), list(ratios.values()), top=1)
        self.remarks.say(
            "A box around a tenth of evenly spread rows spans that share of each feature's range.",
            "Near 1, a row's nearest neighbour is hardly nearer than any other.",
            describe_sample(found.distance_rows, found.rows),
        )
        columns = diagnosis.narrowings
        usual, narrow = sum(c.usual_bytes for c in columns), sum(c.narrow_bytes for c in columns)
        self.memory.setText(
            f"Exported, it takes {_size(usual)} in memory; narrower types that lose nothing would "
            f"take {_size(narrow)}."
        )
        saving = [c for c in columns[:MOST_BARS] if c.narrow_bytes < c.usual_bytes]
        self.bars.show_bars(list(map(_memory_bar, saving)))


def _memory_bar(column: Narrowing) -> Bar:
    saved = column.usual_bytes - column.narrow_bytes
    pieces = [(column.narrow_bytes, "accent", 0.85), (saved, "faint", 0.7)]
    return Bar(f"{column.name} as {column.narrow_type}", pieces, f"−{_size(saved)}")


def _large(count: int) -> str:
    if count < 10**9:
        return f"{count:,}"
    power, fraction = divmod(math.log10(count), 1)
    exponent = f"{power:.0f}".translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{10**fraction:.1f} × 10{exponent}"


def _size(count: int) -> str:
    return QLocale.c().formattedDataSize(count, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
