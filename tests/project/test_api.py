import subprocess
import sys

import pandas as pd
import pytest

import workbench
from tests.support import cells, flagged, project_of
from workbench.cleaning.missing.imputation.impute import Impute


def test_the_public_names(open_text):
    project = open_text("id,age,city\nr1,30, Rome\nr2,,Rome\nr3,41,Oslo\nr3,41,Oslo\n")
    assert {finding.kind for finding in project.check(skip=["duplicate"])} >= {"gap", "format"}
    found = project.findings()
    assert list(found) == [
        "row",
        "column",
        "kind",
        "confidence",
        "value",
        "suggestion",
        "group",
        "reason",
        "fix",
        "probability",
        "left_open",
    ]
    assert "duplicate" not in set(found.kind)
    assert found[found.kind == "format"].suggestion.tolist() == ["Rome"]

    project.apply(Impute(columns=["age"], method="median"))
    project.accept("sure")
    assert [entry.step.id for entry in project.steps] == ["impute", "trim"]
    assert project.to_pandas().age.tolist() == [30, 41, 41, 41]
    assert project.to_pandas(text=True).age.tolist() == ["30", "41", "41", "41"]
    assert list(project.ledger()) == [
        "step",
        "action",
        "row",
        "column",
        "before",
        "after",
        "reason",
    ]


def test_duplicates_share_a_group_and_have_no_column():
    found = project_of(id="1|2|1|3|2", name="Ada|Bo|Ada|Cy|Bo").findings()
    twins = found[found.kind == "duplicate"]
    assert sorted(twins.groupby("group").row.apply(sorted)) == [[1, 3], [2, 5]]
    assert set(twins.column) == {""}


def test_a_data_frame_keeps_its_types_and_is_not_touched():
    frame = pd.DataFrame({"x": [1.5, None, 3.5], "tag": ["a", "b", None]})
    project = workbench.open(frame)
    project.apply({"step": "impute", "columns": "x", "method": "mean"})
    assert project.to_pandas().x.tolist() == [1.5, 2.5, 3.5]
    assert frame.x.isna().sum() == 1


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"step": "tirm"}, "no step named"),
        ({"step": "trim", "columns": ["cty"]}, "Did you mean “city”"),
        ({"step": "trim", "columns": ["city"], "sides": 2}, "no such parameter"),
        ({"step": "scale", "columns": ["city"]}, "not numbers"),
        ({"step": "edit_cell", "row": 1, "column": "city", "before": "x", "after": ""}, "holds"),
    ],
)
def test_a_bad_step_is_explained_and_changes_nothing(step, cause):
    project = project_of(city="Rome|Oslo")
    with pytest.raises(workbench.WorkbenchError, match=cause):
        project.apply(step)
    assert project.steps == []


def test_a_verdict_spares_its_cell_and_lapses_when_that_is_corrected():
    project = project_of(id="a|b|c|d", city="Rome| Rome|Oslo |Oslo")
    [spaces] = [finding for finding in project.check() if finding.kind == "format"]
    project.judge(spaces, rows=[2])
    project.accept("sure")
    assert cells(project, "city") == ["Rome", " Rome", "Oslo", "Oslo"]
    assert flagged(project, "format") == set()
    project.apply({"step": "edit_cell", "row": 2, "column": "city", "after": " Lyon"})
    assert flagged(project, "format") == {(2, "city")}


def test_formula_apostrophes_are_in_the_ledger(open_text, tmp_path):
    project = open_text("id,note\n1,=SUM(A1)\n2,-5\n")
    project.export(tmp_path / "out.csv")
    assert project.ledger()[["before", "after"]].values.tolist() == [["=SUM(A1)", "'=SUM(A1)"]]
    project.export(tmp_path / "out.csv", exact=True)
    assert project.ledger().empty


def test_neither_the_api_nor_the_subcommands_load_qt(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    script = (
        "import sys, workbench, workbench.cli.commands;"
        "workbench.open('t.csv').report('r.html');"
        "sys.exit('PySide6' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
