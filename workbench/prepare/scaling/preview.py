"""Columns before and after scaling, and what that does to the distances between rows."""

from collections.abc import Sequence

import numpy as np

from workbench import progress
from workbench.compute.distribution import Distribution, Fences
from workbench.compute.plot_summaries import Box, plottable
from workbench.compute.training_rows import training_rows
from workbench.engine.step import unless_quantity
from workbench.prepare.scaling.scale import METHODS, Scale, ScaleMethod
from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns, is_test

COMPARED: tuple[ScaleMethod, ...] = ("min_max", "z_score", "robust", "decimal")
MAX_PLOTTED = 10
NEIGHBOURS = 5
# Outliers squash a column when the other values take up less of its range than this.
SQUASHED = 0.5


class View:
    """The distributions of the chosen columns, under one scaling or unscaled."""

    def __init__(self, rows: Table, names: Sequence[str], step: Scale | None = None) -> None:
        each = [_distribution(rows[name], step) for name in names[:MAX_PLOTTED]]
        self.title, self.first = METHODS[step.method] if step else "Raw", each[0]
        self.boxes = list(map(Box.with_dots, names if len(names) > 1 else [""], each))


class Scaled:
    def __init__(self, table: Table, step: Scale) -> None:
        rows = training_rows(table)
        self.step, self.learned = step, step.fit(rows)
        self.before, self.after = View(rows, step.columns), View(rows, step.columns, step)
        # The first column's histograms: edges and counts.
        self.bars_before = edges, counts = self.before.first.histogram()
        if step.method == "log":
            self.bars_after = self.after.first.histogram()
        else:
            self.bars_after = step.transform(edges, self.learned[step.columns[0]]), counts
        beyond, squashes = np.zeros(len(table), bool), []
        for name in progress.track(step.columns):
            if (numbers := Distribution.of(rows[name])).size:
                if rows is not table:
                    limits = Fences(numbers.minimum, numbers.maximum)
                    beyond |= limits.outside(table[name].distinct_numbers)[table[name].codes]
                squashes.append((name, *_squash(numbers)))
        # Ids of the test rows that have a value outside the training range.
        self.beyond = table.rows.ids[beyond & is_test(table)]
        # The column that outliers squash most, how many they are, and the share left to the rest.
        worst = min(squashes, key=lambda each: each[2], default=None)
        is_sensitive = step.method in ("min_max", "z_score", "decimal")
        self.squashed = worst if worst and worst[2] < SQUASHED and is_sensitive else None


def side_by_side(table: Table, step: Scale) -> list[View]:
    steps = [None, *(step.changed(method=method) for method in COMPARED)]
    return [View(training_rows(table), step.columns, each) for each in progress.track(steps)]


def distance_shares(table: Table, step: Scale) -> list[tuple[str, float, float]]:
    """Return each feature's share of the mean squared distance between rows, before and after."""
    columns, shares = _features(training_rows(table), step), []
    if not columns:
        return []
    for scaling in (None, step):
        spreads = np.array(
            [
                _distribution(column, scaling if column.name in step.columns else None).deviation
                for column in progress.track(columns)
            ]
        )
        squares = (spreads / (spreads.max() or 1)) ** 2
        shares.append((squares / (squares.sum() or 1)).tolist())
    each = zip((column.name for column in columns), *shares, strict=True)
    return sorted(each, key=lambda line: (line[0] != step.columns[0], -max(line[1], line[2])))


def nearest(table: Table, step: Scale, row: int) -> list[list[tuple[int, float]]]:
    """Return the ids and distances of a row's nearest training rows, before and after.

    The row's own gaps are left out. Another row's gap counts as the column's mean.
    """
    rows, position = training_rows(table), table.rows.positions([row])
    squares = np.zeros((2, len(rows)))
    for column in progress.track(_features(rows, step)):
        own = table[column.name].distinct_numbers[table[column.name].codes[position]]
        if not np.isfinite(own).any():
            continue
        numbers = column.distinct_numbers
        pair = own, np.where(np.isfinite(numbers), numbers, Distribution.of(column).mean)
        for side in (0, 1):
            if side and column.name in step.columns:
                fitted = step.fitted(column)
                pair = step.transform(pair[0], fitted), step.transform(pair[1], fitted)
            with np.errstate(over="ignore"):
                squares[side] += ((pair[1] - pair[0]) ** 2)[column.codes]
    others = rows.rows.ids != row
    return [_closest(rows.rows.ids[others], side[others]) for side in squares]


def _closest(ids: Ints, squares: Floats) -> list[tuple[int, float]]:
    near = np.arange(len(ids))
    if len(ids) > NEIGHBOURS:
        near = np.flatnonzero(squares <= np.partition(squares, NEIGHBOURS)[NEIGHBOURS])
    near = near[np.argsort(squares[near], kind="stable")[:NEIGHBOURS]]
    return list(zip(ids[near].tolist(), np.sqrt(squares[near]).tolist(), strict=True))


def _features(rows: Table, step: Scale) -> list[Column]:
    chosen = set(step.columns)
    return [
        column
        for column in data_columns(rows)
        if (column.name in chosen or column.meaning.role == "feature")
        and not unless_quantity(column)
        and Distribution.of(column).size
    ]


def _distribution(column: Column, step: Scale | None) -> Distribution:
    numbers = plottable(column)
    if step is None:
        return numbers
    return Distribution(step.transform(numbers.values, step.fitted(column)), numbers.counts)


def _squash(numbers: Distribution) -> tuple[int, float]:
    fences = numbers.fences(threshold=3)
    far = fences.outside(numbers.values)
    if fences.low == fences.high or not far.any():
        return 0, 1.0
    inside = numbers.values[~far]
    share = (inside[-1] / 2 - inside[0] / 2) / (numbers.maximum / 2 - numbers.minimum / 2)
    return int(numbers.counts[far].sum()), float(share)
