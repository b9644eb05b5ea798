"""The window shows what bears on the next decision, and little else."""

import numpy as np
from PySide6.QtCore import QPoint

from tests.gui.reviewing import csv_of, spoilt
from workbench.engine.finding import Finding, Flagged
from workbench.gui.state.problems import Problems

ROWS = range(40)
TITLE = "Distribution of diatoms in the estuaries of the northern coast, " * 4


def wide():
    """Long columns, and then one with a stray space in row 35."""
    long = {f"text_{c}": [f"{TITLE[:60]}{c}"] * len(ROWS) for c in "abcdefghijkl"}
    long = {name: [f'"{value}"' for value in values] for name, values in long.items()}
    return csv_of(**long, town=spoilt(["Rome", "Oslo"] * 20, r35=" Rome"))


def current_in_view(user):
    grid = user.grid
    assert grid.viewport().rect().contains(grid.visualRect(grid.currentIndex()))
    return user.space.display.cell.row, user.space.display.column.name


def show_findings(user, *findings):
    user.document._show_problems(Problems(user.document.table, list(findings)))
    user.settle()


def test_a_finding_and_its_preview_come_into_view(user_with):
    user = user_with(wide())
    findings = user.space.panels["Problems"].list
    user.click_item(findings, "Stray spaces")
    assert current_in_view(user) == (35, "town")
    user.press("V")
    assert current_in_view(user) == (35, "town")
    user.click(user.space.preview_bar.only_affected, QPoint(8, 10))
    assert (len(user.shown_rows), current_in_view(user)) == (40, (35, "town"))
    user.press("Return")
    user.click_cell(1, "text_a")
    user.menu("View", "Changed cells")
    assert current_in_view(user) == (35, "town")

    user.press("Ctrl+Z")
    user.press("Esc")
    user.click_cell(1, "town")
    user.menu("View", "Hide the column")
    user.click_item(findings, "Stray spaces")
    assert current_in_view(user) == (35, "town")


def test_a_preview_shows_a_change_far_into_a_long_text(user_with):
    user = user_with("title\n" + f'"{TITLE}Italy"\n' * 3 + f'"{TITLE}of  Spain"\n')
    user.menu("Clean", "Fix everything sure…")
    look = user.look(4, "title")
    assert (look.was, look.text) == ("…n coast, of··Spain", "…n coast, of Spain")


def test_the_record_leads_with_what_bears_on_the_decision(user_with):
    people = [f"{a}{b}ra" for a in "BCDFGHJK" for b in "aeiou"]
    user = user_with(
        csv_of(fax=[""] * 40, Director=["x"] * 40, name=people, town=["Rome"] * 40)
        .replace("\n", ",Ada\n")
        .replace("town,Ada", "town,Center Director")
    )
    table = user.document.table
    cell = Flagged(table["town"].id, table.rows.ids[1:2], probabilities=np.array([0.94]))
    reason = "“fax machine” is usual in Center Director."
    show_findings(user, Finding("format", "likely", "Misplaced", reason, (cell,)))
    user.click_cell(2, "town")
    inspector = user.space.inspector
    assert inspector.evidence.across == ["town", "Center Director", "name", "Director", "fax"]
    assert inspector.odds.text() == "About 19 in 20 like this are errors"


def test_findings_are_counted_and_doubts_about_a_whole_column_are_not_tinted(user_with):
    user = user_with(csv_of(town=["Rome", "Oslo"] * 20, fax=spoilt(["x"] * 40, r3="", r4="")))
    ids, (town, fax) = user.document.table.rows.ids, user.document.table.by_id
    show_findings(
        user,
        Finding("format", "sure", "Spaces", "Why.", (Flagged(town, ids[35:]),)),
        Finding("format", "possible", "Case", "Why.", (Flagged(town, ids[:30]),)),
        Finding("gap", "possible", "Optional", "Why.", (Flagged(fax, ids[2:4]),)),
        Finding("range", "possible", "Rare", "Why.", (Flagged(fax, ids[4:5]),)),
    )
    panel = user.space.panels["Problems"]
    assert panel.tally.text() == "1 to review"
    assert panel.spot_check.isVisible()
    assert panel.tally.sizeHint().width() <= panel.tally.width()
    assert user.window.status.summary.text().endswith("1 finding and 3 possible")
    cells = ((36, "town"), (2, "town"), (3, "fax"), (5, "fax"))
    assert [bool(user.look(*cell).mark) for cell in cells] == [True, False, False, True]
    user.click_cell(3, "fax")
    assert user.space.review.hit is None
    user.click_item(panel.list, "Optional")
    assert user.space.inspector.title.text() == "Optional"


def test_the_tools_take_room_only_when_there_is_something_to_show(user_with):
    phones = [5_550_000 + n * 7919 % 1000 for n in ROWS]
    user = user_with(csv_of(line=[n * 7 % 40 for n in ROWS], phone=phones), "ids.csv")
    tools, whole = user.space.docks.by_side["right"], user.grid.width()
    assert not tools.isVisible()
    user.menu("Clean", "Trim spaces…")
    assert user.space.step.isVisible()
    user.press("Esc")
    assert user.grid.width() == whole
    user_with(csv_of(line=ROWS, mass=phones), "masses.csv")
    assert user.space.panels["Outliers"].isVisible()
    assert user.space.panels["Outliers"].column.name == "mass"
    assert 280 <= user.space.docks.by_side["right"].width() <= 300


def test_replace_values_has_room_for_ten_pairs(user_with):
    user = user_with(wide())
    user.click_cell(1, "town")
    user.menu("Clean", "Replace values…")
    pairs = user.space.step.form.editors["mapping"].table
    assert pairs.viewport().visibleRegion().boundingRect().height() >= 10 * pairs.rowHeight(0)
    for side, text in enumerate(("Rome", "Rma")):
        user.click(pairs.viewport(), pairs.visualRect(pairs.model().index(0, side)).center())
        user.press("F2")
        user.type(text)
    for key in ("Left", "Left", "O"):
        user.press(key)
    user.click(user.space.step.apply)
    assert user.column("town")[:2] == ["Roma", "Oslo"]
