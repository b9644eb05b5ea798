"""The inputs from which a report is made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.engine.finding import Finding
from workbench.engine.verdicts import Verdict
from workbench.evaluation.readiness import present_obstacles, unreadiness
from workbench.history.history import History
from workbench.history.privacy import AllValues, Secrets, secrets_of
from workbench.io.source import Source
from workbench.io.writing import Written
from workbench.prepare.readiness.obstacles import Obstacle
from workbench.table.table import Table


@dataclass(frozen=True)
class PartFile:
    """A training file, a test file, or one that went out beside those."""

    name: str
    sha256: str
    rows: int


@dataclass(frozen=True)
class ReportInputs:
    source: Source
    history: History
    # Returns the findings in a table that these verdicts leave open.
    scan: Callable[[Table, Sequence[Verdict]], list[Finding]]
    # The kinds of problem that were not looked for.
    skipped: Sequence[str]
    # The exported table, if it is of the project as it now is, and the ledger that goes with it.
    output: Written | None = None
    ledger: Path | None = None
    shows_values: bool = True
    parts: Sequence[PartFile] = ()
    # A few sentences on the earlier delivery, if the work was carried over from one.
    refreshed: str = ""

    @cached_property
    def hidden(self) -> Secrets:
        """The policy that withholds what the privacy steps hid."""
        return secrets_of(self.history, self.history.current)

    @cached_property
    def obstacles(self) -> list[Obstacle]:
        return present_obstacles(self.source, self.history)

    @property
    def unreadiness(self) -> str:
        return unreadiness(self.obstacles)

    @property
    def secrets(self) -> Secrets:
        """The policy for all that the report withholds."""
        return self.hidden if self.shows_values else AllValues(self.hidden)
