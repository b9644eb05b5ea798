"""The words of a column's values, each weighed by how rare it is."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from workbench.table.arrays import Array, Floats, Ints, Mask, matches


@dataclass(frozen=True)
class Overlap:
    """Along pairs of values."""

    # The weight of the shared words, as a share of the lighter and of the heavier value.
    of_lighter: Floats
    of_heavier: Floats
    # Each has a number that the other lacks.
    other_number: Mask
    # The letters in the words that only the left, or only the right, has.
    unshared: tuple[Ints, Ints]


class Words:
    def __init__(self, values: Array) -> None:
        from scipy import sparse

        lists = pc.split_pattern(values, " ")
        words = lists.flatten().dictionary_encode()
        vocabulary = words.dictionary
        self._holds = sparse.csr_array(
            (np.ones(len(words), bool), np.array(words.indices), np.array(lists.offsets)),
            shape=(len(values), len(vocabulary)),
        )
        self._holds.sum_duplicates()
        self._uses = np.bincount(self._holds.indices, minlength=len(vocabulary))
        self._weights = np.log1p(len(values) / self._uses)
        self._totals = self._holds @ self._weights
        self._lengths = np.asarray(pc.utf8_length(vocabulary))
        self._is_number = matches(vocabulary, r"^\D?\d")

    def overlap(self, left: Ints, right: Ints) -> Overlap:
        ours, theirs = self._holds[left], self._holds[right]
        shared = ours.multiply(theirs) @ self._weights
        totals = self._totals[left], self._totals[right]
        only_ours, only_theirs = ours > theirs, theirs > ours
        numbers = (only_ours @ self._is_number) & (only_theirs @ self._is_number)
        letters = only_ours @ self._lengths, only_theirs @ self._lengths
        return Overlap(shared / np.minimum(*totals), shared / np.maximum(*totals), numbers, letters)

    def rarest(self, rank: int) -> Ints:
        """Each value's rarest word that another value has too, or its next rarest; else -1."""
        holds = self._holds
        value = np.repeat(np.arange(holds.shape[0]), np.diff(holds.indptr))
        size = len(self._uses)
        rarity = np.where(self._uses > 1, self._uses * size + np.arange(size), -1)[holds.indices]
        best = np.full(holds.shape[0], -1)
        for _ in range(rank + 1):
            left = rarity > best[value]
            best = np.full(holds.shape[0], np.iinfo(np.int64).max)
            np.minimum.at(best, value[left], rarity[left])
        return np.where(best == np.iinfo(np.int64).max, -1, best % max(size, 1))
