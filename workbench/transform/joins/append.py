"""The step that appends the rows of a second table, as a union by column name."""

from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field

from workbench import progress
from workbench.declarations import ChoiceLabels, ColumnName, Declared, Input, Lead, one_or_many
from workbench.engine.computed_columns import with_added
from workbench.engine.partitioning import Partitioning, WholeTable
from workbench.engine.step import Learned
from workbench.errors import WorkbenchError
from workbench.table.arrays import texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.row_ids import concat_cells, gather_cells
from workbench.table.table import Rows, Table
from workbench.table.train_test import split_column
from workbench.transform.joins.second_table import WithSecondTable
from workbench.transform.key_matching import conformed, match_names
from workbench.wording import counted, listed, quoted


class SameColumn(Declared):
    column: ColumnName = Field(title="Column", description="Its name in this table.")
    there: Annotated[str, Input("other_column"), Lead("=")] = Field(
        title="In the second table", description="Its name in the second table."
    )


class Append(WithSecondTable):
    """Add the rows of a second table at the end. Columns are matched by name, in any letter case
    or order, and dates and numbers are rewritten to read as this table's do."""

    id = "append"
    title = "Append a table"
    icon = "table-row-plus-after"
    menu = ("Clean", "Combine")
    search_terms = ("union", "stack", "concatenate tables")

    named: Annotated[
        tuple[SameColumn, ...],
        BeforeValidator(one_or_many),
        ChoiceLabels({"add": "Pair two columns"}),
    ] = Field(
        (), title="Named differently", description="Pairs of columns that hold the same thing."
    )
    new_columns: bool = Field(
        True, title="Add its other columns", description="They are empty in this table's rows."
    )
    source_column: Annotated[str | None, ChoiceLabels({None: "Do not mark them"})] = Field(
        None,
        title="Mark the new rows in",
        description="The name of a column, new or not, to hold the second table's name.",
    )

    def reads(self) -> tuple[str, ...]:
        return tuple(pair.column for pair in self.named)

    def partitioning(self) -> Partitioning:
        return WholeTable()

    def apply(self, table: Table, learned: Learned) -> Table:
        if split_column(table):
            raise WorkbenchError("The new rows would be in neither part. Append before the split.")
        other, twins = self.table.table, self._twins(table)
        below = {
            here: conformed(other[there], table[here])
            for there, here in progress.track(twins.items())
        }
        extra = [c for c in other.columns if self.new_columns and c.name not in twins]
        if name := self.source_column:
            if name in below or name in other:
                raise WorkbenchError(f"{self.table.name} already has a column {quoted(name)}.")
            names = Cells.from_codes(np.zeros(len(other), np.int32), texts([self.table.name]))
            mark = Column(name, names, Meaning())
            if name in table:
                below[name] = mark
            else:
                extra.append(mark)
        empty = [Column(c.name, _empty(c, len(table)), c.meaning) for c in extra]
        wider = with_added(table, empty)
        below |= dict(zip(wider.names[len(table.columns) :], extra, strict=True))
        columns = tuple(
            c.with_cells(
                concat_cells(
                    c.cells, below[c.name].cells if c.name in below else _empty(c, len(other))
                )
            )
            for c in progress.track(wider.columns)
        )
        return Table(
            columns, Rows(np.concatenate([table.rows.ids, -other.rows.ids])), table.remarks
        )

    def notes(self, table: Table) -> list[str]:
        other, twins = self.table.table, self._twins(table)
        matched = {*twins.values(), self.source_column}
        fate = "added" if self.new_columns else "left out"
        unlike = (
            here
            for there, here in twins.items()
            if other[there].meaning.type != table[here].meaning.type
            and not (other[there].distinct_missing.all() or table[here].distinct_missing.all())
        )
        lists = {
            "Only here": listed(name for name in table.names if name not in matched),
            f"Only there, and {fate}": listed(name for name in other.names if name not in twins),
            "Of another type there": listed(unlike),
            "Read in this table's day order": listed(
                here
                for there, here in twins.items()
                if other[there].meaning.type == "date" and other[there].date_parts.ambiguous.any()
            ),
        }
        sentences = (f"{what}: {names}." for what, names in lists.items() if names)
        return [f"{counted(len(twins), 'column')} matched.", *sentences]

    def describe(self) -> str:
        return f"Appended the rows of {self.table.title}"

    def _twins(self, table: Table) -> dict[str, str]:
        """Map each matched column's name in the second table to its name in this one."""
        paired = {self.table.column(pair.there).name: pair.column for pair in self.named}
        if len(set(paired.values())) < len(self.named):
            raise WorkbenchError("A column may be paired only once.")
        there = (name for name in self.table.table.names if name not in paired)
        return match_names(there, (n for n in table.names if n not in paired.values())) | paired


def _empty(like: Column, count: int) -> Cells:
    return gather_cells(like.cells, np.full(count, -1))
