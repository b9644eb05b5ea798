"""The evidence on rows that break an equation, an order or a condition that most rows keep."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench import progress
from workbench.compute.categories import labels_of, repeats_itself
from workbench.compute.column_search import nearest
from workbench.compute.sampling import sample_rows
from workbench.engine.finding import Confidence, Flagged
from workbench.engine.scorer import Candidates, by_confidence, probabilities
from workbench.table.arrays import Array, Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import is_gap_flag
from workbench.wording import counted

NEAREST_COLUMNS = 30
SAMPLE_ROWS = 20_000
MAX_SCORED = 2_000
_PARTICULARS = ("terms", "near", "tail", "blank_elsewhere", "zeros")


@dataclass(frozen=True, eq=False)
class Relation:
    table: Table
    columns: tuple[Column, ...]
    kept: Mask
    broken: Ints
    # How far each broken row misses, in units of how near the others come.
    misses: Floats
    # The share of rows that would keep the relation if a column were shuffled.
    by_chance: float
    # The evidence that only some kinds of relation have.
    particulars: Mapping[str, float]

    def reason(self, statement: str) -> str:
        return f"In {counted(int(self.kept.sum()), 'other row')}{statement}."

    @cached_property
    def chances(self) -> Floats:
        """The probability, for each broken row, that one of these cells is wrong."""
        if not len(self.broken):
            return np.zeros(0)
        candidates, stand_in = self.candidates()
        return probabilities("relations", candidates)[stand_in]

    def judged(self) -> list[tuple[Confidence, Ints]]:
        return [(c, self.broken[m]) for c, m in by_confidence(self.chances).items() if m.any()]

    def chances_in(self, rows: Ints) -> Floats:
        return self.chances[np.searchsorted(self.broken, rows)]

    def flagged(self, column: Column, rows: Ints, reasons: Array) -> tuple[Flagged]:
        ids = self.table.rows.ids[rows]
        return (Flagged(column.id, ids, reasons=reasons, probabilities=self.chances_in(rows)),)

    def candidates(self) -> tuple[Candidates, Ints]:
        """Propose the broken rows, and say which stands for each: of many, only some are scored."""
        kept, count, sizes = self.kept.sum(), len(self.broken), np.abs(self.misses)
        cause, step = self._shared_cause(), -(-count // MAX_SCORED)
        order = np.lexsort((sizes, cause.round(1)))
        chosen, gained = order[::step], kept - self.by_chance * (kept + count)
        evidence = {
            "kept": kept,
            "share_kept": kept / (kept + count),
            "by_chance": self.by_chance,
            "beyond_chance": gained / count,
            "miss": sizes[chosen],
            "usual_miss": np.median(sizes),
            "miss_of_spread": sizes[chosen] / self.particulars.get("spread", np.nan),
            "one_sided": abs(np.sign(self.misses).sum()) / (count + 2),
            "in_runs": max(0, np.count_nonzero(np.diff(self.broken) == 1) / count - count / kept),
            "shared_cause": cause[chosen],
            "usual_cause": cause.mean(),
        } | {name: self.particulars.get(name, np.nan) for name in _PARTICULARS}
        first, *others = self.columns
        found = Candidates(first, evidence, positions=self.broken[chosen], others=others)
        return found, np.argsort(order) // step

    def _shared_cause(self) -> Floats:
        """Measure how well another column sets each broken row apart, as a kind does refunds."""
        best, sound = np.zeros(len(self.broken)), np.flatnonzero(self.kept)
        some = sound[sample_rows(len(sound), SAMPLE_ROWS)]
        place = self.table.columns.index(self.columns[0])
        for column in nearest(self.table.columns, place, NEAREST_COLUMNS) * (len(best) > 1):
            if column in self.columns or not repeats_itself(column) or is_gap_flag(column):
                continue
            progress.report()
            own, theirs = (labels_of(column).at(rows) + 1 for rows in (self.broken, some))
            usual = np.bincount(theirs).argmax()
            # A kind of row has one value, or has any value but the usual one, such as 0.
            for kinds, rest in ((own, theirs), ((own != usual) * 1, (theirs != usual) * 1)):
                breaking = np.bincount(kinds)[kinds] - 1
                keeping = np.bincount(rest, minlength=kinds.max() + 1)[kinds] / len(some)
                best = np.maximum(best, breaking / (breaking + keeping * len(sound) + 0.5))
        return best
