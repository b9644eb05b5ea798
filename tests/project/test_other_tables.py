"""Lookup tables as sources of a project, and summaries beside its table."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import workbench
from tests.io.support import workbook
from tests.support import cells, contents
from workbench.errors import WorkbenchError

FORMAT_1 = Path(__file__).parent.parent / "fixtures" / "version_1"
ORDERS = "order,shop,amount\n1,A,10.5\n2,B,7\n3,A,400\n4,C,2\n"
TOTALS = {"step": "aggregate", "by": "shop", "summaries": {"summary": "sum", "column": "amount"}}


@pytest.fixture
def project(open_text, tmp_path):
    (shops := tmp_path / "shops.csv").write_text("shop,town\nA,Bern\nB,Oslo\n")
    project = open_text(ORDERS)
    project.apply({"step": "look_up", "table": shops, "on": "shop"})
    project.apply({"step": "join", "table": project.lookups["shops.csv"], "on": "shop"})
    return project


def stored(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchone()[0]


def test_a_lookup_table_is_stored_once_and_read_again_for_every_step(project, tmp_path):
    project.save(saved := tmp_path / "work.wbp")
    assert stored(saved, "SELECT count(*) FROM records WHERE kind LIKE 'lookup_cells %'") == 1
    assert stored(saved, "SELECT max(length(body)) FROM records WHERE kind = 'revision'") < 900
    project = workbench.open(saved)
    assert project.refresh_lookup("shops.csv") == []
    assert len(project.history.revisions) == 3

    (tmp_path / "shops.csv").write_text("shop;town\nA;Bern\nC;Lima\n")
    project.refresh_lookup("shops.csv")
    project = workbench.open(saved)
    assert cells(project, "town") == cells(project, "town_2") == ["Bern", "", "Bern", "Lima"]
    project.undo()
    assert cells(project, "town") == ["Bern", "Oslo", "Bern", ""]


def test_a_file_that_is_now_something_else_is_taken_only_if_chosen(project, tmp_path):
    (tmp_path / "shops.csv").write_text("shop,town\nX,Rome\n")
    with pytest.raises(WorkbenchError, match="no longer looks like"):
        project.refresh_lookup("shops.csv")
    project.refresh_lookup("shops.csv", tmp_path / "shops.csv")
    assert set(cells(project, "town")) == {""}


def test_a_recipe_holds_each_table_once_and_no_path(project, open_text, tmp_path):
    recipe = project.recipe().to_json()
    assert [step["table"] for step in recipe["steps"]] == [{"lookup": "shops.csv"}] * 2
    assert str(tmp_path) not in json.dumps(recipe)
    recipe["lookups"]["shops.csv"]["path"] = str(tmp_path / "shops.csv")
    (again := open_text(ORDERS)).replay(recipe)
    assert contents(again.table) == contents(project.table)
    assert again.lookups["shops.csv"].path is None


def test_format_1_opens_with_its_copies_as_lookup_tables(tmp_path):
    saved = Path(shutil.copy(FORMAT_1 / "lookups.wbp", tmp_path))
    project = workbench.open(saved)
    project.export(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == (FORMAT_1 / "lookups.csv").read_bytes()
    assert (project.notices, list(project.lookups)) == ([], ["late.csv", "shops.csv"])
    assert saved.read_bytes() == (FORMAT_1 / "lookups.wbp").read_bytes()

    (tmp_path / "new.csv").write_text("shop,town\nA,Basel\nC,Rome\n")
    assert project.refresh_lookup("shops.csv", tmp_path / "new.csv") == []
    assert stored(saved, "PRAGMA user_version") == 2
    project = workbench.open(saved)
    assert (cells(project, "town"), cells(project, "amount")[1]) == (["Basel"] * 2 + ["Rome"], "40")
    project.undo()
    assert cells(project, "town") == ["Bern", "Oslo", "Bern", "Lima"]


def test_a_format_1_recipe_replays_with_its_copies(open_text, tmp_path):
    project = open_text(ORDERS)
    assert project.replay(FORMAT_1 / "lookups.json") == []
    project.export(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == (FORMAT_1 / "lookups.csv").read_bytes()
    assert list(project.recipe().to_json()["lookups"]) == ["late.csv", "shops.csv"]


def test_a_summary_follows_the_table_through_edits_renames_saving_and_replay(open_text, tmp_path):
    project = open_text(ORDERS)
    assert project.add_summary(TOTALS) == "By shop"
    project.save(tmp_path / "work.wbp")
    project.apply({"step": "edit_cell", "row": 3, "column": "amount", "after": "40"})
    project.apply({"step": "rename_column", "column": "amount", "name": "paid"})
    (again := open_text(ORDERS)).replay(project.recipe().to_json())
    for each in (workbench.open(tmp_path / "work.wbp"), again):
        assert len(each.table) == 4
        assert each.summary("By shop")["paid_sum"].tolist() == [50.5, 7, 2]
    project.undo()
    assert "amount_sum" in project.summary("By shop")
    with pytest.raises(WorkbenchError, match="cannot stand beside"):
        project.add_summary({"step": "trim", "columns": "shop"})


def test_summaries_go_out_as_sheets_or_files_and_into_the_report(open_text, tmp_path):
    project = open_text(ORDERS.replace("C", "<b>C"))
    project.add_summary(TOTALS, "Data")
    pivot = {"step": "pivot", "names_from": "shop", "values_from": "amount", "by": "order"}
    project.add_summary(pivot, "../In/out?")
    project.export(book := tmp_path / "out.xlsx")
    assert workbench.open(book).source.sheets == ("Data", "Data 2", ".. In out")
    assert contents(workbench.open(book).table) == contents(project.table)
    totals = workbench.open(book, sheets="Data 2").to_pandas().to_dict("list")
    assert totals == {"shop": ["<b>C", "A", "B"], "amount_sum": [2, 410.5, 7]}

    files = project.export_all(tmp_path / "out.csv", ["report"])
    assert files.summaries["../In/out?"] == tmp_path / "out.summary.in_out.csv"
    assert "A,410.5" in files.summaries["Data"].read_text("utf-8")
    page = files.companions["report"].read_text("utf-8")
    assert "410.5" in page
    assert "<b>C" not in page
    project.report(tmp_path / "bare.html", values=False)
    assert "410.5" not in (tmp_path / "bare.html").read_text("utf-8")


def test_a_summary_that_no_longer_fits_is_named_and_stops_no_export(open_text, tmp_path):
    project = open_text(ORDERS)
    project.add_summary(TOTALS)
    project.apply({"step": "delete_columns", "columns": "amount"})
    files = project.export_all(tmp_path / "out.csv", ["report"])
    assert files.summaries == {}
    assert "“By shop” no longer fits" in files.notes[0]
    assert "no longer fits" in files.companions["report"].read_text("utf-8")


@pytest.fixture
def months(tmp_path):
    """Two deliveries of a workbook. In the second, shop A has moved and shop C is new."""
    orders = [line.split(",") for line in ORDERS.split()]
    shops = {"may": [["A", "Bern"], ["B", "Oslo"]], "june": [["A", "Rome"], ["C", "Lima"]]}
    for month, rows in shops.items():
        sheets = {month: orders, "Shops": [["shop", "town"], *rows]}
        (tmp_path / f"{month}.xlsx").write_bytes(workbook(**sheets))
    return tmp_path / "may.xlsx", tmp_path / "june.xlsx"


def unknown_shops(project):
    lines = project.findings()
    return lines[lines.kind == "consistency"].value.tolist()


def test_a_recipe_looks_in_the_sheet_of_the_workbook_that_it_runs_on(months, open_text):
    may, june = map(workbench.open, months)
    may.apply({"step": "look_up", "table": may.sheet("Shops"), "on": "shop"})
    may.add_rule({"rule": "reference", "columns": "shop", "file": str(months[0]), "sheet": "Shops"})
    recipe = may.recipe().to_json()
    assert "Read Shops again from june.xlsx" in june.replay(recipe)[0]
    assert cells(june, "town") == ["Rome", "", "Rome", "Lima"]
    assert (unknown_shops(may), unknown_shops(june)) == (["C"], ["B"])
    assert unknown_shops(may.refresh(months[1])) == ["B"]

    plain = open_text(ORDERS)
    assert "Shops stays as it was" in plain.replay(recipe)[0]
    assert cells(plain, "town") == ["Bern", "Oslo", "Bern", ""]


def test_a_rules_reference_is_a_lookup_table(open_text, tmp_path):
    (known := tmp_path / "known.csv").write_text("shop,town\nA,Bern\nB,Oslo\n")
    project = open_text(ORDERS)
    project.add_rule({"rule": "reference", "columns": "shop", "file": str(known)})
    project.save(saved := tmp_path / "work.wbp")
    assert cells(project.lookups["known.csv"].table, "shop") == ["A", "B"]

    known.write_text("shop,town\nA,Bern\nC,Lima\n")
    later = project.refresh(project.source.path)
    assert unknown_shops(later) == ["B"]
    project.refresh_lookup("known.csv")
    project = workbench.open(saved)
    assert unknown_shops(project) == ["B"]
    project.undo()
    assert unknown_shops(project) == ["C"]

    known.write_text("code,town\nA,Bern\n")
    later = project.refresh(project.source.path, lookups={"known.csv": known})
    assert any("known.csv stays as it was" in notice for notice in later.notices)
    lines = later.findings()
    assert lines[lines.kind == "consistency"][["value", "left_open"]].values.tolist() == [
        ["C", True]
    ]


def test_what_was_in_doubt_in_a_second_table_is_told(tmp_path):
    towns = "town,county,homes\nAshby,Fen,12\nOxlode,Marsh,31\nEly,Fen,9\n"
    (path := tmp_path / "towns.csv").write_text(f"{towns}\nCrop,Sown,Rows\nBean,3,4\nBeet,5,6\n")
    frame = pd.DataFrame({"town": ["Ashby", "Oxlode"]})
    joined, matched = workbench.open(frame), workbench.open(frame)
    joined.apply({"step": "look_up", "table": path, "on": "town"})
    joined.apply({"step": "rename_column", "column": "county", "name": "shire"})
    matched.matches(path, by=["town"])
    assert joined.notices == matched.notices
    (notice,) = joined.notices
    assert notice.startswith("towns.csv: Only the table “town, county, homes” was read.")
