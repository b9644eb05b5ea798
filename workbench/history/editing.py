"""Changing the list of steps anywhere but at its end. Later steps are fitted and run again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from workbench import progress
from workbench.engine.splitting_step import as_split
from workbench.engine.step import Learned, Step
from workbench.errors import WorkbenchError
from workbench.history.difference import Effect
from workbench.history.history import Draft, History
from workbench.history.revision import Entry
from workbench.history.shared_list import shared_start
from workbench.history.step_order import Move, StepOrder, is_sensitive
from workbench.history.target_guard import guard_notes
from workbench.table.table import Table
from workbench.table.train_test import SPLIT_ID, leaky_ids, target_ids


def split_entry(entries: Sequence[Entry]) -> Entry | None:
    return next((entry for entry in entries if entry.is_on and entry.step.splits), None)


def with_step(
    history: History, draft: Draft, step: Step, reason: str = "", learned: Learned | None = None
) -> Draft:
    """Add a step at the end.

    A split, and the naming of a target, go in before the steps that need to know of them, which are
    then fitted again.
    """
    before = draft.table
    if (split := as_split(step)) and not split.earlier_steps() and SPLIT_ID not in before.by_id:
        before.only(step.reads())
        place, placed = StepOrder(history, draft.all_entries).placed(split)
        # Going straight to its place saves splitting twice, unless the target must be named first.
        if later := draft.all_entries[place:]:
            with suppress(WorkbenchError):
                move = Move("The split", place, [placed, *later])
                return in_safe_order(history, _moved(history, draft, move, reason))
    draft = history.extend(draft, step, reason, learned)
    names_target = step.setting("target") or target_ids(draft.table) - target_ids(before)
    # An earlier step's parameter may have named the target, without giving it the role.
    may_need_target = SPLIT_ID in before.by_id and not target_ids(before) and is_sensitive(step)
    if step.splits or names_target or may_need_target:
        draft = in_safe_order(history, draft)
    return replace(draft, notes=(*draft.notes, *guard_notes(step, before, draft.table)))


def with_early_split(
    history: History, draft: Draft, steps: Sequence[Step], reason: str = ""
) -> Draft:
    """Put a split, and the steps that it needs first, where a split belongs. Unlike `with_step`,
    this can go by a column that later steps remove."""
    place = StepOrder(history, draft.all_entries).split_place()
    move = Move("The split", place, [*steps, *draft.all_entries[place:]])
    return in_safe_order(history, _moved(history, draft, move, reason))


def in_safe_order(history: History, draft: Draft) -> Draft:
    while move := StepOrder(history, draft.all_entries).next_move():
        draft = _moved(history, draft, move, "To keep the test rows' target as it is.")
    return draft


def _moved(history: History, draft: Draft, move: Move, reason: str) -> Draft:
    """Carry out a move and rerun the steps after it. Any new step is given `reason`."""
    first = f"“{draft.all_entries[move.place].step.describe()}”"
    draft = history.rewound(draft, move.place)
    for item in progress.track(move.rest):
        try:
            if not isinstance(item, Entry):
                draft = history.extend(draft, item, reason)
            elif move.names_target:
                draft = _rerun_knowing_target(history, draft, item)
            else:
                draft = history.rerun(draft, item)
        except WorkbenchError as error:
            failed = (item.step if isinstance(item, Entry) else item).describe()
            raise WorkbenchError(
                f"{move.what} must come before {first}, and then “{failed}” cannot run. {error}"
            ) from error
    note = f"{move.what} goes before {first}, and the steps from there on run again."
    return replace(draft, notes=(*draft.notes, note))


def _rerun_knowing_target(history: History, draft: Draft, entry: Entry) -> Draft:
    """Rerun a step without what is now the target, or switch it off if it cannot run at all."""
    answers = {draft.table.by_id[id].name for id in leaky_ids(draft.table)}
    if not entry.is_on or (step := entry.step.leaving_out(answers)) == entry.step:
        return history.rerun(draft, entry)
    if step is None:
        with suppress(WorkbenchError):
            return history.rerun(draft, entry)
    fate = "is switched off" if step is None else "now does without it"
    note = f"“{entry.step.describe()}” used the target, so it {fate}."
    draft = history.rerun(draft, replace(entry, step=step or entry.step, is_on=step is not None))
    return replace(draft, notes=(*draft.notes, note))


def order_notices(history: History) -> list[str]:
    """Warn if a stored history's split or target comes too late to protect the test rows."""
    entries = history.current.entries
    if not split_entry(entries) or not (move := StepOrder(history, entries).next_move()):
        return []
    return [
        f"{move.what} should come before “{entries[move.place].step.describe()}”, which may have "
        "changed or used the test rows' target. Switch that step off and on again to mend this."
    ]


