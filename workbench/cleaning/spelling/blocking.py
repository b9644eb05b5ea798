"""Blocking for approximate string matching, so that not every pair of texts is compared.

Two texts are paired when they share a key: the same letters in any order (a fingerprint), the same
text but for one letter (a deletion neighbourhood), or enough trigrams.
"""

from collections.abc import Callable, Iterator

import numpy as np

from workbench.cleaning.spelling.code_points import MAX_LENGTH, MIXER, CodePoints, Hashes
from workbench.compute.chunking import text_batches
from workbench.compute.grouping import ranges, sorted_set
from workbench.compute.text_patterns import lengths
from workbench.table.arrays import Array, Ints

Keys = tuple[Hashes, Ints]  # each key, and the text that has it

# A key leads to this many targets at most, the first ones, which keeps the work linear.
TARGETS_PER_KEY = 3
TARGETS_PER_NGRAM = 8
MAX_PAIRS_FOR_NGRAMS = 500_000

_POWERS = np.array([pow(MIXER, n + 1, 2**64) for n in range(MAX_LENGTH)], np.uint64)
_INVERSE = np.uint64(pow(MIXER, -1, 2**64))


def blocked_pairs(variants: Array, targets: Array) -> tuple[Ints, Ints]:
    """Return the index pairs of variants and targets that share a key, each pair once. `targets`
    must come best first, because a crowded key keeps only its first few."""
    found = list(Index(targets).sharing(variants))
    if len(variants) * len(targets) <= MAX_PAIRS_FOR_NGRAMS:
        sizes = lengths(variants).clip(max=MAX_LENGTH)
        for pairs in Index(targets, _ngrams, TARGETS_PER_NGRAM).sharing(variants):
            pairs, shared = np.unique(pairs, return_counts=True)
            found.append(pairs[4 * shared >= sizes[pairs // len(targets)] - 2])
    variant, target = np.divmod(sorted_set(*found), max(1, len(targets)))
    return variant, target


def _near_keys(letters: CodePoints) -> Keys:
    terms = letters.points * _POWERS[letters.places]
    whole, before = _sums(letters, terms)
    without_one = before + (whole[letters.owners] - before - terms) * _INVERSE
    scattered = letters.points * _POWERS[0]
    fingerprint = _sums(letters, (scattered ^ (scattered >> np.uint64(29))) * _POWERS[1])[0]
    each = np.arange(len(whole))
    keys = np.concatenate([whole, fingerprint, without_one], dtype=np.uint64)
    return keys, np.concatenate([each, each, letters.owners])


def _ngrams(letters: CodePoints) -> Keys:
    ends = np.flatnonzero(letters.places >= 2)
    first, second, third = (letters.points[ends - back] * _POWERS[back] for back in range(3))
    return (first + second + third).view(np.uint64), letters.owners[ends]


def _keys(keys_of: Callable[[CodePoints], Keys], text: Array) -> Iterator[Keys]:
    for batch in text_batches(text):
        keys, owners = keys_of(CodePoints(text[batch]))
        yield keys, owners + batch.start


def _sums(letters: CodePoints, terms: Hashes) -> tuple[Hashes, Hashes]:
    """Return each text's sum, and for each character the sum of those before it in its text."""
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(terms)])
    first = running[letters.starts]
    return running[letters.starts + letters.lengths] - first, running[:-1] - first[letters.owners]


class Index:
    """The keys of some targets, sorted for looking up many variants at once."""

    def __init__(
        self,
        targets: Array,
        keys_of: Callable[[CodePoints], Keys] = _near_keys,
        most: int = TARGETS_PER_KEY,
    ) -> None:
        keys, owners = map(np.concatenate, zip(*_keys(keys_of, targets), strict=True))
        order = np.lexsort((owners, keys))
        self._keys, self._firsts, sizes = np.unique(keys[order], True, return_counts=True)
        self._sizes, self._owners = sizes.clip(max=most), owners[order].astype(np.int32)
        self._keys_of, self._count = keys_of, len(targets)
        # Most keys match nothing, and a table of their top bits says so far faster than a search.
        bits = min(22, len(self._keys).bit_length() + 5)
        self._shift, self._present = np.uint64(64 - bits), np.zeros(2**bits, bool)
        self._present[self._keys >> self._shift] = True

    def sharing(self, variants: Array) -> Iterator[Ints]:
        """Yield a pair, packed into one integer, for each key that a variant and a target share."""
        for wanted, askers in _keys(self._keys_of, variants):
            maybe = np.flatnonzero(self._present[wanted >> self._shift])
            slots = np.searchsorted(self._keys, wanted[maybe]).clip(max=len(self._keys) - 1)
            taken = np.where(self._keys[slots] == wanted[maybe], self._sizes[slots], 0)
            matched = self._owners[ranges(self._firsts[slots], taken)]
            yield np.repeat(askers[maybe], taken) * self._count + matched
