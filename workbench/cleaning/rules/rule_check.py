"""Turning each rule that the user wrote into a check."""

import hashlib
from collections.abc import Iterator
from functools import singledispatch

from workbench.cleaning.flagging import corrected, emptying
from workbench.compute.grouping import sorted_set
from workbench.engine.check import Check
from workbench.engine.finding import Finding, Flagged
from workbench.engine.rule import Rule, Violations
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.table.arrays import joined
from workbench.table.table import Table
from workbench.transform.rows import DeleteRows, RemoveDuplicates


def check_id(rule: Rule) -> str:
    digest = hashlib.sha256(rule.model_dump_json(exclude_defaults=True).encode()).hexdigest()
    return f"rule {rule.id} {digest[:16]}"


@singledispatch
def rule_check(rule: Rule) -> Check:
    """Flag the rule's violations. A kind of rule may register a check of its own instead."""

    def parts(table: Table) -> Iterator[Table]:
        # A rule is skipped while one of its columns is gone, or is no longer in the rule's unit.
        if all(name in table and not table[name].meaning.rescaled for name in rule.reads()):
            yield table.only(rule.reads())

    def run(table: Table) -> Iterator[Finding]:
        try:
            broken = rule.violations(table)
        except WorkbenchError as error:
            flagged = tuple(Flagged(column.id, None) for column in table.columns)
            reason = f"Your rule “{rule.describe()}” cannot be checked. {error}"
            yield Finding(rule.kind, "sure", "A rule cannot be checked", reason, flagged)
            return
        if len(broken.positions):
            yield _finding(rule, table, broken)

    return Check(check_id(rule), (rule.kind,), parts, run)


def _finding(rule: Rule, table: Table, broken: Violations) -> Finding:
    rows = table.rows.ids[broken.positions]
    claim = f"Breaks your rule: {rule.describe()}"
    reasons = None
    if broken.evidence is not None:
        reasons = joined(claim, ", but ", broken.evidence, ".").fill_null(f"{claim}.")
    blamed: list[str | None] = [column.id for column in table.only(rule.blames()).columns]
    if broken.groups is not None and len(blamed) > 1:
        blamed = [None]
    return Finding(
        rule.kind,
        "sure",
        title=f"Breaks “{rule.describe()}”",
        reason=f"{claim}.",
        flagged=tuple(Flagged(id, rows, reasons=reasons, groups=broken.groups) for id in blamed),
        offer=_offer(rule, table, broken),
    )


def _offer(rule: Rule, table: Table, broken: Violations) -> Step | None:
    """Offer a step, but no fix: a rule is surely broken, but the remedy is the user's choice."""
    if broken.groups is not None:
        return RemoveDuplicates(columns=rule.reads())
    column = table[rule.blames()[0]]
    if broken.expected is not None:
        _, steps = corrected(table, column, broken.positions, broken.expected, None)
        return next(iter(steps), None)
    if len(table.columns) == 1 and rule.kind != "gap":
        return emptying(column, column.distinct.take(sorted_set(column.codes[broken.positions])))
    return DeleteRows.model_construct(rows=tuple(table.rows.ids[broken.positions].tolist()))
