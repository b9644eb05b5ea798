"""Measures of sparsity, the curse of dimensionality, and of memory saved by downcasting."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.grouping import renumbered
from workbench.compute.matrices import has_amounts
from workbench.errors import WorkbenchError
from workbench.prepare.features import Feature, feature_columns, sampled
from workbench.prepare.targets import magnitudes
from workbench.table.arrays import Array, Ints, to_floats
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.typed import typed

DISTANCE_ROWS = 1_000


class Sparsity:
    """How thinly rows fill a grid with `bins` of equal width for numbers, and one per category."""

    def __init__(self, table: Table, bins: int) -> None:
        columns = feature_columns(table)
        if not columns or len(table) < 3:
            raise WorkbenchError("This takes a feature and at least three rows.")
        self.rows, self.features = len(table), len(columns)
        # The number of cells in the grid can overflow a float.
        self.cells, places = 1, np.zeros(len(table), np.int64)
        with progress.part(0, 0.6):
            for column in progress.track(columns):
                of_distinct, count = _bins(column, bins)
                self.cells *= count
                if places.max() + 1 < len(table):
                    keys = places * (of_distinct.max() + 1) + of_distinct[column.codes]
                    places = renumbered(keys)
        rows = sampled(table, DISTANCE_ROWS)
        self.occupied, self.distance_rows = int(places.max()) + 1, len(rows)
        with progress.part(0.6, 1):
            self.distance_ratios = _distance_ratios(feature_columns(rows))

    def neighbourhood_span(self, share: float = 0.1) -> float:
        """Return the share of each range that a box must span to hold `share` of uniform data."""
        return float(share ** (1 / self.features))


def _bins(column: Column, bins: int) -> tuple[Ints, int]:
    """Return the bin of each distinct value, and the number of bins."""
    numbers = magnitudes(column) if has_amounts(column) else np.empty(0)
    if (known := ~np.isnan(numbers)).sum() <= bins:
        of_distinct = renumbered(
            np.where(column.distinct_missing, -1, np.arange(len(column.counts)))
        )
        return of_distinct, int(of_distinct.max()) + 1
    edges = np.linspace(numbers[known].min(), numbers[known].max(), bins + 1)[1:-1]
    return np.where(known, np.searchsorted(edges, numbers), bins), bins + int(not known.all())


def _distance_ratios(columns: list[Column]) -> dict[int, float]:
    """Give the median ratio of a row's nearest distance to its farthest, by features used."""
    from sklearn.metrics import euclidean_distances

    counts = np.unique(np.geomspace(1, len(columns), 12).round()).astype(int).tolist()
    squares = np.zeros((len(columns[0]),) * 2)
    ratios, done = {}, 0
    for count in progress.track(counts):
        blocks = [Feature.of(column).standard_block(column) for column in columns[done:count]]
        squares += euclidean_distances(np.hstack(blocks), squared=True)
        nearest = np.partition(squares, 1, axis=1)[:, 1]
        ratios[count] = float(np.median(np.sqrt(nearest / squares.max(axis=1).clip(min=1e-300))))
        done = count
    return ratios


@dataclass(frozen=True)
class Downcast:
    name: str
    usual_bytes: int
    narrow_type: str
    narrow_bytes: int


def narrowings(table: Table) -> list[Downcast]:
    """Find each column's narrowest lossless type, listing the largest savings first."""
    found = [_downcast(column) for column in progress.track(table.columns)]
    return sorted(found, key=lambda each: each.narrow_bytes - each.usual_bytes)


def _downcast(column: Column) -> Downcast:
    values, rows = typed(column).distinct, len(column)
    if values.type == pa.string():
        lengths = pc.binary_length(values).fill_null(0).to_numpy() + 4
        usual = int((lengths * column.counts).sum())
        coded = int(lengths.sum()) + rows * _integer_type(0, len(values)).itemsize
        return Downcast(
            column.name, usual, "category" if coded < usual else "text", min(coded, usual)
        )
    width = math.ceil(values.type.bit_width / 8) if pa.types.is_primitive(values.type) else 16
    narrow = _number_type(values)
    if narrow is None or narrow.itemsize >= width:
        return Downcast(column.name, rows * width, str(values.type), rows * width)
    return Downcast(column.name, rows * width, narrow.name, rows * narrow.itemsize)


def _number_type(values: Array) -> np.dtype | None:
    if not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
        return None
    numbers = to_floats(values)
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers) or np.abs(numbers).max() >= 2**53:
        return None
    if not (numbers % 1).any():
        return _integer_type(int(numbers.min()), int(numbers.max()))
    return np.dtype("float32") if (numbers.astype(np.float32) == numbers).all() else None


def _integer_type(low: int, high: int) -> np.dtype:
    return np.min_scalar_type(high if low >= 0 else min(low, -high - 1))
