"""The guard against target leakage: no step may estimate or use a test row's target.

Every step runs through `guard_test_rows`, so no step has to look after this itself.
"""

from collections.abc import Collection, Iterable

import numpy as np

from workbench.engine.step import Step
from workbench.history.difference import ChangedCells, Difference
from workbench.table.arrays import Mask
from workbench.table.table import Table
from workbench.table.train_test import SPLIT_ID, is_test, leaky_ids, made_from_target, target_ids
from workbench.wording import listed


def guarded_ids(table: Table) -> frozenset[str]:
    """Return the targets' ids or, until one is named, that of the column stratified by."""
    split = table.by_id.get(SPLIT_ID)
    return target_ids(table) or (split.made_from if split else frozenset())


def ids_of(table: Table, names: Iterable[str]) -> set[str]:
    return {table[name].id for name in names if name in table}


def is_by_hand(step: Step) -> bool:
    """Whether the step names its very rows, whose true values a person may know."""
    return step.scope() == "file"


def guard_test_rows(step: Step, before: Table, after: Table) -> Table:
    """Return a step's result on a split table, with forbidden changes to test rows undone."""
    guarded, answers, use = guarded_ids(before), leaky_ids(before), step.column_use()
    restored = ids_of(before, use.estimated) & guarded
    draws_on_answer = not answers.isdisjoint(ids_of(before, use.predictors))
    if draws_on_answer:
        restored |= before.by_id.keys() - answers
    watched = restored if is_by_hand(step) else restored | guarded
    if not watched:
        return after
    difference, columns = Difference(_only(before, watched), _only(after, watched)), []
    for cells in difference.changed:
        undone = is_test(before)[cells.before_positions]
        if cells.before.id not in restored:
            undone &= _were_filled(cells)
        old = cells.before.cells.values_at(cells.before_positions[undone])
        columns.append(
            cells.after.with_cells(cells.after.cells.replaced(cells.after_positions[undone], old))
        )
    removed = difference.rows_removed
    if draws_on_answer and len(removed) and not columns and after.names == before.names:
        return before.without_rows(removed[~is_test(before)[removed]])
    return after.replacing(*columns) if columns else after


def guard_notes(step: Step, before: Table, after: Table) -> list[str]:
    """Tell the user, in sentences, how the target was protected."""
    notes, use = [], step.column_use()
    if SPLIT_ID in before.by_id:
        guarded = ids_of(before, use.estimated) & guarded_ids(before)
        if names := listed(c.name for c in before.columns if c.id in guarded):
            why = (
                "is the target" if target_ids(before) else "counts as the target until one is named"
            )
            notes.append(f"Test rows keep their {names}, which {why}.")
        elif not leaky_ids(before).isdisjoint(ids_of(before, use.predictors)):
            notes.append("This goes by the target, so test rows are left as they are.")
    known = {column.id for column in made_from_target(before)}
    if names := listed(column.name for column in made_from_target(after) if column.id not in known):
        notes.append(f"Made from the target, and so left out of the features: {names}.")
    return notes


def _were_filled(cells: ChangedCells) -> Mask:
    was_gap = cells.before.missing[cells.before_positions]
    return np.asarray(was_gap & ~cells.after.missing[cells.after_positions])


def _only(table: Table, ids: Collection[str]) -> Table:
    return table.with_columns(column for column in table.columns if column.id in ids)
