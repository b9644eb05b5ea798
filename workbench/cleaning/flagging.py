"""Helpers with which a check of one column builds its findings."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from workbench.cleaning.corrections import value_mapping
from workbench.engine.finding import Confidence, Finding, Flagged, Kind
from workbench.engine.fix import Fix
from workbench.engine.step import Step
from workbench.table.arrays import Array, Ints, Mask, matches, texts
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import quoted


@dataclass(frozen=True)
class Problem:
    """A description of what is wrong. Its methods make a finding by saying where."""

    kind: Kind
    confidence: Confidence
    title: str
    reason: str
    # If one cause may affect many columns, this describes them all, and `reason` describes each
    # cell.
    shared_reason: str | None = None

    def in_values(
        self,
        table: Table,
        column: Column,
        distinct: Mask,
        suggestions: Array | None = None,
        fix: Fix | type[Fix] | None = None,
        offer: Step | None = None,
    ) -> list[Finding]:
        """Flag the cells that hold the marked distinct values, if there are any. There is a
        suggestion per distinct value. If `fix` is a class, it maps each value to that."""
        if not distinct.any():
            return []
        flagged = Flagged.of_values(table, column, distinct, suggestions)
        if isinstance(fix, type):
            assert suggestions is not None
            old, new = column.distinct.filter(distinct), suggestions.filter(distinct)
            fix = fix(value_mapping(column, old, new))
        return self._found(flagged, fix, offer)

    def in_rows(
        self,
        table: Table,
        column: Column,
        positions: Ints,
        suggestions: Array | None = None,
        fix: Fix | None = None,
        offer: Step | None = None,
    ) -> list[Finding]:
        if not len(positions):
            return []
        return self._found(Flagged(column.id, table.rows.ids[positions], suggestions), fix, offer)

    def in_column(self, column: Column, offer: Step | None = None) -> list[Finding]:
        return self._found(Flagged(column.id, None), None, offer)

    def _found(self, flagged: Flagged, fix: Fix | None, offer: Step | None) -> list[Finding]:
        if self.shared_reason:
            first = np.zeros(len(flagged), np.int8)
            reasons = pa.DictionaryArray.from_arrays(first, texts([self.reason]))
            flagged = Flagged(flagged.column, flagged.rows, flagged.suggestions, reasons)
        finding = Finding(
            self.kind,
            self.confidence,
            title=self.title,
            reason=self.shared_reason or self.reason,
            flagged=(flagged,),
            fix=fix,
            offer=offer,
            shared_cause=self.shared_reason,
        )
        return [finding]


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
