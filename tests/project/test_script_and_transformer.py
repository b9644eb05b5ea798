"""A recipe as a Python script, and as a scikit-learn transformer."""

import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import workbench
from tests.engine.test_step_contract import COLUMNS, EXAMPLES
from tests.support import contents
from workbench import steps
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


def test_a_script_of_the_first_release_still_runs():
    script = Path(__file__).parent.parent / "fixtures" / "version_1" / "script.txt"
    later = pd.DataFrame({"city": [" Oslo", "Rome"], "price": [None, 9.0]})
    cleaned = runpy.run_path(str(script))["clean"](later).to_pandas()
    assert cleaned.to_dict("list") == {"city": ["Oslo", "Rome"], "price": [2, 9]}


@pytest.fixture
def script(tmp_path):
    project = workbench.open(pd.DataFrame({"code": ["c1", "c2", "c3"], "n": [1.0, 3.0, 5.0]}))
    project.apply(steps.Scale(columns="n"))
    project.apply(steps.ReplaceValues(columns="code", mapping={f"c{n}": "c" for n in range(99)}))
    project.note_step(project.apply(steps.Scale(columns="n", method="z_score")), "For k-NN")
    project.save_script(tmp_path / "clean.py")
    return tmp_path / "clean.py"


def test_a_script_reads_as_code_and_keeps_bulk_beside_it(script):
    assert (
        'STEPS = [\n    steps.Scale(columns=["n"], method="min_max"),\n'
        '    steps.ReplaceValues(columns=["code"], mapping=SAVED.step(2).mapping),\n'
        '    # For k-NN\n    steps.Scale(columns=["n"], method="z_score"),\n]'
    ) in script.read_text("utf-8")
    script.with_name("clean.learned.json").unlink()
    with pytest.raises(WorkbenchError, match=r"clean\.learned\.json"):
        runpy.run_path(str(script))


@pytest.mark.parametrize(
    ("old", "new", "expected", "refitted"),
    [
        ("", "", [0, 6**0.5], ""),
        ('"z_score"', '"divide", divisor=2', [0.25, 0.75], ": 3."),
        ('"min_max"', '"log"', [-1, 1], ": 1 and 3."),
        ('steps.Scale(columns=["n"], method="min_max"),', "", [-1, 1], ": 2."),
    ],
)
def test_an_edited_script_uses_nothing_learned_for_other_steps(
    script, capsys, old, new, expected, refitted
):
    script.write_text(script.read_text("utf-8").replace(old, new))
    later = pd.DataFrame({"code": ["c1", "c2"], "n": [3.0, 7.0]})
    cleaned = runpy.run_path(str(script))["clean"](later).to_pandas()
    assert cleaned.n.tolist() == pytest.approx(expected)
    assert capsys.readouterr().err.partition("from this table")[2].strip() == refitted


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


@pytest.mark.filterwarnings("ignore::workbench.UnseenValuesWarning")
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


def test_it_passes_the_estimator_checks():
    written = [steps.Impute(columns="x0", method="median"), steps.Scale(columns="x0")]
    transformer = RecipeTransformer({"steps": [step.to_json() for step in written]})
    results = estimator_checks.check_estimator(transformer, on_skip=None)
    assert len(results) > 40
    unpassed = {each["check_name"] for each in results if each["status"] != "passed"}
    assert unpassed <= {"check_array_api_input"}
    estimator_checks.check_transformer_get_feature_names_out("it", transformer)


def test_an_array_stands_for_the_columns_in_order(people, prepared):
    features = people.drop(columns="ill")
    named = prepared.transformer().fit_transform(features, people.ill)
    for plain in (features.to_numpy(), features.to_numpy().tolist()):
        assert np.allclose(prepared.transformer().fit_transform(plain, people.ill), named)
    with pytest.raises(WorkbenchError, match="give it a DataFrame"):
        prepared.transformer().fit(features.to_numpy()[:, :2], people.ill)


