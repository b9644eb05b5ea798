"""A replay reads the new file as the recipe's own was read."""

import pytest
import xlsxwriter

import workbench
from tests.support import cells
from workbench.errors import WorkbenchError


def workbook(path, count, sheets=("Plan", "North", "South")):
    with xlsxwriter.Workbook(path) as book:
        for name in sheets:
            amounts = [n * (100 if name == "Plan" else 1) for n in range(1, count + 1)]
            rows = [(f"Part {n}", amount) for n, amount in enumerate(amounts)]
            sheet = book.add_worksheet(name)
            for at, row in enumerate([("item", "qty"), *rows, ("Total", sum(amounts))]):
                sheet.write_row(at, 0, row)
    return path


def monthly_recipe(tmp_path, sheets=("North", "South")):
    may = workbench.open(workbook(tmp_path / "may.xlsx", 6), sheets=sheets)
    may.accept("likely")
    may.save_recipe(tmp_path / "recipe.json")
    return tmp_path / "recipe.json"


def amount(project):
    return sum(map(int, cells(project, "qty")))


@pytest.mark.parametrize("is_saved", [False, True])
def test_the_recipes_sheets_are_read(tmp_path, is_saved):
    june = workbench.open(workbook(tmp_path / "june.xlsx", 9))
    june.add_rule({"rule": "range", "column": "qty", "min": 0})
    if is_saved:
        june.save(tmp_path / "june.wbp")
    assert "Read again" in june.replay(monthly_recipe(tmp_path))[0]
    assert (amount(june), len(june.rules)) == (90, 1)
    june.apply({"step": "delete_rows", "rows": [1]})
    assert amount(workbench.open(june.path) if is_saved else june) == 89


def test_the_users_own_choice_wins(tmp_path):
    june = workbench.open(workbook(tmp_path / "june.xlsx", 9), sheets="South")
    june.replay(monthly_recipe(tmp_path))
    assert amount(june) == 45


def test_a_lone_sheet_may_have_any_name(tmp_path):
    june = workbench.open(workbook(tmp_path / "june.xlsx", 9, ["June"]))
    june.replay(monthly_recipe(tmp_path, ["North"]))
    assert amount(june) == 45


def test_a_missing_sheet_or_earlier_steps_are_refused_and_change_nothing(tmp_path):
    lacking = workbench.open(workbook(tmp_path / "june.xlsx", 9, ["Plan", "North"]))
    begun = workbench.open(workbook(tmp_path / "july.xlsx", 9))
    begun.apply({"step": "delete_rows", "rows": [10]})
    for project, words in ((lacking, "South"), (begun, "replay the recipe first")):
        before = project.table
        with pytest.raises(WorkbenchError, match=words):
            project.replay(monthly_recipe(tmp_path))
        assert project.table is before


def test_other_options_hold_unless_the_file_is_written_otherwise(open_text):
    may = open_text("2030;2031\n1;2\n3;4\n", separator=";", header=True)
    may.apply({"step": "rename_column", "column": "2031", "name": "now"})
    june = open_text("2030;2031\n5;6\n7;8\n")
    june.replay(may.recipe())
    assert cells(june, "now") == ["6", "8"]
    may = open_text("a;b\n1;2\n", separator=";")
    may.apply({"step": "rename_column", "column": "b", "name": "now"})
    june = open_text("a,b\n5,6\n")
    june.replay(may.recipe())
    assert cells(june, "now") == ["6"]
