"""Columns that are worked out from others, and the rows in which the arithmetic is wrong."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.cleaning.consistency.equations import LEAST_SHARE, Equation, screened_equations
from workbench.cleaning.consistency.functional_dependencies.exceptions import explained
from workbench.cleaning.consistency.numeric_columns import Measure, measures
from workbench.compute.chunking import batches
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.inference import name_words
from workbench.table.table import Table

ROWS_AT_ONCE = 50_000
_RESULT_WORDS = {"total", "sum", "amount", "net", "profit", "balance", "revenue", "subtotal"}


@dataclass(frozen=True)
class Blamed:
    measure: Measure
    positions: Ints
    # What the cell would have to be; NaN where another cell of the row could as well be wrong.
    values: Floats


@dataclass(frozen=True)
class Arithmetic:
    equation: Equation
    kept_by: int
    blamed: list[Blamed]
    gaps: Blamed
    # No kind of row is exempt, so the equation can be kept as a rule.
    is_general: bool


def discover_arithmetic(table: Table) -> Iterator[Arithmetic]:
    found = measures(table)
    taken: list[Equation] = []
    about: dict[Measure, list[Equation]] = {measure: [] for measure in found}
    for equation in progress.track(_best_first(screened_equations(found), found)):
        # total = price * count and price = total / count are one fact.
        if not any(_repeats(equation, earlier) for m in equation.members for earlier in about[m]):
            taken.append(equation)
            for measure in equation.members:
                about[measure].append(equation)
    holding = [one for one in map(_Checked, progress.track(taken)) if one.holds]
    for one in progress.track(holding):
        members = one.equation.members
        related = [other for other in holding if other.equation.members & members]
        yield _report(table, one, [other for other in related if other is not one])


def _best_first(screened: list[tuple[Equation, float]], found: list[Measure]) -> list[Equation]:
    direct = {e.members for e, _ in screened if e.is_exact and not e.shape.is_inverse}
    places = {measure: place for place, measure in enumerate(found)}

    def rank(item: tuple[Equation, float]) -> tuple[float, bool, int, bool, int]:
        equation, share = item
        shape, name = equation.shape, name_words(equation.result.column.name)
        named = not _RESULT_WORDS.isdisjoint(name)
        # Rounding hides slips: count = total / price fits rows that total = price * count fails.
        blunt = shape.is_inverse and shape.is_product and equation.members in direct
        fit = round(share, 2) - 0.2 * blunt - 0.1 * (not equation.is_exact)
        # A result usually stands to the right of what it is worked out from.
        place = places[equation.result]
        return -fit, not named, len(equation.terms), shape.is_inverse and not named, -place

    return [equation for equation, _ in sorted(screened, key=rank)]


def _repeats(equation: Equation, earlier: Equation) -> bool:
    shared = len(equation.members & earlier.members)
    smaller = min(len(equation.members), len(earlier.members))
    return equation.result is earlier.result or shared >= min(3, smaller)


class _Checked:
    """An equation tried on all rows."""

    def __init__(self, equation: Equation) -> None:
        self.equation = equation
        self.tested: Mask = np.empty(len(equation.result.column), bool)
        self.fits: Mask = np.empty(len(self.tested), bool)
        for batch in batches(len(self.tested), ROWS_AT_ONCE):
            wanted = equation.result.at(batch)
            off = np.abs(self.computed(batch) - wanted)
            self.tested[batch] = ~np.isnan(off)
            self.fits[batch] = off <= equation.tolerance * 1.000001 + 1e-12 * np.abs(wanted)
        self._spans: dict[Measure, tuple[float, float]] = {}
        self.holds = bool(self.fits.sum() >= LEAST_SHARE * self.tested.sum())

    def is_odd(self, measure: Measure, values: Floats) -> Mask:
        """Well outside what the column holds in the rows that add up."""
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


def _report(table: Table, checked: _Checked, others: list[_Checked]) -> Arithmetic:
    equation, result = checked.equation, checked.equation.result
    broken = np.flatnonzero(checked.tested & ~checked.fits)
    columns = [measure.column for measure in (result, *equation.terms)]
    exempt = explained(table, columns, broken, checked.tested)
    rows = broken[~exempt]
    if equation.terms[0].is_date:
        # Dates in the wrong order are reported as that.
        rows = rows[(checked.computed(rows) >= 0) | (len(equation.terms) == 1)]

    def confirmed(measure: Measure) -> Mask:
        fitting = (o.fits[rows] for o in others if measure in o.equation.members)
        return np.asarray(np.logical_or.reduce([np.zeros(len(rows), bool), *fitting]))

    # A wrong subtotal breaks the total too, and is reported where it is worked out.
    for other in others:
        if other.equation.result in equation.terms:
            rows = rows[other.fits[rows] | ~other.tested[rows]]

    blamed = _blame(checked, rows, confirmed)
    gaps = result.column.rows_with(result.column.distinct_missing)
    filled = checked.computed(gaps).round(result.decimals)
    fillable = ~np.isnan(filled) & ~checked.is_odd(result, filled)
    fillable &= equation.is_exact and not exempt.any()
    return Arithmetic(
        equation,
        int(checked.fits.sum()),
        [part for part in blamed if len(part.positions)],
        Blamed(result, gaps[fillable], filled[fillable]),
        is_general=not exempt.any(),
    )


def _blame(checked: _Checked, rows: Ints, confirmed: Callable[[Measure], Mask]) -> list[Blamed]:
    """The result is at fault, unless one of the terms could as well be, or clearly is."""
    equation, result = checked.equation, checked.equation.result
    computed = checked.computed(rows).round(result.decimals)
    odd_result = checked.is_odd(result, result.at(rows))
    suspects = {}
    for place, term in enumerate(equation.terms):
        if not term.is_date:
            implied = _implied(checked, place, rows)
            could_be = np.isin(implied, term.distinct) & ~confirmed(term) & ~odd_result
            suspects[term] = np.where(could_be, implied, np.nan)
    only_one = sum(~np.isnan(implied) for implied in suspects.values()) == 1
    result_is_right = confirmed(result)
    doubtful = result_is_right | (checked.is_odd(result, computed) & ~odd_result)
    blamed, settled = [], np.zeros(len(rows), bool)
    for term, implied in suspects.items():
        could_be = ~np.isnan(implied) & ~settled
        clearly = checked.is_odd(term, term.at(rows)) | (result_is_right & only_one)
        # A wrong total is seldom an exact multiple of the price; a wrong count always makes one.
        as_well = equation.shape.is_product & (term.at(rows) != computed)
        named = could_be & (clearly | as_well)
        blamed.append(Blamed(term, rows[named], np.where(clearly, implied, np.nan)[named]))
        settled |= could_be & clearly
        doubtful |= named
    return [Blamed(result, rows[~settled], np.where(doubtful, np.nan, computed)[~settled]), *blamed]


def _implied(checked: _Checked, place: int, rows: Ints) -> Floats:
    """The value of one term that would put each row right, or NaN if none of its kind does."""
    equation = checked.equation
    terms, wanted = [term.at(rows) for term in equation.terms], equation.result.at(rows)

    def given(value: Floats) -> Floats:
        return equation.compute([*terms[:place], value, *terms[place + 1 :]])

    now = terms[place]
    with np.errstate(all="ignore"):
        implied = now + (wanted - given(now)) / (given(now + 1) - given(now))
        implied = implied.round(equation.terms[place].decimals)
    return np.where(np.abs(given(implied) - wanted) <= equation.tolerance * 0.51, implied, np.nan)
