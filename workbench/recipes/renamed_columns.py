"""Guessing which of a later table's new columns are earlier ones under another name."""

import pyarrow.compute as pc

from workbench.table.column import Column

_VALUES_COMPARED = 2_000


def overlap(earlier: Column, later: Column) -> float:
    """Return the share of a column's distinct values that a later column has too."""
    values = earlier.distinct.filter(~earlier.distinct_missing)[:_VALUES_COMPARED]
    kept = pc.sum(pc.is_in(later.distinct, values)).as_py() or 0
    return kept / max(len(values), 1)
