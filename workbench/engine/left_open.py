"""Telling the problems that were left open on an earlier delivery from those that are new."""

from __future__ import annotations

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.declarations import Declared
from workbench.engine.finding import Finding, Flagged
from workbench.engine.problem_counts import WHOLE_COLUMN
from workbench.table.arrays import Ints, Mask


class OpenCells(Declared):
    """What one check had flagged in one column, under the new project's ids."""

    check: str
    column: str | None
    # The differences between the sorted row ids, compressed, since there may be a million.
    packed: str

    @classmethod
    def of(cls, check: str, column: str | None, rows: Ints) -> OpenCells:
        steps = np.diff(np.sort(rows), prepend=0).astype("<i8").tobytes()
        return cls(check=check, column=column, packed=b64encode(zlib.compress(steps, 1)).decode())

    @property
    def rows(self) -> Ints:
        return np.frombuffer(zlib.decompress(b64decode(self.packed)), "<i8").cumsum()


def new_first(findings: list[Finding], earlier: Sequence[OpenCells]) -> list[Finding]:
    """Mark what was left open, and put it last. A finding that is decided cell by cell is split
    in two; one whose fix is a single rule stays whole, and is new if any of its cells is."""
    if not earlier:
        return findings
    parted = (half for finding in findings for half in _halves(finding, earlier))
    return sorted(parted, key=lambda finding: finding.left_open)


def _halves(finding: Finding, earlier: Sequence[OpenCells]) -> Iterator[Finding]:
    is_old = [_was_open(finding.check, part, earlier) for part in finding.flagged]
    halves = {all(mask.all() for mask in is_old): finding}
    if finding.is_by_cell and any(mask.any() for mask in is_old) and True not in halves:
        new, old = (finding.narrowed(m, True) for m in ([~mask for mask in is_old], is_old))
        if new and old and bool(new.fix) == bool(old.fix) == bool(finding.fix):
            halves = {False: new, True: old}
    for left_open, half in halves.items():
        half = replace(half, left_open=left_open, offer=finding.offer)
        origins = (key._replace(left_open=half.key.left_open) for key in finding.origins)
        yield replace(half, origins=frozenset(origins))


def _was_open(check: str, part: Flagged, earlier: Sequence[OpenCells]) -> Mask:
    known = [cells.rows for cells in earlier if (cells.check, cells.column) == (check, part.column)]
    if not known:
        return np.zeros(len(part), bool)
    was_open = np.isin([WHOLE_COLUMN] if part.rows is None else part.rows, np.concatenate(known))
    if part.groups is not None:
        was_open &= ~np.isin(part.groups, part.groups[~was_open])
    return was_open
