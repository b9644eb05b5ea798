"""Structural missingness: the step that declares where a column's values do not apply."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from workbench.declarations import ChoiceLabels, Input, OnlyWhen, Purpose
from workbench.engine.step import ColumnsStep, Learned
from workbench.table.applicability import not_applicable
from workbench.table.formulas.formula import Formula
from workbench.table.table import Table

ALWAYS = "true"
_WHERE = {"always": "In every row", "if": "Where a condition holds", "never": "Nowhere"}


class DeclareNotApplicable(ColumnsStep):
    """Say where a column is not expected to have a value. Those gaps are no longer flagged, and
    are never filled. No cell changes."""

    id = "declare_not_applicable"
    title = "Declare gaps not applicable"
    icon = "circle-off-outline"
    menu = ("Clean", "Gaps")

    where: Annotated[
        Literal["always", "if", "never"], ChoiceLabels(_WHERE), Purpose("applicability")
    ] = Field(
        "always", title="A gap is meant", description="“Nowhere” takes an earlier declaration back."
    )
    condition: Annotated[str, Input("formula"), OnlyWhen("where", ("if",))] = Field(
        "", title="Condition", description='A formula, such as has_car = "no".'
    )

    @model_validator(mode="after")
    def _has_its_condition(self) -> Self:
        if self.where == "if" and not self.condition.strip():
            raise ValueError("Type the condition.")
        if self.condition and "where" not in self.model_fields_set:
            raise ValueError('A condition needs "where": "if".')
        return self

    def reads(self) -> tuple[str, ...]:
        return (*self.columns, *(Formula(self.condition).columns if self.where == "if" else ()))

    def apply(self, table: Table, learned: Learned) -> Table:
        formula = {"always": ALWAYS, "if": self.condition, "never": ""}[self.where]
        columns = [column.with_meaning(not_applicable=formula) for column in self.chosen(table)]
        # A condition that cannot be worked out is refused now, and not when filling.
        not_applicable(table, columns[0])
        return table.replacing(*columns)

    def describe(self) -> str:
        if self.where == "never":
            return f"Declared that {self._subject} should always have a value"
        where = f" where {self.condition}" * (self.where == "if")
        return f"Declared the gaps in {self._subject} not applicable{where}"
