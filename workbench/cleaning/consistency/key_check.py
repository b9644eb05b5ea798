"""The check for key violations: rows that share a nearly unique key but differ in content."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.cleaning.rules.row_rules import UniqueRule
from workbench.compute.column_kinds import sample_of
from workbench.compute.excerpts import cut_short
from workbench.compute.grouping import Grouping, renumbered, repeats, rows_with_full_key
from workbench.engine.check import table_check
from workbench.engine.finding import Finding, Flagged
from workbench.table.arrays import Mask, joined, matches, same, texts
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import listed

MIN_ROWS = 8
MAX_REPEATED = 0.03


@table_check("consistency", pace="slow")
def repeated_keys(table: Table) -> Iterator[Finding]:
    keys = [c for place, c in enumerate(table.columns) if _looks_like_a_key(c, place == 0)]
    if not keys or len(table) < MIN_ROWS:
        return
    # A running number keeps its rows apart whatever they hold, so it does not count as the key.
    unique = [key for key in keys if len(key.counts) == len(table)]
    if any(not _is_row_number(key) for key in unique) or len(unique) == len(keys):
        return
    key = max((key for key in keys if key not in unique), key=lambda key: len(key.counts))
    shared = repeats([key], rows_with_full_key([key]))
    others = [column for column in table.columns if column is not key and column not in unique]
    differences = [_differs(column, shared) for column in progress.track(others)]
    if not differences or not (conflicts := np.any(differences, axis=0)).any():
        return
    in_conflict = conflicts[shared.of_rows]
    rows, groups = shared.positions[in_conflict], shared.of_rows[in_conflict]
    by_group = np.transpose(differences)[conflicts]
    # A second row under a patient's number, on another date, is a second visit.
    dated = by_group[:, [column.meaning.type == "date" for column in others]].any(axis=1)
    revisits = dated.mean() > 0.5 and by_group.mean() < 0.7 and len(others) > 1
    patterns, index = np.unique(by_group, axis=0, return_inverse=True)
    names = np.array([column.name for column in others])
    where = texts([listed(names[pattern].tolist()) for pattern in patterns])
    where = where.take(index.ravel()[(np.cumsum(conflicts) - 1)[groups]])
    reasons = joined(
        f"The rows with {key.name} ", cut_short(key.text_at(rows)), " differ in ", where, "."
    )
    yield Finding(
        "consistency",
        "possible" if revisits else "likely",
        title="Same key, different content",
        reason=f"Nearly every row has its own {key.name}, but these share one and differ.",
        flagged=(Flagged(key.id, table.rows.ids[rows], None, reasons, renumbered(groups)),),
        rule=UniqueRule(columns=(key.name,)),
    )


def _looks_like_a_key(column: Column, is_first: bool) -> bool:
    filled = ~column.distinct_missing
    rows = column.counts[filled].sum()
    if rows < 0.9 * len(column) or rows - filled.sum() > max(1, MAX_REPEATED * rows):
        return False
    if column.meaning.role == "identifier":
        return True
    if not is_first or column.meaning.type == "date":
        return False
    if column.meaning.type == "number":
        numbers = column.distinct_numbers[filled]
        return bool((numbers == np.rint(numbers)).all() and np.ptp(numbers) <= 1.5 * rows)
    return bool(matches(sample_of(column), r"^[\pL_-]*\d[\w/-]*$").mean() >= 0.95)


def _is_row_number(column: Column) -> bool:
    return column.meaning.type == "number" and bool((np.diff(column.numbers) == 1).all())


def _differs(column: Column, shared: Grouping) -> Mask:
    """Mark the groups whose rows differ in this column by more than spaces and letter case."""
    text = pc.utf8_lower(column.distinct_tidy.take(column.codes[shared.positions]))
    first = np.searchsorted(shared.positions, shared.firsts)
    return np.bincount(shared.of_rows, ~same(text, text.take(first[shared.of_rows]))) > 0
