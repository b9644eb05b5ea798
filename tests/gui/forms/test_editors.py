from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QLineEdit

from workbench.gui.forms.checklist import LINE_HEIGHT, ChecklistEditor
from workbench.gui.forms.editors import ChoiceEditor


def ticks_drawn(editor):
    items = map(editor.list.item, range(editor.list.count()))
    return [item.text() for item in items if item.checkState().value]


def test_other_choices_keep_the_ticks_that_still_apply(qtbot):
    qtbot.addWidget(editor := ChecklistEditor(dict.fromkeys("abc")))
    editor.set_value(["c", "b", "a"])
    with qtbot.assertNotEmitted(editor.edited):
        editor.set_choices({"a": None, "b": "it is text", "c": None, "d": None})
    assert editor.value() == ("c", "a")
    assert ticks_drawn(editor) == ["a", "c"]


def test_all_adds_what_was_found_to_what_was_ticked(user_with):
    user = user_with("a1,a2,a3,a4,b1,b2,b3,b4\n1,2,3,4,5,6,7,8\n")
    user.menu("Clean", "Who can be singled out…")
    editor = user.dialog.columns
    editor.set_value(["a2"])
    user.type("b", editor.findChild(QLineEdit))
    user.click_button("All", editor)
    assert list(editor.value()) == ticks_drawn(editor) == ["a2", "b1", "b2", "b3", "b4"]
    assert editor.list.visualItemRect(editor.list.item(4)).height() == LINE_HEIGHT
    user.press("Esc")


def test_the_wheel_changes_no_choice(qtbot):
    qtbot.addWidget(editor := ChoiceEditor({1: "One", 2: "Two"}))
    here, down = QPointF(5, 5), QPoint(0, -120)
    turn = QWheelEvent(here, here, down, down, Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
    QApplication.sendEvent(editor.box, turn)
    assert editor.value() == 1


def test_a_form_starts_on_the_selection_and_guesses_no_other_column(user_with):
    user = user_with("code,mass,height\nA1,70,180\nA2,60,170\nA3,80,185\n")
    user.click_cell(1, "mass")
    user.menu("Clean", "Merge columns…")
    assert user.space.step.form.parameters()["columns"] == ("mass",)
    user.press("Esc")
    user.menu("Clean", "Date from its parts…")
    assert "year" not in user.space.step.form.parameters()
    assert user.space.step.status.text() == "Year: fill this in."


def test_a_name_typed_without_its_suffix_replaces_nothing_unasked(user_with, tmp_path):
    user = user_with("a\n1\n")
    (old := tmp_path / "work.wbp").write_text("Somebody's work")
    user.press("Ctrl+S")
    user.pick_file(tmp_path / "work")
    assert old.read_text("utf-8") == "Somebody's work"
    user.click(user.dialog.buttons["Replace"])
    assert old.read_bytes().startswith(b"SQLite")
