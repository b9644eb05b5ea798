"""Fewer columns for many, by principal components or by averages, and whether there are rows
enough for so many features."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import Field
from PySide6.QtCore import QLocale

from workbench import progress
from workbench.compute.training_rows import training_rows
from workbench.declarations import Declared
from workbench.gui.features.base.live_panel import EmptyStateError, LivePanel, Memo, R
from workbench.gui.features.base.panel_form import CollapsibleColumns, PanelForm, chooser, titled
from workbench.gui.features.base.sub_tabs import SubTabs
from workbench.gui.state.display import CellRef, Display
from workbench.gui.theme import faded
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.builders import NoteLabel, label
from workbench.gui.widgets.charts import CLASS_KEYS, show_classes, show_curve
from workbench.gui.widgets.collapsible import Collapsible, with_links
from workbench.gui.widgets.figure_table import FigureTable, rough_percent
from workbench.gui.widgets.plots import Plot
from workbench.prepare.features import describe_sample, feature_columns
from workbench.prepare.reduction.dimensionality import Downcast, Sparsity, narrowings
from workbench.prepare.reduction.preview import (
    ALIKE,
    Average,
    Components,
    alike_columns,
)
from workbench.prepare.reduction.reduce import AverageColumns, Pca
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import target_column
from workbench.wording import counted, listed

Groups = list[tuple[str, ...]]

MAX_BARS = 10
MAX_COMPONENTS_DRAWN = 30
MAX_SAVINGS = 8


@panel("Reduction", "right", Pca.icon, 50, "Prepare")
def reduction_panel(display: Display) -> SubTabs:
    return SubTabs(
        display, {"PCA": PcaPanel, "Average": AveragePanel, "Dimensions": DimensionsPanel}
    )


class _ReducingPanel(LivePanel[R]):
    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.chosen = CollapsibleColumns("Columns")

    def eligible_columns(self, table: Table) -> Sequence[Column]:
        return [column for column in feature_columns(table) if not Pca.refusal(column)]

    def follow_table(self, table: Table) -> None:
        self.chosen.offer(self.columns)
        self.controls.setVisible(len(self.columns) > 1)

    def ticked(self) -> tuple[str, ...]:
        if len(self.columns) < 2:
            raise EmptyStateError(
                "Too few numbers", "This takes at least two features with numbers."
            )
        return self.chosen.ticks.value()


class PcaPanel(_ReducingPanel[Components]):
    job_title, icon_name = "Finding the components", Pca.icon
    about = "Replace many columns of numbers with a few that hold most of their variance."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.form = PanelForm(Pca, "variance components", beside=[self.chosen])
        self._names: list[str] = []
        self.scree = Plot("Variance of each component, and of those so far", 76)
        self.scatter, self.legend = Plot("The first two components", 150), FigureTable()
        self.scatter.legend = self.legend
        self.component = chooser("Loadings of", self._draw_loadings)
        self.loadings = BarList("Loadings")
        self.scree.clicked.connect(
            lambda at: self.form.editors["components"].set_value(max(1, round(at[0])))
        )
        self.scatter.clicked.connect(self._go_to_row)
        self.preview = self.step_button(lambda found: found.step)
        results = (
            *(label("Share of the variance: each, and so far", "section", wrap=True), self.scree),
            *(self.scatter, self.legend, self.remarks),
            *(titled(self.component), self.loadings),
        )
        self.arrange([self.form], results, self.preview)

    def follow_table(self, table: Table) -> None:
        super().follow_table(table)
        if (names := [column.name for column in self.columns]) != self._names:
            self._names = names
            self.chosen.tick(names)

    def computation(self, table: Table) -> Callable[[], Components]:
        make = self.form.maker(columns=self.ticked())
        return lambda: Components(table, make())

    def draw(self, found: Components) -> None:
        count, shares = found.count, found.shares
        columns = counted(len(found.loadings), "column")
        held = f"{rough_percent(shares[:count].sum())} of the variance"
        self.summary.say(f"{counted(count, 'component')} for {columns}, with {held}")
        gaps = f"{counted(found.gaps, 'cell')} with no number would count as the mean."
        self.warnings.say(gaps * bool(found.gaps))
        shares = shares[: max(MAX_COMPONENTS_DRAWN, count + 1)]
        show_curve(self.scree, range(1, len(shares) + 1), np.cumsum(shares).tolist(), count, top=1)
        edges = np.linspace(0.5, len(shares) + 0.5, len(shares) + 1)
        self.scree.add_bars(edges, shares, faded("accent", 0.4), 1)
        show_classes(self.scatter, found.points[0], found.points[1], found.kinds.of_rows)
        self.scree.name_axes("Component")
        self.scatter.name_axes("pc1", "pc2")
        by = f"{target.name}: " if (target := target_column(self.document.table)) else ""
        self.legend.show_lines([(by + name,) for name in found.kinds.names], CLASS_KEYS)
        self.component.set_choices({n: f"pc{n + 1}" for n in range(count)})
        self._draw_loadings()
        drawn = f"{len(found.ids):,} of {found.rows:,} rows are drawn, the outlying ones included."
        self.remarks.say(
            "Click a bar to keep that many components, or a point to go to its row.",
            drawn * (len(found.ids) < found.rows),
        )

    def _draw_loadings(self) -> None:
        if self.result:
            number, columns = self.component.value(), self.result.loadings
            loadings = [(name, each[number]) for name, each in columns.items()]
            largest = sorted(loadings, key=lambda each: -abs(each[1]))[:MAX_BARS]
            self.loadings.setAccessibleName(f"Loadings of pc{number + 1}")
            self.loadings.show_bars([Bar.of_sign(*each) for each in largest])

    def _go_to_row(self, at: tuple[float, float]) -> None:
        if (found := self.result) and (near := self.scatter.nearest(at, *found.points)) is not None:
            self.display.go_to(CellRef(int(found.ids[near]), self.display.cell.column))


class AveragePanel(_ReducingPanel[tuple[Groups, Average | None]]):
    job_title, icon_name = "Finding columns that are alike", AverageColumns.icon
    about = "Replace columns that measure much the same with their mean."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self._groups: Memo[Groups] = Memo()
        self.form = PanelForm(AverageColumns, "name", beside=[self.chosen])
        self._hint, self.groups = NoteLabel(), BarList("Groups of columns", can_choose=True)
        self.groups.chosen.connect(self.chosen.ticks.set_value)
        self._measure = NoteLabel("section")
        self.closeness = BarList("Correlation with the average")
        self.preview = self.step_button(lambda found: found[1].step if found[1] else None)
        results = self._hint, self.groups, self._measure, self.closeness, self.remarks
        self.arrange([self.form], results, self.preview)

    def computation(self, table: Table) -> Callable[[], tuple[Groups, Average | None]]:
        chosen, names = self.ticked(), tuple(column.name for column in self.columns)
        make, find = self.form.maker(columns=chosen), partial(alike_columns, table, names)
        return lambda: (
            self._groups.get(table, find),
            Average(table, make()) if len(chosen) > 1 else None,
        )

    def draw(self, result: tuple[Groups, Average | None]) -> None:
        groups, found = result
        closeness = found.correlations if found else {}
        if found:
            self.summary.say(f"1 column for {len(closeness):,}")
        elif groups:
            self.summary.say(f"{counted(len(groups), 'group')} of alike columns")
        else:
            self.summary.say("No columns are alike")
        self._hint.say(
            f"These correlate at {ALIKE} or more. Click a group, or tick your own under Columns."
            if groups
            else f"No two correlate at {ALIKE} or more. Tick your own under Columns."
        )
        bars = [Bar(listed(g, most=3), f"{len(g):,}", key=g) for g in groups[: 3 * MAX_BARS]]
        active = next((group for group in groups if set(group) == set(closeness)), None)
        self.groups.show_bars(bars, active=active)
        self._measure.say("Correlation with the average" * bool(found))
        weakest = sorted(closeness.items(), key=lambda each: each[1])[:MAX_BARS]
        self.closeness.show_bars([Bar.of_sign(*each) for each in weakest], 1)
        leader = found.leader if found else ""
        self.warnings.say(f"{leader} spreads far wider than the rest: scale first." * bool(leader))
        self.remarks.say(
            f"The {MAX_BARS} weakest are shown." * (len(closeness) > MAX_BARS),
            found.sample if found else "",
        )
        self.preview.setEnabled(found is not None)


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
        self.figures, self.curve = FigureTable(), Plot("Nearest over farthest distance", 70)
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
        self.curve.name_axes("Features")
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
        saving = [c for c in columns[:MAX_SAVINGS] if c.narrow_bytes < c.usual_bytes]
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
