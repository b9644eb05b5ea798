"""Token similarity between values, with words weighted by inverse document frequency (IDF)."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.chunking import TEXTS_AT_ONCE, batches, text_batches
from workbench.compute.grouping import sorted_set, totals
from workbench.compute.threads import map_columns
from workbench.linkage.token_lists import TokenLists
from workbench.table.arrays import Array, Floats, Ints, Mask, matches

SHORT_WORD, IN_USE = 3, 3
_NO_WORD = np.iinfo(np.int64).max


@dataclass(frozen=True)
class TokenOverlap:
    """How far the words of two values overlap. The arrays have one item per pair."""

    # The weight of the shared words, as a share of the lighter and of the heavier value.
    of_lighter: Floats
    of_heavier: Floats
    # True where each value has a number that the other lacks, or each a short word such as XL.
    other_mark: Mask
    # The number of letters in the words that only the left value has, and that only the right has.
    unshared: tuple[Ints, Ints]
    # True where other values use all of those words too. A typo makes a new word.
    in_use: Mask


class TokenIndex:
    def __init__(self, values: Array) -> None:
        parts = map_columns(_tokenise, len(values), (values[at] for at in text_batches(values)))
        vocabularies = [vocabulary for vocabulary, _ in parts]
        merged = pa.concat_arrays(vocabularies).dictionary_encode()
        ends = np.cumsum(list(map(len, vocabularies)))
        numbers = np.split(np.asarray(merged.indices), ends[:-1])
        lists = [
            pa.ListArray.from_arrays(words.offsets, own.take(np.asarray(words.values)))
            for (_, words), own in zip(progress.track(parts), numbers, strict=True)
        ]
        self._weigh(merged.dictionary, pa.concat_arrays(lists))

    def _weigh(self, vocabulary: Array, lists: Array) -> None:
        self.vocabulary, self._arrow_lists = vocabulary, lists
        self._lengths = np.asarray(pc.utf8_length(vocabulary), np.int16)
        self._is_number = matches(vocabulary, r"^\D?\d", needs=b"0123456789")
        value, word = _flattened(lists)
        # The number of values that hold each word.
        self.holders = np.bincount(word, minlength=len(vocabulary)).astype(np.int32)
        self._weights = np.log1p(len(lists) / self.holders)
        self._totals = np.bincount(value, self._weights[word], len(lists))
        self.lists = TokenLists(np.asarray(lists.offsets), word, len(vocabulary))

    def extended(self, values: Array, order: Ints) -> TokenIndex:
        """Return the index with a few values added at the end, and then all put in this order."""
        (words, lists), index = _tokenise(values), copy(self)
        # Looking the many up among the few builds only a small hash table.
        twins = np.asarray(pc.index_in(self.vocabulary, words).fill_null(-1))
        numbers = np.full(len(words), -1, np.int32)
        numbers[twins[twins >= 0]] = np.flatnonzero(twins >= 0)
        is_new = numbers < 0
        numbers[is_new] = len(self.vocabulary) + np.arange(is_new.sum())
        lists = pa.ListArray.from_arrays(lists.offsets, numbers[np.asarray(lists.values)])
        vocabulary = pa.concat_arrays([self.vocabulary, words.filter(is_new)])
        index._weigh(vocabulary, pa.concat_arrays([self._arrow_lists, lists]).take(order))
        return index

    def overlap(self, left: Ints, right: Ints) -> TokenOverlap:
        parts = [(m.shared(self._weights), m.unshared()) for m in self.lists.merged(left, right)]
        shared, (pair, side, word) = (np.concatenate(p, -1) for p in zip(*parts, strict=True))
        owner = pair << 1 | side
        lengths, is_used = self._lengths[word], self.holders[word] >= IN_USE

        def by_side(amounts: Ints | Mask) -> Ints:
            return totals(owner, amounts, 2 * len(left)).reshape(-1, 2).T

        numbers, short = by_side(self._is_number[word]), by_side(is_used & (lengths <= SHORT_WORD))
        letters, weights = by_side(lengths), (self._totals[left], self._totals[right])
        return TokenOverlap(
            shared / np.minimum(*weights),
            shared / np.maximum(*weights),
            (np.minimum(*numbers) > 0) | (np.minimum(*short) > 0),
            (letters[0], letters[1]),
            np.maximum(*by_side(~is_used)) == 0,
        )

    def unshared(self, left: Ints, right: Ints) -> Ints:
        """Return the pair and the side of each word that only one value has, and the word."""
        return np.concatenate([each.unshared() for each in self.lists.merged(left, right)], axis=1)

    def rarest(self, rank: int) -> Ints:
        """Return each value's rarest shared word (rank 0) or next rarest (rank 1), or -1."""
        size, found = max(1, len(self.holders)), np.empty(len(self._arrow_lists), np.int32)
        for batch in batches(len(found), TEXTS_AT_ONCE):
            value, word = _flattened(self._arrow_lists[batch])
            uses = self.holders[word].astype(np.int64)
            rarity = np.where(uses > 1, uses * size + word, -1)
            best = np.full(len(found[batch]), -1)
            for _ in range(rank + 1):
                left = rarity > best[value]
                best = np.full(len(best), _NO_WORD)
                np.minimum.at(best, value[left], rarity[left])
            found[batch] = np.where(best == _NO_WORD, -1, best % size)
        return found


def _flattened(lists: Array) -> tuple[Ints, Ints]:
    """Flatten lists of words into two arrays: the index of the list, and the word."""
    sizes = np.asarray(pc.list_value_length(lists))
    return np.repeat(np.arange(len(lists)), sizes), np.asarray(lists.flatten())


def _tokenise(values: Array) -> tuple[Array, Array]:
    """Return the vocabulary, and each value's distinct words as indices into it."""
    lists = pc.split_pattern(values, " ")
    words = lists.flatten().dictionary_encode()
    value, word = _flattened(pa.ListArray.from_arrays(lists.offsets, words.indices))
    keys = sorted_set(value << 32 | word)
    starts = np.searchsorted(keys, np.arange(len(values) + 1) << 32).astype(np.int32)
    return words.dictionary, pa.ListArray.from_arrays(starts, keys.astype(np.int32))
