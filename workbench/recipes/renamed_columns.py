"""Guessing which of a later table's new columns are earlier ones under another name."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import pyarrow.compute as pc

from workbench import progress
from workbench.table.column import Column
from workbench.table.table import Table

_VALUES_COMPARED = 2_000
# Beyond this many pairs of columns, it is hardly the same table.
_MAX_PAIRS = 10_000
# A like name will do, or the same values, or the same place and type.
_ENOUGH = 0.6


def overlap(earlier: Column, later: Column) -> float:
    """Return the share of a column's distinct values that a later column has too."""
    values = earlier.distinct.filter(~earlier.distinct_missing)[:_VALUES_COMPARED]
    kept = pc.sum(pc.is_in(later.distinct, values)).as_py() or 0
    return kept / max(len(values), 1)


def likely_renames(
    earlier: Table, later: Table, missing: Sequence[str], spare: Sequence[str]
) -> dict[str, str]:
    """Pair missing columns with spare ones, the likeliest pairs first."""
    if len(missing) * len(spare) > _MAX_PAIRS:
        return {}
    old_places, new_places = _places(earlier, missing), _places(later, spare)
    # Places say nothing in a table of another shape, unless most columns are still there.
    has_shape = len(earlier.columns) == len(later.columns) or 2 * len(missing) < len(
        earlier.columns
    )

    def likeness(old: str, new: str) -> float:
        name = SequenceMatcher(None, old.casefold(), new.casefold()).ratio()
        is_alike = earlier[old].meaning.type == later[new].meaning.type
        is_in_place = has_shape and old_places[old] == new_places[new]
        by_values = overlap(earlier[old], later[new])
        return name * (name >= 0.5) + by_values + 0.5 * is_in_place + (0.1 if is_alike else -0.3)

    scores = {(old, new): likeness(old, new) for old in progress.track(missing) for new in spare}
    pairs: dict[str, str] = {}
    for old, new in sorted(scores, key=scores.__getitem__, reverse=True):
        if scores[old, new] >= _ENOUGH and old not in pairs and new not in pairs.values():
            pairs[old] = new
    return pairs


def _places(table: Table, unshared: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Place each unshared column by the shared columns before it, and by the others since those."""
    places, shared, since = {}, 0, 0
    for name in table.names:
        if name in unshared:
            places[name], since = (shared, since), since + 1
        else:
            shared, since = shared + 1, 0
    return places
