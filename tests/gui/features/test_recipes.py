"""Saving a recipe in the window, and replaying it on next month's file."""

import runpy

import pytest
from PySide6.QtWidgets import QLabel

from tests.recipes.test_reading_options import monthly_recipe, workbook
from tests.support import cells
from workbench.engine.step import parse_step
from workbench.gui.grid.view import SheetView

MAY = "id,city,price\n1, Rome,10\n2,Oslo,\n3,Oslo,30\n"


def words_in(dialog):
    return " ".join(label.text() for label in dialog.findChildren(QLabel) if label.isVisible())


@pytest.fixture
def user(user, tmp_path):
    (tmp_path / "may.csv").write_text(MAY)
    user.open(tmp_path / "may.csv")
    for step in (
        {"step": "trim", "columns": ["city"]},
        {"step": "edit_cell", "row": 2, "column": "city", "after": "<b>Bern"},
        {"step": "impute", "columns": ["price"], "method": "mean"},
    ):
        user.document.apply(parse_step(step))
    user.settle()
    return user


def test_a_saved_recipe_is_mapped_previewed_replayed_and_undone(user, new_window, tmp_path):
    user.menu("File", "Save the steps as a recipe…")
    user.pick_file(tmp_path / "may.json")
    assert "holds data: the values of corrected cells" in user.window.messages.text
    (tmp_path / "june.csv").write_text("id,town,prices\n7,Lyon ,4\n8,Oslo,\n9,Oslo,6\n")
    user = new_window()
    user.open(tmp_path / "june.csv")
    user.menu("File", "Replay a recipe…")
    user.pick_file(tmp_path / "may.json")
    dialog = user.dialog
    assert [choice.value() for choice in dialog.choices.values()] == [None, "prices"]
    assert not dialog.run.isEnabled()
    user.choose(dialog.choices["city"], "town")
    assert "Skipped step 2 of the recipe (Set city in row 2 to “<b>Bern”)" in words_in(dialog)
    user.click(dialog.refit)
    [shown] = [view.sheet for view in dialog.findChildren(SheetView) if view.isVisible()]
    towns = [(look.was, look.text) for look in shown.looks(0, 2, 1)]
    assert towns == [("Lyon·", "Lyon"), (None, "Oslo")]
    assert user.document.table.names == ["id", "town", "prices"]
    user.click(dialog.run)
    assert user.column("city") == ["Lyon", "Oslo", "Oslo"]
    assert user.column("price") == ["4", "5", "6"]
    assert user.window.messages.text == "Replayed 2 steps, and skipped 1."
    user.press("Ctrl+Z")
    assert user.column("town")[0] == "Lyon "


def test_the_steps_are_saved_as_a_script(user, tmp_path):
    user.menu("File", "Save the steps as a script…")
    user.pick_file(tmp_path / "clean.py")
    project = runpy.run_path(str(tmp_path / "clean.py"))["clean"](tmp_path / "may.csv")
    assert cells(project, "city") == ["Rome", "<b>Bern", "Oslo"]


def test_a_recipe_that_cannot_run_is_explained(user, tmp_path):
    (tmp_path / "bad.json").write_text('{"steps": [{"step": "scale", "columns": "city"}]}')
    user.menu("File", "Replay a recipe…")
    user.pick_file(tmp_path / "bad.json")
    assert "Step 1 of the recipe cannot run" in words_in(user.dialog)
    assert not user.dialog.run.isEnabled()
    user.press("Esc")


def test_a_replay_reads_the_recipes_sheets_and_removes_their_totals(new_window, tmp_path):
    recipe = monthly_recipe(tmp_path)
    user = new_window()
    user.open(workbook(tmp_path / "june.xlsx", 9))
    user.menu("File", "Replay a recipe…")
    user.pick_file(recipe)
    assert "read again as the recipe says: 2 sheets stacked" in words_in(user.dialog)
    user.click(user.dialog.run)
    assert user.column("qty") == [str(n) for n in range(1, 10)] * 2
    user.press("Ctrl+Z")
    assert len(user.column("qty")) == 20
