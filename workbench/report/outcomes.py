"""The outcome of each flagged cell, row and column: fixed, removed, dismissed or open."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import Literal, get_args

import numpy as np

from workbench import progress
from workbench.engine.finding import KINDS, Finding, Flagged, Kind
from workbench.engine.problem_counts import WHOLE_COLUMN, Parts, once_each, parts_by_column
from workbench.engine.verdicts import DUPLICATE_KINDS
from workbench.history.difference import Difference
from workbench.report.departures import Departure, Departures
from workbench.report.subject import ReportInputs
from workbench.table.arrays import Ints, Mask
from workbench.table.table import Table

Outcome = Literal["found", "later", "fixed", "cleared", "removed", "genuine", "dismissed", "open"]

NO_ROWS: Ints = np.empty(0, np.int64)
# Each scan may take as long as the first. Past this many, a column that left the table is not said
# to be fixed.
_MAX_EARLIER_SCANS = 4


class Scan:
    """The findings in a table with no verdicts applied, with all but dismissals, and with all."""

    def __init__(self, subject: ReportInputs, table: Table, is_judged: bool = True) -> None:
        verdicts = subject.history.current.verdicts if is_judged else ()
        self.table, self.open = table, subject.scan(table, verdicts)
        genuine = [v for v in verdicts if v.ruling not in ("dismissed", "muted", "set_aside")]
        self.undismissed = subject.scan(table, genuine) if genuine != list(verdicts) else self.open
        self.unjudged = subject.scan(table, ()) if genuine else self.undismissed

    @cached_property
    def stages(self) -> dict[Outcome, dict[str | None, Parts]]:
        """The flagged parts by outcome. A cell has the outcome of the first that flags it."""
        return {
            "open": parts_by_column(self.open),
            "dismissed": parts_by_column(self.undismissed),
            "genuine": parts_by_column(self.unjudged),
        }


class Scans:
    """Scans of the source, of the result, and of each source column as it last stood."""

    def __init__(self, subject: ReportInputs, departures: Departures) -> None:
        self.departures = departures
        with progress.part(0, 0.4):
            self.result = Scan(subject, subject.history.table)
        with progress.part(0.4, 0.8):
            self.source = Scan(subject, subject.source.table, is_judged=False)
        self._earlier: list[Scan] = []
        with progress.part(0.8, 1):
            # The last table whose rows are the source's records.
            self.end = self.result
            if replacement := departures.replacement:
                self.end = Scan(subject, replacement.table)
                self._earlier.append(self.end)
            self._last = {id: self._before(subject, id, d) for id, d in departures.columns.items()}

    def last(self, column: str | None) -> Scan:
        """Return the last scan that has the column with this id or, for None, the source's rows."""
        return self._last.get(column or "", self.end)

    @cached_property
    def surplus_rows(self) -> dict[Finding, Ints]:
        """The rows whose removal was the remedy for a finding of the source."""
        found = ((f, _surplus(f, self.source.open, self.departures)) for f in self.source.open)
        return {finding: rows for finding, rows in found if len(rows)}

    def _before(self, subject: ReportInputs, id: str, departure: Departure) -> Scan:
        if departure.table is self.end.table:
            return self.end
        if not len(_changed_rows(self.source.table, departure.table, id)):
            return self.source
        for scan in self._earlier:
            if scan.table.by_id.get(id) is departure.table.by_id[id]:
                return scan
        if len(self._earlier) == _MAX_EARLIER_SCANS:
            return self.source
        self._earlier.append(Scan(subject, departure.table))
        return self._earlier[-1]


