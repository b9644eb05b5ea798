"""Summaries for box plots and scatter plots that cost the same to draw at any number of rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from workbench.compute.distribution import Distribution, Fences, QuartileMethod
from workbench.compute.sampling import at_most
from workbench.errors import WorkbenchError
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.wording import quoted

Range = tuple[float, float]

# Points closer together than one part in this many, on both axes, are drawn as one.
GRID = 110
# With more rows than this, the ordinary ones are drawn as shading, or thinned.
MAX_DOTS = 3_000
# Past this, a plot's own arithmetic overflows.
LARGEST = 1e150


def plottable(column: Column) -> Distribution:
    numbers = Distribution.of(column)
    if not numbers.size:
        raise WorkbenchError(f"{quoted(column.name)} has no numbers.")
    if max(-numbers.minimum, numbers.maximum) > LARGEST:
        raise WorkbenchError(f"The numbers in {quoted(column.name)} are too large to plot.")
    return numbers


def range_of(numbers: Floats) -> Range:
    finite = numbers[np.isfinite(numbers)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    margin = 0 if low < high else max(0.5, abs(low) / 100)
    return low - margin, high + margin


def grid_places(numbers: Floats, within: Range, parts: int = GRID) -> Ints:
    shares = (numbers / 2 - within[0] / 2) / (within[1] / 2 - within[0] / 2)
    return np.asarray((shares * parts).clip(0, parts - 1), np.int64)


def one_each(positions: Ints, places: Ints) -> Ints:
    """Choose the first of the positions in each place that has any."""
    chosen = np.full(int(places.max(initial=0)) + 1, -1)
    chosen[places[::-1]] = positions[::-1]
    return chosen[chosen >= 0]


def thinned(x: Floats, y: Floats) -> Ints:
    """Sample the points, keeping one in each cell of the grid so that no outlier is lost."""
    positions = np.arange(len(x))
    cells = grid_places(x, range_of(x)) * GRID + grid_places(y, range_of(y))
    return np.union1d(at_most(positions, MAX_DOTS), one_each(positions, cells))


@dataclass(frozen=True)
class Box:
    name: str
    whiskers: Range
    quartiles: Range
    median: float
    # The values to draw beyond the whiskers.
    dots: tuple[float, ...] = ()

    @classmethod
    def of(
        cls, name: str, numbers: Distribution, fences: Fences, method: QuartileMethod = "halves"
    ) -> Box:
        inside = numbers.values[~fences.outside(numbers.values)]
        quartiles = numbers.quartiles(method)
        whiskers = (float(inside[0]), float(inside[-1])) if len(inside) else quartiles
        return cls(name, whiskers, quartiles, numbers.median)

    @classmethod
    def with_dots(cls, name: str, numbers: Distribution) -> Box:
        box = cls.of(name, numbers, fences := numbers.fences())
        far = numbers.values[fences.outside(numbers.values)]
        dots = far[one_each(np.arange(len(far)), grid_places(far, range_of(numbers.values)))]
        return cls(name, box.whiskers, box.quartiles, box.median, tuple(dots.tolist()))


class Cloud:
    """A scatter plot in which every row is counted, and every marked row lies under a dot."""

    def __init__(self, x: Floats, y: Floats, marked: Mask) -> None:
        self.x, self.y, both = x, y, np.isfinite(x) & np.isfinite(y)
        self.x_range, self.y_range = range_of(x[both]), range_of(y[both])
        # Each row's cell of the grid; -1 if it lacks a number.
        self.places = places = np.full(len(x), -1)
        places[both] = grid_places(x[both], self.x_range) * GRID + grid_places(
            y[both], self.y_range
        )
        # Ordinary rows are drawn as dots at these positions, or if they are many, as shading.
        self.ordinary, self.shading = np.flatnonzero(both & ~marked), None
        if len(self.ordinary) > MAX_DOTS:
            counts = np.bincount(places[self.ordinary], minlength=GRID**2).reshape(GRID, GRID)
            self.shading, self.ordinary = (
                np.log1p(counts) / np.log1p(counts.max()),
                self.ordinary[:0],
            )
        far = np.flatnonzero(both & marked)
        self.marked = one_each(far, places[far])
