"""What a check finds. One finding is one decision, however many cells it covers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from workbench.compute.grouping import sorted_set
from workbench.engine.fix import Fix, Restating
from workbench.engine.rule import Rule
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array, Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import quoted

Kind = Literal[
    "structure",
    "gap",
    "format",
    "type",
    "spelling",
    "range",
    "consistency",
    "duplicate",
    "near_duplicate",
    "outlier",
    "irrelevant",
    "drift",
]
Confidence = Literal["sure", "likely", "possible"]

KINDS: tuple[Kind, ...] = get_args(Kind)
# The strongest comes first.
CONFIDENCES: tuple[Confidence, ...] = get_args(Confidence)
# The probability of a finding that no model weighs, such as one of a format or of a user's rule.
NOMINAL_PROBABILITY: dict[Confidence, float] = {"sure": 1.0, "likely": 0.9, "possible": 0.3}
KIND_TITLES: dict[Kind, str] = {
    "structure": "Structure",
    "gap": "Gaps",
    "format": "Formats",
    "type": "Wrong types",
    "spelling": "Spelling",
    "range": "Out of range",
    "consistency": "Inconsistencies",
    "duplicate": "Duplicates",
    "near_duplicate": "Near-duplicates",
    "outlier": "Outliers",
    "irrelevant": "Irrelevant columns",
    "drift": "Drift",
}


class Key(NamedTuple):
    subject: Hashable
    confidence: Confidence
    restates: bool
    left_open: bool


@dataclass(frozen=True, eq=False)
class Flagged:
    """Cells of one column; whole rows if `column` is None; a whole column if `rows` is None; the
    table itself if both are. The arrays have one item per row. They may be Arrow dictionary arrays,
    which keeps a million cells with a few different suggestions small."""

    column: str | None  # the column's id
    rows: Ints | None  # row ids, each once
    # The text that the fix gives each cell: null for no suggestion, "" for emptying it.
    suggestions: Array | None = None
    # A sentence per cell, where the evidence differs between them.
    reasons: Array | None = None
    # Rows that belong together, such as duplicates, share a number.
    groups: Ints | None = None
    # The probability that each is an error, where a model has weighed them.
    probabilities: Floats | None = None

    @classmethod
    def of_values(
        cls,
        table: Table,
        column: Column,
        distinct: Mask,
        suggestions: Array | None = None,
        reasons: Array | None = None,
        probabilities: Floats | None = None,
    ) -> Flagged:
        """Flag the cells that hold the marked values. The arrays are per distinct value."""
        positions = column.rows_with(distinct)
        index = pa.array((np.cumsum(distinct, dtype=np.int32) - 1)[column.codes[positions]])

        def by_row(text: Array | None) -> Array | None:
            if text is None:
                return None
            return pa.DictionaryArray.from_arrays(index, text.filter(distinct))

        each = None if probabilities is None else probabilities[column.codes[positions]]
        rows = table.rows.ids[positions]
        return cls(column.id, rows, by_row(suggestions), by_row(reasons), probabilities=each)

    def __len__(self) -> int:
        return 1 if self.rows is None else len(self.rows)

    def subset(self, kept: Mask) -> Flagged:
        return Flagged(
            self.column,
            None if self.rows is None else self.rows[kept],
            None if self.suggestions is None else self.suggestions.filter(kept),
            None if self.reasons is None else self.reasons.filter(kept),
            None if self.groups is None else self.groups[kept],
            None if self.probabilities is None else self.probabilities[kept],
        )

    def suggestion_texts(self) -> Array:
        if self.suggestions is None:
            return pa.repeat(NO_TEXT, len(self))
        return self.suggestions.cast(pa.string())

    def reason_texts(self, otherwise: str) -> Array:
        if self.reasons is None:
            return pa.repeat(otherwise, len(self))
        return self.reasons.cast(pa.string()).fill_null(otherwise)


@dataclass(frozen=True, eq=False)
class Finding:
    kind: Kind
    confidence: Confidence
    # A few words for a list, without the column or the count: "Stray spaces".
    title: str
    # A sentence with the evidence.
    reason: str
    flagged: tuple[Flagged, ...]
    fix: Fix | None = None
    # A step worth considering where there is no fix, such as filling gaps. Never applied unasked.
    offer: Step | None = None
    # The rule that a check discovered and these cells break, which the user may keep as theirs.
    rule: Rule | None = None
    # Findings of one check that agree in this and in confidence are joined across columns.
    shared_cause: str | None = None
    # It says only that the cells are unusual, and so yields to any that says what is wrong.
    vague: bool = False
    # The id of the check that found it. The scanner fills it in.
    check: str = ""
    # The name of the column that it misses, which it cannot flag.
    absent_column: str = ""
    # Once decisions on like cells have changed its probabilities: the keys that its cells had.
    origins: frozenset[Key] = frozenset()
    # After a refresh: all that it flags was open in the earlier project too, on the same records.
    left_open: bool = False

    @property
    def count(self) -> int:
        return sum(map(len, self.flagged))

    @property
    def probability(self) -> float:
        """The mean probability that what it flags is an error."""
        return float(sum(self.probabilities_in(part).sum() for part in self.flagged) / self.count)

    def probabilities_in(self, part: Flagged) -> Floats:
        if part.probabilities is None:
            return np.broadcast_to(NOMINAL_PROBABILITY[self.confidence], len(part))
        return part.probabilities

    @property
    def key(self) -> Key:
        """An identity for the finding that stays the same from one scan to the next."""
        place = self.shared_cause or tuple(self.column_ids)
        is_older_half = self.left_open and self.is_by_cell
        return Key((self.check, self.title, place), self.confidence, self.restates, is_older_half)

    def follows(self, earlier: Key) -> bool:
        """Whether it is that earlier finding, or holds cells that learning has moved out of it."""
        return earlier == self.key or earlier in self.origins

    @property
    def fix_steps(self) -> tuple[Step, ...]:
        return self.fix.steps if self.fix else ()

    @property
    def is_by_cell(self) -> bool:
        """Whether it has no fix, or one that names its rows and so loses nothing when divided."""
        return all(step.named_rows() for step in self.fix_steps)

    @property
    def restates(self) -> bool:
        """Whether it has a fix that may be applied in bulk."""
        return bool(self.fix) and isinstance(self.fix, Restating)

    @property
    def awaits_decision(self) -> bool:
        """Whether it is sure or likely, with a fix that accepting in bulk passes over."""
        return bool(self.fix) and not self.restates and self.is_at_least("likely")

    @property
    def removes_non_records(self) -> bool:
        """Whether its fix drops lines that are no records, such as totals."""
        return self.kind == "structure" and self.restates and not self.column_ids

    @property
    def column_ids(self) -> list[str]:
        return list(dict.fromkeys(part.column for part in self.flagged if part.column))

    def column_names(self, table: Table) -> list[str]:
        present = [table.by_id[id].name for id in self.column_ids if id in table.by_id]
        return [self.absent_column] if self.absent_column else present

    def is_at_least(self, confidence: Confidence) -> bool:
        return CONFIDENCES.index(self.confidence) <= CONFIDENCES.index(confidence)

    def narrowed(self, kept: list[Mask], spare_the_rest: bool) -> Finding | None:
        """Keep the cells marked in each part. If `spare_the_rest`, limit the steps to them."""
        if all(mask.all() for mask in kept):
            return self
        parts = zip(self.flagged, kept, strict=True)
        flagged = tuple(part.subset(mask) for part, mask in parts if mask.any())
        if not flagged:
            return None
        if not spare_the_rest:
            return replace(self, flagged=flagged)
        rows = sorted_set(*(part.rows for part in flagged if part.rows is not None))
        limited = [step.limited_to(rows) for step in self.fix_steps]
        fix = self.fix.with_steps(filter(None, limited)) if self.fix and all(limited) else None
        if not fix:
            flagged = tuple(replace(part, suggestions=None) for part in flagged)
        offer = self.offer and self.offer.limited_to(rows)
        return replace(self, flagged=flagged, fix=fix, offer=offer)

    def __repr__(self) -> str:
        return f"<Finding {self.kind}, {self.confidence}: {self.title} ({self.count:,})>"


def require_kinds(names: Iterable[str]) -> None:
    if unknown := set(names) - set(KINDS):
        raise WorkbenchError(
            f"There is no kind of problem named {quoted(unknown.pop())}. "
            f"The kinds are: {', '.join(KINDS)}."
        )


def joined_steps(steps: list[Step]) -> list[Step]:
    """Merge steps into fewer that do the same, given that they touch different cells."""
    joined: list[Step] = []
    for step in steps:
        for index, earlier in enumerate(joined):
            if both := earlier.joined(step):
                joined[index] = both
                break
        else:
            joined.append(step)
    return joined
