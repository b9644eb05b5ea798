"""Teaching by example in the window: a few edits, and a few rows of a new column."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.reviewing import csv_of
from tests.support import cells
from workbench.gui.features.examples import ExamplesDialog
from workbench.gui.state.decisions import whole_fix
from workbench.transform.edits import EditCell

NAMES = ["Ana Reyes", "Bo Li", "Carla de Vos", "Dev", "Elif Berg"]


def type_over(user, text):
    """The first key opens the cell's editor."""
    user.type(text[0])
    QTest.keyClicks(QApplication.focusWidget(), text[1:])
    user.press("Return")


def lessons(user):
    return [f for f in user.document.problems.findings if f.title == "Like your edits"]


def new_cells(dialog):
    return [dialog.rows.item(line, 0).text() for line in range(dialog.rows.rowCount())]


def test_three_edits_become_a_finding_that_one_key_fixes(user_with):
    right = [f"{word} {n}" for n, word in enumerate(["Elm", "Oak", "Birch", "Yew"] * 5)]
    wrong = [f"old/{text}" if n % 2 else text for n, text in enumerate(right)]
    user = user_with(csv_of(plot=wrong, size=range(20)))
    for row in (2, 4, 6):
        user.click_cell(row, "plot")
        user.press("F2")
        user.type(right[row - 1])
        user.press("Return")
    lesson = user.document.problems.by_priority[0]
    assert lesson.reason.startswith("You changed 3 cells like this")
    assert lesson.reason.endswith("7 more look the same.")

    user.click_cell(8, "plot")
    assert user.space.review.hit.finding is lesson
    user.press("A")
    assert lessons(user)[0].count == 6
    user.press("Shift+A")
    assert user.column("plot") == right
    assert not lessons(user)
    user.press("Ctrl+Z")
    assert lessons(user)[0].count == 6


def test_a_fix_pressed_before_the_checks_catch_up_spares_the_cell_just_accepted(user_with):
    user = user_with(csv_of(pair=[f"{n + 10}x{n + 30}" for n in range(12)], size=range(12)))
    project = user.document.project
    for n in range(3):
        user.document.apply(EditCell(row=n + 1, column="pair", after=f"{n + 30}x{n + 10}"))
    user.settle()
    (stale,) = lessons(user)
    user.document.apply(EditCell(row=4, column="pair", after="33x13"))
    user.settle()
    carried = stale.narrowed([stale.flagged[0].rows != 4], spare_the_rest=False)
    assert cells(whole_fix(project, carried).table, "pair")[3:5] == ["33x13", "34x14"]


def test_a_column_is_made_from_typed_examples(user_with):
    user = user_with(csv_of(name=NAMES, age=range(30, 35)))
    user.menu("Clean", "Column from examples…")
    dialog = user.dialog
    assert not dialog.add.isEnabled()
    type_over(user, "Reyes, A.")
    type_over(user, "Li, B.")
    assert new_cells(dialog) == ["Reyes, A.", "Li, B.", "Vos, C.", "Dev, D.", "Berg, E."]
    type_over(user, "de Vos, C.")
    assert new_cells(dialog) == ["Reyes, A.", "Li, B.", "de Vos, C.", "", "Berg, E."]
    assert dialog.formula.value() == 'after(name, " ") + ", " + left(name, 1) + "."'
    assert "1 row left empty" in dialog.status.text()

    type_over(user, "nothing like it")
    assert dialog.status.text().startswith("No formula was found")
    assert not dialog.add.isEnabled()
    user.press("Up")
    user.press("Del")
    user.press("Ctrl+Return")
    assert user.column("result") == ["Reyes, A.", "Li, B.", "de Vos, C.", "", "Berg, E."]


def test_the_formula_and_the_name_can_be_edited(user_with):
    user = user_with(csv_of(name=NAMES, age=range(30, 35)))
    user.press("Ctrl+K")
    user.type("flash fill")
    user.press("Return")
    dialog = user.dialog
    assert isinstance(dialog, ExamplesDialog)
    type_over(user, "Ana")

    def fill_in(field, text):
        user.type(text, field)
        user.wait_until(lambda: not dialog.is_waiting)
        user.settle()

    fill_in(dialog.formula.line, "age + 1")
    assert new_cells(dialog) == ["31", "32", "33", "34", "35"]
    fill_in(dialog.name, "age")
    assert "already a column" in dialog.status.text()
    fill_in(dialog.name, "next")
    user.click_button("Add the column", dialog)
    assert user.column("next") == ["31", "32", "33", "34", "35"]
