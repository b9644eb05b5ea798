"""The rows of a table that are studied or checked, as the very same table for all who ask."""

import numpy as np

from workbench.compute.cache import cached_per_table
from workbench.table.table import Table
from workbench.table.train_test import data_columns, is_synthetic, split_column, training


def _without_bookkeeping(table: Table) -> Table:
    return table.with_columns(data_columns(table)).without_rows(np.flatnonzero(is_synthetic(table)))


_training = cached_per_table(training)
# As many as the scanner remembers, so that what the checks found in one is found again.
_real_records = cached_per_table(_without_bookkeeping, tables=6)


def training_rows(table: Table) -> Table:
    """The training rows are shared, so that their columns are parsed once."""
    return table if split_column(table) is None else _training(table)


def real_records(table: Table) -> Table:
    """Leave out the bookkeeping columns, and the rows that resampling made."""
    return table if len(data_columns(table)) == len(table.columns) else _real_records(table)


def inputs(table: Table, *names: str | None) -> tuple[object, ...]:
    """Equal for two tables in which these columns, the rows and the split are the same."""
    return table.rows, split_column(table), *(table[name] for name in names if name)
