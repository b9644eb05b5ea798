"""Train and test parts, folds, and whether the steps helped a model."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.evaluation.comparison import Comparison, compare
from workbench.evaluation.refitting import Folds
from workbench.files.writing import Written, write_table
from workbench.project.base import PathName
from workbench.project.replaying import Replaying
from workbench.table.parts import (
    SYNTHETIC_ID,
    TEST,
    TRAIN,
    WEIGHT_ID,
    data_columns,
    is_synthetic,
    is_test,
    split_column,
    weights,
)
from workbench.table.table import Table
from workbench.table.typed import to_pandas

if TYPE_CHECKING:
    import pandas as pd

MOST_FOLDS_WRITTEN = 200
# A weight or a mark tells a row's class, so each gets a file of its own beside the training file.
_BESIDE = {WEIGHT_ID: "weights", SYNTHETIC_ID: "synthetic"}


class Parts(tuple["pd.DataFrame", "pd.DataFrame"]):
    """The pair `train, test`. `weights` and `synthetic` have a value for each training row."""

    weights: pd.Series
    synthetic: pd.Series


def part_paths(path: Path, table: Table, folds: int | None = None) -> list[Path]:
    """`a.csv` gives `a_train.csv` and `a_test.csv`, or `a_fold1_train.csv` and so on, and
    `a_weights.csv` and `a_synthetic.csv` if the table has those."""
    if folds and folds > MOST_FOLDS_WRITTEN:
        raise WorkbenchError(
            f"{folds:,} folds are too many to write; {MOST_FOLDS_WRITTEN} is the most. "
            "Use k folds, or loop over project.folds() in Python."
        )
    kinds = [TRAIN, TEST, *(kind for id, kind in _BESIDE.items() if id in table.by_id)]
    numbers = [None] if folds is None else range(1, folds + 1)
    return [_part_path(path, kind, fold) for fold in numbers for kind in kinds]


class Modelling(Replaying):
    def parts(self) -> Parts:
        """The training rows and the test rows, typed, with only the columns that describe the
        records. Class weights are the result's `weights`, and `synthetic` marks made-up rows."""
        return _frames(self.table)

    def folds(self) -> Iterator[Parts]:
        """`parts` for each fold, with every step after the split fitted afresh."""
        return map(_frames, Folds.of(self.history, self.history.current))

    def export_parts(self, path: PathName, exact: bool = False) -> list[Written]:
        """Write `NAME_train` and `NAME_test`, in the format that the name ends in. Any class
        weights go in `NAME_weights`, and the marks of made-up rows in `NAME_synthetic`."""
        return self._write_parts(self.table, Path(path), None, exact)

    def export_folds(self, path: PathName, exact: bool = False) -> list[Written]:
        """Write `NAME_fold1_train` and so on, with every step after the split fitted afresh."""
        folds = Folds.of(self.history, self.history.current)
        for each in part_paths(Path(path), self.table, len(folds)):
            self._destination(each)
        written: list[Written] = []
        try:
            for number, table in enumerate(folds):
                with progress.part(number / len(folds), (number + 1) / len(folds)):
                    written += self._write_parts(table, Path(path), number + 1, exact)
        except WorkbenchError as error:
            if not written:
                raise
            raise WorkbenchError(
                f"Wrote up to {written[-1].path.name}, but no more. {error}"
            ) from error
        return written

    def compare(self, before: int = 0, after: int | None = None, seed: int = 0) -> Comparison:
        """Cross-validate quick models after so many steps of the log: by default after none and
        after all. Test rows take no part, and whatever learns is fitted afresh in each fold."""
        return compare(self.history, self.history.current, before, after, seed)

    def _write_parts(
        self, table: Table, path: Path, fold: int | None, exact: bool
    ) -> list[Written]:
        files = {
            self._destination(_part_path(path, kind, fold)): contents
            for kind, contents in _part_tables(table).items()
        }
        written = []
        for number, (place, contents) in enumerate(files.items()):
            with progress.part(number / len(files), (number + 1) / len(files)):
                written.append(write_table(contents, place, self.source, exact))
        return written


def _part_path(path: Path, kind: str, fold: int | None) -> Path:
    mark = f"_fold{fold}" if fold else ""
    return path.parent / f"{path.stem}{mark}_{kind}{path.suffix}"


def _part_tables(table: Table) -> dict[str, Table]:
    """What goes in each file. Those beside the training file have its rows, in its order."""
    (train, test), data = _rows_of_parts(table), table.with_columns(data_columns(table))
    beside = {
        kind: table.with_columns([table.by_id[id]]).select(train)
        for id, kind in _BESIDE.items()
        if id in table.by_id
    }
    return {TRAIN: data.select(train), TEST: data.select(test), **beside}


def _rows_of_parts(table: Table) -> tuple[np.ndarray, np.ndarray]:
    if split_column(table) is None:
        raise WorkbenchError("The table is not split into train and test yet.")
    test = is_test(table)
    return np.flatnonzero(~test), np.flatnonzero(test)


def _frames(table: Table) -> Parts:
    """Typed together, so that a column has one type in both."""
    import pandas as pd

    train, test = _rows_of_parts(table)
    frame = to_pandas(table.with_columns(data_columns(table)))
    parts = Parts(frame.iloc[rows].reset_index(drop=True) for rows in (train, test))
    parts.weights = pd.Series(weights(table)[train], name="weight")
    parts.synthetic = pd.Series(is_synthetic(table)[train], name="synthetic")
    return parts
