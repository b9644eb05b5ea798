"""The step that splits rows into training and test sets, or into folds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
import pyarrow as pa
from pydantic import Field, model_validator

from workbench.compute.cache import cached_per_table
from workbench.declarations import ChoiceLabels, Input, OnlyWhen
from workbench.engine.partitioning import Partitioning, RowWise, WholeTable
from workbench.engine.splitting_step import SplittingStep
from workbench.engine.step import Learned, NewIds, Step, parse_step
from workbench.engine.step_parameters import Seed, percent
from workbench.errors import WorkbenchError
from workbench.prepare import partitions
from workbench.prepare.targets import strata
from workbench.table.arrays import Ints, Mask, same
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.row_ids import gather_cells
from workbench.table.table import Table
from workbench.table.train_test import FOLD_ID, SPLIT_ID, split_column, with_bookkeeping, with_parts
from workbench.wording import counted, quoted

SplitMethod = Literal[
    "holdout", "repeated_holdout", "k_fold", "leave_one_out",
    "by_group", "group_k_fold", "by_time", "by_value",
]  # fmt: skip
_METHODS = {
    "holdout": "Holdout",
    "repeated_holdout": "Repeated holdout",
    "k_fold": "K folds",
    "leave_one_out": "Leave one out",
    "by_group": "By group",
    "group_k_fold": "K folds, by group",
    "by_time": "By time",
    "by_value": "By a column's value",
}
_STRATIFIED = ("holdout", "repeated_holdout", "k_fold")
_BY_COLUMN = ("by_group", "group_k_fold", "by_time", "by_value")
_BY_SHARE = ("holdout", "repeated_holdout", "by_group", "by_time")
_WITH_FOLDS = ("repeated_holdout", "k_fold", "group_k_fold")


def _only(*methods: str) -> OnlyWhen:
    return OnlyWhen("method", methods)


class Split(SplittingStep):
    """Divide the rows into a training part, which later steps learn from, and a test part."""

    id = "split"
    title = "Split into train and test"
    icon = "call-split"

    method: Annotated[SplitMethod, ChoiceLabels(_METHODS)] = Field(
        "holdout", title="Method", description="How the test rows are chosen."
    )
    column: Annotated[str | None, Input("column"), _only(*_BY_COLUMN)] = Field(
        None, title="Column", description="It holds the groups, the times or the test value."
    )
    test_value: Annotated[str | None, Input("value"), _only("by_value")] = Field(
        None, title="Test value", description="The value that test rows have."
    )
    test_share: Annotated[float, _only(*_BY_SHARE)] = Field(
        0.2, title="Test share", description="Of the rows: 0.2 is one in five.", gt=0, lt=1
    )
    folds: Annotated[int, _only(*_WITH_FOLDS)] = Field(
        5, title="Folds", description="How many folds, or how many repeats.", ge=2, le=100
    )
    fold: Annotated[int, _only(*_WITH_FOLDS, "leave_one_out")] = Field(
        1, title="Fold shown", description="The one that the table shows as its test part.", ge=1
    )
    stratify: Annotated[str | None, Input("column"), _only(*_STRATIFIED)] = Field(
        None,
        title="Stratify by",
        description="Each part gets the same shares of this column's classes, or of its tenths.",
    )
    seed: Annotated[Seed, _only(*_STRATIFIED, "by_group", "group_k_fold")] = 0
    after: Annotated[tuple[dict[str, Any], ...] | None, Input("hidden")] = Field(
        None,
        title="Its column is made by",
        description="Later steps, which run on a copy only to choose the test rows.",
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.method in _BY_COLUMN and self.column is None:
            raise ValueError("Choose the column to split by.")
        if self.method not in _BY_COLUMN and self.column is not None:
            raise ValueError(f"To split by a column, the method is one of {', '.join(_BY_COLUMN)}.")
        if self.method not in _STRATIFIED and self.stratify is not None:
            raise ValueError(f"Only {', '.join(_STRATIFIED)} can be stratified.")
        if self.method == "by_value" and self.test_value is None:
            raise ValueError("Give the value that test rows have.")
        if self.method in _WITH_FOLDS and self.fold > self.folds:
            raise ValueError(f"There is no fold {self.fold} among {self.folds}.")
        return self

    @property
    def key_name(self) -> str | None:
        return self.column or self.stratify

    @property
    def preserves(self) -> Literal["groups", "time_order"] | None:
        if self.method in ("by_group", "group_k_fold"):
            return "groups"
        return "time_order" if self.method == "by_time" else None

    def data_held(self, is_fitted: bool) -> str:
        return next(filter(None, (step.data_held(False) for step in self.earlier_steps())), "")

    def earlier_steps(self) -> list[Step]:
        return [parse_step(step, may_read=False) for step in self.after or ()]

    def with_earlier_steps(self, steps: Sequence[Step]) -> Self:
        return self.changed(after=tuple(step.to_json() for step in steps) or None)

    def carried_over(self, new_ids: NewIds) -> Step:
        carried = (step.carried_over(new_ids) for step in self.earlier_steps())
        return self.with_earlier_steps(list(filter(None, carried)))

    def reads(self) -> tuple[str, ...]:
        if self.after:
            return self.earlier_steps()[0].reads()
        return (self.key_name,) if self.key_name else ()

    def partitioning(self) -> Partitioning:
        return RowWise() if self.method == "by_value" and not self.after else WholeTable()

    @cached_per_table
    def key(self, table: Table) -> Column:
        made = table
        for step in self.earlier_steps():
            try:
                made = step.apply(made, step.fit(made))
            except WorkbenchError:
                # A correction by hand may be of a row that this table does not have.
                if step.scope() != "file":
                    raise
            made = made.with_columns(
                c if c.id else replace(c, id=f"new {c.token}") for c in made.columns
            )
        column = made[str(self.key_name)]
        if made.rows is table.rows:
            return column
        return column.with_cells(gather_cells(column.cells, made.rows.find(table.rows.ids)))

    def fold_count(self, rows: int) -> int:
        if self.method == "leave_one_out":
            return rows
        return self.folds if self.method in _WITH_FOLDS else 1

    def with_fold(self, fold: int) -> Self:
        return self.changed(fold=fold)

    def apply(self, table: Table, learned: Learned) -> Table:
        if split_column(table):
            raise WorkbenchError("The table is already split. Change that step instead.")
        folds = self.fold_numbers(table)
        test = self._held_out(table) if folds is None else folds == self.fold
        kind = self.preserves
        result = with_parts(
            table, test, kind and partitions.key_of(kind, self.key(table), table.rows)
        )
        if self.stratify:
            stratified = frozenset({self.key(table).id})
            result = result.replacing(replace(result.by_id[SPLIT_ID], made_from=stratified))
        if folds is None:
            return result
        return with_bookkeeping(result, FOLD_ID, Cells.of(pa.array(folds)))

    def fold_numbers(self, table: Table) -> Ints | None:
        """Return each row's fold, from 1, or None unless the method tests every row once."""
        if self.method == "k_fold":
            return partitions.stratified_folds(self._strata(table), self.folds, self.seed) + 1
        if self.method == "group_k_fold":
            return partitions.group_folds(self.key(table), self.folds, self.seed) + 1
        if self.method != "leave_one_out":
            return None
        if len(table) < max(2, self.fold):
            raise WorkbenchError(f"Row {self.fold:,} of {len(table):,} cannot be left out.")
        return np.arange(1, len(table) + 1)

    def describe(self) -> str:
        share, fold = percent(self.test_share), f"{self.fold} of {self.folds}"
        what = {
            "holdout": f"{share} of the rows",
            "repeated_holdout": f"{share} of the rows, repeat {fold}",
            "k_fold": f"fold {fold}",
            "leave_one_out": f"one row at a time, now number {self.fold:,}",
            "by_group": f"about {share} of the rows, in whole groups of {self.column}",
            "group_k_fold": f"fold {fold}, in whole groups of {self.column}",
            "by_time": f"the latest {share} of the rows by {self.column}",
            "by_value": f"the rows where {self.column} is {quoted(self.test_value or '')}",
        }[self.method]
        stratified = f", stratified by {self.stratify}" if self.stratify else ""
        return f"Set aside for testing {what}{stratified}"

    def _held_out(self, table: Table) -> Mask:
        if self.method == "by_value":
            marker = self.key(table)
            return same(marker.distinct, self.test_value)[marker.codes]
        if len(table) < 2:
            raise WorkbenchError(f"A table of {counted(len(table), 'row')} cannot be split.")
        count = min(int(np.ceil(round(self.test_share * len(table), 6))), len(table) - 1) or 1
        if self.method == "by_group":
            return partitions.group_sample(self.key(table), count, self.seed)
        if self.method == "by_time":
            return partitions.latest_rows(partitions.times_of(self.key(table)), count)
        repeat = self.fold if self.method == "repeated_holdout" else 1
        return partitions.stratified_sample(self._strata(table), count, self.seed, repeat)

    def _strata(self, table: Table) -> Ints:
        return strata(self.key(table)) if self.stratify else np.zeros(len(table), np.int64)
