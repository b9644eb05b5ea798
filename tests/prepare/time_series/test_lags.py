"""Lags and rolling windows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench
from tests.support import cells, project_of, table_of
from workbench.errors import WorkbenchError
from workbench.evaluation import comparison
from workbench.history.states import run_step
from workbench.prepare.time_series.lags import AddLags
from workbench.table.train_test import with_parts

STATISTICS = {"mean": np.mean, "median": np.median, "sum": sum, "min": min, "max": max}
STATISTICS |= {"deviation": np.std, "count": len}
SALES = {"day": range(1, 11), "sales": range(10, 110, 10), "price": [1, 2, 4] * 3 + [8]}
LAGS = {"step": "add_lags", "columns": ["sales", "price"], "time": "day", "lags": 1}
TARGET = {"step": "set_meaning", "columns": ["sales"], "role": "target"}
BY_TIME = {"step": "split", "method": "by_time", "column": "day", "test_share": 0.3}
# Each is a shop, a day, a value, and whether the row is for testing.
ROWS = st.tuples(
    st.sampled_from(["a", "a", "b", ""]),
    st.sampled_from([*range(8), ""]),
    st.sampled_from([*range(-3, 9), ""]),
    st.sampled_from([False, False, True]),
)


def by_definition(rows, row, unit, length, back, statistic, is_target):
    shop, day, _, is_test = row
    if "" in (shop, day):
        return np.nan
    past = [r for r in rows if r[0] == shop and r[1] != "" and r[1] < day and r[3] <= is_test]
    days = sorted({r[1] for r in past} if unit == "rows" else range(day), reverse=True)
    window = [r for r in past if r[1] in days[back - 1 : back - 1 + length]]
    known = [r[2] for r in window if r[2] != ""]
    if (is_target and any(r[3] for r in window)) or not (known or statistic == "count"):
        return np.nan
    return STATISTICS[statistic](known)


@settings(max_examples=40)
@given(
    st.lists(ROWS, max_size=25), st.sampled_from(["rows", "days"]), st.integers(1, 2), st.booleans()
)
def test_unsorted_tied_and_missing_rows_give_what_the_definition_says(rows, unit, back, is_target):
    rows = [("a", 3, 5, False), *rows]
    shop, day, x, test = zip(*rows, strict=True)
    table = with_parts(table_of(shop=shop, day=day, x=x), np.array(test))
    role = "target" if is_target else "feature"
    table = table.replacing(
        table["x"].with_meaning(type="number", attribute="ratio", role=role),
        table["day"].with_meaning(type="number"),
    )
    step = AddLags(
        columns="x", time="day", by="shop", unit=unit, lags=back, windows=3, delay=back,
        statistics=tuple(STATISTICS),
    )  # fmt: skip
    made = run_step(step, 1, table)[1].columns[4:]
    for column, (length, statistic) in zip(
        made, [(1, "mean"), *((3, s) for s in STATISTICS)], strict=True
    ):
        expected = [by_definition(rows, r, unit, length, back, statistic, is_target) for r in rows]
        np.testing.assert_allclose(column.numbers, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("unit", "times", "expected"),
    [
        ("months", "2031-01-31|2031-02-28|2031-03-31|2031-05-31", "|1|2|"),
        # The first is a Sunday.
        ("weeks", "2031-01-05|2031-01-06|2031-01-12|2031-01-13", "|1|1|2.5"),
        ("days", "1969-12-30 23:59|1969-12-31 00:01|1970-01-01 12:00|1970-01-03 12:00", "|1|2|"),
        ("rows", "2031-05-31|2031-01-31|2031-03-31|2031-02-28", "3||4|2"),
        ("months", "Dec 2030|Jan 2031|Feb 2031|Apr 2031", "|1|2|"),
        ("rows", "2031 Q2|2031 Q1|2030 Q4|2031 Q3", "2|3||1"),
        ("years", "1990|1991|1993|1994", "|1||3"),
    ],
)
def test_periods_follow_the_calendar(unit, times, expected):
    project = project_of(when=times, x="1|2|3|4")
    project.apply(AddLags(columns="x", time="when", lags=1, unit=unit))
    assert cells(project.table, project.table.names[-1]) == expected.split("|")


def test_labels_are_lagged_where_rows_of_one_time_agree():
    project = project_of(day="1|2|2|3|3|4", sky="sun|rain|rain|sun|fog|sun")
    project.apply(AddLags(columns="sky", time="day", lags=1))
    assert cells(project.table, "sky_lag_1") == ["", "sun", "sun", "rain", "rain", ""]
    with pytest.raises(WorkbenchError, match="can only be counted"):
        project.apply(AddLags(columns="sky", time="day", windows=2))


@pytest.mark.parametrize(
    "steps", [(TARGET, BY_TIME, LAGS), (LAGS, BY_TIME, TARGET), (BY_TIME, LAGS, TARGET)]
)
def test_a_test_rows_target_is_never_used_in_any_order_of_work(steps):
    project = project_of(**SALES)
    for step in steps:
        project.apply(step)
    train, test = project.parts()
    assert train.sales_lag_1.tolist()[1:] == [10, 20, 30, 40, 50, 60]
    np.testing.assert_array_equal(test.sales_lag_1.astype(float), [70, np.nan, np.nan])
    assert test.price_lag_1.tolist() == [1, 2, 4]


def test_going_by_the_target_is_refused():
    project = project_of(**SALES)
    project.apply(TARGET)
    with pytest.raises(WorkbenchError, match="give the target away"):
        project.apply(LAGS | {"time": "sales"})


def test_new_data_carries_on_from_the_training_rows_as_test_rows_do():
    frame = pd.DataFrame(SALES)
    project = workbench.open(frame)
    for step in (TARGET, BY_TIME, LAGS | {"lags": "1, 3", "windows": 2}):
        project.apply(step)
    transformer, features = project.transformer(), frame.drop(columns="sales")
    made = (
        transformer.fit_transform(features[:7], frame.sales[:7]),
        transformer.transform(features[7:]),
    )
    for ours, part in zip(made, project.parts(), strict=True):
        expected = part.drop(columns="sales").astype(float)
        np.testing.assert_array_equal(ours[expected.columns].astype(float), expected)
    assert made[1].sales_lag_3.tolist() == [50, 60, 70]


def test_a_comparison_samples_unbroken_series(monkeypatch):
    monkeypatch.setattr(comparison, "MAX_ROWS", 150)
    x = np.random.RandomState(0).normal(size=(6, 100))
    shop, day = np.indices(x.shape).reshape(2, -1)
    frame = pd.DataFrame({"shop": shop, "day": day, "x": x.ravel(), "sales": np.roll(x, 1).ravel()})
    project = workbench.open(frame.sample(frac=1, random_state=0))
    for step in (TARGET, BY_TIME, LAGS | {"columns": ["x"], "by": ["shop"]}):
        project.apply(step)
    assert project.compare(before=3).after.scores["linear"]["r2"] > 0.7
