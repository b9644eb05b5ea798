"""Keeping private values out of whatever is written about the history.

Whatever a step says of a private column is held back, and all other text is searched for its
values. `private_columns` says which columns those are.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, get_args, get_origin

from workbench.declarations import Declared, Input, marker
from workbench.engine.finding import KIND_TITLES, Finding
from workbench.engine.rule import Rule
from workbench.engine.verdicts import Verdict
from workbench.history.history import History
from workbench.history.mentions import Evidence, ValueIndex, not_among, strings_in
from workbench.history.private_columns import PrivateColumns
from workbench.history.revision import Entry, Revision
from workbench.table.arrays import Array
from workbench.table.missing_markers import ALL_MARKERS

WITHHELD = "withheld"


def free_text(declared: Declared) -> dict[str, list[str]]:
    """Return the text of the parameters that could quote cells: not choices or column names."""
    found = {}
    for name, value in declared.model_dump(mode="json").items():
        field = type(declared).model_fields[name]
        is_column = _kind(declared, name) in ("column", "columns")
        if not (is_column or _is_choice(field.annotation) or value == field.default):
            found[name] = [text for text in strings_in(value) if text]
    return {name: words for name, words in found.items() if words}


class Secrets:
    """A policy on what may be shown of a history, whose steps are numbered from 1.

    This base class withholds nothing.
    """

    def shows_cells(self, column: str, number: int) -> bool:
        """Whether a column (by id) may be shown as it was before a step."""
        return True

    def is_about_secrets(self, number: int) -> bool:
        """Whether a step had private values before it, so that its evidence may quote them."""
        return False

    def withheld_parameters(self, declared: Declared, number: int | None = None) -> list[str]:
        """Name the parameters to withhold, of the step with this number or of a rule."""
        return []

    def may_show(self, sentences: Sequence[str], evidence: Evidence = "fair") -> list[bool]:
        """Say for each sentence whether it may be shown."""
        return [True] * len(sentences)

    def descriptions(self, written: Sequence[str]) -> list[str]:
        """Withhold those of the user's descriptions of the source or columns that are private."""
        told = self.may_show(written)
        return [text if shown else WITHHELD for text, shown in zip(written, told, strict=True)]

    def entry(self, entry: Entry, number: int) -> Entry:
        """Return the entry without any reason, note or learned values that may not be shown."""
        if self.is_about_secrets(number):
            return replace(entry, reason="", note="", learned={})
        reason, note = self.may_show([entry.reason, entry.note])
        learned = self.may_show(list(set(strings_in(entry.learned))), "strong")
        return replace(
            entry,
            reason=entry.reason * reason,
            note=entry.note * note,
            learned=entry.learned if all(learned) else {},
        )

    def rules(self, rules: Iterable[Rule]) -> tuple[Rule, ...]:
        """Return the rules that may be shown whole."""
        return tuple(rule for rule in rules if not self.withheld_parameters(rule))

    def shows_verdict(self, verdict: Verdict) -> bool:
        """Whether a verdict may be shown. It may quote its column as it was in the source."""
        if verdict.column is not None and not self.shows_cells(verdict.column, 1):
            return False
        said = {verdict.title, verdict.note, *(verdict.values or ()), *(verdict.spellings or ())}
        return all(self.may_show(list(said)))

    def findings(self, findings: Sequence[Finding]) -> list[Finding]:
        """Remove the explanations that quote private values, as from a rule or from the source."""
        told = self.may_show([f"{finding.title} {finding.reason}" for finding in findings])
        return [f if shown else _unexplained(f) for f, shown in zip(findings, told, strict=True)]


class AllValues(Secrets):
    """A policy that withholds every cell value."""

    def __init__(self, others: Secrets) -> None:
        self._others = others

    def descriptions(self, written: Sequence[str]) -> list[str]:
        return self._others.descriptions(written)

    def shows_cells(self, column: str, number: int) -> bool:
        return False

    def is_about_secrets(self, number: int) -> bool:
        return True

    def withheld_parameters(self, declared: Declared, number: int | None = None) -> list[str]:
        return list(free_text(declared))

    def may_show(self, sentences: Sequence[str], evidence: Evidence = "fair") -> list[bool]:
        return [not sentence for sentence in sentences]


