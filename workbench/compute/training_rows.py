"""What a study is worked out from."""

from workbench.table.caching import for_recent_tables
from workbench.table.table import Table
from workbench.table.train_test import split_column, training

_training = for_recent_tables(1)(training)


def training_rows(table: Table) -> Table:
    """The same table for all who ask, so that its columns are parsed once."""
    return table if split_column(table) is None else _training(table)


def inputs(table: Table, *names: str | None) -> tuple[object, ...]:
    """Equal for two tables in which these columns, the rows and the split are the same."""
    return table.rows, split_column(table), *(table[name] for name in names if name)
