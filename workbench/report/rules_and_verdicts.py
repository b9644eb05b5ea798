"""The rules and the verdicts, as the report lists them."""

from collections.abc import Iterator
from dataclasses import dataclass

from workbench import progress
from workbench.cleaning.rules.rule_check import rule_check
from workbench.engine.finding import KIND_TITLES
from workbench.engine.rule import Rule
from workbench.engine.verdicts import RULING_TITLES, Verdict
from workbench.errors import WorkbenchError
from workbench.history.privacy import WITHHELD
from workbench.report.steps import in_outline
from workbench.report.subject import ReportInputs
from workbench.table.arrays import Ints
from workbench.table.row_ids import row_label
from workbench.table.table import Table

MAX_VERDICTS = 300
_ROWS_NAMED = 5


class RuleAccount:
    def __init__(self, rule: Rule, subject: ReportInputs) -> None:
        is_private = subject.secrets.withheld_parameters(rule)
        self.sentence = in_outline(rule.title, rule.reads()) if is_private else rule.describe()
        before, after = (_breaking(rule, t) for t in (subject.source.table, subject.history.table))
        # How many rows break it. None where it could not be checked.
        self.before, self.after = (None if ids is None else len(ids) for ids in (before, after))
        first = [] if after is None else after[:_ROWS_NAMED].tolist()
        self.first_rows = list(map(row_label, first))


@dataclass(frozen=True)
class VerdictAccount:
    ruling: str
    problem: str
    subject: str
    note: str


def verdict_accounts(subject: ReportInputs, verdicts: list[Verdict]) -> list[VerdictAccount]:
    table, accounts = subject.history.table, []
    for verdict in progress.track(verdicts[:MAX_VERDICTS]):
        if not subject.secrets.shows_verdict(verdict):
            title, note = KIND_TITLES[verdict.kind], verdict.note and WITHHELD
            verdict = verdict.changed(title=title, note=note, values=None, spellings=None)
        ruling, about = RULING_TITLES[verdict.ruling], verdict.describe_subject(table)
        accounts.append(VerdictAccount(ruling, verdict.title, about, verdict.note))
    return [*accounts, *_excused_gaps(subject)]


def _excused_gaps(subject: ReportInputs) -> Iterator[VerdictAccount]:
    for column in subject.history.table.columns:
        if condition := column.meaning.not_applicable:
            where = (
                f"Where {condition}"
                if all(subject.secrets.may_show([condition], "any"))
                else WITHHELD
            )
            note = "In every row" if condition == "true" else where
            yield VerdictAccount("Not applicable", KIND_TITLES["gap"], column.name, note)


def _breaking(rule: Rule, table: Table) -> Ints | None:
    """Return the ids of the rows that break a rule, or None if it is off or cannot be checked."""
    try:
        for part in rule_check(rule).parts(table):
            return table.rows.ids[rule.failures(part)]
    except WorkbenchError:
        pass
    return None
