"""Blocking by the multi-pass sorted-neighbourhood method, which avoids comparing all pairs.

Each pass sorts the rows by one field and then by another, and pairs each row with its next few
neighbours. Two entries of a record meet if any one pass has the fields that they got right.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.compute.chunking import batches
from workbench.compute.grouping import sorted_by, sorted_set
from workbench.linkage.match_fields import MatchField
from workbench.table.arrays import Floats, Ints, Mask

LEADING_FIELDS = 8
WIDEST_WINDOW = 30
# This many pairs get a cheap score, and this many of the best are then compared in full.
SCREENED_PAIRS = 3_000_000
COMPARED_PAIRS = 300_000
ROWS_AT_ONCE = 20_000
# When a few rows seek partners, this many others are scored for each.
POOL_PER_ROW = 50
# Names that are this near in alphabetical order then count as half the same.
NEAR_CODES = 3


@dataclass(frozen=True)
class CandidatePairs:
    """Pairs of row positions, the earlier one on the left. The most promising come first."""

    left: Ints
    right: Ints
    # The weighted share of the fields in which the two rows agree exactly.
    agreement: Floats


@dataclass(frozen=True)
class _Pass:
    first: MatchField
    second: MatchField
    # If True, neighbours are paired only when they agree in the first field.
    must_share: bool = True
    # If set, the pass sorts by the first field's rarest word (0) or its next rarest (1).
    word: int | None = None

    def sorted_rows(self, rows: Ints) -> tuple[Ints, Ints]:
        """Return the rows that take part in this pass, sorted, and the blocking key of each."""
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


def candidate_pairs(fields: Sequence[MatchField], rows: Ints) -> CandidatePairs:
    """Choose the pairs of `rows` to compare. `fields` must come most informative first."""
    leading = fields[:LEADING_FIELDS]
    # A big table gets one second field per pass, and a small one several.
    seconds = int(np.clip(SCREENED_PAIRS // (len(rows) * len(leading) * 2), 1, 3))
    passes = list(_passes(leading, seconds))
    window = int(np.clip(SCREENED_PAIRS // (len(rows) * len(passes)), 2, WIDEST_WINDOW))
    best = _TopPairs(max(COMPARED_PAIRS, len(rows) // 2), int(rows.max()).bit_length())
    scorer = _ExactAgreement(fields, best.full_agreement)
    for each in progress.track(passes):
        order, first = each.sorted_rows(rows)
        for batch in batches(len(order), ROWS_AT_ONCE):
            reach = slice(batch.start, batch.stop + window)
            some, values = order[reach], first[reach]
            for step, agreement in scorer.at_neighbours(some, window):
                kept = agreement > best.floor
                if each.must_share:
                    kept &= values[step:] == values[:-step]
                places = np.flatnonzero(kept[:ROWS_AT_ONCE])
                best.add(some[places], some[places + step], agreement[places])
    return best.candidates()


def candidates_of(
    few: Ints, fields: Sequence[MatchField], takes_part: Mask, known: tuple[Ints, Ints]
) -> CandidatePairs:
    """Pair a few rows with those that would be their neighbours, and add the `known` pairs. The
    fields come most informative first."""
    left, right, size = *known, len(takes_part)
    if len(few):
        promise = sum(_promise(field, few) for field in fields[:LEADING_FIELDS]) * takes_part
        count = min(int(takes_part.sum()), POOL_PER_ROW * (len(few) + 10))
        pool = np.argpartition(-promise, count - 1)[:count]
        pool = pool[takes_part[pool]]
        scores = sum(_nearness(field, few, pool) for field in fields)
        best = pool[np.argsort(-scores, kind="stable")[:, :WIDEST_WINDOW]]
        left, right = np.append(left, np.repeat(few, best.shape[1])), np.append(right, best)
    keys = np.minimum(left, right) * size + np.maximum(left, right)
    left, right = np.divmod(sorted_set(keys[left != right]), size)
    return CandidatePairs(left, right, np.ones(len(left)))


def _promise(field: MatchField, few: Ints) -> Floats:
    """Score every row by how rare a value it shares with any of the few, or nearly does."""
    own, by_code = field.codes_at(few), np.zeros(len(field) + 1, np.float32)
    own = own[own >= 0]
    if field.is_name:
        near = own[:, None] + np.arange(-NEAR_CODES, NEAR_CODES + 1)
        by_code[near.clip(0, len(field) - 1)] = field.information / 2
    by_code[own] = -np.log(field.shares(own))
    return np.asarray(by_code.take(field.ranks).take(field.distinct_of_rows))


def _nearness(field: MatchField, few: Ints, pool: Ints) -> Floats:
    ours, theirs = field.codes_at(few)[:, None], field.codes_at(pool)
    apart = np.where((ours < 0) | (theirs < 0), NEAR_CODES + 1, np.abs(ours - theirs))
    halves = np.add(apart == 0, apart <= NEAR_CODES * field.is_name, dtype=np.float32)
    return np.asarray(halves * np.float32(field.information))


def _passes(fields: Sequence[MatchField], seconds: int) -> Iterator[_Pass]:
    wordy = [field for field in fields if field.kind == "words" and field.is_name][: seconds + 1]
    for index, field in enumerate(fields):
        others = [*fields[index + 1 :], *fields[:index]] or [field]
        # Fields of similar cardinality often correlate, so the second fields are spread out.
        for other in others[:: -(-len(others) // seconds)]:
            yield _Pass(field, other, must_share=field not in wordy and len(fields) > 2)
        if field in wordy:
            for word in range(min(seconds, 2)):
                yield _Pass(field, others[0], word=word)


class _ExactAgreement:
    """Scores pairs cheaply by their exact agreement, which needs only codes and no text."""

    def __init__(self, fields: Sequence[MatchField], full_agreement: int) -> None:
        weights = np.array([field.information for field in fields])
        # The weights are whole, so their sums are exact as floats, which multiply far faster.
        whole = np.trunc(weights / max(weights.sum(), 1e-9) * full_agreement)
        self._weights = whole.astype(np.float32)
        # A row's codes lie together, so that fetching a row is one trip to memory. They are
        # folded into 16 bits, with 0 for a gap: a rare false agreement only costs a comparison.
        self._codes = np.empty((len(fields[0].distinct_of_rows), len(fields)), np.uint16)
        folded = [np.where(f.ranks < 0, 0, f.ranks % 65_535 + 1).astype(np.uint16) for f in fields]
        for batch in batches(len(self._codes), ROWS_AT_ONCE):
            for place, (field, codes) in enumerate(zip(fields, folded, strict=True)):
                self._codes[batch, place] = codes.take(field.distinct_of_rows[batch])

    def at_neighbours(self, rows: Ints, window: int) -> Iterator[tuple[int, Ints]]:
        """Yield each distance in the window, with each row's agreement with the row that far on."""
        codes = self._codes.take(rows, axis=0)
        filled = codes > 0
        for step in range(1, min(window + 1, len(rows))):
            agree = (codes[step:] == codes[:-step]) & filled[step:]
            yield step, (agree.astype(np.float32) @ self._weights).astype(np.int16)


