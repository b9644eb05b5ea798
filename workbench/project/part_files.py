"""The files of a table that is split into train and test: their names, and what each holds."""

import re
from pathlib import Path

import numpy as np

from workbench.errors import WorkbenchError
from workbench.table.arrays import Ints
from workbench.table.table import Table
from workbench.table.train_test import (
    FOLD_ID,
    SYNTHETIC_ID,
    TEST,
    TRAIN,
    WEIGHT_ID,
    is_test,
    model_columns,
    split_column,
    with_parts,
)

MAX_FOLDS_WRITTEN = 200
# A weight or a synthetic mark gives away a row's class, so each has a file of its own.
_BESIDE = {WEIGHT_ID: "weights", SYNTHETIC_ID: "synthetic"}
_MARKED = re.compile(rf"(?:_fold(\d+))?_({'|'.join([TRAIN, TEST, *_BESIDE.values()])})$")


def part_paths(path: Path, table: Table, folds: int | None = None) -> list[Path]:
    """`a.csv` gives `a_train.csv` and `a_test.csv`, or `a_fold1_train.csv` and so on, and
    `a_weights.csv` and `a_synthetic.csv` if the table has those."""
    if folds and folds > MAX_FOLDS_WRITTEN:
        raise WorkbenchError(
            f"{folds:,} folds are too many to write; {MAX_FOLDS_WRITTEN} is the most. "
            "Use k folds, or loop over project.folds() in Python."
        )
    kinds = [TRAIN, TEST, *(kind for id, kind in _BESIDE.items() if id in table.by_id)]
    numbers = [None] if folds is None else range(1, folds + 1)
    return [part_path(path, kind, fold) for fold in numbers for kind in kinds]


def part_path(path: Path, kind: str, fold: int | None) -> Path:
    mark = f"_fold{fold}" if fold else ""
    return path.parent / f"{path.stem}{mark}_{kind}{path.suffix}"


def part_tables(table: Table) -> dict[str, Table]:
    """Return each file's table. Weights and marks have the training file's rows, in its order."""
    (train, test), data = rows_of_parts(table), table.with_columns(model_columns(table))
    beside = {
        kind: table.with_columns([table.by_id[id]]).select(train)
        for id, kind in _BESIDE.items()
        if id in table.by_id
    }
    return {TRAIN: data.select(train), TEST: data.select(test), **beside}


def rows_of_parts(table: Table) -> tuple[Ints, Ints]:
    if split_column(table) is None:
        raise WorkbenchError("The table is not split into train and test yet.")
    test = is_test(table)
    return np.flatnonzero(~test), np.flatnonzero(test)


def whole_path(path: Path, has_folds: bool) -> Path:
    """Return the path that companions are named after. It differs from the unsplit table's."""
    return path.parent / f"{path.stem}_{'folds' if has_folds else 'parts'}{path.suffix}"


def fold_ledger_path(path: Path, fold: int) -> Path:
    return path.parent / f"{path.stem}_fold{fold}.ledger.csv"


def parts_for(path: Path, table: Table) -> dict[str, Table]:
    """Return the part that a file's name indicates, or else both parts; none without a split."""
    if split_column(table) is None:
        return {}
    if not (marked := _MARKED.search(path.stem)):
        return {kind: part for kind, part in part_tables(table).items() if kind in (TRAIN, TEST)}
    fold, kind = marked.groups()
    if fold and FOLD_ID in table.by_id:
        table = with_parts(table, table.by_id[FOLD_ID].numbers == int(fold))
    return {name: part for name, part in part_tables(table).items() if name == kind}
