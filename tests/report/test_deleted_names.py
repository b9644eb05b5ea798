"""The names in a deleted column stay out of every account, and the recipe still does its job."""

import pytest

import workbench
from tests.support import cells, contents, project_of
from workbench.cleaning.semantic.personal_data import holds_personal_data

FIRST = ("Thaddeus", "Ottoline", "Barnabé", "Imogen")
NAMES = [f"{first} Quillfeather" for first in FIRST] * 6
ONE, OTHER = NAMES[:2]
GUESTS = {
    "guest": [f"{ONE} ", *NAMES[1:]],
    "card": [f"44-{9100 + 7 * n}" for n in range(24)],
    "state": ["paid", "paid", "cancelled"] * 8,
    "nights": ["", *(1 + n * 5 % 9 for n in range(23))],
}
DELETE = {"step": "delete_columns", "columns": ["guest"]}
HIDE = {"step": "pseudonymise", "columns": ["card"]}
IS_ONE = {"column": "guest", "test": "is", "value": OTHER}
MAP = {"step": "replace_values", "columns": ["guest"], "mapping": {ONE: OTHER}}
VIP = {"step": "conditional_column", "name": "vip", "otherwise": "no"}
JOBS = {
    "mapping": [MAP, DELETE],
    "edit": [{"step": "edit_cell", "row": 2, "column": "guest", "after": "Lysander Pim"}, DELETE],
    "trim": [{"step": "trim", "columns": ["guest", "state"]}, DELETE],
    "pattern": [
        {"step": "find_replace", "columns": "guest", "find": "Thadd.*", "pattern": True},
        DELETE,
    ],
    "filter": [{"step": "filter_rows", "action": "remove", "where": [IS_ONE]}, DELETE],
    "search": [
        {
            "step": "filter_rows",
            "action": "keep",
            "where": [IS_ONE | {"test": "contains", "value": "ottol"}],
        },
        DELETE,
    ],
    "rows": [{"step": "delete_rows", "rows": [1, 2]}, DELETE],
    "set": [{"step": "set_values", "column": "state", "where": [IS_ONE]}, DELETE],
    "case": [VIP | {"cases": [IS_ONE | {"then": "yes"}]}, DELETE],
    "formula": [{"step": "compute_column", "name": "x", "formula": f'guest == "{OTHER}"'}, DELETE],
    "groups": [{"step": "impute", "columns": ["nights"], "method": "mean", "by": "guest"}, DELETE],
    "repeats": [MAP, {"step": "remove_duplicates", "columns": ["guest"]}, DELETE],
    "levels": [
        {"step": "set_meaning", "columns": ["guest"], "attribute": "ordinal", "levels": NAMES[:4]},
        DELETE,
    ],
    "renamed": [
        MAP,
        {"step": "rename_column", "column": "guest", "name": "g"},
        DELETE | {"columns": ["g"]},
    ],
    "pieces": [
        MAP,
        {
            "step": "split_column",
            "column": "guest",
            "keep": False,
            "separator": " ",
            "names": ["a", "b"],
        },
        {"step": "edit_cell", "row": 3, "column": "a", "after": "Ottoline"},
        DELETE | {"columns": ["a", "b"]},
    ],
    "summary": [MAP, {"step": "aggregate", "by": ["state"], "summaries": [{"summary": "rows"}]}],
}
SECRET = ("thadd", "ottol", "barnab", "imogen", "quillfeather", "lysander")


def written(project, folder):
    project.export_all(folder / "out.csv", ["report", "recipe", "prov", "findings", "changed"])
    project.save_rules(folder / "out.rules.json")
    project.save_script(folder / "out.py")
    return {path.name: path.read_text(encoding="utf-8").lower() for path in folder.glob("out.*")}


@pytest.mark.parametrize("first", [[], [HIDE]], ids=["alone", "beside a privacy step"])
@pytest.mark.parametrize("job", JOBS)
def test_no_account_has_a_deleted_name_and_the_recipe_gives_the_same_table(job, first, tmp_path):
    project = project_of(**GUESTS)
    project.add_rule({"rule": "allowed", "column": "guest", "values": NAMES[:3]})
    project.add_rule({"rule": "range", "column": "nights", "max": 30})
    project.judge(next(f for f in project.check() if f.kind == "format"), note="Thaddeus said so")
    for step in (*first, *JOBS[job]):
        entry = project.apply(step, "As Ottoline asked")
    project.note_step(entry, "BARNABE QUILLFEATHER objected")
    files = written(project, tmp_path)
    assert [(name, word) for name in files for word in SECRET if word in files[name]] == []
    assert "nights" in files["out.rules.json"]
    again = project_of(**GUESTS)
    notes = again.replay(tmp_path / "out.recipe.json")
    assert contents(again.table) == contents(project.table)
    assert "another result" not in " ".join(notes)


@pytest.mark.parametrize("first", [[], [HIDE]], ids=["alone", "beside a privacy step"])
def test_a_filter_on_a_deleted_category_still_works_on_the_next_file(first):
    project = project_of(**GUESTS)
    cancelled = {"column": "state", "value": "cancelled"}
    steps = [
        {
            "step": "replace_values",
            "columns": ["state"],
            "mapping": {"void": "cancelled", "paid": "ok"},
        },
        {"step": "filter_rows", "action": "remove", "where": [cancelled]},
        DELETE | {"columns": ["state", "guest"]},
    ]
    for step in (*first, *steps):
        project.apply(step)
    later = project_of(**GUESTS | {"state": ["void", "paid", "cancelled", "paid"] * 6})
    later.replay(project.recipe())
    assert len(later.table) == 12


