"""k-anonymity: how many rows share each combination of quasi-identifiers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.compute.aggregation import with_one_gap
from workbench.compute.grouping import Grouping
from workbench.table.arrays import Ints
from workbench.table.table import Table

# This is a usual minimum size, k, for a group that may be published.
SMALL_GROUP = 5
# Past this many columns, leaving each one out in turn takes too long to be worth it.
MAX_TRIED = 12


@dataclass(frozen=True)
class Uniqueness:
    # For each row, how many rows have its values, itself included.
    alike: Ints
    # How many rows would still be unique without each column.
    without: dict[str, int]

    @property
    def unique(self) -> Ints:
        return np.flatnonzero(self.alike == 1)

    @property
    def in_small_groups(self) -> Ints:
        return np.flatnonzero(self.alike < SMALL_GROUP)


def uniqueness(table: Table, names: Sequence[str]) -> Uniqueness:
    columns = [with_one_gap(column) for column in table.only(names).columns]

    def alike(left_out: str | None) -> Ints:
        groups = Grouping.by([c for c in columns if c.name != left_out], len(table))
        return groups.counts[groups.of_rows]

    tried = names if 1 < len(names) <= MAX_TRIED else ()
    without = {name: int((alike(name) == 1).sum()) for name in progress.track(tried)}
    return Uniqueness(alike(None), without)
