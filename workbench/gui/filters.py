"""Ways to narrow the rows shown. A filter never decides which rows a step takes."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from workbench.checks.finding import KIND_TITLES, Finding, Kind
from workbench.gui.problems import Problems, finding_key
from workbench.table.arrays import Ints, Mask
from workbench.wording import figure


class RowFilter(ABC):
    @property
    @abstractmethod
    def slot(self) -> Hashable:
        """Filters combine, but one takes the place of another in the same slot."""

    @property
    @abstractmethod
    def label(self) -> str: ...

    @abstractmethod
    def applies(self, problems: Problems) -> bool:
        """False once its finding or column is gone. Quick."""

    @abstractmethod
    def rows(self, problems: Problems) -> Mask:
        """Runs off the GUI thread."""

    def order(self, problems: Problems) -> Ints | None:
        """The positions of its rows, if they are best read in an order of their own."""
        return None


class ProblemFilter(RowFilter):
    @property
    def slot(self) -> Hashable:
        return "problems"

    @abstractmethod
    def findings(self, problems: Problems) -> list[Finding]: ...

    def applies(self, problems: Problems) -> bool:
        return bool(self.findings(problems))

    def rows(self, problems: Problems) -> Mask:
        return problems.rows_of(self.findings(problems))


@dataclass(frozen=True)
class KindFilter(ProblemFilter):
    kind: Kind

    @property
    def label(self) -> str:
        return KIND_TITLES[self.kind]

    def findings(self, problems: Problems) -> list[Finding]:
        return [finding for finding in problems.findings if finding.kind == self.kind]


@dataclass(frozen=True)
class FindingFilter(ProblemFilter):
    key: Hashable
    title: str

    @property
    def label(self) -> str:
        return self.title

    def findings(self, problems: Problems) -> list[Finding]:
        return [finding for finding in problems.findings if finding_key(finding) == self.key]

    def order(self, problems: Problems) -> Ints | None:
        """Duplicates stand next to their twins."""
        match [part for finding in self.findings(problems) for part in finding.flagged]:
            case [part] if part.groups is not None and part.rows is not None:
                return problems.table.rows.find(part.rows[part.groups.argsort(kind="stable")])
        return None


@dataclass(frozen=True)
class RangeFilter(RowFilter):
    column: str  # id
    name: str
    low: float
    high: float

    @property
    def slot(self) -> Hashable:
        return "range", self.column

    @property
    def label(self) -> str:
        return f"{self.name}: {figure(self.low)} to {figure(self.high)}"

    def applies(self, problems: Problems) -> bool:
        return self.column in problems.table.by_id

    def rows(self, problems: Problems) -> Mask:
        column = problems.table.by_id[self.column]
        numbers = column.distinct_numbers
        return ((numbers >= self.low) & (numbers <= self.high))[column.codes]


@dataclass(frozen=True, eq=False)
class ChosenRows(RowFilter):
    """Rows picked in a plot or a dialog."""

    title: str
    ids: Ints

    @property
    def slot(self) -> Hashable:
        return "chosen"

    @property
    def label(self) -> str:
        return self.title

    def applies(self, problems: Problems) -> bool:
        return True

    def rows(self, problems: Problems) -> Mask:
        chosen = np.zeros(len(problems.table), bool)
        chosen[problems.table.rows.positions(self.ids)] = True
        return chosen
