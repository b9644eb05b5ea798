"""Assigning rows to test sets and folds: at random, stratified, by group or by time."""

from typing import Literal

import numpy as np

from workbench import progress
from workbench.compute.grouping import renumbered
from workbench.compute.periods import period_days
from workbench.errors import WorkbenchError
from workbench.prepare.targets import classes_of, magnitudes
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Rows
from workbench.table.train_test import SplitKey
from workbench.wording import counted, quoted


def stratified_sample(strata: Ints, count: int, seed: int, repeat: int = 1) -> Mask:
    """Mark a stratified random sample of `count` rows. Each repeat draws afresh."""
    from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit

    pooled = _pooled(strata, 2, min(count, len(strata) - count))
    kind = StratifiedShuffleSplit if pooled.any() else ShuffleSplit
    splits = kind(repeat, test_size=count, random_state=seed).split(pooled, pooled)
    for _ in range(repeat):
        progress.report()
        _, test = next(splits)
    chosen = np.zeros(len(strata), bool)
    chosen[test] = True
    return chosen


def stratified_folds(strata: Ints, folds: int, seed: int) -> Ints:
    """Assign each row to one of the stratified folds, numbered from 0."""
    from sklearn.model_selection import KFold, StratifiedKFold

    if len(strata) < folds:
        raise WorkbenchError(f"{counted(len(strata), 'row')} cannot make {folds} folds.")
    pooled = _pooled(strata, folds, len(strata))
    kind = StratifiedKFold if pooled.any() else KFold
    numbers = np.zeros(len(strata), np.int64)
    splits = kind(folds, shuffle=True, random_state=seed).split(pooled, pooled)
    for number, (_, test) in enumerate(splits):
        progress.report()
        numbers[test] = number
    return numbers


def groups_of(column: Column) -> Ints:
    """Number the groups from 0. A missing key matches nothing, so its row is a group of its own."""
    classes = classes_of(column)
    groups, gaps = classes.of_rows.copy(), np.flatnonzero(classes.of_rows < 0)
    groups[gaps] = len(classes) + np.arange(len(gaps))
    return groups


def group_sample(column: Column, count: int, seed: int) -> Mask:
    """Mark whole groups at random, as near to `count` rows as possible: some, but never all."""
    groups = groups_of(column)
    order, rows_so_far = _shuffled_groups(column, groups, 2, seed)
    taken = int(np.abs(rows_so_far[:-1] - count).argmin()) + 1
    return np.isin(groups, order[:taken])


def group_folds(column: Column, folds: int, seed: int) -> Ints:
    """Assign each row to a fold, numbered from 0, with no group in two folds."""
    groups = groups_of(column)
    order, _ = _shuffled_groups(column, groups, folds, seed)
    # Dealing the largest first, to and fro, evens out the folds' sizes.
    order = order[np.argsort(-np.bincount(groups)[order], kind="stable")]
    turns = np.arange(len(order)) % (2 * folds)
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.minimum(turns, 2 * folds - 1 - turns)
    return numbers[groups]


def distinct_times(column: Column) -> Floats:
    """Return each distinct number, date or period, such as 2031 Q2, as a number; else NaN."""
    return magnitudes(column) if (days := period_days(column)) is None else days


def times_of(column: Column) -> Floats:
    if column.meaning.type == "text" and period_days(column) is None:
        raise WorkbenchError(f"{quoted(column.name)} holds text, not dates or numbers.")
    times = distinct_times(column)[column.codes]
    if unknown := int(np.isnan(times).sum()):
        raise WorkbenchError(
            f"{quoted(column.name)} does not give the time of {counted(unknown, 'row')}. "
            "Standardise its dates, and fill or delete its gaps first."
        )
    return times


def key_of(kind: Literal["groups", "time_order"], column: Column, rows: Rows) -> SplitKey:
    numbers = groups_of(column).astype(float) if kind == "groups" else times_of(column)
    return SplitKey(kind, rows, numbers)


def latest_rows(times: Floats, count: int) -> Mask:
    """Mark the latest rows, as near to `count` as possible without separating equal times."""
    moments, sizes = np.unique(times, return_counts=True)
    later = len(times) - np.cumsum(sizes)[:-1]
    if not len(later):
        raise WorkbenchError("Every row has the same time, so none is later than the rest.")
    return np.asarray(times > moments[np.abs(later - count).argmin()])


def _shuffled_groups(column: Column, groups: Ints, least: int, seed: int) -> tuple[Ints, Ints]:
    sizes = np.bincount(groups)
    if len(sizes) < least:
        raise WorkbenchError(
            f"{quoted(column.name)} has {counted(len(sizes), 'group')}, and this takes {least}."
        )
    # Unlike numpy's newer generators, this one gives the same numbers in every version.
    order = np.random.RandomState(seed).permutation(len(sizes))
    return order, np.cumsum(sizes[order])


def _pooled(strata: Ints, smallest: int, most: int) -> Ints:
    """Pool the strata that are too small to split, or add them to the largest.

    The result is all 0, for no stratification, if there are too many strata to give each a row.
    """
    sizes = np.bincount(strata)
    rare = sizes[strata] < smallest
    pooled = np.where(rare, len(sizes) if rare.sum() >= smallest else sizes.argmax(), strata)
    count = renumbered(pooled).max() + 1
    if count > 1000:
        raise WorkbenchError(f"{count:,} values are too many to stratify by; 1,000 is the most.")
    return pooled if 1 < count <= most else np.zeros_like(strata)
