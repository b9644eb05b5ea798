"""The words that set two values apart, once slips, abbreviations and spacing are allowed for."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from workbench.compute.chunking import as_strings
from workbench.compute.grouping import places_within
from workbench.compute.lexicon import are_familiar
from workbench.compute.text_patterns import has_among
from workbench.linkage.token_weights import IN_USE, TokenIndex
from workbench.table.arrays import Array, Ints, Mask, among, matches

_FILLERS = "the an and & of for at by"
# A name is the same with or without a legal form or a title, but not with another one.
_FORMS = (
    "inc incorporated corp corporation co company ltd limited llc llp lp plc pty pvt gmbh mbh ag "
    "kg sa sas sarl srl sl ltda bv nv oy aps mr mrs ms miss dr prof"
)
_NUMERAL = r"\d|^[ivx]+$"
# One word has these endings in the plural, or on either side of the Atlantic.
_ENDINGS = r"(er|re|ou?r|i[sz](e|ation))?s?$"
# In a word with fewer letters, a changed one makes another word as often as a slip does. So does a
# changed initial, up to the next length.
_SHORT_WORD, _LONG_WORD = 5, 7
# A word that is one edit from another with this many times its uses is a slip, however short.
_COMMONER = 10
# An abbreviation keeps no more than this share of a word, so Niger is not short for Nigeria.
_ABBREVIATED = 0.67
# Values with more pairs of unshared words than this are worded differently, and are not aligned.
_MOST_PAIRINGS = 25


def unexplained_words(index: TokenIndex, left: Ints, right: Ints) -> Ints:
    """Count, for these pairs of indexed values, the words of each that stand for none in the other.
    The result has a line for either side."""
    if not len(left):
        return np.zeros((2, 0), np.int64)
    (pair, side, words), count = index.unshared(left, right), len(left)
    order = np.argsort(side.astype(bool), kind="stable")
    owners = (side * count + pair)[order]
    used, words = np.unique(words[order], return_inverse=True)
    vocabulary = _Vocabulary(index.vocabulary.take(used), index.holders[used])
    is_left = ~_has_counterpart(words, owners, count, vocabulary) & ~vocabulary.is_filler[words]
    forms, others = (
        np.bincount(owners[is_left & kind], minlength=2 * count).reshape(2, count)
        for kind in (vocabulary.is_form[words], ~vocabulary.is_form[words])
    )
    return np.asarray(others + (forms > 0).all(axis=0))


class _Vocabulary:
    def __init__(self, words: Array, uses: Ints) -> None:
        strings = as_strings(words)
        self.strings, self.is_familiar = np.array(strings, object), are_familiar(strings)
        self.lengths, self.uses = np.asarray(pc.utf8_length(words)), uses
        self.initials = np.asarray(pc.utf8_slice_codeunits(words, 0, 1).dictionary_encode().indices)
        self.is_numeral = matches(words, _NUMERAL)
        self.is_form, self.is_filler = (among(words, kind.split()) for kind in (_FORMS, _FILLERS))
        familiar = words.filter(self.is_familiar)
        stems = pc.replace_substring_regex(familiar, _ENDINGS, "").dictionary_encode()
        self.stems = np.arange(len(words))
        self.stems[self.is_familiar] = np.asarray(stems.indices) + len(words)
        # A contraction such as dept keeps one vowel at most.
        self.is_whole_word = has_among(words, self.is_familiar, "[aeiou].*[aeiou]")


def _has_counterpart(words: Ints, owners: Ints, count: int, vocabulary: _Vocabulary) -> Mask:
    """Compare each word with those of the facing value, which is `count` owners further on."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import cpdist

    sizes = np.bincount(owners, minlength=2 * count)
    ours, theirs = sizes.reshape(2, count)
    pairings = np.where(ours * theirs <= _MOST_PAIRINGS, ours * theirs, 0)
    pair, starts = np.repeat(np.arange(count), pairings), np.cumsum(sizes) - sizes
    nth = places_within(pairings)
    one, other = starts[pair] + nth // theirs[pair], starts[pair + count] + nth % theirs[pair]
    lengths, strings = vocabulary.lengths[words], vocabulary.strings[words]
    short = np.where(lengths[one] <= lengths[other], one, other)
    long = one + other - short
    edits = cpdist(strings[short], strings[long], scorer=OSA.distance, dtype=np.int32)
    is_inside = edits == lengths[long] - lengths[short]
    starts_alike = vocabulary.initials[words[short]] == vocabulary.initials[words[long]]
    uses, is_numeral = vocabulary.uses[words[[short, long]]], vocabulary.is_numeral[words]
    is_stray = uses.max(axis=0) >= _COMMONER * uses.min(axis=0)
    is_long = lengths[long] + is_inside >= np.where(starts_alike, _SHORT_WORD, _LONG_WORD)
    # A slip makes a new word. Iceland and Ireland are both in use, in the language or these lists.
    are_known = vocabulary.is_familiar[words[[short, long]]].all(axis=0)
    are_in_use = are_known | (uses.min(axis=0) >= IN_USE) & ~is_stray
    are_two_words = are_in_use & np.not_equal(*vocabulary.stems[words[[short, long]]])
    # A letter is so readily dropped that a stray Dill among many a Drill is a slip all the same.
    are_two_words &= ~(is_inside & (uses[1] >= _COMMONER * uses[0]))
    is_slip = (edits == 1) & (is_long | is_stray & (lengths[long] > 2)) & ~are_two_words
    is_abbreviation = is_inside & starts_alike & (lengths[short] <= _ABBREVIATED * lengths[long])
    # A word may be clipped to another, as Chris is, but India is no contraction of Indonesia.
    at = np.flatnonzero(is_abbreviation & are_known & vocabulary.is_whole_word[words[short]])
    is_abbreviation[at] = np.strings.startswith(*strings[[long[at], short[at]]].astype(str))
    is_respelled = (is_slip | is_abbreviation & (lengths[long] > 3)) & ~is_numeral[long]
    is_split = is_inside & (np.bincount(long, is_inside * lengths[short])[long] == lengths[long])
    found, explained = np.zeros(len(words), bool), is_respelled | is_split
    found[short[explained]] = found[long[explained]] = True
    return found
