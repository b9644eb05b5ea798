"""Counting problems. A problem is a flagged cell, row or column, however many findings flag it."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from workbench.engine.finding import CONFIDENCES, KINDS, Confidence, Finding, Flagged, Kind
from workbench.table.arrays import Ints

# No row has this id, so it can stand for a whole column.
WHOLE_COLUMN = 0

Tally: TypeAlias = Counter[tuple[Kind, Confidence]]
Parts: TypeAlias = list[tuple[Finding, Flagged]]


def parts_by_column(findings: Iterable[Finding]) -> dict[str | None, Parts]:
    """Group what is flagged by the id of its column. Whole rows are under None."""
    parts: dict[str | None, Parts] = {}
    for finding in findings:
        for part in finding.flagged:
            parts.setdefault(part.column, []).append((finding, part))
    return parts


def once_each(parts: Parts) -> Iterator[tuple[Finding, Ints]]:
    """Yield the flagged row ids of one column, each only with its most pressing finding."""
    taken: list[Ints] = []
    for finding, part in sorted(parts, key=lambda each: _urgency(each[0])):
        rows = np.array([WHOLE_COLUMN]) if part.rows is None else part.rows
        taken.append(rows[~np.isin(rows, np.concatenate(taken))] if taken else rows)
        yield finding, taken[-1]


def column_tally(parts: Parts) -> Tally:
    counts: Tally = Counter()
    for finding, rows in once_each(parts):
        counts[finding.kind, finding.confidence] += len(rows)
    return counts


def tally(findings: Iterable[Finding]) -> Tally:
    """Count the problems of each kind and confidence."""
    return sum(map(column_tally, parts_by_column(findings).values()), Counter())


def only_possible(counts: Tally) -> int:
    return sum(count for (_, confidence), count in counts.items() if confidence == "possible")


def worth(finding: Finding) -> float:
    """How soon a finding deserves a look: how probably it is an error, and how much it teaches.

    A decision bears on all its like cells. Their number counts by its logarithm, so that a crowd of
    doubts does not bury a few clear errors.
    """
    return finding.probability * (1 + math.log10(finding.count))


def _urgency(finding: Finding) -> tuple[int, int]:
    return CONFIDENCES.index(finding.confidence), KINDS.index(finding.kind)
