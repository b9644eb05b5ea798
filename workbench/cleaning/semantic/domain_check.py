"""The check for domain violations: values outside a categorical column's set."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA

from workbench.cleaning.flagging import (
    Problem,
    example,
    has_shape,
    rows_filled,
    rows_holding,
    value_check,
)
from workbench.compute.column_kinds import is_prose, list_separator, yes_and_no
from workbench.table.arrays import Mask, among, matches
from workbench.table.column import Column
from workbench.table.missing_markers import AMBIGUOUS_MARKERS
from workbench.table.text import case_folded
from workbench.wording import listed, quoted

MAX_CATEGORIES = 40
SET_SHARE = 0.85
MAX_DISTINCT = 20_000


@value_check("range", "type")
def categories(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "text" or not column.cells.is_text or is_prose(column):
        return
    judged = ~column.distinct_missing
    foreign = _non_words(column, judged)
    count = rows_holding(column, judged & ~foreign)
    reason = f"{count:,} other rows hold words, and {example(column, foreign)} is not one."
    yield Problem("range", "likely", "Not a word like the rest", reason, foreign)
    if (neither := _neither_true_nor_false(column, judged & ~foreign)).any():
        reason = f"The other rows say true or false, and {example(column, neither)} is neither."
        yield Problem("range", "likely", "Neither true nor false", reason, neither)
    elif len(judged) <= MAX_DISTINCT and not list_separator(column):
        yield from _outside_the_set(column, judged & ~foreign)


def _non_words(column: Column, judged: Mask) -> Mask:
    """Mark the numbers, email addresses and lone keystrokes in a column of words."""
    shapes, filled = column.shapes, rows_filled(column)
    foreign = has_shape(column, r"^[-+]?[9.,]*9$|^\S+@\S+\.aa+$") & judged
    short = (np.asarray(pc.binary_length(shapes.values)) < 3)[shapes.codes] & judged
    keystrokes = has_shape(column, r"^a$|^[*#!@~_=]+$") & judged
    if rows_holding(column, short & ~keystrokes & ~foreign) <= 0.01 * filled:
        foreign |= keystrokes
    if not foreign.any():
        return np.asarray(foreign)
    if (answers := yes_and_no(column)) is not None:
        foreign &= ~(answers[0] | answers[1])
    wordless = matches(shapes.values, "9") & ~matches(shapes.values, "(?i)a{4}")
    digits = (wordless | matches(shapes.values, "@"))[shapes.codes] & judged
    # Where other values are codes, or many are numbers, 1917 is a title or a name.
    if rows_holding(column, digits & ~foreign) > 0.02 * filled:
        return foreign & False
    if filled < 8 or rows_holding(column, foreign) > max(1, 0.08 * filled):
        return foreign & False
    # Among many names, one that happens to be a number is no surprise unless it recurs.
    is_names = len(judged) > 200 and column.counts.max() <= 0.05 * filled
    return np.asarray(foreign & (column.counts >= 3) if is_names else foreign)


def _neither_true_nor_false(column: Column, judged: Mask) -> Mask:
    """Mark the other values in a true/false column. Only yes/no may have a maybe."""
    if (answers := yes_and_no(column)) is None:
        return judged & False
    folded = pc.ascii_lower(column.distinct_tidy)
    logical = rows_holding(column, among(folded, ("true", "false"))) * 2 > rows_filled(column)
    return judged & ~answers[0] & ~answers[1] & ~among(folded, AMBIGUOUS_MARKERS) & logical


def _outside_the_set(column: Column, judged: Mask) -> Iterator[Problem]:
    counts, total = column.counts, rows_holding(column, judged)
    core = judged & (counts >= max(10, 0.003 * total))
    if not 0 < core.sum() <= MAX_CATEGORIES or rows_holding(column, core) < SET_SHARE * total:
        return
    rare = judged & (counts <= max(2, total // 5000))
    if not rare.any():
        return
    folded = case_folded(column.distinct_tidy)
    members = folded.filter(judged & ~rare)[:200].to_pylist()
    # Near misses of a member are left to the `spelling` check, which can fix them.
    outsiders = folded.filter(rare).to_pylist()
    edits = process.cdist(outsiders, members, scorer=OSA.distance)
    outside = rare & ~among(folded, AMBIGUOUS_MARKERS)
    outside[rare] &= (edits > np.maximum(1, [len(member) // 4 for member in members])).all(axis=1)
    if (answers := yes_and_no(column)) is not None:
        outside &= ~(answers[0] | answers[1])
    # "Founder and chair" beside "Founder" is a fuller answer, not a wrong one.
    words = {word for member in members for word in re.findall(r"[a-z]{3,}", member)}
    outside[rare] &= [words.isdisjoint(re.findall(r"\w+", outsider)) for outsider in outsiders]
    # A natural tail thins out by degrees, whereas errors leave a cliff and then many one-offs.
    between = int((judged & ~core & ~rare).sum())
    cliff = rare.sum() >= 4 * between and outside.sum() >= max(10, core.sum())
    if not cliff and (outside.sum() > 3 or total < 100 or between > 2):
        return
    commonest = np.argsort(-counts * core, kind="stable")[: core.sum()]
    names = listed(map(quoted, column.distinct_tidy.take(commonest).to_pylist()), joiner="or")
    reason = f"{rows_holding(column, core):,} of {total:,} rows say {names}."
    if cliff:
        yield Problem("range", "likely", "Outside the set of values", reason, outside)
    else:
        shared = "Few rows have this value, in a column where nearly all share a few."
        yield Problem("range", "possible", "Rare values", reason, outside, shared=shared)
