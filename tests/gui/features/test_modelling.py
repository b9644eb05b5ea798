"""The Split, Balance, Features, Reduction and Did it help? panels."""

import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from tests.gui.preparing import apply, bars, click_bar, commit, opened
from workbench.gui.widgets.messages import MessageBar
from workbench.prepare.selection.select import SelectFeatures
from workbench.shipped import SPECTRA


def sales():
    chance = np.random.default_rng(0)
    won = np.arange(80) % 4 == 0
    size = (won * 6 + chance.normal(size=80)).round(2)
    return pd.DataFrame(
        {
            "won": np.where(won, "yes", "no"),
            "size": size,
            "size<b>": (size * 2 + chance.normal(0, 2, 80)).round(1),
            "noise": chance.integers(0, 9000, 80),
        }
    )


def editor(panel, name):
    return panel.form.editors[name]


@pytest.fixture
def seller(user_with):
    user = user_with(sales().to_csv(index=False))
    user.choose(opened(user, "Target and split").target, "won")
    return user


def test_passing_over_columns_to_the_target_leaves_one_step(user_with):
    user = user_with(sales().to_csv(index=False))
    panel = opened(user, "Balance", "Classes")
    assert panel.result is None
    user.choose(panel.target, "noise")
    [entry] = user.document.project.steps
    assert (entry.step.columns, entry.step.role) == (("noise",), "target")


def test_targets_are_on_offer_while_another_action_runs(user_with):
    user, release = user_with(sales().to_csv(index=False)), threading.Event()
    user.document.act("Exporting", lambda project: release.wait())
    try:
        user.space.reveal("Target and split")
        panel = user.space.panels["Target and split"]
        user.wait_until(lambda: panel.result)
        assert panel.target.box.findText("won") > 0
    finally:
        release.set()
    user.settle()


def test_test_values_are_those_of_the_table_as_it_is_now(seller):
    panel = opened(seller, "Target and split")
    seller.choose(editor(panel, "method"), "By a column's value")
    apply(seller, {"step": "recase", "columns": "won", "case": "upper"})
    seller.choose(editor(panel, "test_value"), "YES")
    assert panel.summary.text() == "60 to train on, 20 to test"


def test_a_split_is_shown_applied_changed_and_exported(seller, tmp_path):
    user, panel = seller, opened(seller, "Target and split")
    assert bars(panel.shares.parts) == {"Train": "64 rows", "Test": "16 rows"}
    assert ("yes", "25.0%", "25.0%") in panel.shares.figures.lines
    assert commit(user, panel.preview).step.stratify == "won"
    for answer in (None, "Replace"):
        user.click(panel.export_parts)
        user.pick_file(tmp_path / "out.csv")
        if answer:
            user.click_button(answer, user.dialog)
    assert list(pd.read_csv(tmp_path / "out_test.csv").shape) == [16, 4]

    user.choose(editor(panel, "method"), "K folds")
    user.type("4", editor(panel, "folds").line)
    assert not panel.export_parts.isVisible()
    commit(user, panel.preview)
    assert [entry.step.id for entry in user.document.project.steps] == ["set_meaning", "split"]
    user.click(panel.export_folds)
    user.pick_file(tmp_path / "out.csv")
    assert len(pd.read_csv(tmp_path / "out_fold4_train.csv")) == 60


def test_the_panel_clears_the_ticked_obstacles_and_export_says_what_is_left(seller, tmp_path):
    user, panel = seller, opened(seller, "Ready for a model")
    assert list(panel.ticks) == ["split", "target", "gaps", "scale"]
    user.click(panel.ticks["target"], QPoint(8, 8))
    commit(user, panel.preview)
    assert panel.summary.text() == "Not ready: 1 thing in the way"
    user.press("Ctrl+E")
    assert user.dialog.unready.text().startswith("Not ready for a model: text in the target.")
    user.type(str(tmp_path / "out.csv"), user.dialog.path)
    user.click(user.dialog.ticks["report"], QPoint(8, 8))
    user.click(user.dialog.export)
    assert user.window.findChild(MessageBar).property("look") == "warning"
    assert list(pd.read_csv(tmp_path / "out_test.csv").shape) == [16, 4]
    user.click(panel.ticks["target"], QPoint(8, 8))
    commit(user, panel.preview)
    assert panel.summary.text().startswith("Ready: 3 features")


def test_duplicates_across_the_split_are_flagged_and_shown(user_with):
    user = user_with("row_id,x,set_id\n1,5,a\n2,6,a\n3,6,a\n4,5,b\n5,7,b\n")
    panel = opened(user, "Target and split")
    user.choose(editor(panel, "method"), "By a column's value")
    user.choose(editor(panel, "column"), "set_id")
    user.choose(editor(panel, "test_value"), "b")
    assert "2 rows equal a row of the other part" in panel.warnings.text()
    user.click(panel.duplicates)
    assert user.shown_rows == [1, 4]


