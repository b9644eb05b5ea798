"""Normalisation for matching, which removes case, accents, punctuation and formats."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.compute.cache import cached_per_column
from workbench.compute.chunking import (
    TEXTS_AT_ONCE,
    alphabetical_ranks,
    map_in_batches,
    text_batches,
)
from workbench.compute.grouping import Grouping, renumbered, repeats_by
from workbench.compute.threads import map_columns
from workbench.table.arrays import (
    Array,
    Floats,
    Ints,
    Mask,
    as_text,
    matches,
    may_hold,
    not_ascii,
    overlaid,
    single_spaced,
    translated,
    without_byte,
)
from workbench.table.column import Column
from workbench.table.text import case_folded

_SEPARATORS = b"""\t\n\f\r.,;:!?'"`()[]{}/\\|_*-"""
_SPACE_FOR_SEPARATORS = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_OTHER_SEPARATORS = "[‘’“”–—]"
# Minus signs and decimal marks become look-alikes, so that they are not taken for separators.
_DECIMAL = r"(^|[^\d.,])(\d+)[.,](\d+)($|[^\d.,]|[.,]\D|[.,]$)", r"\1\2·\3\4"
_MINUS = r"(^|\s)-(\d)|^(\pL\pL?)-$", r"\1\3−\2"


def normalised(column: Column, distinct: Ints, longest: int | None = None) -> Array:
    """Normalise these distinct values to plain words with single spaces. A gap becomes empty."""
    text = column.distinct_tidy.take(distinct)

    def plain(some: Array) -> Array:
        if longest and np.asarray(pc.binary_length(some)).max(initial=0) > longest:
            some = pc.utf8_slice_codeunits(some, 0, longest)
        return _plain_words(some)

    if column.meaning.type == "text":
        parts = (text[batch] for batch in text_batches(text))
        words = pa.concat_arrays(map_columns(plain, len(text), parts))
    else:
        if column.meaning.type == "date":
            moments = column.distinct_moments[distinct]
            words, unread = map_in_batches(_digits, pa.array(moments)), np.isnat(moments)
        else:
            numbers = column.distinct_numbers[distinct]
            words, unread = map_in_batches(as_text, pa.array(numbers)), ~is_exact(numbers)
        if unread.any():
            words = overlaid(words, unread, map_in_batches(plain, text.filter(unread)))
    gaps = column.distinct_missing[distinct]
    return pc.if_else(gaps, "", words) if gaps.any() else words


def is_exact(numbers: Floats) -> Mask:
    """Mark the numbers that are small enough for a float to hold all their digits."""
    return np.abs(numbers) < 2**53


def without_spaces(words: Array) -> Array:
    if not may_hold(words, b" "):
        return words
    parts = (words[batch] for batch in text_batches(words))
    return pa.concat_arrays(map_columns(lambda some: without_byte(some, b" "), len(words), parts))


def normalised_repeats(columns: Sequence[Column], positions: Ints) -> Grouping:
    """Find the rows among `positions` that equal another in all columns, once normalised."""

    def cost(column: Column) -> tuple[bool, int]:
        """Order the columns: varied ones rule out most rows, but varied text is slow."""
        values = len(column.counts)
        is_slow = values > TEXTS_AT_ONCE and not _holds_only_numbers(column)
        return is_slow, values if is_slow else -values

    return repeats_by(sorted(columns, key=cost), positions, _normalised_codes)


def _normalised_codes(column: Column, positions: Ints) -> Ints:
    """Give each of these rows a code that is equal where the normalised values are."""
    codes = column.codes.take(positions)
    if len(codes) < len(column.counts) / 2:
        return _codes_of(column, codes)
    return _codes_of_all(column).take(codes)


@cached_per_column
def _codes_of_all(column: Column) -> Ints:
    return _codes_of(column, np.arange(len(column.counts)))


def _codes_of(column: Column, distinct: Ints) -> Ints:
    if _holds_only_numbers(column):
        numbers = np.nan_to_num(column.distinct_numbers[distinct], nan=np.inf) + 0.0
        return renumbered(numbers.view(np.int64)).astype(np.int32)
    return alphabetical_ranks(without_spaces(normalised(column, distinct)))


@cached_per_column
def _holds_only_numbers(column: Column) -> bool:
    if column.meaning.type != "number":
        return False
    return bool((is_exact(column.distinct_numbers) | column.distinct_missing).all())


def _digits(moments: Array) -> Array:
    text = as_text(moments)
    text = pc.if_else(pc.ends_with(text, " 00:00:00"), pc.utf8_slice_codeunits(text, 0, -9), text)
    return without_spaces(translated(text, bytes.maketrans(b"-:", b"  ")))


def _plain_words(text: Array) -> Array:
    words = pc.ascii_lower(text)
    if (accented := not_ascii(text)).any():
        apart = pc.utf8_normalize(case_folded(text.filter(accented)), "NFKD")
        words = overlaid(words, accented, pc.replace_substring_regex(apart, "[\u0300-\u036f]", ""))
    if (signed := matches(words, r"\d[.,]\d|(^|\s)-\d|-$", needs=b".,-")).any():
        kept = pc.replace_substring_regex(words.filter(signed), *_DECIMAL)
        # Unicode's letters take a millisecond to compile, and few values have a minus.
        if (negative := matches(kept, r"(^|\s)-\d|^..?-$")).any():
            marked = pc.replace_substring_regex(kept.filter(negative), *_MINUS)
            kept = overlaid(kept, negative, marked)
        words = overlaid(words, signed, kept)
    if accented.any():
        spaced = pc.replace_substring_regex(words.filter(accented), _OTHER_SEPARATORS, " ")
        words = overlaid(words, accented, spaced)
    words = single_spaced(pc.ascii_trim(translated(words, _SPACE_FOR_SEPARATORS), " "))
    # A value that is all punctuation, such as a rating of **, keeps it.
    is_empty = np.asarray(pc.binary_length(words)) == 0
    return pc.if_else(is_empty, text, words) if is_empty.any() else words
