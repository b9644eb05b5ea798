"""The stronger evidence that a few alike pairs need in an otherwise sound table.

Any large list has some near namesakes, and so few pairs cannot teach how its records differ from
their copies. Only pairs that are plainly one record show that a table was retyped. Until there are
many of those, the other pairs are no more than possible.
"""

from collections.abc import Sequence

import numpy as np

from workbench import progress
from workbench.compute.grouping import sorted_set
from workbench.engine.scorer import LIKELY
from workbench.linkage.comparison_vectors import CLOSE, SAME, SIMILAR, UNKNOWN, VARIANT
from workbench.linkage.fellegi_sunter import RecordPairs
from workbench.linkage.match_fields import MatchField
from workbench.linkage.token_weights import SHORT_WORD
from workbench.table.arrays import Floats, Ints, Mask

# The most log odds of a pair that is not plainly one record, in a table with no retyped rows.
UNPROVEN = 0.5
# Such a pair can be likely once this share of the rows is plainly retyped.
RETYPED_SHARE = 0.08
# That share is taken of this many rows more, so that a few pairs never make it.
PRIOR_ROWS = 100
# Values that more rows than this hold together describe a class, and vouch for no name.
MAX_HOLDERS = 5


def capped_if_isolated(fields: Sequence[MatchField], pairs: RecordPairs, odds: Floats) -> Floats:
    """Limit the log odds of pairs that are not plainly one record, by how retyped the table is."""
    likely = np.log(LIKELY / (1 - LIKELY))
    strong = np.flatnonzero(odds >= likely)
    plain = np.zeros(len(pairs), bool)
    plain[strong] = _plainly_one_record(fields, pairs[strong])
    retyped = plain & ((pairs.levels != SAME) & (pairs.levels != UNKNOWN)).any(axis=0)
    rows = len(sorted_set(pairs.left[retyped], pairs.right[retyped]))
    share = rows / (len(fields[0].distinct_of_rows) + PRIOR_ROWS)
    most = UNPROVEN + (likely - UNPROVEN) * share / RETYPED_SHARE
    return np.where(plain, odds, np.minimum(odds, most))


def _plainly_one_record(fields: Sequence[MatchField], pairs: RecordPairs) -> Mask:
    """Whether each pair names one thing, and differs beyond spelling only with a shared contact."""
    levels, roles = pairs.levels, np.array([field.role for field in fields])
    spelling = [[SIMILAR if f.kind == "words" else CLOSE if f.is_name else SAME] for f in fields]
    differing = (levels > spelling) & (levels != UNKNOWN)
    differences = differing[~np.isin(roles, ("source", "surrogate"))].sum(axis=0)
    # Neighbouring codes are issued to different things, so only the very same one vouches.
    same = levels == SAME
    has_contact = same[np.isin(roles, ("contact", "surrogate"))].any(axis=0)
    plain = has_contact | (differences <= same[roles == "address"].any(axis=0))
    for index in np.flatnonzero(roles == "name")[:1]:
        plain &= (levels[index] < VARIANT) | (levels[index] == UNKNOWN)
        respelt = np.flatnonzero(plain & (levels[index] > SAME) & (levels[index] < VARIANT))
        if len(respelt):
            plain[respelt] = _is_same_name(fields, int(index), pairs[respelt])
    return np.asarray(plain)


def _is_same_name(fields: Sequence[MatchField], index: int, pairs: RecordPairs) -> Mask:
    """Whether two similar names are one, because the rest of the row fits hardly any other."""
    name, size = fields[index], len(fields[index].distinct_of_rows)
    ours, theirs = name.words.overlap(*map(name.codes_at, (pairs.left, pairs.right))).unshared
    # One letter is much of a short word: Tim is not Tom.
    replaced = (ours == theirs) & (ours > 0) & (ours <= SHORT_WORD)
    shares = np.delete(np.where(pairs.levels <= CLOSE, pairs.shares, 1), index, axis=0)
    # Fields that go together are held by more rows than their shares suggest.
    equal = _holders([f for f in fields if f is not name and f.role != "surrogate"], size)
    holders = np.max([shares.prod(axis=0) * size, equal[pairs.left], equal[pairs.right]], axis=0)
    return np.asarray(~replaced & (holders <= MAX_HOLDERS))


def _holders(fields: Sequence[MatchField], size: int) -> Ints:
    """Count for each row the rows that equal it in all of these fields."""
    factors = np.random.default_rng(0).integers(2**62, size=len(fields)) * 2 + 1
    hashes = np.zeros(size, np.int64)
    for field, factor in zip(progress.track(fields), factors, strict=True):
        hashes += field.ranks[field.distinct_of_rows].astype(np.int64) * factor
    _, groups, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    return sizes[groups]
