"""Reading the user's hand edits from the history. All that learns from them starts here."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from workbench.engine.hand_edit import HandEdit
from workbench.history.history import History
from workbench.history.revision import Entry
from workbench.history.shared_list import SharedList
from workbench.table.arrays import same, texts
from workbench.table.table import Table

# An entry always follows the same entries, so what it did is looked up once.
_edits: WeakKeyDictionary[Entry, HandEdit] = WeakKeyDictionary()


def hand_edits(history: History, entries: Sequence[Entry], table: Table) -> list[HandEdit]:
    """List the edits of single cells that still stand in the table, by column and oldest first.

    Accepting one cell's suggestion is such an edit. Several edits of one cell count as one.
    """
    entries = SharedList(entries)
    by_column: dict[str, dict[int, HandEdit]] = {}
    # Each edited column's name, for as long as no column has been renamed.
    names: dict[str, str] = {}
    for place, entry in enumerate(entries):
        if entry.effect.columns_renamed:
            names.clear()
        if not (entry.is_on and (changed := entry.effect.cells_by_column)):
            continue
        if cell := entry.step.edited_cell():
            edit = _edit(history, entries, place, *cell)
            names[edit.column] = next(iter(changed))
            by_row = by_column.setdefault(edit.column, {})
            earlier = by_row.pop(edit.row, None)
            goes_on = earlier and earlier.after == edit.before
            by_row[edit.row] = edit._replace(before=earlier.before) if earlier and goes_on else edit
            continue
        for column, by_row in by_column.items():
            if column not in names or names[column] in changed:
                by_row |= {row: edit._replace(is_overtaken=True) for row, edit in by_row.items()}
    return [
        edit for by_row in by_column.values() for edit in _standing(list(by_row.values()), table)
    ]


def _edit(
    history: History, entries: SharedList[Entry], place: int, row: int, name: str
) -> HandEdit:
    if entries[place] not in _edits:
        tables = history.peek(entries[:place]), history.peek(entries[: place + 1])
        before, after = (t[name].text_at(t.rows.find([row]))[0].as_py() for t in tables)
        _edits[entries[place]] = HandEdit(tables[0][name].id, row, before, after)
    return _edits[entries[place]]


def _standing(edits: list[HandEdit], table: Table) -> list[HandEdit]:
    if (column := table.by_id.get(edits[0].column)) is None:
        return []
    positions = table.rows.find(edit.row for edit in edits)
    stands = positions >= 0
    typed = texts([edit.after for edit in edits]).filter(stands)
    stands[stands] = same(column.text_at(positions[stands]), typed)
    return [e for e, kept in zip(edits, stands, strict=True) if kept and e.before != e.after]
