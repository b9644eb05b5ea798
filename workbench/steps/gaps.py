"""Filling gaps."""

from typing import Annotated, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, model_validator

from workbench import progress
from workbench.analysis.distribution import Distribution
from workbench.declarations import Labels, OnlyWhen
from workbench.errors import WorkbenchError
from workbench.steps.step import Learned, RowLimited, learned_for, unless_quantity
from workbench.steps.writing import with_numbers
from workbench.table.applicability import real_gaps
from workbench.table.column import Column
from workbench.table.numbers import rounded
from workbench.table.table import Table
from workbench.wording import quoted

_METHODS = {
    "median": "The median",
    "mean": "The mean",
    "mode": "The commonest value",
    "constant": "A value of mine",
}


class Impute(RowLimited):
    """Fill empty cells and marks for missing with a value learned from the rest."""

    id = "impute"
    title = "Fill gaps"
    icon = "format-color-fill"
    menu = ("Clean", "Gaps")

    method: Annotated[Literal["median", "mean", "mode", "constant"], Labels(_METHODS)] = Field(
        "median", title="Fill with", description="The median is not pulled about by outliers."
    )
    value: Annotated[str | None, OnlyWhen("method", ("constant",))] = Field(
        None, title="Value", description="The text to put in each gap."
    )

    @model_validator(mode="after")
    def _constant_is_given(self) -> Self:
        if self.method == "constant" and not self.value:
            raise ValueError("Give the value to fill with.")
        return self

    @property
    def learns(self) -> bool:
        return self.method != "constant"

    def fit(self, table: Table) -> Learned:
        if self.method == "constant":
            return {}
        columns = progress.track(self.chosen(table))
        return {column.name: {self.method: self._statistic(column)} for column in columns}

    def apply(self, table: Table, learned: Learned) -> Table:
        for column in progress.track(self.chosen(table)):
            gaps = np.flatnonzero(real_gaps(table, column))
            if (chosen := self.positions(table)) is not None:
                gaps = np.intersect1d(gaps, chosen)
            is_constant = self.method == "constant"
            fill = self.value if is_constant else learned_for(column, learned)[self.method]
            if isinstance(fill, str):
                column = column.with_cells(column.cells.replaced(gaps, pa.repeat(fill, len(gaps))))
            else:
                column = with_numbers(column, gaps, np.full(len(gaps), fill, float))
            table = table.replacing(column)
        return table

    def describe(self) -> str:
        fill = quoted(self.value or "") if self.method == "constant" else f"the {self.method}"
        return f"Filled the gaps in {self._subject} with {fill}"

    def _statistic(self, column: Column) -> str | float:
        nothing = WorkbenchError(f"{quoted(column.name)} has no values to learn from.")
        if column.distinct_missing.all():
            raise nothing
        if self.method == "mode":
            return _commonest(column)
        if refusal := unless_quantity(column):
            raise WorkbenchError(
                f"{quoted(column.name)} has no {self.method}: {refusal}. "
                "Fill it with the commonest value instead."
            )
        numbers = Distribution.of(column)
        if not numbers.size:
            raise nothing
        return rounded(numbers.mean if self.method == "mean" else numbers.median)


def _commonest(column: Column) -> str:
    """Of equally common values the smallest wins, so that row order does not matter."""
    counts = np.where(column.distinct_missing, 0, column.counts)
    tied = counts == counts.max()
    numbers = np.where(tied, column.distinct_numbers, np.nan)
    if column.meaning.type == "number" and not np.isnan(numbers).all():
        return str(column.distinct[int(np.nanargmin(numbers))].as_py())
    return str(pc.min(column.distinct.filter(tied)).as_py())
