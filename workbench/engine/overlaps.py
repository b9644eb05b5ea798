"""Resolving conflicts between checks, so that each cell is left with one suggestion."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from workbench.compute.grouping import sorted_set
from workbench.engine.finding import Finding, Flagged
from workbench.engine.verdicts import Judged
from workbench.table.arrays import Array, Ints, Mask, same, to_mask


@dataclass(frozen=True, eq=False)
class _Claim:
    """One finding's cells in one column."""

    finding: Finding
    part: Flagged
    rows: Ints
    kept: Mask  # one item per row of the part, cleared as cells are given up

    @property
    def is_inferred(self) -> bool:
        """Whether its suggestions come from other rows, not from the cell's own text."""
        finding = self.finding
        votes = finding.kind == "gap" and any(
            s.operation == "correction" for s in finding.fix_steps
        )
        return bool(finding.fix) and (votes or finding.kind in ("spelling", "consistency"))


def one_suggestion_each(findings: list[Finding], judged: Judged) -> list[Finding]:
    kept = {finding: [np.ones(len(part), bool) for part in finding.flagged] for finding in findings}
    by_column: dict[str, list[_Claim]] = {}
    for finding in findings:
        for part, mask in zip(finding.flagged, kept[finding], strict=True):
            # The user's own rules are reported in full, whatever else is found.
            if part.column and part.rows is not None and not finding.check.startswith("rule "):
                by_column.setdefault(part.column, []).append(_Claim(finding, part, part.rows, mask))
    for claims in by_column.values():
        if len(claims) > 1 and any(claim.is_inferred for claim in claims):
            _leave_optional_gaps(claims)
            _leave_genuine(claims, judged)
            _resolve_conflicts(claims)
    narrowed = (f.narrowed(masks, spare_the_rest=_is_literal(f)) for f, masks in kept.items())
    return [finding for finding in narrowed if finding]


def _is_literal(finding: Finding) -> bool:
    """Whether the fix names its cells. Others convert a whole column, which harms no other cell."""
    return bool(finding.fix) and all(step.is_literal for step in finding.fix_steps)


def _leave_optional_gaps(claims: list[_Claim]) -> None:
    """Withdraw inferred fills from the gaps that may well be intended."""
    gaps = [claim for claim in claims if claim.finding.kind == "gap"]
    optional = [c.rows for c in gaps if c.finding.confidence == "possible" and not c.is_inferred]
    for claim in gaps:
        if optional and claim.is_inferred:
            claim.kept[np.isin(claim.rows, np.concatenate(optional))] = False


def _leave_genuine(claims: list[_Claim], judged: Judged) -> None:
    """Withdraw inferred changes from the cells that were judged right under another check."""
    genuine = []
    for claim in claims:
        alone = replace(claim.finding, flagged=(claim.part,), fix=None, offer=None)
        if (still_open := judged.still_open(alone)) is not alone:
            open_rows = still_open.flagged[0].rows if still_open else None
            genuine.append(
                claim.rows if open_rows is None else claim.rows[~np.isin(claim.rows, open_rows)]
            )
    for claim in claims:
        if genuine and claim.is_inferred:
            claim.kept[np.isin(claim.rows, np.concatenate(genuine))] = False


def _resolve_conflicts(claims: list[_Claim]) -> None:
    inferred = [claim.rows[claim.kept] for claim in claims if claim.is_inferred]
    contested = sorted_set(*inferred)
    # For each claim: its contested cells' indices in it and in `contested`, and its suggestions.
    contests: dict[_Claim, tuple[Ints, Ints, Array]] = {}
    for claim in claims:
        among = claim.kept & np.isin(claim.rows, contested)
        cells = np.searchsorted(contested, claim.rows[among])
        contests[claim] = np.flatnonzero(among), cells, claim.part.subset(among).suggestion_texts()

    best, offset = np.full(len(contested), -1), 0
    firm, computed = np.zeros((2, len(contested)), bool)
    strongest_first = sorted(claims, key=_weakness)
    for claim in strongest_first:
        _, cells, suggested = contests[claim]
        wins = to_mask(suggested.is_valid()) & (best[cells] < 0)
        best[cells[wins]] = offset + np.flatnonzero(wins)
        firm[cells[wins]] = claim.finding.confidence != "possible"
        computed[cells[wins]] = bool(claim.finding.rule and claim.finding.rule.computes)
        offset += len(cells)
    all_suggested = pa.concat_arrays([contests[claim][2] for claim in strongest_first])
    winners = all_suggested.take(pa.array(best, mask=best < 0))

    told = np.zeros(len(contested), bool)
    for claim in sorted(claims, key=_vagueness):
        places, cells, suggested = contests[claim]
        finding, bare = claim.finding, ~to_mask(suggested.is_valid())
        tells = same(suggested, winners.take(cells)) & ~told[cells]
        told[cells[tells]] = True
        if finding.confidence == "sure" and finding.fix:
            continue
        # That a cell is impossible or unreadable is still reported beside its correction.
        stands = finding.kind in ("type", "range") and (
            finding.confidence == "sure" or computed[cells]
        )
        claim.kept[places[np.where(bare, firm[cells] & np.logical_not(stands), ~tells)]] = False


def _weakness(claim: _Claim) -> tuple[bool, int]:
    """Rank claims: evidence from the row beats reformatting, which beats a guess at spelling."""
    finding = claim.finding
    if finding.kind == "spelling":
        rank = 2
    else:
        rank = 0 if claim.is_inferred else 3 if finding.kind == "gap" else 1
    return finding.confidence == "possible", rank


def _vagueness(claim: _Claim) -> tuple[bool, bool, int]:
    """Rank claims with the same suggestion, so that the one that names the cause is kept."""
    finding = claim.finding
    cause = 0 if not claim.is_inferred else 1 if finding.kind == "spelling" else 2
    return (
        finding.confidence == "possible",
        finding.confidence != "sure",
        cause - len(finding.flagged),
    )
