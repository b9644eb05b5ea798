import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import workbench
from workbench import progress
from workbench.errors import CancelledError, WorkbenchError
from workbench.evaluation import comparison

TARGET = {"step": "set_meaning", "columns": ["y"], "role": "target"}
SCALE = {"step": "scale", "columns": ["small", "large"], "method": "min_max"}
BY_VALUE = {"step": "split", "method": "by_value", "column": "part_id", "test_value": "b"}


@pytest.fixture
def frame():
    chance = np.random.default_rng(0)
    y = (chance.random(150) < 0.3) * 1
    small, large = y + chance.normal(0, 0.4, 150), chance.normal(0, 900, 150)
    return pd.DataFrame({"small": small, "large": large, "y": y})


def project_with(frame, *steps):
    project = workbench.open(frame)
    for step in (TARGET, *steps):
        project.apply(step)
    return project


def test_without_a_split_scores_are_those_of_a_refitted_pipeline(frame):
    result = project_with(frame, SCALE).compare()
    measures, folds = (
        ["accuracy", "precision", "recall", "f1"],
        StratifiedKFold(5, shuffle=True, random_state=0),
    )
    model = make_pipeline(MinMaxScaler(), KNeighborsClassifier())
    expected = cross_validate(model, frame[["small", "large"]], frame.y, cv=folds, scoring=measures)
    for measure in measures:
        assert result.after.folds["k_nn"][measure] == pytest.approx(expected[f"test_{measure}"])
    assert result.after.scores["baseline"]["accuracy"] == pytest.approx(1 - frame.y.mean())
    assert (result.after.positive, result.notes) == ("1", [])
    gain, is_clear = result.change("k_nn", "f1")
    assert gain > 0.3
    assert is_clear
    assert result.change("tree", "f1") == (0, False)


def test_a_numeric_target_gets_errors(frame):
    frame["y"] = frame.small * 3 + frame.large / 500 + frame.y
    result = project_with(frame).compare()
    tenths = pd.qcut(frame.y, 10, labels=False)
    folds = StratifiedKFold(5, shuffle=True, random_state=0).split(frame, tenths)
    scoring = {"mae": "neg_mean_absolute_error", "rmse": "neg_root_mean_squared_error", "r2": "r2"}
    model = make_pipeline(StandardScaler(), Ridge())
    expected = cross_validate(model, frame[["small", "large"]], frame.y, cv=folds, scoring=scoring)
    for measure in scoring:
        assert result.after.folds["linear"][measure] == pytest.approx(
            abs(expected[f"test_{measure}"])
        )


def test_held_out_rows_have_no_say_at_either_point(frame):
    frame["part_id"] = ["a", "a", "b"] * 50
    spoiled = frame.copy()
    spoiled.loc[frame.part_id == "b", ["small", "large", "y"]] = [1e6, -1e6, 1]
    steps = (BY_VALUE, SCALE, {"step": "delete_rows", "rows": [1, 3]})
    one, other = (project_with(each, *steps).compare() for each in (frame, spoiled))
    assert (one.before.folds, one.after.folds) == (other.before.folds, other.after.folds)
    assert not (one.before.ids % 3 == 0).any()
    assert "different rows: 100 before and 99 after" in one.notes[0]


def test_selecting_and_oversampling_noise_does_not_look_like_skill():
    chance = np.random.default_rng(0)
    noise = pd.DataFrame(chance.normal(size=(80, 150))).add_prefix("x")
    noise["y"] = np.repeat([0, 1], [56, 24])
    steps = (
        {"step": "select_features", "method": "correlation", "keep": 10},
        {"step": "balance", "method": "oversample"},
    )
    project = project_with(noise, *steps)
    result = project.compare(before=3)
    assert len(result.after.ids) == 80
    assert result.after.scores["linear"]["f1"] < 0.45
    # The same steps, done once to all rows, would fool cross-validation.
    fooled = project_with(project.to_pandas().drop(columns="synthetic")).compare(before=1)
    assert fooled.after.scores["linear"]["f1"] > 0.7


def test_folds_keep_the_splits_groups_whole():
    chance = np.random.default_rng(0)
    people = pd.DataFrame({"person_id": range(40), "x": chance.random(40), "y": [0, 1] * 20})
    visits = pd.concat([people] * 6, ignore_index=True)
    by_group = {"step": "split", "method": "by_group", "column": "person_id"}
    assert project_with(visits).compare(1).after.scores["k_nn"]["accuracy"] > 0.9
    assert project_with(visits, by_group).compare(2).after.scores["k_nn"]["accuracy"] < 0.7


def test_after_a_split_by_time_only_the_past_predicts(frame):
    frame["day"] = range(150)
    result = project_with(frame, {"step": "split", "method": "by_time", "column": "day"}).compare(2)
    assert result.after.ids.tolist() == list(range(21, 121))


def test_a_large_table_is_sampled_alike_at_both_points(frame, monkeypatch):
    monkeypatch.setattr(comparison, "MAX_ROWS", 60)
    assert project_with(frame, SCALE).compare().notes == ["From a sample of 60 of 150 rows."]


def test_a_changed_target_is_pointed_out(frame):
    frame["y"] = frame.small * 100
    result = project_with(frame, {"step": "scale", "columns": ["y"]}).compare()
    assert "target itself differs" in result.notes[0]


def test_numbered_classes_are_the_same_target(frame):
    frame["y"] = np.where(frame.small > frame.small.median(), "high", "low")
    step = {"step": "encode", "columns": ["y"], "method": "binary", "positive": "high"}
    assert project_with(frame, step).compare().notes == []


def test_it_needs_a_target_and_can_be_cancelled(frame):
    def cancel(share):
        if share and share > 0.2:
            raise CancelledError

    with pytest.raises(WorkbenchError, match="Choose the target"):
        workbench.open(frame).compare()
    with pytest.raises(CancelledError), progress.watched_by(cancel):
        project_with(frame).compare()
