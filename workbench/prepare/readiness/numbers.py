"""The steps that leave every numeric feature complete, and on a common scale."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from typing_extensions import TypedDict

from workbench import progress
from workbench.cleaning.formats.convert_units import ConvertUnits
from workbench.compute.rounding import noise_in
from workbench.engine.computed_columns import fit_for_cells, flag_column, with_in_place_of
from workbench.errors import WorkbenchError
from workbench.prepare.readiness.features_step import FeaturesStep
from workbench.table.arrays import Floats, Ints, to_floats
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.table import Table
from workbench.wording import quoted

# Squares of larger numbers overflow.
LARGEST = 1e150
# The mean and the deviation are taken with this share of the rows capped at each end.
WINSORISED = 0.01
# Beyond so many deviations, a number grows only with its logarithm.
LINEAR_RANGE = 3.0


class Fill(TypedDict):
    median: float
    # Whether a new column marks the gaps, as it does if the training rows had any.
    flag: bool


class Spread(TypedDict):
    mean: float
    deviation: float


class CompleteNumbers(FeaturesStep[dict[str, Fill]]):
    """Make plain numbers of the numeric features, and put the median in each cell that holds
    none: a gap, a stray word or an infinity. A new column marks where those were."""

    id = "complete_numbers"
    title = "Complete the numbers"
    icon = "format-color-fill"
    menu = ("Prepare", "Numbers")
    operation = "imputation"

    @staticmethod
    def suits(column: Column) -> bool:
        return column.meaning.is_quantity

    def fit(self, table: Table) -> dict[str, Fill]:
        learned: dict[str, Fill] = {}
        for column in progress.track(self.chosen(table)):
            numbers = usable_numbers(column)
            (median,) = _quantiles(numbers, column.counts, [0.5])
            learned[column.name] = {"median": float(median), "flag": bool(np.isnan(numbers).any())}
        return learned

    def apply(self, table: Table, learned: dict[str, Fill]) -> Table:
        pairs = progress.track(self.as_learned(table, learned))
        return with_in_place_of(table, {c.name: _completed(c, fill) for c, fill in pairs})

    def describe(self) -> str:
        return f"Filled any gaps in {self._subject('the numeric features')} with the median"


class StandardiseFeatures(FeaturesStep[dict[str, Spread]]):
    """Turn the amounts that are not scaled yet into z-scores which outliers cannot distort, and
    draw in those beyond three deviations. Their order is kept."""

    id = "standardise_features"
    title = "Put amounts on one scale"
    icon = "arrow-expand-horizontal"
    menu = ("Prepare", "Numbers")

    @staticmethod
    def suits(column: Column) -> bool:
        return column.meaning.is_quantity

    def fit(self, table: Table) -> dict[str, Spread]:
        columns = progress.track(self.chosen(table))
        return {c.name: _spread(c) for c in columns if self.columns or is_unscaled(c)}

    def apply(self, table: Table, learned: dict[str, Spread]) -> Table:
        pairs = progress.track(self.as_learned(table, learned))
        return table.replacing(*(_standardised(column, spread) for column, spread in pairs))

    def describe(self) -> str:
        return f"Scaled {self._subject('the amounts')} to z-scores, with outliers drawn in"


def is_complete(column: Column) -> bool:
    """Whether every cell is a number that any program reads."""
    is_plain = column.is_plain_numbers and column.meaning.decimal == "."
    return is_plain and bool((np.abs(column.distinct_numbers) < LARGEST).all())


def is_unscaled(column: Column) -> bool:
    """Whether the numbers are in a unit of their own, unlike flags, shares and z-scores."""
    sizes = np.nan_to_num(np.abs(column.distinct_numbers)).clip(max=LARGEST)
    if column.meaning.rescaled:
        return bool(sizes @ column.counts > LINEAR_RANGE * len(column))
    return not np.isin(sizes, (0, 1)).all()


def usable_numbers(column: Column) -> Floats:
    """Return each distinct value in the column's unit, or NaN where a model could not use it."""
    if column.meaning.decimal is None:
        raise WorkbenchError(
            f"The marks in {quoted(column.name)} could be decimal marks or thousands marks. "
            "Choose the decimal mark in Standardise numbers first."
        )
    numbers = column.distinct_numbers
    if column.meaning.unit and (np.isnan(numbers) & ~column.distinct_missing).any():
        convert = ConvertUnits(columns=(column.name,), unit=column.meaning.unit, drop_remarks=True)
        with suppress(WorkbenchError):
            plain = pc.replace_substring(convert.rewrite(column), ",", ".")
            numbers = np.where(np.isnan(numbers), to_floats(plain.cast(pa.float64())), numbers)
    return np.where(np.abs(numbers) < LARGEST, numbers, np.nan)


def _completed(column: Column, fill: Fill) -> list[Column]:
    numbers = usable_numbers(column)
    gaps = np.isnan(numbers)
    flags = [flag_column(f"{column.name}_missing", gaps[column.codes])] if fill["flag"] else []
    if is_complete(column):
        return [column, *flags]
    completed = _holding(column, np.where(gaps, fill["median"], numbers))
    return [completed.with_fills_at(column.rows_with(gaps)), *flags]


def _spread(column: Column) -> Spread:
    numbers = usable_numbers(column)
    low, high = _quantiles(numbers, column.counts, [WINSORISED, 1 - WINSORISED])
    known = ~np.isnan(numbers)
    if not known.any():
        return {"mean": 0.0, "deviation": 1.0}
    numbers, counts = numbers[known], column.counts[known]
    # Capping would leave nothing of a column that is nearly always the same.
    numbers = numbers.clip(low, high) if low < high else numbers
    mean = float(np.average(numbers, weights=counts))
    deviation = float(np.sqrt(np.average((numbers - mean) ** 2, weights=counts)))
    mean, deviation = (float(f"{figure:.12g}") for figure in (mean, deviation))
    return {"mean": mean, "deviation": deviation if deviation > noise_in(mean) else 1.0}


def _standardised(column: Column, spread: Spread) -> Column:
    scores = (usable_numbers(column) - spread["mean"]) / spread["deviation"]
    within = scores.clip(-LINEAR_RANGE, LINEAR_RANGE)
    scores = within + np.sign(scores) * np.log1p(np.abs(scores - within))
    scaled = _holding(column, fit_for_cells(scores))
    return scaled.with_meaning(attribute="interval", levels=(), rescaled=True)


def _holding(column: Column, numbers: Floats) -> Column:
    kept = column.meaning.model_dump(include={"attribute", "role", "description", "rescaled"})
    cells = column.cells.mapped(pa.array(numbers, from_pandas=True))
    return replace(column, cells=cells, meaning=Meaning(type="number", **kept))


def _quantiles(numbers: Floats, counts: Ints, shares: list[float]) -> Floats:
    """Return values that the column holds, so that the median of ranks is a rank; 0 if none."""
    if not (known := ~np.isnan(numbers)).any():
        return np.zeros(len(shares))
    return np.quantile(numbers[known], shares, weights=counts[known], method="inverted_cdf")
