"""Recipes: a project's steps as readable JSON. docs/formats.md defines the format."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import Field

from workbench.cleaning.drift.profile import Profile
from workbench.cleaning.rules.reference_rule import reference_tables
from workbench.cleaning.rules.rules_file import parse_rule
from workbench.declarations import Declared
from workbench.engine.rule import Rule
from workbench.engine.step import Learned, Step, parse_step
from workbench.engine.verdicts import Verdict
from workbench.errors import WorkbenchError
from workbench.history.difference import Difference, Effect
from workbench.history.history import History
from workbench.history.redaction import OMISSION, redacted
from workbench.history.revision import Entry, Summary
from workbench.io.json_documents import read_document, write_document
from workbench.io.options import ReadOptions
from workbench.io.source import Source
from workbench.registry import AbsentPackageError
from workbench.table.meaning import Meaning
from workbench.table.table import Rows, Table
from workbench.transform.joins.second_table import (
    StoredTable,
    by_title,
    dereferenced,
    references_in,
    tables_of,
)
from workbench.wording import listed, quoted

RECIPE_FORMAT = 2
# New rows' ids are multiples of their step's id, and must fit 64 bits.
_LAST_STEP_ID = 9_000_000


class Origin(Declared):
    """The table that a recipe was made on."""

    name: str = ""
    # The hash of the file's bytes, which is empty for a DataFrame.
    sha256: str = ""
    rows: int = 0
    # The hash of the names and cells as read, which is the same however the file was saved.
    cells: str = ""


class _StepMetadata(Declared):
    """The keys stored beside a step's parameters. No step may have a parameter of these names."""

    id: int | None = Field(None, ge=1, le=_LAST_STEP_ID)
    learned: Learned | None = None
    seen: dict[str, str] = Field(default_factory=dict)
    reason: str = ""
    note: str = ""


class _Document(Declared):
    format: Literal[1, 2] = 1
    source: Origin | None = None
    reading: ReadOptions = ReadOptions()
    columns: dict[str, Meaning] = Field(default_factory=dict)
    rules: list[Any] = Field(default_factory=list)
    verdicts: tuple[Verdict, ...] = ()
    steps: list[Any]
    profile: Profile | None = None
    summaries: list[dict[str, Any]] = Field(default_factory=list)
    lookups: dict[str, StoredTable] = Field(default_factory=dict)

    def lookup(self, name: str) -> StoredTable:
        if name not in self.lookups:
            raise WorkbenchError(f"There is no lookup table named {quoted(name)}.")
        return self.lookups[name].changed(path=None)


@dataclass(frozen=True)
class RecipeStep:
    step: Step
    # The step's permanent id, from which the ids of the rows that it makes derive.
    id: int | None = None
    # This is None where the step is still to be fitted.
    learned: Learned | None = None
    # For each column, checksums of the values that the step met.
    seen: Mapping[str, str] = field(default_factory=dict)
    reason: str = ""
    note: str = ""

    @classmethod
    def parse(cls, item: Any, lookup: Callable[[str], StoredTable]) -> RecipeStep:
        if not isinstance(item, Mapping):
            return cls(parse_step(item, may_read=False))
        beside = {name: item[name] for name in item.keys() & _StepMetadata.model_fields.keys()}
        own = {name: value for name, value in item.items() if name not in beside}
        metadata = _StepMetadata.from_parameters(beside)
        return cls(parse_step(dereferenced(own, lookup), may_read=False), **dict(metadata))

    def entry(self, effect: Effect) -> Entry:
        return Entry(
            self.id or 0, self.step, self.learned or {}, effect, "", self.reason, self.note
        )

    def to_json(self) -> dict[str, Any]:
        beside = {name: getattr(self, name) for name in _StepMetadata.model_fields}
        return self.step.to_json() | {name: value for name, value in beside.items() if value}


