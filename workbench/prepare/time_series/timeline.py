"""Rows in order of series and time, and the stretch of earlier rows that each one looks back on."""

from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from workbench.compute.grouping import sorted_by
from workbench.compute.periods import period_days
from workbench.errors import WorkbenchError
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.wording import quoted

Unit = Literal["rows", "seconds", "minutes", "hours", "days", "weeks", "months", "years"]
Statistic = Literal["mean", "median", "sum", "min", "max", "deviation", "count"]
_NUMPY_UNITS = {"rows": "us", "seconds": "s", "minutes": "m", "hours": "h", "days": "D"}
_NUMPY_UNITS |= {"weeks": "W", "months": "M", "years": "Y"}
# numpy's weeks start on a Thursday.
_MONDAY_TO_THURSDAY = np.timedelta64(3, "D")


def periods_of(time: Column, unit: Unit) -> Floats:
    """Number each row's calendar day, month or other period. It is NaN if the time is unknown."""
    days = period_days(time)
    if time.meaning.type == "date" or days is not None:
        time.require_century()
        moments = time.distinct_moments if days is None else days.astype("datetime64[D]")
        moments = moments + _MONDAY_TO_THURSDAY * (unit == "weeks")
        whole = moments.astype(f"datetime64[{_NUMPY_UNITS[unit]}]").astype(np.int64)
        periods = np.where(np.isnat(moments), np.nan, whole)
    else:
        numbers = np.where(np.isfinite(time.distinct_numbers), time.distinct_numbers, np.nan)
        periods = numbers if unit == "rows" else np.floor(numbers)
    is_ambiguous = time.meaning.type == "date" and time.date_parts.ambiguous.any()
    is_unread = (time.meaning.type == "text" and days is None) or (
        is_ambiguous and np.isnan(periods).all()
    )
    if is_unread and not time.distinct_missing.all():
        raise WorkbenchError(
            f"{quoted(time.name)} does not give times. It needs numbers, or standardised dates."
        )
    return periods[time.codes]


class Windows(NamedTuple):
    """For each row of a timeline, the places from `starts` up to but not including `stops`."""

    starts: Ints
    stops: Ints

    def count_of(self, marked: Mask) -> Ints:
        so_far = np.append([0], np.cumsum(marked))
        return np.asarray(so_far[self.stops] - so_far[self.starts])

    def summary(self, values: Floats, statistic: Statistic) -> Floats:
        """Summarise the known values in each window. With none, only the count is not NaN."""
        import pandas as pd

        if statistic == "count":
            return self.count_of(~np.isnan(values)).astype(float)
        if statistic != "deviation" and (self.stops - self.starts <= 1).all():
            return np.where(self.stops > self.starts, values[self.starts], np.nan)
        bounds = self.starts, self.stops

        class Given(pd.api.indexers.BaseIndexer):
            def get_window_bounds(
                self,
                num_values: int = 0,
                min_periods: int | None = None,
                center: bool | None = None,
                closed: str | None = None,
                step: int | None = None,
            ) -> Any:
                return bounds

        rolling = pd.Series(values).rolling(Given(), min_periods=1)
        found = rolling.std(ddof=0) if statistic == "deviation" else rolling.agg(statistic)
        return np.array(found, float)


class Timeline:
    """The rows at `positions` are in order. Those of one series and period make one slot."""

    def __init__(self, series: Ints, periods: Floats, unit: Unit, rows: Mask) -> None:
        """Of the marked `rows`, those with no period, or with a series of -1, are left out."""
        known = np.flatnonzero(rows & (series >= 0) & ~np.isnan(periods))
        self._periods, ranks = np.unique(periods[known], return_inverse=True)
        order = sorted_by(series[known], ranks)
        self.positions, self._unit = known[order], unit
        keys = series[self.positions] * len(self._periods) + ranks[order]
        is_first = np.diff(keys, prepend=-1) > 0
        self._slot_of_row = np.cumsum(is_first) - 1
        self._first_rows = np.flatnonzero(is_first)
        self._keys, self._ranks = keys[is_first], ranks[order][is_first]

    def windows(self, length: int, back: int) -> Windows:
        """Give each row the `length` periods of which the latest is `back` before its own."""
        return Windows(self._first_since(back + length - 1), self._first_since(back - 1))

    def latest(self, length: int) -> Ints:
        """Return the positions of the rows in the last `length` periods of each series."""
        lasts = self._first_rows[np.searchsorted(self._keys, self._bases + len(self._periods)) - 1]
        firsts = self._first_since(length - 1)[lasts][self._slot_of_row]
        return np.compress(np.arange(len(firsts)) >= firsts, self.positions)

    @property
    def most_tied(self) -> int:
        """The largest number of rows that share a series and a period."""
        return int(np.bincount(self._slot_of_row).max(initial=0))

    @property
    def has_holes(self) -> bool:
        """Whether some stretch between two times is well over the usual length."""
        stretches = np.diff(self._periods[self._ranks])[np.diff(self._bases) == 0]
        return bool(len(stretches) and stretches.max() > 1.5 * np.median(stretches))

    @cached_property
    def _bases(self) -> Ints:
        """For each slot, the lowest key that its series could have."""
        return self._keys - self._ranks

    @cached_property
    def _openers(self) -> Ints:
        """For each slot, the first slot of its series."""
        opens = np.diff(self._bases, prepend=-1) > 0
        return np.flatnonzero(opens).take(np.cumsum(opens) - 1)

    def _first_since(self, back: int) -> Ints:
        """Return the place of the first row of the same series that is at most so far back."""
        if self._unit == "rows":
            slots = np.maximum(np.arange(len(self._keys)) - back, self._openers)
        else:
            ranks = np.searchsorted(self._periods, self._periods - back)[self._ranks]
            slots = np.searchsorted(self._keys, self._bases + ranks)
        return self._first_rows.take(slots).take(self._slot_of_row)
