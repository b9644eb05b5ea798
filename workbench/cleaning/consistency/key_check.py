"""The check for key violations: rows that share a nearly unique value but differ in content."""

from collections.abc import Iterator

import numpy as np

from workbench.cleaning.consistency.repeats import differences, repeated_cells
from workbench.cleaning.explanatory_columns import NEARLY_ALL
from workbench.cleaning.rules.row_rules import UniqueRule
from workbench.compute.excerpts import cut_short
from workbench.compute.grouping import renumbered
from workbench.engine.check import table_check
from workbench.engine.finding import Confidence, Finding, Flagged
from workbench.engine.scorer import FAINT, corroborated, probabilities, with_the_faint
from workbench.table.arrays import Floats, Ints, joined, texts
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import listed


@table_check("consistency", pace="slow")
def repeated_keys(table: Table) -> Iterator[Finding]:
    for candidates in repeated_cells(table):
        column, rows = candidates.column, candidates.positions
        assert rows is not None
        chance = probabilities("repeats", candidates)
        if column.meaning.role == "identifier":
            chance = _of_conflict(chance, renumbered(column.codes[rows]))
            is_key = np.greater(candidates.evidence["lone_share"], NEARLY_ALL)
            chance = corroborated(chance, is_key, FAINT)
        for confidence, claimed in with_the_faint(chance):
            if claimed.any():
                yield _finding(table, column, rows[claimed], chance[claimed], confidence)


def _of_conflict(chance: Floats, groups: Ints) -> Floats:
    """Two rows with one id are in conflict even if neither can be blamed, so each gets the
    probability that one of them is wrong."""
    either = np.bincount(groups, chance).clip(max=0.99)[groups]
    return np.where(np.bincount(groups)[groups] == 2, either, chance)


def _finding(
    table: Table, key: Column, rows: Ints, chance: Floats, confidence: Confidence
) -> Finding:
    others = [column for column in table.columns if column is not key]
    differs = differences(key, rows, others)
    patterns, index = np.unique(differs, axis=0, return_inverse=True)
    names = np.array([column.name for column in others])
    where = texts([listed(names[each].tolist()) for each in patterns]).take(index.ravel())
    value = cut_short(key.text_at(rows))
    reasons = joined(f"The rows with {key.name} ", value, " differ in ", where, ".")
    groups = renumbered(key.codes[rows])
    return Finding(
        "consistency",
        confidence,
        title="Same key, different content",
        reason=f"Most rows have their own {key.name}, but these share one with a row that differs.",
        flagged=(Flagged(key.id, table.rows.ids[rows], None, reasons, groups, chance),),
        rule=UniqueRule(columns=(key.name,)),
    )
