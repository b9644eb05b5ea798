"""The spot check in the window, and the order of the queue."""

import numpy as np
from PySide6.QtWidgets import QLabel

from tests.gui.reviewing import csv_of, faster_than_the_actions, visits
from tests.support import table_of
from workbench.engine.finding import Finding, Flagged
from workbench.gui.review.queue import ReviewQueue
from workbench.gui.state.problems import Problems

TEAMS = csv_of(n=range(220), team=[("red", "blue", "green")[n % 3] for n in range(220)])


def said(dialog):
    return " ".join(each.text() for each in dialog.findChildren(QLabel) if each.isVisible())


def test_a_round_by_keys_ends_in_an_estimate(user_with):
    user = user_with(TEAMS)
    user.click(user.space.inspector.spot_check)
    dialog = user.dialog
    first = dialog.row
    assert "Random row 1 of 20" in said(dialog)
    user.press("Down")
    user.press("E")
    user.type("pink")
    user.press("Return")
    assert (dialog.row, dialog.record.down[1]) == (first, "team (corrected)")
    assert user.column("team")[first - 1] == "pink"
    user.press("Return")
    second = dialog.row
    user.press("Return")
    user.press("Ctrl+Z")
    assert dialog.row == second
    user.press("W")
    assert dialog.record.down[0] == "n (wrong)"
    with faster_than_the_actions(user) as press:
        press(*["Return"] * 21)
    assert len(user.document.project.verdicts) == 20
    assert "Probably about 21 rows still have an error: between" in said(dialog)
    user.press("N")
    assert "Random row 21 of 40" in said(dialog)
    user.click(dialog.right)
    user.press("Esc")
    user.menu("Review", "Spot check…")
    assert "Of 21 rows drawn at random" in said(user.dialog)
    user.press("Esc")


def test_a_tiny_table_is_read_whole_and_can_be_started_afresh(user_with):
    user = user_with(csv_of(team=["red", "blue"], size=[3, 4]))
    user.grid.setFocus()
    user.press("S")
    assert "Random row 1 of 2" in said(user.dialog)
    user.press("Return")
    user.press("Return")
    assert "No row is left with an error" in said(user.dialog)
    assert not user.dialog.more.isVisible()
    user.press("Esc")
    upper = {"step": "recase", "columns": ["team"], "case": "upper"}
    user.document.act("Changing", lambda project: project.apply(upper))
    user.menu("Review", "Spot check…")
    user.click(user.dialog.afresh)
    assert "Random row 1 of 2" in said(user.dialog)
    user.press("Esc")


def test_it_is_offered_once_the_queue_runs_low(user_with):
    user = user_with(visits())
    review, problems = user.space.review, user.document.problems
    sure = next(finding for finding in problems.findings if finding.restates)
    for count, is_offered in ((3, False), (2, True)):
        user.document._show_problems(Problems(problems.table, [sure] * count))
        assert review.is_running_low == is_offered


def doubt(title, rows, probabilities):
    part = Flagged("c1", np.array(rows), probabilities=np.broadcast_to(probabilities, len(rows)))
    return Finding("spelling", "possible", title, "", (part,))


def test_the_probable_and_the_instructive_lead_and_keep_their_place():
    table = table_of(n=range(300))
    crowd, clear = doubt("crowd", range(1, 200), 0.15), doubt("clear", [200], 0.8)
    problems = Problems(table, [crowd, clear, doubt("many", range(210, 240), 0.6)])
    assert [finding.title for finding in problems.by_priority] == ["many", "clear", "crowd"]
    problems = Problems(table, [crowd, clear, doubt("many", [239], 0.6)], problems)
    assert [finding.title for finding in problems.by_priority] == ["many", "clear", "crowd"]


def test_a_findings_most_probable_cells_come_first(user_with):
    finding = doubt("some", [1, 2, 3, 4], [0.3, 0.79, 0.5, 0.81])
    queue = ReviewQueue([finding], user_with(TEAMS).grid.sheet, lambda hit: False)
    hits = [queue.first_of([finding])]
    while hit := queue.rest_of_finding(hits[-1]):
        hits.append(hit)
    assert [hit.row for hit in hits] == [2, 4, 3, 1]
