"""The repairs that votes among the rows with one key propose, and conflicts between them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from workbench.cleaning.consistency.functional_dependencies.screening import Determinant
from workbench.compute.grouping import ColumnGrouping
from workbench.table.arrays import Ints, Mask


@dataclass(frozen=True, eq=False)
class Votes:
    """Proposed repairs to cells of `target`. The arrays have one item per cell."""

    key: Determinant
    target: ColumnGrouping
    positions: Ints
    winners: Ints  # the label that each cell should have
    agreeing: Ints  # how many rows voted for that label
    likely: Mask  # False where the repair is only possible
    needs_second_key: Mask
    is_plausible: Mask  # the cell's present value is right under some other key
    # All rows whose valid value differs from their group's, including those that were excused.
    conflicting: Ints
    fills: bool = False  # the cells are gaps
    holds: bool = True  # the dependency holds throughout, not only for these keys
    source: ColumnGrouping | None = None  # each row's source, if the sources were weighed

    def __len__(self) -> int:
        return len(self.positions)

    def taken(self, kept: Mask) -> Votes:
        per_cell = "positions", "winners", "agreeing", "likely", "needs_second_key", "is_plausible"
        return replace(self, **{name: getattr(self, name)[kept] for name in per_cell})

    @classmethod
    def uncontested(
        cls,
        key: Determinant,
        target: ColumnGrouping,
        positions: Ints,
        winners: Ints,
        agreeing: Ints,
    ) -> Votes:
        """Make votes that are all likely, with no evidence against any of them."""
        no = np.zeros(len(positions), bool)
        return cls(key, target, positions, winners, agreeing, ~no, no, no, positions[:0])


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
