"""Steps that remove rows."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from workbench.compute.grouping import repeats, rows_with_full_key
from workbench.declarations import ChoiceLabels, ChosenRows, Input
from workbench.engine.partitioning import ByKey, Partitioning, ShuffleKey
from workbench.engine.step import Learned, RowsChoice, Step, positions_of
from workbench.table.arrays import Ints
from workbench.table.keys import as_keys
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.table.train_test import data_columns, is_synthetic
from workbench.wording import counted, listed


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
