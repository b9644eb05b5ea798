"""Applying the fixes that findings suggest."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

import numpy as np

from workbench import progress
from workbench.display import Listing
from workbench.engine.finding import Confidence, Finding, joined_steps
from workbench.engine.step import Step
from workbench.history.history import Draft, History
from workbench.history.revision import Entries, Entry
from workbench.table.arrays import Mask
from workbench.table.table import Table
from workbench.wording import counted

# One fix can uncover the next (trimming reveals a duplicate), but never in a chain this long.
MAX_ROUNDS = 25


def accept_label(confidence: Confidence) -> str:
    return f"Fixed everything {confidence}"


Scan = Callable[[Table], list[Finding]]


class Accepted(Entries):
    """The entries that accepting added. `awaiting` holds the findings left to a person."""

    def __init__(self, entries: Iterable[Entry], awaiting: Iterable[Finding] = ()) -> None:
        super().__init__(entries)
        self.awaiting = list(awaiting)

    def listing(self) -> Listing:
        listing = super().listing()
        return replace(listing, notes=[*listing.notes, awaiting_note(self.awaiting)])


def awaiting_note(findings: list[Finding]) -> str:
    """Say in a sentence how many fixes were left out of a bulk accept, if any were."""
    if not findings:
        return ""
    subject = counted(len(findings), "other fix awaits", "other fixes await")
    return f"{subject} a decision."


def with_fixes(history: History, draft: Draft, findings: Iterable[Finding]) -> Draft:
    """Apply the fixes of findings that do not overlap.

    Fixes of one check share a step where they can, and a step that changes nothing is left out.
    """
    by_check: dict[str, list[Finding]] = {}
    for finding in findings:
        by_check.setdefault(finding.check, []).append(finding)
    for alike in by_check.values():
        for step in joined_steps([step for finding in alike for step in finding.fix_steps]):
            extended = history.extend(draft, step, _reason(step, alike))
            if not extended.entries[-1].effect.is_nothing:
                draft = extended
    return draft


def with_restating_fixes(
    history: History, confidence: Confidence, scan: Scan
) -> tuple[Draft, list[Finding]]:
    """Fix and rescan until nothing at this confidence or above has a fix that restates.

    Also return the findings that are as certain, but whose fix replaces and so awaits a decision.
    """
    draft = history.draft()
    for _ in range(MAX_ROUNDS):
        found = [f for f in scan(draft.table) if f.fix and f.is_at_least(confidence)]
        fixable = [finding for finding in found if finding.restates]
        start = draft
        # A fix that turns out to change nothing must not block those that it overlaps.
        while fixable and draft is start:
            progress.report()
            chosen = _compatible(fixable, draft.table)
            draft = with_fixes(history, draft, chosen)
            fixable = [finding for finding in fixable if finding not in chosen]
        if draft is start:
            break
    return draft, [finding for finding in found if not finding.restates]


def with_chosen_fixes(history: History, findings: Iterable[Finding], scan: Scan) -> Draft:
    """Apply the fixes of findings that may overlap, or predate the latest changes.

    Each is looked up afresh when its turn comes, so none works from evidence that is gone.
    """
    draft, waiting = history.draft(), [finding for finding in findings if finding.fix]
    while waiting:
        fresh: dict[Hashable, list[Finding]] = {}
        for finding in scan(draft.table):
            fresh.setdefault(finding.key.subject, []).append(finding)
        origins = {
            now: then
            for then in waiting
            for found in fresh.get(then.key.subject, ())
            if found.follows(then.key) or then.origins
            if (now := _as_decided(found, then)) and now.fix
        }
        chosen = _compatible(list(origins), draft.table)
        draft = with_fixes(history, draft, chosen)
        waiting = list(dict.fromkeys(then for now, then in origins.items() if now not in chosen))
    return draft


def _as_decided(now: Finding, then: Finding) -> Finding | None:
    """Limit a replacing fix to the cells that the user saw, without any that came up since."""
    if now.restates and now.key == then.key:
        return now
    shown = {part.column: part.rows for part in then.flagged if part.rows is not None}
    kept = [
        np.ones(1, bool) if part.rows is None else np.isin(part.rows, shown.get(part.column, ()))
        for part in now.flagged
    ]
    return now.narrowed(kept, spare_the_rest=True)


def _compatible(findings: list[Finding], table: Table) -> list[Finding]:
    """Choose the findings that can be fixed together.

    The rest wait for a rescan, since their evidence is about to change: a column takes fixes from
    one check at a time, a cell takes one fix, and whole rows wait for the cells.
    """
    # Non-records are removed first, since a fix that had to skip them would name rows.
    if non_records := [finding for finding in findings if finding.removes_non_records]:
        return non_records
    on_cells = [finding for finding in findings if all(p.column for p in finding.flagged)]
    if not on_cells:
        return findings[:1]
    chosen = []
    owners: dict[str, str] = {}
    taken: dict[str, Mask] = {}
    for finding in on_cells:
        names = {name for step in finding.fix_steps for name in step.reads()}
        names |= set(finding.column_names(table))
        cells = [
            (str(part.column), slice(None) if part.rows is None else table.rows.find(part.rows))
            for part in finding.flagged
        ]
        if any(owners.get(name, finding.check) != finding.check for name in names):
            continue
        if any(column in taken and taken[column][rows].any() for column, rows in cells):
            continue
        chosen.append(finding)
        owners |= dict.fromkeys(names, finding.check)
        for column, rows in cells:
            taken.setdefault(column, np.zeros(len(table), bool))[rows] = True
    return chosen


def _reason(step: Step, findings: list[Finding]) -> str:
    columns = set(step.reads())
    behind = [
        finding
        for finding in findings
        if any(type(fix) is type(step) and columns >= set(fix.reads()) for fix in finding.fix_steps)
    ]
    if len(behind) == 1:
        return f"{behind[0].title}. {behind[0].reason}"
    titles = list(dict.fromkeys(finding.title for finding in behind))
    return "; ".join(titles[:3]) + ("; and others like them" if len(titles) > 3 else "")
