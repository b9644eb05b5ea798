"""Whether there are enough rows for so many features, and what the columns cost in memory."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import Field
from PySide6.QtCore import QLocale

from workbench import progress
from workbench.compute.training_rows import training_rows
from workbench.declarations import Declared
from workbench.gui.features.base.labels import NoteLabel
from workbench.gui.features.base.live_panel import LivePanel
from workbench.gui.features.base.panel_form import PanelForm
from workbench.gui.state.display import Display
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.builders import label
from workbench.gui.widgets.charts import show_curve
from workbench.gui.widgets.collapsible import Collapsible, with_links
from workbench.gui.widgets.figure_table import FigureTable
from workbench.gui.widgets.plots import Plot
from workbench.prepare.features import describe_sample
from workbench.prepare.reduction.dimensionality import Downcast, Sparsity, narrowings
from workbench.table.table import Table
from workbench.wording import counted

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
    narrowings: list[Downcast]


def _diagnosis(table: Table, density: Density) -> Diagnosis:
    with progress.part(0, 0.6):
        found = Sparsity(training_rows(table), density.bins)
    with progress.part(0.6, 1):
        return Diagnosis(density, found, narrowings(table))


class DimensionsPanel(LivePanel[Diagnosis]):
    job_title, icon_name = "Measuring the dimensions", "cube-outline"
    about = "See whether there are rows enough for so many features."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.form = PanelForm(Density, "bins rows")
        self.form.edited.connect(self.refresh)
        self.figures, self.curve = FigureTable(), Plot("Nearest over farthest distance", 90)
        self.memory, self.savings = NoteLabel(), BarList("Memory per column")
        self.sizes = Collapsible("Memory", self.memory, self.savings)
        heading = label("Nearest ÷ farthest, as features are added", "section", wrap=True)
        results = self.figures, heading, self.curve, self.remarks, with_links(self.sizes)
        self.arrange([self.form], results)

    def computation(self, table: Table) -> Callable[[], Diagnosis]:
        make = self.form.maker()
        return lambda: _diagnosis(table, make())

    def draw(self, diagnosis: Diagnosis) -> None:
        found, ratios = diagnosis.sparsity, diagnosis.sparsity.distance_ratios
        rows = counted(found.rows, "training row" if self.is_split else "row")
        self.summary.say(f"{rows} for {counted(found.features, 'feature')}")
        self.figures.show_lines(
            [
                ("Rows per feature", f"{found.rows / found.features:,.1f}"),
                ("Cells that the bins make", _large(found.cells)),
                ("Cells with a row", f"{found.occupied:,}"),
                ("Rows to fill them all", _large(found.cells * diagnosis.density.rows)),
                ("Nearest ÷ farthest", f"{ratios[found.features]:.2f}"),
            ]
        )
        show_curve(self.curve, list(ratios), list(ratios.values()), top=1)
        self.remarks.say(
            "Near 1, a row's nearest neighbour is hardly nearer than any other.",
            "To hold a tenth of evenly spread rows, a box must span",
            f"{found.neighbourhood_span():.0%} of each feature's range.",
            describe_sample(found.distance_rows, found.rows),
        )
        columns = diagnosis.narrowings
        usual, narrow = sum(c.usual_bytes for c in columns), sum(c.narrow_bytes for c in columns)
        self.memory.say(
            f"Exported, it takes {_size(usual)} in memory; narrower types that lose nothing would "
            f"take {_size(narrow)}."
        )
        saving = [c for c in columns[:MOST_BARS] if c.narrow_bytes < c.usual_bytes]
        self.savings.show_bars(list(map(_memory_bar, saving)))


def _memory_bar(column: Downcast) -> Bar:
    saved = column.usual_bytes - column.narrow_bytes
    pieces = [(column.narrow_bytes, "accent"), (saved, "faint")]
    return Bar(f"{column.name} as {column.narrow_type}", f"−{_size(saved)}", pieces)


def _large(count: int) -> str:
    if count < 10**9:
        return f"{count:,}"
    power, fraction = divmod(math.log10(count), 1)
    exponent = f"{power:.0f}".translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{10**fraction:.1f} × 10{exponent}"


def _size(count: int) -> str:
    return QLocale.c().formattedDataSize(count, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
