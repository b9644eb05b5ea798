"""Telling the user about the values that a step cannot deal with."""

from workbench.table.arrays import Mask
from workbench.table.column import Column
from workbench.wording import counted, quoted


def values_noted(column: Column, marked: Mask, what: str) -> list[str]:
    """Write a sentence on the marked distinct values, or none if nothing is marked."""
    if not marked.any():
        return []
    example = quoted(column.distinct[int(marked.argmax())].as_py())
    return [f"{counted(int(column.counts[marked].sum()), 'value')} {what}, such as {example}."]
