"""Reducing a column to a few classes by which to colour a plot."""

from dataclasses import dataclass

import numpy as np

from workbench.prepare.targets import Classes, has_classes, magnitudes, quantile_bins
from workbench.table.arrays import Ints, Mask
from workbench.table.column import Column
from workbench.wording import figure

MOST_CLASSES = 6


@dataclass(frozen=True, eq=False)
class PlotClasses:
    names: list[str]
    of_rows: Ints

    @classmethod
    def of(cls, column: Column | None, rows: int) -> "PlotClasses":
        """Take the commonest classes, or the quartile ranges of a numeric column."""
        if column is None:
            return cls([], np.zeros(rows, np.int64))
        if has_classes(column) or column.meaning.type == "date":
            classes = Classes.of(column)
            order = np.sort(np.argsort(-classes.counts(), kind="stable")[:MOST_CLASSES])
            names, numbers = classes.names.take(order).to_pylist(), classes.of_rows
            rest = "No value" if len(order) == len(classes) else "Others"
        else:
            amounts = magnitudes(column)[column.codes]
            numbers = quantile_bins(amounts, 4) - 1
            order = np.unique(numbers[numbers >= 0])
            ranges = (amounts[numbers == number] for number in order)
            ends = (dict.fromkeys((figure(each.min()), figure(each.max()))) for each in ranges)
            names, rest = list(map(" to ".join, ends)), "No value"
        places = np.full(numbers.max(initial=0) + 2, len(order))
        places[order] = np.arange(len(order))
        of_rows = places[numbers]
        return cls(names + [rest] * bool((of_rows == len(order)).any()), of_rows)

    def counts(self, rows: Mask | Ints | slice) -> Ints:
        return np.bincount(self.of_rows[rows], minlength=len(self.names))
