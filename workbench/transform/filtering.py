"""Steps that filter rows by a condition, sort rows and reorder columns."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from workbench.compute.aggregation import ranks
from workbench.compute.row_conditions import Conditions, Match, answers_to, columns_tested, in_words
from workbench.declarations import (
    ChoiceLabels,
    ColumnName,
    ColumnRecord,
    Input,
    Purpose,
    one_or_many,
)
from workbench.engine.partitioning import Partitioning, Sorting
from workbench.engine.step import ColumnUse, Learned, Step
from workbench.engine.step_parameters import limits_in
from workbench.table.table import Table
from workbench.wording import counted, listed


class FilterRows(Step):
    """Keep or remove the rows that meet a condition."""

    id = "filter_rows"
    title = "Keep or remove rows"
    icon = "filter-outline"
    menu = ("Clean", "Rows")

    action: Annotated[
        Literal["keep", "remove"],
        ChoiceLabels({"remove": "Remove these rows", "keep": "Keep only these rows"}),
    ] = Field(title="Action", description="The preview shows the rows that would go.")
    where: Conditions = Field(
        title="Where", description="The conditions that pick the rows.", min_length=1
    )
    match: Match = "all"

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"action": "remove", "where": [{"column": given.get("column")}]}

    def reads(self) -> tuple[str, ...]:
        return columns_tested(self.where)

    def column_use(self) -> ColumnUse:
        """Only thresholds count: one on the target drops hard rows, but classes define the task."""
        return ColumnUse(predictors=limits_in(self.where))

    def apply(self, table: Table, learned: Learned) -> Table:
        met = answers_to(self.where, self.match, table).yes
        return table.without_rows(np.flatnonzero(met == (self.action == "remove")))

    def notes(self, table: Table) -> list[str]:
        count = int(answers_to(self.where, self.match, table).unknown.sum())
        fate = "kept" if self.action == "remove" else "removed"
        why = "as a value to compare is a gap or unreadable"
        return [f"{counted(count, 'row')} {fate} {why}."] if count else []

    def describe(self) -> str:
        verb = "Kept only" if self.action == "keep" else "Removed"
        return f"{verb} the rows where {in_words(self.where, self.match)}"


class SortKey(ColumnRecord):
    column: ColumnName = Field(title="Column", description="The column to sort by.")
    order: Annotated[
        Literal["ascending", "descending"],
        ChoiceLabels(
            {"ascending": "Smallest first, A to Z", "descending": "Largest first, Z to A"}
        ),
    ] = Field("ascending", title="Order", description="Gaps come last either way.")


class SortRows(Step):
    """Put the rows in order for good. Rows that tie keep their order, and gaps come last."""

    id = "sort_rows"
    title = "Sort rows"
    icon = "sort"
    menu = ("Clean", "Rows")

    by: Annotated[
        tuple[SortKey, ...], BeforeValidator(one_or_many), ChoiceLabels({"add": "Then by"})
    ] = Field(title="Sort by", description="Each column settles the ties above it.", min_length=1)

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"by": [{"column": given.get("column")}]}

    def reads(self) -> tuple[str, ...]:
        return tuple(key.column for key in self.by)

    def partitioning(self) -> Partitioning:
        return Sorting()

    def apply(self, table: Table, learned: Learned) -> Table:
        for name in self.reads():
            table[name].require_century(for_order_only=True)
        order = np.lexsort([ranks(table[k.column], k.order == "descending") for k in self.by[::-1]])
        result = table if (np.diff(order) > 0).all() else table.select(order)
        return replace(result, sorted_by=frozenset(table[name].id for name in self.reads()))

    def describe(self) -> str:
        keys = (key.column + " (descending)" * (key.order == "descending") for key in self.by)
        return f"Sorted the rows by {listed(keys)}"


class ReorderColumns(Step):
    """Put the columns in another order."""

    id = "reorder_columns"
    title = "Reorder columns"
    icon = "view-column-outline"
    menu = ("Clean", "Columns")

    columns: Annotated[
        tuple[str, ...], BeforeValidator(one_or_many), Input("order"), Purpose("columns")
    ] = Field(
        title="Order",
        description="From left to right. Any not listed come last.",
        min_length=1,
    )

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.only([*self.columns, *table.names])

    def describe(self) -> str:
        return f"Reordered the columns, starting with {listed(self.columns)}"
