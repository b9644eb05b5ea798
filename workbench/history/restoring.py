"""Running a stored history again, in a version whose steps may have changed since it was made."""

from collections.abc import Sequence
from dataclasses import replace

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.history.difference import Difference, Effect
from workbench.history.revision import Entry
from workbench.history.shared_list import SharedList, shared_start
from workbench.history.states import StateCache, run_step
from workbench.table.table import Table


class Restorer:
    """Converts stored entries to the form in which they run today. No entry is ever dropped."""

    def __init__(self, states: StateCache, notices: list[str]) -> None:
        self._states, self._notices = states, notices
        self._present: dict[Entry, Entry] = {}
        # The latest list as stored and as restored. The next one mostly starts the same.
        self._latest: tuple[Sequence[Entry], SharedList[Entry]] = (), SharedList()

    def restored(self, stored: Sequence[Entry]) -> Sequence[Entry]:
        known = shared_start(self._latest[0], stored)
        entries = self._latest[1][:known]
        for entry in progress.track(stored[known:]):
            if entry not in self._present:
                self._present[entry] = self._run(entry, entries) if entry.is_on else entry
            entries = entries.extended([self._present[entry]])
        self._latest = stored, entries
        return stored if shared_start(stored, entries) == len(stored) else entries

    def _run(self, entry: Entry, earlier: Sequence[Entry]) -> Entry:
        before = self._states.after(earlier)
        try:
            entry.step.check_learned(entry.learned)
            present, after = _adapted(entry, before)
        except WorkbenchError as error:
            self._tell(
                f"“{entry.step.describe()}” cannot run in this version of Workbench, so it is "
                f"switched off. {error}"
            )
            return replace(entry, is_on=False, fault=str(error), effect=Effect())
        difference = Difference(before, after)
        # A digest covers the columns' names too, which an earlier step may now give otherwise.
        is_literal = entry.step.operation == "correction" and difference.effect == entry.effect
        if difference.digest != entry.digest and not (is_literal and self._notices):
            self._tell(
                f"Step {sum(each.is_on for each in earlier) + 1} ({entry.step.describe()}) gives a "
                "different result in this version of Workbench than when it was made. "
                "Check it before you export."
            )
            # The digest stays, so that a saved copy names the step too.
            present = replace(present, effect=difference.effect)
        self._states.keep(present, after)
        return present

    def _tell(self, notice: str) -> None:
        # Adding a note to a step makes a second entry of it, which would repeat the notice.
        if notice not in self._notices:
            self._notices.append(notice)


def _adapted(entry: Entry, table: Table) -> tuple[Entry, Table]:
    try:
        return entry, run_step(entry.step, entry.id, table, entry.learned)[1]
    except WorkbenchError:
        if (step := entry.step.adapted_to(table)) is None:
            raise
        return replace(entry, step=step), run_step(step, entry.id, table, entry.learned)[1]
