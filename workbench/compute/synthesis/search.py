"""The search for the simplest formula that gives each example's result.

A formula is a chain of replacements, a calculation, or terms and fixed text joined together.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import LCSseq

from workbench import progress
from workbench.compute.synthesis.concatenation import LONGEST_TO_CUT, Sources, by_joining
from workbench.compute.synthesis.replacements import by_replacing
from workbench.compute.synthesis.terms import Term
from workbench.errors import WorkbenchError
from workbench.table.arrays import Floats, Mask, as_nullable_text, same, texts, to_floats
from workbench.table.column import Column
from workbench.table.formulas.evaluation import evaluate
from workbench.table.formulas.formula import Formula, column_reference
from workbench.table.numbers import parse_numbers
from workbench.table.table import Table
from workbench.table.text import composed

# Longer values are not compared for replacements.
LONGEST_TO_COMPARE = 2_000
_DATE_FIELDS = ("YYYY", "MM", "DD", "M", "D", "MMMM", "MMM", "YY")
# A function that takes text needs no `text` around its column.
_NEEDLESS_TEXT = re.compile(r"(?<=\w\()text\((\w+|`[^`]+`)\)")


class Examples:
    """Some rows, as a table of their own, and the text that each should give."""

    def __init__(
        self, table: Table, results: Sequence[str], most_columns: int, first: str = ""
    ) -> None:
        """The search takes the columns most like the results, and prefers the one named `first`."""
        self._table, self._first, self._most = table, first, most_columns
        self._results: list[str] = composed(texts(results)).to_pylist()
        self._fitted: dict[str, Mask] = {}

    def formula_for(self, places: list[int]) -> Term | None:
        """Return the simplest formula that fits the examples at these places, if one is found.

        The search starts from two of them, and takes in any that its answer does not fit.
        """
        chosen = places[:2]
        while term := self._simplest(chosen):
            if (fits := self.fitted_by(term.formula)[places]).all():
                return term
            chosen.append(places[fits.argmin()])
        return None

    def _simplest(self, chosen: Sequence[int]) -> Term | None:
        found = [*self._replacements(chosen), *self._calculations(chosen), *self._joined(chosen)]
        found.sort(key=lambda term: term.cost)
        plain = (term._replace(formula=_NEEDLESS_TEXT.sub(r"\1", term.formula)) for term in found)
        return next((term for term in plain if self.fitted_by(term.formula)[chosen].all()), None)

    def fitted_by(self, formula: str) -> Mask:
        """Mark the examples whose result the formula gives."""
        if formula not in self._fitted:
            try:
                values = evaluate(Formula(formula), self._table)
            except WorkbenchError:
                values = pa.nulls(len(self._table), pa.string())
            fits = same(composed(as_nullable_text(values).fill_null("")), texts(self._results))
            if pa.types.is_floating(values.type):
                fits |= np.isclose(to_floats(values), self._wanted_numbers, 1e-12, 0)
            self._fitted[formula] = fits
        return self._fitted[formula]

    @cached_property
    def _sources(self) -> list[tuple[Term, list[str]]]:
        """Each column to take text from, with its values."""
        rows = np.arange(len(self._table))
        sources: list[tuple[bool, float, int, Column, list[str]]] = []
        for column in progress.track(self._table.columns):
            values = composed(column.text_at(rows)).to_pylist()
            shared = sum(
                LCSseq.similarity(value[:LONGEST_TO_CUT].lower(), result.lower()) ** 2
                / (len(value) + 1)
                for value, result in zip(values, self._results, strict=True)
            )
            sources.append((column.name != self._first, -shared, len(sources), column, values))
        return [
            (Term(_as_text(column), "", self._surcharge(column)), values)
            for *_, column, values in sorted(sources)[: self._most]
        ]

    def _surcharge(self, column: Column) -> float:
        return 1.5 if self._first and column.name != self._first else 0.0

    def _of_type(self, type: str) -> list[Column]:
        columns = (column for column in self._table.columns if column.meaning.type == type)
        return sorted(columns, key=self._surcharge)[: 2 * self._most]

    def _replacements(self, chosen: Sequence[int]) -> Iterator[Term]:
        results = [self._results[n] for n in chosen]
        for source, all_values in self._sources[: 1 if self._first else 3]:
            values, whole = [all_values[n] for n in chosen], source._replace(cost=source.cost + 1)
            if max(map(len, values + results)) > LONGEST_TO_COMPARE or not all(results):
                continue
            starts = [(whole, values)] + [
                (whole.within(recase.__name__, "", 0.5), list(map(recase, values)))
                for recase in (str.lower, str.upper)
                if results == list(map(recase, results)) and values != list(map(recase, values))
            ]
            yield from filter(None, (by_replacing(*start, results) for start in starts))

    @cached_property
    def _wanted_numbers(self) -> Floats:
        marks = (column.meaning.decimal for column in self._of_type("number"))
        parts = parse_numbers(texts(self._results), next(filter(None, marks), "."))
        return np.where(parts.in_unit(""), parts.values, np.nan)

    @cached_property
    def _operations(self) -> tuple[list[Term], Floats]:
        """Each column of numbers and each operation on two of them, with a row of its results."""
        columns = [
            (Term(column_reference(c.name), "", 1 + self._surcharge(c)), c.numbers)
            for c in self._of_type("number")
        ]
        found = list(columns)
        operations = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
        with np.errstate(all="ignore"):
            for (one, x), (other, y) in itertools.permutations(columns, 2):
                found += (
                    (
                        Term(
                            f"{one.formula} {sign} {other.formula}", "", one.cost + other.cost + 0.5
                        ),
                        run(x, y),
                    )
                    for sign, run in operations.items()
                )
            for (one, x), power in itertools.product(columns, (10, 100, 1000, 10**6, 12, 60)):
                found.append((Term(f"{one.formula} * {power}", "", one.cost + 0.8), x * power))
                found.append((Term(f"{one.formula} / {power}", "", one.cost + 0.8), x / power))
        found += ((Term(f"-{one.formula}", "", one.cost + 1), -x) for one, x in columns)
        return [term for term, _ in found], np.array([x for _, x in found]).reshape(
            -1, len(self._table)
        )

    def _calculations(self, chosen: Sequence[int]) -> Iterator[Term]:
        if np.isnan(wanted := self._wanted_numbers[chosen]).any():
            return
        terms, numbers = self._operations
        numbers = numbers[:, chosen]
        digits = max(len(f"{number:.12f}".rstrip("0").partition(".")[2]) for number in wanted)
        # A formula that drops the zero of 007 would give the number, but not what was typed.
        if any(re.match(r"0\d", self._results[n]) for n in chosen):
            return
        for place in np.flatnonzero((np.abs(numbers - wanted) <= 0.5 / 10**digits).all(axis=1)):
            yield terms[place]._replace(cost=terms[place].cost + 0.05)
            yield terms[place].within("round", "", 1, digits)
        for term, values in zip(terms[: len(self._of_type("number"))], numbers, strict=False):
            # Any one pair of numbers has a ratio and a difference, so it takes two to show them.
            if len(set(values)) > 1 and term.cost <= 1 and values[0] and np.isfinite(values).all():
                shift, ratio = wanted[0] - values[0], wanted[0] / values[0]
                if np.allclose(values + shift, wanted):
                    sign = "-" if shift < 0 else "+"
                    yield Term(f"{term.formula} {sign} {abs(shift):.12g}", "", term.cost + 2)
                if ratio and np.allclose(values * ratio, wanted):
                    yield Term(f"{term.formula} * {ratio:.12g}", "", term.cost + 2)

    @cached_property
    def _date_fields(self) -> list[tuple[Term, list[str]]]:
        found = []
        for column in self._of_type("date")[:3]:
            whole = Term(column_reference(column.name), "", 1 + self._surcharge(column))
            try:
                for field in _DATE_FIELDS:
                    term = whole.within("format_date", "", 0.9, field)
                    values = evaluate(Formula(term.formula), self._table)
                    found.append((term, values.fill_null("").to_pylist()))
            except WorkbenchError:
                continue
        return found

    def _joined(self, chosen: Sequence[int]) -> Iterator[Term]:
        def of_chosen(sources: Sequence[tuple[Term, list[str]]]) -> Sources:
            return tuple((term, tuple(values[n] for n in chosen)) for term, values in sources)

        # A date that is being corrected may well have been misread.
        ready = () if self._first else of_chosen(self._date_fields)
        results = tuple(self._results[n] for n in chosen)
        if term := by_joining(of_chosen(self._sources), ready, results):
            yield term


def _as_text(column: Column) -> str:
    is_text = column.meaning.type == "text" and column.cells.is_text
    return column_reference(column.name) if is_text else f"text({column_reference(column.name)})"
