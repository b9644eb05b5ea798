"""Columns before and after scaling, and what that does to the distances between rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.gui.display import Display, Place
from workbench.gui.filters import ChosenRows
from workbench.gui.panels.column_panel import ColumnPanel, is_measured_feature
from workbench.gui.panels.live_panel import Memo
from workbench.gui.panels.preparing import scaling_study
from workbench.gui.panels.preparing.scaling_study import COMPARED, MOST_PLOTTED, Scaled, View
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.box_plots import show_boxes
from workbench.gui.widgets.figures import Figures, rough_percent, tidy_figure
from workbench.gui.widgets.folds import Fold, MoreColumns, PanelForm
from workbench.gui.widgets.plain import button, frame, label, row, stack
from workbench.gui.widgets.plots import Plot
from workbench.steps.scaling import Scale
from workbench.table.column import Column
from workbench.table.new_rows import row_label
from workbench.table.parts import SPLIT_ID
from workbench.table.table import Table
from workbench.wording import counted, figure

MOST_SHARES = 12
_STATISTICS = ("minimum", "maximum", "mean", "deviation")


@dataclass(frozen=True)
class Picture:
    """What is folded away is empty."""

    scaled: Scaled
    compared: list[View]
    shares: list[tuple[str, float, float]]
    row: int | None
    neighbours: list[list[tuple[int, float]]]


@panel("Scaling", "right", "arrow-expand-horizontal", 10)
class ScalingPanel(ColumnPanel[Picture]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "scaling", "arrow-expand-horizontal")
        self._scaled: Memo[Scaled] = Memo()
        self.form = PanelForm(Scale, ("method", "low", "high", "divisor"))
        self.others = MoreColumns(self.document)
        self.before, self.after = Plot("Before scaling", 76), Plot("After scaling", 76)
        self.boxes = Plot("Before scaling", 60), Plot("After scaling", 60)
        self._before = label(look="section")
        self.fitted = label(look="strong", wrap=True)
        self.figures = Figures()
        self.warning = label(look="warning", wrap=True)
        self.beyond = button("", self._show_beyond, "link")
        plots = stack(self._before, self.before, self.boxes[0], spacing=0)
        for part in (label("After", "section"), self.after, self.boxes[1]):
            plots.addWidget(part)
        for plot in (self.before, self.after):
            plot.setMaximumHeight(160)
        folds = stack(self._side_by_side(), self._shares(), self._neighbours(), spacing=2)
        notes = (self.fitted, self.figures, self.warning, row(self.beyond, ...))
        results = stack(plots, *notes, folds, ..., spacing=6)
        results.setStretch(0, 20)
        self.preview = button("Preview in the table", self._preview)
        controls = frame(stack(self.form, self.others, spacing=4))
        self.arrange(controls, results, row(self.preview, margins=(12, 8)))
        for fold in (self.comparison, self.distance, self.nearness):
            fold.toggled.connect(self.refresh)
        self.form.edited.connect(self.refresh)
        self.others.edited.connect(self.refresh)
        display.place_changed.connect(self._follow_row)

    def _side_by_side(self) -> Fold:
        self.compared = Figures()
        self._strips = [
            (label(look="section"), Plot("One way to scale", 50)) for _ in range(len(COMPARED) + 1)
        ]
        strips = stack(*(part for strip in self._strips for part in strip), spacing=0)
        self.comparison = Fold("Methods side by side", self.compared, strips)
        return self.comparison

    def _shares(self) -> Fold:
        self.shares = BarList("Share of the distance", can_choose=False)
        hint = "Of the squared distance between two rows, over all features: before → after."
        self.distance = Fold("Share of the distance", self.shares, label(hint, "hint", wrap=True))
        return self.distance

    def _neighbours(self) -> Fold:
        self.nearest = BarList("Nearest rows before"), BarList("Nearest rows after")
        self.near_summary = label(look="hint", wrap=True)
        sides = row()
        for title, bars in zip(("Before", "After"), self.nearest, strict=True):
            bars.chosen.connect(self._show_neighbour)
            sides.addLayout(stack(label(title, "section"), bars, spacing=2), 1)
        self.nearness = Fold("Nearest neighbours", self.near_summary, sides)
        return self.nearness

    def follow_table(self, table: Table) -> None:
        super().follow_table(table)
        self.others.offer(c.name for c in self.on_offer(table) if is_measured_feature(c))

    def column_computation(self, table: Table, column: Column) -> Callable[[], Picture]:
        make = self.form.maker(columns=self.others.after(column.name))
        compare, share = self.comparison.is_open, self.distance.is_open
        row_id = self.display.place.row if self.nearness.is_open else None
        if row_id is not None and not len(table.rows.positions([row_id])):
            row_id = None

        def work() -> Picture:
            step, rows = make(), self.training_rows(table)
            return Picture(
                self._scaled.get((table, step), lambda: scaling_study.study(table, rows, step)),
                scaling_study.side_by_side(rows, step) if compare else [],
                scaling_study.distance_shares(rows, step) if share else [],
                row_id,
                [[], []] if row_id is None else scaling_study.nearest(table, rows, step, row_id),
            )

        return work

    def draw(self, picture: Picture) -> None:
        scaled, names = picture.scaled, picture.scaled.step.columns
        rows = ", training rows" * (SPLIT_ID in self.document.table.by_id)
        some = f", the first {MOST_PLOTTED} of {len(names):,} columns" * (len(names) > MOST_PLOTTED)
        self._before.setText(f"Before{some or rows}")
        for plot in (self.before, self.after):
            plot.setVisible(len(names) == 1)
        self.before.show_histogram(*scaled.bars_before, "faint")
        self.after.show_histogram(*scaled.bars_after, "accent")
        for plot, view in zip(self.boxes, (scaled.before, scaled.after), strict=True):
            plot.setVisible(len(names) > 1)
            _show_view(plot, view, "muted" if view is scaled.before else "accent")
        self._draw_figures(scaled)
        self.warning.setVisible(scaled.squashed is not None)
        if scaled.squashed:
            name, count, share = scaled.squashed
            self.warning.setText(
                f"With {counted(count, 'far value')}, the rest of {name} is squashed into "
                f"{rough_percent(share)} of its range. Try robust scaling or a logarithm."
            )
        self.beyond.setVisible(len(scaled.beyond) > 0)
        self.beyond.setText(f"{counted(len(scaled.beyond), 'test row')} past the training range")
        self._draw_depth(picture)

    def _draw_figures(self, scaled: Scaled) -> None:
        first, *others = scaled.step.columns
        if others:
            self.fitted.setText(f"Fitted for {len(others) + 1:,} columns")
            lines = [(n, *map(figure, f.values())) for n, f in scaled.learned.items()]
            self.figures.show_lines([("", *scaled.learned[first]), *lines[: 5 * MOST_PLOTTED]])
            return
        fitted = (f"{name} {figure(value)}" for name, value in scaled.learned[first].items())
        self.fitted.setText(f"Fitted: {', '.join(fitted)}")
        sides = scaled.before.first, scaled.after.first
        lines = [
            (s.capitalize(), *(tidy_figure(getattr(n, s)) for n in sides)) for s in _STATISTICS
        ]
        self.figures.show_lines([("", "Before", "After"), *lines])

    def _draw_depth(self, picture: Picture) -> None:
        is_one = len(picture.scaled.step.columns) == 1
        lines = [
            (
                v.title,
                *(tidy_figure(x, 3) for x in (v.first.minimum, v.first.median, v.first.maximum)),
            )
            for v in picture.compared
        ]
        self.compared.show_lines([("", "Lowest", "Median", "Highest"), *lines] if is_one else [])
        for (title, plot), view in zip(self._strips, picture.compared, strict=False):
            title.setText(view.title)
            _show_view(plot, view, "accent")
        self.shares.show_bars(
            [
                Bar(name, name, f"{rough_percent(was)} → {rough_percent(now)}", now, was=was)
                for name, was, now in picture.shares[:MOST_SHARES]
            ]
        )
        before, after = ({id for id, _ in side} for side in picture.neighbours)
        for bars, side in zip(self.nearest, picture.neighbours, strict=True):
            bars.show_bars(
                [Bar(id, f"Row {row_label(id)}", tidy_figure(far, 3)) for id, far in side]
            )
        self.near_summary.setText(
            "Select a row in the table to see the rows nearest to it."
            if picture.row is None
            else f"Scaling keeps {len(before & after)} of the {len(before)} rows nearest to row "
            f"{row_label(picture.row)}. Click one to see them all."
        )

    def _follow_row(self) -> None:
        if self.nearness.is_open:
            self.refresh()

    def _show_neighbour(self, _: object) -> None:
        if (picture := self.result) and picture.row is not None:
            ids = [picture.row, *(id for side in picture.neighbours for id, _ in side)]
            chosen = ChosenRows(f"Near row {row_label(picture.row)}", np.array(ids))
            self.display.set_filter(chosen, Place(picture.row, self.chooser.value()))

    def _show_beyond(self) -> None:
        if self.result:
            chosen = ChosenRows("Past the training range", self.result.scaled.beyond)
            self.display.set_filter(chosen, Place(None, self.chooser.value()))

    def _preview(self) -> None:
        self.with_result(lambda picture: self.document.preview_step(picture.scaled.step))


def _show_view(plot: Plot, view: View, tone: str) -> None:
    plot.setFixedHeight(16 * len(view.boxes) + 32)
    show_boxes(plot, view.boxes, tone)
