"""Choosing the pairs of rows worth comparing, in time that grows with the rows, not the pairs.

Each pass sorts the rows by one field and then by another, and pairs each row with its next few
neighbours. Two entries of a record meet if any one pass has the fields that they got right.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from workbench import progress
from workbench.analysis.matching.fields import Field
from workbench.table.arrays import Ints

LEADING_FIELDS = 8
WIDEST_WINDOW = 12
# How many pairs are glanced at, and how many of those are compared in full.
GLANCED = 3_000_000
COMPARED = 300_000
BATCH = 200_000


def candidate_pairs(fields: Sequence[Field], rows: Ints) -> tuple[Ints, Ints]:
    """Positions from `rows`, the earlier one first. `fields` come most telling first."""
    size = len(fields[0].codes)
    leading = fields[:LEADING_FIELDS]
    # A big table gets one second field per pass, and a small one several.
    seconds = int(np.clip(GLANCED // (len(rows) * len(leading) * 2), 1, 3))
    passes = list(_passes(leading, seconds))
    window = int(np.clip(GLANCED // (len(rows) * len(passes)), 2, WIDEST_WINDOW))
    glance = _Glance(fields)
    most = max(COMPARED, len(rows) // 2)
    keys, promise = np.empty(0, np.int64), np.empty(0, np.float32)
    floor = -1.0
    for first, second, must_share in progress.track(passes):
        left, right = _neighbours(first, second, must_share, rows, window)
        seen = glance.promise(left, right)
        left, right, seen = left[seen > floor], right[seen > floor], seen[seen > floor]
        keys = np.append(keys, np.minimum(left, right) * size + np.maximum(left, right))
        promise = np.append(promise, seen)
        if len(keys) > 2 * most:
            keys, promise = _best(keys, promise, most)
            floor = promise.min() if len(keys) == most else floor
    return np.divmod(_best(keys, promise, most)[0], size)


def _passes(fields: Sequence[Field], seconds: int) -> Iterator[tuple[Ints, Ints, bool]]:
    """What to sort by first and second, and whether neighbours must share the first."""
    wordy = [field for field in fields if field.nature == "words" and field.is_name][: seconds + 1]
    for index, field in enumerate(fields):
        others = [*fields[index + 1 :], *fields[:index]] or [field]
        # Fields of like variety often go together, so the second ones are spread out.
        for other in others[:: -(-len(others) // seconds)]:
            yield field.codes, other.codes, field not in wordy and len(fields) > 2
        if field in wordy:
            for rank in range(min(seconds, 2)):
                yield np.append(field.words.rarest(rank), -1)[field.codes], others[0].codes, True


def _neighbours(
    first: Ints, second: Ints, must_share: bool, rows: Ints, window: int
) -> tuple[Ints, Ints]:
    rows = rows[first[rows] >= 0]
    order = rows[np.argsort((first[rows].astype(np.int64) << 32) + second[rows])]
    left = np.concatenate([order[:-step] for step in range(1, window + 1)])
    right = np.concatenate([order[step:] for step in range(1, window + 1)])
    kept = first[left] == first[right] if must_share else slice(None)
    return left[kept], right[kept]


def _best(keys: Ints, promise: np.ndarray, most: int) -> tuple[Ints, np.ndarray]:
    keys, once = np.unique(keys, return_index=True)
    promise = promise[once]
    kept = np.sort(np.argpartition(-promise, most)[:most]) if len(keys) > most else slice(None)
    return keys[kept], promise[kept]


class _Glance:
    """Sums up exact agreement, which needs no text."""

    def __init__(self, fields: Sequence[Field]) -> None:
        # A row's codes lie together, so that fetching a row is one trip to memory.
        self._codes = np.stack([field.codes for field in fields], axis=1)
        self._weights = np.array([field.information for field in fields], np.float32)

    def promise(self, left: Ints, right: Ints) -> np.ndarray:
        promise = np.empty(len(left), np.float32)
        for start in range(0, len(left), BATCH):
            batch = slice(start, start + BATCH)
            ours, theirs = (self._codes.take(side[batch], axis=0) for side in (left, right))
            promise[batch] = np.einsum("ij,j", (ours == theirs) & (ours >= 0), self._weights)
        return promise
