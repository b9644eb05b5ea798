"""The lineage of one cell: where its text came from, and each step that changed it."""

from dataclasses import dataclass

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.history.history import Draft, History, Snapshot
from workbench.history.revision import Entry
from workbench.table.row_ids import row_label
from workbench.table.table import Table


@dataclass(frozen=True)
class Change:
    text: str
    # The step that gave the cell this text, and its number in the ledger. None for the source.
    entry: Entry | None = None
    number: int = 0


def cell_history(history: History, snapshot: Snapshot, row: int, column: str) -> list[Change]:
    """List the texts that a cell has had, oldest first. `column` is a column's id."""
    entries, table = snapshot.revision.entries, snapshot.table
    present = Draft(snapshot.revision, table, table, len(entries))
    if (text := _text(table, row, column)) is None:
        raise WorkbenchError(f"There is no row {row_label(row)}.")
    name, changes = table.by_id[column].name, []
    number = len(snapshot.revision.steps) + 1
    for place in progress.track(range(len(entries) - 1, -1, -1)):
        entry = entries[place]
        number -= entry.is_on
        if not _may_touch(entry, row, name):
            continue
        before = history.rewound(present, place).table
        # Only the most recently used tables keep their caches, so the present one is used again.
        history.rewound(present, len(entries))
        if (earlier := _text(before, row, column)) != text:
            changes.append(Change(text, entry, number))
        if earlier is None:
            return changes[::-1]
        text, name = earlier, before.by_id[column].name
    return [Change(text), *changes[::-1]]


def _may_touch(entry: Entry, row: int, name: str) -> bool:
    step, effect = entry.step, entry.effect
    if not entry.is_on or (step.operation == "correction" and row not in (step.named_rows() or ())):
        return False
    reshaped = effect.columns_renamed or effect.columns_added or effect.rows_added
    return bool(reshaped or name in effect.cells_by_column)


def _text(table: Table, row: int, column: str) -> str | None:
    positions = table.rows.positions([row])
    if column not in table.by_id or not len(positions):
        return None
    return str(table.by_id[column].text_at(positions)[0].as_py())
