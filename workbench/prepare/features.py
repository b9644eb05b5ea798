"""Feature matrices: turning columns into numbers, and sampling labelled rows for a model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench import progress
from workbench.compute.matrices import (
    ALL_ROWS,
    MAX_LEVELS,
    EncodedColumn,
    SomeRows,
    has_amounts,
    matrix_of,
    varying,
)
from workbench.compute.sampling import at_most
from workbench.errors import WorkbenchError
from workbench.prepare.targets import (
    denoised_magnitudes,
    has_classes,
    is_labelled,
    magnitudes,
    quantile_bins,
    target_classes,
)
from workbench.table.arrays import Floats, Ints, texts, to_floats
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns, is_synthetic, leaky_ids, target_ids
from workbench.wording import counted, quoted

# With many categorical columns, each keeps fewer levels, down to `MIN_LEVELS`.
MAX_LEVELS_IN_ALL, MIN_LEVELS = 3_000, 4
# A wide table is judged on fewer rows.
MAX_CELLS = 4_000_000
MIN_EXAMPLES = 3
# This is the lineage of a lag or a rolling window, which holds nothing of its own row.
FROM_THE_PAST = frozenset({"earlier rows"})


def feature_columns(table: Table, target: Column | None = None) -> list[Column]:
    """List the columns whose role is feature, except those that would leak the target."""
    answers = leaky_ids(table, target_ids(table) | ({target.id} if target else set()))
    return [c for c in data_columns(table) if c.meaning.role == "feature" and c.id not in answers]


def number_features(table: Table) -> list[Column]:
    """List the features that hold numbers or dates. Dates count as days."""
    return [c for c in feature_columns(table) if has_amounts(c)]


def sampled(table: Table, most: int, seed: int = 0) -> Table:
    """Sample at most so many rows, keeping their order."""
    most = min(most, max(1000, MAX_CELLS // max(1, len(table.columns))))
    return table if len(table) <= most else table.select(at_most(np.arange(len(table)), most, seed))


def real_rows(table: Table) -> Table:
    return table.without_rows(np.flatnonzero(is_synthetic(table)))


def number_matrix(columns: Sequence[Column]) -> Floats:
    """Stack the columns as a matrix, with NaN where there is no number."""
    return np.array([magnitudes(c)[c.codes] for c in progress.track(columns)]).T


@dataclass(frozen=True)
class Feature:
    """The fitted encoding of one column as numbers."""

    name: str
    # The categories, or the ranks in their order. None for numbers and dates.
    levels: tuple[str, ...] | None
    is_category: bool
    # The value that is imputed for a missing number or rank.
    median: float = 0.0

    @classmethod
    def of(cls, column: Column, rows: SomeRows = ALL_ROWS) -> Feature:
        meaning = column.meaning
        if not (meaning.levels or has_amounts(column)):
            return cls(column.name, _commonest(column, rows), True)
        # Once an ordinal column is encoded, its numbers are its ranks.
        ranks = meaning.levels if meaning.levels and meaning.type == "text" else None
        values = cls(column.name, ranks, False).values(column)[rows]
        known = values[~np.isnan(values)]
        return cls(column.name, ranks, False, float(np.median(known)) if len(known) else 0.0)

    def values(self, column: Column) -> Floats:
        """Return a number per row: a category's index among the levels, and NaN if missing."""
        return self._distinct_values(column)[column.codes]

    def bins(self, column: Column) -> Ints:
        """Return each row's category or decile. Missing values are bin 0."""
        values = self.values(column)
        if self.is_category:
            return np.nan_to_num(values + 1).astype(np.int64)
        return quantile_bins(values)

    def reading(self, column: Column) -> EncodedColumn:
        values = self._distinct_values(column)
        if self.is_category:
            return EncodedColumn(values, column.codes, max(1, len(self.levels or ())))
        return EncodedColumn(np.where(np.isnan(values), self.median, values), column.codes)

    def standard_block(self, column: Column) -> Floats:
        """Return its columns of a model's matrix: one-hot categories, or numbers that are
        standardised so that no unit outweighs another."""
        block = matrix_of([self.reading(column)])
        return block if self.is_category else standardised(block)

    def _distinct_values(self, column: Column) -> Floats:
        if self.levels is None:
            return denoised_magnitudes(column)
        places = to_floats(pc.index_in(column.distinct, texts(self.levels)))
        if self.is_category:
            places = np.where(np.isnan(places), len(self.levels), places)
        return np.where(column.distinct_missing, np.nan, places)


