"""Quoting the text of cells in sentences for the user."""

import pyarrow.compute as pc

from workbench.table.arrays import Array, Mask, joined
from workbench.table.column import Column
from workbench.wording import counted, quoted

LONGEST_QUOTE = 60


def cut_short(text: Array) -> Array:
    cut = joined(pc.utf8_slice_codeunits(text, 0, LONGEST_QUOTE - 1), "…")
    return pc.if_else(pc.greater(pc.utf8_length(text), LONGEST_QUOTE), cut, text)


def values_noted(column: Column, marked: Mask, what: str) -> list[str]:
    """Write a sentence on the marked distinct values, or none if nothing is marked."""
    if not marked.any():
        return []
    example = quoted(column.distinct[int(marked.argmax())].as_py())
    return [f"{counted(int(column.counts[marked].sum()), 'value')} {what}, such as {example}."]
