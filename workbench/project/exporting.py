"""Writing the table and the accounts of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from workbench import progress
from workbench.cleaning.rules.rules_file import write_rules
from workbench.engine.finding import Finding
from workbench.engine.verdicts import Verdict
from workbench.errors import WorkbenchError
from workbench.history.ledger import LEDGER_SCHEMA
from workbench.history.privacy import secrets_of
from workbench.history.private_columns import hides_values
from workbench.history.source_note import source_note, write_source_note
from workbench.io.atomic_write import is_same_file
from workbench.io.staging import together
from workbench.io.workbooks.xlsx_writer import check_fits
from workbench.io.writing import Written, write_table
from workbench.project.base import PathName, as_frame
from workbench.project.checking import Checking
from workbench.project.companion_writer import CompanionWriter
from workbench.project.companions import (
    COMPANIONS,
    companion,
    companion_path,
    report_format,
    require_format,
    usual_companions,
)
from workbench.recipes.recipe import Recipe
from workbench.recipes.unseen import with_seen
from workbench.report.pdf import require_browser
from workbench.report.subject import Subject
from workbench.table.table import Table
from workbench.wording import counted, listed

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Exported:
    table: Written
    companions: dict[str, Path]
    # What the user should know about any of the files, in sentences.
    notes: tuple[str, ...]

    @property
    def paths(self) -> list[Path]:
        return [self.table.path, *self.companions.values()]


class Exporting(Checking):
    def ledger(self) -> pd.DataFrame:
        """A line per change, in order."""
        return as_frame(LEDGER_SCHEMA, self._writer().ledger_lines())

    @property
    def source_note(self) -> str:
        return source_note(self.history.snapshot())

    def describe_source(self, note: str) -> None:
        """Say where the data came from and how far it can be trusted. The report quotes it."""
        write_source_note(self.history, note)

    def export(self, path: PathName, exact: bool = False, replace_source: bool = False) -> Written:
        """Write the table in the format that the name ends in.

        With `exact`, a CSV cell that looks like a formula gets no apostrophe. The source file
        is replaced only if `replace_source` says so.
        """
        self._require_hidden()
        target = self._destination(path, replace_source)
        written = write_table(self.table, target, self._outgoing, exact)
        self._exported = written, self.history.current
        return written

    def export_all(
        self,
        path: PathName,
        companions: Iterable[str] | Mapping[str, PathName] | None = None,
        exact: bool = False,
        replace_source: bool = False,
        values: bool = True,
    ) -> Exported:
        """Write the table and its companions: all of them or, if one fails, none.

        Name them, and they go beside the table; or map each name to a path. The usual ones are
        the report and, unless it would undo a privacy step, the ledger. Without `values`, the
        report and the PROV file show no cell values.
        """
        self._require_hidden()
        target = self._destination(path, replace_source)
        paths = self._companion_paths(target, companions)
        # Refuse now what would otherwise fail after all the rest was written.
        for name, place in paths.items():
            require_format(name, place)
        if "pdf" in paths:
            require_browser()
        if "marked" in paths:
            check_fits(self.table)
        with together([target, *paths.values()]) as drafts:
            share = 1 / (len(paths) + 1)
            with progress.part(0, share):
                written = write_table(self.table, drafts[target], self._outgoing, exact)
            written = replace(written, path=target)
            subject = self._subject(written, paths.get("ledger"), values)
            writer = CompanionWriter(subject, self.recipe, exact)
            for done, (name, place) in enumerate(paths.items(), start=1):
                with progress.part(done * share, (done + 1) * share):
                    writer.write(name, drafts[place])
        self._exported = written, self.history.current
        notes = (*self._warnings(target, paths), *writer.notes, *written.notes)
        return Exported(written, paths, notes)

    def export_ledger(self, path: PathName, exact: bool = False) -> None:
        self._writer(exact=exact).write("ledger", self._destination(path))

    def export_findings(self, path: PathName) -> None:
        self._writer().write("findings", self._destination(path))

    def report(self, path: PathName, values: bool = True) -> None:
        """Write the provenance report: one HTML file that needs nothing else, or a PDF if the
        name ends so. Without `values` it shows no cell values at all."""
        target = self._destination(path)
        self._writer(values=values).write(report_format(target), target)

    def recipe(self, whole: bool = False) -> Recipe:
        """Unless `whole`, without what would show hidden values or deleted names."""
        return with_seen(Recipe.of(self.source, self.history, whole), self.history)

    def save_recipe(self, path: PathName, whole: bool = False) -> None:
        self.recipe(whole).write(self._destination(path))

    def save_rules(self, path: PathName) -> list[str]:
        """Returns a sentence on any rules that were left out for the private values in them."""
        revision = self.history.current
        rules = secrets_of(self.history, revision).rules(revision.rules)
        write_rules(rules, self._destination(path))
        if left := len(revision.rules) - len(rules):
            return [f"Left out {counted(left, 'rule')} that would show hidden or deleted values."]
        return []

    def is_source(self, path: Path) -> bool:
        return self.source.path is not None and is_same_file(path, self.source.path)

    def _require_hidden(self) -> None:
        for entry in self.history.current.entries:
            if entry.fault and entry.step.hides_values:
                raise WorkbenchError(
                    f"“{entry.step.describe()}” no longer fits, so those values would go out as "
                    f"they are. Mend that step or delete it. {entry.fault}"
                )

    def _subject(
        self, output: Written | None, ledger: Path | None = None, values: bool = True
    ) -> Subject:
        def scan(table: Table, verdicts: Sequence[Verdict]) -> list[Finding]:
            return self._scanner.scan(table, self.rules, verdicts, self._skip)

        parts, revision = self._exported_parts or ((), self.history.current)
        parts = parts if revision.steps == self.history.current.steps else ()
        skipped = sorted(self._skip)
        return Subject(self.source, self.history, scan, skipped, output, ledger, values, parts)

    def _writer(self, exact: bool = False, values: bool = True) -> CompanionWriter:
        """For the companions of the latest export."""
        return CompanionWriter(self._subject(self._output, None, values), self.recipe, exact)

    def _companion_paths(
        self, table: Path, wanted: Iterable[str] | Mapping[str, PathName] | None
    ) -> dict[str, Path]:
        wanted = usual_companions(self.history.current) if wanted is None else wanted
        if not isinstance(wanted, Mapping):
            names = [wanted] if isinstance(wanted, str) else wanted
            wanted = {name: companion_path(table, name) for name in names}
        paths = {name: self._destination(path) for name, path in wanted.items() if companion(name)}
        for first, second in combinations([table, *paths.values()], 2):
            if is_same_file(first, second):
                raise WorkbenchError(f"{second} is named twice, so it would be overwritten.")
        return paths

    def _warnings(self, table: Path, paths: Mapping[str, Path]) -> Iterator[str]:
        telling = [path.name for name, path in paths.items() if COMPANIONS[name].holds_source]
        if telling and hides_values(self.history.current):
            yield f"The values that you hid can be read in {listed(telling)}."
        usual = (companion_path(table, name) for name in COMPANIONS)
        stale = [
            path.name
            for path in usual
            if os.path.isfile(path)  # noqa: PTH113 (never raises)
            and not any(is_same_file(path, written) for written in paths.values())
        ]
        if stale:
            yield f"Left from an earlier export, and not renewed: {listed(stale, 9)}."

    def _destination(self, path: PathName, may_be_source: bool = False) -> Path:
        if self.is_source(Path(path)) and not may_be_source:
            raise WorkbenchError(
                f"{path} is the source file. Choose another name, so that it stays."
            )
        if self.is_source(Path(path)) and (rest := self.source.beyond_the_table):
            raise WorkbenchError(
                f"Cannot replace {path}: {rest} would be lost. Choose another name."
            )
        if self.path and is_same_file(Path(path), self.path):
            raise WorkbenchError(f"{path} is this project's own file. Choose another name.")
        return Path(path)

    @property
    def _output(self) -> Written | None:
        """The latest export, if it was of the table as it is now."""
        if self._exported and self._exported[1].steps == self.history.current.steps:
            return self._exported[0]
        return None
