"""The Fellegi-Sunter model of record linkage, fitted without labels.

A level's weight is log(m / u), where m is its probability among matches and u among non-matches. u
is measured on random pairs and on term frequencies; m is found by expectation-maximisation.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.compute.chunking import batches
from workbench.compute.grouping import sorted_by
from workbench.linkage.comparison_vectors import (
    CLOSE,
    DIFFERENT,
    SAME,
    SIMILAR,
    SIMILARITY,
    UNKNOWN,
    VARIANT,
    compare_pairs,
)
from workbench.linkage.match_fields import MatchField, families
from workbench.table.arrays import Floats, Ints, Mask

# The prior m-probability of each level of agreement.
M_PRIOR = np.array([0.72, 0.11, 0.035, 0.035, 0.04, 0.01, 0.05])
# The prior counts as much as this many observed pairs.
PRIOR_PAIRS = 10
# Below this similarity, two rows are taken for a non-match before anything is learned.
DISSIMILAR = 0.55
# Rows that share one value are a non-match below this similarity in their other fields.
UNRELATED_SIMILARITY = 0.35
MIN_NON_MATCH_SHARE = 0.3
ROUNDS = 8
RANDOM_PAIRS = 20_000
PAIRS_PER_FIELD = 1_500
TRAINING_PAIRS = 40_000
PAIRS_AT_ONCE = 30_000
SAMPLE_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class RecordPairs:
    """Compared pairs of row positions. `levels` and `shares` are matrices of fields by pairs."""

    left: Ints
    right: Ints
    levels: Ints
    # The share of rows that hold the commoner of the two values.
    shares: Floats

    @classmethod
    def of(
        cls, fields: Sequence[MatchField], left: Ints, right: Ints, levels: Ints | None = None
    ) -> RecordPairs:
        levels = compare_pairs(fields, left, right) if levels is None else levels
        shares = [np.maximum(*(f.shares(f.codes_at(s)) for s in (left, right))) for f in fields]
        return cls(left, right, levels, np.array(shares, np.float32))

    @classmethod
    def joined(cls, parts: Sequence[RecordPairs]) -> RecordPairs:
        arrays = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*(np.concatenate(each, axis=-1) for each in arrays))

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, kept: Ints | Mask | slice) -> RecordPairs:
        return RecordPairs(
            self.left[kept], self.right[kept], self.levels[:, kept], self.shares[:, kept]
        )


class FellegiSunter:
    """Weighs agreement. `fields` must be in the same order as in the pairs' matrices."""

    def __init__(self, fields: Sequence[MatchField], rows: Ints, thinning: int = 1) -> None:
        """Only one in `thinning` of the usual random pairs is compared."""
        self.fields = fields
        self.information = np.array([field.information for field in fields])
        self._rows = len(rows)
        chance = np.random.default_rng(0)
        left, right = chance.choice(rows, (2, min(RANDOM_PAIRS, 20 * len(rows))))[:, ::thinning]
        levels = compare_pairs(fields, left[left != right], right[left != right])
        tally = _level_counts(levels[:, self.similarity(levels) < DISSIMILAR]) * thinning + 0.2
        self.by_chance: Floats = tally / tally.sum(axis=1, keepdims=True)
        sharing = [_pairs_sharing(field, rows, chance) for field in fields]
        self.families = families(fields, chance.choice(rows, 200))
        levels = compare_pairs(fields, *np.concatenate(sharing, axis=1))
        ends = np.cumsum([pairs.shape[1] for pairs in sharing])
        self._learn_coincidence(np.split(levels, ends[:-1], axis=1))

    def on(self, fields: Sequence[MatchField]) -> FellegiSunter:
        """Return the same model for later versions of its fields."""
        model = copy(self)
        model.fields = fields
        return model

    def similarity(self, levels: Ints) -> Floats:
        """Score pairs from 0 to 1 without the model, weighting informative fields most."""
        weights = self.information**2
        known = np.maximum(weights @ (levels != UNKNOWN), 1e-9)
        return np.asarray(weights @ SIMILARITY[levels] / known)

    def fit(self, pairs: RecordPairs) -> Floats:
        """Fit the model by EM, and return the log odds that each pair is alike beyond chance."""
        step = len(pairs) // TRAINING_PAIRS + 1
        levels, chances = pairs.levels[:, ::step], self._chances(pairs[::step])
        m, matches = np.tile(M_PRIOR, (len(self.fields), 1)), 0.05 * self._rows
        for _ in range(ROUNDS):
            progress.report()
            matching = 1 / (1 + np.exp(-self._odds(levels, chances, m, matches)))
            m, matches = m_probabilities(levels, matching), matching.sum() * step
        return self.odds(pairs, m, matches)

    def odds(self, pairs: RecordPairs, m: Floats, matches: float) -> Floats:
        """Return each pair's log odds, given the m-probabilities and the number of matches."""
        parts = (pairs[batch] for batch in batches(len(pairs), PAIRS_AT_ONCE))
        return np.concatenate([self._odds(p.levels, self._chances(p), m, matches) for p in parts])

    def _odds(self, levels: Ints, chances: Floats, m: Floats, matches: float) -> Floats:
        usual = np.pad(m, ((0, 0), (0, 1)), constant_values=1).astype(np.float32)
        weights = np.log(usual / np.pad(self.by_chance, ((0, 0), (0, 1)), constant_values=1))
        weights[:, SAME] = np.inf
        # Term-frequency adjustment: a common value caps the weight, and so does a typo of it.
        usual[:, : CLOSE + 1] = usual[:, : CLOSE + 1].sum(axis=1, keepdims=True)
        weights, usual = (np.take_along_axis(by_level, levels, 1) for by_level in (weights, usual))
        weights = np.where(
            levels < DIFFERENT, np.minimum(weights, np.log(usual / chances)), weights
        )
        # Agreeing never speaks against a match, nor differing for one.
        support = np.where(levels < DIFFERENT, weights.clip(min=0), 0)
        doubt = np.where(levels < VARIANT, 0, -weights.clip(max=0))
        odds = np.log(max(matches, 1) / (self._rows * (self._rows - 1) / 2))
        for wholes, parts in self.families:
            for sign, side in ((1, support), (-1, doubt)):
                odds += sign * np.maximum(side[wholes].max(axis=0, initial=0), side[parts].sum(0))
        return np.asarray(odds.clip(-30, 30))

    def _chances(self, pairs: RecordPairs) -> Floats:
        """Estimate the u-probabilities: how often a non-match would share each pair's values."""
        chances = np.empty(pairs.levels.shape)
        agrees = pairs.levels <= SIMILAR
        for index, shares in enumerate(pairs.shares):
            common = shares * self._non_match_share[index]
            for other in np.flatnonzero(self._implied[:, index]):
                common = np.maximum(common, self._implied[other, index] * agrees[other])
            chances[index] = common
        return chances

    def _learn_coincidence(self, sharing: list[Ints]) -> None:
        """Learn how fields agree in non-matches, from pairs that share just one field."""
        # The share of each field's agreements that are between different records.
        self._non_match_share = np.ones(len(self.fields))
        # Item [i, j] is how often agreement in field i brings agreement in the weaker field j. A
        # postcode, a city and a state are one fact, not three.
        self._implied = np.zeros((len(self.fields),) * 2, np.float32)
        order = np.argsort(-self.information)
        for place, index in enumerate(order):
            weaker, levels = order[place + 1 :], sharing[index]
            levels[index] = UNKNOWN
            theirs = levels[weaker][:, self.similarity(levels) < UNRELATED_SIMILARITY]
            self._non_match_share[index] = max(
                (theirs.shape[1] + 1) / (levels.shape[1] + 1), MIN_NON_MATCH_SHARE
            )
            share = (theirs <= SIMILAR).sum(axis=1) / ((levels[weaker] != UNKNOWN).sum(axis=1) + 3)
            beyond_chance = share > 2 * self.by_chance[weaker, : SIMILAR + 1].sum(axis=1)
            self._implied[index, weaker] = share * (beyond_chance & (share > 0.05))
        for wholes, parts in self.families:
            self._implied[np.ix_(wholes, parts)] = 0


