"""The content of the report, computed once for both the HTML page and the PDF."""

from __future__ import annotations

import platform
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata

from workbench import progress
from workbench.engine.finding import Finding, Kind
from workbench.engine.problem_counts import only_possible, tally
from workbench.history.difference import Difference, Effect
from workbench.history.source_note import source_note
from workbench.report.charts import BeforeAndAfter, comparisons
from workbench.report.departures import Departures
from workbench.report.judgements import RuleAccount, VerdictAccount, rule_accounts, verdict_accounts
from workbench.report.outcomes import Outcome, Scans, outcomes
from workbench.report.quality import Quality, compared, follow_imputed
from workbench.report.steps import StepAccount
from workbench.report.subject import Subject
from workbench.table.arrays import Ints
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.version import VERSION
from workbench.wording import counted

# These are the libraries whose versions can affect a result.
_LIBRARIES = ("pyarrow", "numpy", "pandas", "scipy", "scikit-learn", "rapidfuzz")
# The first page names the steps that moved the most rows, and sums up the others.
_MOVES_NAMED = 4


@dataclass(frozen=True)
class ColumnAccount:
    column: Column
    description: str
    origin: str

    @property
    def different_values(self) -> int:
        return int((~self.column.distinct_missing).sum())


@dataclass(frozen=True)
class RowMove:
    rows: int  # negative for rows removed
    cause: str
    step: int | None = None


@dataclass(frozen=True)
class Account:
    made: datetime
    source_note: str
    output_notes: list[str]
    overall: Effect
    row_moves: list[RowMove]
    outcomes: dict[Kind, Counter[Outcome]]
    # How many of the open problems are flagged only as `possible`.
    only_possible: int
    before: Quality
    after: Quality
    # The table that `after` measures: the result, or the last before it was aggregated.
    measured: Table
    departures: Departures
    steps: list[StepAccount]
    charts: list[BeforeAndAfter]
    rules: list[RuleAccount]
    verdicts: list[VerdictAccount]
    left_open: list[Finding]
    columns: list[ColumnAccount]
    removed_columns: list[str]
    versions: dict[str, str]

    @classmethod
    def of(cls, subject: Subject) -> Account:
        history, secrets, source = subject.history, subject.secrets, subject.source.table
        departures = Departures(source)
        steps: list[StepAccount] = []
        imputed: dict[str, Ints] = {}
        makers: dict[str, int] = {}
        with progress.part(0, 0.2):
            for number, (entry, change) in enumerate(history.differences(history.current), 1):
                steps.append(StepAccount.of(number, entry, change, secrets))
                departures.follow(number, entry, change)
                if not departures.replacement:
                    follow_imputed(imputed, entry, change)
                makers |= {column.id: number for column in change.columns_added}
        with progress.part(0.2, 0.9):
            scans = Scans(subject, departures)
        with progress.part(0.9, 1):
            before, after = compared(scans, imputed, history.table)
            overall = Difference(source, history.table)
            notes = subject.output.notes if subject.output else ()
            [note] = secrets.descriptions([source_note(history.snapshot())])
            return cls(
                made=datetime.now(UTC),
                source_note=note,
                output_notes=[n for n, ok in zip(notes, secrets.told(notes), strict=True) if ok],
                overall=overall.effect,
                row_moves=_row_moves(steps),
                outcomes=outcomes(scans),
                only_possible=only_possible(tally(scans.result.open)),
                before=before,
                after=after,
                measured=scans.end.table,
                departures=departures,
                steps=steps,
                charts=comparisons(overall, secrets),
                rules=rule_accounts(subject),
                verdicts=verdict_accounts(subject),
                left_open=secrets.findings(scans.result.open),
                columns=_columns(subject, makers),
                removed_columns=[column.name for column in overall.columns_removed],
                versions=versions(),
            )

    @property
    def totals(self) -> Counter[Outcome]:
        return sum(self.outcomes.values(), Counter())


def versions() -> dict[str, str]:
    own = {"Workbench": VERSION, "Python": platform.python_version()}
    return own | {name: metadata.version(name) for name in _LIBRARIES}


def _row_moves(steps: list[StepAccount]) -> list[RowMove]:
    moves = [
        RowMove(rows, step.sentence, step.number)
        for step in steps
        for rows in (-step.rows_removed, step.rows_added)
        if rows
    ]
    if len(moves) <= _MOVES_NAMED + 1:
        return moves
    largest = sorted(moves, key=lambda move: -abs(move.rows))[: _MOVES_NAMED - 1]
    named = [move for move in moves if move in largest]
    for sign, verb in ((-1, "Removed"), (1, "Added")):
        if rest := [move.rows for move in moves if move not in largest and move.rows * sign > 0]:
            named.append(RowMove(sum(rest), f"{verb} by {counted(len(rest), 'other step')}"))
    return named


def _columns(subject: Subject, makers: dict[str, int]) -> list[ColumnAccount]:
    columns = subject.history.table.columns
    descriptions = subject.secrets.descriptions([c.meaning.description for c in columns])
    return [
        ColumnAccount(column, description, _origin(column, subject.source.table, makers))
        for column, description in zip(columns, descriptions, strict=True)
    ]


def _origin(column: Column, source: Table, makers: dict[str, int]) -> str:
    if column.id in makers:
        return f"made in step {makers[column.id]}"
    name = source.by_id[column.id].name
    return "" if name == column.name else f"{name} in the source"
