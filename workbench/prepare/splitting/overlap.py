"""The records and the identifiers that are in both the training and the test part."""

import numpy as np

from workbench import progress
from workbench.compute.grouping import repeats
from workbench.table.arrays import Ints, Mask
from workbench.table.table import Table
from workbench.table.train_test import data_columns


def straddling_duplicates(table: Table, test: Mask) -> Ints:
    """Find the rows that equal a row of the other part in all but their identifiers."""
    columns = [c for c in data_columns(table) if c.meaning.role != "identifier"]
    if not columns:
        return np.empty(0, np.int64)
    found = repeats(columns, np.arange(len(table)))
    return found.positions[_in_both(found.of_rows, test[found.positions])[found.of_rows]]


def straddling_identifiers(table: Table, test: Mask) -> dict[str, int]:
    """Count each identifier's values that occur in both parts, leaving out counts of 0."""
    keys = [c for c in data_columns(table) if c.meaning.role == "identifier"]
    counts = {
        key.name: int((_in_both(key.codes, test) & ~key.distinct_missing).sum())
        for key in progress.track(keys)
    }
    return {name: count for name, count in counts.items() if count}


def _in_both(groups: Ints, test: Mask) -> Mask:
    tested = np.bincount(groups, test)
    return np.asarray((tested > 0) & (tested < np.bincount(groups)))
