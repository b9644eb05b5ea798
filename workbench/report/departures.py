"""Tracking the step at which each source row or column left the table, or was recoded."""

from dataclasses import dataclass, field

from workbench.history.difference import Difference
from workbench.history.revision import Entry
from workbench.table.arrays import Ints
from workbench.table.table import Rows, Table


@dataclass(frozen=True, eq=False)
class Departure:
    step: int
    # The table just before that step.
    table: Table
    # Nothing took the column's place, as something does when it is encoded, scaled or hidden.
    is_deletion: bool = False


@dataclass(frozen=True, eq=False)
class Removal:
    """The rows that one step took out."""

    ids: Ints
    left: Rows
    is_sampling: bool


@dataclass
class Departures:
    source: Table
    # The keys are the ids of the source's columns.
    columns: dict[str, Departure] = field(default_factory=dict)
    removals: list[Removal] = field(default_factory=list)
    # The first step that put a new table in the place of the records, as a pivot does.
    replacement: Departure | None = None

    def follow(self, number: int, entry: Entry, change: Difference) -> None:
        """Record what the next step removed or recoded."""
        if self.replacement:
            return
        before = change.before
        if change.is_replacement or 0 < len(change.rows_added) == len(change.after):
            self.replacement = Departure(number, before)
        elif len(change.rows_removed):
            ids = before.rows.ids[change.rows_removed]
            self.removals.append(
                Removal(ids, change.after.rows, entry.step.operation == "sampling")
            )
        recoded = [
            old.id
            for old, new in change.columns_kept
            if new.meaning.rescaled and not old.meaning.rescaled
        ]
        if entry.step.hides_values:
            recoded += [cells.before.id for cells in change.changed]
        departure = Departure(number, before, not (recoded or change.columns_added))
        for id in [*recoded, *(column.id for column in change.columns_removed)]:
            if id in self.source.by_id:
                self.columns.setdefault(id, departure)
