"""The check of arithmetic such as total = price * count: discovery and error localisation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.cleaning.consistency.equations import MIN_SHARE, Equation, screened_equations
from workbench.cleaning.consistency.numeric_columns import NumericColumn, numeric_columns
from workbench.cleaning.consistency.relations import Relation
from workbench.cleaning.flagging import corrected
from workbench.cleaning.rules.row_rules import FormulaRule
from workbench.compute.chunking import batches
from workbench.engine.check import table_check
from workbench.engine.finding import Finding, Flagged
from workbench.engine.fix import Replacing
from workbench.engine.step import Step
from workbench.table.arrays import NO_TEXT, Array, Floats, Ints, Mask, joined
from workbench.table.column_names import name_words
from workbench.table.numbers import write_numbers
from workbench.table.table import Table
from workbench.wording import listed

ROWS_AT_ONCE = 50_000
_RESULT_WORDS = {"total", "sum", "amount", "net", "profit", "balance", "revenue", "subtotal"}
# The rows in which each column is blamed, with the right values: NaN where another may be at fault.
Suspects = dict[NumericColumn, tuple[Ints, Floats]]


@table_check("consistency", "gap", pace="slow")
def arithmetic(table: Table) -> Iterator[Finding]:
    holding = equations_in(table)
    for one in progress.track(holding):
        related = [o for o in holding if o is not one and o.equation.members & one.equation.members]
        yield from _findings(one, related)


def equations_in(table: Table) -> list["Evaluation"]:
    found = numeric_columns(table)
    taken: list[Equation] = []
    about: dict[NumericColumn, list[Equation]] = {measure: [] for measure in found}
    for equation in progress.track(_best_first(screened_equations(found), found)):
        # total = price * count and price = total / count are one fact.
        if not any(_restates(equation, earlier) for m in equation.members for earlier in about[m]):
            taken.append(equation)
            for measure in equation.members:
                about[measure].append(equation)
    return [one for each in progress.track(taken) if (one := Evaluation(table, each)).holds]


def _best_first(screened: list[Equation], found: list[NumericColumn]) -> list[Equation]:
    direct = {e.members for e in screened if e.is_exact and not e.template.is_inverse}
    places = {measure: place for place, measure in enumerate(found)}

    def rank(equation: Equation) -> tuple[float, bool, int, bool, int]:
        template, name = equation.template, name_words(equation.result.column.name)
        named = not _RESULT_WORDS.isdisjoint(name)
        # Rounding hides errors: count = total / price fits rows that fail total = price * count.
        blunt = template.is_inverse and template.is_product and equation.members in direct
        fit = round(equation.fits[0].mean(), 2) - 0.2 * blunt - 0.1 * (not equation.is_exact)
        # A result usually stands to the right of what it is worked out from.
        place = places[equation.result]
        return -fit, not named, len(equation.terms), template.is_inverse and not named, -place

    return sorted(screened, key=rank)


def _restates(equation: Equation, earlier: Equation) -> bool:
    shared = len(equation.members & earlier.members)
    smaller = min(len(equation.members), len(earlier.members))
    return equation.result is earlier.result or shared >= min(3, smaller)


class Evaluation:
    """An equation that has been evaluated on every row."""

    def __init__(self, table: Table, equation: Equation) -> None:
        self.table, self.equation = table, equation
        self.tested: Mask = np.empty(len(equation.result.column), bool)
        self.fits: Mask = np.empty(len(self.tested), bool)
        for batch in batches(len(self.tested), ROWS_AT_ONCE):
            wanted = equation.result.at(batch)
            off = np.abs(self.computed(batch) - wanted)
            self.tested[batch] = ~np.isnan(off)
            self.fits[batch] = off <= equation.tolerance * 1.000001 + 1e-12 * np.abs(wanted)
        self._spans: dict[NumericColumn, tuple[float, float]] = {}
        self.holds = bool(self.fits.sum() >= MIN_SHARE * self.tested.sum())

    def is_out_of_range(self, measure: NumericColumn, values: Floats) -> Mask:
        """Mark the values that lie well outside the column's range in the rows that fit."""
        if not len(values):
            return np.zeros(0, bool)
        if measure not in self._spans:
            progress.report()
            codes, counts = measure.column.codes[~self.fits], measure.column.counts
            held = measure.distinct[np.bincount(codes, minlength=len(counts)) < counts]
            self._spans[measure] = float(held.min()), float(held.max())
        low, high = self._spans[measure]
        margin = (high - low) / 4
        return (values > high + margin) | (values < low - margin) | ((values < 0) & (low >= 0))

    def computed(self, rows: Ints | slice) -> Floats:
        return self.equation.compute([term.at(rows) for term in self.equation.terms])

    @cached_property
    def relation(self) -> Relation:
        equation, result = self.equation, self.equation.result
        rows = np.flatnonzero(self.tested & ~self.fits)
        if equation.terms[0].is_date and len(equation.terms) > 1:
            # Dates in the wrong order are left to the `order` check.
            rows = rows[self.computed(rows) >= 0]
        misses = (result.at(rows) - self.computed(rows)) / equation.tolerance
        some = np.flatnonzero(self.fits[:ROWS_AT_ONCE])
        near = np.abs(result.at(some) - self.computed(some)).sum() / max(1, len(some))
        particulars = {
            "terms": len(equation.terms),
            "spread": np.nanstd(result.sample) / equation.tolerance,
            "near": near / equation.tolerance,
        }
        columns = tuple(measure.column for measure in (result, *equation.terms))
        chance = equation.fits[1:].mean(axis=1).max()
        return Relation(self.table, columns, self.fits, rows, misses, chance, particulars)


