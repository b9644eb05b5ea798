"""Previews of balancing or sampling the training rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from workbench.compute.training_rows import training_rows
from workbench.errors import WorkbenchError
from workbench.prepare.plot_classes import plot_classes
from workbench.prepare.resampling.resample import Balance, SampleRows
from workbench.prepare.targets import chosen_target, target_classes
from workbench.table.arrays import Ints
from workbench.table.table import Table
from workbench.table.train_test import target_column


@dataclass(frozen=True)
class BalancePreview:
    step: Balance
    # Each class, the largest first: its name, its rows, and its weight or its rows afterwards.
    classes: list[tuple[str, int, float]]
    test_rows: int


@dataclass(frozen=True, eq=False)
class SamplePreview:
    step: SampleRows
    # The column that the classes come from, if any.
    by: str
    kinds: list[str]
    # These count the rows of each class.
    before: Ints
    after: Ints
    repeats: int
    # The number of clusters that are drawn, and the number that there are.
    clusters: tuple[int, int] | None
    test_rows: int


def balanced(table: Table, step: Balance) -> BalancePreview:
    rows = training_rows(table)
    learned, counts = step.fit(rows), target_classes(chosen_target(rows)).counts.tolist()
    after = learned["weights" if step.method == "weights" else "rows"]
    classes = sorted(zip(after, counts, after.values(), strict=True), key=lambda each: -each[1])
    return BalancePreview(step, classes, len(table) - len(rows))


def sampled(table: Table, step: SampleRows) -> SamplePreview:
    rows = training_rows(table)
    if not len(rows):
        raise WorkbenchError("There are no training rows to sample.")
    draws, clusters = step.draws(rows), None
    by = rows[str(step.column)] if step.method == "stratified" else target_column(rows)
    kinds = plot_classes(by, len(rows))
    if step.method == "cluster":
        column = rows[str(step.column)]
        clusters = len(np.unique(column.codes[draws])), int(np.count_nonzero(column.counts))
    return SamplePreview(
        step=step,
        by=by.name if by else "",
        kinds=kinds.names,
        before=kinds.counts,
        after=kinds.counts_among(draws),
        repeats=len(draws) - int(np.count_nonzero(np.bincount(draws))),
        clusters=clusters,
        test_rows=len(table) - len(rows),
    )
