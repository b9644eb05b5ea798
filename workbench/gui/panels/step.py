"""The form of the step being prepared. Every change to it is previewed in the grid."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from workbench.gui.document import Document
from workbench.gui.widgets.form import Form
from workbench.gui.widgets.plain import Sign, button, frame, label, row, stack, styled
from workbench.steps.step import Step
from workbench.wording import counted

TYPING_PAUSE_MS = 150


class StepPanel(QFrame):
    # The step was applied or given up.
    finished = Signal()

    def __init__(self, document: Document, step: type[Step], values: Mapping[str, Any]) -> None:
        super().__init__()
        self._document = document
        choices = {column.name: step.refusal(column) for column in document.table.columns}
        self.form = Form(step, choices, values)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._preview)
        self.form.edited.connect(self._pause.start)
        self.status = label(wrap=True)
        self.apply = button("Apply", self.apply_step, "primary")

        title = row(Sign(step.icon, "accent"), label(step.title, "heading"), ...)
        intro = stack(title, label(step.__doc__ or "", "muted", wrap=True), spacing=4)
        rows = self.form.fixed.get("rows")
        scope = label(f"Takes {counted(len(rows), 'chosen row') if rows else 'all rows'}.", "hint")
        body = frame(stack(intro, self.form, scope, ..., spacing=12, margins=(14, 10)), "panel")
        scroller = styled(QScrollArea(widgetResizable=True), "panel")
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(body)
        buttons = row(..., button("Cancel", self.finished.emit), self.apply)
        footer = frame(stack(self.status, buttons, margins=(14, 10)), "footer")
        self.setLayout(stack(scroller, footer, spacing=0))
        if self.form.editors:
            self.setFocusProxy(next(iter(self.form.editors.values())))

        document.preview_changed.connect(self._show_outcome)
        self._preview()

    @property
    def is_waiting(self) -> bool:
        """The form has changed, and the preview will follow once the typing pauses."""
        return self._pause.isActive()

    def apply_step(self) -> None:
        if self.is_waiting:
            self._preview()
        self._document.apply_preview()

    def retire(self) -> None:
        self._pause.stop()
        self._document.jobs.abandon("preview")
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.apply_step()
        else:
            super().keyPressEvent(event)

    def _preview(self) -> None:
        self._pause.stop()
        make = self.form.maker()
        self._document.start_preview(lambda p: p.preview(make()), failed=self._refuse, owner=self)

    def _show_outcome(self) -> None:
        preview = self._document.preview
        self.apply.setEnabled(preview is not None and preview.changes_something)
        styled(self.status, "strong").setText(
            "\n".join([preview.outcome.capitalize(), *preview.draft.notes]) if preview else ""
        )

    def _refuse(self, why: str) -> None:
        self.apply.setEnabled(False)
        styled(self.status, "bad").setText(why)