def _commonest(column: Column, rows: SomeRows) -> tuple[str, ...]:
    """List the commonest values that these rows hold more than once. Ties go by text."""
    counts = np.bincount(column.codes[rows], minlength=len(column.counts))
    counts[column.distinct_missing] = 0
    kept = counts >= np.sort(counts)[-MAX_LEVELS:].min(initial=len(column)).clip(min=2)
    found = pa.table({"rows": counts[kept], "text": column.distinct.filter(kept)})
    ordered = found.sort_by([("rows", "descending"), ("text", "ascending")])
    return tuple(ordered["text"][:MAX_LEVELS].to_pylist())


def narrow(features: Sequence[Feature]) -> list[Feature]:
    """Cap the number of levels, so that a wide table does not make a far wider matrix."""
    categories = sum(feature.is_category for feature in features)
    most = max(MIN_LEVELS, MAX_LEVELS_IN_ALL // max(1, categories))
    return [replace(f, levels=(f.levels or ())[:most]) if f.is_category else f for f in features]


def readings_of(features: Sequence[Feature], table: Table) -> list[EncodedColumn]:
    return [feature.reading(table[feature.name]) for feature in progress.track(features)]


def standardised(matrix: Floats, rows: SomeRows = ALL_ROWS) -> Floats:
    """Standardise each column by the mean and the deviation of these rows."""
    known = matrix[rows]
    means, deviations = known.mean(axis=0), known.std(axis=0)
    return np.asarray((matrix - means) / np.where(varying(known), deviations, 1))


class LabelledSample:
    """A sample of the `available` labelled rows, with the encodings of their features."""

    def __init__(
        self, table: Table, target: Column, most: int, seed: int = 0, names: Sequence[str] = ()
    ) -> None:
        """Sample the rows. Synthetic ones are left out, as their copies would leak across folds."""
        columns = feature_columns(table.only(names) if names else table, target)
        if not columns:
            raise WorkbenchError("There is no feature: every other column has another role.")
        as_classes = has_classes(target)
        usable = is_labelled(target, as_classes) & ~is_synthetic(table)
        if usable.sum() < MIN_EXAMPLES:
            raise WorkbenchError(
                f"{quoted(target.name)} is known in {counted(int(usable.sum()), 'training row')}, "
                "which is too few to learn from."
            )
        self.available = int(usable.sum())
        self.table = sampled(table.without_rows(np.flatnonzero(~usable)), most, seed)
        self.target = self.table[target.name]
        # There are no classes if the target is numeric.
        self.classes = target_classes(self.target) if as_classes else None
        self.features = [Feature.of(self.table[column.name]) for column in progress.track(columns)]

    @cached_property
    def answers(self) -> NDArray[Any]:
        if self.classes is not None:
            return self.classes.of_rows
        return denoised_magnitudes(self.target)[self.target.codes]

    @cached_property
    def answer_bins(self) -> Ints:
        return quantile_bins(self.answers) if self.classes is None else self.classes.of_rows

    @cached_property
    def blocks(self) -> list[Floats]:
        return [f.standard_block(self.table[f.name]) for f in progress.track(narrow(self.features))]

    def matrix(self, chosen: Sequence[int]) -> Floats:
        return np.hstack([self.blocks[number] for number in chosen])

    def per_feature(self, chosen: Sequence[int], amounts: Floats) -> Floats:
        """Sum values for the columns of `matrix(chosen)` into one for each feature."""
        widths = [self.blocks[number].shape[1] for number in chosen]
        return np.bincount(np.repeat(np.arange(len(chosen)), widths), amounts).astype(np.float64)


def describe_sample(used: int, available: int) -> str:
    """Say in a sentence that a sample was used, or return "" if every row was."""
    return f"From a sample of {used:,} of {available:,} rows." if used < available else ""
