"""The check of order constraints between two columns, such as admission <= discharge."""

from collections.abc import Iterator

import numpy as np

from workbench import progress
from workbench.cleaning.consistency.functional_dependencies.legitimate_exceptions import exempt_rows
from workbench.cleaning.consistency.numeric_columns import NumericColumn, numeric_columns
from workbench.cleaning.rules.row_rules import FormulaRule
from workbench.compute.column_search import within_reach
from workbench.engine.check import table_check
from workbench.engine.finding import Confidence, Finding, Flagged
from workbench.table.arrays import Floats, Ints, joined
from workbench.table.column_names import name_words
from workbench.table.table import Table
from workbench.wording import counted

MIN_ROWS = 8
MAX_VIOLATION_RATE = 0.06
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
            named = not later.isdisjoint(words[second])
            # Of two unrelated quantities one is often nearly always the larger.
            comparable = timed or (named and not first.is_date and not second.is_date)
            if first is not second and comparable and _nearly_ordered(second.sample - first.sample):
                screened.append((np.nanmedian(second.sample - first.sample), first, second))
    reported: dict[NumericColumn, list[Ints]] = {}
    for _, first, second in sorted(screened, key=lambda pair: pair[0])[:MAX_VERIFIED]:
        progress.report()
        spans = second.values - first.values
        broken = np.flatnonzero(spans < 0)
        if not len(broken) or not _nearly_ordered(spans):
            continue
        confidence: Confidence = "likely" if _stops_at_zero(spans) else "possible"
        tested = ~np.isnan(spans)
        support = int(tested.sum()) - len(broken)
        broken = broken[~exempt_rows(table, (second.column, first.column), broken, tested)]
        earlier = [broken[:0], *reported.get(first, []), *reported.get(second, [])]
        broken = broken[~np.isin(broken, np.concatenate(earlier))]
        if len(broken):
            reported.setdefault(first, []).append(broken)
            reported.setdefault(second, []).append(broken)
            yield from _findings(table, first, second, broken, support, confidence)


def _findings(
    table: Table,
    first: NumericColumn,
    second: NumericColumn,
    broken: Ints,
    support: int,
    confidence: Confidence,
) -> Iterator[Finding]:
    early, late = ("before", "after") if first.is_date else ("less than", "more than")
    others = counted(support, "other row")
    reason = f"In {others}, {second.column.name} is never {early} {first.column.name}."
    rule = FormulaRule(formula=f"{second.reference} >= {first.reference}")
    # The second cell is blamed unless the first is an outlier, as for a house built in 2207.
    low, high = np.nanquantile(first.sample, [0.01, 0.99])
    odd = first.at(broken) > high + 0.1 * (high - low)
    for column, other, word, rows in (
        (second.column, first.column, early, broken[~odd]),
        (first.column, second.column, late, broken[odd]),
    ):
        reasons = joined(f"This is {word} {other.name} (", other.text_at(rows), f"). {reason}")
        flagged = Flagged(column.id, table.rows.ids[rows], reasons=reasons)
        title = f"{word.capitalize()} {other.name}"
        yield Finding("consistency", confidence, title, reason, (flagged,), rule=rule)


def _holds_years(measure: NumericColumn) -> bool:
    filled = measure.sample[~np.isnan(measure.sample)]
    like_years = (filled >= 1700) & (filled <= 2100) & (filled % 1 == 0)
    return not measure.is_date and bool(like_years.mean() >= 0.98)


def _nearly_ordered(spans: Floats) -> bool:
    after, before = np.count_nonzero(spans > 0), np.count_nonzero(spans < 0)
    return bool(after >= MIN_ROWS and before <= max(1 + (after >= 20), MAX_VIOLATION_RATE * after))


def _stops_at_zero(spans: Floats) -> bool:
    """Whether the differences stop sharply at zero, as under a rule. A habit tails off."""
    ordered = spans[spans >= 0]
    near = np.quantile(ordered[ordered > 0][:100_000], 0.05, method="higher")
    below = np.count_nonzero((spans < 0) & (spans >= -near))
    above = np.count_nonzero(ordered <= near)
    tails_off = (
        len(np.unique(ordered[ordered <= near][:1_000])) > 2 and 2 * below > (spans < 0).sum()
    )
    return bool(below <= max(2, (0.1 if tails_off else 0.25) * above))
