from collections import Counter

import pytest
from workbench.sample_data import invoices

from docs.tools.tutorial import walk_next_month
from tests.support import cells
from workbench.gui.panels.problems import ProblemsPanel
from workbench.shipped import INVOICES


def true_totals(month):
    centres, totals = invoices.CENTRES | invoices.NEW_CENTRE, Counter()
    for each in month:
        totals[centres[each.centre][0]] += 480 if each.number == invoices.MISTYPED else each.amount
    return pytest.approx(dict(totals))


def shown_totals(user):
    user.click(user.space.tables.bar, user.space.tables.bar.tabRect(1).center())
    sheet = user.space.tables.view.sheet
    return dict(
        zip(cells(sheet, "Department"), map(float, cells(sheet, "Amount_sum")), strict=True)
    )


def test_january_is_cleaned_and_february_follows_in_one_action(user):
    for moment in walk_next_month(user, INVOICES.next_path):
        if moment == "january":
            assert shown_totals(user) == true_totals(invoices.january())
        if moment == "refresh":
            assert user.dialog.choices["Amount"].value() == "Net amount"
    assert user.document.project.source.name == INVOICES.next_file
    assert shown_totals(user) == true_totals(invoices.february())
    unseen = {e.supplier for e in invoices.february()} - {e.supplier for e in invoices.january()}
    assert set(user.column("Supplier")) - set(invoices.SUPPLIERS) == set(
        filter(str.isupper, unseen)
    )

    table, found = user.document.table, user.document.problems.findings
    drift = {f.column_names(table)[0]: f.reason for f in found if f.kind == "drift"}
    assert drift.keys() == {"Cost centre", "Amount"}
    assert "CC-60" in drift["Cost centre"]
    assert "CC-30" in drift["Amount"]
    numbers = dict(zip(table.rows.ids.tolist(), user.column("Invoice number"), strict=True))
    parts = [p for f in found if f.kind != "drift" for p in f.flagged if p.rows is not None]
    flagged = {numbers[row] for part in parts for row in part.rows.tolist()}
    assert flagged
    assert flagged.isdisjoint(each.number for each in invoices.january())
    assert [numbers[v.rows[0]] for v in user.document.project.verdicts] == [invoices.LARGE]

    user.menu("File", "Close")
    user.click_button("Discard")
    user.click_button("Go on")
    assert shown_totals(user) == true_totals(invoices.january())


def test_the_dialog_asks_about_a_lost_column_and_a_tab_names_what_was_left(user_with, tmp_path):
    user = user_with("id,town,age\nA1,Bern,30\nA2,Oslo,400\nA3, Rome,50\n")
    edit = {"step": "edit_cell", "row": 2, "column": "age", "after": "40"}
    for step in (edit, {"step": "trim", "columns": "town"}):
        user.document.act("", lambda project, step=step: project.apply(step))
    user.settle()
    (tmp_path / "table.csv").write_text("id,age\nA1,30\nA2,41\nA3,50\n")
    user.menu("File", "Refresh from the same place…")
    assert not user.dialog.run.isEnabled()
    user.choose(user.dialog.choices["town"], "None: it is gone")
    user.click(user.dialog.run)
    assert user.column("age") == ["30", "41", "50"]
    user.click(user.space.tables.bar, user.space.tables.bar.tabRect(1).center())
    assert cells(user.space.tables.view.sheet, "Records") == ["A2 (row 2)", ""]


def test_a_column_is_ignored_in_the_dialog_and_old_problems_stand_apart(user_with, tmp_path):
    user = user_with("id,town,days\nA1,Bern,1\nA2,,2\nA3,Rome,2\nA4,Lima,3\nA5,Graz,3\n")
    later = "id,town,days\nA2,,32\nA3,Rome,32\nA4,Lima,33\nA5,Graz,33\nA6,,1\nA1,Bern,31\n"
    (tmp_path / "table.csv").write_text(later)
    user.menu("File", "Refresh from the same place…")
    user.click_button("Ignore days", user.dialog)
    user.click(user.dialog.run)
    items = user.space.findChild(ProblemsPanel).list
    titles = [item.title for item in items.items if item.is_heading or "town" in item.detail]
    gaps = "Missing values"
    assert titles[:4] == ["New in this file", gaps, "Left open last time", gaps]
    user.click_item(items, gaps)
    assert user.shown_rows == [5]
