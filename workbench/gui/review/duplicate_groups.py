"""The groups of duplicate rows in a finding. This module does not use Qt."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass

import numpy as np

from workbench.compute.grouping import renumbered
from workbench.engine.finding import Finding
from workbench.engine.verdicts import Judged, Verdict, are_duplicates, verdicts_on
from workbench.gui.state.problems import Hit
from workbench.table.arrays import Ints
from workbench.table.table import Table


def has_duplicates(finding: Finding) -> bool:
    return are_duplicates(finding, finding.flagged[0])


@dataclass(frozen=True, eq=False)
class DuplicateGroups:
    finding: Finding
    rows: Ints
    groups: Ints  # from 0

    @classmethod
    def still_open(cls, finding: Finding, table: Table, judged: Judged) -> DuplicateGroups | None:
        """Return what is left of an earlier table's finding, without waiting for the checks."""
        part = finding.flagged[0]
        assert part.rows is not None
        assert part.groups is not None
        present = table.rows.find(part.rows) >= 0
        present &= np.bincount(part.groups, present)[part.groups] > 1
        remaining = finding.narrowed([present], spare_the_rest=False)
        if not (left := remaining and judged.still_open(remaining)):
            return None
        part = left.flagged[0]
        assert part.rows is not None
        assert part.groups is not None
        return cls(left, part.rows, renumbered(part.groups))

    def __len__(self) -> int:
        return int(self.groups.max()) + 1

    def number_of(self, row: int) -> int | None:
        found = self.groups[self.rows == row]
        return int(found[0]) if len(found) else None

    def verdicts_apart(self, left_out: Set[int], merged: Table) -> list[Verdict]:
        """Judge each row that was left out of a merge to differ from the row that stayed. Two such
        rows may still be duplicates of each other."""
        verdicts = []
        for row in sorted(left_out):
            group = self.rows[self.groups == self.number_of(row)]
            stayed = set(group[merged.rows.find(group) >= 0].tolist()) - set(left_out)
            pair = self.finding.narrowed([np.isin(self.rows, [row, *stayed])], False)
            verdicts += verdicts_on(pair, merged) if pair else []
        return verdicts

    def hit(self, number: int) -> Hit:
        """Return the hit at a group's last row, whose reason names the row that it repeats."""
        last = np.flatnonzero(self.groups == number)[-1]
        return Hit(self.finding, self.finding.flagged[0], int(last))
