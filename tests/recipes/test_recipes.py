"""Saving recipes, and replaying them on the same file and on later ones."""

import hashlib
import json
from pathlib import Path

import pytest

import workbench
from tests.engine.test_step_contract import COLUMNS, every_example
from tests.support import cells, contents, project_of, replay_ledger
from workbench.cleaning.rules.rules_file import parse_rule
from workbench.engine.step import STEPS
from workbench.engine.verdicts import Verdict
from workbench.errors import WorkbenchError
from workbench.project.project import Project
from workbench.recipes.recipe import Recipe, RecipeStep
from workbench.shipped import HOSPITAL

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "version_1"
CONTRACT = project_of(**COLUMNS).source
UPSIDE_DOWN = project_of(**{name: text.split("|")[::-1] for name, text in COLUMNS.items()}).source
MAY = "id,city,price\n1, Rome,10\n2,Rmoe,\n3,Oslo,30\n4,Oslo,20\n"
TRIM = {"step": "trim", "columns": ["city"]}
RANK = {"step": "encode", "columns": "city", "method": "ordinal"}
FILL = {"step": "impute", "columns": ["price"], "method": "mean"}


def stored(project):
    return json.loads(json.dumps(project.recipe().to_json(), allow_nan=False))


@pytest.fixture
def replay(open_text):
    """Make a recipe on one file's text and replay it on another's: the project, and its notes."""

    def replay(first, steps, later, **options):
        project = open_text(first, "may.csv")
        for step in steps:
            project.apply(step)
        again = open_text(later, "june.csv")
        return again, " ".join(again.replay(stored(project), **options))

    return replay


@every_example
def test_every_step_replays_exactly_and_elsewhere_is_kept_or_reported(example):
    project, again = Project(CONTRACT), Project(CONTRACT)
    project.preview(TRIM)
    entry = project.apply(example)
    assert again.replay(stored(project)) == []
    assert contents(again.table) == contents(project.table)
    assert [c.meaning for c in again.table.columns] == [c.meaning for c in project.table.columns]
    assert stored(again)["steps"] == stored(project)["steps"]

    later = Project(UPSIDE_DOWN)
    notes = " ".join(later.replay(stored(project)))
    stays_behind = entry.step.scope() in ("file", "training")
    assert ("Skipped step 1" in notes) == stays_behind
    if stays_behind:
        assert contents(later.table) == contents(later.source.table)
    elif entry.learned:
        assert later.steps[-1].learned == entry.learned


def test_no_step_has_a_parameter_that_a_recipe_needs_for_itself():
    taken = set(RecipeStep.__dataclass_fields__)
    assert [step.id for step in STEPS.values() if taken & set(step.model_fields)] == []


def test_the_version_1_recipe_always_replays(tmp_path):
    project = workbench.open(HOSPITAL.path)
    assert project.replay(VERSION_1 / "recipe.json") == []
    written = project.export(tmp_path / "out.csv").path.read_bytes()
    assert (
        hashlib.sha256(written).hexdigest()
        == (VERSION_1 / "recipe.sha256").read_text("utf-8").strip()
    )


def test_fixes_rules_and_verdicts_replay_to_the_same_bytes(open_text, tmp_path):
    project = open_text(MAY)
    project.accept("sure")
    facts = {"check": "outliers", "kind": "outlier", "title": "Unusual", "column": "c3"}
    verdicts = Verdict(**facts, rows=(3,), values=("30",)), Verdict(**facts, ruling="muted")
    rule = parse_rule({"rule": "unique", "columns": ["id"]})
    project.history.commit(project.history.draft(), "Reviewed", rules=[rule], verdicts=verdicts)
    project.save_recipe(tmp_path / "recipe.json")
    again = open_text(MAY)
    assert again.replay(tmp_path / "recipe.json") == []
    assert again.export(tmp_path / "b.csv").sha256 == project.export(tmp_path / "a.csv").sha256
    assert (again.rules, again.history.current.verdicts) == ([rule], verdicts)
    assert again.undo()
    assert again.steps == again.rules == []
    later = open_text("price,id,city\n30,1,a\n30,2,b\n30,3,c\n")
    assert "Skipped 1 verdict" in " ".join(later.replay(tmp_path / "recipe.json"))
    assert later.history.current.verdicts == (verdicts[1].changed(column="c1"),)


def test_an_edit_of_a_row_that_a_step_made_finds_that_row_again(open_text):
    project = open_text(MAY)
    project.apply(TRIM)
    project.undo()
    project.apply({"step": "sample", "method": "with_replacement", "size": 9})
    made = int(project.table.rows.ids.max())
    project.apply({"step": "edit_cell", "row": made, "column": "city", "after": "Bern"})
    again = open_text(MAY)
    again.replay(stored(project))
    assert contents(again.table) == contents(project.table)
    assert again.apply(TRIM).id > max(entry.id for entry in project.steps)


