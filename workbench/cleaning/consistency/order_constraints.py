"""The check of order constraints between two columns, such as admission <= discharge."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from workbench import progress
from workbench.cleaning.consistency.numeric_columns import NumericColumn, numeric_columns
from workbench.cleaning.consistency.relations import Relation
from workbench.cleaning.rules.row_rules import FormulaRule
from workbench.compute.column_search import within_reach
from workbench.engine.check import table_check
from workbench.engine.finding import Finding
from workbench.table.arrays import Floats, Mask, joined
from workbench.table.column_names import name_words
from workbench.table.table import Table

MIN_ROWS = 8
MAX_VIOLATION_RATE = 0.15
MAX_VERIFIED = 40
_OPPOSITES = (
    ("min", "max"),
    ("minimum", "maximum"),
    ("low", "high"),
    ("lowest", "highest"),
    ("lower", "upper"),
    ("start", "end"),
    ("begin", "end"),
    ("from", "to"),
    ("net", "gross"),
    ("diastolic", "systolic"),
)


@table_check("consistency", pace="slow")
def order(table: Table) -> Iterator[Finding]:
    """Find the order constraints that some rows violate. Each cell is reported only once."""
    reported = defaultdict[NumericColumn, Mask](lambda: np.zeros(len(table), bool))
    for relation, first, second in orders_in(table):
        early, late = ("before", "after") if first.is_date else ("less than", "more than")
        reason = relation.reason(f", {second.column.name} is never {early} {first.column.name}")
        rule = FormulaRule(formula=f"{second.reference} >= {first.reference}")
        low, high = np.nanquantile(first.sample, [0.05, 0.95])
        for confidence, rows in relation.judged():
            new = ~(reported[first][rows] | reported[second][rows])
            reported[first][rows[new]] = reported[second][rows[new]] = True
            # The second cell is blamed unless the first is far out, as a house built in 2207 is.
            odd = first.at(rows) > high + 0.2 * (high - low)
            for column, other, word, blamed in (
                (second.column, first.column, early, new & ~odd),
                (first.column, second.column, late, new & odd),
            ):
                start, texts = f"This is {word} {other.name} (", other.text_at(rows[blamed])
                cells = relation.flagged(column, rows[blamed], joined(start, texts, f"). {reason}"))
                title = f"{word.capitalize()} {other.name}"
                yield Finding("consistency", confidence, title, reason, cells, rule=rule)


def orders_in(table: Table) -> Iterator[tuple[Relation, NumericColumn, NumericColumn]]:
    found = numeric_columns(table)
    years = {measure for measure in found if _holds_years(measure)}
    words = {measure: set(name_words(measure.column.name)) for measure in found}
    screened = []
    for place, first in enumerate(progress.track(found)):
        later = {b for a, b in _OPPOSITES if a in words[first]}
        if not (later or first.is_date or first in years):
            continue
        for second in found[within_reach(place, len(found))]:
            timed = (first.is_date and second.is_date) or {first, second} <= years
            # Opposites bound one quantity: record_min and record_max, but not usual_max.
            named = len(own := words[second] - words[first]) == 1 and own <= later
            # Of two unrelated quantities one is often nearly always the larger.
            comparable = timed or (named and not first.is_date and not second.is_date)
            if first is not second and comparable and _nearly_ordered(second.sample - first.sample):
                screened.append((np.nanmedian(second.sample - first.sample), first, second))
    for _, first, second in sorted(screened, key=lambda pair: pair[0])[:MAX_VERIFIED]:
        progress.report()
        spans = second.values - first.values
        if not len(broken := np.flatnonzero(spans < 0)) or not _nearly_ordered(spans):
            continue
        # Under a rule the differences stop sharply at zero, while those of a habit tail off.
        near, usual = np.quantile(spans[spans > 0][:100_000], [0.05, 0.5], method="higher")
        kept, misses = spans >= 0, spans[broken] / near
        close = np.count_nonzero(kept & (spans <= near))
        particulars = {"spread": usual / near, "tail": np.count_nonzero(misses >= -1) / close}
        shuffled = second.sample - np.random.default_rng(0).permutation(first.sample)
        chance = 1 - np.count_nonzero(shuffled < 0) / max(1, np.isfinite(shuffled).sum())
        columns = second.column, first.column
        yield Relation(table, columns, kept, broken, misses, chance, particulars), first, second


def _holds_years(measure: NumericColumn) -> bool:
    filled = measure.sample[~np.isnan(measure.sample)]
    like_years = (filled >= 1700) & (filled <= 2100) & (filled % 1 == 0)
    return not measure.is_date and bool(like_years.mean() >= 0.98)


def _nearly_ordered(spans: Floats) -> bool:
    after, before = np.count_nonzero(spans > 0), np.count_nonzero(spans < 0)
    return bool(after >= MIN_ROWS and before <= max(1 + (after >= 20), MAX_VIOLATION_RATE * after))
