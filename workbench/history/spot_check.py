"""The spot check: a random sample of the unflagged rows, and the verdicts on it.

Each row has a permanent random number, and rows are drawn in that order. So the rows checked stay a
random sample when others are removed, and rows that join later get their turn like any other.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from workbench.cleaning.lessons.findings import CHECK as LIKE_YOUR_EDITS
from workbench.engine.finding import Finding
from workbench.engine.verdicts import SPOT_CHECK, Judged, Verdict
from workbench.errors import WorkbenchError
from workbench.history import editing
from workbench.history.history import History, Snapshot
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.row_ids import random_numbers, row_label
from workbench.table.train_test import is_synthetic, is_test
from workbench.transform.edits import EditCell

ROUND = 20
_TITLE = "Spot check"


def is_about_errors(finding: Finding) -> bool:
    """An empty cell is a problem but no error, since it says nothing untrue."""
    return finding.kind != "gap" or bool(finding.fix)


class SpotCheck:
    """The sample as it stands in one snapshot. It is derived from the history, and never stored."""

    def __init__(self, snapshot: Snapshot, findings: Sequence[Finding]) -> None:
        self.table, revision = snapshot.table, snapshot.revision
        self.findings = list(filter(is_about_errors, findings))
        self.verdicts = [verdict for verdict in revision.verdicts if verdict.check == SPOT_CHECK]
        self.checked = {row for verdict in self.verdicts for row in verdict.rows or ()}
        self.wrong = {row for v in self.verdicts if v.ruling == "wrong" for row in v.rows or ()}
        self._seed, checked_after = _rounds(snapshot)
        # The checked rows that a later step singled out, and those of them that it deleted.
        self.revised: set[int] = set()
        self._deleted: set[int] = set()
        # Whether other rows have been changed since, which may have mended their errors.
        self.is_dated = False
        first = min(checked_after.values(), default=None)
        for entry in (e for e in revision.steps if first is not None and e.id > first):
            named = entry.step.named_rows() or ()
            own = {r for r in self.checked & {*named} if entry.id > checked_after.get(r, 0)}
            self.revised |= own
            self._deleted |= own if entry.effect.rows_removed else set()
            self.is_dated |= bool(entry.effect.cells_changed) and not 0 < len(own) == len(named)

    @cached_property
    def left_out(self) -> Mask:
        """Mark the rows that are never drawn. Looking at test rows would leak their target."""
        return is_test(self.table) | is_synthetic(self.table)

    @cached_property
    def unflagged(self) -> Mask:
        """Mark the rows that the sample speaks for."""
        unflagged = ~self.left_out
        for finding in self.findings:
            # Corrections in the sample give rise to these, so they must not decide who is in it.
            if finding.is_at_least("likely") and finding.check != LIKE_YOUR_EDITS:
                for part in finding.flagged:
                    if part.rows is not None:
                        unflagged[self.table.rows.positions(part.rows)] = False
        # A row stays in the sample even if its correction is flagged.
        corrected = self.wrong.difference(*(v.rows or () for v in self.uncorrected))
        revised = self.table.rows.positions(self.revised | corrected)
        unflagged[revised] = ~self.left_out[revised]
        return unflagged

    @cached_property
    def population(self) -> Ints:
        """The ids of the rows drawn from. To forget those deleted by hand would hide errors."""
        deleted = np.fromiter(self._deleted, np.int64)
        gone = deleted[self.table.rows.find(deleted) < 0]
        return np.concatenate([self.table.rows.ids[self.unflagged], gone])

    @cached_property
    def sample(self) -> set[int]:
        """The checked rows that come before the first unchecked one. Only those are random."""
        order = self._first(len(self.checked) + 1)
        return set(order[: next((n for n, r in enumerate(order) if r not in self.checked), None)])

    @cached_property
    def uncorrected(self) -> list[Verdict]:
        """The verdicts on cells that were found wrong, and still hold the same text."""
        judged = Judged(self.verdicts, self.table)
        return [
            verdict
            for verdict in self.verdicts
            if verdict.column and verdict.column in self.table.by_id and verdict.rows
            if verdict.rows[0] in judged.rows_judged(SPOT_CHECK, verdict.column)
        ]

    @cached_property
    def next_round(self) -> list[int]:
        return self.next_rows(ROUND)

    def next_rows(self, count: int) -> list[int]:
        """Return the ids of the rows to check next, in order."""
        return [r for r in self._first(len(self.checked) + count) if r not in self.checked][:count]

    @cached_property
    def _numbers(self) -> Floats:
        return random_numbers(self.population, self._seed)

    def _first(self, count: int) -> list[int]:
        ids, numbers = self.population, self._numbers
        least = np.argpartition(numbers, count)[:count] if count < len(ids) else np.arange(len(ids))
        return list(map(int, ids[least[numbers[least].argsort()]]))


def _rounds(snapshot: Snapshot) -> tuple[int, dict[int, int]]:
    """Return the seed and, for each checked row, the id of the last step before its check.

    Taking back every verdict starts a new sample, as the old rows have been corrected by then.
    """
    seed, latest, checked_after = 0, 0, dict[int, int]()
    for was, now in pairwise(snapshot.line[: snapshot.line.index(snapshot.revision) + 1]):
        latest = max(latest, was.entries[-1].id if was.entries else 0)
        if len(now.verdicts) < len(was.verdicts) and checked_after:
            left = {row for v in now.verdicts if v.check == SPOT_CHECK for row in v.rows or ()}
            seed, checked_after = seed + (not left), {r: checked_after.get(r, latest) for r in left}
        for verdict in now.verdicts[len(was.verdicts) :]:
            for row in (verdict.rows or ()) if verdict.check == SPOT_CHECK else ():
                # A recipe brings its steps and its verdicts in one action.
                is_replay = now.label != _label(verdict)
                last = now.entries[-1].id if is_replay and now.entries else latest
                checked_after.setdefault(row, last)
    return seed, checked_after


def _label(verdict: Verdict) -> str:
    return f"{_TITLE}: found {verdict.ruling}"


def judge_row(history: History, row: int, wrong: Mapping[str, str | None], note: str) -> None:
    """Record a row as right, or its wrong cells with any corrections, as one action."""
    table, draft = history.table, history.draft()
    if (position := table.rows.find([row]))[0] < 0:
        raise WorkbenchError(f"There is no row {row_label(row)}.")
    right = Verdict(
        ruling="right", check=SPOT_CHECK, kind="consistency", title=_TITLE, rows=(row,), note=note
    )
    verdicts, reason = (
        [],
        f"Found in a spot check. Note: {note}" if note else "Found in a spot check.",
    )
    for name, text in wrong.items():
        held = table[name].text_at(position)[0].as_py()
        if text == held:
            continue
        verdicts.append(right.changed(ruling="wrong", column=table[name].id, values=(held,)))
        if text is not None:
            edit = EditCell(row=row, column=name, before=held, after=text)
            draft = editing.with_step(history, draft, edit, reason)
    verdicts = verdicts or [right]
    where = verdicts[0].describe_subject(table)
    history.commit(
        draft, _label(verdicts[0]), where, verdicts=[*history.current.verdicts, *verdicts]
    )
