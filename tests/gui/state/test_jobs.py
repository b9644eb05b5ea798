import threading
from functools import partial

import pytest

from workbench.gui.state.jobs import SHEET
from workbench.gui.workspace.workspace import Workspace


def test_background_work_holds_still_until_urgent_work_is_shown(user, monkeypatch):
    monkeypatch.setattr("workbench.gui.state.jobs.PRIORITY_SECONDS", 600)
    jobs, order, go = user.window.jobs, [], threading.Event()
    jobs.run(SHEET, "Urgent", go.wait, lambda _: order.append("shown"))
    jobs.run("scan", "Background", lambda: order.append("scanned"))
    for _ in range(20):
        user.pump()
    go.set()
    user.settle()
    assert order == ["shown", "scanned"]


def test_work_that_is_holding_still_can_be_cancelled(user):
    jobs, stopped = user.window.jobs, []
    jobs.pause_background(600)
    jobs.run("scan", "Background", list, stopped=lambda: stopped.append(True)).cancelled = True
    user.settle()
    assert stopped


def test_checks_finish_pace_by_pace(user_with):
    user, seen = user_with("town,size\n" + "Rome,1\nOslo,2\n" * 20), []
    document = user.document
    document.problems_changed.connect(lambda: seen.append(sorted(document.pending)))
    document.act(
        "Editing", lambda p: p.apply({"step": "recase", "columns": "town", "case": "upper"})
    )
    user.settle()
    stages = list(dict.fromkeys(map(tuple, seen)))
    assert stages == [("quick", "slow", "slowest"), ("slow", "slowest"), ("slowest",), ()]


@pytest.mark.parametrize("closing", [True, False])
def test_a_project_that_is_built_but_not_yet_shown_can_be_overtaken(user_with, tmp_path, closing):
    user = user_with("a\n1\n")
    window = user.window
    for name in ("b.csv", "c.csv"):
        (tmp_path / name).write_text("a\n2\n")

    def overtake():
        if len(window.findChildren(Workspace)) == 2:
            window.jobs.changed.disconnect(overtake)
            then = (
                window.close_project if closing else partial(window.open_file, tmp_path / "c.csv")
            )
            window.jobs.post(then)

    window.jobs.changed.connect(overtake)
    user.open(tmp_path / "b.csv")
    names = [each.document.project.source.name for each in window.findChildren(Workspace)]
    assert names == ([] if closing else ["c.csv"])
