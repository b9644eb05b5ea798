"""Categorical encoding: one-hot, ordinal and binary."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
import pyarrow as pa
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.categories import categories_of, distinct_places
from workbench.compute.grouping import ColumnGrouping
from workbench.declarations import ChoiceLabels, Input, OnlyWhen
from workbench.engine.computed_columns import flag_column, with_in_place_of
from workbench.engine.step import ColumnsStep, KnownValues, learned_for
from workbench.errors import WorkbenchError
from workbench.table.arrays import Mask
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.table import Table
from workbench.table.train_test import SPLIT_ID, training
from workbench.wording import listed, quoted

MAX_NEW_COLUMNS = 2_000
MAX_RANKS = 1_000
# A measurement with more distinct values than this is not treated as categorical.
MAX_NUMBERS = 50

_METHODS = {"one_hot": "One-hot", "ordinal": "Ordinal", "binary": "Binary"}
_AFFIRMATIVE = ("yes", "y", "true", "t", "1", "positive", "present")
_A_VALUE = Input("value", of="columns")
_FOR_ONE_HOT = OnlyWhen("method", ("one_hot",))


class Codebook(TypedDict, total=False):
    """How one column is encoded. Binary encoding has only `positive`, ordinal only `levels`."""

    positive: str
    levels: list[str]
    # Whether one-hot encoding adds a column for the rarer values, and one for the gaps.
    other: bool
    missing: bool


class Encode(ColumnsStep[dict[str, Codebook]]):
    """Turn categories into numbers that a model can use."""

    id = "encode"
    title = "Encode categories"
    icon = "numeric"
    menu = ("Prepare", "Categories")
    search_terms = ("one-hot", "dummies")
    records_values = True

    method: Annotated[Literal["one_hot", "ordinal", "binary"], ChoiceLabels(_METHODS)] = Field(
        "one_hot",
        title="Method",
        description="A column for each value; one column of ranks from 0; or one of 1 and 0.",
    )
    min_count: Annotated[int, _FOR_ONE_HOT] = Field(
        1, title="Fewest rows", description="Rarer values share one column, “other”.", ge=1
    )
    max_levels: Annotated[int, _FOR_ONE_HOT] = Field(
        50, title="Most values", description="Only the commonest get a column of their own.", ge=1
    )
    drop_first: Annotated[bool, _FOR_ONE_HOT] = Field(
        False,
        title="Leave out the first value",
        description="The other columns imply it, which troubles some linear models.",
    )
    order: Annotated[tuple[str, ...], _A_VALUE, OnlyWhen("method", ("ordinal",))] = Field(
        (),
        title="Order",
        description="Lowest first. Only numbers, and a column with a declared order, need none.",
    )
    positive: Annotated[str | None, _A_VALUE, OnlyWhen("method", ("binary",))] = Field(
        None,
        title="Counts as 1",
        description="The rest become 0. If left empty, a yes, or the rarer of two.",
    )

    @model_validator(mode="after")
    def _order_has_no_repeats(self) -> Self:
        if len(set(self.order)) < len(self.order):
            raise ValueError("The order names a value twice.")
        return self

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        if column.id == SPLIT_ID:
            return "it says which rows are for testing"
        if column.meaning.role == "identifier":
            return "it is an identifier"
        return "it holds dates" if column.meaning.type == "date" else None

    @property
    def learns(self) -> bool:
        return not {"ordinal": self.order, "binary": self.positive}.get(self.method)

    def fit(self, table: Table) -> dict[str, Codebook]:
        columns = progress.track(self.chosen(training(table)))
        learned = {column.name: self._fitted(column) for column in columns}
        if self.method == "one_hot":
            count = sum(len(self.new_names(name, fitted)) for name, fitted in learned.items())
            if count > MAX_NEW_COLUMNS:
                raise WorkbenchError(
                    f"That would make {count:,} columns, and the most is {MAX_NEW_COLUMNS:,}. "
                    "Let fewer values have a column of their own."
                )
        return learned

    def apply(self, table: Table, learned: dict[str, Codebook]) -> Table:
        encode = self._spread if self.method == "one_hot" else self._numbered
        columns = progress.track(self.chosen(table))
        return with_in_place_of(
            table, {c.name: encode(c, learned_for(c, learned)) for c in columns}
        )

    def known_values(self, table: Table, learned: dict[str, Codebook]) -> Iterator[KnownValues]:
        for column in table.only(self.columns).columns:
            if fitted := learned.get(column.name):
                known = distinct_places(column, fitted.get("levels") or [fitted["positive"]]) >= 0
                fate = (
                    "They count as “other”." if fitted.get("other") else "They were encoded as 0."
                )
                fate = "They became gaps." if self.method == "ordinal" else fate
                yield KnownValues.of(column, known, fate, needs_record="levels" not in fitted)

    def new_names(self, name: str, fitted: Codebook) -> list[str]:
        """Name the columns that one-hot encoding makes."""
        extra = ["other"] * fitted["other"] + ["missing"] * fitted["missing"]
        return [f"{name}_{level}" for level in fitted["levels"] + extra][self.drop_first :]

    def describe(self) -> str:
        if self.method == "one_hot":
            return f"One-hot encoded {self._subject}"
        if self.method == "ordinal":
            order = f": {listed(self.order, 6)}" if self.order else ""
            return f"Encoded {self._subject} as ranks{order}"
        positive = f", with {quoted(self.positive)} as 1" if self.positive else ""
        return f"Encoded {self._subject} as 1 and 0{positive}"

    def _fitted(self, column: Column) -> Codebook:
        name, categories = quoted(column.name), categories_of(column)
        if not len(categories):
            raise WorkbenchError(f"{name} has no values to learn from.")
        if self.method == "binary":
            return {"positive": self._positive(column, categories)}
        if column.meaning.attribute in ("interval", "ratio") and len(categories) > MAX_NUMBERS:
            raise WorkbenchError(f"{name} holds measurements, not categories. Bin it first.")
        if self.method == "ordinal":
            return {"levels": self._ranks(column, categories)}
        if column.meaning.role == "target":
            raise WorkbenchError(
                f"{name} is the target, which must stay one column. Encode it as ordinal or binary."
            )
        kept = categories.commonest(self.max_levels, self.min_count)
        if len(kept) <= self.drop_first:
            raise WorkbenchError(f"No value of {name} would get a column of its own.")
        has_gaps = bool(column.distinct_missing.any())
        return {"levels": kept.names, "other": len(kept) < len(categories), "missing": has_gaps}

    def _ranks(self, column: Column, categories: ColumnGrouping) -> list[str]:
        if len(categories) > MAX_RANKS:
            raise WorkbenchError(f"{quoted(column.name)} has too many different values to rank.")
        if not (self.order or has_own_order(column)):
            values = listed(map(quoted, categories.names), 6)
            raise WorkbenchError(
                f"Put the values of {quoted(column.name)} in order, lowest first: {values}. "
                "If they have no order, use one-hot encoding."
            )
        order = list(self.order or column.meaning.levels or categories.names)
        unranked = (distinct_places(column, order) < 0) & ~column.distinct_missing
        if unranked.any():
            left_out = listed(map(quoted, column.distinct.filter(unranked).to_pylist()))
            raise WorkbenchError(f"The order of {quoted(column.name)} leaves out {left_out}.")
        return order

    def _positive(self, column: Column, categories: ColumnGrouping) -> str:
        if self.positive:
            if (distinct_places(column, [self.positive]) < 0).all():
                raise WorkbenchError(f"{quoted(column.name)} never says {quoted(self.positive)}.")
            return self.positive
        if len(categories) > 2:
            raise WorkbenchError(
                f"{quoted(column.name)} has {len(categories):,} values. Say which counts as 1."
            )
        names = categories.names
        rarer = names[-1] if categories.counts[-1] <= categories.counts[0] else names[0]
        return next((name for name in names if name.casefold() in _AFFIRMATIVE), rarer)

    def _spread(self, column: Column, fitted: Codebook) -> list[Column]:
        """One-hot encode a column. An unseen value counts as "other" if there is such a column."""
        places, gaps = distinct_places(column, fitted["levels"]), column.distinct_missing
        marks: list[Mask] = [places == place for place in range(len(fitted["levels"]))]
        marks += [(places < 0) & ~gaps] * fitted["other"] + [gaps] * fitted["missing"]
        names = progress.track(self.new_names(column.name, fitted))
        return [
            flag_column(name, marked[column.codes]).with_meaning(role=column.meaning.role)
            for name, marked in zip(names, marks[self.drop_first :], strict=True)
        ]

    def _numbered(self, column: Column, fitted: Codebook) -> list[Column]:
        """Encode a column as ranks or as 1 and 0. A value that has no rank becomes missing."""
        old = column.meaning
        meaning = Meaning(
            type="number",
            attribute="ordinal",
            role=old.role,
            description=old.description,
            not_applicable=old.not_applicable,
            rescaled=True,
        )
        if self.method == "ordinal":
            places = distinct_places(column, fitted["levels"])
            numbers = pa.array(places, pa.int32(), mask=places < 0)
        else:
            places = distinct_places(column, [fitted["positive"]])
            numbers = pa.array(places + 1, pa.int8(), mask=column.distinct_missing)
            is_even = old.attribute == "symmetric_binary"
            meaning = meaning.changed(attribute=old.attribute if is_even else "asymmetric_binary")
        return [replace(column, cells=column.cells.mapped(numbers), meaning=meaning)]


def has_own_order(column: Column) -> bool:
    """Whether the values have a declared order or are all numbers. The alphabet does not count."""
    if column.meaning.levels or column.meaning.type != "number":
        return bool(column.meaning.levels)
    return bool((column.distinct_missing | ~np.isnan(column.distinct_numbers)).all())
