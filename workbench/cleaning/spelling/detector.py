"""The detector of mistyped and junk values, which gathers the evidence on a column's rare terms."""

from __future__ import annotations

import numpy as np

from workbench.cleaning.semantic.scales import beside_two_answers, on_a_scale
from workbench.cleaning.spelling.neighbours import Neighbours
from workbench.cleaning.spelling.shapes import character_evidence, outlines, shape_evidence
from workbench.cleaning.spelling.terms import Evidence, Terms
from workbench.cleaning.spelling.tokens import Tokens
from workbench.cleaning.spelling.words import Words
from workbench.compute.categories import labels_of
from workbench.compute.column_kinds import holds_verbatim, list_separator, sample_of
from workbench.compute.grouping import NO_GROUP, places_in, sorted_set
from workbench.compute.text_patterns import has
from workbench.engine.scorer import Candidates, probabilities
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.column_names import names_people

# Of a larger vocabulary, the characters are modelled on a sample, to which suspects are added.
MAX_TERMS, MAX_BYTES = 5_000, 150_000
SAMPLED, MAX_SUSPECTS, COMMONEST = 1_500, 8_000, 100
# The sample has this many terms of each shape, unless the shapes are too many to tell anything.
PER_SHAPE, MAX_SHAPES = 10, 300
# Past these, words are read in the sample alone, and neighbours are sought only for common terms.
MANY_TERMS, MANY_BYTES = 100_000, 2_000_000
# In these scripts a character is a syllable or a word, and the scorer was fitted on none of them.
_NO_ALPHABET = r"[\x{2e80}-\x{d7af}]"


class ColumnTerms:
    """A column's values, or the items of its lists, as terms. The arrays have an item per term."""

    def __init__(self, column: Column) -> None:
        self.column, self.tokens, self.labels = column, None, None
        counts = column.counts[~column.distinct_missing]
        self.has_common = len(counts) <= MANY_TERMS or counts.max() >= 10 * counts.mean()
        # `usual` is the distinct value that stands for each term.
        if self.has_common and (separator := list_separator(column)):
            self.tokens = Tokens(column, separator)
            self.terms, self.usual = self.tokens.terms, self.tokens.first_owners
        elif self.has_common:
            self.labels = labels = labels_of(column)
            self.terms, self.usual = Terms.of(labels.text(), labels.counts), labels.usual
        else:
            self.usual = np.flatnonzero(~column.distinct_missing)
            self.terms = Terms.of(column.distinct_tidy.filter(~column.distinct_missing), counts)
        counts = self.terms.counts
        rare = (counts <= 2) | (2 * counts <= counts.max(initial=0))
        self.suspect = rare & may_be_wrong(column)[self.usual] & (len(counts) > 1)
        if self.suspect.any() and 2 * has(sample_of(column), _NO_ALPHABET).mean() > 1:
            self.suspect[:] = False
        if self.suspect.any() and column.meaning.type == "text":
            self.suspect &= ~on_a_scale(self.terms.text, counts)

    @property
    def of_distinct(self) -> Ints:
        """The term of each distinct value, in a column that holds no lists."""
        if self.labels is not None:
            return self.labels.of_distinct
        return places_in(self.usual, len(self.column.counts))


def may_be_wrong(column: Column) -> Mask:
    """Mark the distinct values to judge. Of amounts and dates, those are the unreadable ones."""
    filled = ~column.distinct_missing & column.cells.is_text
    if not (filled.any() and is_parsed(column)):
        return filled
    if column.meaning.type == "date":
        return filled & ~column.date_parts.is_date & ~column.date_parts.ambiguous
    return filled & ~column.number_parts.is_number


def is_parsed(column: Column) -> bool:
    return column.meaning.type == "date" or column.meaning.is_quantity


