"""Explanatory columns: another column that accounts for the gaps, zeros or scale of this one."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.compute.sampling import sample_rows
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import is_gap_flag
from workbench.wording import listed, quoted

# In a wide table each column is compared with its nearest ones, up to this many pairs in all.
MAX_PAIRS = 8_000
SAMPLE_ROWS = 10_000
NEARLY_ALL = 0.95
MAX_GROUPS = 30
MAX_KINDS = 5
MIN_IN_GROUP = 3
MIN_TO_EXPLAIN = 5


@dataclass(frozen=True)
class Explanation:
    """The values of another column that predict a gap or a zero in this one."""

    column: Column
    distinct: Mask
    text: str  # such as: smoker is “No”


def neighbours(table: Table, place: int) -> tuple[Column, ...]:
    reach = max(2, MAX_PAIRS // (2 * len(table.columns)))
    before = table.columns[max(0, place - reach) : place]
    after = table.columns[place + 1 : place + 1 + reach]
    return tuple(column for column in before + after if not is_gap_flag(column))


def condition_for(positions: Ints, others: tuple[Column, ...], rows: int) -> Explanation | None:
    """Find the values of another column that most of these rows hold, and hardly any other row."""
    sample, best, found = positions[:: -(-len(positions) // 100)], 0, None
    rest = np.setdiff1d(sample_rows(rows, 200), positions, assume_unique=True)
    for other in others:
        codes, elsewhere = np.sort(other.codes[sample]), np.sort(other.codes[rest])
        held = np.searchsorted(elsewhere, codes, "right") - np.searchsorted(elsewhere, codes)
        apart = held * rows <= 0.25 * other.counts[codes] * min(rows, 200)
        code = codes[len(codes) // 2]  # a majority value is also the median
        # A condition is short to say: one value has most of these rows, or a few have all others.
        is_few = np.count_nonzero(np.diff(elsewhere)) < MAX_KINDS
        if apart.mean() <= 0.5 or not (is_few or 2 * (codes == code).sum() > len(codes)):
            continue
        inside = np.bincount(other.codes[positions], minlength=len(other.counts))
        whole = (inside >= NEARLY_ALL * other.counts) & ~other.distinct_missing
        if not is_few or inside[~whole].sum() > 0.1 * min(len(positions), rows - len(positions)):
            whole &= 2 * inside > len(positions)
        # Any row agrees with itself, so the first of each further value is no evidence.
        count = int(inside[whole].sum() - whole.sum() + 1)
        by_chance = count * math.log(len(positions) / rows) + math.log(len(others))
        if count >= max(MIN_TO_EXPLAIN, best + 1) and by_chance < math.log(0.02):
            # Other spellings and other answers of a short list count too: N, no, never.
            also = whole | (inside >= 0.75 * other.counts) & (len(inside) <= MAX_GROUPS)
            also &= ~other.distinct_missing
            commonest = np.argsort(-inside * whole, kind="stable")[: whole.sum()]
            values = listed(map(quoted, other.distinct_tidy.take(commonest).to_pylist()), 3, "or")
            best, found = count, Explanation(other, also, f"{other.name} is {values}")
    return found


def possible_strata(columns: tuple[Column, ...]) -> list[Column]:
    return [c for c in columns if c.meaning.type == "text" and 2 <= len(c.counts) <= 4 * MAX_GROUPS]


def stratifying_column(column: Column, numbers: Floats, categories: list[Column]) -> Column | None:
    """Find the category that explains most of the numbers' variance, as a currency or species may.
    `numbers` has one item per distinct value, and is NaN for those to leave out."""
    if not categories:
        return None
    rows = np.arange(min(len(column), SAMPLE_ROWS))
    if len(column) > SAMPLE_ROWS:
        rows = np.random.default_rng(0).integers(0, len(column), SAMPLE_ROWS)
    values = numbers[column.codes[rows]]
    rows, values = rows[np.isfinite(values)], values[np.isfinite(values)]
    if len(values) < 10 or values.min() == values.max():
        return None
    # Magnitudes reveal a rare group that lies far off, while ranks are robust to outliers.
    sizes = np.arcsinh(values / (np.abs(values[values != 0]).min().clip(1e-100)))
    ranks = np.searchsorted(np.sort(values), values).astype(float)
    scores = [
        max(_variance_explained(measure, other.codes[rows]) for measure in (sizes, ranks))
        for other in categories
    ]
    return categories[int(np.argmax(scores))] if max(scores) >= 0.5 else None


def _variance_explained(measure: Floats, codes: Ints) -> float:
    counts, centred = np.bincount(codes), measure - measure.mean()
    groups, total = counts >= MIN_IN_GROUP, centred @ centred
    if not 2 <= groups.sum() <= MAX_GROUPS or not 0 < total < math.inf:
        return 0
    between = (np.bincount(codes, centred)[groups] ** 2 / counts[groups]).sum()
    return float(1 - (1 - between / total) * (len(codes) - 1) / (len(codes) - groups.sum()))
