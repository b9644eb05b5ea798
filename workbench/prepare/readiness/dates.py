"""The step that turns dates and times of day into a trend and cycles."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.column_kinds import holds_times
from workbench.compute.periods import WEEKDAYS, holds_dates, local_moments, period_days
from workbench.engine.computed_columns import flag_column, with_in_place_of
from workbench.prepare.readiness.features_step import FeaturesStep
from workbench.table.arrays import Floats, to_floats
from workbench.table.column import Column
from workbench.table.dates import NOMINAL_YEARS, parse_times
from workbench.table.meaning import Meaning
from workbench.table.table import Table

DatePart = Literal["days", "season", "weekday", "time_of_day"]
YEAR = 365.2425
# By cycle, its length in days, and how many pairs of a sine and a cosine describe it.
_CYCLES = {"season": (YEAR, 2), "time_of_day": (1.0, 3)}
# Day 0, 1 January 1970, was a Thursday.
_FIRST_WEEKDAY = 3


class EncodeDates(FeaturesStep[dict[str, list[DatePart]]]):
    """Replace each date by its days since 1970 and by the cycles that the rows cover: the season
    and the time of day as sines and cosines, and the weekday as columns of 1 and 0."""

    id = "encode_dates"
    title = "Turn dates into numbers"
    icon = "calendar-sync-outline"
    menu = ("Prepare", "Numbers")
    search_terms = ("cyclical encoding", "seasonality")

    @staticmethod
    def suits(column: Column) -> bool:
        kind = column.cells.type
        is_typed = pa.types.is_time(kind) or pa.types.is_duration(kind)
        return is_typed or holds_dates(column) or holds_times(column)

    def fit(self, table: Table) -> dict[str, list[DatePart]]:
        return {column.name: _parts_in(column) for column in progress.track(self.chosen(table))}

    def apply(self, table: Table, learned: dict[str, list[DatePart]]) -> Table:
        pairs = progress.track(self.as_learned(table, learned))
        return with_in_place_of(table, {c.name: list(_encoded(c, parts)) for c, parts in pairs})

    def describe(self) -> str:
        return f"Turned {self._subject('the dates')} into a trend and cycles"


def _days(column: Column) -> Floats:
    """Return each distinct value in days since 1970, by the local clock; NaN if it is no date."""
    if (days := period_days(column)) is not None:
        return days
    if pa.types.is_duration(column.cells.type):
        return np.asarray(column.cells.values.to_numpy(False) / np.timedelta64(1, "D"))
    if column.meaning.type != "date":
        times = parse_times(column.distinct_tidy)
        digits = pc.utf8_lpad(pc.utf8_slice_codeunits(times.rest, 1, 3), 1, "0")
        minutes = 60 * times.hour + to_floats(digits.cast(pa.int64()))
        return np.where(times.valid, minutes / (24 * 60), np.nan)
    column.require_century(for_order_only=True)
    if column.cells.is_text and column.date_parts.no_century.any():
        column = column.with_meaning(years=NOMINAL_YEARS)
    return (local_moments(column) - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def _parts_in(column: Column) -> list[DatePart]:
    if not holds_dates(column):
        return ["days" if pa.types.is_duration(column.cells.type) else "time_of_day"]
    days = _days(column)
    days = days[~np.isnan(days)]
    dates = np.unique(np.floor(days))
    span, steps = np.ptp(dates) if len(dates) else 0, np.diff(dates)
    # A cycle that the rows have not been through would pass for the trend.
    covered: dict[DatePart, bool] = {
        "days": True,
        "season": bool(span >= 0.95 * YEAR and steps.min() < YEAR / 2),
        "weekday": bool(span >= 14 and (steps[steps < 7]).any() and period_days(column) is None),
        "time_of_day": bool(span >= 1 and np.ptp(days % 1) > 1 / 24),
    }
    return [part for part, is_covered in covered.items() if is_covered]


def _encoded(column: Column, parts: list[DatePart]) -> Iterator[Column]:
    def amount(name: str, numbers: Floats, rescaled: bool) -> Column:
        cells = column.cells.mapped(pa.array(numbers.round(6) + 0.0, from_pandas=True))
        meaning = Meaning(type="number", attribute="interval", rescaled=rescaled)
        return Column(f"{column.name}_{name}", cells, meaning)

    days = _days(column)
    for part in parts:
        if part == "days":
            yield amount(part, days, rescaled=False)
        elif part == "weekday":
            weekdays = (np.floor(days) + _FIRST_WEEKDAY) % 7
            for number, name in enumerate(WEEKDAYS):
                yield flag_column(f"{column.name}_{name}", (weekdays == number)[column.codes])
        else:
            length, harmonics = _CYCLES[part]
            angles = 2 * np.pi * ((np.floor(days) if part == "season" else days) / length % 1)
            for n in range(1, harmonics + 1):
                for wave in (np.sin, np.cos):
                    # A gap is at the centre of the circle.
                    yield amount(
                        f"{part}_{wave.__name__}{n}", np.nan_to_num(wave(n * angles)), True
                    )
