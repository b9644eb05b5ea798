"""A survey of the units that a column's numbers carry, and of the column's main dimension."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import OSA

from workbench.compute.cache import cached_per_named_column
from workbench.table.arrays import Mask
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.table.numbers import NumberParts
from workbench.table.units import (
    Unit,
    is_same_unit,
    known_unit,
    unit_before_remark,
    unit_in_name,
    unit_of,
)

SHORTEST_WORD = 5


@dataclass(frozen=True)
class UnitSpelling:
    text: str
    unit: Unit
    rows: int
    has_remark: bool
    place: int  # among the column's `number_parts.units`


@dataclass(frozen=True, eq=False)
class UnitSurvey:
    """The units found in a column. The masks have one item per distinct value."""

    parts: NumberParts
    bare: Mask
    # These spellings convert to one another. The commonest comes first.
    main: list[UnitSpelling]
    other_currencies: list[UnitSpelling]
    # These are near misses of the column's own unit, such as `patiemts`.
    misspelt: list[UnitSpelling]
    abbreviated: Mask

    @property
    def accounted_for(self) -> Mask:
        """Mark the values that are numbers in a unit that makes sense for this column."""
        return self.bare | self.written([*self.main, *self.other_currencies, *self.misspelt])

    def written(self, spellings: list[UnitSpelling]) -> Mask:
        known, codes = self.parts.units
        chosen = np.zeros(len(known), bool)
        chosen[[spelling.place for spelling in spellings]] = True
        return np.asarray(chosen[codes])

    def in_unit(self, unit: Unit) -> list[UnitSpelling]:
        return [spelling for spelling in self.main if is_same_unit(spelling.unit, unit)]


@cached_per_named_column
def survey_units(column: Column) -> UnitSurvey:
    parts, own = column.number_parts, column.meaning.unit
    texts, codes = parts.units
    numbers = parts.is_number & ~column.distinct_missing
    rows = np.bincount(codes, column.counts * numbers, len(texts)).astype(int)
    spellings = []
    for place in np.argsort(-rows, kind="stable").tolist():
        if place:
            first = unit_before_remark(texts[place])
            unit = first or unit_of(texts[place])
            spellings.append(UnitSpelling(texts[place], unit, rows[place], bool(first), place))
    dimension = _dimension(column, spellings)
    main = [s for s in spellings if s.unit.dimension == dimension]
    rest = [s for s in spellings if s.unit.dimension != dimension]

    misspelt = [s for s in rest if _is_misspelling(s.text, own)]
    currencies = [s for s in rest if s.unit.is_money and main and main[0].unit.is_money]
    bare, abbreviated = numbers & (codes == 0), numbers & parts.abbreviated
    # One 46k among a thousand numbers below 100 is a typo.
    if 0 < column.counts[abbreviated].sum() < 0.02 * rows.sum():
        beyond = np.abs(parts.values) > 50 * np.abs(parts.values[numbers & ~abbreviated]).max()
        bare, abbreviated = bare & ~(abbreviated & beyond), abbreviated & ~beyond
    elif 0 < 2 * column.counts[abbreviated].sum() < rows.sum():
        # 5K and 2M are flat numbers, not amounts, if they lie far above all the plain numbers.
        sizes = np.abs(parts.values)
        if sizes[abbreviated].min() > 20 * sizes[numbers & ~abbreviated].max() > 0:
            bare, abbreviated = bare & ~abbreviated, np.zeros_like(abbreviated)
    return UnitSurvey(parts, bare, main, currencies, misspelt, abbreviated)


def _dimension(column: Column, spellings: list[UnitSpelling]) -> str | None:
    if own := column.meaning.unit:
        return (unit_before_remark(own) or unit_of(own)).dimension
    totals: Counter[str] = Counter()
    for spelling in spellings:
        if spelling.has_remark or known_unit(spelling.text):
            totals[spelling.unit.dimension] += spelling.rows
    named = unit_in_name(name_words(column.name))
    if named and named.dimension in totals:
        return named.dimension
    if not totals or not column.meaning.is_quantity:
        return None
    dimension, rows = totals.most_common(1)[0]
    # Among bare numbers, a lone 5g or 7s may as well be a stray letter.
    letters = all(
        len(s.text) == 1 and s.text.isalpha() for s in spellings if s.unit.dimension == dimension
    )
    everything = sum(spelling.rows for spelling in spellings)
    if dimension.startswith("money") and rows >= 2:
        return dimension
    return dimension if rows * 2 >= everything and (rows >= 3 or not letters) else None


def _is_misspelling(written: str, unit: str) -> bool:
    # In "3x kg" and "9x%" the typo is in the number.
    if not unit or " " in written or known_unit(written) or (len(unit) < 3 and unit in written):
        return False
    # Symbols a letter apart are different units: 1Y and 1M, ng and mg, umol/L and mmol/L.
    is_word = unit.isalpha() and len(unit) >= SHORTEST_WORD
    if not is_word and not (unit == "%" and written.isalpha()):
        return False
    return OSA.distance(written, unit) <= max(1, len(unit) // 3)
