"""Telling a clear misspelling, whose correction only restates it, from a value that may be meant.

That two values are probably one thing is not enough. Names, units and the terms of a trade come in
families whose members differ by a letter, and a comma or a prefix can reverse an answer.
"""

import re
import unicodedata

import numpy as np
import pyarrow.compute as pc

from workbench.compute.chunking import as_strings
from workbench.compute.edit_distance import edit_distances
from workbench.compute.lexicon import folded, word_frequencies
from workbench.compute.text_patterns import lengths
from workbench.table.arrays import Array, Ints, Mask, same, texts
from workbench.table.text import case_folded

# A right spelling is at least this many times as common as a typo of it.
MIN_RATIO = 3
# A value in this many rows is in common use. Only one that many times as common can absorb it.
COMMON = 10
# These are the Zipf frequencies of a name that everyone knows, and of a word that some do.
FAMOUS, KNOWN = 3.7, 2.0
# A typo that many writers make is in the word lists, but this far below the right spelling.
USUAL_TYPO_GAP = 2.5
# With this many clear typos, a column was typed carelessly enough to explain its unknown words.
TYPOS_IN_NOISE = 3
_VOWELS = set("aeiouy")
_WORD = re.compile(r"([\w\u0300-\u036f]+)")
_SILENT_MARKS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=[a-z]{2})(?<!Mac)(?=[A-Z][a-z]{2})", " "),
        (r" ?& ?", " and "),
        ("’", "'"),
        (r"\b([A-Z])\. ?(?=[A-Z]\b)", r"\1"),
        (r"(?<=[^\W\d]{2})( ?[-–] ?|_)(?=[^\W\d]{2})", " "),
        (r"(?<=[^\W\d])(\.(?= |$)|[,;]$)", ""),
    )
]


def clear_typos(variants: Array, targets: Array, rare: Ints, common: Ints, personal: bool) -> Mask:
    """Mark the likely pairs whose text alone leaves no doubt that the variant is a typo. `rare` and
    `common` count the rows of each side."""
    clear = common >= np.where(rare < COMMON, MIN_RATIO, COMMON) * rare
    if not clear.any():
        return np.asarray(clear)
    old, new = (as_strings(side.filter(clear)) for side in (variants, targets))
    changes = list(map(_changed_words, old, new))
    owners = np.repeat(np.arange(len(changes)), list(map(len, changes)))
    words = [pair for change in changes for pair in change]
    odd, right = (case_folded(texts([pair[side] for pair in words])) for side in (0, 1))
    slipped = same(odd, right) | _mistyped(odd, right, personal)
    if not personal:
        slipped |= _lost_accents(odd, right)
    restated = np.bincount(owners, slipped, len(changes)) >= [max(1, len(c)) for c in changes]
    if personal:
        restated &= np.array([a.count("-") == b.count("-") for a, b in zip(old, new, strict=True)])
    clear[clear] = restated & ~np.array(list(map(_looks_worse, old, new)))
    return np.asarray(clear)


def _changed_words(old: str, new: str) -> list[tuple[str, str]]:
    """Return the pairs of words that differ. That is one empty pair if only silent marks differ,
    and no pair if the texts differ in more than the letters of their words."""
    before, after = (_WORD.split(_without_silent_marks(text)) for text in (old, new))
    if len(before) != len(after) or before[::2] != after[::2]:
        return []
    words = zip(before[1::2], after[1::2], strict=True)
    changed = [(one, other) for one, other in words if one.casefold() != other.casefold()]
    return (changed or [("", "")]) if all((a + b).isalpha() for a, b in changed) else []


def _without_silent_marks(text: str) -> str:
    """Remove punctuation that means nothing, such as hyphens and the stops of abbreviations."""
    text = unicodedata.normalize("NFC", text)
    for pattern, replacement in _SILENT_MARKS:
        text = pattern.sub(replacement, text)
    return text


