"""Which strings are real words or names, by how often they occur in published text."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow.compute as pc

from workbench.analysis.spelling.neighbours import Hashes, hashed
from workbench.analysis.spelling.patterns import has, replaced
from workbench.table.arrays import Array, Floats, Ints, Mask, overlaid, texts

# English reaches down to rare names and trade terms; of the others, everyday words are enough.
_OTHER_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
# The shorter lists stop at this commonness.
EVERYDAY = 3.0


@dataclass(frozen=True)
class Commonness:
    """On the Zipf scale: 3 is once in a million words, 6 once in a thousand, and 0 unknown."""

    english: Floats
    abroad: Floats  # in the other language that uses it most
    abroad_on_average: Floats

    @property
    def anywhere(self) -> Floats:
        return np.maximum(self.english, self.abroad)

    @property
    def is_ordinary(self) -> Mask:
        """English words, as opposed to names, which are about as common in every language."""
        return self.english >= np.maximum(self.abroad_on_average, EVERYDAY) + 0.7


def folded(text: Array) -> Array:
    """In lower case and without accents."""
    lower = pc.utf8_lower(text)
    accented = ~np.asarray(pc.string_is_ascii(lower))
    if not accented.any():
        return lower
    apart = pc.utf8_normalize(lower.filter(accented), "NFD")
    return overlaid(lower, accented, replaced(apart, r"[\x{300}-\x{36f}]", ""))


def spaced_words(text: Array) -> Array:
    """Folded, with a single space for each run of punctuation."""
    plain = pc.replace_substring(folded(text), "&", " and ")
    return pc.utf8_trim(replaced(plain, r"[^\pL\pM\pN]+", " "), " ")


def split_words(spaced: Array) -> tuple[Array, Ints]:
    """Every word, and the text that it is from."""
    lists = pc.split_pattern(spaced, " ")
    return lists.flatten(), np.asarray(pc.list_parent_indices(lists))


def commonness(words: Array) -> Commonness:
    """Of folded words."""
    if not len(words):
        return Commonness(*np.zeros((3, 0)))
    wanted = hashed(words)
    known, levels = _lexicon()
    slots = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return Commonness(*np.where(known[slots] == wanted, levels[:, slots], 0).astype(np.float64))


def has_unknown_word(text: Array) -> Mask:
    words, owners = split_words(spaced_words(text))
    unknown = (commonness(words).anywhere == 0) & has(words, r"\pL")
    return np.bincount(owners[unknown], minlength=len(text)) > 0


def is_made_of_names(text: Array) -> bool:
    """Whether few of the words in these values are ordinary ones."""
    words = split_words(spaced_words(text))[0]
    words = words.filter(has(words, r"\pL{3}"))
    return bool(commonness(words).is_ordinary.sum() <= 0.25 * len(words))


@cache
def _lexicon() -> tuple[Hashes, Floats]:
    """The hash of every known word, and a row for each field of `Commonness`."""
    lists = [_word_list("en", "large"), *(_word_list(other, "small") for other in _OTHER_LANGUAGES)]
    known, slots = np.unique(np.concatenate([hashes for hashes, _ in lists]), return_inverse=True)
    levels = np.zeros((len(lists), len(known)))
    ends = np.cumsum([len(hashes) for hashes, _ in lists])
    for row, own, (_, level) in zip(levels, np.split(slots, ends[:-1]), lists, strict=True):
        np.maximum.at(row, own, level)
    english, abroad = levels[0], levels[1:]
    return known, np.stack([english, abroad.max(axis=0), abroad.clip(min=EVERYDAY).mean(axis=0)])


def _word_list(language: str, size: str) -> tuple[Hashes, Floats]:
    import wordfreq

    # Band n holds the words whose frequency is 10 to the power of -n/100.
    bands = wordfreq.read_cBpack(wordfreq.available_languages(size)[language])
    words = folded(texts([word for band in bands for word in band]))
    return hashed(words), np.repeat(9 - np.arange(len(bands)) / 100, list(map(len, bands)))
