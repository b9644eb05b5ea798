"""A table as the numbers that a model reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench import progress
from workbench.analysis.modelling.targets import (
    Classes,
    has_classes,
    is_labelled,
    magnitudes,
    quantile_bins,
    target_classes,
)
from workbench.errors import WorkbenchError
from workbench.table.arrays import Floats, Ints, Mask, texts, to_floats
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.parts import data_columns, is_synthetic
from workbench.table.table import Table
from workbench.wording import counted, quoted

# Beyond a column's commonest categories, the rest count as one.
MOST_LEVELS = 30
# A wide table is judged on fewer rows.
MOST_CELLS = 4_000_000
FEWEST_EXAMPLES = 6


def feature_columns(table: Table, target: Column | None = None) -> list[Column]:
    """Never the target, an identifier, an ignored column or a bookkeeping one."""
    columns = data_columns(table)
    return [
        c for c in columns if c.meaning.role == "feature" and not (target and c.id == target.id)
    ]


def number_features(table: Table) -> list[Column]:
    """Dates count as days."""
    return [c for c in feature_columns(table) if c.meaning.is_quantity or c.meaning.type == "date"]


def sampled(table: Table, most: int, seed: int = 0) -> Table:
    """At most so many rows, in their order."""
    most = min(most, max(1000, MOST_CELLS // max(1, len(table.columns))))
    if len(table) <= most:
        return table
    return table.select(np.sort(np.random.default_rng(seed).choice(len(table), most, False)))


def compacted(table: Table) -> Table:
    """With storage of its own. Selecting again and again from a few rows of a large table
    would go through all of its distinct values each time."""
    columns = progress.track(table.columns)
    return table.with_columns(
        c.with_cells(Cells.from_codes(c.codes, c.cells.values)) for c in columns
    )


def real_rows(table: Table) -> Table:
    return table.without_rows(np.flatnonzero(is_synthetic(table)))


def number_matrix(columns: Sequence[Column]) -> Floats:
    """A column for each column, with NaN where there is no number."""
    return np.array([magnitudes(c)[c.codes] for c in progress.track(columns)]).T


@dataclass(frozen=True)
class Feature:
    """How one column turns into numbers, as learned from some rows."""

    name: str
    # The categories, or the ranks in their order. None for numbers and dates.
    levels: tuple[str, ...] | None
    is_category: bool
    # What a gap among numbers or ranks counts as.
    median: float = 0.0

    @classmethod
    def of(cls, column: Column, rows: Mask | slice = slice(None)) -> Feature:
        meaning = column.meaning
        if not (meaning.levels or meaning.is_quantity or meaning.type == "date"):
            classes = Classes.of(column)
            counts = classes.counts(rows)
            commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
            levels = classes.names.take(commonest[counts[commonest] > 1]).to_pylist()
            return cls(column.name, tuple(levels), True)
        # Once an ordinal column is encoded, its numbers are its ranks.
        ranks = meaning.levels if meaning.levels and meaning.type == "text" else None
        values = cls(column.name, ranks, False).values(column)[rows]
        known = values[~np.isnan(values)]
        return cls(column.name, ranks, False, float(np.median(known)) if len(known) else 0.0)

    def values(self, column: Column) -> Floats:
        """A number per row, NaN for a gap. A category's is its place among the levels."""
        if self.levels is None:
            return magnitudes(column)[column.codes]
        places = to_floats(pc.index_in(column.distinct, texts(self.levels)))
        if self.is_category:
            places = np.where(np.isnan(places), len(self.levels), places)
        return np.where(column.distinct_missing, np.nan, places)[column.codes]

    def bins(self, column: Column) -> Ints:
        """Categories, or tenths of the numbers. Gaps are bin 0."""
        values = self.values(column)
        if self.is_category:
            return np.nan_to_num(values + 1).astype(np.int64)
        return quantile_bins(values)

    def block(self, column: Column) -> Floats:
        """Its columns of a model's matrix: the numbers, or a 0 or 1 for each category."""
        values = self.values(column)[:, None]
        if self.is_category:
            return np.asarray(values == np.arange(max(1, len(self.levels or ()))), np.float64)
        return np.where(np.isnan(values), self.median, values)


def matrix_of(features: Sequence[Feature], table: Table) -> Floats:
    return np.hstack([feature.block(table[feature.name]) for feature in features])


def standardised(matrix: Floats) -> Floats:
    deviations = matrix.std(axis=0)
    return np.asarray((matrix - matrix.mean(axis=0)) / np.where(deviations > 0, deviations, 1))


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows with a known target, ready to be judged."""

    table: Table
    features: list[Feature]
    target: Column
    # None for a numeric target.
    classes: Classes | None
    # How many rows these were drawn from.
    available: int

    @classmethod
    def of(
        cls, table: Table, target: Column, most: int, seed: int = 0, names: Sequence[str] = ()
    ) -> Examples:
        """Synthetic rows are left out: a copy on both sides of a fold would flatter any score."""
        columns = feature_columns(table.only(names) if names else table, target)
        if not columns:
            raise WorkbenchError("There is no feature: every other column has another role.")
        as_classes = has_classes(target)
        usable = is_labelled(target, as_classes) & ~is_synthetic(table)
        if usable.sum() < FEWEST_EXAMPLES:
            raise WorkbenchError(
                f"{quoted(target.name)} is known in {counted(int(usable.sum()), 'training row')}, "
                "which is too few to learn from."
            )
        table = sampled(table.without_rows(np.flatnonzero(~usable)), most, seed)
        target = table[target.name]
        classes = target_classes(target) if as_classes else None
        features = [Feature.of(table[column.name]) for column in progress.track(columns)]
        return cls(table, features, target, classes, int(usable.sum()))

    @cached_property
    def answers(self) -> NDArray[Any]:
        if self.classes is not None:
            return self.classes.of_rows
        return magnitudes(self.target)[self.target.codes]

    @cached_property
    def answer_bins(self) -> Ints:
        return quantile_bins(self.answers) if self.classes is None else self.classes.of_rows

    @cached_property
    def blocks(self) -> list[Floats]:
        """Numbers are standardised, so that no unit outweighs another."""
        blocks = ((f, f.block(self.table[f.name])) for f in progress.track(self.features))
        return [block if f.is_category else standardised(block) for f, block in blocks]

    def matrix(self, chosen: Sequence[int]) -> Floats:
        return np.hstack([self.blocks[number] for number in chosen])

    def per_feature(self, chosen: Sequence[int], amounts: Floats) -> Floats:
        """Add up amounts that run along the columns of `matrix(chosen)`."""
        widths = [self.blocks[number].shape[1] for number in chosen]
        return np.bincount(np.repeat(np.arange(len(chosen)), widths), amounts).astype(np.float64)


def describe_sample(used: int, available: int) -> str:
    """Empty if every row was used."""
    return f"From a sample of {used:,} of {available:,} rows." if used < available else ""
