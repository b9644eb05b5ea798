"""Putting rows in groups, by integer work on codes.

The ways to make a grouping differ in what they take for the same:

- `Grouping.by`: every row, by its values in some columns. Gaps form groups too.
- `repeats`: only the rows whose cells equal another row's.
- `categories.categories_of`: one column's values, under names that a step can store.
- `categories.labels_of`: one column's values, whatever their spaces, letter case or format.
- `prepare.targets.classes_of`: the classes that a model is to predict.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.table.arrays import Array, Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.keys import by_value, with_equal_merged

T = TypeVar("T")

NO_GROUP = -1


class Grouping:
    """Rows in groups that are numbered from 0. Its length is the number of groups."""

    def __init__(self, groups: Ints, count: int, positions: Ints | None = None) -> None:
        self._groups, self._count, self._positions = groups, count, positions

    @staticmethod
    def of(keys: Ints, positions: Ints | None = None) -> Grouping:
        """Group the rows with equal keys, and number the groups in order of first appearance."""
        groups = renumbered(keys)
        return Grouping(groups, int(groups.max(initial=-1)) + 1, positions)

    @staticmethod
    def by(columns: Sequence[Column], length: int) -> Grouping:
        """Group the rows with equal values. With no columns, all rows are one group."""
        keys: Ints = np.zeros(length, np.int64)
        columns = list(map(by_value, progress.track(columns)))
        if any(len(column.counts) > 0.9 * length for column in columns):
            # Few rows can have a twin, so hashing all of them would be a waste.
            return Grouping.of(repeats(columns, np.arange(length)).originals(length))
        for column in progress.track(columns):
            if int(keys.max(initial=0)) * len(column.counts) >= 2**62:
                keys = renumbered(keys)
            keys = keys * len(column.counts) + column.codes
        return Grouping.of(keys)

    def __len__(self) -> int:
        return self._count

    @property
    def positions(self) -> Ints:
        """The table's rows that take part: all, unless some were chosen."""
        return np.arange(len(self.of_rows)) if self._positions is None else self._positions

    @property
    def of_rows(self) -> Ints:
        """The group of each row that takes part. The methods' `rows` index this array."""
        return self._groups

    @cached_property
    def counts(self) -> Ints:
        """The number of rows in each group."""
        return self.counts_among(slice(None))

    def counts_among(self, rows: Ints | Mask | slice) -> Ints:
        return np.bincount(self.of_rows[rows] + 1, minlength=len(self) + 1)[1:]

    def first_among(self, rows: Ints) -> Ints:
        """Return the row of each group that is listed first in `rows`, or -1."""
        # The spare last place takes the rows of no group.
        places = np.full(len(self) + 1, len(rows))
        np.minimum.at(places, self.of_rows[rows], np.arange(len(rows)))
        return np.asarray(np.append(rows, [-1])[places[:-1]])

    @cached_property
    def firsts(self) -> Ints:
        """The position of each group's first row."""
        return self.positions[self.first_among(np.arange(len(self.of_rows)))]

    @property
    def lasts(self) -> Ints:
        """The position of each group's last row."""
        return self.positions[self.first_among(np.arange(len(self.of_rows))[::-1])]

    @property
    def twins(self) -> Ints:
        """For each row, another of its group: the first, or for the first one the last."""
        first = self.firsts[self.of_rows]
        return np.where(self.positions == first, self.lasts[self.of_rows], first)

    def originals(self, length: int) -> Ints:
        """For each of a table's rows, return the first of its group, or itself if it is in none."""
        found = np.arange(length)
        found[self.positions] = self.firsts[self.of_rows]
        return found

    def all_but_first(self) -> Ints:
        return np.compress(self.positions != self.firsts[self.of_rows], self.positions)

    def all_but_last(self) -> Ints:
        return np.compress(self.positions != self.lasts[self.of_rows], self.positions)

    @cached_property
    def chance(self) -> float:
        """The probability that two random grouped rows are in the same group."""
        return float(np.square(self.counts / max(1, self.counts.sum())).sum())


