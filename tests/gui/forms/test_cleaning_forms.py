"""The cleaning steps' forms, used with clicks and keys."""

from pydantic import Field
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea

from workbench.cleaning.formats.standardise_text import Trim
from workbench.engine.step import STEPS
from workbench.gui.state.filters import ChosenRows

PEOPLE = """name,ward,mass,height,born
Ana Roy,A,72,180,1990-03-01
Bo Sen,B,80,160,1985-07-19
Cy Ito,A,55,170,2001-11-30
Di Uhl,C,64,160,1985-07-19
"""


def editors(user):
    return user.space.step.form.editors


def tick(user, editor, name):
    (item,) = editor.list.findItems(name, Qt.MatchFlag.MatchExactly)
    user.click(editor.list.viewport(), editor.list.visualItemRect(item).center())


def pick(user, box, text):
    box.showPopup()
    box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
    QTest.keyClick(box.view(), Qt.Key.Key_Return)
    user.settle()


def test_every_form_of_the_clean_menu_opens_and_fits_its_panel(user_with):
    user = user_with(PEOPLE)
    user.click_cell(1, "born")
    for step in (step for step in STEPS.values() if step.menu and step.menu[0] == "Clean"):
        user.space.start_step(step)
        user.settle()
        scroller = user.space.step.findChild(QScrollArea)
        assert scroller.widget().width() <= scroller.viewport().width(), step.id
        assert user.space.step.status.text(), step.id


def test_a_formula_is_completed_explained_and_previewed(user_with):
    user = user_with(PEOPLE)
    user.menu("Clean", "Column from a formula…")
    formula = editors(user)["formula"]
    QTest.keyClicks(formula.line, "round(mas")
    QTest.keyClick(formula.completer.popup(), Qt.Key.Key_Down)
    QTest.keyClick(formula.completer.popup(), Qt.Key.Key_Return)
    assert formula.value() == "round(mass"
    assert formula.help.text().startswith("round(x, digits)")
    QTest.keyClicks(formula.line, " / (")
    pick(user, formula.columns, "height")
    QTest.keyClicks(formula.line, " / 100) ^ 2, 1)")
    user.type("bmi", editors(user)["name"].line)
    assert user.look(1, "bmi").text == "22.2"
    user.press("Return")
    assert user.column("bmi") == ["22.2", "31.3", "19", "25"]


def test_conditions_are_added_and_removed_and_offer_values(user_with):
    user = user_with(PEOPLE)
    user.menu("Clean", "Keep or remove rows…")
    where, match = editors(user)["where"], editors(user)["match"]
    first = where.records[0].form.editors
    user.choose(first["column"], "ward")
    user.choose(first["value"], "A")
    assert (user.space.step.status.text(), match.isVisible()) == ("2 rows removed", False)
    user.click(where.add)
    second = where.records[1].form.editors
    user.choose(second["column"], "mass")
    user.choose(second["test"], "is less than")
    user.type("60", second["value"].box.lineEdit())
    assert (user.space.step.status.text(), match.isVisible()) == ("1 row removed", True)
    user.click(user.space.step.apply)
    assert user.shown_rows == [1, 2, 4]


def test_a_join_guesses_its_key_and_can_be_edited_without_the_file(user_with, tmp_path):
    user = user_with(PEOPLE)
    (wards := tmp_path / "wards.csv").write_text("head,code,beds\nIto,A,4\nRoy,B,9\n")
    user.menu("Clean", "Join a table…")
    user.click(editors(user)["table"].choose)
    user.pick_file(wards)
    assert editors(user)["on"].value() == ({"column": "ward", "there": "code"},)
    assert user.space.step.notes.text().startswith("3 of 4 rows matched.")
    tick(user, editors(user)["bring"], "beds")
    user.click(user.space.step.apply)
    assert user.column("beds") == ["4", "9", "4", ""]

    wards.unlink()
    user.space.edit_step(user.document.snapshot.revision.entries[0])
    user.settle()
    assert editors(user)["on"].records[0].form.editors["column"].box.findText("beds") < 0
    user.choose(editors(user)["keep"], "Only matched rows (inner join)")
    user.click(user.space.step.apply)
    assert (user.column("beds"), len(user.document.project.steps)) == (["4", "9", "4"], 1)
    assert "head" not in user.document.table


