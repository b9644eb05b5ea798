"""Random actions, often faster than the window can finish them. SHAKES=20 tries more seeds."""

import gc
import os
import random
import weakref

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QPushButton

import workbench
from tests.support import contents, replay_ledger
from workbench.cleaning.rules.rule_check import rule_check
from workbench.engine.scanner import Scanner
from workbench.gui.state.filters import SearchFilter, ValuesFilter
from workbench.gui.state.problems import Problems
from workbench.gui.state.sheet import Sheet
from workbench.gui.tools import declared
from workbench.shipped import HOSPITAL

TABLES = {
    "ordinary": "".join(HOSPITAL.path.read_text(encoding="utf-8").splitlines(True)[:41]),
    "no rows": "name,size\n",
    "one cell": "name\n only\n",
    "odd values": "a,b,c\n7,,1e308\n7,,-1e308\n7,,inf\n7,,\n",
    "all alike": "<b>a</b>,b\n" + "x&y,2031-02-03\n" * 12,
}
KEYS = [
    *("Ctrl+R", "N", "P", "A", "Shift+A", "V", "G", "Shift+G", "X", "M", "D", "I", "K", "H", "C"),
    *("Return", "Return", "Esc", "Esc", "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z", "Down", "Right"),
    *("Shift+Down", "Ctrl+C", "Ctrl+V", "Ctrl+-", "F3", "F4", "S", "O"),
]
TYPED = ["", " ", "12", "-1e999", "3/4/2031", "N/A", "<i>"]


class Shaker:
    def __init__(self, user, text, chance, folder):
        self.user, self.text, self.chance, self.folder = user, text, chance, folder
        self.projects = weakref.WeakSet()

    def shake(self):
        user, chance = self.user, self.chance
        moves = {
            self.press: 12,
            self.try_a_step: 4,
            self.edit_a_step: 2,
            self.use_a_tool: 3,
            self.use_a_panel: 3,
            self.add_a_table: 1,
            self.make_ready: 0.5,
            self.type_in_a_cell: 2,
            self.filter_rows: 2,
            self.cancel: 1,
            self.open_a_file: 0.3,
            self.close_and_come_back: 0.3,
            lambda: self.pick("Problems"): 2,
            lambda: self.pick("Action log"): 1,
            lambda: user.space.reveal(chance.choice(declared()[0]).title): 2,
            lambda: chance.choice(user.window.current.commands.view_actions).trigger(): 2,
            lambda: user.grid.column_header.sectionClicked.emit(0): 1,
        }
        self.projects.add(user.document.project)
        user.space.tables.show_cleaned()
        chance.choices(list(moves), list(moves.values()))[0]()
        for _ in range(chance.choice([0, 1, 10, 60])):
            user.pump()
        for dialog in user.window.findChildren(QDialog):
            dialog.reject()
        if not user.space.step:
            user.grid.setFocus()

    def press(self):
        QTest.keySequence(QApplication.focusWidget() or self.user.grid, self.chance.choice(KEYS))

    def pick(self, panel):
        if (items := self.user.space.panels[panel].list).items:
            items.chosen.emit(self.chance.choice(items.items).key)

    def edit_a_step(self):
        self.pick("Steps")
        self.chance.choice(self.user.space.panels["Steps"].list.actions()).trigger()

    def try_a_step(self):
        self.chance.choice(list(self.user.window.current.commands.steps.values())).trigger()
        self.user.space.apply_step()

    def use_a_tool(self):
        """Refreshing, drift, matches, examples and the like, mostly as far as their last button."""
        tools = self.user.window.current.commands.tools
        self.chance.choice([*tools["File"], *tools["Review"], *tools["Clean"]]).trigger()
        for _ in range(self.chance.choice([0, 3, 3])):
            self.answer_a_dialog()

    def use_a_panel(self):
        panel = self.chance.choice([each for each in declared()[0] if each.side == "right"])
        self.finish_opening()
        self.user.space.reveal(panel.title)
        self.user.settle()
        self.push_a_button(self.user.space.panels[panel.title])
        self.answer_a_dialog()
        self.user.space.apply_step()

    def answer_a_dialog(self):
        self.user.settle()
        dialogs = [each for each in self.user.window.findChildren(QDialog) if each.isVisible()]
        if dialogs and isinstance(dialog := dialogs[-1], QFileDialog):
            is_new = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            path = self.folder / f"{self.chance.getrandbits(32)}" if is_new else self.later_file()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()
        elif dialogs:
            self.push_a_button(dialog)

    def push_a_button(self, within):
        usable = [b for b in within.findChildren(QPushButton) if b.isVisible() and b.isEnabled()]
        main = [button for button in usable if button.property("look") == "primary"]
        if buttons := [button for button in usable + 4 * main if not button.menu()]:
            self.chance.choice(buttons).click()

    def later_file(self):
        path = self.folder / f"later {self.chance.getrandbits(32)}.csv"
        header, *rows = self.text.splitlines(True)
        path.write_text("".join([header, *self.chance.sample(rows, len(rows))[1:]]), "utf-8")
        return path

    def add_a_table(self):
        name, tabs = self.chance.choice(self.user.document.table.names), self.user.space.tables.bar
        lookup = {"step": "join", "table": self.later_file(), "match": "similar"}
        counts = {"step": "aggregate", "by": [name], "summaries": [{"summary": "rows"}]}
        adding = (lambda p: p.apply(lookup), lambda p: p.add_summary(counts))
        self.user.document.act("Adding", self.chance.choice(adding))
        self.user.settle()
        tabs.setCurrentIndex(tabs.count() - 1)

    def make_ready(self):
        target = self.chance.choice(self.user.document.table.names)
        self.user.document.act("Preparing", lambda project: project.make_model_ready(target))

    def type_in_a_cell(self):
        grid = self.user.grid
        grid.edit_current()
        if editor := grid.indexWidget(grid.currentIndex()):
            editor.selectAll()
            QTest.keyClicks(editor, self.chance.choice(TYPED))
            QTest.keySequence(editor, "Tab")

    def filter_rows(self):
        column, display = (
            self.chance.choice(self.user.document.table.columns),
            self.user.space.display,
        )
        values = ValuesFilter(column.id, column.name, frozenset(column.distinct[:2].to_pylist()))
        if chosen := self.chance.choice([values, SearchFilter("a"), None]):
            display.set_filter(chosen)
        else:
            display.clear_filters()

    def cancel(self):
        for job in self.user.window.jobs.jobs:
            job.cancelled = True

    def finish_opening(self):
        self.user.wait_until(lambda: not self.user.window.jobs.is_busy("open"))

    def open_a_file(self):
        path = self.folder / "other.csv"
        self.finish_opening()
        self.text = self.chance.choice(list(TABLES.values()))
        path.write_text(self.text, encoding="utf-8")
        self.user.window.open_with(path.name, lambda: workbench.open(path))

    def close_and_come_back(self):
        """In mid-scan, and from disk: nothing that was done may be missing."""
        user, window, path = (
            self.user,
            self.user.window,
            self.folder / f"{self.chance.random()}.wbp",
        )
        self.finish_opening()
        project = user.document.project
        user.document.act("Saving", lambda project: project.save(path))
        user.wait_until(lambda: project.path == path and not window.jobs.is_busy("actions"))
        user.document.scan()
        window.close_project()
        assert window.current is None
        user.wait_until(lambda: not window.jobs.is_busy("actions"))
        window.open_file(path)
        user.wait_until(lambda: window.current)
        assert contents(user.document.table) == contents(project.table)


