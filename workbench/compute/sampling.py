"""Seeded samples, for work that does not need every row."""

from bisect import bisect_left
from functools import lru_cache

import numpy as np

from workbench.table.arrays import Ints


def at_most(positions: Ints, most: int, seed: int = 0) -> Ints:
    """Return all the positions, or a random `most` of them, in their original order."""
    if len(positions) <= most:
        return positions
    return positions[np.sort(np.random.default_rng(seed).choice(len(positions), most, False))]


def count_interval(hits: int, drawn: int, total: int, level: float) -> tuple[int, int]:
    """Bound how many of `total` items are hits, given a sample drawn without replacement.

    It inverts the hypergeometric test, so it covers at least at `level` however small the counts.
    """
    from scipy.stats import hypergeom

    tail, counts = (1 - level) / 2, range(hits, total - drawn + hits + 1)
    if not drawn:
        return 0, total
    low = bisect_left(counts, True, key=lambda k: hypergeom.sf(hits - 1, total, k, drawn) > tail)
    high = bisect_left(counts, True, key=lambda k: hypergeom.cdf(hits, total, k, drawn) <= tail)
    return counts[low], counts[high - 1]


@lru_cache(maxsize=32)
def sample_rows(count: int, most: int) -> Ints:
    """Return a seeded sample of positions, in random order. It is shared, and so read-only."""
    rows = np.random.default_rng(0).choice(count, min(count, most), replace=False)
    rows.flags.writeable = False
    return rows
