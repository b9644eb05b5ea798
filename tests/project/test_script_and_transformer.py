"""A recipe as a Python script, and as a scikit-learn transformer."""

import pickle
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline

import workbench
from tests.engine.test_step_contract import COLUMNS, EXAMPLES
from tests.support import contents
from workbench.errors import WorkbenchError
from workbench.project.project import Project
from workbench.project.transformer import RecipeTransformer

FRAME = pd.DataFrame({name: text.split("|") for name, text in COLUMNS.items()})
SOURCE = workbench.open(FRAME).source
NASTY = '\'"""\\\n\r\x0c\u2028{x}\nraise SystemExit(7) # coding: rot13'

_ONE_EACH = {example["step"]: example for example in EXAMPLES}
every_step = pytest.mark.parametrize("example", _ONE_EACH.values(), ids=list(_ONE_EACH))


@every_step
def test_the_script_gives_the_same_table(example, tmp_path):
    project = Project(SOURCE)
    project.apply(example)
    project.save_script(tmp_path / "clean.py")
    again = runpy.run_path(str(tmp_path / "clean.py"))["clean"](FRAME)
    assert contents(again.table) == contents(project.table)


def test_the_script_runs_by_itself_and_text_stays_text(tmp_path):
    pd.DataFrame({NASTY: [NASTY, "b"], "n": [1, 2]}).to_parquet(tmp_path / "in.parquet")
    project = workbench.open(tmp_path / "in.parquet")
    project.apply({"step": "replace_values", "columns": NASTY, "mapping": {"b": NASTY}}, NASTY)
    project.save_script(tmp_path / "clean.py")
    command = [sys.executable, "clean.py", "in.parquet", "out.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=60)
    expected = project.export(tmp_path / "expected.csv").path
    assert (tmp_path / "out.csv").read_bytes() == expected.read_bytes()


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    age = random.uniform(20, 80, 90).round()
    frame = pd.DataFrame(
        {
            "person_id": np.arange(90),
            "age": np.where(np.arange(90) % 9 == 0, np.nan, age),
            "city": ["Bern", *random.choice([" Rome", "Rome", "Oslo"], 89)],
            "ill": np.where(age > 45, "yes", "no"),
        }
    )
    return frame.set_axis(random.permutation(90) + 100)


@pytest.fixture
def prepared(people):
    project = workbench.open(people)
    for step in (
        {"step": "edit_cell", "row": 2, "column": "age", "after": "1"},
        {"step": "trim", "columns": "city"},
        {"step": "remove_duplicates", "columns": ["age", "city"]},
        {"step": "set_meaning", "columns": "ill", "role": "target"},
        {"step": "split"},
        {"step": "impute", "columns": "age", "method": "mean", "by": "ill"},
        {"step": "encode", "columns": "city"},
        {"step": "scale", "columns": ["age", "city_Bern"], "method": "min_max"},
        {"step": "select_features", "method": "correlation", "keep": 3},
        {"step": "balance", "method": "oversample"},
    ):
        project.apply(step)
    return project


def test_each_fold_of_a_pipeline_learns_from_its_own_rows(people, prepared):
    features, answers = people.drop(columns="ill"), people.ill
    pipeline = make_pipeline(prepared.transformer(), LogisticRegression())
    folds = cross_validate(
        pipeline, features, answers, cv=3, error_score="raise", return_estimator=True,
        return_indices=True,
    )  # fmt: skip
    assert folds["test_score"].min() > 0.7
    for fitted, rows in zip(folds["estimator"], folds["indices"]["train"], strict=True):
        fill = next(item for item in fitted[0].recipe_.steps if item.step.id == "impute")
        assert fill.learned["age"]["mean"] == pytest.approx(features.age.iloc[rows].mean())


def test_the_transformer_keeps_every_row_and_gives_only_features(people, prepared):
    fitted = clone(prepared.transformer()).fit(people)
    result = fitted.transform(people)
    assert result.index.equals(people.index)
    assert list(result) == list(fitted.get_feature_names_out())
    assert not {"ill", "person_id", "split"} & set(result)
    # A gap's fill must not tell its row's answer.
    assert result.age[people.age.isna()].nunique() == 1
    assert all(f"Skipped step {n} " in " ".join(fitted.notes_) for n in (1, 3, 5, 10))
    revived = pickle.loads(pickle.dumps(fitted))
    pd.testing.assert_frame_equal(revived.transform(people[:1]), result[:1])


def test_without_refitting_it_keeps_what_the_recipe_learned(people, prepared, tmp_path):
    prepared.save_recipe(tmp_path / "recipe.json")
    kept = RecipeTransformer(tmp_path / "recipe.json", refit=False).fit(people[:5])
    fill = next(item for item in kept.recipe_.steps if item.step.id == "impute")
    assert fill.learned == prepared.steps[5].learned


def test_a_recipe_written_by_hand_takes_its_target_from_y(people):
    select = {"step": "select_features", "target": "ill", "method": "correlation", "keep": 1}
    fitted = RecipeTransformer({"steps": [select]}).fit(people[["age", "city"]], people.ill)
    assert list(fitted.transform(people[["city", "age"]])) == ["age"]


@every_step
def test_any_step_keeps_the_rows_or_is_refused_for_changing_them(example):
    project = Project(SOURCE)
    effect = project.apply(example).effect
    transformer = project.transformer()
    reshapes = effect.rows_added or (effect.rows_removed and effect.columns_added)
    if reshapes and project.steps[0].step.scope() == "any":
        with pytest.raises(WorkbenchError, match="changes the rows"):
            transformer.fit(FRAME)
    else:
        assert len(transformer.fit_transform(FRAME)) == len(FRAME)
