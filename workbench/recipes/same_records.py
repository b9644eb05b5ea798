"""Finding an earlier delivery's records in a later one, so that decisions on them can follow.

With no key, equal rows count only if the file repeats at least half of the earlier rows, and nearly
all of those differ from one another. None counts if a column has changed in four records of five,
since the others may then agree by chance, nor if only some copies of a repeated row are left.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum

import numpy as np

from workbench.compute.grouping import sorted_set
from workbench.recipes.delivery_columns import (
    FEWEST_PAIRS,
    always_changing,
    line_numbers,
)
from workbench.table.arrays import Ints, Mask
from workbench.table.meaning import Meaning
from workbench.table.row_ids import KEYS_PER_STEP, row_label
from workbench.table.table import Table
from workbench.transform.table_diff import MIN_UNIQUE, TableDiff, equal_cells
from workbench.wording import counted, listed


class Fate(IntEnum):
    SAME = 0
    GONE = 1
    CHANGED = 2
    UNCERTAIN = 3
    REMOVED = 4
    OTHER_VALUE = 5
    OTHER_NOTATION = 6


REASONS = {
    Fate.GONE: "Not in the new file",
    Fate.CHANGED: "Changed in the new file",
    Fate.UNCERTAIN: "Cannot be told from other records",
    Fate.REMOVED: "An earlier step now removes it",
    Fate.OTHER_VALUE: "Earlier steps now give it another value",
    Fate.OTHER_NOTATION: "The column has another decimal mark or day order now",
}


class SameRecords:
    """A record is the same if it has the same key, and the same value in every shared column that
    is not ignored. Line numbers always are."""

    def __init__(self, old: Table, new: Table, ignored: Collection[str]) -> None:
        def compared() -> TableDiff:
            kept = ([c for c in t.columns if c.name not in self.ignored] for t in (old, new))
            return TableDiff.of(old.with_columns(next(kept)), new.with_columns(next(kept)))

        self.ignored = set(ignored)
        diff = compared()
        self.line_numbers = set(line_numbers(diff))
        self.ignored |= self.line_numbers
        self.diff = diff = compared() if self.line_numbers else diff
        paired = np.flatnonzero(diff.origins >= 0)
        # Both arrays have an item for each old row.
        self.new_ids, self.fates = np.zeros(len(old), np.int64), np.full(len(old), Fate.GONE)
        self.new_ids[diff.origins[paired]] = new.rows.ids[paired]
        self.fates[diff.origins[paired]] = np.where(diff.changed_rows[paired], Fate.CHANGED, 0)
        if (is_same := self.fates == Fate.SAME).any() and not is_same.all():
            self.fates[is_same & self._may_be_others(is_same)] = Fate.UNCERTAIN

    def _may_be_others(self, is_same: Mask) -> Mask | bool:
        """Mark the old rows whose equal may well be another record, as two coffees at one price."""
        diff, old, same = self.diff, self.diff.old, int(is_same.sum())
        # Where nearly every shop has new figures, one that sold nothing twice has new figures too.
        if len(diff.new) - diff.rows_added >= FEWEST_PAIRS and always_changing(diff):
            return True
        if diff.key and diff.keys_are_unique:
            return False
        if not diff.key and 2 * same < len(old):
            return True
        every, lost = TableDiff(old, old.select(np.flatnonzero(~is_same)), ()).whole_rows()
        if not diff.key and len(sorted_set(every)) < MIN_UNIQUE * len(old):
            return True
        # Where only some copies of a row are left, nobody can say which.
        return np.isin(every, lost)

    def describe(self) -> str:
        diff = self.diff
        same = len(diff.new) - diff.rows_added - diff.rows_changed
        counts = {"changed": diff.rows_changed, "the same": same, "gone": diff.rows_removed}
        others = (f"{count:,} {words}" for words, count in counts.items() if count)
        by = f"Matched by {listed(diff.key)}" if diff.key else "With no key to match by"
        by += f", ignoring {listed(sorted(self.ignored))}" if self.ignored else ""
        return f"{by}: {listed([counted(diff.rows_added, 'new row'), *others])}."

    def labels(self, positions: Ints) -> list[str]:
        """Name old rows by their key, and by their number in the earlier project."""
        diff = self.diff
        keys = [diff.columns[name][0].text_at(positions).to_pylist() for name in diff.key]
        rows = zip(diff.old.rows.ids[positions].tolist(), *keys, strict=True)
        return [
            f"{' '.join(k)} (row {row_label(r)})" if k else f"row {row_label(r)}" for r, *k in rows
        ]


class RowCarrier:
    """Follows the earlier project's row ids into the new one, at any point in the steps."""

    def __init__(self, sources: SameRecords, ignored: Collection[str]) -> None:
        """`ignored` has the names that the sources' ignored columns go by in the steps."""
        self.sources, self.ignored = sources, ignored
        # By the id of the step that made the rows, which is 0 for the source's own.
        self._records = {0: self.sources}

    def at(self, old: Table, new: Table, columns: Iterable[tuple[str, str]]) -> RowMoves:
        """Follow rows between two tables, provided that they agree in these pairs of columns."""
        return RowMoves(self, old, new, list(columns))

    def made_by(self, step_id: int, old: Table, new: Table) -> SameRecords:
        """A step numbers its new rows by their origins, which may be other records this time."""
        if step_id not in self._records:
            made = (np.flatnonzero(t.rows.ids // KEYS_PER_STEP == step_id) for t in (old, new))
            old, new = old.select(next(made)), new.select(next(made))
            self._records[step_id] = SameRecords(old, new, [n for n in self.ignored if n in new])
        return self._records[step_id]


class RowMoves:
    """Gives old rows' new ids, or 0 for a row that does not carry over, and remembers those."""

    def __init__(
        self, carrier: RowCarrier, old: Table, new: Table, columns: list[tuple[str, str]]
    ) -> None:
        self._carrier, self._old, self._new, self._columns = carrier, old, new, columns
        self._lost: dict[Fate, dict[SameRecords, Ints]] = {}

    def __call__(self, rows: Sequence[int] | Ints) -> Ints:
        ids = np.array(rows, np.int64)
        moved, before = np.zeros(len(ids), np.int64), self._old.rows.find(ids)
        for step_id in np.unique(ids[before >= 0] // KEYS_PER_STEP).tolist():
            own = np.flatnonzero((ids // KEYS_PER_STEP == step_id) & (before >= 0))
            records = self._carrier.made_by(step_id, self._old, self._new)
            places = records.diff.old.rows.find(ids[own])
            fates, after = records.fates[places], self._new.rows.find(records.new_ids[places])
            fates[(fates == Fate.SAME) & (after < 0)] = Fate.REMOVED
            for was, now in self._columns:
                left = np.flatnonzero(fates == Fate.SAME)
                equal = equal_cells(self._old[was], self._new[now], before[own[left]], after[left])
                fates[left[~equal]] = Fate.OTHER_VALUE
                if _reads_otherwise(self._old[was].meaning, self._new[now].meaning):
                    fates[left] = Fate.OTHER_NOTATION
            moved[own] = np.where(fates == Fate.SAME, records.new_ids[places], 0)
            for fate in np.unique(fates[fates != Fate.SAME]).tolist():
                self._lost.setdefault(Fate(fate), {})[records] = places[fates == fate]
        return moved

    def losses(self) -> Iterator[tuple[str, str]]:
        """Yield the records that did not carry over, and why, for each reason."""
        for fate, by_records in self._lost.items():
            for records, places in by_records.items():
                more = [f"{len(places) - 10:,} more"] * (len(places) > 10)
                yield listed([*records.labels(places[:10]), *more], 11), REASONS[fate]


def _reads_otherwise(old: Meaning, new: Meaning) -> bool:
    """Whether what was typed into the old column could be another number or day in the new one."""
    ways = ((old.decimal, new.decimal), (old.date_order, new.date_order))
    return any(was and now and was != now for was, now in ways)
