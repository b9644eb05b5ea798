"""Choosing an encoding for each feature that holds categories or text."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from workbench import progress
from workbench.compute.categories import categories_of, distinct_places
from workbench.engine.step import Step
from workbench.prepare.encoding.encode import MAX_NEW_COLUMNS, Encode
from workbench.prepare.readiness.numbers import StandardiseFeatures
from workbench.prepare.targets import classes_of, has_classes
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import is_synthetic, target_column

# A column with more values than this does not get a column for each.
MAX_ONE_HOT = 40
# A value with fewer rows may be absent from a fold.
MIN_COUNT = 5
# Values are categories, and not free text, if this share of the rows repeats an earlier one.
MIN_REPEATED = 0.5


def encodings(columns: Sequence[Column], table: Table) -> list[Step]:
    """List the steps that encode these columns, which hold the table's training rows."""
    target, named = target_column(table), defaultdict(list)
    # Rows that were copied would pass their targets on to each other.
    by_target = target is not None and not is_synthetic(table).any()
    most = max(2, min(MAX_ONE_HOT, MAX_NEW_COLUMNS // len(columns) - 2))
    for column in progress.track(columns):
        named[_method(column, most, by_target)].append(column.name)
    ways: dict[str, dict[str, object]] = {
        "two_values": {"drop_first": True},
        "one_hot": {"max_levels": most},
    }
    steps: list[Step] = [
        Encode.from_parameters({"columns": names, **ways.get(method, {"method": method})})
        for method, names in named.items()
    ]
    if target and "target" in named and not (has_classes(target) and len(classes_of(target)) > 2):
        steps.append(StandardiseFeatures(columns=tuple(named["target"])))
    return steps


def _method(column: Column, most: int, by_target: bool) -> str:
    levels = column.meaning.levels
    if levels and ((distinct_places(column, levels) >= 0) | column.distinct_missing).all():
        return "ordinal"
    counts = categories_of(column).counts
    if len(counts) == 2 and np.min(counts) >= MIN_COUNT:
        return "two_values"
    if len(counts) <= most:
        return "one_hot"
    if by_target and 1 - len(counts) / counts.sum() >= MIN_REPEATED:
        return "target"
    return "text"