def test_a_mapping_that_also_serves_another_column_still_does():
    project = project_of(**GUESTS)
    project.apply(MAP | {"columns": ["guest", "state"], "mapping": {ONE: OTHER, "paid": "ok"}})
    project.apply(DELETE)
    assert "Quill" not in str(project.recipe().to_json())
    later = project_of(**GUESTS | {"state": ["paid"] * 24})
    later.replay(project.recipe())
    assert set(cells(later, "state")) == {"ok"}


def test_names_that_go_out_in_another_form_keep_their_steps():
    project = project_of(**GUESTS)
    project.apply(MAP)
    project.apply({"step": "encode", "columns": ["guest"], "method": "one_hot"})
    assert project.recipe().to_json() == project.recipe(whole=True).to_json()


def test_a_second_table_goes_without_its_names(tmp_path):
    (tmp_path / "more.csv").write_text("guest,nights\nLysander Pim,4\n")
    project = project_of(**GUESTS)
    project.apply({"step": "append", "table": tmp_path / "more.csv"})
    project.apply(DELETE)
    project.save_recipe(tmp_path / "recipe.json")
    again = project_of(**GUESTS)
    again.replay(tmp_path / "recipe.json")
    assert contents(again.table) == contents(project.table)
    assert cells(again.steps[0].step.table.table, "guest") == [""]


@pytest.mark.parametrize(("key", "stays"), [("state", True), ("guest", False), ("card", False)])
def test_beside_hidden_values_a_join_keeps_only_what_it_needs(key, stays, tmp_path):
    (tmp_path / "more.csv").write_text(f"{key},rate,number\n{GUESTS[key][1]},4,44-9107\n")
    project = project_of(**GUESTS)
    join = {"step": "look_up", "table": tmp_path / "more.csv", "on": [key], "bring": ["rate"]}
    for step in (join, HIDE, DELETE):
        project.apply(step)
    first = project.recipe().steps[0].step
    assert (first.id == "look_up") == stays
    if stays:
        assert [cells(first.table.table, name) for name in ("rate", "number")] == [["4"], [""]]
        again = project_of(**GUESTS)
        again.replay(project.recipe())
        assert contents(again.table) == contents(project.table)


def test_a_reviewed_match_does_not_show_a_deleted_name(tmp_path):
    (tmp_path / "rooms.csv").write_text("guest,room\nLysander Pim,4\n")
    said = [{"here": {"guest": OTHER}, "there": {"guest": "Lysander Pim"}}]
    join = {"step": "look_up", "table": tmp_path / "rooms.csv", "bring": "room", "by": "guest"}
    project = project_of(**GUESTS)
    project.apply(join | {"match": "similar", "decisions": said})
    project.apply(DELETE)
    assert cells(project.table, "room")[1] == "4"
    project.save_recipe(tmp_path / "recipe.json")
    assert "Quillfeather" not in (tmp_path / "recipe.json").read_text("utf-8")


def test_a_rule_s_copy_of_a_list_of_people_stays_behind(tmp_path):
    (tmp_path / "list.csv").write_text("guest\nLysander Pim\n")
    project = project_of(**GUESTS)
    project.add_rule({"rule": "reference", "columns": "guest", "file": str(tmp_path / "list.csv")})
    project.apply(DELETE)
    assert "lysander" not in "".join(written(project, tmp_path).values())
    assert "Left out 1 rule" in project.save_rules(tmp_path / "rules.json")[0]


def test_a_privacy_step_that_no_longer_fits_stops_the_export(tmp_path):
    project = project_of(**GUESTS)
    renaming = project.apply({"step": "rename_column", "column": "guest", "name": "who"})
    project.apply({"step": "pseudonymise", "columns": ["who"]})
    project.delete_step(renaming)
    with pytest.raises(workbench.WorkbenchError, match="would go out as they are"):
        project.export(tmp_path / "out.csv")


@pytest.mark.parametrize(
    ("name", "values", "plainly", "warily"),
    [
        ("Last Name", "Baker|Cook|Baker|Cook", True, True),
        ("x", "Ines Duarte|Jo Okafor|Ines Duarte|Jo Okafor", True, True),
        ("x", "a@example.org|b@example.org", True, True),
        ("x", "Ines|Mateo|Ines|Mateo", False, True),
        ("x", "Ines|Mateo|Priya|Henrik", True, True),
        ("x", "John|Mary|James|Susan|Robert|Linda|Karen|Paul|" * 3 + "Mary", True, True),
        ("x", "Open|Closed|Waiting|Paid", False, True),
        ("country_name", "Sri Lanka|Costa Rica|Sri Lanka|Costa Rica", False, False),
        ("member", "yes|no|yes|no", False, False),
        ("x", "On Hold|Fully Paid|On Hold|Fully Paid", False, False),
        ("amount", "12.5|80|7.25|19", False, False),
    ],
)
def test_which_columns_name_people(name, values, plainly, warily):
    column = project_of(**{name: values}).table[name]
    assert (holds_personal_data(column), holds_personal_data(column, is_wary=True)) == (
        plainly,
        warily,
    )