class _TopPairs:
    """Keeps the best pairs, each packed into one integer from its disagreement and its two rows. A
    plain sort then both ranks the pairs and brings repeated ones together."""

    def __init__(self, most: int, row_bits: int) -> None:
        self._most, self._row_bits = most, row_bits
        self._pairs: list[Ints] = []
        self._count = 0
        self.full_agreement: int = 2 ** min(15, 63 - 2 * row_bits) - 1
        # A pair must agree by more than this to be kept.
        self.floor = -1

    def add(self, one: Ints, other: Ints, agreement: Ints) -> None:
        lacking, bits = self.full_agreement - agreement.astype(np.int64), self._row_bits
        self._pairs.append(
            (lacking << bits | np.minimum(one, other)) << bits | np.maximum(one, other)
        )
        self._count += len(agreement)
        if self._count > 2 * self._most:
            self._thin_out()

    def candidates(self) -> CandidatePairs:
        self._thin_out()
        rest, right = np.divmod(self._pairs[0], 1 << self._row_bits)
        lacking, left = np.divmod(rest, 1 << self._row_bits)
        return CandidatePairs(left, right, 1 - lacking / self.full_agreement)

    def _thin_out(self) -> None:
        pairs = sorted_set(*self._pairs)[: self._most]
        if len(pairs) == self._most:
            self.floor = self.full_agreement - int(pairs[-1] >> 2 * self._row_bits)
        self._pairs, self._count = [pairs], len(pairs)
