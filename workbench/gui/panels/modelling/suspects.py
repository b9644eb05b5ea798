"""Columns that give the target away, and labels that are probably wrong."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QLayout

from workbench.analysis.modelling.features import Examples, describe_sample
from workbench.analysis.modelling.suspects import (
    FOREST_ROWS,
    DoubtfulLabels,
    doubtful_labels,
    giveaways,
)
from workbench.analysis.modelling.targets import chosen_target
from workbench.gui.display import Display, Place
from workbench.gui.filters import ChosenRows
from workbench.gui.panels.live_panel import LivePanel
from workbench.gui.panels.modelling.controls import WORKING, Remarks, TargetChooser
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.model_plots import Bar, BarsPlot
from workbench.gui.widgets.plain import Part, button, label, row, stack
from workbench.steps.columns import DeleteColumns, SetMeaning
from workbench.steps.rows import DeleteRows
from workbench.table.new_rows import row_label
from workbench.table.parts import training
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

R = TypeVar("R")

MOST_LISTED = 200


class _SuspectsView(LivePanel[R]):
    def __init__(self, display: Display, name: str, sign: str) -> None:
        super().__init__(display, name, sign)
        self.target, self.remarks = TargetChooser(self.document), Remarks()
        self.summary = label(look="strong", wrap=True)

    def show_parts(self, buttons: QLayout, *results: Part) -> None:
        self.arrange(self.target, stack(self.summary, self.remarks, *results), buttons)

    def follow_table(self, table: Table) -> None:
        self.target.follow(table)


class GiveawaysView(_SuspectsView[tuple[dict[str, float], str]]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "giveaways", "eye-outline")
        self.bars = BarsPlot("Columns that give the target away")
        self.ignore = button("Ignore them…", lambda: self._offer(SetMeaning, role="ignored"))
        self.delete = button("Delete them…", lambda: self._offer(DeleteColumns))
        self.show_parts(row(self.ignore, self.delete, margins=(12, 8)), self.bars, ...)

    def computation(self, table: Table) -> Callable[[], tuple[dict[str, float], str]]:
        def work() -> tuple[dict[str, float], str]:
            train = training(table)
            examples = Examples.of(train, chosen_target(train), FOREST_ROWS)
            return giveaways(examples), describe_sample(len(examples.table), examples.available)

        self.show_nothing("Each feature is tried on its own.", WORKING)
        return work

    def draw(self, result: tuple[dict[str, float], str]) -> None:
        found, sample = result
        count = counted(len(found), "column") if found else "No column"
        self.summary.setText(
            f"{count} may give the target away." if found else f"{count} gives the target away."
        )
        self.remarks.say(
            "A column that alone predicts the target almost perfectly is often filled in only once "
            "the outcome is known, and will not be there when a model needs it.",
            sample,
        )
        best = sorted(found, key=lambda name: -found[name])[:30]
        self.bars.show_bars(
            [Bar(n, [(found[n], "warning", 0.85)], f"{found[n]:.3f}") for n in best], 1
        )
        for each in (self.ignore, self.delete):
            each.setEnabled(bool(found))

    def _offer(self, step: type[SetMeaning | DeleteColumns], **more: str) -> None:
        if self.result:
            self.display.step_wanted.emit(
                step.from_parameters({"columns": [*self.result[0]], **more})
            )


class LabelsView(_SuspectsView[DoubtfulLabels]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "doubtful labels", "tag-search-outline")
        self.list = ItemList("Doubtful labels")
        self.list.chosen.connect(
            lambda id: self.display.go_to(Place(id, self.target.editor.value()))
        )
        self.show_rows = button("Show the rows", self._show_rows)
        self.delete = button("Delete them…", self._delete)
        self.show_parts(row(self.show_rows, self.delete, margins=(12, 8)), self.list)

    def computation(self, table: Table) -> Callable[[], DoubtfulLabels]:
        self.show_nothing("Each label is compared with those of similar rows.", WORKING)
        return lambda: doubtful_labels(training(table), chosen_target(table))

    def draw(self, doubts: DoubtfulLabels) -> None:
        count, unjudged = len(doubts.ids), listed(map(quoted, doubts.unjudged), joiner="or")
        self.summary.setText(f"{count:,} of {doubts.rows_checked:,} training labels look wrong.")
        self.remarks.say(
            "Rows like these nearly all have another label. Check them before you change any: a "
            "rare case is no error."
            if count
            else "Each was judged by a forest that did not learn from it.",
            f"The features say too little to judge the label {unjudged}." * bool(unjudged),
            f"The surest {MOST_LISTED} are listed." * (count > MOST_LISTED),
            f"The judge learned from a sample of {doubts.rows_learned_from:,} rows."
            * (doubts.rows_learned_from < doubts.rows_checked),
        )
        ids = doubts.ids[:MOST_LISTED].tolist()
        lines = zip(ids, doubts.given, doubts.suggested, doubts.confidence, strict=False)
        self.list.show_items(
            [
                Item(
                    id,
                    f"Row {row_label(id)}",
                    f"Says {given}, looks like {other}",
                    "tag-outline",
                    figure=f"{sure:.0%}",
                )
                for id, given, other, sure in lines
            ]
        )
        for each in (self.show_rows, self.delete):
            each.setEnabled(count > 0)

    def _show_rows(self) -> None:
        if self.result:
            self.display.set_filter(ChosenRows("Doubtful labels", self.result.ids))

    def _delete(self) -> None:
        if self.result:
            self.document.preview_step(DeleteRows(rows=self.result.ids.tolist()))
