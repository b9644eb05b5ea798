"""Editing the list of steps. Each edit is one action, and replays the steps that follow."""

from dataclasses import replace

from workbench.engine.splitting_step import as_split
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.history.editing import with_entries
from workbench.history.history import Draft, History
from workbench.history.revision import Entry
from workbench.history.step_order import StepOrder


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
