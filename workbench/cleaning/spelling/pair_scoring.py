"""Scoring whether a rare term misspells a common one, by edit type, frequency and chance."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.semantic.lexicon import (
    folded,
    has_unknown_word,
    is_made_of_names,
    spaced_words,
    word_frequencies,
)
from workbench.cleaning.spelling.edit_types import (
    EditType,
    abbreviations,
    classify_edits,
    edit_distances,
)
from workbench.cleaning.spelling.terms import (
    COMMON,
    MIN_RATIO,
    TermPairs,
    Terms,
    near_pairs,
    targets_among,
)
from workbench.compute.grouping import sorted_set, totals
from workbench.compute.text_patterns import has, lengths, without
from workbench.table.arrays import Ints, Mask, same

# With more chance neighbours per term than this, near spellings are normal for the column.
CROWDED = 0.05
# About this share of a column's rare and unknown terms lie near a common one by chance.
CHANCE_SHARE = 0.03
MIN_ODDS = 5
MAX_TERMS_FOR_ABBREVIATIONS = 300
_ENDS_AS_A_NOUN = r"(?i)(logy|ics|ment|[st]ion|ing|[ae]ry|[ae]nce|ity|ative|ist|ical)$"


def spelling_pairs(terms: Terms, personal: bool | None) -> TermPairs:
    """Find and score the pairs of near spellings. `personal` terms name people, whose odd spellings
    are often right. If it is None, an open-ended list of names counts as personal."""
    targets = targets_among(terms)
    variant, target = near_pairs(terms, targets)
    if not len(variant):
        return TermPairs.none()
    outshone = (terms.counts[variant] == 1) & (terms.counts[target] >= 5)
    terms = replace(terms, typos=len(sorted_set(variant[outshone])))
    if personal is None:
        sample = terms.text[:: len(terms.counts) // 1_000 + 1]
        personal = not terms.is_closed and is_made_of_names(sample)
    return _PairScorer(terms, targets, variant, target, personal).pairs()


class _PairScorer:
    """Weighs the evidence for candidate pairs. Its arrays have one item per pair."""

    def __init__(self, terms: Terms, tried: Ints, variant: Ints, target: Ints, personal: bool):
        self.terms, self.tried, self.personal = terms, tried, personal
        self.variant, self.target = variant, target
        self.texts = terms.text.take(variant), terms.text.take(target)
        self.rare, self.common = terms.counts[variant], terms.counts[target]
        self.similarity = classify_edits(*self.texts)
        self.misspelt = self.similarity.is_any(EditType.TYPO, EditType.SOUND)
        self.only_marks = self.similarity.is_any(EditType.MARKS, EditType.ACCENTS)
        self.resized = lengths(self.texts[0]) != lengths(self.texts[1])
        self.swapped = (edit_distances(*self.texts, "Hamming") == 2) & ~self.resized
        self.swapped &= self.similarity.edits == 1

    def pairs(self) -> TermPairs:
        strong = self._by_text()
        by_chance, lucky = self._chance_neighbours(strong)
        typos = len(sorted_set(self.variant[strong & self.misspelt]))
        # Typos fall on a target in proportion to its rows; chance neighbours do not.
        rows = max(1, self.terms.counts[self.terms.counts >= MIN_RATIO].sum())
        beats_chance = typos * self.common / rows >= MIN_ODDS * by_chance
        # Swapped letters seldom spell another name; a letter more, less or changed often does.
        beats_luck = (
            typos >= np.where(self.swapped | (self.similarity.ordinary & (lucky < 2)), 1, 4) * lucky
        )
        beats_chance &= beats_luck & (by_chance < CROWDED)
        strong &= ~self.misspelt | beats_chance
        # No word list has every technical term, so ethanal is a typo only if there are others.
        is_term = np.isin(self.variant, self.variant[self.similarity.other_ending])
        strong &= ~is_term | (strong & self.misspelt & ~is_term).any()
        if not self.personal:
            strong |= self._in_proven_noise(strong)
        unrelated = self.similarity.is_any(EditType.UNRELATED)
        difference = np.where(unrelated, EditType.TYPO, self.similarity.difference)
        notable = self._notable(crowded=by_chance >= CROWDED)
        # Among many typos, some spell an obscure word or fall on a short one.
        fair = (self.similarity.edits == 1) & (self.rare <= 2) & ~self.similarity.real_words
        fair &= (typos * self.common >= self.rare * rows) & (
            typos >= max(50, 20 * lucky) and not self.personal
        )
        fair &= self.swapped | self.resized
        fair &= ~self.similarity.is_any(EditType.CODE) | (lengths(self.texts[1]) >= 12)
        found = TermPairs(
            self.variant, self.target, difference, self.similarity.edits, strong, fair, notable
        )
        return found.taken(strong | ~unrelated)

    def _by_text(self) -> Mask:
        similarity, rare, common, terms = self.similarity, self.rare, self.common, self.terms
        outnumbered = np.where(self.only_marks, common > rare, common >= MIN_RATIO * rare)
        # Two values in common use may be the two answers to a question.
        outnumbered &= (rare < COMMON) | (common >= MIN_RATIO * rare)
        # Garcia and García are both in use, and a narrow lead does not make either one wrong.
        outnumbered &= ~similarity.is_any(EditType.ACCENTS) | (common >= 2 * rare)
        distinctive = (similarity.ordinary & self.resized) | (similarity.letters >= 8)
        # A known word is a typo only in a short list: Hendry is a county too.
        typo = terms.is_short_list & (common >= 5 * rare) & (distinctive | self.swapped)
        typo |= similarity.unlisted
        strong = similarity.plain & outnumbered & (typo | ~self.misspelt)
        abound = (self._n_typos(strong) >= 4) & (common >= 15 * rare)
        # A long list has room for real names two letters from another: Colwall, Cornwall.
        trusted = (similarity.edits == 1) | terms.is_short_list | abound
        # An odd spelling that recurs is meant, unless it is a usual typo or typos abound.
        habit = similarity.vouched & (self.swapped | (distinctive & terms.is_short_list))
        trusted &= (rare <= 2) | habit | abound
        strong &= trusted | ~self.misspelt
        if self.personal:
            landslide = similarity.unlisted & (common >= 10 * rare) & terms.is_closed
            same_words = similarity.is_any(EditType.MARKS) & same(*map(spaced_words, self.texts))
            strong &= landslide | same_words | similarity.is_any(EditType.ORDER)
        return np.asarray(strong)

    def _n_typos(self, typos: Mask) -> Ints:
        """Count the different misspellings of each pair's target."""
        return np.bincount(self.target[typos], minlength=len(self.terms.counts))[self.target]

    def _chance_neighbours(self, strong: Mask) -> tuple[float, float]:
        """Estimate the near spellings per term that are no typos, and the pairs due to chance. The
        first comes from pairs of unknown terms in which neither can be the source of the other."""
        counts = self.terms.counts
        outshone = (self.common >= 10 * self.rare) & (self.similarity.edits <= 1)
        explained, unknown = np.zeros((2, len(counts)), bool)
        explained[self.variant[strong | outshone]] = True
        centres = self.tried[~explained[self.tried]]
        unknown[centres] = has_unknown_word(self.terms.text.take(centres))
        peers = np.count_nonzero(self.misspelt & unknown[self.target] & ~explained[self.variant])
        # Known terms count for little, since word lists guard their neighbours anyway.
        by_chance = peers / (unknown.sum() + len(centres) / 4 + 20)
        rare = centres[counts[centres] <= 2]
        share = unknown[rare].sum() / max(1, len(rare))
        lucky = CHANCE_SHARE * share * np.count_nonzero((counts <= 2) & ~explained)
        # Where real words lie close together, so do those that the word lists lack.
        real = (
            self.similarity.is_any(EditType.WORD) & (self.similarity.edits == 1) & (self.rare > 1)
        )
        return float(by_chance), float(
            lucky + real.sum() * (unknown.sum() + 1) / (len(centres) + 1)
        )

    def _in_proven_noise(self, strong: Mask) -> Mask:
        """Mark real words as typos too where their target is mistyped in many other ways."""
        similarity, counts = self.similarity, self.terms.counts
        typos = totals(self.target[strong], self.rare[strong], len(counts))[self.target]
        fits = (self._n_typos(strong) >= 8) & (self.rare <= typos) & (10 * self.rare <= self.common)
        # A digit can be taken for a typo only beside a value that fills half the column.
        fits &= np.where(similarity.is_any(EditType.UNRELATED), 2, 5) * self.common > counts.sum()
        if not fits.any():
            return np.asarray(fits)
        size, target_size = map(lengths, self.texts)
        is_long = target_size > 5
        slipped = np.where(
            ~self.resized & ~self.swapped,
            similarity.unlisted & is_long,
            (size <= target_size) | is_long,
        )
        slipped &= edit_distances(*self.texts) == 1
        only_marks = (similarity.edits == 0) & is_long
        return np.asarray(fits & (slipped | only_marks | similarity.is_any(EditType.STRAY)))

    def _notable(self, crowded: bool) -> Mask:
        similarity, rare, common, terms = self.similarity, self.rare, self.common, self.terms
        marks = similarity.is_any(EditType.MARKS)
        marks |= similarity.is_any(EditType.ORDER) & (common > rare)
        if self.personal and not terms.is_closed:
            return marks
        typo = self.misspelt & (common >= 2 * rare)
        typo &= similarity.vouched | ((rare == 1) & terms.is_closed)
        lone = (rare <= 2) & (common >= 10 * rare) & terms.is_short_list
        typo |= similarity.is_any(EditType.WORD) & lone
        return marks | similarity.is_any(EditType.ACCENTS, EditType.STRAY) | (typo & (not crowded))


