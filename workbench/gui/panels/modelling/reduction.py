"""Fewer columns for many: principal components, and averages of columns that are alike."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.analysis.modelling.features import (
    describe_sample,
    feature_columns,
    number_matrix,
    sampled,
)
from workbench.analysis.modelling.filters import alike_groups, column_correlations, correlations
from workbench.errors import WorkbenchError
from workbench.gui.display import Display, Place
from workbench.gui.panels.modelling.controls import Remarks, StepControls, Views
from workbench.gui.panels.modelling.dimensions import DimensionsView
from workbench.gui.panels.modelling.shares import Kinds
from workbench.gui.panels.modelling.step_view import StepView
from workbench.gui.theme import faded
from workbench.gui.tools import panel
from workbench.gui.widgets.editors import ChoiceEditor
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.model_plots import Bar, BarsPlot, ClassScatter, CurvePlot, Legend
from workbench.gui.widgets.plain import label, row
from workbench.steps.reduction import AverageColumns, Pca
from workbench.steps.step import Learned
from workbench.table.arrays import Floats, Ints
from workbench.table.parts import target_column, training
from workbench.table.table import Table
from workbench.wording import counted, listed

MOST_POINTS = 4_000
MOST_LOADINGS = 10
MOST_COMPONENTS_DRAWN = 30
ALIKE = 0.8
_GRID = 120


@panel("Reduction", "right", Pca.icon, 65, "Prepare")
def reduction_panel(display: Display) -> Views:
    return Views(display, {"PCA": PcaView, "Average": AverageView, "Dimensions": DimensionsView})


def _reducible(table: Table) -> tuple[str, ...]:
    return tuple(column.name for column in feature_columns(table) if not Pca.refusal(column))


@dataclass(frozen=True, eq=False)
class Components:
    learned: Learned
    # Of the rows drawn.
    ids: Ints
    points: Floats
    kinds: Kinds
    rows: int
    gaps: int


def _components(table: Table, step: Pca) -> Components:
    train = training(table)
    learned = step.fitted(train, at_least=2)
    points = step.scores(train, learned, most=2)
    points = np.vstack([points, np.zeros_like(points)])[:2]
    drawn, kinds = _thinned(points), Kinds.of(target_column(train), len(train))
    gaps = sum(int(c.counts[np.isnan(c.distinct_numbers)].sum()) for c in step.chosen(train))
    kinds = Kinds(kinds.names, kinds.of_rows[drawn])
    return Components(learned, train.rows.ids[drawn], points[:, drawn], kinds, len(train), gaps)


def _thinned(points: Floats) -> Ints:
    """A sample, and a point of every occupied square of a fine grid, so that no outlier is lost."""
    count = points.shape[1]
    if count <= MOST_POINTS:
        return np.arange(count)
    x, y = (
        ((axis - axis.min()) / (np.ptp(axis) or 1) * (_GRID - 1)).astype(int) for axis in points
    )
    one_of_each = np.full(_GRID**2, -1)
    one_of_each[x * _GRID + y] = np.arange(count)
    sample = np.random.default_rng(0).choice(count, MOST_POINTS, replace=False)
    return np.union1d(sample, one_of_each[one_of_each >= 0])


class PcaView(StepView[Pca, Components]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "components", StepControls(Pca), Pca.icon)
        self._on_offer: tuple[str, ...] = ()
        self.summary, self.gaps = label(look="strong", wrap=True), Remarks("warning")
        self.scree = CurvePlot("Variance of each component, and of those so far", 100)
        self.scatter, self.legend = ClassScatter("The first two components", 190), Legend()
        self.component, self.loadings = ChoiceEditor({}), BarsPlot("Loadings")
        self.component.box.setAccessibleName("Component")
        self.component.edited.connect(self._draw_loadings)
        self.scree.clicked.connect(
            lambda at: self.controls.enter("components", max(1, round(at[0])))
        )
        self.scatter.clicked.connect(self._go_to_row)
        self.show_parts(
            *(self.summary, self.gaps, label("Variance: each, and so far", "section"), self.scree),
            *(label("pc1 across, pc2 up", "section"), self.scatter, self.legend),
            *(row(label("Loadings of", "section"), self.component), self.loadings),
        )

    def follow_table(self, table: Table) -> None:
        names = _reducible(table)
        self.controls.follow(
            table, {"columns": names} if names != self._on_offer or not names else None
        )
        self._on_offer = names

    def computation(self, table: Table) -> Callable[[], Components]:
        if not self._on_offer:
            raise WorkbenchError("No feature holds numbers.")
        make = self.controls.maker()
        return lambda: _components(table, make())

    def draw(self, found: Components) -> None:
        count, shares = found.learned["components"], np.array(found.learned["explained"])
        columns = counted(len(found.learned["columns"]), "column")
        held = f"{shares[:count].sum():.1%} of the variance"
        self.summary.setText(f"{counted(count, 'component')} for {columns}, with {held}.")
        self.gaps.say(
            f"{counted(found.gaps, 'cell')} with no number would count as the mean."
            * bool(found.gaps)
        )
        shares = shares[: max(MOST_COMPONENTS_DRAWN, count + 1)]
        self.scree.show_curve(range(1, len(shares) + 1), np.cumsum(shares).tolist(), count, top=1)
        self.scree.add_bars(
            np.linspace(0.5, len(shares) + 0.5, len(shares) + 1), shares, faded("accent", 0.4), 1
        )
        self.scatter.show_points(found.points[0], found.points[1], found.kinds.of_rows)
        self.legend.show_names(found.kinds.names)
        self.component.set_choices({n: f"pc{n + 1}" for n in range(count)})
        self._draw_loadings()
        thinned = (
            f"{len(found.ids):,} of {found.rows:,} rows are drawn, the outlying ones included."
        )
        self.remarks.say("Click a point to go to its row.", thinned * (len(found.ids) < found.rows))

    def _draw_loadings(self) -> None:
        if self.result:
            number, columns = self.component.value(), self.result.learned["columns"]
            loadings = [(name, each["loadings"][number]) for name, each in columns.items()]
            largest = sorted(loadings, key=lambda each: -abs(each[1]))[:MOST_LOADINGS]
            self.loadings.show_bars([_signed_bar(*each) for each in largest])

    def _go_to_row(self, at: tuple[float, float]) -> None:
        if self.result:
            points = self.result.points
            offsets = (points.T - at) / np.ptp(points, axis=1).clip(min=1e-300)
            nearest = np.abs(offsets).max(axis=1).argmin()
            self.display.go_to(Place(int(self.result.ids[nearest]), self.display.place.column))


def _signed_bar(name: str, value: float) -> Bar:
    return Bar(name, [(abs(value), "format" if value > 0 else "type", 0.85)], f"{value:+.2f}")


@dataclass(frozen=True, eq=False)
class Averaged:
    groups: list[tuple[str, ...]]
    # Of each chosen column with the average.
    correlations: dict[str, float]
    remarks: list[str]


def _averaged(table: Table, chosen: tuple[str, ...]) -> Averaged:
    train = training(table)
    rows, names = sampled(train, 50_000), _reducible(table)
    if len(names) < 2 or not len(rows):
        raise WorkbenchError("This takes at least two features with numbers.")
    matrix = column_correlations(rows.only(names).columns)
    groups = [tuple(names[n] for n in group) for group in alike_groups(matrix, ALIKE)]
    if len(chosen) < 2:
        return Averaged(groups, {}, ["Tick two columns or more."])
    step = AverageColumns(columns=chosen, keep_columns=True)
    made = step.apply(rows.only(chosen), {})
    numbers = number_matrix(made.columns)
    with_average = correlations(numbers)[-1, :-1].tolist()
    spreads = np.ma.masked_invalid(numbers[:, :-1]).std(axis=0).filled(0)
    lead = f"{made.names[spreads.argmax()]} spreads far wider than the rest: scale them first."
    remarks = [
        lead * bool(spreads.max() > 5 * spreads.min()),
        describe_sample(len(rows), len(train)),
    ]
    return Averaged(groups, dict(zip(made.names, with_average, strict=False)), remarks)


class AverageView(StepView[AverageColumns, Averaged]):
    def __init__(self, display: Display) -> None:
        controls = StepControls(AverageColumns, is_folded=False)
        super().__init__(display, "averages", controls, AverageColumns.icon)
        self.heading, self.groups = label(look="section", wrap=True), ItemList("Groups of columns")
        self.groups.chosen.connect(lambda names: self.controls.enter("columns", names))
        self.measure = label("Correlation with the average", "section")
        self.bars = BarsPlot("Correlation with the average")
        self.show_parts(self.heading, self.groups, self.measure, self.bars)

    def computation(self, table: Table) -> Callable[[], Averaged]:
        chosen = self.controls.form.editors["columns"].value()
        return lambda: _averaged(table, chosen)

    def draw(self, averaged: Averaged) -> None:
        groups, found = averaged.groups, averaged.correlations
        self.heading.setText(
            f"{'Groups that' if groups else 'No columns'} correlate at {ALIKE} or more"
        )
        items = [Item(g, listed(g, most=3), sign="set-center", figure=f"{len(g)}") for g in groups]
        self.groups.show_items(items, next((g for g in groups if set(g) == set(found)), None))
        self.groups.setFixedHeight(30 * min(len(groups), 5) + 2)
        self.measure.setVisible(bool(found))
        weakest = sorted(found.items(), key=lambda each: each[1])[:MOST_LOADINGS]
        self.bars.show_bars([_signed_bar(*each) for each in weakest], 1)
        self.preview.setEnabled(bool(found))
        self.remarks.say(
            f"The {MOST_LOADINGS} weakest are shown." * (len(found) > MOST_LOADINGS),
            *averaged.remarks,
        )
