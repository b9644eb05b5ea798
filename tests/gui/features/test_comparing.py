import pytest

from tests.gui.preparing import DEGENERATE, LONG_NAME
from tests.invented import expenses

OLD = "sku,name,price,bin\nA1,bolt,2.50,x\nA2,nut,1,x\nA3,pin,4,y\nA4,rod,7,y\n"
NEW = "sku,name,price\nA1,Bolt,2.5\nA3,pin,4\nA4,rod,9\nA5,cog,3\n"


def compared(user, path, text):
    path.write_text(text)
    user.menu("Review", "Compare tables")
    panel = user.space.panels["Compare tables"]
    assert panel.state.isVisible()
    user.click_button("Choose the older table…")
    user.pick_file(path)
    assert panel.list.isVisible()
    assert not panel.state.isVisible()
    return panel


def test_the_grid_shows_a_diff_by_the_found_key_and_by_a_chosen_one(user_with, tmp_path):
    user = user_with(NEW)
    panel = compared(user, tmp_path / "old.csv", OLD)
    assert (panel.key.value(), user.shown_rows) == (("sku",), [1, -2, 3, 4])
    assert (user.look(1, "name").was, user.look(1, "price").was) == ("bolt", None)
    assert user.look(-2, "name")[:3] == ("nut", None, True)
    assert user.look(3, "bin")[:3] == ("y", None, True)
    user.click_item(panel.list, "price")
    assert user.shown_rows == [3]

    panel.key.set_value(["name"])
    user.settle()
    user.click_item(panel.list, "Rows removed")
    assert user.shown_rows == [-1, -2]
    user.click_button("Save the list…")
    user.pick_file(tmp_path / "list.csv")
    assert "removed,1,,bolt" in (tmp_path / "list.csv").read_text("utf-8")

    user.document.act("Deleting", lambda p: p.apply({"step": "delete_columns", "columns": "name"}))
    user.settle()
    assert (panel.key.value(), user.shown_rows) == (("sku",), [1, 2, 3, 4])


def test_long_names_do_not_push_the_panel_out_of_a_small_window(user_with, tmp_path):
    def lengthened(text):
        text = text.replace("sku", LONG_NAME.replace(" ", "_")).replace("bin", LONG_NAME + "3")
        return text.replace("price", LONG_NAME + "2")

    user = user_with(lengthened(NEW))
    user.window.resize(960, 540)
    panel = compared(user, tmp_path / f"{LONG_NAME}1.csv", lengthened(OLD))
    assert panel.minimumSizeHint().width() <= panel.width() < 320
    assert user.window.size().toTuple() == (960, 540)


@pytest.mark.parametrize(
    ("old", "new"), list(zip(DEGENERATE, DEGENERATE[1:] + DEGENERATE[:1], strict=True))
)
def test_degenerate_tables_are_compared(user_with, tmp_path, old, new):
    user = user_with(new)
    panel = compared(user, tmp_path / "old.csv", old)
    figures = {item.title: item.figure for item in panel.list.items}
    growth = int(figures["Rows added"]) - int(figures["Rows removed"])
    assert growth == new.count("\n") - old.count("\n")
    for title in ("Rows added", "Rows removed", "Rows changed", "All rows that differ"):
        user.click_item(panel.list, title)
        assert len(user.shown_rows) == int(figures[title])


def test_drift_is_reviewed_first_and_a_vanished_column_can_be_judged(user_with, tmp_path):
    expenses(3, 60).to_csv(tmp_path / "march.csv", index=False)
    user = user_with(expenses(4, 60).drop(columns="km").to_csv(index=False))
    user.menu("Review", "Find drift from an earlier delivery…")
    user.pick_file(tmp_path / "march.csv")
    problems = user.space.panels["Problems"].list
    assert (problems.items[0].title, problems.items[0].detail) == ("Vanished column", "sure · km")
    user.click_item(problems, "Vanished column")
    user.press("G")
    assert "drift" not in {finding.kind for finding in user.document.problems.findings}


def test_a_drafted_dependency_is_kept_and_then_fills_a_gap(user_with):
    rows = [f"{n},Z{n % 4},{('Ely', 'Rye', 'Wem', 'Ely')[n % 4] * (n != 9)}\n" for n in range(40)]
    user = user_with("n,zone,town\n" + "".join(rows))
    user.menu("Clean", "Draft rules from this table…")
    user.dialog.checklist.set_value(["zone gives town"])
    user.click_button("Add 1 rule", user.dialog)
    user.tab(user.space.tabs["left"], "Rules")
    user.click_item(user.space.panels["Rules"].list, "zone gives town")
    user.click_button("Fill and correct…", user.dialog)
    user.click_button("Apply")
    assert user.column("town")[9] == "Rye"
