"""Pairs of terms of which one may be short for the other."""

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.spelling.terms import Terms
from workbench.compute.lexicon import spaced_words
from workbench.compute.text_patterns import lengths, without
from workbench.table.arrays import Array, Ints, Mask, same

# In a longer list, every short term abbreviates something.
MAX_TERMS = 300


def abbreviation_pairs(terms: Terms) -> tuple[Ints, Ints]:
    """Return the rarer and the commoner term of each pair."""
    counts = terms.counts if len(terms) <= MAX_TERMS else terms.counts[:0]
    text = terms.text[: len(counts)]
    size = lengths(text)
    first = np.asarray(
        pc.utf8_lower(pc.utf8_slice_codeunits(text, 0, 1)).dictionary_encode().indices
    )
    shorter = (first[:, None] == first) & (size[:, None] <= size - 2) & (size[:, None] <= 20)
    lead = np.maximum(counts[:, None], counts) >= 3 * np.minimum(counts[:, None], counts)
    short, long = np.nonzero(shorter & lead)
    if len(short):
        fits = _abbreviations(text.take(short), text.take(long))
        short, long = short[fits], long[fits]
    is_rarer = counts[short] < counts[long]
    return np.where(is_rarer, short, long), np.where(is_rarer, long, short)


def _abbreviations(short: Array, long: Array) -> Mask:
    """Mark the pairs in which words are cut short (Gen. Med.), left off or reduced to initials."""
    words = zip(spaced_words(short).to_pylist(), spaced_words(long).to_pylist(), strict=True)
    found = [_abbreviates(one.split(), other.split()) for one, other in words]
    same_digits = same(without(short, r"\D"), without(long, r"\D"))
    return np.asarray(same_digits & np.array(found, bool))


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
