"""For each term, the commoner one that it is most probably a misspelling of."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from workbench.cleaning.spelling.abbreviations import abbreviation_pairs
from workbench.cleaning.spelling.blocking import blocked_pairs
from workbench.cleaning.spelling.edits import EDIT_CHANCE, edit_evidence, slip_chances
from workbench.cleaning.spelling.terms import Evidence, Terms
from workbench.compute.edit_distance import edit_distances
from workbench.compute.grouping import NO_GROUP, commonest, sorted_set
from workbench.compute.lexicon import spaced_words, split_words, word_frequencies
from workbench.compute.text_patterns import lengths, without
from workbench.table.arrays import Array, Floats, Ints, Mask, same
from workbench.table.cells import Cells
from workbench.table.text import case_folded, value_shapes

# Past this many, only the commonest terms serve as targets.
MAX_TARGETS = 20_000
# A term this many times as common as its neighbour may be its source. Closer ones are peers.
OUTNUMBERS = 3
_NO_SIGN = r"[^+*#%<>=()]"


@dataclass(frozen=True, eq=False)
class Choice:
    """The best of each variant's pairs. The arrays have an item per variant that has any."""

    variant: Ints
    pair: Ints
    # The best pair's share of the weight of them all.
    lead: Floats

    @classmethod
    def among(cls, variant: Ints, weight: Floats) -> Choice:
        each = sorted_set(variant)
        best = commonest(variant, weight)[each]
        return cls(each, best, weight[best] / np.bincount(variant, weight)[each])

    def spread(self, values: Floats | Ints, length: int, otherwise: float = np.nan) -> Floats:
        """Turn an item per chosen variant into one per term."""
        found = np.full(length, otherwise)
        found[self.variant] = values
        return found


def near_pairs(letters: Array, counts: Ints, asking: Mask) -> tuple[Ints, Ints, Ints]:
    """Pair the `asking` texts with those within a few edits that recur and are no rarer. The third
    array has the number of edits."""
    targets = np.flatnonzero(counts > 1)
    targets = targets[np.argsort(-counts[targets], kind="stable")[:MAX_TARGETS]]
    variants = np.flatnonzero(asking)
    if not len(targets) or not len(variants):
        return targets[:0], targets[:0], targets[:0]
    variant, target = blocked_pairs(letters.take(variants), letters.take(targets))
    variant, target, size = variants[variant], targets[target], lengths(letters)
    kept = (counts[target] >= counts[variant]) & (variant != target)
    kept &= 3 * np.abs(size[variant] - size[target]) <= size[target] + 2
    variant, target = variant[kept], target[kept]
    return variant, target, edit_distances(letters.take(variant), letters.take(target))


