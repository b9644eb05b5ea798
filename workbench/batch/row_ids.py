"""Resolving collisions among the ids of rows that a step makes in different partitions.

The ids are hashes, so among millions a few are the same.
"""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from workbench.table.arrays import Ints
from workbench.table.row_ids import KEYS_PER_STEP

_IDS_AT_ONCE = 2_000_000


def resolve_collisions(files: Sequence[Path], step_id: int) -> dict[int, Ints]:
    """Find free ids for the rows whose ids an earlier part already has.

    `files` hold the parts' ids, of either sign. Each part with collisions gets an array of two
    rows: the positions, and their new ids.
    """
    count = sum(len(np.load(file, "r")) for file in files)
    first, ranges = step_id * KEYS_PER_STEP + 1, count // _IDS_AT_ONCE + 1
    bounds = [first + (KEYS_PER_STEP - 1) * n // ranges for n in range(ranges + 1)]
    found = []
    for low, high in pairwise(bounds):
        parts, places, ids = np.hstack([_between(*each, low, high) for each in enumerate(files)])
        free = ids.copy()
        while len(later := np.delete(np.arange(len(ids)), np.unique(free, return_index=True)[1])):
            free[later] = low + (free[later] - low + 1) % (high - low)
        found.append(np.stack([parts, places, free])[:, free != ids])
    moved = np.hstack(found)
    return {part: moved[1:, moved[0] == part] for part in np.unique(moved[0]).tolist()}


def _between(part: int, file: Path, low: int, high: int) -> Ints:
    ids = np.abs(np.load(file))
    places = np.flatnonzero((ids >= low) & (ids < high))
    return np.stack([np.full(len(places), part), places, ids[places]])
