"""Writing a project's table, its train and test parts, and the files that account for them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from workbench import progress
from workbench.cleaning.rules.rules_file import write_rules
from workbench.engine.finding import Finding
from workbench.engine.findings_file import FINDINGS_SCHEMA, finding_lines
from workbench.errors import WorkbenchError
from workbench.evaluation.refitting import Folds
from workbench.history.ledger import (
    LEDGER_SCHEMA,
    changed_rows,
    fold_ledger_lines,
    ledger_lines,
    removed_rows,
)
from workbench.history.privacy import secrets_of
from workbench.history.revision import Entry
from workbench.history.summaries import worked_out
from workbench.io.atomic_write import is_same_file, replacing, require_extension, staged_files
from workbench.io.databases.address import require_no_address
from workbench.io.json_documents import encoded
from workbench.io.output_types import typed_columns
from workbench.io.source_schema import Schema
from workbench.io.workbooks.xlsx_writer import check_fits, write_xlsx, xlsx_objection
from workbench.io.writing import Written, format_of, write_listing, write_table
from workbench.project.checker import Checker
from workbench.project.companions import (
    COMPANIONS,
    companion,
    companion_path,
    require_format,
    summary_paths,
    usual_companions,
)
from workbench.project.frames import source_for_models, source_for_output
from workbench.project.part_files import (
    fold_ledger_path,
    part_path,
    part_paths,
    part_tables,
    whole_path,
)
from workbench.project.project_file import PathName, ProjectFile
from workbench.recipes.profiles import shareable_profile
from workbench.recipes.recipe import Recipe
from workbench.recipes.script import LEARNED_ENDING, script_of
from workbench.recipes.unseen import with_seen
from workbench.report.cell_marks import problem_marks
from workbench.report.pdf import printed, require_browser
from workbench.report.subject import PartFile, ReportInputs
from workbench.table.arrays import Ints
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

# Companions by name, to go beside the table, or each with a path of its own.
Companions = Iterable[str] | Mapping[str, PathName]


@dataclass(frozen=True)
class Exported:
    table: Written
    companions: dict[str, Path]
    # What the user should know about any of the files, in sentences.
    notes: tuple[str, ...]
    # The files of the summaries, by name. In a workbook they are sheets instead.
    summaries: dict[str, Path] = field(default_factory=dict)
    # The training and test files, and any of weights and marks.
    parts: Sequence[Path] = ()

    @property
    def paths(self) -> list[Path]:
        return [self.table.path, *self.parts, *self.summaries.values(), *self.companions.values()]


class CompanionWriter:
    """Writes the companions of one export. What several of them need is worked out once."""

    def __init__(self, subject: ReportInputs, recipe: Callable[[], Recipe], exact: bool) -> None:
        self._subject, self._history = subject, subject.history
        self._recipe, self._exact = recipe, exact
        # What the user should know about the files written so far, in sentences.
        self.notes: list[str] = []

    def write(self, name: str, path: Path) -> None:
        require_format(name, path)
        match name:
            case "recipe":
                (recipe := self._recipe()).write(path)
                self.notes += recipe.data_notes()
            case "ledger":
                write_listing(path, LEDGER_SCHEMA, self.ledger_lines(), self._exact)
            case "changed" | "removed":
                rows = (changed_rows if name == "changed" else removed_rows)(self._history)
                write_listing(path, rows.schema, rows, self._exact)
            case "findings":
                lines = finding_lines(self._findings, self._history.table)
                write_listing(path, FINDINGS_SCHEMA, lines)
            case _:
                with replacing(path) as file:
                    self._write_document(name, file, path)

    def _write_document(self, name: str, file: BinaryIO, path: Path) -> None:
        match name:
            case "report":
                file.write(encoded(self._page))
            case "pdf":
                file.write(printed(encoded(self._page), path.resolve().parent))
            case "prov":
                from workbench.report.provenance import prov_json

                file.write(encoded(prov_json(self._subject)))
            case "marked":
                self._write_marked(file)

    def ledger_lines(self) -> Iterable[pa.RecordBatch]:
        source, output = self._subject.source, self._subject.output
        return ledger_lines(self._history, source.exact_options, output.table if output else None)

    def _write_marked(self, file: BinaryIO) -> None:
        table, source = self._history.table, self._subject.source
        distinct, _ = typed_columns(table, source, xlsx_objection)
        marks = problem_marks(table, self._findings)
        write_xlsx(file, table, distinct, source, marks)

    @cached_property
    def _findings(self) -> list[Finding]:
        found = self._subject.scan(self._history.table, self._history.current.verdicts)
        return self._subject.hidden.findings(found)

    @cached_property
    def _page(self) -> str:
        from workbench.report.page import render_report

        return render_report(self._subject)


class Exporter:
    def __init__(self, file: ProjectFile, checker: Checker) -> None:
        self._source, self._history = file.source, file.history
        self._file, self._checker = file, checker
        # The latest exports and their steps. A report names them while those steps are in force.
        self._last_table: tuple[Written | None, list[Entry]] = None, []
        self._last_parts: tuple[Sequence[PartFile], list[Entry]] = (), []

    def export_table(self, path: PathName, exact: bool, replace_source: bool) -> Written:
        self._require_hidden()
        target = self.destination(path, replace_source)
        sheets, unfit = self._summaries() if format_of(target).has_sheets else ({}, [])
        written = self._write_table(target, exact, sheets)
        written = replace(written, notes=(*unfit, *written.notes))
        self._last_table = written, self._history.current.steps
        return written

    def export_all(
        self,
        path: PathName,
        companions: Companions | None,
        exact: bool,
        replace_source: bool,
        values: bool,
        parts: bool = False,
    ) -> Exported:
        self._require_hidden()
        target = self.destination(path, replace_source)
        paths = self._companion_paths(target, companions)
        # Refuse now what would otherwise fail after all the rest was written.
        for name, place in paths.items():
            require_format(name, place)
        if "pdf" in paths:
            require_browser()
        if "marked" in paths:
            check_fits(self._history.table)
        summaries, unfit = self._summaries()
        beside = {
            name: self.destination(place)
            for name, place in summary_paths(target, self._history.current).items()
            if name in summaries
        }
        places = part_paths(target, self._history.table) if parts else []
        targets = [target, *map(self.destination, places), *beside.values(), *paths.values()]
        _require_different(targets)
        with staged_files(targets) as drafts:
            share = 1 / (len(paths) + 1)
            with progress.part(0, share):
                written = replace(self._write_table(drafts[target], exact, summaries), path=target)
            for name, place in beside.items():
                # A summary is written with the separator and line ends of the table.
                like = replace(self._source, table=summaries[name], schema=Schema())
                write_table(summaries[name], drafts[place], like, exact)
            subject = self.subject(written, paths.get("ledger"), values)
            if parts:
                files = self._write_parts(self._history.table, target, None, drafts, exact)
                subject = replace(subject, parts=_part_files(files))
            unready = subject.unreadiness
            writer = CompanionWriter(subject, self.recipe, exact)
            for done, (name, place) in enumerate(paths.items(), start=1):
                with progress.part(done * share, (done + 1) * share):
                    writer.write(name, drafts[place])
        self._last_table = written, self._history.current.steps
        self._last_parts = subject.parts, self._history.current.steps
        notes = (unready, *self._warnings(target, paths), *unfit, *writer.notes, *written.notes)
        return Exported(written, paths, tuple(filter(None, notes)), beside, places)

    def export_rows(self, path: PathName, ids: Ints, exact: bool) -> Exported:
        """Write some rows, in this order. No companion goes with them, as those tell of all."""
        self._require_hidden()
        table, target = self._history.table, self.destination(path)
        source = source_for_output(self._source, self._history)
        written = write_table(table.select(table.rows.positions(ids)), target, source, exact)
        return Exported(written, {}, (*self._warnings(target, {}), *written.notes))

    def export_split(
        self, path: Path, folds: Folds | None, exact: bool, companions: Iterable[str]
    ) -> list[Written]:
        """Write the train and test files of the table, or of each fold. All appear, or none."""
        self._require_hidden()
        history, options = self._history, self._source.exact_options
        beside = self._companion_paths(whole_path(path, folds is not None), companions)
        numbers: Sequence[int | None] = range(1, len(folds) + 1) if folds else [None]
        places = part_paths(path, history.table, None if folds is None else len(folds))
        ledgers = {n: fold_ledger_path(path, n) for n in numbers if n and "ledger" in beside}
        ledger = ledgers[1] if ledgers else beside.get("ledger")
        if ledgers:
            del beside["ledger"]
        targets = [*map(self.destination, [*places, *ledgers.values()]), *beside.values()]
        tables, stages = folds or [history.table], len(numbers) + 1
        written: list[Written] = []
        with staged_files(targets) as drafts:
            for done, (fold, table) in enumerate(zip(numbers, tables, strict=True)):
                with progress.part(done / stages, (done + 1) / stages):
                    written += self._write_parts(table, path, fold, drafts, exact)
                    if folds and fold and ledgers:
                        lines = fold_ledger_lines(history, options, folds.entry, table)
                        write_listing(drafts[ledgers[fold]], LEDGER_SCHEMA, lines, exact)
            subject = replace(self.subject(None, ledger), parts=_part_files(written))
            if unready := subject.unreadiness:
                written[0] = replace(written[0], notes=(unready, *written[0].notes))
            writer = CompanionWriter(subject, self.recipe, exact)
            with progress.part(len(numbers) / stages, 1):
                for name, place in progress.track(list(beside.items())):
                    writer.write(name, drafts[place])
        self._last_parts = subject.parts, history.current.steps
        return written

    def _write_parts(
        self, table: Table, path: Path, fold: int | None, drafts: Mapping[Path, Path], exact: bool
    ) -> list[Written]:
        source, written = source_for_models(self._source, self._history), []
        for kind, contents in progress.track(list(part_tables(table).items())):
            place = part_path(path, kind, fold)
            written.append(replace(write_table(contents, drafts[place], source, exact), path=place))
        return written

    def export_rules(self, path: PathName) -> list[str]:
        revision = self._history.current
        rules = secrets_of(self._history, revision).rules(revision.rules)
        write_rules(rules, self.destination(path))
        if left := len(revision.rules) - len(rules):
            return [f"Left out {counted(left, 'rule')} that would show hidden or deleted values."]
        return []

    def export_script(self, path: PathName) -> None:
        """Write the script and the file beside it: both or, if one fails, neither."""
        require_extension(script := self.destination(path), ".py")
        learned = self.destination(script.with_suffix(LEARNED_ENDING))
        recipe = replace(self.recipe(), profile=None)
        with staged_files([script, learned]) as drafts:
            drafts[script].write_bytes(script_of(recipe, learned.name).encode())
            recipe.write(drafts[learned])

    def recipe(self, whole: bool = False) -> Recipe:
        recipe = with_seen(Recipe.of(self._source, self._history, whole), self._history)
        return replace(recipe, profile=shareable_profile(self._history))

    def writer(self, exact: bool = False, values: bool = True) -> CompanionWriter:
        """Return a writer of companions, which name the latest export if that is still current."""
        written, steps = self._last_table
        output = written if steps == self._history.current.steps else None
        return CompanionWriter(self.subject(output, None, values), self.recipe, exact)

    def subject(
        self, output: Written | None, ledger: Path | None = None, values: bool = True
    ) -> ReportInputs:
        parts, steps = self._last_parts
        parts = parts if steps == self._history.current.steps else ()
        scan, skipped = self._checker.scan_table, sorted(self._checker.skipped)
        refreshed = self._file.refreshed.headline if self._file.refreshed else ""
        return ReportInputs(
            self._source, self._history, scan, skipped, output, ledger, values, parts, refreshed
        )

    def is_source(self, path: Path) -> bool:
        own = filter(None, (self._source.path, *self._source.files))
        return any(is_same_file(path, each) for each in own)

    def destination(self, path: PathName, may_be_source: bool = False) -> Path:
        """Return the path, unless writing there would destroy the source or the project file."""
        require_no_address(path)
        if self.is_source(Path(path)) and not may_be_source:
            raise WorkbenchError(
                f"{path} is the source file. Choose another name, so that it stays."
            )
        if self.is_source(Path(path)) and (rest := self._source.beyond_the_table):
            raise WorkbenchError(
                f"Cannot replace {path}: {rest} would be lost. Choose another name."
            )
        if self._file.path and is_same_file(Path(path), self._file.path):
            raise WorkbenchError(f"{path} is this project's own file. Choose another name.")
        return Path(path)

    def _write_table(self, path: Path, exact: bool, sheets: Mapping[str, Table]) -> Written:
        source = source_for_output(self._source, self._history)
        return write_table(self._history.table, path, source, exact, sheets)

    def _summaries(self) -> tuple[dict[str, Table], list[str]]:
        """Return the summaries by name, and a sentence on each that cannot be worked out."""
        table = self._history.table
        results = [worked_out(summary, table) for summary in self._history.current.summaries]
        return {r.summary.name: r.table for r in results if r.table is not None}, [
            f"The summary {quoted(r.summary.name)} no longer fits, and was not written. {r.fault}"
            for r in results
            if r.table is None
        ]

    def _require_hidden(self) -> None:
        """Refuse to export while a privacy step is switched off because it no longer fits."""
        for entry in self._history.current.entries:
            if entry.fault and entry.step.hides_values:
                raise WorkbenchError(
                    f"“{entry.step.describe()}” no longer fits, so those values would go out as "
                    f"they are. Mend that step or delete it. {entry.fault}"
                )

    def _companion_paths(self, table: Path, wanted: Companions | None) -> dict[str, Path]:
        wanted = usual_companions(self._history.current) if wanted is None else wanted
        if not isinstance(wanted, Mapping):
            names = [wanted] if isinstance(wanted, str) else wanted
            wanted = {name: companion_path(table, name) for name in names}
        paths = {name: self.destination(path) for name, path in wanted.items() if companion(name)}
        _require_different([table, *paths.values()])
        return paths

    def _warnings(self, table: Path, paths: Mapping[str, Path]) -> Iterator[str]:
        revealing = [path.name for name, path in paths.items() if COMPANIONS[name].holds_source]
        if revealing and self._history.current.hides_values:
            yield f"The values that you hid can be read in {listed(revealing)}."
        usual = (companion_path(table, name) for name in COMPANIONS)
        stale = [
            path.name
            for path in usual
            if os.path.isfile(path)  # noqa: PTH113 (never raises)
            and not any(is_same_file(path, written) for written in paths.values())
        ]
        if stale:
            yield f"Left from an earlier export, and not renewed: {listed(stale, 9)}."


def _require_different(paths: Sequence[Path]) -> None:
    for first, second in combinations(paths, 2):
        if is_same_file(first, second):
            raise WorkbenchError(f"{second} is named twice, so it would be overwritten.")


def _part_files(written: Iterable[Written]) -> list[PartFile]:
    return [PartFile(each.path.name, each.sha256, len(each.table)) for each in written]
