"""Edit distance, and classifying how two texts differ by word lists and phonetic keys."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.cleaning.semantic.lexicon import (
    WordFrequencies,
    folded,
    spaced_words,
    split_words,
    word_frequencies,
)
from workbench.compute.chunking import text_batches
from workbench.compute.grouping import totals
from workbench.compute.text_patterns import has, lengths, replaced, without
from workbench.table.arrays import Array, Ints, Mask, same, texts
from workbench.table.cells import Cells
from workbench.table.text import recased

# A word this rare (in Zipf), beside one 100 times as common, is a usual typo like “managment”.
RARE_WORD = 2.8
TYPO_GAP = 2.0
SHORTEST_WORD = 4
COMMON_WORD = 4.0
# This finds the vowel that tells ethanol from ethanal, sulfite from sulfate, hexene from hexane.
_LAST_VOWEL = r"[aeiouy]([^aeiouy ]e?)\b"
_COMPOUND_UNIT = r"^\pL{1,5}/\pL{1,3}$"


class EditType(IntEnum):
    UNRELATED = 0
    MARKS = 1  # punctuation and spaces
    ACCENTS = 2
    STRAY = 3  # one character of a kind that the other text has none of
    TYPO = 4
    SOUND = 5
    ORDER = 6
    ABBREVIATION = 7
    WORD = 8  # spelt nearly alike, but a real word or name
    CODE = 9  # spelt nearly alike, but too short to tell


@dataclass(frozen=True)
class Similarity:
    """How each variant differs from its target. The arrays have one item per pair."""

    difference: Ints
    edits: Ints
    # The text alone says that both are one thing. Otherwise it takes evidence from the rows.
    plain: Mask
    # The words that differ are in no word list at all.
    unlisted: Mask
    # One of the words that differ is an everyday word or name, not just a short code.
    real_words: Mask
    # The word lists know the target's spelling.
    vouched: Mask
    # The target's differing word is an everyday English one.
    ordinary: Mask
    # This counts the letters in the target's differing words.
    letters: Ints
    # Only a vowel in the ending of an uncommon word differs, as between terms of one family.
    other_ending: Mask

    def is_any(self, *differences: EditType) -> Mask:
        return np.isin(self.difference, differences)


def edit_distances(left: Array, right: Array, metric: str = "OSA") -> Ints:
    """Measure each pair by a rapidfuzz metric. By the default one, a transposition is one edit."""
    from rapidfuzz import distance, process

    scorer = getattr(distance, metric).distance
    distances = [
        process.cpdist(left[batch].to_pylist(), right[batch].to_pylist(), scorer=scorer).ravel()
        for batch in text_batches(left)
    ]
    return np.concatenate(distances).astype(np.int64)


def classify_edits(variants: Array, targets: Array) -> Similarity:
    spaced, spaced_target = spaced_words(variants), spaced_words(targets)
    edits = edit_distances(spaced, spaced_target)
    own, theirs = _differing_words(spaced, spaced_target)
    same_figures = same(_numerals(variants), _numerals(targets)) & ~has(targets, r"\*")
    same_letters = same(without(spaced, " "), without(spaced_target, " ")) & (lengths(spaced) > 0)
    accents = has(variants, r"[^\PL[:ascii:]]|\pM")
    accents_differ = ~same(
        *(without(recased(t, "lower"), r"[^\pL\pM]") for t in (variants, targets))
    )
    accents_differ &= accents | has(targets, r"[^\PL[:ascii:]]|\pM")

    # Beside an English word, it is no excuse that a typo spells a Spanish one.
    in_english = (theirs.english > 0) & (theirs.english >= theirs.commonest - 0.3)
    known = np.where(in_english, own.english, own.commonest)
    unlisted = (own.count > 0) & (known == 0)
    usual_typo = (own.count > 0) & (known < RARE_WORD) & (theirs.commonest >= known + TYPO_GAP)
    near = (edits <= np.maximum(1, theirs.letters // 4)) & ~has(targets, _NO_ALPHABET)
    code = (theirs.shortest < 3) & (own.count == theirs.count) & (own.shortest <= theirs.shortest)
    code |= (theirs.letters < SHORTEST_WORD) | own.has_digit | _differ_in_acronym(variants, targets)
    code |= has(targets, _COMPOUND_UNIT)
    misspelt = (unlisted | usual_typo) & ~code
    sounds_alike = same_figures & misspelt & ~near & (2 * edits <= theirs.letters)
    sounds_alike[sounds_alike] = same(
        _phonetic(spaced.filter(sounds_alike)), _phonetic(spaced_target.filter(sounds_alike))
    )
    reordered = (own.count == 0) & (theirs.count == 0) & (lengths(spaced) == lengths(spaced_target))
    loose_accent = has(pc.utf8_normalize(variants, "NFC"), r"[a-zA-Z][\x{300}-\x{36f}]")
    kinds = {
        EditType.ACCENTS: same_figures & same_letters & accents_differ & ~loose_accent,
        EditType.MARKS: same_figures & same_letters & ~loose_accent,
        EditType.STRAY: _has_stray_character(variants, targets),
        EditType.UNRELATED: ~same_figures,
        EditType.ORDER: reordered & (edits > 0),
        EditType.TYPO: near & misspelt,
        EditType.SOUND: sounds_alike,
        EditType.CODE: near & code,
        EditType.WORD: near,
    }
    difference = np.select(list(kinds.values()), list(kinds), EditType.UNRELATED)

    # Where the word lists know neither word, an ending or a second edit may well be meant.
    vouched = theirs.commonest >= 2
    same_stem = same(*(without(t, r"\pL$") for t in (spaced, spaced_target)))
    plain_when = {
        EditType.MARKS: True,
        EditType.ACCENTS: ~accents,
        EditType.STRAY: (known < RARE_WORD) | (own.letters == 1) | own.has_digit,
        EditType.ORDER: has(variants, ",") != has(targets, ","),
        EditType.TYPO: vouched | ((edits == 1) & ~same_stem & has(targets, r"\p{Latin}")),
        EditType.SOUND: vouched & unlisted,
    }
    plain = np.select([difference == kind for kind in plain_when], list(plain_when.values()), False)
    real_words = (known >= RARE_WORD) & (own.letters >= SHORTEST_WORD)
    edits[same_letters] = 0
    other_ending = (difference == EditType.TYPO) & (edits == 1) & (theirs.commonest < COMMON_WORD)
    other_ending[other_ending] = same(
        *(replaced(t.filter(other_ending), _LAST_VOWEL, r"*\1") for t in (spaced, spaced_target))
    )
    return Similarity(
        difference,
        edits,
        plain,
        unlisted,
        real_words,
        vouched,
        theirs.ordinary,
        theirs.letters,
        other_ending,
    )


def abbreviations(short: Array, long: Array) -> Mask:
    """Mark the pairs in which words are cut short (Gen. Med.), left off or reduced to initials."""
    words = zip(spaced_words(short).to_pylist(), spaced_words(long).to_pylist(), strict=True)
    found = [_abbreviates(one.split(), other.split()) for one, other in words]
    return np.asarray(same(_numerals(short), _numerals(long)) & np.array(found, bool))


def _abbreviates(short: list[str], long: list[str]) -> bool:
    letters = "".join(short)
    if not 2 <= len(letters) <= len("".join(long)) - 2:
        return False
    if len(long) > 1 and letters == "".join(w[0] for w in long if w not in ("of", "and", "the")):
        return True
    if len(short) < len(long):
        return len(letters) >= 5 and long[: len(short)] == short and len(long[-1]) > 2
    return len(short) == len(long) and all(map(_shortens, short, long))


def _shortens(short: str, long: str) -> bool:
    """Whether `short` is a truncation (cardio) or a contraction (dept, mktg) of `long`."""
    if long.startswith(short):
        return True
    rest = iter(long)
    keeps_ends = short[0] == long[0] and short[-1] == long[-1] and 2 * len(short) <= len(long)
    return keeps_ends and not set(short[2:]) & set("aeiou") and all(c in rest for c in short)


# In these scripts one character is a syllable or a word.
_NO_ALPHABET = r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]"
_PHONETIC_RULES = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("ph", "f"),
        ("c(?=[eiy])|z", "s"),
        ("ck|c|q", "k"),
        ("x", "ks"),
        (r"(?<=\w)h", ""),
        ("[aeiouy]+", "a"),
        (r"(.)\1+", r"\1"),
    )
]


def _phonetic(spaced: Array) -> Array:
    words = spaced.to_pylist()
    for pattern, sound in _PHONETIC_RULES:
        words = [pattern.sub(sound, word) for word in words]
    return texts(words)


def _numerals(text: Array) -> Array:
    """Extract the digits and signs, in which two spellings of one thing never differ."""
    figured = has(text, r"[\pN\pS*#%?!−–-]")
    if not figured.any():
        return pa.repeat("", len(text))
    text = replaced(text, r"^\((.*\d)\)$", r"−\1")  # brackets mark a negative amount
    for joining in (r"(\pL) ?[-–] ?(\pL)", r"(\pL)[-–](\pL|\d)", r"(\d)[-–](\pL)"):
        text = replaced(text, joining, r"\1 \2")
    text = replaced(text, r"\s\*+$|[.,:/](\D|$)|[`´^]", " ")
    text = replaced(text, r"[^\pN\pS*#%?!−–.,:/-]+", " ")
    return pc.utf8_trim(text, " ")


def _has_stray_character(variants: Array, targets: Array) -> Mask:
    """Mark a small letter among capitals, a foreign one among ASCII, or one inside a number."""
    longer = lengths(variants) - lengths(targets)

    def adds(kind: str) -> Mask:
        return same(pc.utf8_trim(without(variants, kind), " "), targets)

    alone = (longer == 2) & has(variants, r"\pL \p{Ll}$")
    small = adds(r"\p{Ll}") & has(targets, r"\p{Lu}{2}") & ~has(variants, r"\ds$|\d\p{Ll}$")
    foreign = adds(r"[^[:ascii:]]") & (lengths(targets) >= 3) & ~has(variants, r"[µμ°²³½¼¾\p{Sc}]")
    inside = adds(r"[^\PLeE]") & has(variants, r"\d.?\pL.?\d") & (lengths(targets) >= 4)
    return np.where(longer == 1, small | foreign | inside, alone & small)


def _differ_in_acronym(variants: Array, targets: Array) -> Mask:
    """Mark the pairs that differ in an acronym, like ICU and NICU, which no word list has."""
    both = (variants, targets)
    inner = np.any([has(text, r"\pL\p{Lu}") for text in both], axis=0)
    among_words = inner & np.all([has(text, r"\p{Ll}") for text in both], axis=0)
    among_words &= ~same(*(without(text, r"\P{Lu}") for text in both))
    short = has(targets, r"^\p{Lu}{1,5}$")
    short[short] = word_frequencies(folded(targets.filter(short))).anywhere < 4
    return np.asarray(among_words | short)


class _UnsharedWords:
    """Statistics, for each pair of texts, of the words that only one side has."""

    def __init__(
        self, pairs: int, pair: Ints, word: Ints, vocabulary: Array, known: WordFrequencies
    ) -> None:
        sizes = lengths(vocabulary)[word]
        self.count, self.letters = np.bincount(pair, minlength=pairs), totals(pair, sizes, pairs)
        self.has_digit = totals(pair, has(vocabulary, r"\d")[word], pairs) > 0
        self.ordinary = totals(pair, known.is_ordinary[word], pairs) > 0
        self.shortest = np.full(pairs, 1_000)
        np.minimum.at(self.shortest, pair, sizes)
        self.commonest, self.english = np.zeros((2, pairs))
        np.maximum.at(self.commonest, pair, known.anywhere[word])
        np.maximum.at(self.english, pair, known.english[word])


def _differing_words(left: Array, right: Array) -> Iterator[_UnsharedWords]:
    pairs = len(left)
    words, owners = split_words(pa.concat_arrays([left, right]))
    vocabulary = Cells.of(words)
    size, known = len(vocabulary.values), word_frequencies(vocabulary.values)
    keys = (owners % max(1, pairs)).astype(np.int64) * size + vocabulary.codes
    for side in (owners < pairs, owners >= pairs):
        pair, word = np.divmod(keys[side][~np.isin(keys[side], keys[~side])], max(1, size))
        yield _UnsharedWords(pairs, pair, word, vocabulary.values, known)
