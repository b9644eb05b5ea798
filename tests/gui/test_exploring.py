"""Facets, search, hidden and frozen columns, the clipboard, and the palette."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from workbench.engine.step import STEPS
from workbench.shipped import HOSPITAL

CITIES = ["Rome", "Oslo", "Rome", "Lyon"] * 5
TAGS = ["red|blue", "blue", "green|red", "green"] * 5
SHOPS = "id,city,size,opened,tags\n" + "".join(
    f"s{n},{city},{'' if n == 5 else 10 * n},2031-03-{n:02},{tags}\n"
    for n, (city, tags) in enumerate(zip(CITIES, TAGS, strict=True), start=1)
)


@pytest.fixture
def shops(user_with):
    return user_with(SHOPS)


def explore(user, name):
    user.click_cell(user.shown_rows[0], name)
    user.menu("View", "Filter by this column…")
    return user.space.panels["Columns"]


def test_facets_combine_and_their_counts_follow_each_other(shops):
    facet = explore(shops, "city").facet
    shops.click_item(facet.list, "Rome")
    shops.click_item(facet.list, "Lyon")
    assert len(shops.shown_rows) == 15
    explore(shops, "tags")
    assert {i.title: i.figure for i in facet.list.items} == {
        "green": "10",
        "red": "10",
        "blue": "5",
    }
    shops.click_item(facet.list, "green")
    explore(shops, "opened")
    shops.type("2031-03-08", facet.high)
    shops.press("Return")
    assert shops.shown_rows == [3, 4, 7, 8]
    assert shops.space.rows_bar.count.text() == "4 of 20 rows"
    shops.click(shops.space.rows_bar.chips.itemAt(0).widget())
    assert len(shops.space.display.filters) == 2


def test_a_range_is_dragged_and_a_kind_of_problem_ticked(shops):
    facet = explore(shops, "size").facet
    view, box = facet.plot.view, facet.plot.box
    start, end = (
        view.mapFromScene(box.mapViewToScene(QPointF(x, 1)))
        for x in (facet.region.getRegion()[0], 155)
    )
    QTest.mouseMove(view.viewport(), start)
    QTest.mousePress(view.viewport(), Qt.LeftButton, pos=start)
    for point in ((start + end) / 2, end):
        QTest.qWait(30)
        QTest.mouseMove(view.viewport(), point)
    QTest.mouseRelease(view.viewport(), Qt.LeftButton, pos=end)
    shops.settle()
    assert shops.shown_rows == [16, 17, 18, 19, 20]
    shops.press("Esc")
    shops.click_item(facet.list, "Gaps")
    assert shops.shown_rows == [5]


def test_statistics_suit_the_attribute_type_and_meanings_are_steps(shops):
    panel = explore(shops, "size")
    shops.tab(panel.tabs, "Statistics")
    assert dict(panel.statistics.figures.lines)["Median"] == "110"
    shops.tab(panel.tabs, "Meaning")
    shops.choose(panel.meaning.choices["attribute"], "Nominal")
    shops.type("Floor area", panel.meaning.description)
    shops.click(panel.meaning.save)
    assert shops.document.table["size"].meaning.description == "Floor area"
    shops.tab(panel.tabs, "Statistics")
    assert "Mean" not in dict(panel.statistics.figures.lines)


def test_search_finds_rows_and_columns(shops):
    shops.press("Ctrl+F")
    shops.type("lYo")
    shops.press("Return")
    assert shops.shown_rows == [4, 8, 12, 16, 20]
    shops.press("Esc")
    assert shops.window.current.commands.toolbar.search.text() == ""
    shops.tab(shops.space.tabs["left"], "Columns")
    panel = shops.space.panels["Columns"]
    shops.type("ope", panel.search)
    assert [item.title for item in panel.list.items] == ["opened"]
    shops.click_item(panel.list, "opened")
    assert shops.space.display.column.name == "opened"


def test_columns_are_hidden_and_frozen_without_changing_the_table(user):
    user.open(HOSPITAL.path)
    user.click_cell(1, "age")
    user.menu("View", "Hide the column")
    user.click_cell(2, "name")
    user.menu("View", "Freeze or thaw the column")
    assert [column.name for column in user.grid.sheet.columns[:3]] == [
        "name",
        "admission_id",
        "city",
    ]
    user.click_cell(2, "readmitted")
    pane = user.grid.frozen_pane
    user.click(pane.viewport(), pane.visualRect(user.index(3, "name")).center())
    assert user.grid.horizontalScrollBar().value() > 0
    assert not user.document.snapshot.can_undo
    user.press("F2")
    assert pane.isAncestorOf(QApplication.focusWidget())
    user.type("Ada")
    user.press("Return")
    assert user.column("name")[2] == "Ada"
    user.click_button("1 hidden")
    assert len(user.grid.sheet.columns) == len(user.document.table.columns)


def test_a_block_is_copied_and_pasted_as_one_action(shops):
    shops.click_cell(1, "city")
    for keys in ("Shift+Down", "Shift+Right", "Ctrl+C"):
        shops.press(keys)
    assert QApplication.clipboard().text() == "Rome\t10\nOslo\t20\n"
    shops.click_cell(20, "city")
    shops.press("Ctrl+V")
    assert "do not fit" in shops.window.messages.text
    shops.click_cell(4, "city")
    shops.press("Ctrl+V")
    shops.press("Return")
    assert (shops.column("city")[3:5], shops.column("size")[3:5]) == (
        ["Rome", "Oslo"],
        ["10", "20"],
    )
    shops.press("Ctrl+Z")
    assert shops.column("city") == CITIES


def test_a_long_cell_is_read_and_edited_whole(user_with):
    user = user_with(f'id,note\n1,"first\n{"word " * 200}end"\n2,short\n')
    user.click_cell(1, "note")
    user.press("F3")
    assert user.dialog.text.toPlainText().endswith("word end")
    user.type("The ", user.dialog.text)
    user.click(user.dialog.save)
    assert user.column("note")[0].startswith("The first\nword")


def test_changed_cells_and_removed_rows_are_shown_on_demand(shops):
    shops.document.act("", lambda p: p.apply({"step": "delete_rows", "rows": [2]}))
    shops.document.act("", lambda p: p.apply({"step": "impute", "columns": "size"}))
    shops.menu("View", "Changed cells")
    assert shops.shown_rows == [2, 5]
    assert (shops.look(5, "size").was, shops.look(5, "size").text) == ("", "115")
    shops.menu("View", "Removed rows")
    assert shops.shown_rows == [2]
    assert shops.look(2, "city")[:3] == ("Oslo", None, True)
    shops.press("Esc")
    assert len(shops.shown_rows) == 19


def test_the_palette_reaches_every_step_and_column(shops):
    shops.press("Ctrl+K")
    for step in (step for step in STEPS.values() if step.menu):
        shops.dialog.field.setText(step.title)
        assert f"{step.title}…" in [item.title for item in shops.dialog.list.items[:3]]
    shops.type("tags")
    shops.press("Return")
    assert shops.space.display.column.name == "tags"
    shops.press("Ctrl+K")
    shops.type("letter case")
    shops.press("Return")
    shops.press("Return")
    assert shops.column("tags")[0] == "Red|Blue"


def test_the_context_menus_reach_every_step(shops):
    def titles(menu):
        return {t for a in menu.actions() for t in (titles(a.menu()) if a.menu() else [a.text()])}

    for widget in (shops.grid.viewport(), shops.grid.column_header.viewport()):
        click = QContextMenuEvent(QContextMenuEvent.Mouse, QPoint(20, 9), QPoint(99, 99))
        QApplication.sendEvent(widget, click)
        menu = QApplication.activePopupWidget()
        assert {f"{step.title}…" for step in STEPS.values() if step.menu} <= titles(menu)
        menu.close()


def test_the_layout_is_remembered(shops, new_window, tmp_path):
    shops.menu("View", "Tools")
    shops.menu("File", "Close")
    other = new_window()
    other.open(tmp_path / "table.csv")
    assert not other.space.docks.by_side["right"].isVisible()


def test_the_palette_knows_the_names_that_other_programs_use(user_with):
    user = user_with("region,sales\nNorth,1\n,2\nSouth,3\n,4\n")
    user.press("Ctrl+K")
    for typed, title in {
        "vlookup": "Look up in a table…",
        "cluster": "Merge spellings…",
        "text to columns": "Split a column…",
        "normalize": "Scale…",
        "one hot": "Encode categories…",
        "text facet": "Filter by this column…",
        "join": "Join a table…",
        "fill down": "Fill down…",
    }.items():
        user.type(typed, into=user.dialog.field)
        assert user.dialog.list.items[0].title == title
    user.press("Return")
    user.click(user.space.step.apply)
    assert user.column("region") == ["North", "North", "South", "South"]