@dataclass(frozen=True)
class Recipe:
    steps: tuple[RecipeStep, ...]
    rules: tuple[Rule, ...] = ()
    reading: ReadOptions = ReadOptions()
    # What each of the source's columns means, in the source's order.
    columns: Mapping[str, Meaning] = field(default_factory=dict)
    verdicts: tuple[Verdict, ...] = ()
    # A recipe written by hand has no source, and is taken at its word.
    source: Origin | None = None
    summaries: tuple[Summary, ...] = ()
    # The statistics of its source, against which a later file shows drift.
    profile: Profile | None = None
    # Sentences for whoever replays it, which are not saved.
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, source: Source, history: History, whole: bool = False) -> Recipe:
        """Make a history's recipe, with its private values redacted unless `whole` is set."""
        table, revision = source.table, history.current
        columns = {column.name: column.meaning for column in table.columns}
        if not whole:
            columns, revision = redacted(history)
        entries = revision.steps
        if entries and (meanings := entries[0].step.setting("meanings")):
            # As a step, it would force this file's conventions on the next one.
            entries, columns = entries[1:], columns | meanings
        steps = tuple(
            RecipeStep(e.step, e.id or None, e.learned or None, {}, e.reason, e.note)
            for e in entries
        )
        origin = Origin(
            name=source.name, sha256=source.sha256, rows=len(table), cells=_digest(table)
        )
        rules, verdicts = revision.rules, revision.verdicts
        return cls(steps, rules, source.options, columns, verdicts, origin, revision.summaries)

    @classmethod
    def given(cls, recipe: RecipeLike) -> Recipe:
        if isinstance(recipe, Recipe):
            return recipe
        if isinstance(recipe, str | PathLike):
            return cls.read(Path(recipe))
        return cls.parse(recipe)

    @classmethod
    def read(cls, path: Path) -> Recipe:
        return cls.parse(read_document(path, "steps", RECIPE_FORMAT), path.name)

    @classmethod
    def parse(cls, document: Mapping[str, Any], name: str = "This") -> Recipe:
        steps, where = [], ""
        try:
            read = _Document.from_parameters(document)
            rules = tuple(parse_rule(rule, may_read=False) for rule in read.rules)
            summaries = tuple(map(Summary.from_json, read.summaries))
            for number, item in enumerate(read.steps, start=1):
                where = f"Step {number}: "
                steps.append(RecipeStep.parse(item, read.lookup))
        except AbsentPackageError:
            raise
        except (WorkbenchError, TypeError) as error:
            raise WorkbenchError(f"{name} is not a valid recipe. {where}{error}") from error
        was_plain = read.format == 1 and read.source and read.reading.header is not None
        reading = read.reading.with_plain_layout() if was_plain else read.reading
        about = reading, read.columns, read.verdicts, read.source
        return cls(tuple(steps), rules, *about, summaries, read.profile)

    def to_json(self) -> dict[str, Any]:
        parts = {
            "source": self.source and self.source.model_dump(mode="json"),
            "reading": _briefly(self.reading),
            "columns": {name: _meaning_to_json(meaning) for name, meaning in self.columns.items()},
            "rules": [rule.to_json() for rule in self.rules],
            "verdicts": [_briefly(verdict) for verdict in self.verdicts],
        }
        filled = {name: part for name, part in parts.items() if part}
        tables = lookups_of(item.step for item in self.steps)
        titles = {table: title for title, table in tables.items()}
        steps = [s.to_json() | references_in(s.step, titles.__getitem__) for s in self.steps]
        since_2 = {
            "summaries": [summary.to_json() for summary in self.summaries],
            "lookups": {title: _briefly(table) for title, table in tables.items()},
            "profile": self.profile and _briefly(self.profile),
        }
        since_2 = {name: part for name, part in since_2.items() if part}
        # The earliest format that will do lets the most people replay it.
        return {"format": 2 if since_2 else 1, **filled, "steps": steps, **since_2}

    def write(self, path: Path) -> None:
        write_document(path, self.to_json())

    def step(self, number: int) -> Any:
        """Return a step by its number, from 1."""
        if not 1 <= number <= len(self.steps):
            raise WorkbenchError(f"The recipe has no step {number}.")
        return self.steps[number - 1].step

    def with_steps(self, steps: Iterable[Step | Mapping[str, Any]]) -> Recipe:
        """Return the recipe with these steps in place of its own.

        What was learned holds up to the first step that differs. Later ones are fitted afresh,
        since they would meet other values.
        """
        own = [(item.step.to_json(), item) for item in self.steps]
        items, notes, is_same = [], [], True
        for number, step in enumerate(map(parse_step, steps), start=1):
            written = step.to_json()
            place = next((n for n, (saved, _) in enumerate(own) if saved == written), None)
            item = RecipeStep(step) if place is None else own.pop(place)[1]
            is_same &= place == 0
            if not is_same and step.has_state:
                item = replace(item, learned=None, seen={})
                notes.append(str(number))
            items.append(item)
        note = f"The steps were edited, so these learn afresh from this table: {listed(notes, 12)}."
        return replace(self, steps=tuple(items), notes=(note,) * bool(notes))

    def was_made_on(self, source: Source) -> bool:
        """Whether the recipe's row ids mean the same records in this source."""
        if self.source is None:
            return True
        if self.source.rows != len(source.table):
            return False
        return self.fits_file(source.sha256, source.asked) or (
            self.source.cells == _digest(source.table)
        )

    def fits_file(self, sha256: str, asked: ReadOptions) -> bool:
        """Whether these are the very bytes that it was made on, and the same part of them."""
        parts = ("member", "sheets", "cell_range")
        same_part = all(getattr(self.reading, part) == getattr(asked, part) for part in parts)
        if self.reading.chooses_table or asked.chooses_table:
            same_part &= self.reading.table == asked.table
        return self.source is not None and self.source.sha256 == sha256 != "" and same_part

    @property
    def own_lookups(self) -> dict[str, StoredTable]:
        """The lookup tables that were in the very file that it was made on, as other sheets."""
        tables = lookups_of((item.step for item in self.steps), self.rules)
        made_on = self.source.sha256 if self.source else ""
        return {title: table for title, table in tables.items() if table.sha256 == made_on != ""}

    @property
    def omissions(self) -> list[str]:
        """The notes on what was redacted, which are kept as steps' reasons."""
        return [item.reason for item in self.steps if item.reason.startswith(OMISSION)]

    def data_notes(self) -> list[str]:
        """Describe the data inside the recipe, for anyone who passes it on."""
        holders: dict[str, list[str]] = {}
        for number, item in enumerate(self.steps, start=1):
            if held := item.step.data_held(is_fitted=bool(item.learned)):
                holders.setdefault(held, []).append(str(number))
        parts = [
            f"{held} (step{'s' * (len(numbers) > 1)} {listed(numbers)})"
            for held, numbers in holders.items()
        ]
        if any(rule.holds_data for rule in self.rules):
            parts.append("the columns of a rule's reference table")
        if any(verdict.values for verdict in self.verdicts):
            parts.append("the values of reviewed cells")
        held_data = [f"The recipe holds data: {listed(parts, 8)}."] if parts else []
        return [*held_data, *self.omissions]


RecipeLike: TypeAlias = Recipe | Mapping[str, Any] | str | PathLike[str]


def lookups_of(steps: Iterable[Step], rules: Iterable[Rule] = ()) -> dict[str, StoredTable]:
    tables = by_title(table for step in steps for table in tables_of(step).values())
    references = by_title(reference_tables(rules).values()).items()
    return tables | {title + " (rule)" * (title in tables): each for title, each in references}


def _briefly(declared: Declared) -> dict[str, Any]:
    return declared.model_dump(mode="json", exclude_defaults=True)


def _digest(table: Table) -> str:
    return Difference(Table((), Rows.numbered(0)), table).digest


def _meaning_to_json(meaning: Meaning) -> dict[str, Any]:
    """Write a meaning. Dates always state `years`, which tells them from older recipes' dates."""
    return _briefly(meaning) | ({"years": meaning.years} if meaning.type == "date" else {})
