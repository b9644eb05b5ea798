"""The numbers behind the before-and-after charts. The templates draw them."""

from dataclasses import dataclass

import numpy as np

from workbench.compute.distribution import Distribution
from workbench.history.difference import Difference
from workbench.history.privacy import Secrets
from workbench.table.column import Column
from workbench.wording import counted, figure, shortened

MAX_CHARTS = 12
MAX_BARS = 6
# Past this many, a column of words is names or free text, and its commonest values say little.
MAX_CATEGORIES = 200


@dataclass(frozen=True)
class Histogram:
    # The heights are shares of the tallest bar.
    heights: list[float]
    low: str
    high: str
    caption: str


@dataclass(frozen=True)
class BarChart:
    # Each bar's label, count and share of the longest.
    bars: list[tuple[str, int, float]]
    caption: str


@dataclass(frozen=True)
class BeforeAndAfter:
    name: str
    cells_changed: int
    before: Histogram | BarChart
    after: Histogram | BarChart


def comparisons(overall: Difference, secrets: Secrets) -> list[BeforeAndAfter]:
    """Make the charts for the columns that changed most."""
    charts: list[BeforeAndAfter] = []
    for cells in sorted(overall.changed, key=lambda cells: -len(cells.after_positions)):
        if len(charts) < MAX_CHARTS and secrets.shows_cells(cells.before.id, 1):
            before, after = _chart(cells.before, secrets), _chart(cells.after, secrets)
            if before and after:
                count = len(cells.after_positions)
                charts.append(BeforeAndAfter(cells.after.name, count, before, after))
    return charts


def _chart(column: Column, secrets: Secrets) -> Histogram | BarChart | None:
    if column.meaning.role == "identifier":
        return None
    if column.meaning.type == "date":
        return _dates(column)
    return _numbers(column) if column.meaning.is_quantity else _tally(column, secrets)


def _numbers(column: Column) -> Histogram | None:
    numbers = Distribution.of(column)
    if not numbers.size:
        return None
    facts = f"median {figure(numbers.median)} {column.meaning.unit}".strip()
    return _histogram(column, numbers, figure(numbers.minimum), figure(numbers.maximum), facts)


def _dates(column: Column) -> Histogram | None:
    moments = column.distinct_moments.astype("datetime64[D]")
    numbers = np.where(np.isnat(moments), np.nan, moments.astype(np.int64))
    days = Distribution.of_counts(numbers, column.counts)
    if not days.size:
        return None
    low, median, high = (
        str(np.datetime64(int(day), "D")) for day in (days.minimum, days.median, days.maximum)
    )
    return _histogram(column, days, low, high, f"median {median}")


def _histogram(column: Column, values: Distribution, low: str, high: str, facts: str) -> Histogram:
    counts, gaps = values.histogram(36)[1], column.missing_count
    unread = len(column) - gaps - values.size
    caption = facts + f" · {counted(gaps, 'gap')}" + f" · {unread:,} not comparable" * bool(unread)
    return Histogram((counts / counts.max()).tolist(), low, high, caption)


def _tally(column: Column, secrets: Secrets) -> BarChart | None:
    counts = np.where(column.distinct_missing, 0, column.counts)
    if not 0 < (different := np.count_nonzero(counts)) <= MAX_CATEGORIES:
        return None
    top = np.argsort(-counts, kind="stable")[: min(MAX_BARS, different)]
    labels = column.distinct.take(top).to_pylist()
    if not all(secrets.may_show(labels)):
        return None
    bars = [
        (shortened(label, 22), count, count / counts.max())
        for label, count in zip(labels, counts[top].tolist(), strict=True)
    ]
    values, gaps = counted(int(different), "different value"), counted(column.missing_count, "gap")
    return BarChart(bars, f"{values} · {gaps}")
