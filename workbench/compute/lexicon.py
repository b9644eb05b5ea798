"""Which strings are real words or names, by how often they occur in published text."""

from dataclasses import dataclass
from functools import cache
from itertools import chain, filterfalse
from threading import Lock

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.chunking import as_strings, map_in_batches, text_batches
from workbench.compute.grouping import sorted_set
from workbench.compute.text_patterns import has, replaced
from workbench.table.arrays import (
    Array,
    Floats,
    Ints,
    Mask,
    among_sorted,
    not_ascii,
    overlaid,
    texts,
)
from workbench.table.text import case_folded

# English reaches down to rare names and trade terms; of the others, everyday words are enough.
OTHER_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
# The shorter lists stop at this commonness.
EVERYDAY = 3.0
# Rarer words are too often misspellings themselves to serve as corrections.
FAMILIAR = 2.6
# A word is kept as its hash, with the number of its band of frequency in these low bits.
_BAND = 0x3FF
# Loading holds the interpreter's lock, so two threads that both load a list take twice as long.
_loading = Lock()


@dataclass(frozen=True)
class WordFrequencies:
    """Word frequencies on the Zipf scale: 3 is once per million, 6 once per thousand, 0 unknown."""

    english: Floats
    abroad: Floats  # in the other language that uses it most
    abroad_on_average: Floats

    @property
    def anywhere(self) -> Floats:
        return np.maximum(self.english, self.abroad)

    @property
    def is_ordinary(self) -> Mask:
        """Mark the English words, as opposed to names, which are as common in every language."""
        return self.english >= np.maximum(self.abroad_on_average, EVERYDAY) + 0.7


@dataclass(frozen=True, eq=False)
class WordList:
    entries: Ints  # the words' hashes, sorted
    familiar: Array  # the words that are common enough to suggest, the commonest first

    def frequencies(self, words: Array) -> Floats:
        return self.levels(_hashed(as_strings(words)))

    def levels(self, hashes: Ints) -> Floats:
        progress.report()
        # Of the words that fold to one, the commonest comes first.
        found = self.entries[np.searchsorted(self.entries, hashes).clip(max=len(self.entries) - 1)]
        return np.where(found & ~_BAND == hashes, 9 - (found & _BAND) / 100, 0)


def folded(text: Array) -> Array:
    """Fold away case and accents. The word lists, too, have Straße as strasse."""
    lower = case_folded(text)
    accented = not_ascii(lower)
    if not accented.any():
        return lower
    apart = pc.utf8_normalize(lower.filter(accented), "NFD")
    return overlaid(lower, accented, replaced(apart, r"[\x{300}-\x{36f}]", ""))


def spaced_words(text: Array) -> Array:
    """Fold the text, and put a single space in place of each run of punctuation."""

    def spaced(some: Array) -> Array:
        plain = pc.replace_substring(folded(some), "&", " and ")
        return pc.utf8_trim(replaced(plain, r"[^\pL\pM\pN]+", " "), " ")

    return map_in_batches(spaced, text)


def split_words(spaced: Array) -> tuple[Array, Ints]:
    """Return every word, and the index of the text that it comes from."""
    lists = pc.split_pattern(spaced, " ")
    return lists.flatten(), np.asarray(pc.list_parent_indices(lists))


def word_frequencies(words: Array) -> WordFrequencies:
    """Look up the Zipf frequencies of words, which must already be `folded`."""
    if not len(words):
        return WordFrequencies(*np.zeros((3, 0)))
    wanted = np.concatenate([_hashed(words[batch].to_pylist()) for batch in text_batches(words)])
    # Sorted words are found several times as fast.
    wanted, back = np.unique(wanted, return_inverse=True)
    english = _word_list("en", "large").levels(wanted)[back]
    abroad = np.array([_word_list(name, "small").levels(wanted)[back] for name in OTHER_LANGUAGES])
    return WordFrequencies(english, abroad.max(axis=0), abroad.clip(min=EVERYDAY).mean(axis=0))


def are_familiar(words: list[str]) -> Mask:
    """Mark the `folded` words that are `FAMILIAR` in some language."""
    wanted, back = np.unique(_hashed(words), return_inverse=True)
    return np.asarray(among_sorted(wanted, _familiar_anywhere())[back])


def in_own_language(words: Array) -> tuple[WordList, Floats]:
    """Return the long list of the language that these `folded` words are in, and their frequencies
    in it. Names are as common everywhere, so only everyday words can speak against English."""
    wanted, chosen = _hashed(as_strings(words)), _word_list("en", "large")
    english = chosen.levels(wanted).clip(min=EVERYDAY - 1)
    others = [_word_list(other, "small").levels(wanted) for other in OTHER_LANGUAGES]
    votes = [np.count_nonzero(levels >= english + 1) for levels in others]
    against = int(np.count_nonzero(english >= np.max(others, 0) + 1))
    if max(votes) >= max(3, len(words) / 4, against):
        chosen = _word_list(OTHER_LANGUAGES[int(np.argmax(votes))], "large")
    return chosen, chosen.levels(wanted)


def is_made_of_names(text: Array) -> bool:
    """Whether few of the words in these values are ordinary ones."""
    words = split_words(spaced_words(text))[0]
    words = words.filter(has(words, r"\pL{3}"))
    return bool(word_frequencies(words).is_ordinary.sum() <= 0.25 * len(words))


def _hashed(words: list[str]) -> Ints:
    return np.fromiter(map(hash, words), np.int64, len(words)) & ~_BAND


@cache
def _familiar_anywhere() -> Ints:
    lists = [_word_list("en", "large"), *(_word_list(name, "small") for name in OTHER_LANGUAGES)]
    entries = np.concatenate([each.entries for each in lists])
    return sorted_set(entries[9 - (entries & _BAND) / 100 >= FAMILIAR] & ~_BAND)


def _word_list(language: str, size: str) -> WordList:
    with _loading:
        return _loaded(language, size)


@cache
def _loaded(language: str, size: str) -> WordList:
    """Load a wordfreq list, in which band n has the words whose frequency is 10 to the power of
    -n/100. `zipf_frequency` takes one word at a time, knows none without its accents, and keeps
    every list as strings for good."""
    import wordfreq

    bands = wordfreq.read_cBpack(wordfreq.available_languages(size)[language])
    entries, accented, accented_bands = [], [], []
    for band, words in enumerate(bands):
        progress.report()
        entries.append(_hashed(words) | band)
        accented += (more := list(filterfalse(str.isascii, words)))
        accented_bands += [band] * len(more)
    entries.append(_hashed(folded(texts(accented)).to_pylist()) | np.array(accented_bands))
    familiar = bands[: round(100 * (9 - FAMILIAR))] if size == "large" else []
    return WordList(np.sort(np.concatenate(entries)), texts(list(chain.from_iterable(familiar))))