def assert_shows_the_truth(user):
    """Each cell's text and highlight, against a scan that starts from nothing."""
    project, model = user.document.project, user.grid.sheet_model
    table, sheet = project.table, model.sheet
    assert sheet.table is user.document.table is table
    problems = Problems(
        table, Scanner().scan(table, map(rule_check, project.rules), project.verdicts)
    )
    truth = Sheet(table, sheet.rows, problems, sheet.columns)
    assert sheet.problems.count == problems.count
    for column in range(len(sheet.columns)):
        shown = [model.look(row, column) for row in range(len(sheet.rows))]
        assert shown == truth.looks(0, len(sheet.rows), column)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHAKES", "1"))))
@pytest.mark.parametrize("table", TABLES)
def test_no_action_breaks_the_window_or_the_ledger(user_with, tmp_path, table, seed):
    user = user_with(TABLES[table])
    shaker = Shaker(user, TABLES[table], random.Random(f"{table} {seed}"), tmp_path)
    for _ in range(80 if table == "ordinary" else 30):
        shaker.shake()
    user.settle()
    user.space.cancel_step()
    user.space.display.compare(None)
    if not user.document.is_checked:
        # It was cancelled.
        user.document.scan()
    user.settle()

    assert_shows_the_truth(user)
    project = user.document.project
    assert replay_ledger(project.source.table, project.ledger()) == contents(project.table)

    shaker.close_and_come_back()
    user.settle()
    del project
    gc.collect()
    assert set(shaker.projects) <= {user.document.project}
