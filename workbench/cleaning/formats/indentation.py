"""Telling significant whitespace, such as indentation and alignment, from stray spaces."""

import numpy as np
import pyarrow.compute as pc

from workbench.compute.column_kinds import holds_verbatim
from workbench.table.arrays import Ints, Mask, matches, to_mask
from workbench.table.column import Column
from workbench.table.verbatim import is_verbatim

_INDENTS = " \t\N{NO-BREAK SPACE}\N{EM SPACE}\N{IDEOGRAPHIC SPACE}"
# In Markdown, two spaces at the end of a line break it.
_INDENTED_LINE = r"\S  \r?\n\S|\n([ \x{a0}]{2}|\t)[ \x{a0}\t]*\S"
_ALIGNED_LINES = r"\S(   |\t).*\S.*\n.*\S(  |\t).*\S|\S(  |\t).*\S.*\n.*\S(   |\t).*\S"
_WIDE_GAP = r"\S(  | ?\t)\s*\S"
MIN_SHARE = 0.1


def has_layout(column: Column, untidy: Mask) -> Mask:
    """Mark the untidy distinct values whose spaces lay out an outline, code or aligned fields."""
    found = np.zeros(len(untidy), bool)
    if column.meaning.type != "text":
        return found
    text = column.distinct.filter(untidy)
    found[untidy] = matches(text, f"{_INDENTED_LINE}|{_ALIGNED_LINES}")
    gapped = untidy.copy()
    gapped[untidy] = matches(text, _WIDE_GAP)
    if holds_verbatim(column):
        found[untidy] |= matches(text, rf"^(  |\t)|{_WIDE_GAP}") & ~is_verbatim(text)
    elif gapped.any() and _has_fields(column, gapped):
        found |= gapped
    depths = np.zeros(len(untidy), np.int32)
    depths[untidy] = pc.subtract(
        pc.utf8_length(text), pc.utf8_length(pc.utf8_ltrim(text, _INDENTS))
    )
    depths[column.distinct_missing] = 0
    return found | (depths > 0) if _is_outline(column, depths) else found


def _has_fields(column: Column, gapped: Mask) -> bool:
    """Whether the spaces within values bring them all to one width, or most values have a tab."""
    text = column.distinct.filter(~column.distinct_missing)
    if len(text) < 3:
        return False
    if 2 * matches(column.distinct.filter(gapped), r"\S\t\S").sum() > len(text):
        return True
    return gapped.sum() > 1 and len(pc.utf8_length(pc.utf8_rtrim(text, " ")).unique()) == 1


def _is_outline(column: Column, depths: Ints) -> bool:
    """Whether the indentation forms an outline, which goes in one level at a time. Stray spaces
    follow no order, padding makes values equally long, and both leave unindented copies."""
    indented, filled = depths > 0, ~column.distinct_missing
    if column.counts[indented].sum() < max(2, MIN_SHARE * column.counts[filled].sum()):
        return False
    levels = np.unique(depths[filled])
    if len(levels) < 2 or len(pc.utf8_length(column.distinct.filter(filled)).unique()) == 1:
        return False
    is_one_space = levels.tolist() == [0, 1]
    if is_one_space and to_mask(pc.starts_with(column.distinct, " "))[indented].all():
        return False
    tidy = column.distinct_tidy
    if to_mask(pc.is_in(tidy.filter(indented), tidy.filter(~indented))).mean() >= 0.5:
        return False
    steps = np.diff(np.searchsorted(levels, depths)[column.codes[filled[column.codes]]], prepend=0)
    return bool((steps > 1).sum() <= 0.1 * (steps > 0).sum())
