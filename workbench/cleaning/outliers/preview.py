"""The preview of outlier treatment: which training values are outliers, and where they lie."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce

import numpy as np

from workbench.cleaning.outliers.outlier_check import outliers
from workbench.cleaning.outliers.treatment import TreatOutliers
from workbench.compute.categories import categories_of, members
from workbench.compute.distribution import Distribution, Fences
from workbench.compute.plot_summaries import GRID, Box, Cloud, grid_places, one_each, plottable
from workbench.compute.rounding import beyond
from workbench.engine.finding import Finding, Flagged
from workbench.engine.verdicts import Judged
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.table import Table
from workbench.wording import counted, figure

MAX_BOXES = 12
# Verdicts made here use the check's id, so the grid shares them.
CHECK = outliers.__name__


@dataclass(frozen=True, eq=False)
class OutlierPreview:
    """What the outlier plots draw. The per-row arrays follow the rows of `table`."""

    step: TreatOutliers
    table: Table
    # The column's numbers, or how unusual each row is.
    values: Floats
    numbers: Distribution
    fences: Fences
    is_outlier: Mask
    # The ids of the rows that were judged genuine, and how many of them lie outside.
    spared: Ints
    genuine: int
    boxes: list[Box]
    box_of_row: Ints
    # The positions of the outliers to draw beside the boxes.
    dots: Ints
    edges: Floats
    counts: Floats
    outlier_counts: Floats
    cloud: Cloud | None
    warning: str

    def in_boxes(self, positions: Ints) -> tuple[Floats, Floats]:
        """Return the coordinates of these rows in the box plot."""
        return self.values[positions], -self.box_of_row[positions].astype(float)

    def treatment(self, action: str, rows: Ints | None) -> TreatOutliers:
        """Make the step for these row ids, or for all outliers that were not judged genuine."""
        if rows is not None:
            return self.step.changed(action=action, rows=tuple(rows.tolist()))
        return self.step.changed(action=action, except_rows=tuple(self.spared.tolist()) or None)

    def finding(self, rows: Ints) -> Finding:
        cells = tuple(Flagged(self.table[name].id, rows) for name in self.step.columns)
        return Finding("outlier", "possible", "Far from the rest", "", cells, check=CHECK)


@dataclass(frozen=True, eq=False)
class SelectionMarks:
    """Where the rows that are selected in the table lie in the plots."""

    spread: OutlierPreview
    in_boxes: Ints
    counts: Floats
    in_cloud: Ints
    # Ids of the outliers among the selected rows, and among those picked in a plot.
    selected: Ints
    picked: Ints


def outlier_preview(
    table: Table, step: TreatOutliers, scores: Floats | None, judged: Judged, against: str | None
) -> OutlierPreview:
    """Build the preview from the training rows. `scores` are given for a multivariate rule."""
    column = table[step.columns[0]]
    if against:
        plottable(column)
        plottable(table[against])
    if scores is None:
        learned, values, numbers = step.fit(table), column.numbers, plottable(column)
        low, high = step.row_fences(table, column, learned)
        overall = step.fences(column, learned)
        fences = Fences(overall["low"], overall["high"])
    else:
        values, numbers, fences = scores, Distribution.of_numbers(scores), Fences(-1, step.limit)
        low, high = np.array([fences.low]), np.array([fences.high])
    outside = beyond(values, low, high)
    spared = reduce(np.intersect1d, [judged.rows_judged(CHECK, table[n].id) for n in step.columns])
    is_outlier = outside & ~_marked(table, spared)
    edges, counts = numbers.histogram()
    if step.by:
        boxes, box_of_row = _group_boxes(table, step, values, outside)
    else:
        boxes, box_of_row = [Box.of("", numbers, fences, step.quartiles)], np.zeros(len(table), int)
    return OutlierPreview(
        step=step,
        table=table,
        values=values,
        numbers=numbers,
        fences=fences,
        is_outlier=is_outlier,
        spared=spared,
        genuine=int(np.count_nonzero(outside & ~is_outlier)),
        boxes=boxes,
        box_of_row=box_of_row,
        dots=_dots(is_outlier, values, edges, box_of_row),
        edges=edges,
        counts=counts,
        outlier_counts=_counts(values[is_outlier], edges),
        cloud=Cloud.of(column.numbers, table[against].numbers, is_outlier) if against else None,
        warning=_masking(numbers, step.limit) if step.rule == "z_score" and not step.by else "",
    )


def marks_of(spread: OutlierPreview, selected: Ints, picked: Ints) -> SelectionMarks:
    ids, in_table = spread.table.rows.ids, _marked(spread.table, selected)
    in_plot = _marked(spread.table, picked)
    shown = in_table if len(selected) > 1 else in_table | in_plot
    in_cloud = np.empty(0, np.int64)
    if cloud := spread.cloud:
        in_cloud = np.flatnonzero(shown & (cloud.places >= 0))
        coarse = cloud.places[in_cloud] // (2 * GRID) * GRID + cloud.places[in_cloud] % GRID // 2
        in_cloud = one_each(in_cloud, coarse)
    return SelectionMarks(
        spread,
        _dots(shown, spread.values, spread.edges, spread.box_of_row),
        _counts(spread.values[shown], spread.edges),
        in_cloud,
        ids[in_table & spread.is_outlier],
        ids[in_plot & spread.is_outlier],
    )


def _marked(table: Table, ids: Ints) -> Mask:
    rows = np.zeros(len(table), bool)
    rows[table.rows.positions(ids)] = True
    return rows


def _masking(numbers: Distribution, limit: float) -> str:
    """Explain why z-scores miss outliers here (masking), if they do."""
    if (highest := np.sqrt(numbers.size - 1)) <= limit:
        return (
            f"Z-scores are masked: among {counted(numbers.size, 'value')} none can pass "
            f"{highest:.3g}. Try robust z or IQR fences."
        )
    if not numbers.robust_deviation:
        return ""
    plain = numbers.fences("z_score", limit).outside(numbers.values)
    robust = numbers.fences("robust_z", max(limit, 3.5)).outside(numbers.values)
    if not (hidden := int(numbers.counts[robust & ~plain].sum())):
        return ""
    return (
        f"Z-scores are masked: far values widen the deviation to {figure(numbers.deviation)}, "
        f"which hides {hidden:,} that robust z finds."
    )


def _dots(rows: Mask, values: Floats, edges: Floats, box_of_row: Ints) -> Ints:
    """Choose enough of these rows' positions for every one of them to lie under a dot."""
    positions = np.flatnonzero(rows & np.isfinite(values))
    across = grid_places(values[positions], (edges[0], edges[-1]), 2 * GRID)
    return one_each(positions, box_of_row[positions] * 2 * GRID + across)


def _counts(values: Floats, edges: Floats) -> Floats:
    return np.histogram(values[np.isfinite(values)], edges)[0].astype(float)


def _group_boxes(
    table: Table, step: TreatOutliers, values: Floats, outside: Mask
) -> tuple[list[Box], Ints]:
    """Make a box for each of the largest groups, and one for all other rows."""
    common = categories_of(table[step.by or ""]).commonest(MAX_BOXES)
    names, places = common.names, common.of_rows
    boxes: list[Box] = []
    box_of_row = np.zeros(len(table), int)
    for name, rows in [*members(places, names), ("(others)", np.flatnonzero(places < 0))]:
        if (own := Distribution.of_numbers(values[rows])).size:
            inside = values[rows[~outside[rows] & np.isfinite(values[rows])]]
            reach = Fences(inside.min(initial=np.inf), inside.max(initial=-np.inf))
            box_of_row[rows] = len(boxes)
            boxes.append(Box.of(name, own, reach, step.quartiles))
    return boxes, box_of_row
