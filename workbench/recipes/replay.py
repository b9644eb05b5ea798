"""Replaying a recipe on a project's table, read in the way that the recipe's own file was."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from workbench import progress
from workbench.engine.step import Step
from workbench.engine.verdicts import Verdict
from workbench.errors import WorkbenchError
from workbench.history.difference import Difference, Effect
from workbench.history.editing import in_safe_order, with_step
from workbench.history.history import Draft, History
from workbench.history.renames import following_summaries
from workbench.history.revision import Entry
from workbench.io.reader_registry import applicable_options
from workbench.io.reading import Fetched
from workbench.io.source import Source
from workbench.recipes.conventions import Conventions, evidence_in, resolve_conventions
from workbench.recipes.planning import Plan, ReplayMode, naming_step
from workbench.recipes.recipe import Recipe, RecipeStep
from workbench.recipes.requirements import stand_ins
from workbench.recipes.unseen import unseen_by
from workbench.table.column import Column
from workbench.table.dates import NOMINAL_YEARS
from workbench.table.meaning import Meaning
from workbench.table.table import Table, name_not_among
from workbench.table.train_test import split_column
from workbench.wording import counted, quoted

# These choose which data is meant. The other options only say how it is written.
_CHOOSING = {"member", "sheets", "cell_range"}


@dataclass(frozen=True)
class Replay:
    """A replay that has run and is not yet committed. The draft's notes are for the user."""

    recipe: Recipe
    draft: Draft
    verdicts: tuple[Verdict, ...]
    # The keys are the steps' numbers in the recipe.
    entries: Mapping[int, Entry]

    def commit(self, history: History) -> list[str]:
        """Keep the steps, rules, verdicts and summaries as one action, and return the notes."""
        base = self.draft.base
        rules = [*base.rules, *(rule for rule in self.recipe.rules if rule not in base.rules)]
        verdicts = list(dict.fromkeys([*base.verdicts, *self.verdicts]))
        label = f"Replayed {counted(len(self.entries), 'step')} of a recipe"
        summaries = {each.name: each for each in self.recipe.summaries}
        for own in following_summaries(base.summaries, self.draft.start, self.draft.table):
            if summaries.get(own.name) != own:
                name = name_not_among(summaries, own.name)
                summaries[name] = replace(own, name=name)
        history.commit(self.draft, label, None, rules, verdicts, list(summaries.values()))
        return list(self.draft.notes)


def replayed(
    recipe: Recipe, history: History, source: Source, refit: bool, columns: Mapping[str, str]
) -> Replay:
    """Run a recipe as a draft. `columns` maps the recipe's column names to the table's."""
    draft = history.draft()
    start, names = draft.table, stand_ins(recipe, draft.table.names, columns)
    # Rows that the project's own steps made may have the ids of others that the recipe names.
    made_rows = any(entry.effect.rows_added for entry in draft.base.steps)
    is_same = recipe.was_made_on(source) and not (made_rows and recipe.source)
    if is_same and recipe.source and split_column(start):
        # The recipe learned from rows that are test rows here.
        refit = True
    plan = Plan.of(recipe, start, names, ReplayMode.of(is_same, refit))
    if not (refit and recipe.fits_file(source.sha256, source.asked)):
        plan.follow(conventions_for(recipe, source, start, names, is_same), start, names)
    plan.notes += [] if is_same else _reading_notes(recipe, source)

    # On its own table, only a change in an earlier step can have moved what a hand edit expects.
    is_own = is_same and recipe.source is not None and not draft.base.steps
    history.reserve_step_ids(max((item.id or 0 for item in recipe.steps), default=0))
    ids_in_use = {entry.id for entry in draft.all_entries}
    for item in plan.preparation:
        draft = _with(history, draft, item, ids_in_use)
    entries: dict[int, Entry] = {}
    for number in progress.track(plan.steps):
        if not (suited := plan.for_table(number, draft.table)):
            continue
        earlier, before, draft = draft, draft.table, replace(draft, notes=())
        with naming_step(number), progress.part(*[len(entries) / len(plan.steps)] * 2):
            try:
                draft = _with(history, draft, suited, ids_in_use)
            except WorkbenchError as error:
                if not is_own or (adapted := suited.step.adapted_to(before)) is None:
                    raise
                suited = replace(suited, step=adapted)
                draft = _with(history, draft, suited, ids_in_use)
                plan.notes.append(
                    f"Step {number} ran, though an earlier step now gives another result. {error}"
                )
            if not is_same:
                plan.notes += [found.sentence(number) for found in unseen_by(suited, before)]
                notes = suited.step.notes_as_learned(before, suited.learned or {})
                plan.notes += [f"Step {number}: {note}" for note in notes]
        entries[number] = _added(earlier, draft, suited.step)
    if split_column(draft.table):
        draft = in_safe_order(history, replace(draft, notes=()))
        plan.notes += draft.notes
    verdicts = recipe.verdicts if is_same else tuple(_lasting_verdicts(recipe, draft.table))
    if left := len(recipe.verdicts) - len(verdicts):
        plan.notes.append(f"Skipped {counted(left, 'verdict')} on another table's rows.")
    return Replay(recipe, replace(draft, notes=tuple(plan.notes)), verdicts, entries)


