"""Applying steps, editing the list of them, undo and redo."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workbench.engine.step import Step
from workbench.engine.step_registry import parse_step
from workbench.errors import WorkbenchError
from workbench.history.editing import with_entries, with_step
from workbench.history.history import Draft
from workbench.history.revision import Entry
from workbench.history.step_order import Placing
from workbench.prepare.splitting.split import Split
from workbench.project.base import ProjectBase

StepLike = Step | Mapping[str, Any]


class Changing(ProjectBase):
    def preview(self, *steps: StepLike, reason: str = "") -> Draft:
        """Run steps without keeping them. `commit` keeps the result."""
        draft = self.history.draft()
        for step in steps:
            draft = with_step(self.history, draft, parse_step(step), reason)
        return draft

    def commit(self, draft: Draft, label: str | None = None) -> list[Entry]:
        """Keep a preview, as one action to undo."""
        if draft.entries or draft.is_edit:
            self.history.commit(draft, label)
        return draft.added

    def apply(self, step: StepLike, reason: str = "") -> Entry:
        """Run a step and keep it. A step that fails changes nothing."""
        # Any other step that it calls for, such as the naming of the target, gets a later id.
        return min(self.commit(self.preview(step, reason=reason)), key=lambda entry: entry.id)

    def undo(self) -> bool:
        """Go back one action. False if there is none."""
        return self.history.undo()

    def redo(self) -> bool:
        return self.history.redo()

    def edit_step(self, entry: Entry, step: StepLike) -> list[str]:
        """Give an earlier step other parameters. Like every edit of the list, this replays the
        later steps, can be undone, and returns a sentence for each that no longer fits."""
        return self._keep_edit(self.preview_edit(entry, step), "Changed", entry)

    def preview_edit(self, entry: Entry, step: StepLike) -> Draft:
        step = parse_step(step)
        if isinstance(step, Split) and entry.is_on and entry.step.splits:
            _, step = Placing(self.history, self.history.current.entries).placed(step)
        return self._with(entry, replace(entry, step=step, is_on=True))

    def switch_step(self, entry: Entry, on: bool) -> list[str]:
        draft = self._with(entry, replace(entry, is_on=on, fault=""))
        return self._keep_edit(draft, "Switched on" if on else "Switched off", entry)

    def delete_step(self, entry: Entry) -> list[str]:
        return self._keep_edit(self._with(entry, None), "Deleted the step", entry)

    def move_step(self, entry: Entry, place: int) -> list[str]:
        """`place` counts from 0 among all entries, those switched off included."""
        entries = list(self.history.current.entries)
        entries.insert(place, entries.pop(self._place_of(entry)))
        return self._keep_edit(with_entries(self.history, entries), "Moved", entry)

    def note_step(self, entry: Entry, note: str) -> None:
        place, draft = self._place_of(entry), self.history.draft()
        noted, *later = draft.base.entries[place:]
        draft = replace(draft, kept=place, entries=(replace(noted, note=note), *later))
        self.history.commit(draft, f"Added a note to: {noted.step.describe()}", note)

    def _place_of(self, entry: Entry) -> int:
        ids = [other.id for other in self.history.current.entries]
        if entry.id not in ids:
            raise WorkbenchError(f"“{entry.step.describe()}” is not among the steps.")
        return ids.index(entry.id)

    def _with(self, old: Entry, new: Entry | None) -> Draft:
        place, entries = self._place_of(old), self.history.current.entries
        wanted = [*entries[:place], *([new] if new else []), *entries[place + 1 :]]
        draft = with_entries(self.history, wanted)
        if (
            new
            and new.is_on
            and (fault := next(e.fault for e in draft.all_entries if e.id == new.id))
        ):
            raise WorkbenchError(fault)
        return draft

    def _keep_edit(self, draft: Draft, verb: str, entry: Entry) -> list[str]:
        self.commit(draft, f"{verb}: {entry.step.describe()}")
        return list(draft.notes)
