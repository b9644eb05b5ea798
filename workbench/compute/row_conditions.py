"""Conditions on rows that can be put together in a form, without writing a formula."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
import pyarrow.compute as pc
from pydantic import BeforeValidator, Field, model_validator

from workbench.declarations import (
    ChoiceLabels,
    Declared,
    Input,
    OnlyWhen,
    OnlyWithSeveral,
    one_or_many,
)
from workbench.errors import WorkbenchError
from workbench.table.arrays import Floats, Ints, Mask, same, texts, to_floats, to_mask
from workbench.table.column import Column
from workbench.table.dates import parse_dates
from workbench.table.formulas.evaluation import evaluate
from workbench.table.formulas.formula import Formula
from workbench.table.keys import comparable_moments, index_among
from workbench.table.numbers import parse_numbers
from workbench.table.search import Place, contains, fits_whole
from workbench.table.table import Table
from workbench.table.text import composed, tidied
from workbench.wording import quoted

Test = Literal[
    "is", "is_not", "contains", "lacks", "starts_with", "ends_with", "matches",
    "less", "at_most", "at_least", "more", "missing", "filled", "formula",
]  # fmt: skip
_WITH_VALUE = {
    "is": "is",
    "is_not": "is not",
    "contains": "contains",
    "lacks": "does not contain",
    "starts_with": "starts with",
    "ends_with": "ends with",
    "matches": "fits the pattern",
    "less": "is less than",
    "at_most": "is at most",
    "at_least": "is at least",
    "more": "is more than",
}
_ON_A_COLUMN = {**_WITH_VALUE, "missing": "is a gap", "filled": "is not a gap"}
_ORDER = {"less": operator.lt, "at_most": operator.le, "at_least": operator.ge, "more": operator.gt}
_PLACES: dict[str, Place] = {"starts_with": "start", "ends_with": "end"}


@dataclass(frozen=True)
class TruthValues:
    """Three-valued logic per row. Neither is set where a gap or bad value leaves it unknown."""

    yes: Mask
    no: Mask

    @property
    def unknown(self) -> Mask:
        return ~(self.yes | self.no)


class RowCondition(Declared):
    """A test of one column, or a formula. Plain text is taken as a formula."""

    column: Annotated[str | None, Input("column"), OnlyWhen("test", tuple(_ON_A_COLUMN))] = Field(
        None, title="Column", description="The column to test."
    )
    test: Annotated[Test, ChoiceLabels({**_ON_A_COLUMN, "formula": "a formula is true"})] = Field(
        "is", title="Test", description="Searches within a value ignore letter case."
    )
    value: Annotated[str | None, Input("value"), OnlyWhen("test", tuple(_WITH_VALUE))] = Field(
        None, title="Value", description="What to compare with."
    )
    formula: Annotated[str | None, Input("formula"), OnlyWhen("test", ("formula",))] = Field(
        None, title="Formula", description='Such as: age >= 65 and ward = "A"'
    )

    @model_validator(mode="before")
    @classmethod
    def _from_a_formula(cls, given: Any) -> Any:
        given = {"formula": given} if isinstance(given, str) else given
        is_formula = isinstance(given, dict) and given.get("formula")
        return {"test": "formula", **given} if is_formula else given

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.test == "formula":
            if not self.formula:
                raise ValueError("write the formula")
        elif not self.column:
            raise ValueError("choose the column to test")
        elif self.test in _WITH_VALUE and not self.value:
            raise ValueError(f"give the value to compare {self.column} with")
        return self

    def reads(self) -> tuple[str, ...]:
        if self.test == "formula":
            return tuple(Formula(self.formula or "").columns)
        return (self.column or "",)

    def describe(self) -> str:
        if self.test == "formula":
            return self.formula or ""
        value = f" {quoted(self.value or '')}" if self.test in _WITH_VALUE else ""
        return f"{self.column} {_ON_A_COLUMN[self.test]}{value}"

    def answers(self, table: Table) -> TruthValues:
        if self.test == "formula":
            result = evaluate(Formula(self.formula or ""), table, "condition")
            return TruthValues(to_mask(result), to_mask(pc.invert(result)))
        column = table[self.column or ""]
        if self.test in _ORDER:
            values, limit = self._on_one_scale(column)
            yes = _ORDER[self.test](values, limit)
            return TruthValues(yes[column.codes], (~yes & ~np.isnan(values))[column.codes])
        yes = self._fits(column)[column.codes]
        return TruthValues(yes, ~yes)

    def _fits(self, column: Column) -> Mask:
        text, value = column.distinct_tidy, self.value or ""
        match self.test:
            case "missing" | "filled":
                return np.equal(column.distinct_missing, self.test == "missing")
            case "is" | "is_not":
                return np.equal(self._equals(column), self.test == "is")
            case "matches":
                return to_mask(fits_whole(text, value))
        found = contains(text, value, _PLACES.get(self.test, "anywhere"), match_case=False)
        return np.equal(to_mask(found), self.test != "lacks")

    def _equals(self, column: Column) -> Mask:
        """Compare by value: 5 is 5.0, and a date is the same however it is written."""
        alike = same(
            composed(column.distinct_tidy), composed(tidied(texts([self.value])))[0].as_py()
        )
        if column.meaning.type == "text":
            return alike
        try:
            values, wanted = self._on_one_scale(column)
        except WorkbenchError:
            return alike
        is_exact = column.meaning.type == "date" or abs(wanted) < 1e15
        return alike | (values == wanted) if is_exact else alike

    def _on_one_scale(self, column: Column) -> tuple[Floats, float]:
        """Return the distinct values, and the value to compare them with, on one scale."""
        meaning, value = column.meaning, texts([self.value])
        if (level := index_among(value, meaning.levels)[0].as_py()) is not None:
            return to_floats(index_among(column.distinct, meaning.levels)), level
        if meaning.type == "date":
            wanted = parse_dates(value, meaning.date_order, meaning.years)
            if np.isnat(wanted.days[0]):
                raise WorkbenchError(
                    f"{quoted(self.value or '')} is not a clear date. Write it as 2031-07-04."
                )
            column.require_century()
            moments, limit = comparable_moments(column, wanted)
            return np.asarray((moments - limit) / np.timedelta64(1, "s")), 0.0
        if meaning.decimal is None:
            raise WorkbenchError(f"Standardise the numbers in {quoted(column.name)} first.")
        for decimal in (meaning.decimal, "."):
            if (parts := parse_numbers(value, decimal)).in_unit(meaning.unit)[0]:
                return column.distinct_numbers, float(parts.values[0])
        raise WorkbenchError(
            f"{quoted(self.value or '')} is not a number that {column.name} can be compared with."
        )


Conditions = Annotated[
    tuple[RowCondition, ...], BeforeValidator(one_or_many), ChoiceLabels({"add": "Add a condition"})
]
Match = Annotated[
    Literal["all", "any"],
    ChoiceLabels({"all": "All conditions", "any": "Any one condition"}),
    OnlyWithSeveral("where"),
    Field(title="A row must meet", description="How the conditions work together."),
]


def answers_to(conditions: Sequence[RowCondition], match: str, table: Table) -> TruthValues:
    yes, no = np.full(len(table), match == "all"), np.full(len(table), match != "all")
    for condition in conditions:
        one = condition.answers(table)
        yes, no = (yes & one.yes, no | one.no) if match == "all" else (yes | one.yes, no & one.no)
    return TruthValues(yes, no)


def rows_meeting(
    conditions: Sequence[RowCondition], match: str, table: Table, among: Ints | None
) -> Ints:
    """Return the positions of the rows that meet the conditions. With none, all rows do."""
    met = np.flatnonzero(answers_to(conditions, match if conditions else "all", table).yes)
    return met if among is None else met[np.isin(met, among)]


def columns_tested(conditions: Sequence[RowCondition]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for condition in conditions for name in condition.reads()))


def in_words(conditions: Sequence[RowCondition], match: str) -> str:
    return (" and " if match == "all" else " or ").join(c.describe() for c in conditions)
