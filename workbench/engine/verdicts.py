"""A person's judgements of what was flagged, and the findings that they leave open."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.declarations import Declared
from workbench.engine.finding import CONFIDENCES, Confidence, Finding, Flagged, Kind
from workbench.engine.step import NewIds
from workbench.errors import WorkbenchError
from workbench.table.applicability import not_applicable
from workbench.table.arrays import Array, Ints, Mask, same, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.row_ids import row_label
from workbench.table.table import Rows, Table
from workbench.table.text import case_folded, tidied
from workbench.wording import counted, listed, quoted

Ruling = Literal[
    "genuine", "dismissed", "muted", "set_aside", "not_the_same", "not_duplicates", "right", "wrong"
]

RULING_TITLES: dict[Ruling, str] = {
    "genuine": "Marked as genuine",
    "dismissed": "Dismissed",
    "muted": "Muted",
    "set_aside": "Set aside",
    "not_the_same": "Not the same",
    "not_duplicates": "Not duplicates",
    "right": "Found right",
    "wrong": "Found wrong",
}
# This stands for the check in a verdict on a row that was drawn at random, and not flagged.
SPOT_CHECK = "spot_check"
# And this for the check of the findings that hand edits give rise to.
LIKE_YOUR_EDITS = "like_your_edits"
_ANY_CHECK, _ANY_LESSON = "", "lesson"
DUPLICATE_KINDS: tuple[Kind, ...] = ("duplicate", "near_duplicate")

Subject = tuple[str, str | None]


class Verdict(Declared):
    """A judgement on what one check flagged. It lapses for a cell whose text is then corrected."""

    ruling: Ruling = "genuine"
    check: str
    kind: Kind
    title: str  # the title of the finding
    column: str | None = None  # the column's id; None for whole rows
    rows: tuple[int, ...] | None = None  # None for the whole column
    values: tuple[str, ...] | None = None  # each cell's text when it was judged
    groups: tuple[int, ...] | None = None  # rows that were flagged together share a number
    spellings: tuple[str, str] | None = None  # the two that are not the same
    note: str = ""
    confidence: Confidence | None = None  # that of the finding

    @property
    def count(self) -> int:
        return 1 if self.rows is None else len(self.rows)

    def carried_over(self, new_ids: NewIds) -> "Verdict | None":
        """Return the verdict on the same records in a later delivery, or None if none is left."""
        if self.rows is None:
            return self
        moved = new_ids(self.rows).tolist()
        per_row = {"rows": moved, "values": self.values, "groups": self.groups}
        kept = {name: tuple(compress(each, moved)) for name, each in per_row.items() if each}
        return self.changed(**kept) if any(moved) else None

    def is_like(self, other: "Verdict") -> bool:
        return _sort(self, self.column) == _sort(other, other.column)

    def covers(self, finding: Finding, part: Flagged) -> bool:
        """Whether the part is of the same sort as what was judged, and no more certain."""
        is_weaker = (
            finding.confidence in CONFIDENCES[CONFIDENCES.index(self.confidence or "sure") :]
        )
        return is_weaker and _sort(self, self.column) == _sort(finding, part.column)

    def describe_subject(self, table: Table) -> str:
        """Say what was judged, such as `“Rmoe” in row 7 of city` or `40 cells of age`."""
        column = table.by_id.get(self.column or "")
        name = column.name if column else "a removed column" if self.column else "whole rows"
        if self.spellings:
            return f"{listed(map(quoted, self.spellings))} in {name}"
        if self.rows is None:
            return name
        if len(self.rows) > 3:
            where = counted(len(self.rows), "cell" if self.column else "row")
        else:
            where = f"{'rows' if self.count > 1 else 'row'} {listed(map(row_label, self.rows))}"
        if self.values and self.count == 1:
            where = f"{quoted(self.values[0])} in {where}"
        return f"{where} of {name}" if self.column else where


def verdicts_on(
    finding: Finding,
    table: Table,
    rows: Sequence[int] | None = None,
    column: str | None = None,
    note: str = "",
    ruling: Ruling = "genuine",
) -> list[Verdict]:
    """Make verdicts on all of a finding, or on its cells in some rows or one column (by id)."""
    verdicts = []
    for part in finding.flagged:
        if column and part.column not in (None, column):
            continue
        verdict = Verdict(
            ruling="not_duplicates"
            if ruling == "genuine" and are_duplicates(finding, part)
            else ruling,
            check=finding.check,
            kind=finding.kind,
            title=finding.title,
            column=part.column,
            note=note,
            confidence=finding.confidence,
        )
        if part.rows is not None and ruling != "muted":
            chosen = np.ones(len(part), bool) if rows is None else np.isin(part.rows, rows)
            if part.groups is not None:
                # One row cannot stop being a duplicate by itself.
                chosen = np.isin(part.groups, part.groups[chosen])
            positions = table.rows.find(part.rows[chosen])
            chosen[chosen], positions = positions >= 0, positions[positions >= 0]
            verdict = verdict.changed(rows=tuple(part.rows[chosen].tolist()))
            if part.groups is not None:
                verdict = verdict.changed(groups=tuple(part.groups[chosen].tolist()))
            if part.column in table.by_id:
                values = table.by_id[part.column].text_at(positions).to_pylist()
                verdict = verdict.changed(values=tuple(values))
        if verdict.count:
            verdicts.append(verdict)
    return verdicts


def not_the_same(column: Column, one: str, other: str, note: str = "") -> Verdict:
    """Make the verdict that two values, list items or words look alike but are different."""
    return Verdict(
        ruling="not_the_same",
        check="",
        kind="spelling",
        title="Spelling",
        column=column.id,
        spellings=(one, other),
        note=note,
    )


def are_duplicates(finding: Finding, part: Flagged) -> bool:
    """Whether the part's groups are rows that seem to be one record."""
    return finding.kind in DUPLICATE_KINDS and part.groups is not None


