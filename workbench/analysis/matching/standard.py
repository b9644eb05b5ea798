"""What a cell says, whatever its letter case, accents, punctuation or number and date format."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.analysis.grouping import Repeats, narrowed, renumbered
from workbench.table.arrays import Array, Ints, as_text, matches, overlaid, to_mask
from workbench.table.cells import Cells
from workbench.table.column import Column

_SEPARATORS = r"""[\s.,;:!?'"`‘’“”()\[\]{}/\\|_*–—-]+"""
# Signs and decimal marks are swapped for look-alikes that are no separators.
_DECIMAL = r"(^|[^\d.,])(\d+)[.,](\d+)($|[^\d.,]|[.,]\D|[.,]$)", r"\1\2·\3\4"
_MINUS = r"(^|\s)-(\d)|^(\pL\pL?)-$", r"\1\3−\2"


def spelled_out(column: Column) -> Array:
    """Each distinct value as plain words with single spaces; empty for a gap."""
    if column.meaning.type == "text":
        words = _plain_words(column.distinct_tidy)
    else:
        is_date = column.meaning.type == "date"
        values = column.distinct_moments if is_date else column.distinct_numbers
        words = as_text(pa.array(values, from_pandas=True))
        if is_date:
            words = pc.replace_substring_regex(words, r" 00:00:00$|[- :]", "")
        # A float does not hold all the digits of a long number.
        unread = np.isnan(values) if is_date else ~(np.abs(values) < 2**53)
        if unread.any():
            words = overlaid(words, unread, _plain_words(column.distinct_tidy.filter(unread)))
    return pc.if_else(column.distinct_missing, "", words)


def squashed(words: Array) -> Array:
    return pc.replace_substring(words, " ", "")


def standard_repeats(columns: Sequence[Column], positions: Ints) -> Repeats:
    """Among `positions`, the rows that say the same as another in all these columns."""
    groups: Ints = np.zeros(len(positions), np.int64)
    # Columns with few values are cheap, and leave few rows of the others to standardise.
    for column in sorted(columns, key=lambda column: len(column.counts)):
        progress.report()
        if not len(positions):
            break
        if len(positions) < len(column.counts):
            codes = standard_codes(column.with_cells(column.cells.select(positions)))
        else:
            codes = standard_codes(column)[positions]
        positions, groups = narrowed(positions, groups, codes)
    return Repeats(positions, renumbered(groups))


def standard_codes(column: Column) -> Ints:
    """A number per row, equal where the cells say the same."""
    return Cells.of(squashed(spelled_out(column))).codes[column.codes]


def _plain_words(text: Array) -> Array:
    words = pc.utf8_lower(text)
    if (accented := ~to_mask(pc.string_is_ascii(words))).any():
        apart = pc.utf8_normalize(words.filter(accented), "NFKD")
        words = overlaid(words, accented, pc.replace_substring_regex(apart, "[\u0300-\u036f]", ""))
    if (signed := matches(words, r"\d[.,]\d|(^|\s)-\d|-$")).any():
        kept = pc.replace_substring_regex(words.filter(signed), *_DECIMAL)
        words = overlaid(words, signed, pc.replace_substring_regex(kept, *_MINUS))
    if (marked := matches(words, r"[^a-z0-9 ]")).any():
        spaced = pc.replace_substring_regex(words.filter(marked), _SEPARATORS, " ")
        words = overlaid(words, marked, pc.ascii_trim(spaced, " "))
    # A value that is all punctuation, such as a rating of **, keeps it.
    return pc.if_else(pc.equal(words, ""), text, words)
