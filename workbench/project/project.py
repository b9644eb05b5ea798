"""`Project`, the API that the window, the command line and users' scripts all drive."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench import progress
from workbench.cleaning.drift.profile import Profile
from workbench.cleaning.rules.drafting import draft_rules
from workbench.cleaning.rules.rules_file import parse_rule, read_rules
from workbench.compute.synthesis.columns import formula_from_examples
from workbench.engine.finding import Confidence, Finding
from workbench.engine.findings_file import FINDINGS_SCHEMA, finding_lines
from workbench.engine.rule import Rule
from workbench.engine.step import Step, parse_step
from workbench.engine.verdicts import Verdict, not_the_same, verdicts_on
from workbench.errors import ReadinessWarning, WorkbenchError
from workbench.evaluation.comparison import Comparison, compare
from workbench.evaluation.readiness import MADE_READY, Readiness, index_labels
from workbench.evaluation.refitting import Folds
from workbench.history import editing, summaries
from workbench.history.accepting import Accepted, accept_label
from workbench.history.annotations import (
    add_verdicts,
    remove_verdicts,
    replace_rules,
    source_note,
    write_source_note,
)
from workbench.history.cell_history import Change, cell_history
from workbench.history.history import Draft, History
from workbench.history.ledger import LEDGER_SCHEMA
from workbench.history.remaining_errors import RemainingErrors, remaining_errors
from workbench.history.revision import Entries, Entry, Revision, Summary
from workbench.history.setting_aside import with_the_rest_set_aside
from workbench.history.spot_check import ROUND, SpotCheck, judge_row
from workbench.io.databases.address import is_address
from workbench.io.dataframes.writer import to_frame
from workbench.io.options import ReadOptions
from workbench.io.reading import Fetched, Origin, fetch, read_frame
from workbench.io.source import Source
from workbench.io.writing import Written
from workbench.project import frames, lookups
from workbench.project.checker import Checker
from workbench.project.companions import report_format
from workbench.project.deliveries import Delivery, Refreshed
from workbench.project.exporter import Companions, Exported, Exporter
from workbench.project.listings import Findings, project_listing
from workbench.project.matches import matches_frame
from workbench.project.project_file import PROJECT_SUFFIX, PathName, ProjectFile
from workbench.project.target_inverse import TargetInverse
from workbench.recipes.profiles import profile_in, recipe_at
from workbench.recipes.recipe import Recipe, RecipeLike
from workbench.recipes.refreshing import ColumnMapping, Refresh
from workbench.recipes.replay import Replay, read_for, replayed
from workbench.table.table import Table
from workbench.table.typed import to_pandas
from workbench.transform.joins.second_table import StoredTable
from workbench.transform.table_diff import TableDiff
from workbench.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from workbench.project.transformer import RecipeTransformer

StepLike = Step | Mapping[str, Any]
RuleLike = Rule | Mapping[str, Any]


class Project:
    """A source table and its history, with the parts that check, export and store them.

    One thread at a time may change a project. Scans and previews may run beside it.
    """

    def __init__(self, source: Source, data: bytes = b"", file: ProjectFile | None = None) -> None:
        """`data` is the bytes that the source was read from."""
        if file is None:
            opened = Revision(0, None, f"Opened {source.name}", source.table.describe_size())
            history = History(source.table, {0: opened})
            history.notices += source.doubts
            file = ProjectFile(source, history, data)
        self._assemble(file)

    def _assemble(self, file: ProjectFile) -> None:
        self.source, self.history, self._file = file.source, file.history, file
        self.checker = Checker(self.history)
        self._keep_refreshed(file.refreshed)
        self.exporter = Exporter(file, self.checker)
        # What the user should know about how the project opened, in sentences.
        self.notices = self.history.notices

    def _keep_refreshed(self, told: Refreshed | None) -> None:
        self._file.refreshed = told
        if told:
            self.checker.earlier, self.checker.left_open = told.earlier, told.left_open

    def __repr__(self) -> str:
        size = f"{len(self.table):,} x {len(self.table.columns):,}"
        return f"<Project {self.source.name}: {size}, {counted(len(self.steps), 'step')}>"

    def _repr_html_(self) -> str:
        return project_listing(self.source.name, self.history, self.checker).html()

    # Opening and saving

    @classmethod
    def open(cls, source: Origin | pd.DataFrame, **reading: Any) -> Project:
        options = ReadOptions.from_parameters(reading)
        if not isinstance(source, str | PathLike | Sequence):
            return cls(read_frame(source))
        path = Path(source) if isinstance(source, str | PathLike) else Path()
        if path.suffix.lower() != PROJECT_SUFFIX or is_address(source):
            return cls.of_fetched(fetch(source, options), options)
        with progress.part(0, 0.6):
            file = ProjectFile.open(path)
        with progress.part(0.6, 1):
            file.history.restore()
        project = cls(file.source, file=file)
        project.notices += editing.order_notices(file.history)
        return project

    @classmethod
    def of_bytes(
        cls, data: bytes, name: str, options: ReadOptions = ReadOptions(), path: Path | None = None
    ) -> Project:
        return cls.of_fetched(Fetched(data, name, path), options)

    @classmethod
    def of_fetched(cls, fetched: Fetched, options: ReadOptions) -> Project:
        return cls(fetched.read(options), fetched.data)

    def read_again(self, options: ReadOptions, origin: Origin | None = None) -> Project:
        """Return a new project, with this one's steps if they still fit. It is read from the same
        bytes, unless `origin` says where to get others."""
        source = self.source
        if origin:
            return self._copy_steps_to(Project.of_fetched(fetch(origin, options), options))
        if source.is_extract and options.changed(decimal=None) != source.asked.changed(
            decimal=None
        ):
            raise WorkbenchError(f"This project holds only the rows it read from {source.name}.")
        if not (data := self.source_bytes()):
            raise WorkbenchError(f"This project does not hold the bytes of {source.name}.")
        return self._copy_steps_to(Project.of_fetched(Fetched.kept(data, source), options))

    def as_read_by(self, recipe: Recipe) -> Project:
        """Return this project if it is read as the recipe says, or else a new one that is."""
        source = read_for(recipe, self.source, self.source_bytes)
        if source is self.source:
            return self
        return self._copy_steps_to(Project(source, self.source_bytes()))

    def refresh(
        self,
        source: Origin | pd.DataFrame | Delivery,
        columns: Mapping[str, str | None] | None = None,
        lookups: Mapping[str, PathName] | None = None,
        refit: bool = False,
        ignore: str | Collection[str] | Mapping[str, bool] = (),
        **reading: Any,
    ) -> Project:
        """Return a new project, in which this one's work is carried over to a later delivery of
        its source. This project does not change. The new one's `notices` tell what happened.

        `columns` gives the new name of each renamed column, or None for one that is gone.
        `lookups` gives the file of each lookup table that has moved, or its database's address.
        `ignore` names the columns that may differ in a record that is the same. Map one to
        False, and it counts though it would have been ignored.
        """
        if not isinstance(source, Delivery):
            source = Delivery.read(source, self.source, self.source_bytes, reading)
        mapping = ColumnMapping.of(self.history, source.source.table, columns or {})
        later = Project(source.source, source.data)
        if not isinstance(ignore, Mapping):
            ignore = dict.fromkeys([ignore] if isinstance(ignore, str) else ignore, True)
        before = self.refreshed.ignored if self.refreshed else ()
        work = Refresh(
            self.source, self.history, later.source, later.history, mapping, ignore, before
        )
        tables, read = source.lookups(self.source, self.lookups, self.rules, lookups or {})
        work.commit(tables, refit)
        earlier = Profile.of(self.source.table, self.source.name).renamed(mapping.names)
        skipped = {*self.checker.skipped, "drift"}
        left_open = work.left_open(lambda: self.checker.scan(self.history.snapshot(), skipped))
        told = Refreshed(
            earlier=earlier,
            ancestors=self._file.lineage,
            overview=work.overview,
            failures=tuple(work.failures),
            notes=(*source.notes, *read, *work.notes),
            left_behind=tuple(work.left_behind),
            left_open=tuple(left_open),
            ignored=tuple(work.ignored),
            changing=tuple(work.changing),
        )
        later._keep_refreshed(told)
        later.notices[:] = told.sentences()
        return later

    @property
    def refreshed(self) -> Refreshed | None:
        """What the refresh did, if this project came of one."""
        return self._file.refreshed

    def _copy_steps_to(self, other: Project) -> Project:
        # Read in another way, the rows may have other ids.
        other._keep_refreshed(self.refreshed and self.refreshed.changed(left_open=()))
        other.checker.earlier = self.checker.earlier
        if self.steps or self.rules or self.summaries:
            try:
                recipe = Recipe.of(self.source, self.history, whole=True)
                replay = replayed(recipe, other.history, other.source, refit=True, columns={})
                other.notices += replay.commit(other.history)
            except WorkbenchError as error:
                other.notices.append(f"Your steps were not carried over. {error}")
        return other

    @property
    def path(self) -> Path | None:
        """The project file that every action goes to, if there is one."""
        return self._file.path

    def save(self, path: PathName) -> None:
        """Write the project with its whole history. Later actions go to this file too."""
        self._file.save(Path(path))

    def detach(self) -> None:
        """Stop recording actions, so that the project file stays as it is."""
        self._file.detach()

    def source_bytes(self) -> bytes:
        return self._file.source_bytes()

    def describe_source(self, note: str) -> None:
        """Say where the data came from and how far it can be trusted. The report quotes it."""
        write_source_note(self.history, note)

    # The table and its steps

    @property
    def table(self) -> Table:
        return self.history.table

    @property
    def steps(self) -> list[Entry]:
        """The steps in force, each with what it learned and what it changed."""
        return Entries(self.history.current.steps)

    def to_pandas(self, text: bool = False) -> pd.DataFrame:
        """Return the table, typed, with the index and the dtypes that it came with. With `text`,
        return every column that the window shows, as each cell's exact text or ""."""
        if text:
            return to_pandas(self.table, text)
        source = frames.source_for_output(self.source, self.history)
        return to_frame(self.table, source, frames.encoded_levels(source, self.history))

    def preview(self, *steps: StepLike, reason: str = "") -> Draft:
        """Run steps without keeping them. `commit` keeps the result."""
        draft = self.history.draft()
        for step in steps:
            draft = editing.with_step(self.history, draft, parse_step(step), reason)
        return draft

    def commit(self, draft: Draft, label: str | None = None) -> list[Entry]:
        """Keep a preview, as one action to undo."""
        if draft.entries or draft.is_edit:
            self.history.commit(draft, label)
        return Entries(draft.added)

    def apply(self, step: StepLike, reason: str = "") -> Entry:
        """Run a step and keep it. A step that fails changes nothing."""
        known = self.lookups.values()
        # Any other step that it calls for, such as the naming of the target, gets a later id.
        entry = min(self.commit(self.preview(step, reason=reason)), key=lambda entry: entry.id)
        for table in self.lookups.values():
            self.notices += () if table in known else lookups.notices_of(table)
        return entry

    def formula_from_examples(self, examples: Mapping[int, str]) -> str:
        """Given what a new column should say in a few rows, by id, return the simplest formula
        that does so. The step `compute_column` takes it."""
        return formula_from_examples(self.table, examples)

    def mapping_to_list(
        self, column: str, names: Iterable[str], guesses: bool = False
    ) -> dict[str, str]:
        """Propose a mapping of a column's values to these names, for the step `replace_values`.
        It holds the clear matches, and with `guesses` the doubtful ones too."""
        from workbench.cleaning.semantic.master_list import proposed_matches

        found, _ = proposed_matches(self.table[column], names)
        return {m.value: m.name for m in found if m.is_clear or (guesses and m.name)}

    def matches(self, other: Any, **settings: Any) -> pd.DataFrame:
        """Match the rows to those of a file, a DataFrame or a lookup table, with no shared key.
        Return a line per pair. `by`, `pairing` and `decisions` are as in a join."""
        return matches_frame(self.table, other, settings, self.notices)

    def undo(self) -> bool:
        """Go back one action. Return False if there is none."""
        return self.history.undo()

    def redo(self) -> bool:
        return self.history.redo()

    def edit_step(self, entry: Entry, step: StepLike) -> list[str]:
        """Give an earlier step other parameters. Like every edit of the list, this replays the
        later steps, can be undone, and returns a sentence for each that no longer fits."""
        draft = editing.preview_edit(self.history, entry, parse_step(step))
        return self._commit_edit(draft, "Changed", entry)

    def switch_step(self, entry: Entry, on: bool) -> list[str]:
        switched = replace(entry, is_on=on, fault="")
        draft = editing.preview_replacement(self.history, entry, switched)
        return self._commit_edit(draft, "Switched on" if on else "Switched off", entry)

    def delete_step(self, entry: Entry) -> list[str]:
        draft = editing.preview_replacement(self.history, entry, None)
        return self._commit_edit(draft, "Deleted the step", entry)

    def move_step(self, entry: Entry, place: int) -> list[str]:
        """`place` counts from 0 among all entries, those switched off included."""
        draft = editing.preview_move(self.history, entry, place)
        return self._commit_edit(draft, "Moved", entry)

    def note_step(self, entry: Entry, note: str) -> None:
        editing.add_note(self.history, entry, note)

    def _commit_edit(self, draft: Draft, verb: str, entry: Entry) -> list[str]:
        self.commit(draft, f"{verb}: {entry.step.describe()}")
        return list(draft.notes)

    def cell_history(self, row: int, column: str) -> list[Change]:
        """Return where a cell's text came from, and each step that changed it."""
        return cell_history(self.history, self.history.snapshot(), row, self.table[column].id)

    # Other tables

    @property
    def lookups(self) -> dict[str, StoredTable]:
        """The tables that steps and reference rules use. A further step may take one."""
        return lookups.lookups_in(self.history.current)

    def sheet(self, name: str) -> StoredTable:
        """Read another sheet of the source's workbook, as a step's second table."""
        source = self.source
        if not source.sheets or not (data := self.source_bytes()):
            raise WorkbenchError(f"This project holds no other sheets of {source.name}.")
        options = ReadOptions(member=source.asked.member, sheets=(name,))
        return StoredTable.of(Fetched.kept(data, source).read(options))

    def refresh_lookup(self, name: str, path: PathName | None = None, **reading: Any) -> list[str]:
        """Read a lookup table again, from where it was or from this file or address, as one action.
        Return a sentence for each later step that no longer fits."""
        return lookups.refresh_lookup(self.history, name, path, **reading)

    @property
    def summaries(self) -> list[Summary]:
        return list(self.history.current.summaries)

    def add_summary(self, step: StepLike, name: str | None = None) -> str:
        """Keep an `aggregate` or a `pivot` beside the table, in place of any summary of that name.
        Return the name."""
        return summaries.keep_summary(self.history, parse_step(step), name)

    def remove_summary(self, name: str) -> None:
        summaries.remove_summary(self.history, name)

    def summary(self, name: str) -> pd.DataFrame:
        """Work out a summary from the table as it is now."""
        step = summaries.summary_named(name, self.summaries).step
        return to_pandas(summaries.summarised(step, self.table))

    # Findings, verdicts and rules

    def check(self, skip: Collection[str] = ()) -> list[Finding]:
        """Run the checks, except for the kinds in `skip`, which stay off until the next call."""
        return Findings(self.checker.check([skip] if isinstance(skip, str) else skip), self.table)

    def findings(self) -> pd.DataFrame:
        """Return a line per flagged cell."""
        lines = finding_lines(self.check(self.checker.skipped), self.table)
        return frames.listing_frame(FINDINGS_SCHEMA, lines)

    def accept(self, chosen: Confidence | Finding | Iterable[Finding]) -> Accepted:
        """Given a confidence, apply every fix at or above it that only restates, rescanning until
        none is left. Given findings, apply their fixes, whether they restate or replace."""
        if isinstance(chosen, str):
            draft, awaiting = self.checker.preview_restating(chosen)
            return Accepted(self.commit(draft, accept_label(chosen)), awaiting)
        return Accepted(self.commit(self.checker.preview_chosen(chosen)))

    @property
    def verdicts(self) -> list[Verdict]:
        return list(self.history.current.verdicts)

    def judge(
        self,
        finding: Finding,
        rows: Sequence[int] | None = None,
        column: str | None = None,
        note: str = "",
    ) -> None:
        """Mark a finding as genuine: all of it, or its cells in some rows or in one column.
        For repeated rows this means that they are not duplicates. The third such verdict in a row
        on cells of one sort sets the rest of that sort aside."""
        column_id = column and self.table[column].id
        verdicts = verdicts_on(finding, self.table, rows, column_id, note)
        shown = self.checker.latest or [finding]
        add_verdicts(self.history, with_the_rest_set_aside(self.history, verdicts, shown))

    def dismiss(self, findings: Iterable[Finding], note: str = "") -> None:
        """Close findings without calling them right or wrong, as one action."""
        each = (verdicts_on(f, self.table, note=note, ruling="dismissed") for f in findings)
        add_verdicts(self.history, [verdict for verdicts in each for verdict in verdicts])

    def mute(self, finding: Finding, column: str | None = None, note: str = "") -> None:
        """Silence the finding's check for its columns, or for one, whatever they come to hold."""
        column_id = column and self.table[column].id
        add_verdicts(self.history, verdicts_on(finding, self.table, None, column_id, note, "muted"))

    def tell_apart(self, column: str, pairs: Iterable[tuple[str, str]], note: str = "") -> None:
        """Remember that the two spellings of each pair are not the same."""
        add_verdicts(self.history, [not_the_same(self.table[column], *p, note) for p in pairs])

    def take_back(self, verdicts: Iterable[Verdict]) -> None:
        """Withdraw some of the project's verdicts, which opens their problems again."""
        remove_verdicts(self.history, verdicts)

    def spot_check(self, count: int = ROUND) -> pd.DataFrame:
        """Return the next random rows that have no sure or likely error, as text and by id."""
        rows = self._spot_check().next_rows(max(0, count))
        frame = to_pandas(self.table.select(self.table.rows.find(rows)), text=True)
        return frame.set_axis(rows).rename_axis("row")

    def judge_row(
        self, row: int, wrong: Mapping[str, str | None] | None = None, note: str = ""
    ) -> None:
        """Record a row of the spot check as right, or give each wrong column's right text. None
        marks a cell as wrong and leaves it."""
        judge_row(self.history, row, wrong or {}, note)

    def remaining_errors(self) -> RemainingErrors:
        """Estimate how many rows still have an error, from the findings and the spot check."""
        return remaining_errors(self._spot_check())

    def _spot_check(self) -> SpotCheck:
        return SpotCheck(self.history.snapshot(), self.check(self.checker.skipped))

    @property
    def rules(self) -> list[Rule]:
        return list(self.history.current.rules)

    def set_rules(self, rules: Iterable[RuleLike], label: str = "") -> None:
        """Replace all the rules. New ones must name columns that exist."""
        replace_rules(self.history, map(parse_rule, rules), label or "Changed the rules")

    def add_rule(self, rule: RuleLike) -> None:
        rule = parse_rule(rule)
        self.set_rules([*self.rules, rule], f"Added the rule {rule.describe()}")

    def draft_rules(self) -> list[Rule]:
        """Propose rules that every row obeys, for a table that is trusted. None is added."""
        return draft_rules(self.table)

    def load_rules(self, path: PathName) -> None:
        rules = read_rules(Path(path))
        self.set_rules([*self.rules, *rules], f"Loaded rules from {Path(path).name}")

    def save_rules(self, path: PathName) -> list[str]:
        """Return a sentence on any rules that were left out for the private values in them."""
        return self.exporter.export_rules(path)

    # Comparing with other tables

    def drift(
        self,
        earlier: Project | Recipe | PathName | pd.DataFrame,
        columns: Mapping[str, str] | None = None,
    ) -> list[Finding]:
        """Return how the source differs from an earlier delivery: a table, a project's source, or
        that of a recipe. `columns` gives the new name of any that was renamed. From now on `check`,
        `findings` and the exports include the drift."""
        if isinstance(earlier, str | PathLike):
            earlier = recipe_at(Path(earlier)) or earlier
        if isinstance(earlier, Recipe):
            profile = profile_in(earlier)
        else:
            source = _as_project(earlier).source
            profile = Profile.of(source.table, source.name)
        self.checker.earlier = profile.renamed(columns or {})
        return Findings(self.checker.drift(self.table, self.verdicts), self.table)

    def diff(
        self,
        old: Project | PathName | pd.DataFrame,
        key: str | Sequence[str] | None = None,
        exact: bool = False,
    ) -> TableDiff:
        """Compare the table with an older one, by a key that is given or found. Unless `exact`,
        numbers and dates go by value."""
        names = [key] if isinstance(key, str) else key
        return TableDiff.of(_as_project(old).table, self.table, names, exact)

    # Exports

    def export(self, path: PathName, exact: bool = False, replace_source: bool = False) -> Written:
        """Write the table in the format that the name ends in.

        With `exact`, a CSV cell that looks like a formula gets no apostrophe. The source file
        is replaced only if `replace_source` says so.
        """
        return self.exporter.export_table(path, exact, replace_source)

    def export_all(
        self,
        path: PathName,
        companions: Companions | None = None,
        exact: bool = False,
        replace_source: bool = False,
        values: bool = True,
        parts: bool = False,
    ) -> Exported:
        """Write the table and its companions: all of them or, if one fails, none.

        Name them, and they go beside the table; or map each name to a path. The usual ones are
        the report and, unless it would undo a privacy step, the ledger. Without `values`, the
        report and the PROV file show no cell values. `parts` adds the files of `export_parts`.
        """
        return self.exporter.export_all(path, companions, exact, replace_source, values, parts)

    def ledger(self) -> pd.DataFrame:
        """Return a line per change, in order."""
        return frames.listing_frame(LEDGER_SCHEMA, self.exporter.writer().ledger_lines())

    def export_ledger(self, path: PathName, exact: bool = False) -> None:
        self.exporter.writer(exact).write("ledger", self.exporter.destination(path))

    def export_findings(self, path: PathName) -> None:
        self.exporter.writer().write("findings", self.exporter.destination(path))

    def report(self, path: PathName, values: bool = True) -> None:
        """Write the provenance report: one HTML file that needs nothing else, or a PDF if the
        name ends so. Without `values` it shows no cell values at all."""
        target = self.exporter.destination(path)
        self.exporter.writer(values=values).write(report_format(target), target)

    # Recipes

    def recipe(self, whole: bool = False) -> Recipe:
        """Unless `whole`, leave out whatever would show hidden values or deleted names."""
        return self.exporter.recipe(whole)

    def save_recipe(self, path: PathName, whole: bool = False) -> None:
        self.recipe(whole).write(self.exporter.destination(path))

    def save_script(self, path: PathName) -> None:
        """Write the steps as a Python script, and what they learned in `NAME.learned.json`."""
        self.exporter.export_script(path)

    def transformer(self, refit: bool = True) -> RecipeTransformer:
        """Return the steps as a scikit-learn transformer."""
        from workbench.project.transformer import RecipeTransformer

        recipe = self.recipe(whole=not self.history.current.hides_values)
        return RecipeTransformer(replace(recipe, profile=None).to_json(), refit)

    def preview_replay(self, recipe: Recipe, refit: bool, columns: Mapping[str, str]) -> Replay:
        """Run a recipe on the table as it is read now, without keeping the result."""
        recipe, notes = Delivery.for_recipe(recipe, self.source, self.source_bytes)
        replay = replayed(recipe, self.history, self.source, refit, columns)
        return replace(replay, draft=replace(replay.draft, notes=(*notes, *replay.draft.notes)))

    def replay(
        self, recipe: RecipeLike, refit: bool = False, columns: Mapping[str, str] | None = None
    ) -> list[str]:
        """Run a recipe as one action, on the file as the recipe's options read it. `columns` gives
        this table's name for each column that the recipe calls otherwise. Return sentences on
        what was skipped, and on what was new."""
        recipe = Recipe.given(recipe)
        if (reread := self.as_read_by(recipe)) is self:
            return self.preview_replay(recipe, refit, columns or {}).commit(self.history)
        account = ", ".join(reread.source.account)
        if any(each.entries or each.verdicts for each in self.history.revisions.values()):
            raise WorkbenchError(
                f"The recipe reads {self.source.name} in another way ({account}), and your steps "
                "were made on it as it is read now. Open it again and replay the recipe first."
            )
        reread.describe_source(source_note(self.history.snapshot()))
        notes = reread.replay(recipe, refit, columns)
        # Only now that the recipe has run does this project move to the new source and history.
        reread._file.take_over(self._file)
        self._assemble(reread._file)
        return [f"Read again as the recipe says: {account}.", *notes]

    # Training and testing models

    def readiness(
        self, target: str | None = None, skip: Collection[str] = (), keep: Collection[str] = ()
    ) -> Readiness:
        """Find what stands between the table and a model. Nothing changes until the result's
        `preview()` is committed. The parameters are those of `make_model_ready`."""
        kept = self.table.only([keep] if isinstance(keep, str) else keep).names
        labels = index_labels(self.source, self.table)
        return Readiness(self.history, target, skip, [*kept, *labels])

    def make_model_ready(
        self, target: str | None = None, skip: Collection[str] = (), keep: Collection[str] = ()
    ) -> list[Entry]:
        """Apply the steps that leave only numbers and no gaps, as one action to undo.

        A table with a target is split first, unless it is already. `skip` names the kinds of
        obstacle to leave, such as "scale", and `keep` the columns that must not be deleted. What is
        left for the user to judge gives a `ReadinessWarning`.
        """
        readiness = self.readiness(target, skip, keep)
        draft = readiness.preview()
        for sentence in readiness.warnings:
            warnings.warn(sentence, ReadinessWarning, stacklevel=2)
        return self.commit(draft, MADE_READY)

    def parts(self) -> frames.Parts:
        """Return the training rows and the test rows, typed, with only the columns that describe
        the records. The result also has class `weights`, and `synthetic` marks made-up rows."""
        source = frames.source_for_models(self.source, self.history)
        return frames.part_frames(self.table, source, frames.encoded_levels(source, self.history))

    def folds(self) -> Iterator[frames.Parts]:
        """Yield `parts` for each fold, with every step after the split fitted afresh."""
        folds = Folds(self.history)
        source = frames.source_for_models(self.source, self.history)
        encoded = frames.encoded_levels(source, self.history)
        return (frames.part_frames(table, source, encoded) for table in folds)

    def inverse_transform_target(self, predictions: Any) -> pd.Series:
        """Turn predictions of a scaled or encoded target back into its own units or classes."""
        return TargetInverse.of(self.history)(predictions)

    def export_parts(
        self, path: PathName, exact: bool = False, companions: Iterable[str] = ()
    ) -> list[Written]:
        """Write `NAME_train` and `NAME_test`, in the format that the name ends in. Any class
        weights go in `NAME_weights`, and the marks of made-up rows in `NAME_synthetic`.
        `companions` are as for `export_all`: `NAME_parts.report.html` has each file's hash."""
        return self.exporter.export_split(Path(path), None, exact, companions)

    def export_folds(
        self, path: PathName, exact: bool = False, companions: Iterable[str] = ()
    ) -> list[Written]:
        """Write `NAME_fold1_train` and so on, with every step after the split fitted afresh.
        So each fold has a ledger of its own, if `companions` asks for one."""
        folds = Folds(self.history)
        return self.exporter.export_split(Path(path), folds, exact, companions)

    def compare(self, before: int = 0, after: int | None = None, seed: int = 0) -> Comparison:
        """Cross-validate quick models after so many steps of the log: by default after none and
        after all. Test rows take no part, and whatever learns is fitted afresh in each fold."""
        return compare(self.history, self.history.current, before, after, seed)


def _as_project(given: Project | PathName | pd.DataFrame) -> Project:
    return given if isinstance(given, Project) else Project.open(given)
