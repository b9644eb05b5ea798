"""The semantic type of a column, and which of its values are valid."""

from weakref import WeakKeyDictionary

import numpy as np

from workbench.compute.cache import cached_per_named_column
from workbench.compute.chunking import text_batches
from workbench.compute.column_kinds import list_separator
from workbench.table.arrays import Mask
from workbench.table.column import Column
from workbench.table.inference.sample import filled_sample
from workbench.table.inference.semantic_type import SemanticType, recognise

_recognised: WeakKeyDictionary[Column, SemanticType | None] = WeakKeyDictionary()


def semantic_type_of(column: Column) -> SemanticType | None:
    kind = _recognised[column] = _recognise(column)
    return kind


def recognised_so_far(column: Column) -> SemanticType | None:
    """Return the type if a scan has found it. This does no work, so the GUI thread may call it."""
    return _recognised.get(column)


@cached_per_named_column
def _recognise(column: Column) -> SemanticType | None:
    if column.meaning.is_quantity or column.meaning.type == "date":
        return None
    kind = recognise(column.name, *filled_sample(column.cells, column.meaning.missing))
    return None if kind is None or list_separator(column) else kind


@cached_per_named_column
def valid_values(column: Column) -> Mask:
    """Mark the distinct values that the column's type vouches for. With no type, there are none."""
    if not (kind := semantic_type_of(column)):
        return np.zeros(len(column.counts), bool)
    text = column.distinct_tidy
    valid = np.concatenate([kind.valid(text[batch]) for batch in text_batches(text)])
    return valid & ~column.distinct_missing
