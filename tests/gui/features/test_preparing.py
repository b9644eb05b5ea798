"""The Outliers, Scaling, Gaps, Binning and Encoding panels, with clicks, drags and keys."""

import time

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from tests.gui.driver import LEFT
from tests.gui.preparing import (
    DEGENERATE,
    LONG_NAME,
    apply,
    bars,
    click_bar,
    commit,
    every_panel,
    opened,
)
from workbench.gui.widgets.collapsible import Collapsible


def csv(**columns):
    lines = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


PRICES = csv(
    price=[12, 15, 18, 20, 22, 25, 27, 14, 19, 21, 80, 90],
    mass=[1.2, 1.5, 1.8, 2.0, 2.2, 2.5, 2.7, 1.4, 1.9, 2.1, 2.3, 1.1],
    size=["S", "M", "L", "M", "M", "S", "M", "L", "M", "S", "M", "XL"],
    part=["a"] * 11 + ["t"],
)
SPLIT = {"step": "split", "method": "by_value", "column": "part", "test_value": "t"}


def drag(user, plot, start, end):
    box, port = plot.box, plot.view.viewport()
    first, last = (plot.view.mapFromScene(box.mapViewToScene(QPointF(*p))) for p in (start, end))
    for number, point in enumerate([first + QPoint(1, 0), first, (first + last) / 2, last]):
        # pyqtgraph drops moves that come faster than a hand makes them.
        time.sleep(0.02)
        QTest.mouseMove(port, point)
        if number == 1:
            QTest.mousePress(port, LEFT, pos=first)
    QTest.mouseRelease(port, LEFT, pos=last)
    user.settle()


def from_menu(user, panel, action):
    user.click(panel.more)
    user.click(panel.menu, panel.menu.actionGeometry(action).center())


def test_outliers_follow_the_rule_and_its_threshold(user_with):
    user = user_with(PRICES)
    panel = opened(user, "Outliers")
    assert panel.summary.text() == "2 outliers in 12 values"
    user.choose(panel.form.editors["rule"], "Z-score")
    assert panel.summary.text() == "0 outliers in 12 values"
    assert "hides 2" in panel.warnings.text()
    panel.slider.setFocus()
    user.press("PgDown")
    assert panel.form.editors["threshold"].value() == "2"
    assert panel.summary.text() == "1 outlier in 12 values"
    user.choose(panel.form.editors["rule"], "Mahalanobis")
    user.type("2.5", panel.form.editors["threshold"].line)
    assert not panel.treatments["cap"].isVisible()
    commit(user, panel.treatments["remove"])
    assert user.column("price")[-2:] == ["21", "80"]


def test_outliers_are_brushed_both_ways_and_treated_one_by_one(user_with):
    user = user_with(PRICES)
    panel = opened(user, "Outliers")
    drag(user, panel.box, (60, 0.3), (85, -0.3))
    assert user.shown_rows == [11]
    user.choose(panel.scope, "Only the 1 picked in the plot")
    from_menu(user, panel, panel.keep)
    assert panel.summary.text() == "1 outlier in 12 values; 1 more kept as genuine"
    commit(user, panel.treatments["cap"])
    assert user.column("price")[-2:] == ["80", "40.25"]

    user.press("Ctrl+Z")
    user.click(panel.pairs.button)
    drag(user, panel.plots.scatter, (13, 2.6), (30, 2.05))
    assert user.shown_rows == [5, 6, 10]
    user.space.display.clear_filters()
    user.settle()
    user.click_cell(12, "price")
    assert panel.scope.box.findText("Only the 1 selected in the table") > 0
    from_menu(user, panel, panel.correct)
    user.type("19", user.space.step.form.editors["after"].line)
    user.click(user.space.step.apply)
    from_menu(user, panel, panel.log)
    user.click(user.space.preview_bar.apply)
    assert user.column("price")[-1].startswith("2.944")


def test_outliers_per_group_on_training_rows(user_with):
    user = user_with(PRICES)
    apply(user, SPLIT)
    panel = opened(user, "Outliers")
    user.click(panel.form.more.button)
    user.choose(panel.form.editors["by"], "size")
    assert [box.name for box in panel.result.boxes] == ["L", "M", "S"]
    assert panel.summary.text() == "1 outlier in 11 training values"
    from_menu(user, panel, panel.rows)
    assert user.shown_rows == [11]


