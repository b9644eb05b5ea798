"""Setting a kind of problem aside, once the user has turned down several in a row."""

from collections.abc import Sequence

from workbench.engine.finding import CONFIDENCES, Finding
from workbench.engine.verdicts import Judged, Verdict
from workbench.history.decided import actions
from workbench.history.history import History
from workbench.wording import counted

REJECTIONS = 3


def with_the_rest_set_aside(
    history: History, new: list[Verdict], still_open: Sequence[Finding]
) -> list[Verdict]:
    """Follow these rejections by a verdict on the rest of their kind, if they complete a run.

    Being a verdict, it is undone with them, saved with them, and can be taken back by itself.
    """
    added = []
    for verdict in new:
        if verdict.check.startswith("rule ") or not (run := _run_ended_by(verdict, history)):
            continue
        # The first rejections may have lowered the last, so most of them decide how far it goes.
        levels = sorted(CONFIDENCES.index(each.confidence or "possible") for each in run)
        level = CONFIDENCES[levels[len(levels) // 2]]
        aside = verdict.changed(
            ruling="set_aside", rows=None, values=None, groups=None, confidence=level
        )
        judged = Judged([*history.current.verdicts, *new], history.table)
        alike = (f for f in still_open if any(aside.covers(f, part) for part in f.flagged))
        left = filter(None, map(judged.still_open, alike))
        if count := sum(len(part) for f in left for part in f.flagged if aside.covers(f, part)):
            others = counted(count, "other cell" if verdict.column else "other row")
            added.append(aside.changed(note=f"{others} like those that you turned down"))
    return [*new, *added]


def _run_ended_by(verdict: Verdict, history: History) -> list[Verdict]:
    """Return the like rejections since the column last changed, if this one makes them enough.
    What was once set aside and brought back is left in the queue."""
    column = history.table.by_id.get(verdict.column or "")
    run, is_running = [verdict], True
    for revision, parent in actions(history, history.current):
        for each in filter(verdict.is_like, revision.verdicts[len(parent.verdicts) :]):
            if each.ruling == "set_aside":
                return []
            run += [each] * (is_running and each.ruling == verdict.ruling)
        if is_running and len(revision.entries) > len(parent.entries):
            effect = revision.entries[-1].effect
            is_running = not (
                column.name in effect.cells_by_column if column else effect.rows_removed
            )
    return run if sum(map(_judgements, run)) >= REJECTIONS else []


def _judgements(verdict: Verdict) -> int:
    """The cells that hold one value, and the rows of one group, are judged as one."""
    return len(set(verdict.groups or verdict.values or ())) or verdict.count
