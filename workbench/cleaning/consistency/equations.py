"""Templates for equations between columns, and the screening of candidates on a sample."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial, reduce

import numpy as np

from workbench import progress
from workbench.cleaning.consistency.numeric_columns import NumericColumn
from workbench.compute.cache import cached_latest
from workbench.compute.column_search import nearest
from workbench.table.arrays import Floats, Ints, Mask

# This many of the nearest columns are tried as terms in templates of two, and of three, terms.
NEAREST_FOR_TWO, NEAREST_FOR_THREE = 40, 10
NEAREST_DATES = 6
LONGEST_SUM = 24
# With more columns of numbers than this, the search around each one narrows.
MANY_COLUMNS = 150
PROBE_ROWS = 16
MIN_ROWS = 7
MIN_SHARE = 0.85


@dataclass(frozen=True)
class Template:
    formula: str  # has {0}, {1}... in place of the terms
    compute: Callable[..., Floats]
    symmetric: int = 0  # how many of the first terms can change places
    is_product: bool = False
    # True for a sum or a product that has been solved for one of its terms.
    is_inverse: bool = False


@dataclass(frozen=True, eq=False)
class Equation:
    result: NumericColumn
    template: Template
    terms: tuple[NumericColumn, ...]

    @property
    def expression(self) -> str:
        return self.template.formula.format(*(term.reference for term in self.terms))

    @cached_property
    def members(self) -> frozenset[NumericColumn]:
        return frozenset((self.result, *self.terms))

    @property
    def is_exact(self) -> bool:
        """Whether the equation gives the result exactly, with no error from rounded terms."""
        return self.result.decimals > 6 or self.tolerance <= (
            10.0**-self.result.decimals if self.result.decimals else 0.5
        )

    def compute(self, terms: Sequence[Floats]) -> Floats:
        with np.errstate(all="ignore"):
            computed = self.template.compute(*terms)
        return np.where(np.isfinite(computed), computed, np.nan)

    @cached_property
    def fits(self) -> Mask:
        """The sampled rows that fit: as they are, with each term shuffled, and with all of them."""
        terms, count = np.array([term.sample for term in self.terms]), len(self.terms)
        tested = ~np.isnan(self.compute(list(terms)) - self.result.sample)
        terms, wanted = terms[:, tested], self.result.sample[tested]
        moved = np.c_[np.zeros(count), np.eye(count), np.ones(count)][:, :, None]
        trials = np.where(moved, np.roll(terms, 1, axis=1)[:, None], terms[:, None])
        return np.abs(self.compute(list(trials)) - wanted) <= self.tolerance * 1.000001

    @cached_property
    def tolerance(self) -> float:
        """The error allowed for rounding of the result, and of the terms if the sample shows it."""
        unit = 10.0**-self.result.decimals
        if self.result.decimals > 6:
            # Unrounded results differ in their last digits with the program that made them.
            return float(f"{1e-6 * np.nanmax(np.abs(self.result.sample)):.1g}")
        samples = [term.sample for term in self.terms]
        computed = self.compute(samples)
        slack = np.full(len(computed), unit)
        for place, term in enumerate(self.terms):
            if not term.is_date and (term.decimals or not self.template.is_product):
                nudged = [*samples]
                nudged[place] = samples[place] + 10.0**-term.decimals / 2
                slack += np.abs(self.compute(nudged) - computed)
        off = np.abs(computed - self.result.sample)
        rounding = off[(off > 0.51 * unit) & (off <= slack)]
        widest = np.nanmax(slack, initial=unit)
        if len(rounding) > max(2, 0.03 * len(off)) and widest <= 0.15 * np.nanstd(
            self.result.sample
        ):
            return float(f"{widest:.2g}")
        return unit if self.result.decimals else 0.5


def _years(start: Floats, end: Floats) -> Floats:
    def stamp(days: Floats) -> Floats:
        day = np.floor(np.nan_to_num(days)).astype("datetime64[D]")
        month = day.astype("datetime64[M]")
        return np.asarray(month.astype(np.int64) * 32 + (day - month).astype(np.int64) + 0 * days)

    return np.asarray((stamp(end) - stamp(start)) // (12 * 32))


def _year(days: Floats) -> Floats:
    return _years(np.zeros(1), days) + 1970


def _sum_of(count: int) -> Template:
    formula = " + ".join(f"{{{place}}}" for place in range(count))
    return Template(formula, lambda *terms: reduce(np.add, terms), symmetric=count)


_TWO_TERMS = (
    _sum_of(2),
    Template("{0} * {1}", lambda a, b: a * b, 2, is_product=True),
    Template("{0} * {1} / 100", lambda a, b: a * b / 100, 2, is_product=True),
    Template("{0} - {1}", lambda a, b: a - b, is_inverse=True),
    Template("{0} / {1}", lambda a, b: a / b, is_product=True, is_inverse=True),
    Template("{0} / {1} * 100", lambda a, b: a / b * 100, is_product=True, is_inverse=True),
    Template("{0} * (1 - {1})", lambda a, b: a * (1 - b), is_product=True),
    Template("{0} * (1 - {1} / 100)", lambda a, b: a * (1 - b / 100), is_product=True),
    Template("{0} * (1 + {1})", lambda a, b: a * (1 + b), is_product=True),
    Template("{0} * (1 + {1} / 100)", lambda a, b: a * (1 + b / 100), is_product=True),
    Template("{0} / ({1} / 100) ^ 2", lambda a, b: a / (b / 100) ** 2, is_product=True),
    Template("{0} / {1} ^ 2", lambda a, b: a / b**2, is_product=True),
)
_THREE_TERMS = (
    _sum_of(3),
    Template("{0} + {1} - {2}", lambda a, b, c: a + b - c, 2),
    Template("{0} * {1} + {2}", lambda a, b, c: a * b + c, 2, is_product=True),
    Template("{0} * {1} - {2}", lambda a, b, c: a * b - c, 2, is_product=True),
    Template("{0} * {1} * {2}", lambda a, b, c: a * b * c, 3, is_product=True),
    Template("{0} * {1} * (1 - {2})", lambda a, b, c: a * b * (1 - c), 2, is_product=True),
    Template(
        "{0} * {1} * (1 - {2} / 100)", lambda a, b, c: a * b * (1 - c / 100), 2, is_product=True
    ),
)
_TWO_DATES = (
    Template("days_between({0}, {1})", lambda start, end: end - start),
    Template("days_between({0}, {1}) + 1", lambda start, end: end - start + 1),
    Template("years_between({0}, {1})", _years),
    Template("year({1}) - year({0})", lambda start, end: _year(end) - _year(start)),
)
_YEAR = Template("year({0})", _year)


def screened_equations(found: list[NumericColumn]) -> list[Equation]:
    """Return the equations that most sampled rows fit."""
    numbers = [measure for measure in found if not measure.is_date]
    dates = [measure for measure in found if measure.is_date]
    is_date = np.array([measure.is_date for measure in found], bool)
    number_places, date_places = np.flatnonzero(~is_date), np.flatnonzero(is_date)
    narrow = len(numbers) > MANY_COLUMNS
    screened = []
    for place, result in enumerate(progress.track(numbers)):
        closest = np.argsort(np.abs(date_places - number_places[place]), kind="stable")
        near_dates = [dates[index] for index in closest[:NEAREST_DATES]]
        first = max(0, place - NEAREST_FOR_TWO)
        around = numbers[first : place + NEAREST_FOR_TWO + 1]
        # Most columns have no equation. That answer is cached until a nearby column changes.
        content = (narrow, *(measure.column.token for measure in (*around, *near_dates)))
        search = cache(partial(_screened_for, around, place - first, near_dates, narrow))
        if cached_latest("has equations", [result.column], content, partial(_finds_any, search)):
            screened += search()
    return screened


def _finds_any(search: Callable[[], list[Equation]]) -> bool:
    return bool(search())


def _screened_for(
    numbers: list[NumericColumn], place: int, dates: list[NumericColumn], narrow: bool
) -> list[Equation]:
    result = numbers[place]
    if len(np.unique(result.sample)) < 4:
        return []
    for_two = nearest(numbers, place, 8 if narrow else NEAREST_FOR_TWO)
    for_three = nearest(numbers, place, 4 if narrow else NEAREST_FOR_THREE)
    rows = _probe_rows(result)
    equations = itertools.chain(
        _probed(result, rows, _TWO_TERMS, for_two, 2),
        _probed(result, rows, _THREE_TERMS, for_three, 3),
        _probed(result, rows, _TWO_DATES, dates, 2),
        _probed(result, rows, (_YEAR,), dates, 1),
        _sums_of_neighbours(result, rows, numbers, place),
        _ages_on_one_day(result, dates),
    )
    return list(filter(_holds, equations))


def _probe_rows(result: NumericColumn) -> Ints:
    """Choose a few rows whose results are distinct and not zero, as zeros fit almost anything."""
    usable = np.flatnonzero(np.nan_to_num(result.sample) != 0)
    firsts = np.sort(np.unique(result.sample[usable], return_index=True)[1])
    return usable[firsts[:PROBE_ROWS]]


def _fits_probe(computed: Floats, result: NumericColumn, rows: Ints) -> Mask:
    """Say for each candidate whether most probe rows come out about right. The last two axes are
    the rows and the candidates, since numpy is slow to sum along a short last axis."""
    wanted = result.sample[rows, None]
    slack = 10.0**-result.decimals * (1.01 if result.decimals else 0.6) + 0.002 * np.abs(wanted)
    right = (np.abs(computed - wanted) <= slack).sum(axis=-2, dtype=np.uint8)
    tested = np.isfinite(computed).sum(axis=-2, dtype=np.uint8)
    return np.asarray(right >= np.maximum(3, 0.6 * tested))


@cache
def _permutations(among: int, count: int) -> Ints:
    return np.array(list(itertools.permutations(range(among), count)))


def _probed(
    result: NumericColumn,
    rows: Ints,
    templates: Sequence[Template],
    others: list[NumericColumn],
    count: int,
) -> Iterator[Equation]:
    if len(others) < count:
        return
    choices = _permutations(len(others), count)
    samples = np.array([other.sample[rows] for other in others]).T
    terms = [samples.take(places, axis=1) for places in choices.T]
    with np.errstate(all="ignore"):
        fits = _fits_probe(np.array([each.compute(*terms) for each in templates]), result, rows)
    for index in np.flatnonzero(fits.any(axis=1)).tolist():
        template, fitting = templates[index], choices[fits[index]]
        ordered = (np.diff(fitting[:, : template.symmetric]) > 0).all(axis=1)
        for choice in fitting[ordered][:12]:
            yield Equation(result, template, tuple(others[index] for index in choice))


def _sums_of_neighbours(
    result: NumericColumn, rows: Ints, numbers: list[NumericColumn], place: int
) -> Iterator[Equation]:
    """Try the result as the total of the columns directly before it, or directly after it."""
    before = numbers[max(0, place - LONGEST_SUM) : place][::-1]
    for run, step in ((before, -1), (numbers[place + 1 : place + 1 + LONGEST_SUM], 1)):
        if len(run) > 3:
            sums = np.cumsum([measure.sample[rows] for measure in run], axis=0)
            for count in np.flatnonzero(_fits_probe(sums.T, result, rows)[3:]) + 4:
                yield Equation(result, _sum_of(int(count)), tuple(run[:count][::step]))


def _ages_on_one_day(result: NumericColumn, dates: list[NumericColumn]) -> Iterator[Equation]:
    """Try the result as an age on one fixed day, which is estimated from the dates of birth."""
    if result.decimals or not dates or np.nanstd(result.sample) < 3:
        return
    for born in dates:
        birthdays = born.sample + result.sample * 365.2425
        birthdays = np.sort(birthdays[~np.isnan(birthdays)])
        if (count := len(birthdays)) < MIN_ROWS:
            continue
        if birthdays[int(0.85 * (count - 1))] - birthdays[-1 - int(0.85 * (count - 1))] > 366:
            continue
        days = np.floor(np.median(birthdays)) + np.arange(366)
        fits = (_years(born.sample, days[:, None]) == result.sample).sum(axis=1)
        best = np.flatnonzero(fits == fits.max())
        day = days[best[len(best) // 2]]
        formula = f'years_between({{0}}, "{np.datetime64(int(day), "D")}")'
        yield Equation(result, Template(formula, partial(_years, end=np.array([day]))), (born,))


def _holds(equation: Equation) -> bool:
    """Whether most of the sample fits, with no idle term and not by chance."""
    fits, *mixed, shuffled = equation.fits
    if len(fits) < MIN_ROWS or fits.mean() < MIN_SHARE or shuffled.mean() > 0.4:
        return False
    is_long_sum = equation.template.symmetric == len(mixed) > 2
    needed = 1 if is_long_sum else max(3, 2 * np.count_nonzero(~fits))
    return all((fits & ~each).sum() >= needed for each in mixed)
