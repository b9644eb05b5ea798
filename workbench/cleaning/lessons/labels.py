"""What the user's work says about the cells of one column, and the lessons drawn from it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa

from workbench.compute.sampling import sample_rows
from workbench.engine.finding import Kind
from workbench.engine.hand_edit import HandEdit
from workbench.engine.step import Step
from workbench.table.arrays import Ints, Mask, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.table import Rows, Table

SAMPLE_ROWS = 1_000

Role = Literal["before", "after", "passed", "genuine", "sample"]


@dataclass(frozen=True, eq=False)
class Labels:
    # This holds the column, and the others that might explain its edits.
    table: Table
    column: Column
    edits: list[HandEdit]
    # The positions of the rows in which the user corrected other cells, and passed over this one.
    passed: Ints
    # The positions of the cells for which the user turned a lesson down.
    genuine: Ints
    # The number of hand edits in each column, by id.
    edit_counts: Mapping[str, int]

    def edits_in_other(self, name: str) -> int:
        other = self.table[name]
        return 0 if other is self.column else self.edit_counts.get(other.id, 0)

    @cached_property
    def edited(self) -> Ints:
        return self.table.rows.find(edit.row for edit in self.edits)

    @cached_property
    def trial(self) -> Table:
        """A small table to try steps on: the edited rows before and after, the other labelled
        rows, and a sample of the rest."""
        positions = np.concatenate(list(self._parts.values()))
        before = texts([edit.before for edit in self.edits])
        own = pa.concat_arrays([before, self.column.text_at(positions[len(before) :])])
        columns = tuple(
            replace(c, cells=Cells.of(own if c is self.column else c.cells.values_at(positions)))
            for c in self.table.columns
        )
        return Table(columns, Rows.numbered(len(positions)))

    def marks(self, role: Role) -> Mask:
        """Mark the rows of `trial` that have this role."""
        parts = self._parts
        return np.repeat([each == role for each in parts], list(map(len, parts.values())))

    @cached_property
    def _parts(self) -> dict[Role, Ints]:
        labelled = np.concatenate([self.edited, self.passed, self.genuine])
        return {
            "before": self.edited,
            "after": self.edited,
            "passed": self.passed,
            "genuine": self.genuine[:SAMPLE_ROWS],
            "sample": np.setdiff1d(sample_rows(len(self.table), SAMPLE_ROWS), labelled),
        }


@dataclass(frozen=True, eq=False)
class Lesson:
    """A step that repeats some edits, with the probability that the user wants it for a cell."""

    # Without a step, the edits show only which cells are wrong.
    step: Step | None
    kind: Kind
    edits: list[HandEdit]
    probability: float
    # The positions of the only cells to offer it for, if it does not suit all that it changes.
    only: Ints | None = None
    # Whether it is offered for the cells that the user passed over as well.
    overrules: bool = False
    # How the new values come about, in words that follow "like this".
    how: str = ""


def belief(hits: int, misses: float, edits: int, is_telling: bool) -> float:
    """Estimate how often a rule is right that explains `hits` of a column's edits, and would have
    changed `misses` other labelled cells wrongly.

    Two edits may agree by chance, the more easily the more edits there are, and each further one
    doubles the odds that they follow a rule. The odds start higher if the rule `is_telling`: its
    cells can be told from right ones by sight.
    """
    odds = (6.0 if is_telling else 0.75) * 2.0 ** min(hits - 2, 20) * hits / edits
    return min(0.99, odds / (1 + odds)) * hits / (hits + misses)
