"""Dates as the calendar has them, and the weeks, months and years that they fall in."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.compute.cache import cached_per_column
from workbench.compute.column_kinds import sample_of
from workbench.compute.excerpts import values_noted
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array, Floats, Moments, joined, same, texts, to_floats
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.dates import MONTHS
from workbench.table.keys import clock_moments, written_offset, zoned_values
from workbench.wording import quoted

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

Period = Literal["hour", "day", "week", "month", "quarter", "year"]
_PERIOD = (
    r"^(?P<year>(?:1[6-9]|2[01])\d\d)(?:[ ./m-](?P<month>0?[1-9]|1[0-2])|[ ./-]?q(?P<quarter>[1-4])"
    r"|[ ./-]?w(?P<week>[0-5]?\d)|[ ./-](?P<name>[a-z]{3})[a-z]*)$"
)


def unless_dates(column: Column) -> str | None:
    return None if column.meaning.type == "date" else "it does not hold dates"


def holds_dates(column: Column) -> bool:
    """Whether it holds dates, or periods such as months."""
    return column.meaning.type == "date" or period_days(column) is not None


def local_moments(column: Column) -> Moments:
    """Return each distinct value's day and time as written, whatever its time zone."""
    parts = column.date_parts
    if parts.ambiguous.any():
        example = quoted(column.distinct[int(parts.ambiguous.argmax())].as_py())
        raise WorkbenchError(
            f"{example} in {column.name} could be day first or month first. "
            "Standardise its dates first."
        )
    if unless_dates(column) and not (parts.is_date.any() or column.distinct_missing.all()):
        raise WorkbenchError(f"{quoted(column.name)} does not hold dates.")
    column.require_century()
    return clock_moments(column)


def period_starts(column: Column, period: Period) -> Array:
    """Truncate each distinct value to its period, giving null where it is not a date. Days are
    those of each value's own time zone, and weeks start on Monday."""
    starts = pc.floor_temporal(pa.array(local_moments(column), from_pandas=True), unit=period)
    if period != "hour":
        return starts.cast(pa.date32())
    return _hours_with_offsets(column, starts) if zoned_values(column).any() else starts


def _hours_with_offsets(column: Column, starts: Array) -> Array:
    """Write hours with their UTC offsets, since an hour comes twice when clocks go back."""
    zoned = zoned_values(column)
    minutes = np.where(zoned, column.date_parts.utc_offset // 60_000_000, 0)
    if np.ptp(minutes[zoned] % 60):
        # Hours in these time zones overlap in part, so hours of UTC are used for all.
        instants = pa.array(column.distinct_moments, from_pandas=True)
        starts, minutes = pc.floor_temporal(instants, unit="hour"), minutes * 0
    offsets, codes = np.unique(minutes, return_inverse=True)
    written = texts([written_offset(offset) for offset in offsets.tolist()]).take(codes)
    hours = Cells.of(starts)
    text = joined(hours.text.take(hours.codes), pc.if_else(zoned, written, ""))
    return pc.if_else(starts.is_valid(), text, NO_TEXT)


def unread_dates(column: Column) -> list[str]:
    """Write a sentence on the values that are neither dates nor gaps, if there are any."""
    unread = ~column.date_parts.is_date & ~column.distinct_missing
    return values_noted(column, unread, f"in {column.name} cannot be read as a date")


@cached_per_column
def period_days(column: Column) -> Floats | None:
    """Read text such as 2031-04, Apr 2031, 2031 Q2 or 2031-W15 as the day since 1970 on which each
    distinct period starts, or NaN. Return None if the column does not hold periods."""
    if column.meaning.type != "text" or not len(sample := sample_of(column)):
        return None
    if np.isnan(_period_days(sample)).mean() > 0.1:
        return None
    return _period_days(column.distinct_tidy)


def _period_days(text: Array) -> Floats:
    year_first = pc.replace_substring_regex(text, r"^(\w+)[ ./-](\d{4})$", r"\2-\1")
    parts = pc.extract_regex(pc.utf8_lower(year_first), _PERIOD)
    year, month, quarter, week = (
        to_floats(pc.if_else(same(part, ""), NO_TEXT, part).cast(pa.int64()))
        for part in parts.flatten()[:4]
    )
    named = to_floats(pc.index_in(parts.flatten()[4], texts([m[:3].lower() for m in MONTHS])))
    within = np.fmax.reduce([month - 1, 3 * (quarter - 1), named, 0 * week])
    months = 12 * (year - 1970) + within
    starts = np.nan_to_num(months).astype(np.int64).astype("datetime64[M]").astype("datetime64[D]")
    days = starts.astype(np.int64) + 7 * np.nan_to_num(week - 1)
    return np.where(np.isnan(months), np.nan, days)
