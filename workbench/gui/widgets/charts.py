"""Charts to draw in a `Plot`: box plots, scatter plots and line charts."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from workbench.compute.plot_summaries import GRID, Box, Cloud, Range, range_of
from workbench.gui.theme import colour, faded
from workbench.gui.widgets.plots import Plot, pen
from workbench.table.arrays import Floats, Ints

# Theme colours that stay apart from each other. The last is for "all the rest".
CLASS_TONES = ("format", "type", "spelling", "duplicate", "consistency", "outlier", "irrelevant")
RISES, FALLS = CLASS_TONES[:2]
# Each class's symbol in a plot, and the icon that looks like it.
_SHAPES = {
    "o": "circle",
    "t1": "triangle",
    "s": "square",
    "d": "rhombus",
    "t": "triangle-down",
    "p": "pentagon",
    "x": "close-thick",
}
CLASS_KEYS = list(zip(_SHAPES.values(), CLASS_TONES, strict=True))
BOX_PIXELS = 16
CLOUD_KEYS = [("rhombus", "outlier"), ("circle", "accent")]


def show_boxes(plot: Plot, boxes: Sequence[Box], tone: str, within: Range | None = None) -> None:
    """Draw box plots from the top down, at the heights 0, -1, -2 and so on."""
    plot.start(within or _reach(boxes), (0.4 - len(boxes), 0.6))
    _add_boxes(plot, boxes, -np.arange(len(boxes), dtype=float), tone)


def show_box_groups(plot: Plot, groups: Mapping[str, Sequence[Box]]) -> None:
    """Draw titled groups of box plots on one scale, and make the plot tall enough for them."""
    boxes = [box for group in groups.values() for box in group]
    lines = len(boxes) + len(groups)
    plot.set_height(BOX_PIXELS * lines, is_fixed=True)
    plot.start(_reach(boxes), (0.4 - lines, 0.6))
    heights: list[int] = []
    for number, (title, group) in enumerate(groups.items()):
        top = -len(heights) - number
        plot.name_group(top, title)
        heights += range(top - 1, top - 1 - len(group), -1)
    _add_boxes(plot, boxes, np.array(heights, float), "accent")


def _reach(boxes: Sequence[Box]) -> Range:
    return range_of(np.array([end for box in boxes for end in (*box.whiskers, *box.dots)]))


def _add_boxes(plot: Plot, boxes: Sequence[Box], y: Floats, tone: str) -> None:
    plot.name_heights(y.tolist(), [box.name for box in boxes])
    medians = np.array([box.median for box in boxes])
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
    plot.add_dots(dots, y.repeat([len(box.dots) for box in boxes]), "outlier", 4)


def show_cloud(plot: Plot, cloud: Cloud) -> None:
    (left, right), (bottom, top) = cloud.x_range, cloud.y_range
    plot.start(cloud.x_range, _with_margin(cloud.y_range))
    if cloud.shading is not None:
        pixels = np.empty((GRID, GRID, 4), np.uint8)
        pixels[:] = np.array(colour("accent").getRgb())
        pixels[..., 3] = np.where(cloud.shading > 0, 130 + 125 * cloud.shading, 0)
        image = pg.ImageItem(pixels, levels=(0, 255), axisOrder="col-major")
        plot.add(image).setRect(QRectF(left, bottom, right - left, top - bottom))
    plot.add_dots(cloud.x[cloud.ordinary], cloud.y[cloud.ordinary], "accent", 5, 0.6)
    # Their shape and outline set them off from a crowd, whatever the theme.
    marked = plot.add_dots(cloud.x[cloud.marked], cloud.y[cloud.marked], "outlier", 11, 1, "d")
    marked.setPen(pen("surface"))


def show_classes(plot: Plot, x: Floats, y: Floats, classes: Ints) -> None:
    """Each class has a colour and a shape of its own, as in `CLASS_KEYS`."""
    plot.start(range_of(x), _with_margin(range_of(y)))
    size, opacity = (6, 0.75) if len(x) < 1000 else (5, 0.65)
    sizes = np.bincount(classes)
    # The rare classes go on top.
    for number in np.argsort(-sizes)[: np.count_nonzero(sizes)]:
        rows, shape = classes == number, list(_SHAPES)[number]
        plot.add_dots(x[rows], y[rows], CLASS_TONES[number], size, opacity, shape)


def show_curve(
    plot: Plot, counts: Sequence[int], values: Sequence[float], marked: int = 0, top: float = 0
) -> None:
    """Draw values against a count, such as a score against the number of features. With a `top`,
    the scale runs from 0 to it."""
    x, y, first, last = np.array(counts, float), np.array(values), min(counts), max(counts)
    heights = (top * -0.05, top * 1.08) if top else _with_margin(range_of(y))
    plot.start((first - 0.5, last + 0.5), heights, counts="x")
    if marked:
        plot.add(pg.InfiniteLine(marked, pen=pen("muted", dashed=True)))
    plot.add(pg.PlotCurveItem(x, y, pen=pen("accent", 2), antialias=True))
    if len(counts) < 40:
        plot.add_dots(x, y, "accent", 6, 1)


def _with_margin(span: Range) -> Range:
    margin = span[1] / 20 - span[0] / 20
    return span[0] - margin, span[1] + margin
