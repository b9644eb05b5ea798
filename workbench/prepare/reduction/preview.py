"""Previews of reducing columns to principal components, or to their average."""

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
from workbench.table.table import Table
from workbench.table.train_test import target_column

ALIKE = 0.8
MAX_ROWS = 50_000
# A column leads an average when its deviation is this many times another's.
LEADS = 5


class Components:
    def __init__(self, table: Table, step: Pca) -> None:
        rows = training_rows(table)
        learned = step.fitted(rows, at_least=2)
        self.step, self.count, self.rows = step, learned["components"], len(rows)
        # The share of the variance in every component, and each column's loadings.
        self.shares = np.array(learned["explained"])
        self.loadings = {name: each["loadings"] for name, each in learned["columns"].items()}
        self.gaps = sum(
            int(c.counts[np.isnan(c.distinct_numbers)].sum()) for c in step.chosen(rows)
        )
        points = step.scores(rows, learned, most=2)
        points = np.vstack([points, np.zeros_like(points)])[:2]
        drawn, kinds = thinned(points[0], points[1]), plot_classes(target_column(rows), len(rows))
        # These follow the rows that are plotted.
        self.ids, self.points = rows.rows.ids[drawn], points[:, drawn]
        self.kinds = PlotClasses(kinds.names, kinds.of_rows[drawn])


class Average:
    def __init__(self, table: Table, step: AverageColumns) -> None:
        rows = _sample(table, step.columns)
        self.step, self.sample = step, describe_sample(len(rows), len(training_rows(table)))
        made = step.changed(keep_columns=True).apply(rows, {})
        numbers = number_matrix(made.columns)
        with_average: list[float] = correlations(numbers)[-1, :-1].tolist()
        self.correlations = dict(zip(made.names, with_average, strict=False))
        spreads = np.ma.masked_invalid(numbers[:, :-1]).std(axis=0).filled(0)
        # The column that spreads so much wider than another that it would lead, if any.
        self.leader = made.names[spreads.argmax()] if spreads.max() > LEADS * spreads.min() else ""


def alike_columns(table: Table, names: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Group the columns so that all in a group correlate closely."""
    matrix = column_correlations(_sample(table, names).columns)
    return [tuple(names[number] for number in group) for group in alike_groups(matrix, ALIKE)]


def _sample(table: Table, names: tuple[str, ...]) -> Table:
    if not len(rows := training_rows(table)):
        raise WorkbenchError("There are no training rows.")
    return sampled(rows.only(names), MAX_ROWS)
