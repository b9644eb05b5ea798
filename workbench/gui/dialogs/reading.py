"""Changing how a file is read, with a live preview."""

from collections.abc import Callable
from functools import cache

from PySide6.QtWidgets import QWidget

from workbench.gui.forms.checklist import ChecklistEditor
from workbench.gui.forms.editors import ChoiceEditor, Editor, SuggestingEditor, TextEditor
from workbench.gui.forms.form import Form
from workbench.gui.grid.view import SheetView
from workbench.gui.state.jobs import JobRunner
from workbench.gui.state.problems import Problems
from workbench.gui.state.sheet import Sheet
from workbench.gui.widgets.builders import (
    button,
    clear_layout,
    frame,
    hbox,
    label,
    scroll_area,
    styled,
    vbox,
)
from workbench.gui.widgets.messages import Dialog
from workbench.io.options import ALL_TABLES, SEPARATOR_NAMES, ReadOptions
from workbench.io.reader_registry import applicable_options
from workbench.io.reading import read_data
from workbench.io.source import Source

PREVIEW_ROWS = 100
COMMON_ENCODINGS = (
    *("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("iso-8859-15", "mac-roman", "cp850", "cp932", "gb18030", "big5", "cp949"),
)


class ReadingDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        jobs: JobRunner,
        name: str,
        load: Callable[[], bytes],
        source: Source | None,
        chosen: Callable[[ReadOptions], object],
        warning: str = "",
    ) -> None:
        """`source` is how the file reads now; None if it would not read at all."""
        super().__init__(parent, f"How to read {name}", 940)
        self._jobs, self._name, self._load, self._chosen = jobs, name, cache(load), chosen
        self._options: ReadOptions | None = None
        applicable = (
            applicable_options(source)
            if source
            else set(ReadOptions.model_fields) - {"sheets", "query"}
        )
        hidden = set(ReadOptions.model_fields) - set(applicable)
        values = dict(source.asked) if source else {}
        if separator := values.get("separator"):
            values["separator"] = SEPARATOR_NAMES.get(separator, separator)
        if starts := values.get("column_starts"):
            values["column_starts"] = ", ".join(map(str, starts))
        editors = _editors(source)
        self._tables = editors.get("table")
        self._part = source and (source.resolved.member, source.resolved.sheets)
        self.form = Form(ReadOptions, {}, values, hidden, editors, hints=False)
        self.form.edited.connect(self._preview)
        self.grid: SheetView | None = None
        self._holder = vbox(margins=(1, 1))
        card = frame(self._holder, "field")
        self.account, self.doubts = label(look="muted", wrap=True), label(look="warning", wrap=True)
        self.read = self.main_button("Read it this way", self._accept)

        preview = vbox(card, self.account, self.doubts, grow=card)
        options = styled(scroll_area(vbox(self.form, ..., margins=(12, 10))), "field")
        options.setFixedWidth(250)
        body = hbox(options, preview, spacing=14, grow=preview)
        buttons = hbox(label(warning, "hint"), ..., button("Cancel", self.reject), self.read)
        heading = label(self.windowTitle(), "heading", wrap=True)
        self.setLayout(vbox(heading, body, buttons, spacing=14, margins=(22, 20)))
        self.prefer_size(940, 560)
        self.finished.connect(lambda: jobs.abandon("reading"))
        self._preview()

    def _preview(self) -> None:
        make, load, name = self.form.maker(), self._load, self._name
        self.read.setEnabled(False)

        def read() -> Source:
            return read_data(load(), name, make(), PREVIEW_ROWS)

        self._jobs.run("reading", "Reading", read, self._show, self._refuse)

    def _show(self, source: Source) -> None:
        self._options = source.asked
        # A preview may end above a sheet's later tables, so it says little of the same sheet.
        part = source.resolved.member, source.resolved.sheets
        if isinstance(self._tables, ChoiceEditor) and (source.tables or part != self._part):
            self._tables.set_choices(_table_choices(source))
        self._part = part
        clear_layout(self._holder)
        self.grid = SheetView(Sheet.of_table(Problems(source.table, [])))
        self._holder.addWidget(self.grid)
        styled(self.account, "muted").setText("Read as " + ", ".join(source.account))
        self.doubts.setText("\n".join(source.doubts))
        self.doubts.setVisible(bool(source.doubts))
        self.read.setEnabled(True)

    def _refuse(self, why: str) -> None:
        clear_layout(self._holder)
        self.grid = None
        styled(self.account, "bad").setText(why)
        self.doubts.hide()

    def _accept(self) -> None:
        self.accept()
        if self._options:
            self._chosen(self._options)


def _editors(source: Source | None) -> dict[str, Editor]:
    editors: dict[str, Editor] = {
        "header_row": TextEditor("Automatic"),
        "header_rows": TextEditor("Automatic"),
        "column_starts": TextEditor("Automatic"),
        "encoding": SuggestingEditor(COMMON_ENCODINGS, "Automatic"),
        "separator": SuggestingEditor(SEPARATOR_NAMES.values(), "Automatic"),
    }
    if source:
        editors["sheets"] = ChecklistEditor(dict.fromkeys(source.sheets))
        editors["member"] = ChoiceEditor({None: "Automatic"} | {m: m for m in source.members})
    if source and source.resolved.header is not None:
        editors["table"] = ChoiceEditor(_table_choices(source))
    return editors


def _table_choices(source: Source) -> dict[str | None, str]:
    choices: dict[str | None, str] = {None: "Automatic"}
    choices |= {str(number): label for number, label in enumerate(source.tables, start=1)}
    if source.tables or source.asked.table:
        choices[ALL_TABLES] = "All as one"
    if source.asked.table:
        choices.setdefault(source.asked.table, source.asked.table)
    return choices
