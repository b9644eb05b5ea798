"""The steps that carry out each decision about a problem. This module does not use Qt."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from workbench.cleaning.duplicates.merge_rows import MergeRows
from workbench.compute.grouping import sorted_set
from workbench.engine.finding import Finding
from workbench.engine.step import Step
from workbench.engine.verdicts import Judged
from workbench.errors import WorkbenchError
from workbench.gui.state.problems import Hit
from workbench.history.accepting import with_fixes
from workbench.history.history import Draft
from workbench.project.project import Project
from workbench.table.table import Table
from workbench.transform.edits import EditCell


def append_note(reason: str, note: str) -> str:
    """The ledger has one field for why, so the user's note follows the check's reason."""
    return f"{reason} Note: {note}" if note else reason


def reason_for(hit: Hit, note: str) -> str:
    return append_note(f"{hit.finding.title}. {hit.reason}", note)


def edit_of(table: Table, row: int, column: str, text: str) -> EditCell:
    """Build an edit that is refused if the cell has changed since. `column` is an id."""
    held = table.by_id[column].text_at(table.rows.find([row]))[0].as_py()
    return EditCell(row=row, column=table.by_id[column].name, before=held, after=text)


def suggested_text(hit: Hit, table: Table) -> str | None:
    """Return the text to suggest for this one cell. Converting a whole column strips the unit from
    every cell, but a single cell among unconverted ones must keep it."""
    text, column = hit.suggestion, table.by_id.get(hit.part.column or "")
    if not text or column is None or (meaning := column.meaning).unit in text:
        return text
    return next(filter(None, (s.with_unit(text, meaning) for s in hit.finding.fix_steps)), text)


def can_accept(hit: Hit) -> bool:
    is_alone = hit.finding.count == 1 and bool(hit.finding.fix)
    return hit.suggestion is not None or bool(hit.duplicates) or is_alone or bool(_fix_for_row(hit))


def steps_to_accept(hit: Hit, table: Table) -> list[Step]:
    """Return the steps that fix this one problem, or none if only the whole finding has a fix."""
    if duplicates := hit.duplicates:
        return [MergeRows(rows=duplicates, groups=(0,) * len(duplicates), keep="most_complete")]
    if hit.suggestion is None:
        return _fix_for_row(hit)
    # A value that moves to another column must arrive there as it leaves here.
    return [
        edit_of(table, each.row, each.part.column, text)
        for each in hit.linked
        if each.row and each.part.column and (text := suggested_text(each, table)) is not None
    ]


def whole_fix(project: Project, finding: Finding, note: str = "") -> Draft:
    """Preview a finding's fix. The window shows a finding until the checks catch up, so it may
    predate a verdict or an edit, and is then looked up afresh so that the fix undoes neither."""
    history = project.history
    if Judged(project.verdicts, project.table).still_open(finding) is finding:
        with suppress(WorkbenchError):
            draft = with_fixes(history, history.draft(), [finding])
            if not finding.restates and draft.difference.effect.cells_changed > finding.count:
                draft = with_fixes(history, history.draft(), [_on_flagged_rows(finding)])
            return _with_note(draft, note)
    return _with_note(project.checker.preview_chosen([finding]), note)


def _on_flagged_rows(finding: Finding) -> Finding:
    """Limit a fix to the cells still flagged, as a formula would change an edited one again."""
    rows = [part.rows for part in finding.flagged if part.rows is not None]
    if not rows or not finding.fix:
        return finding
    steps = (step.limited_to(sorted_set(*rows)) or step for step in finding.fix_steps)
    return replace(finding, fix=finding.fix.with_steps(steps))


def _with_note(draft: Draft, note: str) -> Draft:
    entries = (replace(entry, reason=append_note(entry.reason, note)) for entry in draft.entries)
    return replace(draft, entries=tuple(entries))


def _fix_for_row(hit: Hit) -> list[Step]:
    if hit.row is None or hit.part.column:
        return []
    limited = (step.limited_to(np.array([hit.row])) for step in hit.finding.fix_steps)
    return [step for step in limited if step]
