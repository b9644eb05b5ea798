"""What the rows around a cell say of it, in a column that comes in runs or in cycles."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from workbench.compute.cache import cached_per_column
from workbench.table.arrays import Ints
from workbench.table.column import Column

SAMPLE_ROWS = 600
LONGEST_CYCLE = 100
# A cell's neighbours are this many steps away, where a step is a row or a whole cycle.
STEPS = (-3, -2, -1, 1, 2, 3)


@cached_per_column
def _rhythm(column: Column) -> tuple[int, float]:
    """Return the step at which values recur most, and how often they do beyond chance (kappa)."""
    codes = column.codes[:SAMPLE_ROWS]
    windows = sliding_window_view(codes, min(LONGEST_CYCLE, len(codes) // 3) + 1)
    agreement = (windows[:, 1:] == windows[:, :1]).mean(axis=0)
    chance = np.square(np.unique(codes, return_counts=True)[1] / len(codes)).sum()
    if not len(agreement) or chance == 1:
        return 1, 0.0
    # Multiples of the step do as well as the step itself, and by luck better.
    step = int((agreement - chance >= 0.8 * (agreement.max() - chance)).argmax())
    return step + 1, float((agreement[step] - chance) / (1 - chance))


def sequence_evidence(column: Column, rows: Ints) -> dict[str, ArrayLike]:
    step, regularity = _rhythm(column)
    places = rows + step * np.array(STEPS)[:, None]
    inside = (places >= 0) & (places < len(column))
    around = column.codes.take(places, mode="clip")
    alike = inside & (around == column.codes[rows])
    other = inside & ~alike
    return {
        "regularity": regularity,
        "like_neighbours": alike.sum(axis=0) / inside.sum(axis=0).clip(min=1),
        # This counts the pairs of neighbours, one on each side, that agree on another value.
        "interrupts": ((around[:3, None] == around[3:]) & other[:3, None] & other[3:]).sum((0, 1)),
        "share": column.counts[column.codes[rows]] / len(column),
    }
