"""The form of the step being prepared. Every change to it is previewed in the grid."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from workbench.declarations import Input, marker
from workbench.engine.step import Step
from workbench.gui.dialogs.second_table import TableEditor
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.forms.form import Form
from workbench.gui.state.document import Document
from workbench.gui.state.jobs import PREVIEW
from workbench.gui.widgets.builders import (
    IconLabel,
    button,
    frame,
    hbox,
    label,
    named,
    scroll_area,
    styled,
    vbox,
)
from workbench.gui.widgets.constants import ENTER_KEYS
from workbench.gui.widgets.event_guard import guarded
from workbench.history.editing import preview_edit, table_before
from workbench.history.history import Draft
from workbench.history.revision import Entry
from workbench.history.summaries import keep_summary
from workbench.project.project import Project
from workbench.table.arrays import Ints
from workbench.table.table import Table
from workbench.wording import counted

TYPING_PAUSE_MS = 150


class StepPanel(QFrame):
    # The step was applied or given up.
    finished = Signal()

    def __init__(
        self,
        document: Document,
        step: type[Step],
        values: Mapping[str, Any],
        editing: Entry | None = None,
        shown_rows: Ints | None = None,
        summary: str = "",
    ) -> None:
        """With `editing`, the step takes that entry's place, and `form` exists only once the
        table before it has been worked out. `shown_rows` are the ids that a filter leaves.
        `summary` names the summary that the form changes."""
        super().__init__()
        self._document, self._step, self._editing = document, step, editing
        self._shown_rows, self._summary = shown_rows, summary
        self._is_touched = False
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._preview)
        self.status = label(wrap=True)
        self.notes = label("", "muted", wrap=True)
        self.apply = button("Apply", self.apply_step, "primary")
        self.apply.setEnabled(False)
        self.scope: ChoiceEditor | None = None
        self.name = named(QLineEdit(summary, placeholderText="Automatic"), "Name of the summary")
        self.keep = button("Keep beside the table", self._keep_beside, icon_name="table-plus")
        self.keep.setEnabled(False)
        beside = frame(vbox(hbox(label("Name", "muted"), self.name), self.keep, spacing=6))

        title = hbox(IconLabel(step.icon, "accent"), label(step.title, "heading", wrap=True))
        about = label(" ".join(step.about.split()), "muted", wrap=True)
        self._fields = vbox(spacing=12)
        self._body = vbox(
            vbox(title, about, spacing=4), self._fields, ..., spacing=12, margins=(14, 10)
        )
        scroller = scroll_area(self._body)
        buttons = hbox(..., button("Cancel", self.finished.emit), self.apply)
        footer = frame(vbox(self.status, self.notes, beside, buttons, margins=(14, 10)), "footer")
        if not step.summarises or editing:
            beside.hide()
        elif summary:
            self.keep.hide()
        else:
            self.apply.setText("Replace the table")
        self.setLayout(vbox(scroller, footer, spacing=0))
        self._say("")

        document.preview_changed.connect(self._show_outcome)
        if editing is None:
            self._show_form(values, document.table)
        else:
            before = partial(table_before, document.project.history, editing)
            show = partial(self._show_form, values)
            document.jobs.run("form", "Going back", before, show, self._refuse, self.finished.emit)

    def _show_form(self, values: Mapping[str, Any], table: Table) -> None:
        step, self._table = self._step, table
        choices = {column.name: step.refusal(column) for column in table.columns}
        if choices.get(values.get("column", "")):
            values = {name: value for name, value in values.items() if name != "column"}
        tables = {
            name: TableEditor(self._document, "form")
            for name, field in step.model_fields.items()
            if marker(field, Input) == Input("table")
        }
        for editor in tables.values():
            editor.loaded.connect(self._propose)
        values = {**step.proposed(table, values), **values}
        values = {name: value for name, value in values.items() if name in step.model_fields}
        # The table's first column would be a poor guess at which is meant.
        unchosen = {
            name: ChoiceEditor({None: "Choose…"} | {each: each for each in choices})
            for name, field in step.model_fields.items()
            if marker(field, Input) == Input("column") and field.is_required()
            if name != "column" and not values.get(name)
        }
        self.form = Form(step, choices, values, editors={**tables, **unchosen}, table=table)
        self.form.edited.connect(self._on_edit)
        if choices and all(choices.values()):
            self._fields.addWidget(
                label("No column of this table suits this step.", "bad", wrap=True)
            )
        self._fields.addWidget(self.form, 1)
        self._body.setStretchFactor(self._fields, 100 * self.form.fills_height)
        if scope := self._scope():
            self._fields.addWidget(scope)
        if self.form.editors:
            had_focus = self.hasFocus()
            self.setFocusProxy(next(iter(self.form.editors.values())))
            if had_focus:
                self.setFocus()
        self._preview()

    def _on_edit(self) -> None:
        self._is_touched = True
        # A click that comes before the preview waits for it.
        self.apply.setEnabled(True)
        self._pause.start()

    def _propose(self) -> None:
        for name, value in self._step.proposed(self._table, self.form.parameters()).items():
            self.form.editors[name].set_value(value)

    def _scope(self) -> QWidget | None:
        """Make a label or a choice that says which rows the step takes, if that is in doubt."""
        if rows := self.form.fixed.get("rows"):
            return label(f"Takes {counted(len(rows), 'chosen row')}.", "hint")
        if self._shown_rows is None:
            return None
        if not self._step.parameter_for("rows"):
            return label("Takes all rows, not only those shown.", "hint", wrap=True)
        shown = f"Only the {len(self._shown_rows):,} shown"
        self.scope = ChoiceEditor({False: "All rows", True: shown}, "Rows")
        self.scope.edited.connect(self._pause.start)
        return frame(vbox(label("Rows", "section"), self.scope, spacing=4))

    @property
    def is_waiting(self) -> bool:
        """Whether the form has changed, and the preview is waiting for a pause in the typing."""
        return self._pause.isActive()

    def apply_step(self) -> None:
        if self._summary:
            self._keep_beside()
            return
        if self.is_waiting:
            self._preview()
        self._document.apply_preview()

    def _keep_beside(self) -> None:
        make, name, replacing = self.form.maker(), self.name.text().strip(), self._summary
        self._document.act(
            "Summarising",
            lambda project: keep_summary(project.history, make(), name, replacing),
            self._document.summary_kept.emit,
        )

    def retire(self) -> None:
        self._pause.stop()
        for lane in ("form", PREVIEW):
            self._document.jobs.abandon(lane)
        self.deleteLater()

    @guarded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.apply_step()
        else:
            super().keyPressEvent(event)

    def _preview(self) -> None:
        self._pause.stop()
        make, editing, table = self.form.maker(), self._editing, self._table
        rows = self._shown_rows if self.scope and self.scope.value() else None

        def draft(project: Project) -> Draft:
            step = make()
            if rows is not None and (limited := step.limited_to(rows)):
                step = limited
            if editing is None:
                return project.preview(step)
            edit = preview_edit(project.history, editing, step)
            return replace(edit, notes=(*edit.notes, *step.notes(table)))

        title = f"Changed: {editing.step.describe()}" if editing else ""
        self._document.start_preview(draft, title, failed=self._refuse, owner=self)

    def _show_outcome(self) -> None:
        preview = self._document.preview
        self.apply.setEnabled(preview is not None and preview.changes_something)
        self.keep.setEnabled(preview is not None)
        if preview and self._step.summarises and not self._editing:
            self._say(preview.draft.table.describe_size(), notes=preview.draft.notes)
        elif preview:
            self._say(preview.outcome.capitalize(), notes=preview.draft.notes)
        else:
            self._say("")

    def _refuse(self, why: str) -> None:
        self.apply.setEnabled(False)
        self.keep.setEnabled(False)
        # A form that has only just opened is unfinished, not wrong.
        self._say(why, "bad" if self._is_touched or self._editing else "muted")

    def _say(self, status: str, look: str = "strong", notes: Sequence[str] = ()) -> None:
        styled(self.status, look).setText(status)
        self.notes.setText("\n".join(notes))
        self.notes.setVisible(bool(notes))
