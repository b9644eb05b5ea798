"""Ways to narrow the rows shown. A filter never decides which rows a step takes."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from workbench.compute.facets import on_axis, rows_containing, rows_with_values
from workbench.engine.finding import KIND_TITLES, Finding, Key, Kind
from workbench.gui.state.problems import Problems
from workbench.table.arrays import Ints, Mask
from workbench.wording import figure, listed, quoted


class RowFilter(ABC):
    @property
    @abstractmethod
    def slot(self) -> Hashable:
        """Filters combine, but one takes the place of another in the same slot."""

    @property
    @abstractmethod
    def label(self) -> str: ...

    def applies(self, problems: Problems) -> bool:
        """Return False once its finding or column is gone. This runs on the GUI thread."""
        return True

    @abstractmethod
    def rows(self, problems: Problems) -> Mask:
        """Return a mask of the rows that pass. This runs off the GUI thread."""

    @property
    def column_id(self) -> str | None:
        """The id of the column whose facet sets this filter, if there is one."""
        return None

    def order(self, problems: Problems) -> Ints | None:
        """Return the positions of its rows, if they are best shown in an order of their own."""
        return None


class ProblemFilter(RowFilter):
    slot = "problems"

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
class DecisionFilter(ProblemFilter):
    label = "Fixes to decide"

    def findings(self, problems: Problems) -> list[Finding]:
        return [finding for finding in problems.findings if finding.awaits_decision]


@dataclass(frozen=True)
class AgeFilter(ProblemFilter):
    """After a refresh, this keeps the problems that are new or those that were left open."""

    left_open: bool

    @property
    def label(self) -> str:
        return "Left open last time" if self.left_open else "New in this file"

    def findings(self, problems: Problems) -> list[Finding]:
        return [finding for finding in problems.findings if finding.left_open == self.left_open]


@dataclass(frozen=True)
class FindingFilter(ProblemFilter):
    key: Key
    title: str

    @property
    def label(self) -> str:
        return self.title

    def findings(self, problems: Problems) -> list[Finding]:
        return [finding for finding in problems.findings if finding.follows(self.key)]

    def order(self, problems: Problems) -> Ints | None:
        """The rows of each group of duplicates are shown together."""
        match [part for finding in self.findings(problems) for part in finding.flagged]:
            case [part] if part.groups is not None and part.rows is not None:
                return problems.table.rows.find(part.rows[part.groups.argsort(kind="stable")])
        return None


@dataclass(frozen=True)
class ColumnFilter(RowFilter):
    column: str  # id
    name: str

    @property
    def column_id(self) -> str:
        return self.column

    def applies(self, problems: Problems) -> bool:
        return self.column in problems.table.by_id


@dataclass(frozen=True)
class RangeFilter(ColumnFilter):
    # Either may be infinite. Dates count in days since 1970, and the last day counts in full.
    low: float
    high: float
    is_date: bool = False

    @property
    def slot(self) -> Hashable:
        return "range", self.column

    @property
    def label(self) -> str:
        def text(end: float) -> str:
            return str(np.datetime64(int(end), "D")) if self.is_date else figure(end)

        if np.isinf(self.low):
            return f"{self.name}: up to {text(self.high)}"
        upper = "on" if np.isinf(self.high) else f"to {text(self.high)}"
        return f"{self.name}: {text(self.low)} {upper}"

    def rows(self, problems: Problems) -> Mask:
        column = problems.table.by_id[self.column]
        numbers = np.floor(on_axis(column)) if self.is_date else on_axis(column)
        return ((numbers >= self.low) & (numbers <= self.high))[column.codes]


@dataclass(frozen=True)
class ValuesFilter(ColumnFilter):
    values: frozenset[str]
    # The values are items of lists with this separator.
    separator: str | None = None

    @property
    def slot(self) -> Hashable:
        return "values", self.column

    @property
    def label(self) -> str:
        return f"{self.name}: {listed((v or 'empty' for v in sorted(self.values)), 2, 'or')}"

    def rows(self, problems: Problems) -> Mask:
        return rows_with_values(problems.table.by_id[self.column], self.values, self.separator)


@dataclass(frozen=True)
class ColumnProblemsFilter(ColumnFilter):
    kinds: frozenset[Kind]

    @property
    def slot(self) -> Hashable:
        return "kinds", self.column

    @property
    def label(self) -> str:
        return (
            f"{self.name}: {listed((KIND_TITLES[k].lower() for k in sorted(self.kinds)), 2, 'or')}"
        )

    def rows(self, problems: Problems) -> Mask:
        here = [
            replace(finding, flagged=tuple(p for p in finding.flagged if p.column == self.column))
            for finding in problems.findings
            if finding.kind in self.kinds
        ]
        return problems.rows_of(here)


@dataclass(frozen=True)
class SearchFilter(RowFilter):
    slot = "search"
    text: str

    @property
    def label(self) -> str:
        return f"Has {quoted(self.text)}"

    def rows(self, problems: Problems) -> Mask:
        return rows_containing(problems.table, self.text)


@dataclass(frozen=True, eq=False)
class ChosenRows(RowFilter):
    """This filter keeps the rows that were picked in a plot or a dialog."""

    slot = "chosen"
    title: str
    ids: Ints

    @property
    def label(self) -> str:
        return self.title

    def rows(self, problems: Problems) -> Mask:
        chosen = np.zeros(len(problems.table), bool)
        chosen[problems.table.rows.positions(self.ids)] = True
        return chosen
