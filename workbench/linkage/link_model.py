"""The probability that two records of different tables are one, estimated without labels.

A log-linear model weighs each pair's evidence. A record's candidates then compete with one another
and with having no partner, by belief propagation. Expectation-maximisation fits to the two tables
what differs between any two: how many records have a partner, how alike partners are, and in
which fields. So a weak resemblance counts in two lists of the same things, and not elsewhere.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from workbench import progress
from workbench.compute.grouping import renumbered
from workbench.compute.threads import map_columns
from workbench.engine.scorer import LIKELY, POSSIBLE
from workbench.linkage.comparison_vectors import CLOSE, SAME, UNKNOWN
from workbench.linkage.link_candidates import field_shares
from workbench.linkage.link_evidence import LinkEvidence
from workbench.shipped import resource
from workbench.table.arrays import Floats, Ints, Mask

# The similarities of this many imagined partners, by tenths, steady those of a small table.
USUAL_SIMILARITIES = 20 * np.arange(1, 11) ** 2 / 385
ROUNDS, PRIOR_ROUNDS, CHANCE_ROUNDS = 6, 4, 4
# Fitting stops early once the prior log odds change by less than this in a round.
SETTLED = 0.03
# A pair with lower log odds than this takes no part in the competition.
HOPELESS = -9
# Higher log odds than this would swamp the rivals' when they are added up.
SUREST = 25
# These are the prior log odds where about one record in eight has a partner.
HOPEFUL_PRIOR = -2
# Lookalikes are no more probable than this, until decisions show otherwise.
LOOKALIKE = 0.7
# Patterns of agreement know only the same, alike, unlike and unknown.
COARSE_LEVELS = np.array([0, 1, 1, 1, 2, 2, 2, 3])
# Tables are many to one if more than this share of inexact matches have a partner in common.
MANY_TO_ONE = 0.25
# The variance, before any decision, of what the decisions may add to the weight of a feature.
TEACHABLE = 3.0


@dataclass(frozen=True, eq=False)
class Decided:
    """Pairs of records that are known to be one, or known not to be."""

    left: Ints
    right: Ints
    is_same: Mask


class LinkModel:
    def __init__(self, evidence: LinkEvidence, is_one_to_one: bool) -> None:
        self.evidence, self.is_one_to_one = evidence, is_one_to_one
        self._known = evidence.levels != UNKNOWN
        self._first_shares = field_shares(evidence.weights, self._known)
        self.untaught: Floats = np.zeros(len(evidence.left))
        self._prior, crowding = 0.0, _log_odds({"crowding": self._crowding()})
        for round in range(ROUNDS):
            # The fields' weights settle long before the rest does.
            if round < 3:
                weights = self._field_weights(self.untaught) if round else evidence.weights
                agreements = self._agreements(weights)
                self.similarity, self._agreement = agreements["similarity"], _log_odds(agreements)
            usualness = _log_odds({"usualness": _usualness(self.similarity, self.untaught)})
            self._odds = self._agreement + crowding + usualness
            before = self._prior
            self.untaught, self._prior = self._compete(self._odds, 0, PRIOR_ROUNDS)
            if round >= 2 and abs(self._prior - before) < SETTLED:
                break
        ceiling = np.where(evidence.is_doubtful, LOOKALIKE, 1)
        self._ceiling = np.minimum(self._beyond_chance(), ceiling)
        self.untaught = np.minimum(self.untaught, self._ceiling)

    @classmethod
    def best_for(cls, evidence: LinkEvidence) -> LinkModel:
        """Choose one to one, unless many records have the same likely partner. Doubtful pairs have
        no say, as the members of a household would all claim one record."""
        model, one_to_one = map_columns(cls, evidence.size, [evidence] * 2, (False, True))
        is_equal = (evidence.levels == SAME).all(axis=0)
        matched = (model.untaught >= LIKELY) | is_equal
        claims = np.bincount(evidence.right[matched], minlength=evidence.size)
        is_shared = claims[evidence.right[matched & ~is_equal]] > 1
        return model if is_shared.sum() > MANY_TO_ONE * len(is_shared) else one_to_one

    def probabilities(self, certain: Decided, taught: Decided) -> Floats:
        """Return each candidate's probability, given the `certain` pairs. The user's decisions
        among those are `taught` too, and shift the pairs that are like them."""
        evidence, lessons = self.evidence, self._lessons(taught)
        same = certain.is_same
        is_closed = ~self.is_open(certain) | np.isin(evidence.left, certain.left[same])
        if self.is_one_to_one:
            is_closed |= np.isin(evidence.right, certain.right[same])
        found, prior = self._compete(
            np.where(is_closed, -np.inf, self._odds + lessons), same.sum(), 2 * PRIOR_ROUNDS
        )
        # The model understates the rare partners in large tables. A pair that would be possible
        # if partners were commoner is shown, as that risks no more than a look.
        hopeful = _shifted(found, np.maximum(0, HOPEFUL_PRIOR - prior))
        found = np.maximum(found, np.minimum(hopeful, POSSIBLE + found / 10))
        return np.minimum(found, _shifted(self._ceiling, lessons))

    def is_open(self, certain: Decided) -> Mask:
        """Mark the candidates that are not among these pairs."""
        is_open = np.ones(len(self.evidence.left) + 1, bool)
        is_open[self._places(certain)] = False
        return is_open[:-1]

    def features(self, found: Floats) -> dict[str, Floats]:
        """Return all the evidence that has a fitted weight, given which pairs are partners."""
        agreements = self._agreements(self._field_weights(found))
        usualness = _usualness(agreements["similarity"], found)
        return {**agreements, "crowding": self._crowding(), "usualness": usualness}

    def _crowding(self) -> Floats:
        return np.asarray(self.evidence.crowding[: 1 + self.is_one_to_one].mean(axis=0))

    def _field_weights(self, found: Floats) -> Floats:
        """Weigh each field by how much more alike partners are in it than other candidates."""
        evidence, known = self.evidence, self._known
        chances = np.array([found, 1 - found], np.float32)
        # After a matrix product, the library's threads would spin on the cores that ours need.
        counts, sums = (np.einsum("fp,cp->fc", m, chances) for m in (known, evidence.cosines))
        alike, unlike = (sums / (counts + 1e-9)).T
        telling = ((alike - unlike).clip(min=0) * alike * counts[:, 0] + 3) / (counts[:, 0] + 10)
        return np.asarray(evidence.weights * telling / (evidence.weights @ telling))

    def _agreements(self, weights: Floats) -> dict[str, Floats]:
        evidence, shares = self.evidence, field_shares(weights, self._known)
        # A pair may lack the fields that tell partners from relatives. Its others then have their
        # first weights, since they still tell it from a stranger.
        first = self._first_shares
        shares += first * (1 - shares.sum(axis=0) / first.sum(axis=0).clip(min=1e-9)).clip(min=0)

        def mean(by_field: np.ndarray) -> Floats:
            return np.asarray(np.einsum("fp,fp->p", shares, by_field))

        return {
            "base": np.ones(len(evidence.left)),
            "similarity": mean(evidence.cosines),
            "fellegi_sunter": evidence.odds,
            "slip": mean((evidence.levels == CLOSE).astype(np.float32)),
            "contained": mean(evidence.contained),
            "shared_number": evidence.shared_number,
            "other_number": mean(evidence.other_number),
        }

    def _compete(self, odds: Floats, certain: int, rounds: int) -> tuple[Floats, float]:
        """Return the pairs' probabilities, and the prior log odds that follow from their sum."""
        prior, found = self._prior, np.zeros(len(odds))
        open = np.flatnonzero(odds + prior > HOPELESS)
        left, right = self.evidence.left[open], self.evidence.right[open]
        # Most pairs have no rival, and so need no messages.
        has_rival = np.bincount(left)[left] > 1
        if self.is_one_to_one:
            has_rival |= np.bincount(right)[right] > 1
        alone, rivals = np.compress(~has_rival, open), np.compress(has_rival, open)
        left, right = self.evidence.left[rivals], self.evidence.right[rivals] - self.evidence.split
        lone_odds, rival_odds = (np.exp(odds[at].clip(max=SUREST)) for at in (alone, rivals))
        is_free = np.ones(len(rivals))
        for _ in range(rounds):
            progress.report()
            lone, strength = lone_odds * np.exp(prior), rival_odds * np.exp(prior)
            if self.is_one_to_one:
                claim = strength / (1 + _others(left, strength * is_free))
                is_free = 1 / (1 + _others(right, claim))
            claim = strength * is_free
            shares = lone / (1 + lone), claim / (1 + np.bincount(left, claim)[left])
            prior = self.prior_odds(shares[0].sum() + shares[1].sum() + certain)
        found[alone], found[rivals] = shares
        return found, prior

    def prior_odds(self, matches: float) -> float:
        """Some records are always expected to have no partner, however many others have one."""
        sizes = np.array([self.evidence.split, self.evidence.size - self.evidence.split])
        alone = (sizes - matches).clip(min=0) + 1 + 0.01 * sizes
        choices = alone[1] / sizes.max() if self.is_one_to_one else 1
        return float(np.log((matches + 1) / alone[0] / choices))

    def _beyond_chance(self) -> Floats:
        """Return, for each pair's pattern of agreement, the share of its matches that are real.

        A record that has a partner may also resemble another, as a member of a household does.
        Records with no partner have such relatives just as often, and would be matched to them.
        """
        evidence, found = self.evidence, self.untaught
        patterns = (self._agreement.clip(0, 12) // 3).astype(np.int64)
        for levels in evidence.levels:
            patterns = patterns * 4 + COARSE_LEVELS.take(levels)
        patterns = renumbered(patterns)
        is_free = np.ones(len(found))
        for records in (evidence.left, evidence.right)[: 1 + self.is_one_to_one]:
            is_free *= (1 - _others(records, found)).clip(min=0)
        decoys = np.bincount(patterns, (1 - is_free) * (1 - found))
        matches, real = np.bincount(patterns, found), np.ones(len(decoys))
        sizes = np.array([evidence.split, evidence.size - evidence.split])[: 1 + self.is_one_to_one]
        # A record whose match is put down to chance has no partner either.
        for _ in range(CHANCE_ROUNDS):
            free_share = (1 - matches @ real / sizes).clip(min=0).prod()
            real = (1 - decoys * free_share / (1.05 - free_share) / (matches + 3)).clip(min=0)
        return np.asarray(real.clip(min=POSSIBLE)[patterns])

    def _lessons(self, taught: Decided) -> Floats:
        """Fit a ridge logistic regression to what the model got wrong, by each field's level of
        agreement, and return the log odds that it adds to each pair."""
        evidence, places = self.evidence, self._places(taught)
        places, is_same = places[places >= 0], taught.is_same[places >= 0]
        if not len(places):
            return np.zeros(len(evidence.left))
        levels = evidence.levels + (UNKNOWN + 1) * np.arange(len(evidence.levels))[:, None]
        features = np.zeros((len(places), (UNKNOWN + 1) * len(levels)))
        features[np.arange(len(places)), levels[:, places]] = len(levels) ** -0.25
        before = self.untaught[places].clip(0.05, 0.95)
        shifts, stiffness = np.zeros(features.shape[1]), np.eye(features.shape[1]) / TEACHABLE
        # The bound on the curvature makes each of these Newton steps an improvement.
        step = np.linalg.inv(features.T @ features / 4 + stiffness)
        for _ in range(30):
            after = _shifted(before, features @ shifts)
            shifts += step @ (features.T @ (is_same - after) - stiffness @ shifts)
        return np.asarray(shifts[levels].sum(axis=0) * len(levels) ** -0.25)

    def _places(self, decided: Decided) -> Ints:
        """Find pairs among the candidates, which are sorted. Those that are not there get -1."""
        evidence = self.evidence
        keys = np.append(evidence.left * evidence.size + evidence.right, [evidence.size**2])
        sought = decided.left * evidence.size + decided.right
        places = np.searchsorted(keys, sought)
        return np.where(keys[places] == sought, places, -1)


@cache
def _weights() -> dict[str, float]:
    """Return the log odds that each kind of evidence adds. `python -m fitting` writes them."""
    return dict(json.loads(resource("link_weights.json").read_bytes()))


def _log_odds(features: dict[str, Floats]) -> Floats:
    return np.asarray(sum(_weights()[name] * feature for name, feature in features.items()))


def _usualness(similarity: Floats, found: Floats) -> Floats:
    """Return the log of the share of partners that are about as similar as each pair is."""
    thousandths = (similarity * 1000).astype(np.intp).clip(0, 999)
    counts = np.bincount(thousandths, found, 1000).reshape(10, -1).sum(axis=1) + USUAL_SIMILARITIES
    curve = np.interp(np.arange(1000), np.arange(49.5, 1000, 100), np.log(counts / counts.sum()))
    return np.asarray(curve.take(thousandths))


def _shifted(probability: Floats, log_odds: Floats) -> Floats:
    return np.asarray(probability / (probability + (1 - probability) * np.exp(-log_odds)))


def _others(groups: Ints, amounts: Floats) -> Floats:
    # A sum of positive floats is never less than one of them.
    return np.asarray(np.bincount(groups, amounts).take(groups) - amounts)
