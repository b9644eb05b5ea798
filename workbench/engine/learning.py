"""Learning from the user's decisions how far to trust each check in each column.

The scorer's log odds are the prior. A decided cell is a label, and the labels of a check fit one
shift of those log odds for the check, and one more for each column. So confirming a cell that was
likely anyway changes little, and confirming one that was too faint to show changes much.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from workbench.engine.finding import Confidence, Finding, Flagged, joined_steps
from workbench.engine.fix import Replacing
from workbench.engine.scorer import LIKELY, POSSIBLE
from workbench.engine.table_pass import shifts_by_table
from workbench.engine.verdicts import Subject
from workbench.table.arrays import Floats, Mask
from workbench.table.table import Table

# The standard deviations of the shifts, downwards and upwards. The scorer was fitted on tables that
# are mostly right, so it is too timid in a dirty one more often than it is too bold.
CHECK_SPREAD, COLUMN_SPREAD = (0.3, 2.0), (1.0, 2.5)
_SHIFTS = np.arange(-6, 8.01, 0.25)


@dataclass(frozen=True, eq=False)
class Labelled:
    """Cells that one check doubted in one column, and what became of them."""

    subject: Subject
    prior: Floats
    are_wrong: bool
    # How many independent judgements they amount to.
    weight: float
    # The user only passed over them, which tempers a rise and never causes a fall.
    are_implied: bool = False


def can_learn(finding: Finding) -> bool:
    """Whether it is a guess at cells of one column, and not a matter of logic or a user's rule."""
    part, *others = finding.flagged
    if others or not part.column or part.rows is None or finding.check.startswith("rule "):
        return False
    is_weighed = part.probabilities is not None and finding.confidence != "sure"
    return is_weighed or finding.confidence == "possible"


def subject_of(finding: Finding) -> Subject:
    return finding.check, finding.flagged[0].column


def is_faint(finding: Finding) -> bool:
    """Whether it holds only candidates that are not worth showing, unless decisions raise them."""
    return all(
        part.probabilities is not None and part.probabilities.max(initial=0) < POSSIBLE
        for part in finding.flagged
    )


def is_weighed(finding: Finding) -> bool:
    """Whether the scorer found it worth showing. Gaps aside, which have causes of their own."""
    is_scored = can_learn(finding) and finding.flagged[0].probabilities is not None
    return is_scored and finding.kind != "gap" and not is_faint(finding)


def fitted_shifts(labels: list[Labelled]) -> dict[Subject, float]:
    """Return the most probable shifts. A column with no labels is under its check and None."""
    shifts: dict[Subject, float] = {}
    for check in {each.subject[0] for each in labels if not each.are_implied}:
        own = [each for each in labels if each.subject[0] == check]
        stated = _fitted([each for each in own if not each.are_implied])
        for column, shift in _fitted(own).items():
            shifts[check, column] = max(shift, min(0, stated.get(column, stated[None])))
    return shifts


def reweighed(
    findings: list[Finding], shifts: Mapping[Subject, float], table: Table
) -> list[Finding]:
    """Shift the probabilities, sort the cells anew by confidence, and drop what is still faint."""
    alike: dict[Hashable, list[Finding]] = {}
    by_table = shifts_by_table(list(filter(is_weighed, findings)), table)
    for finding in findings:
        shift = shifts.get(subject_of(finding), shifts.get((finding.check, None), 0))
        # Decisions that raise a check show the same dirt as the other columns do.
        shift = min(shift, 0) + max(shift, by_table.get(finding, 0))
        if shift and can_learn(finding):
            for piece in _shifted(finding, shift):
                alike.setdefault((piece.key, subject_of(piece)), []).append(piece)
        elif not is_faint(finding):
            alike[finding] = [finding]
    return list(map(_merged, alike.values()))


