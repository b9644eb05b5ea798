"""A table's findings, indexed for painting and for look-up by cell. It does not use Qt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.engine.finding import KINDS, Finding, Flagged, Kind
from workbench.engine.problem_counts import (
    Tally,
    column_tally,
    only_possible,
    parts_by_column,
    worth,
)
from workbench.engine.verdicts import LIKE_YOUR_EDITS, are_duplicates
from workbench.history.difference import Difference
from workbench.table.arrays import Ints, Mask, among
from workbench.table.table import Table

KIND_ICONS: dict[Kind, str] = {
    "structure": "table-alert",
    "gap": "circle-outline",
    "format": "format-text-variant",
    "type": "alert-outline",
    "spelling": "spellcheck",
    "range": "arrow-collapse-horizontal",
    "consistency": "not-equal-variant",
    "duplicate": "content-copy",
    "near_duplicate": "approximately-equal",
    "outlier": "rhombus-outline",
    "irrelevant": "eye-off-outline",
    "drift": "trending-up",
}
# A mark is 0 for no problem, and otherwise 1 + the kind's index, plus this if only possible.
POSSIBLE = 16
# A doubt about more cells than this, and this share of its column, is about the whole column.
WIDESPREAD_CELLS, WIDESPREAD_SHARE = 20, 0.1

Marks = NDArray[np.uint8]


def mark_kind(mark: int) -> Kind:
    return KINDS[mark % POSSIBLE - 1]


def _tier(finding: Finding) -> int:
    """This sort key puts first drift and what the user's own edits showed, then what one key fixes,
    wrong values and gaps, and last what may well be right."""
    if finding.confidence == "possible":
        return 6 + (finding.kind in ("gap", "irrelevant"))
    if finding.check == LIKE_YOUR_EDITS or finding.kind == "drift":
        return -1
    if finding.fix:
        return int(finding.confidence != "sure") if finding.restates else 2
    return 5 if finding.kind == "gap" else 3 + (finding.confidence != "sure")


@dataclass(frozen=True)
class Hit:
    """A hit is one finding at one cell, row or column."""

    finding: Finding
    part: Flagged
    index: int

    @property
    def row(self) -> int | None:
        return None if self.part.rows is None else int(self.part.rows[self.index])

    @property
    def group(self) -> tuple[int, ...]:
        """The ids of the rows that were flagged together with this one, and its own."""
        rows, groups = self.part.rows, self.part.groups
        if rows is None or groups is None:
            return ()
        return tuple(rows[groups == groups[self.index]].tolist())

    @property
    def duplicates(self) -> tuple[int, ...]:
        """The ids in its group if those rows seem to be one record, and otherwise none."""
        return self.group if are_duplicates(self.finding, self.part) else ()

    @property
    def linked(self) -> list[Hit]:
        """The hits in this row that are one problem with this one, such as a swapped pair."""
        if self.finding.shared_cause or self.row is None:
            return [self]
        found = (_hit_in(self.finding, part, self.row) for part in self.finding.flagged)
        return [hit for hit in found if hit]

    @property
    def reason(self) -> str:
        own = None if self.part.reasons is None else self.part.reasons[self.index].as_py()
        return own or self.finding.reason

    @property
    def probability(self) -> float | None:
        """The probability that it is an error, if a model has weighed that."""
        probabilities = self.part.probabilities
        return None if probabilities is None else float(probabilities[self.index])

    @property
    def suggestion(self) -> str | None:
        suggestions = self.part.suggestions
        return None if suggestions is None else suggestions[self.index].as_py()


def _hit_in(finding: Finding, part: Flagged, row: int | None) -> Hit | None:
    if part.rows is None:
        return Hit(finding, part, 0)
    if row is not None and (found := part.rows == row).any():
        return Hit(finding, part, int(found.argmax()))
    return None


@dataclass(frozen=True)
class MarkLayer:
    """A layer holds a mark for each cell of one column, or for each whole row."""

    made_from: tuple[object, ...]
    marks: Marks
    # Each mark with its number of cells, sure and likely marks first.
    counts: list[tuple[int, int]]
    # A packed bit mask of the rows with a sure or likely mark.
    definite_bits: Marks
    tally: Tally


class Problems:
    """It is immutable, and built off the GUI thread. Unchanged layers are taken from `earlier`."""

    def __init__(self, table: Table, findings: list[Finding], earlier: Problems | None = None):
        self.table, self.findings = table, findings
        # The first look-up may have to sort the ids, which must not fall to the GUI thread.
        table.rows.find([0])
        # Each finding's count and worth when it was largest. So it keeps its place in the list
        # while the user works through it.
        self._largest: dict[Hashable, tuple[int, float]] = dict(earlier._largest) if earlier else {}
        for finding in findings:
            if finding.count > self._largest.get(finding.key, (0,))[0]:
                self._largest[finding.key] = finding.count, worth(finding)
        self.by_priority = sorted(
            findings, key=lambda f: (f.left_open, _tier(f), -self._largest[f.key][1])
        )
        self._parts = parts_by_column(findings)
        known = earlier.layers if earlier else {}
        self.layers: dict[str | None, MarkLayer] = {
            column: self._layer(column, known.get(column)) for column in self._parts
        }
        self.tally: Tally = sum((layer.tally for layer in self.layers.values()), Counter())
        bits = np.packbits(np.zeros(len(table), bool))
        for layer in self.layers.values():
            bits |= layer.definite_bits
        self.has_problem: Mask = np.unpackbits(bits, count=len(table)).view(bool)

    @property
    def count(self) -> int:
        return self.tally.total()

    @property
    def definite_count(self) -> int:
        """The number of problems that are sure or likely."""
        return self.count - only_possible(self.tally)

    @property
    def decisions(self) -> Tally:
        """The number of findings of each kind and confidence. Each is one decision."""
        return Counter((finding.kind, finding.confidence) for finding in self.findings)

    def is_marked(self, hit: Hit) -> bool:
        """Whether the grid draws a mark at the hit's cell or row."""
        marks = self.layers[hit.part.column].marks
        return hit.row is not None and bool(marks[self.table.rows.positions([hit.row])].any())

    def at(self, row: int | None, column: str | None) -> list[Hit]:
        """Return the hits at a cell, its row and its column, the most certain first."""
        hits = [*self._hits(column, row), *(self._hits(None, row) if column else ())]
        return sorted(hits, key=lambda h: (h.part.rows is None, h.finding.confidence == "possible"))

    def rows_of(self, findings: list[Finding]) -> Mask:
        mask = np.zeros(len(self.table), bool)
        for finding in findings:
            for part in finding.flagged:
                mask[slice(None) if part.rows is None else self.table.rows.find(part.rows)] = True
        return mask

    def carried_over(self, difference: Difference) -> Problems:
        """Return the problems that a change left untouched, to show until the checks catch up."""
        if (table := difference.after) is self.table:
            return self
        ids = self.table.rows.ids
        touched = {cells.before.id: ids[cells.before_positions] for cells in difference.changed}
        removed = ids[difference.rows_removed]

        def standing(part: Flagged) -> Mask:
            if part.column and part.column not in table.by_id:
                return np.zeros(len(part), bool)
            gone: Ints = np.concatenate([removed, touched.get(part.column or "", removed[:0])])
            if part.rows is None or not len(gone):
                return np.ones(len(part), bool)
            kept = ~np.isin(part.rows, gone)
            if part.groups is not None:
                kept &= ~np.isin(part.groups, part.groups[~kept])
            return kept

        affected = {*touched, *(column.id for column in difference.columns_removed)}

        def carried(finding: Finding) -> Finding | None:
            if not len(removed) and affected.isdisjoint(finding.column_ids):
                return finding
            return finding.narrowed(list(map(standing, finding.flagged)), False)

        return Problems(table, list(filter(None, map(carried, self.findings))), self)

    def _hits(self, column: str | None, row: int | None) -> Iterator[Hit]:
        return filter(None, (_hit_in(*each, row) for each in self._parts.get(column, ())))

    def _stands_out(self, column: str, positions: Ints) -> bool:
        """Whether cells that are only possibly wrong are worth a look one by one. Blanks are not,
        because they can be seen without a mark."""
        most = max(WIDESPREAD_CELLS, WIDESPREAD_SHARE * len(self.table))
        # Asking the column for its gaps would read all of it again after each hand edit.
        some = (cells := self.table.by_id[column]).text_at(positions[:WIDESPREAD_CELLS])
        return len(positions) <= most and not among(some, ("", *cells.meaning.missing)).all()

    def _layer(self, column: str | None, earlier: MarkLayer | None) -> MarkLayer:
        marked = [
            (1 + KINDS.index(finding.kind) + POSSIBLE * (finding.confidence == "possible"), part)
            for finding, part in self._parts[column]
        ]
        made_from = (self.table.rows, *marked)
        if earlier and earlier.made_from == made_from:
            return earlier
        marks = np.zeros(len(self.table), np.uint8)
        for mark, part in reversed(marked):
            if part.rows is not None:
                positions = self.table.rows.find(part.rows)
                if mark < POSSIBLE or not column or self._stands_out(column, positions):
                    marks[positions] = mark
        present = sorted({mark for mark, _ in marked})
        counts = [(mark, int(np.count_nonzero(marks == mark))) for mark in present]
        definite = np.packbits(marks - np.uint8(1) < POSSIBLE)
        counts = [item for item in counts if item[1]]
        return MarkLayer(made_from, marks, counts, definite, column_tally(self._parts[column]))
