"""The diff of two tables, by row and column ids. Steps never report their own changes."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from pydantic import Field

from workbench import progress
from workbench.declarations import Declared
from workbench.table.arrays import Ints, concatenated_bytes
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import counted


class Effect(Declared):
    """The counts of a difference."""

    # The number of changed cells, by the column's name afterwards.
    cells_by_column: dict[str, int] = Field(default_factory=dict)
    rows_removed: int = 0
    rows_added: int = 0
    rows_reordered: bool = False
    columns_removed: int = 0
    columns_added: int = 0
    columns_renamed: int = 0
    columns_reordered: bool = False
    meanings_changed: int = 0
    # The rows and columns of the table that took the old one's place, if one did.
    replaced_by: tuple[int, int] | None = None

    @property
    def cells_changed(self) -> int:
        return sum(self.cells_by_column.values())

    @property
    def is_nothing(self) -> bool:
        return self == Effect()

    def describe(self) -> str:
        if self.replaced_by:
            rows, columns = self.replaced_by
            return f"a new table of {counted(rows, 'row')} and {counted(columns, 'column')}"
        counts = (
            (self.cells_changed, "cell", "changed"),
            (self.rows_removed, "row", "removed"),
            (self.rows_added, "row", "added"),
            (self.columns_removed, "column", "removed"),
            (self.columns_added, "column", "added"),
            (self.columns_renamed, "column", "renamed"),
        )
        phrases = [f"{counted(count, noun)} {verb}" for count, noun, verb in counts if count]
        phrases += ["rows reordered"] * self.rows_reordered
        phrases += ["columns reordered"] * self.columns_reordered
        if self.meanings_changed and not phrases:
            return f"{counted(self.meanings_changed, 'column')} read differently"
        return ", ".join(phrases) or "nothing changed"


@dataclass(frozen=True)
class ChangedCells:
    before: Column
    after: Column
    before_positions: Ints
    after_positions: Ints


class Difference:
    def __init__(self, before: Table, after: Table) -> None:
        self.before, self.after = before, after
        self.columns_removed = [c for c in before.columns if c.id not in after.by_id]
        self.columns_added = [c for c in after.columns if c.id not in before.by_id]
        self.columns_kept = [(before.by_id[c.id], c) for c in after.columns if c.id in before.by_id]
        # These are positions: in `before` for rows removed, and in `after` for rows added.
        self.rows_removed: Ints = np.empty(0, np.int64)
        self.rows_added: Ints = np.empty(0, np.int64)
        self.rows_reordered = False
        # The old and new positions of the rows in both tables; None if the rows did not change.
        self._kept: tuple[Ints, Ints] | None = None
        if before.rows is not after.rows:
            self._align_rows()
        self.changed = self._changed_cells()

    @property
    def is_replacement(self) -> bool:
        """Whether no column of the old table is left, as after a pivot or an aggregate."""
        return bool(self.before.columns) and not self.columns_kept

    @property
    def columns_reordered(self) -> bool:
        kept = [column.id for column in self.before.columns if column.id in self.after.by_id]
        return kept != [old.id for old, _ in self.columns_kept]

    @property
    def effect(self) -> Effect:
        return Effect(
            cells_by_column={
                cells.after.name: len(cells.after_positions) for cells in self.changed
            },
            replaced_by=(len(self.after), len(self.after.columns)) if self.is_replacement else None,
            rows_removed=len(self.rows_removed),
            rows_added=len(self.rows_added),
            rows_reordered=self.rows_reordered,
            columns_removed=len(self.columns_removed),
            columns_added=len(self.columns_added),
            columns_renamed=sum(old.name != new.name for old, new in self.columns_kept),
            columns_reordered=self.columns_reordered,
            meanings_changed=sum(
                old is not new and old.meaning != new.meaning for old, new in self.columns_kept
            ),
        )

    @property
    def digest(self) -> str:
        """A hash of the change. It depends on ids and text only, not on how they are stored."""
        after, hashed = self.after, hashlib.sha256()

        def add_cells(column: Column, positions: Ints) -> None:
            progress.report()
            text = column.text_at(positions)
            hashed.update(after.rows.ids[positions].astype("<i8").data)
            hashed.update(pc.binary_length(text).to_numpy().astype("<i4"))
            hashed.update(concatenated_bytes(text))

        hashed.update(json.dumps(after.names).encode())
        if self._kept is not None:
            hashed.update(after.rows.ids.astype("<i8").data)
        for cells in self.changed:
            add_cells(cells.after, cells.after_positions)
        for column in self.columns_added:
            add_cells(column, np.arange(len(after)))
        for _, column in self.columns_kept if len(self.rows_added) else ():
            add_cells(column, self.rows_added)
        return hashed.hexdigest()[:32]

    def _align_rows(self) -> None:
        origin = self.before.rows.find(self.after.rows.ids)
        kept_after = np.flatnonzero(origin >= 0)
        kept_before = origin[kept_after]
        removed = np.ones(len(self.before), bool)
        removed[kept_before] = False
        self.rows_removed = np.flatnonzero(removed)
        self.rows_added = np.flatnonzero(origin < 0)
        self.rows_reordered = bool((kept_before[1:] < kept_before[:-1]).any())
        self._kept = kept_before, kept_after

    def _changed_cells(self) -> list[ChangedCells]:
        before, after = self.before, self.after
        if self._kept is not None:
            before = before.select(self._kept[0])
            after = after.select(self._kept[1]) if len(self.rows_added) else after
        changed = []
        for old, new in self.columns_kept:
            old_cells, new_cells = before.by_id[old.id].cells, after.by_id[new.id].cells
            if old_cells is new_cells:
                continue
            progress.report()
            if len(places := old_cells.differences(new_cells)):
                was, now = (places,) * 2 if self._kept is None else (k[places] for k in self._kept)
                changed.append(ChangedCells(old, new, was, now))
        return changed
