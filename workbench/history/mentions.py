"""Recognising a column's values inside other text, however they are cased or punctuated."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import Array, Mask, matches, texts

# Sentences shorten long values, so only their starts are compared.
_LONGEST_KEY = 24
_BETWEEN_WORDS = r"[^\pL\pN]+"
# A short number turns up anywhere by chance. A word or a long number does not.
_TELLING = r"\pL.|.\pL|.{6}"


class KnownValues:
    def __init__(self, values: Iterable[Array]) -> None:
        lower = pc.utf8_lower(pa.chunked_array(values, pa.string()).unique())
        self._whole = _keys(lower)
        words = pc.split_pattern_regex(lower, _BETWEEN_WORDS).flatten()
        self._words = _keys(words.filter(matches(words, r"^\pL{3}")))

    def mentioned(self, sentences: Sequence[str], closely: Mask) -> Mask:
        """Where `closely`, a short number or one word of a value counts as a mention too."""
        found = np.zeros(len(sentences), bool)
        lower = pc.utf8_lower(texts(sentences)).to_pylist()
        runs = [(place, run) for place, text in enumerate(lower) for run in _runs(text)]
        if runs:
            places, keys = np.array([place for place, _ in runs]), texts([run for _, run in runs])
            whole, word = _among(keys, self._whole), _among(keys, self._words)
            hit = np.where(closely[places], whole | word, whole & matches(keys, _TELLING))
            found[places[hit]] = True
        return found


def strings_in(data: object) -> Iterator[str]:
    """Every text in plain data, keys included."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict):
        yield from strings_in([*data, *data.values()])
    elif isinstance(data, list | tuple):
        for item in data:
            yield from strings_in(item)


def _keys(lower: Array) -> Array:
    keys = pc.replace_substring_regex(lower, _BETWEEN_WORDS, "")
    return pc.utf8_slice_codeunits(keys, 0, _LONGEST_KEY).unique()


def _runs(lower: str) -> set[str]:
    """The key of every run of neighbouring words."""
    words, runs = re.findall(r"[^\W_]+", lower), set()
    for start in range(len(words)):
        run = ""
        for word in words[start : start + _LONGEST_KEY]:
            run += word
            runs.add(run[:_LONGEST_KEY])
    return runs


def _among(few: Array, many: Array) -> Mask:
    # Looking the many up among the few builds only a small hash table.
    return np.asarray(pc.is_in(few, many.filter(pc.is_in(many, few))))
