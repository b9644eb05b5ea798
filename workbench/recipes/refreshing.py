"""Carrying a project's work over to the next delivery of its source.

Unlike a recipe on new data, this keeps every step, and the decisions on records that are the same.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench import progress
from workbench.cleaning.rules.reference_rule import with_references
from workbench.engine.finding import Finding
from workbench.engine.left_open import OpenCells
from workbench.engine.problem_counts import WHOLE_COLUMN, parts_by_column
from workbench.engine.step import Step
from workbench.engine.verdicts import RULING_TITLES, SPOT_CHECK, Verdict
from workbench.errors import WorkbenchError
from workbench.history.annotations import source_note
from workbench.history.difference import Effect
from workbench.history.history import Draft, History
from workbench.history.revision import Entry
from workbench.history.shared_list import SharedList
from workbench.io.source import Source
from workbench.recipes.delivery_columns import always_changing, export_stamps
from workbench.recipes.planning import Plan, ReplayMode
from workbench.recipes.recipe import Recipe, RecipeStep
from workbench.recipes.renamed_columns import likely_renames
from workbench.recipes.replay import conventions_for
from workbench.recipes.requirements import MissingColumn, MissingColumnsError
from workbench.recipes.same_records import RowCarrier, RowMoves, SameRecords
from workbench.recipes.unseen import unseen_by, with_seen
from workbench.table.arrays import Ints, same, texts
from workbench.table.row_ids import KEYS_PER_STEP
from workbench.table.table import Table
from workbench.transform.joins.second_table import StoredTable, with_tables
from workbench.transform.key_matching import match_names
from workbench.wording import counted, listed, quoted


class LeftBehind(NamedTuple):
    what: str
    # The records that it was about, if it was about some.
    records: str
    why: str

    def __str__(self) -> str:
        return f"{self.what}. {self.why}{f': {self.records}' * bool(self.records)}."


@dataclass(frozen=True)
class ColumnMapping:
    """How the earlier file's columns are called in the new one."""

    # The columns that are there, under their own name or another.
    names: dict[str, str]
    # The others, with the steps that need them and any guess; and the columns that are new.
    missing: list[MissingColumn]
    spare: list[str]
    # The missing columns that the user has not called gone, though something needs them.
    unsettled: list[MissingColumn]

    @classmethod
    def of(cls, history: History, new: Table, given: Mapping[str, str | None]) -> "ColumnMapping":
        old, revision = history.source, history.current
        chosen = {old[was].name: new[now].name for was, now in given.items() if now is not None}
        gone = {old[was].name for was, now in given.items() if now is None}
        if len(set(chosen.values())) < len(chosen):
            raise WorkbenchError("One column cannot stand for two of the earlier ones.")
        unchosen = [name for name in old.names if name not in chosen]
        names = match_names(unchosen, (n for n in new.names if n not in chosen.values())) | chosen
        absent = [name for name in old.names if name not in names]
        spare = [name for name in new.names if name not in names.values()]
        if taken := next((name for name in spare if name in old), None):
            raise WorkbenchError(f"The table has a column named {quoted(taken)} already.")
        guesses = likely_renames(old, new, [name for name in absent if name not in gone], spare)
        needs = [{*e.step.reads(), *e.step.learned_columns(e.learned)} for e in revision.steps]
        missing = [
            MissingColumn(
                name, tuple(n for n, some in enumerate(needs, 1) if name in some), guesses.get(name)
            )
            for name in absent
        ]
        watched = {name for rule in revision.rules for name in rule.reads()}
        watched |= {name for summary in revision.summaries for name in summary.step.reads()}
        unsettled = [c for c in missing if c.name not in gone and (c.steps or c.name in watched)]
        return cls(names, missing, spare, unsettled)

    @property
    def renamed(self) -> dict[str, str]:
        return {was: now for was, now in self.names.items() if was != now}

    @property
    def guesses(self) -> dict[str, str]:
        return {column.name: column.guess for column in self.missing if column.guess}

    def notes(self) -> Iterator[str]:
        for was, now in self.renamed.items():
            yield f"{quoted(now)} stands for {quoted(was)}."
        for was, now in self.guesses.items():
            yield f"{quoted(now)} may be what was {quoted(was)}. It was left as a new column."


