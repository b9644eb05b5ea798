"""Pairs that differ as two things with like names do, which only a person can tell from a typo.

Iran and Iraq, or 64 GB and 128 GB, are as alike as a value and its misspelling, and South
Sudan holds all of Sudan. Two members of a household have all but a name in common.
"""

from collections.abc import Sequence

import numpy as np

from workbench import progress
from workbench.compute.grouping import distinct_pairs
from workbench.linkage.comparison_vectors import DIFFERENT, SAME, SIMILAR, UNKNOWN, VARIANT
from workbench.linkage.fellegi_sunter import RecordPairs
from workbench.linkage.match_fields import MIN_NAMES, UnpackedField
from workbench.linkage.word_alignment import unexplained_words
from workbench.table.arrays import Mask

# In characters: one slip in a short name may make another name, and long ones seldom coincide.
SHORT_NAME, LONG_NAME = 8, 27
# Other fields vouch for a pair if their agreement is this many nats rarer than one in the table.
VOUCHING = 1.0
# A record's own name is in one of its first few columns of names.
OWN_NAMES = 2


def lookalikes(
    fields: Sequence[UnpackedField], pairs: RecordPairs, shares_model: Mask, size: int
) -> Mask:
    is_alone = _lacks_support(fields, pairs, size)
    is_name = np.array([[field.is_name or len(fields) == 1] for field in fields])
    retyped = is_name & (pairs.levels != SAME) & (pairs.levels != UNKNOWN)
    has_one_change = retyped.sum(axis=0, dtype=np.uint8) == 1
    own_names = [field for field in fields if field.role == "name"][:OWN_NAMES]
    main_name = max(own_names or fields, key=lambda field: field.information * field.coverage)
    dates = pairs.levels[[field.role == "date" for field in fields]]
    has_other_date, found = (dates == DIFFERENT).any(axis=0), np.zeros(len(pairs), bool)
    for place, field in enumerate(progress.track(fields)):
        if field.kind == "code":
            found |= retyped[place] & is_alone[place]
        if field.kind != "words":
            continue
        # Relatives copy their other names letter for letter. Joan is no slip for John if she was
        # born on another day.
        is_renamed = retyped[place] & (field in own_names)
        is_only_change = is_renamed & has_one_change
        found |= has_other_date & (is_only_change | is_renamed & (pairs.levels[place] == DIFFERENT))
        is_relative = is_only_change & (pairs.levels[place] >= SIMILAR)
        at = np.flatnonzero(retyped[place] & (is_alone[place] | is_relative))
        codes = np.array([field.codes_at(pairs.left[at]), field.codes_at(pairs.right[at])])
        longer = field.lengths.take(codes).max(axis=0)
        # Only in the main name does a word count when the values are long.
        if field is not main_name:
            kept = np.flatnonzero(longer < LONG_NAME)
            at, codes, longer = at[kept], codes[:, kept], longer[kept]
        distinct, places = distinct_pairs(*codes)
        counts = unexplained_words(field.words, *distinct)
        fewer, more = np.minimum(*counts)[places], np.maximum(*counts)[places]
        is_short = (longer < SHORT_NAME) | (longer < LONG_NAME) & (more > 0)
        is_added = (fewer == 0) & (more > 0) & (field is main_name)
        is_replaced = (fewer == 1) & (more <= 2) & (field is main_name)
        is_unlike = (fewer > 0) & (pairs.levels[place, at] >= VARIANT)
        is_doubtful = np.where(is_alone[place, at], is_short | is_added, is_short & is_unlike)
        # A model number outweighs a rewording, but one word may be all that marks a version.
        is_version = (more == 1) & (is_short | is_replaced)
        found[at] |= (is_doubtful | is_replaced) & (is_version | ~shares_model[at])
    return found


def _lacks_support(fields: Sequence[UnpackedField], pairs: RecordPairs, size: int) -> Mask:
    """Mark, by field, the pairs that the other fields do not vouch for. Categories and amounts
    cannot do so by themselves, since the versions of a product share them."""
    agrees = pairs.levels <= SIMILAR
    surprisal = np.where(agrees, -np.log(pairs.shares), 0)
    witnesses = agrees & np.array([[field.is_name or field.role == "date"] for field in fields])
    is_common = surprisal.sum(axis=0) - surprisal < np.log(max(size, MIN_NAMES)) + VOUCHING
    return np.asarray(is_common | (witnesses.sum(axis=0) == witnesses))
