"""Label encoding, in which cells that mean the same share a label however they are written."""

import numpy as np
import pyarrow as pa

from workbench.compute.cache import cached_per_column
from workbench.compute.grouping import NO_GROUP, ColumnGrouping, commonest, renumbered, totals
from workbench.table.arrays import Ints
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.text import case_folded

# A column with more distinct values than this share of its rows repeats too little to compare.
MAX_DISTINCT = 0.8


@cached_per_column
def repeats_itself(column: Column) -> bool:
    filled = ~column.distinct_missing
    return bool(0 < filled.sum() <= MAX_DISTINCT * column.counts[filled].sum())


def labels_of(column: Column) -> ColumnGrouping:
    """Group the values, ignoring spaces, letter case and the format of numbers and dates. A label
    goes by its commonest spelling. A number in another unit cannot be compared, and has none."""
    return ColumnGrouping(column, column.distinct_tidy, *_label(column))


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
    labels = np.full(len(usable), NO_GROUP, np.int32)
    labels[read] = renumbered(keys[read])
    text = case_folded(column.distinct_tidy.filter(pa.array(unread)))
    labels[unread] = Cells.of(text).codes + labels.max(initial=NO_GROUP) + 1
    kept = np.flatnonzero(labels != NO_GROUP)
    usual = kept[commonest(labels[kept], column.counts[kept])]
    return labels, usual, totals(labels[kept], column.counts[kept], len(usual))
