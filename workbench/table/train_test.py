"""The train/test split, its bookkeeping columns, and the columns derived from the target."""

import re
from collections.abc import Set
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.table.arrays import Floats, Mask, same, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.table import Rows, Table

# The id of the column that says which part each row is in. Only a split step writes to it.
SPLIT_ID = "split"
FOLD_ID, SYNTHETIC_ID, WEIGHT_ID = "fold", "synthetic", "weight"
BOOKKEEPING_IDS = (SPLIT_ID, FOLD_ID, SYNTHETIC_ID, WEIGHT_ID)
TRAIN, TEST = "train", "test"
_GAP_FLAG = re.compile(r"_missing(_\d+)?$")


@dataclass(frozen=True, eq=False)
class SplitKey:
    """The group or the time that a split gave each row. It outlasts the column that it was in."""

    kind: Literal["groups", "time_order"]
    rows: Rows
    numbers: Floats

    def of_rows(self, table: Table) -> Floats:
        """Return each row's key, or NaN if the row was added after the split."""
        return np.append(self.numbers, [np.nan])[self.rows.find(table.rows.ids)]


@dataclass(frozen=True, eq=False)
class _SplitColumn(Column):
    key: SplitKey | None = None


def split_key(table: Table) -> SplitKey | None:
    column = split_column(table)
    return column.key if isinstance(column, _SplitColumn) else None


def split_column(table: Table) -> Column | None:
    return table.by_id.get(SPLIT_ID)


def is_test(table: Table) -> Mask:
    """Mark the test rows, of which there are none without a split."""
    return _holds(table, SPLIT_ID, TEST)


def is_synthetic(table: Table) -> Mask:
    """Mark the rows that resampling copied or synthesised."""
    return _holds(table, SYNTHETIC_ID, "1")


def weights(table: Table) -> Floats:
    column = table.by_id.get(WEIGHT_ID)
    return np.ones(len(table)) if column is None else np.nan_to_num(column.numbers, nan=1.0)


def training(table: Table) -> Table:
    """Return the training rows, which are all the rows if there is no split."""
    return table.without_rows(np.flatnonzero(is_test(table))) if SPLIT_ID in table.by_id else table


def data_columns(table: Table) -> tuple[Column, ...]:
    """Return all the columns but those for the split, folds, weights and synthetic rows."""
    return tuple(column for column in table.columns if column.id not in BOOKKEEPING_IDS)


def is_gap_flag(column: Column) -> bool:
    """Whether the column is a missingness indicator, which cannot itself explain missingness.

    Both id and name are tested: the id survives a rename, and the name survives an export.
    """
    is_named_so = _GAP_FLAG.search(column.id) or _GAP_FLAG.search(column.name)
    return bool(is_named_so) and column.meaning.type == "number" and len(column.counts) <= 2


def target_column(table: Table) -> Column | None:
    return next((c for c in data_columns(table) if c.meaning.role == "target"), None)


def target_ids(table: Table) -> frozenset[str]:
    return frozenset(c.id for c in data_columns(table) if c.meaning.role == "target")


def leaky_ids(table: Table, targets: Set[str] | None = None) -> frozenset[str]:
    """Return the ids of the targets and of all the columns that would leak one."""
    targets = target_ids(table) if targets is None else targets
    # One column of a one-hot set is given away by the others.
    flags = (c for c in table.columns if c.id in targets and c.meaning.attribute.endswith("binary"))
    encoded = (c.made_from - table.by_id.keys() for c in flags if len(c.made_from) == 1)
    origins = frozenset(targets).union(*encoded)
    made = (c.id for c in data_columns(table) if not c.made_from.isdisjoint(origins))
    return frozenset((*targets, *made))


def made_from_target(table: Table) -> list[Column]:
    """List the columns derived from the target, which are never features, whatever their role."""
    ids = leaky_ids(table) - target_ids(table)
    return [column for column in table.columns if column.id in ids]


def model_columns(table: Table) -> tuple[Column, ...]:
    """Return the columns for the training and test sets: all but those that leak the target."""
    telling = made_from_target(table)
    return tuple(column for column in data_columns(table) if column not in telling)


def with_parts(table: Table, test: Mask, key: SplitKey | None = None) -> Table:
    cells = Cells.from_codes(test.astype(np.int32), texts([TRAIN, TEST]))
    table = with_bookkeeping(table, SPLIT_ID, cells)
    parts = table.by_id[SPLIT_ID]
    return table.replacing(_SplitColumn(parts.name, cells, parts.meaning, SPLIT_ID, key=key))


def with_bookkeeping(table: Table, id: str, cells: Cells) -> Table:
    """Add a bookkeeping column at the end, or give the one that is there these cells."""
    if id in table.by_id:
        return table.replacing(table.by_id[id].with_cells(cells))
    meaning = Meaning(type="text" if cells.is_text else "number", role="ignored")
    return table.with_columns([*table.columns, Column(table.free_name(id), cells, meaning, id)])


def _holds(table: Table, id: str, value: str) -> Mask:
    column = table.by_id.get(id)
    if column is None:
        return np.zeros(len(table), bool)
    return same(column.distinct, value)[column.codes]
