"""Finding the rows that agree in some columns, by integer work on codes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.table.arrays import Ints
from workbench.table.column import Column
from workbench.table.keys import unified


@dataclass(frozen=True)
class Repeats:
    """The rows that equal some other row, in table order."""

    positions: Ints
    groups: Ints  # from 0, in order of first appearance

    @property
    def firsts(self) -> Ints:
        """The position of each group's first row."""
        return self.positions[np.unique(self.groups, return_index=True)[1]]

    @property
    def lasts(self) -> Ints:
        """The position of each group's last row."""
        last = np.zeros(self.groups.max(initial=-1) + 1, np.int64)
        np.maximum.at(last, self.groups, self.positions)
        return last

    @property
    def twins(self) -> Ints:
        """For each row, another of its group: the first, or for the first one the last."""
        first = self.firsts[self.groups]
        return np.where(self.positions == first, self.lasts[self.groups], first)

    def all_but_first(self) -> Ints:
        return np.compress(self.positions != self.firsts[self.groups], self.positions)

    def all_but_last(self) -> Ints:
        return np.compress(self.positions != self.lasts[self.groups], self.positions)


def renumbered(keys: Ints) -> Ints:
    """Number the distinct keys from 0, in order of first appearance."""
    return np.asarray(pa.array(keys).dictionary_encode().indices, np.int64)


def sorted_set(*parts: Ints) -> Ints:
    """Each number once. On whole numbers, `np.unique` hashes, which is many times slower than
    this and holds the interpreter's lock."""
    ordered = np.sort(np.concatenate([np.empty(0, np.int64), *parts]))
    return np.compress(np.diff(ordered, prepend=ordered[:1] - 1) != 0, ordered)


def ascending(keys: Ints) -> Ints:
    """The stable order of keys that are not negative. Sorting numbers is several times faster than
    `argsort`, so each key carries its place in its low bits where they fit."""
    place_bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + place_bits > 63:
        return np.argsort(keys, kind="stable")
    packed = keys.astype(np.int64)
    packed <<= place_bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << place_bits) - 1
    return packed


def sorted_by(first: Ints, second: Ints) -> Ints:
    """The stable order by two keys that are not negative."""
    first_bits, second_bits = (int(keys.max(initial=0)).bit_length() for keys in (first, second))
    if first_bits + second_bits + len(first).bit_length() <= 63:
        return ascending(first.astype(np.int64) << second_bits | second)
    order = ascending(second)
    progress.report()
    return order[ascending(first[order])]


def _narrowed(positions: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """The rows that share their key with another, and a number for each one's key."""
    if keys.max(initial=0) > 4 * len(keys):
        order = ascending(keys)
        progress.report()
        numbers = np.empty(len(keys), np.int64)
        numbers[order] = np.cumsum(np.diff(keys[order], prepend=0) > 0)
        keys = numbers
    shared = np.flatnonzero((np.bincount(keys) > 1).take(keys))
    return positions[shared], keys[shared].astype(np.int64)


def repeats_by(
    columns: Sequence[Column], positions: Ints, codes_at: Callable[[Column, Ints], Ints]
) -> Repeats:
    """Among `positions`, the rows whose codes in these columns all equal another row's."""
    keys: Ints = np.zeros(len(positions), np.int64)
    span = 1
    for column in columns:
        if not len(positions):
            break
        progress.report()
        codes = codes_at(column, positions)
        kinds = int(codes.max()) + 1
        keys, span = (
            keys.astype(np.int64, copy=False) * kinds + codes if span > 1 else codes,
            span * kinds,
        )
        # While there are few kinds of row, hardly any would be found alone.
        if span >= min(16 * len(positions), 2**31) or len(column.counts) * 2 > len(positions):
            positions, keys = _narrowed(positions, keys)
            span = int(keys.max(initial=0)) + 1
    positions, keys = _narrowed(positions, keys)
    return Repeats(positions, renumbered(keys))


def repeats(columns: Sequence[Column], positions: Ints) -> Repeats:
    """Among `positions`, the rows whose cells in these columns all equal another row's."""
    columns = [unified(column) for column in columns]
    if any(len(column.counts) == len(column) for column in columns):
        return Repeats(positions[:0], positions[:0])
    # The most varied column goes first, which leaves few rows for the others to tell apart.
    ordered = sorted(columns, key=lambda column: -len(column.counts))
    return repeats_by(ordered, positions, lambda column, rows: column.codes[rows])


def rows_with_full_key(columns: Sequence[Column]) -> Ints:
    """A blank key matches nothing, so only these rows can share one."""
    return np.flatnonzero(~np.logical_or.reduce([column.missing for column in columns]))
