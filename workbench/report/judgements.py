"""The rules and the verdicts, as the report lists them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.analysis.rules import Rule
from workbench.checks.finding import KIND_TITLES
from workbench.checks.rules import rule_check
from workbench.checks.verdicts import RULING_TITLES, Verdict
from workbench.errors import WorkbenchError
from workbench.history.privacy import WITHHELD, Secrets
from workbench.report.steps import in_outline
from workbench.report.subject import Subject
from workbench.table.arrays import Ints
from workbench.table.new_rows import row_label
from workbench.table.table import Table

MOST_VERDICTS = 300
_ROWS_NAMED = 5


@dataclass(frozen=True)
class RuleAccount:
    sentence: str
    # How many rows break it. None where it could not be checked.
    before: int | None
    after: int | None
    first_rows: list[str]


@dataclass(frozen=True)
class VerdictAccount:
    ruling: str
    problem: str
    subject: str
    note: str


def rule_accounts(subject: Subject) -> list[RuleAccount]:
    accounts = []
    for rule in progress.track(subject.history.current.rules):
        before, after = (_breaking(rule, t) for t in (subject.source.table, subject.history.table))
        is_private = subject.secrets.withheld_parameters(rule)
        accounts.append(
            RuleAccount(
                in_outline(rule.title, rule.reads()) if is_private else rule.describe(),
                None if before is None else len(before),
                None if after is None else len(after),
                [] if after is None else list(map(row_label, after[:_ROWS_NAMED].tolist())),
            )
        )
    return accounts


def verdict_accounts(subject: Subject) -> list[VerdictAccount]:
    verdicts, table = subject.history.current.verdicts[:MOST_VERDICTS], subject.history.table
    said = [(v.title, v.describe_subject(table), v.note) for v in verdicts]
    told = np.reshape(subject.secrets.told([text for texts in said for text in texts]), (-1, 3))
    accounts = []
    for verdict, (title, about, note), fine in zip(verdicts, said, told, strict=True):
        fine = fine & _is_open_to_view(verdict, subject.secrets)
        bare = verdict.changed(values=None, spellings=None).describe_subject(table)
        accounts.append(
            VerdictAccount(
                RULING_TITLES[verdict.ruling],
                title if fine[0] else KIND_TITLES[verdict.kind],
                about if fine[1] else bare,
                note if fine[2] or not note else WITHHELD,
            )
        )
    return [*accounts, *_excused_gaps(subject)]


def _excused_gaps(subject: Subject) -> Iterator[VerdictAccount]:
    for column in subject.history.table.columns:
        if condition := column.meaning.not_applicable:
            where = (
                f"Where {condition}" if all(subject.secrets.told([condition], "any")) else WITHHELD
            )
            note = "In every row" if condition == "true" else where
            yield VerdictAccount("Not applicable", KIND_TITLES["gap"], column.name, note)


def _is_open_to_view(verdict: Verdict, secrets: Secrets) -> bool:
    """A verdict does not say when it was given, so it may quote the column as it came."""
    return verdict.column is None or secrets.shows_cells(verdict.column, 1)


def _breaking(rule: Rule, table: Table) -> Ints | None:
    """The ids of the rows that break a rule, unless it rests or cannot be checked."""
    try:
        for part in rule_check(rule).parts(table):
            return table.rows.ids[rule.failures(part)]
    except WorkbenchError:
        pass
    return None
