import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import EmpiricalCovariance
from sklearn.ensemble import IsolationForest

import workbench
from tests.support import cells, project_of
from workbench.cleaning.outliers.treatment import TreatOutliers

SPLIT = {"step": "split", "method": "by_value", "column": "set", "test_value": "t"}
SMALL = "12|15|18|20|22|25|27|90"


def after(name, columns, *before, **parameters):
    project = project_of(**columns)
    for step in (*before, {"step": name, "columns": ["x"], **parameters}):
        project.apply(step)
    return cells(project, "x")


@pytest.mark.parametrize(
    ("parameters", "cap"),
    [
        ({}, 40.25),
        ({"threshold": 3}, 54.5),
        ({"quartiles": "linear"}, 37.875),
        ({"rule": "z_score"}, 90),
        (
            {"rule": "z_score", "threshold": 2},
            28.625 + 2 * np.std([12, 15, 18, 20, 22, 25, 27, 90]),
        ),
        ({"rule": "robust_z"}, 21 + 3.5 * 5 * 1.482602),
    ],
)
def test_fences(parameters, cap):
    assert float(after("treat_outliers", {"x": SMALL}, **parameters)[-1]) == pytest.approx(cap)


def test_each_group_has_its_own_fences_and_a_tiny_one_has_no_outliers():
    x = [1, 2, 3, 4, 5, 6, 7, 50, 48, 49, 50, 51, 52, 53, 900]
    result = after("treat_outliers", {"x": x, "g": "|".join("a" * 8 + "b" * 6 + "c")}, by="g")
    assert result == [str(value) for value in [*x[:7], 12.5, *x[8:]]]


def test_test_rows_are_capped_but_never_removed_and_keep_their_target():
    columns = {"x": SMALL + "|500", "set": "a|" * 8 + "t"}
    assert after("treat_outliers", columns, SPLIT)[-2:] == ["40.25", "40.25"]
    assert after("treat_outliers", columns, SPLIT, action="remove")[-2:] == ["27", "500"]
    target = {"step": "set_meaning", "columns": ["x"], "role": "target"}
    assert after("treat_outliers", columns, target, SPLIT)[-2:] == ["40.25", "500"]
    assert TreatOutliers(columns=("x",), action="remove").scope() == "training"


def correlated():
    """The last row is ordinary in each column, and far off the line that they share."""
    random = np.random.default_rng(3)
    a = random.uniform(-2, 2, 400)
    return pd.DataFrame({"a": [*a, 1.8], "b": [*(10 * a + random.uniform(-1, 1, 400)), -18]})


@pytest.mark.parametrize("rule", ["mahalanobis", "isolation_forest", "clusters"])
def test_rules_in_combination_find_what_single_columns_miss(rule):
    project = workbench.open(correlated())
    step = TreatOutliers(columns=("a", "b"), rule=rule, action="remove")
    assert step.scores(project.table, step.fit(project.table)).argmax() == 400
    assert project.preview(step.changed(rule="iqr")).difference.effect.is_nothing
    project.apply(step)
    assert 401 not in project.table.rows.ids
    assert len(project.table) > 380


def test_scores_agree_with_scikit_learn():
    frame = correlated()
    table, points = workbench.open(frame).table, frame.to_numpy()
    step = TreatOutliers(columns=("a", "b"), rule="mahalanobis", action="remove")
    squares = EmpiricalCovariance().fit(points).mahalanobis(points)
    assert step.scores(table, step.fit(table)) ** 2 == pytest.approx(squares)
    step = step.changed(rule="isolation_forest", seed=7)
    scores = -IsolationForest(random_state=7).fit(points).score_samples(points)
    assert step.scores(table, step.fit(table)) == pytest.approx(scores, abs=1e-3)
