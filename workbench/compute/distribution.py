"""Statistics of a column's numbers, computed on distinct values and their counts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from workbench.compute.cache import cached_per_column
from workbench.compute.rounding import beyond, levelled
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
    def mean(self) -> float:
        if self.minimum == self.maximum:
            return self.minimum
        return float(np.average(self.values / self._scale, weights=self.counts) * self._scale)

    @cached_property
    def deviation(self) -> float:
        """The population's standard deviation."""
        squares = (self.values / self._scale - self.mean / self._scale) ** 2
        return float(np.sqrt(np.average(squares, weights=self.counts)) * self._scale)

    @property
    def median(self) -> float:
        return self._median_of_ranks(0, self.size)

    @property
    def quartiles(self) -> tuple[float, float]:
        """The medians of the halves, leaving out the middle value."""
        half = max(1, self.size // 2)
        return self._median_of_ranks(0, half), self._median_of_ranks(self.size - half, self.size)

    def at_share(self, share: float) -> float:
        """The value with this share of the others below it."""
        return self._at_rank(round(share * (self.size - 1)))

    def quantiles(self, shares: Floats) -> Floats:
        """Interpolated in a straight line between neighbouring values."""
        ranks = shares * (self.size - 1)
        below, above = self.at_ranks(np.floor(ranks)), self.at_ranks(np.ceil(ranks))
        return np.where(below == above, below, below * (1 - ranks % 1) + above * (ranks % 1))

    def at_ranks(self, ranks: Floats) -> Floats:
        """The values at these places in the sorted column, from 0."""
        return self.values[np.searchsorted(self._ends, ranks.astype(np.int64), side="right")]

    def quartiles_by(self, method: QuartileMethod) -> tuple[float, float]:
        if method == "halves":
            return self.quartiles
        lower, upper = self.quantiles(np.array([0.25, 0.75])).tolist()
        return lower, upper

    @cached_property
    def robust_deviation(self) -> float:
        """The median distance from the median, scaled to equal a normal curve's deviation."""
        distances = np.abs(self.values / self._scale - self.median / self._scale)
        return Distribution.of_counts(distances, self.counts).median * self._scale / _NORMAL_MAD

    def fences(
        self,
        rule: OutlierRule = "iqr",
        threshold: float | None = None,
        quartiles: QuartileMethod = "halves",
    ) -> Fences:
        reach = USUAL_THRESHOLD[rule] if threshold is None else threshold
        if rule == "iqr":
            lower, upper = self.quartiles_by(quartiles)
            unit = upper - lower
        elif rule == "z_score":
            lower, upper, unit = self.mean, self.mean, self.deviation
        else:
            lower, upper, unit = self.median, self.median, self.robust_deviation
        return Fences(lower - reach * unit, upper + reach * unit)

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
            edges = (
                np.linspace(low / self._scale, self.maximum / self._scale, bins + 1) * self._scale
            )
        return edges, np.histogram(self.values, edges, weights=self.counts)[0].astype(float)

    def _is_mostly_whole(self, span: float) -> bool:
        """A few converted or filled values among many whole numbers do not change their bins."""
        share = self.counts[self.values == np.rint(self.values)].sum() / self.size
        return bool(share == 1 or (share >= 0.8 and span >= 10))

    @cached_property
    def _scale(self) -> float:
        """A power of two that keeps squares from overflowing, and costs no precision."""
        return float(np.ldexp(0.5, np.frexp(max(abs(self.minimum), abs(self.maximum)))[1]))

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self.counts)

    def _at_rank(self, rank: int) -> float:
        return float(self.values[np.searchsorted(self._ends, rank, side="right")])

    def _median_of_ranks(self, start: int, stop: int) -> float:
        return self._at_rank((start + stop - 1) // 2) / 2 + self._at_rank((start + stop) // 2) / 2
