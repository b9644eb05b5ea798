"""The checks for values out of a valid range, such as an age of 250 or a far-off date."""

from collections.abc import Iterator

import numpy as np

from workbench.cleaning.flagging import Problem, emptying, rows_holding, value_check
from workbench.cleaning.missing.sentinel_checks import SENTINEL_DAYS
from workbench.cleaning.missing.sentinels import real_numbers, sentinel_values
from workbench.cleaning.outliers.univariate import unbroken_range
from workbench.cleaning.semantic.known_ranges import KnownRange, known_range, may_be_negative
from workbench.compute.distribution import Distribution
from workbench.engine.finding import Confidence
from workbench.engine.step import unless_quantity
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.wording import figure

# If more of a column than this breaks a known range, the column means something else.
MAX_MISFITS = 0.1
MIN_VALUES = 4


@value_check("range")
def known_ranges(column: Column) -> Iterator[Problem]:
    """Find the values outside a known range, and negatives where nearly none are."""
    if unless_quantity(column) or column.meaning.rescaled:
        return
    if (numbers := real_numbers(column)).size < MIN_VALUES:
        return
    known = _years(column, numbers) or known_range(column.name)
    if known is None and column.meaning.unit == "%":
        known = known_range(f"{column.name} percent")
    confidence: Confidence = "likely"
    if known is None or _misfits(numbers, known) > max(1, MAX_MISFITS * numbers.size):
        known = KnownRange(0, np.inf, "This is negative")
        negatives = _misfits(numbers, known)
        if not 0 < negatives <= max(numbers.size >= 20, 0.02 * numbers.size):
            return
        # A tail that merely crosses zero is a cold day or a small loss.
        positive = numbers.values[numbers.values >= 0]
        nearest = -numbers.values[numbers.values < 0][-1]
        crosses = positive[0] < 0.1 * numbers.median or nearest < positive[0]
        if crosses and (may_be_negative(column.name) or not _stops_at_zero(numbers, negatives)):
            return
    elif numbers.minimum >= known.low and _continues_past(numbers, known.high):
        confidence = "possible"
    if not (misfits := _misfits(numbers, known)):
        return
    values = column.distinct_numbers
    outside = ((values < known.low) | (values > known.high)) & ~np.isin(
        values, sentinel_values(column)
    )
    fitting = numbers.values[(numbers.values >= known.low) & (numbers.values <= known.high)]
    reason = (
        f"{known.fact}; the other {numbers.size - misfits:,} values run "
        f"from {figure(fitting[0])} to {figure(fitting[-1])}."
    )
    title = "Negative values" if (values[outside] < 0).all() else "Impossible values"
    offer = emptying(column, column.distinct.filter(outside))
    yield Problem("range", confidence, title, reason, outside, offer=offer)


def _stops_at_zero(numbers: Distribution, negatives: int) -> bool:
    """Whether the values pile up at zero with next to nothing below it, as counts do."""
    zeros = numbers.counts[numbers.values == 0].sum()
    return bool(zeros >= max(10 * negatives, 0.05 * numbers.size) and negatives <= 3)


def _continues_past(numbers: Distribution, limit: float) -> bool:
    """Whether the values pass the limit without a break, as the ages of houses pass 122."""
    near = numbers.values[(numbers.values > 0.9 * limit) & (numbers.values < 1.1 * limit)]
    return bool(limit < 1000 and (near <= limit).any() and (near > limit).sum() >= 3)


def _misfits(numbers: Distribution, known: KnownRange) -> int:
    return int(numbers.counts[(numbers.values < known.low) | (numbers.values > known.high)].sum())


def _years(column: Column, numbers: Distribution) -> KnownRange | None:
    low, high = numbers.at_share(0.1), numbers.at_share(0.9)
    named = {"year", "yr", "founded", "born", "built"}.intersection(name_words(column.name))
    if not named or low < 1500 or high > 2060:
        return None
    reach = max(60, 8 * (high - low))
    return KnownRange(low - reach, max(2100, high + 60), "This is no plausible year")


@value_check("range")
def far_dates(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "date":
        return
    days = column.distinct_moments.astype("datetime64[D]")
    real = ~np.isnat(days) & ~np.isin(days.view(np.int64), SENTINEL_DAYS.view(np.int64))
    if rows_holding(column, real) < 2 * MIN_VALUES:
        return
    numbers = np.where(real, days.view(np.int64), np.nan)
    first = np.nanmin(numbers)
    counts = np.bincount((numbers[real] - first).astype(int), column.counts[real]).astype(int)
    spread = Distribution.of_counts(first + np.arange(len(counts)), counts)
    low, high = spread.at_share(0.1), spread.at_share(0.9)
    # Dates that thin out gradually are history, but those beyond a long empty span are errors.
    silence = max(15 * 365, 3 * (high - low))
    usual = unbroken_range(spread, np.diff(spread.values) > silence)
    start, end = usual.low, usual.high
    span = " to ".join(str(np.datetime64(int(day), "D")) for day in (start, end))
    reason = f"The other dates run from {span}, and this is over {silence // 365:.0f} years off."
    far = (numbers < start) | (numbers > end)
    yield Problem("range", "likely", "Implausible dates", reason, far)
