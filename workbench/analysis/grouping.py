"""Finding the rows that agree in some columns, by integer work on codes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.table.arrays import Ints
from workbench.table.column import Column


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


def narrowed(positions: Ints, groups: Ints, codes: Ints) -> tuple[Ints, Ints]:
    """Split the groups by one more column's codes, and drop the rows that are left alone."""
    groups = renumbered(groups * (int(codes.max()) + 1) + codes) if groups.any() else codes
    shared = np.bincount(groups)[groups] > 1
    return positions[shared], groups[shared].astype(np.int64)


def repeats(columns: Sequence[Column], positions: Ints) -> Repeats:
    """Among `positions`, the rows whose cells in these columns all equal another row's."""
    groups: Ints = np.zeros(len(positions), np.int64)
    # The most varied column goes first, which leaves few rows for the others to tell apart.
    for column in sorted(columns, key=lambda column: -len(column.counts)):
        progress.report()
        positions, groups = narrowed(positions, groups, column.codes[positions])
    return Repeats(positions, renumbered(groups))


def rows_with_full_key(columns: Sequence[Column]) -> Ints:
    """A blank key matches nothing, so only these rows can share one."""
    return np.flatnonzero(~np.logical_or.reduce([column.missing for column in columns]))
