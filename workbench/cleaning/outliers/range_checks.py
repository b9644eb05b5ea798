"""The check for dates that lie implausibly far from the rest."""

from collections.abc import Iterator

import numpy as np

from workbench.cleaning.flagging import Problem, rows_holding, value_check
from workbench.cleaning.missing.sentinel_checks import SENTINEL_DAYS
from workbench.compute.distribution import Distribution
from workbench.table.column import Column

MIN_DATES = 8


@value_check("range")
def far_dates(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "date":
        return
    days = column.distinct_moments.astype("datetime64[D]")
    real = ~np.isnat(days) & ~np.isin(days.view(np.int64), SENTINEL_DAYS.view(np.int64))
    if rows_holding(column, real) < MIN_DATES:
        return
    numbers = np.where(real, days.view(np.int64), np.nan)
    first = np.nanmin(numbers)
    counts = np.bincount((numbers[real] - first).astype(int), column.counts[real]).astype(int)
    spread = Distribution.of_counts(first + np.arange(len(counts)), counts)
    low, high = spread.at_share(0.1), spread.at_share(0.9)
    # Dates that thin out gradually are history, but those beyond a long empty span are errors.
    silence = max(15 * 365, 3 * (high - low))
    values, is_break = spread.values, np.diff(spread.values) > silence
    start = values[1:][is_break & (values[:-1] < low)].max(initial=values[0])
    end = values[:-1][is_break & (values[:-1] >= high)].min(initial=values[-1])
    span = " to ".join(str(np.datetime64(int(day), "D")) for day in (start, end))
    reason = f"The other dates run from {span}, and this is over {silence // 365:.0f} years off."
    far = (numbers < start) | (numbers > end)
    yield Problem("range", "likely", "Implausible dates", reason, far)