def number_typo_pairs(terms: Terms, unreadable: Mask, dates: bool) -> TermPairs:
    """Pair unparsable numbers or dates with the common values that are one edit away."""
    targets = targets_among(terms)
    variant, target = near_pairs(terms, targets[~unreadable[targets]], unreadable)
    variants, rights = terms.text.take(variant), terms.text.take(target)
    edits = edit_distances(variants, rights)
    near = edits == 1
    same_digits = same(without(variants, r"\D"), without(rights, r"\D"))
    inside = has(variants, r"\d\.?[^\PLeE]\.?\d")
    # A letter may stand for a digit, as in 1O5; at the end of a number it is a unit.
    replaces = (lengths(variants) == lengths(rights)) & has(variants, r"\pL.*\d\d|\d\pL\d")
    fits = near & np.where(same_digits, dates | inside, replaces & ~has(rights, r"\pL"))
    # 1x5 may be 15 with a letter too many, or 105 with a wrong one.
    rivals = totals(variant[near], terms.counts[target[near]], len(unreadable))
    strong = fits & (terms.counts[target] >= 0.9 * rivals[variant])
    strong &= terms.counts[target] >= MIN_RATIO * terms.counts[variant]
    difference = np.full(len(variant), EditType.TYPO)
    return TermPairs(variant, target, difference, edits, strong, strong, fits).taken(fits)


