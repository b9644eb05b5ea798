"""Changing the list of steps anywhere but at its end. Later steps are fitted and run again."""

from collections.abc import Sequence
from dataclasses import replace

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.history.difference import Effect
from workbench.history.history import Draft, History
from workbench.history.revision import Entry, shared_start
from workbench.steps.step import Learned, Step
from workbench.wording import counted


def split_place(entries: Sequence[Entry]) -> int:
    """Where the split is, or where one would go."""
    fitting = (n for n, e in enumerate(entries) if e.is_on and (e.step.splits or e.step.learns))
    return next(fitting, len(entries))


def split_entry(entries: Sequence[Entry]) -> Entry | None:
    return next((entry for entry in entries if entry.is_on and entry.step.splits), None)


def with_step(
    history: History, draft: Draft, step: Step, reason: str = "", learned: Learned | None = None
) -> Draft:
    """Add a step at the end; a split goes in before the first step that learned from the data."""
    entries = draft.all_entries
    first = split_place(entries)
    if not step.splits or first == len(entries) or entries[first].step.splits:
        return history.extend(draft, step, reason, learned)
    later = entries[first:]
    try:
        draft = history.extend(history.rewound(draft, first), step, reason)
        for entry in progress.track(later):
            draft = history.rerun(draft, entry)
    except WorkbenchError as error:
        raise WorkbenchError(
            f"The split must come before “{later[0].step.describe()}”, which learned from all "
            f"rows, and it cannot. {error}"
        ) from error
    refitted = counted(sum(entry.is_on and entry.step.learns for entry in later), "earlier step")
    note = f"The split goes in first, and {refitted} will learn from the training rows alone."
    return replace(draft, notes=(*draft.notes, note))


def with_entries(history: History, wanted: Sequence[Entry]) -> Draft:
    """A draft of the current revision with these entries in place of its own.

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
    return draft


def _refuse_leaks(entries: Sequence[Entry]) -> None:
    steps = [entry.step for entry in entries if entry.is_on]
    split = next((n for n, step in enumerate(steps) if step.splits), 0)
    if early := next((step for step in steps[:split] if step.learns), None):
        raise WorkbenchError(
            f"“{early.describe()}” learns from the data, so it must come after the split."
        )
