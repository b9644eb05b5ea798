"""Running the checks on a project's table, and previewing the fixes that they suggest."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

from workbench.cleaning.drift.findings import drift_findings, still_present
from workbench.cleaning.drift.profile import Profile
from workbench.cleaning.lessons.findings import lessons_from, with_lessons
from workbench.cleaning.rules.rule_check import rule_check
from workbench.compute.cache import cached_per_table
from workbench.engine.check import Check
from workbench.engine.finding import CONFIDENCES, Confidence, Finding
from workbench.engine.learning import Labelled
from workbench.engine.left_open import OpenCells, new_first
from workbench.engine.scanner import ProgressCallback, Scanner
from workbench.engine.verdicts import Judged, Verdict
from workbench.errors import WorkbenchError
from workbench.history.accepting import (
    Scan,
    awaiting_note,
    with_chosen_fixes,
    with_fixes,
    with_restating_fixes,
)
from workbench.history.decided import Baseline, baseline_places, labels_on
from workbench.history.hand_edits import hand_edits
from workbench.history.history import Draft, History, Snapshot
from workbench.history.privacy import secrets_of
from workbench.history.renames import following_rules
from workbench.history.revision import Entry, Revision
from workbench.table.table import Table
from workbench.wording import quoted

_HIDDEN = "The details are withheld, since they come from before the column was masked."


class Checker:
    """It never changes the history, so it may run beside the thread that does."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._scanner = Scanner()
        self._baselines: dict[Entry, Baseline] = {}
        # What the latest scan of a revision found, which may be out of date.
        self.latest: list[Finding] = []
        self._scanned: dict[Revision, list[Finding]] = {}
        # The kinds of problem that the latest `check` left out. Fixes and reports follow it.
        self.skipped: Collection[str] = ()
        # The earlier delivery that the source is compared with, for drift.
        self.earlier: Profile | None = None
        # The problems that were open on that delivery, if the work was carried over from it.
        self.left_open: Sequence[OpenCells] = ()

    def check(self, skip: Collection[str]) -> list[Finding]:
        findings = self.scan(self._history.snapshot(), skip)
        self.skipped = skip
        return findings

    def scan(
        self, snapshot: Snapshot, skip: Collection[str] = (), so_far: ProgressCallback | None = None
    ) -> list[Finding]:
        self.latest = findings = self._scan(snapshot.table, snapshot.revision, skip, so_far)
        self._scanned = {snapshot.revision: findings}
        return findings

    def at_hand(self, revision: Revision) -> list[Finding] | None:
        """Return a revision's findings without scanning, if it is the one scanned last."""
        return self._scanned.get(revision)

    def scan_table(self, table: Table, verdicts: Sequence[Verdict]) -> list[Finding]:
        """Check any table of the history against the current rules."""
        revision = replace(self._history.current, verdicts=tuple(verdicts))
        return self._scan(table, revision, self.skipped)

    def drift(self, table: Table, verdicts: Sequence[Verdict] = ()) -> list[Finding]:
        """Compare the deliveries as they came, so that no step hides drift or passes for it."""
        if self.earlier is None:
            return []
        source, judged = self._history.source, Judged(verdicts, table)
        found = still_present(_drift_of(self.earlier, source), source, table)
        if found and (revision := self._history.current).hides_values:
            secrets = secrets_of(self._history, revision)
            found = [
                f
                if all(secrets.shows_cells(id, 1) for id in f.column_ids)
                else replace(f, reason=_HIDDEN)
                for f in secrets.findings(found)
            ]
        return list(filter(None, map(judged.still_open, found)))

    def preview_fix(self, finding: Finding) -> Draft:
        return with_fixes(self._history, self._history.draft(), [finding])

    def preview_chosen(self, chosen: Finding | Iterable[Finding]) -> Draft:
        """Preview the fixes of findings that may overlap, or predate the latest changes."""
        if isinstance(chosen, Finding) and not chosen.fix:
            offer = " To take the step that it offers, apply its `offer`." if chosen.offer else ""
            raise WorkbenchError(f"{quoted(chosen.title)} has no fix.{offer}")
        findings = list(chosen) if isinstance(chosen, Iterable) else [chosen]
        if not all(isinstance(finding, Finding) for finding in findings):
            raise WorkbenchError("Give accept a confidence, or findings that `check` returned.")
        return with_chosen_fixes(self._history, findings, self._rescan())

    def preview_restating(self, confidence: Confidence) -> tuple[Draft, list[Finding]]:
        """Preview every restating fix at or above a confidence. Also return the findings that
        are as certain, but whose fix replaces and so awaits a decision."""
        if confidence not in CONFIDENCES:
            raise WorkbenchError(f"{quoted(str(confidence))} is not sure, likely or possible.")
        draft, awaiting = with_restating_fixes(self._history, confidence, self._rescan())
        if awaiting:
            draft = replace(draft, notes=(awaiting_note(awaiting), *draft.notes))
        return draft, awaiting

    def _rescan(self) -> Scan:
        """Return a function that checks the tables which fixes make of the current one."""
        revision, start = self._history.current, self._history.table
        # Near-duplicates never have a fix, and are the slowest to find.
        skip = {*self.skipped, "near_duplicate"}

        def scan(table: Table) -> list[Finding]:
            rules = following_rules(revision.rules, start, table)
            return self._scan(table, replace(revision, rules=rules), skip)

        return scan

    def _scan(
        self,
        table: Table,
        revision: Revision,
        skip: Collection[str],
        so_far: ProgressCallback | None = None,
    ) -> list[Finding]:
        """Run the checks, and apply to their cached findings what the user's decisions teach."""
        edits = cache(partial(hand_edits, self._history, revision.entries, table))
        baselines = cache(partial(self._baselines_of, revision))

        def labels(findings: list[Finding]) -> list[Labelled]:
            return labels_on(findings, table, edits(), revision.verdicts, baselines())

        @cache
        def lessons() -> list[Finding]:
            judged = Judged(revision.verdicts, table)
            found = lessons_from(edits(), table, judged) if edits() else []
            return [finding for finding in found if finding.kind not in skip]

        drift = [] if "drift" in skip else self.drift(table, revision.verdicts)

        def completed(findings: list[Finding]) -> list[Finding]:
            return drift + new_first(with_lessons(findings, lessons()), self.left_open)

        def tell(findings: list[Finding], pending: set[Check]) -> None:
            if so_far:
                so_far(completed(findings), pending)

        checks = map(rule_check, revision.rules)
        findings = self._scanner.scan(
            table, checks, revision.verdicts, skip, tell if so_far else None, labels
        )
        return completed(findings)

    def _baselines_of(self, revision: Revision) -> list[Baseline]:
        entries, known, wanted = revision.entries, self._baselines, {}
        for place in baseline_places(self._history, revision):
            wanted[entries[place]] = known.get(entries[place]) or Baseline(
                self._history.peek(entries[:place]), self._scanner.candidates
            )
        self._baselines = wanted
        return list(wanted.values())


@cached_per_table
def _drift_of(earlier: Profile, source: Table) -> list[Finding]:
    return drift_findings(source, earlier)
