"""Columns that describe a delivery and not its records, such as the date of the export."""

import re
from collections.abc import Iterator

import numpy as np

from workbench.table.column import Column
from workbench.table.table import Table
from workbench.transform.table_diff import TableDiff, equal_cells

# In fewer rows than this, most may well have changed.
FEWEST_PAIRS = 10
# A column that differs in this share of the records is offered for ignoring.
_NEARLY_ALL = 0.8
_EXPORT_WORDS = re.compile(r"export|extract|download|generated|printed|\brun[ _]?(date|at|on)")
# A period starts and ends on the minute, but a program runs at any second.
_ODD_SECOND = re.compile(r"\d:\d\d:(?!00|59)\d\d")


def export_stamps(old: Table, new: Table) -> Iterator[str]:
    """Yield the columns that say when the file was made. A month or a bare date is not enough:
    January's rent and February's are two records that differ in nothing else."""
    for name in _restamped(TableDiff(old, new, ())):
        column = new[name]
        is_named = _EXPORT_WORDS.search(name.casefold())
        if column.meaning.type == "date" and (is_named or _ODD_SECOND.search(_first_value(column))):
            yield name


def line_numbers(diff: TableDiff) -> Iterator[str]:
    """Yield the columns that number the lines afresh in each file, and so identify nothing."""
    paired = len(diff.new) - diff.rows_added
    mostly_differ = paired >= FEWEST_PAIRS and 2 * diff.rows_changed > paired
    for name, pair in diff.columns.items():
        is_in_the_way = mostly_differ if diff.key == (name,) else name in diff.changed
        if is_in_the_way and all(map(_counts_rows, pair)):
            yield name


def always_changing(diff: TableDiff) -> list[str]:
    """Return the columns in which nearly every record differs from its earlier self."""
    most = max(2, _NEARLY_ALL * (len(diff.new) - diff.rows_added))
    changed = (name for name, positions in diff.changed.items() if len(positions) >= most)
    return list(dict.fromkeys([*_restamped(diff), *changed]))


def _restamped(diff: TableDiff) -> Iterator[str]:
    """Yield the columns that have one value in each file, and not the same."""
    for name, pair in diff.columns.items():
        if all(np.count_nonzero(c.counts[~c.distinct_missing]) == 1 < len(c) for c in pair):
            firsts = (np.argmin(column.missing, keepdims=True) for column in pair)
            if not equal_cells(*pair, *firsts).all():
                yield name


def _first_value(column: Column) -> str:
    return str(column.text_at(np.argmin(column.missing, keepdims=True))[0].as_py())


def _counts_rows(column: Column) -> bool:
    """Whether it runs 1, 2, 3 from the top."""
    numbers = column.numbers[np.isfinite(column.numbers)]
    return len(numbers) > 0 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())
