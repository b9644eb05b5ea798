"""Random actions, often faster than the window can finish them. SHAKES=20 tries more seeds."""

import os
import random

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from tests.support import contents, replay_ledger
from workbench.gui.tools import declared
from workbench.shipped import HOSPITAL

TABLES = {
    "ordinary": "".join(HOSPITAL.path.read_text(encoding="utf-8").splitlines(True)[:41]),
    "no rows": "name,size\n",
    "one cell": "name\n only\n",
    "odd values": "a,b,c\n7,,1e308\n7,,-1e308\n7,,inf\n7,,\n",
}
KEYS = [
    *("Ctrl+R", "N", "P", "A", "Shift+A", "V", "G", "Shift+G", "X", "M", "D", "I", "K", "H", "C"),
    *("Return", "Return", "Esc", "Esc", "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z", "Down", "Right"),
    *("Shift+Down", "Ctrl+C", "Ctrl+V", "Ctrl+-", "F3"),
]


def shake(user, chance, path):
    space, commands = user.space, user.window.current.commands

    def press():
        QTest.keySequence(QApplication.focusWidget() or user.grid, chance.choice(KEYS))

    def pick(items):
        if items.items:
            items.chosen.emit(chance.choice(items.items).key)

    def edit_a_step():
        pick(space.panels["Steps"].list)
        chance.choice(space.panels["Steps"].list.actions()).trigger()

    def try_a_step():
        chance.choice(list(commands.steps.values())).trigger()
        space.apply_step()

    def cancel():
        for job in user.window.jobs.jobs:
            job.cancelled = True

    def reopen():
        user.window.open_with(path.name, lambda: type(space.document.project).open(path))

    moves = {
        press: 12,
        try_a_step: 4,
        edit_a_step: 2,
        cancel: 1,
        reopen: 0.2,
        lambda: pick(space.panels["Problems"].list): 2,
        lambda: pick(space.panels["Action log"].list): 1,
        lambda: space.reveal(chance.choice(declared()[0]).title): 2,
        lambda: chance.choice(commands.view_actions).trigger(): 2,
        lambda: user.grid.column_header.sectionClicked.emit(0): 1,
    }
    chance.choices(list(moves), list(moves.values()))[0]()
    for _ in range(chance.choice([0, 1, 10, 60])):
        user.pump()
    for dialog in user.window.findChildren(QDialog):
        dialog.reject()
    if not (user.window.current and user.space.step):
        user.grid.setFocus()


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHAKES", "1"))))
@pytest.mark.parametrize("table", TABLES)
def test_no_action_breaks_the_window_or_the_ledger(user_with, tmp_path, table, seed):
    user, chance = user_with(TABLES[table]), random.Random(f"{table} {seed}")
    for _ in range(80 if table == "ordinary" else 30):
        shake(user, chance, tmp_path / "table.csv")
    user.settle()
    user.space.cancel_step()
    user.space.display.compare(None)
    user.document.scan()
    user.settle()

    project = user.document.project
    assert user.grid.sheet.table is user.document.table is project.table
    assert user.grid.sheet.problems.count == sum(finding.count for finding in project.check())
    assert replay_ledger(project.source.table, project.ledger()) == contents(project.table)
