"""Signs that rows which break a rule are right all the same, as a kind of row of their own."""

from collections.abc import Collection

import numpy as np

from workbench import progress
from workbench.compute.categories import labels_of, repeats_itself
from workbench.compute.column_search import nearest
from workbench.compute.grouping import renumbered
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import is_gap_flag

NEAREST_COLUMNS = 30


def separation(
    table: Table, involved: Collection[Column], rows: Ints, odd: Mask, groups: Ints, weights: Floats
) -> tuple[Floats, Floats]:
    """Measure how well any other column sets each odd row apart: the share of odd rows among the
    others that have its value there, both in all of `rows` and within its own group."""
    best = np.zeros((2, odd.sum()))
    for column in _nearby_columns(table, involved):
        progress.report()
        kinds = labels_of(column).at(rows) + 1
        within = renumbered(groups.astype(np.int64) * (len(column.counts) + 1) + kinds)
        for found, alike, doubt in zip(best, (kinds, within), (3, 0.5), strict=True):
            own = alike[odd]
            share = (np.bincount(own)[own] - 1) / (np.bincount(alike, weights)[own] - 1 + doubt)
            np.maximum(found, share, out=found)
    return best[0], best[1]


def outside(times: Floats, odd: Mask, groups: Ints) -> Mask:
    """Mark the odd rows that precede or follow the rest of their group, as when people move."""
    earliest, latest = np.full((2, groups.max() + 1), np.nan)
    np.fmin.at(earliest, groups[~odd], times[~odd])
    np.fmax.at(latest, groups[~odd], times[~odd])
    return np.asarray((times < earliest[groups]) | (times > latest[groups]))[odd]


def _nearby_columns(table: Table, involved: Collection[Column]) -> list[Column]:
    around = nearest(table.columns, table.columns.index(next(iter(involved))), NEAREST_COLUMNS)
    return [c for c in around if c not in involved and repeats_itself(c) and not is_gap_flag(c)]
