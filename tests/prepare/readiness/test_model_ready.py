"""`make_model_ready`: what it finds, what it leaves, and that nothing leaks."""

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.support import cells, contents, project_of
from workbench.errors import ReadinessWarning, UnseenValuesWarning, WorkbenchError
from workbench.evaluation.readiness import present_obstacles, unreadiness

ROWS = 200


def orders():
    random = np.random.RandomState(0)
    returned = random.rand(ROWS) < 0.15
    return pd.DataFrame(
        {
            "order_id": np.arange(ROWS) + 500,
            "row": np.arange(ROWS) + 1,
            "shop": [f"shop {n}" for n in random.randint(50, size=ROWS)],
            "colour": random.choice(["red", "green", "blue", None], ROWS),
            "remark": [f"left at door {n}" for n in random.randint(9000, size=ROWS)],
            "joined": pd.Timestamp("2020") + pd.to_timedelta(random.randint(4000, size=ROWS), "D"),
            "price": np.where(random.rand(ROWS) < 0.1, np.nan, random.gamma(2, 30, ROWS).round(2)),
            "country": "Peru",
            "refund": returned * 25,
            "returned": np.where(returned, "yes", "no"),
        }
    )


def series(days=60):
    sales = np.random.RandomState(0).randint(50, size=days)
    return pd.DataFrame({"day": pd.date_range("2031-01-01", periods=days), "sales": sales})


def kinds(project, target=None):
    return [each.kind for each in project.readiness(target).obstacles]


def is_numeric(frame):
    return all(kind.kind in "if" for kind in frame.dtypes) and np.isfinite(frame).all(axis=None)


def test_every_obstacle_is_cleared_as_one_action():
    project = workbench.open(orders())
    before = contents(project.table)
    assert kinds(project, "returned") == [
        *("split", "identifiers", "leaks", "unused", "target"),
        *("text", "dates", "gaps", "scale", "imbalance"),
    ]
    project.make_model_ready("returned")
    train, test = project.parts()
    assert (len(train), len(test)) == (160, 40)
    assert is_numeric(train)
    assert is_numeric(test)
    assert not {"order_id", "row", "refund", "country"} & {*train}
    assert {"shop", "colour_red", "remark_1", "joined_days", "price_missing"} < {*train}
    assert (train["returned"] == orders()["returned"].eq("yes")[train.index]).all()
    assert kinds(project) == []
    assert project.make_model_ready() == []
    assert project.undo()
    assert contents(project.table) == before


def test_without_a_target_nothing_is_split():
    project = workbench.open(orders())
    project.make_model_ready()
    assert is_numeric(project.to_pandas())


def test_obstacles_can_be_skipped_and_columns_kept():
    project = workbench.open(orders())
    project.make_model_ready("returned", skip=["scale", "text"], keep="refund")
    assert {*cells(project, "refund")} == {"0", "25"}
    assert unreadiness(present_obstacles(project.source, project.history)) == (
        "Not ready for a model: leaks and text."
    )
    with pytest.raises(WorkbenchError, match="no obstacle"):
        project.make_model_ready(skip="scaling")
    with pytest.raises(WorkbenchError, match="is the target already"):
        project.make_model_ready("price")


SPLIT = {"step": "split", "seed": 3}
TARGET = {"step": "set_meaning", "columns": ["paid"], "role": "target"}


@pytest.mark.parametrize("order", ["STR", "TRS", "SRT", "RST"])
def test_test_rows_change_no_training_row_in_any_order(order):
    def train_part(frame):
        project = workbench.open(frame)
        for letter in order:
            if letter == "R":
                # Leaks can only be sought in all the rows while the user holds the split back.
                project.make_model_ready(
                    skip=() if "split" in project.table else ("split", "leaks")
                )
            else:
                project.apply({"S": SPLIT, "T": TARGET}[letter])
        return project.parts()

    frame = orders().drop(columns=["returned", "refund"]).assign(paid=np.arange(ROWS) * 7 % 31)
    train, test = train_part(frame)
    assert is_numeric(train)
    assert (test["paid"] == frame["paid"][test.index]).all()
    frame.loc[test.index, ["price", "paid", "colour"]] = [1e6, 999, "mauve"]
    pd.testing.assert_frame_equal(train_part(frame)[0], train)


