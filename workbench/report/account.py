"""The content of the report, computed once for both the HTML page and the PDF."""

import platform
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from itertools import compress

from workbench import progress
from workbench.engine.problem_counts import only_possible, tally
from workbench.engine.verdicts import SPOT_CHECK
from workbench.history.annotations import source_note
from workbench.history.difference import Difference
from workbench.history.remaining_errors import remaining_errors
from workbench.history.spot_check import SpotCheck
from workbench.report.charts import comparisons
from workbench.report.departures import Departures
from workbench.report.outcomes import Outcome, Scans, outcomes
from workbench.report.quality import compared, follow_imputed
from workbench.report.rules_and_verdicts import RuleAccount, verdict_accounts
from workbench.report.steps import StepAccount
from workbench.report.subject import ReportInputs
from workbench.table.arrays import Ints
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.version import VERSION
from workbench.wording import counted

# These are the libraries whose versions can affect a result.
LIBRARIES = ("pyarrow", "numpy", "pandas", "scipy", "scikit-learn", "rapidfuzz")
# The first page names the steps that moved the most rows, and sums up the others.
_MOVES_NAMED = 4


class ColumnAccount:
    """One line of the data dictionary. `made_in` is the number of the step that added it."""

    def __init__(
        self, column: Column, description: str, source: Table, made_in: int | None
    ) -> None:
        self.column, self.description = column, description
        self.different_values = int((~column.distinct_missing).sum())
        if made_in:
            self.origin = f"made in step {made_in}"
        else:
            name = source.by_id[column.id].name
            self.origin = "" if name == column.name else f"{name} in the source"


@dataclass(frozen=True)
class RowMove:
    rows: int  # negative for rows removed
    cause: str
    step: int | None = None


class Account:
    def __init__(self, subject: ReportInputs) -> None:
        history, secrets, source = subject.history, subject.secrets, subject.source.table
        self.departures = Departures(source)
        self.steps: list[StepAccount] = []
        imputed: dict[str, Ints] = {}
        makers: dict[str, int] = {}
        with progress.part(0, 0.2):
            for number, (entry, change) in enumerate(history.differences(history.current), 1):
                self.steps.append(StepAccount(number, entry, change, secrets))
                self.departures.follow(number, entry, change)
                if not self.departures.replacement:
                    follow_imputed(imputed, entry, change)
                makers |= {column.id: number for column in change.columns_added}
        with progress.part(0.2, 0.9):
            scans = Scans(subject, self.departures)
        with progress.part(0.9, 1):
            self.before, self.after = compared(scans, imputed, history.table)
            # The table that `after` measures: the result, or the last before it was aggregated.
            self.measured = scans.end.table
            overall = Difference(source, history.table)
            self.overall, self.charts = overall.effect, comparisons(overall, secrets)
            self.outcomes = outcomes(scans)
            self.totals: Counter[Outcome] = sum(self.outcomes.values(), Counter())
            self.left_open = secrets.findings(scans.result.open)
            # How many of the open problems are flagged only as `possible`.
            self.only_possible = only_possible(tally(scans.result.open))
            spot_check = SpotCheck(history.snapshot(), scans.result.open)
            self.remaining = remaining_errors(spot_check)
            self.marked_wrong = [
                verdict.changed(values=None).describe_subject(history.table)
                for verdict in spot_check.uncorrected
            ]
            self.rules = [RuleAccount(r, subject) for r in progress.track(history.current.rules)]
            on_findings = [v for v in history.current.verdicts if v.check != SPOT_CHECK]
            self.verdicts = verdict_accounts(subject, on_findings)
            self.verdict_count = len(on_findings)
            described = secrets.descriptions([c.meaning.description for c in history.table.columns])
            self.columns = [
                ColumnAccount(column, description, source, makers.get(column.id))
                for column, description in zip(history.table.columns, described, strict=True)
            ]
        self.removed_columns = [column.name for column in overall.columns_removed]
        self.row_moves = _row_moves(self.steps)
        [self.source_note] = secrets.descriptions([source_note(history.snapshot())])
        notes = subject.output.notes if subject.output else ()
        self.output_notes = list(compress(notes, secrets.may_show(notes)))
        self.made = datetime.now(UTC)
        self.versions = {"Workbench": VERSION, "Python": platform.python_version()}
        self.versions |= {name: metadata.version(name) for name in LIBRARIES}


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
