"""Limits on the columns and rows that a search for relations between columns looks at."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np

from workbench.table.arrays import Ints

T = TypeVar("T")

# Up to this many columns are each compared with all. Related columns tend to stand together,
# so in a wider table each is compared with those within reach on either side.
MOST_COLUMNS = 120
REACH = 20


def within_reach(place: int, count: int) -> slice:
    if count <= MOST_COLUMNS:
        return slice(0, count)
    return slice(max(0, place - REACH), min(count, place + REACH + 1))


def nearest(items: Sequence[T], place: int, most: int) -> list[T]:
    """Return up to `most` of the other items from around this place, in order."""
    first = max(0, min(place - most // 2, len(items) - most - 1))
    return [*items[first:place], *items[place + 1 : first + most + 1]]


@lru_cache(maxsize=32)
def sample_rows(count: int, most: int) -> Ints:
    """Return a seeded sample of positions, in random order. It is shared, and so read-only."""
    rows = np.random.default_rng(0).choice(count, min(count, most), replace=False)
    rows.flags.writeable = False
    return rows
