import pytest

import workbench
from tests.support import cells, contents, flagged, project_of, replay_ledger
from workbench.errors import WorkbenchError

SPLIT = {"step": "split", "method": "by_value", "column": "set", "test_value": "test"}
FILL = {"step": "impute", "columns": ["x"], "method": "mean"}


@pytest.fixture
def project():
    return project_of(x="10|20|30|1000|", set="train|train|train|test|test")


def test_an_edited_step_refits_the_later_ones_and_is_undone(project):
    edit = project.apply({"step": "edit_cell", "row": 4, "column": "x", "after": "40"})
    fill = project.apply(FILL)
    assert project.edit_step(edit, edit.step.changed(after="60")) == []
    assert cells(project, "x") == ["10", "20", "30", "60", "30"]
    assert [entry.id for entry in project.steps] == [edit.id, fill.id]
    project.undo()
    assert cells(project, "x")[-1] == "25"


def test_a_step_that_no_longer_fits_is_named_and_comes_back(project, tmp_path):
    rename = project.apply({"step": "rename_column", "column": "x", "name": "y"})
    project.apply(FILL | {"columns": ["y"]})
    [note] = project.switch_step(rename, on=False)
    assert "Filled the gaps in y" in note
    assert project.steps == []
    project.save(tmp_path / "p.wbp")
    project = workbench.open(tmp_path / "p.wbp")
    assert project.switch_step(rename, on=True) == []
    assert cells(project, "y")[-1] == "265"


def test_steps_move_are_deleted_and_take_notes(project):
    fill = project.apply(FILL)
    delete = project.apply({"step": "delete_rows", "rows": [4]})
    project.move_step(delete, 0)
    project.note_step(fill, "Agreed with the lab")
    assert cells(project, "x") == ["10", "20", "30", "20"]
    assert project.ledger().reason.tolist()[-1] == "Agreed with the lab"
    assert replay_ledger(project.source.table, project.ledger()) == contents(project.table)
    project.delete_step(fill)
    assert cells(project, "x")[-1] == ""


def test_a_late_split_goes_first_and_cannot_be_moved_behind(project):
    project.apply(FILL)
    split = project.apply(SPLIT)
    assert [entry.step.id for entry in project.steps] == ["split", "impute"]
    assert cells(project, "x")[-1] == "20"
    with pytest.raises(WorkbenchError, match="after the split"):
        project.move_step(split, 1)


def test_a_split_that_cannot_go_first_is_refused(project):
    project.apply(FILL)
    project.apply({"step": "aggregate", "by": ["x"], "summaries": [{"summary": "rows"}]})
    with pytest.raises(WorkbenchError, match="must come before"):
        project.apply({"step": "split"})


@pytest.mark.parametrize(
    "step",
    [
        {"step": "delete_columns", "columns": ["split"]},
        {"step": "edit_cell", "row": 4, "column": "split", "after": "train"},
        {"step": "recase", "columns": ["split"]},
    ],
)
def test_no_step_moves_a_row_to_the_other_part(project, step):
    project.apply(SPLIT)
    with pytest.raises(WorkbenchError, match="for testing"):
        project.apply(step)


def test_a_target_named_late_is_taken_out_of_earlier_fills():
    columns = {"x": "10|20|30|40||", "z": "1|2|3|4|2|3", "y": "5|1|9|2|70|-70"}
    fill = {"step": "impute", "columns": ["x"], "method": "regression"}
    target = {"step": "set_meaning", "columns": ["y"], "role": "target"}
    early, late = project_of(**columns), project_of(**columns)
    for project, steps in ((early, (target, fill)), (late, (fill, target))):
        for step in steps:
            project.apply(step)
    assert contents(late.table) == contents(early.table)

    named = project_of(**columns)
    named.apply(fill | {"predictors": ["y"]})
    named.apply(target)
    assert cells(named, "x")[-2:] == ["", ""]


def test_duplicates_are_found_across_a_split_and_balancing_makes_none():
    project = project_of(id="a|b|c|d|e|f|g|a", y="n|n|n|n|n|p|p|n")
    project.apply({"step": "set_meaning", "columns": "y", "role": "target"})
    project.apply({"step": "split", "method": "leave_one_out"})
    project.apply({"step": "balance", "method": "oversample"})
    size = len(project.table)
    assert size > 8
    assert flagged(project, "duplicate") == {(1, ""), (8, "")}
    project.apply({"step": "remove_duplicates"})
    assert len(project.table) == size - 1