class Inquiry:
    """The evidence on a vocabulary that has suspects. `judged` lists the candidates' terms."""

    def __init__(self, vocabulary: ColumnTerms) -> None:
        column, terms, suspect = vocabulary.column, vocabulary.terms, vocabulary.suspect
        self.vocabulary = vocabulary
        right = ~may_be_wrong(column)[vocabulary.usual] | (not is_parsed(column))
        self.neighbours = Neighbours(terms, suspect, right, vocabulary.has_common)
        is_text, size = column.meaning.type == "text", terms.text.nbytes
        words = (
            Words(terms) if is_text and len(terms) <= MANY_TERMS and size <= MANY_BYTES else None
        )
        kept, sample = np.arange(len(terms)), terms
        self._shapes: Ints | None = None
        if len(terms) > MAX_TERMS or size > MAX_BYTES:
            kept, sample = self._sample(words)
        inside = np.flatnonzero(suspect[kept])
        self.judged = kept[inside]
        self.words, self.judged_words = (words, self.judged) if words else (Words(sample), inside)

        found = shape_evidence(sample) | character_evidence(sample) | _count_evidence(sample)
        found = {name: np.take(of, inside) if np.ndim(of) else of for name, of in found.items()}
        found |= self.neighbours.evidence(self.judged) | self.words.evidence(self.judged_words)
        found["column_of_people"] = names_people(column.name)
        found["column_verbatim"] = holds_verbatim(column)
        found["column_parsed"] = is_parsed(column)
        self.candidates = Candidates(column, found, values=vocabulary.usual[self.judged])

    def probabilities(self) -> Floats:
        """Score each term. One outside the sample is as suspect as the least so of its shape."""
        found = np.zeros(len(self.vocabulary.terms))
        scored = probabilities("text", self.candidates)
        if self._shapes is not None:
            shapes = self._shapes[self.judged]
            least = np.where(np.bincount(shapes, None, MAX_SHAPES) > PER_SHAPE / 2, 1.0, 0.0)
            np.minimum.at(least, shapes, scored)
            found = least[self._shapes] * self.vocabulary.suspect
        found[self.judged] = scored
        return found

    def _sample(self, words: Words | None) -> tuple[Ints, Terms]:
        """Sample the terms by shape, and add the commonest and those that lie near another."""
        vocabulary, terms = self.vocabulary, self.vocabulary.terms
        affordable = MAX_BYTES * len(terms) / terms.text.nbytes
        chance = np.full(len(terms), min(1, min(SAMPLED, affordable) / len(terms)), np.float32)
        shapes, codes = vocabulary.column.shapes.values, vocabulary.column.shapes.codes
        if not vocabulary.tokens and len(shapes) <= MAX_TERMS:
            if len(shapes) > MAX_SHAPES:
                codes = Cells.of(outlines(shapes)).codes[codes]
            if (codes := codes[vocabulary.usual]).max() < MAX_SHAPES:
                self._shapes = codes
                needed = PER_SHAPE / np.bincount(codes).clip(min=PER_SHAPE)
                chance = np.maximum(chance, needed.astype(np.float32)[codes])
        if vocabulary.has_common:
            target = self.neighbours.target
            ratio = (terms.counts[target] / terms.counts) * (target != NO_GROUP)
            urgency = np.maximum(ratio, words.worst_odds) if words else ratio
            near = np.flatnonzero(urgency >= 3)
            near = near[np.argsort(-urgency[near], kind="stable")[:MAX_SUSPECTS]]
            chance[near] = chance[np.argsort(-terms.counts, kind="stable")[:COMMONEST]] = 1
        kept = np.flatnonzero(np.random.default_rng(0).random(len(terms), np.float32) < chance)
        kept = sorted_set(kept, vocabulary.suspect.argmax(keepdims=True))
        return kept, Terms(
            terms.text.take(kept), terms.counts[kept], 1 / chance[kept].astype(float)
        )


def inquiry_into(column: Column) -> Inquiry | None:
    if not may_be_wrong(column).any() or not (vocabulary := ColumnTerms(column)).suspect.any():
        return None
    return Inquiry(vocabulary)


def _count_evidence(terms: Terms) -> Evidence:
    counts, total = terms.counts, terms.rows.sum()
    ascending = np.sort(counts)
    typical = np.quantile(counts, 0.5, weights=terms.rows, method="inverted_cdf")
    # A natural tail thins out by degrees, whereas errors lie below a cliff.
    above = np.searchsorted(ascending, 2 * counts, "right")
    return {
        "third_answer": beside_two_answers(terms.text, counts),
        "rows": counts,
        "rarity": typical / counts,
        "cliff": ascending[above.clip(max=len(counts) - 1)] / counts,
        "terms_above": len(counts) - above,
        "column_rows": total,
        "column_terms": terms.weights.sum(),
        "column_top_share": counts.max() / total,
        "column_singletons": terms.share(counts == 1, by_rows=True),
        "column_middling": terms.share((counts > 1) & (counts * 4 < typical)),
    }
