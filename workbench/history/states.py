"""Running a step, caching the table after each entry, and rerunning a stored history."""

import json
import threading
from collections import Counter, OrderedDict
from collections.abc import Sequence
from dataclasses import replace

from workbench import progress
from workbench.engine.step import Learned, Step
from workbench.errors import CancelledError, WorkbenchError
from workbench.history.difference import Difference, Effect
from workbench.history.renames import with_following_conditions
from workbench.history.revision import Entry
from workbench.history.shared_list import SharedList, shared_start
from workbench.history.target_guard import guard_test_rows
from workbench.registry import package_of
from workbench.table.arrays import among
from workbench.table.column import lineage
from workbench.table.memory import release_memory
from workbench.table.row_ids import with_row_ids
from workbench.table.table import Table
from workbench.table.train_test import SPLIT_ID, TEST, TRAIN, is_test, training

# Past states may hold a third as much as the source table, and at least this.
MIN_BUDGET = 64 * 2**20
# The most recently used states also keep what was parsed and counted from them.
WARM_STATES = 2


def run_step(
    step: Step, step_id: int, table: Table, learned: Learned | None = None
) -> tuple[Learned, Table]:
    """Fit the step, unless told what it learned, and apply it."""
    is_stored = bool(learned)
    try:
        # A step may encode the accents in a column's name otherwise than the table does.
        spelt = {table[name].name: name for name in step.reads() if table[name].name != name}
        given = _renamed(table, spelt)
        if learned is None:
            learned = step.fit(training(given) if step.learns else given)
            if package_of(step.__module__):
                # What cannot be stored would make every later save of the project fail.
                json.dumps(learned, allow_nan=False)
        result = _renamed(step.apply(given, learned), {new: old for old, new in spelt.items()})
    except (WorkbenchError, CancelledError):
        raise
    except Exception as error:
        if is_stored and isinstance(error, KeyError):
            # Its type cannot require a key that only some of the step's methods have.
            raise step.damaged(f"{error} is missing") from error
        cause = "there is not enough memory" if isinstance(error, MemoryError) else repr(error)
        raise WorkbenchError(f"{step.title} failed, and nothing was changed: {cause}") from error
    if any(not column.id for column in result.columns):
        made_from = lineage(table.only(step.reads()).columns)
        result = result.with_columns(
            c if c.id else replace(c, id=f"s{step_id}:{c.name}", made_from=c.made_from or made_from)
            for c in result.columns
        )
    result = with_following_conditions(table, with_row_ids(result, step_id))
    if SPLIT_ID in table.by_id:
        _guard_split(step, table, result)
        result = guard_test_rows(step, table, result)
    return learned, result


def _renamed(table: Table, names: dict[str, str]) -> Table:
    if not names:
        return table
    return table.with_columns(
        c.renamed(names[c.name]) if c.name in names else c for c in table.columns
    )


def _guard_split(step: Step, before: Table, after: Table) -> None:
    """Refuse a result in which a row has moved between the training and the test part."""
    column = after.by_id.get(SPLIT_ID)
    if column is not None:
        if column.cells is before.by_id[SPLIT_ID].cells:
            return
        origin = before.rows.find(after.rows.ids)
        moved = is_test(after)[origin >= 0] != is_test(before)[origin[origin >= 0]]
        if among(column.distinct, (TRAIN, TEST)).all() and not moved.any():
            return
    raise WorkbenchError(
        f"{step.title} would lose track of which rows are for testing. Leave the column "
        f"{before.by_id[SPLIT_ID].name} out of it, or put this step before the split."
    )


class StateCache:
    """The table after each entry, cached within a budget or recomputed. Any thread may call."""

    def __init__(self, source: Table, budget: int | None = None) -> None:
        self._source = source
        self._source_buffers = _buffers(source)
        size = sum(self._source_buffers.values())
        self._budget = max(MIN_BUDGET, size // 3) if budget is None else budget
        self._tables: OrderedDict[Entry, Table] = OrderedDict()
        self._warm: list[Table] = [source]
        self._holders: Counter[int] = Counter()
        self._bytes_held = 0
        self._lock = threading.RLock()

    def peek(self, entries: Sequence[Entry]) -> Table:
        """Return a table to read a few cells from, without making it one of the recently used."""
        table = self._tables.get(entries[-1]) if entries else self._source
        return self.after(entries) if table is None else table

    def after(self, entries: Sequence[Entry]) -> Table:
        with self._lock:
            known = next(
                (n for n in range(len(entries), 0, -1) if entries[n - 1] in self._tables), 0
            )
            table = self._tables[entries[known - 1]] if known else self._source
            if known:
                self._tables.move_to_end(entries[known - 1])
        for entry in progress.track(entries[known:]):
            if entry.is_on:
                _, table = run_step(entry.step, entry.id, table, entry.learned)
            self.keep(entry, table)
        self._warm_up(table)
        return table

    def keep(self, entry: Entry, table: Table) -> None:
        with self._lock:
            if entry not in self._tables:
                self._tables[entry] = table
                self._count(table, 1)
            dropped = []
            while self._bytes_held > self._budget and len(self._tables) > WARM_STATES:
                dropped.append(self._tables.popitem(last=False)[1])
                self._count(dropped[-1], -1)
        self._warm_up(table)
        if dropped:
            # A column's cached results may refer to it, and so keep it alive.
            self._release(dropped)
            dropped.clear()
            release_memory()

    def _count(self, table: Table, change: int) -> None:
        for buffer, size in _buffers(table).items():
            if buffer in self._source_buffers:
                continue
            self._holders[buffer] += change
            if self._holders[buffer] == (change > 0):
                self._bytes_held += change * size
            if not self._holders[buffer]:
                del self._holders[buffer]

    def _warm_up(self, table: Table) -> None:
        with self._lock:
            if table is self._warm[-1]:
                return
            recent = [*(other for other in self._warm if other is not table), table]
            cooled, self._warm = recent[:-WARM_STATES], recent[-WARM_STATES:]
        self._release(cooled)

    def _release(self, tables: list[Table]) -> None:
        in_use = {column.cells for warm in self._warm for column in warm.columns}
        for cells in {column.cells for cold in tables for column in cold.columns} - in_use:
            cells.release()


def _buffers(table: Table) -> dict[int, int]:
    buffers = {id(table.rows.ids): table.rows.ids.nbytes}
    for column in table.columns:
        buffers |= column.cells.buffers()
    return buffers


class Restorer:
    """Reruns stored entries, whose steps may have changed since. No entry is ever dropped."""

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
