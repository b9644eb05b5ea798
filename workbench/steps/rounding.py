"""Rounding numbers."""

import numpy as np
import pyarrow.compute as pc
from pydantic import Field

from workbench.analysis.precision import rounded_to
from workbench.steps.step import RewriteStep, unless_quantity
from workbench.table.arrays import NO_TEXT, Array
from workbench.table.column import Column
from workbench.table.numbers import write_numbers
from workbench.wording import counted


class RoundNumbers(RewriteStep):
    """Round numbers, with halves going away from zero. Other cells stay as they are."""

    id = "round_numbers"
    title = "Round numbers"
    icon = "decimal-decrease"
    menu = ("Clean", "Values")

    decimals: int = Field(
        0,
        title="Decimal places",
        description="0 gives whole numbers, -1 tens and -3 thousands.",
        ge=-15,
        le=15,
    )

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        return unless_quantity(column)

    def rewrite(self, column: Column) -> Array:
        numbers = column.distinct_numbers
        result = rounded_to(numbers, self.decimals)
        differs = np.isfinite(numbers) & (result != numbers)
        return pc.if_else(differs, write_numbers(result, column.meaning), NO_TEXT)

    def describe(self) -> str:
        if self.decimals < 0:
            return f"Rounded {self._subject} to the nearest {10**-self.decimals:,}"
        places = counted(self.decimals, "decimal place") if self.decimals else "whole numbers"
        return f"Rounded {self._subject} to {places}"
