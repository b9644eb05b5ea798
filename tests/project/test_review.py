"""Verdicts, merging and a cell's history, through the API."""

import pytest

import workbench
from tests.support import cells, flagged, project_of

CITIES = ["Birmingham"] * 20 + ["Manchester"] * 20 + ["Birmingam", "Manchestr"]
CARS = {
    "car": "yes|yes|no|yes|yes|yes|yes|yes",
    "doors": "3|5||5||3|5|5",
}
TWINS = {
    "name": "Ana|Ana|Ana|Bo|Bo",
    "phone": "|555|556||",
    "town": "Rome||Oslo|Lyon|Nice",
    "seen": "2031-03-01|2031-05-01||2031-01-01|2030-01-01",
}


def finding(project, kind):
    return next(found for found in project.check() if found.kind == kind)


def test_a_verdict_survives_scaling_and_a_restart_and_can_be_taken_back(tmp_path):
    project = project_of(size=[*range(10, 40), 495])
    project.judge(finding(project, "outlier"), note="Weighed twice")
    project.apply({"step": "scale", "columns": ["size"], "method": "min_max"})
    project.save(tmp_path / "sizes.wbp")
    project = workbench.open(tmp_path / "sizes.wbp")
    assert flagged(project, "outlier") == set()
    [verdict] = project.verdicts
    assert (verdict.describe_subject(project.table), verdict.note) == (
        "“495” in row 31 of size",
        "Weighed twice",
    )
    project.take_back([verdict])
    assert flagged(project, "outlier") == {(31, "size")}


def test_dismissing_closes_what_is_there_and_muting_what_comes_later():
    for close, later in (("dismiss", {(1, "a"), (3, "b")}), ("mute", {(3, "b")})):
        project = project_of(a="x| y|z|x", b="p|q|r |p")
        spaces = finding(project, "format")
        if close == "mute":
            project.mute(spaces, "a")
        else:
            project.dismiss([spaces.narrowed([p.rows == 2 for p in spaces.flagged], False)])
        project.apply({"step": "edit_cell", "row": 1, "column": "a", "after": " x"})
        assert flagged(project, "format") == later


def test_gaps_that_do_not_apply_are_neither_flagged_nor_filled():
    project = project_of(**CARS)
    declare = {"step": "declare_not_applicable", "columns": ["doors"]}
    project.apply({**declare, "where": "if", "condition": 'car = "no"'})
    assert flagged(project, "gap") == {(5, "doors")}
    project.apply(finding(project, "gap").offer)
    assert cells(project, "doors")[2:5] == ["", "5", "5"]
    project.apply({**declare, "where": "never"})
    assert flagged(project, "gap") == {(3, "doors")}
    project.apply(declare)
    assert flagged(project, "gap") == set()


@pytest.mark.parametrize(
    "given", [{"where": "if"}, {"condition": "true"}, {"where": "if", "condition": "van = 1"}]
)
def test_a_condition_that_is_missing_unused_or_wrong_is_refused(given):
    with pytest.raises(workbench.WorkbenchError):
        project_of(**CARS).apply({"step": "declare_not_applicable", "columns": ["doors"], **given})


def test_spellings_told_apart_stay_apart_after_recasing():
    project = project_of(city=CITIES)
    project.tell_apart("city", [("Birmingam", "Birmingham")])
    project.apply({"step": "recase", "columns": ["city"], "case": "upper"})
    project.accept("likely")
    assert cells(project, "city")[-2:] == ["BIRMINGAM", "MANCHESTER"]


def test_rows_judged_distinct_stay_so_when_cleaning_makes_them_equal():
    names = [f"name{n}" for n in range(30)]
    project = project_of(id=[*range(100, 130), 100], name=[*names, "NAME0"])
    project.judge(finding(project, "duplicate"), rows=[1])
    assert project.verdicts[0].ruling == "not_duplicates"
    project.apply({"step": "recase", "columns": ["name"], "case": "lower"})
    assert flagged(project, "duplicate") == set()
    # A third row that joins them has not been judged.
    for column, text in (("id", "100"), ("name", "name0")):
        project.apply({"step": "edit_cell", "row": 2, "column": column, "after": text})
    assert flagged(project, "duplicate") == {(1, ""), (2, ""), (31, "")}


@pytest.mark.parametrize(
    ("choice", "rows", "phones", "towns"),
    [
        ({"keep": "first"}, [1, 4], ["", ""], ["Rome", "Lyon"]),
        ({"keep": "last"}, [3, 5], ["556", ""], ["Oslo", "Nice"]),
        ({"keep": "newest", "newest_by": "seen"}, [2, 4], ["555", ""], ["", "Lyon"]),
        ({"keep": "first", "fill": ["phone", "town"]}, [1, 4], ["555", ""], ["Rome", "Lyon"]),
        ({"take": {"phone": 3, "town": 5}}, [1, 4], ["556", ""], ["Rome", "Nice"]),
    ],
)
def test_merging_rows(choice, rows, phones, towns):
    project = project_of(**TWINS)
    groups = {"rows": [3, 1, 2, 4, 5], "groups": [7, 7, 7, 2, 2]}
    project.apply({"step": "merge_rows", **groups, **choice})
    assert project.table.rows.ids.tolist() == rows
    assert (cells(project, "phone"), cells(project, "town")) == (phones, towns)


def test_the_most_complete_row_is_kept():
    project = project_of(name="Ana|Ana|Ana", phone="|555|N/A", town="Rome|Rome|Rome")
    project.apply(
        {"step": "merge_rows", "rows": [1, 2, 3], "groups": [0] * 3, "keep": "most_complete"}
    )
    assert project.table.rows.ids.tolist() == [2]


def test_merging_carries_nothing_across_a_split():
    project = project_of(**TWINS)
    project.apply({"step": "split", "method": "by_value", "column": "town", "test_value": "Oslo"})
    with pytest.raises(workbench.WorkbenchError, match="training and test"):
        project.apply({"step": "merge_rows", "rows": [1, 3], "groups": [0, 0], "fill": ["phone"]})


def test_a_cells_history_follows_it_through_renaming():
    project = project_of(city=" rome|oslo|Lyon")
    for step in (
        {"step": "trim", "columns": ["city"]},
        {"step": "edit_cell", "row": 2, "column": "city", "after": "Bergen"},
        {"step": "rename_column", "column": "city", "name": "town"},
        {"step": "delete_rows", "rows": [3]},
        {"step": "recase", "columns": ["town"], "case": "upper"},
    ):
        project.apply(step)
    story = [(change.number, change.text) for change in project.cell_history(1, "town")]
    assert story == [(0, " rome"), (1, "rome"), (5, "ROME")]
    project.switch_step(project.steps[0], False)
    story = [(change.number, change.text) for change in project.cell_history(2, "town")]
    assert story == [(0, "oslo"), (1, "Bergen"), (4, "BERGEN")]


def test_the_history_of_a_made_cell_starts_at_its_step():
    project = project_of(**TWINS)
    project.apply({"step": "split", "method": "by_value", "column": "town", "test_value": "Oslo"})
    [made] = project.cell_history(3, project.table.names[-1])
    assert (made.text, made.entry.step.id) == ("test", "split")
