"""Making a column by typing what a few of its rows should say."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from workbench.compute.synthesis.columns import formula_from_examples
from workbench.gui.forms.formula_editor import FormulaEditor
from workbench.gui.state.display import Display
from workbench.gui.state.sheet import show_invisibles
from workbench.gui.theme import colour, faded
from workbench.gui.tools import tool
from workbench.gui.widgets.builders import (
    action,
    button,
    hbox,
    label,
    local_action,
    named,
    styled,
    vbox,
)
from workbench.gui.widgets.messages import Dialog
from workbench.history.history import Draft
from workbench.table.arrays import Ints
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.transform.computed_values import ComputeColumn
from workbench.wording import counted, shortened

ROWS_LISTED, COLUMNS_LISTED, EMPTY_ROWS_ADDED = 60, 30, 5
TYPING_PAUSE_MS = 150
_LANE = "examples"
_INVITATION = "Type what two or three rows should say. The rest follow."


@tool(
    "Column from examples…",
    "Clean",
    "lightning-bolt-outline",
    "Ctrl+Shift+E",
    search_terms=("flash fill", "column by example"),
)
def column_from_examples(display: Display, parent: QWidget) -> None:
    ExamplesDialog(display, parent).open()


@dataclass(frozen=True)
class _Outcome:
    formula: str
    draft: Draft
    # The ids of the first few rows for which the formula has no result.
    empty: Ints


class ExampleRows(QTableWidget):
    """Some rows of the table, after a first column in which the user types."""

    examples_changed = Signal()

    def __init__(self, table: Table) -> None:
        super().__init__(0, len(table.columns) + 1)
        self._table = table
        self.ids: list[int] = []
        self.examples: dict[int, str] = {}
        self._results: list[str] = []
        self.setHorizontalHeaderLabels(["New column", *table.names])
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.itemChanged.connect(self._take_example)
        local_action(self, "Remove the example", self._remove_example, "", "Del")

    def add_rows(self, ids: Ints) -> None:
        ids, start = ids[~np.isin(ids, self.ids)], len(self.ids)
        positions = self._table.rows.find(ids)
        self.ids += ids.tolist()
        with QSignalBlocker(self):
            self.setRowCount(len(self.ids))
            self.setVerticalHeaderLabels(list(map(row_label, self.ids)))
            for line in range(start, len(self.ids)):
                self.setItem(line, 0, QTableWidgetItem())
            for place, column in enumerate(self._table.columns, start=1):
                for line, text in enumerate(column.text_at(positions).to_pylist(), start):
                    item = QTableWidgetItem(show_invisibles(shortened(text)))
                    item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                    self.setItem(line, place, item)

    def show_results(self, results: list[str]) -> None:
        """Show what was typed in bold, and the rest in italics. Nothing half typed is replaced."""
        self._results = results
        busy = self.currentRow() if self.state() == self.State.EditingState else None
        with QSignalBlocker(self):
            for line, row in enumerate(self.ids):
                if line != busy and (item := self.item(line, 0)):
                    is_typed, font = row in self.examples, self.font()
                    font.setBold(is_typed)
                    font.setItalic(not is_typed)
                    item.setFont(font)
                    item.setForeground(colour("text" if is_typed else "muted"))
                    item.setBackground(faded("accent", 0.08))
                    item.setText(self.examples.get(row, "".join(results[line : line + 1])))

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        self.show_results(self._results)
        if hint == hint.SubmitModelCache:
            self.setCurrentCell(min(self.currentRow() + 1, self.rowCount() - 1), 0)

    def _take_example(self, item: QTableWidgetItem) -> None:
        self.examples.pop(self.ids[item.row()], None)
        if item.text():
            self.examples[self.ids[item.row()]] = item.text()
        self.examples_changed.emit()

    def _remove_example(self) -> None:
        if self.currentRow() >= 0 and self.examples.pop(self.ids[self.currentRow()], ""):
            self.examples_changed.emit()


class ExamplesDialog(Dialog):
    def __init__(self, display: Display, parent: QWidget) -> None:
        super().__init__(parent, "Column from examples", 640)
        self.prefer_size(920, 600)
        self._document, table = display.document, display.document.table
        self._outcome: _Outcome | None = None
        # The current column comes first, as it is probably the one to take text from.
        current = [c for c in table.columns if c.id == display.cell.column]
        self._table = table.with_columns(dict.fromkeys([*current, *table.columns]))
        listed = self._table.with_columns(self._table.columns[:COLUMNS_LISTED])
        self.rows = named(ExampleRows(listed), "Examples")
        ids = display.sheet.rows.ids[:ROWS_LISTED]
        self.rows.add_rows(ids[table.rows.find(ids) >= 0])
        self.rows.horizontalHeader().setMaximumSectionSize(260)
        self.rows.resizeColumnsToContents()
        self.rows.setColumnWidth(0, 220)
        self.rows.setCurrentCell(0, 0)
        self.name = named(QLineEdit(placeholderText=table.free_name("result")), "Name")
        self.formula = FormulaEditor(table.names)
        self.formula.line.setAccessibleName("Formula")
        self.status = label(wrap=True)
        self.add = button("Add the column", self._add, "primary")
        self.addAction(
            action(self, "Add the column", self.add.click, "", "Ctrl+Return", "Ctrl+Enter")
        )
        fields = hbox(
            vbox(label("Name", "section"), self.name, ..., spacing=4),
            formula := vbox(label("Formula", "section"), self.formula, spacing=4),
            grow=formula,
        )
        footer = hbox(self.status, button("Cancel", self.reject), self.add, grow=self.status)
        self.setLayout(
            vbox(self.rows, fields, footer, spacing=10, margins=(16, 14), grow=self.rows)
        )
        self.rows.setFocus()

        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._preview)
        self.rows.examples_changed.connect(self._on_examples)
        self.formula.edited.connect(self._on_formula)
        self.name.textEdited.connect(lambda: self._wait())
        self.finished.connect(lambda: self._stop())
        self._preview()

    @property
    def is_waiting(self) -> bool:
        return self._pause.isActive()

    def _on_examples(self) -> None:
        self._set_formula("")
        self._preview()

    def _on_formula(self) -> None:
        """A formula that the user wrote takes the place of the examples."""
        self.rows.examples.clear()
        self._wait()

    def _wait(self) -> None:
        self._stop()
        self._pause.start()

    def _stop(self) -> None:
        self._pause.stop()
        self._document.jobs.abandon(_LANE)
        self._outcome = None
        self.add.setEnabled(False)

    def _preview(self) -> None:
        self._stop()
        examples, written, name = dict(self.rows.examples), self.formula.value(), self.name.text()
        if not (examples or written):
            self._show_nothing(_INVITATION, "muted")
            return

        def work() -> _Outcome:
            formula = written or formula_from_examples(self._table, examples)
            draft = self._document.project.preview(
                ComputeColumn(formula=formula, name=name or None)
            )
            column = draft.difference.columns_added[0]
            empty = column.rows_with(column.distinct_missing)[:EMPTY_ROWS_ADDED]
            return _Outcome(formula, draft, draft.table.rows.ids[empty])

        self._document.jobs.run(_LANE, "Finding the formula", work, self._show, self._show_nothing)

    def _show(self, outcome: _Outcome) -> None:
        self._outcome, draft = outcome, outcome.draft
        self._set_formula(outcome.formula)
        self.rows.add_rows(outcome.empty)
        column = draft.difference.columns_added[0]
        self.rows.show_results(column.text_at(draft.table.rows.find(self.rows.ids)).to_pylist())
        filled = f"{counted(len(column) - column.missing_count, 'row')} filled."
        advice = draft.notes or ("Type over any that is wrong.",)
        styled(self.status, "muted").setText(" ".join([filled, *advice]))
        self.add.setEnabled(True)

    def _show_nothing(self, why: str, look: str = "bad") -> None:
        self.rows.show_results([])
        styled(self.status, look).setText(why)

    def _set_formula(self, text: str) -> None:
        if text != self.formula.line.text():
            with QSignalBlocker(self.formula):
                self.formula.set_value(text)
                self.formula.line.setCursorPosition(0)

    def _add(self) -> None:
        if outcome := self._outcome:
            self._document.act("Adding the column", lambda project: project.commit(outcome.draft))
            self.accept()
