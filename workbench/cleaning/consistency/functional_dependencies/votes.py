"""The outcome of a vote among the rows that share a key."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from workbench.cleaning.consistency.functional_dependencies.screening import Determinant
from workbench.compute.grouping import ColumnGrouping
from workbench.table.arrays import Ints, Mask


@dataclass(frozen=True, eq=False)
class Votes:
    """Cells of `target` that should hold something else. The arrays run along them."""

    key: Determinant
    target: ColumnGrouping
    positions: Ints
    winners: Ints  # labels
    agreeing: Ints  # the rows that say so
    likely: Mask  # otherwise only possible
    needs_second_key: Mask
    is_plausible: Mask  # what the cell holds is right for some other key
    # Also the rows since excused, in which a sound value differs from its group's.
    at_odds: Ints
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
    def outright(
        cls,
        key: Determinant,
        target: ColumnGrouping,
        positions: Ints,
        winners: Ints,
        agreeing: Ints,
    ) -> Votes:
        """With nothing to be said against any of them."""
        no = np.zeros(len(positions), bool)
        return cls(key, target, positions, winners, agreeing, ~no, no, no, positions[:0])
