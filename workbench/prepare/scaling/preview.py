"""Columns before and after scaling, and what that does to the distances between rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.compute.distribution import Distribution, Fences
from workbench.compute.plot_summaries import Box, plottable
from workbench.compute.training_rows import training_rows
from workbench.engine.step import unless_quantity
from workbench.prepare.scaling.scale import METHODS, Scale, ScaleMethod, Scaler
from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns, is_test

COMPARED: tuple[ScaleMethod, ...] = ("min_max", "z_score", "robust", "decimal")
MOST_PLOTTED = 10
NEIGHBOURS = 5
# Outliers squash a column when the other values take up less of its range than this.
SQUASHED = 0.5


@dataclass(frozen=True, eq=False)
class View:
    """The distributions of the chosen columns, under one scaling or unscaled."""

    title: str
    first: Distribution
    boxes: list[Box]


@dataclass(frozen=True, eq=False)
class Scaled:
    step: Scale
    learned: dict[str, Scaler]
    before: View
    after: View
    # The first column's histograms: edges and counts.
    bars_before: tuple[Floats, Floats]
    bars_after: tuple[Floats, Floats]
    # Ids of the test rows that have a value outside the training range.
    beyond: Ints
    # The column that outliers squash most, how many they are, and the share left to the rest.
    squashed: tuple[str, int, float] | None


def scaled(table: Table, step: Scale) -> Scaled:
    rows = training_rows(table)
    learned = step.fit(rows)
    before, after = _view(rows, step.columns), _view(rows, step.columns, step)
    edges, counts = before.first.histogram()
    if step.method == "log":
        bars_after = after.first.histogram()
    else:
        bars_after = step.transform(edges, learned[step.columns[0]]), counts
    beyond, squashes = np.zeros(len(table), bool), []
    for name in progress.track(step.columns):
        if (numbers := Distribution.of(rows[name])).size:
            if rows is not table:
                limits = Fences(numbers.minimum, numbers.maximum)
                beyond |= limits.outside(table[name].distinct_numbers)[table[name].codes]
            squashes.append((name, *_squash(numbers)))
    worst = min(squashes, key=lambda each: each[2], default=None)
    is_squashed = worst and worst[2] < SQUASHED and step.method in ("min_max", "z_score", "decimal")
    ids = table.rows.ids[beyond & is_test(table)]
    squashed = worst if is_squashed else None
    return Scaled(step, learned, before, after, (edges, counts), bars_after, ids, squashed)


def side_by_side(table: Table, step: Scale) -> list[View]:
    steps = [None, *(step.changed(method=method) for method in COMPARED)]
    return [_view(training_rows(table), step.columns, each) for each in progress.track(steps)]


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


def _view(rows: Table, names: Sequence[str], step: Scale | None = None) -> View:
    each = [_distribution(rows[name], step) for name in names[:MOST_PLOTTED]]
    labels = names if len(names) > 1 else [""]
    boxes = [Box.with_dots(name, numbers) for name, numbers in zip(labels, each, strict=False)]
    return View(METHODS[step.method] if step else "Raw", each[0], boxes)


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
