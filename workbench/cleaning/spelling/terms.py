"""A column's vocabulary, and candidate pairs of a rare variant and a common target term."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from workbench.cleaning.semantic.lexicon import spaced_words
from workbench.cleaning.spelling.blocking import blocked_pairs
from workbench.cleaning.spelling.edit_types import edit_distances
from workbench.compute.text_patterns import has, lengths, without
from workbench.table.arrays import Array, Ints, Mask, same

# A target is at least this many times as common as a typo of it.
MIN_RATIO = 3
# A value in this many rows is in common use. Only one that many times as common can absorb it.
COMMON = 10
SHORT_LIST = 60
# Up to this many terms all serve as targets. Past it only the common ones do, and some others
# as decoys: how many near spellings those attract tells how many are there by chance.
MAX_TARGETS = 5_000
DECOYS = 1_000


@dataclass(frozen=True)
class Terms:
    """The distinct values, list items or words of a column, ignoring letter case."""

    text: Array  # the commonest way of writing each
    counts: Ints
    # This counts the terms that occur once and lie near a far commoner one.
    typos: int = 0

    @property
    def is_closed(self) -> bool:
        """Whether a new row would seldom bring a new term."""
        once = np.count_nonzero(self.counts == 1) - self.typos
        return bool(once <= max(3, 0.2 * self.counts.sum()))

    @property
    def is_short_list(self) -> bool:
        return self.is_closed and int((self.counts > 2).sum()) <= SHORT_LIST


@dataclass(frozen=True)
class TermPairs:
    variant: Ints
    target: Ints
    difference: Ints
    edits: Ints
    # True where the text and the counts are evidence enough.
    strong: Mask
    # True where they are enough if some other column agrees.
    fair: Mask
    # True where the pair is worth showing even with no more evidence.
    notable: Mask

    def __len__(self) -> int:
        return len(self.variant)

    def taken(self, index: Ints | Mask) -> TermPairs:
        return TermPairs(*(values[index] for values in vars(self).values()))

    def followed_by(self, other: TermPairs) -> TermPairs:
        both = zip(vars(self).values(), vars(other).values(), strict=True)
        return TermPairs(*map(np.concatenate, both))

    @classmethod
    def none(cls) -> TermPairs:
        ints, flags = np.zeros(0, np.int64), np.zeros(0, bool)
        return cls(ints, ints, ints, ints, flags, flags, flags)


def targets_among(terms: Terms) -> Ints:
    """Choose the terms that others may be misspellings of, the commonest first."""
    counts = terms.counts
    ranked = np.argsort(-counts, kind="stable")
    if len(ranked) <= MAX_TARGETS:
        return ranked if len(ranked) > 1 and counts.max() > 1 else ranked[:0]
    least = MIN_RATIO if len(ranked) < 20 * MAX_TARGETS else 5 * float(counts.mean())
    common = min(int((counts >= least).sum()), 10 * MAX_TARGETS)
    decoys = ranked[common :: max(1, (len(ranked) - common) // DECOYS)]
    return np.concatenate([ranked[:common], decoys]) if common else ranked[:0]


def near_pairs(terms: Terms, targets: Ints, suspect: Mask | None = None) -> tuple[Ints, Ints]:
    """Find the pairs within a few edits. Without `suspect`, every term is tried."""
    if not len(targets):
        return targets, targets
    letters = without(spaced_words(terms.text), " ")
    asking = np.arange(len(letters)) if suspect is None else np.flatnonzero(suspect)
    variant, target = blocked_pairs(letters.take(asking), letters.take(targets))
    variant, target = asking[variant], targets[target]
    size, lead = lengths(letters), terms.counts[target] - terms.counts[variant]
    kept = 3 * np.abs(size[variant] - size[target]) <= size[target] + 1
    if suspect is None:
        kept &= (lead > 0) | ((lead == 0) & (target < variant))
    variant, target = variant[kept], target[kept]
    if suspect is None and len(variant):
        # Numbered things are told apart here, since a column may hold millions of such pairs.
        both = letters.take(variant), letters.take(target)
        numbered = same(*(without(text, r"\d") for text in both))
        numbered &= ~same(*both) & (2 * terms.counts[target] <= terms.counts.sum())
        variant, target = variant[~numbered], target[~numbered]
    if not len(variant):
        return variant, target
    edits = edit_distances(letters.take(variant), letters.take(target))
    several_words = has(terms.text.take(variant), r"\pL[ ,]+\pL")
    kept = (5 * edits <= 2 * size[target] + 3) | (several_words & (size[variant] == size[target]))
    return variant[kept], target[kept]
