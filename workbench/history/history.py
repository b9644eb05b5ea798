"""The undo history: a tree of revisions, with undo and redo moving about in it."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from workbench.display import Displayed, Listing
from workbench.engine.rule import Rule
from workbench.engine.step import Learned, Step
from workbench.engine.verdicts import Verdict
from workbench.errors import WorkbenchError
from workbench.history.difference import Difference, Effect
from workbench.history.renames import following_rules, following_summaries
from workbench.history.revision import Entries, Entry, Revision, Summary
from workbench.history.shared_list import SharedList, shared_start
from workbench.history.states import Restorer, StateCache, run_step
from workbench.table.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Draft(Displayed):
    """Steps that have run but are not yet part of the history.

    The preview shows a draft, and committing it keeps that very result.
    """

    base: Revision
    start: Table
    table: Table
    # How many of the base's entries stay as they are, and the entries that follow those.
    kept: int
    entries: Sequence[Entry] = ()
    # What the user should know before committing, in sentences.
    notes: tuple[str, ...] = ()
    # The last step's own difference, which is the draft's too if there is only one.
    latest: Difference | None = None

    @property
    def all_entries(self) -> SharedList[Entry]:
        return SharedList(self.base.entries)[: self.kept].extended(self.entries)

    @property
    def is_edit(self) -> bool:
        """Whether it changes earlier steps, and does not only add to them."""
        return self.kept < len(self.base.entries)

    @property
    def added(self) -> list[Entry]:
        """Its new steps, without the earlier ones that ran again."""
        earlier = {entry.id for entry in self.base.entries[self.kept :]}
        return [entry for entry in self.entries if entry.id not in earlier]

    @cached_property
    def difference(self) -> Difference:
        if self.latest is not None and self.latest.before is self.start:
            return self.latest
        return Difference(self.start, self.table)

    def listing(self) -> Listing:
        steps = Entries(self.added).listing()
        return replace(steps, title=f"Preview of {steps.title}", notes=[*steps.notes, *self.notes])


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that a view needs of a history at one moment. Safe to hand to another thread."""

    revision: Revision
    table: Table
    # The revisions from the source to the current one, and on through what redo would restore.
    line: tuple[Revision, ...]
    # The tips of the branches that were undone and then left for another action.
    undone: tuple[Revision, ...]

    @property
    def can_undo(self) -> bool:
        return self.revision is not self.line[0]

    @property
    def can_redo(self) -> bool:
        return self.revision is not self.line[-1]


