"""Rules that compare the cells of a row, or rows with one another."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, field_validator, model_validator

from workbench.cleaning.duplicates.duplicate_checks import near_duplicate_findings
from workbench.cleaning.duplicates.record_linkage import Matches, match_records
from workbench.cleaning.rules.dependency_step import FollowDependency
from workbench.cleaning.rules.rule_check import check_id, rule_check
from workbench.compute.grouping import renumbered, repeats, rows_with_full_key
from workbench.declarations import ColumnName, ColumnNames, Input
from workbench.engine.check import Check
from workbench.engine.finding import Finding
from workbench.engine.rule import Rule, Violations
from workbench.table.arrays import NO_TEXT, as_text, joined, same
from workbench.table.formulas.evaluation import evaluate_condition
from workbench.table.formulas.formula import Formula
from workbench.table.keys import by_value
from workbench.table.table import Table
from workbench.wording import listed


class FormulaRule(Rule):
    """A condition across columns must be true. Text where it needs a number or a date breaks it."""

    id = "formula"
    title = "Formula"
    kind = "consistency"
    computes = True

    formula: Annotated[str, Input("formula")] = Field(
        title="Must hold", description="Such as: discharged >= admitted"
    )

    @field_validator("formula")
    @classmethod
    def _parses(cls, text: str) -> str:
        if not Formula(text).columns:
            raise ValueError("name at least one column")
        return text

    def reads(self) -> tuple[str, ...]:
        return tuple(Formula(self.formula).columns)

    def violations(self, table: Table) -> Violations:
        answers, unreadable = evaluate_condition(Formula(self.formula), table)
        rows = np.flatnonzero(same(answers, False) | unreadable)
        if not unreadable.any():
            return Violations(rows)
        return Violations(rows, pc.if_else(unreadable[rows], "a value cannot be read", NO_TEXT))

    def describe(self) -> str:
        return self.formula


class UniqueRule(Rule):
    """No two rows may have the same values in these columns."""

    id = "unique"
    title = "Unique key"
    kind = "duplicate"

    columns: ColumnNames = Field(title="Key", description="A row with a gap here matches nothing.")

    def reads(self) -> tuple[str, ...]:
        return self.columns

    def violations(self, table: Table) -> Violations:
        key = [by_value(table[name]) for name in self.columns]
        found = repeats(key, rows_with_full_key(key))
        twin = as_text(pa.array(table.rows.ids[found.twins]))
        evidence = joined("row ", twin, " has the same")
        return Violations(found.positions, evidence, groups=found.of_rows)

    def describe(self) -> str:
        return f"{listed(self.columns)} {'is' if len(self.columns) == 1 else 'are together'} unique"


class DependencyRule(Rule):
    """Rows that agree in some columns must agree in another. The minority breaks the rule."""

    id = "dependency"
    title = "One gives another"
    kind = "consistency"

    columns: ColumnNames = Field(title="The same", description="Such as the postcode.")
    determines: ColumnName = Field(title="Means the same", description="Such as the city.")

    @model_validator(mode="after")
    def _two_sides(self) -> Self:
        if self.determines in self.columns:
            raise ValueError("A column cannot determine itself.")
        return self

    def reads(self) -> tuple[str, ...]:
        return (*self.columns, self.determines)

    def blames(self) -> tuple[str, ...]:
        return (self.determines,)

    def as_step(self) -> FollowDependency:
        return FollowDependency(columns=self.columns, determines=self.determines)

    def violations(self, table: Table) -> Violations:
        target = by_value(table[self.determines])
        full = rows_with_full_key(table.only(self.reads()).columns)
        found = repeats([by_value(table[name]) for name in self.columns], full)
        rows, keys = found.positions, found.of_rows
        answers = renumbered(keys * len(target.counts) + target.codes[rows])
        votes = np.bincount(answers)[answers]
        most, winner = np.zeros((2, len(rows)), np.int64)
        np.maximum.at(most, keys, votes)
        leads = votes == most[keys]
        winner[keys[leads]] = rows[leads]
        # Where two answers lead, neither is the minority, so both are shown.
        tied = np.bincount(keys, leads, len(rows)) > most
        broken = ~leads | tied[keys]
        keys = keys[broken]
        usual = pc.if_else(tied[keys], NO_TEXT, target.text_at(winner[keys]))
        count = as_text(pa.array(most[keys]))
        evidence = joined(count, " other rows like it say “", usual, "”")
        return Violations(rows[broken], evidence.fill_null("rows like it disagree"), usual)

    def describe(self) -> str:
        verb = "gives" if len(self.columns) == 1 else "give"
        return f"{listed(self.columns)} {verb} {self.determines}"


Weight = Annotated[float, Field(gt=0, le=1_000_000)]


class MatchingRule(Rule):
    """Choose the columns that near-duplicates are found by, in place of the automatic choice."""

    id = "near_duplicates"
    title = "Near-duplicates"
    kind = "near_duplicate"

    weights: Annotated[dict[str, Weight], Input("weights")] = Field(
        title="Compare",
        description="The columns that tell records apart. A weight of 2 counts double.",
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
