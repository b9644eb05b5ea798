"""Seeded samples, for work that does not need every row."""

from functools import lru_cache

import numpy as np

from workbench.table.arrays import Ints


def at_most(positions: Ints, most: int, seed: int = 0) -> Ints:
    """Return all the positions, or a random `most` of them, in their original order."""
    if len(positions) <= most:
        return positions
    return positions[np.sort(np.random.default_rng(seed).choice(len(positions), most, False))]


@lru_cache(maxsize=32)
def sample_rows(count: int, most: int) -> Ints:
    """Return a seeded sample of positions, in random order. It is shared, and so read-only."""
    rows = np.random.default_rng(0).choice(count, min(count, most), replace=False)
    rows.flags.writeable = False
    return rows
