"""Changes that the grid can show in place of the table. Looking at one changes nothing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from workbench.gui.state.problems import Problems
from workbench.gui.state.sheet import Sheet
from workbench.history.difference import Difference
from workbench.history.history import History
from workbench.history.revision import Entry, Revision
from workbench.table.table import Rows


class ChangeView(ABC):
    # Whether it stays on screen when the project changes.
    outlasts_actions = True

    @property
    @abstractmethod
    def label(self) -> str: ...

    @abstractmethod
    def sheet(self, history: History, problems: Problems) -> Sheet:
        """Build the sheet that shows the change. This runs off the GUI thread."""


@dataclass(frozen=True)
class ChangedCellsView(ChangeView):
    label = "Changes since the source"

    def sheet(self, history: History, problems: Problems) -> Sheet:
        difference = Difference(history.source, problems.table)
        sheet = Sheet.of_change(difference, problems, only_affected=True)
        return replace(sheet, rows=Rows.numbered(0)) if difference.effect.is_nothing else sheet


@dataclass(frozen=True)
class RemovedRowsView(ChangeView):
    label = "Removed rows"

    def sheet(self, history: History, problems: Problems) -> Sheet:
        source, table = history.source, problems.table
        removed = source.rows.ids[table.rows.find(source.rows.ids) < 0]
        return Sheet(table, Rows(removed), problems, source.columns, source)


@dataclass(frozen=True)
class StepChangeView(ChangeView):
    outlasts_actions = False
    revision: Revision
    entry: Entry

    @property
    def label(self) -> str:
        return f"What step {self.revision.steps.index(self.entry) + 1} did"

    def sheet(self, history: History, problems: Problems) -> Sheet:
        place = self.revision.entries.index(self.entry)
        before, after = (history.table_after(self.revision.entries[:n]) for n in (place, place + 1))
        return Sheet.of_change(Difference(before, after), Problems(after, []), only_affected=True)
