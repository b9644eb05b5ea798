"""New columns from a formula or from conditions."""

from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from workbench.analysis.conditions import Condition, columns_tested
from workbench.analysis.precision import rounded_to, without_noise
from workbench.declarations import Input, Labels
from workbench.steps.deriving import DerivingStep, NewName
from workbench.table.arrays import Array, Mask, texts, to_floats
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

    formula: Annotated[str, Input("formula")] = Field(
        title="Formula", description="Such as: mass / (height / 100) ^ 2", min_length=1
    )
    name: NewName = None
    decimals: Annotated[int | None, Labels({None: "As many as it takes"})] = Field(
        None, title="Decimal places", description="For a result that is a number.", ge=0, le=15
    )

    def reads(self) -> tuple[str, ...]:
        return tuple(Formula(self.formula).columns)

    def derived(self, table: Table) -> dict[str, Cells]:
        cells = Cells.of(evaluate(Formula(self.formula), table))
        return {self.name or table.free_name("result"): cells.mapped(self._finished(cells.values))}

    def notes(self, table: Table) -> list[str]:
        empty = evaluate(Formula(self.formula), table).null_count
        why = "from a gap, an unreadable value or an impossible sum"
        return [f"{counted(empty, 'row')} left empty, {why}."] if empty else []

    def describe(self) -> str:
        return f"Computed {self.name or 'a column'} as {self.formula}"

    def _finished(self, values: Array) -> Array:
        if values.type == pa.string():
            return values.fill_null("")
        if pa.types.is_timestamp(values.type):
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


class Case(Condition):
    then: str = Field("", title="Then write", description="The new column's value.")


class ConditionalColumn(DerivingStep):
    """Label each row by the first condition that it meets."""

    id = "conditional_column"
    title = "Column from conditions"
    icon = "source-branch"
    menu = ("Clean", "New columns")

    cases: Annotated[tuple[Case, ...], Labels({"add": "Add a case"})] = Field(
        title="If", description="They are tried from the top.", min_length=1
    )
    otherwise: str = Field("", title="Otherwise write", description="For rows that meet none.")
    name: NewName = None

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
        """An unknown age is neither under 18 nor “otherwise”."""
        met, unknown = np.zeros((2, len(table)), bool)
        for answers in (case.answers(table) for case in self.cases):
            met, unknown = met | answers.yes, unknown | answers.unknown
        return np.asarray(unknown & ~met)