class Refresh:
    """Replays one history on another's source, and commits the result there as one action."""

    def __init__(
        self,
        earlier: Source,
        work: History,
        source: Source,
        history: History,
        columns: ColumnMapping,
        ignore: Mapping[str, bool],
        ignored_before: Collection[str],
    ) -> None:
        """Unless `ignore` says otherwise, the date of the export is ignored in telling records
        apart, and so is whatever was the last time."""
        if columns.unsettled:
            raise MissingColumnsError(columns.unsettled, columns.spare)
        self._earlier, self._work, self._source, self._history = earlier, work, source, history
        self._columns = columns
        self.notes = list(columns.notes())
        self.left_behind: list[LeftBehind] = []
        # The steps that could not run, each with the cause.
        self.failures: list[str] = []
        # A guess can only make fewer records count as the same, so it needs no consent.
        names = columns.guesses | columns.names
        shared = (c.renamed(names[c.name]) for c in earlier.table.columns if c.name in names)
        old, new = earlier.table.with_columns(shared), source.table
        ignored = dict.fromkeys(export_stamps(old, new), True)
        ignored |= {names[name]: True for name in ignored_before if name in names}
        ignored |= {new[names.get(name, name)].name: wanted for name, wanted in ignore.items()}
        same = SameRecords(old, new, [name for name, wanted in ignored.items() if wanted])
        self._rows = RowCarrier(same, [was for was, now in names.items() if now in same.ignored])
        self.overview = same.describe()
        self.ignored = sorted(same.ignored - same.line_numbers)
        self.changing = always_changing(same.diff)

    def commit(self, tables: Mapping[StoredTable, StoredTable], refit: bool) -> None:
        """`tables` has the later version of each lookup table."""
        old = self._work.current
        # What was learned from last time's training rows may include this time's test rows.
        draft = self._replayed(tables, refit or any(entry.step.splits for entry in old.steps))
        verdicts = list(self._verdicts(draft.table))
        label = f"Carried over the work on {self._earlier.name}"
        ran = sum(entry.is_on for entry in draft.entries)
        detail = f"{counted(ran, 'step')} and {counted(len(verdicts), 'verdict')}"
        if source_note(self._work.snapshot()):
            why = "It described the earlier file"
            self.left_behind.append(LeftBehind("The note on the source", "", why))
        rules = with_references(old.rules, tables)
        self._history.commit(draft, label, detail, rules, verdicts, old.summaries)

    def left_open(self, scan: Callable[[], list[Finding]]) -> Iterator[OpenCells]:
        """After `commit`, follow the earlier project's open problems to the same records."""
        if self._rows.sources.fates.all():
            return
        old, new, ids = self._work.table, self._history.table, self._column_ids()
        for was, parts in parts_by_column(scan()).items():
            column = new.by_id.get(ids.get(was or "", ""))
            if was and not column:
                continue
            pairs = [(old.by_id[was].name, column.name)] if was and column else []
            for finding, part in parts:
                rows = np.array([WHOLE_COLUMN])
                if part.rows is not None:
                    rows = (moved := self._rows.at(old, new, pairs)(part.rows))[moved > 0]
                if len(rows):
                    yield OpenCells.of(finding.check, column.id if column else None, rows)

    def _column_ids(self) -> dict[str, str]:
        """Give each earlier column's id in the new project."""
        old, new = self._earlier.table, self._source.table
        made = {c.id: c.id for c in self._work.table.columns if c.id not in old.by_id}
        return made | {old[was].id: new[now].id for was, now in self._columns.names.items()}

    def _replayed(self, tables: Mapping[StoredTable, StoredTable], refit: bool) -> Draft:
        history, start, renamed = self._history, self._source.table, self._columns.renamed
        recipe = with_seen(Recipe.of(self._earlier, self._work, whole=True), self._work)
        plan = Plan(recipe, ReplayMode(same_rows=True, is_training=True, refit=refit))
        plan.follow(conventions_for(recipe, self._source, start, renamed, False), start, renamed)
        plan.rename(renamed)
        self.notes += plan.notes
        entries = SharedList(self._work.current.entries)
        history.reserve_step_ids(max((entry.id for entry in entries), default=0))
        draft = history.draft()
        for item in plan.preparation:
            draft = history.extend(draft, item.step, item.reason)
        planned = {item.id: item for item in plan.steps.values()}
        for place, entry in enumerate(progress.track(entries)):
            if entry.is_on and entry.id not in planned:
                continue
            item = planned.get(entry.id, RecipeStep(entry.step))
            step = with_tables(item.step, tables)
            with progress.part(*[place / len(entries)] * 2):
                if carried := self._on_same_rows(step, entries[:place], draft.table):
                    draft = self._run(draft, entry, replace(item, step=carried))
        return draft

    def _on_same_rows(self, step: Step, earlier: SharedList[Entry], new: Table) -> Step | None:
        moves: list[RowMoves] = []

        def new_ids(rows: Sequence[int]) -> Ints:
            old = self._work.peek(earlier)
            # After a join, the row with a source row's id is whichever of its copies came first.
            is_joined = not step.reads() and bool((old.rows.ids >= KEYS_PER_STEP).any())
            names = {*old.names} - {*self._rows.ignored} if is_joined else step.reads()
            moves.append(self._rows.at(old, new, ((n, n) for n in names if n in old and n in new)))
            return moves[-1](rows)

        carried = step.carried_over(new_ids)
        if carried and carried != step and step.reads_remarks:
            carried = self._sparing(step, carried, self._work.peek(earlier), new)
        if carried and step.operation == "correction" and all(n in new for n in step.reads()):
            # The cells have the same values, but may be written otherwise: 7.50 for 7.5.
            carried = carried.adapted_to(new) or carried
        lost = [self._leave(step.describe(), each) for each in moves]
        if carried is None and not any(lost):
            self.left_behind.append(LeftBehind(step.describe(), "", "It names particular rows"))
        return carried

    def _sparing(self, limited: Step, rule: Step, old: Table, new: Table) -> Step | None:
        """Keep a rule that removes rows away from the records that it was kept from before."""
        if not all(name in old and name in new for name in rule.reads()):
            return rule
        kept = np.setdiff1d(
            limited.apply(old, {}).rows.ids, rule.apply(old, {}).rows.ids, assume_unique=True
        )
        if not (spared := self._rows.at(old, new, ())(kept.tolist())).any():
            return rule
        removed = np.setdiff1d(new.rows.ids, rule.apply(new, {}).rows.ids, assume_unique=True)
        return rule.limited_to(np.sort(removed[~np.isin(removed, spared)]))

    def _run(self, draft: Draft, entry: Entry, item: RecipeStep) -> Draft:
        """Add a step under its own id. One that cannot run stays in the list, switched off."""
        history, table, step = self._history, draft.table, item.step
        fresh = Entry(entry.id, step, {}, Effect(), "", entry.reason, entry.note)
        if not entry.is_on:
            return history.rerun(draft, replace(fresh, is_on=False, fault=entry.fault))
        gone = {c.name for c in self._columns.missing if c.name in step.reads()} - {*table.names}
        if gone:
            why = f"The new file has no {listed(map(quoted, sorted(gone)), joiner='or')}"
            self.left_behind.append(LeftBehind(step.describe(), "", why))
            step = (step.is_columnwise and step.without(gone)) or step
            if not gone.isdisjoint(step.reads()):
                return history.rerun(draft, replace(fresh, is_on=False))
        is_tied = step.operation == "sampling" or step.is_tied_to_table(item.learned or {})
        item = replace(item, step=step, learned=None if is_tied else item.learned)
        try:
            after = history.rerun(draft, replace(fresh, step=step), item.learned)
        except WorkbenchError as error:
            self.failures.append(f"“{step.describe()}” cannot run, and is switched off. {error}")
            return history.rerun(draft, replace(fresh, is_on=False, fault=str(error)))
        number = sum(each.is_on for each in after.entries)
        self.notes += [found.sentence(number, "") for found in unseen_by(item, table)]
        self.notes += [f"Step {number}: {note}" for note in step.notes(table)]
        return after

    def _verdicts(self, new: Table) -> Iterator[Verdict]:
        old, ids, verdicts = self._work.table, self._column_ids(), self._work.current.verdicts
        if any(verdict.check == SPOT_CHECK for verdict in verdicts):
            why = "A new delivery needs a sample of its own"
            self.left_behind.append(LeftBehind("The spot check", "", why))
        for verdict in progress.track(verdicts):
            column, was = new.by_id.get(ids.get(verdict.column or "", "")), verdict.column
            if verdict.check == SPOT_CHECK or (was and was not in old.by_id):
                continue
            what = f"{RULING_TITLES[verdict.ruling]}: {verdict.title}"
            what += f" in {old.by_id[was].name}" if was else ""
            if verdict.kind == "drift" and verdict.ruling != "muted":
                self.left_behind.append(LeftBehind(what, "", "It was about the earlier delivery"))
            elif was and column is None:
                self.left_behind.append(LeftBehind(what, "", "Its column is gone"))
            else:
                pairs = [(old.by_id[was].name, column.name)] if was and column else []
                moves = self._rows.at(old, new, pairs)
                standing = _standing(verdict, old)
                if standing and (carried := standing.carried_over(moves)):
                    if column and carried.rows and carried.values:
                        held = column.text_at(new.rows.find(carried.rows))
                        carried = carried.changed(values=tuple(held.to_pylist()))
                    yield carried.changed(column=column.id if column else None)
                self._leave(what, moves)

    def _leave(self, what: str, moves: RowMoves) -> bool:
        lost = [LeftBehind(what, *loss) for loss in moves.losses()]
        self.left_behind += lost
        return bool(lost)


def _standing(verdict: Verdict, table: Table) -> Verdict | None:
    """Return the verdict without the cells that were corrected since, for which it has lapsed."""
    column = table.by_id.get(verdict.column or "")
    if not (column and verdict.rows and verdict.values) or column.meaning.rescaled:
        return verdict
    stands = (positions := table.rows.find(verdict.rows)) >= 0
    stands[stands] = same(column.text_at(positions[stands]), texts(verdict.values).filter(stands))
    return verdict.carried_over(lambda rows: np.where(stands, rows, 0))
