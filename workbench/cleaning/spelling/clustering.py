"""A column's doubtful values, each with its probability and the value that it is a spelling of."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.semantic.semantic_types import semantic_type_of, valid_values
from workbench.cleaning.semantic.vocabulary import Vocabulary
from workbench.cleaning.spelling.detector import Inquiry, inquiry_into, is_parsed
from workbench.cleaning.spelling.reasons import Cause, causes, reasons_for
from workbench.cleaning.spelling.row_evidence import DIFFERS, row_evidence
from workbench.cleaning.spelling.shapes import in_a_run
from workbench.cleaning.spelling.typos import COMMON, TYPOS_IN_NOISE, clear_typos
from workbench.compute.cache import cached_per_named_column
from workbench.compute.categories import labels_of
from workbench.compute.column_kinds import verbatim_among
from workbench.compute.grouping import NO_GROUP, places_in
from workbench.compute.text_patterns import has
from workbench.engine.scorer import FAINT, LIKELY, POSSIBLE, PROBABLE, corroborated, tempered
from workbench.table.arrays import NO_TEXT, Array, Floats, Ints, Mask, joined, texts, to_mask
from workbench.table.column import Column
from workbench.table.column_names import names_people
from workbench.table.table import Table

# Against other columns that say otherwise, the text alone is no surer than this.
SUREST = 0.99
# A correction is suggested if it has this share of the weight of all that are in question.
CLEAR_LEAD = 0.8
SHORT_CODE, FEW_CODES = 3, 4


@dataclass(frozen=True)
class Misspellings:
    """The arrays have an item per doubtful value. Text is null where no correction is known."""

    distinct: Ints  # the value's index among the column's distinct values
    probability: Floats
    suggestions: Array
    variants: Array  # the value, item or word that is spelt oddly
    targets: Array
    target_counts: Ints
    # The label of the value that is suggested, if the column has it.
    neighbours: Ints
    # True where the text alone shows a misspelling, whose suggestion only restates it.
    plain: Mask
    causes: Ints
    reasons: Array

    def __len__(self) -> int:
        return len(self.distinct)

    @property
    def likely(self) -> Mask:
        return self.probability >= LIKELY

    @property
    def clear(self) -> Mask:
        return self.plain & self.likely

    def taken(self, index: Ints | Mask) -> Misspellings:
        index = np.flatnonzero(index) if index.dtype == bool else index
        return Misspellings(*(values.take(index) for values in vars(self).values()))


def misspellings(
    column: Column, table: Table | None = None, at_least: float = POSSIBLE
) -> Misspellings:
    """Find the values that may be misspelt and have a correction, by their rows too if given."""
    found = odd_values(column)
    found = found.taken(to_mask(found.suggestions.is_valid()))
    if table is not None and (paired := found.neighbours != NO_GROUP).any():
        labels = labels_of(column)
        variants = labels.of_distinct[found.distinct[paired]]
        rows = row_evidence(table, labels, variants, found.neighbours[paired])
        ratio, witness = np.ones(len(found)), np.full(len(found), -1)
        ratio[paired], witness[paired] = rows.likelihood_ratio, rows.witness
        # A group may have terms of its own, but a clear typo is one even if a group all make it.
        ratio[paired] = np.where(rows.apart & ~found.plain[paired], DIFFERS, ratio[paired])
        before = np.where(ratio < 1, found.probability.clip(max=SUREST), found.probability)
        weight = before * ratio
        same_there = texts([*(f" Their rows have the same {name}." for name in table.names), ""])
        found = replace(
            found,
            probability=weight / (weight + 1 - before),
            reasons=joined(found.reasons, same_there.take(witness % len(same_there))),
        )
    # A value that is in common use may be meant, unless its text alone shows a typo.
    in_use = (column.counts[found.distinct] >= COMMON) & ~found.plain
    found = replace(found, probability=tempered(found.probability, in_use))
    return found.taken(found.probability >= at_least)


@cached_per_named_column
def odd_values(column: Column) -> Misspellings:
    """Find the values that may be mistyped or junk, by the column alone."""
    if (inquiry := inquiry_into(column)) is None:
        none, text = np.zeros(0, np.int64), texts([])
        return Misspellings(none, none / 1, text, text, text, none, none, none > 0, none, text)
    vocabulary, found = inquiry.vocabulary, _odd_terms(inquiry)
    if tokens := vocabulary.tokens:
        found = found.taken(to_mask(found.suggestions.is_valid()))
        found = found.taken(np.argsort(-found.probability, kind="stable"))
        place = places_in(found.distinct, len(vocabulary.terms))
        # A list is corrected in its most doubtful item, and shows again for any other.
        odd = np.flatnonzero(place[tokens.term_of] != NO_GROUP)
        odd = odd[np.argsort(place[tokens.term_of[odd]], kind="stable")]
        distinct, firsts = np.unique(tokens.owners[odd], return_index=True)
        lists = tokens.rewritten(odd[firsts], found.suggestions, place)
        found = found.taken(place[tokens.term_of[odd[firsts]]])
        whole = vocabulary.terms.text.take(found.distinct)
        found = replace(found, variants=whole, targets=found.suggestions, suggestions=lists)
        found = replace(found, neighbours=np.full(len(found), NO_GROUP))
    else:
        place = places_in(found.distinct, len(vocabulary.terms) + 1)[vocabulary.of_distinct]
        distinct = np.flatnonzero(place != NO_GROUP)
        found = found.taken(place[distinct])
    found = replace(found, distinct=distinct)
    if not len(found) or not (kind := semantic_type_of(column)):
        return found
    # Niger is a country however rare, but a valid postal code may be a typo of a commoner one.
    may_be_typo = (found.neighbours != NO_GROUP) & (not isinstance(kind, Vocabulary))
    return found.taken(may_be_typo | ~valid_values(column)[distinct])


def _odd_terms(inquiry: Inquiry) -> Misspellings:
    """Here `distinct` holds the indexes of terms."""
    vocabulary, words = inquiry.vocabulary, inquiry.words
    column, terms, probability = vocabulary.column, vocabulary.terms, inquiry.probabilities()
    probability[inquiry.judged] = np.maximum(probability[inquiry.judged], _least(inquiry))
    odd = np.flatnonzero(probability >= FAINT)
    odd = odd[~in_a_run(terms, odd)]
    place = places_in(inquiry.judged, len(terms))[odd]

    def evidence(name: str) -> Floats:
        known = np.broadcast_to(inquiry.candidates.evidence[name], len(inquiry.judged))
        return np.where(place == NO_GROUP, np.nan, known[place])

    text, target = terms.text.take(odd), inquiry.neighbours.target[odd]
    edits = evidence("neighbour_edits")
    by_word = (evidence("word_lead") >= CLEAR_LEAD) & (evidence("word_odds") > -1)
    by_word &= not is_parsed(column)
    whole = (evidence("neighbour_lead") >= CLEAR_LEAD) & (probability[target] < LIKELY)
    whole &= (
        (evidence("neighbour_edits_per_character") < 1)
        | (evidence("neighbour_rewording") > 0)
        | (evidence("neighbour_ratio") >= 3) & (evidence("neighbour_letter_edits") == 0)
    ) & ((edits == 1) | (evidence("neighbour_same_digits") > 0))
    whole &= ~by_word | (edits <= evidence("correction_edits")) | (evidence("neighbour_ratio") >= 5)
    if is_parsed(column):
        # What stands before or after a number qualifies it: <5, 16a, 5K.
        inside = (evidence("neighbour_same_start") > 0) | (evidence("neighbour_longer_by") == 0)
        inside &= evidence("neighbour_same_end") > 0
        whole &= (edits == 1) & (inside | (column.meaning.type == "date"))
    literal = np.zeros(len(column.counts), bool)
    literal[vocabulary.usual[odd]] = True
    meant = verbatim_among(column, literal)[vocabulary.usual[odd]]
    whole, by_word = whole & ~meant, by_word & ~whole & ~meant

    targets = suggestions = pc.if_else(whole, terms.text.take(target.clip(min=0)), NO_TEXT)
    variants, rare, common = text, terms.counts[odd], terms.counts[target] * whole
    if by_word.any():
        old, new, respelt, uses = words.corrected(inquiry.judged_words[place[by_word]])
        variants, targets, suggestions = (
            pc.replace_with_mask(each, by_word, some)
            for each, some in ((variants, old), (targets, new), (suggestions, respelt))
        )
        rare[by_word], common[by_word] = uses
    # Which number a typo stands for is always a guess, and in an address each character counts.
    plain = (whole | by_word) & (probability[odd] >= PROBABLE) & ~has(text, r"\S@\S+\.\pL|^@\w+$")
    # Nor are the letters of a code a word.
    among_codes = ~has(text, " ") & (evidence("column_digit_share") > 0.1)
    plain &= ~among_codes & ~has(text, r"\pL-?\d|\d-?\pL{3}")
    plain &= column.meaning.type == "text" and column.meaning.role != "identifier"
    plain[plain] = clear_typos(
        variants.filter(plain),
        targets.filter(plain),
        rare[plain],
        common[plain],
        names_people(column.name),
    )
    third_letter = (evidence("third_answer") > 0) & (evidence("length") == 1)
    witness = plain | third_letter | _among_slips(target, whole, probability[odd])
    probability[odd] = corroborated(probability[odd], witness)
    cause = causes(evidence, whole, by_word)
    probability[odd] = _allowing_for_right_values(probability[odd], evidence, cause, whole)
    reasons = reasons_for(cause, terms, probability, variants, targets, common)
    neighbours = np.where(whole, target, NO_GROUP)
    corrections = suggestions, variants, targets, common, neighbours
    return Misspellings(odd, probability[odd], *corrections, plain, cause, reasons)


def _allowing_for_right_values(
    probability: Floats, evidence: Callable[[str], Floats], cause: Ints, whole: Mask
) -> Floats:
    """Lower the terms that sound columns have too. `whole` marks those with a commoner spelling."""
    # Unless it is a stray among a few short codes, it may be a write-in answer or a rare member.
    is_stray = (evidence("column_length") <= SHORT_CODE) & (evidence("rows") <= 2)
    is_stray &= evidence("terms_above") <= FEW_CODES
    probability = tempered(probability, (cause == Cause.OUTSIDE_SET) & ~is_stray)
    # Words that are each at home in the column make many right values, as names do.
    is_usual = whole & (evidence("word_other_uses") >= 3) & (evidence("neighbour_ratio") < 5)
    is_usual &= (evidence("neighbour_letter_edits") > 1) & (evidence("neighbour_rewording") == 0)
    return np.where(is_usual, FAINT, probability)


def _among_slips(target: Ints, whole: Mask, probability: Floats) -> Mask:
    """Mark the variants of a value whose variants are several, and mostly likely by themselves."""
    family = np.where(whole, target + 1, 0)
    slips = np.bincount(family, probability >= LIKELY)[family]
    return np.asarray(whole & (slips >= TYPOS_IN_NOISE) & (2 * slips > np.bincount(family)[family]))


def _least(inquiry: Inquiry) -> Floats:
    """Return the least probability of each candidate. The words of a commoner value with other
    hyphens or accents need no model, and a shorter or reordered form is always worth a look."""
    column, terms = inquiry.vocabulary.column, inquiry.vocabulary.terms
    found = {name: np.asarray(each) for name, each in inquiry.candidates.evidence.items()}
    alike = (found["neighbour_letter_edits"] == 0) & (found["neighbour_same_signs"] > 0)
    alike &= (found["neighbour_same_digits"] > 0) & (found["column_digit_share"] < 0.25)
    least = POSSIBLE * (alike | (found["neighbour_rewording"] > 0) & (found["rows"] <= 2))
    variant = inquiry.judged[alike]
    target = inquiry.neighbours.target[variant]
    text = terms.text.take(variant), terms.text.take(target)
    counts = terms.counts[variant], terms.counts[target]
    alike[alike] = clear_typos(*text, *counts, names_people(column.name))
    return np.where(alike, LIKELY, least)
