"""Dates as the calendar has them, and the weeks, months and years that they fall in."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.analysis.noting import values_noted
from workbench.errors import WorkbenchError
from workbench.table.arrays import Array, Moments
from workbench.table.column import Column
from workbench.wording import quoted

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

Period = Literal["hour", "day", "week", "month", "quarter", "year"]


def unless_dates(column: Column) -> str | None:
    return None if column.meaning.type == "date" else "it does not hold dates"


def local_moments(column: Column) -> Moments:
    """Each distinct value's day and time as written, whatever its time zone."""
    parts = column.date_parts
    if parts.ambiguous.any():
        example = quoted(column.distinct[int(parts.ambiguous.argmax())].as_py())
        raise WorkbenchError(
            f"{example} in {column.name} could be day first or month first. "
            "Standardise its dates first."
        )
    if unless_dates(column) and not (parts.is_date.any() or column.distinct_missing.all()):
        raise WorkbenchError(f"{quoted(column.name)} does not hold dates.")
    moments = parts.days + parts.time_of_day.astype("timedelta64[us]")
    return np.where(column.distinct_missing, np.datetime64("NaT", "us"), moments)


def period_starts(column: Column, period: Period) -> Array:
    """For each distinct value; null where it is no date. Weeks start on Monday."""
    starts = pc.floor_temporal(pa.array(local_moments(column), from_pandas=True), unit=period)
    return starts if period == "hour" else starts.cast(pa.date32())


def unread_dates(column: Column) -> list[str]:
    """A sentence on the values that are neither dates nor gaps, if there are any."""
    unread = ~column.date_parts.is_date & ~column.distinct_missing
    return values_noted(column, unread, f"in {column.name} cannot be read as a date")