@pytest.mark.parametrize(
    "arrange",
    [
        lambda frame: frame,
        lambda frame: frame[::-1],
        lambda frame: frame.sample(frac=1, random_state=0),
        lambda frame: frame.set_index("day"),
        lambda frame: frame.assign(day=[f"{2000 + n // 4} Q{n % 4 + 1}" for n in frame.index]),
        lambda frame: frame.assign(day=frame["day"].where(frame.index != 3)),
    ],
)
def test_a_time_series_is_tested_on_its_latest_rows(arrange):
    project = workbench.open(arrange(series()))
    project.make_model_ready("sales")
    train, test = project.parts()
    assert train["day_days"].max() < test["day_days"].min()


def test_a_series_is_split_by_time_though_its_dates_are_encoded_already():
    project = workbench.open(series())
    project.make_model_ready()
    project.make_model_ready("sales")
    assert project.parts()[1]["sales"].tolist() == series()["sales"][48:].tolist()


def test_the_time_of_a_lag_is_split_by_and_a_shared_trend_is_no_leak():
    noise, week = np.random.RandomState(0).normal(size=(3, 100)), np.arange(100) * 2
    sales = 5 * week + 3 * noise[0]
    frame = pd.DataFrame({"wk": week, "cpi": week + noise[1], "tax": sales / 5, "sales": sales})
    project = workbench.open(frame.sample(frac=1, random_state=0))
    project.apply({"step": "add_lags", "columns": ["sales"], "time": "wk", "lags": [1]})
    project.make_model_ready("sales")
    train, test = project.parts()
    assert train["wk"].max() < test["wk"].min()
    assert {"cpi", "tax", "sales_lag_1"} & {*train} == {"cpi", "sales_lag_1"}


def test_test_rows_of_a_forecast_take_the_last_known_target_of_their_series():
    sales = np.random.RandomState(0).randint(50, size=120)
    frame = pd.concat([series().assign(shop=shop) for shop in "ab"], ignore_index=True)
    project = workbench.open(frame.assign(sales=sales))
    project.apply({"step": "add_lags", "columns": "sales", "time": "day", "by": "shop", "lags": 1})
    project.make_model_ready("sales", skip="scale")
    train, test = project.parts()
    assert is_numeric(train)
    assert test["sales_lag_1"].tolist() == [sales[47]] * 12 + [sales[107]] * 12


def test_months_by_name_are_lagged_and_carried_in_their_order():
    frame = series(30).assign(
        day=pd.period_range("2031-01", periods=30, freq="M").strftime("%b %Y")
    )
    project = workbench.open(frame)
    project.apply({"step": "add_lags", "columns": "sales", "time": "day", "lags": 1})
    project.make_model_ready("sales", skip="scale")
    assert project.parts()[1]["sales_lag_1"].tolist() == [frame["sales"][23]] * 6


def test_target_encoding_after_a_split_by_time_leaves_no_gap():
    project = workbench.open(series(300).assign(shop=[f"shop {n % 50}" for n in range(300)]))
    project.make_model_ready("sales")
    assert all(is_numeric(part) and "shop" in part for part in project.parts())


def strong_features():
    """Yield a feature, its target, and whether it is the target in another form."""
    noise = np.random.RandomState(0).normal(size=(2, ROWS))
    amount, kind = np.exp(noise[0]).round(3), np.where(noise[0] > 0, "a", "b")
    walk, total = 100 + (noise[0] + 0.3).cumsum(), 100 + amount.cumsum()
    yield (kind == "a") * 10 + noise[1], kind, False
    yield np.char.add(kind, (noise[1] > 0).astype(str)), kind, False
    yield amount + noise[1] / 20, amount, False
    yield walk - noise[0] - 0.3, walk, False
    yield total - amount, total, False
    yield np.log(total), total, True
    yield np.log(amount).round(2), amount, True
    yield -amount, amount, True
    yield noise[0], kind, True
    yield np.char.upper(kind), kind, True
    yield np.where(kind == "a", np.nan, amount), kind, True


