"""Regular expressions on text. Unicode classes take milliseconds each to compile and are slow to
match, so each is narrowed to the characters that the text has."""

import re
import unicodedata
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from workbench.table.arrays import Array, Ints, Mask, matches, not_ascii

# With more values beyond ASCII, or more such characters, narrowing would cost more than it saves.
MAX_VALUES, MAX_CHARACTERS = 5_000, 200
_ASCII = frozenset(map(chr, range(128)))
_NO_CHARACTER = r"\x{10ffff}"
_CATEGORY = r"\\([pP])(?:([A-Z])|\{([A-Z][a-z])\})"
_BRACKETS = r"\[(?:\[:\^?\w+:\]|[^\]])+\]"


def has(text: Array, pattern: str) -> Mask:
    return matches(text, _narrowed_for(pattern, text))


def has_among(text: Array, marked: Mask, pattern: str) -> Mask:
    """Keep the marks on the values that match. The others are not tried, which saves time."""
    found = marked.copy()
    if found.any():
        found[marked] = has(text.filter(marked), pattern)
    return found


def replaced(text: Array, pattern: str, replacement: str) -> Array:
    return pc.replace_substring_regex(text, _narrowed_for(pattern, text), replacement)


def without(text: Array, pattern: str) -> Array:
    return replaced(text, pattern, "")


def lengths(text: Array) -> Ints:
    return np.asarray(pc.utf8_length(text), np.int64)


def _narrowed_for(pattern: str, text: Array) -> str:
    if "\\p" not in pattern.lower():
        return pattern
    beyond = not_ascii(text)
    if not beyond.any():
        return _narrowed(pattern, _ASCII)
    if beyond.sum() > MAX_VALUES:
        return pattern
    characters = _ASCII.union(*text.filter(beyond).drop_null().to_pylist())
    return _narrowed(pattern, characters) if len(characters) <= 128 + MAX_CHARACTERS else pattern


@lru_cache(maxsize=500)
def _narrowed(pattern: str, characters: frozenset[str]) -> str:
    def members(found: re.Match[str]) -> str:
        name, wanted = found[2] or found[3], found[1] == "p"
        chosen = (c for c in characters if unicodedata.category(c).startswith(name) == wanted)
        return "".join(rf"\x{{{ord(c):x}}}" for c in chosen) or _NO_CHARACTER

    def bracketed(found: re.Match[str]) -> str:
        return re.sub(_CATEGORY, members, found[0] if found[0].startswith("[") else f"[{found[0]}]")

    return re.sub(f"{_BRACKETS}|{_CATEGORY}", bracketed, pattern)
