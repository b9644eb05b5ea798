"""Pairs that differ as two things with like names do, which only a person can tell from a typo.

Iran and Iraq, or 64 GB and 128 GB, are as alike as a value and its misspelling. Two members of a
household have all but a name in common.
"""

from collections.abc import Sequence

import numpy as np

from workbench import progress
from workbench.linkage.comparison_vectors import (
    CLOSE,
    EXTENDED,
    SAME,
    SIMILAR,
    UNKNOWN,
    VARIANT,
    edit_distances,
)
from workbench.linkage.fellegi_sunter import RecordPairs
from workbench.linkage.match_fields import MIN_NAMES, MatchField
from workbench.table.arrays import Floats, Mask

# In letters: one slip in a short name may make another name, and long ones seldom coincide.
SHORT_NAME, LONG_NAME, NEAR_COPY = 8, 24, 6
# Other fields vouch for a pair if their agreement is this many nats rarer than one in the table.
VOUCHING = 1.0
# A record's own name is in one of its first few columns of names.
OWN_NAMES = 2


def lookalikes(
    fields: Sequence[MatchField], pairs: RecordPairs, shared_numbers: Floats, size: int
) -> Mask:
    surprisal = np.where(pairs.levels <= SIMILAR, -np.log(pairs.shares), 0)
    is_alone = surprisal.sum(axis=0) - surprisal < np.log(max(size, MIN_NAMES)) + VOUCHING
    is_name = np.array([[field.is_name or len(fields) == 1] for field in fields])
    retyped = is_name & (pairs.levels != SAME) & (pairs.levels != UNKNOWN)
    own_names = [field for field in fields if field.role == "name"][:OWN_NAMES]
    found = np.zeros(len(pairs), bool)
    for place, field in enumerate(progress.track(fields)):
        differs = retyped[place] & (pairs.levels[place] != EXTENDED)
        if field.kind == "code":
            found |= differs & is_alone[place]
        if field.kind != "words":
            continue
        # Relatives copy their other names letter for letter.
        is_replaced = (pairs.levels[place] >= SIMILAR) & (retyped.sum(axis=0) == 1)
        is_replaced &= field in own_names
        at = np.flatnonzero(differs & (is_alone[place] | is_replaced))
        codes = field.codes_at(pairs.left[at]), field.codes_at(pairs.right[at])
        levels, words = pairs.levels[place, at], field.words.overlap(*codes)
        edits, shorter, longer = edit_distances(field, *codes)
        is_slip = (levels == CLOSE) & ((longer >= SHORT_NAME) | (words.of_heavier > 0.99))
        is_abridged = (edits == longer - shorter) & (words.of_lighter > 0)
        is_short = (longer < LONG_NAME) & (shared_numbers[place, at] < 1)
        is_short &= is_alone[place, at] | (levels >= VARIANT)
        is_reworded = (levels == VARIANT) | (levels >= SIMILAR) & (edits > 2) & ~is_abridged
        found[at] |= is_short & ~is_slip & ~is_abridged | is_reworded & (edits <= NEAR_COPY)
    return found
