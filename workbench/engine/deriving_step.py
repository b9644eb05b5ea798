"""The base class of the steps that derive new columns from each row."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from pydantic import Field
from typing_extensions import TypedDict

from workbench.compute.cache import cached_per_table
from workbench.declarations import ChoiceLabels
from workbench.engine.step import Step
from workbench.io.table_builder import build_table
from workbench.table.arrays import Array
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.inference.sample import SAMPLE_ROWS
from workbench.table.inference.types import infer_meaning
from workbench.table.meaning import DecimalMark, Meaning
from workbench.table.table import Table
from workbench.table.train_test import training

NewName = Annotated[
    str | None,
    ChoiceLabels({None: "Automatic"}),
    Field(title="Name of the new column", description="No other column may have it.", min_length=1),
]
_WIDER = {("int64", "double"): pa.float64(), ("date32[day]", "timestamp[us]"): pa.timestamp("us")}


class DerivedColumn(TypedDict):
    """A new column's Arrow type, and the parameters of its `Meaning`."""

    stored_as: str
    meaning: dict[str, Any]


class DerivingStep(Step[dict[str, DerivedColumn]]):
    """A step that adds columns. Their meanings are learned, so no later file guesses afresh."""

    @abstractmethod
    def derived(self, table: Table) -> dict[str, Cells]:
        """Compute the cells of the new columns, by name."""

    def used_up(self) -> Collection[str]:
        """Name the columns that the new ones replace."""
        return ()

    def meaning_of(self, name: str, cells: Cells, table: Table) -> Meaning:
        return inferred(name, cells, table)

    @property
    def learns(self) -> bool:
        return False

    def fit(self, table: Table) -> dict[str, DerivedColumn]:
        table = training(table)
        return {
            name: {
                "stored_as": str(cells.type),
                "meaning": self.meaning_of(name, cells, table).model_dump(
                    mode="json", exclude_defaults=True
                ),
            }
            for name, cells in self._derived(table).items()
        }

    def apply(self, table: Table, learned: dict[str, DerivedColumn]) -> Table:
        columns = []
        for name, cells in self._derived(table).items():
            if known := learned.get(name):
                meaning = Meaning.from_parameters(known["meaning"])
                if wider := _WIDER.get((str(cells.type), known["stored_as"])):
                    cells = cells.mapped(cells.values.cast(wider))
            else:
                meaning = self.meaning_of(name, cells, table)
            columns.append(Column(name, cells, meaning))
        return with_new_columns(table, columns, self.reads(), self.used_up())

    @cached_per_table
    def _derived(self, table: Table) -> dict[str, Cells]:
        return self.derived(table)


def with_new_columns(
    table: Table, new: Sequence[Column], beside: Collection[str], dropping: Collection[str] = ()
) -> Table:
    """Insert the new columns after the last of those named in `beside`, or else at the end."""
    places = [place for place, name in enumerate(table.names, start=1) if name in beside]
    place = max(places, default=len(table.columns))
    columns = [*table.columns[:place], *new, *table.columns[place:]]
    return table.with_columns(c for c in columns if not (c.id and c.name in dropping))


def inferred(name: str, cells: Cells, table: Table) -> Meaning:
    """Infer a column's meaning as if it had been read from a file along with the table."""
    if not cells.is_text:
        return infer_meaning(name, cells)
    some = cells.values.take(np.arange(0, len(cells.values), len(cells.values) // SAMPLE_ROWS + 1))
    return infer_meaning(
        name, cells, build_table({name: some}, usual_decimal(table))[name].meaning.decimal
    )


def usual_decimal(table: Table) -> DecimalMark | None:
    """Return the decimal mark that new columns are read with, or None if the table has both."""
    marks = {c.meaning.decimal for c in table.columns if c.meaning.type == "number"}
    return marks.pop() if len(marks) == 1 else None if "," in marks else "."


def per_value(column: Column, values: Array) -> Cells:
    """Make cells from one new value for each of a column's distinct values."""
    return column.cells.mapped(values.fill_null("") if values.type == pa.string() else values)
