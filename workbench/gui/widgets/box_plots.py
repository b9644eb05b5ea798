"""Box plots and scatter plots that cost the same to draw at any number of rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from workbench.analysis.distribution import Distribution, Fences, QuartileMethod
from workbench.errors import WorkbenchError
from workbench.gui.theme import colour, faded
from workbench.gui.widgets.plots import Plot, pen
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.wording import quoted

Range = tuple[float, float]

# Points closer together than one part in this many, on both axes, are drawn as one.
GRID = 110
# With more rows than this, the ordinary ones are drawn as shading.
MOST_DOTS = 3_000
# Past this, pyqtgraph's own arithmetic overflows.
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
    """One of the positions for each place that has any."""
    chosen = np.full(int(places.max(initial=0)) + 1, -1)
    chosen[places[::-1]] = positions[::-1]
    return chosen[chosen >= 0]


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
        inside, quartiles = (
            numbers.values[~fences.outside(numbers.values)],
            numbers.quartiles_by(method),
        )
        whiskers = (float(inside[0]), float(inside[-1])) if len(inside) else quartiles
        return cls(name, whiskers, quartiles, numbers.median)

    @classmethod
    def with_dots(cls, name: str, numbers: Distribution) -> Box:
        box = cls.of(name, numbers, fences := numbers.fences())
        far = numbers.values[fences.outside(numbers.values)]
        dots = far[one_each(np.arange(len(far)), grid_places(far, range_of(numbers.values)))]
        return cls(name, box.whiskers, box.quartiles, box.median, tuple(dots.tolist()))


def show_boxes(plot: Plot, boxes: Sequence[Box], tone: str, within: Range | None = None) -> None:
    """From the top down, at the heights 0, -1, -2 and so on."""
    ends = np.array([end for box in boxes for end in (*box.whiskers, *box.dots)])
    plot.start(within or range_of(ends), (0.4 - len(boxes), 0.6))
    plot.name_rows([box.name for box in boxes])
    y, medians = -np.arange(len(boxes)), np.array([box.median for box in boxes])
    left, right = np.array([box.whiskers for box in boxes]).T
    lower, upper = np.array([box.quartiles for box in boxes]).T
    xs = np.column_stack([left, lower, upper, right, left, left, right, right]).ravel()
    ys = (y[:, None] + [0, 0, 0, 0, -0.15, 0.15, -0.15, 0.15]).ravel()
    plot.add(pg.PlotCurveItem(xs, ys, connect="pairs", pen=pen(tone)))
    fill = faded(tone, 0.22)
    plot.add(pg.BarGraphItem(x0=lower, x1=upper, y0=y - 0.3, y1=y + 0.3, brush=fill, pen=pen(tone)))
    ys = (y[:, None] + [-0.3, 0.3]).ravel()
    plot.add(pg.PlotCurveItem(medians.repeat(2), ys, connect="pairs", pen=pen(tone, 2)))
    dots = np.array([dot for box in boxes for dot in box.dots])
    plot.add_dots(dots, y.repeat([len(box.dots) for box in boxes]).astype(float), "outlier", 4)


@dataclass(frozen=True, eq=False)
class Cloud:
    """Every row is counted, and every marked one lies under a dot."""

    x: Floats
    y: Floats
    x_range: Range
    y_range: Range
    # Each row's cell of the grid; -1 if it lacks a number.
    places: Ints
    # The positions of the ordinary rows to draw as dots, or else how many each cell holds.
    ordinary: Ints
    shading: Floats | None
    marked: Ints

    @classmethod
    def of(cls, x: Floats, y: Floats, marked: Mask) -> Cloud:
        both = np.isfinite(x) & np.isfinite(y)
        x_range, y_range, places = range_of(x[both]), range_of(y[both]), np.full(len(x), -1)
        places[both] = grid_places(x[both], x_range) * GRID + grid_places(y[both], y_range)
        ordinary, far = np.flatnonzero(both & ~marked), np.flatnonzero(both & marked)
        shading = None
        if len(ordinary) > MOST_DOTS:
            counts = np.bincount(places[ordinary], minlength=GRID**2).reshape(GRID, GRID)
            shading, ordinary = np.log1p(counts) / np.log1p(counts.max()), ordinary[:0]
        return cls(x, y, x_range, y_range, places, ordinary, shading, one_each(far, places[far]))

    def show(self, plot: Plot) -> None:
        (left, right), (bottom, top) = self.x_range, self.y_range
        margin = top / 25 - bottom / 25
        plot.start(self.x_range, (bottom - margin, top + margin))
        if self.shading is not None:
            pixels = np.empty((GRID, GRID, 4), np.uint8)
            pixels[:] = np.array(colour("accent").getRgb())
            pixels[..., 3] = np.where(self.shading > 0, 130 + 125 * self.shading, 0)
            image = pg.ImageItem(pixels, levels=(0, 255), axisOrder="col-major")
            plot.add(image).setRect(QRectF(left, bottom, right - left, top - bottom))
        plot.add_dots(self.x[self.ordinary], self.y[self.ordinary], "accent", 4, 0.45)
        plot.add_dots(self.x[self.marked], self.y[self.marked], "outlier", 6)
