import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench
from tests.invented import Inventor, expenses
from workbench.cleaning.drift.findings import drift_findings
from workbench.cleaning.drift.profile import Profile


def table_of(frame):
    return workbench.open(frame.astype(str).where(frame.notna(), "")).table


def drift(frame, earlier):
    table = table_of(frame)
    found = drift_findings(table, earlier)
    return {(f.title, *f.column_names(table)): f for f in found}


@pytest.fixture(scope="module", params=[1, 5], ids=["from a table", "from a recipe"])
def march(request):
    profile = Profile.of(table_of(expenses(3)), fewest=request.param)
    return Profile.from_parameters(json.loads(profile.model_dump_json()))


@pytest.mark.parametrize(("month", "rows"), [(4, 600), (5, 60), (12, 2000)])
def test_a_sound_month_has_new_dates_and_numbers_and_no_drift(march, month, rows):
    assert drift(expenses(month, rows), march) == {}


def test_serial_numbers_need_not_be_in_order():
    months = [expenses(month).sample(frac=1, random_state=0) for month in (3, 4)]
    assert drift(months[1], table_of(months[0])) == {}


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ([2029, 2030], [2031]),
        ([203103, 203104], [203105, 203106]),
        (range(20310301, 20310329), range(20310401, 20310429)),
        (["March", "April"], ["April", "April", "May"]),
    ],
)
def test_the_calendar_moves_on_under_any_name(before, now):
    random = np.random.default_rng(0)
    earlier, later = (pd.DataFrame({"run": random.choice(v, 200)}) for v in (before, now))
    assert drift(later, table_of(earlier)) == {}


def test_a_few_suppliers_come_and_go_but_not_a_third_of_them():
    inventor, random = Inventor(), np.random.default_rng(0)
    names = [inventor.word(4) for _ in range(90)]

    def delivery(first):
        return pd.DataFrame({"supplier": random.choice(names[first : first + 60], 2000)})

    earlier = table_of(delivery(0))
    assert {f.confidence for f in drift(delivery(4), earlier).values()} == {"possible"}
    assert {f.confidence for f in drift(delivery(20), earlier).values()} == {"likely"}


def test_a_trend_may_go_on_but_not_leap():
    readings = 500 + np.arange(400) / 10 + np.random.default_rng(0).normal(0, 6, 400)
    earlier, later = (pd.DataFrame({"load": part.round(1)}) for part in np.split(readings, 2))
    assert {f.confidence for f in drift(later, table_of(earlier)).values()} == {"possible"}
    assert "likely" in {f.confidence for f in drift(later + 80, table_of(earlier)).values()}


def every(frame, nth):
    return frame.index % nth == 0


PLANTED = {
    ("Another scale", "amount"): lambda f: f.amount.mul(100).round(),
    ("Another scale in one group", "amount"): lambda f: f.amount.mask(
        f.team == "Legal", f.amount * 8
    ),
    ("Far from the earlier range", "amount"): lambda f: f.amount.mask(every(f, 8), f.amount * 100),
    ("Another distribution", "km"): lambda f: f.km + 25,
    ("More zeros", "km"): lambda f: f.km.mask(every(f, 3), 0),
    ("More gaps", "km"): lambda f: f.km.mask(every(f, 4)),
    ("Another type", "km"): lambda f: np.where(f.km > 40, "far", "near"),
    ("Another type", "paid"): lambda f: 47_000 + f.index % 28,
    ("New categories", "team"): lambda f: f.team.mask(every(f, 50), "Robotics"),
    ("Vanished categories", "team"): lambda f: f.team.replace("Legal", "Sales"),
    ("Another mix of categories", "team"): lambda f: f.team.where(every(f, 2), "Sales"),
}


@pytest.mark.parametrize("expected", PLANTED, ids=" in ".join)
def test_planted_drift_is_named_and_nothing_else(march, expected):
    april = expenses(4)
    april[expected[1]] = PLANTED[expected](april)
    found = drift(april, march)
    assert list(found) == [expected]
    assert found[expected].confidence == "likely"


