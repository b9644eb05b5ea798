"""Gaps among rows that follow one another: what comes before and after each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from workbench.compute.categories import distinct_keys
from workbench.compute.matrices import distinct_amounts, has_amounts
from workbench.compute.sorting import sort_order
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.dates import NOMINAL_YEARS


@dataclass(frozen=True, eq=False)
class Sequence:
    """Rows in order, one group after another. The arrays run along `positions`."""

    positions: Ints
    groups: Ints
    # How far along each row lies: its number or date, or else its count.
    along: Floats

    @classmethod
    def of(cls, taken: Mask, order_by: Column | None, by: Column | None) -> Sequence:
        """A row with no place in the order, or with no group, is left out."""
        positions: Ints = np.arange(len(taken))
        amounts = None
        if order_by is not None:
            order_by.require_century(for_order_only=True)
            positions, taken = sort_order(order_by), taken & ~order_by.missing
            if order_by.meaning.type == "date" and order_by.date_parts.no_century.any():
                order_by = order_by.with_meaning(years=NOMINAL_YEARS)
            if has_amounts(order_by):
                amounts = distinct_amounts(order_by)[order_by.codes]
                taken = taken & ~np.isnan(amounts)
        positions = positions[taken[positions]]
        groups = np.zeros(len(positions), np.int64)
        if by is not None:
            keys = pc.dictionary_encode(distinct_keys(by)).indices.fill_null(-1).to_numpy()
            groups = keys[by.codes[positions]]
            order = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
            positions, groups = positions[order], groups[order]
        along = np.arange(len(positions), dtype=float) if amounts is None else amounts[positions]
        return cls(positions, groups, along)

    def carried(self, known: Mask, wanted: Mask, longest: int | None) -> tuple[Ints, Ints]:
        """The wanted rows that can be filled, and the row that each one copies."""
        gaps, before, _ = self._around(known, wanted, longest)
        return self.positions[gaps], self.positions[before]

    def interpolated(
        self, numbers: Floats, wanted: Mask, longest: int | None
    ) -> tuple[Ints, Floats]:
        """The wanted rows that lie between two numbers, and their place on the line."""
        gaps, before, after = self._around(np.isfinite(numbers), wanted, longest)
        gaps, before, after = (part[after >= 0] for part in (gaps, before, after))
        start, stop, here = (self.along[part] / 2 for part in (before, after, gaps))
        share = np.divide(here - start, stop - start, np.full(len(gaps), 0.5), where=stop > start)
        first, last = numbers[self.positions[before]], numbers[self.positions[after]]
        return self.positions[gaps], first * (1 - share) + last * share

    def _around(self, known: Mask, wanted: Mask, longest: int | None) -> tuple[Ints, Ints, Ints]:
        """Gaps with a known row before them in their group; that row; the next one, or -1."""
        gaps = np.flatnonzero(wanted[self.positions])
        marks = np.concatenate([[-1], np.flatnonzero(known[self.positions]), [len(self.groups)]])
        following = np.searchsorted(marks, gaps)
        before, after = marks[following - 1], marks[following]
        start, stop = (np.searchsorted(self.groups, self.groups[gaps], s) for s in _SIDES)
        usable = before >= start
        if longest is not None:
            usable &= np.minimum(after, stop) - before - 1 <= longest
        return gaps[usable], before[usable], np.where(after < stop, after, -1)[usable]


_SIDES: tuple[Literal["left"], Literal["right"]] = ("left", "right")
