"""Treating values that lie far from the rest."""

import sys
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from workbench import progress
from workbench.analysis.distribution import USUAL_THRESHOLD, Distribution, Fences, OutlierRule
from workbench.declarations import Labels
from workbench.errors import WorkbenchError
from workbench.steps.step import Learned, RowLimited, learned_for, unless_quantity
from workbench.steps.writing import with_numbers
from workbench.table.column import Column
from workbench.table.numbers import rounded
from workbench.table.parts import is_test
from workbench.table.table import Table
from workbench.wording import figure, quoted

_RULES = {"iqr": "IQR fences", "z_score": "Z-score"}
_ACTIONS = {"cap": "Cap at the fence", "set_missing": "Set to missing", "remove": "Remove the row"}


class TreatOutliers(RowLimited):
    """Cap, empty or remove the values that lie outside a column's fences."""

    id = "treat_outliers"
    title = "Treat outliers"
    icon = "chart-scatter-plot"
    menu = ("Prepare", "Numbers")

    rule: Annotated[OutlierRule, Labels(_RULES)] = Field(
        "iqr", title="Rule", description="IQR fences are not moved by the outliers themselves."
    )
    threshold: Annotated[float | None, Labels({None: "Usual"})] = Field(
        None, title="Threshold", description="1.5 IQRs or 3 deviations, if left empty.", gt=0
    )
    action: Annotated[Literal["cap", "set_missing", "remove"], Labels(_ACTIONS)] = Field(
        "cap", title="Action", description="What becomes of each outlier."
    )

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        return unless_quantity(column)

    def fit(self, table: Table) -> Learned:
        return {column.name: self._fences(column) for column in progress.track(self.chosen(table))}

    def apply(self, table: Table, learned: Learned) -> Table:
        doomed = np.zeros(len(table), bool)
        for column in progress.track(self.chosen(table)):
            fences = Fences(**learned_for(column, learned))
            outliers = column.rows_with(fences.outside(column.distinct_numbers))
            if (chosen := self.positions(table)) is not None:
                outliers = np.intersect1d(outliers, chosen)
            if self.action == "remove":
                doomed[outliers] = True
                continue
            capped = column.distinct_numbers[column.codes[outliers]].clip(fences.low, fences.high)
            new = capped if self.action == "cap" else np.full(len(outliers), np.nan)
            table = table.replacing(with_numbers(column, outliers, new))
        return table.without_rows(np.flatnonzero(doomed & ~is_test(table)))

    def describe(self) -> str:
        verb = {"cap": "Capped", "set_missing": "Emptied", "remove": "Removed the rows with"}
        reach = figure(self.threshold or USUAL_THRESHOLD[self.rule])
        unit = "IQR" if self.rule == "iqr" else "deviations"
        return f"{verb[self.action]} outliers in {self._subject} (beyond {reach} {unit})"

    def _fences(self, column: Column) -> dict[str, float]:
        numbers = Distribution.of(column)
        if not numbers.size:
            raise WorkbenchError(f"{quoted(column.name)} has no numbers to learn from.")
        fences = numbers.fences(self.rule, self.threshold)
        if fences.low == fences.high and numbers.minimum < numbers.maximum:
            raise WorkbenchError(
                f"Most of {quoted(column.name)} is {figure(fences.low)}, so IQR fences would call "
                "every other value an outlier. Use the z-score rule."
            )
        low, high = np.clip([fences.low, fences.high], -sys.float_info.max, sys.float_info.max)
        # Rounding a fence must not move it past a value.
        short = Fences(rounded(float(low)), rounded(float(high)))
        if np.array_equal(short.outside(numbers.values), fences.outside(numbers.values)):
            return {"low": short.low, "high": short.high}
        return {"low": float(low), "high": float(high)}