def conventions_for(
    recipe: Recipe, source: Source, table: Table, names: Mapping[str, str], is_same: bool
) -> Conventions:
    """Decide the conventions of the columns whose meanings no step has changed."""
    read = {column.id: column for column in source.table.columns}
    here = {name: table[n] for name in recipe.columns if (n := names.get(name, name)) in table}
    here = {
        name: column.renamed(name)
        for name, column in here.items()
        if column.id in read and column.meaning == read[column.id].meaning
    }
    saved = {name: recipe.columns[name] for name in here}
    decimal = source.asked.decimal if source.asked.decimal != recipe.reading.decimal else None
    if is_same and recipe.source and not decimal:
        return _as_it_was_made(saved, here)
    return resolve_conventions(
        saved, evidence_in(table.with_columns(here.values()), saved), decimal
    )


def _as_it_was_made(saved: dict[str, Meaning], columns: Mapping[str, Column]) -> Conventions:
    """Give a recipe saved before meanings had `years` the POSIX century that it was made with.

    It keeps that century on its own table, and on no other.
    """
    notes = []
    for name, meaning in saved.items():
        is_unstated = meaning.type == "date" and "years" not in meaning.model_fields_set
        if (
            is_unstated
            and columns[name].cells.is_text
            and columns[name].date_parts.short_year.any()
        ):
            saved[name] = meaning.changed(years=NOMINAL_YEARS)
            notes.append(
                f"Two-digit years in {quoted(name)} were read as {NOMINAL_YEARS[0]} to "
                f"{NOMINAL_YEARS[1]}, as when the recipe was made. Check that this is right."
            )
    return Conventions(saved, {}, notes)


def _with(history: History, draft: Draft, item: RecipeStep, ids_in_use: set[int]) -> Draft:
    """Add a step under its own id if that is free, and otherwise under a new, higher one."""
    step = item.step
    is_late_split = step.splits and any(e.is_on and e.step.learns for e in draft.all_entries)
    if item.id is None or is_late_split or item.id in ids_in_use:
        return with_step(history, draft, step, item.reason, item.learned)
    ids_in_use.add(item.id)
    return history.rerun(draft, item.entry(Effect()), item.learned)


def _added(earlier: Draft, draft: Draft, step: Step) -> Entry:
    """Find the step's entry, even if it went in at another place and in another form."""
    if draft.entries[-1].step is step:
        return draft.entries[-1]
    known = {entry.id for entry in earlier.all_entries}
    return min((e for e in draft.entries if e.id not in known), key=lambda entry: entry.id)


def _lasting_verdicts(recipe: Recipe, table: Table) -> Iterator[Verdict]:
    """Yield the verdicts on values or whole columns, which hold for any file.

    A verdict's column id gives that column's place in the recipe's own source.
    """
    names = {f"c{place}": name for place, name in enumerate(recipe.columns, start=1)}
    for verdict in recipe.verdicts:
        if verdict.ruling not in ("muted", "not_the_same") or verdict.rows is not None:
            continue
        if verdict.column is None:
            yield verdict
        elif (name := names.get(verdict.column, "")) in table:
            yield verdict.changed(column=table[name].id)


def _reading_notes(recipe: Recipe, source: Source) -> list[str]:
    wanted = recipe.reading.model_dump(exclude_none=True, exclude={"decimal", "merged"})
    unmet = [
        f"{name.replace('_', ' ')}: {value}"
        for name, value in wanted.items()
        if name in applicable_options(source)
        and value not in (getattr(source.asked, name), getattr(source.resolved, name))
    ]
    return [f"The recipe's file was read otherwise ({'; '.join(unmet)})."] if unmet else []


def read_for(recipe: Recipe, source: Source, data: Callable[[], bytes]) -> Source:
    """Read the source again, with the recipe's options where the user gave none.

    If they make no difference, the very same source is returned.
    """
    wanted = recipe.reading.model_dump(exclude_none=True, exclude={"decimal"})
    unmet = {
        name
        for name, value in wanted.items()
        if name in applicable_options(source)
        and getattr(source.asked, name) is None
        and getattr(source.resolved, name) != value
    }
    if len(source.sheets) == 1:
        unmet.discard("sheets")
        wanted.pop("sheets", None)
    if not unmet or not (content := data()):
        return source
    options = source.asked.changed(**wanted | source.asked.model_dump(exclude_none=True))
    try:
        other = Fetched.kept(content, source).read(options)
    except WorkbenchError as error:
        if unmet & _CHOOSING:
            raise WorkbenchError(f"The recipe's file was read in another way. {error}") from error
        return source
    if not unmet & _CHOOSING and _fit(recipe, other) < _fit(recipe, source):
        # This file is written otherwise, as with commas for semicolons, and was read rightly.
        return source
    return source if Difference(source.table, other.table).effect.is_nothing else other


def _fit(recipe: Recipe, source: Source) -> int:
    return sum(name in source.table for name in recipe.columns)
