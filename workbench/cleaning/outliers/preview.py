"""The preview of outlier treatment: which training values are outliers, and where they lie."""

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


class OutlierPreview:
    """What the outlier plots draw. The per-row arrays follow `table`, the training rows."""

    def __init__(
        self,
        table: Table,
        step: TreatOutliers,
        scores: Floats | None,
        judged: Judged,
        against: str | None,
    ) -> None:
        """`scores` are given for a multivariate rule, and are drawn in place of the numbers."""
        self.step, self.table, column = step, table, table[step.columns[0]]
        if against:
            plottable(column)
            plottable(table[against])
        if scores is None:
            learned, values, numbers = step.fit(table), column.numbers, plottable(column)
            low, high = step.row_fences(table, column, learned)
            overall = step.fences(column, learned)
            fences = Fences(overall["low"], overall["high"])
        else:
            values, numbers = scores, Distribution.of_numbers(scores)
            fences = Fences(-1, step.limit)
            low, high = np.array([fences.low]), np.array([fences.high])
        self.values, self.numbers, self.fences = values, numbers, fences
        outside = beyond(values, low, high)
        # The ids of the rows that were judged genuine, and how many of them lie outside.
        genuine = [judged.rows_judged(CHECK, table[name].id) for name in step.columns]
        self.spared: Ints = reduce(np.intersect1d, genuine)
        self.is_outlier = is_outlier = outside & ~_marked(table, self.spared)
        self.genuine = int(np.count_nonzero(outside & ~is_outlier))
        self.edges, self.counts = numbers.histogram()
        self.outlier_counts = _counts(values[is_outlier], self.edges)
        if step.by:
            self.boxes, self.box_of_row = _group_boxes(table, step, values, outside)
        else:
            self.boxes = [Box.of("", numbers, fences, step.quartiles)]
            self.box_of_row = np.zeros(len(table), int)
        self.dots = self.dots_for(is_outlier)
        self.cloud = Cloud(column.numbers, table[against].numbers, is_outlier) if against else None
        self.warning = (
            _masking(numbers, step.limit) if step.rule == "z_score" and not step.by else ""
        )

    def dots_for(self, rows: Mask) -> Ints:
        """Choose enough of these rows' positions for each to lie under a dot beside the boxes."""
        positions = np.flatnonzero(rows & np.isfinite(self.values))
        across = grid_places(self.values[positions], (self.edges[0], self.edges[-1]), 2 * GRID)
        return one_each(positions, self.box_of_row[positions] * 2 * GRID + across)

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


class SelectionMarks:
    """Where the rows that are selected in the table lie in the plots."""

    def __init__(self, spread: OutlierPreview, selected: Ints, picked: Ints) -> None:
        in_table, in_plot = _marked(spread.table, selected), _marked(spread.table, picked)
        shown = in_table if len(selected) > 1 else in_table | in_plot
        self.spread, self.in_boxes = spread, spread.dots_for(shown)
        self.counts = _counts(spread.values[shown], spread.edges)
        self.in_cloud: Ints = np.empty(0, np.int64)
        if cloud := spread.cloud:
            rows = np.flatnonzero(shown & (cloud.places >= 0))
            coarse = cloud.places[rows] // (2 * GRID) * GRID + cloud.places[rows] % GRID // 2
            self.in_cloud = one_each(rows, coarse)
        # Ids of the outliers among the selected rows, and among those picked in a plot.
        self.selected = spread.table.rows.ids[in_table & spread.is_outlier]
        self.picked = spread.table.rows.ids[in_plot & spread.is_outlier]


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
