"""Fitting a step per group, without target leakage through the grouping column."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from typing_extensions import TypedDict

from workbench.compute.categories import distinct_places, row_places
from workbench.engine.step import KnownValues, L, RowLimited
from workbench.errors import WorkbenchError
from workbench.table.arrays import Ints
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import SPLIT_ID, is_test, leaky_ids
from workbench.wording import quoted

G = TypeVar("G")


class ByGroup(TypedDict, Generic[G], total=False):
    """The keys that a step's state has when it is fitted per group. A state repeats them, since
    pydantic would not validate `G` through a subclass."""

    groups: dict[str, G]
    # A digest of the training rows, if the groups may come from the target.
    only_for_rows: str


class GroupFitted(RowLimited[L]):
    """A step that can be fitted per group of the column that is marked `Purpose("groups")`."""

    def fits(self, learned: L) -> Iterable[Any]:
        """Return the parts of what it learned that may each be a `ByGroup`."""
        return learned.values()

    def learned_columns(self, learned: L) -> Iterable[str]:
        by = self.setting("groups")
        return [by] if by and self._lasting_groups(learned) else []

    def known_values(self, table: Table, learned: L) -> Iterator[KnownValues]:
        if (groups := self._lasting_groups(learned)) and (by := self.setting("groups")) in table:
            known = distinct_places(table[by], [name for some in groups for name in some]) >= 0
            yield KnownValues.of(table[by], known, "Their rows got what was learned from all rows.")

    def is_tied_to_table(self, learned: L) -> bool:
        return any("only_for_rows" in fit for fit in self.fits(learned))

    def _lasting_groups(self, learned: L) -> list[Mapping[str, object]]:
        fits = self.fits(learned)
        return [fit["groups"] for fit in fits if "groups" in fit and "only_for_rows" not in fit]


def may_be_target(table: Table, column: Column) -> bool:
    """Whether the column is, or derives from, the target. After a split with none, any may be."""
    answers = leaky_ids(table)
    return column.id in answers if answers else SPLIT_ID in table.by_id


def refuse_target(columns: Sequence[Column | None], use: str) -> None:
    for column in columns:
        if column is not None and column.meaning.role == "target":
            raise WorkbenchError(
                f"{quoted(column.name)} is the target, so it cannot {use}: "
                "that would give each row's answer away."
            )


def by_group(table: Table, by: str, groups: dict[str, G]) -> ByGroup[G]:
    """Package what was learned for each group of the training rows, as `groups_of` needs it."""
    if not may_be_target(table, table[by]):
        return {"groups": groups}
    return {"groups": groups, "only_for_rows": _digest(table, row_places(table[by], list(groups)))}


def groups_of(table: Table, by: str | None, learned: ByGroup[G]) -> Ints:
    """Return each row's index among the learned groups, or -1 where the overall value holds. Groups
    by the target hold only for the very rows that they were learned from."""
    overall = np.full(len(table), -1)
    if by is None or ("only_for_rows" in learned and by not in table):
        return overall
    places = row_places(table[by], list(learned["groups"]))
    if "only_for_rows" not in learned:
        return places
    if _digest(table, places) != learned["only_for_rows"]:
        return overall
    return np.where(is_test(table), -1, places)


def _digest(table: Table, places: Ints) -> str:
    training = np.stack([table.rows.ids, places])[:, ~is_test(table)]
    return hashlib.sha256(training.astype("<i8").tobytes()).hexdigest()[:16]
