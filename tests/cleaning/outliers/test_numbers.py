"""Wrong numbers: what is found and how it is told, and right numbers that only look odd."""

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.support import table_of
from workbench.cleaning.outliers import outlier_check
from workbench.engine.learning import is_faint

CHECKS = ("missing_value_codes", "false_zeros", "known_ranges", "outliers")


def findings(**columns):
    table = table_of(**columns)
    proposed = (found for check in CHECKS for found in getattr(outlier_check, check)(table))
    return [found for found in proposed if not is_faint(found)]


def likely(**columns):
    """For each title: each flagged position's suggestion."""
    return {
        found.title: dict(zip(part.rows - 1, part.suggestion_texts().to_pylist(), strict=True))
        for found in findings(**columns)
        for part in found.flagged
        if found.confidence == "likely"
    }


def measured(mean, deviation, rows=300, decimals=0, seed=0):
    numbers = np.random.default_rng(seed).normal(mean, deviation, rows)
    return [f"{number:.{decimals}f}" for number in numbers]


def spoiled(values, changes):
    return [changes.get(row, value) for row, value in enumerate(values)]


@pytest.mark.parametrize("usual", ["4410", "2019", "51.5072"])
def test_noise_around_a_constant_is_found(usual):
    decimals = len(usual.partition(".")[2])
    noise = {row: f"{float(usual) * (0.6 + row / 151):.{decimals}f}" for row in range(3, 150, 9)}
    found = likely(office=spoiled([usual] * 150, noise))["Unlike the usual value"]
    assert set(found.values()) == {usual}
    assert set(found) <= set(noise)
    assert len(found) >= 0.8 * len(noise)


@pytest.mark.parametrize("code", ["0", "-1", "-200", "-999", "9999"])
@pytest.mark.parametrize("every", [8, 40])
def test_a_code_for_a_gap_is_found_under_any_name(code, every):
    gaps = range(5, 300, every)
    values = spoiled(measured(140, 18), dict.fromkeys(gaps, code))
    assert likely(Messwert=values) == {f"Gaps written as {code}": dict.fromkeys(gaps, "")}


@pytest.mark.parametrize(("wrong", "right"), [("0.815", "81.5"), ("7920", "79.2")])
def test_a_moved_point_is_moved_back(wrong, right):
    values = spoiled(measured(80, 5, decimals=1), {17: wrong})
    assert likely(x=values) == {"Slipped decimal point": {17: right}}


def test_a_jump_in_a_smooth_series_is_pointed_out():
    values = spoiled([f"{100 + row * 0.5 + row % 3 / 10:.1f}" for row in range(300)], {40: "221.3"})
    [found] = findings(x=values)
    assert (found.title, found.flagged[0].rows.tolist()) == ("Break in the series", [41])


@pytest.mark.parametrize("rows", [12, 23, 200])
def test_a_lone_far_value_is_always_shown(rows):
    [found] = findings(size=spoiled([20 + row * 7 % 24 for row in range(rows)], {9: "115"}))
    assert found.flagged[0].rows.tolist() == [10]


def test_ids_far_from_their_run_are_found():
    wrong = {9: "91", 30: "15220", 41: "870", 77: "9406"}
    [found] = likely(id=spoiled(range(5001, 5101), wrong)).values()
    assert set(found) == set(wrong)


@pytest.mark.parametrize("rows", [12, 200, 20_000])
def test_right_columns_of_many_shapes_draw_nothing_likely(rows):
    chance = np.random.default_rng(rows)
    assert not likely(
        a=chance.lognormal(8, 1.5, rows).round(2),
        b=(chance.random(rows) < 0.2) * chance.integers(400, 9000, rows),
        c=chance.poisson(2, rows),
        d=chance.standard_t(4, rows).round(3),
        e=np.minimum(100, chance.normal(105, 15, rows).round()),
        f=np.cumsum(chance.normal(0, 1, rows)).round(2),
        g=chance.choice([12, 24, 36, 60], rows, p=[0.85, 0.1, 0.04, 0.01]),
    )


@pytest.mark.parametrize(
    "steps",
    [
        [{"step": "impute", "method": "median"}],
        [{"step": "impute", "method": "constant", "value": "-1"}],
        [{"step": "complete_numbers"}],
        [{"step": "impute", "method": "mean"}, {"step": "scale"}],
    ],
)
def test_real_values_are_not_doubted_beside_the_fills_of_a_sparse_column(steps):
    values = [value if row % 6 == 0 else "" for row, value in enumerate(measured(50, 8, 600, 1))]
    project = workbench.open(pd.DataFrame({"x": values, "y": measured(9, 2, 600, 2, seed=1)}))
    for step in steps:
        project.apply({**step, "columns": ["x"]})
    assert project.findings().query("column == 'x'").empty


def test_a_slip_is_still_found_after_the_gaps_are_filled():
    values = spoiled(measured(170, 9), dict.fromkeys(range(100, 300), "") | {7: "1.72"})
    project = workbench.open(pd.DataFrame({"x": values, "y": measured(9, 2, decimals=2, seed=1)}))
    project.apply({"step": "impute", "columns": ["x"]})
    assert project.findings().query("column == 'x'")["row"].tolist() == [8]


def test_scaled_counts_are_not_taken_for_noise_around_a_constant():
    kitchens = np.random.default_rng(0).choice([1, 2, 3], 900, p=[0.95, 0.045, 0.005])
    project = workbench.open(pd.DataFrame({"kitchens": kitchens, "area": measured(90, 9, 900)}))
    project.apply({"step": "scale", "columns": ["kitchens"], "method": "z_score"})
    assert project.findings().query("column == 'kitchens' and confidence != 'possible'").empty


def test_planted_errors_are_found_and_little_else():
    chance, hits, claimed, planted = np.random.default_rng(1), 0, 0, 0
    for seed, factor in enumerate([-1, 0.01, 0.1, 2.2, 3.3, 12, 1000] * 3):
        values = measured(500, chance.uniform(10, 60), rows=200, decimals=1, seed=seed)
        rows = chance.choice(200, chance.integers(1, 30), replace=False)
        wrong = {row: f"{float(values[row]) * factor:.6g}" for row in rows}
        found = set().union(*likely(x=spoiled(values, wrong)).values())
        hits, claimed = hits + len(found & set(wrong)), claimed + len(found)
        planted += len(wrong)
    assert hits >= 0.95 * claimed
    assert hits >= 0.8 * planted


@pytest.mark.parametrize("extreme", ["1e308", "-1e308", "5e-324", "1e999"])
def test_the_limits_of_floats_do_no_harm(extreme):
    for found in findings(x=[*measured(5, 1, rows=30, decimals=2), extreme, extreme], y=range(32)):
        assert found.flagged[0].rows.tolist() == [31, 32]
