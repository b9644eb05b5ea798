"""Comparison vectors for record linkage: the level at which two rows agree in each field."""

from collections.abc import Sequence
from itertools import pairwise, starmap

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.chunking import batches
from workbench.compute.edit_distance import edit_distances
from workbench.compute.grouping import distinct_pairs
from workbench.linkage.match_fields import MatchField
from workbench.table.arrays import Floats, Ints, Mask, same

# An EXTENDED value has added words. A VARIANT is alike but for a number or a word, as two sizes of
# one product are.
SAME, CLOSE, EXTENDED, SIMILAR, PARTLY, VARIANT, DIFFERENT, UNKNOWN = range(8)
SIMILARITY = np.array([1, 0.9, 0.75, 0.75, 0.4, 0.2, 0, 0], np.float32)

# rapidfuzz needs Python strings, and making them holds the interpreter's lock.
BATCH = 30_000


def compare_pairs(fields: Sequence[MatchField], left: Ints, right: Ints) -> Ints:
    """Return the agreement levels as a matrix of fields by pairs of row positions."""
    return levels_and_overlaps(fields, left, right)[0]


def levels_and_overlaps(
    fields: Sequence[MatchField], left: Ints, right: Ints, is_remote: Mask | bool = False
) -> tuple[Ints, np.ndarray]:
    """Also return, where two values differ, the share of the shorter's words that both have. The
    values of remote pairs are only told to be the same or different."""
    is_near = np.logical_not(is_remote)
    levels = np.empty((len(fields), len(left)), np.int8)
    overlaps = np.zeros(levels.shape, np.float32)
    for field, own, overlap in zip(progress.track(fields), levels, overlaps, strict=True):
        ours, theirs = field.codes_at(left), field.codes_at(right)
        own[:] = np.where(ours == theirs, SAME, DIFFERENT)
        own[np.minimum(ours, theirs) < 0] = UNKNOWN
        if field.kind != "label" and len(at := np.flatnonzero((own == DIFFERENT) & is_near)):
            own[at], overlap[at] = _of_unequal(field, ours[at], theirs[at])
    for (index, first), (_, second) in pairwise(enumerate(fields)):
        if first.kind == second.kind == "words":
            both = levels[index : index + 2]
            doubtful = np.flatnonzero((both >= PARTLY).all(axis=0) & is_near)
            crossed = _swapped(first, second, left[doubtful], right[doubtful])
            level = np.array([UNKNOWN, PARTLY, SIMILAR])[crossed]
            before = both[:, doubtful]
            both[:, doubtful] = np.where(before == UNKNOWN, UNKNOWN, np.minimum(before, level))
    return levels, overlaps


def _swapped(first: MatchField, second: MatchField, left: Ints, right: Ints) -> Ints:
    """Count how many of two fields match crosswise, as swapped given names and surnames do."""
    progress.report()
    one = same(first.keys(first.codes_at(left)), second.keys(second.codes_at(right)))
    other = same(first.keys(first.codes_at(right)), second.keys(second.codes_at(left)))
    return np.asarray(one, np.int8) + np.asarray(other, np.int8)


def _of_unequal(field: MatchField, left: Ints, right: Ints) -> tuple[Ints, Floats | float]:
    if field.kind == "amount":
        ours, theirs = field.amounts(left), field.amounts(right)
        with np.errstate(invalid="ignore", over="ignore"):
            apart = np.abs(ours - theirs)
            near = np.isfinite(apart) & (apart <= 0.05 * np.abs(ours + theirs))
        return np.where(near, PARTLY, DIFFERENT), 0
    (left, right), back = distinct_pairs(np.minimum(left, right), np.maximum(left, right))
    parts = ((field, left[batch], right[batch]) for batch in batches(len(left), BATCH))
    if field.kind == "code":
        return np.concatenate([_code_levels(*part) for part in parts])[back], 0
    levels, overlaps = map(np.concatenate, zip(*starmap(_word_levels, parts), strict=True))
    return levels[back], overlaps[back]


def _code_levels(field: MatchField, left: Ints, right: Ints) -> Ints:
    edits, _, longer = _edits(field, left, right)
    return np.select([edits == 1, edits <= longer / 4], [CLOSE, PARTLY], DIFFERENT)


def _word_levels(field: MatchField, left: Ints, right: Ints) -> tuple[Ints, Floats]:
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
    levels = np.select(
        [partly & variant, extended, close, similar, partly],
        [VARIANT, EXTENDED, CLOSE, SIMILAR, PARTLY],
        DIFFERENT,
    )
    return levels, words.of_lighter


def _edits(field: MatchField, left: Ints, right: Ints) -> tuple[Ints, Ints, Ints]:
    """Return each pair's edit distance, and the lengths of its shorter and its longer value."""
    ours, theirs = field.keys(left), field.keys(right)
    lengths = np.asarray(pc.utf8_length(ours)), np.asarray(pc.utf8_length(theirs))
    return edit_distances(ours, theirs), np.minimum(*lengths), np.maximum(*lengths)
