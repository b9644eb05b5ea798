"""Putting a few columns in the place of many."""

from typing import Annotated

import numpy as np
import pyarrow as pa
from pydantic import Field

from workbench import progress
from workbench.analysis.modelling.features import number_matrix
from workbench.analysis.modelling.models import on_one_core
from workbench.declarations import Labels
from workbench.errors import WorkbenchError
from workbench.steps.modelling import percent, without_columns
from workbench.steps.step import ColumnsStep, Learned, learned_for, unless_quantity
from workbench.table.arrays import Floats
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.parts import BOOKKEEPING_IDS
from workbench.table.table import Table
from workbench.wording import counted, quoted


class _Reducing(ColumnsStep):
    keep_columns: bool = Field(
        False, title="Keep the original columns", description="Otherwise they are deleted."
    )

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        if column.id in BOOKKEEPING_IDS or column.meaning.role == "target":
            return "it is no feature"
        return unless_quantity(column)

    def _with(self, table: Table, made: dict[str, Floats], meaning: Meaning) -> Table:
        """The new columns stand where the last of the old ones stood."""
        old = set(self.columns)
        after = max(n for n, name in enumerate(table.names) if name in old) + 1
        rest = table if self.keep_columns else without_columns(table, old)
        place = after - len(table.columns) + len(rest.columns)
        new = [
            Column(rest.free_name(name), Cells.of(pa.array(values, from_pandas=True)), meaning)
            for name, values in progress.track(made.items())
        ]
        return rest.with_columns([*rest.columns[:place], *new, *rest.columns[place:]])


class Pca(_Reducing):
    """Replace columns of numbers with their principal components: a few new columns that hold
    most of their variance. A cell with no number counts as its column's mean."""

    id = "pca"
    title = "Principal components"
    icon = "axis-arrow"

    variance: float = Field(
        0.95, title="Variance to keep", description="As a share: 0.95 is 95%.", gt=0, le=1
    )
    components: Annotated[int | None, Labels({None: "By variance"})] = Field(
        None, title="Or components", description="How many to keep, at most.", ge=1
    )
    standardise: bool = Field(
        True, title="Standardise first", description="So that no column leads by its unit alone."
    )

    def fit(self, table: Table) -> Learned:
        return self.fitted(table)

    def fitted(self, table: Table, at_least: int = 1) -> Learned:
        """With the loadings of `at_least` so many components, even if fewer are kept."""
        from sklearn.decomposition import PCA

        columns = self.chosen(table)
        matrix = number_matrix(columns)
        if (empty := np.isnan(matrix).all(axis=0)).any():
            name = quoted(columns[empty.argmax()].name)
            raise WorkbenchError(f"{name} has no numbers to learn from.")
        varies = np.nanmin(matrix, axis=0) < np.nanmax(matrix, axis=0)
        means, deviations = np.nanmean(matrix, axis=0), np.nanstd(matrix, axis=0)
        varies &= deviations > 1e-100
        if not varies.any():
            raise WorkbenchError("None of these columns varies, so they have no components.")
        scales = np.where(varies & self.standardise, deviations, 1.0)
        solver = "covariance_eigh" if len(matrix) > len(columns) else "full"
        progress.report()
        with on_one_core():
            pca = PCA(svd_solver=solver).fit(np.nan_to_num((matrix - means) / scales, copy=False))
        shares = pca.explained_variance_ratio_
        enough = int(np.searchsorted(np.cumsum(shares), self.variance - 1e-9)) + 1
        count = min(self.components or enough, len(shares))
        loadings = pca.components_[: max(count, at_least)].T.tolist()
        each = zip(columns, means.tolist(), scales.tolist(), loadings, strict=True)
        return {
            "components": count,
            "explained": shares.round(8).tolist(),
            "columns": {c.name: {"mean": m, "scale": s, "loadings": v} for c, m, s, v in each},
        }

    def scores(self, table: Table, learned: Learned, most: int | None = None) -> Floats:
        """A row for each component that has loadings, or for the first few."""
        columns = self.chosen(table)
        fitted = [learned_for(column, learned["columns"]) for column in columns]
        means, scales, loadings = (
            np.array([each[key] for each in fitted]) for key in ("mean", "scale", "loadings")
        )
        matrix = np.nan_to_num((number_matrix(columns) - means) / scales, copy=False)
        matrix = np.ascontiguousarray(matrix)
        # Unlike a matrix product, this gives a row the same digits whatever rows are around it.
        axes = progress.track(np.ascontiguousarray(loadings.T[:most]))
        return np.array([np.einsum("ij,j->i", matrix, axis) for axis in axes])

    def apply(self, table: Table, learned: Learned) -> Table:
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
        # 0.1 and 0.2 make 0.15, not 0.15000000000000002.
        short = np.where(
            np.isclose(means.round(9), means, rtol=1e-14, atol=0), means.round(9), means
        )
        is_ratio = all(column.meaning.attribute == "ratio" for column in columns)
        meaning = Meaning(type="number", attribute="ratio" if is_ratio else "interval")
        return self._with(table, {self.name: short}, meaning)

    def describe(self) -> str:
        return f"Averaged {self._subject} as {self.name}"
