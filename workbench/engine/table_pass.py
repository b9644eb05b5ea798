"""The scorer's last pass, which weighs each doubt by how dirty the table's other columns are.

The earlier passes see one column, and allow for the table being sound. Likely errors elsewhere rule
that out, so the odds grow as a power of the number of dirty columns. The power is fitted.
"""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from workbench.engine.finding import Finding
from workbench.engine.scorer import LIKELY, POSSIBLE
from workbench.shipped import resource
from workbench.table.arrays import Ints

# A wider table draws more alarms by chance, so its dirty columns count in proportion.
WIDEST_FITTED = 30


def shifts_by_table(findings: Sequence[Finding], columns: int) -> dict[Finding, float]:
    """Return the rise in log odds of findings that each hold scored cells of one column."""
    return {each: _power() * dirt for each, dirt in dirt_elsewhere(findings, columns).items()}


def dirt_elsewhere(findings: Sequence[Finding], columns: int) -> dict[Finding, float]:
    """For each finding that may rise, return the log of one more than the other dirty columns."""
    dirty, share = _dirty_columns(findings), min(1, WIDEST_FITTED / max(1, columns))
    return {
        each: math.log1p(share * len(dirty - {each.flagged[0].column}))
        for each in findings
        # Sound numbers have their extremes, whatever else is wrong.
        if each.kind != "outlier"
    }


def _dirty_columns(findings: Sequence[Finding]) -> set[str | None]:
    """Find those with a likely error in a row that is doubted nowhere else. A row that is odd in
    several columns is more often an odd record than several slips."""
    doubted: dict[str | None, list[Ints]] = defaultdict(list)
    likely: list[tuple[str | None, Ints]] = []
    for part in (finding.flagged[0] for finding in findings):
        assert part.rows is not None and part.probabilities is not None
        doubted[part.column].append(part.rows[part.probabilities >= POSSIBLE])
        likely.append((part.column, part.rows[part.probabilities >= LIKELY]))
    rows = [np.concatenate(own) for own in doubted.values()]
    doubts = np.zeros(max((own.max(initial=0) for own in rows), default=0) + 1, np.int32)
    for own in rows:
        doubts[own] += 1
    return {column for column, own in likely if (doubts[own] == 1).any()}


@cache
def _power() -> float:
    return float(json.loads(resource("scorer/table.json").read_bytes())["power"])
