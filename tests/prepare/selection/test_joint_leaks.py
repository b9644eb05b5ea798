"""Leaks through several columns."""

import numpy as np
import pandas as pd
import pytest

import workbench
from workbench.prepare.selection.preview import Leaks

CHANCE = np.random.RandomState(0)
FARE = (CHANCE.lognormal(2.3, 0.6, 300) * 2).round() / 2
RIDES = pd.DataFrame(
    {
        "miles": (FARE / 3 + CHANCE.normal(0, 0.4, 300)).round(2),
        "fare": FARE,
        "tolls": CHANCE.choice([0, 0, 0, 5.76], 300),
        "tip": (FARE * CHANCE.uniform(0.05, 0.3, 300) * (CHANCE.rand(300) < 0.7)).round(2),
    }
)
TOTAL = RIDES.fare + RIDES.tolls + RIDES.tip


def leaks(frame, target, *steps):
    project = workbench.open(frame)
    for step in ({"step": "set_meaning", "columns": [target], "role": "target"}, *steps):
        project.apply(step)
    return Leaks(project.table)


@pytest.mark.parametrize(
    ("total", "evidence"),
    [
        (TOTAL, "total = fare + tolls + tip"),
        (TOTAL.mask(CHANCE.rand(300) < 0.05).mask(CHANCE.rand(300) < 0.03, 99), "total = fare"),
        (TOTAL * 1.19, "tip is a weighted sum of total"),
        (
            TOTAL + CHANCE.choice([0.8, 1.3, 3.3, 3.8], 300),
            "tip is the difference of total and fare",
        ),
    ],
    ids=["exact", "gaps and errors", "taxed", "unlisted fees"],
)
def test_a_total_that_includes_the_target_is_the_one_to_go(total, evidence):
    found = leaks(RIDES.assign(total=total.round(2)), "tip")
    assert (found.scores, found.culprits) == ({}, ("total",))
    assert found.joint[0].evidence.startswith(evidence)


def test_classes_that_a_rule_makes_are_told_from_classes_that_lie_apart():
    a, b, noise = np.random.RandomState(1).normal(size=(3, 400))
    ruled = pd.DataFrame({"a": a, "noise": noise, "b": b, "y": a + b > 0.3})
    assert [set(leak.names) for leak in leaks(ruled, "y").joint] == [{"a", "b"}]
    apart = ruled.assign(a=5 * a, b=5 * a + b + 8 * (noise > 0), y=noise > 0).drop(columns="noise")
    assert leaks(apart, "y").culprits == ()


def test_a_good_fit_is_no_leak_and_neither_is_the_past():
    a, b, c, noise = np.random.RandomState(2).normal(size=(4, 300))
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "y": a + b - c + noise / 10})
    assert leaks(frame, "y").culprits == leaks(RIDES, "tip").culprits == ()
    wave = pd.DataFrame({"t": range(300), "y": np.sin(np.arange(300) / 30)})
    assert wave.y.autocorr() ** 2 > 0.97
    lag = {"step": "add_lags", "columns": ["y"], "time": "t", "lags": [1]}
    assert "y_lag_1" not in leaks(wave, "y", lag).culprits
