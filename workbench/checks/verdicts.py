"""A person's judgement that flagged cells, rows or columns are right as they are."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from workbench.checks.finding import Finding, Flagged
from workbench.declarations import Declared
from workbench.table.arrays import Ints, Mask, same, texts
from workbench.table.table import Table


class Verdict(Declared):
    """Keyed by the check and its subject. It lapses for a cell whose text is then corrected."""

    check: str
    column: str | None = None  # the column's id; None for whole rows
    rows: tuple[int, ...] | None = None  # None for the whole column
    values: tuple[str, ...] | None = None  # each cell's text when it was judged
    note: str = ""

    def standing_rows(self, table: Table) -> Ints:
        rows = np.array(self.rows or (), np.int64)
        column = table.by_id.get(self.column or "")
        if column is None or self.values is None or column.meaning.rescaled:
            return rows
        positions = table.rows.find(rows)
        present = positions >= 0
        return rows[present][
            same(column.text_at(positions[present]), texts(self.values).filter(present))
        ]


def verdicts_on(
    finding: Finding,
    table: Table,
    rows: Sequence[int] | None = None,
    column: str | None = None,
    note: str = "",
) -> list[Verdict]:
    """Verdicts on all of a finding, or on its cells in some rows or in one column (by id)."""
    verdicts = []
    for part in finding.flagged:
        if column and part.column not in (None, column):
            continue
        verdict = Verdict(check=finding.check, column=part.column, note=note)
        if part.rows is not None:
            chosen = np.ones(len(part), bool) if rows is None else np.isin(part.rows, rows)
            if part.groups is not None:
                # One row cannot stop being a duplicate by itself.
                chosen = np.isin(part.groups, part.groups[chosen])
            positions = table.rows.positions(part.rows[chosen])
            verdict = verdict.changed(rows=tuple(table.rows.ids[positions].tolist()))
            if part.column in table.by_id:
                values = table.by_id[part.column].text_at(positions).to_pylist()
                verdict = verdict.changed(values=tuple(values))
        if verdict.rows != ():
            verdicts.append(verdict)
    return verdicts


class Judged:
    """The verdicts that stand for one table."""

    def __init__(self, verdicts: Sequence[Verdict], table: Table) -> None:
        self._table = table
        self._verdicts: dict[tuple[str, str | None], list[Verdict]] = {}
        for verdict in verdicts:
            self._verdicts.setdefault((verdict.check, verdict.column), []).append(verdict)

    def still_open(self, finding: Finding) -> Finding | None:
        """The finding without what was judged, and with a fix that leaves that alone."""
        if not any((finding.check, part.column) in self._verdicts for part in finding.flagged):
            return finding
        kept = [self._open(finding.check, part) for part in finding.flagged]
        return finding.narrowed(kept, spare_the_rest=True)

    def _open(self, check: str, part: Flagged) -> Mask:
        verdicts = self._verdicts.get((check, part.column), [])
        whole_column = any(verdict.rows is None for verdict in verdicts)
        if part.rows is None or whole_column or not verdicts:
            return np.full(len(part), not whole_column)
        judged = np.concatenate([verdict.standing_rows(self._table) for verdict in verdicts])
        is_open = ~np.isin(part.rows, judged)
        if part.groups is not None:
            return np.isin(part.groups, part.groups[is_open])
        return is_open