def test_the_evidence_names_the_factor_and_the_group_and_flags_its_rows(march):
    april = expenses(4)
    (cents,) = drift(april.assign(amount=april.amount * 100), march).values()
    assert "about 100 times" in cents.reason
    april.loc[april.team == "Legal", "amount"] *= 8
    (group,) = drift(april, march).values()
    assert "Where team is “Legal”" in group.reason
    assert group.flagged[0].rows.tolist() == (april.index[april.team == "Legal"] + 1).tolist()


def test_columns_that_come_go_and_are_spelt_otherwise(march):
    april = expenses(4).drop(columns=["km", "paid"]).rename(columns={"team": "Team"}).assign(vat=1)
    assert {key: f.confidence for key, f in drift(april, march).items()} == {
        ("Vanished column", "km"): "sure",
        ("Vanished column", "paid"): "sure",
        ("New column", "vat"): "sure",
        ("Renamed column", "Team"): "possible",
    }


def test_a_constant_that_is_no_period_may_not_change(march):
    found = drift(expenses(4).assign(currency="USD"), march)
    assert found["New categories", "currency"].confidence == "likely"


@pytest.mark.parametrize(
    ("before", "now", "title"),
    [
        ("$12", "€12", "Another unit"),
        ("25/03/2031", "04/25/2031", "Another order of day and month"),
    ],
)
def test_another_way_of_writing(before, now, title):
    earlier = table_of(pd.DataFrame({"x": [before] * 9}))
    assert list(drift(pd.DataFrame({"x": [now] * 9}), earlier)) == [(title, "x")]


def test_a_marker_is_a_gap_in_both_deliveries_though_only_one_has_numbers_beside_it():
    earlier = table_of(pd.DataFrame({"odds": ["--"] * 40}))
    assert drift(pd.DataFrame({"odds": ["--"] * 38 + ["1.5", "2.5"]}), earlier) == {}


def test_one_line_of_a_budget_stands_out_among_steady_ones():
    random = np.random.default_rng(0)
    budget = pd.DataFrame({"team": list("ABCDEFGHIJKL"), "spend": random.lognormal(9, 1, 12)})
    later = budget.assign(spend=budget.spend * random.normal(1, 0.08, 12))
    assert drift(later, table_of(budget)) == {}
    later.loc[3, "spend"] *= 8
    assert list(drift(later, table_of(budget))) == [("Another scale in one group", "spend")]


CELLS = st.sampled_from(["", "0", "1", "-2.5", "1e308", "inf", "a", "B 7", "2031-03-04", "N/A"])


@settings(max_examples=20)
@given(*[st.lists(st.tuples(CELLS, CELLS), max_size=30)] * 2)
def test_any_two_tables_can_be_compared_and_none_drifts_from_itself(first, second):
    one, other = (table_of(pd.DataFrame(rows, columns=["x", "y"])) for rows in (first, second))
    assert drift_findings(one, one) == []
    assert all(finding.count for finding in drift_findings(other, Profile.of(one, fewest=5)))


def test_a_project_shows_its_deliverys_drift_until_it_is_dealt_with(march):
    april = expenses(4).drop(columns="km").assign(vat=1)
    april.loc[every(april, 20), "team"] = "Law"
    project = workbench.open(april.astype(str))
    project.checker.earlier = march

    def found():
        return {f.title: f for f in project.check() if f.kind == "drift"}

    assert set(found()) == {"Vanished column", "New column", "New categories"}
    lines = project.findings().query("kind == 'drift'")
    assert set(lines.column) == {"km", "vat", "team"}
    project.apply({"step": "delete_columns", "columns": ["vat", "paid"]})
    project.apply({"step": "replace_values", "columns": ["team"], "mapping": {"Law": "Legal"}})
    project.judge(found()["Vanished column"])
    assert found() == {}
    project.undo()
    assert set(found()) == {"Vanished column"}
