"""Helpers with which a check builds its findings, and the steps that fix them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import wraps

import numpy as np
import pyarrow as pa

from workbench.compute.chunking import as_strings
from workbench.engine.check import RunOnColumn, column_check
from workbench.engine.finding import Confidence, Finding, Flagged, Kind
from workbench.engine.fix import Fix
from workbench.engine.step import Step
from workbench.table.arrays import Array, Floats, Ints, Mask, matches, texts, to_mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.transform.edits import CorrectCells, ReplaceValues, SetMissing
from workbench.wording import quoted

# A step that lists more values than this is of no use to read or to edit.
MAX_OFFERED = 1_000


@dataclass(frozen=True, eq=False)
class Problem:
    """What is wrong in a column and what to do about it, from which a finding is made."""

    kind: Kind
    confidence: Confidence
    title: str
    reason: str
    # The distinct values at fault, which may be none. Without a mask, the whole column is.
    values: Mask | None = None
    # There is a suggestion per distinct value. If `fix` is a class, it maps each value to that.
    suggestions: Array | None = None
    fix: Fix | type[Fix] | None = None
    offer: Step | None = None
    # Set if the problem may affect many columns, whose findings are then joined. A sentence here
    # describes them all, where `reason` suits only this column's cells.
    shared: bool | str = False
    # Findings that agree in this are joined too, and keep their reason.
    cause: str | None = None
    # The scorer's probability for each distinct value.
    probabilities: Floats | None = None

    def findings(self, table: Table, column: Column) -> list[Finding]:
        if self.values is None:
            return self._found(column, Flagged(column.id, None))
        if not self.values.any():
            return []
        about = self.values, self.suggestions, None, self.probabilities
        return self._found(column, Flagged.of_values(table, column, *about))

    def in_rows(
        self, table: Table, column: Column, positions: Ints, suggestions: Array | None = None
    ) -> list[Finding]:
        """Flag cells by their rows, where the values alone do not tell which are at fault."""
        flagged = Flagged(column.id, table.rows.ids[positions], suggestions)
        return self._found(column, flagged) if len(positions) else []

    def _found(self, column: Column, flagged: Flagged) -> list[Finding]:
        if isinstance(fix := self.fix, type):
            assert self.suggestions is not None
            old, new = column.distinct.filter(self.values), self.suggestions.filter(self.values)
            fix = fix(value_mapping(column, old, new))
        reason, cause = self.reason, self.cause
        if self.shared:
            flagged = replace(flagged, reasons=repeated(reason, len(flagged)))
            cause = reason = reason if self.shared is True else self.shared
        about = self.kind, self.confidence, self.title, reason
        return [Finding(*about, (flagged,), fix, self.offer, shared_cause=cause)]


def value_check(*kinds: Kind) -> Callable[[Callable[[Column], Iterable[Problem]]], RunOnColumn]:
    """Declare a `column_check` that judges values whatever their rows, and yields problems."""

    def declare(find: Callable[[Column], Iterable[Problem]]) -> RunOnColumn:
        @wraps(find)
        def run(table: Table, column: Column) -> Iterator[Finding]:
            for problem in find(column):
                yield from problem.findings(table, column)

        return column_check(*kinds)(run)

    return declare


def repeated(text: str, count: int) -> Array:
    """Give this many cells one suggestion or one reason, at a byte each."""
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int8), texts([text]))


def rows_holding(column: Column, distinct: Mask) -> int:
    return int(column.counts[distinct].sum())


def rows_filled(column: Column) -> int:
    return len(column) - rows_holding(column, column.distinct_missing)


def has_shape(column: Column, pattern: str) -> Mask:
    """Mark the distinct values whose shape, such as Aa-99, matches the pattern."""
    return np.asarray(matches(column.shapes.values, pattern)[column.shapes.codes])


def example(column: Column, distinct: Mask) -> str:
    """Quote the commonest of the marked values."""
    return quoted(column.distinct_tidy[int((column.counts * distinct).argmax())].as_py())


def value_mapping(column: Column, old: Array, new: Array) -> Step:
    mapping = dict(zip(as_strings(old), as_strings(new), strict=True))
    return ReplaceValues.model_construct(columns=(column.name,), mapping=mapping)


def emptying(column: Column, values: Array) -> Step | None:
    """Make the step that empties the cells with these values, or None if they are too many."""
    if not 0 < len(values) <= MAX_OFFERED:
        return None
    return SetMissing(columns=(column.name,), values=tuple(values.to_pylist()))


def corrected(
    table: Table, column: Column, positions: Ints, suggestions: Array, reasons: Array | None
) -> tuple[Flagged, tuple[Step, ...]]:
    """Flag these cells, and make the step that corrects those whose suggestion is not null."""
    rows = table.rows.ids[positions]
    known = to_mask(suggestions.is_valid())
    if not known.any():
        return Flagged(column.id, rows, reasons=reasons), ()
    step = CorrectCells.model_construct(
        column=column.name,
        rows=tuple(rows[known].tolist()),
        before=tuple(as_strings(column.text_at(positions[known]))),
        after=tuple(as_strings(suggestions.drop_null())),
    )
    return Flagged(column.id, rows, suggestions, reasons), (step,)
