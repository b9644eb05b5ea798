"""Refitting the steps that follow a split, afresh for each fold."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from workbench import progress
from workbench.engine.splitting_step import as_split
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.history.editing import split_entry
from workbench.history.history import History
from workbench.history.revision import Entry
from workbench.history.states import run_step
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import model_columns


def refitted(table: Table, history: History, entries: Sequence[Entry], start: int) -> Table:
    """Fit and apply the entries from `start` on to a fold's table, skipping the split."""
    may_differ = False
    for place in progress.track(range(start, len(entries))):
        entry, step = entries[place], entries[place].step
        if not entry.is_on or step.splits:
            continue
        try:
            with progress.part(0, 0):
                if may_differ and step.learns and step.setting("columns"):
                    step = _widened(step, history.table_after(entries[:place]), table)
                if narrowed := _narrowed(step, table):
                    names = table.names
                    _, table = run_step(narrowed, entry.id, table)
                    changes_columns = table.names != names or entry.effect.columns_removed > 0
                    may_differ |= step.learns and changes_columns
        except WorkbenchError as error:
            raise WorkbenchError(
                f"“{entry.step.describe()}” cannot run again on another fold. {error}"
            ) from error
    return table


class Folds:
    """The folds of a history's current split, whose entry is `entry`."""

    def __init__(self, history: History) -> None:
        self._history, self._entries = history, history.current.entries
        entry = split_entry(self._entries)
        if entry is None or (split := as_split(entry.step)) is None:
            raise WorkbenchError("The table is not split into train and test yet.")
        self.entry, self._split, self._place = entry, split, self._entries.index(entry)
        self._before = history.table_after(self._entries[: self._place])

    def __len__(self) -> int:
        return self._split.fold_count(len(self._before))

    def __iter__(self) -> Iterator[Table]:
        """Yield the finished table with each fold in turn as its test part."""
        for fold in range(1, len(self) + 1):
            with progress.part((fold - 1) / len(self), (fold - 1) / len(self)):
                _, table = run_step(self._split.with_fold(fold), self.entry.id, self._before)
                table = refitted(table, self._history, self._entries, self._place)
            yield table


def _widened(step: Step, shown: Table, fold: Table) -> Step:
    """A step that takes all of the shown table's features of a kind, such as its amounts, also
    takes those that only this fold has, such as one that it selected."""

    def kind(column: Column) -> tuple[str, bool] | None:
        meaning = column.meaning
        if meaning.role != "feature" or step.refusal(column):
            return None
        return meaning.type, meaning.type == "number" and meaning.attribute.endswith("binary")

    columns = step.setting("columns")
    taken = Counter(kind(column) for column in model_columns(shown) if column.name in columns)
    left = {kind(column) for column in model_columns(shown) if column.name not in columns}
    # What is done to a single column says nothing about others.
    whole = {each for each, count in taken.items() if each and count > 1} - left
    own = (c.name for c in model_columns(fold) if c.name not in shown and kind(c) in whole)
    return step.with_setting("columns", (*columns, *own))


def _narrowed(step: Step, table: Table) -> Step | None:
    """The step without the rows and columns that this fold lacks, such as a row that it dropped
    or a category that it never saw. None if that leaves nothing to do."""
    narrowed = step.without({name for name in step.reads() if name not in table})
    if narrowed and (rows := step.named_rows()):
        ids = np.array(rows, np.int64)
        if not (found := table.rows.find(ids) >= 0).all():
            return narrowed.limited_to(ids[found]) if found.any() else None
    return narrowed
