"""The steps that write a column's numbers plainly, and that round them."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pyarrow.compute as pc
from pydantic import Field
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.rounding import rounded_to
from workbench.declarations import ChoiceLabels, Purpose
from workbench.engine.step import KnownValues, RewriteStep, unless_quantity
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array
from workbench.table.column import Column
from workbench.table.meaning import DecimalMark, Meaning
from workbench.table.numbers import NumberParts, write_numbers
from workbench.table.table import Table
from workbench.table.train_test import training
from workbench.table.units import unit_of
from workbench.wording import counted, quoted

DECIMAL_MARKS = {None: "As the column has it", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"}


class Currencies(TypedDict, total=False):
    # By column name, the one currency sign that its numbers had.
    currencies_dropped: dict[str, str]


class StandardiseNumbers(RewriteStep[Currencies]):
    """Make plain numbers, with no thousands marks, currency sign or unit. Other cells stay."""

    id = "standardise_numbers"
    title = "Standardise numbers"
    icon = "numeric"
    menu = ("Clean", "Values")
    search_terms = ("number format", "NUMBERVALUE", "currency")

    decimal: Annotated[DecimalMark | None, ChoiceLabels(DECIMAL_MARKS), Purpose("decimal")] = Field(
        None, title="Decimal mark", description="How to read the numbers as they are now."
    )

    keep_units: bool = Field(
        False,
        title="Leave numbers with units",
        description="Do not touch numbers that have a unit, a currency sign, a K or an M.",
    )

    @property
    def learns(self) -> bool:
        return False

    def converts(self) -> tuple[str, ...]:
        return self.columns

    def with_unit(self, text: str, meaning: Meaning) -> str:
        return f"{meaning.prefix}{text}{meaning.suffix}"

    def fit(self, table: Table) -> Currencies:
        """The currency is settled once, so that no later file or part has another one dropped."""
        if self.keep_units:
            return {}
        columns = progress.track([c for c in self.chosen(training(table)) if not c.meaning.unit])
        found = {column.name: _only_currency(self._parts(column)) for column in columns}
        return {"currencies_dropped": {name: sign for name, sign in found.items() if sign}}

    def rewrite(self, column: Column) -> Array:
        return self.rewrite_as_learned(column, {})

    def rewrite_as_learned(self, column: Column, learned: Currencies) -> Array:
        """Rewrite the numbers. If nothing was learned, the currency to drop is the column's own."""
        parts = self._parts(column)
        if self.keep_units:
            convertible = parts.is_bare & ~parts.abbreviated
        else:
            unit = column.meaning.unit or (
                learned["currencies_dropped"].get(column.name, "")
                if learned
                else _only_currency(parts)
            )
            convertible = parts.in_unit(unit)
        plain = pc.if_else(convertible & ~column.distinct_missing, parts.plain, NO_TEXT)
        return plain if self._decimal(column) == "." else pc.replace_substring(plain, ".", ",")

    def known_values(self, table: Table, learned: Currencies) -> Iterator[KnownValues]:
        for column in table.only(self.columns).columns if "currencies_dropped" in learned else ():
            parts, dropped = column.number_parts, learned["currencies_dropped"].get(column.name, "")
            known = ~parts.is_number | parts.in_unit(column.meaning.unit or dropped)
            yield KnownValues.of(column, known, "They keep their unit or currency.")

    def settled(self, column: Column, before: Column) -> Column:
        if column.meaning.type != "number":
            if not self._parts(column).is_bare.any():
                return column
            column = column.with_meaning(type="number", attribute="ratio")
        column = column.with_meaning(decimal=self._decimal(column), thousands="")
        return column if self.keep_units else column.with_meaning(prefix="", suffix="")

    def describe(self) -> str:
        return f"Standardised the numbers in {self._subject}"

    def _decimal(self, column: Column) -> DecimalMark:
        if decimal := self.decimal or column.meaning.decimal:
            return decimal
        raise WorkbenchError(
            f"The marks in {quoted(column.name)} could be decimal marks or thousands marks. "
            "Choose the decimal mark."
        )

    def _parts(self, column: Column) -> NumberParts:
        return column.with_meaning(decimal=self._decimal(column)).number_parts


class RoundNumbers(RewriteStep):
    """Round numbers, with halves going away from zero. Other cells stay as they are."""

    id = "round_numbers"
    title = "Round numbers"
    icon = "decimal-decrease"
    menu = ("Clean", "Values")

    decimals: int = Field(
        0,
        title="Decimal places",
        description="0 gives whole numbers, -1 tens and -3 thousands.",
        ge=-15,
        le=15,
    )

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        return unless_quantity(column)

    def rewrite(self, column: Column) -> Array:
        numbers = column.distinct_numbers
        result = rounded_to(numbers, self.decimals)
        differs = np.isfinite(numbers) & (result != numbers)
        return pc.if_else(differs, write_numbers(result, column.meaning), NO_TEXT)

    def describe(self) -> str:
        if self.decimals < 0:
            return f"Rounded {self._subject} to the nearest {10**-self.decimals:,}"
        places = counted(self.decimals, "decimal place") if self.decimals else "whole numbers"
        return f"Rounded {self._subject} to {places}"


def _only_currency(parts: NumberParts) -> str:
    """Return the currency sign if there is only one. Two currencies must never be merged."""
    money = [spelling for spelling in parts.units[0] if unit_of(spelling).is_money]
    return money[0] if len({unit_of(spelling).dimension for spelling in money}) == 1 else ""
