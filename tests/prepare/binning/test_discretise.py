import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import KBinsDiscretizer
from sklearn.tree import DecisionTreeClassifier

import workbench
from tests.support import cells, project_of
from workbench.errors import WorkbenchError

SPLIT = {"step": "split", "method": "by_value", "column": "set", "test_value": "t"}


def applied(name, columns, *before, **parameters):
    project = project_of(**columns)
    for step in (*before, {"step": name, "columns": ["x"], **parameters}):
        project.apply(step)
    return project


def edges(frame, **parameters):
    step = {"step": "bin", "columns": ["x"], **parameters}
    return workbench.open(frame).apply(step).learned["x"]["edges"]


@pytest.mark.parametrize(
    ("x", "parameters", "expected"),
    [
        ("0|0.1|0.3|0.6|0.9", {"bins": 3}, "≤ 0.3|≤ 0.3|≤ 0.3|(0.3, 0.6]|> 0.6"),
        ("1|1|1|1|2|3", {"method": "equal_frequency", "bins": 3}, "≤ 1|≤ 1|≤ 1|≤ 1|> 1|> 1"),
        ("17|18||5|9|x|3|4", {"edges": [17], "labels": ["y", "o"]}, "y|o||y|y|x|y|y"),
        ("0.1|0.2|0.3|9", {"edges": [1], "output": "boundary"}, "0.1|0.1|0.3|9"),
        ("$1|$2|$9|$2,000", {"edges": [10], "output": "median"}, "$2|$2|$2|$2,000"),
    ],
)
def test_bins(x, parameters, expected):
    parameters = {"method": "custom"} | parameters if "edges" in parameters else parameters
    assert "|".join(cells(applied("bin", {"x": x}, **parameters), "x")) == expected


def test_labels_are_ordered_and_test_values_fall_into_the_outer_or_empty_bins():
    columns = {"x": "0|1|9|-5|5|70", "set": "a|a|a|t|t|t"}
    meaning = applied("bin", columns, SPLIT, bins=3).table["x"].meaning
    assert (meaning.attribute, meaning.levels) == ("ordinal", ("≤ 3", "(3, 6]", "> 6"))
    smoothed = applied("bin", columns, SPLIT, bins=3, output="mean")
    assert cells(smoothed, "x") == ["0.5", "0.5", "9", "0.5", "4.5", "9"]
    with pytest.raises(WorkbenchError, match="3 bins"):
        applied("bin", columns, bins=3, labels=["a", "b"])


def humps():
    random = np.random.default_rng(2)
    x = np.concatenate([random.normal(centre, 1, 200) for centre in (0, 10, 20)]).round(2)
    return pd.DataFrame({"x": x, "kind": np.repeat(list("aba"), 200)})


@pytest.mark.parametrize(
    ("method", "strategy"),
    [("equal_width", "uniform"), ("quantile", "quantile"), ("clustering", "kmeans")],
)
def test_edges_agree_with_scikit_learn(method, strategy):
    theirs = KBinsDiscretizer(3, strategy=strategy, quantile_method="linear").fit(humps()[["x"]])
    assert edges(humps(), method=method, bins=3) == pytest.approx(theirs.bin_edges_[0][1:-1], 1e-3)


def test_tree_splits_agree_with_scikit_learn():
    frame = humps()
    tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=3).fit(
        frame[["x"]], frame.kind
    )
    theirs = np.sort(tree.tree_.threshold[tree.tree_.feature == 0])
    assert edges(frame, method="tree", target="kind", bins=3) == pytest.approx(theirs, 1e-5)


@pytest.mark.parametrize(
    "parameters",
    [{"method": "valleys", "bins": 6}, {"method": "chi_merge", "bins": 3, "target": "kind"}],
)
def test_cuts_fall_between_the_humps(parameters):
    assert edges(humps(), **parameters) == pytest.approx([5, 15], abs=1.5)


def test_smoothing_by_regression():
    columns = {"x": "1|4|4|7||50", "t": "0|1|2|3|4|5", "set": "a|a|a|a|a|t"}
    project = applied("smooth_by_regression", columns, SPLIT, predictor="t")
    assert cells(project, "x") == ["1.3", "3.1", "4.9", "6.7", "", "10.3"]