@pytest.mark.parametrize(("strong", "y", "is_leak"), list(strong_features()))
def test_a_restated_target_goes_and_a_strong_feature_stays(strong, y, is_leak):
    project = workbench.open(pd.DataFrame({"strong": strong, "x": np.arange(ROWS) % 7, "y": y}))
    if is_leak:
        project.make_model_ready("y")
    else:
        with pytest.warns(ReadinessWarning, match="possible leak.*strong"):
            project.make_model_ready("y")
    assert any(name.startswith("strong") for name in project.table.names) != is_leak


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2031-03-29", periods=60, freq="h", tz="Europe/Paris"),
        pd.period_range("2031-01", periods=60, freq="M"),
        pd.Index(range(1970, 2030), name="year"),
        pd.MultiIndex.from_product([series(20)["day"], [*"abc"]], names=["day", "shop"]),
    ],
)
def test_an_index_of_times_gives_features_and_still_labels_the_rows(index):
    frame = orders()[["price"]][:60].assign(sales=series()["sales"]).set_axis(index)
    project = workbench.open(frame)
    project.make_model_ready("sales")
    train, test = project.parts()
    pd.testing.assert_series_equal(test["sales"], frame["sales"][48:], check_freq=False)
    assert project.to_pandas().index.equals(index)
    made = project.transformer().fit_transform(frame[["price"]][:48], frame["sales"][:48])
    pd.testing.assert_frame_equal(made, train.drop(columns="sales").astype(float), check_freq=False)
    assert len(made.columns) > 2


def test_a_deleted_index_does_not_come_back():
    project = workbench.open(series().set_index("day"))
    project.apply({"step": "date_parts", "column": "day"})
    project.apply({"step": "delete_columns", "columns": "day"})
    assert project.to_pandas().index.tolist() == list(range(60))


def test_durations_times_codes_and_numbered_columns_become_features():
    hours = pd.to_timedelta(np.arange(30) * 7 % 30 * 50, "min")
    clock, codes = (pd.Timestamp(0) + hours).time, pd.Categorical([10, 20, 30] * 10)
    frame = pd.DataFrame({0: hours, 1: clock, 2: codes, 3: [2, 5] * 15, 4: series(30)["sales"]})
    project = workbench.open(frame)
    project.make_model_ready("4", skip="scale")
    train = project.parts()[0]
    assert {"1_time_of_day_sin1", "2_10", "3", 4} < {*train}
    assert train["0_days"].tolist() == pytest.approx(
        hours[train.index] / pd.Timedelta(days=1), 1e-4
    )


def test_a_running_time_is_no_identifier():
    project = workbench.open(series().assign(day=range(1, 61)).rename(columns={"day": "time"}))
    project.make_model_ready("sales")
    assert list(project.parts()[0]) == ["time", "sales"]


@pytest.mark.parametrize("y", [1, "a", np.nan])
def test_a_target_that_never_varies_is_refused(y):
    with pytest.raises(WorkbenchError, match="two values or more"):
        workbench.open(series().assign(y=y)).make_model_ready("y")


def test_encoded_columns_are_not_searched_for_errors():
    children = np.random.RandomState(0).poisson(0.5, ROWS)
    project = workbench.open(orders().assign(children=children))
    project.make_model_ready("returned")
    assert [finding.column_names(project.table) for finding in project.check()] == []


def test_a_total_that_includes_the_target_is_a_leak():
    fare, tip = np.random.RandomState(0).randint(300, size=(2, 80))
    project = workbench.open(pd.DataFrame({"fare": fare, "tip": tip, "total": fare + tip}))
    project.make_model_ready("tip")
    assert list(project.parts()[0]) == ["fare", "tip"]


def test_periods_count_from_their_first_day():
    project = project_of(when="1970-02|Mar 1970|1970 Q2|1970-W03|05/1970|1970 June|1971M1|")
    project.apply({"step": "encode_dates"})
    assert cells(project, "when_days") == ["31", "59", "90", "14", "120", "151", "365", ""]


