"""Blocking for approximate string matching, so that not every pair of texts is compared.

Two texts are paired when they share a key: the same letters in any order (a fingerprint), the same
text but for one letter (a deletion neighbourhood), or enough trigrams.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.compute.chunking import text_batches
from workbench.compute.grouping import sorted_set
from workbench.table.arrays import Array, Ints

Hashes = NDArray[np.uint64]
Keys = tuple[Hashes, Ints]  # each key, and the text that has it

MAX_LENGTH = 250
# A key leads to this many targets at most, the first ones, which keeps the work linear.
TARGETS_PER_KEY = 3
TARGETS_PER_NGRAM = 8
MAX_TEXTS_FOR_NGRAMS = 10_000

_BASE = 0x9E3779B97F4A7C15
_POWERS = np.array([pow(_BASE, n + 1, 2**64) for n in range(MAX_LENGTH)], np.uint64)
_INVERSE = np.uint64(pow(_BASE, -1, 2**64))


class _CodePoints:
    """The code points of a batch of texts, laid end to end for vectorised hashing."""

    def __init__(self, text: Array) -> None:
        text = pc.utf8_slice_codeunits(text, 0, MAX_LENGTH)
        self.lengths = np.asarray(pc.utf8_length(text), np.int64)
        characters = "".join(text.to_pylist()).encode("utf-32-le")
        self.points = np.frombuffer(characters, np.uint32).astype(np.uint64)
        self.owners = np.repeat(np.arange(len(text)), self.lengths)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.places = np.arange(len(self.points)) - self.starts[self.owners]

    def sums(self, terms: Hashes) -> tuple[Hashes, Hashes]:
        """Return each text's sum, and for each character the sum of those before it in its text."""
        running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(terms)])
        first = running[self.starts]
        return running[self.starts + self.lengths] - first, running[:-1] - first[self.owners]


def blocked_pairs(variants: Array, targets: Array) -> tuple[Ints, Ints]:
    """Return the index pairs of variants and targets that share a key, each pair once. `targets`
    must come best first, because a crowded key keeps only its first few."""
    found = list(_sharing(_near_keys, variants, targets, TARGETS_PER_KEY))
    if len(variants) <= MAX_TEXTS_FOR_NGRAMS:
        lengths = np.asarray(pc.utf8_length(variants)).clip(max=MAX_LENGTH)
        for pairs in _sharing(_ngrams, variants, targets, TARGETS_PER_NGRAM):
            pairs, shared = np.unique(pairs, return_counts=True)
            found.append(pairs[4 * shared >= lengths[pairs // len(targets)] - 2])
    variant, target = np.divmod(sorted_set(*found), max(1, len(targets)))
    return variant, target


def _near_keys(letters: _CodePoints) -> Keys:
    terms = letters.points * _POWERS[letters.places]
    whole, before = letters.sums(terms)
    without_one = before + (whole[letters.owners] - before - terms) * _INVERSE
    scattered = letters.points * _POWERS[0]
    fingerprint = letters.sums((scattered ^ (scattered >> np.uint64(29))) * _POWERS[1])[0]
    each = np.arange(len(whole))
    keys = np.concatenate([whole, fingerprint, without_one], dtype=np.uint64)
    return keys, np.concatenate([each, each, letters.owners])


def _ngrams(letters: _CodePoints) -> Keys:
    ends = np.flatnonzero(letters.places >= 2)
    first, second, third = (letters.points[ends - back] * _POWERS[back] for back in range(3))
    return (first + second + third).view(np.uint64), letters.owners[ends]


def _keys(keys_of: Callable[[_CodePoints], Keys], text: Array) -> Iterator[Keys]:
    for batch in text_batches(text):
        keys, owners = keys_of(_CodePoints(text[batch]))
        yield keys, owners + batch.start


def _sharing(
    keys_of: Callable[[_CodePoints], Keys], variants: Array, targets: Array, most: int
) -> Iterator[Ints]:
    """Yield a pair, packed into one integer, for each key that a variant and a target share."""
    if not len(targets):
        return
    keys, owners = map(np.concatenate, zip(*_keys(keys_of, targets), strict=True))
    if not len(keys):
        return
    order = np.lexsort((owners, keys))
    distinct, firsts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
    owners = owners[order]
    # Most keys match nothing, and a table of their top bits says so far faster than a search.
    bits = min(24, len(distinct).bit_length() + 5)
    shift = np.uint64(64 - bits)
    present = np.zeros(2**bits, bool)
    present[distinct >> shift] = True
    for wanted, askers in _keys(keys_of, variants):
        maybe = np.flatnonzero(present[wanted >> shift])
        slots = np.searchsorted(distinct, wanted[maybe]).clip(max=len(distinct) - 1)
        taken = np.where(distinct[slots] == wanted[maybe], sizes[slots].clip(max=most), 0)
        within = np.arange(taken.sum()) - np.repeat(np.cumsum(taken) - taken, taken)
        matched = owners[np.repeat(firsts[slots], taken) + within]
        yield np.repeat(askers[maybe], taken) * len(targets) + matched
