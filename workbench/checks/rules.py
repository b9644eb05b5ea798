"""Checking the rules that the user wrote."""

import json
from collections.abc import Iterator

import numpy as np

from workbench.analysis.rules import Rule
from workbench.checks.check import Check
from workbench.checks.finding import Finding, Flagged
from workbench.errors import WorkbenchError
from workbench.steps.edits import SetMissing
from workbench.steps.rows import DeleteRows
from workbench.steps.step import Step
from workbench.table.table import Table


def rule_check(rule: Rule) -> Check:
    def parts(table: Table) -> Iterator[Table]:
        # A rule rests while one of its columns is gone, or is no longer in the rule's unit.
        if all(name in table and not table[name].meaning.rescaled for name in rule.reads()):
            yield table.only(rule.reads())

    def run(table: Table) -> Iterator[Finding]:
        try:
            broken = np.flatnonzero(rule.failures(table))
        except WorkbenchError as error:
            flagged = tuple(Flagged(column.id, None) for column in table.columns)
            reason = f"Your rule “{rule.describe()}” cannot be checked. {error}"
            yield Finding(rule.kind, "likely", "A rule cannot be checked", reason, flagged)
            return
        if not len(broken):
            return
        rows = table.rows.ids[broken]
        offer: Step = DeleteRows.model_construct(rows=tuple(rows.tolist()))
        if len(table.columns) == 1 and rule.kind != "gap":
            values = table.columns[0].text_at(broken).unique().to_pylist()
            offer = SetMissing(columns=rule.reads(), values=values)
        yield Finding(
            rule.kind,
            "sure",
            title=f"Breaks “{rule.describe()}”",
            reason=f"Breaks your rule: {rule.describe()}.",
            flagged=tuple(Flagged(column.id, rows) for column in table.columns),
            offer=offer,
        )

    return Check(f"rule {json.dumps(rule.to_json(), sort_keys=True)}", (rule.kind,), parts, run)
