"""The base class of the steps that find for themselves which features need them."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import Field

from workbench.declarations import Input, Purpose
from workbench.engine.step import ColumnUse, L, Step
from workbench.prepare.features import feature_columns
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import listed


class FeaturesStep(Step[L]):
    """A step whose choice of columns is learned too, and which keys its state by their names.

    So a later split, another fold or a newly named target never keeps a choice that other rows
    made, and no step after it names a column that may not be there.
    """

    columns: Annotated[tuple[str, ...], Input("columns"), Purpose("columns")] = Field(
        (), title="Columns", description="Choose none for every feature that needs it."
    )

    @staticmethod
    @abstractmethod
    def suits(column: Column) -> bool: ...

    def chosen(self, table: Table) -> list[Column]:
        features = set(feature_columns(table))
        named = table.only(self.columns).columns or table.columns
        return [column for column in named if column in features and self.suits(column)]

    def as_learned(self, table: Table, learned: L) -> list[tuple[Column, Any]]:
        """Pair the columns with their state. New data may lack one that an earlier step makes."""
        return [(table[name], state) for name, state in learned.items() if name in table]

    def learned_columns(self, learned: L) -> Iterable[str]:
        return learned.keys()

    def column_use(self) -> ColumnUse:
        return ColumnUse(is_multivariate=True)

    def _subject(self, otherwise: str) -> str:
        return listed(self.columns) or otherwise
