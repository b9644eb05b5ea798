"""The repairs that a majority vote among the rows with one key proposes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from workbench.cleaning.consistency.functional_dependencies.screening import Determinant
from workbench.compute.grouping import ColumnGrouping
from workbench.table.arrays import Ints, Mask


@dataclass(frozen=True, eq=False)
class Votes:
    """Proposed repairs to cells of `target`. The arrays have one item per cell."""

    key: Determinant
    target: ColumnGrouping
    positions: Ints
    winners: Ints  # the label that each cell should have
    agreeing: Ints  # how many rows voted for that label
    likely: Mask  # False where the repair is only possible
    needs_second_key: Mask
    is_plausible: Mask  # the cell's present value is right under some other key
    # All rows whose valid value differs from their group's, including those that were excused.
    conflicting: Ints
    fills: bool = False  # the cells are gaps
    holds: bool = True  # the dependency holds throughout, not only for these keys
    source: ColumnGrouping | None = None  # each row's source, if the sources were weighed

    def __len__(self) -> int:
        return len(self.positions)

    def taken(self, kept: Mask) -> Votes:
        return replace(
            self,
            positions=self.positions[kept],
            winners=self.winners[kept],
            agreeing=self.agreeing[kept],
            likely=self.likely[kept],
            needs_second_key=self.needs_second_key[kept],
            is_plausible=self.is_plausible[kept],
        )

    @classmethod
    def uncontested(
        cls,
        key: Determinant,
        target: ColumnGrouping,
        positions: Ints,
        winners: Ints,
        agreeing: Ints,
    ) -> Votes:
        """Make votes that are all likely, with no evidence against any of them."""
        no = np.zeros(len(positions), bool)
        return cls(key, target, positions, winners, agreeing, ~no, no, no, positions[:0])
