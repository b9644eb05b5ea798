"""Choosing what to export, and where."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.files.writing import WRITABLE_FORMATS, Written
from workbench.gui.document import Document
from workbench.gui.widgets.choosers import choose_destination, name_filter
from workbench.gui.widgets.editors import ChoiceEditor
from workbench.gui.widgets.messages import Dialog, Question
from workbench.gui.widgets.plain import OneLine, button, label, named, row, stack, tick_box, tooltip
from workbench.project.project import Project
from workbench.wording import listed

# Each companion's description, the end of its name, and whether it is ticked at first.
_COMPANIONS = {
    "report": ("Report of what was done", ".report.html", True),
    "ledger": ("Ledger of every change", ".ledger.csv", True),
    "findings": ("Problems left open", ".problems.csv", False),
    "recipe": ("Recipe, to replay the steps", ".recipe.json", False),
}


@dataclass(frozen=True)
class Export:
    table: Path
    companions: dict[str, Path]
    exact: bool
    replace_source: bool

    @property
    def paths(self) -> list[Path]:
        return [self.table, *self.companions.values()]

    def write(self, project: Project) -> Written:
        writers: dict[str, Callable[[Path], None]] = {
            "report": project.report,
            "ledger": lambda path: project.export_ledger(path, self.exact),
            "findings": project.export_findings,
            "recipe": project.save_recipe,
        }
        share = 1 / len(self.paths)
        with progress.part(0, share):
            written = project.export(self.table, self.exact, self.replace_source)
        for done, (name, path) in enumerate(self.companions.items(), start=1):
            try:
                with progress.part(done * share, (done + 1) * share):
                    writers[name](path)
            except WorkbenchError as error:
                raise WorkbenchError(f"Wrote {self.table.name}, but no more. {error}") from error
        return written


class ExportDialog(Dialog):
    def __init__(
        self, document: Document, parent: QWidget, done: Callable[[Export, Written], object]
    ) -> None:
        super().__init__(parent, "Export", 560)
        self._document, self._done = document, done
        suffix = Path(document.project.source.name).suffix.lower()
        suffix = suffix if suffix in WRITABLE_FORMATS else ".csv"
        self.path = named(QLineEdit(str(document.beside(f"_clean{suffix}"))), "File")
        self.format = ChoiceEditor(WRITABLE_FORMATS)
        self.format.box.setAccessibleName("Format")
        self.format.setFixedWidth(170)
        self.ticks = {name: tick_box(text, on) for name, (text, _, on) in _COMPANIONS.items()}
        self._names = {name: OneLine(look="hint") for name in _COMPANIONS}
        self.guard = tick_box("Keep spreadsheets from running cells as formulas", True)
        self.guard.setToolTip(tooltip("=SUM(A1) goes out as '=SUM(A1), and the ledger says so."))
        self.export = self.main_button("Export", self._confirm)

        size = f"All of the table goes out, whatever is filtered: {document.table.describe_size()}."
        place = row(self.path, button("Browse…", self._browse))
        lines = (row(self.ticks[name], ..., self._names[name]) for name in _COMPANIONS)
        self.setLayout(
            stack(
                stack(label("Export", "heading"), label(size, "muted", wrap=True), spacing=4),
                stack(label("Cleaned table", "section"), place, row(self.format, self.guard, ...)),
                stack(label("Beside it", "section"), *lines),
                row(..., button("Cancel", self.reject), self.export),
                spacing=18,
                margins=(22, 20),
            )
        )
        self.path.textChanged.connect(self._follow_path)
        self.format.edited.connect(self._follow_format)
        self._follow_path()

    @property
    def _table_path(self) -> Path | None:
        path = Path(self.path.text().strip()).expanduser() if self.path.text().strip() else None
        if path is None or not path.name:
            return None
        return path if path.suffix else path.with_suffix(self.format.value())

    def _companion(self, name: str) -> Path:
        path = self._table_path or Path("table")
        return path.with_name(path.stem + _COMPANIONS[name][1])

    def _follow_path(self) -> None:
        self.export.setEnabled(self._table_path is not None)
        self.format.set_value((self._table_path or Path()).suffix.lower())
        self.guard.setVisible(self.format.value() in (".csv", ".tsv"))
        for name, shown in self._names.items():
            shown.setText(self._companion(name).name)

    def _follow_format(self) -> None:
        if (path := self._table_path) and path.suffix.lower() != self.format.value():
            self.path.setText(str(path.with_suffix(self.format.value())))

    def _browse(self) -> None:
        kinds, proposed = (
            name_filter("Tables", WRITABLE_FORMATS),
            self._table_path or Path("table.csv"),
        )
        choose_destination(
            self, "Export", kinds, proposed, lambda p: self.path.setText(str(p)), False
        )

    def _confirm(self) -> None:
        if (table := self._table_path) is None:
            return
        companions = {n: self._companion(n) for n, tick in self.ticks.items() if tick.isChecked()}
        is_source = self._document.project.is_source(table)
        export = Export(table, companions, not self.guard.isChecked(), is_source)
        existing = [path.name for path in export.paths if os.path.exists(path)]  # noqa: PTH110 (never raises)
        if not existing:
            self._start(export)
            return
        title = "Replace the source file?" if is_source else "Replace what is there?"
        text = f"This replaces {listed(existing)}."
        if is_source:
            text += f" {table.name} is the file that you opened, and its old contents will be gone."
        choices = {"Replace": lambda: self._start(export), "Choose another name": None}
        Question(self, title, text, choices).open()

    def _start(self, export: Export) -> None:
        done = self._done
        self._document.act("Exporting", export.write, lambda written: done(export, written))
        self.accept()
