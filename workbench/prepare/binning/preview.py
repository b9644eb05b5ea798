"""The bins that a column would be cut into, or the curve that it would be moved onto."""

import numpy as np

from workbench.compute.distribution import Distribution, bin_of
from workbench.compute.plot_summaries import Cloud, plottable
from workbench.compute.training_rows import training_rows
from workbench.prepare.binning.discretise import Bin, SmoothByRegression, range_labels
from workbench.table.arrays import Ints
from workbench.table.table import Table
from workbench.wording import figure


class Bins:
    def __init__(self, table: Table, step: Bin) -> None:
        self.step, self.table, name = step, training_rows(table), step.columns[0]
        fitted, numbers = step.fit(self.table)[name], plottable(self.table[name])
        self.cuts, self.histogram = np.array(fitted["edges"]), numbers.histogram()
        self.names = fitted.get("labels") or range_labels(self.cuts)
        sizes = np.bincount(bin_of(numbers.values, self.cuts), numbers.counts, len(self.names))
        self.sizes: list[int] = sizes.astype(int).tolist()
        # The standard deviation before and after smoothing.
        self.deviations = None
        if step.output != "label":
            smooth = Distribution(step.smoothed(numbers.values, fitted), numbers.counts)
            self.deviations = numbers.deviation, smooth.deviation
        if step.output in ("mean", "median"):
            centres = fitted.get("mean") or fitted["median"]
            self.names = [f"{n} → {figure(x)}" for n, x in zip(self.names, centres, strict=True)]

    def ids_in(self, place: int) -> Ints:
        column = self.table[self.step.columns[0]]
        numbers = column.distinct_numbers
        inside = np.isfinite(numbers) & (bin_of(numbers, self.cuts) == place)
        return self.table.rows.ids[column.rows_with(inside)]


class Curve:
    def __init__(self, table: Table, step: SmoothByRegression) -> None:
        self.step, rows = step, training_rows(table)
        column, along = rows[step.columns[0]], step.along(rows)
        plottable(column)
        fitted = step.fit(rows)[column.name]
        self.cloud = Cloud(along, column.numbers, np.zeros(len(rows), bool))
        x, drawn = np.linspace(*self.cloud.x_range, 100), self.cloud.places >= 0
        self.line = x, step.on_curve(x, fitted)
        smooth = step.on_curve(along[drawn], fitted)
        self.deviations = float(self.cloud.y[drawn].std()), float(smooth.std())
