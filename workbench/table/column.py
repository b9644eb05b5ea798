"""A column: its cells, its permanent id, and what its values mean."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array, Floats, Ints, Mask, Moments, among, to_floats
from workbench.table.cells import Cells
from workbench.table.dates import ParsedDates, parse_dates
from workbench.table.meaning import Meaning
from workbench.table.numbers import NumberParts, parse_numbers
from workbench.table.text import tidied, value_shapes
from workbench.wording import quoted

# Dates with two-digit years that lie this close together sort alike in any century.
ONE_GENERATION = np.timedelta64(30 * 365, "D")

_tokens = itertools.count()


@dataclass(frozen=True, eq=False)
class Column:
    """An immutable column.

    Attributes that start with `distinct` have an entry for each distinct value, not for each row.
    Index them with `codes` to get one per row.
    """

    name: str
    cells: Cells
    meaning: Meaning
    # A step leaves a new column's id empty, and the history derives one from the step's own.
    id: str = ""
    # The column's lineage: the ids of the columns that it was derived from, directly or not.
    made_from: frozenset[str] = frozenset()
    # The values that mostly stand where a step filled gaps, and so were never measured.
    fills: tuple[str, ...] = ()
    # The token identifies this very object, and is the key of results cached for it.
    token: int = field(default_factory=_tokens.__next__, init=False)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def codes(self) -> Ints:
        return self.cells.codes

    @property
    def counts(self) -> Ints:
        return self.cells.counts

    @property
    def distinct(self) -> Array:
        """The distinct values' exact text."""
        return self.cells.text

    @property
    def distinct_tidy(self) -> Array:
        return self.cells.cached("tidy", lambda: tidied(self.distinct))

    @property
    def shapes(self) -> Cells:
        """The shape of each tidy distinct value, such as `AA-999`. Most columns have few."""
        return self.cells.cached_per_value(
            "shapes", lambda: Cells.of(value_shapes(self.distinct_tidy))
        )

    @property
    def distinct_missing(self) -> Mask:
        marks = ("", *self.meaning.missing)
        return self.cells.cached_per_value(("missing", marks), lambda: self._marked(marks))

    @property
    def missing(self) -> Mask:
        return self.distinct_missing[self.codes]

    @property
    def missing_count(self) -> int:
        return int(self.counts[self.distinct_missing].sum())

    @property
    def distinct_or_null(self) -> Array:
        """The distinct values' text, with null for the missing ones."""
        return pc.if_else(self.distinct_missing, NO_TEXT, self.distinct)

    @property
    def number_parts(self) -> NumberParts:
        reading = (self.meaning.decimal or ".", self.meaning.unit)
        return self.cells.cached_per_value(
            ("parts", reading), lambda: parse_numbers(self.distinct, *reading)
        )

    @property
    def is_plain_numbers(self) -> bool:
        """Whether it holds numbers, and every one is nothing but digits, sign and decimal mark."""
        if self.meaning.type != "number":
            return False
        return not self.cells.is_text or bool(
            (self.number_parts.simple | self.distinct_missing).all()
        )

    @property
    def distinct_numbers(self) -> Floats:
        """Each distinct value as a float; NaN if it is missing, no number, or in another unit."""
        return self.cells.cached_per_value(("numbers", self.meaning), self._read_numbers)

    @property
    def numbers(self) -> Floats:
        progress.report()
        return self.distinct_numbers[self.codes]

    @property
    def date_parts(self) -> ParsedDates:
        reading = (self.meaning.date_order, self.meaning.years)
        return self.cells.cached_per_value(
            ("dates", reading), lambda: parse_dates(self.distinct, *reading)
        )

    def require_century(self, for_order_only: bool = False) -> None:
        """Refuse to go on if some two-digit year has no known century."""
        if not self.cells.is_text or (for_order_only and self.meaning.type != "date"):
            return
        parts = self.date_parts
        if not (unsettled := parts.no_century & ~self.distinct_missing).any():
            return
        if for_order_only and np.ptp(parts.nominal_days[parts.is_date]) <= ONE_GENERATION:
            return
        example = quoted(self.distinct[int(unsettled.argmax())].as_py())
        raise WorkbenchError(
            f"{example} in {self.name} could be in any century. "
            "Give its earliest year (earliest_year) in Standardise dates, or in Set type and role."
        )

    @property
    def distinct_moments(self) -> Moments:
        """Each distinct value's timestamp; NaT if missing, or of unknown day order or century."""
        if pa.types.is_timestamp(self.cells.type):
            return np.asarray(self.cells.values.to_numpy(zero_copy_only=False), "datetime64[us]")
        return np.where(self.distinct_missing, np.datetime64("NaT", "us"), self.date_parts.moments)

    @property
    def distinct_nominal_moments(self) -> Moments:
        """Timestamps for sorting only, in which a date with no known century has a stand-in."""
        if not self.cells.is_text or not (parts := self.date_parts).no_century.any():
            return self.distinct_moments
        nominal = replace(parts, no_century=np.zeros_like(parts.no_century)).moments
        return np.where(self.distinct_missing, np.datetime64("NaT", "us"), nominal)

    def text_at(self, positions: Ints) -> Array:
        return self.cells.text_at(positions)

    def rows_with(self, distinct: Mask) -> Ints:
        """Return the positions of the rows that hold one of the marked distinct values."""
        progress.report()
        return np.flatnonzero(distinct[self.codes]) if distinct.any() else np.empty(0, np.int64)

    def with_cells(self, cells: Cells) -> Column:
        return self if cells is self.cells else replace(self, cells=cells)

    def with_meaning(self, **changes: Any) -> Column:
        meaning = self.meaning.changed(**changes)
        return self if meaning == self.meaning else replace(self, meaning=meaning)

    def with_fills_at(self, positions: Ints) -> Column:
        """Note that a step has filled these rows."""
        is_fill = 2 * np.bincount(self.codes[positions], minlength=len(self.counts)) > self.counts
        fills = self.distinct_tidy.filter(is_fill).to_pylist() if is_fill.any() else []
        return replace(self, fills=(*self.fills, *fills)) if fills else self

    def renamed(self, name: str) -> Column:
        return replace(self, name=name)

    def rewritten(self, distinct: Array, positions: Ints | None = None) -> Column:
        """Give each distinct value new text (null keeps it), in all rows or in some."""
        new = pc.coalesce(distinct, self.distinct) if distinct.null_count else distinct
        differs = np.asarray(pc.not_equal(new, self.distinct))
        if not differs.any():
            return self
        if positions is None and self.cells.is_text:
            if self.cells.values.null_count:
                new = pc.if_else(differs, new, self.cells.values)
            return self.with_cells(self.cells.mapped(new))
        if positions is None:
            positions = self.rows_with(differs)
        positions = positions[differs[self.codes[positions]]]
        return self.with_cells(self.cells.replaced(positions, new.take(self.codes[positions])))

    def _marked(self, marks: tuple[str, ...]) -> Mask:
        lengths = np.asarray(pc.binary_length(self.distinct_tidy))
        marked = lengths <= max(len(mark.encode()) for mark in marks)
        marked[marked] = among(self.distinct_tidy.filter(marked), marks)
        return marked

    def _read_numbers(self) -> Floats:
        kind = self.cells.type
        if pa.types.is_floating(kind) or pa.types.is_integer(kind):
            numbers = to_floats(self.cells.values)
            if not self.meaning.missing:
                return numbers
        else:
            parts = self.number_parts
            numbers = np.where(parts.in_unit(self.meaning.unit), parts.values, np.nan)
        return np.where(self.distinct_missing, np.nan, numbers)


def is_encoded(column: Column) -> bool:
    """Whether a step made the column for a model, as a flag or a component. No one typed its
    values, so they hold no errors of their own."""
    meaning = column.meaning
    return bool(column.made_from) and (meaning.rescaled or meaning.attribute == "asymmetric_binary")


def lineage(columns: Iterable[Column]) -> frozenset[str]:
    """Return the `made_from` of a column that is derived from these columns."""
    return frozenset(id for column in columns for id in (column.id, *column.made_from))
