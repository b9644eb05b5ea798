import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument

from workbench.engine.step import STEPS
from workbench.gui.state.sheet import show_invisibles

SIZES = "name,size\nb,10\nA,9\nd,\nc,100\n"


def test_a_header_click_sorts_by_meaning_and_changes_no_data(user_with):
    user = user_with(SIZES)
    for expected in ([2, 1, 4, 3], [4, 1, 2, 3], [1, 2, 3, 4]):
        user.click_header("size")
        assert user.shown_rows == expected
    assert not user.document.snapshot.can_undo


def test_an_edit_in_a_sorted_grid_lands_on_the_row_shown(user_with):
    user = user_with(SIZES)
    user.click_header("name")
    assert user.shown_rows == [2, 1, 4, 3]
    for key in ("Down", "Right", "E"):
        user.press(key)
    user.type("11")
    user.press("Return")
    assert user.column("size") == ["11", "9", "", "100"]


@pytest.mark.parametrize("text", ["a\u00a0b ", '"two\r\nlines"', "x" * 40_000])
def test_opening_the_editor_without_typing_changes_nothing(user_with, text):
    user = user_with(f"id,note\n1,{text}\n2,plain\n")
    user.click_cell(1, "note")
    user.press("E")
    user.click_cell(2, "id")
    assert not user.document.snapshot.can_undo


def test_selected_rows_are_deleted(user_with):
    user = user_with(SIZES)
    user.click_cell(2, "name")
    user.press("Shift+Down")
    user.menu("Edit", "Delete rows")
    assert user.column("name") == ["b", "c"]


def test_the_log_jumps_to_any_point(user_with):
    user = user_with(SIZES)
    for step, column in (("Change letter case…", "name"), ("Delete columns…", "size")):
        user.click_cell(1, column)
        user.menu("Clean", step)
        user.press("Return")
    assert user.document.table.names == ["name"]
    user.click_item(user.space.panels["Action log"].list, "Opened")
    assert user.column("name") == ["b", "A", "d", "c"]
    assert [item.is_dimmed for item in user.space.panels["Action log"].list.items] == [
        False,
        True,
        True,
    ]
    user.click_item(user.space.panels["Action log"].list, "title case")
    assert user.document.table.names == ["name", "size"]
    assert user.column("name") == ["B", "A", "D", "C"]


def test_markup_in_cells_and_names_stays_text(user_with):
    user = user_with("<b>x</b>,n\n <i>a</i> & b,1\n<i>a</i> & b,2\nc,3\n")
    page = QTextDocument()
    page.setHtml(user.index(1, "<b>x</b>").data(Qt.ItemDataRole.ToolTipRole))
    assert "<i>a</i> & b" in page.toPlainText()
    page.setHtml(user.grid.column_header.describe(0))
    assert "<b>x</b>" in page.toPlainText()


def test_unseen_characters_are_drawn():
    assert show_invisibles(" a b  c\u200b\u00a0\n") == "·a b··c◊°¶"


def test_a_histogram_bar_filters_and_escape_lifts_it(user_with):
    user = user_with("id,x\n" + "".join(f"r{n},{x}\n" for n, x in enumerate([1, 2, 2, 3, 50, 51])))
    user.click_plot(user.space.panels["Outliers"].histogram, 50, 1)
    assert user.shown_rows == [5, 6]
    user.press("Esc")
    assert len(user.shown_rows) == 6


def test_a_rule_is_counted_live_and_lights_up_its_cells(user_with):
    user = user_with(SIZES)
    user.click_cell(1, "size")
    user.menu("Clean", "Add a rule…")
    dialog = user.dialog
    assert not dialog.keep.isEnabled()
    user.type("9.5", dialog.form.editors["min"].line)
    assert dialog.status.text() == "1 row breaks this: 2."
    user.click(dialog.keep)
    assert user.look(2, "size").mark
    user.tab(user.space.tabs["left"], "Rules")
    user.click_item(user.space.panels["Rules"].list, "size is at least 9.5", "Broken in 1 row")
    user.click_button("Remove")
    assert not user.look(2, "size").mark


@pytest.mark.parametrize("text", [SIZES, "name,size\n", "name\nonly\n"])
def test_every_step_has_a_form_that_previews_or_says_what_it_needs(user_with, text):
    user = user_with(text)
    for step in (step for step in STEPS.values() if step.menu):
        user.window.current.commands.steps[step].trigger()
        user.settle()
        status = user.space.step.status.text()
        assert status, step
        assert "failed" not in status, step
    user.press("Esc")
    assert user.space.step is None
    assert user.document.preview is None


def test_the_screen_shows_what_a_fresh_paint_would(user_with):
    user = user_with("town,size,note\n" + "rome,1,a\n oslo,2,b\n" * 5)
    user.document.act("", lambda p: p.apply({"step": "trim", "columns": "town"}))
    user.settle()
    cells = user.grid.viewport()
    corner = cells.mapTo(user.window, cells.rect().topLeft())
    shown = cells.screen().grabWindow(user.window.winId(), corner.x(), corner.y(), 200, 200)
    on_screen, fresh = shown.toImage(), cells.grab(shown.rect()).toImage()
    assert on_screen.convertToFormat(fresh.format()) == fresh
