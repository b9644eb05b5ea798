"""Patterns on text. Unicode classes take a millisecond each to compile and are slow to match,
so plain ASCII text is given their ASCII parts instead."""

import re
from functools import cache

import numpy as np
import pyarrow.compute as pc

from workbench.table.arrays import Array, Ints, Mask, matches

_ASCII_CLASSES = {
    r"\pL": "[:alpha:]",
    r"\PL": "[:^alpha:]",
    r"\pN": "[:digit:]",
    r"\pS": r"$+<=>\^`|~",
    r"\p{Ll}": "[:lower:]",
    r"\p{Lu}": "[:upper:]",
    r"\P{Lu}": "[:^upper:]",
    r"\p{Latin}": "[:alpha:]",
    r"\p{Sc}": "$",
}
_NO_ASCII = r"\x{80}"
_CLASS = r"\\[pP](?:\{\w+\}|\w)"
_BRACKETS = r"\[(?:\[:\^?\w+:\]|[^\]])+\]"


def has(text: Array, pattern: str) -> Mask:
    return matches(text, _suited(pattern, text))


def replaced(text: Array, pattern: str, replacement: str) -> Array:
    return pc.replace_substring_regex(text, _suited(pattern, text), replacement)


def without(text: Array, pattern: str) -> Array:
    return replaced(text, pattern, "")


def lengths(text: Array) -> Ints:
    return np.asarray(pc.utf8_length(text), np.int64)


def _suited(pattern: str, text: Array) -> str:
    return _for_ascii(pattern) if pc.all(pc.string_is_ascii(text), min_count=0).as_py() else pattern


@cache
def _for_ascii(pattern: str) -> str:
    def bracketed(found: re.Match[str]) -> str:
        whole = found[0] if found[0].startswith("[") else f"[{found[0]}]"
        return re.sub(_CLASS, lambda name: _ASCII_CLASSES.get(name[0], _NO_ASCII), whole)

    return re.sub(f"{_BRACKETS}|{_CLASS}", bracketed, pattern)
