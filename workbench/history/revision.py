"""The records that a history is made of. All are immutable."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from workbench.display import MAX_ROWS, Cell, Displayed, Listing, rest_note
from workbench.engine.rule import Rule
from workbench.engine.step import Learned, Step, parse_step
from workbench.engine.verdicts import Verdict
from workbench.errors import WorkbenchError
from workbench.history.difference import Effect
from workbench.wording import counted


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


@dataclass(frozen=True, eq=False, repr=False)
class Entry:
    """A step as it ran after the entries before it."""

    id: int  # the step's permanent id
    step: Step
    learned: Learned
    effect: Effect
    # A hash of what it changed, which shows if a later version replays it differently.
    digest: str
    # Why it was done, such as the finding that it fixed.
    reason: str = ""
    note: str = ""
    # A step that is switched off stays in the list and does nothing.
    is_on: bool = True
    # Why it had to be switched off, if the user did not choose that.
    fault: str = ""
    time: datetime = field(default_factory=_now)

    def __str__(self) -> str:
        return f"{self.step.describe()}: {self.effect.describe()}"

    def __repr__(self) -> str:
        return f"<Entry {str(self)!r}>"


class Entries(Displayed, list[Entry]):
    """A list of entries that shows as a table."""

    def listing(self) -> Listing:
        rows: list[list[Cell]] = [
            [place, entry.step.describe(), entry.effect.describe()]
            for place, entry in enumerate(self[:MAX_ROWS])
        ]
        header, notes = ("", "Step", "Result"), [rest_note(len(self))]
        return Listing(counted(len(self), "step"), header, rows, notes)


@dataclass(frozen=True)
class Summary:
    """A step whose result stands beside the cleaned table, and is worked out from it as it is."""

    name: str
    step: Step

    def __post_init__(self) -> None:
        if not self.step.summarises:
            raise WorkbenchError(f"{self.step.title} cannot stand beside the table as a summary.")
        if not self.name.strip():
            raise WorkbenchError("A summary needs a name.")

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Summary":
        step = {key: value for key, value in stored.items() if key != "name"}
        return cls(str(stored.get("name", "")), parse_step(step, may_read=False))

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, **self.step.to_json()}


@dataclass(frozen=True, eq=False)
class Revision:
    """The whole state of a project after one action. Revision 0 is the table as read."""

    id: int
    parent: int | None
    label: str
    # The result of the action, such as "40 cells changed".
    detail: str = ""
    entries: Sequence[Entry] = ()
    rules: tuple[Rule, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    time: datetime = field(default_factory=_now)
    summaries: tuple[Summary, ...] = ()

    @property
    def steps(self) -> list[Entry]:
        """The entries in force. The ledger and the report number these from 1."""
        return [entry for entry in self.entries if entry.is_on]

    @property
    def hides_values(self) -> bool:
        return any(entry.step.hides_values for entry in self.steps)
