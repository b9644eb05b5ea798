"""Steps that compute values from a formula or from conditions."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, model_validator

from workbench.compute.cache import cached_per_table
from workbench.compute.rounding import rounded_to, without_noise
from workbench.compute.row_conditions import (
    Conditions,
    Match,
    RowCondition,
    columns_tested,
    in_words,
    rows_meeting,
)
from workbench.declarations import ChoiceLabels, ColumnName, Input, Lead, OnlyWhen
from workbench.engine.computed_columns import with_numbers
from workbench.engine.deriving_step import DerivingStep, NewName
from workbench.engine.step import ColumnUse, Learned, RowsChoice
from workbench.engine.step_parameters import has_limit, limits_in
from workbench.table.arrays import Array, Mask, as_text, texts, to_floats, to_mask
from workbench.table.cells import Cells
from workbench.table.formulas.evaluation import evaluate
from workbench.table.formulas.formula import Formula
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted


class ComputeColumn(DerivingStep):
    """Work out a new column from the others. A gap in a row leaves its result empty."""

    id = "compute_column"
    title = "Column from a formula"
    icon = "function-variant"
    menu = ("Clean", "New columns")
    search_terms = ("add column based on this column", "calculate", "GREL")

    formula: Annotated[str, Input("formula")] = Field(
        title="Formula", description="Such as: mass / (height / 100) ^ 2", min_length=1
    )
    name: NewName = None
    decimals: Annotated[int | None, ChoiceLabels({None: "As many as it takes"})] = Field(
        None, title="Decimal places", description="For a result that is a number.", ge=0, le=15
    )

    def reads(self) -> tuple[str, ...]:
        return tuple(Formula(self.formula).columns)

    def derived(self, table: Table) -> dict[str, Cells]:
        cells = Cells.of(self._results(table))
        return {self.name or table.free_name("result"): cells.mapped(self._finished(cells.values))}

    def notes(self, table: Table) -> list[str]:
        empty = self._results(table).null_count
        why = "because of a gap, an unreadable value or a calculation with no result"
        return [f"{counted(empty, 'row')} left empty, {why}."] if empty else []

    def describe(self) -> str:
        return f"Computed {self.name or 'a column'} as {self.formula}"

    @cached_per_table
    def _results(self, table: Table) -> Array:
        return evaluate(Formula(self.formula), table)

    def _finished(self, values: Array) -> Array:
        if values.type == pa.string():
            return values.fill_null("")
        if pa.types.is_timestamp(values.type) and not values.type.tz:
            days = values.cast(pa.date32())
            return days if days.cast(values.type).equals(values) else values
        if not pa.types.is_floating(values.type):
            return values
        numbers = without_noise(to_floats(values))
        if self.decimals is not None:
            numbers = rounded_to(numbers, self.decimals)
        result = pa.array(numbers, from_pandas=True)
        inexact = pc.or_(pc.not_equal(result, pc.floor(result)), np.abs(numbers) >= 2**53)
        return result if pc.any(inexact).as_py() else result.cast(pa.int64())


class SetValues(RowsChoice):
    """Write a value, or the result of a formula, into a column. Where the formula has no result,
    the cell stays as it is."""

    id = "set_values"
    title = "Set values"
    icon = "playlist-edit"
    menu = ("Clean", "Values")
    search_terms = ("transform cells", "overwrite")

    column: ColumnName = Field(title="Column", description="The column to write in.")
    to: Annotated[
        Literal["value", "formula"],
        ChoiceLabels({"value": "One value", "formula": "A formula's result"}),
    ] = Field("value", title="Write", description="What goes in the cells.")
    value: Annotated[str, Input("value"), OnlyWhen("to", ("value",))] = Field(
        "", title="Value", description="Leave it empty to make gaps."
    )
    formula: Annotated[str | None, Input("formula"), OnlyWhen("to", ("formula",))] = Field(
        None, title="Formula", description="Such as: price / 100"
    )
    where: Conditions = Field((), title="Only where", description="With none, in every row.")
    match: Match = "all"

    @model_validator(mode="before")
    @classmethod
    def _a_formula_says_so(cls, given: Any) -> Any:
        has_formula = isinstance(given, dict) and given.get("formula")
        return {"to": "formula", **given} if has_formula else given

    @model_validator(mode="after")
    def _has_something_to_write(self) -> Self:
        if self.to == "formula" and not self.formula:
            raise ValueError("Write the formula.")
        if self.to == "value" and not (self.value or self.where):
            raise ValueError("Give a value, or a condition for the cells to empty.")
        return self

    def reads(self) -> tuple[str, ...]:
        used = Formula(self.formula or "").columns if self.to == "formula" else ()
        return (self.column, *used, *columns_tested(self.where))

    def column_use(self) -> ColumnUse:
        """Respelling, converting all by one formula and correcting chosen rows are no estimates."""
        if self.to == "formula":
            formula = self.formula or ""
            restates = self.column in Formula(formula).columns and not has_limit(formula)
        else:
            restates = set(columns_tested(self.where)) == {self.column}
        restates &= self.column not in limits_in(self.where)
        estimated = () if restates or self.rows is not None else (self.column,)
        return ColumnUse(estimated, tuple(name for name in self.reads() if name != self.column))

    def apply(self, table: Table, learned: Learned) -> Table:
        column = table[self.column]
        rows = rows_meeting(self.where, self.match, table, self.positions(table))
        if self.to == "value":
            values = pa.repeat(self.value, len(rows))
        else:
            values = evaluate(Formula(self.formula or ""), table).take(rows)
            rows, values = rows[to_mask(values.is_valid())], values.drop_null()
        if pa.types.is_floating(values.type):
            numbers = without_noise(to_floats(values))
            differs = numbers != column.numbers[rows]
            return table.replacing(with_numbers(column, rows[differs], numbers[differs]))
        text = as_text(values)
        if pa.types.is_timestamp(values.type):
            text = pc.replace_substring_regex(text, " 00:00:00$", "")
        return table.replacing(column.with_cells(column.cells.replaced(rows, text)))

    def notes(self, table: Table) -> list[str]:
        if self.to == "value":
            return []
        rows = rows_meeting(self.where, self.match, table, self.positions(table))
        count = evaluate(Formula(self.formula or ""), table).take(rows).null_count
        return (
            [f"{counted(count, 'cell')} left alone, as the formula has no result."] if count else []
        )

    def describe(self) -> str:
        where = f" where {in_words(self.where, self.match)}" if self.where else ""
        new = self.formula if self.to == "formula" else quoted(self.value)
        return f"Set {self.column} to {new}{where}{self._limit}"


class Case(RowCondition):
    then: Annotated[str, Lead("write")] = Field(
        "", title="Then write", description="The new column's value."
    )


class ConditionalColumn(DerivingStep):
    """Label each row by the first condition that it meets."""

    id = "conditional_column"
    title = "Column from conditions"
    icon = "source-branch"
    menu = ("Clean", "New columns")
    search_terms = ("IF", "IFS", "case when")

    cases: Annotated[tuple[Case, ...], ChoiceLabels({"add": "Add a case"})] = Field(
        title="If", description="They are tried from the top.", min_length=1
    )
    otherwise: str = Field("", title="Otherwise write", description="For rows that meet none.")
    name: NewName = None

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"cases": [{"column": given.get("column")}]}

    def reads(self) -> tuple[str, ...]:
        return columns_tested(self.cases)

    def derived(self, table: Table) -> dict[str, Cells]:
        codes = np.full(len(table), len(self.cases), np.int32)
        codes[self._undecided(table)] = len(self.cases) + 1
        for number, case in reversed(list(enumerate(self.cases))):
            codes[case.answers(table).yes] = number
        labels = texts([*(case.then for case in self.cases), self.otherwise, ""])
        return {self.name or table.free_name("label"): Cells.from_codes(codes, labels)}

    def notes(self, table: Table) -> list[str]:
        count = int(self._undecided(table).sum())
        why = "as a value to compare is a gap or unreadable"
        return [f"{counted(count, 'row')} left empty, {why}."] if count else []

    def describe(self) -> str:
        cases = (f"{quoted(case.then)} if {case.describe()}" for case in self.cases)
        rest = f", otherwise {quoted(self.otherwise)}" if self.otherwise else ""
        return f"Made {self.name or 'a column'}: {listed(cases, most=3)}{rest}"

    def _undecided(self, table: Table) -> Mask:
        """Mark the rows that get no label: an unknown age is not under 18, nor “otherwise”."""
        met, unknown = np.zeros((2, len(table)), bool)
        for answers in (case.answers(table) for case in self.cases):
            met, unknown = met | answers.yes, unknown | answers.unknown
        return np.asarray(unknown & ~met)
