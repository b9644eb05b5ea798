"""Equations, orders and conditions. Few published tables are ledgers, so some are invented: with
rules that all rows keep, rules that one kind of row is exempt from, and mere habits."""

from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from fitting.examples import Detector
from fitting.spoiler.relations import SPOILERS
from fitting.spoiler.sheet import Sheet
from workbench.cleaning.consistency.arithmetic import equations_in
from workbench.cleaning.consistency.order_constraints import orders_in
from workbench.cleaning.consistency.skip_patterns import conditions_in
from workbench.engine.scorer import Candidates
from workbench.table.arrays import Mask
from workbench.table.table import Table

_FOR_AN_ERROR = "kept share_kept beyond_chance miss usual_miss miss_of_spread"
_AGAINST = "by_chance one_sided in_runs shared_cause usual_cause near tail blank_elsewhere zeros"
Columns = Mapping[str, ArrayLike]
_START, _DAY = np.datetime64("2030-01-01"), np.timedelta64(1, "D")


def candidates(table: Table) -> Iterator[Candidates]:
    equations = (each.relation for each in equations_in(table))
    orders = (found[0] for found in orders_in(table))
    conditions = (found[0] for found in conditions_in(table))
    return (r.candidates()[0] for r in chain(equations, orders, conditions) if len(r.broken))


def _sales(chance: Generator, exempt: Mask) -> Columns:
    places, count = chance.choice([0, 2]), chance.integers(1, chance.integers(5, 30), len(exempt))
    price = chance.lognormal(3.5, chance.uniform(0.3, 1), len(exempt)).round(places)
    factor = chance.choice([-1, 0, chance.uniform(0.3, 0.95), chance.uniform(1.05, 1.3)])
    total = price * count * np.where(exempt, factor, 1)
    return {"price": price, "count": count, "total": total.round(places)}


def _parts(chance: Generator, exempt: Mask) -> Columns:
    """Half of these totals were rounded apart from their parts."""
    parts = chance.uniform(0, 10 ** chance.uniform(1, 4), (chance.integers(2, 7), len(exempt)))
    parts = parts.round() if chance.random() < 0.5 else parts
    total = parts.sum(axis=0) + exempt * chance.uniform(0, parts.max(), len(exempt))
    return {f"part {n}": part.round() for n, part in enumerate(parts)} | {"all": total.round()}


def _stays(chance: Generator, exempt: Mask) -> Columns:
    rows, usual = len(exempt), 10 ** chance.uniform(0.5, 2.5)
    came = _START + _DAY * chance.integers(0, int(10 ** chance.uniform(2, 3.5)), rows)
    spans = (chance.exponential(usual, rows), chance.uniform(1, usual, rows))[chance.integers(2)]
    days = np.where(exempt, -spans, spans).astype(int)
    return {"came": came, "left": came + _DAY * days} | (
        {"days": days} if chance.random() < 0.4 else {}
    )


def _payments(chance: Generator, exempt: Mask) -> Columns:
    """Most pay early, and some late."""
    rows, spread = len(exempt), 10 ** chance.uniform(0.3, 1.7)
    due = _START + _DAY * chance.integers(0, int(10 ** chance.uniform(2, 3.5)), rows)
    early = chance.normal(spread * chance.uniform(1.1, 2.3), spread, rows)
    return {"due": due, "paid": due - _DAY * early.round().astype(int)}


def _limits(chance: Generator, exempt: Mask) -> Columns:
    low = chance.normal(100, 25, len(exempt))
    span = chance.gamma(chance.uniform(1, 6), chance.uniform(2, 9), len(exempt))
    return {"min level": low.round(1), "max level": (low + span).round(1)}


def _answers(chance: Generator, exempt: Mask) -> Columns:
    """One kind of row is asked a question. In some of these tables that is only a tendency."""
    rows, looseness = len(exempt), chance.uniform(0.02, 0.05) * (chance.random() < 0.15)
    kind = chance.integers(0, chance.integers(2, 6), rows)
    answered = exempt | (chance.random(rows) < np.where(kind, looseness / 2, 1 - 2 * looseness))
    amount = np.where(answered, chance.integers(1, 60, rows).astype(str), chance.choice(["", "0"]))
    return {"job": np.char.add("job ", kind.astype(str)), "amount": amount}


def invented() -> Iterator[tuple[str, Sheet]]:
    chance = np.random.default_rng(0)
    for make in [_sales, _answers] * 110 + [_parts, _stays, _payments] * 55 + [_limits] * 15:
        rows = int(10 ** chance.uniform(1.2, 2.6))
        exempt = chance.random(rows) < chance.uniform(0.04, 0.12)
        # Nothing could tell one or two exempt rows from errors.
        exempt &= exempt.sum() > 3 and chance.random() < 0.2
        kinds = chance.integers(1, chance.choice([2, 2, 20]), rows) * exempt
        columns = {**make(chance, exempt), "kind": kinds, "branch": chance.integers(0, 9, rows)}
        texts = {name: np.asarray(cells).astype(str).tolist() for name, cells in columns.items()}
        tidy = {name: [cell.removesuffix(".0") for cell in cells] for name, cells in texts.items()}
        yield f"{make.__name__} {chance.integers(10**9)}", Sheet(tidy)


DETECTOR = Detector(
    candidates,
    SPOILERS,
    directions=dict.fromkeys(_FOR_AN_ERROR.split(), 1) | dict.fromkeys(_AGAINST.split(), -1),
    invented=invented,
    rounds=8,
    settings={"max_depth": 4, "l2_regularization": 2},
    # The few real rows that break an exact relation are mostly errors, though labelled right.
    right_weight=1,
    invented_weight=3,
)
