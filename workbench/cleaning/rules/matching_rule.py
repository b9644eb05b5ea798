"""The rule with which a user chooses the columns and weights for finding near-duplicates."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Self

from pydantic import Field

from workbench.cleaning.duplicates.duplicate_checks import near_duplicate_findings
from workbench.cleaning.duplicates.record_linkage import Matches, match_records
from workbench.cleaning.rules.rule_check import check_id, rule_check
from workbench.engine.check import Check
from workbench.engine.finding import Finding
from workbench.engine.rule import Rule, Violations
from workbench.table.table import Table
from workbench.wording import listed


class MatchingRule(Rule):
    """Choose the columns that near-duplicates are found by, in place of the automatic choice."""

    id = "near_duplicates"
    title = "Near-duplicates"
    kind = "near_duplicate"

    weights: dict[str, Annotated[float, Field(gt=0, le=1_000_000)]] = Field(
        title="Compare",
        description="Each column and its weight. A weight of 2 counts twice as much as 1.",
        min_length=1,
    )
    likeness: float = Field(
        0.8,
        title="Least likeness",
        description="From 0.5 (loosely alike) to 1 (the same but for case and punctuation).",
        ge=0.5,
        le=1,
    )

    def reads(self) -> tuple[str, ...]:
        return tuple(self.weights)

    def renamed(self, names: Mapping[str, str]) -> Self:
        return self.changed(weights={names.get(n, n): weight for n, weight in self.weights.items()})

    def matches(self, table: Table) -> Matches:
        return match_records(table, self.weights).groups(self.likeness)

    def violations(self, table: Table) -> Violations:
        found = self.matches(table)
        return Violations(found.positions, groups=found.of_rows)

    def describe(self) -> str:
        return f"no two rows are alike in {listed(self.weights)}"


@rule_check.register
def _matching_check(rule: MatchingRule) -> Check:
    def parts(table: Table) -> list[Table]:
        # The other columns tell an exact copy from a near one, and show where the rows differ.
        return [table] if all(name in table for name in rule.reads()) else []

    def run(table: Table) -> Iterator[Finding]:
        return near_duplicate_findings(table, rule.matches(table), rule.reads())

    return Check(check_id(rule), (rule.kind,), parts, run, "slowest")
