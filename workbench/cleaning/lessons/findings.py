"""The findings that hand edits give rise to, and their place among those of the checks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.cleaning.lessons.labels import Labels, Lesson
from workbench.cleaning.lessons.lookups import lookups
from workbench.cleaning.lessons.repeats import repeats
from workbench.cleaning.lessons.rewrites import rewrites
from workbench.compute.cache import cached_latest
from workbench.compute.training_rows import real_records
from workbench.engine.finding import CONFIDENCES, Finding, Flagged
from workbench.engine.fix import Replacing
from workbench.engine.hand_edit import HandEdit
from workbench.engine.scorer import LIKELY, POSSIBLE
from workbench.engine.verdicts import LIKE_YOUR_EDITS, Judged
from workbench.errors import WorkbenchError
from workbench.table.arrays import Array, Ints, Mask, same, to_mask
from workbench.table.column import Column
from workbench.table.table import Rows, Table
from workbench.wording import counted, quoted

# Verdicts on these findings are stored under this id.
CHECK, TITLE = LIKE_YOUR_EDITS, "Like your edits"
# Only so many of the latest labels, and of the columns on each side, are looked at.
MAX_LABELS, NEIGHBOURS = 100, 15


def lessons_from(edits: Sequence[HandEdit], table: Table, judged: Judged) -> list[Finding]:
    """Return a finding for each transformation that edits share, on the cells that look alike."""
    records = real_records(table)
    present = records.rows.find(edit.row for edit in edits) >= 0
    by_column: dict[str, list[HandEdit]] = {}
    for edit in (edit for edit, kept in zip(edits, present, strict=True) if kept):
        by_column.setdefault(edit.column, []).append(edit)
    corrected = records.rows.positions(dict.fromkeys(edit.row for edit in edits))
    counts = {id: len(own) for id, own in by_column.items()}
    found: list[Finding] = []
    for place, column in enumerate(records.columns):
        if len(own := by_column.get(column.id, [])) < 2:
            continue
        near = records.with_columns(
            records.columns[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1]
        )
        edited = records.rows.find(edit.row for edit in own)
        genuine = records.rows.positions(judged.rows_judged(CHECK, column.id))
        passed = corrected[~np.isin(corrected, edited) & ~np.isin(corrected, genuine)][-MAX_LABELS:]
        labels = Labels(near, column, own[-MAX_LABELS:], passed, genuine, counts)
        key = (tuple(own), passed.tobytes(), genuine.tobytes(), *(c.token for c in near.columns))
        found += cached_latest(CHECK, [column], key, partial(_findings, labels, edited))
    return [finding for finding in map(judged.still_open, found) if finding]


def with_lessons(findings: list[Finding], lessons: Sequence[Finding]) -> list[Finding]:
    """Add the lessons that say something new. A likely one takes its cells from other guesses."""
    news = [lesson for lesson in lessons if not _is_known(lesson, findings)]
    for lesson in news:
        if lesson.confidence == "likely" and lesson.fix:
            findings = list(filter(None, (_without(f, lesson.flagged[0]) for f in findings)))
    return sorted([*news, *findings], key=lambda f: CONFIDENCES.index(f.confidence))


def _findings(labels: Labels, edited: Ints) -> list[Finding]:
    table, column = labels.table, labels.column
    taken = np.zeros(len(table), bool)
    taken[edited] = taken[labels.genuine] = True
    found: list[tuple[int, Finding]] = []
    lessons = [*rewrites(labels), *lookups(labels)]
    explained = {edit for each in lessons if each.probability >= LIKELY for edit in each.edits}
    lessons += (each for each in repeats(labels) if not explained.issuperset(each.edits))
    # Among likely lessons, those with a correction get the cells.
    lessons.sort(
        key=lambda each: (-min(LIKELY, each.probability), not each.step, -each.probability)
    )
    for lesson in lessons:
        if lesson.probability < POSSIBLE:
            break
        with suppress(WorkbenchError):
            positions, suggestions = _changes(lesson, table, column)
            kept = ~taken[positions]
            if lesson.only is not None:
                kept &= np.isin(positions, lesson.only)
            if not lesson.overrules:
                kept &= ~np.isin(positions, labels.passed)
            taken[positions[kept]] = True
            whole = _finding(
                lesson, Flagged(column.id, table.rows.ids[positions], suggestions), int(kept.sum())
            )
            if kept.any() and (finding := whole.narrowed([kept], spare_the_rest=True)):
                found.append((labels.edits.index(lesson.edits[0]), finding))
    # Titles tell findings apart from scan to scan, so they are numbered by their first edits.
    found.sort(key=lambda pair: pair[0])
    return [replace(f, title=f"{TITLE} ({n})") if n > 1 else f for n, (_, f) in enumerate(found, 1)]


def _changes(lesson: Lesson, table: Table, column: Column) -> tuple[Ints, Array | None]:
    """Return the positions that the lesson's step changes, and their new text."""
    if (step := lesson.step) is None:
        assert lesson.only is not None
        return lesson.only, None

    def compute() -> tuple[Ints, Array]:
        after = step.apply(table, {})[column.name].cells
        positions = column.cells.differences(after)
        return positions, after.text_at(positions).dictionary_encode()

    tokens = tuple(table[name].token for name in step.reads())
    return cached_latest((CHECK, step.model_dump_json()), [column], tokens, compute)