def outcomes(scans: Scans) -> dict[Kind, Counter[Outcome]]:
    """Count the problems by outcome, each under the kind that first flagged it.

    For each kind, `found` and `later` add up to the other six.
    """
    tally = {kind: Counter(dict.fromkeys(get_args(Outcome), 0)) for kind in KINDS}
    at_first, stages = scans.source.stages["open"], scans.result.stages
    columns = dict.fromkeys(chain(at_first, *stages.values()))
    for column in progress.track(columns):
        found = list(once_each(at_first.get(column, [])))
        ids = np.concatenate([NO_ROWS, *(rows for _, rows in found)])
        kinds = np.concatenate([NO_ROWS, *(np.full(len(r), KINDS.index(f.kind)) for f, r in found)])
        # A new table's rows are other rows than the source's, whatever their ids.
        comparable = NO_ROWS if scans.departures.replacement else ids
        standing, pending = NO_ROWS, np.ones(len(ids), bool)
        fates: list[tuple[Outcome, Mask]] = [("found", pending)]
        for outcome, parts in stages.items():
            flagged = [(f, r[~np.isin(r, standing)]) for f, r in once_each(parts.get(column, []))]
            for finding, rows in flagged:
                later = int(np.count_nonzero(~np.isin(rows, comparable)))
                tally[finding.kind].update({"later": later, outcome: later})
            standing = np.concatenate([standing, *(rows for _, rows in flagged)])
            if len(comparable):
                fates.append((outcome, pending & np.isin(ids, standing)))
                pending = pending & ~fates[-1][1]
        for outcome, holds in _endings(scans, column, ids, kinds) if pending.any() else ():
            fates.append((outcome, pending & holds))
            pending = pending & ~holds
        for outcome, holds in fates:
            for kind, count in zip(KINDS, np.bincount(kinds[holds]).tolist(), strict=False):
                tally[kind][outcome] += count
    return {kind: counts for kind, counts in tally.items() if counts.total()}


def _endings(
    scans: Scans, column: str | None, ids: Ints, kinds: Ints
) -> list[tuple[Outcome, Mask]]:
    """Classify the problems that the result no longer flags. The first outcome that holds wins."""
    source, last = scans.source.table, scans.last(column)
    has_left = column in scans.departures.columns or bool(scans.departures.replacement)
    is_there = (last.table.rows.find(ids) >= 0) | (ids == WHOLE_COLUMN)
    is_settled = is_there & ~np.isin(ids, flagged_rows(last.stages["genuine"].get(column, [])))
    changed = _changed_rows(source, last.table, column)
    is_fixed = is_settled & np.isin(ids, changed)
    for finding, surplus in scans.surplus_rows.items():
        for part in finding.flagged:
            if part.column == column and part.rows is not None:
                is_surplus = np.isin(part.rows, surplus)
                is_fixed |= np.isin(ids, part.rows[is_surplus])
                if part.groups is not None:
                    twins = part.rows[np.isin(part.groups, part.groups[is_surplus])]
                    is_fixed |= is_settled & np.isin(ids, twins)
    # To declare gaps not applicable is to judge them genuine.
    excuses = column is not None and bool(last.table.by_id[column].meaning.not_applicable)
    return [
        ("fixed", is_fixed),
        ("removed", ~is_there | has_left),
        ("genuine", (kinds == KINDS.index("gap")) & excuses),
        ("cleared", is_there),
    ]


def flagged_rows(parts: Iterable[tuple[Finding, Flagged]]) -> Ints:
    rows = (np.array([WHOLE_COLUMN]) if part.rows is None else part.rows for _, part in parts)
    return np.concatenate([NO_ROWS, *rows])


def _changed_rows(source: Table, table: Table, column: str | None) -> Ints:
    """Return the ids of the rows that changed in a column, or in any column for None.

    `WHOLE_COLUMN` is among them if the column changed at all, even if only in its meaning.
    """
    if column is not None:
        source, table = (t.with_columns([t.by_id[column]]) for t in (source, table))
    change = Difference(source, table)
    rows = [table.rows.ids[cells.after_positions] for cells in change.changed]
    is_changed = rows or any(old.meaning != new.meaning for old, new in change.columns_kept)
    return np.concatenate([[WHOLE_COLUMN], *rows]) if is_changed else NO_ROWS


def _surplus(finding: Finding, findings: list[Finding], departures: Departures) -> Ints:
    """Return the ids of the rows whose removal fixed this finding.

    A duplicate must leave its twin behind. A non-record must have been the step's aim, and not one
    of many rows that a filter took.
    """
    surplus = [NO_ROWS]
    for removal in (each for each in departures.removals if not each.is_sampling):
        for part in finding.flagged:
            if part.rows is None:
                continue
            if finding.kind in DUPLICATE_KINDS and part.groups is not None:
                kept = part.groups[removal.left.find(part.rows) >= 0]
                surplus.append(
                    part.rows[np.isin(part.rows, removal.ids) & np.isin(part.groups, kept)]
                )
            elif finding.kind == "structure" and not part.column and (finding.fix or finding.offer):
                lines = flagged_rows(parts_by_column(findings)[None])
                if np.isin(removal.ids, lines).mean() >= 0.5:
                    surplus.append(part.rows[np.isin(part.rows, removal.ids)])
    return np.concatenate(surplus)
