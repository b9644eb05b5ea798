from PySide6.QtWidgets import QApplication

from tests.support import cells

ORDERS = "shop,amount\nA,10\nB,7\nA,400\n"


def test_a_summary_stands_beside_the_table_and_follows_it(user_with):
    user = user_with(ORDERS)
    tabs = user.space.tables
    assert not tabs.bar.isVisible()
    user.click_cell(1, "shop")
    user.menu("Clean", "Group and summarise…")
    user.click(user.space.step.keep)
    assert (tabs.current, cells(tabs.view.sheet, "rows")) == (("Summary", "By shop"), ["2", "1"])
    assert user.column("shop") == ["A", "B", "A"]

    user.document.act("", lambda project: project.apply({"step": "delete_rows", "rows": [1]}))
    user.settle()
    assert cells(tabs.view.sheet, "rows") == ["1", "1"]
    tabs.view.setFocus()
    user.press("Ctrl+A")
    user.press("Ctrl+C")
    assert QApplication.clipboard().text().split() == ["A", "1", "B", "1"]
    user.click_button("Change…", tabs)
    user.type("Orders", user.space.step.name)
    user.click(user.space.step.apply)
    assert [summary.name for summary in user.document.project.summaries] == ["Orders"]
    user.click_button("Remove", tabs)
    assert (tabs.bar.isVisible(), user.grid.isVisible()) == (False, True)


def test_a_lookup_table_is_seen_and_read_again(user_with, tmp_path):
    user = user_with(ORDERS)
    (shops := tmp_path / "shops.csv").write_text("shop,town\nA,Bern\n")
    user.document.act("", lambda p: p.apply({"step": "look_up", "table": shops, "on": "shop"}))
    user.settle()
    tabs = user.space.tables
    user.click(tabs.bar, tabs.bar.tabRect(1).center())
    shops.write_text("shop,town\nA,Bern\nB,Oslo\n")
    user.click_button("Read it again", tabs)
    assert cells(tabs.view.sheet, "town") == ["Bern", "Oslo"]
    assert user.column("town") == ["Bern", "Oslo", "Bern"]
    assert user.window.messages.text == "Refreshed shops.csv: 1 cell changed."