def _looks_worse(old: str, new: str) -> bool:
    """Whether the change loses accents, spaces or chosen capitals, or adds a mark at the end."""

    def accents(text: str) -> int:
        return sum(not c.isascii() and c.isalpha() for c in unicodedata.normalize("NFC", text))

    def capitals(text: str) -> list[tuple[bool, bool]]:
        words = re.findall(r"\w{2,}", _without_silent_marks(text))
        return [(word[0].isupper(), word[1].isupper()) for word in words]

    is_flat = old.islower() or (old.isupper() and not new.islower())
    return (
        accents(new) < accents(old)
        or len(_WORD.findall(new)) < len(re.findall(r"\w{2,}", old))
        or (new[-1] in ".,;" and new[-1] != old[-1])
        or not (is_flat or capitals(old) == capitals(new))
    )


def _lost_accents(odd: Array, right: Array) -> Mask:
    """Mark the words that only lack accents and are not words themselves: Sao, but not rose."""
    bare, accented = word_frequencies(odd), word_frequencies(right)
    return same(odd, folded(right)) & ~bare.is_ordinary & (bare.abroad <= accented.abroad)


def _mistyped(odd: Array, right: Array, personal: bool) -> Mask:
    """Mark the clear typos. The rarer the right word, the fewer kinds of typo are trusted."""
    odd, right = folded(odd), folded(right)
    own, theirs, size = word_frequencies(odd), word_frequencies(right), lengths(right)
    edits = edit_distances(odd, right)
    kinds = np.array(list(map(_kind_of_typo, as_strings(odd), as_strings(right))), str)
    swapped, doubled = kinds == "swapped", kinds == "doubled"
    by_hand = swapped | doubled | (kinds == "inside")
    unlisted, known = own.anywhere == 0, theirs.anywhere >= KNOWN
    gap = theirs.anywhere - own.anywhere
    clear = swapped & (unlisted & (known | (size >= 6)) | (gap >= KNOWN) & (size >= 6))
    if personal:
        return np.asarray(clear & unlisted & known)
    no_word = unlisted | (gap >= USUAL_TYPO_GAP)
    clear |= theirs.is_ordinary & no_word & (by_hand | (kinds == "vowel"))
    clear |= theirs.is_ordinary & unlisted & (kinds == "several") & (size >= 4 * edits)
    no_name = unlisted | (no_word & (size >= 8))
    # Names of one family differ in their last vowel, as -sen and -son do.
    by_ear = (kinds == "vowel") & same(*(pc.utf8_slice_codeunits(t, -2) for t in (odd, right)))
    clear |= (theirs.anywhere >= FAMOUS) & (no_name & by_hand | unlisted & by_ear)
    clear |= known & unlisted & (doubled | (by_hand & (lengths(odd) < size) & (size >= 8)))
    if clear.sum() >= TYPOS_IN_NOISE:
        wrong_keys = np.isin(kinds, ("prefix", "several")) & (lengths(odd) == size)
        wrong_keys &= (theirs.anywhere >= FAMOUS) & (size >= 3 * edits)
        # Uncommon terms come in families that differ in one inner letter.
        is_kin = (kinds == "inside") & (lengths(odd) == size) & ~known
        clear |= unlisted & (by_hand & ~is_kin & (size >= 5) | wrong_keys)
    return np.asarray(clear & (size >= 4) & (edits > 0))


def _kind_of_typo(odd: str, right: str) -> str:
    """Classify a typo by its kind and place, since a word's prefix and ending carry meaning."""
    start = next((n for n, (a, b) in enumerate(zip(odd, right, strict=False)) if a != b), None)
    start = min(len(odd), len(right)) if start is None else start
    one, other = odd[start:], right[start:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    if len(one) == 2 and one == other[::-1]:
        return "swapped"
    if start and len(one + other) == 1 and one + other == odd[start - 1]:
        return "doubled"
    if not start:
        return "prefix"
    # One consonant for another makes no new form of a word, as a vowel or a letter more does.
    is_wrong_key = len(one) == len(other) == 1 and _VOWELS.isdisjoint(one + other)
    if one and start + len(one) == len(odd) and not is_wrong_key:
        return "ending"
    if max(len(one), len(other)) > 1:
        return "several"
    return "vowel" if one in _VOWELS and other in _VOWELS else "inside"
