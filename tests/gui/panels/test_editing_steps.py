import pytest


@pytest.fixture
def worked(user_with):
    user = user_with("id,x\nr1,10\nr2,20\nr3,\nr4,90\n")
    for step in (
        {"step": "impute", "columns": "x", "method": "mean"},
        {"step": "delete_rows", "rows": [4]},
    ):
        user.document.act("", lambda project, step=step: project.apply(step))
    user.settle()
    user.tab(user.space.tabs["below"], "Steps")
    return user, user.space.panels["Steps"]


def test_looking_at_an_earlier_step_changes_nothing(worked):
    user, steps = worked
    revision = user.document.snapshot.revision
    user.click_item(steps.list, "1. Filled")
    assert user.shown_rows == [3]
    assert user.look(3, "x").text == "40"
    assert user.document.snapshot.revision is revision
    user.press("Esc")
    assert user.shown_rows == [1, 2, 3]


def test_a_step_is_changed_moved_switched_off_and_deleted(worked):
    user, steps = worked
    user.click_item(steps.list, "Filled")
    user.click(steps.buttons["Change…"])
    user.choose(user.space.step.form.editors["method"], "The median")
    user.click(user.space.step.apply)
    assert user.column("x") == ["10", "20", "20"]
    steps.list.setFocus()
    user.press("Ctrl+Down")
    assert user.column("x") == ["10", "20", "15"]
    user.press("O")
    assert user.column("x") == ["10", "20", ""]
    assert [item.detail for item in steps.list.items] == ["1 row removed", "Switched off"]
    user.press("Up")
    user.press("Delete")
    assert user.column("x") == ["10", "20", "", "90"]
    for _ in range(4):
        user.press("Ctrl+Z")
    assert user.column("x") == ["10", "20", "40"]


def test_a_step_that_no_longer_fits_is_named(worked):
    user, steps = worked
    edit = {"step": "edit_cell", "row": 3, "column": "x", "before": "40", "after": "41"}
    user.document.act("", lambda project: project.apply(edit))
    user.click_item(steps.list, "Filled")
    user.click(steps.buttons["Switch off"])
    assert "Set x in row 3" in user.window.messages.text
    assert steps.list.items[-1].detail.startswith("No longer fits")


def test_a_note_reaches_the_ledger(worked):
    user, steps = worked
    user.click_item(steps.list, "Deleted row")
    user.click(steps.buttons["Add a note…"])
    user.type("A test entry", user.dialog.text)
    user.click(user.dialog.save)
    assert user.document.project.ledger().reason.tolist()[-1] == "A test entry"


def test_acting_after_an_undo_keeps_the_undone_steps(worked):
    user, _ = worked
    user.press("Ctrl+Z")
    user.document.act("", lambda project: project.apply({"step": "delete_rows", "rows": [1]}))
    user.tab(user.space.tabs["below"], "Action log")
    user.click_item(user.space.panels["Action log"].list, "Deleted row 4")
    assert user.column("id") == ["r1", "r2", "r3"]
