"""How the scorer weighs the rows that break an equation, an order or a condition."""

import numpy as np
import pytest

from tests.support import table_of
from workbench.cleaning.consistency import relations
from workbench.cleaning.consistency.arithmetic import arithmetic
from workbench.cleaning.consistency.order_constraints import order


def likely_rows(check, **columns):
    found = [finding for finding in check(table_of(**columns)) if finding.confidence == "likely"]
    assert all((part.probabilities >= 0.9).all() for each in found for part in each.flagged)
    return {row - 1 for each in found for part in each.flagged for row in part.rows.tolist()}


@pytest.mark.parametrize("seed", range(4))
def test_a_total_that_is_far_off_is_told_from_those_rounded_apart(seed):
    parts = np.random.default_rng(seed).uniform(0, 500, (3, 150))
    total = parts.sum(axis=0).round().astype(int)
    total[[20, 90]] += [300, -150]
    columns = {f"part{n}": part.round().astype(int) for n, part in enumerate(parts)}
    assert likely_rows(arithmetic, **columns, total=total) == {20, 90}


@pytest.mark.parametrize("seed", range(4))
def test_a_broken_order_is_told_from_a_habit(seed):
    chance = np.random.default_rng(seed)
    day = np.timedelta64(1, "D")
    start = np.datetime64("2031-01-01") + day * chance.integers(0, 400, 300)
    end = start + day * chance.integers(0, 30, 300)
    end[[7, 120]] -= 365 * day
    habit = start + day * chance.normal(18, 11, 300).astype(int)
    assert likely_rows(order, start=start.astype(str), end=end.astype(str)) == {7, 120}
    assert likely_rows(order, start=start.astype(str), end=habit.astype(str)) == set()


def test_rows_that_are_not_scored_take_the_probability_of_like_ones(monkeypatch):
    monkeypatch.setattr(relations, "MAX_SCORED", 10)
    a, b = np.random.default_rng(0).integers(1, 900, (2, 600))
    total, wrong, waived = a + b, np.arange(3, 600, 30), np.arange(11, 600, 30)
    total[wrong] += 400 + wrong
    total[waived] = 0
    kind = np.where(total, "paid", "waived")
    assert likely_rows(arithmetic, a=a, b=b, total=total, kind=kind) == set(wrong.tolist())
