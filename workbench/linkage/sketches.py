"""Bloom-filter sketches of records, which estimate similarity in a small part of the time.

Each token sets a few bits, and more the heavier it is. The correlation of two records' bits is
then near the weighted mean of their cosines.
"""

from collections.abc import Sequence

import numpy as np

from workbench.compute.chunking import batches
from workbench.compute.threads import map_columns
from workbench.linkage.record_vectors import FieldVectors
from workbench.table.arrays import Floats, Ints

# An estimate is seldom further off than this.
SKETCH_ERROR = 0.08
# A record sets about this share of its bits.
_FILL = 0.16
# Many records have the narrow sketch, since fetching it from memory takes most of the time.
_NARROW, _WIDE, _MANY_RECORDS = 512, 1024, 100_000
_RECORDS_AT_ONCE, _PAIRS_AT_ONCE = 2_000, 16_000


class Sketches:
    def __init__(self, fields: Sequence[FieldVectors], weights: Floats) -> None:
        size = len(fields[0].codes)
        self._width = _WIDE if size < _MANY_RECORDS else _NARROW
        by_field = map_columns(self._sketched, size, fields, weights, range(len(fields)))
        self._bits = np.zeros((size, self._width // 64), np.uint64)
        for batch in batches(size, _PAIRS_AT_ONCE):
            for field, bits in zip(fields, by_field, strict=True):
                self._bits[batch] |= bits.take(field.codes[batch], axis=0)
        self._fills = _bit_counts(self._bits) / self._width
        self._spreads = np.sqrt(self._fills * (1 - self._fills)).clip(min=1e-3)

    def similarities(self, left: Ints, right: Ints) -> Floats:
        shared: np.ndarray = np.empty(len(left), np.float32)
        for batch in batches(len(left), _PAIRS_AT_ONCE):
            both = self._bits.take(left[batch], axis=0)
            both &= self._bits.take(right[batch], axis=0)
            shared[batch] = _bit_counts(both)
        return self._correlations(shared, left, right)

    def nearest(self, records: Ints, others: slice, count: int) -> Ints:
        """Return a row for each of a few records, with the `count` nearest among all `others`."""
        sought, scores = self._bits[records, :, None], []
        for start in range(others.start, others.stop, _RECORDS_AT_ONCE):
            some = slice(start, min(start + _RECORDS_AT_ONCE, others.stop))
            counts = np.bitwise_count(np.ascontiguousarray(self._bits[some].T) & sought)
            shared = counts.sum(axis=1, dtype=np.uint16).astype(np.float32)
            scores.append(self._correlations(shared, records[:, None], some))
        count = min(count, others.stop - others.start)
        return np.asarray(np.argpartition(np.hstack(scores), -count)[:, -count:] + others.start)

    def _correlations(self, shared: Floats, left: Ints, right: Ints | slice) -> Floats:
        beyond_chance = shared / self._width - self._fills[left] * self._fills[right]
        return np.asarray(beyond_chance / (self._spreads[left] * self._spreads[right]))

    def _sketched(self, field: FieldVectors, weight: float, seed: int) -> np.ndarray:
        """Return the bits of each of the field's values."""
        lists, chance, width = field.lists, np.random.default_rng(seed), self._width
        used = np.flatnonzero(field.frequencies.any(axis=0))
        usual = np.mean(field.norms[field.codes[field.codes >= 0]] ** 2) if len(used) else 1
        wanted = field.squares[used] * (weight * _FILL * width / usual) + chance.random(len(used))
        # Each round sets a bit for every token. Values with few tokens need many rounds.
        affordable = 2 + width / 8 * len(field.norms) / max(1, len(lists.tokens))
        rounds = int(min(wanted.max(initial=0), affordable))
        # A token with fewer bits sets a spare one, beyond the sketch.
        places = np.full((rounds, lists.width), width, np.int16)
        for nth, own in enumerate(places, start=1):
            own[used] = np.where(wanted >= nth, chance.integers(width, size=len(used)), width)
        found, sizes = np.empty((len(field.norms), width // 64), np.uint64), np.diff(lists.starts)
        for batch in batches(len(found), _RECORDS_AT_ONCE):
            marks = np.zeros((len(found[batch]), width + 64), bool)
            starts = np.repeat(np.arange(0, marks.size, width + 64), sizes[batch])
            tokens = lists.tokens[lists.starts[batch.start] :][: len(starts)].astype(np.intp)
            for own in places:
                marks.ravel()[starts + own.take(tokens)] = True
            found[batch] = np.packbits(marks).view(np.uint64).reshape(len(marks), -1)[:, :-1]
        return found


def _bit_counts(bits: np.ndarray) -> Floats:
    """Count each row's set bits. A product sums short rows many times faster than `sum` does."""
    return np.asarray(
        np.bitwise_count(bits).astype(np.float32) @ np.ones(bits.shape[1], np.float32)
    )
