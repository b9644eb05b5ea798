"""Listwise deletion of incomplete rows, and deletion of sparse columns."""

from typing import Annotated

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from workbench import progress
from workbench.declarations import Input, Purpose
from workbench.engine.step import Learned, Step
from workbench.errors import WorkbenchError
from workbench.table.applicability import imputable_cells
from workbench.table.arrays import Mask
from workbench.table.table import Table
from workbench.table.train_test import data_columns
from workbench.wording import figure, listed


class DeleteIncompleteRows(Step):
    """Remove the rows that have a gap. Choose the target alone to remove rows without a label."""

    id = "delete_incomplete_rows"
    title = "Delete incomplete rows"
    icon = "table-row-remove"
    menu = ("Clean", "Gaps")
    search_terms = ("remove blank rows", "dropna")

    columns: Annotated[tuple[str, ...], Input("columns"), Purpose("columns")] = Field(
        (), title="With a gap in", description="Any column, if none is chosen."
    )

    def incomplete_rows(self, table: Table) -> Mask:
        incomplete = np.zeros(len(table), bool)
        for column in progress.track(table.only(self.columns).columns or data_columns(table)):
            if column.distinct_missing.any():
                incomplete |= imputable_cells(table, column)
        return incomplete

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.without_rows(np.flatnonzero(self.incomplete_rows(table)))

    def describe(self) -> str:
        return f"Deleted the rows with a gap in {listed(self.columns, joiner='or') or 'any column'}"


class SparseColumns(TypedDict):
    columns: list[str]


class DeleteSparseColumns(Step[SparseColumns]):
    """Remove the columns in which too many values are missing. The target is always kept."""

    id = "delete_sparse_columns"
    title = "Delete columns with many gaps"
    icon = "table-column-remove"
    menu = ("Clean", "Gaps")

    percent: float = Field(
        50.0,
        title="More gaps than (%)",
        description="A column goes if more than this share of its cells are gaps.",
        ge=0,
        lt=100,
    )

    def fit(self, table: Table) -> SparseColumns:
        sparse = [
            column.name
            for column in progress.track(data_columns(table))
            if column.meaning.role != "target"
            and column.distinct_missing.any()
            and 100 * np.count_nonzero(imputable_cells(table, column)) > self.percent * len(table)
        ]
        return {"columns": sparse}

    def apply(self, table: Table, learned: SparseColumns) -> Table:
        sparse = set(learned["columns"])
        if sparse and all(column.name in sparse for column in data_columns(table)):
            raise WorkbenchError("Every column has that many gaps, and a table must keep one.")
        return table.with_columns(c for c in table.columns if c.name not in sparse)

    def describe(self) -> str:
        return f"Deleted the columns with more than {figure(self.percent)}% gaps"
