"""Numbers far from the rest of their column."""

from collections.abc import Iterator

from workbench.analysis.distribution import Distribution
from workbench.checks.check import column_check
from workbench.checks.finding import Finding, Flagged
from workbench.steps.outliers import TreatOutliers
from workbench.steps.step import unless_quantity
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import figure

FEWEST_VALUES = 5


@column_check("outlier")
def outliers(table: Table, column: Column) -> Iterator[Finding]:
    if unless_quantity(column) or (numbers := Distribution.of(column)).size < FEWEST_VALUES:
        return
    fences, (lower, upper) = numbers.fences(), numbers.quartiles
    if lower < upper:
        yield Finding(
            "outlier",
            "possible",
            title="Far from the rest",
            reason=f"Outside the fences at {figure(fences.low)} and {figure(fences.high)}; "
            f"half of the values lie between {figure(lower)} and {figure(upper)}.",
            flagged=(Flagged.of_values(table, column, fences.outside(column.distinct_numbers)),),
            offer=TreatOutliers(columns=(column.name,)),
        )
