"""Filling and deleting gaps: known answers, scikit-learn's answers, and no leaks."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import BayesianRidge, LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import workbench
from tests.support import cells, project_of, table_of
from workbench.cleaning.missing.imputation.impute import Impute
from workbench.cleaning.missing.imputation.model_based import MAX_KEPT_ROWS
from workbench.cleaning.missing.missingness import associations
from workbench.engine.computed_columns import fit_for_cells
from workbench.errors import WorkbenchError
from workbench.table.numbers import rounded

SPLIT = {"step": "split", "method": "by_value", "column": "set", "test_value": "t"}
TARGET = {"step": "set_meaning", "columns": ["buys"], "role": "target"}
BUYERS = {"x": "10|20||50|70||", "buys": "y|y|y|n|n|n|y", "set": "a|a|a|a|a|t|t"}


def filled(columns, *before, **parameters):
    project = project_of(**columns)
    for step in (*before, {"step": "impute", "columns": ["x"], **parameters}):
        project.apply(step)
    return "|".join(cells(project, "x"))


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"method": "carry_forward"}, "|1|1|1|7|7|9|9"),
        ({"method": "carry_forward", "longest_gap": 1}, "|1|||7|7|9|9"),
        ({"method": "carry_forward", "by": "g"}, "|1|1|1|7|1|9|9"),
        ({"method": "carry_forward", "order_by": "back"}, "1|1|7|7|7|9|9|"),
        ({"method": "interpolate"}, "|1|3|5|7|8|9|"),
        ({"method": "interpolate", "longest_gap": 1}, "|1|||7|8|9|"),
        ({"method": "interpolate", "order_by": "day"}, "|1|2|6|7|7.5|9|"),
        ({"method": "interpolate", "by": "g"}, "|1|||7||9|"),
    ],
)
def test_filling_in_sequence(parameters, expected):
    days = [f"2031-01-{day:02}" for day in (1, 2, 3, 7, 8, 9, 12, 13)]
    columns = {"x": "|1|||7||9|", "g": "a|a|a|a|b|a|b|b", "back": range(8, 0, -1), "day": days}
    assert filled(columns, **parameters) == expected


def test_no_test_value_is_interpolated_into_a_training_row():
    columns = {"x": "10|99||30|", "set": "a|t|a|a|t"}
    assert filled(columns, SPLIT, method="interpolate") == "10|99|20|30|"


@pytest.mark.parametrize("before", [(SPLIT,), (TARGET, SPLIT)])
def test_test_rows_are_not_filled_by_their_own_class(before):
    assert filled(BUYERS, *before, method="mean", by="buys") == "10|20|15|50|70|37.5|37.5"


def test_test_rows_keep_a_group_that_is_not_the_target():
    columns = BUYERS | {"town": BUYERS["buys"]}
    assert filled(columns, TARGET, SPLIT, method="mean", by="town") == "10|20|15|50|70|60|15"


@pytest.mark.parametrize("new", [{"x": "|5", "buys": "y|n"}, {"x": "|5"}])
def test_new_data_gets_the_overall_value_with_or_without_its_target(new):
    project = project_of(**BUYERS)
    project.apply(TARGET)
    entry = project.apply({"step": "impute", "columns": ["x"], "method": "mean", "by": "buys"})
    assert cells(project, "x")[-2:] == ["60", "15"]
    assert cells(entry.step.apply(table_of(**new), entry.learned), "x") == ["37.5", "5"]


def test_the_target_never_predicts():
    with pytest.raises(WorkbenchError, match="Name the target"):
        filled(BUYERS, SPLIT, method="tree")
    with pytest.raises(WorkbenchError, match="is the target"):
        filled(BUYERS, TARGET, method="tree", predictors=["buys"])
    project = project_of(**BUYERS)
    project.apply(TARGET)
    learned = project.apply({"step": "impute", "columns": ["x"], "method": "tree"}).learned
    assert [predictor["name"] for predictor in learned["x"]["predictors"]] == ["set"]


def test_fills_are_written_in_the_column_s_convention():
    prices = {"x": "$1,000|$3,000||$2,600", "y": "1|3|2|2.6"}
    for parameters in ({"method": "regression"}, {"method": "constant", "value": "2000"}):
        assert filled(prices, **parameters).split("|")[2] == "$2,000"
    assert filled({"x": "1,5||2,25"}, method="interpolate") == "1,5|1,875|2,25"


def test_gaps_that_do_not_apply_are_neither_filled_flagged_nor_deleted():
    table = table_of(x="4|||8", car="y|n|y|y")
    table = table.replacing(table["x"].with_meaning(not_applicable='car = "n"'))
    step = Impute(columns=("x",), method="mean", flag=True)
    result = step.apply(table, step.fit(table))
    assert (cells(result, "x"), cells(result, "x_missing")) == (["4", "", "6", "8"], list("0010"))


def test_attribute_types_decide_the_methods():
    table = table_of(n="1|2|5", town="a|b|c", yes="0|1|1")
    assert "mean" in Impute.methods_for(table["n"])
    assert not {"mean", "median", "interpolate"} & {
        method for name in ("town", "yes") for method in Impute.methods_for(table[name])
    }
    levels = {"step": "set_meaning", "columns": ["x"], "levels": ["low", "mid", "high"]}
    assert filled({"x": "low|low|mid|high|high|"}, levels, method="median").endswith("|mid")


def measurements(rows=300):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal([0, 50], [1, 20], (rows, 2)), columns=["a", "b"])
    frame["x"] = 3 * frame.a - frame.b / 10 + random.normal(size=rows)
    return frame, np.arange(rows) % 7 == 0


@pytest.mark.parametrize(
    ("method", "model"),
    [
        ("regression", LinearRegression()),
        ("bayesian", BayesianRidge()),
        ("knn", KNeighborsRegressor(5)),
        ("tree", DecisionTreeRegressor(max_depth=8, min_samples_leaf=12, random_state=0)),
        ("knn", KNeighborsClassifier(5)),
        ("regression", LogisticRegression(tol=1e-3)),
    ],
)
def test_predictions_agree_with_scikit_learn(method, model):
    frame, hidden = measurements()
    if is_class := hasattr(model, "predict_proba"):
        frame["x"] = np.select([frame.x < -7, frame.x < -3], ["a", "b"], "c")
    x = StandardScaler().fit_transform(frame[["a", "b"]])
    expected = model.fit(x[~hidden], frame.x[~hidden]).predict(x[hidden]).tolist()
    project = workbench.open(frame.assign(x=frame.x.mask(hidden)))
    project.apply({"step": "impute", "columns": ["x"], "method": method})
    got = project.to_pandas().x[hidden].tolist()
    assert got == (expected if is_class else pytest.approx(expected, abs=1e-4))


def test_naive_bayes_weighs_numbers_and_categories():
    columns = {"x": "p|p|p|q|q|q|||", "n": "1|2|3|7|8|9|1|9|5", "c": "u|u|u|v|v|v|||v"}
    assert filled(columns, method="bayesian").endswith("|p|q|q")


def test_a_nearest_neighbour_model_keeps_a_bounded_number_of_rows():
    frame, hidden = measurements(3 * MAX_KEPT_ROWS)
    project = workbench.open(frame.assign(x=frame.x.mask(hidden)))
    entry = project.apply({"step": "impute", "columns": ["x"], "method": "knn"})
    assert entry.step.data_held(is_fitted=True)
    assert len(json.loads(json.dumps(entry.learned))["x"]["answers"]) == MAX_KEPT_ROWS


def test_deleting_rows_and_columns():
    columns = {"a": "1||3|4", "buys": "y|||", "c": "|||7"}
    project = project_of(**columns)
    project.apply({"step": "delete_incomplete_rows", "columns": ["a"]})
    assert project.table.rows.ids.tolist() == [1, 3, 4]
    project = project_of(**columns)
    project.apply(TARGET)
    project.apply({"step": "delete_sparse_columns", "percent": 25})
    assert project.table.names == ["a", "buys"]


def test_gaps_that_follow_a_column_are_told_from_random_ones():
    random = np.random.default_rng(0)
    age, chance = random.integers(18, 90, 2000), random.random(2000)
    table = table_of(age=age, town=random.choice(list("abcd"), 2000))
    assert not any(link.is_significant for link in associations(chance < 0.2, table.columns))
    found = associations(chance < np.where(age > 72, 0.5, 0.1), table.columns)
    assert [link.column for link in found if link.is_significant] == ["age"]
    assert found[0].groups[0].label.startswith("age: over 7")


@given(st.floats(-1e12, 1e12))
def test_many_numbers_are_rounded_as_one_is(number):
    assert fit_for_cells(np.array([number]))[0] == pytest.approx(rounded(number), 2e-6, 1e-290)


def test_too_many_models_are_refused():
    project = project_of(**{f"x{n}": "1|2||5" for n in range(101)})
    with pytest.raises(WorkbenchError, match="at most 100 at a time"):
        project.apply({"step": "impute", "columns": project.table.names, "method": "tree"})


def test_the_form_starts_on_a_method_that_suits_the_column():
    table = project_of(n="1|2|5|", word="a|b|b|").table
    assert [Impute.proposed(table, {"column": c})["method"] for c in table.names] == [
        "median",
        "mode",
    ]
