"""Kinds of text column that checks must treat differently: prose, and lists of items."""

import numpy as np
import pyarrow.compute as pc

from workbench.table.arrays import Array, to_mask
from workbench.table.column import Column

SAMPLE_VALUES = 2_000
# Names, addresses and titles of things stay under this many words on average.
PROSE_WORDS = 7
_SEPARATORS = ("|", ";", ",")


def sample_of(column: Column) -> Array:
    """Some of the distinct values that are not gaps, from all over the column."""
    filled = np.flatnonzero(~column.distinct_missing)
    return column.distinct_tidy.take(filled[:: -(-len(filled) // SAMPLE_VALUES) or 1])


def is_prose(column: Column) -> bool:
    """Free text, in which an unusual letter case, shape or value is no sign of an error."""

    def judge() -> bool:
        if column.meaning.type != "text" or not len(text := sample_of(column)):
            return False
        words = np.asarray(pc.count_substring(text, " ")) + 1
        return bool(words.mean() >= PROSE_WORDS) and list_separator(column) is None

    return column.cells.derived(("prose", column.meaning), judge)


def list_separator(column: Column) -> str | None:
    """The mark between items, if the cells are lists such as `latex; pollen`."""

    def judge() -> str | None:
        text = sample_of(column)
        return next((mark for mark in _SEPARATORS if _separates_items(text, mark)), None)

    if column.meaning.type != "text":
        return None
    return column.cells.derived(("separator", column.meaning), judge)


def _separates_items(text: Array, mark: str) -> bool:
    """Lists differ in length, and an item can stand anywhere. In `Leeds, UK` it cannot."""
    several = to_mask(pc.match_substring(text, mark))
    if several.sum() < max(2, 0.15 * len(text)):
        return False
    if mark == "|":
        return True
    lists = pc.split_pattern(text, mark)
    lengths = np.asarray(pc.list_value_length(lists))
    items = pc.utf8_trim_whitespace(lists.flatten())
    if lengths.min() == lengths.max() or pc.mean(pc.count_substring(items, " ")).as_py() > 3:
        return False
    first = np.zeros(len(items), bool)
    first[np.cumsum(lengths) - lengths] = True
    also_first = to_mask(pc.is_in(items.filter(~first), items.filter(first)))
    return bool(also_first.mean() >= 0.4)
