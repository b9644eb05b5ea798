"""Learned state from a project or a recipe is checked against the type that its step declares."""

import pytest

import workbench
from tests.support import cells
from workbench.cleaning.missing.imputation.impute import Impute
from workbench.engine.step import STEPS, Learned, Step
from workbench.errors import WorkbenchError

SIZES = "size,town\n1,Oslo\n,Rome\n5,Oslo\n"
FILL = {"step": "impute", "columns": ["size"]}
SCALE = {"step": "scale", "columns": ["size"]}
ENCODE = {"step": "encode", "columns": ["town"]}
CAP = {"step": "treat_outliers", "columns": ["size"]}


def test_every_step_that_stores_state_declares_its_type():
    fitting = [kind for kind in STEPS.values() if kind.fit is not Step.fit]
    untyped = {kind.id for kind in fitting if kind.model_construct().learned_type() == Learned}
    # These fit only in order to refuse a table.
    assert untyped == {"standardise_dates", "perturb_numbers"}


@pytest.mark.parametrize(
    ("step", "learned", "fault"),
    [
        (SCALE, {"size": {"min": "1", "max": 5}}, "size > min: input should be a valid number"),
        (SCALE | {"method": "z_score"}, {"size": {"min": 1, "max": 5}}, "'mean' is missing"),
        (ENCODE, {"town": {"levels": "Oslo"}}, "town > levels: input should be a valid list"),
        (FILL | {"method": "tree"}, {"size": {"median": 3}}, "size > predictors: field required"),
        (CAP, {"size": {"low": 0, "high": 9, "groups": {"Oslo": {"low": 0}}}}, "Oslo > high"),
    ],
)
def test_a_damaged_recipe_names_the_fault(open_text, step, learned, fault):
    project = open_text(SIZES)
    with pytest.raises(WorkbenchError, match=f"Step 1 .* learned is damaged .*{fault}"):
        project.replay({"steps": [step | {"learned": learned}]})
    assert project.steps == []


def test_refitting_mends_a_damaged_recipe(open_text):
    project = open_text(SIZES)
    project.replay({"steps": [FILL | {"learned": {"size": [7]}}]}, refit=True)
    assert cells(project, "size") == ["1", "3", "5"]


def test_a_project_opens_with_a_damaged_step_switched_off(open_text, tmp_path, monkeypatch):
    project = open_text(SIZES)
    with monkeypatch.context() as patch:
        patch.setattr(Impute, "fit", lambda *_: {"size": {"median": 3, "groups": {}, "mean": []}})
        project.apply(FILL)
    project.apply({"step": "recase", "columns": ["town"], "case": "upper"})
    project.save(tmp_path / "sizes.wbp")

    opened = workbench.open(tmp_path / "sizes.wbp")
    [notice] = opened.notices
    assert "switched off" in notice
    assert "learned is damaged (size > mean" in notice
    assert (cells(opened, "size"), cells(opened, "town")[0]) == (["1", "", "5"], "OSLO")


@pytest.mark.parametrize(("mean", "is_own"), [(3.0, True), (3 + 1e-13, True), (3.000001, False)])
def test_a_report_knows_a_fit_by_all_but_its_last_digits(open_text, tmp_path, mean, is_own):
    project = open_text(SIZES)
    project.replay({"steps": [FILL | {"method": "mean", "learned": {"size": {"mean": mean}}}]})
    project.report(tmp_path / "report.html")
    assert ("kept from a recipe" in (tmp_path / "report.html").read_text("utf-8")) != is_own
