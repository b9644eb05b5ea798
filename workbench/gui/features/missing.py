"""Where the gaps are, whether they are random, and what filling or deleting would do."""

from collections.abc import Callable, Sequence
from functools import partial

from workbench.cleaning.missing import preview as gaps
from workbench.cleaning.missing.deletion import DeleteIncompleteRows, DeleteSparseColumns
from workbench.cleaning.missing.imputation.impute import METHODS, MODELS, FillMethod, Impute
from workbench.cleaning.missing.imputation.simple import is_amount
from workbench.cleaning.missing.missingness import MAX_ROWS, GroupShare
from workbench.cleaning.missing.preview import (
    MAX_HIDDEN,
    DeletionCost,
    GapMap,
    ImputationPreview,
    MissingnessPattern,
)
from workbench.engine.group_fitting import may_be_target
from workbench.gui.features.base.column_panel import ColumnPanel
from workbench.gui.features.base.live_panel import EmptyStateError, Memo, R
from workbench.gui.features.base.panel_form import MoreColumns, PanelForm, chooser, titled
from workbench.gui.features.base.sub_tabs import SubTabs
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.state.display import Display
from workbench.gui.theme import faded
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.builders import NoteLabel, label
from workbench.gui.widgets.collapsible import Collapsible, with_links
from workbench.gui.widgets.figure_table import FigureTable, rough_percent, swatches, tidy_figure
from workbench.gui.widgets.plots import Plot
from workbench.history.target_guard import guarded_ids
from workbench.table.applicability import imputable_cells
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns, target_column
from workbench.wording import counted, quoted

Ranking = list[tuple[FillMethod, float]]
Filling = tuple[ImputationPreview, Ranking]
MappedGaps = tuple[GapMap, Column, MissingnessPattern]

MAX_STRIPS = 300
_DELETIONS = {
    "column": "Rows with a gap here",
    "any": "Rows with any gap",
    "label": "Rows without a target",
    "columns": "Sparse columns",
}


@panel("Gaps", "right", "checkerboard", 2, "Prepare")
def gaps_panel(display: Display) -> SubTabs:
    return SubTabs(
        display, {"Where": GapMapPanel, "Fill": ImputationPanel, "Delete": DeletionPanel}
    )


class _GapsPanel(ColumnPanel[R]):
    icon_name = "checkerboard"
    empty_state = (
        "No gaps",
        "A stand-in such as -999 is a gap once you accept its fix under Problems.",
    )

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self._map: Memo[GapMap] = Memo()

    def gap_map(self, table: Table) -> GapMap:
        return self._map.get(table, partial(gaps.gap_map, table))

    def eligible_columns(self, table: Table) -> Sequence[Column]:
        """Columns with the most gaps come first, except that mostly empty ones go last."""
        holed = sorted(self.gap_map(table).columns, key=lambda each: each.share > 0.5)
        return [table.by_id[each.id] for each in holed]


