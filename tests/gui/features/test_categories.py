"""Renaming, merging, lumping and mapping categories from a column's list of values."""

import pytest
from PySide6.QtWidgets import QApplication

from tests.gui.reviewing import csv_of
from tests.gui.test_exploring import explore

TRADES = ["Retail"] * 3 + ["Law"] * 2 + ["retail shop", "Online retail", "LAW", "Farming", "Art"]
OFFICIAL = ["Retail", "Law"] * 5


@pytest.fixture
def survey(user_with):
    return user_with(csv_of(n=range(10), trade=TRADES, official=OFFICIAL))


def listed(page):
    return {item.title: item.figure for item in page.list.items if item.key[0] == "value"}


def steps(user):
    return [entry.step.describe() for entry in user.document.project.steps]


def choose_more(user, page, text):
    user.click(page.controls.more)
    menu = QApplication.activePopupWidget()
    user.click(
        menu, menu.actionGeometry(next(a for a in menu.actions() if a.text() == text)).center()
    )


def matched(user):
    dialog = user.dialog
    user.wait_until(lambda: not dialog.is_waiting)
    user.settle()
    items = map(dialog.tree.topLevelItem, range(dialog.tree.topLevelItemCount()))
    return [(item.text(0), item.text(2), bool(item.checkState(0).value)) for item in items]


def test_values_are_found_merged_and_renamed(survey):
    page = explore(survey, "trade").facet
    survey.type("retail", page.search)
    survey.press("Return")
    assert (survey.shown_rows, page.controls.rename.text()) == ([1, 2, 3, 6, 7], "Merge 3")
    survey.press("F2")
    assert survey.document.preview.outcome == "2 cells changed"
    survey.press("Esc")
    assert (survey.document.preview, steps(survey), len(survey.shown_rows)) == (None, [], 5)
    survey.press("F2")
    survey.type("Shops")
    assert survey.document.preview.outcome == "5 cells changed"
    survey.press("Return")
    assert (listed(page)["Shops"], len(survey.shown_rows)) == ("5", 10)

    # The search is ready for the next word, and a tick outlasts it.
    survey.type("farm")
    survey.click_item(page.list, "Farming")
    survey.type("art", page.search)
    assert listed(page) == {"Art": "1", "Farming": "1"}
    survey.click(page.controls.tick_all)
    survey.click(page.controls.tick_all)
    assert not survey.space.display.filters
    page.list.setFocus()
    for key in ("Home", "End", "F2"):
        survey.press(key)
    survey.type("Arts")
    survey.press("Return")
    assert steps(survey)[1:] == ["Replaced “Art” with “Arts” in trade"]
    for _ in range(2):
        survey.tool("Undo")
    assert survey.column("trade") == TRADES


def test_values_are_sorted_and_lumped(survey):
    page = explore(survey, "trade").facet
    survey.click(page.sort)
    assert list(listed(page))[:4] == ["Art", "Farming", "LAW", "Law"]
    survey.click(page.sort)
    assert list(listed(page))[:3] == ["Retail", "Law", "Art"]
    assert not page.controls.standardise.isVisible()
    choose_more(survey, page, "Lump rare values…")
    survey.click(survey.space.step.apply)
    assert listed(page) == {"Other": "5", "Retail": "3", "Law": "2"}


def test_values_are_mapped_to_a_list_that_is_typed_or_taken(survey, tmp_path):
    choose_more(survey, explore(survey, "trade").facet, "Map to a master list…")
    dialog = survey.dialog
    survey.type("Art")
    assert len(matched(survey)) == 6
    (tmp_path / "trades.csv").write_text("code,name\n1,Farming\n2,Law\n")
    survey.click(dialog.file.choose)
    survey.pick_file(tmp_path / "trades.csv")
    assert dialog.names.value() == ("Farming", "Law")
    (tmp_path / "bare.txt").write_text("Art\nLaw\nRetail\n")
    survey.click(dialog.file.choose)
    survey.pick_file(tmp_path / "bare.txt")
    assert dialog.names.value() == ("Art", "Law", "Retail")
    survey.choose(dialog.source, "official")
    assert matched(survey) == [
        *(("retail shop", "Retail", False), ("Online retail", "Retail", False)),
        *(("Farming", "", False), ("Art", "", False), ("LAW", "Law", True)),
    ]
    dialog.tree.setFocus()
    for key in ("Home", "Shift+Down", "Space", "Down", "F2"):
        survey.press(key)
    survey.type("Land")
    survey.press("Return")
    survey.type("Other", dialog.rest.line)
    survey.press("Ctrl+Return")
    assert survey.column("trade")[5:] == ["Retail", "Retail", "Law", "Land", "Other"]
    assert steps(survey) == ["Replaced 5 values in trade"]


def test_countries_are_offered_their_step_and_items_are_merged(user_with):
    countries, tags = (
        ["Germany", "France", "USA", "Spain"],
        ["red|blue", "navy", "blue|navy", "red"],
    )
    user = user_with(csv_of(country=countries * 2, tags=tags * 2))
    page = explore(user, "country").facet
    user.click_button("Standardise countries…", page)
    user.click(user.space.step.apply)
    assert user.column("country")[2] == "United States"
    explore(user, "tags")
    for item in ("blue", "navy"):
        user.click_item(page.list, item)
    user.click(page.controls.rename)
    user.press("Return")
    assert user.column("tags")[:3] == ["red|blue", "blue", "blue"]


def test_a_long_list_grows_on_request(user_with):
    user = user_with(csv_of(name=[f"name {n}" for n in range(310)]))
    page = explore(user, "name").facet
    user.click_item(page.list, "and 10 more values")
    assert len(listed(page)) == 310
