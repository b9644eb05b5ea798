"""The training and test parts of a table that has been split."""

import numpy as np

from workbench.table.arrays import Mask, same
from workbench.table.column import Column
from workbench.table.table import Table

# The id of the column that says which part each row is in. Only a split step writes to it.
SPLIT_ID = "split"
TRAIN, TEST = "train", "test"


def split_column(table: Table) -> Column | None:
    return table.by_id.get(SPLIT_ID)


def is_test(table: Table) -> Mask:
    """False everywhere if there is no split."""
    column = split_column(table)
    if column is None:
        return np.zeros(len(table), bool)
    return same(column.distinct, TEST)[column.codes]


def training(table: Table) -> Table:
    """The rows that may be learned from: all of them if there is no split."""
    return table.without_rows(np.flatnonzero(is_test(table))) if SPLIT_ID in table.by_id else table


def data_columns(table: Table) -> tuple[Column, ...]:
    """The columns that describe the records, which the split column does not."""
    return tuple(column for column in table.columns if column.id != SPLIT_ID)
