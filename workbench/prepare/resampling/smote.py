"""SMOTE: synthesising rows by interpolating between neighbours of one class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.compute.matrices import EncodedColumn, matrix_of
from workbench.prepare.baseline_models import on_one_core
from workbench.prepare.features import Feature, readings_of
from workbench.prepare.targets import magnitudes
from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column
from workbench.table.table import Table

# Neighbours are sought within random blocks of a large class, so that the time is linear.
BLOCK_ROWS = 2_000
_BATCH_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class SyntheticRows:
    # For each new row, the position of the real row nearest to it, whose categories it takes.
    nearest: Ints
    # The new values of each numeric column, by its name.
    numbers: dict[str, Floats]


def holds_amounts(column: Column) -> bool:
    """Whether it is continuous. A column of two values, such as a one-hot one, is categorical."""
    is_number = column.meaning.is_quantity and column.meaning.attribute in ("interval", "ratio")
    return is_number and np.isfinite(magnitudes(column)).sum() > 2


class Smote:
    """A SMOTE sampler. Distances count numbers in deviations, and a different category as one."""

    def __init__(self, table: Table, columns: Sequence[Column], neighbours: int, seed: int) -> None:
        self._neighbours, self._seed = neighbours, seed
        features = [Feature.of(column) for column in progress.track(columns)]
        self._readings = readings_of(features, table)
        widths = [reading.levels or 1 for reading in self._readings]
        self._units = np.repeat([_unit(reading) for reading in self._readings], widths)
        starts = zip(columns, np.cumsum([0, *widths]).tolist(), strict=False)
        self._amounts = {column.name: start for column, start in starts if holds_amounts(column)}

    def between(self, positions: Ints, count: int) -> list[SyntheticRows]:
        """Synthesise `count` rows between the rows at these positions, in batches."""
        if len(positions) > BLOCK_ROWS:
            positions = np.random.RandomState(self._seed).permutation(positions)
        blocks = np.array_split(positions, -(-len(positions) // BLOCK_ROWS))
        counts = np.diff(np.arange(len(blocks) + 1) * count // len(blocks))
        batch = max(1000, _BATCH_CELLS // len(self._units))
        made: list[SyntheticRows] = []
        for block, wanted in zip(blocks, counts.tolist(), strict=True):
            matrix = matrix_of(self._readings, block) / self._units
            for start in range(0, wanted, batch):
                progress.report(sum(len(each.nearest) for each in made) / count)
                with on_one_core():
                    new, nearest = self._drawn(matrix, min(batch, wanted - start), len(made))
                numbers = {name: new[:, n] * self._units[n] for name, n in self._amounts.items()}
                made.append(SyntheticRows(block[nearest], numbers))
        return made

    def _drawn(self, matrix: Floats, count: int, batch: int) -> tuple[Floats, Ints]:
        """Return new rows, and the real row nearest to each.

        The draws are imbalanced-learn's, but that library also seeks the neighbours of rows that
        are never drawn, and does not say where a row is from.
        """
        from sklearn.neighbors import NearestNeighbors

        if not (neighbours := min(self._neighbours, len(matrix) - 1)):
            # There is nothing to lie between, so the only row of a class is copied.
            return matrix.repeat(count, axis=0), np.zeros(count, np.int64)
        chance = np.random.RandomState((self._seed + batch) % 2**32)
        rows, nth = np.divmod(chance.randint(len(matrix) * neighbours, size=count), neighbours)
        shares = chance.uniform(size=count)[:, None]
        drawn, places = np.unique(rows, return_inverse=True)
        search = NearestNeighbors(n_neighbors=neighbours + 1).fit(matrix)
        # Each row comes first among its own neighbours.
        near = search.kneighbors(matrix[drawn], return_distance=False)
        new = matrix[rows]
        new += shares * (matrix[near[places, nth + 1]] - new)
        return new, _nearest(new, matrix, near[places])


def _unit(reading: EncodedColumn) -> float:
    if reading.levels:
        return float(np.sqrt(2))
    values = reading.distinct[reading.codes]
    span = np.ptp(values)
    return float(values.std() if span and len(reading.distinct) > 2 else span) or 1.0


def _nearest(new: Floats, real: Floats, candidates: Ints) -> Ints:
    """Find the real row nearest to each new one, and of equal rows the earliest.

    No row is nearer to a point between two neighbours than the first one's own neighbours, so only
    those are `candidates`.
    """
    offsets = (new - real[each] for each in candidates.T)
    squares = [np.einsum("ij,ij->i", each, each) for each in offsets]
    nearest = candidates[np.arange(len(new)), np.argmin(squares, axis=0)]
    whole = np.ascontiguousarray(real).view(f"V{real.shape[1] * real.itemsize}")[:, 0]
    _, earliest, kinds = np.unique(whole, return_index=True, return_inverse=True)
    return np.asarray(earliest[kinds[nearest]])
