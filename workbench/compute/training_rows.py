"""Cached views of a table: its training rows, and its real records without synthetic rows."""

import numpy as np

from workbench.compute.cache import cached_per_table
from workbench.table.table import Table
from workbench.table.train_test import data_columns, is_synthetic, split_column, training


def _without_bookkeeping(table: Table) -> Table:
    return table.with_columns(data_columns(table)).without_rows(np.flatnonzero(is_synthetic(table)))


_training = cached_per_table(training)
# This keeps as many tables as the scanner keeps scans, so that their findings stay cached.
_real_records = cached_per_table(_without_bookkeeping, tables=6)


def training_rows(table: Table) -> Table:
    """Return the training rows as one shared table, so that its columns are parsed once."""
    return table if split_column(table) is None else _training(table)


def real_records(table: Table) -> Table:
    """Leave out the bookkeeping columns, and the rows that resampling made."""
    return table if len(data_columns(table)) == len(table.columns) else _real_records(table)


def inputs(table: Table, *names: str | None) -> tuple[object, ...]:
    """Return a cache key that covers these columns, the rows and the split."""
    return table.rows, split_column(table), *(table[name] for name in names if name)
