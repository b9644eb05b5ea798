"""Limits on the columns that a search for relations between columns looks at."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")

# Up to this many columns are each compared with all. Related columns tend to stand together,
# so in a wider table each is compared with those within reach on either side.
MAX_COLUMNS = 120
REACH = 20


def within_reach(place: int, count: int) -> slice:
    if count <= MAX_COLUMNS:
        return slice(0, count)
    return slice(max(0, place - REACH), min(count, place + REACH + 1))


def nearest(items: Sequence[T], place: int, most: int) -> list[T]:
    """Return up to `most` of the other items from around this place, in order."""
    first = max(0, min(place - most // 2, len(items) - most - 1))
    return [*items[first:place], *items[place + 1 : first + most + 1]]
