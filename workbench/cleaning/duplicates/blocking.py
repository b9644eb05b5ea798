"""Choosing the pairs of rows worth comparing, in time that grows with the rows, not the pairs.

Each pass sorts the rows by one field and then by another, and pairs each row with its next few
neighbours. Two entries of a record meet if any one pass has the fields that they got right.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.cleaning.duplicates.fields import MatchField
from workbench.compute.chunking import batches
from workbench.compute.grouping import sorted_by, sorted_set
from workbench.table.arrays import Floats, Ints

LEADING_FIELDS = 8
WIDEST_WINDOW = 30
# How many pairs are glanced at, and how many of those are kept for comparing in full.
GLANCED = 3_000_000
COMPARED = 300_000
ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Candidates:
    """Pairs of row positions, the earlier one on the left. The most promising come first."""

    left: Ints
    right: Ints
    # The share of what the fields say in which the two rows agree exactly.
    promise: Floats


@dataclass(frozen=True)
class _Pass:
    first: MatchField
    second: MatchField
    # Whether only neighbours that share the first are paired.
    must_share: bool = True
    # Set to sort by the first field's rarest word (0), or its next rarest (1).
    word: int | None = None

    def sorted_rows(self, rows: Ints) -> tuple[Ints, Ints]:
        """The rows that take part, and what each has first."""
        first = self.first.codes_at(rows)
        if self.word is not None:
            first = np.append(self.first.words.rarest(self.word), np.int32(-1))[first]
        kept = first >= 0
        if self.must_share:
            kept &= (np.bincount(first + 1) > 1)[first + 1]
        rows, first = rows[kept], first[kept]
        progress.report()
        order = sorted_by(first, self.second.codes_at(rows) + 1)
        progress.report()
        return rows[order], first[order]


def candidate_pairs(fields: Sequence[MatchField], rows: Ints) -> Candidates:
    """Among `rows`. `fields` come most telling first."""
    leading = fields[:LEADING_FIELDS]
    # A big table gets one second field per pass, and a small one several.
    seconds = int(np.clip(GLANCED // (len(rows) * len(leading) * 2), 1, 3))
    passes = list(_passes(leading, seconds))
    window = int(np.clip(GLANCED // (len(rows) * len(passes)), 2, WIDEST_WINDOW))
    best = _Best(max(COMPARED, len(rows) // 2), int(rows.max()).bit_length())
    glance = _Glance(fields, best.full_promise)
    for each in progress.track(passes):
        order, first = each.sorted_rows(rows)
        for batch in batches(len(order), ROWS_AT_ONCE):
            reach = slice(batch.start, batch.stop + window)
            some, values = order[reach], first[reach]
            for step, promise in glance.at_neighbours(some, window):
                kept = promise > best.floor
                if each.must_share:
                    kept &= values[step:] == values[:-step]
                places = np.flatnonzero(kept[:ROWS_AT_ONCE])
                best.add(some[places], some[places + step], promise[places])
    return best.candidates()


def _passes(fields: Sequence[MatchField], seconds: int) -> Iterator[_Pass]:
    wordy = [field for field in fields if field.nature == "words" and field.is_name][: seconds + 1]
    for index, field in enumerate(fields):
        others = [*fields[index + 1 :], *fields[:index]] or [field]
        # Fields of like variety often go together, so the second ones are spread out.
        for other in others[:: -(-len(others) // seconds)]:
            yield _Pass(field, other, must_share=field not in wordy and len(fields) > 2)
        if field in wordy:
            for word in range(min(seconds, 2)):
                yield _Pass(field, others[0], word=word)


class _Glance:
    """Sums up exact agreement, which needs no text."""

    def __init__(self, fields: Sequence[MatchField], full_promise: int) -> None:
        weights = np.array([field.information for field in fields])
        self._weights = (weights / max(weights.sum(), 1e-9) * full_promise).astype(np.int16)
        # A row's codes lie together, so that fetching a row is one trip to memory. They are
        # folded into 16 bits, with 0 for a gap: a rare false agreement only costs a comparison.
        self._codes = np.empty((len(fields[0].distinct_of_rows), len(fields)), np.uint16)
        folded = [np.where(f.ranks < 0, 0, f.ranks % 65_535 + 1).astype(np.uint16) for f in fields]
        for batch in batches(len(self._codes), ROWS_AT_ONCE):
            for place, (field, codes) in enumerate(zip(fields, folded, strict=True)):
                self._codes[batch, place] = codes.take(field.distinct_of_rows[batch])

    def at_neighbours(self, rows: Ints, window: int) -> Iterator[tuple[int, Ints]]:
        """For each distance, the promise of each row with the one so far after it."""
        codes = self._codes.take(rows, axis=0)
        filled = codes > 0
        for step in range(1, min(window + 1, len(rows))):
            agree = (codes[step:] == codes[:-step]) & filled[step:]
            yield step, np.einsum("ij,j", agree, self._weights)


class _Best:
    """Keeps the most promising pairs. Each is one number, made of the promise that it lacks and
    its two rows, so that a plain sort both ranks them and brings repeats together."""

    def __init__(self, most: int, row_bits: int) -> None:
        self._most, self._row_bits = most, row_bits
        self._pairs: list[Ints] = []
        self._count = 0
        self.full_promise: int = 2 ** min(15, 63 - 2 * row_bits) - 1
        # A pair with no more promise than this would not be kept.
        self.floor = -1

    def add(self, one: Ints, other: Ints, promise: Ints) -> None:
        lacking, bits = self.full_promise - promise.astype(np.int64), self._row_bits
        self._pairs.append(
            (lacking << bits | np.minimum(one, other)) << bits | np.maximum(one, other)
        )
        self._count += len(promise)
        if self._count > 2 * self._most:
            self._thin_out()

    def candidates(self) -> Candidates:
        self._thin_out()
        rest, right = np.divmod(self._pairs[0], 1 << self._row_bits)
        lacking, left = np.divmod(rest, 1 << self._row_bits)
        return Candidates(left, right, 1 - lacking / self.full_promise)

    def _thin_out(self) -> None:
        pairs = sorted_set(*self._pairs)[: self._most]
        if len(pairs) == self._most:
            self.floor = self.full_promise - int(pairs[-1] >> 2 * self._row_bits)
        self._pairs, self._count = [pairs], len(pairs)
