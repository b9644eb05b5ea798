"""The ways to label an axis, each from the densest to the sparsest. A plot takes one that fits."""

import math
from collections.abc import Iterator

import numpy as np

from workbench.compute.plot_summaries import Range

Ticks = list[tuple[float, str]]

MOST_TICKS = 12
_DATE_STEPS = {"D": (1, 2, 7, 14), "M": (1, 2, 3, 6), "Y": (1, 2, 5, 10, 20, 50, 100, 500, 2000)}
_DAYS_IN = {"D": 1, "M": 30, "Y": 365}


def short_number(value: float) -> str:
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1e15:
            return f"{value / size:.15g}{letter}"
    return f"{value:z.15g}"


def number_ticks(span: Range, is_whole: bool = False) -> list[Ticks]:
    """One tick gives no scale, so the two ends are tried before it."""
    densest, *others = _round_numbers(span, is_whole)
    ends = densest[:: max(1, len(densest) - 1)]
    return [densest, *(ticks for ticks in others if len(ticks) > 1), ends, ends[:1]]


def _round_numbers(span: Range, is_whole: bool) -> Iterator[Ticks]:
    """Step by 1, 2 or 5 times a power of ten."""
    low, high = span
    # Fifteen digits must tell neighbours apart.
    finest = max((high - low) / MOST_TICKS, abs(low) / 1e13, is_whole or 1e-300)
    first = math.floor(math.log10(finest))
    for power in range(first, first + 3):
        for digit in (1, 2, 5):
            if (step := digit * 10.0**power) >= finest:
                counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
                values = [float(f"{count * digit}e{power}") for count in counts]
                # 2010 is a year more often than it is 2.01k.
                yield [(v, short_number(v) if step >= 1000 else f"{v:.15g}") for v in values]


def date_ticks(days: Range) -> Iterator[Ticks]:
    """Step by whole days, months or years. The values are days since 1970."""
    ends = np.array([math.ceil(days[0]), math.floor(days[1])], "datetime64[D]")
    for unit, steps in _DATE_STEPS.items():
        first, last = ends.astype(kind := f"datetime64[{unit}]").astype(int)
        for step in steps:
            if days[1] - days[0] <= step * _DAYS_IN[unit] * MOST_TICKS:
                dates = np.arange(first - first % step, last + 1, step).astype(kind)
                places = zip(dates.astype("datetime64[D]").astype(float), dates, strict=True)
                yield [(day, str(date)) for day, date in places if day >= days[0]]
