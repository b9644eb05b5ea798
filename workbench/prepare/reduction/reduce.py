"""Dimensionality reduction steps: principal component analysis, and averaging columns."""

from collections.abc import Set
from typing import Annotated

import numpy as np
import pyarrow as pa
from pydantic import Field
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.matrices import varying
from workbench.declarations import ChoiceLabels
from workbench.engine.computed_columns import numbered_apart
from workbench.engine.deriving_step import with_new_columns
from workbench.engine.step import (
    ColumnsStep,
    ColumnUse,
    L,
    Learned,
    Step,
    learned_for,
    unless_quantity,
)
from workbench.engine.step_parameters import percent
from workbench.errors import WorkbenchError
from workbench.prepare.features import number_matrix
from workbench.table.arrays import Floats
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.table import Table
from workbench.table.train_test import BOOKKEEPING_IDS
from workbench.wording import counted, quoted

# So many numbers stay in the processor's cache while every component goes over them.
_CACHED_CELLS = 30_000


class _Reducing(ColumnsStep[L]):
    keep_columns: bool = Field(
        False, title="Keep the original columns", description="Otherwise they are deleted."
    )

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        if column.id in BOOKKEEPING_IDS or column.meaning.role == "target":
            return "it is no feature"
        return unless_quantity(column)

    @property
    def is_columnwise(self) -> bool:
        return False

    def column_use(self) -> ColumnUse:
        return ColumnUse(predictors=self.columns)

    def leaving_out(self, answers: Set[str]) -> Step | None:
        return self.without(answers)

    def _with(self, table: Table, made: dict[str, Floats], meaning: Meaning) -> Table:
        """Add the new columns where the last of the old ones stood."""
        new = (
            Column(name, Cells.of(pa.array(values, from_pandas=True)), meaning)
            for name, values in progress.track(made.items())
        )
        gone = set() if self.keep_columns else set(self.columns)
        named = list(numbered_apart(new, set(table.names) - gone))
        return with_new_columns(table, named, set(self.columns), gone)


class ColumnLoadings(TypedDict):
    mean: float
    scale: float
    # The standardised column's weight in each component.
    loadings: list[float]


class Projection(TypedDict):
    components: int
    # The share of the variance in every component, kept or not.
    explained: list[float]
    columns: dict[str, ColumnLoadings]


