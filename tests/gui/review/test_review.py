"""The queue of problems, and the key for each decision."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tests.gui.reviewing import (
    choose_from_popup,
    csv_of,
    faster_than_the_actions,
    in_hand,
    reasons,
    spoilt,
    visits,
)
from tests.support import cells
from workbench.engine.finding import Finding, Flagged
from workbench.gui.state.decisions import whole_fix
from workbench.gui.state.problems import Problems
from workbench.shipped import HOSPITAL


@pytest.fixture
def reviewer(user_with):
    user = user_with(visits())
    user.press("Ctrl+R")
    return user


def test_the_queue_leads_with_what_one_key_fixes_and_ends_with_what_may_be_right(reviewer):
    user, seen = reviewer, []
    for key in ("N", "N", "P", "Shift+N", "Shift+N", "P", "N"):
        user.press(key)
        seen.append(in_hand(user)[0])
    assert seen == [5, 8, 5, 3, 4, 6, 4]
    user.press("N")
    assert user.space.review.hit.finding.confidence == "possible"
    user.press("Shift+P")
    assert in_hand(user) == (4, "size", "gap")


def test_each_key_decides_moves_on_and_is_on_record(reviewer):
    user, inspector = reviewer, reviewer.space.inspector
    own, compared = inspector.evidence.values
    assert (own[0].text, compared[0].text) == (" high", "high")
    user.press("T")
    user.type("Asked the desk")
    user.press("Return")
    user.press("A")
    user.press("E")
    user.type("medium")
    user.press("Return")
    user.press("D")
    user.click(inspector.genuine)
    assert in_hand(user) == (3, "team", "gap")
    user.press("Shift+A")
    assert user.column("level")[1:10:3] == ["high", "medium", "medium"]
    assert user.column("level")[9] == " high"
    assert user.column("team")[2] == user.column("team")[5] == ""
    first, typed, deleted, *emptied = reasons(user)
    assert first == f"{typed} Note: Asked the desk"
    assert typed == deleted
    assert typed.startswith("Stray spaces. It has")
    assert ["N/A" in reason for reason in emptied] == [True, True]
    assert user.space.panels["Problems"].tally.text() == "2 findings left"

    user.click_cell(20, "size")
    user.press("M")
    assert user.column("size")[18] == ""
    user.press("Ctrl+Z")
    assert in_hand(user) == (20, "size", "outlier")


def test_keys_ahead_of_their_actions_meet_the_cells_that_slow_ones_would(reviewer):
    user = reviewer
    with faster_than_the_actions(user) as press:
        press("A", "D", "G")
        assert in_hand(user) == (11, "level", "format")
        # These wait for the fix, and the letters that are typed are no keys.
        press("Shift+A", "E", "g", "a", "d", "Return", "D")
    assert user.document.table.rows.find([5, 6]).tolist() == [-1, -1]
    assert len(user.document.table) == 22
    assert [user.look(row, "level").text for row in (2, 8, 11)] == ["high", "·high", "high"]
    assert user.look(3, "team").text == "gad"


def test_a_click_among_waiting_keys_takes_its_turn(reviewer):
    user = reviewer
    with faster_than_the_actions(user) as press:
        press("Shift+A", "A")
        user.grid.setCurrentIndex(user.index(20, "size"))
        press("M")
    assert (user.look(3, "team").text, user.look(20, "size").text) == ("", "")
    assert user.look(6, "team").text == "N/A"


def test_a_key_too_many_decides_nothing(reviewer):
    user = reviewer
    user.click_item(user.space.panels["Problems"].list, "N/A")
    assert user.shown_rows == [3, 6]
    for _ in range(4):
        user.press("D")
    assert len(user.document.table) == 22
    assert in_hand(user) is None
    user.press("N")
    assert in_hand(user) == (2, "level", "format")


def test_a_preview_returns_to_its_cell_or_goes_on(reviewer):
    user = reviewer
    user.press("N")
    user.press("V")
    assert user.shown_rows == [2, 5, 8, 11]
    user.press("Esc")
    assert in_hand(user) == (5, "level", "format")
    user.press("V")
    user.press("Return")
    assert in_hand(user) == (3, "team", "gap")
    user.press("Shift+N")
    user.press("A")
    assert in_hand(user) == (4, "size", "gap")
    user.press("I")
    user.click(user.space.step.apply)
    assert user.look(4, "size").mark == 0


def test_escape_leaves_the_typed_value_unused(reviewer):
    user = reviewer
    user.press("E")
    user.type("x")
    user.press("Esc")
    user.press("A")
    assert user.column("level")[1] == "high"


def test_verdicts_are_listed_and_taken_back(reviewer):
    user, panel = reviewer, reviewer.space.panels["Problems"]
    user.press("Shift+X")
    user.press("X")
    user.click(user.space.inspector.more)
    choose_from_popup(user, "Mark the whole finding")
    user.click(panel.more)
    choose_from_popup(user, "Dismiss")
    assert user.document.problems.findings == []
    user.click(panel.more)
    choose_from_popup(user, "Verdicts")
    lines = user.dialog.list
    [muted] = [
        item
        for item in map(lines.topLevelItem, range(lines.topLevelItemCount()))
        if item.text(0) == "Muted"
    ]
    assert (muted.text(1), muted.text(2)) == ("Stray spaces", "level")
    user.click(lines.viewport(), lines.visualItemRect(muted).center())
    user.click(user.dialog.take_back)
    user.press("Esc")
    assert [finding.title for finding in user.document.problems.findings] == ["Stray spaces"]


def test_the_panel_narrows_by_kind_and_dismisses_what_is_listed(reviewer):
    user, panel = reviewer, reviewer.space.panels["Problems"]
    user.click(panel.kinds.tiles["gap"])
    assert user.shown_rows == [3, 4, 6]
    user.click(panel.more)
    choose_from_popup(user, "Dismiss 2 listed findings")
    assert not panel.kinds.tiles["gap"].isVisible()
    panel.list.customContextMenuRequested.emit(QPoint(50, 10))
    choose_from_popup(user, "Mute this check for level")
    assert panel.tally.text() == "0 findings left"


def test_thousands_of_findings_are_paged_and_searched(reviewer):
    user, panel, table = reviewer, reviewer.space.panels["Problems"], reviewer.document.table
    cell = (Flagged(table["team"].id, table.rows.ids[:1]),)
    findings = [Finding("spelling", "likely", f"Odd {n}", "Why.", cell) for n in range(3_000)]
    user.document.problems = Problems(table, findings)
    user.document.problems_changed.emit()
    user.click_item(panel.list, "Show more (2,900 to go)")
    assert len(panel.list.items) == 201
    user.type("team 2999", panel.search)
    assert [item.title for item in panel.list.items] == ["Odd 2999"]


def test_a_discovered_rule_is_kept_and_its_vote_is_one_key_away(user_with):
    towns = ["Rome", "Oslo", "Lyon", "Bern", "Cork", "Graz"]
    zips = [f"Z{n % 6}00" for n in range(120)]
    user = user_with(csv_of(n=range(120), zip=zips, town=spoilt(towns * 20, r1="Oslo")))
    user.click_cell(1, "town")
    evidence = user.space.inspector.evidence
    assert evidence.across[:2] == ["town", "zip"]
    assert [value.text for value in evidence.values[1][:2]] == ["Rome", "Z000"]
    user.press("K")
    assert len(user.document.snapshot.revision.rules) == 1
    user.click_button("Decide 1 fix")
    user.press("A")
    assert cells(user.document.table, "town") == towns * 20


def test_fixing_everything_restates_and_says_what_awaits_a_decision(user_with):
    towns = ["Rome", "Oslo", "Lyon", "Bern", "Cork", "Graz"] * 20
    zips = [f"Z{n % 6}00" for n in range(120)]
    user = user_with(csv_of(n=range(120), zip=zips, town=spoilt(towns, r1="Oslo", r3="LYON")))
    user.click_button("Fix everything likely…")
    assert user.space.preview_bar.notes.text().startswith("1 other fix awaits a decision")
    user.press("Return")
    assert user.column("town") == spoilt(towns, r1="Oslo")
    user.click_button("Decide 1 fix")
    assert in_hand(user) == (1, "town", "consistency")


def test_the_first_problem_of_a_filter_is_scrolled_into_view(user):
    user.open(HOSPITAL.path)
    user.menu("Clean", "Fix everything likely…")
    user.press("Return")
    user.click(user.space.panels["Problems"].fix_all)
    assert user.space.review.hit.finding.awaits_decision
    assert user.grid.viewport().rect().contains(user.grid.visualRect(user.grid.currentIndex()))


def test_a_cells_history_follows_the_current_cell(reviewer):
    user = reviewer
    user.press("A")
    user.press("H")
    panel = user.space.panels["Cell history"]
    assert [change.text for change in panel.changes] == ["high "]
    user.click_cell(2, "level")
    assert [change.text for change in panel.changes] == [" high", "high"]


def test_one_converted_cell_keeps_its_unit_and_the_whole_fix_moves_it_to_the_name(user_with):
    masses = spoilt([f"{60 + n} kg" for n in range(30)], r2="150 lb", r9="160 lb")
    user = user_with(csv_of(n=range(30), mass=masses))
    user.press("N")
    user.press("A")
    assert user.column("mass")[1] == "68.039 kg"
    user.press("Shift+A")
    assert user.column("mass_kg")[:2] == ["60", "68.039"]


def test_a_whole_fix_that_predates_a_verdict_spares_its_cell(reviewer):
    user = reviewer
    stale = user.space.review.hit.finding
    user.press("G")
    draft = whole_fix(user.document.project, stale)
    assert cells(draft.table, "level")[1:5:3] == [" high", "high"]


def test_enter_waits_for_the_preview_that_was_asked_for(reviewer):
    user = reviewer
    for key in ("V", "Return", "A"):
        QTest.keySequence(user.grid, key)
    user.settle()
    assert user.column("level")[1::3] == ["high"] * 8
    assert user.column("team")[2:6:3] == ["", "N/A"]


def test_what_an_unfinished_scan_counts_twice_is_not_taken_for_reviewed(user):
    user.click(user.window.welcome.samples[0])
    panel = user.space.panels["Problems"]
    found = sum(finding.is_at_least("likely") for finding in user.document.problems.findings)
    assert (panel.tally.text(), panel.bar.value()) == (f"{found} to review", 0)
    user.click_cell(3, "city")
    user.press("A")
    assert panel.bar.value() == panel.bar.maximum() // (user.document.problems.definite_count + 1)
