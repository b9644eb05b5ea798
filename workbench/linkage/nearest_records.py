"""The search for each record's nearest neighbours in another table.

A record meets those that share its rarest tokens, and its neighbours in a few sort orders.
Sketches then tell which of those are worth comparing exactly.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain, combinations

import numpy as np

from workbench.compute.chunking import batches
from workbench.compute.grouping import ascending, distinct_of_sorted, ranks_within
from workbench.compute.threads import map_columns
from workbench.linkage.blocking import NEAR_CODES
from workbench.linkage.inverted_index import InvertedIndex
from workbench.linkage.match_fields import UnpackedField
from workbench.linkage.sketches import SKETCH_ERROR, Sketches
from workbench.table.arrays import Floats, Ints

_PAIRS_AT_ONCE = 200_000
# The weightiest fields with common values are sorted by in twos.
_PAIRED_FIELDS = 5


class PairSearch:
    """Records from `split` on are the second table's."""

    def __init__(self, fields: Sequence[UnpackedField], weights: Floats, split: int) -> None:
        self._split, self._size = split, len(fields[0].codes)
        self.index = InvertedIndex(fields, split)
        self._reach = self.index.reach
        keys = self._sort_keys([fields[at] for at in np.argsort(-weights)])
        self._neighbours = map_columns(self._neighbours_by, self._size, keys)

    def nearest(self, sketches: Sketches, count: int) -> Ints:
        """Return sorted pairs, which give each record of either table its `count` best."""
        left, right, scores = self._scored(sketches, lambda *_: slice(None))
        is_near = np.minimum(ranks_within(left, scores), ranks_within(right, scores)) < count
        return np.compress(is_near, [left, right], axis=1)

    def outstanding(self, sketches: Sketches, count: int, floor: float) -> Ints:
        """Return sorted pairs, which give each record of the first table its best, and up to
        `count` that seem more similar than the `floor`."""

        def chosen(left: Ints, scores: Floats) -> Ints:
            best = np.zeros(left.max(initial=0) + 1, np.float32)
            np.maximum.at(best, left, scores)
            at = np.flatnonzero(scores >= (best - SKETCH_ERROR).clip(max=floor).take(left))
            ranks = ranks_within(left[at], scores[at])
            return np.compress(ranks < np.where(scores[at] >= floor, count, 2), at)

        return np.array(self._scored(sketches, chosen)[:2])

    def _scored(
        self, sketches: Sketches, choose: Callable[[Ints, Floats], Ints | slice]
    ) -> list[np.ndarray]:
        """Return the left and right records and the scores of the pairs that are chosen."""

        def scored(batch: slice) -> tuple[Ints, Ints, Floats]:
            left, right = self._met(batch)
            scores = sketches.similarities(left + batch.start, right).clip(min=0)
            kept = choose(left, scores)
            return left[kept] + batch.start, right[kept], scores[kept]

        parts = batches(self._split, _PAIRS_AT_ONCE // self._reach + 1)
        return list(map(np.concatenate, zip(*map_columns(scored, self._size, parts), strict=True)))

    def _met(self, batch: slice) -> tuple[Ints, Ints]:
        """Return the sorted pairs that these records, counted from 0, are in."""
        records, sizes, others = self.index.followed(batch)
        bits = self._size.bit_length()
        kind = np.uint32 if batch.stop - batch.start << bits < 2**32 else np.int64
        keys = [np.repeat((records << bits).astype(kind), sizes) | others.astype(kind)]
        for others in chain(*self._neighbours):
            found = np.flatnonzero(others[batch] >= 0)
            keys.append((found << bits | others[batch][found]).astype(kind))
        pairs = np.concatenate(keys)
        pairs.sort()
        pairs = distinct_of_sorted(pairs).astype(np.int64)
        return pairs >> bits, pairs & (1 << bits) - 1

    def _sort_keys(self, fields: Sequence[UnpackedField]) -> list[tuple[UnpackedField, ...]]:
        """A slip late in a name leaves it near in the alphabet. Two common values, such as a
        surname and a town, are rare together."""
        common = [f for f in fields if np.exp(-f.information) * self._size > self._reach / 4]
        names = [field for field in fields if field.is_name and field not in common]
        return [*zip(names[:_PAIRED_FIELDS]), *combinations(common[:_PAIRED_FIELDS], 2)]

    def _neighbours_by(self, fields: Sequence[UnpackedField]) -> Ints:
        """Return, for each record of the first table, the one of the second that comes before it
        and the one after. It is -1 where that is not near."""
        codes = np.array([field.codes for field in fields], np.int64)
        keys = codes[0] if len(fields) == 1 else codes[0] * len(fields[1]) + codes[1]
        order = np.flatnonzero(codes.min(axis=0) >= 0)
        order = order[ascending(keys[order])]
        places = np.flatnonzero(order < self._split)
        ours, theirs = order[places], np.compress(order >= self._split, order)
        found = np.full((2, self._split), -1)
        for step, own in enumerate(found if len(theirs) else ()):
            others = theirs.take(places - np.arange(len(places)) + step - 1, mode="clip")
            own[ours] = np.where(np.abs(keys[ours] - keys[others]) <= NEAR_CODES, others, -1)
        return found
