"""Setting rows aside for testing, and writing the parts."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from workbench.declarations import Input
from workbench.engine.splitting_step import as_split
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.evaluation.split_preview import SplitPreview, preview_split
from workbench.gui.features.base.live_panel import PREVIEW
from workbench.gui.features.base.panel_form import PanelForm
from workbench.gui.features.base.target_panel import TargetPanel
from workbench.gui.forms.value_editors import Suggestions, ValueEditor
from workbench.gui.state.display import Display
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import BarList, ShareBars, share_bar
from workbench.gui.widgets.builders import button, hbox
from workbench.gui.widgets.file_dialogs import choose_destination, confirm_replacing, name_filter
from workbench.history.editing import preview_edit, split_entry
from workbench.io.writing import WRITABLE_FORMATS, Written
from workbench.prepare.splitting.split import Split
from workbench.project.companions import companion_path, usual_companions
from workbench.project.part_files import fold_ledger_path, part_paths, whole_path
from workbench.project.project import Project
from workbench.table.table import Table
from workbench.table.train_test import target_column
from workbench.wording import counted, listed


@panel("Target and split", "right", "call-split", 0, "Prepare")
class SplitPanel(TargetPanel[SplitPreview]):
    job_title, icon_name = "Trying the split", Split.icon
    about = "Set rows aside to test a model on. Later steps learn from the other rows alone."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self._values = Suggestions(None, Input("value"))
        lines = "method test_share", "column", "test_value", "folds fold", "stratify"
        self.form = PanelForm(Split, *lines, editors={"test_value": ValueEditor(self._values)})
        self._applied: Step | None = None
        self._target_name: str | None = None
        self.shares, self.folds = ShareBars(), BarList("Folds")
        self.duplicates = self.result_button(
            "Show the duplicates",
            lambda found: self.show_rows("In both parts", found.duplicates),
            "link",
        )
        self.preview = self.result_button(PREVIEW, self._preview)
        self.export_parts = button("Export train and test…", partial(self._export, False))
        self.export_folds = button("Export each fold…", partial(self._export, True))
        results = hbox(self.duplicates, ...), self.shares, self.remarks, self.folds
        self.arrange([self.form], results, self.preview, self.export_parts, self.export_folds)

    def follow_table(self, table: Table) -> None:
        super().follow_table(table)
        entry, target = split_entry(self.document.snapshot.revision.entries), target_column(table)
        step, name = as_split(entry.step) if entry else None, target.name if target else None
        key = step.key_name if step else None
        self._values.use(table)
        self.form.offer_columns(table, also=[key] if key else ())
        if step and step != self._applied:
            self.form.set_values(
                **{name: value for name, value in step if name in self.form.editors}
            )
        elif not step and name != self._target_name:
            self.form.set_values(stratify=name)
        self._applied, self._target_name = step, name

    def computation(self, table: Table) -> Callable[[], SplitPreview]:
        make, history = self.form.maker(), self.document.project.history
        revision = self.document.snapshot.revision
        return lambda: preview_split(history, revision, make(), target_column(table))

    def draw(self, found: SplitPreview) -> None:
        is_applied, (train, test) = found.step == self._applied, found.parts.values()
        sizes = f"{train.sum():,} to train on, {test.sum():,} to test"
        self.summary.say(f"Split: {sizes}" if is_applied else sizes)
        self.shares.show_parts(found.kinds, found.parts)
        self.folds.show_bars([share_bar(*fold, found.kinds) for fold in found.folds.items()])
        self.warnings.say(*_warnings(found))
        self.duplicates.setVisible(len(found.duplicates) > 0)
        refit = f"{counted(found.refitted, 'step')} will learn afresh, from training rows alone."
        self.remarks.say(
            "" if found.kinds else "Choose a target to see its shares in each part.",
            refit if found.refitted and not is_applied else "",
        )
        self.preview.setVisible(not is_applied)
        self.export_parts.setVisible(is_applied)
        self.export_folds.setVisible(is_applied and found.fold_count > 1)

    def _preview(self, found: SplitPreview) -> None:
        if entry := split_entry(self.document.snapshot.revision.entries):
            self.document.start_preview(
                lambda project: preview_edit(project.history, entry, found.step),
                "Changed the split",
            )
        else:
            # The history works out again which steps make its column.
            self.document.preview_step(found.step.changed(after=None))

    def _export(self, each_fold: bool) -> None:
        folds = self.result.fold_count if each_fold and self.result else None
        proposed, kinds = self.document.beside(".csv"), name_filter("Tables", WRITABLE_FORMATS)
        try:
            first = part_paths(Path("NAME"), self.document.snapshot.table, folds)[0].name
        except WorkbenchError as error:
            self.display.said.emit(str(error), "warning")
            return
        title = f"Name the files: NAME gives {first} and so on"
        choose_destination(self, title, kinds, proposed, partial(self._confirm, folds), False)

    def _confirm(self, folds: int | None, path: Path) -> None:
        write = Project.export_parts if folds is None else Project.export_folds
        beside = usual_companions(self.document.snapshot.revision)
        whole = whole_path(path, folds is not None)
        work, tell = partial(write, path=path, companions=beside), partial(self._tell, whole)
        start = partial(self.document.act, "Exporting", work, tell)
        paths = part_paths(path, self.document.snapshot.table, folds)
        paths += [companion_path(whole, name) for name in beside]
        paths += [fold_ledger_path(path, n + 1) for n in range(folds or 0) if "ledger" in beside]
        # Unlike Path.exists, this never raises.
        if there := [p.name for p in paths if os.path.exists(p)]:  # noqa: PTH110
            confirm_replacing(self, listed(there), start, "Keep them")
        else:
            start()

    def _tell(self, path: Path, written: list[Written]) -> None:
        notes = list(dict.fromkeys(note for each in written for note in each.notes))
        wrote = f"Wrote {listed(each.path.name for each in written)} in {written[0].path.parent}."
        wrote += f" {companion_path(path, 'report').name} has their hashes."
        self.display.said.emit(" ".join([wrote, *notes[:2]]), "warning" if notes else "good")


def _warnings(found: SplitPreview) -> list[str]:
    train, test = found.parts.values()
    warnings = [
        f"The {name.lower()} part is empty." for name, n in found.parts.items() if not n.sum()
    ]
    absent = [name for name, a, b in zip(found.kinds, train, test, strict=False) if b and not a]
    if absent and not warnings:
        warnings.append(f"No training row has {listed(absent)}.")
    if shared := found.shared_identifiers:
        name = next(iter(shared))
        warnings.append(
            f"Both parts share {counted(shared[name], 'value')} of {name}. Split by group to test "
            "on new ones."
        )
    if count := len(found.duplicates):
        warnings.append(f"{count:,} rows equal a row of the other part, identifiers aside.")
    return warnings
