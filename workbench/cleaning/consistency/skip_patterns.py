"""The check of skip patterns: columns that apply only to some rows, as pack-years to smokers."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.cleaning.consistency.relations import Relation
from workbench.cleaning.flagging import corrected
from workbench.cleaning.rules.row_rules import FormulaRule
from workbench.compute.categories import labels_of
from workbench.compute.column_search import within_reach
from workbench.compute.excerpts import cut_short
from workbench.compute.grouping import NO_GROUP, ColumnGrouping, totals
from workbench.compute.sampling import sample_rows
from workbench.engine.check import table_check
from workbench.engine.finding import Finding
from workbench.table.arrays import Ints, Mask, joined
from workbench.table.column import Column
from workbench.table.formulas.formula import column_reference
from workbench.table.table import Table
from workbench.table.train_test import is_gap_flag
from workbench.wording import listed, quoted

SAMPLE_ROWS = 2_000
MAX_KINDS = 12
MIN_ROWS = 8
MAX_VIOLATION_RATE = 0.05


@table_check("consistency", pace="slow")
def conditions(table: Table) -> Iterator[Finding]:
    for relation, values in conditions_in(table):
        (column, switch), zeros = relation.columns, bool(relation.particulars["zeros"])
        name, expected = switch.name, "0" if zeros else "empty"
        kinds = listed(map(quoted, values), joiner="or")
        reason = relation.reason(f" where {name} is {kinds}, {column.name} is {expected}")
        title, rule = f"Should be {expected}, given {name}", _rule(name, values, column, zeros)
        for confidence, rows in relation.judged():
            reasons = joined(f"{name} is “", cut_short(switch.text_at(rows)), f"” here. {reason}")
            cells = relation.flagged(column, rows, reasons)
            # Either cell may be the wrong one, so clearing this one is only offered.
            cleared = pa.repeat("0" if zeros else "", len(rows))
            (offer,) = corrected(table, column, rows, cleared, reasons)[1]
            yield Finding("consistency", confidence, title, reason, cells, None, offer, rule)


def conditions_in(table: Table) -> Iterator[tuple[Relation, list[str]]]:
    """Find the condition that best explains each column's empty cells, if some rows break it."""
    rows = sample_rows(len(table), SAMPLE_ROWS)
    switches = [
        labels_of(c) if len(c.counts) <= 4 * MAX_KINDS and not is_gap_flag(c) else None
        for c in progress.track(table.columns)
    ]
    samples = [s.at(rows) if s and 2 <= len(s) <= MAX_KINDS else None for s in switches]
    for place, column in enumerate(progress.track(table.columns)):
        blank = _blank(column)
        sampled = blank[column.codes[rows]]
        if min(sampled.sum(), (~sampled).sum()) < MIN_ROWS / 2 or (~blank).sum() < 3:
            continue
        reach = within_reach(place, len(switches))
        fitting = []
        for switch, kinds in zip(switches[reach], samples[reach], strict=True):
            if switch is None or kinds is None or switch.column is column:
                continue
            if (misfits := _blank_kinds(kinds, len(switch), sampled)[1]) is not None:
                fitting.append((misfits, switch))
        if fitting:
            switch = min(fitting, key=lambda fit: fit[0])[1]
            yield from _violations(table, switch, column, blank[column.codes])


def _blank(column: Column) -> Mask:
    if column.meaning.is_quantity:
        return column.distinct_missing | np.equal(column.distinct_numbers, 0)
    return column.distinct_missing


def _blank_kinds(kinds: Ints, count: int, blank: Mask) -> tuple[Mask, int | None]:
    """Find the switch values whose rows are blank, and count the misfits (None if no pattern)."""
    sizes = np.bincount(kinds + 1, minlength=count + 1)[1:]
    blanks = totals(kinds + 1, blank, count + 1)[1:]
    filled = sizes - blanks
    empty = (blanks >= MIN_ROWS) & (filled <= np.maximum(1, MAX_VIOLATION_RATE * sizes))
    rest = ~empty & (filled > 0)
    # Amounts that merely grow rarer across the values, as gains do with age, are no skip pattern.
    if not empty.any() or filled[rest].sum() < max(
        4, 8 * blanks[rest].sum(), 4 * filled[empty].sum()
    ):
        return empty, None
    return empty, int(filled[empty].sum() + blanks[rest].sum())


def _violations(
    table: Table, switch: ColumnGrouping, column: Column, blank: Mask
) -> Iterator[tuple[Relation, list[str]]]:
    """Find the filled cells in rows whose value of `switch` nearly always leaves them blank."""
    kinds = switch.of_rows
    empty, misfits = _blank_kinds(kinds, len(switch), blank)
    tested = empty[kinds] & (kinds != NO_GROUP)
    kept, broken = tested & blank, np.flatnonzero(tested & ~blank)
    if misfits is not None and len(broken):
        zeros = (kept & ~column.missing).any()
        particulars = {"blank_elsewhere": blank[~tested].mean(), "zeros": zeros}
        # The more surely the other kinds of row are filled, the farther these rows miss.
        misses = np.full(len(broken), (~tested).sum() / (1 + blank[~tested].sum()))
        columns = column, switch.column
        relation = Relation(table, columns, kept, broken, misses, blank.mean(), particulars)
        yield relation, switch.text(np.flatnonzero(empty)).to_pylist()


def _rule(switch: str, values: list[str], column: Column, zeros: bool) -> FormulaRule | None:
    if any('"' in value for value in values):
        return None
    choices = ", ".join(f'"{value.lower()}"' for value in values)
    own = column_reference(column.name)
    applies = f"lower(trim({column_reference(switch)})) not in [{choices}]"
    return FormulaRule(formula=f"{applies} or is_missing({own})" + f" or {own} == 0" * zeros)
