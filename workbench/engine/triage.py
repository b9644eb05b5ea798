"""Triage: deduplicating, merging and ranking the checks' findings into one short list."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from workbench.engine.finding import CONFIDENCES, KINDS, Finding, Flagged, joined_steps
from workbench.engine.overlaps import one_suggestion_each
from workbench.engine.problem_counts import parts_by_column, worth
from workbench.engine.verdicts import Judged
from workbench.table.arrays import Mask


def triaged(findings: list[Finding], judged: Judged) -> list[Finding]:
    distinct = _without_redundant(one_suggestion_each(findings, judged))
    still_open = _only_on_records([f for f in map(judged.still_open, distinct) if f])
    return sorted(
        _joined_by_cause(still_open),
        key=lambda f: (CONFIDENCES.index(f.confidence), KINDS.index(f.kind), -worth(f)),
    )


def _without_redundant(findings: list[Finding]) -> list[Finding]:
    """Drop possible and vague findings on explained cells: an age of 250 is not an outlier as well,
    nor is a garbled name unlike the rest."""
    by_column = parts_by_column(findings)

    def explains(other: Finding, finding: Finding) -> bool:
        if finding.vague and not other.vague:
            return other.is_at_least(finding.confidence)
        return (
            finding.confidence == "possible"
            and other.confidence != "possible"
            and other.kind in ("gap", "range", "type")
        )

    def unexplained(finding: Finding, part: Flagged) -> Mask:
        others = by_column[part.column] if part.column and part.rows is not None else []
        rows = [p.rows for f, p in others if p.rows is not None and explains(f, finding)]
        if part.rows is None or not rows:
            return np.ones(len(part), bool)
        return ~np.isin(part.rows, np.concatenate(rows))

    kept = (
        finding.narrowed([unexplained(finding, p) for p in finding.flagged], spare_the_rest=False)
        if finding.vague or finding.confidence == "possible"
        else finding
        for finding in findings
    )
    return [finding for finding in kept if finding]


def _only_on_records(findings: list[Finding]) -> list[Finding]:
    """Drop findings on rows that are not records, such as a footnote's gaps or a total's size."""
    removals = (part for f in findings if f.removes_non_records for part in f.flagged)
    not_data = [row for part in removals if part.rows is not None for row in part.rows.tolist()]
    if not not_data:
        return findings

    def on_data(part: Flagged) -> Mask:
        if part.rows is None or part.column is None:
            return np.ones(len(part), bool)
        return ~np.isin(part.rows, not_data)

    kept = (
        finding
        if _tidies_its_column(finding) or finding.check.startswith("rule ")
        else finding.narrowed(list(map(on_data, finding.flagged)), spare_the_rest=True)
        for finding in findings
    )
    return [finding for finding in kept if finding]


def _tidies_its_column(finding: Finding) -> bool:
    """Whether the fix only reformats. Limiting it to some rows would tie it to this file."""
    is_tidying = finding.kind == "format" or finding.confidence == "sure"
    return bool(finding.fix) and is_tidying and finding.confidence != "possible"


def _joined_by_cause(findings: list[Finding]) -> list[Finding]:
    causes: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        effect = finding.fix.effect if finding.fix else None
        cause = (finding.check, finding.shared_cause, finding.confidence, effect)
        causes.setdefault(cause if finding.shared_cause else finding, []).append(finding)
    return [alike[0] if len(alike) == 1 else _joined(alike) for alike in causes.values()]


def _joined(alike: list[Finding]) -> Finding:
    offers = joined_steps([finding.offer for finding in alike if finding.offer])
    steps = joined_steps([step for finding in alike for step in finding.fix_steps])
    return replace(
        alike[0],
        flagged=tuple(part for finding in alike for part in finding.flagged),
        fix=alike[0].fix and alike[0].fix.with_steps(steps),
        offer=offers[0] if len(offers) == 1 else None,
    )
