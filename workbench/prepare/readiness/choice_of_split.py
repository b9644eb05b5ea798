"""Choosing the split that suits a table: by time, by group, or stratified at random."""

import numpy as np

from workbench.compute.periods import holds_dates
from workbench.prepare.partitions import distinct_times
from workbench.prepare.splitting.split import Split
from workbench.table.arrays import Floats
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.table.table import Table
from workbench.table.train_test import data_columns, leaky_ids

MIN_MOMENTS, MIN_GROUPS = 5, 20
# A series may break its order or its rhythm, or lack a time, in this share of its rows.
IRREGULAR = 0.2
_TIME_WORDS = {"year", "yr", "time", "timestamp", "date", "period"}
_BIRTH_WORDS = {"birth", "born", "dob", "birthday", "birthdate"}


def suitable_split(table: Table, target: Column, time: Column | None) -> Split:
    if time:
        return Split(method="by_time", column=time.name)
    if groups := repeating_identifiers(table):
        return Split(method="by_group", column=groups[0].name)
    return Split(stratify=target.name)


def time_column(table: Table) -> Column | None:
    """Find the column that makes the table a time series: the rows follow its order, or its dates
    come at a steady pace. Numbers can only be times if they are named so."""
    in_order, steady, answers = [], [], leaky_ids(table)
    for column in data_columns(table):
        words, is_dated = name_words(column.name), holds_dates(column)
        is_time = is_dated or is_named_as_time(column)
        if column.id in answers or not is_time or _BIRTH_WORDS & {*words}:
            continue
        moments = distinct_times(column)
        known = ~np.isnan(moments)
        distinct = np.unique(moments[known])
        if len(distinct) < MIN_MOMENTS or column.counts[~known].sum() > IRREGULAR * len(table):
            continue
        # A number called time is often a duration, such as that of survival.
        if words == ["time"] and not is_dated and not _is_steady(distinct):
            continue
        if is_in_order(moments[column.codes[known[column.codes]]]):
            in_order.append((len(distinct), column))
        elif is_dated and _is_steady(distinct):
            steady.append((len(distinct), column))
    return max(in_order or steady, key=lambda each: each[0], default=(0, None))[1]


def repeating_identifiers(table: Table) -> list[Column]:
    """List the identifiers that most rows share with another, as a patient's visits do."""
    keys = (c for c in data_columns(table) if c.meaning.role == "identifier")
    sizes = ((c, c.counts[~c.distinct_missing]) for c in keys)
    return [c for c, n in sizes if len(n) >= MIN_GROUPS and 2 * n[n > 1].sum() > len(table)]


def is_named_as_time(column: Column) -> bool:
    words = name_words(column.name)
    return column.meaning.type == "number" and bool(words) and _TIME_WORDS.issuperset(words)


def is_in_order(times: Floats) -> bool:
    moves = np.sign(np.diff(times))
    return bool(abs(moves.sum()) >= (1 - 2 * IRREGULAR) * np.count_nonzero(moves))


def _is_steady(moments: Floats) -> bool:
    # Months differ in length by up to a tenth, and weekends interrupt one step in five.
    steps = np.diff(moments)
    return bool(np.isclose(steps, np.median(steps), rtol=0.11).mean() >= 0.95 - IRREGULAR)
