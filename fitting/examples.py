"""Labelled examples: a detector's candidates in real tables, as they are and spoiled."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

import numpy as np

from fitting.spoiler.sheet import Sheet, Spoiler, spoiled
from workbench.engine.scorer import Candidates, Matrix
from workbench.engine.table_pass import WIDEST_FITTED
from workbench.io.options import ReadOptions
from workbench.io.reading import read_file
from workbench.table.arrays import Floats, Mask
from workbench.table.table import Table

MAX_ROWS, MAX_COLUMNS = 5_000, WIDEST_FITTED
SHORTEST_EXTRACT = 8


@dataclass(frozen=True)
class Detector:
    candidates: Callable[[Table], Iterable[Candidates]]
    # One that is listed twice is used twice as often.
    spoilers: Sequence[Spoiler]
    # 1 for evidence that can only make an error likelier, and -1 for the reverse.
    directions: Mapping[str, int] = field(default_factory=dict)
    # These override scikit-learn's settings for boosting, in both passes and in the second.
    settings: Mapping[str, float] = field(default_factory=dict)
    second_pass: Mapping[str, float] = field(default_factory=dict)
    # A column counts for no more candidates than this, so that long ones do not drown the rest.
    most_per_column: int = 60
    # These are right tables by name, for kinds of column that the real ones lack.
    invented: Callable[[], Iterable[tuple[str, Sheet]]] = tuple
    # They count for this in place of `right_weight`, if it is given.
    invented_weight: float | None = None
    # Nothing could tell fewer invented exceptions than this from errors, so they are left out.
    fewest_exceptions: int = 1
    # This makes further right sheets out of a real one, and each is spoiled once.
    derived: Callable[[Sheet, Random], Iterable[Sheet]] = lambda sheet, chance: ()
    # Each table is spoiled this many times, half of them as a short extract.
    rounds: int = 6
    # How much a table as it is counts beside a spoiled one, since most columns have no error.
    right_weight: float = 3.0
    # This is taken off the log odds, where sound tables that were left out drew too many alarms.
    caution: float = 0.0


@dataclass(frozen=True, eq=False)
class Examples:
    """The candidates of one column."""

    table: str
    column: str
    names: tuple[str, ...]
    matrix: Matrix
    share_of_rows: Floats
    wrong: Mask
    # The table is whole and as it was published.
    untouched: bool
    weight: float


def real_tables(folder: Path) -> Iterator[tuple[str, Sheet]]:
    """Yield the published tables, and the clean copies of half of those with known errors. A hash
    of the name chooses that half, and the rest are left to judge the fit."""
    paths = {path.name: path for path in folder.glob("published/*.csv")}
    for path in sorted(folder.glob("lake/*/*/clean.csv")):
        if hashlib.md5(path.parent.name.encode()).hexdigest()[0] < "8":
            paths[path.parent.name] = path
    for name, path in sorted(paths.items()):
        yield name, Sheet.of(read_file(path, ReadOptions()).table)


def examples(tables: Iterable[tuple[str, Sheet]], detector: Detector) -> list[Examples]:
    real = [each for name, sheet in tables for each in _examples_in(name, sheet, detector)]
    lighter = replace(detector, right_weight=detector.invented_weight or detector.right_weight)
    invented = (each for table in detector.invented() for each in _examples_in(*table, lighter))
    fewest = detector.fewest_exceptions
    return real + [each for each in invented if each.wrong.any() or len(each.wrong) >= fewest]


def _examples_in(name: str, whole: Sheet, detector: Detector) -> Iterator[Examples]:
    chance = Random(name)
    for number in range(detector.rounds):
        right = extract(whole, chance, short=number % 2 == 1)
        if number == 0 or number % 2:
            weight = detector.right_weight * (detector.rounds / 4 if number == 0 else 0.5)
            yield from _labelled(name, right, right, detector, number == 0, weight)
        yield from _labelled(name, spoiled(right, detector.spoilers, chance), right, detector)
    for right in detector.derived(whole, chance):
        yield from _labelled(name, right, right, detector, weight=detector.right_weight)
        yield from _labelled(name, spoiled(right, detector.spoilers, chance), right, detector)


def extract(sheet: Sheet, chance: Random, short: bool) -> Sheet:
    """Take a run of rows or a sample of them in their order, and of a wide sheet some columns."""
    count = min(len(sheet), MAX_ROWS)
    if short and count > SHORTEST_EXTRACT:
        count = round(SHORTEST_EXTRACT * (min(count, 500) / SHORTEST_EXTRACT) ** chance.random())
    start = chance.randint(0, len(sheet) - count)
    run, sample = range(start, start + count), sorted(chance.sample(range(len(sheet)), count))
    first = chance.randint(0, max(0, len(sheet.columns) - MAX_COLUMNS))
    names = list(sheet.columns)[first : first + MAX_COLUMNS]
    return sheet.part(names, sample if short and chance.random() < 0.5 else run)


def _labelled(
    name: str,
    sheet: Sheet,
    right: Sheet,
    detector: Detector,
    untouched: bool = False,
    weight: float = 1.0,
) -> Iterator[Examples]:
    for found in filter(len, detector.candidates(sheet.table)):
        column = found.column
        changed = np.any([sheet.differences(right, c.name) for c in (column, *found.others)], 0)
        if found.values is None:
            wrong = changed[found.positions]
        else:
            wrong = 2 * np.bincount(column.codes, changed)[found.values] > found.cells
        names, shares = tuple(found.evidence), found.cells / len(column)
        matrix = found.matrix(names)
        yield Examples(name, column.name, names, matrix, shares, wrong, untouched, weight)
