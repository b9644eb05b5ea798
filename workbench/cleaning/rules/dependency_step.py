"""The step that fills and corrects a column by a functional dependency."""

from collections.abc import Iterable
from typing import Self

import numpy as np
import pyarrow.compute as pc
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from workbench.compute.grouping import commonest, renumbered, rows_with_full_key
from workbench.declarations import ColumnName, ColumnNames
from workbench.engine.step import ColumnUse, Step
from workbench.errors import WorkbenchError
from workbench.table.applicability import imputable_cells
from workbench.table.arrays import Array, Ints, same, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.keys import as_keys, by_value, value_keys
from workbench.table.table import Table
from workbench.wording import listed

MAX_KEYS = 200_000


class Answers(TypedDict):
    # For each column of the key, its part of each key.
    keys: list[list[str]]
    values: list[str]
    # The number of rows that gave each value.
    votes: list[int]


class FollowDependency(Step[Answers]):
    """Give a cell the value that most rows with the same key have, such as the city of its
    postcode. A tie changes nothing, and it takes two rows to overrule a value."""

    id = "follow_dependency"
    title = "Fill and correct by a dependency"
    icon = "arrow-decision-outline"
    menu = ("Clean", "Values")
    search_terms = ("functional dependency", "majority vote", "one gives another")

    columns: ColumnNames = Field(title="The same", description="Such as the postcode.")
    determines: ColumnName = Field(title="Means the same", description="Such as the city.")
    fill: bool = Field(True, title="Fill gaps", description="Where the key has a known value.")
    correct: bool = Field(True, title="Correct the minority", description="Replace other values.")

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if self.determines in self.columns:
            raise ValueError("A column cannot determine itself.")
        if not (self.fill or self.correct):
            raise ValueError("Choose to fill, to correct or both.")
        return self

    def column_use(self) -> ColumnUse:
        return ColumnUse((self.determines,), self.columns)

    def data_held(self, is_fitted: bool) -> str:
        return f"the {self.determines} of each {listed(self.columns)}" * is_fitted

    def fit(self, table: Table) -> Answers:
        key, target = [table[name] for name in self.columns], by_value(table[self.determines])
        rows = rows_with_full_key([*key, target])
        groups = _combined(Cells.of(_keys(column)).codes[column.codes[rows]] for column in key)
        answers = _combined([groups, target.codes[rows]])
        votes = np.bincount(answers)[answers]
        leaders = commonest(groups, votes)
        leaders = leaders[2 * votes[leaders] > np.bincount(groups)]
        if len(leaders) > MAX_KEYS:
            raise WorkbenchError(
                f"There are {len(leaders):,} different values of {listed(self.columns)}, "
                f"and this step can remember {MAX_KEYS:,}."
            )
        return {
            "keys": [_keys(c).take(c.codes[rows[leaders]]).to_pylist() for c in key],
            "values": target.text_at(rows[leaders]).to_pylist(),
            "votes": votes[leaders].tolist(),
        }

    def apply(self, table: Table, learned: Answers) -> Table:
        target, places = table[self.determines], self._places(table, learned)
        values, rows = texts(learned["values"]), np.flatnonzero(places >= 0)
        known = target.with_cells(Cells.of(values))
        spelt = _keys(target).take(target.codes[rows]), _keys(known).take(known.codes[places[rows]])
        is_gap = target.missing[rows]
        overruled = ~is_gap & ~same(*spelt) & (np.array(learned["votes"], int)[places[rows]] > 1)
        fillable = imputable_cells(table, target)[rows]
        rows = rows[(fillable & self.fill) | (overruled & self.correct)]
        cells = target.cells.replaced(rows, values.take(places[rows]))
        return table.replacing(target.with_cells(cells))

    def describe(self) -> str:
        verbs = " and ".join(["filled"] * self.fill + ["corrected"] * self.correct)
        return f"{verbs.capitalize()} {self.determines} by {listed(self.columns)}"

    def _places(self, table: Table, learned: Answers) -> Ints:
        """Return the index of each row's key among those that were learned, or -1."""
        count = len(learned["values"])
        lengths = [*map(len, learned["keys"]), len(learned["votes"])]
        if lengths != [count] * (len(self.columns) + 1):
            raise self.damaged("its keys and values do not agree")
        parts = []
        for name, listed_keys in zip(self.columns, learned["keys"], strict=True):
            column, known = table[name], Cells.of(texts(listed_keys))
            here = pc.index_in(_keys(column), known.values).fill_null(-1).to_numpy()
            parts.append(np.concatenate([known.codes, here[column.codes]]) + 1)
        codes = _combined(parts)
        places = np.full(len(codes), -1)
        places[codes[:count]] = np.arange(count)
        return np.asarray(places[codes[count:]])


def _keys(column: Column) -> Array:
    return pc.if_else(column.distinct_missing, "", as_keys(column, value_keys(column)))


def _combined(parts: Iterable[Ints]) -> Ints:
    keys: Ints | int = 0
    for codes in parts:
        keys = renumbered(keys * (int(codes.max(initial=0)) + 1) + codes.astype(np.int64))
    return np.asarray(keys)
