"""Open, see problems, fix, look at plots, undo, export: with clicks and keys."""

import csv
import hashlib

from PySide6.QtCore import Qt

from workbench.gui.state.problems import mark_kind

ORDERS = """\
order_id,city,placed,price,weight
1,Rome,2031-02-09,12,3.1
2, Rome,2031-03-14,15,2.4
3,Oslo,19/07/2031,18,
4,Oslo,2031-04-02,20,4.0
4,Oslo,2031-04-02,20,4.0
5,Rome,2031-05-30,22,2.9
6,Lyon,2031-06-12,25,3.6
7,Lyon,2031-06-25,27,2.2
8,Oslo,2031-07-01,90,3.3
"""


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_main_job(user, tmp_path):
    source = tmp_path / "orders.csv"
    source.write_text(ORDERS)
    user.click(user.window.welcome.open)
    user.pick_file(source)
    space = user.space
    assert user.window.windowTitle().startswith("orders.csv")

    # Problems light up with no set-up, and say why.
    assert mark_kind(user.look(2, "city").mark) == "format"
    assert mark_kind(user.look(3, "weight").mark) == "gap"
    assert mark_kind(user.look(5, "city").row_mark) == "duplicate"
    assert user.look(1, "city").mark == 0
    assert "spaces" in user.index(2, "city").data(Qt.ItemDataRole.ToolTipRole)
    user.click_cell(2, "city")
    assert "spaces" in space.inspector.reason.text()
    user.press("A")
    assert user.column("city")[1] == "Rome"
    assert user.look(2, "city").mark == 0

    # A click in the Problems panel filters the grid, and the fix is previewed there.
    user.click_item(space.panels["Problems"].list, "", "whole rows")
    assert user.shown_rows == [4, 5]
    user.click(space.inspector.fix)
    assert user.look(5, "city").is_removed
    assert len(user.document.table) == 9
    user.click(space.preview_bar.apply)
    assert user.shown_rows == [1, 2, 3, 4, 6, 7, 8, 9]

    # A hand edit, and a step from its form.
    user.click_cell(3, "placed")
    user.press("F2")
    user.type("2031-07-19")
    user.press("Return")
    user.click_cell(3, "weight")
    user.menu("Clean", "Fill gaps…")
    assert (user.look(3, "weight").was, user.look(3, "weight").text) == ("", "3.1")
    user.click(space.step.apply)

    # The outlier's dot selects its row.
    user.click_cell(1, "price")
    assert space.panels["Outliers"].summary.text() == "1 outlier in 8 values"
    user.click_plot(space.panels["Outliers"].box, 90, 0)
    assert space.display.cell.row == 9
    user.click(space.panels["Outliers"].treatments["cap"])
    user.press("Return")
    assert user.column("price")[-1] == "40.25"

    user.tab(space.tabs["right"], "Scaling")
    assert space.panels["Scaling"].summary.text() == "Fitted: min 12, max 40.25"
    user.click(space.panels["Scaling"].preview)
    user.click(space.preview_bar.apply)
    assert user.column("price")[-1] == "1"

    user.press("Ctrl+Z")
    user.tool("Undo")
    assert user.column("price")[-1] == "90"
    user.press("Ctrl+Shift+Z")
    assert user.column("price")[-1] == "40.25"

    user.click(user.window.current.commands.export)
    user.click(user.dialog.export)
    assert "Exported orders_clean.csv" in user.window.messages.text
    assert source.read_text("utf-8") == ORDERS
    assert (tmp_path / "orders_clean.csv").read_text("utf-8").splitlines() == [
        "order_id,city,placed,price,weight",
        "1,Rome,2031-02-09,12,3.1",
        "2,Rome,2031-03-14,15,2.4",
        "3,Oslo,2031-07-19,18,3.1",
        "4,Oslo,2031-04-02,20,4.0",
        "5,Rome,2031-05-30,22,2.9",
        "6,Lyon,2031-06-12,25,3.6",
        "7,Lyon,2031-06-25,27,2.2",
        "8,Oslo,2031-07-01,40.25,3.3",
    ]
    ledger = read_csv(tmp_path / "orders_clean.ledger.csv")
    assert [tuple(line.values())[:6] for line in ledger] == [
        ("1", "changed", "2", "city", " Rome", "Rome"),
        ("2", "row_removed", "5", "", "4,Oslo,2031-04-02,20,4.0", ""),
        ("3", "changed", "3", "placed", "19/07/2031", "2031-07-19"),
        ("4", "changed", "3", "weight", "", "3.1"),
        ("5", "changed", "9", "price", "90", "40.25"),
    ]
    report = (tmp_path / "orders_clean.report.html").read_text("utf-8")
    assert hashlib.sha256(source.read_bytes()).hexdigest() in report
    assert "Filled the gaps in weight with the median" in report
    assert "40.25" in report
    assert "Scaled" not in report
