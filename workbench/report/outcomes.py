"""What became of each problem. A cell, row or column counts once for each kind that flags it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from workbench import progress
from workbench.checks.finding import KINDS, Finding, Kind
from workbench.history.difference import Difference
from workbench.report.subject import Subject
from workbench.table.arrays import Ints

Outcome = Literal["found", "later", "fixed", "cleared", "genuine", "dismissed", "open"]
# Row ids by kind and column id. No row has the id 0, which stands for a whole column.
Flags = dict[tuple[Kind, str | None], Ints]

NO_ROWS: Ints = np.empty(0, np.int64)


@dataclass(frozen=True)
class Scans:
    source: list[Finding]
    # In the result: with no verdict heeded, with all but the dismissals, and with all.
    unjudged: list[Finding]
    undismissed: list[Finding]
    open: list[Finding]

    @classmethod
    def of(cls, subject: Subject) -> "Scans":
        table, verdicts = subject.history.table, subject.history.current.verdicts
        with progress.part(0, 0.5):
            still_open = subject.scan(table, verdicts)
            genuine = [v for v in verdicts if v.ruling not in ("dismissed", "muted")]
            undismissed = subject.scan(table, genuine) if genuine != list(verdicts) else still_open
            unjudged = subject.scan(table, ()) if genuine else undismissed
        with progress.part(0.5, 1):
            return cls(subject.scan(subject.source.table, ()), unjudged, undismissed, still_open)


def flags_of(findings: Iterable[Finding]) -> Flags:
    parts: dict[tuple[Kind, str | None], list[Ints]] = {}
    for finding in findings:
        for part in finding.flagged:
            rows = np.zeros(1, np.int64) if part.rows is None else part.rows
            parts.setdefault((finding.kind, part.column), []).append(rows)
    return {
        key: rows[0] if len(rows) == 1 else np.unique(np.concatenate(rows))
        for key, rows in parts.items()
    }


def outcomes(scans: Scans, overall: Difference) -> dict[Kind, Counter[Outcome]]:
    """For each kind, found and later add up to the other five. To declare gaps not
    applicable is to judge them genuine."""
    source, unjudged, undismissed, still_open = map(
        flags_of, (scans.source, scans.unjudged, scans.undismissed, scans.open)
    )
    result = overall.after
    changed = {cells.after.id: result.rows.ids[cells.after_positions] for cells in overall.changed}
    tally = {kind: Counter(dict.fromkeys(get_args(Outcome), 0)) for kind in KINDS}
    for key in source | unjudged | undismissed | still_open:
        kind, column = key
        found, left = source.get(key, NO_ROWS), still_open.get(key, NO_ROWS)
        not_genuine = _either(left, undismissed.get(key, NO_ROWS))
        there = _either(not_genuine, unjudged.get(key, NO_ROWS))
        gone = found[~np.isin(found, there)]
        untouched, excused = NO_ROWS, 0
        if column in result.by_id:
            untouched = gone[~np.isin(gone, changed.get(column, NO_ROWS))]
            untouched = result.rows.positions(untouched)
            if kind == "gap" and result.by_id[column].meaning.not_applicable:
                excused = len(untouched)
        tally[kind].update(
            found=len(found),
            later=len(there) - (len(found) - len(gone)),
            fixed=len(gone) - len(untouched),
            cleared=len(untouched) - excused,
            genuine=len(there) - len(not_genuine) + excused,
            dismissed=len(not_genuine) - len(left),
            open=len(left),
        )
    return {kind: counts for kind, counts in tally.items() if counts.total()}


def only_possible(findings: list[Finding]) -> int:
    stronger = flags_of(finding for finding in findings if finding.is_at_least("likely"))
    return sum(map(len, flags_of(findings).values())) - sum(map(len, stronger.values()))


def _either(some: Ints, others: Ints) -> Ints:
    return np.concatenate([some, others[~np.isin(others, some)]])
