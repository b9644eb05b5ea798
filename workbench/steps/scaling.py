"""Putting columns on a common scale."""

from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, model_validator

from workbench import progress
from workbench.analysis.distribution import Distribution
from workbench.declarations import Labels, OnlyWhen
from workbench.errors import WorkbenchError
from workbench.steps.step import ColumnsStep, Learned, learned_for, unless_quantity
from workbench.table.arrays import NO_TEXT, Floats, as_text
from workbench.table.column import Column
from workbench.table.numbers import in_convention
from workbench.table.table import Table
from workbench.wording import figure, quoted

_METHODS = {"min_max": "Min-max", "z_score": "Z-score"}
_FOR_MIN_MAX = OnlyWhen("method", ("min_max",))


class Scale(ColumnsStep):
    """Shift and stretch numbers so that no column outweighs the others by its unit."""

    id = "scale"
    title = "Scale"
    icon = "arrow-expand-horizontal"
    menu = ("Prepare", "Numbers")

    method: Annotated[Literal["min_max", "z_score"], Labels(_METHODS)] = Field(
        "min_max", title="Method", description="To a fixed range, or to mean 0 and deviation 1."
    )
    low: Annotated[float, _FOR_MIN_MAX] = Field(
        0.0, title="From", description="What the smallest value becomes."
    )
    high: Annotated[float, _FOR_MIN_MAX] = Field(
        1.0, title="To", description="What the largest value becomes."
    )

    @model_validator(mode="after")
    def _range_rises(self) -> Self:
        if self.low >= self.high:
            raise ValueError("The new range must run from a smaller number to a larger one.")
        return self

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        return unless_quantity(column)

    def fit(self, table: Table) -> Learned:
        return {column.name: self._fitted(column) for column in progress.track(self.chosen(table))}

    def apply(self, table: Table, learned: Learned) -> Table:
        columns = progress.track(self.chosen(table))
        return table.replacing(*(self._scaled(c, learned_for(c, learned)) for c in columns))

    def transform(self, numbers: Floats, fitted: dict[str, float]) -> Floats:
        """A constant column goes to the start of the range, or to 0."""
        with np.errstate(over="ignore", invalid="ignore"):
            if self.method == "z_score":
                return (numbers - fitted["mean"]) / (fitted["deviation"] or 1.0)
            share = (numbers - fitted["min"]) / (fitted["max"] - fitted["min"] or 1.0)
            return self.low + share * (self.high - self.low)

    def describe(self) -> str:
        if self.method == "z_score":
            return f"Scaled {self._subject} to z-scores"
        return f"Scaled {self._subject} to run from {figure(self.low)} to {figure(self.high)}"

    def _fitted(self, column: Column) -> dict[str, float]:
        numbers = Distribution.of(column)
        if not numbers.size:
            raise WorkbenchError(f"{quoted(column.name)} has no numbers to learn from.")
        if not np.isfinite(numbers.maximum - numbers.minimum):
            raise WorkbenchError(
                f"The numbers in {quoted(column.name)} are too far apart to scale."
            )
        if self.method == "z_score":
            return {"mean": numbers.mean, "deviation": numbers.deviation}
        return {"min": numbers.minimum, "max": numbers.maximum}

    def _scaled(self, column: Column, fitted: dict[str, float]) -> Column:
        numbers = column.distinct_numbers
        scaled = pa.array(self.transform(numbers, fitted), from_pandas=True)
        plain = column.meaning.changed(
            attribute="interval", thousands="", prefix="", suffix="", rescaled=True
        )
        if (np.isnan(numbers) & ~column.distinct_missing).any():
            # Cells that will not convert stay as they are, so the column stays text.
            text = pc.if_else(np.isnan(numbers), NO_TEXT, in_convention(as_text(scaled), plain))
            return replace(column.rewritten(text), meaning=plain)
        cells = column.cells.mapped(scaled)
        return replace(column, cells=cells, meaning=plain.changed(missing=(), decimal="."))
