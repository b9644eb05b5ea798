"""A source table and what has been done to it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from workbench import progress
from workbench.analysis.rules import Rule, parse_rule, read_rules, write_rules
from workbench.checks.finding import CONFIDENCES, Confidence, Finding
from workbench.checks.listing import FINDINGS_SCHEMA, finding_lines
from workbench.checks.scanner import Scanner
from workbench.checks.verdicts import verdicts_on
from workbench.errors import WorkbenchError
from workbench.files.csv_text import write_batches
from workbench.files.destination import is_same_file, replacing
from workbench.files.options import ReadOptions
from workbench.files.reading import read_bytes, read_data, read_frame
from workbench.files.source import Source
from workbench.files.writing import Written, write_table
from workbench.history.fixing import with_all_fixes, with_fixes
from workbench.history.history import Draft, History, Snapshot
from workbench.history.ledger import LEDGER_SCHEMA, ledger_lines
from workbench.history.recipe import Recipe
from workbench.history.revision import Entry, Revision
from workbench.project.project_file import PROJECT_SUFFIX, ProjectFile
from workbench.project.unnamed import discard, is_unnamed
from workbench.steps.catalogue import parse_step
from workbench.steps.step import Step
from workbench.table.table import Table
from workbench.table.typed import to_pandas
from workbench.wording import counted, quoted

if TYPE_CHECKING:
    import pandas as pd

PathName = str | PathLike[str]
StepLike = Step | Mapping[str, Any]


class Project:
    """One thread at a time may change a project. `scan` and the previews may run beside it."""

    def __init__(self, source: Source, data: bytes = b"", history: History | None = None) -> None:
        """`data` is the source's bytes, which are held until a project file holds them."""
        self.source = source
        opened = Revision(0, None, f"Opened {source.name}", source.table.describe_size())
        self.history = history or History(source.table, {0: opened})
        # What the user should know about how this opened, in sentences.
        self.notices = list(source.doubts) if history is None else []
        self._data = data
        self._file: ProjectFile | None = None
        self._exported: tuple[Written, Revision] | None = None
        self._scanner = Scanner()
        self._skip: Collection[str] = ()

    @classmethod
    def open(cls, source: PathName | pd.DataFrame, **reading: Any) -> Project:
        options = ReadOptions.from_parameters(reading)
        if not isinstance(source, str | PathLike):
            return cls(read_frame(source))
        path = Path(source)
        if path.suffix.lower() == PROJECT_SUFFIX:
            return cls._load(path)
        return cls.of_bytes(read_bytes(path), path.name, options, path.resolve())

    @classmethod
    def of_bytes(
        cls, data: bytes, name: str, options: ReadOptions = ReadOptions(), path: Path | None = None
    ) -> Project:
        return cls(replace(read_data(data, name, options), path=path), data)

    @classmethod
    def _load(cls, path: Path) -> Project:
        with progress.part(0, 0.6):
            file, source = ProjectFile.open(path)
        project = cls(source, history=file.history)
        project._keep_in(file)
        steps = project.history.differences(project.history.current)
        project.notices += [
            f"Step {number} ({entry.step.describe()}) gives a different result in this version "
            "of Workbench than when it was made. Check it before you export."
            for number, (entry, difference) in enumerate(steps, start=1)
            if difference.digest != entry.digest
        ]
        return project

    def read_again(self, options: ReadOptions) -> Project:
        """A new project from the same bytes, with this one's steps if they still fit."""
        source = self.source
        if not (data := self.source_bytes()):
            raise WorkbenchError(f"This project does not hold the bytes of {source.name}.")
        project = Project.of_bytes(data, source.name, options, source.path)
        if self.steps or self.rules:
            try:
                project.notices += project.replay(Recipe.of(source, self.history.current), True)
            except WorkbenchError as error:
                project.notices.append(f"Your steps were not carried over. {error}")
        return project

    def __repr__(self) -> str:
        size = f"{len(self.table):,} x {len(self.table.columns):,}"
        return f"<Project {self.source.name}: {size}, {counted(len(self.steps), 'step')}>"

    # Looking

    @property
    def table(self) -> Table:
        return self.history.table

    @property
    def steps(self) -> list[Entry]:
        """The steps in force, each with what it learned and what it changed."""
        return list(self.history.current.entries)

    @property
    def rules(self) -> list[Rule]:
        return list(self.history.current.rules)

    def to_pandas(self, text: bool = False) -> pd.DataFrame:
        """The table, typed; with `text`, each cell's exact text and "" where it is empty."""
        return to_pandas(self.table, text)

    def ledger(self) -> pd.DataFrame:
        """A line per change, in order."""
        return _listing(LEDGER_SCHEMA, self._ledger_lines())

    # Checking

    def check(self, skip: Collection[str] = ()) -> list[Finding]:
        """Run the checks, except for the kinds in `skip`, which stay off until the next call."""
        skip = [skip] if isinstance(skip, str) else skip
        findings = self.scan(self.history.snapshot(), skip)
        self._skip = skip
        return findings

    def findings(self) -> pd.DataFrame:
        """A line per flagged cell."""
        return _listing(FINDINGS_SCHEMA, finding_lines(self.check(self._skip), self.table))

    def scan(
        self,
        snapshot: Snapshot,
        skip: Collection[str] = (),
        so_far: Callable[[list[Finding]], None] | None = None,
    ) -> list[Finding]:
        revision = snapshot.revision
        return self._scanner.scan(snapshot.table, revision.rules, revision.verdicts, skip, so_far)

    # Changing

    def preview(self, *steps: StepLike, reason: str = "") -> Draft:
        """Run steps without keeping them. `commit` keeps the result."""
        draft = self.history.draft()
        for step in steps:
            draft = self.history.extend(draft, parse_step(step), reason)
        return draft

    def preview_fix(self, finding: Finding) -> Draft:
        return with_fixes(self.history, self.history.draft(), [finding])

    def preview_accept(self, confidence: Confidence) -> Draft:
        if confidence not in CONFIDENCES:
            raise WorkbenchError(f"{quoted(str(confidence))} is not sure, likely or possible.")
        revision = self.history.current

        def scan(table: Table) -> list[Finding]:
            return self._scanner.scan(table, revision.rules, revision.verdicts, self._skip)

        return with_all_fixes(self.history, confidence, scan)

    def commit(self, draft: Draft, label: str | None = None) -> list[Entry]:
        """Keep a preview, as one action to undo."""
        if draft.entries:
            self.history.commit(draft, label)
        return list(draft.entries)

    def apply(self, step: StepLike, reason: str = "") -> Entry:
        """Run a step and keep it. A step that fails changes nothing."""
        return self.commit(self.preview(step, reason=reason))[0]

    def accept(self, confidence: Confidence) -> list[Entry]:
        """Apply every fix at this confidence or above, rescanning until none is left."""
        return self.commit(self.preview_accept(confidence), accept_label(confidence))

    def judge(
        self,
        finding: Finding,
        rows: Sequence[int] | None = None,
        column: str | None = None,
        note: str = "",
    ) -> None:
        """Mark a finding as genuine: all of it, or its cells in some rows or in one column."""
        table = self.table
        verdicts = verdicts_on(finding, table, rows, column and table[column].id, note)
        count = sum(1 if verdict.rows is None else len(verdict.rows) for verdict in verdicts)
        if verdicts:
            label = f"Marked as genuine: {finding.title}"
            detail = note or counted(count, "problem") + " closed"
            self.history.commit(self.history.draft(), label, detail, verdicts=verdicts)

    def set_rules(self, rules: Iterable[Rule | Mapping[str, Any]], label: str = "") -> None:
        """Replace all the rules. New ones must name columns that exist."""
        parsed = tuple(dict.fromkeys(map(parse_rule, rules)))
        for rule in set(parsed) - set(self.rules):
            try:
                self.table.only(rule.reads())
            except WorkbenchError as error:
                raise WorkbenchError(
                    f"The rule “{rule.describe()}” cannot apply. {error}"
                ) from error
        if list(parsed) != self.rules:
            detail = f"{counted(len(parsed), 'rule')} in force"
            self.history.commit(self.history.draft(), label or "Changed the rules", detail, parsed)

    def add_rule(self, rule: Rule | Mapping[str, Any]) -> None:
        rule = parse_rule(rule)
        self.set_rules([*self.rules, rule], f"Added the rule {rule.describe()}")

    def load_rules(self, path: PathName) -> None:
        rules = read_rules(Path(path))
        self.set_rules([*self.rules, *rules], f"Loaded rules from {Path(path).name}")

    def replay(self, recipe: Recipe | PathName, refit: bool = False) -> list[str]:
        """Run a recipe as one action. Returns a sentence for each step that was left out."""
        recipe = recipe if isinstance(recipe, Recipe) else Recipe.read(Path(recipe))
        draft, skipped = recipe.replay(self.history, self.source, refit)
        rules = tuple(dict.fromkeys([*self.rules, *recipe.rules]))
        label = f"Replayed a recipe of {counted(len(recipe.steps), 'step')}"
        self.history.commit(draft, label, rules=rules)
        return skipped

    def undo(self) -> bool:
        """Go back one action. False if there is none."""
        return self.history.undo()

    def redo(self) -> bool:
        return self.history.redo()

    # Writing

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
        return ledger_lines(self.history, self._output.table if self._output else None)

    @property
    def _output(self) -> Written | None:
        """The latest export, if it was of the table as it is now."""
        if self._exported and self._exported[1] is self.history.current:
            return self._exported[0]
        return None

    # Keeping

    @property
    def path(self) -> Path | None:
        """The project file that every action goes to, if there is one."""
        return self._file.path if self._file else None

    def save(self, path: PathName) -> None:
        """Write the project with its whole history. Later actions go to this file too."""
        target = Path(path)
        if target.suffix.lower() != PROJECT_SUFFIX:
            raise WorkbenchError(f"A project's name must end in .wbp, unlike {target.name}.")
        previous = self.path
        self._keep_in(ProjectFile.create(target, self.source, self.source_bytes(), self.history))
        if previous and previous != self.path and is_unnamed(previous):
            discard(previous)

    def detach(self) -> None:
        """Stop recording actions, so that the project file stays as it is."""
        self.history.journal = None

    def source_bytes(self) -> bytes:
        if self._file is None:
            return self._data
        try:
            return self._file.source_bytes(self.source)
        except WorkbenchError:
            # The project file is gone or damaged. What is in memory can still be saved.
            return b""

    def _keep_in(self, file: ProjectFile) -> None:
        self._file, self._data = file, b""
        self.history.journal = file.record


def accept_label(confidence: Confidence) -> str:
    return (
        "Fixed everything sure"
        if confidence == "sure"
        else f"Fixed everything {confidence} or better"
    )


def _listing(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> pd.DataFrame:
    """As the file has it: text is "" where there is none, and ids stay whole numbers."""
    import pandas as pd

    lines = pa.Table.from_batches(batches, schema)
    columns = [c.fill_null("") if c.type == pa.string() else c for c in lines.columns]
    frame: pd.DataFrame = pa.table(columns, schema=schema).to_pandas(
        types_mapper={pa.int64(): pd.Int64Dtype()}.get
    )
    return frame
