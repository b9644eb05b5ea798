"""Lessons from edits that gave a cell the value that goes with another column's."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from workbench import progress
from workbench.cleaning.lessons.labels import Labels, Lesson, belief
from workbench.compute.grouping import commonest, sorted_set
from workbench.compute.sampling import at_most
from workbench.engine.scorer import POSSIBLE
from workbench.table.arrays import Array, Floats, Ints, Mask, among, to_mask
from workbench.table.column import Column
from workbench.table.train_test import is_test
from workbench.transform.look_up import LookUpValues

# A value is established in a column once it has this many rows, and this share of the commonest's.
ESTABLISHED_ROWS, ESTABLISHED_SHARE = 3, 0.1
# One established value gives way to another only where this share of the rows agree.
FIRM_SUPPORT = 0.75
# The sorts of cell that disagree with their rows. An edit speaks only for cells of its own sort.
GAP, MISSPELT, STRAY, ESTABLISHED = range(4)
MAX_TRIAL_ROWS = 20_000


@dataclass(frozen=True)
class _Votes:
    """For each value of the key: the code of its rows' commonest value, or -1 if none leads."""

    winner: Ints
    # The share of its filled cells that hold that value.
    support: Floats

    @classmethod
    def among(cls, rows: Ints, column: Column, key: Column) -> "_Votes":
        rows = rows[~column.distinct_missing[column.codes[rows]]]
        width = len(column.counts)
        pairs, counts = np.unique(
            key.codes[rows].astype(np.int64) * width + column.codes[rows], return_counts=True
        )
        keys, winner, support = (
            pairs // width,
            np.full(len(key.counts), -1),
            np.zeros(len(key.counts)),
        )
        best = commonest(keys, counts)[sorted_set(keys)]
        support[keys[best]] = counts[best] / np.bincount(keys, counts)[keys[best]]
        winner[keys[best]] = pairs[best] % width
        winner[(support <= 0.5) | key.distinct_missing] = -1
        return cls(winner, support)


def lookups(labels: Labels) -> Iterator[Lesson]:
    """Yield the lesson of the column that best foretells what the user typed, if any does."""
    column = labels.column
    if sum(bool(edit.after) for edit in labels.edits) < 2:
        return
    keys = [c for c in labels.table.columns if c is not column and len(c.counts) < len(c)]
    trials = [_Trial(labels, key) for key in progress.track(keys)]
    best = max(trials, key=lambda trial: (trial.probability, trial.support), default=None)
    if best and best.probability >= POSSIBLE:
        yield from best.lessons()


