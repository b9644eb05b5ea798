"""The step that converts a column to numbers, dates, booleans or text."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Annotated, Literal, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from workbench import progress
from workbench.cleaning.formats.standardise_dates import DAY_ORDERS, StandardiseDates
from workbench.cleaning.formats.standardise_numbers import (
    DECIMAL_MARKS,
    Currencies,
    StandardiseNumbers,
)
from workbench.compute.cache import cached_per_table
from workbench.compute.column_kinds import NO_WORDS, YES_WORDS
from workbench.compute.excerpts import values_noted
from workbench.declarations import ChoiceLabels, OnlyWhen, Purpose
from workbench.engine.step import ColumnsStep, KnownValues
from workbench.engine.step_parameters import EarliestYear
from workbench.table.arrays import NO_TEXT, Array, Mask, among, as_text, matches, overlaid
from workbench.table.column import Column
from workbench.table.dates import parse_dates
from workbench.table.meaning import DateOrder, DecimalMark
from workbench.table.table import Table
from workbench.table.train_test import training

Target = Literal["number", "date", "true_false", "text"]
_TARGETS = {"number": "Numbers", "date": "Dates", "true_false": "True or false", "text": "Text"}
_STORED = {
    "written": "Written out, or as 20310704",
    "spreadsheet": "Spreadsheet day numbers: 48033",
    "unix": "Seconds or milliseconds since 1970: 1940889600",
    "unix_ms": "Always milliseconds since 1970",
}
# Spreadsheets count a 29 February 1900 that never was, so earlier day numbers are unreliable.
_SPREADSHEET_DAYS, _SPREADSHEET_1970 = (61, 2_958_465), 25_569
_UNIX_SECONDS = (-6e10, 2.5e11)


class Conventions(Currencies, total=False):
    # The columns whose times since 1970 are too large to be seconds.
    in_milliseconds: list[str]


class ConvertType(ColumnsStep[Conventions]):
    """Turn values into numbers, dates, true or false, or text. A cell that will not convert stays
    as it is."""

    id = "convert_type"
    title = "Convert type"
    icon = "swap-horizontal-circle-outline"
    menu = ("Clean", "Values")
    search_terms = ("to number", "to text", "to date", "cast")

    to: Annotated[Target, ChoiceLabels(_TARGETS)] = Field(
        "number", title="Convert to", description="What the values should be."
    )
    decimal: Annotated[
        DecimalMark | None,
        ChoiceLabels(DECIMAL_MARKS),
        Purpose("decimal"),
        OnlyWhen("to", ("number",)),
    ] = Field(None, title="Decimal mark", description="How to read the numbers as they are now.")
    dates: Annotated[
        Literal["written", "spreadsheet", "unix", "unix_ms"],
        ChoiceLabels(_STORED),
        OnlyWhen("to", ("date",)),
    ] = Field("written", title="The dates are now", description="They become 2031-07-04.")
    order: Annotated[
        DateOrder | None, ChoiceLabels(DAY_ORDERS), Purpose("date_order"), OnlyWhen("to", ("date",))
    ] = Field(None, title="Day order", description="How to read a date such as 04/07/2031.")
    earliest_year: Annotated[EarliestYear, OnlyWhen("to", ("date",))] = None

    @property
    def learns(self) -> bool:
        return False

    def converts(self) -> tuple[str, ...]:
        return self.columns if self.to in ("number", "date") else ()

    def fit(self, table: Table) -> Conventions:
        if self.to == "date" and self.dates == "unix":
            found = [c.name for c in self.chosen(training(table)) if _are_milliseconds(c)]
            return {"in_milliseconds": found} if found else {}
        if self.to == "date" and self.dates == "written":
            # It learns nothing, but refuses dates that cannot be written.
            self._to_dates.fit(table)
        return cast(Conventions, self._to_numbers.fit(table)) if self.to == "number" else {}

    def apply(self, table: Table, learned: Conventions) -> Table:
        if self.to == "number":
            return self._to_numbers.apply(table, learned)
        fine = tuple(learned.get("in_milliseconds", ()))
        steps = [
            self.changed(columns=tuple(name for name in self.columns if name not in fine)),
            self.changed(
                columns=tuple(name for name in self.columns if name in fine), dates="unix_ms"
            ),
        ]
        return table.replacing(*(c for step in steps for c in step._all_converted(table)))

    def known_values(self, table: Table, learned: Conventions) -> Iterator[KnownValues]:
        return self._to_numbers.known_values(table, learned)

    def notes(self, table: Table) -> list[str]:
        columns = self.chosen(self.apply(table, self.fit(table)))
        stuck = ((column, self._unconverted(column)) for column in progress.track(columns))
        said = (values_noted(c, marked, f"in {c.name} will not convert") for c, marked in stuck)
        return list(islice(chain.from_iterable(said), 5))

    def describe(self) -> str:
        origin = {
            "spreadsheet": " from spreadsheet day numbers",
            "unix": " from times since 1970",
            "unix_ms": " from milliseconds since 1970",
        }
        stored = origin.get(self.dates, "") if self.to == "date" else ""
        return f"Converted {self._subject}{stored} to {_TARGETS[self.to].lower()}"

    @property
    def _to_numbers(self) -> StandardiseNumbers:
        return StandardiseNumbers(columns=self.columns, decimal=self.decimal)

    @property
    def _to_dates(self) -> StandardiseDates:
        return StandardiseDates(
            columns=self.columns, order=self.order, earliest_year=self.earliest_year
        )

    @cached_per_table
    def _all_converted(self, table: Table) -> list[Column]:
        return [self._converted(column, table) for column in progress.track(self.chosen(table))]

    def _converted(self, column: Column, table: Table) -> Column:
        if self.to == "date":
            column = column.rewritten(self._from_digits(column))
            dates = self._to_dates.changed(columns=(column.name,))
            return dates.apply(table.with_columns([column]), {})[column.name]
        if self.to == "text":
            column = column.with_cells(column.cells.mapped(column.distinct))
            is_text = column.meaning.type == "text"
            return column if is_text else column.with_meaning(type="text", attribute="nominal")
        words = pc.utf8_lower(column.distinct_tidy)
        no = pc.if_else(among(words, NO_WORDS), "false", NO_TEXT)
        new = pc.if_else(
            column.distinct_missing, NO_TEXT, pc.if_else(among(words, YES_WORDS), "true", no)
        )
        if new.null_count == len(new):
            return column
        return column.rewritten(new).with_meaning(type="text", attribute="symmetric_binary")

    def _from_digits(self, column: Column) -> Array:
        """Write out the dates that are stored as numbers, giving null for the other values."""
        if self.dates == "written":
            compact = r"^((?:1[6-9]|2[01])\d\d)(\d\d)(\d\d)$"
            if not (fits := matches(column.distinct_tidy, compact)).any():
                return pa.nulls(len(fits), pa.string())
            dashed = pc.if_else(fits, column.distinct_tidy, NO_TEXT)
            dashed = pc.replace_substring_regex(dashed, compact, r"\1-\2-\3")
            return pc.if_else(parse_dates(dashed.fill_null(""), None).is_date, dashed, NO_TEXT)
        numbers = column.distinct_numbers / (1_000 if self.dates == "unix_ms" else 1)
        low, high = _SPREADSHEET_DAYS if self.dates == "spreadsheet" else _UNIX_SECONDS
        usable = (numbers >= low) & (numbers <= high)
        seconds = numbers[usable]
        if self.dates == "spreadsheet":
            seconds = ((seconds - _SPREADSHEET_1970) * 86_400).round()
        moments = pa.array((seconds * 1e6).round().astype("datetime64[us]"))
        written = as_text(moments)
        if self.dates == "spreadsheet":
            written = pc.replace_substring(written, " 00:00:00", "")
        return overlaid(pa.nulls(len(numbers), pa.string()), usable, written)

    def _unconverted(self, column: Column) -> Mask:
        match self.to:
            case "number":
                converted = column.number_parts.is_bare
            case "date":
                converted = ~np.isnat(column.date_parts.days)
            case "true_false":
                converted = among(column.distinct, ("true", "false"))
            case "text":
                converted = ~column.distinct_missing
        return ~converted & ~column.distinct_missing


def _are_milliseconds(column: Column) -> bool:
    """Whether most of the numbers, taken as seconds, would lie after the year 5000."""
    sizes = np.abs(column.distinct_numbers)
    return bool(2 * column.counts[sizes > 1e11].sum() > column.counts[sizes > 0].sum())
