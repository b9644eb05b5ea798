"""Finding the tokens that two values share, for many pairs at once, by sorting them together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from workbench.compute.chunking import batches
from workbench.table.arrays import Floats, Ints, Mask, marks_before

# So many keys stay in the processor's cache.
KEYS_AT_ONCE = 250_000
# Keys of 32 bits sort twice as fast, and are used if they have room for so many owners.
_FEWEST_OWNERS = 500


@dataclass(frozen=True, eq=False)
class TokenLists:
    """Each value's distinct tokens, which are numbers below `width`. Those of value n lie between
    `starts[n]` and `starts[n + 1]`."""

    starts: Ints
    tokens: Ints
    width: int

    def only(self, is_kept: Mask) -> TokenLists:
        """Keep the marked tokens, and number them anew from 0."""
        parts = batches(len(self.tokens), KEYS_AT_ONCE)
        stays = np.concatenate([is_kept.take(self.tokens[at]) for at in parts])
        tokens = np.cumsum(is_kept, dtype=np.int32).take(np.compress(stays, self.tokens)) - 1
        return TokenLists(marks_before(stays, self.starts), tokens, int(is_kept.sum()))

    def of(self, choices: Iterable[Ints]) -> Iterator[tuple[Ints, Ints]]:
        """For each choice of values, yield their tokens, list after list, and the lists' sizes.
        Arrow copies a list as one piece of bytes, twice as fast as numpy takes its items."""
        step = self.tokens.itemsize
        buffers = [None, *map(pa.py_buffer, (self.starts * np.int64(step), self.tokens))]
        pieces = pa.Array.from_buffers(pa.large_binary(), len(self.starts) - 1, buffers)
        for values in choices:
            _, offsets, content = pieces.take(values).buffers()
            ends = np.frombuffer(offsets, np.int64, len(values) + 1) // step
            yield np.frombuffer(content, self.tokens.dtype, ends[-1]), np.diff(ends)

    def shared(self, left: Ints, right: Ints, weights: Floats) -> Floats:
        """Sum the weights of the tokens that both values of each pair have."""
        return np.concatenate([merged.shared(weights) for merged in self.merged(left, right)])

    def merged(self, left: Ints, right: Ints) -> Iterator[MergedLists]:
        """Yield the pairs' tokens, a batch of pairs at a time."""
        bits = self.width.bit_length() + 1
        count, kind = key_batch(bits, 2 * len(self.tokens) / max(1, len(self.starts) - 1))
        values = np.column_stack([left, right])
        choices = (values[batch].ravel() for batch in batches(len(left), count))
        for nth, (tokens, sizes) in enumerate(self.of(choices)):
            pairs = np.arange(len(sizes) // 2, dtype=kind) << bits
            keys: Ints = np.repeat(np.column_stack([pairs, pairs | 1]), sizes)
            keys |= tokens.astype(kind) << 1
            keys.sort()
            is_twin = np.zeros(len(keys), bool)
            np.equal(keys[1:] ^ keys[:-1], 1, out=is_twin[:-1])
            yield MergedLists(nth * count, len(pairs), bits, keys, is_twin)


@dataclass(frozen=True, eq=False)
class MergedLists:
    """The sorted keys, each of a pair, a token and a side, for `count` pairs from the `first`."""

    first: int
    count: int
    bits: int
    keys: Ints
    # Marks the left tokens that the right value has too, in the next key.
    is_twin: Mask

    def twins(self) -> tuple[Ints, Ints]:
        """Return the pair, counted from the first, of each token that both values have, and the
        token."""
        twins = np.compress(self.is_twin, self.keys)
        return twins >> self.bits, (twins & (1 << self.bits) - 1) >> 1

    def shared(self, weights: Floats) -> Floats:
        pairs, tokens = self.twins()
        return np.asarray(np.bincount(pairs, weights.take(tokens), self.count), float)

    def unshared(self) -> Ints:
        """Return the pair and the side of each token that only one value has, and the token."""
        is_alone = ~(self.is_twin | np.roll(self.is_twin, 1))
        alone = np.compress(is_alone, self.keys).astype(np.int64)
        tokens = (alone & (1 << self.bits) - 1) >> 1
        return np.array([(alone >> self.bits) + self.first, alone & 1, tokens])


def key_batch(bits: int, keys_each: float) -> tuple[int, type]:
    """Choose how many owners to take at once, and the type of keys that hold an owner above so
    many bits."""
    count, room = int(KEYS_AT_ONCE / (keys_each + 1)) + 1, (2**32 >> bits) - 1
    return (min(count, room), np.uint32) if room >= _FEWEST_OWNERS else (count, np.int64)
