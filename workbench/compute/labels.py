"""A column as labels: cells that say the same share one, however they are written."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from workbench.compute.cache import cached_per_column
from workbench.compute.grouping import renumbered
from workbench.table.arrays import Array, Floats, Ints, Mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.text import case_folded

# The label of a gap, and of a number in another unit, which cannot be compared.
NONE = -1
# A column with more distinct values than this share of its rows repeats too little to compare.
MOST_DISTINCT = 0.8


@dataclass(frozen=True, eq=False)
class Labels:
    column: Column
    of_distinct: Ints
    counts: Ints
    usual: Ints  # for each label, the distinct value that is its commonest spelling

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def of_rows(self) -> Ints:
        return self.of_distinct.take(self.column.codes)

    def at(self, positions: Ints) -> Ints:
        return self.of_distinct.take(self.column.codes.take(positions))

    def text(self, labels: Ints) -> Array:
        return self.column.distinct_tidy.take(self.usual[labels])

    @cached_property
    def chance(self) -> float:
        """How often two filled rows agree by luck."""
        return float(np.square(self.counts / max(1, self.counts.sum())).sum())


@cached_per_column
def repeats_itself(column: Column) -> bool:
    filled = ~column.distinct_missing
    return bool(0 < filled.sum() <= MOST_DISTINCT * column.counts[filled].sum())


def labels_of(column: Column) -> Labels:
    """Spaces, letter case and the way a number or a date is written make no difference."""
    return Labels(column, *_label(column))


def commonest(groups: Ints, counts: Ints | Floats) -> Ints:
    """For each group, numbered from 0, its member with the highest count; the first on a tie."""
    most = np.zeros(groups.max(initial=-1) + 1, counts.dtype)
    np.maximum.at(most, groups, counts)
    tops = np.flatnonzero(counts == most[groups])[::-1]
    best = np.zeros(len(most), np.int64)
    best[groups[tops]] = tops
    return best


def totals(groups: Ints, amounts: Ints | Mask, length: int) -> Ints:
    return np.bincount(groups, amounts, length).astype(np.int64)


@cached_per_column
def _label(column: Column) -> tuple[Ints, Ints, Ints]:
    usable = ~column.distinct_missing
    read = np.zeros(len(usable), bool)
    keys = np.zeros(len(usable), np.int64)
    if column.meaning.type == "date":
        moments = column.distinct_moments
        read, keys = ~np.isnat(moments), moments.astype(np.int64)
    elif column.meaning.is_quantity:
        numbers = column.distinct_numbers + 0.0
        # The last bits of a float are noise: 0.055999999999999994 is 0.056.
        read, keys = ~np.isnan(numbers), (numbers.view(np.int64) + 4) >> 3
        if column.cells.is_text:
            usable &= read | ~column.number_parts.is_number
    unread = usable & ~read
    labels = np.full(len(usable), NONE, np.int32)
    labels[read] = renumbered(keys[read])
    text = case_folded(column.distinct_tidy.filter(pa.array(unread)))
    labels[unread] = Cells.of(text).codes + labels.max(initial=NONE) + 1
    kept = np.flatnonzero(labels != NONE)
    usual = kept[commonest(labels[kept], column.counts[kept])]
    return labels, totals(labels[kept], column.counts[kept], len(usual)), usual
