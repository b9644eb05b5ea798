"""Setting rows aside for testing."""

from typing import Literal

import numpy as np
from pydantic import Field

from workbench.declarations import ColumnName
from workbench.errors import WorkbenchError
from workbench.steps.step import Learned, Step
from workbench.table.arrays import same, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.parts import SPLIT_ID, TEST, TRAIN, split_column
from workbench.table.table import Table
from workbench.wording import quoted


class Split(Step):
    """Divide the rows into a training part, which later steps learn from, and a test part."""

    id = "split"
    title = "Split into train and test"
    icon = "call-split"
    menu = ("Prepare", "Rows")
    splits = True

    method: Literal["by_value"] = Field(title="Method", description="How rows are chosen.")
    column: ColumnName = Field(title="Column", description="The column that marks test rows.")
    test_value: str = Field(title="Test value", description="The value that test rows have.")

    def reads(self) -> tuple[str, ...]:
        return (self.column,)

    def apply(self, table: Table, learned: Learned) -> Table:
        if split_column(table):
            raise WorkbenchError("The table is already split. Change that step instead.")
        marker = table[self.column]
        test = same(marker.distinct, self.test_value)[marker.codes]
        cells = Cells.from_codes(test.astype(np.int32), texts([TRAIN, TEST]))
        column = Column(table.free_name("split"), cells, Meaning(role="ignored"), SPLIT_ID)
        return table.with_columns([*table.columns, column])

    def describe(self) -> str:
        return f"Set aside for testing the rows where {self.column} is {quoted(self.test_value)}"
