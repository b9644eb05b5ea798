"""The search for each record's nearest neighbours in another table.

A record meets those that share its rarest tokens, and its neighbours in a few sort orders.
Sketches then tell which of those are worth comparing exactly.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain, combinations
from typing import NamedTuple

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
# The weightiest names are each sorted by last, after all other fields.
_RETYPED_NAMES = 2
# The fields that must be equal are hashed to so many bits, which leaves room for a quick sort.
_MIXER, _GROUP_BITS = np.uint64(0x9E3779B97F4A7C15), 22


class _SortKey(NamedTuple):
    """Neighbours are equal in some fields, and their codes in the last are this near."""

    equal: Sequence[UnpackedField]
    last: UnpackedField
    near: int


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

    def _sort_keys(self, fields: Sequence[UnpackedField]) -> list[_SortKey]:
        """A slip late in a name leaves it near in the alphabet. Two common values, such as a
        surname and a town, are rare together. And two records may differ only in a name."""
        common = [f for f in fields if np.exp(-f.information) * self._size > self._reach / 4]
        names = [field for field in fields if field.is_name and field not in common]
        short = [*zip(names[:_PAIRED_FIELDS]), *combinations(common[:_PAIRED_FIELDS], 2)]
        keys = [_SortKey(key[:-1], key[-1], NEAR_CODES) for key in short]
        for last in [field for field in fields if field.is_name][:_RETYPED_NAMES]:
            if others := [field for field in fields if field is not last]:
                keys.append(_SortKey(others, last, len(last)))
        return keys

    def _neighbours_by(self, key: _SortKey) -> Ints:
        """Return, for each record of the first table, the one of the second that comes before it
        and the one after. It is -1 where that is not near."""
        groups = np.zeros(self._size, np.uint64)
        for field in key.equal:
            groups = (groups ^ groups >> 32 ^ (field.codes + 1).astype(np.uint64)) * _MIXER
        keys = (groups >> 64 - _GROUP_BITS).view(np.int64) * (len(key.last) + key.near + 1)
        keys += key.last.codes
        order = np.flatnonzero(key.last.codes >= 0)
        order = order[ascending(keys[order])]
        places = np.flatnonzero(order < self._split)
        ours, theirs = order[places], np.compress(order >= self._split, order)
        found = np.full((2, self._split), -1)
        for step, own in enumerate(found if len(theirs) else ()):
            others = theirs.take(places - np.arange(len(places)) + step - 1, mode="clip")
            own[ours] = np.where(np.abs(keys[ours] - keys[others]) <= key.near, others, -1)
        return found
