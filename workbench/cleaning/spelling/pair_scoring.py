"""Judging by text and counts whether a rare term is another spelling of a common one."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.semantic.lexicon import (
    commonness,
    folded,
    has_unknown_word,
    is_made_of_names,
    spaced_words,
)
from workbench.cleaning.spelling.edit_types import (
    EditType,
    abbreviations,
    compare,
    edit_distances,
    places_differing,
)
from workbench.cleaning.spelling.terms import (
    COMMON,
    LEAST_RATIO,
    TermPairs,
    Terms,
    near_pairs,
    targets_among,
)
from workbench.compute.grouping import sorted_set, totals
from workbench.compute.text_patterns import has, lengths, without
from workbench.table.arrays import Ints, Mask, same

# With more chance neighbours than this for each term, near spellings are the column's nature.
CROWDED = 0.05
# About this share of a column's rare and unknown terms lie near a common one by luck.
LUCKY_SHARE = 0.03
LEAST_ODDS = 5
MOST_TERMS_FOR_ABBREVIATIONS = 300
_ENDS_AS_A_NOUN = r"(?i)(logy|ics|ment|[st]ion|ing|[ae]ry|[ae]nce|ity|ative|ist|ical)$"


def spelling_pairs(terms: Terms, personal: bool | None) -> TermPairs:
    """`personal` terms name people, among whom an odd spelling is often the right one. Where
    that is not known, an open-ended list of names is taken to."""
    targets = targets_among(terms)
    variant, target = near_pairs(terms, targets)
    if not len(variant):
        return TermPairs.none()
    outshone = (terms.counts[variant] == 1) & (terms.counts[target] >= 5)
    terms = replace(terms, slips=len(sorted_set(variant[outshone])))
    if personal is None:
        sample = terms.text[:: len(terms.counts) // 1_000 + 1]
        personal = not terms.is_closed and is_made_of_names(sample)
    return _PairScorer(terms, targets, variant, target, personal).pairs()


class _PairScorer:
    """Arrays run along the pairs."""

    def __init__(self, terms: Terms, tried: Ints, variant: Ints, target: Ints, personal: bool):
        self.terms, self.tried, self.personal = terms, tried, personal
        self.variant, self.target = variant, target
        self.texts = terms.text.take(variant), terms.text.take(target)
        self.rare, self.common = terms.counts[variant], terms.counts[target]
        self.likeness = compare(*self.texts)
        self.misspelt = self.likeness.is_any(EditType.TYPO, EditType.SOUND)
        self.only_marks = self.likeness.is_any(EditType.MARKS, EditType.ACCENTS)
        self.resized = lengths(self.texts[0]) != lengths(self.texts[1])
        self.swapped = (places_differing(*self.texts) == 2) & ~self.resized
        self.swapped &= self.likeness.edits == 1

    def pairs(self) -> TermPairs:
        strong = self._by_text()
        by_chance, lucky = self._chance_neighbours(strong)
        slips = len(sorted_set(self.variant[strong & self.misspelt]))
        # Slips fall on a target in proportion to its rows; chance neighbours do not.
        rows = max(1, self.terms.counts[self.terms.counts >= LEAST_RATIO].sum())
        beats_chance = slips * self.common / rows >= LEAST_ODDS * by_chance
        # Swapped letters seldom spell another name; a letter more, less or changed often does.
        beats_luck = (
            slips >= np.where(self.swapped | (self.likeness.ordinary & (lucky < 2)), 1, 4) * lucky
        )
        beats_chance &= beats_luck & (by_chance < CROWDED)
        strong &= ~self.misspelt | beats_chance
        # No word list has every term of a trade, so it takes other slips to make ethanal one.
        is_term = np.isin(self.variant, self.variant[self.likeness.other_ending])
        strong &= ~is_term | (strong & self.misspelt & ~is_term).any()
        if not self.personal:
            strong |= self._in_proven_noise(strong)
        unrelated = self.likeness.is_any(EditType.UNRELATED)
        difference = np.where(unrelated, EditType.TYPO, self.likeness.difference)
        notable = self._notable(crowded=by_chance >= CROWDED)
        # Among many slips, some spell an obscure word or fall on a short one.
        fair = (self.likeness.edits == 1) & (self.rare <= 2) & ~self.likeness.real_words
        fair &= (slips * self.common >= self.rare * rows) & (
            slips >= max(50, 20 * lucky) and not self.personal
        )
        fair &= self.swapped | self.resized
        fair &= ~self.likeness.is_any(EditType.CODE) | (lengths(self.texts[1]) >= 12)
        found = TermPairs(
            self.variant, self.target, difference, self.likeness.edits, strong, fair, notable
        )
        return found.taken(strong | ~unrelated)

    def _by_text(self) -> Mask:
        likeness, rare, common, terms = self.likeness, self.rare, self.common, self.terms
        outnumbered = np.where(self.only_marks, common > rare, common >= LEAST_RATIO * rare)
        # Two values in common use may be the two answers to a question.
        outnumbered &= (rare < COMMON) | (common >= LEAST_RATIO * rare)
        # Garcia and García are both in use, and a narrow lead does not make either one wrong.
        outnumbered &= ~likeness.is_any(EditType.ACCENTS) | (common >= 2 * rare)
        telling = (likeness.ordinary & self.resized) | (likeness.letters >= 8)
        # A word that somebody has used is a slip only in a short list: Hendry is a county too.
        slip = terms.is_short_list & (common >= 5 * rare) & (telling | self.swapped)
        slip |= likeness.unheard_of
        strong = likeness.plain & outnumbered & (slip | ~self.misspelt)
        abound = (self._ways(strong) >= 4) & (common >= 15 * rare)
        # A long list has room for real names two letters from another: Colwall, Cornwall.
        trusted = (likeness.edits == 1) | terms.is_short_list | abound
        # Chance does not repeat itself, unless slips abound: an odd spelling that recurs is meant.
        habit = likeness.vouched & (self.swapped | (telling & terms.is_short_list))
        trusted &= (rare <= 2) | habit | abound
        strong &= trusted | ~self.misspelt
        if self.personal:
            landslide = likeness.unheard_of & (common >= 10 * rare) & terms.is_closed
            same_words = likeness.is_any(EditType.MARKS) & same(*map(spaced_words, self.texts))
            strong &= landslide | same_words | likeness.is_any(EditType.ORDER)
        return np.asarray(strong)

    def _ways(self, slips: Mask) -> Ints:
        """In how many ways each pair's target is misspelt."""
        return np.bincount(self.target[slips], minlength=len(self.terms.counts))[self.target]

    def _chance_neighbours(self, strong: Mask) -> tuple[float, float]:
        """How many near spellings a term has that are no slips, judged by the pairs of unknown
        terms in which neither can be the source of the other; and how many pairs are luck."""
        counts = self.terms.counts
        outshone = (self.common >= 10 * self.rare) & (self.likeness.edits <= 1)
        explained, unknown = np.zeros((2, len(counts)), bool)
        explained[self.variant[strong | outshone]] = True
        centres = self.tried[~explained[self.tried]]
        unknown[centres] = has_unknown_word(self.terms.text.take(centres))
        peers = np.count_nonzero(self.misspelt & unknown[self.target] & ~explained[self.variant])
        # Known terms count for little, since word lists guard their neighbours anyway.
        by_chance = peers / (unknown.sum() + len(centres) / 4 + 20)
        rare = centres[counts[centres] <= 2]
        share = unknown[rare].sum() / max(1, len(rare))
        lucky = LUCKY_SHARE * share * np.count_nonzero((counts <= 2) & ~explained)
        # Where real words lie close together, so do those that the word lists lack.
        real = self.likeness.is_any(EditType.WORD) & (self.likeness.edits == 1) & (self.rare > 1)
        return float(by_chance), float(
            lucky + real.sum() * (unknown.sum() + 1) / (len(centres) + 1)
        )

    def _in_proven_noise(self, strong: Mask) -> Mask:
        """Where a leading term is mistyped in many ways, a few slips spell a word by luck."""
        likeness, counts = self.likeness, self.terms.counts
        slips = totals(self.target[strong], self.rare[strong], len(counts))[self.target]
        fits = (self._ways(strong) >= 8) & (self.rare <= slips) & (10 * self.rare <= self.common)
        # Only beside a value that fills half the column can even a digit be taken for a slip.
        fits &= np.where(likeness.is_any(EditType.UNRELATED), 2, 5) * self.common > counts.sum()
        if not fits.any():
            return np.asarray(fits)
        size, target_size = map(lengths, self.texts)
        is_long = target_size > 5
        slipped = np.where(
            ~self.resized & ~self.swapped,
            likeness.unheard_of & is_long,
            (size <= target_size) | is_long,
        )
        slipped &= edit_distances(*self.texts) == 1
        only_marks = (likeness.edits == 0) & is_long
        return np.asarray(fits & (slipped | only_marks | likeness.is_any(EditType.STRAY)))

    def _notable(self, crowded: bool) -> Mask:
        likeness, rare, common, terms = self.likeness, self.rare, self.common, self.terms
        marks = likeness.is_any(EditType.MARKS)
        marks |= likeness.is_any(EditType.ORDER) & (common > rare)
        if self.personal and not terms.is_closed:
            return marks
        slip = self.misspelt & (common >= 2 * rare)
        slip &= likeness.vouched | ((rare == 1) & terms.is_closed)
        lone = (rare <= 2) & (common >= 10 * rare) & terms.is_short_list
        slip |= likeness.is_any(EditType.WORD) & lone
        return marks | likeness.is_any(EditType.ACCENTS, EditType.STRAY) | (slip & (not crowded))


