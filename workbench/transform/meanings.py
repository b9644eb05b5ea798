"""The step that gives columns the meanings that a recipe recorded for them."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from workbench.declarations import Input, Purpose
from workbench.engine.step import Learned, Step
from workbench.table.meaning import Meaning
from workbench.table.table import Table
from workbench.wording import listed


class RestoreMeanings(Step):
    """Read columns as a recipe says, where this file alone would suggest another type, unit or
    day order. No cell changes."""

    id = "restore_meanings"
    title = "Read columns as the recipe does"
    icon = "tag-check-outline"

    meanings: Annotated[dict[str, Meaning], Input("hidden"), Purpose("meanings")] = Field(
        title="Meanings", description="What each column's values mean, by its name."
    )

    def reads(self) -> tuple[str, ...]:
        return tuple(self.meanings)

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.replacing(*(replace(table[n], meaning=m) for n, m in self.meanings.items()))

    def describe(self) -> str:
        return f"Read {listed(self.meanings)} as the recipe does"
