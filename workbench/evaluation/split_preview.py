"""The preview of a split: its parts, and the records that would leak between them."""

from dataclasses import dataclass

from workbench.history.history import History
from workbench.history.revision import Revision
from workbench.history.states import run_step
from workbench.history.step_order import StepOrder
from workbench.prepare.plot_classes import plot_classes
from workbench.prepare.splitting.overlap import straddling_duplicates, straddling_identifiers
from workbench.prepare.splitting.split import Split
from workbench.table.arrays import Ints
from workbench.table.column import Column
from workbench.table.train_test import FOLD_ID, is_test

MAX_FOLDS = 10


@dataclass(frozen=True, eq=False)
class SplitPreview:
    step: Split
    fold_count: int
    kinds: list[str]
    # These count the rows of each class in each part and in each fold.
    parts: dict[str, Ints]
    folds: dict[str, Ints]
    # The ids of the rows that have a duplicate in the other part.
    duplicates: Ints
    shared_identifiers: dict[str, int]
    # The number of steps that would be fitted again.
    refitted: int


def preview_split(
    history: History, revision: Revision, step: Split, target: Column | None
) -> SplitPreview:
    place, step = StepOrder(history, revision.entries).placed(step)
    _, table = run_step(step, 0, history.table_after(revision.entries[:place]))
    test, count = is_test(table), step.fold_count(len(table))
    kinds = plot_classes(table.by_id.get(target.id) if target else None, len(table))
    folds = {}
    if FOLD_ID in table.by_id and count <= MAX_FOLDS:
        numbers = table.by_id[FOLD_ID].numbers
        folds = {f"Fold {n}": kinds.counts_among(numbers == n) for n in range(1, count + 1)}
    return SplitPreview(
        step,
        count,
        kinds.names,
        {"Train": kinds.counts_among(~test), "Test": kinds.counts_among(test)},
        folds,
        table.rows.ids[straddling_duplicates(table, test)],
        straddling_identifiers(table, test),
        sum(entry.is_on and entry.step.learns for entry in revision.entries[place:]),
    )
