"""The check of arithmetic such as total = price * count: discovery and error localisation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.cleaning.consistency.equations import MIN_SHARE, Equation, screened_equations
from workbench.cleaning.consistency.functional_dependencies.legitimate_exceptions import exempt_rows
from workbench.cleaning.consistency.numeric_columns import NumericColumn, numeric_columns
from workbench.cleaning.flagging import corrected
from workbench.cleaning.rules.row_rules import FormulaRule
from workbench.compute.chunking import batches
from workbench.engine.check import table_check
from workbench.engine.finding import Finding, Kind
from workbench.engine.fix import Replacing
from workbench.engine.step import Step
from workbench.table.arrays import NO_TEXT, Array, Floats, Ints, Mask, joined
from workbench.table.column_names import name_words
from workbench.table.numbers import write_numbers
from workbench.table.table import Table
from workbench.wording import counted, listed

ROWS_AT_ONCE = 50_000
_RESULT_WORDS = {"total", "sum", "amount", "net", "profit", "balance", "revenue", "subtotal"}


@dataclass(frozen=True)
class Suspects:
    """Cells of one column that are held responsible for breaking an equation."""

    measure: NumericColumn
    positions: Ints
    # The value that each cell should have; NaN where another cell could as well be the wrong one.
    values: Floats


@table_check("consistency", "gap", pace="slow")
def arithmetic(table: Table) -> Iterator[Finding]:
    found = numeric_columns(table)
    taken: list[Equation] = []
    about: dict[NumericColumn, list[Equation]] = {measure: [] for measure in found}
    for equation in progress.track(_best_first(screened_equations(found), found)):
        # total = price * count and price = total / count are one fact.
        if not any(_restates(equation, earlier) for m in equation.members for earlier in about[m]):
            taken.append(equation)
            for measure in equation.members:
                about[measure].append(equation)
    holding = [one for one in map(_Evaluation, progress.track(taken)) if one.holds]
    for one in progress.track(holding):
        members = one.equation.members
        related = [other for other in holding if other.equation.members & members]
        yield from _findings(table, one, [other for other in related if other is not one])


def _best_first(
    screened: list[tuple[Equation, float]], found: list[NumericColumn]
) -> list[Equation]:
    direct = {e.members for e, _ in screened if e.is_exact and not e.template.is_inverse}
    places = {measure: place for place, measure in enumerate(found)}

    def rank(item: tuple[Equation, float]) -> tuple[float, bool, int, bool, int]:
        equation, share = item
        template, name = equation.template, name_words(equation.result.column.name)
        named = not _RESULT_WORDS.isdisjoint(name)
        # Rounding hides errors: count = total / price fits rows that fail total = price * count.
        blunt = template.is_inverse and template.is_product and equation.members in direct
        fit = round(share, 2) - 0.2 * blunt - 0.1 * (not equation.is_exact)
        # A result usually stands to the right of what it is worked out from.
        place = places[equation.result]
        return -fit, not named, len(equation.terms), template.is_inverse and not named, -place

    return [equation for equation, _ in sorted(screened, key=rank)]


def _restates(equation: Equation, earlier: Equation) -> bool:
    shared = len(equation.members & earlier.members)
    smaller = min(len(equation.members), len(earlier.members))
    return equation.result is earlier.result or shared >= min(3, smaller)


class _Evaluation:
    """An equation that has been evaluated on every row."""

    def __init__(self, equation: Equation) -> None:
        self.equation = equation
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


def _findings(table: Table, checked: _Evaluation, others: list[_Evaluation]) -> Iterator[Finding]:
    equation, result = checked.equation, checked.equation.result
    broken = np.flatnonzero(checked.tested & ~checked.fits)
    columns = [measure.column for measure in (result, *equation.terms)]
    exempt = exempt_rows(table, columns, broken, checked.tested)
    rows = broken[~exempt]
    if equation.terms[0].is_date:
        # Dates in the wrong order are left to the `order` check.
        rows = rows[(checked.computed(rows) >= 0) | (len(equation.terms) == 1)]

    def confirmed(measure: NumericColumn) -> Mask:
        fitting = (o.fits[rows] for o in others if measure in o.equation.members)
        return np.asarray(np.logical_or.reduce([np.zeros(len(rows), bool), *fitting]))

    # A wrong subtotal breaks the total too, so it is reported only under its own equation.
    for other in others:
        if other.equation.result in equation.terms:
            rows = rows[other.fits[rows] | ~other.tested[rows]]

    terms = listed(term.column.name for term in equation.terms)
    if blamed := [s for s in _localise_errors(checked, rows, confirmed) if len(s.positions)]:
        yield _finding(table, checked, blamed, "consistency", f"Does not fit {terms}", exempt)
    gaps = result.column.rows_with(result.column.distinct_missing)
    filled = checked.computed(gaps).round(result.decimals)
    fillable = ~np.isnan(filled) & ~checked.is_out_of_range(result, filled)
    fillable &= equation.is_exact and not exempt.any()
    if fillable.any():
        fills = [Suspects(result, gaps[fillable], filled[fillable])]
        yield _finding(table, checked, fills, "gap", f"Gaps that {terms} can fill", exempt)


def _finding(
    table: Table, checked: _Evaluation, parts: list[Suspects], kind: Kind, title: str, exempt: Mask
) -> Finding:
    equation, result = checked.equation, checked.equation.result
    sentence = f"{result.column.name} = {equation.expression}".replace("`", "")
    reason = f"In {counted(int(checked.fits.sum()), 'other row')}, {sentence}."
    flagged, steps = [], list[Step]()
    for part in parts:
        column, known = part.measure.column, pa.array(~np.isnan(part.values))
        suggestions = pc.if_else(known, _written(part.values, part.measure), NO_TEXT)
        gives = _written(checked.computed(part.positions), result)
        reasons = pc.if_else(
            known,
            joined(f"{reason} Here that makes {column.name} ", suggestions, "."),
            joined(
                f"{reason} Here that gives ", gives, ", but any of these cells may be at fault."
            ),
        )
        cells, correction = corrected(table, column, part.positions, suggestions, reasons)
        flagged.append(cells)
        steps += correction
    # The equation can be kept as a rule only if no kind of row is exempt from it.
    formula = f"near({result.reference}, {equation.expression}, {equation.tolerance:g})"
    rule = None if exempt.any() else FormulaRule(formula=formula)
    return Finding(kind, "likely", title, reason, tuple(flagged), Replacing(*steps), rule=rule)


def _written(values: Floats, measure: NumericColumn) -> Array:
    return write_numbers(values.round(measure.decimals) + 0.0, measure.column.meaning)


def _localise_errors(
    checked: _Evaluation, rows: Ints, confirmed: Callable[[NumericColumn], Mask]
) -> list[Suspects]:
    """Blame the result, unless one of the terms is clearly wrong or could as well be."""
    equation, result = checked.equation, checked.equation.result
    computed = checked.computed(rows).round(result.decimals)
    odd_result = checked.is_out_of_range(result, result.at(rows))
    suspects = {}
    for place, term in enumerate(equation.terms):
        if not term.is_date:
            implied = _solve_for_term(checked, place, rows)
            could_be = np.isin(implied, term.distinct) & ~confirmed(term) & ~odd_result
            suspects[term] = np.where(could_be, implied, np.nan)
    only_one = sum(~np.isnan(implied) for implied in suspects.values()) == 1
    result_is_right = confirmed(result)
    doubtful = result_is_right | (checked.is_out_of_range(result, computed) & ~odd_result)
    blamed, settled = [], np.zeros(len(rows), bool)
    for term, implied in suspects.items():
        could_be = ~np.isnan(implied) & ~settled
        clearly = checked.is_out_of_range(term, term.at(rows)) | (result_is_right & only_one)
        # A wrong total is seldom an exact multiple of the price; a wrong count always makes one.
        as_well = equation.template.is_product & (term.at(rows) != computed)
        named = could_be & (clearly | as_well)
        blamed.append(Suspects(term, rows[named], np.where(clearly, implied, np.nan)[named]))
        settled |= could_be & clearly
        doubtful |= named
    return [
        Suspects(result, rows[~settled], np.where(doubtful, np.nan, computed)[~settled]),
        *blamed,
    ]


def _solve_for_term(checked: _Evaluation, place: int, rows: Ints) -> Floats:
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
