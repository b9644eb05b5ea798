"""Saying in words what a column holds."""

from pydantic import Field

from workbench.declarations import ColumnName
from workbench.steps.step import Learned, Step
from workbench.table.table import Table
from workbench.wording import quoted


class DescribeColumn(Step):
    """Write what a column holds, for the report's data dictionary."""

    id = "describe_column"
    title = "Describe a column"
    icon = "text-box-edit-outline"

    column: ColumnName = Field(title="Column", description="The column to describe.")
    description: str = Field(title="Description", description="What it holds, in your words.")

    def reads(self) -> tuple[str, ...]:
        return (self.column,)

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.replacing(table[self.column].with_meaning(description=self.description))

    def describe(self) -> str:
        return f"Described {self.column} as {quoted(self.description)}"