class _Trial:
    """How well one key would have done on the labelled cells, had it not seen the edits."""

    def __init__(self, labels: Labels, key: Column) -> None:
        self._labels, self._key, column = labels, key, labels.column
        kept = np.concatenate([labels.passed, labels.genuine])
        involved = np.zeros(len(key.counts), bool)
        involved[key.codes[np.concatenate([labels.edited, kept])]] = True
        rows = key.rows_with(involved)
        rows = at_most(rows[~np.isin(rows, labels.edited)], MAX_TRIAL_ROWS)
        votes = _Votes.among(rows, column, key)
        groups, typed = key.codes[labels.edited], column.codes[labels.edited]
        foretold = votes.winner[groups]
        # Where the rows have no value to offer, the first that the user typed foretells the next.
        for place, group in enumerate(groups):
            if foretold[place] < 0 and not key.distinct_missing[group] and group in groups[:place]:
                foretold[place] = typed[groups == group][0]
        self.hits: Mask = foretold == typed
        self._misses = int(((foretold >= 0) & ~self.hits).sum())
        self._kept = kept[
            (votes.winner[key.codes[kept]] >= 0)
            & (votes.winner[key.codes[kept]] != column.codes[kept])
        ]
        voted = votes.support[groups][votes.support[groups] > 0]
        self.support = float(voted.mean()) if len(voted) else 0.0
        self.probability = self._belief(self._misses + len(self._kept) / 2)

    def _belief(self, misses: float) -> float:
        hits = int(self.hits.sum())
        return belief(hits, misses, hits + self._misses, is_telling=True) if hits > 1 else 0.0

    def lessons(self) -> Iterator[Lesson]:
        """Yield a lesson for each sort of cell that the user mended this way."""
        labels, key, column = self._labels, self._key, self._labels.column
        votes = _Votes.among(np.flatnonzero(~is_test(labels.table)), column, key)
        winner = self._as_corrected(votes.winner)
        established = _established(column, votes)
        wanted = winner[key.codes]
        dissent = np.flatnonzero((wanted >= 0) & (wanted != column.codes))
        pairs, index = np.unique(
            column.codes[dissent].astype(np.int64) << 32 | wanted[dissent], return_inverse=True
        )
        old, new = (
            column.distinct_or_null.take(pairs >> 32),
            column.distinct.take(pairs & 2**32 - 1),
        )
        sorts = _sorts(old, new, established)[index]
        tried = labels.trial[column.name]
        before = tried.distinct_or_null.take(tried.codes[: len(labels.edits)])
        mended = _sorts(before, column.text_at(labels.edited), established)
        for sort in np.unique(sorts):
            rows, shown = dissent[sorts == sort], self.hits & (mended == sort)
            if (hits := int(shown.sum())) < 2:
                continue
            misses = int(np.isin(self._kept, rows).sum())
            probability = self._belief(self._misses)
            if sort in (STRAY, ESTABLISHED):
                # It may be a true exception, or the key may be what is wrong.
                misses += labels.edits_in_other(key.name) * (sort == ESTABLISHED)
                probability *= float(votes.support[key.codes[rows]].mean())
            if sort == ESTABLISHED and votes.support[key.codes[rows]].mean() < FIRM_SUPPORT:
                continue
            codes = sorted_set(key.codes[rows])
            keys, values = key.distinct.take(codes), column.distinct.take(winner[codes])
            mapping = dict(zip(keys.to_pylist(), values.to_pylist(), strict=True))
            yield Lesson(
                LookUpValues(
                    column=column.name, by=key.name, mapping=mapping, only_gaps=sort == GAP
                ),
                "consistency",
                list(compress(labels.edits, shown)),
                probability * hits / (hits + misses),
                rows,
                how=f", to the value that goes with their {key.name}",
            )

    def _as_corrected(self, winner: Ints) -> Ints:
        """What the user typed settles an open vote, and a vote that they went against is void."""
        labels, winner = self._labels, winner.copy()
        groups, typed = self._key.codes[labels.edited], labels.column.codes[labels.edited]
        is_filled = ~(self._key.distinct_missing[groups] | labels.column.distinct_missing[typed])
        is_open = (winner[groups] < 0) & is_filled
        winner[groups[is_open]] = typed[is_open]
        winner[groups[winner[groups] != typed]] = -1
        return winner


def _established(column: Column, votes: _Votes) -> Array:
    """Return the values that are common, or that are right for some value of the key."""
    counts = np.where(column.distinct_missing, 0, column.counts)
    marked = counts >= max(ESTABLISHED_ROWS, ESTABLISHED_SHARE * counts.max())
    marked[votes.winner[votes.winner >= 0]] = True
    return column.distinct.filter(marked)


def _sorts(old: Array, new: Array, established: Array) -> Ints:
    """Sort changes by the old value, which is null for a gap."""
    pairs = old.fill_null("").to_pylist(), new.to_pylist()
    likeness = process.cpdist(*pairs, scorer=OSA.normalized_similarity) if len(old) else np.zeros(0)
    tests = [to_mask(old.is_null()), among(old, established), likeness >= 0.5]
    return np.select(tests, [GAP, ESTABLISHED, MISSPELT], STRAY)
