"""Sentinel values: numbers that stand for a gap, such as -999, 9999 or an impossible zero."""

import re

import numpy as np

from workbench.cleaning.semantic.known_ranges import is_never_zero, may_be_negative
from workbench.compute.cache import cached_per_named_column
from workbench.compute.distribution import Distribution
from workbench.table.column import Column

_NINES = re.compile(r"-?9{2,}(\.9+)?|-9|-(7{3,}|8{3,})|-32768|32767|65535|2147483647")
MAX_CODES = 3


@cached_per_named_column
def missing_codes(column: Column) -> list[float]:
    """Find the extreme values that stand apart, and are either customary or oddly frequent."""
    codes: list[float] = []
    numbers = Distribution.of(column)
    while len(codes) < MAX_CODES and numbers.size:
        ends = (numbers.minimum, numbers.maximum)
        code = next((end for end in ends if _is_code(end, numbers)), None)
        if code is None or (code == -1 and may_be_negative(column.name)):
            break
        codes.append(code)
        numbers = without(numbers, [code])
    return codes


def without(numbers: Distribution, values: list[float]) -> Distribution:
    if not values:
        return numbers
    kept = ~np.isin(numbers.values, values)
    return Distribution(numbers.values[kept], numbers.counts[kept])


def is_customary_code(value: float) -> bool:
    return bool(_NINES.fullmatch(f"{value:.12g}"))


def _is_code(value: float, numbers: Distribution) -> bool:
    nines = is_customary_code(value)
    if not nines and not (value < 0 and value.is_integer()):
        return False
    rest = without(numbers, [value])
    count = numbers.size - rest.size
    if rest.size < 3 or rest.minimum == rest.maximum:
        return False
    spread = rest.at_share(0.98) - rest.at_share(0.02)
    if value > 0:
        gap = value - rest.maximum
        # 999 is a price like any other beside 199 and 499.
        priced = np.isin(np.floor(rest.values[-200:]) % 100, (49, 99)).mean() > 0.3
        apart = gap > 0.5 * (rest.maximum - rest.minimum) if count >= 3 else gap > 4 * spread
        return bool(apart and gap > 0.3 * value and not priced)
    lone_negative = rest.at_share(0.02) >= 0
    far = rest.at_share(0.02) - value > 2 * spread
    if nines:
        gap = rest.minimum - value
        return bool((far and gap > spread / 2) or (lone_negative and gap > 5))
    if count < max(3, 0.002 * numbers.size) and value != -1:
        return False
    if value == -1:
        # On a scale that runs 2, 1, 0, -1 it is just the next step.
        steps_on = rest.minimum == 0 and count <= rest.counts[0]
        return bool(rest.minimum >= 0 and len(np.unique(rest.values[:50])) >= 5 and not steps_on)
    far = far and rest.minimum - value > spread
    return bool(value <= -10 and (far or rest.minimum >= 0) and len(rest.values) >= 3)


def has_false_zeros(column: Column) -> bool:
    """Whether zero is impossible for what the column measures, or lies far from all the rest."""
    numbers = without(Distribution.of(column), missing_codes(column))
    at = np.searchsorted(numbers.values, 0)
    if at == len(numbers.values) or numbers.values[at] != 0:
        return False
    rest = without(numbers, [0])
    if rest.size < 4 or len(rest.values) < 4 or rest.at_share(0.02) <= 0:
        return False
    low, zeros = rest.at_share(0.01), 1 - rest.size / numbers.size
    if is_never_zero(column.name):
        # On a scale that runs 3, 2, 1, zero is just the next step.
        steps_on = rest.minimum <= 3 * np.diff(np.unique(rest.values[:100])).min(initial=np.inf)
        return bool(low > 0.05 * rest.median and zeros < 0.7 and not steps_on)
    tight = low > 0.45 * rest.median and rest.at_share(0.99) < 3 * rest.median
    return tight and len(rest.values) >= 20 and zeros < 0.1


def sentinel_values(column: Column) -> list[float]:
    return missing_codes(column) + [0.0] * has_false_zeros(column)


@cached_per_named_column
def real_numbers(column: Column) -> Distribution:
    """Return the distribution of the column's numbers without its sentinel values."""
    return without(Distribution.of(column), sentinel_values(column))