def _findings(checked: Evaluation, others: list[Evaluation]) -> Iterator[Finding]:
    equation, result, relation = checked.equation, checked.equation.result, checked.relation
    judged, terms = relation.judged(), listed(term.column.name for term in equation.terms)
    # An equation that some rows are right to break is no rule, and fills no gap.
    is_rule = sum(len(rows) for _, rows in judged) == len(relation.broken)
    formula = f"near({result.reference}, {equation.expression}, {equation.tolerance:g})"
    rule = FormulaRule(formula=formula) if is_rule else None
    reason = relation.reason(f", {result.column.name} = {equation.expression}".replace("`", ""))
    for confidence, rows in judged:
        # A wrong subtotal breaks the total too, so it is reported only under its own equation.
        for other in others:
            if other.equation.result in equation.terms:
                rows = rows[other.fits[rows] | ~other.tested[rows]]
        if len(rows):
            cells, fix = _corrections(checked, _localise_errors(checked, rows, others), reason)
            title = f"Does not fit {terms}"
            yield Finding("consistency", confidence, title, reason, cells, fix, rule=rule)
    gaps = result.column.rows_with(result.column.distinct_missing)
    filled = checked.computed(gaps).round(result.decimals)
    fillable = ~np.isnan(filled) & ~checked.is_out_of_range(result, filled)
    if is_rule and equation.is_exact and fillable.any():
        fills = _corrections(checked, {result: (gaps[fillable], filled[fillable])}, reason)
        yield Finding("gap", "likely", f"Gaps that {terms} can fill", reason, *fills, rule=rule)


def _corrections(
    checked: Evaluation, suspects: Suspects, reason: str
) -> tuple[tuple[Flagged, ...], Replacing]:
    flagged, steps = [], list[Step]()
    for measure, (rows, values) in suspects.items():
        column, known = measure.column, pa.array(~np.isnan(values))
        suggestions = pc.if_else(known, _written(values, measure), NO_TEXT)
        gives = _written(checked.computed(rows), checked.equation.result)
        doubt = joined(f"{reason} Here that gives ", gives, ", but any of these may be at fault.")
        makes = joined(f"{reason} Here that makes {column.name} ", suggestions, ".")
        cells, step = corrected(checked.table, column, rows, suggestions, pc.coalesce(makes, doubt))
        if checked.tested[rows].all():
            cells = replace(cells, probabilities=checked.relation.chances_in(rows))
        flagged += [cells] * bool(len(rows))
        steps += step
    return tuple(flagged), Replacing(*steps)


def _written(values: Floats, measure: NumericColumn) -> Array:
    return write_numbers(values.round(measure.decimals) + 0.0, measure.column.meaning)


def _localise_errors(checked: Evaluation, rows: Ints, others: list[Evaluation]) -> Suspects:
    """Blame the result, unless one of the terms is clearly wrong or could as well be."""
    equation, result = checked.equation, checked.equation.result
    confirmed = {m: np.zeros(len(rows), bool) for m in equation.members}
    for other in others:
        for measure in other.equation.members & equation.members:
            confirmed[measure] |= other.fits[rows]
    computed = checked.computed(rows).round(result.decimals)
    odd_result = checked.is_out_of_range(result, result.at(rows))
    suspects, blamed = {}, {}
    for place, term in enumerate(equation.terms):
        if not term.is_date:
            implied = _solve_for_term(checked, place, rows)
            could_be = np.isin(implied, term.distinct) & ~confirmed[term] & ~odd_result
            suspects[term] = np.where(could_be, implied, np.nan)
    only_one = sum(~np.isnan(implied) for implied in suspects.values()) == 1
    result_is_right = confirmed[result]
    doubtful = result_is_right | (checked.is_out_of_range(result, computed) & ~odd_result)
    settled = np.zeros(len(rows), bool)
    for term, implied in suspects.items():
        could_be = ~np.isnan(implied) & ~settled
        clearly = checked.is_out_of_range(term, term.at(rows)) | (result_is_right & only_one)
        # A wrong total is seldom an exact multiple of the price; a wrong count always makes one.
        as_well = equation.template.is_product & (term.at(rows) != computed)
        named = could_be & (clearly | as_well)
        blamed[term] = rows[named], np.where(clearly, implied, np.nan)[named]
        settled |= could_be & clearly
        doubtful |= named
    return {result: (rows[~settled], np.where(doubtful, np.nan, computed)[~settled])} | blamed


def _solve_for_term(checked: Evaluation, place: int, rows: Ints) -> Floats:
    """Solve each row for one term, giving NaN where no value of that term's precision fits."""
    equation = checked.equation
    terms, wanted = [term.at(rows) for term in equation.terms], equation.result.at(rows)

    def given(value: Floats) -> Floats:
        return equation.compute([*terms[:place], value, *terms[place + 1 :]])

    now = terms[place]
    with np.errstate(all="ignore"):
        implied = now + (wanted - given(now)) / (given(now + 1) - given(now))
        implied = implied.round(equation.terms[place].decimals)
    return np.where(np.abs(given(implied) - wanted) <= equation.tolerance * 0.51, implied, np.nan)
