"""The fields that tell apart records of one name, as the year does in a firm's yearly figures."""

from collections.abc import Sequence

import numpy as np

from workbench.compute.grouping import renumbered, sorted_set
from workbench.linkage.match_fields import UnpackedField
from workbench.table.arrays import Ints

# Names recur if more than this share of each table's records repeat one.
_RECURRING = 0.05
# A qualifier leaves no more than this share of the repeats.
_LEFT = 0.7
# An amount with more values than this is a measurement, which two tables may round differently.
_FEW_AMOUNTS = 100
_SAMPLE = 20_000


def qualifiers(fields: Sequence[UnpackedField], split: int) -> list[UnpackedField]:
    """Choose as few and as coarse fields as part the records whose names recur in both tables."""
    names = sorted((field for field in fields if field.is_name), key=len, reverse=True)
    others = [f for f in fields if not f.is_name and (f.kind != "amount" or len(f) <= _FEW_AMOUNTS)]
    if not names or not others:
        return []
    # A large table is sampled by name, which keeps the records of a name together.
    codes = names[0].codes
    rows = np.flatnonzero((codes >= 0) & (codes % (len(codes) // _SAMPLE + 1) == 0))
    groups, chosen = codes[rows].astype(np.int64), []

    def parted(field: UnpackedField) -> Ints:
        return renumbered(groups * (len(field) + 1) + field.codes_at(rows) + 1)

    def repeats(groups: Ints) -> float:
        """Return the share of records that repeat a group, in the table that has fewer of them."""
        sides = np.split(groups, [np.searchsorted(rows, split)])
        return min((len(side) - len(sorted_set(side))) / max(1, len(side)) for side in sides)

    for field in names[1:]:
        groups = parted(field)
    for field in sorted(others, key=len):
        if (before := repeats(groups)) <= _RECURRING:
            break
        if repeats(finer := parted(field)) <= _LEFT * before and _is_spelled_alike(field, split):
            groups = finer
            chosen.append(field)
    return chosen


def _is_spelled_alike(field: UnpackedField, split: int) -> bool:
    """Whether most values of one table are in the other, unlike `M` and `male`."""
    ours, theirs = (
        np.bincount(side + 1, minlength=len(field) + 1)[1:]
        for side in np.split(field.codes, [split])
    )
    return bool(2 * ours @ (theirs > 0) > ours.sum() or 2 * theirs @ (ours > 0) > theirs.sum())
