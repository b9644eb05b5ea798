"""Steps on whole rows: numbering, deleting, filtering and sorting them, and removing duplicates."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
from pydantic import BeforeValidator, Field

from workbench.compute.aggregation import ranks
from workbench.compute.grouping import repeats, rows_with_full_key
from workbench.compute.row_conditions import Conditions, Match, answers_to, columns_tested, in_words
from workbench.declarations import (
    ChoiceLabels,
    ChosenRows,
    ColumnName,
    ColumnRecord,
    Input,
    one_or_many,
)
from workbench.engine.deriving_step import NewName
from workbench.engine.partitioning import ByKey, Partitioning, ShuffleKey, Sorting, WholeTable
from workbench.engine.step import ColumnUse, Learned, RowsChoice, Step, positions_of
from workbench.engine.step_parameters import limits_in
from workbench.table.arrays import Ints
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.keys import as_keys
from workbench.table.meaning import Meaning
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.table.train_test import data_columns, is_synthetic, is_test
from workbench.wording import counted, listed


class NumberRows(Step):
    """Add a first column that numbers the rows in their present order. Once the table is split,
    the training rows are numbered first, so that their numbers say nothing of the test rows."""

    id = "number_rows"
    title = "Number the rows"
    icon = "format-list-numbered"
    menu = ("Clean", "New columns")
    search_terms = ("row number", "index column", "fill series", "serial id")

    name: NewName = None
    start: int = Field(1, title="Start at", description="The first row's number.", ge=0, le=10**15)

    def partitioning(self) -> Partitioning:
        return WholeTable()

    def apply(self, table: Table, learned: Learned) -> Table:
        places = np.empty(len(table), np.int32)
        places[np.argsort(is_test(table), kind="stable")] = np.arange(len(table))
        cells = Cells.from_codes(places, pa.array(np.arange(len(table)) + self.start))
        meaning = Meaning(type="number", role="identifier", attribute="nominal")
        numbers = Column(self.name or table.free_name("row_number"), cells, meaning)
        return table.with_columns([numbers, *table.columns])

    def describe(self) -> str:
        return f"Numbered the rows from {self.start}"


class DeleteRows(Step):
    """Remove particular rows."""

    id = "delete_rows"
    title = "Delete rows"
    icon = "table-row-remove"
    operation = "correction"

    rows: ChosenRows = Field(title="Rows", description="The rows' ids.", min_length=1)

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.without_rows(positions_of(table, self.rows))

    def describe(self) -> str:
        if len(self.rows) > 3:
            return f"Deleted {counted(len(self.rows), 'chosen row')}"
        rows = listed(map(row_label, self.rows))
        return f"Deleted {'row' if len(self.rows) == 1 else 'rows'} {rows}"

    def adapted_to(self, table: Table) -> Step | None:
        return self.limited_to(table.rows.ids)

    def limited_to(self, rows: Ints) -> Step | None:
        kept = np.intersect1d(self.rows, rows).tolist()
        return self.changed(rows=tuple(kept)) if kept else None

    def joined(self, other: Step) -> Step | None:
        if not isinstance(other, DeleteRows):
            return None
        return self.changed(rows=tuple(dict.fromkeys(self.rows + other.rows)))


class RemoveDuplicates(RowsChoice):
    """Keep one of each set of rows that are exactly alike."""

    id = "remove_duplicates"
    title = "Remove duplicates"
    icon = "content-duplicate"
    menu = ("Clean", "Rows")
    search_terms = ("dedupe", "deduplicate", "UNIQUE", "distinct")

    columns: Annotated[tuple[str, ...], Input("columns")] = Field(
        (),
        title="Compare only",
        description="Choose none to compare whole rows. A gap in these matches nothing.",
    )
    keep: Annotated[
        Literal["first", "last"], ChoiceLabels({"first": "The first row", "last": "The last row"})
    ] = Field("first", title="Keep", description="Which row of each set stays.")

    def partitioning(self) -> Partitioning:
        return ByKey(self._shuffle_key, filters_by=self.columns)

    def apply(self, table: Table, learned: Learned) -> Table:
        key = table.only(self.columns).columns
        candidates = rows_with_full_key(key) if key else np.arange(len(table))
        if (chosen := self.positions(table)) is not None:
            candidates = candidates[np.isin(candidates, chosen)]
        # Oversampled copies are deliberate, and duplicates may lie in different parts of a split.
        candidates = candidates[~is_synthetic(table)[candidates]]
        found = repeats(key or data_columns(table), candidates)
        surplus = found.all_but_first() if self.keep == "first" else found.all_but_last()
        return table.without_rows(surplus)

    def describe(self) -> str:
        alike = f"rows with the same {listed(self.columns)}" if self.columns else "duplicate rows"
        return f"Removed {alike}, keeping the {self.keep}{self._limit}"

    def _shuffle_key(self, table: Table) -> ShuffleKey:
        key = table.only(self.columns).columns
        rows = rows_with_full_key(key) if key else np.arange(len(table))
        return ShuffleKey([(as_keys(c, c.distinct), c.codes) for c in key or table.columns], rows)


class FilterRows(Step):
    """Keep or remove the rows that meet a condition."""

    id = "filter_rows"
    title = "Keep or remove rows"
    icon = "filter-outline"
    menu = ("Clean", "Rows")
    search_terms = ("filter", "remove matching rows", "delete rows")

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
    search_terms = ("order by", "reorder rows permanently")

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
