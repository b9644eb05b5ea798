"""Statistics of numbers, computed on distinct values and their counts.

`GroupedDistribution` computes them for many groups at once. `Distribution` is its case of one
group, with plain floats for results.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.compute.cache import cached_per_column
from workbench.compute.rounding import beyond, levelled, noise_in
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column

OutlierRule = Literal["iqr", "z_score", "robust_z"]
USUAL_THRESHOLD: dict[OutlierRule, float] = {"iqr": 1.5, "z_score": 3.0, "robust_z": 3.5}
QuartileMethod = Literal["halves", "linear"]

# The median absolute deviation of a normal distribution whose deviation is 1.
_NORMAL_MAD = 0.6744897501960817


@dataclass(frozen=True)
class Fences:
    low: float
    high: float

    def outside(self, numbers: Floats) -> Mask:
        return beyond(numbers, self.low, self.high)


class GroupedDistribution:
    """Each statistic has an entry for each of `groups`: those with a finite number, ascending."""

    def __init__(self, values: Floats, counts: Ints, groups: Ints, starts: Ints) -> None:
        """Each group's `values` ascend, and begin at its place in `starts`."""
        self._values, self._counts, self._starts = values, counts, starts
        self.groups, self.sizes = groups, np.add.reduceat(counts, starts)
        self._stops: Ints = np.append(starts, [len(values)])[1:]
        self._rows_before = np.cumsum(self.sizes) - self.sizes

    @classmethod
    def of(cls, numbers: Floats, groups: Ints, counts: Ints | None = None) -> GroupedDistribution:
        """Numbers in a negative group are left out."""
        order = np.flatnonzero(np.isfinite(numbers) & (groups >= 0))
        order = order[np.argsort(numbers[order])]
        times = np.ones(len(order), np.int64) if counts is None else counts[order]
        values, owners = levelled(numbers[order], times), groups[order]
        if (owners[1:] < owners[:-1]).any():
            # numpy sorts narrow keys by radix.
            order = np.argsort(owners.astype(np.min_scalar_type(owners.max())), kind="stable")
            values, times, owners = values[order], times[order], owners[order]
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        return cls(values, times, owners[starts], starts)

    @property
    def minimum(self) -> Floats:
        return self._values[self._starts]

    @property
    def maximum(self) -> Floats:
        return self._values[self._stops - 1]

    @cached_property
    def mean(self) -> Floats:
        mean = self._average(self._scaled()) * self.scale
        return np.where(self.minimum == self.maximum, self.minimum, mean)

    @cached_property
    def deviation(self) -> Floats:
        """The population's standard deviation."""
        return np.asarray(np.sqrt(self._average(self._offsets(self.mean) ** 2)) * self.scale)

    @cached_property
    def median(self) -> Floats:
        return self._median_of_ranks(0, self.sizes)

    @cached_property
    def robust_deviation(self) -> Floats:
        """The median distance from the median, scaled to equal a normal curve's deviation."""
        distances = np.abs(self._offsets(self.median))
        usual = GroupedDistribution.of(distances, self._per_value(self.groups), self._counts).median
        with np.errstate(over="ignore"):
            return usual * self.scale / _NORMAL_MAD

    def at_ranks(self, ranks: Ints | Floats) -> Floats:
        """Return the values at these ranks in each sorted group, counting from 0."""
        overall = self._rows_before + ranks.astype(np.int64)
        return np.asarray(self._values[self._ends.searchsorted(overall, side="right")])

    def at_share(self, share: Floats | float) -> Floats:
        """Return the nearest-rank quantile: the value with this share of the others below it."""
        return self.at_ranks(np.rint(share * (self.sizes - 1)))

    def quantiles(self, shares: Floats | float) -> Floats:
        """Interpolate in a straight line between neighbouring values."""
        ranks = shares * (self.sizes - 1)
        below, above = self.at_ranks(np.floor(ranks)), self.at_ranks(np.ceil(ranks))
        return np.where(below == above, below, below * (1 - ranks % 1) + above * (ranks % 1))

    def quartiles(self, method: QuartileMethod) -> tuple[Floats, Floats]:
        """By `halves`, they are the medians of the halves, leaving out the middle value."""
        if method == "linear":
            return self.quantiles(0.25), self.quantiles(0.75)
        sizes, half = self.sizes, np.maximum(1, self.sizes // 2)
        return self._median_of_ranks(0, half), self._median_of_ranks(sizes - half, sizes)

    def fences(
        self, rule: OutlierRule, reach: float, quartiles: QuartileMethod
    ) -> tuple[Floats, Floats]:
        with np.errstate(over="ignore"):
            if rule == "iqr":
                lower, upper = self.quartiles(quartiles)
                unit = upper - lower
            elif rule == "z_score":
                lower, upper, unit = self.mean, self.mean, self.deviation
            else:
                lower, upper, unit = self.median, self.median, self.robust_deviation
            return lower - reach * unit, upper + reach * unit

    def lie_alike(self, fences: Floats, others: Floats) -> Mask:
        """Whether two pairs of fences, each a row of lows and one of highs, shut out the same."""
        first, second = (
            (self._values < self._per_value(low)) | (self._values > self._per_value(high))
            for low, high in (fences, others)
        )
        return np.asarray(~np.logical_or.reduceat(first != second, self._starts))

    @cached_property
    def scale(self) -> Floats:
        """Powers of two that keep squares from overflowing, and cost no precision."""
        largest = np.maximum(np.abs(self.minimum), np.abs(self.maximum))
        return np.asarray(np.ldexp(0.5, np.frexp(largest)[1]))

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self._counts)

    def _per_value(self, per_group: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(per_group, self._stops - self._starts)

    def _scaled(self) -> Floats:
        return np.asarray(self._values / self._per_value(self.scale))

    def _offsets(self, centres: Floats) -> Floats:
        return np.asarray(self._scaled() - self._per_value(centres / self.scale))

    def _average(self, numbers: Floats) -> Floats:
        terms = numbers * self._counts
        # `reduceat` rounds differently, and a column's mean should be numpy's to the last digit.
        sums = terms.sum() if len(self.groups) == 1 else np.add.reduceat(terms, self._starts)
        return np.asarray(sums / self.sizes)

    def _median_of_ranks(self, start: Ints | int, stop: Ints) -> Floats:
        return self.at_ranks((start + stop - 1) // 2) / 2 + self.at_ranks((start + stop) // 2) / 2


@dataclass(frozen=True, eq=False)
class Distribution:
    """Finite values in ascending order, alike where they differed only by rounding noise. Only
    `size` may be asked of an empty one."""

    values: Floats
    counts: Ints

    @staticmethod
    @cached_per_column
    def of(column: Column) -> Distribution:
        return Distribution.of_counts(column.distinct_numbers, column.counts)

    @classmethod
    def of_counts(cls, numbers: Floats, counts: Ints) -> Distribution:
        usable = np.flatnonzero(np.isfinite(numbers) & (counts > 0))
        order = usable[np.argsort(numbers[usable])]
        return cls(levelled(numbers[order], counts[order]), counts[order])

    @classmethod
    def of_numbers(cls, numbers: Floats) -> Distribution:
        values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
        return cls(levelled(values, counts), counts)

    @cached_property
    def size(self) -> int:
        return int(self.counts.sum())

    @property
    def minimum(self) -> float:
        return float(self.values[0])

    @property
    def maximum(self) -> float:
        return float(self.values[-1])

    @cached_property
    def grouped(self) -> GroupedDistribution:
        """These numbers as the only group."""
        zero = np.zeros(1, np.int64)
        return GroupedDistribution(self.values, self.counts, zero, zero)

    @property
    def mean(self) -> float:
        return float(self.grouped.mean[0])

    @property
    def deviation(self) -> float:
        return float(self.grouped.deviation[0])

    @property
    def median(self) -> float:
        return float(self.grouped.median[0])

    @property
    def robust_deviation(self) -> float:
        return float(self.grouped.robust_deviation[0])

    def at_share(self, share: float) -> float:
        return float(self.grouped.at_share(share)[0])

    def quartiles(self, method: QuartileMethod = "halves") -> tuple[float, float]:
        lower, upper = self.grouped.quartiles(method)
        return float(lower[0]), float(upper[0])

    def fences(
        self,
        rule: OutlierRule = "iqr",
        threshold: float | None = None,
        quartiles: QuartileMethod = "halves",
    ) -> Fences:
        reach = USUAL_THRESHOLD[rule] if threshold is None else threshold
        low, high = self.grouped.fences(rule, reach, quartiles)
        return Fences(float(low[0]), float(high[0]))

    def histogram(self, most_bins: int = 40) -> tuple[Floats, Floats]:
        """Edges and counts. Whole numbers get whole-number bins, so that no bin catches extra."""
        low, span = self.minimum, self.maximum - self.minimum
        bins = int(np.clip(2 * np.sqrt(self.size), 5, most_bins))
        if span == 0:
            edges = low + np.array([-0.5, 0.5]) * max(1.0, abs(low) / 100)
        elif span < 1e9 and abs(low) < 1e15 and self._is_mostly_whole(span):
            low, span = np.floor(low + 0.5), np.floor(self.maximum + 0.5) - np.floor(low + 0.5)
            width = np.ceil((span + 1) / bins)
            edges = low - 0.5 + width * np.arange(np.ceil((span + 1) / width) + 1)
        else:
            scale = float(self.grouped.scale[0])
            edges = np.linspace(low / scale, self.maximum / scale, bins + 1) * scale
        return edges, np.histogram(self.values, edges, weights=self.counts)[0].astype(float)

    def _is_mostly_whole(self, span: float) -> bool:
        """A few converted or filled values among many whole numbers do not change their bins."""
        share = self.counts[self.values == np.rint(self.values)].sum() / self.size
        return bool(share == 1 or (share >= 0.8 and span >= 10))


def equal_frequency(numbers: Distribution, bins: int) -> Floats:
    """Cut into bins of equal size. Each cut is a value, so equal values stay together."""
    return numbers.grouped.at_ranks(np.ceil(np.arange(1, bins) * numbers.size / bins) - 1)


def bin_of(numbers: Floats, cuts: Floats) -> Ints:
    """A number on a cut belongs to the bin below it."""
    return np.searchsorted(cuts + noise_in(cuts), numbers, side="left")
