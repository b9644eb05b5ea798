"""Invented tables with no errors, whose columns are related exactly, loosely or by chance.

Real tables show too few of the ways in which rows differ from their like, or repeat a value, with
good reason. Each function here makes the columns of one such way."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from fitting.examples import MAX_COLUMNS
from fitting.spoiler.sheet import Sheet

# The plain tables are small and hold only exact relations, in which a lone error is obvious.
MIXED_TABLES, PLAIN_TABLES = 90, 280
Values = NDArray[Any]
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in "aeiou"]


def related_tables() -> Iterator[tuple[str, Sheet]]:
    for number in range(MIXED_TABLES + PLAIN_TABLES):
        chance = np.random.default_rng(number)
        if number < MIXED_TABLES:
            rows = int(20 * 50 ** chance.random())
            makers = [_MAKERS[place] for place in chance.choice(len(_MAKERS), 3, replace=False)]
        else:
            rows, makers = int(20 * 20 ** chance.random()), [_hierarchy if number % 6 else _grid]
        columns = [values for make in makers for values in make(rows, chance)]
        order = np.argsort(columns[0], kind="stable") if chance.random() < 0.3 else np.arange(rows)
        ids = columns.pop(0)[order] if makers[0] is _returns else _ids(rows, chance)
        named = {f"c{place}": values[order] for place, values in enumerate(columns)}
        # A record that is entered again, with another answer, gets an id of its own.
        for row in chance.choice(rows - 3, chance.choice((0, 2, 4))):
            later = row + chance.integers(1, 4)
            for values in named.values():
                values[later] = values[row]
        named = {"id": ids, **named, "answer": _labels(5, chance)[_drawn(5, rows, chance)]}
        yield f"related {number}", Sheet({name: list(map(str, v)) for name, v in named.items()})


def entered_twice(sheet: Sheet, chance: Random) -> Iterator[Sheet]:
    """Number some rows of a real sheet, among which a few are entered again with one change."""
    for _ in range(2):
        rows = list(range(min(len(sheet), chance.randint(20, 400))))
        again = [row for row in chance.sample(rows, min(3, len(rows))) if row]
        columns = sheet.part(list(sheet.columns)[:MAX_COLUMNS], rows).columns
        for row in again:
            changed = chance.choice(list(columns))
            for name, cells in columns.items():
                cells[row] = cells[row - (name != changed)]
        ids = _ids(len(rows), np.random.default_rng(chance.getrandbits(32)))
        yield Sheet({"entry_id": list(map(str, ids)), **columns})


def _ids(rows: int, chance: Generator) -> Values:
    numbers = np.cumsum(chance.integers(1, chance.choice((2, 2, 5, 900)), rows))
    numbers = (chance.permutation(numbers) if chance.random() < 0.4 else numbers) - 1
    prefix, first = chance.choice(["", "r", "INV-"]), chance.choice((0, 1, 1_000, 10_000_000))
    return np.array([f"{prefix}{first + number}" for number in numbers])


def _words(count: int, chance: Generator) -> Values:
    words = (chance.choice(_SYLLABLES, chance.integers(2, 6)) for _ in range(count))
    return np.array(["".join(word).title() for word in words])


def _labels(count: int, chance: Generator) -> Values:
    codes = chance.permutation(count) + chance.choice((0, 100, 35_200))
    return codes if chance.random() < 0.35 else _words(count, chance)


def _drawn(kinds: int, rows: int, chance: Generator) -> Values:
    """Draw kinds that are equally common, or that follow Zipf's law."""
    weights = np.arange(1, kinds + 1) ** -chance.choice((0, 0, 0.5, 1))
    return chance.choice(kinds, rows, p=weights / weights.sum())


def _groups(rows: int, chance: Generator) -> tuple[int, Values]:
    count = int(3 * (rows / 9) ** chance.random())
    return count, _drawn(count, rows, chance)


