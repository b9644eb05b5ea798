"""Comparison vectors for record linkage: the level at which two rows agree in each field."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.chunking import batches
from workbench.compute.edit_distance import edit_distances
from workbench.linkage.match_fields import MatchField
from workbench.table.arrays import Ints, same

# An EXTENDED value has added words. A VARIANT is alike but for a number or a word, as two sizes of
# one product are.
SAME, CLOSE, EXTENDED, SIMILAR, PARTLY, VARIANT, DIFFERENT, UNKNOWN = range(8)
SIMILARITY = np.array([1, 0.9, 0.75, 0.75, 0.4, 0.2, 0, 0], np.float32)

# rapidfuzz needs Python strings, and making them holds the interpreter's lock.
BATCH = 10_000


def compare_pairs(fields: Sequence[MatchField], left: Ints, right: Ints) -> Ints:
    """Return the agreement levels as a matrix of fields by pairs of row positions."""
    levels = np.empty((len(fields), len(left)), np.int8)
    for index, field in enumerate(progress.track(fields)):
        levels[index] = _levels(field, field.codes_at(left), field.codes_at(right))
    for (index, first), (_, second) in pairwise(enumerate(fields)):
        if first.kind == second.kind == "words":
            both = levels[index : index + 2]
            doubtful = np.flatnonzero((both >= PARTLY).all(axis=0))
            crossed = _swapped(first, second, left[doubtful], right[doubtful])
            level = np.array([UNKNOWN, PARTLY, SIMILAR])[crossed]
            before = both[:, doubtful]
            both[:, doubtful] = np.where(before == UNKNOWN, UNKNOWN, np.minimum(before, level))
    return levels


def _swapped(first: MatchField, second: MatchField, left: Ints, right: Ints) -> Ints:
    """Count how many of two fields match crosswise, as swapped given names and surnames do."""
    progress.report()
    one = same(first.keys(first.codes_at(left)), second.keys(second.codes_at(right)))
    other = same(first.keys(first.codes_at(right)), second.keys(second.codes_at(left)))
    return np.asarray(one, np.int8) + np.asarray(other, np.int8)


def _levels(field: MatchField, left: Ints, right: Ints) -> Ints:
    levels = np.where(left == right, SAME, DIFFERENT)
    levels[(left < 0) | (right < 0)] = UNKNOWN
    unequal = np.flatnonzero(levels == DIFFERENT)
    if field.kind == "label" or not len(unequal):
        return levels
    left, right = left[unequal], right[unequal]
    if field.kind == "amount":
        ours, theirs = field.amounts(left), field.amounts(right)
        with np.errstate(invalid="ignore", over="ignore"):
            apart = np.abs(ours - theirs)
            near = np.isfinite(apart) & (apart <= 0.05 * np.abs(ours + theirs))
        levels[unequal[near]] = PARTLY
        return levels
    size = len(field)
    keys = np.minimum(left, right).astype(np.int64) * size + np.maximum(left, right)
    distinct, back = np.unique(keys, return_inverse=True)
    judge = _word_levels if field.kind == "words" else _code_levels
    judged = [judge(field, *np.divmod(distinct[b], size)) for b in batches(len(distinct), BATCH)]
    levels[unequal] = np.concatenate(judged)[back]
    return levels


def _code_levels(field: MatchField, left: Ints, right: Ints) -> Ints:
    edits, _, longer = _edits(field, left, right)
    return np.select([edits == 1, edits <= longer / 4], [CLOSE, PARTLY], DIFFERENT)


def _word_levels(field: MatchField, left: Ints, right: Ints) -> Ints:
    words = field.words.overlap(left, right)
    fewer, more = np.minimum(*words.unshared), np.maximum(*words.unshared)
    # Where one value has all the words of the other, no letters need comparing.
    edits, shorter, longer = np.ones((3, len(left)), np.int64)
    at = np.flatnonzero(fewer)
    edits[at], shorter[at], longer[at] = _edits(field, left[at], right[at])
    letters = 1 - edits / longer
    partly = (letters >= 0.55) | (words.of_lighter >= 0.5) | (words.of_heavier >= 0.35)
    close = (letters >= 0.87) | ((edits == 1) & (longer >= 4)) | (words.of_heavier >= 0.85)
    similar = (letters >= 0.7) | (words.of_lighter >= 0.85) | (words.of_heavier >= 0.65)
    # A typo keeps most of a word and makes a new one, and an abbreviation only drops letters.
    replaced = ((edits >= 0.55 * more) | words.in_use) & (edits > np.maximum(longer - shorter, 1))
    # Vitamin A is not vitamin C, nor is phase I phase II.
    variant = words.other_mark | (fewer > 0) & replaced | (fewer == 1) & (more <= 2)
    extended = (fewer == 0) & (more > 0) & (close | similar)
    return np.select(
        [partly & variant, extended, close, similar, partly],
        [VARIANT, EXTENDED, CLOSE, SIMILAR, PARTLY],
        DIFFERENT,
    )


def _edits(field: MatchField, left: Ints, right: Ints) -> tuple[Ints, Ints, Ints]:
    """Return each pair's edit distance, and the lengths of its shorter and its longer value."""
    ours, theirs = field.keys(left), field.keys(right)
    lengths = np.asarray(pc.utf8_length(ours)), np.asarray(pc.utf8_length(theirs))
    return edit_distances(ours, theirs), np.minimum(*lengths), np.maximum(*lengths)
