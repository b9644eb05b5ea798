"""Columns that give the target away, and labels that are probably wrong."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from workbench.compute.training_rows import training_rows
from workbench.gui.features.base.target_panel import TargetPanel
from workbench.gui.state.display import CellRef, Display
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.builders import hbox
from workbench.prepare.selection.leaks_and_labels import DoubtfulLabels, doubtful_labels
from workbench.prepare.selection.preview import Leaks
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.transform.columns import DeleteColumns, SetMeaning
from workbench.transform.rows import DeleteRows
from workbench.wording import counted, listed, quoted

MOST_LISTED = 200


class LeaksPanel(TargetPanel[Leaks]):
    job_title, icon_name = "Looking for leaks", "eye-outline"
    about = "Find columns that give the target away."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.scores = BarList("Columns that give the target away")
        self.ignore = self.step_button(
            lambda found: SetMeaning(columns=tuple(found.scores), role="ignored"), "Ignore them"
        )
        self.delete = self.step_button(
            lambda found: DeleteColumns(columns=tuple(found.scores)), "Delete them"
        )
        self.arrange([], [self.scores, self.remarks], hbox(self.ignore, self.delete, spacing=6))

    def computation(self, table: Table) -> Callable[[], Leaks]:
        self.needed_target(table)
        return partial(Leaks, table)

    def draw(self, found: Leaks) -> None:
        count = len(found.scores)
        some = f"{counted(count, 'column')} may give" if count else "No column gives"
        self.summary.say(f"{some} the target away")
        bars = [Bar(name, f"{s:.3f}", [(s, "warning")]) for name, s in found.scores.items()]
        self.scores.show_bars(bars[:MOST_LISTED], 1)
        self.remarks.say(
            "A column that alone predicts the target almost perfectly is often filled in only once "
            "the outcome is known, and will not be there when a model needs it.",
            found.sample,
        )
        for each in (self.ignore, self.delete):
            each.setEnabled(count > 0)


class LabelsPanel(TargetPanel[DoubtfulLabels]):
    job_title, icon_name = "Checking the labels", "tag-search-outline"
    about = "Find rows whose class differs from that of nearly all similar rows."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.doubts = BarList("Doubtful labels", can_choose=True)
        self.doubts.chosen.connect(lambda id: self.display.go_to(CellRef(id, self.target.value())))
        self.rows = self.result_button(
            "Show the rows", lambda found: self.show_rows("Doubtful labels", found.ids)
        )
        self.delete = self.step_button(
            lambda found: DeleteRows(rows=found.ids.tolist()), "Delete them"
        )
        self.arrange([], [self.remarks, self.doubts], hbox(self.rows, self.delete, spacing=6))

    def computation(self, table: Table) -> Callable[[], DoubtfulLabels]:
        name = self.needed_target(table).name
        return lambda: doubtful_labels(rows := training_rows(table), rows[name])

    def draw(self, found: DoubtfulLabels) -> None:
        count, unjudged = len(found.ids), listed(map(quoted, found.unjudged), joiner="or")
        labels = counted(found.rows_checked, "training label" if self.is_split else "label")
        self.summary.say(f"{count:,} of {labels} look{'s' * (count == 1)} wrong")
        self.warnings.say(f"The features say too little to judge {unjudged}." * bool(unjudged))
        self.remarks.say(
            "Rows like these nearly all have another label. Check them before you change any: a "
            "rare case is no error."
            if count
            else "Each was judged by a random forest that did not learn from it.",
            f"The surest {MOST_LISTED} are listed." * (count > MOST_LISTED),
            f"The judge learned from a sample of {found.rows_learned_from:,} rows."
            * (found.rows_learned_from < found.rows_checked),
        )
        ids = found.ids[:MOST_LISTED].tolist()
        lines = zip(ids, found.given, found.suggested, found.confidence, strict=False)
        bars = [
            Bar(f"Row {row_label(id)}: {given}, looks like {other}", f"{sure:.0%}", key=id)
            for id, given, other, sure in lines
        ]
        self.doubts.show_bars(bars)
        for each in (self.rows, self.delete):
            each.setEnabled(count > 0)
