"""Lessons from edits to cells that repeated an earlier row, as a dragged-down value does."""

from collections.abc import Iterator
from itertools import compress

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.cleaning.lessons.labels import Labels, Lesson, belief
from workbench.compute.grouping import Grouping
from workbench.engine.scorer import POSSIBLE
from workbench.table.arrays import Ints, Mask, texts
from workbench.table.column import Column

MIN_HITS = 3
WEIGHT_OF_UNEXPLAINED = 0.25
# Keys are tried on only so many of the first rows that hold a labelled value.
MAX_TRIAL_ROWS = 20_000


def repeats(labels: Labels) -> Iterator[Lesson]:
    """Yield a lesson if the old values, unlike the right ones, had occurred before: either at all,
    or with the same value of a key, such as the same year."""
    column, count = labels.column, len(labels.edits)
    old = pc.index_in(texts([edit.before for edit in labels.edits]), column.distinct)
    if count - old.null_count < MIN_HITS:
        return
    right = np.concatenate([labels.edited, labels.passed, labels.genuine])
    rows = np.concatenate([labels.edited, right])
    codes = np.concatenate([np.asarray(old.fill_null(-1)), column.codes[right]])
    codes[column.distinct_missing[codes]] = -1
    labelled = np.zeros(len(column.counts), bool)
    labelled[codes[codes >= 0]] = True
    holders = column.rows_with(labelled)[:MAX_TRIAL_ROWS]
    holders = holders[~np.isin(holders, labels.edited)]

    def trial(key: Column | None) -> tuple[float, Mask, Column | None]:
        known, first = np.unique(_pairs(column.codes[holders], key, holders), return_index=True)
        place = np.searchsorted(known[:-1], wanted := _pairs(codes, key, rows))
        repeated = (known[place] == wanted) & (holders[first[place]] < rows)
        # An old value that the column still holds, and that was no repeat, speaks against it too.
        hits = repeated[:count]
        misses = (
            repeated[count:].sum() + WEIGHT_OF_UNEXPLAINED * (~hits & (codes[:count] >= 0)).sum()
        )
        is_enough = hits.sum() >= MIN_HITS
        return belief(int(hits.sum()), misses, count, False) if is_enough else 0.0, hits, key

    if not len(holders):
        return
    keys = [c for c in labels.table.columns if c is not column and 1 < len(c.counts) < len(c)]
    probability, hits, key = max(map(trial, progress.track([None, *keys])), key=lambda t: t[0])
    if probability < POSSIBLE:
        return
    groups = Grouping.by([column, key] if key else [column], len(column))
    # Where most values recur, as categories do, new ones that the user types are no evidence.
    if 2 * (groups.counts == 1).sum() > len(groups) + count:
        later = groups.all_but_first()
        how = f", which repeated an earlier row{f' with the same {key.name}' if key else ''}"
        edits, filled = list(compress(labels.edits, hits)), later[~column.missing[later]]
        yield Lesson(None, "consistency", edits, probability, filled, how=how)


def _pairs(codes: Ints, key: Column | None, rows: Ints) -> Ints:
    return codes.astype(np.int64) << 32 | (key.codes[rows] if key else 0)
