"""Whether equal rows are what coincidence would give in this table."""

from collections.abc import Sequence

import numpy as np

from workbench import progress
from workbench.table.arrays import Ints
from workbench.table.column import Column

# A count up to this many times the expected one is put down to chance.
MARGIN = 4


def are_coincidence(columns: Sequence[Column], pairs: int) -> bool:
    """Far more equal pairs than expected are copies. Far fewer mean that the columns form a key,
    as a name and a day do in a register, so these are copies too."""
    if len(columns) == 1:
        (column,) = columns
        return column.meaning.type != "text" or len(column.counts) < 0.75 * len(column)
    expected = expected_equal_pairs(columns)
    return bool(expected / 2 - 2 * expected**0.5 < pairs < expected * MARGIN)


def pairs_within(sizes: Ints) -> int:
    return int((sizes.astype(np.int64) * (sizes - 1)).sum()) // 2


def expected_equal_pairs(columns: Sequence[Column]) -> float:
    """Coincidence that gives equal rows also gives rows that differ in just one column; copying
    does not. So those near misses are counted, which assumes little about how columns relate."""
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
            # Like things measure alike, so a tie is about as common as a miss by one step.
            _, low, high = np.intersect1d(distinct + factor, distinct, True, return_indices=True)
            expected = max(expected, float(sizes[low] @ sizes[high]) / 2)
    return expected


def _ranks(column: Column) -> Ints:
    if not column.meaning.is_quantity:
        return column.codes.astype(np.int64)
    order = column.cells.derived(
        ("ranks", column.meaning), lambda: np.argsort(np.argsort(column.distinct_numbers))
    )
    return order[column.codes]
