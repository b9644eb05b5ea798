"""Tests for legitimate exceptions: rows that violate a dependency and yet may be right."""

from collections.abc import Collection

import numpy as np

from workbench import progress
from workbench.cleaning.consistency.functional_dependencies.contingency import Contingency
from workbench.cleaning.consistency.functional_dependencies.screening import Determinant
from workbench.compute.categories import labels_of, repeats_itself
from workbench.compute.column_search import nearest
from workbench.compute.grouping import NO_GROUP, totals
from workbench.compute.sampling import sample_rows
from workbench.table.arrays import Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import is_gap_flag

NEAREST_COLUMNS = 30
SAMPLE_ROWS = 20_000
MAX_DATE_COLUMNS = 3


def forms_subgroup(table: Table, key: Determinant, tally: Contingency, rows: Ints) -> Mask:
    """Mark the outvoted rows that together also differ from the majority in another column."""
    options = tally.option_of_row[rows]
    shared = (tally.votes[options] > 1) & ~tally.garbled[options]
    result = np.zeros(len(rows), bool)
    if not shared.any():
        return result
    minority = rows[shared]
    _, first, member = np.unique(options[shared], return_index=True, return_inverse=True)
    groups, sizes = tally.groups[minority[first]], np.bincount(member)
    majority = tally.majority_rows(groups)
    majority = majority[sample_rows(len(majority), SAMPLE_ROWS)]
    seen = np.bincount(tally.groups[majority], minlength=len(tally.top))[groups]
    apart = np.zeros(len(first), bool)
    involved = [tally.target.column, *(part.column for part in key.parts)]
    for column in _nearby_columns(table, involved):
        progress.report()
        labels = labels_of(column)
        own, theirs = labels.at(minority), labels.at(majority)
        mark = own[first]
        as_one = (totals(member, own == mark[member], len(first)) == sizes) & (mark != NO_GROUP)
        width = np.int64(len(labels) + 1)
        held = np.sort(tally.groups[majority] * width + theirs + 1)
        wanted = groups * width + mark + 1
        also = np.searchsorted(held, wanted, "right") - np.searchsorted(held, wanted)
        # Two rows seldom share a rare value by chance, so this excuses few real errors.
        apart |= as_one & (also <= 0.02 * seen) & (seen > 0)
    result[shared] = apart[member]
    return result


def changed_over_time(table: Table, tally: Contingency, rows: Ints, intended: Mask) -> Mask:
    """Mark the violations that precede or follow their group's majority, as when people move."""
    changed = np.zeros(len(rows), bool)
    dates = [c for c in table.columns if c.meaning.type == "date" and c is not tally.target.column]
    if not intended.any() or not dates:
        return changed
    groups = tally.groups[rows]
    majority = tally.majority_rows(groups[intended])
    for column in dates[:MAX_DATE_COLUMNS]:
        moments = column.distinct_moments
        times = np.where(np.isnat(moments), np.nan, moments.astype(np.int64))
        theirs, own = times[column.codes[majority]], times[column.codes[rows]]
        earliest, latest = np.full((2, len(tally.top)), np.nan)
        np.fmin.at(earliest, tally.groups[majority], theirs)
        np.fmax.at(latest, tally.groups[majority], theirs)
        outside = intended & ((own < earliest[groups]) | (own > latest[groups]))
        if outside.sum() >= 0.7 * intended.sum():
            changed |= outside
    return changed


def off_by_one(tally: Contingency) -> bool:
    """Whether most violations are off by one step, as an age is after a birthday."""
    target, column = tally.target, tally.target.column
    if column.meaning.type == "date":
        values = column.distinct_moments.astype("datetime64[D]").astype(float)[target.usual]
    elif column.meaning.is_quantity and len(target) > 2:
        values = column.distinct_numbers[target.usual]
    else:
        return False
    step = np.diff(np.unique(values[np.isfinite(values)])).min(initial=1)
    odd = tally.dissents & ~tally.garbled
    with np.errstate(invalid="ignore"):
        apart = np.abs(values[tally.value[odd]] - values[tally.winner[tally.group[odd]]])
    return bool(2 * np.count_nonzero(apart <= 1.001 * step) > odd.sum())


def near_amounts(tally: Contingency, options: Ints) -> Mask:
    """Mark the amounts near their group's usual one, which may be discounts and not errors."""
    target, values = tally.target, tally.value[options]
    if target.column.meaning.attribute != "ratio":
        return np.zeros(len(options), bool)
    numbers = target.column.distinct_numbers[target.usual]
    with np.errstate(all="ignore"):
        apart = np.abs(numbers[values] / numbers[tally.winner[tally.group[options]]] - 1)
    return np.asarray((apart <= 0.25) & ~tally.established[values])


def shared_exceptions(tally: Contingency, options: Ints) -> Mask:
    """Mark the values that recur under several keys and win under none, like a neutral venue."""
    values = tally.value[options]
    recurs = tally.target.counts[values] >= tally.votes[options] + 2
    return np.asarray(recurs & ~tally.established[values] & ~tally.resembles[options])


def exempt_rows(table: Table, involved: Collection[Column], broken: Ints, tested: Mask) -> Mask:
    """Mark the violations that belong to a subgroup which the rule is not meant for. Such rows,
    refunds for example, share a value in another column that few conforming rows have."""
    result = np.zeros(len(broken), bool)
    if len(broken) < 2:
        return result
    sound = tested.copy()
    sound[broken] = False
    others = np.flatnonzero(sound)
    weight = len(others) / max(1, min(len(others), SAMPLE_ROWS))
    others = others[sample_rows(len(others), SAMPLE_ROWS)]
    for column in _nearby_columns(table, involved):
        progress.report()
        labels = labels_of(column)
        own, theirs = labels.at(broken) + 1, labels.at(others) + 1
        usual = np.bincount(theirs, minlength=1).argmax()
        # A subgroup is defined by one value, or by having any value but the usual one, such as 0.
        for kinds, rest in ((own, theirs), ((own != usual) * 1, (theirs != usual) * 1)):
            breaking = np.bincount(kinds, minlength=len(labels) + 1)
            keeping = np.bincount(rest, minlength=len(labels) + 1) * weight
            exempt = (breaking >= max(2, 0.3 * len(broken))) & (breaking >= 2 * keeping)
            result |= exempt[kinds]
    return result


def _nearby_columns(table: Table, involved: Collection[Column]) -> list[Column]:
    around = nearest(table.columns, table.columns.index(next(iter(involved))), NEAREST_COLUMNS)
    return [c for c in around if c not in involved and repeats_itself(c) and not is_gap_flag(c)]
