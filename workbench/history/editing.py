"""Changing the list of steps anywhere but at its end. Later steps are fitted and run again."""

from collections.abc import Sequence
from dataclasses import replace

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.history.difference import Effect
from workbench.history.history import Draft, History
from workbench.history.revision import Entry
from workbench.history.shared_list import shared_start
from workbench.steps.columns import SetMeaning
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
    """Add a step at the end. A split, and the naming of a target, go in before the steps that
    learned from the data, which are then fitted again."""
    entries = draft.all_entries
    place = len(entries)
    if step.splits and not split_entry(entries):
        place, what = split_place(entries), "The split"
        gain = "from the training rows alone"
    elif isinstance(step, SetMeaning) and step.role == "target":
        place, what = _target_place(history, draft, step), "Naming the target"
        gain = "again, knowing to keep its values out"
    if place == len(entries):
        return history.extend(draft, step, reason, learned)
    later = entries[place:]
    try:
        draft = history.extend(history.rewound(draft, place), step, reason)
        for entry in progress.track(later):
            draft = history.rerun(draft, entry)
    except WorkbenchError as error:
        raise WorkbenchError(
            f"{what} must come before “{later[0].step.describe()}”, which learned from the "
            f"data, and it cannot. {error}"
        ) from error
    refitted = counted(sum(entry.is_on and entry.step.learns for entry in later), "earlier step")
    return replace(
        draft, notes=(*draft.notes, f"{what} goes first, and {refitted} will learn {gain}.")
    )


def _target_place(history: History, draft: Draft, step: SetMeaning) -> int:
    """Before the first step that may have drawn on these columns to change another."""
    entries, ids = draft.all_entries, {c.id for c in draft.table.only(step.columns).columns}
    drawing = (n for n, e in enumerate(entries) if e.is_on and e.step.draws_on_other_columns)
    existing = (n for n in drawing if ids <= history.table_after(entries[:n]).by_id.keys())
    return next(existing, len(entries))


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
