"""Parameter types that many steps share, and helpers for interpreting them."""

import ast
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from workbench.compute.row_conditions import RowCondition
from workbench.declarations import ChoiceLabels, Input, Purpose
from workbench.table.formulas.formula import Formula
from workbench.table.table import Table

Seed = Annotated[
    int, Field(title="Seed", description="The same seed gives the same result.", ge=0, lt=2**32)
]
EarliestYear = Annotated[
    int | None,
    Field(
        title="Earliest year",
        description="For two-digit years. With 1930, 54 is 1954 and 04 is 2004.",
        ge=1,
        le=9900,
    ),
]
TargetName = Annotated[
    str | None,
    Input("column"),
    ChoiceLabels({None: "The column whose role is target"}),
    Purpose("target"),
    Field(title="Target", description="The column that a model is to predict."),
]


def limits_in(conditions: Iterable[RowCondition]) -> tuple[str, ...]:
    """Name the columns that are compared with a limit, and not just with particular values."""
    return tuple(name for each in conditions if _sets_limit(each) for name in each.reads())


def has_limit(formula: str) -> bool:
    return any(
        isinstance(node, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
        or (isinstance(node, ast.Name) and node.id in ("min", "max", "near"))
        for node in ast.walk(Formula(formula).tree)
    )


def _sets_limit(condition: RowCondition) -> bool:
    if condition.test == "formula":
        return has_limit(condition.formula or "")
    return condition.test in ("less", "at_most", "at_least", "more")


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def without_columns(table: Table, names: Iterable[str]) -> Table:
    gone = set(names)
    return table.with_columns(column for column in table.columns if column.name not in gone)