class GapMapPanel(_GapsPanel[MappedGaps]):
    job_title = "Mapping the gaps"
    about = "See where the gaps lie, and whether they go with another column."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.groups = BarList("The share of gaps in each group")
        self.total = label(look="strong", wrap=True)
        self.total.setContentsMargins(0, 8, 0, 0)
        self.map = BarList("Gaps in each column", can_choose=True)
        self.map.chosen.connect(self.chooser.set_value)
        self._legend = NoteLabel()
        self.rows = self.result_button("Show the rows", lambda found: self._show_gaps(found[1]))
        self.arrange([], [self.remarks, self.groups, self.total, self._legend, self.map], self.rows)

    def column_computation(self, table: Table, column: Column) -> Callable[[], MappedGaps]:
        return lambda: (self.gap_map(table), column, gaps.pattern(table, column.name))

    def draw(self, result: MappedGaps) -> None:
        found, column, pattern = result
        own = next(each for each in found.columns if each.id == column.id)
        self.summary.say(f"{counted(own.count, 'gap')}, in {rough_percent(own.share)} of the rows")
        self.remarks.say(pattern.sentence, "Their share in two groups:" * bool(pattern.groups))
        self.groups.show_bars(_share_bars(pattern.groups), 1)
        total = counted(sum(each.count for each in found.columns), "gap")
        self.total.setText(f"In all, {total} in {counted(len(found.columns), 'column')}")
        self._legend.say(
            f"{rough_percent(1 - found.complete_rows / found.rows)} of the rows have one.",
            "Each strip runs from the first row to the last.",
            f"The {MAX_STRIPS} with most gaps are shown." * (len(found.columns) > MAX_STRIPS),
        )
        shown = found.columns[:MAX_STRIPS]
        bars = [Bar(c.name, rough_percent(c.share), key=c.id, strip=c.strip) for c in shown]
        self.map.show_bars(bars, active=own.id)

    def _show_gaps(self, column: Column) -> None:
        table = self.document.table
        ids = table.rows.ids[imputable_cells(table, column)]
        self.show_rows(f"Gaps in {column.name}", ids, column)


class ImputationPanel(_GapsPanel[Filling]):
    job_title = "Trying the filling"
    about = "See what filling the gaps would do to a column, and which method is best."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self._ranking: Memo[Ranking] = Memo()
        self.method, self.others = ChoiceEditor(METHODS), MoreColumns(self.document)
        self.form = PanelForm(
            Impute, "method value", beside=[self.others], editors={"method": self.method}
        )
        self.histogram = Plot("Known and filled values", 66)
        self.legend, self.figures = FigureTable(), FigureTable()
        self.histogram.legend = self.legend
        self.shares = BarList("Each value's share")
        self.ranking = BarList("Methods, the most accurate first", can_choose=True)
        self.ranking.chosen.connect(self.method.set_value)
        self._ranking_hint = NoteLabel()
        self.comparison = Collapsible("Which method is best?", self._ranking_hint, self.ranking)
        self.comparison.toggled.connect(self.refresh)
        self.preview = self.step_button(lambda found: found[0].step)
        results = (self.histogram, self.legend, self.figures, self.shares, self.remarks)
        self.arrange([self.form], [*results, with_links(self.comparison)], self.preview)

    def follow_table(self, table: Table) -> None:
        super().follow_table(table)
        allowed = [column for column in data_columns(table) if column.meaning.role != "target"]
        self.form.offer_columns(table, predictors=allowed, order_by=allowed)

    def column_computation(self, table: Table, column: Column) -> Callable[[], Filling]:
        self.method.set_choices({method: METHODS[method] for method in Impute.methods_for(column)})
        self.form.set_values()
        method = self.method.value()
        self.others.offer([other for other in self.columns if method in Impute.methods_for(other)])
        make, compare = self.form.maker(columns=self.others.after(column)), self.comparison.is_open

        def work() -> Filling:
            filling = gaps.filling(table, step := make())
            base = step.changed(method="mode", value=None, flag=False)
            rank = partial(gaps.ranking, table, base)
            return filling, self._ranking.get((table, base), rank) if compare else []

        return work

    def draw(self, result: Filling) -> None:
        filling, ranking = result
        count = counted(filling.gaps, "training gap" if self.is_split else "gap")
        value = "" if filling.value is None else f" with {quoted(filling.value)}"
        self.summary.say(f"Fills {filling.filled:,} of {count}{value}")
        table, step = self.document.table, filling.step
        column = table[step.columns[0]]
        is_aimless = step.method in MODELS and not step.predictors and not target_column(table)
        holds_rows = bool(step.data_held(is_fitted=True))
        self.warnings.say(
            "Every feature helps to predict, so name your target first." * is_aimless,
            "A recipe with this step holds rows of your data." * holds_rows,
        )
        by_target = step.by is not None and may_be_target(table, table[step.by])
        is_target = column.id in guarded_ids(table)
        fate = "stay empty, as these are their answers" if is_target else "are filled too"
        self.remarks.say(
            f"Gaps in test rows {fate}." * self.is_split,
            f"Test rows are not filled by way of {step.by}, which may be their answer." * by_target,
            f"Correlations and models use at most {MAX_ROWS:,} rows." * (len(table) > MAX_ROWS),
        )
        self.histogram.setVisible(filling.bars is not None)
        if filling.bars:
            edges, before, after = filling.bars
            self.histogram.start((edges[0], edges[-1]), (0, after.max() * 1.08), counts="y")
            self.histogram.name_axes(column.name, "Rows")
            self.histogram.add_bars(edges, after * (after > before), faded("gap", 1), after.max())
            self.histogram.add_bars(edges, before, faded("accent", 1), after.max())
        self.legend.show_lines([("Filled values",)] if filling.bars else [], swatches("gap"))
        lines = [(name, tidy_figure(a, 4), tidy_figure(b, 4)) for name, a, b in filling.figures]
        self.figures.show_lines([("", "Before", "After"), *lines] if lines else [])
        self.shares.show_bars([Bar.of_change(*share) for share in filling.shares], 1)
        self._draw_ranking(ranking, is_amount(column))

    def _draw_ranking(self, ranking: Ranking, is_number: bool) -> None:
        worded = partial(tidy_figure, digits=3) if is_number else rough_percent
        bars = [
            Bar(METHODS[way], worded(error), [(error, "accent")], way) for way, error in ranking
        ]
        self.ranking.show_bars(bars, active=self.method.value())
        measure = "root mean squared error" if is_number else "share guessed wrongly"
        self._ranking_hint.say(
            f"Up to {MAX_HIDDEN:,} known values were hidden and filled again. "
            f"This is the {measure}, so shorter is better. Click a method to use it."
            if ranking
            else "There is too little to compare the methods on." * self.comparison.is_open
        )


