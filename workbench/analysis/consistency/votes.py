"""The outcome of a vote among the rows that share a key."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from workbench.analysis.consistency.candidates import Key
from workbench.analysis.labels import Labels
from workbench.table.arrays import Ints, Mask


@dataclass(frozen=True, eq=False)
class Votes:
    """Cells of `target` that should hold something else. The arrays run along them."""

    key: Key
    target: Labels
    positions: Ints
    winners: Ints  # labels
    agreeing: Ints  # the rows that say so
    likely: Mask  # otherwise only possible
    needs_second_key: Mask
    is_plausible: Mask  # what the cell holds is right for some other key
    fills: bool = False  # the cells are gaps
    holds: bool = True  # the dependency holds throughout, not only for these keys
    source: Labels | None = None  # the column that names each row's source, if those were weighed

    def __len__(self) -> int:
        return len(self.positions)

    def taken(self, kept: Mask) -> Votes:
        arrays = {name: a for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        return replace(self, **{name: values[kept] for name, values in arrays.items()})  # type: ignore[arg-type]
