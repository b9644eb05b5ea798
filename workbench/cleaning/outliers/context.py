"""Evidence about a number from its context: the rows around it, its peers, and its own row."""

from collections.abc import Sequence

import numpy as np

from workbench.cleaning.explanatory_columns import SAMPLE_ROWS
from workbench.cleaning.outliers.bulk import Bulk, Evidence, Spread, magnitude
from workbench.compute.cache import cached_per_column
from workbench.compute.distribution import GroupedDistribution
from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column

# Of the cells that a context proposes, this many are weighed, the furthest first.
MAX_CELLS = 1_000
_PARTNERS = 4
_WINDOW = np.array([-1, 1, -2, 2, -3, 3])


def furthest(distances: Floats, least: float, most: int = MAX_CELLS) -> Ints:
    """Return the places of the largest distances, if they are over `least`."""
    places = np.flatnonzero(distances > least)
    return places if len(places) <= most else places[distances[places].argpartition(-most)[-most:]]


def _spaced(rows: int, most: int) -> Ints:
    """Choose rows by the golden ratio, which is in step with no period of the table."""
    return (
        np.arange(rows) if rows <= most else (np.arange(most) * 0.6180339887 % 1 * rows).astype(int)
    )


class Series:
    """A column's numbers in their order, where each may follow from those around it."""

    def __init__(self, column: Column, bulk: Bulk) -> None:
        self._column, rows = column, _spaced(len(column) - 1, 500)
        own, self._unit = self._at(rows), 10.0**bulk.places.centre / 2
        self._steps = Spread(np.abs(self._at(rows + 1) - own))
        self._step = self._steps.at(0.4) + self._unit
        by_chance = Spread(np.abs(np.roll(own, len(rows) // 3) - own)).at(0.4) + self._unit
        self._roughness = self._step / by_chance

    def _at(self, rows: Ints) -> Floats:
        return self._column.distinct_numbers[self._column.codes[rows]]

    def proposed(self) -> Ints:
        if not self._roughness < 0.25:
            return np.empty(0, np.int64)
        steps = np.diff(self._column.numbers)
        turns = np.flatnonzero(steps[:-1] * steps[1:] < 0)
        jumps = np.minimum(np.abs(steps[turns]), np.abs(steps[turns + 1]))
        return turns[furthest(jumps, 8 * self._step)] + 1

    def evidence(self, rows: Ints) -> Evidence:
        places, last = rows[:, None] + _WINDOW, len(self._column) - 1
        outside = (places < 0) | (places > last)
        own, around = self._at(rows), np.where(outside, np.nan, self._at(places.clip(0, last)))
        expected = _middle(around)
        jump, local = np.abs(own - expected), _middle(np.abs(around - expected[:, None]))
        jump *= 1 if self._roughness < 0.5 else np.nan
        return {
            "roughness": self._roughness,
            "step_variety": self._steps.at(0.75) / self._step,
            "jump": jump / self._step,
            "local_jump": jump / (local + self._unit),
            "alone_in_rows": _middle(np.abs(around - own[:, None]), 0) / (jump + self._unit),
            "bridged": jump / (np.abs(around[:, 0] - around[:, 1]) + self._step),
        }


def _middle(windows: Floats, share: float = 0.5) -> Floats:
    """Return a quantile of each row's known numbers."""
    rank = ((np.isfinite(windows).sum(axis=1) - 1) * share).astype(int)
    return np.asarray(np.sort(windows)[np.arange(len(windows)), rank])


class Peers:
    """The rows of the same category, if one sets the numbers' scale, as a currency may."""

    def __init__(self, column: Column, bulk: Bulk, category: Column | None) -> None:
        self._column, self._bulk, numbers = column, bulk, column.distinct_numbers
        self.category = category
        if self.category:
            # Positive numbers are compared by ratio, and others by difference.
            low = bulk.linear.at(0.1)
            self._unit = low / 10 if low > 0 else bulk.linear.deviation
            self._measure = np.arcsinh(numbers / self._unit)
            rows = _spaced(len(column), SAMPLE_ROWS)
            codes, measures = self.category.codes[rows], self._measure[column.codes[rows]]
            found = GroupedDistribution.of(measures, codes)
            self._centres, self._deviations = np.full((2, len(self.category.counts)), np.nan)
            self._centres[found.groups] = np.where(found.sizes > 2, found.median, np.nan)
            # A small group's own deviation may be low by chance, or by rounding.
            pooled = Spread(measures - self._centres[codes]).deviation
            step = 10.0**bulk.places.centre / self._unit / np.cosh(found.median)
            least = np.fmax(pooled / 2, step)
            self._deviations[found.groups] = np.maximum(found.robust_deviation, least)

    def scores(self, rows: Ints | slice) -> Floats:
        own = self._column.codes[rows]
        if not self.category:
            return np.full(len(own), np.nan)
        codes = self.category.codes[rows]
        return np.asarray(
            np.abs(self._measure[own] - self._centres[codes]) / self._deviations[codes]
        )

    def magnitudes(self, rows: Ints) -> Floats:
        """Return the magnitude that is usual for each of these rows."""
        if self.category:
            return magnitude(np.sinh(self._centres[self.category.codes[rows]]) * self._unit)
        return np.full(len(rows), self._bulk.log.centre)

    def proposed(self) -> Ints:
        return furthest(self.scores(slice(None if self.category else 0)), 5)


@cached_per_column
def _sketch(column: Column) -> tuple[Floats, Spread]:
    """Return a sample's ranks as a unit vector, with the spread of its numbers."""
    numbers = column.distinct_numbers[column.codes[_spaced(len(column), 100)]]
    spread = Spread(numbers)
    ranks = spread.sorted.searchsorted(numbers) + spread.sorted.searchsorted(numbers, "right")
    ranks = np.where(np.isfinite(numbers), ranks - len(spread.sorted), 0)
    return ranks / max(1.0, float(np.sqrt(ranks @ ranks))), spread


def row_evidence(column: Column, others: Sequence[Column], rows: Ints, scores: Floats) -> Evidence:
    """Say whether the row's other numbers are extreme too, as a large country's all are."""
    own, ranks = column.distinct_numbers[column.codes[rows]], _sketch(column)[0]
    links = np.array([ranks @ _sketch(other)[0] for other in others])
    theirs = np.full((_PARTNERS, len(rows)), np.nan)
    for place, link in enumerate(np.argsort(-np.abs(links))[:_PARTNERS]):
        numbers = others[link].distinct_numbers[others[link].codes[rows]]
        # The same code in another column is no confirmation.
        numbers[(numbers == own) & (own != 0)] = np.nan
        theirs[place] = _sketch(others[link])[1].score(numbers) * np.sign(links[link] * scores)
    most = np.nan_to_num(np.fmax.reduce(np.abs(theirs)))
    return {
        "correlation": np.abs(links).max(initial=0),
        "partner_score": np.nan_to_num(theirs[0]),
        "beyond_row": np.abs(scores) / (1 + most),
    }
