"""The words of a field that have digits. A model or a house number tells more than a name."""

import numpy as np
import pyarrow.compute as pc

from workbench.linkage.match_fields import UnpackedField
from workbench.linkage.token_lists import TokenLists
from workbench.linkage.token_weights import TokenIndex
from workbench.table.arrays import Array, Floats, Ints, Mask, matches, texts

# A number is found inside a longer word from this length, and counts in full from the next.
_PART_NUMBER, _LONG_NUMBER = 4, 6
# A number that is this telling names a model, unless it is a year or a size such as 128gb.
_MODEL_NUMBER, _QUANTITY = 0.45, r"^(\d+[·x])?\d{1,4}\pL{0,3}$"


class NumberedWords:
    def __init__(self, field: UnpackedField) -> None:
        self._field, index = field, field.words if field.kind == "words" else TokenIndex(texts([]))
        has_digit = matches(index.vocabulary, r"\d", needs=b"0123456789")
        self._words = index.vocabulary.filter(has_digit)
        self._lists = index.lists.only(has_digit) if has_digit.any() else None
        lengths = np.asarray(pc.utf8_length(self._words))
        others = (index.holders[has_digit] - 1).clip(min=1)
        self._telling = lengths.clip(max=_LONG_NUMBER) / _LONG_NUMBER / (1 + np.log(others))
        self._is_long = lengths >= _PART_NUMBER
        self._is_model = self._is_long & (self._telling >= _MODEL_NUMBER)
        self._is_model &= ~matches(self._words, _QUANTITY)

    def compared(self, left: Ints, right: Ints) -> tuple[np.ndarray, np.ndarray, Mask]:
        """Return, for pairs of records, how telling a number is that both have, and one that each
        has and the other lacks. The last item marks those that share a model's number."""
        shared, other = np.zeros((2, len(left)), np.float32)
        shares_model = np.zeros(len(left), bool)
        if self._lists:
            ours, theirs = self._field.codes_at(left), self._field.codes_at(right)
            at = np.flatnonzero(np.minimum(ours, theirs) >= 0)
            shared[at], other[at], shares_model[at] = self._compared(
                self._lists, ours[at], theirs[at]
            )
        return shared, other, shares_model

    def _compared(self, lists: TokenLists, left: Ints, right: Ints) -> tuple[Floats, Floats, Mask]:
        shared, other = np.zeros(len(left)), np.zeros(2 * len(left))
        shares_model = np.zeros(len(left), bool)
        for merged in lists.merged(left, right):
            pair, side, word = merged.unshared()
            is_inside = self._is_long[word]
            facing = np.where(side, left[pair], right[pair])[is_inside]
            values, sought = self._field.compact.take(facing), self._words.take(word[is_inside])
            is_inside[is_inside] = np.strings.find(_strings(values), _strings(sought)) >= 0
            np.maximum.at(other, pair * 2 + side, self._telling[word] * ~is_inside)
            twin_pairs, twins = merged.twins()
            pair = np.append(twin_pairs + merged.first, pair[is_inside])
            word = np.append(twins, word[is_inside])
            np.maximum.at(shared, pair, self._telling[word])
            shares_model[pair[self._is_model[word]]] = True
        return shared, np.minimum(other[::2], other[1::2]), shares_model


def _strings(text: Array) -> np.ndarray:
    return np.asarray(text.cast("binary").to_numpy(zero_copy_only=False), np.bytes_)
