"""For each record of one table, the records of the other that share its rarest tokens."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.chunking import text_batches
from workbench.compute.grouping import distinct_of_sorted, ranges
from workbench.compute.threads import map_columns
from workbench.linkage.match_fields import UnpackedField
from workbench.linkage.record_vectors import FieldVectors, hashed_runs
from workbench.linkage.token_lists import KEYS_AT_ONCE
from workbench.table.arrays import Ints, concatenated_bytes

# Tokens bring at most this many pairs together: so many in all, or so many for each record of the
# first table if that is more.
SEARCHED_PAIRS, PAIRS_PER_RECORD = 3_000_000, 30
# The search makes do if no more than this share of records has no token to follow.
_STRANDED = 0.1
# Long runs have this many bytes, and are taken from so many opening characters of a value.
_LONG_RUN, _OPENING = 8, 40
# A key has a token in its high half. The low half has a record, and this bit for the second table.
_SECOND = 2**31


class Postings(NamedTuple):
    """The records that have each token, one token after another, and how many they are."""

    ours: Ints
    counts: Ints
    theirs: Ints
    costs: Ints

    @classmethod
    def of(cls, keys: Ints, reach: int, codes: Ints | None) -> Postings:
        """Keep the tokens of these sorted keys that both tables have, and that are within reach.
        Leave out those that lead only from one record to another with the same of the `codes`."""
        groups = keys >> 31
        starts = np.flatnonzero(np.append(len(keys) > 0, groups[1:] != groups[:-1]))
        groups, sizes = groups.take(starts), np.diff(starts, append=len(keys))
        at = np.flatnonzero((groups[1:] ^ groups[:-1] == 1) & (sizes[1:] <= reach))
        if codes is not None:
            own, other = (codes.take(keys.take(starts.take(n)) & _SECOND - 1) for n in (at, at + 1))
            at = np.compress((own != other) | (sizes.take(at) + sizes.take(at + 1) > 2), at)

        def holders(at: Ints) -> tuple[Ints, Ints]:
            found = keys.take(ranges(starts.take(at), counts := sizes.take(at)))
            return (found & _SECOND - 1).astype(np.int32), counts.astype(np.int32)

        return cls(*holders(at), *holders(at + 1))


class InvertedIndex:
    """Records from `split` on are the second table's. A token costs as many as have it there, and
    each record of the first table may spend its `reach`.

    Among many values no trigram is rare, so long runs of bytes serve as tokens too. They need no
    vectors, which can be made meanwhile and are then given to `complete`.
    """

    def __init__(self, fields: Sequence[UnpackedField], split: int) -> None:
        self._fields, self._split, self._size = fields, split, len(fields[0].codes)
        self.reach = max(PAIRS_PER_RECORD, SEARCHED_PAIRS // split)
        self._labels = np.arange(self._size)
        self._labels[split:] += _SECOND
        varied = [field for field in fields if field.has_many_values and not field.is_prose]
        self._parts = [*chain(*map_columns(self._long_runs, self._size, varied))]

    def complete(self, vectors: Sequence[FieldVectors]) -> None:
        parts, self._parts = self._parts, []
        parts += chain(*map_columns(self._rare_tokens, self._size, vectors))
        # Prose mostly has rare words. Its runs are needed only where it has none.
        if prose := [field for field in self._fields if field.is_prose]:
            tokens = np.bincount(np.concatenate([p.ours for p in parts]), minlength=self._split)
            if np.mean(tokens == 0) > _STRANDED:
                parts += chain(*map_columns(self._long_runs, self._size, prose))
        ours, counts, theirs, costs = map(np.concatenate, zip(*parts, strict=True))
        # All tokens that lead to just one record share its list, and so are paid for once.
        self._lists = np.append(np.arange(self._size, dtype=np.int32), theirs)
        starts = np.cumsum(costs) - costs
        starts = np.where(costs == 1, theirs.take(starts), starts + self._size)
        # An entry holds a record, a cost and the start of a list, so that the cheapest come first.
        self._start_bits = len(self._lists).bit_length()
        self._bits = self._start_bits + self.reach.bit_length()
        self._entries = np.repeat(costs.astype(np.int64) << self._start_bits | starts, counts)
        self._entries |= ours.astype(np.int64) << self._bits
        self._entries.sort()

    def followed(self, batch: slice) -> tuple[Ints, Ints, Ints]:
        """Return the record, counted from 0 in the batch, and the size of each list that these
        records can afford, and then the lists."""
        bounds = np.searchsorted(self._entries, np.array([batch.start, batch.stop]) << self._bits)
        entries = distinct_of_sorted(self._entries[slice(*bounds)])
        records = (entries >> self._bits) - batch.start
        costs = (entries & (1 << self._bits) - 1) >> self._start_bits
        totals = np.bincount(records, costs).astype(np.int64)
        allowances = np.cumsum(totals) - totals + self.reach
        at = np.flatnonzero(np.cumsum(costs) <= allowances.take(records))
        starts, costs = entries.take(at) & (1 << self._start_bits) - 1, costs.take(at)
        return records.take(at), costs, self._lists.take(ranges(starts, costs))

    def _rare_tokens(self, field: FieldVectors) -> list[Postings]:
        ours, theirs = field.frequencies
        rare = field.lists.only((ours > 0) & (theirs > 0) & (theirs <= self.reach))
        tokens, sizes = next(rare.of([field.codes % len(field.norms)]))
        return self._listed(tokens.astype(np.int64) << 32 | np.repeat(self._labels, sizes))

    def _long_runs(self, field: UnpackedField) -> list[Postings]:
        records, openings = np.flatnonzero(field.codes >= 0), field.compact
        if field.lengths.max() > _OPENING:
            openings = pc.utf8_slice_codeunits(openings, 0, _OPENING)
        text, labels = openings.take(field.codes[records]), self._labels[records]
        keys, filled = np.empty(len(concatenated_bytes(text)) + len(text), np.int64), 0
        for batch in text_batches(text):
            runs, sizes, tails = hashed_runs(text[batch], _LONG_RUN, 31)
            own = keys[filled : (filled := filled + len(runs))]
            np.left_shift(runs.view(np.int64), 32, out=own)
            own |= np.repeat(labels[batch], sizes)
            own[tails] = -1
        # Equal values meet by the token of the whole value.
        return self._listed(keys, field.codes)

    def _listed(self, keys: Ints, codes: Ints | None = None) -> list[Postings]:
        """Sort the keys, and go through those that are not negative, whole tokens at a time."""
        keys.sort()
        keys = keys[np.searchsorted(keys, 0) :]
        ends = np.searchsorted(keys, keys[KEYS_AT_ONCE::KEYS_AT_ONCE] >> 32 << 32)
        parts = progress.track(np.split(keys, ends))
        return [Postings.of(some, self.reach, codes) for some in parts]