@pytest.mark.parametrize("refit", [True, False])
@pytest.mark.parametrize(
    "step",
    [
        steps.Encode(columns="city"),
        steps.Encode(columns="city", method="binary", positive="Bern"),
        steps.ReplaceValues(columns="city", mapping={"Bern": "Berne"}),
    ],
    ids=repr,
)
def test_it_reports_categories_that_it_has_not_seen(step, refit):
    known = pd.DataFrame({"city": ["Bern", "Oslo"] * 5})
    project = workbench.open(known)
    project.apply(steps.DeleteRows(rows=[1]))
    project.apply(step)
    fitted = project.transformer(refit).fit(known)
    assert fitted.unseen(known).empty
    later = pd.DataFrame({"city": ["Oslo", "Riga", "Riga", None]})
    with pytest.warns(workbench.UnseenValuesWarning, match="Step 2 .* 2 values in city .*Riga"):
        fitted.transform(later)
    assert fitted.unseen(later).iloc[0].tolist()[:4] == [2, "city", 2, ("Riga",)]


AMOUNTS = [-3.5, 0.0, 2.0, 40.0, 7.25, 7.25]
SIZES = ["low", "high", "mid", "low", "mid", "high"]
RANKS = steps.Encode(columns="y", method="ordinal", order=["low", "mid", "high"])
ONE_OR_ZERO = steps.Encode(columns="y", method="binary")


def with_target(values, *chain):
    project = workbench.open(pd.DataFrame({"x": [1, 4, 2, 8, 5, 7], "y": values}))
    for step in (steps.SetMeaning(columns="y", role="target"), *chain):
        project.apply(step)
    return project


@pytest.mark.parametrize(
    ("values", "chain"),
    [
        *[(AMOUNTS, [steps.Scale(columns="y", method=m)]) for m in ("robust", "decimal")],
        (AMOUNTS, [steps.Scale(columns="y", low=-1, high=3)]),
        (AMOUNTS, [steps.Scale(columns="y", method="divide", divisor=8)]),
        (AMOUNTS, [steps.Scale(columns=["x", "y"], method=m) for m in ("log", "z_score")]),
        (AMOUNTS, [steps.Scale(columns="y"), steps.RenameColumn(column="y", name="z")]),
        (AMOUNTS, [steps.Scale(columns="x")]),
        ([5.0] * 6, [steps.Scale(columns="y", method="z_score")]),
        (SIZES, [RANKS, steps.Scale(columns="y")]),
        (["no", "yes"] * 3, [ONE_OR_ZERO]),
        ([True, False] * 3, [ONE_OR_ZERO]),
        ([4, 2] * 3, [ONE_OR_ZERO]),
    ],
)
def test_a_scaled_or_encoded_target_can_be_turned_back(values, chain):
    project, features = with_target(values, *chain), pd.DataFrame({"x": [1, 4, 2, 8, 5, 7]})
    made = project.to_pandas().iloc[:, 1]
    assert project.inverse_transform_target(made).tolist() == pytest.approx(values)
    fitted = pickle.loads(pickle.dumps(project.transformer().fit(features, values)))
    assert fitted.transform_target(features, values).tolist() == pytest.approx(made.tolist())
    assert fitted.inverse_transform_target(made).tolist() == pytest.approx(values)


def test_predictions_between_classes_give_the_nearest_and_bins_stay_bins():
    predicted = pd.Series([-4, 1.4, 1.6, np.nan], index=list("abcd"))
    back = with_target(SIZES, RANKS).inverse_transform_target(predicted)
    assert back.dropna().to_dict() == {"a": "low", "b": "mid", "c": "high"}
    binned = with_target(
        AMOUNTS,
        steps.Scale(columns="y"),
        steps.Bin(columns="y", method="custom", edges=[0.5], labels=["few", "many"]),
        steps.Encode(columns="y", method="ordinal"),
    )
    assert binned.inverse_transform_target([1, 0]).tolist() == ["many", "few"]
    with pytest.raises(WorkbenchError, match="should be numbers"):
        binned.inverse_transform_target(["few"])