def m_probabilities(levels: Ints, matching: Floats) -> Floats:
    """Estimate how often matches agree at each level, from each pair's chance of being one."""
    tally = _level_counts(levels, matching) + PRIOR_PAIRS * M_PRIOR
    return np.asarray(tally / tally.sum(axis=1, keepdims=True))


def _level_counts(levels: Ints, weights: Floats | None = None) -> Floats:
    counts = [np.bincount(line, weights, UNKNOWN + 1)[: DIFFERENT + 1] for line in levels]
    return np.array(counts, np.float64)


def _pairs_sharing(field: MatchField, rows: Ints, chance: np.random.Generator) -> Ints:
    """Draw a uniform sample of the pairs of rows that agree in this field."""
    progress.report()
    # A big table is thinned by rows if its values repeat a lot, and otherwise by values.
    step = max(1, len(rows) // SAMPLE_ROWS)
    if len(field) < SAMPLE_ROWS // 10:
        rows, step = rows[::step], 1
    codes = field.codes_at(rows)
    kept = (codes >= 0) & (codes % step == 0)
    rows, codes = rows[kept], codes[kept]
    order = sorted_by(codes, chance.integers(2**32, size=len(rows)))
    rows, agreeing = rows[order], np.flatnonzero(np.diff(codes[order]) == 0)
    agreeing = agreeing[:: len(agreeing) // PAIRS_PER_FIELD + 1]
    return np.array([rows[agreeing], rows[agreeing + 1]])
