import numpy as np
import pytest
from sklearn import preprocessing

from tests.support import cells, project_of
from workbench.errors import WorkbenchError

SPLIT = {"step": "split", "method": "by_value", "column": "set", "test_value": "t"}


def after(name, columns, *before, **parameters):
    project = project_of(**columns)
    for step in (*before, {"step": name, "columns": ["x"], **parameters}):
        project.apply(step)
    return cells(project, "x")


@pytest.mark.parametrize(
    ("parameters", "scaler"),
    [
        ({"method": "min_max", "low": -1, "high": 3}, preprocessing.MinMaxScaler((-1, 3))),
        ({"method": "z_score"}, preprocessing.StandardScaler()),
        ({"method": "robust", "quartiles": "linear"}, preprocessing.RobustScaler()),
        ({"method": "log"}, preprocessing.FunctionTransformer(np.log)),
    ],
)
def test_scaling_agrees_with_scikit_learn(parameters, scaler):
    x = np.random.default_rng(0).lognormal(3, 1, (50, 1)).round(1)
    got = after("scale", {"x": x[:, 0], "set": "a|" * 40 + "t|" * 9 + "t"}, SPLIT, **parameters)
    assert list(map(float, got)) == pytest.approx(scaler.fit(x[:40]).transform(x)[:, 0])


@pytest.mark.parametrize(
    ("x", "parameters", "expected"),
    [
        ("-986|917", {"method": "decimal"}, [-0.986, 0.917]),
        ("5|1000", {"method": "decimal"}, [0.0005, 0.1]),
        ("0.02|0.5", {"method": "decimal"}, [0.02, 0.5]),
        ("51|255", {"method": "divide", "divisor": 255}, [0.2, 1]),
        ("0|9", {"method": "log"}, [0, np.log(10)]),
        ("1|2|3|4|9", {"method": "robust"}, [-0.4, -0.2, 0, 0.2, 1.2]),
    ],
)
def test_scaling_known_answers(x, parameters, expected):
    assert list(map(float, after("scale", {"x": x}, **parameters))) == pytest.approx(expected)


def test_an_identifier_is_not_scaled():
    with pytest.raises(WorkbenchError, match="identifier"):
        project_of(order_id="1|2|3").apply({"step": "scale", "columns": ["order_id"]})


@pytest.mark.parametrize(
    ("x", "given", "expected"),
    [
        ("73600|", {"mean": 54000, "deviation": 16000}, ["1.225", ""]),
        ("2|6", {"mean": 0}, ["1", "3"]),
        ("2|6", {"deviation": 4}, ["-0.5", "0.5"]),
    ],
)
def test_z_scores_take_the_figures_that_are_given_and_learn_the_rest(x, given, expected):
    assert after("scale", {"x": x}, method="z_score", **given) == expected