class Pca(_Reducing[Projection]):
    """Replace columns of numbers with their principal components: a few new columns that hold
    most of their variance. A cell with no number counts as its column's mean."""

    id = "pca"
    title = "Principal components"
    icon = "axis-arrow"

    variance: float = Field(
        0.95, title="Variance to keep", description="As a share: 0.95 is 95%.", gt=0, le=1
    )
    components: Annotated[int | None, ChoiceLabels({None: "By variance"})] = Field(
        None,
        title="Components",
        description="If given, it counts instead of the variance.",
        ge=1,
    )
    standardise: bool = Field(
        True, title="Standardise first", description="So that no column leads by its unit alone."
    )

    def fit(self, table: Table) -> Projection:
        return self.fitted(table)

    def fitted(self, table: Table, at_least: int = 1) -> Projection:
        """Fit the PCA, with loadings for `at_least` so many components even if fewer are kept."""
        columns = self.chosen(table)
        matrix = number_matrix(columns)
        if (empty := np.isnan(matrix).all(axis=0)).any():
            name = quoted(columns[empty.argmax()].name)
            raise WorkbenchError(f"{name} has no numbers to learn from.")
        varies = varying(matrix)
        means, deviations = np.nanmean(matrix, axis=0), np.nanstd(matrix, axis=0)
        if not varies.any():
            raise WorkbenchError("None of these columns varies, so they have no components.")
        scales = np.where(varies & self.standardise, deviations, 1.0)
        progress.report()
        shares, axes = _principal_axes(np.nan_to_num((matrix - means) / scales, copy=False))
        enough = int(np.searchsorted(np.cumsum(shares), self.variance - 1e-9)) + 1
        count = min(self.components or enough, len(shares))
        loadings = (each.tolist() for each in axes[: max(count, at_least)].T)
        each = zip(columns, means.tolist(), scales.tolist(), loadings, strict=True)
        return {
            "components": count,
            "explained": shares.round(8).tolist(),
            "columns": {c.name: {"mean": m, "scale": s, "loadings": v} for c, m, s, v in each},
        }

    def scores(self, table: Table, learned: Projection, most: int | None = None) -> Floats:
        """Project the rows onto the components, or the first `most`, with a row per component."""
        columns = self.chosen(table)
        fitted = [learned_for(column, learned["columns"]) for column in columns]
        means, scales = np.array([(each["mean"], each["scale"]) for each in fitted]).T.copy()
        loadings = np.array([each["loadings"] for each in fitted])
        matrix, axes = number_matrix(columns), np.ascontiguousarray(loadings.T[:most])
        scores, step = np.empty((len(axes), len(table))), _CACHED_CELLS // len(columns) + 1
        for start in progress.track(range(0, len(table), step)):
            rows = np.nan_to_num((matrix[start : start + step] - means) / scales, copy=False)
            # Unlike a matrix product, this gives a row the same digits whatever rows are around it.
            scores[:, start : start + step] = np.einsum("kj,ij->ki", axes, rows.copy(order="C"))
        return scores

    def apply(self, table: Table, learned: Projection) -> Table:
        scores = self.scores(table, learned)
        made = {f"pc{number}": values for number, values in enumerate(scores, start=1)}
        return self._with(table, made, Meaning(type="number", attribute="interval", rescaled=True))

    def describe(self) -> str:
        if self.components:
            return f"Reduced {self._subject} to {counted(self.components, 'principal component')}"
        share = percent(self.variance)
        return f"Reduced {self._subject} to the principal components with {share} of the variance"


class AverageColumns(_Reducing):
    """Replace columns that measure much the same with their mean in each row. Cells with no
    number are passed over."""

    id = "average_columns"
    title = "Average columns"
    icon = "table-merge-cells"

    name: str = Field("average", title="Name", description="Of the new column.", min_length=1)

    def apply(self, table: Table, learned: Learned) -> Table:
        columns = self.chosen(table)
        if len({column.meaning.unit for column in columns} - {""}) > 1:
            raise WorkbenchError("These columns are in different units. Scale them first.")
        matrix = number_matrix(columns)
        total, known = np.zeros(len(table)), (~np.isnan(matrix)).sum(axis=1)
        for values in matrix.T:
            total += np.nan_to_num(values)
        means = np.where(known > 0, total / known.clip(min=1), np.nan)
        # The mean of 0.1 and 0.2 is 0.15, not 0.15000000000000002.
        short = np.where(
            np.isclose(means.round(9), means, rtol=1e-14, atol=0), means.round(9), means
        )
        is_ratio = all(column.meaning.attribute == "ratio" for column in columns)
        meaning = Meaning(type="number", attribute="ratio" if is_ratio else "interval")
        return self._with(table, {self.name: short}, meaning)

    def describe(self) -> str:
        return f"Averaged {self._subject} into {self.name}"


def _principal_axes(centred: Floats) -> tuple[Floats, Floats]:
    """Return each axis's share of the variance, largest first, and a row of loadings for each.

    This uses numpy, as scikit-learn's PCA holds the GIL on a wide matrix and stalls the window.
    """
    if len(centred) > centred.shape[1]:
        variances, columns = np.linalg.eigh(centred.T @ centred)
        variances, axes = variances[::-1].clip(min=0), columns.T[::-1]
    else:
        _, lengths, axes = np.linalg.svd(centred, full_matrices=False)
        variances = lengths**2
    # An axis could point either way, so its largest loading is made positive.
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
    return variances / variances.sum(), axes * np.sign(largest)[:, None]
