"""Recognising a column's values inside other text, however they are cased or accented."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.compute.lexicon import folded
from workbench.table.arrays import Array, Mask, among_sorted, concatenated_bytes, matches, texts

# Sentences shorten long values, so only their starts are compared.
_LONGEST_KEY = 24
_KEY = f"S{_LONGEST_KEY}"
_BETWEEN_WORDS = r"[^\pL\pN]+"
# How much evidence counts as a mention. A short number turns up anywhere by chance, and so does a
# single word of a value, except in text that is about the column.
Evidence = Literal["strong", "fair", "any"]
_TELLING = {"strong": r"\pL.|.\pL|.{6}", "fair": r"\pL.|.\pL|.{4}", "any": ""}
# One word gives away a value as short as a name, but not a whole sentence.
_MAX_WORDS = 5


class ValueIndex:
    def __init__(self, values: Iterable[Array]) -> None:
        lower = folded(pa.chunked_array(values, pa.string()).unique())
        self._whole = _sorted_keys(lower)
        split = pc.split_pattern_regex(lower, _BETWEEN_WORDS)
        words = split.filter(pc.less_equal(pc.list_value_length(split), _MAX_WORDS)).flatten()
        tally = words.filter(matches(words, r"^\pL{3}")).value_counts()
        is_rare = pc.less_equal(tally.field("counts"), max(5, len(lower) // 5))
        self._words = _sorted_keys(tally.field("values").filter(is_rare))

    def mentioned(self, sentences: Sequence[str], evidence: Evidence) -> Mask:
        found = np.zeros(len(sentences), bool)
        lower = folded(texts(sentences)).to_pylist()
        runs = [(place, run) for place, text in enumerate(lower) for run in _runs(text)]
        if runs:
            places, words = np.array([place for place, _ in runs]), [run for _, run in runs]
            keys = np.array([run.encode() for run in words], _KEY)
            hit = among_sorted(keys, self._whole) & matches(texts(words), _TELLING[evidence])
            if evidence != "strong":
                hit |= among_sorted(keys, self._words)
            if evidence == "any":
                # A name's first letters are enough to search for it.
                is_start = _starts(keys, self._whole) | _starts(keys, self._words)
                hit |= is_start & matches(texts(words), r"^\pL{4}")
            found[places[hit]] = True
        return found


def not_among(values: Sequence[Array], others: Sequence[Array]) -> list[Array]:
    """Remove from each array the values that the others hold, in any letter case."""
    known = pa.chunked_array(map(pc.utf8_lower, others), pa.string())
    return [some.filter(pc.invert(pc.is_in(pc.utf8_lower(some), known))) for some in values]


def strings_in(data: object) -> Iterator[str]:
    """Yield every string in JSON-like data, keys included."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict):
        yield from strings_in([*data, *data.values()])
    elif isinstance(data, list | tuple):
        for item in data:
            yield from strings_in(item)


def _sorted_keys(lower: Array) -> NDArray[np.bytes_]:
    """Build a sorted index, so that each of many look-ups need not scan all the values."""
    keys = pc.replace_substring_regex(lower, _BETWEEN_WORDS, "").cast(pa.binary())
    padded = pc.binary_join_element_wise(keys, bytes(_LONGEST_KEY), b"")
    return np.sort(
        np.frombuffer(concatenated_bytes(pc.binary_slice(padded, 0, _LONGEST_KEY)), _KEY)
    )


def _runs(lower: str) -> set[str]:
    """Return the key of every run of consecutive words."""
    words, runs = re.findall(r"[^\W_]+", lower), set()
    for start in range(len(words)):
        run = ""
        for word in words[start : start + _LONGEST_KEY]:
            run += word
            runs.add(run[:_LONGEST_KEY])
    return runs


def _starts(few: NDArray[np.bytes_], many: NDArray[np.bytes_]) -> Mask:
    if not len(many):
        return np.zeros(len(few), bool)
    following = many[np.searchsorted(many, few).clip(max=len(many) - 1)]
    return np.asarray(np.char.startswith(following, few))
