"""Steps that derive columns from dates, and dates from their parts."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from workbench.compute.cache import cached_per_table
from workbench.compute.periods import WEEKDAYS, local_moments, unless_dates, unread_dates
from workbench.declarations import ChoiceLabels, ColumnName, Input, OnlyWhen
from workbench.engine.deriving_step import DerivingStep, NewName, per_value
from workbench.errors import WorkbenchError
from workbench.table.arrays import Array, Floats, Moments, joined, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.table.dates import (
    MONTHS,
    NOMINAL_YEARS,
    ParsedDates,
    calendar_days,
    month_numbers,
    parse_dates,
)
from workbench.table.formulas.functions import FUNCTIONS
from workbench.table.keys import time_zone
from workbench.table.meaning import Meaning
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

Part = Literal[
    "year", "quarter", "month", "month_name", "week", "iso_year", "day", "weekday",
    "is_weekend", "day_of_year", "date", "hour", "minute",
]  # fmt: skip
_PART_NAMES = {
    "week": "Week (ISO), with its year",
    "iso_year": "The year of the ISO week",
    "day": "Day of the month",
    "weekday": "Day of the week",
    "is_weekend": "Saturday or Sunday?",
    "day_of_year": "Day of the year",
    "date": "The date without its time",
}
_SAME_IN_ANY_CENTURY = {"quarter", "month", "month_name", "day", "hour", "minute"}
_LEVELS = {"month_name": MONTHS, "weekday": WEEKDAYS}
_PART_WORDS = {
    "year": {"year", "yr", "yyyy", "yy", "y"},
    "month": {"month", "mo", "mon", "mm", "m"},
    "day": {"day", "dy", "dd", "d"},
    "birth": {"birth", "born", "dob", "birthday", "birthdate"},
    "time": {"time", "clock", "hour"},
}

OptionalColumn = Annotated[str | None, Input("column")]


class _FromDates(DerivingStep):
    @classmethod
    def refusal(cls, column: Column) -> str | None:
        return unless_dates(column)


class DateParts(_FromDates):
    """Make columns for the year, the month, the day of the week or other parts of a date. A week
    comes with its ISO year: 30 December 2024 is in week 1 of 2025."""

    id = "date_parts"
    title = "Parts of a date"
    icon = "calendar-range"
    menu = ("Clean", "New columns")
    search_terms = ("YEAR", "MONTH", "WEEKDAY")

    column: ColumnName = Field(title="Column", description="A column of dates.")
    parts: Annotated[tuple[Part, ...], ChoiceLabels(_PART_NAMES)] = Field(
        ("year", "month"), title="Parts", description="Each becomes a column.", min_length=1
    )

    def derived(self, table: Table) -> dict[str, Cells]:
        column = table[self.column]
        if _SAME_IN_ANY_CENTURY.issuperset(self.parts) and column.date_parts.no_century.any():
            column = column.with_meaning(years=NOMINAL_YEARS)
        moments = pa.array(local_moments(column), from_pandas=True)
        timed = pc.if_else(pc.equal(column.date_parts.clock, ""), None, moments)
        return {
            name: per_value(column, _part(timed if part in ("hour", "minute") else moments, part))
            for name, part in self._names(table).items()
        }

    def meaning_of(self, name: str, cells: Cells, table: Table) -> Meaning:
        part = self._names(table)[name]
        if part in _LEVELS:
            return Meaning(attribute="ordinal", levels=_LEVELS[part])
        if part == "is_weekend":
            return Meaning(attribute="symmetric_binary")
        return Meaning(type="date" if part == "date" else "number", attribute="interval")

    def notes(self, table: Table) -> list[str]:
        return unread_dates(table[self.column])

    def describe(self) -> str:
        parts = listed(part.replace("_", " ") for part in self.parts)
        return f"Took the {parts} from {self.column}"

    def _names(self, table: Table) -> dict[str, Part]:
        parts = list(self.parts)
        if "week" in parts and "iso_year" not in parts:
            parts.insert(parts.index("week"), "iso_year")
        return {table.free_name(f"{self.column}_{part}"): part for part in parts}


class Age(_FromDates):
    """Count the whole years from a date of birth to another date."""

    id = "age"
    title = "Age from a birth date"
    icon = "cake-variant-outline"
    menu = ("Clean", "New columns")
    search_terms = ("DATEDIF",)

    column: ColumnName = Field(title="Date of birth", description="A column of dates.")
    at: Annotated[OptionalColumn, ChoiceLabels({None: "One fixed day"})] = Field(
        None, title="Age at", description="Another column of dates, or one day for all rows."
    )
    day: Annotated[date, OnlyWhen("at", (None,))] = Field(
        default_factory=date.today,
        title="Day",
        description="Today, or a day such as 2031-07-04. It is recorded, so the ages never change.",
    )
    name: NewName = None

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        dates = table.with_columns(c for c in table.columns if not unless_dates(c))
        found = _named_like(dates, ("birth",))
        return {"column": found["birth"]} if found else {}

    def derived(self, table: Table) -> dict[str, Cells]:
        start, end = self._days(table)
        years = FUNCTIONS["years_between"].run(
            *(pa.array(d, from_pandas=True) for d in (start, end))
        )
        return {self.name or table.free_name("age"): Cells.of(pc.if_else(start > end, None, years))}

    def meaning_of(self, name: str, cells: Cells, table: Table) -> Meaning:
        return Meaning(type="number", attribute="ratio")

    def notes(self, table: Table) -> list[str]:
        start, end = self._days(table)
        notes = [note for name in self.reads() for note in unread_dates(table[name])]
        if unborn := int((start > end).sum()):
            notes.append(f"{counted(unborn, 'row')} left empty, as the birth comes later.")
        return notes

    def describe(self) -> str:
        return f"Worked out the age from {self.column} at {self.at or self.day}"

    def _days(self, table: Table) -> tuple[Moments, Moments]:
        start = _days(table[self.column])
        fixed = np.full(len(table), self.day, "datetime64[D]")
        return start, _days(table[self.at]) if self.at else fixed


class DateFromParts(DerivingStep):
    """Make a date from columns for its year, month and day. An impossible date is left empty."""

    id = "date_from_parts"
    title = "Date from its parts"
    icon = "calendar-plus"
    menu = ("Clean", "New columns")

    year: ColumnName = Field(title="Year", description="With four digits.")
    month: ColumnName = Field(title="Month", description="Numbers, or names in English.")
    day: Annotated[OptionalColumn, ChoiceLabels({None: "The first of the month"})] = Field(
        None, title="Day", description="The day of the month."
    )
    name: NewName = None

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        return _named_like(table, ("year", "month", "day"))

    def derived(self, table: Table) -> dict[str, Cells]:
        days = pa.array(self._dates(table), from_pandas=True)
        return {self.name or table.free_name("date"): Cells.of(days)}

    def meaning_of(self, name: str, cells: Cells, table: Table) -> Meaning:
        return Meaning(type="date", attribute="interval")

    def notes(self, table: Table) -> list[str]:
        return _not_dates(table, self.reads(), self._dates(table))

    def describe(self) -> str:
        return f"Made {self.name or 'a date'} from {listed(self.reads())}"

    def _dates(self, table: Table) -> Moments:
        year, month = _whole(table[self.year].numbers, 1000, 9999), _months(table[self.month])
        day = _whole(table[self.day].numbers, 1, 31) if self.day else np.ones(len(table))
        # An unknown part becomes 0, which no date has.
        return calendar_days(*(np.nan_to_num(part).astype(np.int64) for part in (year, month, day)))


class DateWithTime(DerivingStep):
    """Make one column from a column of dates and a column of times of day."""

    id = "date_with_time"
    title = "Date and time together"
    icon = "calendar-clock"
    menu = ("Clean", "New columns")

    date: ColumnName = Field(title="Date", description="A column of dates.")
    time: ColumnName = Field(title="Time", description="Such as 21:30, 21.30.00 or 9:30 pm.")
    name: NewName = None

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        dates = [{"date": c.name} for c in table.columns if c.meaning.type == "date"]
        return next(iter(dates), {}) | _named_like(table, ("time",))

    def derived(self, table: Table) -> dict[str, Cells]:
        moments, clocks = pa.array(self._moments(table), from_pandas=True), self._clocks(table)
        if (zoned := clocks.zoned & clocks.is_date).any():
            if (clocks.is_date & ~zoned).any():
                raise WorkbenchError(f"Only some times in {quoted(self.time)} have an offset.")
            moments = moments.cast(pa.timestamp("us", time_zone(clocks.utc_offset[zoned])))
        return {self.name or table.free_name("date_time"): Cells.of(moments)}

    def meaning_of(self, name: str, cells: Cells, table: Table) -> Meaning:
        return Meaning(type="date", attribute="interval")

    def notes(self, table: Table) -> list[str]:
        return _not_dates(table, self.reads(), self._moments(table))

    def describe(self) -> str:
        return f"Made {self.name or 'one column'} from {self.date} and {self.time}"

    def _moments(self, table: Table) -> Moments:
        since_midnight = self._clocks(table).moments - np.datetime64(0, "us")
        return np.asarray(_days(table[self.date]) + since_midnight[table[self.time].codes])

    @cached_per_table
    def _clocks(self, table: Table) -> ParsedDates:
        """Parse each distinct time of day, as a time on the first day of 1970."""
        clock = table[self.time].distinct_tidy
        for loose, strict in (
            (r"^(\d\d?)\.(\d\d)\.(\d\d)$", r"\1:\2:\3"),
            (r"(?i)^(\d\d?) ?([ap]\.?m\.?)$", r"\1:00 \2"),
        ):
            clock = pc.replace_substring_regex(clock, loose, strict)
        timed = pc.if_else(pc.match_substring(clock, ":"), joined("1970-01-01 ", clock), "")
        return parse_dates(timed, None)


def _days(column: Column) -> Moments:
    return local_moments(column).astype("datetime64[D]")[column.codes]


def _part(moments: Array, part: Part) -> Array:
    match part:
        case "month_name":
            return texts(MONTHS).take(pc.subtract(pc.month(moments), 1))
        case "weekday":
            return texts(WEEKDAYS).take(pc.day_of_week(moments))
        case "is_weekend":
            return pc.greater(pc.day_of_week(moments), 4)
        case "date":
            return moments.cast(pa.date32())
    return pc.call_function("iso_week" if part == "week" else part, [moments])


def _whole(numbers: Floats, low: int, high: int) -> Floats:
    return np.where(
        (numbers >= low) & (numbers <= high) & (numbers == np.floor(numbers)), numbers, np.nan
    )


def _months(column: Column) -> Floats:
    named = month_numbers(column.distinct_tidy)
    return np.where(np.isnan(named), _whole(column.distinct_numbers, 1, 12), named)[column.codes]


def _named_like(table: Table, parts: tuple[str, ...]) -> dict[str, Any]:
    named = ((name, set(name_words(name))) for name in reversed(table.names))
    return {part: name for name, words in named for part in parts if _PART_WORDS[part] & words}


def _not_dates(table: Table, names: tuple[str, ...], result: Moments) -> list[str]:
    columns = [table[name] for name in names]
    failed = np.isnat(result) & ~np.logical_or.reduce([column.missing for column in columns])
    if not failed.any():
        return []
    first = np.flatnonzero(failed)[:1]
    example = quoted(" ".join(column.text_at(first)[0].as_py() for column in columns))
    return [f"{counted(int(failed.sum()), 'row')} with no such date, such as {example}."]
