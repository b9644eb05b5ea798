"""Seeded samples, for work that does not need every row."""

import numpy as np

from workbench.table.arrays import Ints


def at_most(positions: Ints, most: int, seed: int = 0) -> Ints:
    """Return all the positions, or a random `most` of them, in their original order."""
    if len(positions) <= most:
        return positions
    return positions[np.sort(np.random.default_rng(seed).choice(len(positions), most, False))]