class PrivateValues(Secrets):
    """A policy that withholds the masked values, and those of the `deleted` columns."""

    def __init__(
        self, history: History, revision: Revision, columns: PrivateColumns, deleted: set[str]
    ) -> None:
        self._history, self._revision = history, revision
        self.columns, self._deleted = columns, deleted
        self._until = columns.hidden_until

    @cached_property
    def of_people(self) -> PrivateValues:
        """The same policy, but withholding only those deleted columns that name people."""
        if self._deleted == self.columns.personal:
            return self
        return PrivateValues(self._history, self._revision, self.columns, self.columns.personal)

    def shows_cells(self, column: str, number: int) -> bool:
        unshown = self.columns.gone if self.columns.is_wary else self._deleted
        return column not in unshown and number > self._until.get(column, 0)

    def is_about_secrets(self, number: int) -> bool:
        reach = self.columns.reaches[number - 1]
        return any(number <= self._until.get(id, 0) for id in reach.used | reach.added)

    def entry(self, entry: Entry, number: int) -> Entry:
        entry = super().entry(entry, number)
        if not self._touches_deleted(number):
            return entry
        learned = set(strings_in(entry.learned)) - self.columns.all_names
        is_told = all(self.may_show(list(learned), "any"))
        # A finding's reason may quote any of the cells that it was about.
        changes_them = not self._deleted.isdisjoint(self.columns.reaches[number - 1].changed)
        return replace(
            entry,
            reason="" if changes_them else entry.reason,
            learned=entry.learned if is_told and not self._is_only_on_deleted(number) else {},
        )

    def withheld_parameters(self, declared: Declared, number: int | None = None) -> list[str]:
        if isinstance(declared, Rule):
            names, _ = self._held
            is_close = is_all_private = not names.isdisjoint(declared.reads())
            is_shared = False
            # Of a rule's text, only lists of values and copies of tables are surely cells.
            is_all_private &= "hidden" in {_kind(declared, name) for name in free_text(declared)}
        else:
            is_close = not number or self.is_about_secrets(number) or self._touches_deleted(number)
            is_all_private = bool(number and self._is_only_on_deleted(number))
            is_shared = bool(number and self.is_shared(number))
        withheld = []
        for name, given in free_text(declared).items():
            kind = _kind(declared, name)
            words = [w for w in set(given) if w.strip().lower() not in ALL_MARKERS]
            if kind not in ("value", "item"):
                words = [word for word in words if word not in self.columns.all_names]
            are_cells = is_all_private or (is_close and not is_shared and kind in ("value", "item"))
            # A second table may hold any of them.
            if (
                kind == "table"
                or (are_cells and words)
                or not all(self.may_show(words, "any" if is_close else "strong"))
            ):
                withheld.append(name)
        return withheld

    def may_show(self, sentences: Sequence[str], evidence: Evidence = "fair") -> list[bool]:
        if not any(sentences):
            return [True] * len(sentences)
        _, values = self._held
        return [not found for found in values.mentioned(sentences, evidence).tolist()]

    def is_shared(self, number: int) -> bool:
        """Whether a step changed columns of the result, whatever it did to deleted ones."""
        changed = self.columns.reaches[number - 1].changed
        return not (changed <= self._deleted or self.is_about_secrets(number))

    def _touches_deleted(self, number: int) -> bool:
        reach = self.columns.reaches[number - 1]
        return not self._deleted.isdisjoint(reach.used | reach.added)

    def _is_only_on_deleted(self, number: int) -> bool:
        """Whether it did nothing but change cells that were then deleted."""
        reach = self.columns.reaches[number - 1]
        is_change = bool(reach.changed) and not reach.added
        return is_change and number in self.columns.idle_steps and reach.changed <= self._deleted

    @cached_property
    def _held(self) -> tuple[set[str], ValueIndex]:
        """The names that the private columns had, and the values that they held."""
        columns, names, seen = self.columns, set(), set()
        hidden: list[Array] = []
        deleted: list[Array] = []
        # Other values, such as yes or 12, turn up in any sentence by chance.
        telling = self._deleted & (columns.personal | columns.deleted_dates)
        for number, (_, change) in enumerate(self._history.differences(self._revision), start=1):
            for column in change.before.columns:
                is_hidden = number <= self._until.get(column.id, 0)
                if is_hidden or (column.id in self._deleted and column.name not in columns.result):
                    names.add(column.name)
                if (is_hidden or column.id in telling) and column.cells not in seen:
                    seen.add(column.cells)
                    values = column.distinct.filter(~column.distinct_missing)
                    (hidden if is_hidden else deleted).append(values)
        # A deleted value that is still in another column of the result is no secret.
        shown = [c.distinct for c in columns.result.columns if c.cells.is_text and deleted]
        return names, ValueIndex([*hidden, *not_among(deleted, shown)])


def secrets_of(history: History, revision: Revision) -> Secrets:
    if revision.hides_values or any(entry.effect.columns_removed for entry in revision.steps):
        columns = PrivateColumns(history, revision)
        if columns.is_wary or columns.deleted:
            return PrivateValues(history, revision, columns, columns.deleted)
    return Secrets()


def _kind(declared: Declared, parameter: str) -> str | None:
    asked = marker(type(declared).model_fields[parameter], Input)
    return asked.kind if asked else None


def _is_choice(annotation: object) -> bool:
    kinds = [kind for kind in get_args(annotation) if kind not in (type(None), ...)]
    return get_origin(annotation) is Literal or (bool(kinds) and all(map(_is_choice, kinds)))


def _unexplained(finding: Finding) -> Finding:
    title = KIND_TITLES[finding.kind]
    flagged = tuple(replace(part, reasons=None) for part in finding.flagged)
    return replace(finding, title=title, reason=f"{title}; details {WITHHELD}.", flagged=flagged)