def test_hand_edits_follow_the_records_and_not_the_bytes(replay):
    edit = [{"step": "edit_cell", "row": 3, "column": "city", "before": "Oslo", "after": "Bern"}]
    resaved, notes = replay(MAY, edit, "Title\n\n" + MAY.replace(",", ";").replace("\n", "\r\n"))
    assert (cells(resaved, "city")[2], notes) == ("Bern", "")
    other, notes = replay(MAY, edit, MAY.replace("3,Oslo,30", "9,Oslo,30"))
    assert cells(other, "city")[2] == "Oslo"
    assert "Skipped step 1" in notes


def test_rows_that_were_spared_are_not_spared_in_another_file(replay):
    first = "n\n" + "\n".join(map(str, [500, *range(10, 30)]))
    cap = {"step": "treat_outliers", "columns": ["n"], "action": "cap", "except_rows": [1]}
    later, _ = replay(first, [cap], "n\n900\n12\n")
    assert float(cells(later, "n")[0]) < 50


def test_new_data_is_not_split_and_needs_no_target_unless_it_is_refitted(replay):
    rows = "".join(f"{n},{n * 2},{'ab'[n % 4 == 0]}\n" for n in range(20))
    steps = [
        {"step": "rename_column", "column": "y", "name": "label"},
        {"step": "set_meaning", "columns": ["label"], "role": "target"},
        {"step": "split", "method": "k_fold", "folds": 2, "stratify": "label"},
        {"step": "delete_columns", "columns": ["fold", "z"]},
        {"step": "scale", "columns": ["x"], "method": "divide", "divisor": 10},
        {"step": "balance", "method": "oversample"},
    ]
    later, notes = replay("x,z,y\n" + rows, steps, "x,z\n40,1\n")
    assert contents(later.table) == (["x"], [1], [["4"]])
    assert all(f"Skipped step {number}" in notes for number in (1, 2, 3, 6))
    later, notes = replay("x,z,y\n" + rows, steps, "x,z,y\n" + rows + "7,7,a\n", refit=True)
    assert {"split", "synthetic"} < set(later.table.names)
    assert "Skipped" not in notes


def test_missing_columns_are_all_named_before_anything_runs(replay):
    with pytest.raises(WorkbenchError, match=r"“city” \(step 1\) or “price” \(step 2; is it “pri"):
        replay(MAY, [TRIM, FILL], "id,town,prices\n1,a,\n")


def test_a_models_own_choice_of_predictors_is_checked_too(replay):
    with pytest.raises(WorkbenchError, match=r"“city” .step 1.*nothing was run"):
        replay(MAY, [FILL | {"method": "knn"}], "id,price\n1,\n")


def test_columns_go_by_name_or_by_mapping_and_new_ones_pass_through(replay):
    later = "PRICE,extra,town\n, x , Bern\n"
    project, notes = replay(MAY, [TRIM, FILL], later, columns={"city": "town"})
    assert contents(project.table) == (["price", "extra", "city"], [1], [["20"], [" x "], ["Bern"]])
    assert "passed through: “extra”" in notes
    assert "not needed: “id”" in notes
    assert replay_ledger(project.source.table, project.ledger()) == contents(project.table)


def test_a_recipe_written_by_hand_is_fitted_and_checked(open_text):
    rename = {"step": "rename_column", "column": "city", "name": "town"}
    steps = [FILL, rename, TRIM | {"columns": "town"}, {"step": "delete_rows", "rows": [4]}]
    project = open_text(MAY)
    assert project.replay({"format": 1, "steps": steps}) == []
    assert contents(project.table)[2][1:] == [["Rome", "Rmoe", "Oslo"], ["10", "20", "30"]]
    wrong = [rename, TRIM, FILL | {"columns": ["cost"]}]
    with pytest.raises(WorkbenchError, match=r"“city” \(step 2\) or “cost” \(step 3\)"):
        open_text(MAY).replay({"format": 1, "steps": wrong})


def test_a_later_file_does_not_guess_afresh(replay, open_text):
    dates = [{"step": "standardise_dates", "columns": ["day"]}]
    later, _ = replay("day,zip\n19/07/2031,00731\n", dates, "day,zip\n04/07/2031,12345\n")
    assert cells(later, "day") == ["2031-07-04"]
    assert later.table["zip"].meaning.type == "text"
    # Its own recipe must not force that order on a third file.
    third = open_text("day,zip\n04/07/2031,1\n04/19/2031,2\n")
    third.replay(stored(later))
    assert cells(third, "day") == ["2031-04-07", "2031-04-19"]


@pytest.mark.parametrize("order", [None, "dmy"])
def test_a_file_that_plainly_has_another_day_order_is_read_in_that(replay, order):
    dates = [{"step": "standardise_dates", "columns": ["a", "b"], "order": order}]
    first = "a,b\n19/07/2031,20/07/2031\n"
    later, notes = replay(first, dates, "a,b\n07/04/2031,07/05/2031\n07/19/2031,07/06/2031\n")
    assert contents(later.table)[2] == [["2031-07-04", "2031-07-19"], ["2031-07-05", "2031-07-06"]]
    assert "“a” has the month first here" in notes


