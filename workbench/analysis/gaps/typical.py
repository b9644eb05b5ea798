"""The value that stands best for others, as the column writes it."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from workbench.analysis.categories import distinct_places
from workbench.table.arrays import Ints
from workbench.table.column import Column


def commonest(column: Column, codes: Ints, counts: Ints) -> str | None:
    """Among these distinct values. A tie goes to the smallest, so row order does not matter."""
    counts = np.where(column.distinct_missing[codes], 0, counts)
    if not counts.any():
        return None
    tied = codes[counts == counts.max()]
    if column.meaning.type == "number" and not np.isnan(column.distinct_numbers[tied]).all():
        return str(column.distinct[int(tied[np.nanargmin(column.distinct_numbers[tied])])].as_py())
    return str(pc.min(column.distinct.take(tied)).as_py())


def spellings(column: Column, categories: Sequence[str]) -> list[str | None]:
    """The commonest way in which each category is written."""
    places = distinct_places(column, categories)
    each = (np.flatnonzero(places == place) for place in range(len(categories)))
    return [commonest(column, codes, column.counts[codes]) for codes in each]
