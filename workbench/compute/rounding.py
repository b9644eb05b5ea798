"""Decimal rounding of floats, and comparisons that ignore floating-point noise."""

import numpy as np

from workbench.table.arrays import Floats, Ints, Mask

# Numbers that agree in 13 digits differ only by the arithmetic that made them, unless they are so
# large that the rest could be cents or seconds.
_RELATIVE_NOISE, _MAX_NOISE = 1e-13, 1e-3


def rounded_to(numbers: Floats, decimals: int) -> Floats:
    """Round half away from zero: 2.675 gives 2.68, though its float lies just below the half. A
    number with more digits than a float holds is left alone."""
    factor = 10.0 ** abs(decimals)
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = np.abs(numbers) * factor if decimals >= 0 else np.abs(numbers) / factor
        whole = np.floor(without_noise(scaled) + 0.5)
        result = np.copysign(whole / factor if decimals >= 0 else whole * factor, numbers)
    return np.where((scaled < 1e15) & (np.abs(numbers) < 2**53), result + 0.0, numbers)


def without_noise(numbers: Floats) -> Floats:
    """Round to 15 significant digits, so that 0.1 + 0.2 is 0.3."""
    with np.errstate(all="ignore"):
        places = 14 - np.floor(np.log10(np.abs(numbers)))
        factor = 10.0 ** np.clip(places, 0, 22)
        tidy = np.rint(numbers * factor) / factor
    return np.where((places > 0) & (places <= 22), tidy, numbers) + 0.0


def noise_in(numbers: Floats | float) -> Floats:
    """Return how far floating-point error alone may have moved each number."""
    return np.asarray(np.minimum(np.abs(numbers) * _RELATIVE_NOISE, _MAX_NOISE))


def levelled(ascending: Floats, counts: Ints) -> Floats:
    """Replace numbers that differ only by floating-point noise with the commonest of them."""
    with np.errstate(over="ignore", invalid="ignore"):
        steps = np.diff(ascending)
    is_close = steps <= noise_in(ascending[1:])
    if not (is_close & (steps > 0)).any():
        return ascending
    if not (has_twin := np.append(is_close, False) | np.append(False, is_close)).all():
        result = ascending.copy()
        result[has_twin] = levelled(ascending[has_twin], counts[has_twin])
        return result
    starts = np.flatnonzero(np.append(True, ~is_close))
    sizes = np.diff(starts, append=len(ascending))
    firsts = np.flatnonzero(np.append(True, steps > 0))
    rows = np.repeat(np.add.reduceat(counts, firsts), np.diff(firsts, append=len(ascending)))
    commonest = np.flatnonzero(rows == np.repeat(np.maximum.reduceat(rows, starts), sizes))
    level = np.repeat(ascending[commonest[np.searchsorted(commonest, starts)]], sizes)
    # Many tiny steps in a row add up to a real difference.
    is_narrow = ascending[starts + sizes - 1] - ascending[starts] <= 2 * noise_in(ascending[starts])
    return np.where(np.repeat(is_narrow, sizes), level, ascending)


def denoised(numbers: Floats, counts: Ints) -> Floats:
    """Do as `levelled` does, for numbers in any order. NaN stays NaN."""
    order = np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]
    result = numbers.copy()
    result[order] = levelled(numbers[order], counts[order])
    return result


def beyond(numbers: Floats, low: Floats | float, high: Floats | float) -> Mask:
    """Mark the numbers that lie outside the limits by more than floating-point noise."""
    return (numbers < low - noise_in(low)) | (numbers > high + noise_in(high))
