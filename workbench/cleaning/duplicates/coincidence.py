"""Tests of whether a table has more equal rows than chance alone would give."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np

from workbench import progress
from workbench.cleaning.duplicates.match_fields import MIN_NAMES
from workbench.compute.cache import cached_per_column
from workbench.compute.column_kinds import sample_of
from workbench.table.arrays import Ints, matches
from workbench.table.column import Column

# A count up to this many times the expected one is put down to chance.
MARGIN = 4
# Dependent columns are looked for in this many rows, and only in tables up to this wide.
SAMPLE_ROWS = 3_000
MAX_COLUMNS = 20
FEW_ROWS = 30
MIN_P_VALUE = 0.02


def are_coincidence(columns: Sequence[Column], pairs: int) -> bool:
    """Whether this many equal pairs is about what chance gives. Far more are copies. So are far
    fewer, because the columns then form a key, as a name and a day do in a register."""
    if len(columns) == 1:
        (column,) = columns
        return column.meaning.type != "text" or len(column.counts) < 0.75 * len(column)
    if len(columns[0]) <= FEW_ROWS and _could_be_chance(columns, pairs):
        return True
    expected = expected_equal_pairs(_independent_columns(columns))
    return bool(expected / 2 - 2 * expected**0.5 < pairs < expected * MARGIN)


def _could_be_chance(columns: Sequence[Column], pairs: int) -> bool:
    """Run a Poisson test for a table with too few rows to count near misses. The columns are taken
    as independent, and the agreement rate of each is smoothed by adding one."""
    rows = np.unique(np.stack([column.codes for column in columns], axis=1), axis=0)
    expected = float(math.comb(len(columns[0]), 2))
    for column, codes in zip(columns, rows.T, strict=True):
        agreeing = pairs_within(np.bincount(codes))
        share = (agreeing + 1) / (math.comb(len(rows), 2) + 1)
        expected *= (
            min(share, 1 / MIN_NAMES) if not agreeing and _has_large_domain(column) else share
        )
    fewer = sum(
        math.exp(-expected) * expected**n / math.factorial(n) for n in range(min(pairs, 50))
    )
    return 1 - fewer >= MIN_P_VALUE


def _has_large_domain(column: Column) -> bool:
    """Whether the column holds dates, long codes or full names, whose domain is very large."""
    if column.distinct_missing.any():
        return False
    is_long = matches(sample_of(column), r"\S \S|\d\S*\d\S*\d|@").sum() * 2 > len(column.counts)
    return bool(is_long) or column.meaning.type == "date" or column.meaning.role == "identifier"


def _independent_columns(columns: Sequence[Column]) -> Sequence[Column]:
    """Leave out the columns that depend on others, as a price does on the item. They change
    together with those, so no two rows would differ in just one of them."""
    if len(columns) > MAX_COLUMNS:
        return columns
    rows = np.unique(np.stack([c.codes[:SAMPLE_ROWS] for c in columns], axis=1), axis=0)

    @cache
    def cardinality(*places: int) -> int:
        keys = np.zeros(len(rows), np.int64)
        for place in places:
            keys = keys * len(columns[place].counts) + rows[:, place]
        return len(np.unique(keys))

    free = list(range(len(columns)))
    repeating = [place for place in free if 1 < cardinality(place) <= len(rows) / 2]
    for place in reversed(repeating):
        others = [other for other in repeating if other != place and other in free]
        amounts = [other for other in others if columns[other].meaning.is_quantity]
        pairs = combinations(amounts, 2) if columns[place].meaning.is_quantity else ()
        keys = [*combinations(others, 1), *pairs]
        if any(len(rows) / 2 >= cardinality(*key) == cardinality(*key, place) for key in keys):
            free.remove(place)
    return [columns[place] for place in free]


def pairs_within(sizes: Ints) -> int:
    return int((sizes.astype(np.int64) * (sizes - 1)).sum()) // 2


def expected_equal_pairs(columns: Sequence[Column]) -> float:
    """Estimate the pairs that are equal by chance from the pairs that differ in just one column.
    Chance gives such near misses and copying does not, however the columns are related."""
    factors = np.random.default_rng(0).integers(2**62, size=len(columns)) * 2 + 1
    hashes: Ints = np.zeros(len(columns[0]), np.int64)
    for column, factor in zip(columns, factors, strict=True):
        hashes += _ranks(column) * factor
    distinct, sizes = np.unique(hashes, return_counts=True)
    equal, expected = pairs_within(sizes), 0.0
    for column, factor in zip(columns, factors, strict=True):
        progress.report()
        agreeing = pairs_within(column.counts) / max(1, pairs_within(np.array([len(column)])))
        if not 0 < agreeing < 0.7:
            continue
        others = np.unique(hashes - _ranks(column) * factor, return_counts=True)[1]
        misses = pairs_within(others) - equal
        # A handful may be copies in which one cell was then changed.
        if (misses := misses - 2 * misses**0.5) <= 0:
            continue
        expected = max(expected, misses * agreeing / (1 - agreeing))
        if column.meaning.is_quantity:
            # In measurements, a tie is about as common as a miss by one step.
            _, low, high = np.intersect1d(distinct + factor, distinct, True, return_indices=True)
            expected = max(expected, float(sizes[low] @ sizes[high]) / 2)
    return expected


def _ranks(column: Column) -> Ints:
    if not column.meaning.is_quantity:
        return column.codes.astype(np.int64)
    return _distinct_ranks(column)[column.codes]


@cached_per_column
def _distinct_ranks(column: Column) -> Ints:
    return np.argsort(np.argsort(column.distinct_numbers))
