"""Clustering of a column's values, list items or words into spellings of the same thing."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.cleaning.semantic.lexicon import folded, is_made_of_names, word_frequencies
from workbench.cleaning.spelling.edit_types import EditType
from workbench.cleaning.spelling.pair_scoring import (
    abbreviation_pairs,
    number_typo_pairs,
    spelling_pairs,
)
from workbench.cleaning.spelling.row_evidence import RowEvidence, row_evidence
from workbench.cleaning.spelling.terms import MIN_RATIO, TermPairs, Terms
from workbench.cleaning.spelling.tokens import Tokens
from workbench.cleaning.spelling.typos import clear_typos
from workbench.compute.cache import cached_latest, cached_per_column
from workbench.compute.categories import labels_of
from workbench.compute.column_kinds import holds_verbatim, is_prose, list_separator, sample_of
from workbench.compute.grouping import NO_GROUP, commonest, places_in, sorted_set
from workbench.compute.text_patterns import has, lengths
from workbench.table.arrays import Array, Ints, Mask, joined, texts, to_mask
from workbench.table.column import Column
from workbench.table.column_names import names_people
from workbench.table.table import Table
from workbench.table.verbatim import is_verbatim
from workbench.wording import counted

SHORTEST_WORD = 5
MIN_USES_OF_A_WORD = 8
# Past this many distinct values, a column is searched only if some of them are common.
MANY_VALUES = 100_000

_EXPLANATIONS = {
    EditType.MARKS: "only punctuation or spacing differs",
    EditType.ACCENTS: "only accents differ",
    EditType.STRAY: "this has a stray character",
    EditType.TYPO: "this looks like a slip in typing it",
    EditType.SOUND: "this sounds the same",
    EditType.ORDER: "this has the same words in another order",
    EditType.ABBREVIATION: "one may be short for the other",
    EditType.WORD: "this is spelt nearly the same, though it is a word too",
    EditType.CODE: "this is spelt nearly the same",
}


@dataclass(frozen=True)
class Misspellings:
    """Suggested corrections. The arrays have one item per value that may be misspelt."""

    distinct: Ints  # the value's index among the column's distinct values
    suggestions: Array
    variants: Array  # the value, item or word that is spelt oddly
    targets: Array
    target_counts: Ints
    likely: Mask
    # True for a clear misspelling, whose suggestion only restates it.
    clear: Mask
    reasons: Array

    def __len__(self) -> int:
        return len(self.distinct)

    def taken(self, index: Ints) -> Misspellings:
        return Misspellings(*(values.take(index) for values in vars(self).values()))


def misspellings(column: Column, table: Table | None = None) -> Misspellings:
    """Find the distinct values that may be misspelt, each with its best correction."""
    found = []
    if column.cells.is_text and not _holds_literals(column):
        if separator := list_separator(column):
            found.append(_misspelt_tokens(column, separator, names_people(column.name)))
        else:
            found.append(_misspelt_values(column, table))
            if _has_phrases(column):
                found.append(_misspelt_tokens(column, " ", names_people(column.name)))
    parts = [part for part in found if part is not None]
    if not parts:
        none, text = np.zeros(0, np.int64), texts([])
        return Misspellings(none, text, text, text, none, none > 0, none > 0, text)
    fields = zip(*(vars(part).values() for part in parts), strict=True)
    both = Misspellings(
        *(pa.concat_arrays(f) if isinstance(f[0], pa.Array) else np.concatenate(f) for f in fields)
    )
    both = both.taken(np.flatnonzero(~_is_literal(column.distinct.take(both.distinct))))
    order = np.argsort(~both.likely, kind="stable")
    return both.taken(order[np.unique(both.distinct[order], return_index=True)[1]])


@cached_per_column
def _holds_literals(column: Column) -> bool:
    """Whether the column holds keys, e-mails, links or code, where each character counts."""
    if column.meaning.role == "identifier" or holds_verbatim(column):
        return True
    if column.meaning.type != "text":
        return False
    sample = sample_of(column)
    return 2 * int(_is_literal(sample).sum()) > len(sample)


def _is_literal(text: Array) -> Mask:
    return is_verbatim(text) | has(text, r"\S@\S+\.\pL|^@\w+$")


def _has_phrases(column: Column) -> bool:
    if column.meaning.type != "text" or is_prose(column):
        return False
    if not MIN_USES_OF_A_WORD < len(column.counts) <= MANY_VALUES:
        return False
    sample = sample_of(column)
    if not len(sample) or has(sample, r"\S \S").mean() < 0.2 or names_people(column.name):
        return False
    return not is_made_of_names(sample)


def _misspelt_values(column: Column, table: Table | None) -> Misspellings | None:
    unreadable = _unreadable(column)
    if column.counts.max(initial=0) < 2 or (unreadable is not None and not unreadable.any()):
        return None
    if len(column.counts) > MANY_VALUES and not _has_common_values(column):
        return None
    labels = labels_of(column)
    terms = Terms(labels.text(), labels.counts)
    personal = names_people(column.name)

    def find_pairs() -> TermPairs:
        if unreadable is not None:
            return number_typo_pairs(terms, unreadable[labels.usual], column.meaning.type == "date")
        return _term_pairs(terms, personal)

    pairs = cached_latest(("spelling pairs", column.meaning), [column], personal, find_pairs)
    if not len(pairs):
        return None
    evidence = row_evidence(table, labels, pairs)
    chosen, likely = _decide(terms, pairs, evidence, personal)
    reasons = _reasons(terms, pairs.taken(chosen), whole=True)
    if table is not None:
        places, index = np.unique(evidence.witness[chosen], return_inverse=True)
        same_there = [
            "" if place < 0 else f" Their rows have the same {table.columns[place].name}."
            for place in places.tolist()
        ]
        reasons = joined(reasons, texts(same_there).take(index))
    pairs = pairs.taken(chosen)
    # Which number a typo stands for is always a guess: 2x4 may be 24, 204, or a plank.
    clear = likely & (unreadable is None)
    clear[clear] = clear_typos(terms, pairs.taken(clear), personal)
    pair = places_in(pairs.variant, len(labels) + 1)[labels.of_distinct]
    distinct = np.flatnonzero(pair != NO_GROUP)
    odd, right = terms.text.take(pairs.variant), terms.text.take(pairs.target)
    counts = terms.counts[pairs.target]
    each = Misspellings(pairs.variant, right, odd, right, counts, likely, clear, reasons)
    return replace(each.taken(pair[distinct]), distinct=distinct)


@cached_per_column
def _unreadable(column: Column) -> Mask | None:
    """Mark the unparsable values of a number or date column, as only those can be misspelt."""
    if column.meaning.type == "text":
        return None
    if column.meaning.type == "date":
        read = column.date_parts.is_date | column.date_parts.ambiguous
    else:
        read = column.number_parts.is_number
    return ~read & ~column.distinct_missing


def _has_common_values(column: Column) -> bool:
    counts = column.counts[~column.distinct_missing]
    return bool(counts.max() >= 10 * counts.mean())


def _term_pairs(terms: Terms, personal: bool) -> TermPairs:
    pairs = spelling_pairs(terms, personal or None)
    return pairs if personal else pairs.followed_by(abbreviation_pairs(terms))


@cached_per_column
def _misspelt_tokens(column: Column, separator: str, personal: bool) -> Misspellings | None:
    tokens = Tokens(column, separator)
    terms = tokens.terms
    pairs = _word_pairs(tokens) if separator == " " else _term_pairs(terms, personal)
    chosen, likely = _decide(terms, pairs, RowEvidence(len(pairs)), personal)
    if not len(chosen):
        return None
    pairs = pairs.taken(chosen)
    pair_of = places_in(pairs.variant, len(terms.counts))
    places = np.flatnonzero(pair_of[tokens.term_of] != NO_GROUP)
    pair, owners = pair_of[tokens.term_of[places]], tokens.owners[places]
    clear = likely.copy()
    clear[likely] = clear_typos(terms, pairs.taken(likely), personal)
    # A value with a likely typo gets only its likely corrections.
    kept = likely[pair] | ~np.isin(owners, owners[likely[pair]])
    doubted = owners[kept & ~clear[pair]]
    places, pair = places[kept], pair[kept]
    suggestions = tokens.rewritten(places, pairs.target[pair])
    distinct, firsts = np.unique(owners[kept], return_index=True)
    pair = pair[firsts]
    target, suggestions = pairs.target[pair], suggestions.take(distinct)
    # A real word is replaced only where that gives a value which the column already has.
    known = to_mask(pc.is_in(suggestions, column.distinct_tidy)) | (separator != " ")
    is_likely = likely[pair] & (known | (pairs.difference[pair] != EditType.WORD))
    return Misspellings(
        distinct,
        suggestions,
        terms.text.take(pairs.variant[pair]),
        terms.text.take(target),
        terms.counts[target],
        is_likely,
        is_likely & ~np.isin(distinct, doubted),
        _reasons(terms, pairs, whole=False).take(pair),
    )


def _word_pairs(tokens: Tokens) -> TermPairs:
    """Pair only plain typos of well-established words, as one word is weak evidence."""
    terms = tokens.terms
    pairs = spelling_pairs(terms, personal=False)
    real_word = (pairs.difference == EditType.WORD) & pairs.strong
    pairs = pairs.taken(np.isin(pairs.difference, (EditType.TYPO, EditType.STRAY)) | real_word)
    values_with = np.bincount(tokens.term_of)
    established = values_with[pairs.target] >= MIN_RATIO * values_with[pairs.variant]
    established &= terms.counts[pairs.target] >= MIN_USES_OF_A_WORD
    words = terms.text.take(pairs.target)
    size = lengths(words)
    ways = np.bincount(pairs.target[pairs.strong], minlength=len(terms.counts))[pairs.target]
    ordinary, often = word_frequencies(folded(words)).is_ordinary, ways >= 4
    typo = np.where(pairs.edits == 1, ordinary | often, (pairs.edits == 2) & (ways >= 6))
    typo &= size >= SHORTEST_WORD
    return pairs.taken(
        established & np.where(pairs.difference == EditType.STRAY, pairs.strong, typo)
    )


def _decide(terms: Terms, pairs: TermPairs, rows: RowEvidence, personal: bool) -> tuple[Ints, Mask]:
    """Choose the best pair for each variant that has a good one, and say whether it is likely."""
    rare, common = terms.counts[pairs.variant], terms.counts[pairs.target]
    opposed = rows.differ > rows.agree
    identified = (rows.identify > personal) & (rows.differ == 0) & (common >= 2 * rare)
    # A code next to another is often its sibling, which shares much of its row.
    identified &= pairs.difference != EditType.CODE
    likely = (pairs.strong & ~opposed) | (pairs.fair & (rows.agree > 0) & (rows.differ == 0))
    likely |= identified
    # A target that is itself misspelt is no spelling to copy.
    sound = ~np.isin(pairs.target, pairs.variant[likely])
    open_pairs = np.flatnonzero(
        sound & (likely | pairs.strong | (pairs.notable & (rows.differ == 0)))
    )
    if not len(open_pairs):
        return open_pairs, likely[open_pairs]
    variant = pairs.variant[open_pairs]
    # Each further edit makes a typo about a hundred times less probable.
    weight = (
        common * 0.01 ** pairs.edits.clip(max=4) * 10.0 ** (rows.agree - rows.differ).clip(-2, 2)
    )
    weight = (weight * np.where(likely, 1, 0.2) * np.where(identified, 100, 1))[open_pairs]
    best = commonest(variant, weight)[sorted_set(variant)]
    clear = weight[best] >= 0.8 * np.bincount(variant, weight)[variant[best]]
    chosen = open_pairs[best]
    return chosen, likely[chosen] & clear


def _reasons(terms: Terms, pairs: TermPairs, whole: bool) -> Array:
    counts, index = np.unique(terms.counts[pairs.target], return_inverse=True)
    verb = ("row says", "rows say") if whole else ("row has", "rows have")
    heads = texts([counted(count, *verb) for count in counts.tolist()]).take(index)
    tails = texts([_EXPLANATIONS.get(kind, "") for kind in EditType]).take(pairs.difference)
    if not whole:
        variants = joined("“", terms.text.take(pairs.variant), "”")
        about_it = to_mask(pc.starts_with(tails, "this "))
        named = joined(variants, pc.utf8_slice_codeunits(tails, len("this")))
        tails = pc.if_else(about_it, named, joined("beside ", variants, " ", tails))
    return joined(heads, " “", terms.text.take(pairs.target), "”, and ", tails, ".")
