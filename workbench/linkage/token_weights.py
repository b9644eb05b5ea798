"""Token similarity between values, with words weighted by inverse document frequency (IDF)."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.chunking import TEXTS_AT_ONCE, alphabetical_ranks, batches, text_batches
from workbench.compute.grouping import sorted_set, totals
from workbench.compute.threads import map_columns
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
        ranks = alphabetical_ranks(pa.concat_arrays(vocabularies))
        size = int(ranks.max(initial=-1)) + 1
        self._lengths, self._is_number = np.zeros(size, np.uint8), np.zeros(size, bool)
        own_ranks = np.split(ranks, np.cumsum(list(map(len, vocabularies)))[:-1])
        lists = []
        for (vocabulary, words), rank in zip(parts, own_ranks, strict=True):
            progress.report()
            self._lengths[rank] = pc.utf8_length(vocabulary)
            self._is_number[rank] = matches(vocabulary, r"^\D?\d")
            lists.append(pa.ListArray.from_arrays(words.offsets, rank[np.asarray(words.values)]))
        self._lists = pa.concat_arrays(lists)
        self._uses = np.bincount(np.asarray(self._lists.values), minlength=size).astype(np.int32)

    def overlap(self, left: Ints, right: Ints) -> TokenOverlap:
        sides = [_flattened(self._lists.take(side)) for side in (left, right)]
        keys = [pair * len(self._uses) + word for pair, word in sides]
        ordered = np.sort(np.concatenate(keys))
        in_both = np.append(ordered[1:][ordered[1:] == ordered[:-1]], _NO_WORD)
        weights, numbers, short, letters = [], [], [], []
        in_use = np.ones(len(left), bool)
        for (pair, word), key in zip(sides, keys, strict=True):
            alone = in_both[np.searchsorted(in_both, key)] != key
            weights.append(np.bincount(pair, self._weights(word), len(left)))
            numbers.append(np.bincount(pair, alone & self._is_number[word], len(left)) > 0)
            is_short = (self._lengths[word] <= SHORT_WORD) & (self._uses[word] >= IN_USE)
            short.append(np.bincount(pair, alone & is_short, len(left)) > 0)
            letters.append(totals(pair, alone * self._lengths[word], len(left)))
            in_use[pair[alone & (self._uses[word] < IN_USE)]] = False
        pair, word = np.divmod(in_both[:-1], len(self._uses))
        shared = np.bincount(pair, self._weights(word), len(left))
        return TokenOverlap(
            shared / np.minimum(*weights),
            shared / np.maximum(*weights),
            numbers[0] & numbers[1] | short[0] & short[1],
            (letters[0], letters[1]),
            in_use,
        )

    def uses(self) -> tuple[Ints, Ints, int]:
        """Return the value and the word of each use of a word, and the size of the vocabulary."""
        return *_flattened(self._lists), len(self._uses)

    def rarest(self, rank: int) -> Ints:
        """Return each value's rarest shared word (rank 0) or next rarest (rank 1), or -1."""
        size, found = max(1, len(self._uses)), np.empty(len(self._lists), np.int32)
        for batch in batches(len(found), TEXTS_AT_ONCE):
            value, word = _flattened(self._lists[batch])
            uses = self._uses[word].astype(np.int64)
            rarity = np.where(uses > 1, uses * size + word, -1)
            best = np.full(len(found[batch]), -1)
            for _ in range(rank + 1):
                left = rarity > best[value]
                best = np.full(len(best), _NO_WORD)
                np.minimum.at(best, value[left], rarity[left])
            found[batch] = np.where(best == _NO_WORD, -1, best % size)
        return found

    def _weights(self, words: Ints) -> Floats:
        return np.asarray(np.log1p(len(self._lists) / self._uses[words]))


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