class ColumnGrouping(Grouping):
    """A grouping by one column, which is held per distinct value and has a name for each group.
    Gaps are in NO_GROUP."""

    def __init__(
        self, column: Column, text: Array, of_distinct: Ints, usual: Ints, counts: Ints
    ) -> None:
        """`usual` is the distinct value that stands for each group, and `text` spells each
        distinct value."""
        super().__init__(of_distinct, len(usual))
        self.column, self._text = column, text
        self.of_distinct, self.usual, self.counts = of_distinct, usual, counts

    @property
    def of_rows(self) -> Ints:
        return self.of_distinct.take(self.column.codes)

    def at(self, positions: Ints) -> Ints:
        """Return the groups of some rows, without working out those of the others."""
        return self.of_distinct.take(self.column.codes.take(positions))

    def text(self, groups: Ints | slice = slice(None)) -> Array:
        """Return the names of some groups, or of all."""
        return self._text.take(self.usual[groups])

    @property
    def names(self) -> list[str]:
        return list(self.text().to_pylist())

    def commonest(self, most: int, fewest_rows: int = 1) -> ColumnGrouping:
        """Keep only the largest groups, in their order. Of equally large ones, the earlier stay."""
        kept = np.sort(np.argsort(-self.counts, kind="stable")[:most])
        kept = kept[self.counts[kept] >= fewest_rows]
        of_distinct = places_in(kept, len(self) + 1)[self.of_distinct]
        return ColumnGrouping(
            self.column, self._text, of_distinct, self.usual[kept], self.counts[kept]
        )


def places_in(order: Ints, length: int) -> Ints:
    """Give each number below `length` its index in `order`, or NO_GROUP."""
    places = np.full(length, NO_GROUP)
    places[order] = np.arange(len(order))
    return places


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """Concatenate `arange(start, start + size)` for each start and size."""
    # A running sum of steps is quicker than `np.repeat`, which also holds the interpreter's lock.
    filled = np.flatnonzero(sizes)
    starts, sizes = starts[filled], sizes[filled]
    steps = np.ones(sizes.sum(), np.int64)
    steps[:1] = starts[:1]
    steps[np.cumsum(sizes[:-1])] = starts[1:] - (starts + sizes - 1)[:-1]
    return np.cumsum(steps, out=steps)


def places_within(sizes: Ints) -> Ints:
    """Number the members of consecutive groups of these sizes, from 0 in each."""
    return ranges(np.zeros_like(sizes), sizes)


def totals(groups: Ints, amounts: Ints | Mask, length: int) -> Ints:
    """Sum the whole amounts of each group."""
    return np.bincount(groups, amounts, length).astype(np.int64)


def commonest(groups: Ints, counts: Ints | Floats) -> Ints:
    """Return the index of each group's member with the highest count, the first on a tie."""
    most = np.zeros(groups.max(initial=-1) + 1, counts.dtype)
    np.maximum.at(most, groups, counts)
    tops = np.flatnonzero(counts == most[groups])[::-1]
    best = np.zeros(len(most), np.int64)
    best[groups[tops]] = tops
    return best


def renumbered(keys: Ints) -> Ints:
    """Number the distinct keys from 0, in order of first appearance."""
    span = int(keys.max(initial=0)) + 1 if keys.dtype.kind == "i" else 0
    if len(keys) / 10 < span < 4 * len(keys) and keys.min() >= 0:
        # For many keys, a table with a place for each is twice as fast as hashing.
        firsts, places = np.full(span, len(keys)), np.arange(len(keys))
        np.minimum.at(firsts, keys, places)
        firsts = firsts.take(keys)
        return np.asarray(np.cumsum(firsts == places).take(firsts) - 1)
    return np.asarray(pa.array(keys).dictionary_encode().indices, np.int64)