def test_a_step_with_a_parameter_named_keys_can_be_edited(user_with):
    class Keyed(Trim):
        keys: str = Field("", title="Keys", description="An extension may use any name.")

    user = user_with(PEOPLE.replace("Bo Sen", "Bo  Sen"))
    user.document.act("Applying", lambda project: project.apply(Keyed(columns="name", keys="k")))
    user.settle()
    user.space.edit_step(user.document.snapshot.revision.entries[0])
    user.settle()
    assert editors(user)["keys"].value() == "k"


def test_an_unreadable_second_table_is_named(user_with, tmp_path):
    user = user_with(PEOPLE)
    (tmp_path / "empty.csv").touch()
    user.menu("Clean", "Append a table…")
    user.click(editors(user)["table"].choose)
    user.pick_file(tmp_path / "empty.csv")
    assert "it is empty" in editors(user)["table"].about.text()
    assert not user.space.step.apply.isEnabled()


def test_a_step_takes_all_rows_unless_told_to_take_those_shown(user_with):
    user = user_with(PEOPLE)
    user.space.display.set_filter(ChosenRows("Some", user.document.table.rows.ids[:1]))
    user.settle()
    user.click_cell(1, "name")
    user.menu("Clean", "Find and replace…")
    user.choose(editors(user)["find"], "A space")
    assert user.space.step.status.text() == "4 cells changed"
    user.choose(user.space.step.scope, "Only the 1 shown")
    user.click(user.space.step.apply)
    assert user.column("name")[:2] == ["AnaRoy", "Bo Sen"]


def test_values_are_mapped_by_picking_them(user_with):
    user = user_with(PEOPLE)
    user.click_cell(1, "ward")
    user.menu("Clean", "Replace values…")
    mapping = editors(user)["mapping"]
    pick(user, mapping.picker, "A")
    for letter in "North":
        QTest.keyClicks(QApplication.focusWidget(), letter)
    user.settle()
    user.click(user.space.step.apply)
    assert user.column("ward") == ["North", "B", "North", "C"]


def test_grouping_then_reordering(user_with):
    user = user_with(PEOPLE)
    user.click_cell(1, "ward")
    user.menu("Clean", "Group and summarise…")
    assert editors(user)["by"].value() == ("ward",)
    figure = editors(user)["summaries"].records[0].form.editors
    user.choose(figure["summary"], "Mean")
    user.choose(figure["column"], "mass")
    user.click(user.space.step.apply)
    assert user.column("mass_mean") == ["63.5", "80", "64"]
    user.menu("Clean", "Reorder columns…")
    user.press("Alt+Down")
    user.click(user.space.step.apply)
    assert user.document.table.names == ["mass_mean", "ward"]


def test_the_rows_that_can_be_singled_out_are_counted_and_shown(user_with):
    user = user_with(PEOPLE)
    user.menu("Clean", "Who can be singled out…")
    for name in ("height", "born"):
        tick(user, user.dialog.columns, name)
    assert user.dialog.headline.text() == "2 of 4 rows are unique."
    user.click(user.dialog.show_rows)
    assert user.shown_rows == [1, 3]


def test_a_table_is_transposed_and_numbered_from_the_menu(user_with):
    user = user_with("measure,May,June\nmass,12,13\nheight,7,8\n")
    for title in ("Transpose…", "Number the rows…"):
        user.menu("Clean", title)
        user.click(user.space.step.apply)
    assert user.document.table.names == ["row_number", "measure", "mass", "height"]
    assert (user.column("row_number"), user.column("mass")) == (["1", "2"], ["12", "13"])