def test_scaling_shows_what_it_does_to_test_rows_and_distances(user_with):
    user = user_with(PRICES)
    apply(user, SPLIT)
    panel = opened(user, "Scaling")
    assert panel.summary.text() == "Fitted: min 12, max 80"
    assert "squashed into 22%" in panel.warnings.text()
    user.click_cell(2, "price")
    for fold in (panel.comparison, panel.distance, panel.nearness):
        user.click(fold.button)
    assert panel.compared.lines[-1] == ("Decimal", "0.12", "0.2", "0.8")
    assert bars(panel.shares)["price"] == ">99% → 26%"
    assert [side.bars[0].name for side in panel.nearest] == ["Row 8", "Row 8"]
    user.click(panel.beyond)
    assert user.shown_rows == [12]
    user.click(panel.others.button)
    names = panel.others.ticks.list
    user.click(names.viewport(), names.visualItemRect(names.item(1)).center())
    assert panel.summary.text() == "Fitted for 2 columns"
    commit(user, panel.preview)
    assert (user.column("price")[0], user.column("mass")[0]) == ("0", "0")
    assert panel.others.ticks.value() == ()


def test_gaps_are_explained_filled_by_the_best_method_or_deleted(user_with):
    height = [150 + n * 7 % 60 for n in range(60)]
    mass = ["" if h >= 195 else h - 100 for h in height]
    user = user_with(csv(height=height, mass=mass, town=["", *["Rome", "Oslo"] * 29, "Rome"]))
    panel = opened(user, "Gaps", "Where")
    assert [(bar.name, bar.figure) for bar in panel.map.bars] == [("mass", "25%"), ("town", "2%")]
    assert "go with height" in panel.remarks.text()
    panel = opened(user, "Gaps", "Fill")
    assert panel.summary.text() == "Fills 15 of 15 gaps with “72”"
    weakened = np.corrcoef(height, [m or 72 for m in mass])[0, 1]
    assert panel.figures.lines[-1] == ("r with height", "1", f"{weakened:.3g}")
    user.click(panel.comparison.button)
    assert {bar.key for bar in panel.ranking.bars[:2]} == {"regression", "bayesian"}
    click_bar(user, panel.ranking, "Regression")
    commit(user, panel.preview)
    assert user.column("mass") == [str(h - 100) for h in height]
    assert panel.method.box.findText("The mean") < 0

    user.press("Ctrl+Z")
    panel = opened(user, "Gaps", "Where")
    click_bar(user, panel.map, "town")
    assert user.space.display.column.name == "town"
    click_bar(user, panel.map, "mass")
    user.click(panel.rows)
    assert len(user.shown_rows) == 15
    panel = opened(user, "Gaps", "Delete")
    assert panel.summary.text() == "Loses 15 of 60 rows (25%)"
    user.choose(panel.deletion, "Rows with any gap")
    assert panel.summary.text().startswith("Loses 16 of 60 rows (27%)")
    assert (panel.losses.bars[0].name, panel.losses.bars[0].figure) == ("height: over 194", "100%")
    commit(user, panel.preview)
    assert len(user.document.table) == 44
    assert panel.empty.isVisible()


def test_a_bin_s_edge_is_dragged(user_with):
    user = user_with(PRICES)
    panel = opened(user, "Binning", "Bins")
    user.type("2", panel.form.editors["bins"].line)
    assert [bar.name for bar in panel.sizes.bars] == ["≤ 51", "> 51"]
    drag(user, panel.plot, (51, 2), (23, 2))
    assert [bar.figure for bar in panel.sizes.bars] == ["8", "4"]
    panel.sizes.setFocus()
    QTest.keyClick(panel.sizes, Qt.Key.Key_Down)
    user.press("Return")
    assert user.shown_rows == [6, 7, 11, 12]
    # The click comes before the panel has caught up with the form.
    QTest.keyClick(panel.form.editors["output"].box, Qt.Key.Key_Down)
    commit(user, panel.preview)
    assert user.column("price")[-1] == "55.5"

    user.click(opened(user, "Binning", "Regression").preview)
    assert user.document.preview.label == "Smoothed price to a line against mass"


def test_encoding_counts_its_columns_first_and_takes_an_order(user_with):
    user = user_with(PRICES)
    apply(user, SPLIT)
    panel = opened(user, "Encoding")
    assert panel.summary.text() == "3 new columns in place of 1"
    user.click(panel.unseen)
    assert user.shown_rows == [12]
    user.choose(panel.form.editors["method"], "Binary")
    assert not panel.preview.isVisible()
    user.choose(panel.positive, "M")
    assert [bar.name for bar in panel.values.bars] == ["L → 0", "M → 1", "S → 0"]
    user.choose(panel.form.editors["method"], "Ordinal")
    assert not panel.preview.isVisible()
    user.click(panel.use_order)
    assert [bar.name for bar in panel.values.bars] == ["L → 0", "M → 1", "S → 2"]
    user.click(panel.order.list.viewport(), QPoint(20, 10))
    user.click_button("Move down")
    commit(user, panel.preview)
    assert user.column("size")[:3] == ["2", "0", "1"]


