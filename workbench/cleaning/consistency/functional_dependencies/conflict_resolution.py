"""Conflict resolution between the repairs that different functional dependencies propose."""

from dataclasses import replace

import numpy as np

from workbench.cleaning.consistency.functional_dependencies.screening import Determinant
from workbench.cleaning.consistency.functional_dependencies.votes import Votes
from workbench.compute.grouping import ColumnGrouping
from workbench.table.arrays import Ints


def discount_wrong_keys(votes: list[Votes]) -> list[Votes]:
    """Drop or demote repairs where the key is the likelier error: a wrong zip accuses the city."""
    against: dict[ColumnGrouping, list[Ints]] = {}
    by_key: dict[tuple[ColumnGrouping, ...], list[Ints]] = {}
    for v in votes:
        if not v.fills:
            against.setdefault(v.target, []).append(v.positions)
            by_key.setdefault(v.key.parts, []).append(v.conflicting)

    judged = []
    for v in votes:
        rows = v.positions
        blame = _count(against.get(v.target, []), rows)
        key_blame = np.max([_count(against.get(part, []), rows) for part in v.key.parts], axis=0)
        # If several valid values of a row all differ from its group, it belongs under another key.
        conflicts = _count(by_key.get(v.key.parts, []), rows)
        misfiled = conflicts >= max(2, len(by_key.get(v.key.parts, [])) / 3)
        if v.fills:
            judged.append(v.taken((key_blame == 0) & ~misfiled))
            continue
        # Of two columns that accuse each other, the one that conflicts with more others is wrong.
        lead = _count(by_key.get((v.target,), []), rows) - conflicts
        trusted = v.key.outranks(v.target)
        undecided = (key_blame == blame) & (lead < (0 if trusted else 1))
        doubted = v.is_plausible & (undecided | (misfiled & (blame < conflicts)))
        doubted |= v.needs_second_key & (blame < 2)
        outranked = any(Determinant((v.target,)).outranks(part) for part in v.key.parts)
        cleared = (key_blame > blame) | (undecided & (lead <= 0) & outranked)
        judged.append(replace(v, likely=v.likely & ~doubted).taken(~cleared))
    return judged


def _count(lists: list[Ints], rows: Ints) -> Ints:
    """Count, for each row, the lists that hold it."""
    ordered = np.sort(np.concatenate([rows[:0], *lists]))
    return np.searchsorted(ordered, rows, "right") - np.searchsorted(ordered, rows)


def one_repair_per_cell(votes: list[Votes]) -> list[Votes]:
    """Keep one repair per cell, from the best-supported key. If keys disagree, it is demoted."""
    by_target: dict[tuple[ColumnGrouping, bool], list[Votes]] = {}
    for v in sorted(votes, key=lambda v: (-v.likely.sum(), -v.agreeing.sum())):
        by_target.setdefault((v.target, v.fills), []).append(v)
    result = []
    for alike in by_target.values():
        rows, winners, likely = (
            np.concatenate([getattr(v, name) for v in alike])
            for name in ("positions", "winners", "likely")
        )
        order = np.argsort(~likely, kind="stable")
        _, firsts, cell = np.unique(rows[order], return_index=True, return_inverse=True)
        differs = likely[order] & (winners[order] != winners[order][firsts][cell])
        chosen, disputed = np.zeros((2, len(rows)), bool)
        chosen[order[firsts]] = True
        disputed[order] = (np.bincount(cell, differs) > 0)[cell]
        ends = np.cumsum([len(v) for v in alike])[:-1]
        for v, mine, doubt in zip(
            alike, np.split(chosen, ends), np.split(disputed, ends), strict=True
        ):
            kept = mine & ~doubt if v.fills else mine
            result.append(replace(v, likely=v.likely & ~doubt).taken(kept))
    return [v for v in result if len(v)]
