"""Spoilers that give a cell another row's value, so that only other rows can show it is wrong."""

from collections import Counter
from collections.abc import Callable
from itertools import combinations
from random import Random

import numpy as np

from fitting.spoiler.sheet import Sheet, Spoiler
from workbench.table.arrays import Ints, matches
from workbench.table.column import Column


def from_any_row(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """The wrong entry of a list is picked: either as often as each occurs, or any alike."""
    cells = _filled(sheet, name)
    pool = chance.choice((cells, sorted(set(cells))))
    return {row: chance.choice(pool) for row in rows}


def from_a_neighbour(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """The eye slips by a line or a few, most often to one above."""
    cells = sheet.columns[name]
    steps = chance.choice(((-1,), (-1, -1, 1), (-1, -2, -3, -5, -8, 1, 2), range(-30, 0)))
    sources = {row: row + chance.choice(steps) for row in rows}
    return {row: cells[at] for row, at in sources.items() if 0 <= at < len(cells) and cells[at]}


def the_commonest(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """A form's default is left as it is."""
    ((value, count),) = Counter(_filled(sheet, name)).most_common(1)
    return dict.fromkeys(rows, value) if count > 1 else {}


def favourites(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """A few values are pasted again and again."""
    cells = _filled(sheet, name)
    few = chance.sample(cells, max(1, round(len(rows) ** chance.uniform(0.2, 0.8))))
    return {row: chance.choice(few) for row in rows}


def autocompleted(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """An entry from higher up is offered and accepted, the more readily if it has been before."""
    cells, habit, changes = sheet.columns[name], chance.uniform(0, 0.9), dict[int, str]()
    taken: list[str] = []
    for row in rows:
        again = taken and chance.random() < habit
        if value := chance.choice(taken) if again else cells[chance.randrange(max(1, row))]:
            changes[row] = value
            taken.append(value)
    return changes


def filled_down(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """A cell is dragged over those below it."""
    cells, length = sheet.columns[name], chance.randint(1, min(len(rows), 12))
    return {
        row: cells[start]
        for start in rows[::length]
        for row in range(start + 1, min(start + 1 + length, len(cells)))
        if cells[start]
    }


def swapped(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """Cells change places, as when one column is sorted without the others."""
    cells = sheet.columns[name]
    return dict(zip(rows, (cells[row] for row in chance.sample(rows, len(rows))), strict=True))


def slipped(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """A stretch of the column is pasted one row too high or too low."""
    cells, step = sheet.columns[name], chance.choice((-1, 1))
    start = chance.randint(1, len(cells) - len(rows) - 1)
    return {row: cells[row + step] for row in range(start, start + len(rows)) if cells[row + step]}


def from_a_like_row(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """A row is made by copying one just above, and this cell is not changed afterwards."""
    codes = np.stack([column.codes for column in sheet.table.columns])
    changes: dict[int, str] = {}
    for step in (1, 2, 3):
        alike = (codes[:, step:] == codes[:, :-step]).sum(axis=0) >= max(2, len(codes) - 2)
        changes |= {row + step: sheet.columns[name][row] for row in np.flatnonzero(alike).tolist()}
    return dict(chance.sample(sorted(changes.items()), min(len(changes), len(rows), 4)))


def blanked(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    return dict.fromkeys(rows, "")


SPOILERS: tuple[Spoiler, ...] = (
    *(from_any_row, from_any_row, from_a_neighbour, the_commonest, favourites, autocompleted),
    *(filled_down, swapped, slipped),
)


def mostly_where(suits: Callable[[Sheet, str, int], bool], spoiler: Spoiler) -> Spoiler:
    """Spare most columns in which nothing could show the error, since they teach only doubt."""

    def spoil(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
        # The draws are the same for every spoiler that is tried on these rows.
        draws = Random(f"{name} {len(sheet)} {rows[:3]}")
        # A lone error teaches less than a column full of them, so there must be more such cases.
        rows = draws.sample(rows, 1) if rows and draws.random() < 0.25 else rows
        if rows and (draws.random() < 0.06 or suits(sheet, name, len(rows))):
            return spoiler(sheet, name, rows, chance)
        return {}

    return spoil


def is_determined(sheet: Sheet, name: str, count: int) -> bool:
    """Whether another column, or a pair, all but determines this one. A code is
    taken to give its name, and not the reverse, since a slip seldom makes one code of another."""
    own, others = sheet.table[name], [c for c in sheet.table.columns if c.name != name]
    keys = [
        other.codes
        for other in others
        if len(other.counts) > len(own.counts) or _holds_codes(other) or not _holds_codes(own)
    ]
    few = [c for c in others if len(c.counts) < 10 and not _determines(own.codes, c.codes)][:5]
    keys += [a.codes.astype(int) * len(b.counts) + b.codes for a, b in combinations(few, 2)]
    return any(_determines(key, own.codes) for key in keys)


def _holds_codes(column: Column) -> bool:
    return bool(matches(column.distinct, r"^\S*\d\S*$").mean() > 0.8)


def is_key(sheet: Sheet, name: str, count: int) -> bool:
    """Whether the column tells the rows apart. If it only happens to, a few repeats are luck."""
    cells, column = _filled(sheet, name), sheet.table[name]
    is_meant = column.meaning.role == "identifier" or column is sheet.table.columns[0]
    return len(set(cells)) >= 0.98 * len(cells) and (is_meant or count > 4)


def _determines(key: Ints, values: Ints) -> bool:
    order = np.argsort(key, kind="stable")
    pairs = np.diff(key[order]) == 0
    differing = np.count_nonzero(pairs & (np.diff(values[order]) != 0))
    by_chance = pairs.sum() * (1 - np.square(np.bincount(values) / len(values)).sum())
    return bool(by_chance >= max(5, 0.1 * len(key)) and differing <= 0.02 * by_chance)


def _filled(sheet: Sheet, name: str) -> list[str]:
    return [sheet.columns[name][row] for row in sheet.filled_rows(name)]
