"""Quoting the text of cells in sentences for the user."""

import pyarrow.compute as pc

from workbench.table.arrays import Array, joined

LONGEST_QUOTE = 60


def cut_short(text: Array) -> Array:
    cut = joined(pc.utf8_slice_codeunits(text, 0, LONGEST_QUOTE - 1), "…")
    return pc.if_else(pc.greater(pc.utf8_length(text), LONGEST_QUOTE), cut, text)
