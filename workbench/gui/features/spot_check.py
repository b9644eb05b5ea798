"""The spot check: one random row at a time, and then the estimate of the errors that remain."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.gui.features.base.decision_dialog import DecisionDialog
from workbench.gui.state.display import Display
from workbench.gui.widgets.builders import button, hbox, label, local_action, styled, vbox
from workbench.gui.widgets.keyboard import InlinePrompt, KeyButton
from workbench.gui.widgets.records_table import LINE_PADDING, WIDEST, RecordCell, RecordsTable
from workbench.history.remaining_errors import RemainingErrors, remaining_errors
from workbench.history.spot_check import ROUND, SpotCheck, judge_row
from workbench.table.row_ids import row_label
from workbench.table.train_test import data_columns
from workbench.wording import shortened

ROW_HEIGHT = 26
_PURPOSE = (
    "No check is confident of an error in this row. Read it against what you know, or against its "
    "source. What you find in random rows tells how many errors remain in the rest."
)


class SpotCheckDialog(DecisionDialog):
    def __init__(self, display: Display, parent: QWidget) -> None:
        super().__init__(display, parent, "Spot check", "dice-multiple-outline")
        self.prefer_size(780, 660)
        # The row in hand stays until the user leaves it, whatever the checks find meanwhile.
        self.row: int | None = None
        self._check: SpotCheck | None = None
        # The round ends when this many rows are checked.
        self._goal = 0
        self.place = label(look="strong")
        self.purpose = label(_PURPOSE, "muted", wrap=True)
        self.record = styled(RecordsTable("The row", ROW_HEIGHT), "field")
        self.record.setWordWrap(True)
        self.record.horizontalHeader().setStretchLastSection(True)
        self.prompt = InlinePrompt()
        self.correct = self.key_button(
            "Edit the cell", "E", "Type the cell's right value", self._ask
        )
        mark = partial(self._mark, None)
        self.mark = self.key_button("Mark it as wrong", "W", "Leave the cell as it is", mark)
        go_on = partial(self.enqueue, self._go_on)
        self.right = styled(KeyButton("", "Enter", "Go on to the next row", go_on), "primary")
        for key in ("Return", "Enter"):
            local_action(self.record, "Next row", go_on, "", key).setAutoRepeat(False)
        self.more = self.key_button(f"Check {ROUND} more", "N", "Narrow the interval", self._extend)
        self.afresh = button("Start afresh", partial(self.enqueue, self._start_afresh))
        actions = vbox(self.prompt, hbox(self.correct, self.mark, ..., self.right))
        top = vbox(self.place, self.purpose)
        self.arrange(top, self.record, actions, self.afresh, styled(self.more, "primary"))
        self.record.doubleClicked.connect(self.correct.click)
        self.note.returnPressed.connect(self.record.setFocus)
        self.prompt.closed.connect(self.record.setFocus)
        self.document.problems_changed.connect(self._follow_checks)
        self._show_controls()
        self.reload()

    def reload(self) -> None:
        document, was, row, goal = self.document, self._check, self.row, self._goal
        snapshot, findings = document.snapshot, document.problems.findings
        if was is None and not document.is_checked:
            self.show_nothing("Still checking…", "The rows are drawn once the checks are done.")
            return

        def draw() -> tuple[SpotCheck, int, int | RemainingErrors]:
            check = SpotCheck(snapshot, findings)
            # An earlier spot check opens at its estimate.
            until = goal or len(check.checked) or ROUND
            rows = check.next_round
            is_undone = was is not None and len(check.verdicts) < len(was.verdicts)
            if row is not None and (row in check.checked or not is_undone):
                return check, until, row
            if rows and len(check.checked) < until:
                return check, until, rows[0]
            return check, until, remaining_errors(check)

        self.load("Drawing a row", draw, self._show)

    def _follow_checks(self) -> None:
        if self.row is None and self.document.is_checked and not self._is_acting:
            self.reload()

    def _show(self, drawn: tuple[SpotCheck, int, int | RemainingErrors]) -> None:
        self._check, self._goal, shown = drawn
        if isinstance(shown, RemainingErrors):
            self.row = None
            if len(self._check.population):
                self.show_nothing(shown.headline, shown.basis)
            else:
                self.show_nothing("No row to draw", "Settle the sure and likely problems first.")
        else:
            self._show_row(self._check, shown)
        self._show_controls()

    def _show_row(self, check: SpotCheck, row: int) -> None:
        field = max(0, self.record.currentIndex().row()) if row == self.row else 0
        self.row, columns, position = row, data_columns(check.table), check.table.rows.find([row])
        marked = {v.column for v in check.uncorrected if v.rows == (row,)}
        judged = {v.column for v in check.verdicts if v.rows == (row,)}
        names, cells = [], []
        for column in columns:
            state = ("wrong" if column.id in marked else "corrected") * (column.id in judged)
            names.append(f"{column.name} ({state})" if state else column.name)
            tint = {"wrong": "bad", "corrected": "good", "": ""}[state]
            cells.append([RecordCell(column.text_at(position)[0].as_py(), tint)])
        self.record.show_values([f"Row {row_label(row)}"], names, cells)
        measure, width = self.record.fontMetrics().boundingRect, self.width() - WIDEST - 80
        for place, [cell] in enumerate(cells):
            height = measure(0, 0, width, 0, Qt.TextFlag.TextWordWrap, cell.shown).height()
            self.record.setRowHeight(place, height + 2 * LINE_PADDING)
        self.record.setCurrentIndex(self.record.model().index(field, 0))
        number = len(check.checked | {row})
        last = min(self._goal, len(check.checked | {*check.next_round}))
        self.place.setText(f"Random row {number:,} of {max(number, last):,}")
        self.right.setText("Next row" if row in check.checked else "The row is right")

    def _show_controls(self) -> None:
        check, has_row = self._check, self.row is not None
        self.place.setVisible(has_row)
        self.purpose.setVisible(has_row)
        self.note.setEnabled(has_row)
        self.afresh.setVisible(not has_row and check is not None and check.is_dated)
        self.more.setVisible(not has_row and check is not None and bool(check.next_round))
        if not has_row:
            self.more.setFocus()

    def _go_on(self) -> None:
        if self._check and self.row is not None:
            row, self.row = self.row, None
            if row in self._check.checked:
                self.reload()
            else:
                self._judge(row, {})

    def _ask(self) -> None:
        if self.row is not None:
            field = self.record.currentIndex().row()
            name = data_columns(self.document.table)[field].name
            text = self.record.values[field][0].text

            def answered(new: str) -> None:
                if new != text:
                    self.enqueue(partial(self._mark, new))

            self.prompt.ask(f"The right {shortened(name, 24)}", text, answered)

    def _mark(self, text: str | None) -> None:
        if self.row is not None:
            column = data_columns(self.document.table)[self.record.currentIndex().row()]
            self._judge(self.row, {column.name: text})

    def _judge(self, row: int, wrong: dict[str, str | None]) -> None:
        note = self.take_note()
        self.act("Recording", lambda project: judge_row(project.history, row, wrong, note))

    def _extend(self) -> None:
        if self._check and self.row is None:
            self._goal = len(self._check.checked) + ROUND
            self.reload()

    def _start_afresh(self) -> None:
        if check := self._check:
            self._goal = ROUND
            self.act("Starting afresh", lambda project: project.take_back(check.verdicts))