def figure_pairs(terms: Terms, unreadable: Mask, dates: bool) -> TermPairs:
    """Unreadable numbers or dates that one slip of the finger parts from a common value."""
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
    strong &= terms.counts[target] >= LEAST_RATIO * terms.counts[variant]
    difference = np.full(len(variant), EditType.TYPO)
    return TermPairs(variant, target, difference, edits, strong, strong, fits).taken(fits)


def abbreviation_pairs(terms: Terms) -> TermPairs:
    """Only in a short set list can a term be taken for the start of another."""
    if not 2 <= len(terms.counts) <= MOST_TERMS_FOR_ABBREVIATIONS or not terms.is_closed:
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
    # A stub of several terms stands for none of them, though rare ones may all stand for it.
    alone = (np.bincount(short)[short] == 1) | (terms.counts[short] >= 8 * terms.counts[long])
    alone &= np.bincount(short)[short] <= 2
    short, long = short[alone], long[alone]
    clipped, whole = terms.text.take(short), terms.text.take(long)
    is_rarer = terms.counts[short] <= terms.counts[long]
    variant, target = np.where(is_rarer, short, long), np.where(is_rarer, long, short)
    notable = terms.counts[target] >= LEAST_RATIO * terms.counts[variant]
    # Cardio is no word to speak of and cardiology no name, unlike Niger and Nigeria.
    stub = (
        has(clipped, r"^\pL{4,}$") & has(whole, r"^\pL+$") & has(whole, _ENDS_AS_A_NOUN) & notable
    )
    stub &= (size[long] - size[short] >= 3) & (commonness(folded(clipped)).english < 3.5)
    strong = is_rarer & (stub | (has(clipped, r"\pL{3}\.( |$)") & ~has(whole, r"\pL{3}\.")))
    difference = np.full(len(short), EditType.ABBREVIATION)
    return TermPairs(variant, target, difference, size[long] - size[short], strong, strong, notable)