@pytest.mark.parametrize("column", [{"born": series()["day"]}, {"time": np.arange(60) ** 2}])
def test_birth_dates_and_durations_make_no_time_series(column):
    project = workbench.open(series()[["sales"]].assign(**column))
    assert project.readiness("sales").obstacles[0].steps[-1].method == "holdout"


@pytest.mark.parametrize("follows_time", [True, False])
def test_a_random_split_of_dated_rows_stays_and_is_ready_unless_the_target_follows_time(
    follows_time,
):
    sales = series()["sales"]
    project = workbench.open(series().assign(sales=sales + 2 * sales.index * follows_time))
    project.apply(SPLIT)
    parts = cells(project, "split")
    with pytest.warns(ReadinessWarning, match="ignores time"):
        project.make_model_ready("sales")
    assert cells(project, "split") == parts
    assert bool(unreadiness(present_obstacles(project.source, project.history))) == follows_time


def test_a_patient_stays_in_one_part():
    frame = orders()[["price", "returned"]].assign(patient_id=np.arange(ROWS) // 4)
    project = workbench.open(frame)
    project.make_model_ready("returned")
    train, test = ({*frame["patient_id"][part.index]} for part in project.parts())
    assert train.isdisjoint(test)


def test_copies_across_the_split_go_and_coincidences_stay():
    frame = orders().drop(columns=["row", "order_id"])
    project = workbench.open(pd.concat([frame, frame[:50]], ignore_index=True))
    project.make_model_ready("returned")
    assert len(project.table) == ROWS
    assert "duplicates" not in kinds(workbench.open(frame[["colour", "returned"]]), "returned")
    # Chicks of one brood agree in everything that is known of the brood.
    broods = frame[["remark", "joined", "price"]].iloc[np.arange(ROWS) // 4]
    chicks = broods.assign(ticks=np.random.RandomState(0).randint(5, size=ROWS))
    assert "duplicates" not in kinds(workbench.open(chicks), "ticks")


def test_rows_with_no_target_go_and_a_price_becomes_a_number():
    project = project_of(x="1|5|2|8|3|9|4", y="$1,200|$30|ask||$7|$8|$9")
    project.make_model_ready("y")
    assert cells(project, "y") == ["1200", "30", "7", "8", "9"]


def test_an_unsettled_day_order_is_refused_and_nothing_changes():
    project = project_of(day="01/02/2031|03/04/2031|05/06/2031", y="1|2|4")
    with pytest.raises(WorkbenchError, match="day first or month first"):
        project.make_model_ready("y")
    assert project.steps == []


def test_new_data_gets_the_same_columns_and_no_gap():
    project = workbench.open(orders())
    project.make_model_ready("returned")
    transformer = project.transformer().fit(orders().drop(columns="returned"), orders()["returned"])
    new = orders()[:3].drop(columns="returned").assign(shop="new", colour="pink", price=np.nan)
    with pytest.warns(UnseenValuesWarning):
        result = transformer.transform(new)
    unknowing = workbench.open(new.drop(columns="refund"))
    unknowing.replay(project.recipe())
    assert unknowing.table.names == list(result)
    assert list(result) == list(project.parts()[0].drop(columns="returned"))
    assert is_numeric(result)


def test_dates_and_times_become_a_trend_and_cycles():
    project = project_of(day="1970-01-02|1970-01-05|1970-01-20", at="6:00|18:00|12:30 am")
    project.apply({"step": "encode_dates"})
    assert cells(project, "day_days") == ["1", "4", "19"]
    assert cells(project, "day_Friday") == ["1", "0", "0"]
    assert project.table["at_time_of_day_sin1"].numbers == pytest.approx([1, -1, 0.130526])


def test_gaps_take_the_median_and_an_outlier_is_drawn_in():
    project = project_of(x=[*range(1, 200), 10**9, ""])
    project.apply({"step": "complete_numbers"})
    assert (cells(project, "x")[-1], cells(project, "x_missing")[-2:]) == ("100", ["0", "1"])
    project.apply({"step": "standardise_features"})
    scores = project.table["x"].numbers
    assert scores[:199].std() == pytest.approx(1, abs=0.02)
    assert 3 < scores[199] < 20
