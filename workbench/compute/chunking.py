"""Batching of long array work, so that it can be cancelled and its temporaries stay small."""

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.grouping import ascending
from workbench.compute.threads import map_columns
from workbench.table.arrays import Array, Ints, rough_order

TEXTS_AT_ONCE = 30_000
BYTES_AT_ONCE = 500_000


def batches(count: int, size: int) -> Iterator[slice]:
    """Yield slices of this size. There is at least one, so there are always results to join."""
    for start in range(0, max(1, count), size):
        progress.report()
        yield slice(start, start + size)


def even_batches(count: int, most: int) -> Iterator[slice]:
    """Yield slices of one size, and if there are several, as many for each core."""
    cores = pa.cpu_count() if count > most else 1
    parts = cores * max(1, ceil(count / (cores * most)))
    return batches(count, max(1, ceil(count / parts)))


def text_batches(text: Array) -> Iterator[slice]:
    """Yield slices of the text, which are smaller where its values are long."""
    affordable = BYTES_AT_ONCE * len(text) // max(1, text.nbytes)
    return batches(len(text), min(TEXTS_AT_ONCE, affordable + 1))


def map_in_batches(rewrite: Callable[[Array], Array], text: Array) -> Array:
    return pa.concat_arrays([rewrite(text[batch]) for batch in text_batches(text)])


def as_strings(text: Array) -> list[str]:
    """Convert to Python strings in batches, so that the GIL is released in between."""
    strings = []
    for batch in text_batches(text):
        strings += text[batch].to_pylist()
    return strings


def alphabetical_ranks(text: Array) -> Ints:
    """Return dense ranks from 0. Sorting one stretch of the alphabet at a time stays in the
    processor's cache, which is faster than one sort of everything."""
    dividers = text.take(np.arange(TEXTS_AT_ONCE, len(text), TEXTS_AT_ONCE // 16)).sort()[::16]
    stretch = np.zeros(len(text), np.int32)
    if len(dividers):
        pieces = (text[batch] for batch in batches(len(text), TEXTS_AT_ONCE))
        found = map_columns(partial(pc.search_sorted, dividers), len(text), pieces)
        stretch[:] = np.concatenate(found)

    def ranked(places: Ints) -> Ints:
        progress.report()
        # Arrow ranks text twice as fast if it is nearly in order.
        order, found = ascending(rough_order(some := text.take(places))), np.empty_like(places)
        found[order] = pc.rank(some.take(order), tiebreaker="dense")
        return found

    ranks, used = np.empty(len(text), np.int32), 0
    stretches = np.split(ascending(stretch), np.cumsum(np.bincount(stretch))[:-1])
    for places, own in zip(stretches, map_columns(ranked, len(text), stretches), strict=True):
        ranks[places] = own + (used - 1)
        used += int(own.max(initial=0))
    return ranks
