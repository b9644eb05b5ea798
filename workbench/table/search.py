"""Searching within values, for plain text or by a pattern that a user wrote.

RE2 runs in linear time, so no pattern can hang. It searches ASCII values as they are; the others
are composed first, and get a translation of the pattern that follows Unicode.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.table.arrays import (
    NO_TEXT,
    Array,
    Mask,
    in_slices,
    not_ascii,
    overlaid,
    same,
    texts,
    to_mask,
)
from workbench.table.text import case_folded, composed
from workbench.table.unicode_patterns import (
    escaped,
    has_boundaries,
    names_accents,
    translated,
    with_named_groups,
)
from workbench.table.word_boundaries import alphabet_of, framed, framed_replacement, unframed
from workbench.wording import quoted

SEPARATOR_NAMES = {
    ",": "A comma",
    " ": "A space",
    ";": "A semicolon",
    "|": "A bar |",
    "-": "A hyphen",
    "\t": "A tab",
    "\n": "A line break",
}
_PLACES = {"anywhere": pc.match_substring, "start": pc.starts_with, "end": pc.ends_with}

Place = Literal["anywhere", "start", "end"]
# Runs a pattern over some values. The flag says whether they are framed, as in `word_boundaries`.
_Search = Callable[[Array, str, bool], Array]


def contains(text: Array, part: str, place: Place = "anywhere", match_case: bool = True) -> Array:
    """Whether each value has this plain text in it, however their accents are encoded."""
    key = composed if match_case else case_folded
    return _PLACES[place](key(text), key(texts([part]))[0].as_py())


def as_pattern(find: str, is_pattern: bool, match_case: bool = True) -> str:
    if is_pattern:
        try:
            # The pattern is tried alone first, as the brackets around it could pair up with stray
            # ones.
            for pattern in (find, f"^(?:{find})$"):
                pc.match_substring_regex(texts([""]), pattern)
        except pa.ArrowInvalid as error:
            raise _unusable(find, error) from error
    return "(?i)" * (not match_case) + (find if is_pattern else escaped(find))


def fits_whole(text: Array, pattern: str) -> Array:
    """Whether the pattern covers all of each value."""

    def search(values: Array, pattern: str, in_frames: bool) -> Array:
        return pc.match_substring_regex(values, f"^(?:{pattern})$")

    return _searched(text, as_pattern(pattern, is_pattern=True), search)


def checked_replacement(pattern: str, replacement: str, is_pattern: bool) -> str:
    if not is_pattern:
        return replacement.replace("\\", "\\\\")
    try:
        pc.replace_substring_regex(texts([""]), pattern, replacement)
    except pa.ArrowInvalid as error:
        raise WorkbenchError(
            r"In the replacement, \1 stands for the pattern's first brackets, \2 for its second "
            r"and so on. It may name only those that the pattern has. Write a backslash as \\."
        ) from error
    return replacement


def replaced(text: Array, pattern: str, replacement: str) -> Array:
    """Replace each match. A value with no match stays exactly as it is."""
    in_frame = framed_replacement(replacement)

    def search(values: Array, pattern: str, in_frames: bool) -> Array:
        new = pc.replace_substring_regex(values, pattern, in_frame if in_frames else replacement)
        return unframed(new) if in_frames else new

    new = _searched(text, pattern, search)
    if names_accents(pattern) or (searched := composed(text)) is text:
        return new
    return pc.if_else(same(new, searched), text, _with_accents_as_in(text, new))


def captured(text: Array, pattern: str) -> list[Array]:
    """Extract each group of the first match, or all of it if there is none; null if no match."""
    named, names = with_named_groups(as_pattern(pattern, is_pattern=True))

    def search(values: Array, pattern: str, in_frames: bool) -> Array:
        if not in_frames:
            return pc.extract_regex(values, pattern)
        parts = pc.extract_regex(values, rf"\A(?s:....)*?(?:{pattern})")
        fields = [unframed(parts.field(name)) for name in names]
        return pa.StructArray.from_arrays(fields, fields=list(parts.type), mask=parts.is_null())

    parts = _searched(text, named, search)
    found = (pc.if_else(parts.is_valid(), parts.field(name), NO_TEXT) for name in names)
    return [_with_accents_as_in(text, part) for part in found]


def _searched(text: Array, pattern: str, search: _Search) -> Array:
    beyond = not_ascii(text)
    wanted = pattern if names_accents(pattern) else composed(texts([pattern]))[0].as_py()
    try:
        plain = wanted if wanted.isascii() else translated(wanted, "")
        if not beyond.any():
            return search(text, plain, False)
        others = text.filter(beyond)
        others = others if names_accents(pattern) else composed(others)
        alphabet, in_frames = alphabet_of(others), has_boundaries(wanted)
        wanted = translated(wanted, alphabet, in_frames)
        results = [search(text.filter(~beyond), plain, False)]
        for piece in in_slices(others):
            progress.report()
            results.append(
                search(framed(piece, alphabet) if in_frames else piece, wanted, in_frames)
            )
    except pa.ArrowInvalid as error:
        raise _unusable(pattern, error) from error
    places = np.where(beyond, np.cumsum(beyond) + len(results[0]), np.cumsum(~beyond)) - 1
    return pa.concat_arrays(results).take(places)


def _with_accents_as_in(text: Array, new: Array) -> Array:
    """Decompose (NFD) each new value whose original had its accents decomposed."""
    if (whole := composed(text)) is text:
        return new
    apart: Mask = to_mask(pc.not_equal(text, whole))
    apart[apart] = same(text.filter(apart), pc.utf8_normalize(text.filter(apart), "NFD"))
    return overlaid(new, apart, pc.utf8_normalize(new.filter(apart), "NFD"))


def _unusable(pattern: str, error: Exception) -> WorkbenchError:
    cause = str(error).removeprefix("Invalid regular expression: ")
    return WorkbenchError(f"The pattern {quoted(pattern)} cannot be used: {cause}.")
