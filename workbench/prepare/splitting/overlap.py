"""The records and the identifiers that are in both the training and the test part."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from workbench import progress
from workbench.compute.grouping import repeats
from workbench.table.arrays import Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns

# Equal rows are copies if chance explains less than this share of their pairs.
BY_CHANCE = 0.05


def straddling_duplicates(table: Table, test: Mask) -> Ints:
    """Find the rows that equal a row of the other part in all but their identifiers."""
    columns = [c for c in data_columns(table) if c.meaning.role != "identifier"]
    if not columns:
        return np.empty(0, np.int64)
    found = repeats(columns, np.arange(len(table)))
    return found.positions[_in_both(found.of_rows, test[found.positions])[found.of_rows]]


def are_copies(columns: Sequence[Column]) -> bool:
    """Whether the equal rows are too many to be different records that happen to agree.

    Columns are seldom independent, so the estimate is the highest of several: from the five most
    varied columns, and from the rows that agree in all but one of those.
    """
    rows, by_origin = np.arange(len(columns[0])), defaultdict(list)
    for column in columns:
        by_origin[column.made_from or column.id].append(column)

    def pairs(some: Sequence[Column]) -> float:
        sizes = (
            repeats(some, rows).counts if len(some) > 1 else some[0].counts if some else [len(rows)]
        )
        return float(np.dot(sizes, np.subtract(sizes, 1.0)))

    found, possible = pairs(columns), pairs([])
    chances = {key: pairs(some) / possible for key, some in progress.track(list(by_origin.items()))}
    varied = sorted(chances, key=chances.__getitem__)[:5]
    expected = [possible * float(np.prod([chances[key] for key in varied]))]
    for key in progress.track(varied):
        others = [column for column in columns if column not in by_origin[key]]
        expected.append((pairs(others) - found) * chances[key])
    return max(expected) < BY_CHANCE * found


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
