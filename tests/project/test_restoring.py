"""A project opens whole in a version whose steps behave otherwise."""

import pytest

import workbench
from tests.support import cells, contents, replay_ledger
from workbench.cleaning.formats.standardise_text import Recase
from workbench.errors import WorkbenchError
from workbench.transform.rows import RemoveDuplicates

PEOPLE = "name,age\nAda,36\nBo,\nCy,7\nDi,9\nEd,9\nFay,1\n"
SHOUT = {"step": "recase", "columns": ["name"], "case": "upper"}
EDIT = {"step": "edit_cell", "row": 1, "column": "name", "before": "ADA", "after": "Eve"}
CORRECT = {"step": "correct_cells", "column": "name", "rows": [2, 5]}
CORRECT |= {"before": ["BO", "ED"], "after": ["Bob", "Edd"]}


def refuse(*_):
    raise WorkbenchError("No longer allowed.")


def saved(project, tmp_path, *steps):
    for step in steps:
        project.apply(step)
    project.save(tmp_path / "people.wbp")
    return project


@pytest.mark.parametrize(
    ("rewrite", "words"),
    [(refuse, "switched off"), (lambda _, column: column.distinct, "different result")],
)
def test_all_later_work_is_kept(open_text, tmp_path, monkeypatch, rewrite, words):
    made = saved(open_text(PEOPLE), tmp_path, SHOUT, EDIT, CORRECT)
    made.judge(next(finding for finding in made.check() if finding.kind == "gap"), note="Unknown")
    made.note_step(made.steps[0], "As on the forms")
    before = made.path.read_bytes()
    monkeypatch.setattr(Recase, "rewrite", rewrite)

    project, names = workbench.open(made.path), ["Eve", "Bob", "Cy", "Di", "Edd", "Fay"]
    assert made.path.read_bytes() == before
    assert [words in notice for notice in project.notices] == [True]
    assert cells(project, "name") == names
    assert [verdict.note for verdict in project.verdicts] == ["Unknown"]
    assert sum(entry.effect.cells_changed for entry in project.steps) == 3
    project.export_all(tmp_path / "out.csv", ["report", "ledger", "recipe"])
    again = open_text(PEOPLE)
    again.replay(project.recipe())
    assert cells(again, "name") == names

    while project.undo():
        assert replay_ledger(project.source.table, project.ledger()) == contents(project.table)
    assert contents(project.table) == contents(project.source.table)
    while project.redo():
        pass
    assert len(project.notices) == 1
    project.apply({"step": "delete_rows", "rows": [6]})
    assert cells(workbench.open(made.path), "name") == names[:5]
    project.save(tmp_path / "copy.wbp")
    assert cells(workbench.open(tmp_path / "copy.wbp"), "name") == names[:5]


def test_a_recipe_keeps_its_hand_edits_on_its_own_file(open_text, tmp_path, monkeypatch):
    recipe = saved(open_text(PEOPLE), tmp_path, SHOUT, EDIT).recipe()
    monkeypatch.setattr(Recase, "rewrite", lambda _, column: column.distinct)
    project = open_text(PEOPLE)
    assert "Step 2 ran, though" in project.replay(recipe)[0]
    assert cells(project, "name")[:2] == ["Eve", "Bo"]


def test_edits_are_not_blamed_for_other_columns(open_text, tmp_path, monkeypatch):
    made = saved(open_text(PEOPLE), tmp_path, {"step": "remove_duplicates"}, SHOUT, EDIT)
    monkeypatch.setattr(RemoveDuplicates, "apply", lambda _, table, __: table.only(["name"]))
    assert not any("Step 3" in notice for notice in workbench.open(made.path).notices)


def test_an_undone_step_is_named_when_it_is_redone(open_text, tmp_path, monkeypatch):
    made = saved(open_text(PEOPLE), tmp_path, SHOUT, EDIT)
    branch = made.history.current.id
    made.history.jump(0)
    made.apply({"step": "delete_rows", "rows": [6]})
    monkeypatch.setattr(Recase, "rewrite", refuse)
    project = workbench.open(made.path)
    assert project.notices == []
    project.history.jump(branch)
    assert cells(project, "name")[:2] == ["Eve", "Bo"]
    assert "No longer allowed." in project.notices[0]


def test_decisions_on_rows_hold_for_those_that_are_left(open_text, tmp_path, monkeypatch):
    merge = {"step": "merge_rows", "rows": [3, 4, 5], "groups": [0, 0, 0]}
    steps = [SHOUT, {"step": "remove_duplicates"}, CORRECT, merge]
    made = saved(open_text(PEOPLE), tmp_path, *steps, {"step": "delete_rows", "rows": [1, 6]})
    monkeypatch.setattr(RemoveDuplicates, "apply", lambda _, table, __: table.without_rows([4, 5]))
    assert cells(workbench.open(made.path), "name") == ["Bob", "CY"]