def abbreviation_pairs(terms: Terms) -> TermPairs:
    """Pair terms with their abbreviations, which is safe only in a small, closed set."""
    if not 2 <= len(terms.counts) <= MAX_TERMS_FOR_ABBREVIATIONS or not terms.is_closed:
        return TermPairs.none()
    size = lengths(terms.text)
    initial = pc.utf8_lower(pc.utf8_slice_codeunits(terms.text, 0, 1)).dictionary_encode()
    first = np.asarray(initial.indices)
    shorter = (first[:, None] == first) & (size[:, None] <= size - 2) & (size[:, None] <= 20)
    short, long = np.nonzero(shorter & (np.maximum(terms.counts[:, None], terms.counts) > 2))
    if not len(short):
        return TermPairs.none()
    fits = abbreviations(terms.text.take(short), terms.text.take(long))
    short, long = short[fits], long[fits]
    # A prefix of several terms stands for none of them, though rare ones may all stand for it.
    alone = (np.bincount(short)[short] == 1) | (terms.counts[short] >= 8 * terms.counts[long])
    alone &= np.bincount(short)[short] <= 2
    short, long = short[alone], long[alone]
    clipped, whole = terms.text.take(short), terms.text.take(long)
    is_rarer = terms.counts[short] <= terms.counts[long]
    variant, target = np.where(is_rarer, short, long), np.where(is_rarer, long, short)
    notable = terms.counts[target] >= MIN_RATIO * terms.counts[variant]
    # Cardio is hardly a word and cardiology is no name, unlike Niger and Nigeria.
    stub = (
        has(clipped, r"^\pL{4,}$") & has(whole, r"^\pL+$") & has(whole, _ENDS_AS_A_NOUN) & notable
    )
    stub &= (size[long] - size[short] >= 3) & (word_frequencies(folded(clipped)).english < 3.5)
    strong = is_rarer & (stub | (has(clipped, r"\pL{3}\.( |$)") & ~has(whole, r"\pL{3}\.")))
    difference = np.full(len(short), EditType.ABBREVIATION)
    return TermPairs(variant, target, difference, size[long] - size[short], strong, strong, notable)