class Neighbours:
    """The arrays have an item per term."""

    def __init__(self, terms: Terms, asking: Mask, usable: Mask, search: bool) -> None:
        """`asking` marks the terms that may be wrong, and `usable` those that may be right."""
        self._terms, counts, count = terms, terms.counts, len(terms)
        self._crowding, self._target_crowded = np.nan, np.zeros(count, bool)
        self.target = np.broadcast_to(NO_GROUP, count)
        self.lead = self.rewording = np.zeros(0)
        if search and counts.max() > 1:
            self._search(asking, usable)

    def _search(self, asking: Mask, usable: Mask) -> None:
        terms, counts, count = self._terms, self._terms.counts, len(self._terms)
        # A list may have an empty item, which is no spelling of anything.
        asking, usable = (each & (lengths(terms.text) > 0) for each in (asking, usable))
        spaced = spaced_words(terms.text)
        variant, target, edits = near_pairs(without(spaced, " "), counts, asking | (counts > 1))
        reordered = edits > 2
        reordered[reordered] = _same_words(
            spaced.take(variant[reordered]), spaced.take(target[reordered])
        )
        kept = usable[target] & (reordered | (5 * edits <= 2 * lengths(spaced)[target] + 3))
        variant, target, edits = variant[kept], target[kept], edits[kept]
        reordered = reordered[kept]

        # Where peers lie one edit apart, as numbered things do, so will a rare term by chance.
        peers = (
            (edits <= 1) & (counts[variant] > 1) & (counts[target] < OUTNUMBERS * counts[variant])
        )
        crowded = np.bincount(np.append(variant[peers], target[peers]), minlength=count) > 0
        self._crowding = crowded.sum() / ((counts > 1).sum() + 3)
        self._target_crowded = crowded

        short, long = abbreviation_pairs(terms)
        special = np.append(reordered * 1, np.full(len(short), 2))
        variant, target = np.append(variant, short), np.append(target, long)
        kept = asking[variant] & usable[target] & (counts[target] > counts[variant])
        variant, target, special = variant[kept], target[kept], special[kept]
        both = case_folded(terms.text.take(variant)), case_folded(terms.text.take(target))
        chances = slip_chances(*both, edit_distances(*both))
        chances = np.where(special > 0, np.maximum(chances, EDIT_CHANCE**2), chances)
        choice = Choice.among(variant, chances * counts[target])
        self.target = choice.spread(target[choice.pair], count, NO_GROUP).astype(np.int64)
        self.lead = choice.spread(choice.lead, count)
        self.rewording = choice.spread(special[choice.pair], count)

    def evidence(self, judged: Ints) -> Evidence:
        terms, counts, count = self._terms, self._terms.counts, len(self._terms)
        paired = self.target != NO_GROUP
        outnumbered = paired & (counts[self.target] >= OUTNUMBERS * counts)
        siblings = np.bincount(self.target[paired], minlength=count)
        sibling_rows = np.bincount(self.target[paired], counts[paired], count)
        variant = judged[paired[judged]]
        target = self.target[variant]
        text, target_text = terms.text.take(variant), terms.text.take(target)
        spaced, target_spaced = spaced_words(text), spaced_words(target_text)
        own, theirs = _rarest_unshared_words(spaced, target_spaced)
        # Typos fall on a term in proportion to its rows, whereas chance neighbours do not.
        rate = (counts[outnumbered].sum() - counts[variant] * outnumbered[variant]) / counts.sum()
        # Numbered things share their shape, which typos mostly break.
        misshapen = ~same(value_shapes(text), value_shapes(target_text))
        of_pairs = edit_evidence(text, target_text) | {
            "letter_edits": edit_distances(without(spaced, " "), without(target_spaced, " ")),
            "same_digits": same(without(spaced, r"\D"), without(target_spaced, r"\D")),
            "same_signs": same(without(text, _NO_SIGN), without(target_text, _NO_SIGN)),
            "rewording": self.rewording[variant],
            "lead": self.lead[variant],
            "rows": counts[target],
            "ratio": counts[target] / counts[variant],
            "share": counts[target] / terms.rows.sum(),
            "siblings": siblings[target] - 1,
            "misshapen_siblings": np.bincount(target, misshapen, count)[target] - misshapen,
            "sibling_rate": (sibling_rows[target] - counts[variant]) / counts[target],
            "expected_typos": rate * counts[target] / counts[variant],
            "outnumbered": outnumbered[target],
            "crowded": self._target_crowded[target],
            "own_word": own[0],
            "own_word_english": own[1],
            "word": theirs[0],
            "word_gap": theirs[0] - own[0],
            "word_ordinary": theirs[2],
            "word_length": theirs[3],
        }
        found: Evidence = {}
        for name, values in of_pairs.items():
            found[f"neighbour_{name}"] = each = np.full(len(judged), np.nan, np.float32)
            each[paired[judged]] = values
        return found | {
            "own_variants": siblings[judged],
            "column_crowding": self._crowding,
            "column_outnumbered": outnumbered.sum() / ((counts <= 2).sum() + 3),
            "column_unexplained": terms.share(~outnumbered & (counts == 1), by_rows=True),
        }


def _same_words(left: Array, right: Array) -> Mask:
    pairs = zip(left.to_pylist(), right.to_pylist(), strict=True)
    return np.array([len(a) == len(b) and set(a.split()) == set(b.split()) for a, b in pairs], bool)


def _rarest_unshared_words(left: Array, right: Array) -> list[Floats]:
    """For each side, describe the rarest word that the other lacks: its frequency anywhere and in
    English, whether it is an ordinary word, and its length."""
    pairs = len(left)
    words, owners = split_words(pa.concat_arrays([left, right]))
    vocabulary = Cells.of(words)
    size, known = max(1, len(vocabulary.values)), word_frequencies(vocabulary.values)
    facts = np.array([known.anywhere, known.english, known.is_ordinary, lengths(vocabulary.values)])
    keys = (owners % max(1, pairs)).astype(np.int64) * size + vocabulary.codes
    sides = []
    for side in (owners < pairs, owners >= pairs):
        pair, word = np.divmod(keys[side][~np.isin(keys[side], keys[~side])], size)
        rarest = Choice.among(pair, 10 - facts[0, word])
        sides.append(np.array([rarest.spread(fact[word[rarest.pair]], pairs) for fact in facts]))
    return sides
