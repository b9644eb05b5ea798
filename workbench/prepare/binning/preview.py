"""The bins that a column would be cut into, or the curve that it would be moved onto."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from workbench.compute.distribution import Distribution, bin_of
from workbench.compute.plot_summaries import Cloud, plottable
from workbench.compute.training_rows import training_rows
from workbench.prepare.binning.discretise import Bin, SmoothByRegression, range_labels
from workbench.table.arrays import Floats, Ints
from workbench.table.table import Table
from workbench.wording import figure


@dataclass(frozen=True, eq=False)
class Bins:
    step: Bin
    table: Table
    cuts: Floats
    names: list[str]
    sizes: list[int]
    histogram: tuple[Floats, Floats]
    # The standard deviation before and after smoothing.
    deviations: tuple[float, float] | None

    def ids_in(self, place: int) -> Ints:
        column = self.table[self.step.columns[0]]
        numbers = column.distinct_numbers
        inside = np.isfinite(numbers) & (bin_of(numbers, self.cuts) == place)
        return self.table.rows.ids[column.rows_with(inside)]


@dataclass(frozen=True, eq=False)
class Curve:
    step: SmoothByRegression
    cloud: Cloud
    line: tuple[Floats, Floats]
    deviations: tuple[float, float]


def bins(table: Table, step: Bin) -> Bins:
    rows, name = training_rows(table), step.columns[0]
    fitted, numbers = step.fit(rows)[name], plottable(rows[name])
    cuts, deviations = np.array(fitted["edges"]), None
    names = fitted.get("labels") or range_labels(cuts)
    sizes = np.bincount(bin_of(numbers.values, cuts), numbers.counts, len(names)).astype(int)
    if step.output != "label":
        smooth = Distribution(step.smoothed(numbers.values, fitted), numbers.counts)
        deviations = numbers.deviation, smooth.deviation
    if step.output in ("mean", "median"):
        centres = fitted.get("mean") or fitted["median"]
        names = [f"{n} → {figure(x)}" for n, x in zip(names, centres, strict=True)]
    return Bins(step, rows, cuts, names, sizes.tolist(), numbers.histogram(), deviations)


def curve(table: Table, step: SmoothByRegression) -> Curve:
    rows = training_rows(table)
    column, along = rows[step.columns[0]], step.along(rows)
    plottable(column)
    fitted = step.fit(rows)[column.name]
    cloud = Cloud.of(along, column.numbers, np.zeros(len(rows), bool))
    x, drawn = np.linspace(*cloud.x_range, 100), cloud.places >= 0
    sides = (cloud.y[drawn], step.on_curve(along[drawn], fitted))
    was, now = (float(side.std()) for side in sides)
    return Curve(step, cloud, (x, step.on_curve(x, fitted)), (was, now))