def _hierarchy(rows: int, chance: Generator) -> list[Values]:
    """A zip gives its town, and the town its county."""
    count, groups = _groups(rows, chance)
    groups = np.arange(rows) % count if chance.random() < 0.2 else groups
    columns = [_labels(count, chance)[groups]]
    for _ in range(chance.choice((1, 1, 2, 3))):
        count = max(2, count // int(chance.integers(1, 4)))
        groups = groups % count
        columns.append(_labels(count, chance)[groups])
    return columns


def _grid(rows: int, chance: Generator) -> list[Values]:
    """A line and a zone together give the depot."""
    kinds = int(chance.integers(3, 8))
    line, zone = chance.integers(kinds, size=(2, rows))
    depot = chance.integers(kinds, size=(kinds, kinds))[line, zone]
    return [_labels(kinds, chance)[each] for each in (line, zone, depot)]


def _scales(rows: int, chance: Generator) -> list[Values]:
    """Several answers measure one thing, with noise."""
    hidden, noise, columns = chance.normal(size=rows), 0.03 * 20 ** chance.random(), []
    for kinds in chance.integers(2, 8, 3):
        cuts = np.sort(chance.normal(size=kinds - 1))
        grades = np.digitize(chance.normal(hidden, noise), cuts)
        columns.append(grades if chance.random() < 0.5 else _words(kinds, chance)[grades])
    return columns


def _tendency(rows: int, chance: Generator) -> list[Values]:
    """Each group leans to one of a few outcomes, all alike or each in its own measure."""
    (count, groups), kinds = _groups(rows, chance), chance.choice((2, 2, 2, 3, 3, 4, 6))
    strays = chance.random(rows) < chance.uniform(0.08, 0.5)
    outcomes = np.where(strays, _drawn(kinds, rows, chance), _drawn(kinds, count, chance)[groups])
    if kinds > 3 or chance.random() < 0.4:
        leanings = chance.dirichlet(np.full(kinds, chance.uniform(0.1, 1) / kinds), count)
        outcomes = (chance.random((rows, 1)) > leanings.cumsum(axis=1)[groups, :-1]).sum(axis=1)
    return [_labels(count, chance)[groups], _labels(kinds, chance)[outcomes]]


def _movers(rows: int, chance: Generator) -> list[Values]:
    """Most people live where they were born."""
    count, born = _groups(rows, chance)
    moved, places = chance.random(rows) < chance.uniform(0.04, 0.4), _labels(count, chance)
    return [places[born], places[np.where(moved, chance.permutation(born), born)]]


def _changes(rows: int, chance: Generator) -> list[Values]:
    """Some groups change their value once, on some day."""
    (count, groups), days = _groups(rows, chance), np.sort(chance.integers(0, 700, rows))
    changed = days > chance.uniform(0, 700 / chance.uniform(0.1, 0.8), count)[groups]
    kinds = max(3, count // int(chance.integers(1, 3)))
    values = np.where(changed, *chance.integers(kinds, size=(2, count))[:, groups])
    dates = np.datetime64("2020-01-01") + days.astype("m8[D]")
    return [dates, _labels(count, chance)[groups], _labels(kinds, chance)[values]]


def _branches(rows: int, chance: Generator) -> list[Values]:
    """A product has one code in all branches but one, which has codes of its own."""
    (count, groups), branches = _groups(rows, chance), int(chance.integers(4, 5 + rows // 12))
    branch, codes = chance.integers(branches, size=rows), _labels(count, chance).astype(str)
    own = np.char.add(codes, "b") if chance.random() < 0.6 else chance.permutation(codes)
    values = np.where(branch == 0, own[groups], codes[groups])
    return [_labels(branches, chance)[branch], _labels(count, chance)[groups], values]


def _discounts(rows: int, chance: Generator) -> list[Values]:
    """A product has its price, but is sometimes sold for less."""
    count, groups = _groups(rows, chance)
    cuts = chance.uniform(0.75, 1, rows) ** (chance.random(rows) < chance.uniform(0.02, 0.3))
    prices = chance.lognormal(4, 1, count)[groups] * cuts
    return [_labels(count, chance)[groups], prices.round(chance.integers(3))]


def _mostly_zero(rows: int, chance: Generator) -> list[Values]:
    """Amounts tend to be zero together, and a running total stands still meanwhile."""
    busy = chance.random(rows) < chance.uniform(0.3, 0.95)
    active = busy ^ (chance.random((2, rows)) < chance.uniform(0.02, 0.2))
    first, second = active * chance.geometric(0.3 ** chance.uniform(1, 7, (2, 1)), (2, rows))
    return [first.cumsum(), first, second]


def _coincidences(rows: int, chance: Generator) -> list[Values]:
    """Names, measurements and days are shared by chance."""
    kinds = int(rows * 2 * 8 ** chance.random())
    measured = chance.lognormal(chance.uniform(0, 9), chance.uniform(0.2, 2), rows)
    days = np.datetime64("1990-01-01") + chance.integers(0, kinds, rows).astype("m8[D]")
    names = _words(kinds, chance)[_drawn(kinds, rows, chance)]
    return [measured.round(chance.integers(4)), names, days]


def _returns(rows: int, chance: Generator) -> list[Values]:
    """A few customers come again on another day, under the number that they were given."""
    people = np.arange(rows)
    again = np.flatnonzero(chance.random(rows) < 0.01 * 30 ** chance.random())
    people[again] = again * chance.random(len(again))
    days = np.datetime64("2020-01-01") + np.sort(chance.integers(0, 700, rows)).astype("m8[D]")
    return [_ids(rows, chance)[people], _words(rows, chance)[people], days]


_MAKERS: list[Callable[[int, Generator], list[Values]]] = [
    *(_hierarchy, _hierarchy, _grid, _scales, _tendency, _tendency, _movers),
    *(
        _changes,
        _branches,
        _branches,
        _discounts,
        _mostly_zero,
        _coincidences,
        _coincidences,
        _returns,
    ),
]
