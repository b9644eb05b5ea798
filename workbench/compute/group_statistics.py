"""The statistics of `Distribution`, for thousands of groups at once."""

from __future__ import annotations

from functools import cached_property
from statistics import NormalDist

import numpy as np

from workbench.compute.distribution import Distribution, OutlierRule, QuartileMethod
from workbench.compute.rounding import levelled
from workbench.table.arrays import Floats, Ints, Mask

# The median absolute deviation of a normal curve whose deviation is 1.
_NORMAL_MAD = NormalDist().inv_cdf(0.75)


class Spreads:
    """Each statistic runs along `groups`: those that have a finite number, in ascending order."""

    def __init__(self, values: Floats, counts: Ints, owners: Ints) -> None:
        """`values` ascend within each of the ascending `owners`."""
        self._values, self._counts = values, counts
        is_first = np.diff(owners, prepend=-1) > 0
        self._starts, self._owners = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        self._ends = np.cumsum(counts)
        self.groups = owners[self._starts]
        self.sizes = np.add.reduceat(counts, self._starts)

    @classmethod
    def of(cls, numbers: Floats, groups: Ints, counts: Ints | None = None) -> Spreads:
        """A negative group is none."""
        order = np.flatnonzero(np.isfinite(numbers) & (groups >= 0))
        order = order[np.argsort(numbers[order])]
        times = np.ones(len(order), np.int64) if counts is None else counts[order]
        values, owners = levelled(numbers[order], times), groups[order]
        # numpy sorts narrow keys by radix.
        order = np.argsort(owners.astype(np.min_scalar_type(groups.max(initial=0))), kind="stable")
        return cls(values[order], times[order], owners[order])

    @classmethod
    def of_one(cls, numbers: Distribution) -> Spreads:
        return cls(numbers.values, numbers.counts, np.zeros(len(numbers.values), np.int64))

    @property
    def minimum(self) -> Floats:
        return self._values[self._starts]

    @property
    def maximum(self) -> Floats:
        return self._at_ranks(self.sizes - 1)

    @property
    def median(self) -> Floats:
        return self._median_of_ranks(0 * self.sizes, self.sizes)

    @property
    def middle(self) -> Floats:
        """The median, but always one of the values."""
        return self._at_ranks(np.rint((self.sizes - 1) / 2))

    @cached_property
    def mean(self) -> Floats:
        mean = self._average(self._scaled) * self._scale
        return np.where(self.minimum == self.maximum, self.minimum, mean)

    def fences(
        self, rule: OutlierRule, reach: float, quartiles: QuartileMethod
    ) -> tuple[Floats, Floats]:
        with np.errstate(over="ignore"):
            if rule == "iqr":
                lower, upper = self._quartiles(quartiles)
                unit = upper - lower
            else:
                lower = upper = self.mean if rule == "z_score" else self.median
                offsets = np.abs(self._scaled - (lower / self._scale)[self._owners])
                if rule == "z_score":
                    unit = np.sqrt(self._average(offsets**2)) * self._scale
                else:
                    usual = Spreads.of(offsets, self._owners, self._counts).median
                    unit = usual * self._scale / _NORMAL_MAD
            return lower - reach * unit, upper + reach * unit

    def lie_alike(self, fences: Floats, others: Floats) -> Mask:
        """Whether two pairs of fences, each a row of lows and one of highs, shut out the same."""
        outside = [
            (self._values < low[self._owners]) | (self._values > high[self._owners])
            for low, high in (fences, others)
        ]
        differing = self._owners[outside[0] != outside[1]]
        return np.asarray(np.bincount(differing, minlength=len(self.groups)) == 0)

    @cached_property
    def _scale(self) -> Floats:
        """Powers of two that keep squares from overflowing, and cost no precision."""
        largest = np.maximum(np.abs(self.minimum), np.abs(self.maximum))
        return np.asarray(np.ldexp(0.5, np.frexp(largest)[1]))

    @cached_property
    def _scaled(self) -> Floats:
        return np.asarray(self._values / self._scale[self._owners])

    def _average(self, numbers: Floats) -> Floats:
        return np.asarray(np.add.reduceat(numbers * self._counts, self._starts) / self.sizes)

    def _quartiles(self, method: QuartileMethod) -> tuple[Floats, Floats]:
        if method == "linear":
            return self._quantile(0.25), self._quantile(0.75)
        sizes, half = self.sizes, np.maximum(1, self.sizes // 2)
        return self._median_of_ranks(0 * half, half), self._median_of_ranks(sizes - half, sizes)

    def _quantile(self, share: float) -> Floats:
        ranks = share * (self.sizes - 1)
        below, above = self._at_ranks(np.floor(ranks)), self._at_ranks(np.ceil(ranks))
        return np.where(below == above, below, below * (1 - ranks % 1) + above * (ranks % 1))

    def _median_of_ranks(self, start: Ints, stop: Ints) -> Floats:
        return self._at_ranks((start + stop - 1) // 2) / 2 + self._at_ranks((start + stop) // 2) / 2

    def _at_ranks(self, ranks: Ints | Floats) -> Floats:
        overall = np.cumsum(self.sizes) - self.sizes + ranks.astype(np.int64)
        return np.asarray(self._values[np.searchsorted(self._ends, overall, side="right")])
