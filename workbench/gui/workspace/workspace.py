"""Everything that the window shows of one open project."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from workbench.engine.step import Step
from workbench.gui.grid.bars import PreviewBar, RowsBar
from workbench.gui.grid.grid import Grid
from workbench.gui.panels.step_form import StepPanel
from workbench.gui.review.inspector import Inspector
from workbench.gui.review.review import Review
from workbench.gui.state.display import Display
from workbench.gui.state.document import Document
from workbench.gui.widgets.builders import frame, vbox
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.workspace.docks import Docks
from workbench.gui.workspace.guide import Guide
from workbench.gui.workspace.table_tabs import TableTabs
from workbench.history.revision import Entry, Summary

# In a window narrower or lower than this, the panels share one side.
ROOMY_WIDTH, ROOMY_HEIGHT = 1150, 620


class Workspace(QMainWindow):
    # The user wants to change how the file is read.
    reading_requested = Signal()

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowFlags(Qt.WindowType.Widget)
        self.document = document
        document.setParent(self)
        self.display = display = Display(document)
        self.review = Review(display)
        self.grid = Grid(display)
        self.rows_bar = RowsBar(display, self.reading_requested.emit)
        self.preview_bar = PreviewBar(display, self.cancel_step, self.apply_step)
        self.inspector = Inspector(display, self.review, self.grid.edit_current)
        self.guide = Guide(self.review)
        cleaned = vbox(self.rows_bar, self.preview_bar, self.grid, self.inspector, spacing=0)
        self.tables = TableTabs(display, frame(cleaned))
        self.setCentralWidget(frame(vbox(self.guide, self.tables, spacing=0, grow=self.tables)))

        self.step: StepPanel | None = None
        self.docks = Docks(self, display)
        self.panels, self.tabs = self.docks.panels, self.docks.tabs
        self._is_small: bool | None = None
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

        document.preview_changed.connect(self._follow_preview)
        document.preview_applied.connect(self._close_step)
        document.changed.connect(self._close_step)
        display.step_requested.connect(lambda step: self.start_step(type(step), _values(step)))
        display.edit_requested.connect(self.edit_step)
        display.panel_requested.connect(self.reveal)
        self.tables.edit_requested.connect(self.edit_summary)

    def start_step(
        self,
        step: type[Step],
        values: Mapping[str, Any] | None = None,
        preset: Mapping[str, Any] | None = None,
    ) -> None:
        """Open a step's form, on the selected columns unless `values` are given."""
        self.cancel_step()
        if values is None:
            names = [name for name in self.grid.selected_columns() if name in self.document.table]
            field = step.model_fields.get("columns")
            values = {"columns": tuple(names)} if field and field.is_required() else {}
            values = {**values, **({"column": names[0]} if names else {}), **(preset or {})}
        self._open_form(StepPanel(self.document, step, values, shown_rows=self.display.shown_rows))

    def edit_step(self, entry: Entry) -> None:
        self.cancel_step()
        self._open_form(
            StepPanel(self.document, type(entry.step), _values(entry.step), editing=entry)
        )

    def edit_summary(self, summary: Summary) -> None:
        self.cancel_step()
        step = summary.step
        self._open_form(StepPanel(self.document, type(step), _values(step), summary=summary.name))

    def apply_step(self) -> None:
        if self.step:
            self.step.apply_step()
        else:
            self.document.apply_preview()

    def cancel_step(self) -> None:
        self._close_step()
        self.document.end_preview()

    def reveal(self, title: str) -> None:
        self.cancel_step()
        self.docks.reveal(title)

    def arrange(self, roomy_layout: QByteArray) -> None:
        """Place the docks and size the inspector. Call this once the workspace has its size."""
        self._is_small = self._has_small_window()
        self.docks.arrange(roomy_layout, self._is_small)
        self.inspector.set_small(self._is_small)

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._is_small not in (None, self._has_small_window()):
            self.arrange(self.docks.roomy_layout)

    def _has_small_window(self) -> bool:
        return self.window().width() < ROOMY_WIDTH or self.window().height() < ROOMY_HEIGHT

    def _open_form(self, form: StepPanel) -> None:
        self.step = form
        form.finished.connect(self.cancel_step)
        self.docks.show_form(form)
        form.setFocus()

    def _close_step(self) -> None:
        if step := self.step:
            self.step = None
            self.docks.remove_form(step)
            step.retire()
            self.grid.setFocus()

    def _follow_preview(self) -> None:
        preview = self.document.preview
        self.rows_bar.setVisible(preview is None)
        self.preview_bar.setVisible(preview is not None)
        # A preview needs the room, and no problem can be decided until it ends.
        self.inspector.setVisible(preview is None)
        # An open form has buttons of its own.
        self.preview_bar.show_buttons(preview is None or preview.owner is None)
        if preview and preview.owner is not self.step:
            self._close_step()
        if preview and preview.owner is None and not self.step:
            self.docks.enlarge(None)
            self.grid.setFocus()


def _values(step: Step) -> dict[str, Any]:
    # Without `iter`, a step with a parameter named `keys` would be taken for a mapping.
    return dict(iter(step))
