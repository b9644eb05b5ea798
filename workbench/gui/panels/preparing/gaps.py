"""Where the gaps are, whether they are random, and what filling or deleting would do."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.analysis.gaps.patterns import MOST_ROWS, GroupShare
from workbench.errors import WorkbenchError
from workbench.gui.display import Display, Place
from workbench.gui.filters import ChosenRows
from workbench.gui.panels.live_panel import LivePanel, Memo
from workbench.gui.panels.preparing import gap_study
from workbench.gui.panels.preparing.gap_study import MOST_HIDDEN, Cost, Filling, GapMap, Pattern
from workbench.gui.theme import faded
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.editors import ChoiceEditor
from workbench.gui.widgets.figures import Figures, rough_percent, tidy_figure
from workbench.gui.widgets.folds import Fold, MoreColumns, PanelForm, tabs
from workbench.gui.widgets.plain import OneLine, button, frame, label, row, stack, styled
from workbench.gui.widgets.plots import Plot
from workbench.steps.gaps import METHODS, MODELS, FillMethod, Impute, is_amount
from workbench.steps.incomplete import DeleteIncompleteRows, DeleteSparseColumns
from workbench.steps.per_group import may_be_target
from workbench.table.applicability import real_gaps
from workbench.table.column import Column
from workbench.table.parts import SPLIT_ID, data_columns
from workbench.table.table import Table
from workbench.wording import counted

FIRST_LINES, MOST_LINES = 5, 300
_DELETIONS = {
    "any": "Rows with any gap",
    "column": "Rows with a gap in this column",
    "label": "Rows without a label",
    "columns": "Columns with many gaps",
}

Ranking = list[tuple[FillMethod, float]]


@dataclass(frozen=True)
class Picture:
    table: Table
    map: GapMap
    column: Column
    pattern: Pattern
    # What the chosen treatment would do, or why it cannot be done.
    outcome: Filling | Cost | str
    ranking: Ranking | None


@panel("Gaps", "right", "checkerboard", 20, menu="Prepare")
class GapsPanel(LivePanel[Picture | None]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "gaps", "checkerboard")
        self._map: Memo[GapMap] = Memo()
        self._pattern: Memo[Pattern] = Memo()
        self._ranking: Memo[Ranking] = Memo()
        self._wanted = self._place = display.place.column
        self._shows_all = False
        self.summary = label(look="strong", wrap=True)
        self.map = BarList("Gaps in each column, from the first row to the last")
        self.map.chosen.connect(self._choose_column)
        self.all_columns = button("", self._show_all, "link")
        self.name = OneLine(look="strong")
        self.show_rows = button("", self._show_rows, "link")
        self.pattern = label(look="hint", wrap=True)
        self.groups = BarList("The share of gaps in each group", can_choose=False)
        self.tabs = tabs("Fill or delete", "Fill", "Delete")
        self.tabs.currentChanged.connect(self.refresh)
        self.outcome = label(wrap=True)
        self._fill_controls, self._fill_results = self._filling_parts()
        self._delete_controls = self._deleting_parts()
        self.shares = BarList("Shares", can_choose=False)
        overview = stack(self.summary, self.map, row(self.all_columns, ...), spacing=2)
        about = stack(row(self.name, ..., self.show_rows), self.pattern, self.groups, spacing=2)
        treatment = (self.tabs, self._fill_controls, self._delete_controls, self.outcome)
        results = stack(
            overview, about, *treatment, self.shares, self._fill_results, ..., spacing=6
        )
        self.preview = button("Preview in the table", lambda: self.with_result(self._preview))
        self.arrange(frame(stack()), results, row(self.preview, margins=(12, 8)))
        display.place_changed.connect(self._follow_place)

    def _filling_parts(self) -> tuple[QWidget, QWidget]:
        self.method = ChoiceEditor(METHODS)
        folded = ("by", "order_by", "longest_gap", "predictors", "neighbours", "seed", "flag")
        self.form = PanelForm(Impute, ("method",), folded, editors={"method": self.method})
        self.others = MoreColumns(self.document)
        self.histogram = Plot("Known and filled values", 90)
        self.histogram.setMaximumHeight(150)
        self.figures = Figures()
        self.caution = label(look="hint", wrap=True)
        self.ranking = BarList("Methods, the most accurate first")
        self.ranking.chosen.connect(self.method.set_value)
        self.ranking_hint = label(look="hint", wrap=True)
        self.comparison = Fold("Which method is best?", self.ranking, self.ranking_hint)
        for changed in (self.form.edited, self.others.edited, self.comparison.toggled):
            changed.connect(self.refresh)
        results = stack(self.caution, self.histogram, self.figures, self.comparison, spacing=6)
        return frame(stack(self.form, self.others, spacing=4)), frame(results)

    def _deleting_parts(self) -> QWidget:
        self.deletion = ChoiceEditor(_DELETIONS)
        self.deletion.box.setAccessibleName("What to delete")
        self.limit = PanelForm(DeleteSparseColumns, ("percent",))
        self.deletion.edited.connect(self.refresh)
        self.limit.edited.connect(self.refresh)
        return frame(stack(self.deletion, self.limit))

    def follow_table(self, table: Table) -> None:
        allowed = [column for column in data_columns(table) if column.meaning.role != "target"]
        self.form.offer_columns(table, predictors=allowed, order_by=allowed)

    def computation(self, table: Table) -> Callable[[], Picture | None]:
        is_filling, wanted = self.tabs.currentIndex() == 0, self._wanted
        deletion, sparse = self.deletion.value(), self.limit.maker()
        self._fill_controls.setVisible(is_filling)
        self._delete_controls.setVisible(not is_filling)
        self.limit.setVisible(deletion == "columns")
        parameters, others = self.form.parameters(), self.others.ticks.value()
        compare = is_filling and self.comparison.is_open

        def fill(column: Column) -> Impute:
            suited = Impute.methods_for(column)
            given = parameters if parameters["method"] in suited else {"method": suited[0]}
            also = (table[name] for name in others if name in table)
            alike = (c.name for c in also if given["method"] in Impute.methods_for(c))
            names = tuple(dict.fromkeys((column.name, *alike)))
            return Impute.from_parameters({**given, "columns": names})

        def work() -> Picture | None:
            gaps, rows = (
                self._map.get(table, lambda: gap_study.gap_map(table)),
                self.training_rows(table),
            )
            if not gaps.columns:
                return None
            column = rows.by_id[_first_choice(gaps, wanted)]
            pattern = self._pattern.get(column, lambda: gap_study.pattern(rows, column))
            outcome: Filling | Cost | str
            ranking = None
            try:
                if is_filling:
                    step = fill(column)
                    if compare:
                        base = step.changed(method="mode", value=None, flag=False)
                        ranking = self._ranking.get(
                            (rows, base), partial(gap_study.ranking, rows, base)
                        )
                    outcome = gap_study.filling(rows, step)
                else:
                    removal = (
                        sparse() if deletion == "columns" else _removal(rows, column, deletion)
                    )
                    outcome = gap_study.cost(table, rows, removal)
            except WorkbenchError as error:
                outcome = str(error)
            return Picture(table, gaps, column, pattern, outcome, ranking)

        return work

    def draw(self, picture: Picture | None) -> None:
        if picture is None:
            self.show_nothing("Every cell that should have a value has one.", "No gaps")
            return
        self._wanted = picture.column.id
        self._draw_map(picture)
        self.pattern.setText(picture.pattern.sentence)
        self.groups.show_bars(_share_bars(picture.pattern.groups))
        suited = Impute.methods_for(picture.column)
        self.method.set_choices({method: METHODS[method] for method in suited})
        self.form.set_values()
        holed = (picture.table.by_id[each.id] for each in picture.map.columns)
        self.others.offer(c.name for c in holed if self.method.value() in Impute.methods_for(c))
        outcome = picture.outcome
        is_refused = isinstance(outcome, str)
        self.preview.setEnabled(not is_refused)
        styled(self.outcome, "bad" if is_refused else "strong")
        self.outcome.setText(outcome if isinstance(outcome, str) else outcome.sentence)
        self.shares.show_bars(_share_bars(outcome.losses) if isinstance(outcome, Cost) else [])
        self._fill_results.setVisible(self.tabs.currentIndex() == 0)
        self._draw_filling(outcome if isinstance(outcome, Filling) else None)
        self._draw_ranking(picture)

    def _draw_map(self, picture: Picture) -> None:
        gaps, columns = picture.map, picture.map.columns
        total = counted(sum(each.count for each in columns), "gap")
        whole = f"{rough_percent(1 - gaps.complete_rows / gaps.rows)} of rows"
        self.summary.setText(f"{total} in {counted(len(columns), 'column')}, {whole}")
        own = next(each for each in columns if each.id == picture.column.id)
        shown = columns[: MOST_LINES if self._shows_all else FIRST_LINES]
        shown = shown if own in shown else [*shown[:-1], own]
        bars = [Bar(c.id, c.name, rough_percent(c.share), tone="gap", strip=c.strip) for c in shown]
        self.map.show_bars(bars, own.id)
        self.all_columns.setVisible(len(columns) > FIRST_LINES)
        more = min(len(columns), MOST_LINES) - FIRST_LINES
        self.all_columns.setText("Show fewer" if self._shows_all else f"Show {more:,} more")
        self.name.setText(own.name)
        self.show_rows.setText(f"Show {counted(own.count, 'row')}")

    def _draw_filling(self, filling: Filling | None) -> None:
        self.histogram.setVisible(bool(filling and filling.bars))
        caution = _caution(self.document.table, filling.step) if filling else ""
        self.caution.setText(caution)
        self.caution.setVisible(bool(caution))
        if filling and filling.bars:
            edges, before, after = filling.bars
            self.histogram.start((edges[0], edges[-1]), (0, after.max() * 1.08))
            self.histogram.add_bars(edges, after * (after > before), faded("gap", 1), after.max())
            self.histogram.add_bars(edges, before, faded("accent", 1), after.max())
        lines = [
            (name, tidy_figure(a, 4), tidy_figure(b, 4))
            for name, a, b in (filling.figures if filling else ())
        ]
        self.figures.show_lines([("", "Known", "With fills"), *lines] if lines else [])
        if filling:
            self.shares.show_bars(
                [
                    Bar(name, name, f"{rough_percent(was)} → {rough_percent(now)}", now, was=was)
                    for name, was, now in filling.shares
                ]
            )

    def _draw_ranking(self, picture: Picture) -> None:
        ranking, is_number = picture.ranking or [], is_amount(picture.column)
        worst = max((error for _, error in ranking), default=0) or 1
        bars = [
            Bar(
                method,
                METHODS[method],
                tidy_figure(e, 3) if is_number else rough_percent(e),
                e / worst,
            )
            for method, e in ranking
        ]
        self.comparison.setVisible(picture.ranking is not None or not self.comparison.is_open)
        self.ranking.show_bars(bars, self.method.value())
        measure = "root mean squared error" if is_number else "share guessed wrongly"
        self.ranking_hint.setText(
            f"Up to {MOST_HIDDEN:,} known values were hidden and filled again. "
            f"This is the {measure}. Click a method to use it."
            if ranking
            else "There is too little to compare the methods on."
        )

    def _choose_column(self, id: str | None) -> None:
        self._wanted = id
        self.refresh()

    def _follow_place(self) -> None:
        id, before = self.display.place.column, self._place
        self._place = id
        if id not in (before, self._wanted) and (
            not self.result or id in [c.id for c in self.result.map.columns]
        ):
            self._choose_column(id)

    def _show_all(self) -> None:
        self._shows_all = not self._shows_all
        if self.result:
            self._draw_map(self.result)

    def _show_rows(self) -> None:
        table = self.document.table
        if self.result and (column := table.by_id.get(self.result.column.id)):
            chosen = ChosenRows(f"Gaps in {column.name}", table.rows.ids[real_gaps(table, column)])
            self.display.set_filter(chosen, Place(None, column.id))

    def _preview(self, picture: Picture | None) -> None:
        if picture and not isinstance(picture.outcome, str):
            self.document.preview_step(picture.outcome.step)


def _first_choice(gaps: GapMap, wanted: str | None) -> str:
    """Failing the wanted column, the one with most gaps that is still worth filling."""
    worthwhile = [each for each in gaps.columns if each.share <= 0.5] or gaps.columns
    return next((each for each in gaps.columns if each.id == wanted), worthwhile[0]).id


def _removal(table: Table, column: Column, which: str) -> DeleteIncompleteRows:
    targets = tuple(c.name for c in table.columns if c.meaning.role == "target")
    if which == "label" and not targets:
        raise WorkbenchError("No column is the target yet. Give one that role first.")
    return DeleteIncompleteRows(columns={"label": targets, "column": (column.name,)}.get(which, ()))


def _caution(table: Table, step: Impute) -> str:
    notes = ["Shown for the training rows."] * (SPLIT_ID in table.by_id)
    if step.by and step.by in table and may_be_target(table, table[step.by]):
        notes.append(f"Test rows are not filled by way of {step.by}, which may be their answer.")
    has_target = any(column.meaning.role == "target" for column in table.columns)
    if step.method in MODELS and not step.predictors and not has_target:
        notes.append("Every feature helps to predict, so name your target first.")
    if len(table) > MOST_ROWS:
        notes.append(f"Correlations and models use a sample of at most {MOST_ROWS:,} rows.")
    if step.holds_data:
        notes.append("A recipe with this step holds rows of your data.")
    return " ".join(notes)


def _share_bars(groups: list[GroupShare]) -> list[Bar]:
    return [Bar(g.label, g.label, rough_percent(g.share), g.share, "gap") for g in groups]