class History:
    """The tree of revisions. One thread at a time may commit or move; any may use drafts."""

    def __init__(
        self,
        source: Table,
        revisions: dict[int, Revision],
        current: int = 0,
        redo_to: dict[int, int] | None = None,
    ) -> None:
        self.source = source
        self.revisions = revisions
        self.current = revisions[current]
        # Redo goes to the child most recently left or made. Only those that are not the newest
        # child are noted, so that a move costs the same however long the history is.
        self._newest_child = {each.parent: each.id for each in revisions.values()}
        self.redo_to = self._detours(redo_to or {})
        # What the user should know about stored steps that no longer do what they did.
        self.notices: list[str] = []
        # The journal is told of each move before it is made. If it raises, the move is not made.
        self.journal: Callable[[Revision, Mapping[int, int]], None] | None = None
        self._states = StateCache(source)
        self._latest: Difference | None = None
        used = (entry.id for revision in revisions.values() for entry in self._new_in(revision))
        self._step_ids = itertools.count(max(used, default=0) + 1)
        self._restorer = Restorer(self._states, self.notices)
        self._unrestored = set(revisions)

    @property
    def table(self) -> Table:
        return self._states.after(self.current.entries)

    def table_after(self, entries: Sequence[Entry]) -> Table:
        return self._states.after(entries)

    def peek(self, entries: Sequence[Entry]) -> Table:
        return self._states.peek(entries)

    def parent_of(self, revision: Revision) -> Revision | None:
        return None if revision.parent is None else self.revisions[revision.parent]

    def snapshot(self) -> Snapshot:
        line = [current := self.current]
        while parent := self.parent_of(line[-1]):
            line.append(parent)
        line.reverse()
        while (child := self._redone(line[-1])) is not None:
            line.append(self.revisions[child])
        revisions = list(self.revisions.values())
        inner = {revision.parent for revision in revisions} | {line[-1].id}
        undone = tuple(revision for revision in revisions if revision.id not in inner)
        return Snapshot(current, self._states.after(current.entries), tuple(line), undone)

    def reserve_step_ids(self, last: int) -> None:
        """Reserve the ids up to `last`, which a recipe's steps keep."""
        self._step_ids = itertools.count(max(next(self._step_ids), last + 1))

    def draft(self) -> Draft:
        base = self.current
        table = self._states.after(base.entries)
        return Draft(base, table, table, len(base.entries))

    def extend(
        self, draft: Draft, step: Step, reason: str = "", learned: Learned | None = None
    ) -> Draft:
        entry = Entry(next(self._step_ids), step, {}, Effect(), "", reason)
        extended = self.rerun(draft, entry, learned)
        notes = step.notes_as_learned(draft.table, learned or {})
        return replace(extended, notes=(*extended.notes, *notes))

    def rerun(self, draft: Draft, entry: Entry, learned: Learned | None = None) -> Draft:
        """Put an entry at the end of a draft, fitted afresh unless told what it learned."""
        table = draft.table
        if entry.is_on:
            learned, table = run_step(entry.step, entry.id, table, learned)
        difference = Difference(draft.table, table)
        entry = replace(
            entry,
            learned=learned or {},
            effect=difference.effect,
            digest=difference.digest,
            fault="" if entry.is_on else entry.fault,
        )
        entries = SharedList(draft.entries).extended([entry])
        return replace(draft, table=table, entries=entries, latest=difference)

    def rewound(self, draft: Draft, count: int) -> Draft:
        """Return the draft with only its first `count` entries."""
        entries, kept = draft.all_entries[:count], min(count, draft.kept)
        table = self._states.after(entries)
        return replace(draft, table=table, kept=kept, entries=entries[kept:], latest=None)

    def commit(
        self,
        draft: Draft,
        label: str | None = None,
        detail: str | None = None,
        rules: Sequence[Rule] | None = None,
        verdicts: Sequence[Verdict] | None = None,
        summaries: Sequence[Summary] | None = None,
    ) -> Revision:
        """Make a revision of the draft, with any rules, verdicts or summaries as given."""
        base = self.current
        if draft.base is not base:
            raise WorkbenchError("The table has changed since this was previewed. Try it again.")
        if detail is None:
            detail = draft.difference.effect.describe() if draft.entries or draft.is_edit else ""
        revision = Revision(
            id=len(self.revisions),
            parent=base.id,
            label=label or "; ".join(entry.step.describe() for entry in draft.added),
            detail=detail,
            entries=draft.all_entries,
            rules=following_rules(base.rules, draft.start, draft.table)
            if rules is None
            else tuple(rules),
            verdicts=base.verdicts if verdicts is None else tuple(verdicts),
            summaries=following_summaries(base.summaries, draft.start, draft.table)
            if summaries is None
            else tuple(summaries),
        )
        if draft.entries:
            self._states.keep(draft.entries[-1], draft.table)
        self._move(revision)
        self._latest = draft.latest
        return revision

    def difference(self, before: Table, after: Table) -> Difference:
        """Return the difference of two tables, reusing the latest step's if it is the same."""
        latest, self._latest = self._latest, None
        if latest and latest.before is before and latest.after is after:
            return latest
        return Difference(before, after)

    def undo(self) -> bool:
        if (parent := self.current.parent) is not None:
            self.jump(parent)
        return parent is not None

    def redo(self) -> bool:
        if (child := self._redone(self.current)) is not None:
            self.jump(child)
        return child is not None

    def jump(self, revision_id: int) -> None:
        """Go to any revision, on this branch or on one that was undone."""
        if revision_id not in self.revisions:
            raise WorkbenchError(f"There is no revision {revision_id}.")
        # These may be cancelled or fail, so they come before anything is changed.
        target = self._restore(self.revisions[revision_id])
        self._states.after(target.entries)
        self._move(target)

    def restore(self) -> None:
        """Rerun the steps of a history loaded from a file. Undone ones run when they are redone."""
        self.current = self._restore(self.current)

    def differences(self, revision: Revision) -> Iterator[tuple[Entry, Difference]]:
        """Yield each of a revision's active entries with what it changed, in order."""
        before, entries = self.source, SharedList(revision.entries)
        for count, entry in enumerate(entries, start=1):
            after = self._states.after(entries[:count])
            if entry.is_on:
                yield entry, Difference(before, after)
            before = after

    def _restore(self, revision: Revision) -> Revision:
        """Return the revision with its entries as they run today. The file keeps its own."""
        if revision.id in self._unrestored:
            entries = self._restorer.restored(revision.entries)
            if entries is not revision.entries:
                revision = self.revisions[revision.id] = replace(revision, entries=entries)
            self._unrestored.remove(revision.id)
        return revision

    def _move(self, target: Revision) -> None:
        # Walk up to the common ancestor, above which redo already leads this way. A child's id is
        # larger than its parent's.
        path, here, there = {}, self.current, target
        while here.id != there.id:
            if here.id > there.id:
                here = self.revisions[here.parent or 0]
            else:
                path[there.parent or 0] = there.id
                there = self.revisions[there.parent or 0]
        is_new = target.id not in self.revisions
        redo_to = self._detours(self.redo_to | path)
        if is_new:
            redo_to.pop(self.current.id, None)
        if self.journal:
            self.journal(target, redo_to)
        if is_new:
            self.revisions[target.id] = target
            self._newest_child[target.parent] = target.id
        self.current, self.redo_to = target, redo_to

    def _redone(self, revision: Revision) -> int | None:
        return self.redo_to.get(revision.id, self._newest_child.get(revision.id))

    def _detours(self, redo_to: Mapping[int, int]) -> dict[int, int]:
        return {at: child for at, child in redo_to.items() if child != self._newest_child.get(at)}

    def _new_in(self, revision: Revision) -> Sequence[Entry]:
        parent = self.parent_of(revision)
        return revision.entries[shared_start(parent.entries if parent else (), revision.entries) :]
