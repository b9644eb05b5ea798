"""Rules that judge each cell of one column by itself."""

from abc import abstractmethod
from typing import Annotated, Any, Literal, Self

import numpy as np
import pyarrow.compute as pc
from pydantic import Field, field_validator, model_validator

from workbench.declarations import ChoiceLabels, ColumnName
from workbench.engine.rule import Rule, Violations
from workbench.table.arrays import NO_TEXT, Mask, texts, to_mask
from workbench.table.column import Column
from workbench.table.dates import ParsedDates, parse_dates
from workbench.table.keys import comparable_moments, index_among
from workbench.table.numbers import parse_numbers
from workbench.table.search import fits_whole
from workbench.table.table import Table
from workbench.table.text import tidied
from workbench.wording import listed, quoted

_TYPES = {"number": "A number", "whole_number": "A whole number", "date": "A date"}


class ColumnRule(Rule):
    column: ColumnName = Field(title="Column", description="The column to judge.")

    @abstractmethod
    def broken_values(self, column: Column) -> Mask:
        """Mark the column's distinct values that break the rule."""

    def reads(self) -> tuple[str, ...]:
        return (self.column,)

    def violations(self, table: Table) -> Violations:
        column = table[self.column]
        return Violations(np.flatnonzero(self.broken_values(column)[column.codes]))


class RequiredRule(ColumnRule):
    """Every row must have a value."""

    id = "required"
    title = "Required"
    kind = "gap"

    def broken_values(self, column: Column) -> Mask:
        return column.distinct_missing

    def describe(self) -> str:
        return f"{self.column} has a value"


class TypeRule(ColumnRule):
    """Values must be numbers, whole numbers or dates."""

    id = "type"
    title = "Type"
    kind = "type"

    type: Annotated[Literal["number", "whole_number", "date"], ChoiceLabels(_TYPES)] = Field(
        title="Must be", description="Written in the column's own way, with its unit or without."
    )

    def broken_values(self, column: Column) -> Mask:
        if self.type == "date":
            fits = column.date_parts.is_date | column.date_parts.ambiguous
        else:
            numbers = column.distinct_numbers
            fits = np.isfinite(numbers)
            if self.type == "whole_number":
                fits &= numbers == np.rint(numbers)
        return ~fits & ~column.distinct_missing

    def describe(self) -> str:
        return f"{self.column} is {_TYPES[self.type].lower()}"


class RangeRule(ColumnRule):
    """Values must be numbers or dates within limits. Text breaks the rule."""

    id = "range"
    title = "Range"
    kind = "range"

    column: ColumnName = Field(title="Column", description="A column of numbers or dates.")
    min: str | None = Field(None, title="At least", description="A number, or a date: 2031-07-04.")
    max: str | None = Field(None, title="At most", description="A number, or a date: 2031-07-04.")

    @model_validator(mode="after")
    def _has_limits(self) -> Self:
        limits = [_limit(text) for text in (self.min, self.max) if text is not None]
        if not limits:
            raise ValueError("Give a lower limit, an upper limit or both.")
        ends: list[Any] = [
            limit.moments[0] if isinstance(limit, ParsedDates) else limit for limit in limits
        ]
        if isinstance(last := limits[-1], ParsedDates) and not last.clock[0].as_py():
            ends[-1] += np.timedelta64(86_400 * 10**6 - 1, "us")
        if len({type(limit) for limit in limits}) > 1 or ends[0] > ends[-1]:
            raise ValueError("The lower limit must come before the upper one.")
        return self

    def broken_values(self, column: Column) -> Mask:
        fits = self._fits(column)
        if column.meaning.type == "date" and column.date_parts.ambiguous.any():
            day_first, month_first = (column.with_meaning(date_order=o) for o in ("dmy", "mdy"))
            fits |= self._fits(day_first) & self._fits(month_first)
        return ~fits & ~column.distinct_missing

    def _fits(self, column: Column) -> Mask:
        fits = np.ones(len(column.counts), bool)
        for text, is_within in ((self.min, np.greater_equal), (self.max, np.less_equal)):
            if text is not None:
                fits &= is_within(*_on_one_scale(column, text))
        return fits

    def violations(self, table: Table) -> Violations:
        column, rows = table[self.column], super().violations(table).positions
        values, _ = _on_one_scale(column, self.min or self.max or "")
        if not (unread := np.isnan(values)[column.codes[rows]]).any():
            return Violations(rows)
        unit = column.meaning.unit and f" in {column.meaning.unit}"
        wanted = "a clear date" if values.dtype.kind == "M" else f"a number{unit}"
        return Violations(rows, pc.if_else(unread, f"it is not {wanted}", NO_TEXT))

    def describe(self) -> str:
        if self.min is not None and self.max is not None:
            return f"{self.column} is from {self.min} to {self.max}"
        limit = f"at least {self.min}" if self.max is None else f"at most {self.max}"
        return f"{self.column} is {limit}"


class AllowedRule(ColumnRule):
    """Values must come from a list."""

    id = "allowed"
    title = "Allowed values"
    kind = "range"

    values: tuple[str, ...] = Field(
        title="Allowed", description="Letter case counts; stray spaces do not.", min_length=1
    )

    def broken_values(self, column: Column) -> Mask:
        allowed = tidied(texts(self.values))
        fits = to_mask(index_among(column.distinct_tidy, allowed).is_valid())
        if column.meaning.is_quantity:
            fits |= np.isin(column.distinct_numbers, parse_numbers(allowed, ".").values)
        return ~fits & ~column.distinct_missing

    def describe(self) -> str:
        return f"{self.column} is {listed(self.values, 6, 'or')}"


class PatternRule(ColumnRule):
    """The whole of each value must fit a regular expression."""

    id = "pattern"
    title = "Pattern"
    kind = "format"

    pattern: str = Field(title="Must fit", description=r"Such as: [A-Z]{2}\d{4}", min_length=1)

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        fits_whole(texts([]), pattern)
        return pattern

    def broken_values(self, column: Column) -> Mask:
        return ~to_mask(fits_whole(column.distinct_tidy, self.pattern)) & ~column.distinct_missing

    def describe(self) -> str:
        return f"{self.column} fits {self.pattern}"


def _on_one_scale(column: Column, text: str) -> tuple[Any, Any]:
    """Return the distinct values and a limit on one scale. Unparsable values fit no limit."""
    if not isinstance(limit := _limit(text), ParsedDates):
        return column.distinct_numbers, limit
    column.require_century()
    return comparable_moments(column, limit)


def _limit(text: str) -> float | ParsedDates:
    if not np.isnan(number := parse_numbers(texts([text]), ".").values[0]) and "," not in text:
        return float(number)
    if (date := parse_dates(texts([text]), None)).is_date[0]:
        return date
    raise ValueError(f"{quoted(text)} is neither a number like 1250.5 nor a date like 2031-07-04.")