def sorted_set(*parts: Ints) -> Ints:
    """Return the sorted distinct integers. `np.unique` hashes them, which is many times slower than
    this and holds the interpreter's lock."""
    ordered = np.concatenate([np.empty(0, np.int64), *parts])
    ordered.sort()
    return distinct_of_sorted(ordered)


def distinct_of_sorted(ordered: Ints) -> Ints:
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return np.compress(is_first, ordered)


def ascending(keys: Ints) -> Ints:
    """Return the stable argsort of non-negative keys. Sorting is several times faster than
    `np.argsort`, so each key carries its place in its low bits where they fit."""
    place_bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + place_bits > 63:
        return np.argsort(keys, kind="stable")
    packed = keys.astype(np.int64)
    packed <<= place_bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << place_bits) - 1
    return packed


def distinct_pairs(first: Ints, second: Ints) -> tuple[tuple[Ints, Ints], Ints]:
    """Return the sorted distinct pairs of non-negative keys, and each given pair's place there."""
    order = sorted_by(first, second)
    first, second = first[order], second[order]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (first[1:] != first[:-1]) | (second[1:] != second[:-1])
    places = np.empty(len(order), np.int64)
    places[order] = np.cumsum(is_new) - 1
    return (np.compress(is_new, first), np.compress(is_new, second)), places


def sorted_by(first: Ints, second: Ints) -> Ints:
    """Return the stable argsort by two non-negative keys."""
    first_bits, second_bits = (int(keys.max(initial=0)).bit_length() for keys in (first, second))
    if first_bits + second_bits + len(first).bit_length() <= 63:
        return ascending(first.astype(np.int64) << second_bits | second)
    order = ascending(second)
    progress.report()
    return order[ascending(first[order])]


def ranks_within(groups: Ints, scores: Floats) -> Ints:
    """Rank each group's members from 0, by descending scores that lie between 0 and 1."""
    order = sorted_by(groups, ((1 - scores.clip(0, 1)) * 2**16).astype(np.int64))
    sizes, ranks = np.bincount(groups), np.empty(len(groups), np.int64)
    ranks[order] = places_within(sizes)
    return ranks


def _narrowed(positions: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """Keep the rows that share their key with another, and renumber their keys."""
    if keys.max(initial=0) > 4 * len(keys):
        order = ascending(keys)
        progress.report()
        numbers = np.empty(len(keys), np.int64)
        numbers[order] = np.cumsum(np.diff(keys[order], prepend=0) > 0)
        keys = numbers
    shared = np.flatnonzero((np.bincount(keys) > 1).take(keys))
    return positions[shared], keys[shared].astype(np.int64)


def repeats_by(
    columns: Sequence[T], positions: Ints, codes_at: Callable[[T, Ints], Ints]
) -> Grouping:
    """Group the rows among `positions` whose codes in these columns all equal another row's."""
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
        if span >= min(16 * len(positions), 2**31) or kinds * 2 > len(positions):
            positions, keys = _narrowed(positions, keys)
            span = int(keys.max(initial=0)) + 1
    positions, keys = _narrowed(positions, keys)
    return Grouping.of(keys, positions)


def repeats(columns: Sequence[Column], positions: Ints) -> Grouping:
    """Group the rows among `positions` whose cells in these columns all equal another row's."""
    columns = [with_equal_merged(column) for column in columns]
    if any(len(column.counts) == len(column) for column in columns):
        return Grouping.of(positions[:0], positions[:0])
    # The most varied column goes first, which leaves few rows for the others to tell apart.
    ordered = sorted(columns, key=lambda column: -len(column.counts))
    return repeats_by(ordered, positions, lambda column, rows: column.codes[rows])


def rows_with_full_key(columns: Sequence[Column]) -> Ints:
    """Return the rows with no gap in these columns, since a blank key matches nothing."""
    return np.flatnonzero(~np.logical_or.reduce([column.missing for column in columns]))
