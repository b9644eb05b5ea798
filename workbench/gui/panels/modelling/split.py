"""Setting rows aside for testing, and writing the parts."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from workbench.analysis.modelling.straddling import straddling_duplicates, straddling_identifiers
from workbench.errors import WorkbenchError
from workbench.evaluation.refitting import table_after
from workbench.files.writing import WRITABLE_FORMATS, Written
from workbench.gui.display import Display
from workbench.gui.filters import ChosenRows
from workbench.gui.panels.live_panel import LivePanel
from workbench.gui.panels.modelling.controls import Remarks, StepControls, TargetChooser
from workbench.gui.panels.modelling.shares import Kinds, share_bar, share_lines
from workbench.gui.tools import panel
from workbench.gui.widgets.choosers import choose_destination, name_filter
from workbench.gui.widgets.figures import Figures
from workbench.gui.widgets.messages import Question
from workbench.gui.widgets.model_plots import BarsPlot, Legend
from workbench.gui.widgets.plain import button, frame, row, stack
from workbench.history.editing import split_entry, split_place
from workbench.history.history import History
from workbench.history.revision import Revision
from workbench.history.states import run_step
from workbench.project.modelling import part_paths
from workbench.project.project import Project
from workbench.steps.splitting import Split
from workbench.steps.step import Step
from workbench.table.arrays import Ints
from workbench.table.column import Column
from workbench.table.parts import FOLD_ID, is_test, target_column
from workbench.table.table import Table
from workbench.wording import counted, listed

MOST_FOLD_BARS = 10


@dataclass(frozen=True, eq=False)
class Parted:
    step: Split
    fold_count: int
    kinds: list[str]
    # How many rows of each kind are in each.
    parts: dict[str, Ints]
    folds: dict[str, Ints]
    # Row ids.
    duplicates: Ints
    shared_identifiers: dict[str, int]
    refitted: int


def _parted(history: History, revision: Revision, step: Split, target: Column | None) -> Parted:
    place = split_place(revision.entries)
    _, table = run_step(step, 0, table_after(history, revision, place))
    test, count = is_test(table), step.fold_count(len(table))
    kinds = Kinds.of(table.by_id.get(target.id) if target else None, len(table))
    folds = {}
    if FOLD_ID in table.by_id and count <= MOST_FOLD_BARS:
        numbers = table.by_id[FOLD_ID].numbers
        folds = {f"Fold {n}": kinds.counts(numbers == n) for n in range(1, count + 1)}
    return Parted(
        step,
        count,
        kinds.names,
        {"Train": kinds.counts(~test), "Test": kinds.counts(test)},
        folds,
        table.rows.ids[straddling_duplicates(table, test)],
        straddling_identifiers(table, test),
        sum(entry.is_on and entry.step.learns for entry in revision.entries[place:]),
    )


@panel("Split", "right", "call-split", 50, "Prepare")
class SplitPanel(LivePanel[Parted]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "the split", "call-split")
        self.target, self.controls = TargetChooser(self.document), StepControls(Split)
        self.controls.edited.connect(self.refresh)
        self._applied: Step | None = None
        self._target_name: str | None = None
        self.bars, self.fold_bars = BarsPlot("Class shares per part"), BarsPlot("Folds")
        self.legend, self.figures = Legend(), Figures()
        self.warnings, self.remarks = Remarks("warning"), Remarks()
        self.show_duplicates = button("Show the duplicates", self._show_duplicates, "link")
        self.preview = button("Preview in the table", self._preview)
        self.export_parts = button(
            "Export train and test…", partial(self._export, False), "primary"
        )
        self.export_folds = button("Export each fold…", partial(self._export, True))
        results = stack(
            *(self.bars, self.legend, self.warnings, row(self.show_duplicates, ...)),
            *(self.remarks, self.figures, self.fold_bars, ...),
        )
        buttons = stack(
            self.preview, self.export_parts, self.export_folds, margins=(12, 8), spacing=6
        )
        self.arrange(frame(stack(self.target, self.controls)), results, buttons)

    def follow_table(self, table: Table) -> None:
        self.target.follow(table)
        entry, target = split_entry(self.document.snapshot.revision.entries), target_column(table)
        step, name = entry.step if entry else None, target.name if target else None
        values = {}
        if step and step != self._applied:
            values = dict(step)
        elif not step and name != self._target_name:
            values = {"stratify": name}
        self._applied, self._target_name = step, name
        self.controls.follow(table, values, step.reads() if step else ())

    def computation(self, table: Table) -> Callable[[], Parted]:
        make, history = self.controls.maker(), self.document.project.history
        revision = self.document.snapshot.revision
        return lambda: _parted(history, revision, make(), target_column(table))

    def draw(self, parted: Parted) -> None:
        self.bars.show_bars([share_bar(*part) for part in parted.parts.items()], 1)
        self.fold_bars.show_bars([share_bar(*fold) for fold in parted.folds.items()], 1)
        self.legend.show_names(parted.kinds)
        self.figures.show_lines(share_lines(parted.kinds, parted.parts))
        self.warnings.say(*_warnings(parted))
        self.show_duplicates.setVisible(len(parted.duplicates) > 0)
        is_applied = parted.step == self._applied
        refit = (
            f"{counted(parted.refitted, 'step')} will learn afresh, from the training rows alone."
        )
        self.remarks.say(
            "" if parted.kinds else "Choose a target to see its shares in each part.",
            refit if parted.refitted and not is_applied else "",
        )
        self.preview.setText("Preview the change" if self._applied else "Preview in the table")
        self.preview.setVisible(not is_applied)
        self.export_parts.setVisible(is_applied)
        self.export_folds.setVisible(is_applied and parted.fold_count > 1)

    def _show_duplicates(self) -> None:
        if self.result:
            self.display.set_filter(ChosenRows("In both parts", self.result.duplicates))

    def _preview(self) -> None:
        make, entry = self.controls.maker(), split_entry(self.document.snapshot.revision.entries)
        if entry:
            self.document.start_preview(
                lambda p: p.preview_edit(entry, make()), "Changed the split"
            )
        else:
            self.document.start_preview(lambda project: project.preview(make()))

    def _export(self, each_fold: bool) -> None:
        folds = self.result.fold_count if each_fold and self.result else None
        proposed, kinds = self.document.beside(".csv"), name_filter("Tables", WRITABLE_FORMATS)
        try:
            first = part_paths(Path("NAME"), folds)[0].name
        except WorkbenchError as error:
            self.display.said.emit(str(error), "warning")
            return
        title = f"Name the files: NAME gives {first} and so on"
        choose_destination(self, title, kinds, proposed, partial(self._confirm, folds), False)

    def _confirm(self, folds: int | None, path: Path) -> None:
        write = Project.export_parts if folds is None else Project.export_folds
        start = partial(self.document.act, "Exporting", partial(write, path=path), self._tell)
        # Unlike Path.exists, this never raises.
        if there := [p.name for p in part_paths(path, folds) if os.path.exists(p)]:  # noqa: PTH110
            choices = {"Replace": start, "Keep them": None}
            Question(
                self, "Replace what is there?", f"This replaces {listed(there)}.", choices
            ).open()
        else:
            start()

    def _tell(self, written: list[Written]) -> None:
        notes = list(dict.fromkeys(note for each in written for note in each.notes))
        wrote = f"Wrote {listed(each.path.name for each in written)} in {written[0].path.parent}."
        self.display.said.emit(" ".join([wrote, *notes[:2]]), "warning" if notes else "good")


def _warnings(parted: Parted) -> list[str]:
    train, test = parted.parts.values()
    found = [
        f"The {name.lower()} part is empty." for name, n in parted.parts.items() if not n.sum()
    ]
    absent = [name for name, a, b in zip(parted.kinds, train, test, strict=False) if b and not a]
    if absent and not found:
        found.append(f"No training row has {listed(absent)}.")
    if shared := parted.shared_identifiers:
        name = next(iter(shared))
        found.append(
            f"Both parts share {counted(shared[name], 'value')} of {name}. Split by group to test "
            "on new ones."
        )
    if count := len(parted.duplicates):
        found.append(f"{count:,} rows equal a row of the other part, identifiers aside.")
    return found
