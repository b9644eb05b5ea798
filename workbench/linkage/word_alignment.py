"""The words that set two values apart, once slips, abbreviations and spacing are allowed for."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import Array, Ints, Mask, matches, to_mask

_FILLERS = r"^(the|an|and|&|of|for|at|by)$"
# A name is the same with or without a legal form or a title, but not with another one.
_FORMS = (
    r"^(inc|incorporated|corp|corporation|co|company|ltd|limited|llc|llp|lp|plc|pty|pvt|gmbh|mbh"
    r"|ag|kg|sa|sas|sarl|srl|sl|ltda|bv|nv|oy|aps|mr|mrs|ms|miss|dr|prof)$"
)
_NUMERAL = r"\d|^[ivx]+$"
# In a word with fewer letters, a changed one makes another word as often as a slip does. So does a
# changed initial, up to the next length.
_SHORT_WORD, _LONG_WORD = 5, 7
# A rare word that is one edit from a word with this many uses is a slip, however short it is.
_COMMON = 10
# An abbreviation keeps no more than this share of a word, so Niger is not short for Nigeria.
_ABBREVIATED = 0.67
# Values with more pairs of unshared words than this are worded differently, and are not aligned.
_MOST_PAIRINGS = 25


def common_words(values: Array) -> Array:
    uses = pc.split_pattern(values, " ").flatten().value_counts()
    return uses.field("values").filter(np.asarray(uses.field("counts")) >= _COMMON)


def unexplained_words(left: Array, right: Array, common: Array) -> Ints:
    """Count the words of each normalised value that stand for none in the other. The result has a
    line for either side."""
    count, lists = len(left), pc.split_pattern(pa.concat_arrays([left, right]), " ")
    owners, words = np.asarray(pc.list_parent_indices(lists)), lists.flatten().dictionary_encode()
    keys = np.split(
        owners % max(count, 1) << 32 | np.asarray(words.indices), [np.searchsorted(owners, count)]
    )
    is_unshared = ~np.append(_is_in(*keys), _is_in(*keys[::-1]))
    owners, text = owners[is_unshared], lists.flatten().filter(is_unshared)
    is_left_over = ~_has_counterpart(text, owners, count, common)
    owners, text = owners[is_left_over], text.filter(is_left_over)
    is_form = matches(text, _FORMS)
    forms, others = (
        np.bincount(owners[kind], minlength=2 * count).reshape(2, count)
        for kind in (is_form, ~is_form & ~matches(text, _FILLERS))
    )
    return np.asarray(others + (forms > 0).all(axis=0))


def _is_in(keys: Ints, others: Ints) -> Mask:
    ordered = np.append(np.sort(others), -1)
    return np.asarray(ordered[np.searchsorted(ordered[:-1], keys)] == keys)


def _has_counterpart(words: Array, owners: Ints, count: int, common: Array) -> Mask:
    """Compare each word with those of the facing value, which is `count` owners further on."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import cpdist

    sizes = np.bincount(owners, minlength=2 * count)
    ours, theirs = sizes.reshape(2, count)
    pairings = np.where(ours * theirs <= _MOST_PAIRINGS, ours * theirs, 0)
    pair, starts = np.repeat(np.arange(count), pairings), np.cumsum(sizes) - sizes
    nth = np.arange(len(pair)) - (np.cumsum(pairings) - pairings)[pair]
    one, other = starts[pair] + nth // theirs[pair], starts[pair + count] + nth % theirs[pair]
    lengths = np.asarray(pc.utf8_length(words))
    short, long = np.where(lengths[one] <= lengths[other], [one, other], [other, one])
    strings = words.to_numpy(zero_copy_only=False)
    edits = cpdist(strings[short], strings[long], scorer=OSA.distance, dtype=np.int32)
    is_inside = edits == lengths[long] - lengths[short]
    initials, is_numeral = pc.utf8_slice_codeunits(words, 0, 1), matches(words, _NUMERAL)
    starts_alike = to_mask(pc.equal(initials.take(short), initials.take(long)))
    is_common = to_mask(pc.is_in(words, common))
    is_long = lengths[long] + is_inside >= np.where(starts_alike, _SHORT_WORD, _LONG_WORD)
    is_slip = (edits == 1) & (is_long | (is_common[short] != is_common[long]) & (lengths[long] > 2))
    is_abbreviation = is_inside & starts_alike & (lengths[short] <= _ABBREVIATED * lengths[long])
    is_respelled = (is_slip | is_abbreviation & (lengths[long] > 3)) & ~is_numeral[long]
    is_split = is_inside & (np.bincount(long, is_inside * lengths[short])[long] == lengths[long])
    found, explained = np.zeros(len(words), bool), is_respelled | is_split
    found[short[explained]] = found[long[explained]] = True
    return found
