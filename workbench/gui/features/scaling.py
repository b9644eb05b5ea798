"""Columns before and after scaling, and what that does to the distances between rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.compute.training_rows import inputs
from workbench.gui.features.base.column_panel import ColumnPanel
from workbench.gui.features.base.live_panel import Memo
from workbench.gui.features.base.panel_form import MoreColumns, PanelForm
from workbench.gui.state.display import CellRef, Display
from workbench.gui.state.filters import ChosenRows
from workbench.gui.theme import colour
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.builders import NoteLabel, hbox, label, vbox
from workbench.gui.widgets.charts import BOX_PIXELS, show_box_groups, show_boxes
from workbench.gui.widgets.collapsible import Collapsible, with_links
from workbench.gui.widgets.figure_table import FigureTable, rough_percent, tidy_figure
from workbench.gui.widgets.plots import Plot
from workbench.prepare.scaling import preview as scaling
from workbench.prepare.scaling.preview import MAX_PLOTTED, Scaled, View
from workbench.prepare.scaling.scale import Scale
from workbench.prepare.suitable_columns import measured_features
from workbench.table.column import Column
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.wording import counted, figure

MAX_SHARES = 12
PLOT_HEIGHT = 44
_STATISTICS = ("minimum", "maximum", "mean", "deviation")


@dataclass(frozen=True)
class ScalingResult:
    """The fields for sections that are collapsed are left empty."""

    scaled: Scaled
    compared: list[View]
    shares: list[tuple[str, float, float]]
    row: int | None
    neighbours: list[list[tuple[int, float]]]


@panel("Scaling", "right", "arrow-expand-horizontal", 10)
class ScalingPanel(ColumnPanel[ScalingResult]):
    job_title, icon_name = "Trying the scaling", "arrow-expand-horizontal"
    about = "Shift and stretch numbers, so that no column outweighs the others by its unit."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self._scaled: Memo[Scaled] = Memo()
        self._plotted: Memo[None] = Memo()
        self.others = MoreColumns(self.document)
        self.form = PanelForm(
            Scale, "method low high divisor", "mean deviation", beside=[self.others]
        )
        self.before = Plot("Before scaling", PLOT_HEIGHT)
        self.after = Plot("After scaling", PLOT_HEIGHT)
        self._before, self.figures = label(look="section"), FigureTable()
        self.beyond = self.result_button("", self._show_beyond, "link")
        self.compared, self.methods = FigureTable(), Plot("Each method, on one scale", PLOT_HEIGHT)
        self.comparison = Collapsible("Methods side by side", self.compared, self.methods)

        title = "Share of the distance"
        hint = "Each feature's part in the squared distance between two rows, before and after."
        self.shares = BarList(title)
        self.distance = Collapsible(title, label(hint, "hint", wrap=True), self.shares)

        self.nearest = [BarList(f"Nearest rows {when}", True) for when in ("before", "after")]
        self.near_summary, sides = NoteLabel(), hbox(spacing=18)
        for title, bars in zip(("Before", "After"), self.nearest, strict=True):
            bars.chosen.connect(self._show_neighbours)
            sides.addLayout(vbox(label(title, "section"), bars, spacing=2), 1)
        self.nearness = Collapsible("Nearest neighbours", self.near_summary, sides)

        sections = self.comparison, self.distance, self.nearness
        self.preview = self.step_button(lambda result: result.scaled.step)
        plots = self._before, self.before, label("After", "section"), self.after
        depth = vbox(*map(with_links, sections), spacing=0)
        results = *plots, self.figures, hbox(self.beyond, ...), depth
        self.arrange([self.form], results, self.preview)
        for section in sections:
            section.toggled.connect(self.refresh)
        display.cell_changed.connect(self._follow_row)

    def follow_table(self, table: Table) -> None:
        super().follow_table(table)
        self.others.offer(measured_features(self.columns))

    def column_computation(self, table: Table, column: Column) -> Callable[[], ScalingResult]:
        make = self.form.maker(columns=self.others.after(column))
        compare, share = self.comparison.is_open, self.distance.is_open
        row_id = self.display.cell.row if self.nearness.is_open else None
        if row_id is not None and not len(table.rows.positions([row_id])):
            row_id = None

        def work() -> ScalingResult:
            step = make()
            key = inputs(table, *step.columns), step
            return ScalingResult(
                self._scaled.get(key, partial(scaling.Scaled, table, step)),
                scaling.side_by_side(table, step) if compare else [],
                scaling.distance_shares(table, step) if share else [],
                row_id,
                [[], []] if row_id is None else scaling.nearest(table, step, row_id),
            )

        return work

    def draw(self, result: ScalingResult) -> None:
        scaled = result.scaled
        # A section that is unfolded, or another row, leaves the first plots as they are.
        self._plotted.get((scaled, colour("surface").name()), partial(self._draw_scaled, scaled))
        self._draw_compared(result.compared, len(scaled.step.columns))
        self.shares.show_bars([Bar.of_change(*each) for each in result.shares[:MAX_SHARES]], 1)
        self._draw_neighbours(result)

    def _draw_scaled(self, scaled: Scaled) -> None:
        count = len(scaled.step.columns)
        some = f", the first {MAX_PLOTTED} columns" * (count > MAX_PLOTTED)
        self._before.setText(f"Before{some or ', training rows' * self.is_split}")
        if count == 1:
            self._draw_one(scaled)
        else:
            self._draw_several(scaled)
        self.warnings.say(_squashed(*scaled.squashed) if scaled.squashed else "")
        self.beyond.setVisible(len(scaled.beyond) > 0)
        self.beyond.setText(f"{counted(len(scaled.beyond), 'test row')} past the training range")

    def _draw_one(self, scaled: Scaled) -> None:
        [learned] = scaled.learned.values()
        fitted = ", ".join(f"{name} {figure(value)}" for name, value in learned.items())
        self.summary.say(f"{'Fitted' if scaled.step.learns else 'Given'}: {fitted}")
        self.before.show_histogram(*scaled.bars_before, "muted")
        self.after.show_histogram(*scaled.bars_after, "accent")
        for plot in (self.before, self.after):
            plot.set_height(PLOT_HEIGHT)
        sides = scaled.before.first, scaled.after.first
        lines = [
            (s.capitalize(), *(tidy_figure(getattr(n, s), 4) for n in sides)) for s in _STATISTICS
        ]
        self.figures.show_lines([("", "Before", "After"), *lines])

    def _draw_several(self, scaled: Scaled) -> None:
        names = scaled.step.columns
        self.summary.say(f"Fitted for {len(names):,} columns")
        sides = (self.before, scaled.before, "muted"), (self.after, scaled.after, "accent")
        for plot, view, tone in sides:
            plot.set_height(BOX_PIXELS * len(view.boxes), is_fixed=True)
            show_boxes(plot, view.boxes, tone)
        lines = [(n, *map(figure, scaled.learned[n].values())) for n in names[: 5 * MAX_PLOTTED]]
        self.figures.show_lines([("", *map(str.capitalize, scaled.learned[names[0]])), *lines])

    def _draw_compared(self, views: list[View], columns: int) -> None:
        lines: list[tuple[str, ...]] = [("", "Lowest", "Median", "Highest")]
        if views:
            # The raw numbers, which would dwarf the rest, are in the first plot.
            show_box_groups(self.methods, {view.title: view.boxes for view in views[1:]})
        for view in views:
            low, middle, high = view.first.minimum, view.first.median, view.first.maximum
            lines.append((view.title, *(tidy_figure(x, 3) for x in (low, middle, high))))
        self.compared.show_lines(lines if views and columns == 1 else [])

    def _draw_neighbours(self, result: ScalingResult) -> None:
        before, after = ({id for id, _ in side} for side in result.neighbours)
        for bars, side in zip(self.nearest, result.neighbours, strict=True):
            bars.show_bars([Bar(f"Row {row_label(id)}", tidy_figure(far, 3)) for id, far in side])
        self.near_summary.say(
            "Select a row in the table to see the rows nearest to it."
            if result.row is None
            else f"Scaling keeps {len(before & after)} of the {len(before)} rows nearest to row "
            f"{row_label(result.row)}. Click one to see them all."
        )

    def _follow_row(self) -> None:
        if self.nearness.is_open:
            self.refresh()

    def _show_neighbours(self, _: object) -> None:
        if (result := self.result) and result.row is not None:
            ids = [result.row, *(id for side in result.neighbours for id, _ in side)]
            chosen = ChosenRows(f"Near row {row_label(result.row)}", np.array(ids))
            self.display.set_filter(chosen, CellRef(result.row, self.chooser.value()))

    def _show_beyond(self, result: ScalingResult) -> None:
        self.show_rows("Past the training range", result.scaled.beyond, self.column)


def _squashed(name: str, count: int, share: float) -> str:
    return (
        f"With {counted(count, 'far value')}, the rest of {name} is squashed into "
        f"{rough_percent(share)} of its range. Try robust scaling or a logarithm."
    )
