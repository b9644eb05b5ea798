"""What a cell says, whatever its letter case, accents, punctuation or number and date format."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.compute.cache import cached_per_column
from workbench.compute.chunking import TEXTS_AT_ONCE, alphabetical_ranks, piece_by_piece
from workbench.compute.grouping import Grouping, renumbered, repeats_by
from workbench.table.arrays import Array, Floats, Ints, Mask, as_text, matches, overlaid, to_mask
from workbench.table.column import Column
from workbench.table.text import case_folded

_SEPARATORS = b"""\t\n\f\r.,;:!?'"`()[]{}/\\|_*-"""
_SPACE_FOR_SEPARATORS = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_OTHER_SEPARATORS = "[‘’“”–—]"
# Signs and decimal marks are swapped for look-alikes that are no separators.
_DECIMAL = r"(^|[^\d.,])(\d+)[.,](\d+)($|[^\d.,]|[.,]\D|[.,]$)", r"\1\2·\3\4"
_MINUS = r"(^|\s)-(\d)|^(\pL\pL?)-$", r"\1\3−\2"


def spelled_out(column: Column, distinct: Ints, longest: int | None = None) -> Array:
    """These distinct values as plain words with single spaces; empty for a gap."""
    text = column.distinct_tidy.take(distinct)

    def plain(some: Array) -> Array:
        return _plain_words(pc.utf8_slice_codeunits(some, 0, longest) if longest else some)

    if column.meaning.type == "text":
        words = piece_by_piece(plain, text)
    else:
        if column.meaning.type == "date":
            moments = column.distinct_moments[distinct]
            words, unread = piece_by_piece(_digits, pa.array(moments)), np.isnat(moments)
        else:
            numbers = column.distinct_numbers[distinct]
            words, unread = piece_by_piece(as_text, pa.array(numbers)), ~is_exact(numbers)
        if unread.any():
            words = overlaid(words, unread, piece_by_piece(plain, text.filter(unread)))
    gaps = column.distinct_missing[distinct]
    return pc.if_else(gaps, "", words) if gaps.any() else words


def is_exact(numbers: Floats) -> Mask:
    """A float does not hold all the digits of a long number."""
    return np.abs(numbers) < 2**53


def squashed(words: Array) -> Array:
    return piece_by_piece(lambda some: pc.replace_substring(some, " ", ""), words)


def standard_repeats(columns: Sequence[Column], positions: Ints) -> Grouping:
    """Among `positions`, the rows that say the same as another in all these columns."""

    def cost(column: Column) -> tuple[bool, int]:
        """Varied columns leave few rows for the others, but varied text is slow to standardise."""
        values = len(column.counts)
        is_slow = values > TEXTS_AT_ONCE and not _holds_only_numbers(column)
        return is_slow, values if is_slow else -values

    return repeats_by(sorted(columns, key=cost), positions, _standard_codes)


def _standard_codes(column: Column, positions: Ints) -> Ints:
    """A number for each of these rows, equal where the cells say the same."""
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
    return alphabetical_ranks(squashed(spelled_out(column, distinct)))


@cached_per_column
def _holds_only_numbers(column: Column) -> bool:
    if column.meaning.type != "number":
        return False
    return bool((is_exact(column.distinct_numbers) | column.distinct_missing).all())


def _digits(moments: Array) -> Array:
    return pc.replace_substring_regex(as_text(moments), r" 00:00:00$|[- :]", "")


def _with_spaces_for_separators(text: Array) -> Array:
    """Swapping bytes is many times faster than a pattern."""
    validity, offsets, data = text.buffers()
    swapped = pa.py_buffer(bytes(data or b"").translate(_SPACE_FOR_SEPARATORS))
    return pa.Array.from_buffers(
        text.type, len(text), [validity, offsets, swapped], offset=text.offset
    )


def _plain_words(text: Array) -> Array:
    words = case_folded(text)
    if (accented := ~to_mask(pc.string_is_ascii(words))).any():
        apart = pc.utf8_normalize(words.filter(accented), "NFKD")
        words = overlaid(words, accented, pc.replace_substring_regex(apart, "[\u0300-\u036f]", ""))
    if (signed := matches(words, r"\d[.,]\d|(^|\s)-\d|-$")).any():
        kept = pc.replace_substring_regex(words.filter(signed), *_DECIMAL)
        words = overlaid(words, signed, pc.replace_substring_regex(kept, *_MINUS))
    if accented.any():
        spaced = pc.replace_substring_regex(words.filter(accented), _OTHER_SEPARATORS, " ")
        words = overlaid(words, accented, spaced)
    words = pc.ascii_trim(_with_spaces_for_separators(words), " ")
    if (loose := to_mask(pc.match_substring(words, "  "))).any():
        words = overlaid(words, loose, pc.replace_substring_regex(words.filter(loose), " +", " "))
    # A value that is all punctuation, such as a rating of **, keeps it.
    return pc.if_else(pc.equal(words, ""), text, words)
