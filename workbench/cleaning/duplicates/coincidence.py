"""Tests of whether a table has more equal rows than chance alone would give."""

from collections.abc import Sequence

import numpy as np

from workbench import progress
from workbench.compute.cache import cached_per_column
from workbench.compute.column_kinds import sample_of
from workbench.compute.grouping import Grouping
from workbench.engine.scorer import LIKELY
from workbench.linkage.match_fields import MIN_NAMES
from workbench.table.arrays import Ints, matches
from workbench.table.column import Column

# A count up to this many times the expected one is put down to chance.
MARGIN = 4
# Columns go together, so only this many of a row's values are taken to be independent.
RAREST_VALUES = 3
SAMPLE_GROUPS = 3_000


def are_coincidence(columns: Sequence[Column], pairs: int) -> bool:
    """Whether this many equal pairs is about what chance gives. Far more are copies. So are far
    fewer, because the columns then form a key, as a name and a day do in a register."""
    if len(columns) == 1:
        (column,) = columns
        return column.meaning.type != "text" or len(column.counts) < 0.75 * len(column)
    expected = expected_equal_pairs(columns)
    return bool(expected / 2 - 2 * expected**0.5 < pairs < expected * MARGIN)


def look_copied(columns: Sequence[Column], found: Grouping) -> bool:
    """Whether most equal rows hold rare values, or repeat a run of rows. People who answer a survey
    alike, and things that measure alike, share only common values."""
    order = np.argsort(found.positions)
    copies, originals = found.positions[order], found.firsts[found.of_rows][order]
    steps = np.diff(np.stack([copies, originals])[:, copies != originals])
    if 2 * (steps == 1).all(axis=0).sum() > steps.shape[1] > 1:
        return True
    some = slice(None, None, len(found) // SAMPLE_GROUPS + 1)
    rows, shares = len(columns[0]) - len(copies) + len(found), []
    for column in progress.track(columns):
        codes = column.codes[found.firsts[some]]
        others = column.counts[codes] - found.counts[some]
        # A small table cannot show how rare a name or a date is.
        unseen = min(1, rows / MIN_NAMES) if _has_large_domain(column) else 1
        shares.append(np.where(column.distinct_missing[codes], 1, (others + unseen) / rows))
    expected = np.median(np.sort(shares, axis=0)[:RAREST_VALUES].prod(axis=0)) * rows**2 / 2
    return bool(expected < (1 - LIKELY) * len(found))


def _has_large_domain(column: Column) -> bool:
    """Whether the column holds dates, long codes or full names, whose domain is very large."""
    is_long = matches(sample_of(column), r"\S \S|\d\S*\d\S*\d|@").sum() * 2 > len(sample_of(column))
    return bool(is_long) or column.meaning.type == "date" or column.meaning.role == "identifier"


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
