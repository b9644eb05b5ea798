"""Kinds of column that checks must treat differently: prose, code, lists, answers and times."""

import numpy as np
import pyarrow.compute as pc

from workbench.compute.cache import cached_per_column
from workbench.compute.list_syntax import Lists, outside_items, spaced_if_needed
from workbench.table.arrays import Array, Mask, among, matches, to_mask
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.table.dates import parse_times
from workbench.table.text import tidied
from workbench.table.verbatim import is_verbatim

SAMPLE_VALUES = 2_000
# Names, addresses and titles of things stay under this many words on average.
PROSE_WORDS = 7
_SEPARATORS = ("|", ";", ",")
_VERBATIM_NAMES = {
    *("path", "filepath", "filename", "dir", "directory", "folder", "url", "uri", "href", "slug"),
    *("json", "html", "xml", "yaml", "sql", "regex", "cmd", "password"),
}
YES_WORDS, NO_WORDS = ("yes", "y", "true", "t", "1"), ("no", "n", "false", "f", "0")


@cached_per_column
def sample_of(column: Column) -> Array:
    """Sample the column's distinct values evenly, leaving out gaps."""
    filled = np.flatnonzero(~column.distinct_missing)
    return column.distinct_tidy.take(filled[:: -(-len(filled) // SAMPLE_VALUES) or 1])


@cached_per_column
def is_prose(column: Column) -> bool:
    """Whether the column is free text, in which an unusual case, shape or value is no error."""
    if column.meaning.type != "text" or not len(text := sample_of(column)):
        return False
    words = np.asarray(pc.count_substring(text, " ")) + 1
    return bool(words.mean() >= PROSE_WORDS) and list_separator(column) is None


def holds_verbatim(column: Column) -> bool:
    """Whether it is a column of JSON, code, markup, paths or links, by its name or its values."""
    if column.meaning.type != "text":
        return False
    return not _VERBATIM_NAMES.isdisjoint(name_words(column.name)[-1:]) or _looks_verbatim(column)


@cached_per_column
def _looks_verbatim(column: Column) -> bool:
    codes = column.codes[:: len(column) // SAMPLE_VALUES + 1]
    text = column.distinct.take(codes[~column.distinct_missing[codes]])
    return bool(2 * is_verbatim(text).sum() > len(text))


def verbatim_among(column: Column, distinct: Mask) -> Mask:
    """Keep the marks on the distinct values that no suggested fix may rewrite: those that look like
    JSON, code, markup, a path or a link, and every value in a column of such."""
    found = distinct.copy()
    if found.any() and not holds_verbatim(column):
        found[distinct] = is_verbatim(column.distinct.filter(distinct))
    return found


@cached_per_column
def list_separator(column: Column) -> str | None:
    """Return the separator between items, if the cells are lists such as `latex; pollen`."""
    if column.meaning.type != "text":
        return None
    text = sample_of(column)
    outside = outside_items(text)
    if 2 * matches(text, r"""(?s)^\[\s*(?:u?["'].*["'])?\s*\]$""").sum() > len(text):
        # NumPy writes an array as ['a' 'b'].
        if matches(text, r"""^\[(?:'[^']*'|"[^"]*")\s+['"]""").any():
            return " "
        return next((mark for mark in _SEPARATORS if matches(outside, f"[{mark}]").any()), ",")
    found = (mark for mark in _SEPARATORS if _separates_items(text, outside, mark))
    return next((spaced_if_needed(mark, outside) for mark in found), None)


def _separates_items(text: Array, outside: Array, mark: str) -> bool:
    """Whether the parts vary in number and order, as list items do and `Leeds, UK` does not."""
    several = to_mask(pc.match_substring(outside, mark))
    if several.sum() < max(2, 0.15 * len(text)):
        return False
    if mark == "|":
        return True
    # The commas in 1,2-dichloroethane and in "sold for 1,200" join digits.
    if matches(outside, rf"[A-Za-z].*\d{mark}\d|\d{mark}\d.*[A-Za-z]").sum() * 2 > several.sum():
        return False
    lists = Lists.of(text, mark)
    lengths, items = np.bincount(lists.owners), lists.items
    if lengths.min() == lengths.max() or pc.mean(pc.count_substring(items, " ")).as_py() > 3:
        return False
    first = np.zeros(len(items), bool)
    first[np.cumsum(lengths) - lengths] = True
    also_first = to_mask(pc.is_in(items.filter(~first), items.filter(first)))
    return bool(also_first.mean() >= 0.4)


@cached_per_column
def yes_and_no(column: Column) -> tuple[Mask, Mask] | None:
    """Mark the distinct values that say yes and those that say no, if the column is boolean."""
    if len(column.counts) > 200 or not column.cells.is_text:
        return None
    folded = pc.ascii_lower(column.distinct_tidy)
    yes, no = among(folded, YES_WORDS), among(folded, NO_WORDS)
    filled = column.counts[~column.distinct_missing].sum()
    if column.counts[yes | no].sum() < max(1, 0.8 * filled):
        return None
    # A lone T or N may be any code, and ones and zeros may be counts.
    worded = (yes | no) & ~among(folded, ("0", "1"))
    counts = among(folded, ("2", "3")).any() and not column.counts[worded].sum() * 2 > filled
    clear = (yes.any() and no.any()) or among(folded, ("yes", "no", "true", "false")).any()
    return (yes, no) if worded.any() and clear and not counts else None


@cached_per_column
def holds_times(column: Column) -> bool:
    """Whether the values are times of day, with no date."""
    if column.meaning.type != "text" or not column.cells.is_text:
        return False
    timed = to_mask(pc.match_substring(sample := sample_of(column), ":"))
    if timed.sum() * 2 <= len(sample):
        return False
    sample = column.text_at(np.arange(0, len(column), -(-len(column) // SAMPLE_VALUES)))
    sample = sample.filter(~among(sample, ("", *column.meaning.missing)))
    return bool(parse_times(tidied(sample)).valid.sum() > 0.6 * len(sample))
