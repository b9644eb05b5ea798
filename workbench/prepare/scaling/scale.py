"""Feature scaling: min-max, z-score, robust, decimal and logarithmic."""

from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, model_validator

from workbench import progress
from workbench.cleaning.outliers.treatment import QUARTILES
from workbench.compute.distribution import QuartileMethod
from workbench.compute.rounding import noise_in
from workbench.declarations import ChoiceLabels, OnlyWhen
from workbench.engine.step import (
    ColumnsStep,
    Inverse,
    learned_for,
    numbers_to_learn_from,
    unless_quantity,
)
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array, Floats, as_text
from workbench.table.column import Column
from workbench.table.numbers import in_convention
from workbench.table.table import Table
from workbench.wording import figure, listed, quoted

ScaleMethod = Literal["min_max", "z_score", "robust", "decimal", "divide", "log"]
METHODS: dict[ScaleMethod, str] = {
    "min_max": "Min-max",
    "z_score": "Z-score",
    "robust": "Robust",
    "decimal": "Decimal",
    "divide": "Divide",
    "log": "Logarithm",
}
_FOR_MIN_MAX = OnlyWhen("method", ("min_max",))
_FOR_Z_SCORE, _LEARNED = OnlyWhen("method", ("z_score",)), ChoiceLabels({None: "From the rows"})

# The one or two figures that a method needs of a column.
Scaler = dict[
    Literal["min", "max", "mean", "deviation", "median", "iqr", "divisor", "added"], float
]


