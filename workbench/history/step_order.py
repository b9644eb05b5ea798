"""Moving the split and the choice of target ahead of the steps that would otherwise leak.

A step can spare the test rows' target only if both come before it.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import TypeVar

from workbench.engine.splitting_step import SplittingStep, as_split
from workbench.engine.step import Step
from workbench.history.history import History
from workbench.history.revision import Entry
from workbench.history.target_guard import guarded_ids, ids_of, is_by_hand
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import leaky_ids, target_ids
from workbench.transform.columns import SetMeaning

S = TypeVar("S", bound=SplittingStep)


@dataclass(frozen=True)
class Move:
    """A reordering: `what` goes in at `place`, and `rest` is all that runs from there on."""

    what: str
    place: int
    rest: Sequence[Entry | Step]
    # Steps that used the target give it up. Those that go on to make the target may not.
    names_target: bool = False


def is_sensitive(step: Step) -> bool:
    """Whether it may act otherwise once the test rows and the target are known."""
    use = step.column_use()
    return bool(step.learns or use.estimated or use.predictors)


class StepOrder:
    """Finds where the split and the target belong in a list of entries. Any thread may call."""

    def __init__(self, history: History, entries: Sequence[Entry]) -> None:
        self._history, self._entries = history, entries
        self._on = [(place, entry) for place, entry in enumerate(entries) if entry.is_on]
        self._split = next((place for place, entry in self._on if entry.step.splits), None)
        self._result = self._before(len(entries))

    def next_move(self) -> Move | None:
        """Return the next move that is needed, or None if all is in its place."""
        for column in self._targets():
            if move := self._naming_move(column) or self._origins_move(column):
                return move
        if self._split is None or (place := self.split_place()) == self._split:
            return None
        entry, passed = self._entries[self._split], self._entries[place : self._split]
        split = as_split(entry.step)
        assert split
        moved = replace(entry, step=self._taken_back(split, self._split, place))
        return Move("The split", place, [moved, *passed, *self._entries[self._split + 1 :]])

    def split_place(self) -> int:
        """Find the first step that learns, or that would treat test rows otherwise once split."""
        for place, entry in self._on:
            if entry.step.splits or entry.step.learns:
                return place
            if entry.effect.cells_changed and (is_sensitive(entry.step) or self._may_fill(entry)):
                before = self._before(place)
                presumed = guarded_ids(self._result) - target_ids(self._result)
                if self._endangers(place, target_ids(before) | presumed, leaky_ids(before)):
                    return place
        return len(self._entries)

    def placed(self, split: S) -> tuple[int, S]:
        """Return where a new split would go, and in what form. It replaces any existing one."""
        place = self.split_place() if self._split is None else self._split
        present = None if self._split is None else as_split(self._entries[place].step)
        if present and present.key_name == split.key_name:
            return place, split.with_earlier_steps(present.earlier_steps())
        return place, self._taken_back(split.with_earlier_steps([]), len(self._entries), place)

    def _before(self, place: int) -> Table:
        return self._history.table_after(self._entries[:place])

    def _targets(self) -> list[Column]:
        """Find the targets by role or, if no column has that role, by a step's parameter."""
        ids = target_ids(self._result)
        if not ids and self._split is not None and not self._namings("target"):
            named = ((place, entry.step.setting("target")) for place, entry in self._on[::-1])
            ids = next((frozenset(ids_of(self._before(p), [n])) for p, n in named if n), ids)
        return [column for column in self._result.columns if column.id in ids]

    def _namings(self, role: str | None = None) -> list[tuple[int, Step]]:
        steps = ((place, entry.step) for place, entry in self._on if entry.step.setting("role"))
        return [(place, step) for place, step in steps if role in (None, step.setting("role"))]

    def _naming_move(self, target: Column) -> Move | None:
        if (place := next(self._places_unaware_of(target.id), None)) is None:
            return None
        naming = SetMeaning(columns=(self._before(place).by_id[target.id].name,), role="target")
        rest: list[Entry | Step] = [naming, *self._entries[place:]]
        later = [
            (at, step)
            for at, step in self._namings()
            if at > place and target.id in ids_of(self._before(at), step.reads())
        ]
        # The user's own step moves if it does nothing else.
        if len(later) == 1 and later[0][1] == naming.changed(columns=later[0][1].reads()[:1]):
            rest[0] = replace(self._entries[later[0][0]], step=naming)
            del rest[later[0][0] - place + 1]
        return Move(f"Naming {target.name} as the target", place, rest, names_target=True)

    def _places_unaware_of(self, id: str) -> Iterator[int]:
        """Yield the places of the steps that ran on the column before it was named the target."""
        for place, entry in self._on:
            step = entry.step
            if not (is_sensitive(step) or self._may_fill(entry)):
                continue
            before = self._before(place)
            if id not in before.by_id or id in target_ids(before):
                continue
            # Test rows may also have been spared in a column that only counted as the target.
            targets = {id} | (guarded_ids(before) - target_ids(before))
            if (
                step.column_use().is_multivariate
                or (step.learns and before.by_id[id].name in entry.effect.cells_by_column)
                or self._endangers(place, targets, leaky_ids(before, {id}))
            ):
                yield place

    def _origins_move(self, target: Column) -> Move | None:
        """Protect a column that the target is made from as a target, until the target is made."""
        if self._split is None or not target.made_from:
            return None
        adding = (place for place, entry in self._on if entry.effect.columns_added)
        made = next(place for place in adding if target.id in self._before(place + 1).by_id)
        # A summary's rows are new ones, whatever was done to the rows that it sums up.
        since = max((p for p, e in self._on if p <= made and e.effect.replaced_by), default=-1)
        for place, entry in self._on:
            if not (since < place < made and (names := entry.step.column_use().estimated)):
                continue
            before, then = self._before(place), self._before(made)
            estimated = ids_of(before, names) & target.made_from
            for id in sorted(estimated - target_ids(before)):
                origin, last = before.by_id[id], then.by_id.get(id)
                naming = SetMeaning(columns=(origin.name,), role="target")
                undoing = [SetMeaning(columns=(last.name,), role=last.meaning.role)] if last else []
                rest: list[Entry | Step] = [naming, *self._entries[place:made], *undoing]
                rest += self._entries[made:]
                return Move(f"Sparing {origin.name}, which the target is made from,", place, rest)
        return None

    def _endangers(self, place: int, targets: Set[str], answers: Set[str]) -> bool:
        entry, before = self._entries[place], self._before(place)
        use = entry.step.column_use()
        if ids_of(before, use.estimated) & targets or ids_of(before, use.predictors) & answers:
            return True
        if not self._may_fill(entry):
            return False
        after = self._before(place + 1)
        changed = ids_of(after, entry.effect.cells_by_column) & targets
        return any(after.by_id[id].missing_count < before.by_id[id].missing_count for id in changed)

    @staticmethod
    def _may_fill(entry: Entry) -> bool:
        return bool(entry.effect.cells_changed) and not is_by_hand(entry.step)

    def _taken_back(self, split: S, start: int, place: int) -> S:
        """Adapt a split to an earlier place, by embedding the steps that made its key column."""
        own = split.earlier_steps()
        names = [
            *filter(None, [split.key_name]),
            *(name for step in own for name in _named_by(step)),
        ]
        needed = ids_of(self._before(start), names)
        for at, entry in reversed(self._on) if needed else ():
            if place <= at < start and not entry.step.splits:
                before = self._before(at)
                if _alters(entry, before, self._before(at + 1), needed):
                    own.insert(0, entry.step)
                    needed |= ids_of(before, _named_by(entry.step))
        return split.with_earlier_steps(own)


def _named_by(step: Step) -> list[str]:
    """List the columns that a step names, including those that it needs only to learn."""
    return [*step.reads(), *(value for value in vars(step).values() if isinstance(value, str))]


def _alters(entry: Entry, before: Table, after: Table, ids: Set[str]) -> bool:
    for new in (after.by_id[id] for id in ids if id in after.by_id):
        old = before.by_id.get(new.id)
        if old is None or old.name != new.name or new.name in entry.effect.cells_by_column:
            return True
        if old.meaning.changed(role=new.meaning.role) != new.meaning:
            return True
    return False
