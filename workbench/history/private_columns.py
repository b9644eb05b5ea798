"""Which columns of a history are private: those that a step hid, and those that were deleted."""

from __future__ import annotations

from dataclasses import dataclass

from workbench.cleaning.semantic.personal_data import holds_personal_data
from workbench.history.difference import Difference
from workbench.history.history import History
from workbench.history.mentions import strings_in
from workbench.history.revision import Entry, Revision
from workbench.table.arrays import among
from workbench.table.column import Column


@dataclass(frozen=True)
class ColumnUsage:
    """The ids of the columns that a step used, changed, added and masked."""

    used: set[str]
    changed: set[str]
    added: set[str]
    hidden: set[str]
    # For each column that the step removed and derived others from, the ids of those others.
    converted: dict[str, set[str]]
    moves_rows: bool

    @classmethod
    def of(cls, entry: Entry, difference: Difference, is_wary: bool) -> ColumnUsage:
        before, reads = difference.before, entry.step.reads()
        words = {*reads, *strings_in([entry.step.to_json(), entry.learned])}
        changed = {cells.before.id for cells in difference.changed}
        used = changed | {c.id for c in before.columns if c.name in words}
        moves_rows = before.rows is not difference.after.rows
        if difference.is_replacement or (moves_rows and not reads):
            used |= set(before.by_id)
        hidden = changed | {column.id for column in difference.columns_removed}
        converted = {
            column.id: products
            for column in difference.columns_removed
            if column.name in reads and (products := _products(column, difference, is_wary))
        }
        return cls(
            used,
            changed
            | {old.id for old, new in difference.columns_kept if old.meaning != new.meaning},
            {column.id for column in difference.columns_added},
            hidden if entry.step.hides_values else set(),
            converted,
            moves_rows,
        )


class PrivateColumns:
    """The private columns of a revision, by id, found from its lineage. Steps count from 1."""

    def __init__(self, history: History, revision: Revision) -> None:
        # Whoever hides the names and deletes the addresses wants neither to be shown.
        self.is_wary = revision.hides_values
        self.reaches: list[ColumnUsage] = []
        self.result = history.source
        self.all_names = set(history.source.names)
        # Each column as it first stood, and as it last did if it is gone.
        first, last = dict(history.source.by_id), dict[str, Column]()
        for entry, difference in history.differences(revision):
            self.reaches.append(ColumnUsage.of(entry, difference, self.is_wary))
            self.result = difference.after
            self.all_names.update(self.result.names)
            first |= {column.id: column for column in difference.columns_added}
            last |= {column.id: column for column in difference.columns_removed}
        self.gone = set(first) - set(self.result.by_id)
        # The number of the last step before which each column held hidden values.
        self.hidden_until = self._hidden()
        deleted = self.gone - {id for reach in self.reaches for id in reach.converted}
        named = {
            id
            for id in self.gone
            if any(holds_personal_data(c[id], self.is_wary) for c in (first, last))
        }
        text = {id for id in self.gone if first[id].meaning.type == "text"}
        self.personal = self._personal(named, deleted, text)
        self.deleted = self.personal | deleted if self.is_wary else self.personal
        self.deleted_dates = {id for id in self.deleted if last[id].meaning.type == "date"}
        self.idle_steps = self._idle_steps()

    def _hidden(self) -> dict[str, int]:
        """Find the masked columns, their sources, and the deleted columns derived from them."""
        until: dict[str, int] = {}
        end = len(self.reaches)
        for number, reach in reversed(list(enumerate(self.reaches, start=1))):
            until = dict.fromkeys(reach.hidden, number) | until
            if not reach.added.isdisjoint(until):
                until |= {id: end for id in reach.used & self.gone if id not in until}
                until = dict.fromkeys(reach.used, number) | until
        for number, reach in enumerate(self.reaches, start=1):
            if any(number <= until.get(id, 0) for id in reach.used):
                until |= dict.fromkeys(reach.added & self.gone, end)
        return until

    def _personal(self, named: set[str], deleted: set[str], gone_text: set[str]) -> set[str]:
        """Find the deleted names, their pieces and copies, and the text that they came from."""
        for reach in self.reaches:
            if reach.used & named:
                named = named | (reach.added & gone_text)
        personal = named & deleted
        for reach in reversed(self.reaches):
            personal |= {id for id, made in reach.converted.items() if made & personal} & gone_text
        return personal

    def _idle_steps(self) -> set[int]:
        """Find the steps whose work was all deleted before anything else used it."""
        needed, idle = set(self.result.by_id), set()
        for number, reach in reversed(list(enumerate(self.reaches, start=1))):
            made = reach.changed | reach.added
            if reach.moves_rows or made & needed:
                needed |= reach.used
            elif (made or reach.used) <= self.gone:
                idle.add(number)
        return idle


def _products(column: Column, difference: Difference, is_wary: bool) -> set[str]:
    """Find the columns derived from a removed one. In an aggregate, only group keys carry on."""
    added = difference.columns_added
    if difference.is_replacement:
        heirs = [new for new in added if new.name == column.name]
        if heirs or (is_wary and not among(column.distinct, [new.name for new in added]).any()):
            added = heirs
    return {new.id for new in added}
