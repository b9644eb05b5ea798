"""`make_model_ready`: what it finds, what it leaves, and that nothing leaks."""

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.support import cells, contents, project_of
from workbench.errors import UnseenValuesWarning, WorkbenchError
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
    assert "Lags that test rows lack" in project.readiness("sales").preview().notes[0]
    project.make_model_ready("sales")
    train, test = project.parts()
    assert train["wk"].max() < test["wk"].min()
    assert {"cpi", "tax", "sales_lag_1"} & {*train} == {"cpi", "sales_lag_1"}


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


def test_a_random_split_of_a_series_stays_and_is_never_called_ready():
    project = workbench.open(series())
    project.apply(SPLIT)
    parts = cells(project, "split")
    project.make_model_ready("sales")
    assert cells(project, "split") == parts
    assert "ignores time" in unreadiness(present_obstacles(project.source, project.history))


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
