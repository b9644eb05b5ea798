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
from workbench.table.parts import FOLD_ID, SPLIT_ID, TEST, TRAIN, is_test, split_column
from workbench.table.table import Table
from workbench.table.typed import to_pandas

if TYPE_CHECKING:
    import pandas as pd

MOST_FOLDS_WRITTEN = 200


def part_paths(path: Path, folds: int | None = None) -> list[Path]:
    """`a.csv` gives `a_train.csv` and `a_test.csv`, or `a_fold1_train.csv` and so on."""
    if folds and folds > MOST_FOLDS_WRITTEN:
        raise WorkbenchError(
            f"{folds:,} folds are too many to write; {MOST_FOLDS_WRITTEN} is the most. "
            "Use k folds, or loop over project.folds() in Python."
        )
    marks = [""] if folds is None else [f"_fold{number + 1}" for number in range(folds)]
    names = (f"{path.stem}{mark}_{part}{path.suffix}" for mark in marks for part in (TRAIN, TEST))
    return [path.parent / name for name in names]


class Modelling(Replaying):
    def parts(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The training rows and the test rows, typed, without the split and fold columns."""
        return _frames(self.table)

    def folds(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """`parts` for each fold, with every step after the split fitted afresh."""
        return map(_frames, Folds.of(self.history, self.history.current))

    def export_parts(self, path: PathName, exact: bool = False) -> list[Written]:
        """Write `NAME_train` and `NAME_test`, in the format that the name ends in."""
        paths = [self._destination(each) for each in part_paths(Path(path))]
        return self._write_parts(self.table, paths, exact)

    def export_folds(self, path: PathName, exact: bool = False) -> list[Written]:
        """Write `NAME_fold1_train` and so on, with every step after the split fitted afresh."""
        folds = Folds.of(self.history, self.history.current)
        paths = [self._destination(each) for each in part_paths(Path(path), len(folds))]
        written: list[Written] = []
        try:
            for number, table in enumerate(folds):
                with progress.part(number / len(folds), (number + 1) / len(folds)):
                    written += self._write_parts(table, paths[2 * number : 2 * number + 2], exact)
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

    def _write_parts(self, table: Table, paths: list[Path], exact: bool) -> list[Written]:
        written = []
        for number, (rows, path) in enumerate(zip(_rows_of_parts(table), paths, strict=True)):
            with progress.part(number / 2, (number + 1) / 2):
                written.append(write_table(_data(table).select(rows), path, self.source, exact))
        return written


def _data(table: Table) -> Table:
    return table.with_columns(c for c in table.columns if c.id not in (SPLIT_ID, FOLD_ID))


def _rows_of_parts(table: Table) -> tuple[np.ndarray, np.ndarray]:
    if split_column(table) is None:
        raise WorkbenchError("The table is not split into train and test yet.")
    test = is_test(table)
    return np.flatnonzero(~test), np.flatnonzero(test)


def _frames(table: Table) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Typed together, so that a column has one type in both."""
    parts, frame = _rows_of_parts(table), to_pandas(_data(table))
    train, test = (frame.iloc[rows].reset_index(drop=True) for rows in parts)
    return train, test
