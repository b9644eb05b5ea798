"""Merged cells, and filling the rows that a merged label covers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from workbench.io.header_detection import NUMBER_PATTERN, YEAR
from workbench.io.options import MergedFilling
from workbench.table.arrays import Array, Chunks, Ints, as_text, chunked, matches
from workbench.wording import counted, listed, quoted

# A row for each merged block: its top, left, bottom and right, as slice bounds.
Merges: TypeAlias = Ints


def merges_of(blocks: Iterable[Sequence[int]]) -> Merges:
    return np.array(list(blocks), np.int64).reshape(-1, 4)


NO_MERGES = merges_of([])


def merges_from(merges: Merges, top: int, left: int) -> Merges:
    """Count from another corner, and drop the blocks that start above it or to its left."""
    moved = merges - np.array([top, left, top, left])
    return np.asarray(moved[(moved >= 0).all(axis=1)])


@dataclass(frozen=True)
class Filling:
    """For each column with merged cells, the row from which each row takes its value."""

    origins: dict[str, Ints] = field(default_factory=dict)
    account: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    def filled(self, name: str, cells: Array | Chunks) -> Array | Chunks:
        return cells.take(self.origins[name]) if name in self.origins else cells


def plan_filling(
    columns: dict[str, Chunks],
    rows: Ints,
    places: Sequence[int],
    merges: Merges,
    which: MergedFilling | None,
) -> Filling:
    """Decide which merged cells fill their rows. `rows` and `places` say where the rows and the
    columns stand among the merges. An amount is no label: repeating it would inflate its sum."""
    if which == "none" or not len(merges):
        return Filling()
    origins, amounts = {}, []
    for (name, cells), place in zip(columns.items(), places, strict=True):
        tops, _, bottoms, _ = merges[merges[:, 1] == place].T
        starts, ends = rows.searchsorted(tops), rows.searchsorted(bottoms)
        is_tall = (ends - starts > 1) & np.isin(tops, rows)
        starts, ends = starts[is_tall], ends[is_tall]
        if not len(starts):
            continue
        if which != "all" and place != places[0] and _are_amounts(cells.take(starts)):
            amounts.append(quoted(name))
            continue
        depth = np.zeros(len(rows) + 1, np.int64)
        np.add.at(depth, starts + 1, 1)
        np.add.at(depth, ends, -1)
        # LibreOffice can keep values under a merged cell, and they are not overwritten.
        is_covered = (depth.cumsum()[:-1] > 0) & matches(_text(cells), r"^\s*$")
        own = np.arange(len(rows))
        first = np.maximum.accumulate(np.where(np.isin(own, starts), own, 0))
        origins[name] = np.where(is_covered, first, own)
    count = sum(int((origin != np.arange(len(rows))).sum()) for origin in origins.values())
    doubt = (
        f"The merged numbers in {listed(amounts)} stand in their first row only, so that sums "
        "count them once. If they are labels, fill all merged cells."
    )
    account = f"{counted(count, 'cell')} filled from merged ones"
    return Filling(origins, (account,) * bool(count), (doubt,) * bool(amounts))


def _are_amounts(cells: Chunks) -> bool:
    text = _text(cells)
    is_code = matches(text, rf"^({YEAR}|0\d+)$")
    return bool(matches(text, NUMBER_PATTERN).mean() >= 0.5 and not is_code.all())


def _text(cells: Array | Chunks) -> Array:
    return as_text(pa.concat_arrays(chunked(cells).chunks))
