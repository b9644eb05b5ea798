"""Finding problems and deciding them: fixes, verdicts and rules."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.cleaning.rules.rules_file import parse_rule, read_rules
from workbench.engine.finding import CONFIDENCES, Confidence, Finding
from workbench.engine.findings_file import FINDINGS_SCHEMA, finding_lines
from workbench.engine.rule import Rule
from workbench.engine.scanner import News
from workbench.engine.verdicts import RULING_TITLES, Verdict, not_the_same, verdicts_on
from workbench.errors import WorkbenchError
from workbench.history.accepting import (
    Accepted,
    Scan,
    awaiting_note,
    with_chosen_fixes,
    with_fixes,
    with_restating_fixes,
)
from workbench.history.cell_history import Change, cell_history
from workbench.history.history import Draft, Snapshot
from workbench.history.renames import following_rules
from workbench.project.base import PathName, as_frame
from workbench.project.changing import Changing
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

if TYPE_CHECKING:
    import pandas as pd


class Checking(Changing):
    def check(self, skip: Collection[str] = ()) -> list[Finding]:
        """Run the checks, except for the kinds in `skip`, which stay off until the next call."""
        skip = [skip] if isinstance(skip, str) else skip
        findings = self.scan(self.history.snapshot(), skip)
        self._skip = skip
        return findings

    def findings(self) -> pd.DataFrame:
        """A line per flagged cell."""
        return as_frame(FINDINGS_SCHEMA, finding_lines(self.check(self._skip), self.table))

    def scan(
        self, snapshot: Snapshot, skip: Collection[str] = (), so_far: News | None = None
    ) -> list[Finding]:
        revision = snapshot.revision
        return self._scanner.scan(snapshot.table, revision.rules, revision.verdicts, skip, so_far)

    def preview_fix(self, finding: Finding) -> Draft:
        return with_fixes(self.history, self.history.draft(), [finding])

    def preview_accept(self, confidence: Confidence) -> Draft:
        return self._restated(confidence)[0]

    def accept(self, chosen: Confidence | Finding | Iterable[Finding]) -> Accepted:
        """Given a confidence, apply every fix at or above it that only restates, rescanning until
        none is left. Given findings, apply their fixes, whether they restate or replace."""
        if isinstance(chosen, str):
            draft, awaiting = self._restated(chosen)
            return Accepted(self.commit(draft, accept_label(chosen)), awaiting)
        if isinstance(chosen, Finding) and not chosen.fix:
            offer = " To take the step that it offers, apply its `offer`." if chosen.offer else ""
            raise WorkbenchError(f"{quoted(chosen.title)} has no fix.{offer}")
        findings = list(chosen) if isinstance(chosen, Iterable) else [chosen]
        if not all(isinstance(finding, Finding) for finding in findings):
            raise WorkbenchError("Give accept a confidence, or findings that `check` returned.")
        return Accepted(self.commit(with_chosen_fixes(self.history, findings, self._rescan())))

    def _restated(self, confidence: str) -> tuple[Draft, list[Finding]]:
        if confidence not in CONFIDENCES:
            raise WorkbenchError(f"{quoted(str(confidence))} is not sure, likely or possible.")
        draft, awaiting = with_restating_fixes(self.history, confidence, self._rescan())
        if awaiting:
            draft = replace(draft, notes=(awaiting_note(awaiting), *draft.notes))
        return draft, awaiting

    def _rescan(self) -> Scan:
        """For the tables that fixes make of the current one."""
        revision, start = self.history.current, self.table

        def scan(table: Table) -> list[Finding]:
            rules = following_rules(revision.rules, start, table)
            # Near-duplicates never have a fix, and are the slowest to find.
            return self._scanner.scan(
                table, rules, revision.verdicts, {*self._skip, "near_duplicate"}
            )

        return scan

    def judge(
        self,
        finding: Finding,
        rows: Sequence[int] | None = None,
        column: str | None = None,
        note: str = "",
    ) -> None:
        """Mark a finding as genuine: all of it, or its cells in some rows or in one column.
        For repeated rows this means that they are not duplicates."""
        table = self.table
        self._rule_on(verdicts_on(finding, table, rows, column and table[column].id, note))

    def dismiss(self, findings: Iterable[Finding], note: str = "") -> None:
        """Close findings without calling them right or wrong, as one action."""
        table = self.table
        self._rule_on(
            [v for f in findings for v in verdicts_on(f, table, note=note, ruling="dismissed")]
        )

    def mute(self, finding: Finding, column: str | None = None, note: str = "") -> None:
        """Silence the finding's check for its columns, or for one, whatever they come to hold."""
        table = self.table
        self._rule_on(verdicts_on(finding, table, None, column and table[column].id, note, "muted"))

    def tell_apart(self, column: str, pairs: Iterable[tuple[str, str]], note: str = "") -> None:
        """Remember that the two spellings of each pair are not the same."""
        self._rule_on([not_the_same(self.table[column], *pair, note) for pair in pairs])

    @property
    def verdicts(self) -> list[Verdict]:
        return list(self.history.current.verdicts)

    def take_back(self, verdicts: Iterable[Verdict]) -> None:
        """Withdraw some of `verdicts`, which opens their problems again."""
        unwanted = set(map(id, verdicts))
        if gone := [verdict for verdict in self.verdicts if id(verdict) in unwanted]:
            kept = [verdict for verdict in self.verdicts if id(verdict) not in unwanted]
            label = f"Took back {counted(len(gone), 'verdict')}"
            detail = _summary(gone, self.table)
            self.history.commit(self.history.draft(), label, detail, verdicts=kept)

    def cell_history(self, row: int, column: str) -> list[Change]:
        """Where a cell's text came from, and each step that changed it."""
        return cell_history(self.history, self.history.snapshot(), row, self.table[column].id)

    def _rule_on(self, verdicts: list[Verdict]) -> None:
        if verdicts:
            titles = listed(dict.fromkeys(verdict.title for verdict in verdicts), most=2)
            label = f"{RULING_TITLES[verdicts[0].ruling]}: {titles}"
            detail = " · ".join(filter(None, [_summary(verdicts, self.table), verdicts[0].note]))
            verdicts = [*self.verdicts, *verdicts]
            self.history.commit(self.history.draft(), label, detail, verdicts=verdicts)

    def set_rules(self, rules: Iterable[Rule | Mapping[str, Any]], label: str = "") -> None:
        """Replace all the rules. New ones must name columns that exist."""
        parsed = tuple(dict.fromkeys(map(parse_rule, rules)))
        for rule in set(parsed) - set(self.rules):
            try:
                self.table.only(rule.reads())
            except WorkbenchError as error:
                raise WorkbenchError(
                    f"The rule “{rule.describe()}” cannot apply. {error}"
                ) from error
        if list(parsed) != self.rules:
            detail = f"{counted(len(parsed), 'rule')} in force"
            self.history.commit(self.history.draft(), label or "Changed the rules", detail, parsed)

    def add_rule(self, rule: Rule | Mapping[str, Any]) -> None:
        rule = parse_rule(rule)
        self.set_rules([*self.rules, rule], f"Added the rule {rule.describe()}")

    def load_rules(self, path: PathName) -> None:
        rules = read_rules(Path(path))
        self.set_rules([*self.rules, *rules], f"Loaded rules from {Path(path).name}")


def accept_label(confidence: Confidence) -> str:
    return f"Fixed everything {confidence}"


def _summary(verdicts: list[Verdict], table: Table) -> str:
    if len(verdicts) == 1:
        return verdicts[0].describe_subject(table)
    return counted(sum(verdict.count for verdict in verdicts), "problem")
