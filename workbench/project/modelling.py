"""Train and test parts, folds, and whether the steps helped a model."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from workbench import progress
from workbench.evaluation.comparison import Comparison, compare
from workbench.evaluation.refitting import Folds
from workbench.history.ledger import LEDGER_SCHEMA, fold_ledger_lines
from workbench.io.dataframes.writer import to_frame
from workbench.io.source import Source
from workbench.io.staging import together
from workbench.io.writing import Written, write_listing, write_table
from workbench.project.base import PathName
from workbench.project.companion_writer import CompanionWriter
from workbench.project.part_files import (
    fold_ledger_path,
    part_path,
    part_paths,
    part_tables,
    rows_of_parts,
    whole_path,
)
from workbench.project.replaying import Replaying
from workbench.report.subject import PartFile
from workbench.table.table import Table
from workbench.table.train_test import (
    is_synthetic,
    model_columns,
    weights,
)

if TYPE_CHECKING:
    import pandas as pd


class Parts(tuple["pd.DataFrame", "pd.DataFrame"]):
    """The pair `train, test`. `weights` and `synthetic` have a value for each training row."""

    weights: pd.Series
    synthetic: pd.Series


class Modelling(Replaying):
    def parts(self) -> Parts:
        """The training rows and the test rows, typed, with only the columns that describe the
        records. Class weights are the result's `weights`, and `synthetic` marks made-up rows."""
        return _frames(self.table, self._for_models)

    def folds(self) -> Iterator[Parts]:
        """`parts` for each fold, with every step after the split fitted afresh."""
        folds = Folds.of(self.history, self.history.current)
        return (_frames(table, self._for_models) for table in folds)

    def export_parts(
        self, path: PathName, exact: bool = False, companions: Iterable[str] = ()
    ) -> list[Written]:
        """Write `NAME_train` and `NAME_test`, in the format that the name ends in. Any class
        weights go in `NAME_weights`, and the marks of made-up rows in `NAME_synthetic`.
        `companions` are as for `export_all`: `NAME_parts.report.html` has each file's hash."""
        return self._export_split(Path(path), None, exact, companions)

    def export_folds(
        self, path: PathName, exact: bool = False, companions: Iterable[str] = ()
    ) -> list[Written]:
        """Write `NAME_fold1_train` and so on, with every step after the split fitted afresh.
        So each fold has a ledger of its own, if `companions` asks for one."""
        folds = Folds.of(self.history, self.history.current)
        return self._export_split(Path(path), folds, exact, companions)

    def compare(self, before: int = 0, after: int | None = None, seed: int = 0) -> Comparison:
        """Cross-validate quick models after so many steps of the log: by default after none and
        after all. Test rows take no part, and whatever learns is fitted afresh in each fold."""
        return compare(self.history, self.history.current, before, after, seed)

    @property
    def _for_models(self) -> Source:
        """A model needs as numbers what the steps took for numbers, though a frame had text."""
        source = self._outgoing
        return replace(source, text_columns=()) if source.kind == "frame" else source

    def _export_split(
        self, path: Path, folds: Folds | None, exact: bool, companions: Iterable[str]
    ) -> list[Written]:
        """All of the files appear, or none."""
        self._require_hidden()
        beside = self._companion_paths(whole_path(path, folds is not None), companions)
        numbers: Sequence[int | None] = range(1, len(folds) + 1) if folds else [None]
        places = part_paths(path, self.table, None if folds is None else len(folds))
        ledgers = {n: fold_ledger_path(path, n) for n in numbers if n and "ledger" in beside}
        ledger = ledgers[1] if ledgers else beside.get("ledger")
        if ledgers:
            del beside["ledger"]
        written: list[Written] = []
        with together(
            [*map(self._destination, [*places, *ledgers.values()]), *beside.values()]
        ) as drafts:
            for done, (fold, table) in enumerate(zip(numbers, folds or [self.table], strict=True)):
                with progress.part(done / (len(numbers) + 1), (done + 1) / (len(numbers) + 1)):
                    for kind, contents in progress.track(list(part_tables(table).items())):
                        place = part_path(path, kind, fold)
                        file = write_table(contents, drafts[place], self._for_models, exact)
                        written.append(replace(file, path=place))
                    if folds and fold and ledgers:
                        lines = fold_ledger_lines(
                            self.history, self.source.asked, folds.entry, table
                        )
                        write_listing(drafts[ledgers[fold]], LEDGER_SCHEMA, lines, exact)
            subject = replace(
                self._subject(None, ledger),
                parts=[PartFile(w.path.name, w.sha256, len(w.table)) for w in written],
            )
            writer = CompanionWriter(subject, self.recipe, exact)
            with progress.part(len(numbers) / (len(numbers) + 1), 1):
                for name, place in progress.track(list(beside.items())):
                    writer.write(name, drafts[place])
        self._exported_parts = subject.parts, self.history.current
        return written


def _frames(table: Table, source: Source) -> Parts:
    """Typed together, so that a column has one type in both."""
    import pandas as pd

    train, test = rows_of_parts(table)
    index = source.schema.index_of(table)
    frame = to_frame(table.with_columns(dict.fromkeys([*index, *model_columns(table)])), source)
    parts = Parts(frame.iloc[rows] for rows in (train, test))
    if source.schema.row_labels is None and not index:
        parts = Parts(part.reset_index(drop=True) for part in parts)
    parts.weights = pd.Series(weights(table)[train], parts[0].index, name="weight")
    parts.synthetic = pd.Series(is_synthetic(table)[train], parts[0].index, name="synthetic")
    return parts
