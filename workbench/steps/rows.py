"""Steps that remove rows."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from workbench.analysis.grouping import repeats, rows_with_full_key
from workbench.declarations import Input, Labels, RowIds, SomeRowIds
from workbench.errors import WorkbenchError
from workbench.steps.step import Learned, Reach, Step
from workbench.table.arrays import Ints
from workbench.table.parts import data_columns, is_synthetic
from workbench.table.table import Table
from workbench.wording import counted, listed


class DeleteRows(Step):
    """Remove particular rows."""

    id = "delete_rows"
    title = "Delete rows"
    icon = "table-row-remove"
    reach = "file"

    rows: RowIds = Field(title="Rows", description="The rows' ids.", min_length=1)

    def apply(self, table: Table, learned: Learned) -> Table:
        positions = table.rows.find(self.rows)
        if (absent := positions < 0).any():
            raise WorkbenchError(f"There is no row {self.rows[absent.argmax()]}.")
        return table.without_rows(positions)

    def describe(self) -> str:
        if len(self.rows) > 3:
            return f"Deleted {counted(len(self.rows), 'chosen row')}"
        return f"Deleted {'row' if len(self.rows) == 1 else 'rows'} {listed(map(str, self.rows))}"

    def limited_to(self, rows: Ints) -> Step | None:
        kept = np.intersect1d(self.rows, rows).tolist()
        return self.changed(rows=tuple(kept)) if kept else None

    def joined(self, other: Step) -> Step | None:
        if not isinstance(other, DeleteRows):
            return None
        return self.changed(rows=tuple(dict.fromkeys(self.rows + other.rows)))


class RemoveDuplicates(Step):
    """Keep one of each set of rows that are exactly alike."""

    id = "remove_duplicates"
    title = "Remove duplicates"
    icon = "content-duplicate"
    menu = ("Clean", "Rows")
    reach = "table"

    columns: Annotated[tuple[str, ...], Input("columns")] = Field(
        (),
        title="Compare only",
        description="Choose none to compare whole rows. A gap in these matches nothing.",
    )
    keep: Annotated[
        Literal["first", "last"], Labels({"first": "The first row", "last": "The last row"})
    ] = Field("first", title="Keep", description="Which row of each set stays.")
    rows: SomeRowIds = Field(None, title="Rows", description="Row ids; all rows if left out.")

    def reads(self) -> tuple[str, ...]:
        return self.columns

    def replay_reach(self) -> Reach:
        return self.reach if self.rows is None else "file"

    def apply(self, table: Table, learned: Learned) -> Table:
        key = table.only(self.columns).columns
        candidates = rows_with_full_key(key) if key else np.arange(len(table))
        if self.rows is not None:
            candidates = np.intersect1d(candidates, table.rows.positions(self.rows))
        # Rows that balancing copied are meant, and twins may lie in different parts of a split.
        candidates = candidates[~is_synthetic(table)[candidates]]
        found = repeats(key or data_columns(table), candidates)
        surplus = found.all_but_first() if self.keep == "first" else found.all_but_last()
        return table.without_rows(surplus)

    def describe(self) -> str:
        alike = f"rows with the same {listed(self.columns)}" if self.columns else "duplicate rows"
        return f"Removed {alike}, keeping the {self.keep}"

    def limited_to(self, rows: Ints) -> Step | None:
        return self.changed(rows=tuple(rows.tolist()))