def _fitted(labels: list[Labelled]) -> dict[str | None, float]:
    """Search a grid: each row is a shift for the check, and each entry a column's whole shift."""
    likelihoods: dict[str | None, Floats] = {None: np.zeros(len(_SHIFTS))}
    for each in labels:
        odds, counts = np.unique(_log_odds(each.prior).round(1), return_counts=True)
        margins = (odds + _SHIFTS[:, None]) * (1 if each.are_wrong else -1)
        own = -each.weight * np.logaddexp(0, -margins) @ (counts / counts.sum())
        likelihoods[each.subject[1]] = likelihoods.get(each.subject[1], 0) + own
    apart = _log_prior(_SHIFTS - _SHIFTS[:, None], COLUMN_SPREAD)
    joint = {column: apart + own for column, own in likelihoods.items()}
    best = sum((own.max(axis=1) for own in joint.values()), _log_prior(_SHIFTS, CHECK_SPREAD))
    return {column: float(_SHIFTS[own[best.argmax()].argmax()]) for column, own in joint.items()}


def _log_prior(shifts: Floats, spread: tuple[float, float]) -> Floats:
    return np.asarray(-np.square(shifts / np.where(shifts < 0, *spread)) / 2)


def _log_odds(probability: Floats) -> Floats:
    bounded = probability.clip(1e-6, 1 - 1e-6)
    return np.asarray(np.log(bounded / (1 - bounded)))


def _shifted(finding: Finding, shift: float) -> Iterator[Finding]:
    """What was shown stays shown: only setting it aside, which the user is told of, removes it."""
    (part,) = finding.flagged
    after = 1 / (1 + np.exp(-_log_odds(finding.probabilities_in(part)) - shift))
    whole = replace(
        finding, flagged=(replace(part, probabilities=after),), origins=frozenset([finding.key])
    )
    was_faint, likely = is_faint(finding), after >= LIKELY
    held: dict[Confidence, Mask] = {
        "likely": likely,
        "possible": ~likely & ((after >= POSSIBLE) | (not was_faint)),
    }
    for confidence, cells in held.items():
        if not cells.any() or not (piece := whole.narrowed([cells], spare_the_rest=True)):
            continue
        if piece is not whole and (reasons := piece.flagged[0].reasons) is not None:
            piece = replace(piece, reason=reasons[0].as_py() or piece.reason)
        if piece.fix and (was_faint or not finding.is_at_least(confidence)):
            # Other cells' decisions are no ground for changing this one unasked.
            piece = replace(piece, fix=Replacing(*piece.fix_steps))
        yield replace(piece, confidence=confidence)


def _merged(pieces: list[Finding]) -> Finding:
    """Join the pieces that came to share a key. They are in one column, and share no cell."""
    first = max(pieces, key=lambda piece: piece.count)
    if len(pieces) == 1:
        return first
    parts = [piece.flagged[0] for piece in pieces]
    steps = joined_steps([step for piece in pieces for step in piece.fix_steps])
    rows = np.concatenate([part.rows for part in parts if part.rows is not None])
    groups = [
        part.groups * len(parts) + n for n, part in enumerate(parts) if part.groups is not None
    ]
    flagged = Flagged(
        parts[0].column,
        rows,
        pa.concat_arrays([part.suggestion_texts() for part in parts]) if steps else None,
        pa.concat_arrays([piece.flagged[0].reason_texts(piece.reason) for piece in pieces]),
        np.concatenate(groups) if len(groups) == len(parts) else None,
        np.concatenate([piece.probabilities_in(piece.flagged[0]) for piece in pieces]),
    )
    fix = next((piece.fix.with_steps(steps) for piece in pieces if piece.fix), None)
    offers = joined_steps([piece.offer for piece in pieces if piece.offer])
    offer = offers[0] if len(offers) == 1 else first.offer and first.offer.limited_to(rows)
    origins = frozenset(key for piece in pieces for key in piece.origins)
    return replace(first, flagged=(flagged,), fix=fix, offer=offer, origins=origins)
