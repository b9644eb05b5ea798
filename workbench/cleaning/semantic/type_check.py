"""The check for values that are not of their column's semantic type."""

from collections.abc import Iterator
from functools import partial

import pyarrow.compute as pc

from workbench.cleaning.flagging import Problem, rows_filled, rows_holding, value_check
from workbench.cleaning.semantic.semantic_types import semantic_type_of
from workbench.compute.chunking import map_in_batches
from workbench.table.arrays import to_mask
from workbench.table.column import Column


@value_check("format")
def semantic_types(column: Column) -> Iterator[Problem]:
    if rows_filled(column) < 6 or not (kind := semantic_type_of(column)):
        return
    judged, fits = ~column.distinct_missing, partial(pc.match_substring_regex, pattern=kind.pattern)
    odd = judged & ~to_mask(map_in_batches(fits, column.distinct_tidy))
    reason = (
        f"{rows_holding(column, judged & ~odd):,} other rows hold {kind.noun}, and this is none."
    )
    yield Problem("format", "likely", f"Not {kind.noun}", reason, odd)