def _finding(lesson: Lesson, flagged: Flagged, count: int) -> Finding:
    example = lesson.edits[0]
    return Finding(
        kind=lesson.kind,
        confidence="likely" if lesson.probability >= LIKELY else "possible",
        title=TITLE,
        reason=f"You changed {counted(len(lesson.edits), 'cell')} like this{lesson.how} "
        f"({quoted(example.before)} to {quoted(example.after)}); "
        f"{counted(count, 'more looks', 'more look')} the same.",
        flagged=(replace(flagged, probabilities=np.full(len(flagged), lesson.probability)),),
        fix=Replacing(lesson.step) if lesson.step else None,
        check=CHECK,
    )


def _shared(part: Flagged, cells: Flagged) -> Ints:
    """Give each cell of the part its index among `cells`, or -1."""
    if part.column != cells.column or part.rows is None or cells.rows is None:
        return np.full(len(part), -1)
    return Rows(cells.rows).find(part.rows)


def _is_known(lesson: Finding, findings: list[Finding]) -> bool:
    """Whether findings that are as certain suggest the same for all its cells. Where the lesson
    is only possible, any likely suggestion will do, and where it has none, any likely finding."""
    cells = lesson.flagged[0]
    told = np.zeros(len(cells), bool)
    for finding in findings:
        if (finding.fix or not lesson.fix) and finding.is_at_least("likely"):
            for part in finding.flagged:
                if (
                    part.column == cells.column
                    and (both := (index := _shared(part, cells)) >= 0).any()
                ):
                    theirs = part.subset(both).suggestion_texts()
                    agrees = to_mask(theirs.is_valid()) | (not lesson.fix)
                    if lesson.confidence == "likely" and lesson.fix:
                        agrees = same(theirs, cells.suggestion_texts().take(index[both]))
                    told[index[both][agrees]] = True
    return bool(told.all())


def _without(finding: Finding, cells: Flagged) -> Finding | None:
    """What is sure, a rule's breaches, and a fix that works on the whole column all stay."""
    stays = finding.confidence == "sure" or finding.check.startswith("rule ")
    if (
        stays
        or cells.column not in finding.column_ids
        or not all(step.is_literal for step in finding.fix_steps)
    ):
        return finding
    kept: list[Mask] = [_shared(part, cells) < 0 for part in finding.flagged]
    return finding.narrowed(kept, spare_the_rest=bool(finding.fix))
