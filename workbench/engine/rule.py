"""The base classes of rules, the data-quality constraints that a user declares."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np

from workbench.declarations import Declared
from workbench.engine.column_names import with_new_names
from workbench.engine.step import Step
from workbench.table.arrays import Array, Ints, Mask
from workbench.table.table import Table

RuleKind = Literal["gap", "format", "type", "range", "consistency", "duplicate", "near_duplicate"]


@dataclass(frozen=True)
class Violations:
    """The rows that violate a rule. The other arrays have one item per position."""

    positions: Ints
    # A clause for each row, such as `row 7 has the same`. It is null where the rule says it all.
    evidence: Array | None = None
    # What the blamed cell probably should say; null where that is unknown.
    expected: Array | None = None
    # Rows that violate the rule together share a number.
    groups: Ints | None = None


class Rule(Declared):
    """Something that must hold in every row. A gap breaks no rule but `required`."""

    id: ClassVar[str]
    title: ClassVar[str]
    kind: ClassVar[RuleKind]
    # It works out what a cell should say from the rest of the row.
    computes: ClassVar[bool] = False
    # It keeps a copy of another table's columns, which a recipe then carries.
    holds_data: ClassVar[bool] = False

    def __hash__(self) -> int:
        # Some parameters are dictionaries, which have no hash.
        return hash((self.id, frozenset(self.reads())))

    @abstractmethod
    def reads(self) -> tuple[str, ...]:
        """Name the columns that the rule judges."""

    @abstractmethod
    def violations(self, table: Table) -> Violations:
        """Find the rows that violate the rule, with any evidence."""

    @abstractmethod
    def describe(self) -> str:
        """Say what must hold, such as `age is from 0 to 120`."""

    @classmethod
    def refuse_to_read(cls, parameters: Mapping[str, Any]) -> None:
        """Raise if these parameters would have a file read."""

    def blames(self) -> tuple[str, ...]:
        """Name the columns to flag in a row that violates the rule."""
        return self.reads()

    def as_step(self) -> Step | None:
        """Return the step that makes the rule hold in any table, if there is one."""
        return None

    def failures(self, table: Table) -> Mask:
        """Mark the rows that violate the rule."""
        broken = np.zeros(len(table), bool)
        broken[self.violations(table).positions] = True
        return broken

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Return the same rule for columns that have new names."""
        return with_new_names(self, names)

    def to_json(self) -> dict[str, Any]:
        return {"rule": self.id, **self.model_dump(mode="json", exclude_defaults=True)}