def test_the_keyboard_goes_from_the_target_through_the_form(seller):
    opened(seller, "Target and split").target.setFocus()
    names = []
    for _ in range(3):
        seller.press("Tab")
        names.append(QApplication.focusWidget().accessibleName())
    assert names == ["Method", "Test share", "Stratify by"]


def test_balance_and_sample_show_the_counts_that_they_then_give(seller):
    user = seller
    commit(user, opened(user, "Target and split").preview)
    panel = opened(user, "Balance", "Classes")
    user.choose(editor(panel, "method"), "SMOTE: make up rows")
    assert bars(panel.classes) == {"no": "48 → 48", "yes": "16 → 48"}
    assert commit(user, panel.preview).effect.rows_added == 32
    panel = opened(user, "Balance", "Sample")
    user.type("30", editor(panel, "size").line)
    assert bars(panel.shares.parts) == {"Now": "96 rows", "Sample": "30 rows"}
    assert commit(user, panel.preview).effect.rows_removed == 66


def test_a_click_on_a_wrappers_curve_keeps_that_many_without_a_new_search(seller, monkeypatch):
    panel = opened(seller, "Features", "Rank")
    assert list(bars(panel.scores)) == ["size", "size<b>", "noise"]
    editor(panel, "method").set_value("backward")
    seller.settle()
    with monkeypatch.context() as patch:
        patch.setattr(SelectFeatures, "fit", None)
        seller.click_plot(panel.curve, 1, 1)
        seller.click(panel.preview)
    seller.click(seller.space.preview_bar.apply)
    assert seller.document.table.names == ["won", "size"]


def test_redundant_pairs_are_named_and_removed(seller):
    panel = opened(seller, "Features", "Pairs")
    seller.click(panel.heat, panel.heat.grid.square(0, 1).center().toPoint())
    assert panel.pair.text() == f"size and size<b>: {sales()['size'].corr(sales()['size<b>']):.2f}"
    assert list(commit(seller, panel.preview).learned["removed"]) == ["size<b>"]


def test_giveaways_and_doubtful_labels_lead_to_the_table(seller):
    panel = opened(seller, "Features", "Leaks")
    assert "size" in bars(panel.scores)
    seller.click(panel.ignore)
    assert seller.document.preview.draft.table["size"].meaning.role == "ignored"
    seller.press("Esc")
    apply(seller, {"step": "edit_cell", "row": 2, "column": "won", "after": "yes"})
    panel = opened(seller, "Features", "Labels")
    seller.click(panel.rows)
    assert seller.shown_rows == [2]


def test_a_wide_table_is_diagnosed_averaged_and_reduced(user):
    user.open(SPECTRA.path)
    panel = opened(user, "Reduction", "Dimensions")
    assert ("Cells with a row", "90") in panel.figures.lines
    panel = opened(user, "Reduction", "Average")
    click_bar(user, panel.groups, "nm_710")
    assert (
        commit(user, panel.preview).effect.columns_removed
        == len(panel.document.project.steps[0].step.columns)
        > 9
    )
    panel = opened(user, "Reduction", "PCA")
    user.click_plot(panel.scree, 3, 0.5)
    panel.scroller.ensureWidgetVisible(panel.scatter)
    user.click_plot(panel.scatter, *panel.result.points[:, 6])
    assert user.space.display.cell.row == 7
    commit(user, panel.preview)
    assert user.document.table.names == ["oil_id", "grade", "pc1", "pc2", "pc3"]


def test_scaling_is_seen_to_help_the_neighbours(seller):
    scale = {"step": "scale", "columns": ["size", "size<b>", "noise"]}
    apply(seller, scale)
    panel = opened(seller, "Did it help?")
    assert panel.summary.text() == "Better for k-NN. No clear change for linear and tree."
    seller.choose(panel.measure, "Accuracy")
    assert bars(panel.scores)["Always guessing the commonest"] == "0.75"
    seller.choose(panel.after, "1. Set the role of won to target")
    assert panel.summary.text().startswith("No clear change")


def test_a_late_split_is_stratified_by_a_derived_column(user_with):
    user = user_with("a,b\n" + "".join(f"{n},{n * n % 17}\n" for n in range(40)))
    apply(user, {"step": "scale", "columns": "a", "method": "z_score"})
    apply(user, {"step": "compute_column", "formula": "a > 0", "name": "high"})
    panel = opened(user, "Target and split")
    user.choose(panel.form.editors["stratify"], "high")
    commit(user, panel.preview)
    assert panel.summary.text() == "Split: 32 to train on, 8 to test"
    assert panel.export_parts.isVisible()
