"""Univariate outlier detection by Tukey fences, widened for large samples and long tails."""

import math
from statistics import NormalDist

import numpy as np

from workbench.cleaning.missing.sentinels import without
from workbench.compute.distribution import Distribution, Fences
from workbench.table.arrays import Mask

MIN_VALUES = 5
# More values than this outside the fences are the shape of the column.
TAIL_SHARE = 0.01
NO_FENCES = Fences(-math.inf, math.inf)


def tukey_k(size: int) -> float:
    """Return the fences' distance in IQRs: 1.5, or more where chance alone would flag a value."""
    return max(1.5, round((NormalDist().inv_cdf(1 - 0.025 / size) - 0.675) / 1.349, 1))


def outlier_fences(numbers: Distribution, reach: float) -> Fences:
    if numbers.size >= MIN_VALUES and numbers.at_share(0.25) == 0 == numbers.at_share(0.02):
        numbers = without(numbers, [0])
    if numbers.size < MIN_VALUES:
        return NO_FENCES
    lower, upper = numbers.quartiles()
    if not 0 < upper - lower < math.inf:
        return NO_FENCES
    fences = numbers.fences("iqr", reach)
    if numbers.size < 30:
        return fences
    first, middle, last = (numbers.at_share(share) for share in (0.1, 0.5, 0.9))
    low, high = min(fences.low, first - reach * (middle - first)), fences.high
    if last - middle > 1.4 * (middle - first):
        # A long tail is judged by ratios.
        ratio = min(upper / lower if lower > 0 else 10, 1e6)
        high = max(high, upper * ratio**reach, last + reach * (last - middle))
    fences = _beyond_the_tails(numbers, Fences(low, high), upper - lower)
    # A rent of 5 is within any fence that a long tail of rents sets, but far off by ratio.
    least = (
        bulk_of(numbers).low
        if numbers.minimum > 0 and numbers.at_share(0.9) < 20 * first
        else -math.inf
    )
    few = numbers.counts[numbers.values < least].sum() <= max(2, TAIL_SHARE * numbers.size)
    return Fences(max(fences.low, least) if few else fences.low, fences.high)


def _beyond_the_tails(numbers: Distribution, fences: Fences, step: float) -> Fences:
    """Move each fence out along values that follow closely on one another."""

    def end(fence: float, sign: int) -> float:
        values, counts = (sign * numbers.values)[::sign], numbers.counts[::sign]
        first = int(np.searchsorted(values, sign * fence, side="right"))
        if counts[first:].sum() <= 5:
            return fence
        tail = values[first - 1 :]
        # The further out, the wider the gaps that occur naturally in a tail.
        wide = np.diff(tail) > np.maximum(step, (tail[:-1] - sign * numbers.median) / 2)
        beyond = np.cumsum(counts[first:][::-1])[::-1]
        breaks = np.flatnonzero(wide & (beyond <= max(5, TAIL_SHARE * numbers.size)))
        return float(sign * max(sign * fence, tail[breaks[0]])) if len(breaks) else sign * math.inf

    return Fences(end(fences.low, -1), end(fences.high, 1))


def bulk_of(numbers: Distribution) -> Fences:
    """Return the range of the bulk of positive values, which ends at a gap of 2.5 times or more."""
    start = int(np.searchsorted(numbers.values, 0, side="right"))
    positive = Distribution(numbers.values[start:], numbers.counts[start:])
    if positive.size < 10:
        return NO_FENCES
    lower, upper = positive.quartiles()
    widest = max(math.log(2.5), 2 * (math.log(upper) - math.log(lower)))
    return unbroken_range(positive, np.diff(np.log(positive.values)) > widest)


def unbroken_range(numbers: Distribution, is_break: Mask) -> Fences:
    """Widen the central 80% of the values as far as the next break between neighbouring values."""
    values, low, high = numbers.values, numbers.at_share(0.1), numbers.at_share(0.9)
    starts = values[1:][is_break & (values[:-1] < low)]
    ends = values[:-1][is_break & (values[:-1] >= high)]
    return Fences(float(starts.max(initial=values[0])), float(ends.min(initial=values[-1])))
