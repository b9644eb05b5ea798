"""Choosing what to export, and where."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from workbench.evaluation.readiness import present_obstacles, unreadiness
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.state.document import Document
from workbench.gui.state.jobs import PREVIEW
from workbench.gui.theme import icon
from workbench.gui.widgets.builders import (
    ElidedLabel,
    LayoutPart,
    NoteLabel,
    button,
    check_box,
    frame,
    hbox,
    label,
    named,
    styled,
    tooltip,
    vbox,
)
from workbench.gui.widgets.file_dialogs import choose_destination, name_filter
from workbench.gui.widgets.messages import FormDialog, Question
from workbench.history.annotations import source_note
from workbench.io.writing import WRITABLE_FORMATS
from workbench.prepare.readiness.obstacles import Obstacle
from workbench.project.companions import COMPANIONS, companion_path, summary_paths, usual_companions
from workbench.project.exporter import Exported
from workbench.project.part_files import part_paths
from workbench.project.project import Project
from workbench.report.pdf import NO_BROWSER, find_browser
from workbench.table.arrays import Ints
from workbench.table.train_test import split_column
from workbench.wording import counted, listed

_AT_FIRST_SIGHT = ("report", "pdf", "ledger")
_WIDTH = 600
_JUDGING = "Judging readiness"


class ExportDialog(FormDialog):
    def __init__(
        self,
        document: Document,
        parent: QWidget,
        done: Callable[[Exported], object],
        shown_rows: Ints | None,
    ) -> None:
        """`shown_rows` are the ids that the filters leave, if there are any filters."""
        super().__init__(parent, "Export", _WIDTH)
        self._document, self._done, self._shown_rows = document, done, shown_rows
        revision = document.snapshot.revision
        self._is_private = revision.hides_values
        suffix = Path(document.project.source.name).suffix.lower()
        suffix = suffix if suffix in WRITABLE_FORMATS else ".csv"
        proposed = document.beside(f"_clean{suffix}")
        self._folder = proposed.absolute().parent
        self.path = named(QLineEdit(str(proposed)), "File")
        self.format = ChoiceEditor(
            {end: each.title for end, each in WRITABLE_FORMATS.items()}, "Format"
        )
        self.format.setFixedWidth(170)
        scopes = {False: f"All {counted(len(document.table), 'row')}"}
        if shown_rows is not None:
            scopes[True] = f"Only the {len(shown_rows):,} shown"
        self.scope, self._size = ChoiceEditor(scopes, "Rows"), label(look="muted", wrap=True)
        self.scope.setFixedWidth(220)
        usual = usual_companions(revision)
        self.ticks = {name: check_box(c.title, name in usual) for name, c in COMPANIONS.items()}
        self._names = {name: ElidedLabel(look="hint") for name in COMPANIONS}
        self._is_split = split_column(document.table) is not None
        self.parts = check_box("Train and test files", self._is_split)
        self._part_names, self.unready = ElidedLabel(look="hint"), NoteLabel("warning")
        self._note_at_first = " ".join(source_note(document.snapshot).split())
        self.note = named(QLineEdit(self._note_at_first), "Note on the source")
        self.note.setPlaceholderText("Who collected the data, when and how (optional)")
        self.no_values = check_box("Show no cell values in the report")
        self.guard = check_box("Keep spreadsheets from running cells as formulas", True)
        self.guard.setToolTip(tooltip("=SUM(A1) goes out as '=SUM(A1), and the ledger says so."))
        self.privacy = label(wrap=True)
        self.more = button("", self._show_more, "link")
        self.export = self.main_button("Export", self._confirm)
        if not find_browser():
            self.ticks["pdf"].setEnabled(False)
            self.ticks["pdf"].setToolTip(tooltip(NO_BROWSER))
        self._lay_out()
        self.path.textChanged.connect(self._follow_path)
        self.format.edited.connect(self._follow_format)
        self.scope.edited.connect(self._follow_scope)
        for tick in self.ticks.values():
            tick.toggled.connect(self._follow_ticks)
        self._follow_path()
        self._follow_ticks()
        self._show_more()
        self._follow_scope()
        judge = partial(present_obstacles, document.project.source, document.project.history)
        document.jobs.run(_JUDGING, _JUDGING, judge, self._show_obstacles)
        self.finished.connect(lambda: document.jobs.abandon(_JUDGING))

    def _show_obstacles(self, found: list[Obstacle]) -> None:
        if sentence := unreadiness(found):
            self.unready.say(sentence, "See Prepare > Ready for a model.")

    def _lay_out(self) -> None:
        def line(name: str) -> QLayout:
            return hbox(self.ticks[name], ..., self._names[name])

        heading = vbox(label("Export", "heading"), self._size, self.unready, spacing=4)
        preview = self._document.preview
        if (preview and preview.changes_something) or self._document.jobs.is_busy(PREVIEW):
            unapplied = "The change in the preview is not applied yet, so it will not be exported."
            heading.addWidget(label(unapplied, "warning", wrap=True))
        place = hbox(self.path, button("Browse…", self._browse))
        others = (line(name) for name in COMPANIONS if name not in _AT_FIRST_SIGHT)
        self._more = frame(vbox(*others, spacing=6))
        self._options = frame(
            vbox(label("Options", "section"), self.no_values, self.guard, spacing=6)
        )
        beside: tuple[LayoutPart, ...] = (*map(line, _AT_FIRST_SIGHT), self._more, self.privacy)
        if self._is_split:
            beside = (hbox(self.parts, ..., self._part_names), *beside)
        self._account = frame(
            vbox(
                vbox(label("Beside it", "section"), *beside, spacing=6),
                vbox(label("Note on the source, for the report", "section"), self.note),
                spacing=18,
            )
        )
        kind = hbox(self.format, self.scope, ...)
        self.scope.setHidden(self._shown_rows is None)
        parts = (
            heading,
            vbox(label("Cleaned table", "section"), place, kind),
            self._account,
            self._options,
        )
        self.arrange(parts, hbox(self.more, ..., button("Cancel", self.reject), self.export))

    @property
    def _table_path(self) -> Path | None:
        typed = Path(self.path.text().strip())
        # `~draft` is a name, which `expanduser` would take for the home of a user called draft.
        typed = typed.expanduser() if typed.parts[:1] == ("~",) else typed
        if not typed.name:
            return None
        # A window has no working folder that its user could know of.
        path = self._folder / typed
        return path if path.suffix else path.with_suffix(self.format.value())

    @property
    def _chosen(self) -> list[str]:
        ticked = [name for name, tick in self.ticks.items() if tick.isChecked()]
        return [] if self.scope.value() else ticked

    def _follow_scope(self) -> None:
        table, is_extract = self._document.table, self.scope.value()
        self._size.setText(
            "The rows go out in the order shown, with every column. They get no report or ledger."
            if is_extract
            else f"The whole table goes out, hidden columns too: {table.describe_size()}."
        )
        self._account.setHidden(is_extract)
        self.no_values.setHidden(is_extract)
        # An extract should not take the place of the whole table.
        old, new = ("_clean", "_extract")[:: 1 if is_extract else -1]
        if (path := self._table_path) and path.stem.endswith(old):
            self.path.setText(str(path.with_stem(path.stem.removesuffix(old) + new)))
        self._follow_ticks()

    def _show_more(self) -> None:
        """Open or close the further choices."""
        is_open = self.isVisible() and self._more.isHidden()
        self._more.setVisible(is_open)
        self._options.setVisible(is_open)
        self.more.setIcon(icon("chevron-up" if is_open else "chevron-down", "accent"))
        self._follow_ticks()

    def _follow_ticks(self) -> None:
        unseen = sum(name not in _AT_FIRST_SIGHT for name in self._chosen)
        more = "More options" if self.scope.value() else "More files and options"
        more += f" ({unseen} chosen)" * bool(unseen)
        self.more.setText(more if self._more.isHidden() else "Fewer options")
        is_telling = any(COMPANIONS[name].holds_source for name in self._chosen)
        styled(self.privacy, "warning" if is_telling else "hint").setText(
            "The ledger and the removed rows show the values that you hid. Share them with care."
            if is_telling
            else "The ledger is left out, because it would show the values that you hid."
        )
        self.privacy.setVisible(self._is_private)

    def _follow_path(self) -> None:
        path = self._table_path
        self.export.setEnabled(path is not None)
        self.format.set_value((path or Path()).suffix.lower())
        self.guard.setEnabled(self.format.value() in (".csv", ".tsv"))
        for name, shown in self._names.items():
            file = companion_path(path or Path("table"), name).name
            shown.setText(
                file if self.ticks[name].isEnabled() else "Needs Chrome, Chromium or Edge"
            )
            shown.setMaximumWidth(_WIDTH // 2 - 24)
        files = part_paths(path or Path("table"), self._document.table)
        self._part_names.setText(", ".join(file.name for file in files))
        self._part_names.setMaximumWidth(_WIDTH * 3 // 5)

    def _follow_format(self) -> None:
        if (path := self._table_path) and path.suffix.lower() != self.format.value():
            self.path.setText(str(path.with_suffix(self.format.value())))

    def _browse(self) -> None:
        def chosen(path: Path) -> None:
            self.path.setText(str(path))

        kinds = name_filter("Tables", WRITABLE_FORMATS)
        proposed = self._table_path or Path("table.csv")
        choose_destination(self, "Export", kinds, proposed, chosen, confirm=False)

    def _confirm(self) -> None:
        if (table := self._table_path) is None:
            return
        is_source = self._document.project.exporter.is_source(table)
        paths = [table, *(companion_path(table, name) for name in self._chosen)]
        if not self.scope.value():
            paths += summary_paths(table, self._document.snapshot.revision).values()
            paths += part_paths(table, self._document.table) if self.parts.isChecked() else []
        existing = [path.name for path in paths if os.path.exists(path)]  # noqa: PTH110 (never raises)
        # An extract is refused in the source's place, so there is nothing to ask.
        if not existing or (is_source and self.scope.value()):
            self._start(table, is_source)
            return
        title = "Replace the source file?" if is_source else "Replace what is there?"
        text = f"This replaces {listed(existing)}."
        if is_source:
            text += f" {table.name} is the file that you opened, and its old contents will be gone."
        choices = {"Replace": lambda: self._start(table, is_source), "Choose another name": None}
        Question(self, title, text, choices).open()

    def _start(self, table: Path, is_source: bool) -> None:
        chosen, exact = self._chosen, not self.guard.isChecked()
        values, note = not self.no_values.isChecked(), self.note.text()
        parts = self.parts.isChecked()
        rows = self._shown_rows if self.scope.value() else None

        def export(project: Project) -> Exported:
            if rows is not None:
                return project.exporter.export_rows(table, rows, exact)
            return project.export_all(table, chosen, exact, is_source, values, parts)

        if note != self._note_at_first:
            self._document.act("Keeping the note", lambda project: project.describe_source(note))
        self._document.act("Exporting", export, self._done)
        self.accept()