def test_the_first_picture_is_not_of_the_row_numbers(user_with):
    user = user_with(csv(line=range(1, 31), mass=[n * 7 % 61 for n in range(30)]))
    panel = opened(user, "Outliers")
    assert panel.column.name == "mass"
    user.click_cell(2, "line")
    assert panel.column.name == "mass"
    user.choose(panel.chooser, "line")
    assert panel.column.name == "line"


def test_outliers_are_studied_again_only_if_their_column_or_its_rows_change(user_with):
    user = user_with(PRICES)
    panel = opened(user, "Outliers")
    shown = panel.result
    apply(user, {"step": "recase", "columns": "part", "case": "upper"})
    assert panel.result is shown
    apply(user, {"step": "delete_rows", "rows": [12]})
    assert panel.summary.text() == "1 outlier in 11 values"


def test_the_theme_changes_after_a_hidden_panel_s_column_has_gone(user_with):
    user = user_with(PRICES)
    panel = opened(user, "Binning", "Regression")
    opened(user, "Scaling")
    apply(user, {"step": "delete_columns", "columns": "mass"})
    for theme in ("dark", "light"):
        user.window.set_theme(theme)
        user.settle()
    opened(user, "Binning", "Regression")
    assert panel.result is None


def test_what_is_unfolded_is_scrolled_into_sight(user_with):
    user = user_with(PRICES)
    user.window.resize(960, 540)
    user.space.reveal("Scaling")
    user.settle()
    panel = user.space.panels["Scaling"]
    user.click(panel.distance.button)
    user.wait_until(lambda: panel.shares.visibleRegion().boundingRect() == panel.shares.rect(), 10)


def test_long_names_push_no_panel_out_of_a_small_window(user_with):
    name = LONG_NAME
    text = PRICES.replace("price", name).replace("size", name + "2").replace(",M,", f",{name},")
    user = user_with(text.replace("\n20,", "\n,"))
    apply(user, {"step": "set_meaning", "columns": name + "2", "role": "target"})
    user.window.resize(960, 540)
    for panel in every_panel(user):
        for fold in panel.findChildren(Collapsible):
            fold.set_open(True)
        user.settle()
        assert panel.scroller.widget().width() <= panel.scroller.viewport().width()
        # It may widen for its tabs, and for nothing else.
        assert panel.width() < 340
        assert user.window.size().toTuple() == (960, 540)


@pytest.mark.parametrize("text", DEGENERATE)
def test_every_panel_copes_with_a_degenerate_table(user_with, text):
    user = user_with(text)
    for target in (None, "b"):
        if target:
            apply(user, {"step": "set_meaning", "columns": target, "role": "target"})
        for panel in every_panel(user):
            for fold in panel.findChildren(Collapsible):
                fold.set_open(True)
            user.settle()
            assert (panel.result is None) == panel.empty.isVisible()


def test_encoding_names_the_columns_with_many_values_and_offers_them_other_methods(user_with):
    user = user_with(csv(size=["S", "M"] * 40, street=[f"{n % 40} Elm Road" for n in range(80)]))
    panel = opened(user, "Encoding")
    assert "Too many values for one-hot: street" in panel.remarks.text()
    user.choose(panel.chooser, "street")
    user.choose(panel.form.editors["method"], "Frequency")
    assert panel.values.bars[0].name == "0 Elm Road → 0.025"
    apply(user, {"step": "set_meaning", "columns": ["size"], "role": "target"})
    assert [column.name for column in panel.columns] == ["street", "size"]
    user.click_cell(2, "size")
    user.choose(panel.chooser, "size")
    assert [bar.name for bar in panel.values.bars] == ["M → 0", "S → 1"]


def test_encoding_numbers_the_classes_of_a_target(user_with):
    user = user_with(PRICES)
    apply(user, {"step": "set_meaning", "columns": ["size"], "role": "target"})
    user.click_cell(2, "size")
    panel = opened(user, "Encoding")
    assert [bar.name for bar in panel.values.bars] == ["L → 0", "M → 1", "S → 2", "XL → 3"]
    user.choose(panel.chooser, "part")
    assert panel.summary.text() == "2 new columns in place of 1"


def test_the_form_for_lags_finds_the_time_and_the_series(user_with):
    days = [f"2031-03-0{n // 2 + 1}" for n in range(6)]
    user = user_with(csv(day=days, shop=["a", "b"] * 3, sales=range(10, 16)))
    user.click_cell(1, "sales")
    user.menu("Prepare", "Add lags and rolling windows…")
    user.type("1, 2", user.space.step.form.editors["lags"].line)
    user.click(user.space.step.apply)
    assert user.column("sales_lag_2") == ["", "", "", "", "10", "11"]
