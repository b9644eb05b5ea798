"""The step that sets a column's values by those of another column."""

from typing import Annotated

from pydantic import Field

from workbench.declarations import ColumnName, Input
from workbench.engine.step import ColumnUse, Learned, RowsChoice
from workbench.table.arrays import texts, to_mask
from workbench.table.keys import index_among
from workbench.table.table import Table
from workbench.wording import listed, quoted


class LookUpValues(RowsChoice):
    """Write into a column the value that goes with each value of another, such as the region of
    each city. Rows with any other value stay as they are."""

    id = "look_up_values"
    title = "Set values by another column"
    icon = "table-search"
    menu = ("Clean", "Values")
    search_terms = ("mapping", "recode", "lookup table")

    column: ColumnName = Field(title="Column", description="The column to write in.")
    by: ColumnName = Field(title="By", description="The column that decides.")
    mapping: Annotated[dict[str, str], Input("value", "by")] = Field(
        title="Values", description="Each of its values, and what to write for it.", min_length=1
    )
    only_gaps: bool = Field(False, title="Only fill gaps", description="Other cells stay.")

    def column_use(self) -> ColumnUse:
        return ColumnUse((self.column,) if self.rows is None else (), (self.by,))

    def apply(self, table: Table, learned: Learned) -> Table:
        column, by = table[self.column], table[self.by]
        new = texts(list(self.mapping.values())).take(index_among(by.distinct, list(self.mapping)))
        wanted = to_mask(new.is_valid())
        rows = self.positions(table)
        rows = by.rows_with(wanted) if rows is None else rows[wanted[by.codes[rows]]]
        if self.only_gaps:
            rows = rows[column.missing[rows]]
        cells = column.cells.replaced(rows, new.take(by.codes[rows]))
        return table.replacing(column.with_cells(cells))

    def describe(self) -> str:
        pairs = (f"{quoted(new)} for {quoted(key)}" for key, new in self.mapping.items())
        subject = f"Filled the gaps of {self.column}" if self.only_gaps else f"Set {self.column}"
        return f"{subject} by {self.by}{self._limit}: {listed(pairs, most=3)}"
