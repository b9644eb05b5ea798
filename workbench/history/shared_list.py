"""A persistent list, so that each of many revisions can hold all of its entries cheaply."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar, overload

T = TypeVar("T")

_BLOCK = 128


class SharedList(Sequence[T]):
    """An immutable list that shares its full blocks with its prefixes and its extensions."""

    __slots__ = ("_blocks", "_tail")

    def __init__(self, items: Iterable[T] = (), blocks: tuple[tuple[T, ...], ...] = ()) -> None:
        if isinstance(items, SharedList) and not blocks:
            blocks, items = items._blocks, items._tail
        rest = tuple(items)
        full = len(rest) - len(rest) % _BLOCK
        self._blocks: tuple[tuple[T, ...], ...] = blocks + tuple(
            rest[start : start + _BLOCK] for start in range(0, full, _BLOCK)
        )
        self._tail: tuple[T, ...] = rest[full:]

    def __len__(self) -> int:
        return len(self._blocks) * _BLOCK + len(self._tail)

    def __iter__(self) -> Iterator[T]:
        return itertools.chain(*self._blocks, self._tail)

    def extended(self, items: Iterable[T]) -> SharedList[T]:
        return SharedList((*self._tail, *items), self._blocks)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> SharedList[T]: ...
    def __getitem__(self, index: int | slice) -> T | SharedList[T]:
        places = range(len(self))[index]
        if isinstance(places, int):
            return self._block(places // _BLOCK)[places % _BLOCK]
        if places.start or places.step != 1:
            return SharedList(self[place] for place in places)
        full, rest = divmod(places.stop, _BLOCK)
        return SharedList(self._block(full)[:rest], self._blocks[:full])

    def _block(self, number: int) -> tuple[T, ...]:
        return self._blocks[number] if number < len(self._blocks) else self._tail


def shared_start(old: Sequence[object], new: Sequence[object]) -> int:
    """Return the length of the common prefix, comparing items by identity."""
    if old is new:
        return len(old)
    known, pairs = 0, zip(old, new, strict=False)
    if isinstance(old, SharedList) and isinstance(new, SharedList):
        blocks = shared_start(old._blocks, new._blocks)
        rests = (itertools.chain(*each._blocks[blocks:], each._tail) for each in (old, new))
        known, pairs = blocks * _BLOCK, zip(*rests, strict=False)
    differing = (n for n, (was, now) in enumerate(pairs, known) if was is not now)
    return next(differing, min(len(old), len(new)))