def test_one_slip_is_no_new_convention(replay):
    dates = [{"step": "standardise_dates", "columns": ["a"]}]
    later, notes = replay("a\n19/07/2031\n", dates, "a\n07/19/2031\n" + "04/07/2031\n" * 20)
    assert cells(later, "a")[:2] in (["07/19/2031", "2031-07-04"], ["2031-07-19", "2031-07-04"])
    assert "1 value must have the month first" in notes


def test_a_step_cannot_read_two_columns_in_two_ways(replay):
    dates = [{"step": "standardise_dates", "columns": ["a", "b"], "order": "dmy"}]
    with pytest.raises(WorkbenchError, match="only “a” must have the month first"):
        replay("a,b\n19/07/2031,19/07/2031\n", dates, "a,b\n07/19/2031,19/07/2031\n")


def test_decimal_commas_and_new_marks_for_missing_are_followed(replay):
    first = "id,price\n1,1.5\n2,2.5\n3,1.5\n"
    later, notes = replay(first, [FILL | {"method": "median"}], "id;price\n1;7,25\n2;N/A\n3;1.200")
    assert later.table["price"].numbers.tolist() == [7.25, 1.5, 1200]
    assert "decimal comma" in notes


def test_a_column_that_is_no_longer_what_it_was_is_reported(replay):
    _, notes = replay("mass\n70 kg\n80 kg\n", [], "mass\n150 lb\n160 lb\n")
    assert "expects numbers in kg in “mass”" in notes


def test_reading_a_file_again_is_not_undone_by_its_old_meanings(open_text):
    project = open_text('id,n\na,"1,234"\n')
    project.apply({"step": "trim", "columns": ["id"]})
    again = project.read_again(project.source.asked.changed(decimal=","))
    assert again.table["n"].numbers[0] == 1.234


@pytest.mark.parametrize(
    ("step", "fate"),
    [
        ({"step": "replace_values", "columns": "city", "mapping": {"Rmoe": "Rome"}}, "stay"),
        ({"step": "encode", "columns": "city"}, "encoded as 0"),
        ({"step": "encode", "columns": "city", "max_levels": 1}, "“other”"),
        (RANK | {"order": ["Rome", "Oslo", "Rmoe"]}, "became gaps"),
        ({"step": "encode", "columns": "city", "method": "binary", "positive": "Oslo"}, "as 0"),
        (FILL | {"by": "city"}, "learned from all rows"),
    ],
)
def test_values_that_were_not_seen_are_reported(replay, step, fate):
    _, notes = replay(MAY, [TRIM, step], "id,city,price\n5,Rome ,1\n6,Olso,\n7,Olso,2\n8,,3\n")
    assert "2 of the recipe has not seen 2 values in city before, such as “Olso”." in notes
    assert fate in notes


def test_the_user_is_told_when_a_recipe_holds_data(open_text):
    project = open_text(MAY)
    project.apply(FILL | {"method": "knn"})
    assert "rows that a model learned from (step 1)" in project.recipe().data_notes()[0]
    project.undo()
    project.apply(FILL)
    assert project.recipe().data_notes() == []


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"format": 99, "steps": []}, "newer version"),
        ({"steps": [TRIM, {"step": "polish"}]}, "Step 2: There is no step named"),
        ({"steps": [TRIM | {"learned": [1]}]}, "Step 1: learned"),
        ({"steps": [7]}, "should look like"),
        ({"steps": [], "colums": {}}, "colums"),
        ({"steps": [], "columns": {"city": {"type": "colour"}}}, "columns"),
        ({"steps": [FILL | {"learned": {"price": 3}}]}, "Step 1 of the recipe cannot run"),
    ],
)
def test_a_bad_recipe_is_explained_and_changes_nothing(open_text, tmp_path, document, cause):
    (tmp_path / "r.json").write_text(json.dumps(document))
    project = open_text(MAY)
    with pytest.raises(WorkbenchError, match=cause):
        project.replay(Recipe.read(tmp_path / "r.json"))
    assert not project.undo()


def test_a_recipe_has_no_file_read_that_it_names(tmp_path):
    (towns := tmp_path / "towns.csv").write_text("city,land\nOslo,NO\n")
    step = {"step": "join", "table": str(towns), "on": "city"}
    with pytest.raises(WorkbenchError, match=r"not a valid recipe\. Step 1"):
        Recipe.parse({"steps": [step]})


@pytest.mark.parametrize("step", ["standardise_numbers", "convert_type"])
def test_a_currency_that_the_recipe_never_met_stays_and_is_pointed_out(replay, step):
    first, later = 'p\n"1,500"\n6.50\n7\n8\n', 'p\n$5\n"2,500"\n7\n8\n'
    project, notes = replay(first, [{"step": step, "columns": "p"}], later)
    assert cells(project.table, "p") == ["$5", "2500", "7", "8"]
    assert "such as “$5”. They keep their unit or currency." in notes
