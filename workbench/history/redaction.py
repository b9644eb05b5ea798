"""Redaction of a history's private values, so that it can be shared as a recipe.

A step that spells out private values gives way to steps that have the same effect on the same
rows, so that the recipe still makes the same table of the same file wherever it can.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from workbench import progress
from workbench.cleaning.semantic.personal_data import holds_personal_data
from workbench.engine.step import Step, parse_step
from workbench.errors import WorkbenchError
from workbench.history.difference import Difference
from workbench.history.history import History
from workbench.history.mentions import strings_in
from workbench.history.privacy import WITHHELD, PrivateValues, Secrets, secrets_of
from workbench.history.revision import Entry, Revision
from workbench.history.states import run_step
from workbench.io.source import Source
from workbench.table.arrays import texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.table import Table
from workbench.transform.computed_values import SetValues
from workbench.transform.joins.second_table import StoredTable, tables_of
from workbench.transform.rows import DeleteRows
from workbench.wording import counted, listed

OMISSION = "The recipe leaves out"
# It takes a step to write each different value.
_MAX_VALUES = 50
_LITERAL = re.compile(r"\"[^\"]*\"|'[^']*'")


def redacted(history: History) -> tuple[dict[str, Meaning], Revision]:
    """Return the source's meanings and the current revision, without any private value.

    A step's reason says what was left out. What was learned from such values is to be learned
    again.
    """
    source, revision = history.source, history.current
    secrets = secrets_of(history, revision)
    meanings = {
        column.name: _meaning(column.meaning, column.id, secrets) for column in source.columns
    }
    if not isinstance(secrets, PrivateValues):
        return meanings, revision
    steps = _RedactedSteps(history, secrets)
    entries, rules = steps.entries, secrets.rules(revision.rules)
    verdicts = tuple(filter(secrets.shows_verdict, revision.verdicts))
    lacking = {
        "step": steps.left_out,
        "rule": len(revision.rules) - len(rules),
        "verdict": len(revision.verdicts) - len(verdicts),
    }
    if entries and (what := listed(counted(n, noun) for noun, n in lacking.items() if n)):
        note = f"{OMISSION} {what} that would show hidden or deleted values{steps.consequence}."
        place = next((n for n, entry in enumerate(entries) if entry.step.hides_values), -1)
        entries[place] = replace(entries[place], reason=note)
    return meanings, replace(revision, entries=tuple(entries), rules=rules, verdicts=verdicts)


def _meaning(meaning: Meaning, column: str, secrets: Secrets) -> Meaning:
    if secrets.shows_cells(column, 1) or all(secrets.may_show(meaning.levels, "any")):
        return meaning
    return meaning.changed(levels=(), attribute="nominal")


class _RedactedSteps:
    """The steps of a history's current revision, rewritten without private values."""

    def __init__(self, history: History, secrets: PrivateValues) -> None:
        self._private, self._names = secrets.columns, secrets.of_people
        self.entries: list[Entry] = []
        self.left_out = 0
        # The table that the rewritten steps make, tracked once it may differ from the history's.
        self._table: Table | None = None
        self._is_lost = False
        for number, (entry, change) in enumerate(history.differences(history.current), start=1):
            is_idle = number in self._private.idle_steps
            # To filter by a category that is then deleted gives nobody away, and is needed.
            judge = secrets if is_idle else self._names
            learned = judge.entry(entry, number).learned
            entry = replace(secrets.entry(entry, number), learned=learned)
            withheld = (
                [] if entry.step.hides_values else judge.withheld_parameters(entry.step, number)
            )
            self._take(entry, number, change, withheld, is_idle)
        self._is_exact = not self._is_lost and (
            self._table is None or _agree(self._table, self._private.result)
        )

    @property
    def consequence(self) -> str:
        if not self._is_exact:
            return ", so replaying it can give another result"
        if self._table is not None:
            return ". It gives the same result on this file, but may not on another"
        return ""

    def _take(
        self, entry: Entry, number: int, change: Difference, withheld: list[str], is_idle: bool
    ) -> None:
        step: Step | None = entry.step
        if tables := [name for name in withheld if name in tables_of(entry.step)]:
            step = spare = self._with_spare_table(entry, tables[0], number, change)
            if spare and (others := [name for name in withheld if name not in tables]):
                step = self._without_literals(spare, others)
            withheld = [] if step and step == spare else withheld
        elif withheld:
            makes_more = bool(change.columns_added) or bool(len(change.rows_added))
            is_shared = entry.step.operation == "rewrite" and self._names.is_shared(number)
            step = self._without_literals(entry.step, withheld) if makes_more or is_shared else None
        if withheld:
            self.left_out += 1
            entry = replace(entry, learned={})
            if self._table is None and not is_idle:
                self._table = change.before
        if step:
            self._add(replace(entry, step=step))
        # Masking is never patched: a second draw of noise or ids must not be set beside the first.
        if self._table is not None and not self._is_lost and not entry.step.hides_values:
            for patch in list(self._patches(self._table, number, change)):
                self._add(replace(entry, id=0, step=patch, learned={}, reason="", note=""))

    def _add(self, entry: Entry) -> None:
        self.entries.append(entry)
        if self._table is not None and not self._is_lost:
            try:
                self._table = run_step(entry.step, entry.id, self._table, entry.learned or None)[1]
            except WorkbenchError:
                self._is_lost = True

    def _patches(self, table: Table, number: int, change: Difference) -> Iterator[Step]:
        """Yield steps that make, by row id, the changes of the original step that are missing."""
        lack = Difference(table, change.after)
        if len(lack.rows_added) or lack.columns_added:
            return
        if len(lack.rows_removed):
            yield DeleteRows(rows=tuple(table.rows.ids[lack.rows_removed].tolist()))
        touched = self._private.reaches[number - 1]
        for cells in lack.changed:
            id, new = cells.after.id, Cells.of(cells.after.text_at(cells.after_positions))
            if id not in touched.changed | touched.added or self._is_private(id, number + 1):
                continue
            values, rows = new.values.to_pylist(), change.after.rows.ids[cells.after_positions]
            if len(values) <= _MAX_VALUES and all(self._names.may_show(values, "strong")):
                for code, value in enumerate(values):
                    yield SetValues.from_parameters(
                        {
                            "column": cells.after.name,
                            "value": value,
                            "rows": rows[new.codes == code].tolist(),
                            "where": [] if value else ["true"],
                        }
                    )

    def _is_private(self, column: str, number: int) -> bool:
        private = self._private
        return column in private.personal or number <= private.hidden_until.get(column, 0)

    def _without_literals(self, step: Step, withheld: list[str]) -> Step | None:
        """Blank the private literals of a step that must stay, as its other effects are public."""
        parameters = step.to_json()
        given = {t for name in withheld for t in strings_in(parameters[name])}
        said = list(given.union(*map(_LITERAL.findall, given)) - self._private.all_names)
        secret = {
            text
            for text, told in zip(said, self._names.may_show(said, "any"), strict=True)
            if not told
        }

        def blanked(value: Any) -> Any:
            if isinstance(value, dict):
                return {blanked(key): blanked(item) for key, item in value.items()}
            if isinstance(value, list):
                return list(map(blanked, value))
            if not isinstance(value, str) or value not in secret:
                return value
            text = _LITERAL.sub(
                lambda found: repr(WITHHELD) if found[0] in secret else found[0], value
            )
            return text if all(self._names.may_show([text], "fair")) and text != value else WITHHELD

        with suppress(WorkbenchError):
            return parse_step(
                parameters | {name: blanked(parameters[name]) for name in withheld}, may_read=False
            )
        return None

    def _with_spare_table(
        self, entry: Entry, parameter: str, number: int, change: Difference
    ) -> Step | None:
        """Empty those columns of a step's second table that may be private and are not needed.

        If the history masks values, any column may be private, and a step that needs a private one
        gives None.
        """
        step, after, is_wary = entry.step, change.after, self._private.is_wary
        private = [c.name for c in after.columns if self._is_private(c.id, number + 1)]
        used = self._private.reaches[number - 1].used
        hidden = [id for id in after.by_id if number < self._private.hidden_until.get(id, 0)]
        brings_hidden = any(
            len(change.rows_added) or id not in change.before.by_id for id in hidden
        )
        if is_wary and (brings_hidden or any(self._is_private(id, number) for id in used)):
            return None
        for column in progress.track(getattr(step, parameter).table.columns):
            is_unused = is_wary and column.name not in after
            if column.name in private or is_unused or holds_personal_data(column):
                stored = _emptied(getattr(step, parameter), column.name)
                with suppress(WorkbenchError):
                    emptied = step.changed(**{parameter: stored})
                    made = run_step(emptied, entry.id, change.before, entry.learned)[1]
                    if _agree(made, after, but_for=private):
                        step = emptied
        return step


def _emptied(stored: StoredTable, name: str) -> StoredTable:
    empty = Cells.from_codes(np.zeros(len(stored.table), np.int32), texts([""]))
    columns = (
        Column(name, empty, Meaning()) if c.name == name else c for c in stored.table.columns
    )
    data = StoredTable.of(Source(stored.table.with_columns(columns), stored.name)).data
    # A doubt about how the file was read may quote it.
    return StoredTable(**stored.model_dump() | {"data": data, "doubts": ()})


def _agree(one: Table, other: Table, but_for: Collection[str] = ()) -> bool:
    effect = Difference(one, other).effect
    changed = {name: n for name, n in effect.cells_by_column.items() if name not in but_for}
    return effect.changed(meanings_changed=0, cells_by_column=changed).is_nothing
