"""What every rule is."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np

from workbench.declarations import Declared, Input, marker
from workbench.table.arrays import Array, Ints, Mask
from workbench.table.formulas.formula import with_columns_renamed
from workbench.table.table import Table

RuleKind = Literal["gap", "format", "type", "range", "consistency", "duplicate", "near_duplicate"]


@dataclass(frozen=True)
class Breaches:
    """The rows that break a rule. The other arrays run along `positions`."""

    positions: Ints
    # A clause each: `row 7 has the same`. Null where the rule says it all.
    evidence: Array | None = None
    # What the blamed cell probably should say; null where that is unknown.
    expected: Array | None = None
    # Rows that break it together share a number.
    groups: Ints | None = None


class Rule(Declared):
    """Something that must hold in every row. A gap breaks no rule but `required`."""

    id: ClassVar[str]
    title: ClassVar[str]
    kind: ClassVar[RuleKind]

    def __hash__(self) -> int:
        # Some parameters are dictionaries, which have no hash.
        return hash((self.id, frozenset(self.reads())))

    @abstractmethod
    def reads(self) -> tuple[str, ...]:
        """The columns it judges."""

    @abstractmethod
    def failures(self, table: Table) -> Mask:
        """The rows that break it."""

    @abstractmethod
    def describe(self) -> str:
        """What must hold: `age is from 0 to 120`."""

    def blames(self) -> tuple[str, ...]:
        """The columns to flag in a row that breaks it."""
        return self.reads()

    def breaches(self, table: Table) -> Breaches:
        return Breaches(np.flatnonzero(self.failures(table)))

    def renamed(self, names: Mapping[str, str]) -> Self:
        """The same rule, for columns that have new names."""
        changes: dict[str, object] = {}
        for parameter, value in self:
            asked = marker(type(self).model_fields[parameter], Input)
            match asked.kind if asked else None:
                case "column":
                    changes[parameter] = names.get(value, value)
                case "columns":
                    changes[parameter] = tuple(names.get(name, name) for name in value)
                case "formula":
                    changes[parameter] = with_columns_renamed(value, names)
        return self.changed(**changes)

    def to_json(self) -> dict[str, Any]:
        return {"rule": self.id, **self.model_dump(mode="json", exclude_defaults=True)}


class ExplainedRule(Rule):
    """A rule that has more to say of a row than that it breaks it."""

    @abstractmethod
    def breaches(self, table: Table) -> Breaches: ...

    def failures(self, table: Table) -> Mask:
        broken = np.zeros(len(table), bool)
        broken[self.breaches(table).positions] = True
        return broken