def folded(text: Array) -> Array:
    """Ignore case and spacing, so that tidying a column does not reopen a settled pair."""
    return case_folded(tidied(text))


class Judged:
    """An index of the verdicts that still stand for one table."""

    def __init__(self, verdicts: Sequence[Verdict], table: Table) -> None:
        self._table = table
        self._muted: set[Subject] = set()
        self._whole: set[Subject] = set()
        self._set_aside: list[Verdict] = []
        self._spellings: dict[str | None, list[tuple[str, str]]] = {}
        self._on_rows: dict[Subject, list[Verdict]] = {}
        self._standing: dict[Subject, tuple[Ints, Ints]] = {}
        for verdict in verdicts:
            if verdict.spellings:
                self._spellings.setdefault(verdict.column, []).append(verdict.spellings)
            elif verdict.ruling == "set_aside":
                self._set_aside.append(verdict)
            elif verdict.rows is None:
                closed = self._muted if verdict.ruling == "muted" else self._whole
                closed.add((verdict.check, verdict.column))
            else:
                self._on_rows.setdefault(_subject(verdict, verdict.column), []).append(verdict)
                if verdict.ruling == "genuine" and verdict.count == 1 and verdict.column:
                    source = _ANY_LESSON if verdict.check == LIKE_YOUR_EDITS else _ANY_CHECK
                    self._on_rows.setdefault((source, verdict.column), []).append(verdict)

    def still_open(self, finding: Finding) -> Finding | None:
        """Return the finding without what was judged, and with a fix that leaves that alone."""
        if finding.kind == "gap":
            applicable = finding.narrowed(list(map(self._applies, finding.flagged)), True)
            if applicable is None:
                return None
            if applicable is not finding:
                # The offered fill skips such gaps by itself, so it need not be tied to these rows.
                finding = replace(applicable, offer=finding.offer)
        if not (self._muted or self._whole or self._set_aside or self._spellings or self._on_rows):
            return finding
        kept = [self.open_cells(finding, part) for part in finding.flagged]
        return finding.narrowed(kept, spare_the_rest=True)

    def rows_judged(self, check: str, column: str) -> Ints:
        """Return the ids of the rows whose cell in this column (by id) is to be left as it is."""
        return self._rows((check, column))[0]

    def told_apart(self, column: str | None, old: Array, new: Array) -> Mask:
        """Mark the changes from `old` to `new` that would merge spellings judged different."""
        apart = np.zeros(len(old), bool)
        if pairs := self._spellings.get(column):
            old, new = folded(old), folded(new)
            ones, others = (folded(texts(side)).to_pylist() for side in zip(*pairs, strict=True))
            for one, other in zip(ones + others, others + ones, strict=True):
                apart |= same(pc.replace_substring(old, one, other), new) & ~same(old, new)
        return apart

    def _applies(self, part: Flagged) -> Mask:
        table, column = self._table, self._table.by_id.get(part.column or "")
        if column is None or part.rows is None or not column.meaning.not_applicable:
            return np.ones(len(part), bool)
        try:
            excused = not_applicable(table, column) & column.missing
        except WorkbenchError:
            # A column that the condition names is gone, so the gaps are in question again.
            return np.ones(len(part), bool)
        return ~excused[table.rows.find(part.rows)]

    def open_cells(self, finding: Finding, part: Flagged) -> Mask:
        if any(verdict.covers(finding, part) for verdict in self._set_aside):
            return np.zeros(len(part), bool)
        key = (finding.check, part.column)
        if key in self._muted or part.rows is None:
            return np.full(len(part), key not in self._muted and key not in self._whole)
        rows, groups = self._rows(_subject(finding, part.column))
        if not len(rows):
            is_open = np.ones(len(part), bool)
        elif part.groups is None:
            is_open = ~np.isin(part.rows, rows)
        else:
            is_open = _open_groups(part.rows, part.groups, rows, groups)
        if finding.fix and finding.confidence != "sure" and not finding.check.startswith("rule "):
            # Lessons and checks take cells over from each other, and must not ask about one again.
            source = _ANY_CHECK if finding.check == LIKE_YOUR_EDITS else _ANY_LESSON
            if len(vouched := self._rows((source, part.column))[0]):
                is_open &= ~np.isin(part.rows, vouched)
        if finding.kind == "spelling" and part.column in self._spellings:
            is_open &= ~self._cells_told_apart(part, part.rows)
        return is_open

    def _cells_told_apart(self, part: Flagged, rows: Ints) -> Mask:
        column = self._table.by_id[part.column or ""]
        old = Cells.of(column.text_at(self._table.rows.find(rows)))
        firsts = np.unique(old.codes, return_index=True)[1]
        new = part.suggestion_texts().take(firsts).fill_null("")
        return self.told_apart(part.column, old.values, new)[old.codes]

    def _rows(self, subject: Subject) -> tuple[Ints, Ints]:
        """Return the judged rows that have not been corrected since, and each one's group."""
        if subject not in self._standing:
            verdicts = self._on_rows.get(subject, [])
            rows = np.fromiter(chain.from_iterable(v.rows or () for v in verdicts), np.int64)
            own = chain.from_iterable(v.groups or (0,) * v.count for v in verdicts)
            verdict = np.repeat(np.arange(len(verdicts)), [v.count for v in verdicts] or 0)
            groups = verdict << 32 | np.fromiter(own, np.int64)
            column = self._table.by_id.get(subject[1] or "")
            if verdicts and column and not column.meaning.rescaled:
                positions = self._table.rows.find(rows)
                values = texts(list(chain.from_iterable(v.values or () for v in verdicts)))
                stands = positions >= 0
                stands[stands] = same(column.text_at(positions[stands]), values.filter(stands))
                rows, groups = rows[stands], groups[stands]
            self._standing[subject] = rows, groups
        return self._standing[subject]


def _subject(about: Finding | Verdict, column: str | None) -> Subject:
    """Cleaning turns near-duplicates into exact ones, so those checks share their verdicts."""
    is_built_in = not about.check.startswith("rule ") and "." not in about.check
    shared = about.kind in DUPLICATE_KINDS and not column and is_built_in
    return "duplicates" if shared else about.check, column


def _sort(about: Finding | Verdict, column: str | None) -> tuple[str | None, ...]:
    """Findings of spelling are of one sort, though each has its usual spelling in its title."""
    return about.check, column, about.kind if about.kind == "spelling" else about.title


def _open_groups(rows: Ints, groups: Ints, judged_rows: Ints, judged_groups: Ints) -> Mask:
    """Mark the rows whose group is still open, because not all of it was judged together."""
    places = Rows(rows).find(judged_rows)
    both = pa.table({"flagged": groups[places[places >= 0]], "judged": judged_groups[places >= 0]})
    shared = both.group_by(["flagged", "judged"]).aggregate([([], "count_all")])
    flagged = shared["flagged"].to_numpy()
    whole = shared["count_all"].to_numpy() >= np.bincount(groups)[flagged]
    return ~np.isin(groups, flagged[whole])
