"""Reducing a column to a few classes by which to colour a plot."""

import numpy as np

from workbench.compute.grouping import NO_GROUP, Grouping, places_in
from workbench.prepare.targets import classes_of, has_classes, magnitudes, quantile_bins
from workbench.table.arrays import Ints
from workbench.table.column import Column
from workbench.wording import figure

MAX_CLASSES = 6


class PlotClasses(Grouping):
    def __init__(self, names: list[str], groups: Ints) -> None:
        super().__init__(groups, len(names))
        self.names = names


def plot_classes(column: Column | None, rows: int) -> PlotClasses:
    """Take the commonest classes, or the quartile ranges of a numeric column."""
    if column is None:
        return PlotClasses([], np.zeros(rows, np.int64))
    if has_classes(column) or column.meaning.type == "date":
        classes = classes_of(column)
        common = classes.commonest(MAX_CLASSES)
        names, groups = common.names, common.of_rows
        rest = "No value" if len(common) == len(classes) else "Others"
    else:
        amounts = magnitudes(column)[column.codes]
        numbers = quantile_bins(amounts, 4) - 1
        order = np.unique(numbers[numbers >= 0])
        ranges = (amounts[numbers == number] for number in order)
        ends = (dict.fromkeys((figure(each.min()), figure(each.max()))) for each in ranges)
        names, rest = list(map(" to ".join, ends)), "No value"
        groups = places_in(order, numbers.max(initial=0) + 2)[numbers]
    is_rest = groups == NO_GROUP
    return PlotClasses(names + [rest] * bool(is_rest.any()), np.where(is_rest, len(names), groups))
