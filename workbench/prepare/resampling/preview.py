"""Previews of balancing or sampling the training rows."""

import numpy as np

from workbench.compute.grouping import sorted_set
from workbench.compute.training_rows import training_rows
from workbench.errors import WorkbenchError
from workbench.prepare.plot_classes import plot_classes
from workbench.prepare.resampling.resample import Balance, SampleRows
from workbench.prepare.targets import chosen_target, target_classes
from workbench.table.table import Table
from workbench.table.train_test import target_column


class BalancePreview:
    def __init__(self, table: Table, step: Balance) -> None:
        rows = training_rows(table)
        self.step, self.test_rows = step, len(table) - len(rows)
        learned, counts = step.fit(rows), target_classes(chosen_target(rows)).counts.tolist()
        after = learned["weights" if step.method == "weights" else "rows"]
        classes = zip(after, counts, after.values(), strict=True)
        # Each class, the largest first: its name, its rows, and its weight or its rows afterwards.
        self.classes: list[tuple[str, int, float]] = sorted(classes, key=lambda each: -each[1])


class SamplePreview:
    def __init__(self, table: Table, step: SampleRows) -> None:
        if not len(rows := training_rows(table)):
            raise WorkbenchError("There are no training rows to sample.")
        self.step, self.test_rows, draws = step, len(table) - len(rows), step.draws(rows)
        self.repeats = len(draws) - int(np.count_nonzero(np.bincount(draws)))
        # The rows are counted by the classes of this column, if there is one.
        by = rows[str(step.column)] if step.method == "stratified" else target_column(rows)
        kinds = plot_classes(by, len(rows))
        self.by, self.kinds = by.name if by else "", kinds.names
        self.before, self.after = kinds.counts, kinds.counts_among(draws)
        # The number of clusters that are drawn, and the number that there are.
        self.clusters = None
        if step.method == "cluster":
            column = rows[str(step.column)]
            self.clusters = (
                len(sorted_set(column.codes[draws])),
                int(np.count_nonzero(column.counts)),
            )