class DeletionPanel(_GapsPanel[DeletionCost]):
    job_title = "Counting what would go"
    about = "See what deleting incomplete rows or columns would cost."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.deletion = chooser("Delete", self.refresh)
        self.deletion.set_choices(_DELETIONS)
        self.limit = PanelForm(DeleteSparseColumns, "percent")
        self.losses = BarList("What is lost")
        self.preview = self.step_button(lambda cost: cost.step)
        self.arrange([titled(self.deletion), self.limit], [self.remarks, self.losses], self.preview)

    def column_computation(self, table: Table, column: Column) -> Callable[[], DeletionCost]:
        which, make = self.deletion.value(), self.limit.maker()
        self.limit.setVisible(which == "columns")
        if which == "columns":
            return lambda: gaps.cost_in_columns(table, make())
        judged = {"label": target_column(table), "column": column}.get(which)
        if which == "label" and judged is None:
            raise EmptyStateError("No target yet", "Choose one in the Split panel, under Prepare.")
        step = DeleteIncompleteRows(columns=(judged.name,) if judged else ())
        return partial(gaps.cost_in_rows, table, step)

    def draw(self, cost: DeletionCost) -> None:
        is_rows, total = cost.unit == "row", counted(cost.total, cost.unit)
        self.summary.say(
            f"Loses {cost.lost:,} of {total} ({rough_percent(cost.lost / cost.total)})"
        )
        if cost.losses:
            self.remarks.say("These groups lose most:" if is_rows else "Their shares of gaps:")
        else:
            self.remarks.say("No group of rows loses much more than the rest." * bool(cost.lost))
        self.losses.show_bars(_share_bars(cost.losses), 1)
        self.preview.setEnabled(cost.lost > 0)


def _share_bars(groups: list[GroupShare]) -> list[Bar]:
    return [Bar(g.label, rough_percent(g.share), [(g.share, "gap")]) for g in groups]
