"""The checks for violations of order constraints, arithmetic constraints and skip patterns."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.cleaning.consistency.arithmetic import FittedEquation, Suspects, discover_arithmetic
from workbench.cleaning.consistency.order_constraints import discover_orders
from workbench.cleaning.consistency.skip_patterns import SkipPattern, find_skip_patterns
from workbench.cleaning.corrections import corrected
from workbench.cleaning.rules.row_rules import FormulaRule
from workbench.compute.excerpts import cut_short
from workbench.engine.check import table_check
from workbench.engine.finding import Finding, Flagged
from workbench.engine.fix import Replacing
from workbench.engine.step import Step
from workbench.table.arrays import NO_TEXT, Array, Floats, joined
from workbench.table.column import Column
from workbench.table.formulas.formula import column_reference
from workbench.table.numbers import write_numbers
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted


@table_check("consistency", pace="slow")
def order(table: Table) -> Iterator[Finding]:
    for found in discover_orders(table):
        first, second = found.first.column, found.second.column
        early, late = ("before", "after") if found.first.is_date else ("less than", "more than")
        others = counted(found.support, "other row")
        reason = f"In {others}, {second.name} is never {early} {first.name}."
        odd = found.first_is_outlier()
        for column, other, word, rows in (
            (second, first, early, found.broken[~odd]),
            (first, second, late, found.broken[odd]),
        ):
            reasons = joined(f"This is {word} {other.name} (", other.text_at(rows), f"). {reason}")
            yield Finding(
                "consistency",
                "likely" if found.likely else "possible",
                title=f"{word.capitalize()} {other.name}",
                reason=reason,
                flagged=(Flagged(column.id, table.rows.ids[rows], reasons=reasons),),
                rule=FormulaRule(formula=f"{found.second.reference} >= {found.first.reference}"),
            )


@table_check("consistency", "gap", pace="slow")
def arithmetic(table: Table) -> Iterator[Finding]:
    for found in discover_arithmetic(table):
        equation = found.equation
        terms = listed(term.column.name for term in equation.terms)
        sentence = f"{equation.result.column.name} = {equation.expression}".replace("`", "")
        reason = f"In {counted(found.support, 'other row')}, {sentence}."
        formula = (
            f"near({equation.result.reference}, {equation.expression}, {equation.tolerance:g})"
        )
        rule = FormulaRule(formula=formula) if found.is_general else None
        if found.blamed:
            parts = [_recomputed(table, found, part, reason) for part in found.blamed]
            flagged = tuple(part for part, _ in parts)
            fix = Replacing(*(step for _, steps in parts for step in steps))
            title = f"Does not fit {terms}"
            yield Finding("consistency", "likely", title, reason, flagged, fix, rule=rule)
        if len(found.gaps.positions):
            gaps, steps = _recomputed(table, found, found.gaps, reason)
            title = f"Gaps that {terms} can fill"
            yield Finding("gap", "likely", title, reason, (gaps,), Replacing(*steps), rule=rule)


def _recomputed(
    table: Table, found: FittedEquation, part: Suspects, reason: str
) -> tuple[Flagged, tuple[Step, ...]]:
    column, equation = part.measure.column, found.equation
    known = pa.array(~np.isnan(part.values))
    suggestions = pc.if_else(known, _written(part.values, column, part.measure.decimals), NO_TEXT)
    computed = equation.compute([term.at(part.positions) for term in equation.terms])
    gives = _written(computed, equation.result.column, equation.result.decimals)
    reasons = pc.if_else(
        known,
        joined(f"{reason} Here that makes {column.name} ", suggestions, "."),
        joined(f"{reason} Here that gives ", gives, ", but any of these cells may be at fault."),
    )
    return corrected(table, column, part.positions, suggestions, reasons)


def _written(values: Floats, column: Column, decimals: int) -> Array:
    return write_numbers(values.round(decimals) + 0.0, column.meaning)


@table_check("consistency", pace="slow")
def conditions(table: Table) -> Iterator[Finding]:
    for found in find_skip_patterns(table):
        switch, column = found.switch, found.column
        kinds = switch.text(found.kinds).to_pylist()
        blank = "0" if found.allows_zero else "empty"
        reason = (
            f"In {counted(found.support, 'other row')} where {switch.column.name} is "
            f"{listed(map(quoted, kinds), joiner='or')}, {column.name} is {blank}."
        )
        held = cut_short(switch.column.text_at(found.broken))
        reasons = joined(f"{switch.column.name} is “", held, f"” here. {reason}")
        cleared = pa.repeat("0" if found.allows_zero else "", len(found.broken))
        # Either cell may be the wrong one, so clearing this one is only offered.
        _, clearing = corrected(table, column, found.broken, cleared, reasons)
        yield Finding(
            "consistency",
            "likely",
            title=f"Should be {blank}, given {switch.column.name}",
            reason=reason,
            flagged=(Flagged(column.id, table.rows.ids[found.broken], reasons=reasons),),
            offer=next(iter(clearing), None),
            rule=_condition_rule(found, kinds),
        )


def _condition_rule(found: SkipPattern, kinds: list[str]) -> FormulaRule | None:
    if any('"' in kind for kind in kinds):
        return None
    switch, column = (column_reference(c.name) for c in (found.switch.column, found.column))
    choices = ", ".join(f'"{kind.lower()}"' for kind in kinds)
    zero = f" or {column} == 0" if found.allows_zero else ""
    return FormulaRule(
        formula=f"lower(trim({switch})) not in [{choices}] or is_missing({column}){zero}"
    )
