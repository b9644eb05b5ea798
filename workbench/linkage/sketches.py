"""Bloom-filter sketches of records, which estimate similarity in a small part of the time.

Each token sets a few bits, and more the heavier it is. The correlation of two records' bits is
then near the weighted mean of their cosines.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from workbench.compute.chunking import batches
from workbench.compute.threads import map_columns
from workbench.linkage.record_vectors import FieldVectors
from workbench.table.arrays import Floats, Ints

# An estimate is seldom further off than this.
SKETCH_ERROR = 0.08
# A record sets about this share of its bits.
_FILL = 0.16
# A token's bits in one word are no more than these, on average and at most.
_USUAL_ONES, _MOST_ONES = 4, 10
_PATTERNS, _LOW_BITS = 4096, np.uint64(0x5555_5555_5555_5555)
# Long records have wider sketches, unless there are many: fetching them takes most of the time.
_NARROWEST, _WIDEST, _BITS_PER_TOKEN, _ALL_BITS = 512, 4096, 24, 2**27
_RECORDS_AT_ONCE, _PAIRS_AT_ONCE = 5_000, 16_000


class Sketches:
    def __init__(self, fields: Sequence[FieldVectors], weights: Floats) -> None:
        size = len(fields[0].codes)
        tokens = sum(float(field.frequencies.sum()) for field in fields) / size
        wanted = np.clip(min(_BITS_PER_TOKEN * tokens, _ALL_BITS / size), _NARROWEST, _WIDEST)
        self._width = 1 << int(np.log2(wanted))
        by_field = map_columns(self._sketched, size, fields, weights, range(len(fields)))
        self._bits = np.zeros((size, self._width // 64), np.uint64)
        self._fills: np.ndarray = np.empty(size, np.float32)

        def combine(batch: slice) -> None:
            for field, bits in zip(fields, by_field, strict=True):
                self._bits[batch] |= bits.take(field.codes[batch], axis=0)
            self._fills[batch] = _bit_counts(self._bits[batch]) / self._width

        map_columns(combine, size, batches(size, _PAIRS_AT_ONCE))
        self._scales = 1 / np.sqrt(self._fills * (1 - self._fills)).clip(min=1e-3)

    def similarities(self, left: Ints, right: Ints) -> Floats:
        shared: np.ndarray = np.empty(len(left), np.float32)
        for batch in batches(len(left), _PAIRS_AT_ONCE):
            both = self._bits.take(left[batch], axis=0)
            both &= self._bits.take(right[batch], axis=0)
            shared[batch] = _bit_counts(both)
        return self._correlations(shared, left, right)

    def nearest(self, records: Ints, others: slice, count: int) -> Ints:
        """Return a row for each of a few records, with the `count` nearest among all `others`."""
        sought, scores = self._bits[records].T[:, :, None], []
        for start in range(others.start, others.stop, _RECORDS_AT_ONCE):
            some = slice(start, min(start + _RECORDS_AT_ONCE, others.stop))
            shared = np.zeros((len(records), some.stop - start), np.uint16)
            for own, words in zip(sought, np.ascontiguousarray(self._bits[some].T), strict=True):
                shared += np.bitwise_count(own & words)
            pairs = records[:, None], np.arange(some.start, some.stop)
            scores.append(self._correlations(shared.astype(np.float32), *pairs))
        return np.array([_highest(row, count) + others.start for row in np.hstack(scores)])

    def _correlations(self, shared: Floats, left: Ints, right: Ints) -> Floats:
        """The counts of shared bits are overwritten."""
        shared -= self._width * self._fills.take(left) * self._fills.take(right)
        shared *= self._scales.take(left) / self._width
        shared *= self._scales.take(right)
        return shared

    def _sketched(self, field: FieldVectors, weight: float, seed: int) -> np.ndarray:
        """Return the bits of each of the field's values.

        numpy can add into an array far faster than it can OR. So each bit is first a counter of
        two bits, and a token adds a pattern of ones to one word of such counters.
        """
        from scipy.sparse import csr_array

        lists, chance, words = field.lists, np.random.default_rng(seed), self._width // 32
        used, filled = np.flatnonzero(field.frequencies.any(axis=0)), field.codes[field.codes >= 0]
        bits = weight * _FILL * self._width
        rounds = int(bits * len(field.norms) / max(1, len(lists.tokens)) / _USUAL_ONES) + 1
        wanted = field.squares[used] * (bits / rounds * len(filled))
        wanted /= np.sum(field.norms[filled] ** 2)
        patterns = np.zeros((rounds, lists.width), np.uint64)
        for own in patterns:
            ones = (wanted + chance.random(len(used), np.float32)).astype(int).clip(max=_MOST_ONES)
            own[used] = _patterns()[ones, chance.integers(_PATTERNS, size=len(used))]
        found = np.zeros((len(field.norms), words // 2), np.uint64)
        for batch in batches(len(found), _RECORDS_AT_ONCE):
            starts = lists.starts[batch.start : batch.stop + 1]
            tokens = lists.tokens[starts[0] : starts[-1]]
            for nth, own in enumerate(patterns):
                parts = own.take(tokens), tokens + nth & words - 1, starts - starts[0]
                counters = csr_array(parts, (len(starts) - 1, words)).toarray()
                counters |= counters >> 1
                counters &= _LOW_BITS
                found[batch] |= counters[:, ::2] | counters[:, 1::2] << 1
        return found


def _highest(scores: Floats, count: int) -> Ints:
    """Return the places of the highest scores. `argpartition` takes several times as long."""
    count = min(count, len(scores))
    at = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return at[np.argpartition(scores[at], -count)[-count:]]


@cache
def _patterns() -> np.ndarray:
    """Return random words of 32 counters. Those in row n have n ones."""
    places = np.random.default_rng(0).random((32, _PATTERNS)).argsort(axis=0)[:_MOST_ONES]
    return np.pad(np.cumsum(1 << 2 * places, axis=0), ((1, 0), (0, 0))).astype(np.uint64)


def _bit_counts(bits: np.ndarray) -> Floats:
    """Count each row's set bits. A product sums short rows many times faster than `sum` does."""
    return np.asarray(
        np.bitwise_count(bits).astype(np.float32) @ np.ones(bits.shape[1], np.float32)
    )
