"""The scorer's last pass, which weighs each doubt by how dirty the table's other columns are.

The earlier passes see one column, and allow for the table being sound. Likely errors elsewhere rule
that out, so the odds grow as a power of the number of dirty columns. The power is fitted.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from workbench.engine.finding import Finding
from workbench.engine.scorer import LIKELY, POSSIBLE
from workbench.shipped import resource
from workbench.table.arrays import Ints
from workbench.table.table import Table

# A wide or long table draws some alarms by chance. So past this many columns, or below this share
# of its rows, a dirty column counts only in proportion.
WIDEST_FITTED, DIRTY_SHARE = 30, 0.02
# To know that a table is dirty rules out only the sound ones, so the odds rise no more than this.
MOST_ODDS = 4.5


def shifts_by_table(findings: Sequence[Finding], table: Table) -> dict[Finding, float]:
    """Return the rise in log odds of findings that each hold scored cells of one column."""
    found = dirt_elsewhere(findings, table)
    return {each: min(_power() * dirt, math.log(MOST_ODDS)) for each, dirt in found.items()}


def dirt_elsewhere(findings: Sequence[Finding], table: Table) -> dict[Finding, float]:
    """For each finding that may rise, return the log of one more than the other dirty columns."""
    dirt = {
        column: min(1, errors / len(table) / DIRTY_SHARE) * min(1, WIDEST_FITTED / len(table.names))
        for column, errors in _errors_by_column(findings, table).items()
    }
    total = sum(dirt.values())
    return {
        each: math.log1p(total - dirt.get(each.flagged[0].column, 0))
        for each in findings
        # Sound numbers have their extremes, whatever else is wrong.
        if each.kind != "outlier"
    }


def _errors_by_column(findings: Sequence[Finding], table: Table) -> dict[str | None, int]:
    """Count the likely errors in each column that has one in a row that is doubted nowhere else.
    A row that is odd in several columns is more often an odd record than several slips."""
    doubted: dict[str | None, list[Ints]] = defaultdict(list)
    likely: list[tuple[str | None, Ints]] = []
    for part in (finding.flagged[0] for finding in findings):
        assert part.rows is not None
        assert part.probabilities is not None
        positions = table.rows.find(part.rows)
        doubted[part.column].append(positions[part.probabilities >= POSSIBLE])
        likely.append((part.column, positions[part.probabilities >= LIKELY]))
    doubts = np.zeros(len(table), np.int32)
    for parts in doubted.values():
        doubts[np.concatenate(parts)] += 1
    errors: Counter[str | None] = Counter()
    for column, own in likely:
        errors[column] += len(own)
    return {column: errors[column] for column, own in likely if (doubts[own] == 1).any()}


@cache
def _power() -> float:
    return float(json.loads(resource("scorer/table.json").read_bytes())["power"])
