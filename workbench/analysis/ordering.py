"""Sorting rows by what a column means."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import Ints, texts
from workbench.table.column import Column


def sort_order(column: Column, descending: bool = False) -> Ints:
    """Row positions, stably sorted. Unreadable values come last either way, and then gaps."""
    if column.meaning.levels:
        value = pc.index_in(column.distinct, texts(column.meaning.levels))
    elif column.meaning.type == "number":
        value = pa.array(column.distinct_numbers, from_pandas=True)
    elif column.meaning.type == "date":
        value = pa.array(column.distinct_moments, from_pandas=True)
    else:
        value = pc.utf8_lower(column.distinct_tidy)
    direction = "descending" if descending else "ascending"
    keys = pa.table({"gap": column.distinct_missing, "value": value, "text": column.distinct})
    order = pc.sort_indices(keys, [("gap", "ascending"), ("value", direction), ("text", direction)])
    # numpy sorts 16-bit keys by radix, ten times as fast as wider ones.
    rank = np.empty(len(order), np.uint16 if len(order) <= 2**16 else np.int32)
    rank[order.to_numpy()] = np.arange(len(order))
    return np.argsort(rank[column.codes], kind="stable")