class Scale(ColumnsStep[dict[str, Scaler]]):
    """Shift and stretch numbers so that no column outweighs the others by its unit."""

    id = "scale"
    title = "Scale"
    icon = "arrow-expand-horizontal"
    menu = ("Prepare", "Numbers")
    search_terms = ("normalise", "z-score", "min-max")

    method: Annotated[ScaleMethod, ChoiceLabels(METHODS)] = Field(
        "min_max",
        title="Method",
        description="Robust scaling uses the median and the IQR, which outliers do not move. "
        "A logarithm draws in a long tail.",
    )
    low: Annotated[float, _FOR_MIN_MAX] = Field(
        0.0, title="From", description="What the smallest value becomes."
    )
    high: Annotated[float, _FOR_MIN_MAX] = Field(
        1.0, title="To", description="What the largest value becomes."
    )
    mean: Annotated[float | None, _LEARNED, _FOR_Z_SCORE] = Field(
        None, title="Mean", description="Give it if it is known, as for a standardised test."
    )
    deviation: Annotated[float | None, _LEARNED, _FOR_Z_SCORE] = Field(
        None, title="Deviation", description="The standard deviation, if it is known.", gt=0
    )
    quartiles: Annotated[QuartileMethod, QUARTILES, OnlyWhen("method", ("robust",))] = Field(
        "halves", title="Quartiles", description="The middle value belongs to neither half."
    )
    divisor: Annotated[float | None, OnlyWhen("method", ("divide",))] = Field(
        None, title="By", description="Such as 255 for pixels, or 1000 for thousands.", gt=0
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.low >= self.high:
            raise ValueError("The new range must run from a smaller number to a larger one.")
        if self.method == "divide" and self.divisor is None:
            raise ValueError("Give the number to divide by.")
        return self

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        return unless_quantity(column)

    @property
    def learns(self) -> bool:
        return self.method != "divide" and len(self._given) < 2

    @property
    def _given(self) -> Scaler:
        """The figures of a z-score that are not to be learned."""
        both: dict[Literal["mean", "deviation"], float | None] = {
            "mean": self.mean,
            "deviation": self.deviation,
        }
        return {name: x for name, x in both.items() if x is not None and self.method == "z_score"}

    def fit(self, table: Table) -> dict[str, Scaler]:
        return {column.name: self.fitted(column) for column in progress.track(self.chosen(table))}

    def apply(self, table: Table, learned: dict[str, Scaler]) -> Table:
        columns = progress.track(self.chosen(table))
        return table.replacing(*(self._scaled(c, learned_for(c, learned)) for c in columns))

    def fitted(self, column: Column) -> Scaler:
        # scikit-learn's scalers read every row rather than distinct values, and are not JSON.
        if self.method == "divide":
            return {"divisor": self.divisor or 1.0}
        if not self.learns:
            return self._given
        numbers = numbers_to_learn_from(column)
        largest = max(-numbers.minimum, numbers.maximum)
        if largest >= 1e307:
            raise WorkbenchError(f"The numbers in {quoted(column.name)} are too large to scale.")
        match self.method:
            case "z_score":
                return {"mean": numbers.mean, "deviation": numbers.deviation, **self._given}
            case "robust":
                lower, upper = numbers.quartiles(self.quartiles)
                return {"median": numbers.median, "iqr": upper - lower}
            case "decimal":
                digits = Decimal(repr(largest)).adjusted() + 1 if largest else 0
                return {"divisor": 10.0 ** max(digits, 0)}
            case "log":
                shift = 0.0 if numbers.minimum > 0 else 1 - numbers.minimum
                return {"min": numbers.minimum, "added": shift}
        return {"min": numbers.minimum, "max": numbers.maximum}

    def transform(self, numbers: Floats, fitted: Scaler) -> Floats:
        """Scale the numbers. A constant column goes to the start of the range, or to 0."""
        with np.errstate(over="ignore", invalid="ignore"):
            match self.method:
                case "z_score":
                    return _in_units(numbers, fitted["mean"], fitted["deviation"])
                case "robust":
                    return _in_units(numbers, fitted["median"], fitted["iqr"])
                case "decimal" | "divide":
                    return numbers / fitted["divisor"]
                case "log":
                    # A later value that has no logarithm counts as the smallest one learned.
                    shifted, least = numbers + fitted["added"], fitted["min"] + fitted["added"]
                    return np.log(np.where(shifted <= 0, least or 1.0, shifted))
            share = _in_units(numbers, fitted["min"], fitted["max"] - fitted["min"])
            return self.low + share * (self.high - self.low)

    def inverse(self, column: Column, learned: dict[str, Scaler]) -> Inverse:
        return partial(self._unscaled, learned_for(column, learned))

    def _unscaled(self, fitted: Scaler, numbers: Floats) -> Array:
        if self.method == "log":
            return pa.array(np.exp(numbers) - fitted["added"], from_pandas=True)
        if self.method == "min_max":
            numbers = (numbers - self.low) / (self.high - self.low)
            origin, unit = fitted["min"], fitted["max"] - fitted["min"]
        else:
            origin = fitted.get("mean", fitted.get("median", 0.0))
            unit = fitted.get("deviation", fitted.get("iqr", fitted.get("divisor", 1.0)))
        unit = unit if unit > noise_in(origin) else 1.0
        return pa.array(origin + numbers * unit, from_pandas=True)

    def describe(self) -> str:
        given = listed(f"{name} {figure(value)}" for name, value in self._given.items())
        return {
            "min_max": f"Scaled {self._subject} to run from {figure(self.low)} "
            f"to {figure(self.high)}",
            "z_score": f"Scaled {self._subject} to z-scores" + f", with {given}" * bool(given),
            "robust": f"Scaled {self._subject} by the median and the IQR",
            "decimal": f"Scaled {self._subject} by a power of ten",
            "divide": f"Divided {self._subject} by {figure(self.divisor or 1)}",
            "log": f"Took the natural logarithm of {self._subject}",
        }[self.method]

    def _scaled(self, column: Column, fitted: Scaler) -> Column:
        numbers = column.distinct_numbers
        results = self.transform(numbers, fitted)
        if self.method == "log" and column.meaning.role == "target":
            # A target that has no logarithm must not pass for the smallest one.
            results[numbers + fitted["added"] <= 0] = np.nan
        scaled = pa.array(results, from_pandas=True)
        keeps_zero = "divisor" in fitted and column.meaning.attribute == "ratio"
        plain = column.meaning.changed(
            attribute="ratio" if keeps_zero else "interval",
            levels=(),
            thousands="",
            prefix="",
            suffix="",
            rescaled=True,
        )
        if (np.isnan(numbers) & ~column.distinct_missing).any():
            # Cells that will not convert stay as they are, so the column stays text.
            text = pc.if_else(np.isnan(numbers), NO_TEXT, in_convention(as_text(scaled), plain))
            return replace(column.rewritten(text), meaning=plain)
        cells = column.cells.mapped(scaled)
        return replace(column, cells=cells, meaning=plain.changed(missing=(), decimal="."))


def _in_units(numbers: Floats, origin: float, unit: float) -> Floats:
    """Centre and scale. With no spread, rounding noise becomes 0, lest a later step magnify it."""
    offsets, noise = numbers - origin, noise_in(origin)
    return offsets / unit if unit > noise else np.where(np.abs(offsets) <= noise, 0.0, offsets)