def with_entries(history: History, wanted: Sequence[Entry]) -> Draft:
    """Make a draft of the current revision with these entries in place of its own.

    A step that no longer fits is switched off and named in the notes. It is tried again at the
    next edit, which may well make it fit.
    """
    _refuse_leaks(wanted)
    draft = history.draft()
    kept = shared_start(draft.base.entries, wanted)
    draft = history.rewound(draft, kept)
    for entry in progress.track(wanted[kept:]):
        try:
            draft = history.rerun(draft, replace(entry, is_on=entry.is_on or bool(entry.fault)))
        except WorkbenchError as error:
            off = replace(entry, is_on=False, fault=str(error), effect=Effect())
            note = f"“{entry.step.describe()}” no longer fits, so it is switched off. {error}"
            draft = replace(draft, entries=(*draft.entries, off), notes=(*draft.notes, note))
    _refuse_leaks(draft.all_entries)
    return in_safe_order(history, draft)


def _refuse_leaks(entries: Sequence[Entry]) -> None:
    steps = [entry.step for entry in entries if entry.is_on]
    split = next((n for n, step in enumerate(steps) if step.splits), 0)
    if early := next((step for step in steps[:split] if step.learns), None):
        raise WorkbenchError(
            f"“{early.describe()}” learns from the data, so it must come after the split."
        )


def preview_edit(history: History, entry: Entry, step: Step) -> Draft:
    """Return a draft in which `step` takes the place of the entry's step."""
    if (split := as_split(step)) and entry.is_on and entry.step.splits:
        _, step = StepOrder(history, history.current.entries).placed(split)
    return preview_replacement(history, entry, replace(entry, step=step, is_on=True))


def preview_replacement(history: History, old: Entry, new: Entry | None) -> Draft:
    """Return a draft with `new` in place of `old`, or without `old`. The new entry must run."""
    place, entries = _index(history, old), history.current.entries
    draft = with_entries(
        history, [*entries[:place], *([new] if new else []), *entries[place + 1 :]]
    )
    if new and new.is_on and (fault := next(e.fault for e in draft.all_entries if e.id == new.id)):
        raise WorkbenchError(fault)
    return draft


def preview_move(history: History, entry: Entry, place: int) -> Draft:
    entries = list(history.current.entries)
    entries.insert(place, entries.pop(_index(history, entry)))
    return with_entries(history, entries)


def table_before(history: History, entry: Entry) -> Table:
    draft = history.draft()
    ids = [other.id for other in draft.all_entries]
    return history.rewound(draft, ids.index(entry.id)).table if entry.id in ids else draft.table


def add_note(history: History, entry: Entry, note: str) -> None:
    """A note changes no result, so no step is run again."""
    place, draft = _index(history, entry), history.draft()
    noted, *later = draft.base.entries[place:]
    draft = replace(draft, kept=place, entries=(replace(noted, note=note), *later))
    history.commit(draft, f"Added a note to: {noted.step.describe()}", note)


def _index(history: History, entry: Entry) -> int:
    ids = [other.id for other in history.current.entries]
    if entry.id not in ids:
        raise WorkbenchError(f"“{entry.step.describe()}” is not among the steps.")
    return ids.index(entry.id)
