"""Fewer columns for many: principal components, and averages of columns that are alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from workbench.gui.features.base.labels import NoteLabel
from workbench.gui.features.base.live_panel import EmptyStateError, LivePanel, Memo
from workbench.gui.features.base.panel_form import CollapsibleColumns, PanelForm, chooser, titled
from workbench.gui.features.base.sub_tabs import SubTabs
from workbench.gui.features.dimensionality import DimensionsPanel
from workbench.gui.state.display import CellRef, Display
from workbench.gui.theme import faded
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.builders import label
from workbench.gui.widgets.charts import CLASS_KEYS, show_classes, show_curve
from workbench.gui.widgets.figure_table import FigureTable, rough_percent
from workbench.gui.widgets.plots import Plot
from workbench.prepare.features import feature_columns
from workbench.prepare.reduction.preview import (
    ALIKE,
    Average,
    Components,
    alike_columns,
)
from workbench.prepare.reduction.reduce import AverageColumns, Pca
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import counted, listed

R = TypeVar("R")
Groups = list[tuple[str, ...]]

MOST_BARS = 10
MOST_COMPONENTS_DRAWN = 30


@panel("Reduction", "right", Pca.icon, 65, "Prepare")
def reduction_panel(display: Display) -> SubTabs:
    return SubTabs(
        display, {"PCA": PcaPanel, "Average": AveragePanel, "Dimensions": DimensionsPanel}
    )


class _ReducingPanel(LivePanel[R]):
    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.chosen = CollapsibleColumns("Columns")
        self.chosen.edited.connect(self.refresh)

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
        self.form.edited.connect(self.refresh)
        self._names: list[str] = []
        self.scree = Plot("Variance of each component, and of those so far", 100)
        self.scatter, self.legend = Plot("The first two components", 180), FigureTable()
        self.component = chooser("Loadings of", self._draw_loadings)
        self.loadings = BarList("Loadings")
        self.scree.clicked.connect(
            lambda at: self.form.editors["components"].set_value(max(1, round(at[0])))
        )
        self.scatter.clicked.connect(self._go_to_row)
        self.preview = self.step_button(lambda found: found.step)
        results = (
            *(label("Share of the variance: each, and so far", "section", wrap=True), self.scree),
            *(label("pc1 across, pc2 upwards", "section"), self.scatter, self.legend, self.remarks),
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
        shares = shares[: max(MOST_COMPONENTS_DRAWN, count + 1)]
        show_curve(self.scree, range(1, len(shares) + 1), np.cumsum(shares).tolist(), count, top=1)
        edges = np.linspace(0.5, len(shares) + 0.5, len(shares) + 1)
        self.scree.add_bars(edges, shares, faded("accent", 0.4), 1)
        show_classes(self.scatter, found.points[0], found.points[1], found.kinds.of_rows)
        self.legend.show_lines([(name,) for name in found.kinds.names], CLASS_KEYS)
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
            largest = sorted(loadings, key=lambda each: -abs(each[1]))[:MOST_BARS]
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
        self.form.edited.connect(self.refresh)
        self._hint, self.groups = NoteLabel(), BarList("Groups of columns", can_choose=True)
        self.groups.chosen.connect(self.chosen.ticks.set_value)
        self._measure, self.closeness = (
            NoteLabel("section"),
            BarList("Correlation with the average"),
        )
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
        alike = (
            f"{counted(len(groups), 'group')} of alike columns"
            if groups
            else "No columns are alike"
        )
        self.summary.say(f"1 column for {len(closeness):,}" if found else alike)
        self._hint.say(
            f"These correlate at {ALIKE} or more. Click a group, or tick your own under Columns."
            if groups
            else f"No two correlate at {ALIKE} or more. Tick your own under Columns."
        )
        bars = [Bar(listed(g, most=3), f"{len(g):,}", key=g) for g in groups[: 3 * MOST_BARS]]
        active = next((group for group in groups if set(group) == set(closeness)), None)
        self.groups.show_bars(bars, active=active)
        self._measure.say("Correlation with the average" * bool(found))
        weakest = sorted(closeness.items(), key=lambda each: each[1])[:MOST_BARS]
        self.closeness.show_bars([Bar.of_sign(*each) for each in weakest], 1)
        leader = found.leader if found else ""
        self.warnings.say(f"{leader} spreads far wider than the rest: scale first." * bool(leader))
        self.remarks.say(
            f"The {MOST_BARS} weakest are shown." * (len(closeness) > MOST_BARS),
            found.sample if found else "",
        )
        self.preview.setEnabled(found is not None)
