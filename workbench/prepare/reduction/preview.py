"""Previews of reducing columns to principal components, or to their average."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from workbench.compute.plot_summaries import thinned
from workbench.compute.training_rows import training_rows
from workbench.errors import WorkbenchError
from workbench.prepare.features import describe_sample, number_matrix, sampled
from workbench.prepare.plot_classes import PlotClasses, plot_classes
from workbench.prepare.reduction.reduce import AverageColumns, Pca
from workbench.prepare.selection.filter_methods import (
    alike_groups,
    column_correlations,
    correlations,
)
from workbench.table.arrays import Floats, Ints
from workbench.table.table import Table
from workbench.table.train_test import target_column

ALIKE = 0.8
MOST_ROWS = 50_000
# A column leads an average when its deviation is this many times another's.
LEADS = 5


@dataclass(frozen=True, eq=False)
class Components:
    step: Pca
    count: int
    # The share of the variance in every component, and each column's loadings.
    shares: Floats
    loadings: dict[str, list[float]]
    # The ids of the rows to plot.
    ids: Ints
    points: Floats
    kinds: PlotClasses
    rows: int
    gaps: int


@dataclass(frozen=True)
class Average:
    step: AverageColumns
    # The correlation of each column with the average.
    correlations: dict[str, float]
    # The column that spreads so much wider than another that it would lead, if any.
    leader: str
    sample: str


def components(table: Table, step: Pca) -> Components:
    rows = training_rows(table)
    learned = step.fitted(rows, at_least=2)
    points = step.scores(rows, learned, most=2)
    points = np.vstack([points, np.zeros_like(points)])[:2]
    drawn, kinds = thinned(points[0], points[1]), plot_classes(target_column(rows), len(rows))
    gaps = sum(int(c.counts[np.isnan(c.distinct_numbers)].sum()) for c in step.chosen(rows))
    kinds = PlotClasses(kinds.names, kinds.of_rows[drawn])
    loadings = {name: each["loadings"] for name, each in learned["columns"].items()}
    fitted = learned["components"], np.array(learned["explained"]), loadings
    return Components(step, *fitted, rows.rows.ids[drawn], points[:, drawn], kinds, len(rows), gaps)


def alike_columns(table: Table, names: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Group the columns so that all in a group correlate closely."""
    matrix = column_correlations(_sample(table, names).columns)
    return [tuple(names[number] for number in group) for group in alike_groups(matrix, ALIKE)]


def average(table: Table, step: AverageColumns) -> Average:
    rows = _sample(table, step.columns)
    made = step.changed(keep_columns=True).apply(rows, {})
    numbers = number_matrix(made.columns)
    with_average = dict(zip(made.names, correlations(numbers)[-1, :-1].tolist(), strict=False))
    spreads = np.ma.masked_invalid(numbers[:, :-1]).std(axis=0).filled(0)
    leader = made.names[spreads.argmax()] if spreads.max() > LEADS * spreads.min() else ""
    sample = describe_sample(len(rows), len(training_rows(table)))
    return Average(step, with_average, leader, sample)


def _sample(table: Table, names: tuple[str, ...]) -> Table:
    if not len(rows := training_rows(table)):
        raise WorkbenchError("There are no training rows.")
    return sampled(rows.only(names), MOST_ROWS)
