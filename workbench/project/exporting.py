"""Writing the table and the accounts of it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from workbench.analysis.rules import write_rules
from workbench.checks.listing import FINDINGS_SCHEMA, finding_lines
from workbench.errors import WorkbenchError
from workbench.files.csv_text import write_batches
from workbench.files.destination import is_same_file, replacing
from workbench.files.writing import Written, write_table
from workbench.history.ledger import LEDGER_SCHEMA, ledger_lines
from workbench.history.recipe import Recipe

if TYPE_CHECKING:
    import pandas as pd

from workbench.project.base import PathName, as_frame
from workbench.project.checking import Checking


class Exporting(Checking):
    def ledger(self) -> pd.DataFrame:
        """A line per change, in order."""
        return as_frame(LEDGER_SCHEMA, self._ledger_lines())

    def export(self, path: PathName, exact: bool = False, replace_source: bool = False) -> Written:
        """Write the table in the format that the name ends in.

        With `exact`, a CSV cell that looks like a formula gets no apostrophe. The source file
        is replaced only if `replace_source` says so.
        """
        target = Path(path) if replace_source else self._destination(path)
        written = write_table(self.table, target, self.source, exact)
        self._exported = written, self.history.current
        return written

    def export_ledger(self, path: PathName, exact: bool = False) -> None:
        with replacing(self._destination(path)) as file:
            write_batches(file, LEDGER_SCHEMA, self._ledger_lines(), exact)

    def export_findings(self, path: PathName) -> None:
        with replacing(self._destination(path)) as file:
            write_batches(file, FINDINGS_SCHEMA, finding_lines(self.check(self._skip), self.table))

    def report(self, path: PathName) -> None:
        """Write the provenance report: one HTML file that needs nothing else."""
        from workbench.report.page import render_report

        with replacing(self._destination(path)) as file:
            page = render_report(self.source, self.history, self.check(self._skip), self._output)
            file.write(page.encode())

    def save_recipe(self, path: PathName) -> None:
        Recipe.of(self.source, self.history.current).write(self._destination(path))

    def save_rules(self, path: PathName) -> None:
        write_rules(self.history.current.rules, self._destination(path))

    def is_source(self, path: Path) -> bool:
        return self.source.path is not None and is_same_file(path, self.source.path)

    def _destination(self, path: PathName) -> Path:
        if self.is_source(Path(path)):
            raise WorkbenchError(
                f"{path} is the source file. Choose another name, so that it stays."
            )
        if self.path and is_same_file(Path(path), self.path):
            raise WorkbenchError(f"{path} is this project's own file. Choose another name.")
        return Path(path)

    def _ledger_lines(self) -> Iterable[pa.RecordBatch]:
        return ledger_lines(
            self.history, self.source.asked, self._output.table if self._output else None
        )

    @property
    def _output(self) -> Written | None:
        """The latest export, if it was of the table as it is now."""
        if self._exported and self._exported[1] is self.history.current:
            return self._exported[0]
        return None
