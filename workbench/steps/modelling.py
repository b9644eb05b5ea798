"""What the steps that prepare for a model have in common."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from workbench.declarations import Input, Labels
from workbench.table.table import Table

Seed = Annotated[
    int, Field(title="Seed", description="The same seed gives the same result.", ge=0, lt=2**32)
]
TargetName = Annotated[
    str | None,
    Input("column"),
    Labels({None: "The column whose role is target"}),
    Field(title="Target", description="The column that a model is to predict."),
]


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def without_columns(table: Table, names: Iterable[str]) -> Table:
    gone = set(names)
    return table.with_columns(column for column in table.columns if column.name not in gone)
