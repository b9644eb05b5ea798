"""Checking that a later file's unitless numbers are in the unit that a recipe assumes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.table.meaning import Meaning
from workbench.table.units import (
    FRACTION,
    PERCENT,
    Unit,
    is_same_unit,
    unit_before_remark,
    unit_in_name,
    unit_of,
)
from workbench.wording import counted, quoted

# Numbers within this factor of others are about as large.
SLACK = 1.5
MIN_FOR_A_RANGE = 10


@dataclass(frozen=True)
class Magnitudes:
    """The count and magnitude of the non-zero numbers. Those of partitions add up."""

    count: int = 0
    log_sum: float = 0.0
    low: float = math.inf
    high: float = 0.0

    @property
    def typical(self) -> float:
        return math.exp(self.log_sum / self.count)

    def __add__(self, other: Magnitudes) -> Magnitudes:
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Magnitudes(self.count + other.count, self.log_sum + other.log_sum, low, high)

    def in_base(self, unit: Unit) -> Magnitudes:
        low, typical, high = (_in_base(size, unit) for size in (self.low, self.typical, self.high))
        return Magnitudes(
            self.count, self.count * math.log(typical), min(low, high), max(low, high)
        )


@dataclass(frozen=True)
class Amounts:
    """The magnitudes of a column's numbers for each spelling of a unit, with "" for none."""

    sizes: Mapping[str, Magnitudes] = field(default_factory=dict)

    @classmethod
    def of(cls, column: Column) -> Amounts:
        parts = column.number_parts
        (spellings, codes), sizes = parts.units, np.abs(parts.values)
        rows = column.counts * (np.isfinite(sizes) & (sizes > 0) & ~column.distinct_missing)
        counts, found = np.bincount(codes, rows, len(spellings)), {}
        # Stray words after numbers may be countless, and say nothing.
        for place in {0, *np.argsort(-counts)[:20].tolist()}:
            if counts[place]:
                chosen = (codes == place) & (rows > 0)
                some, log_sum = sizes[chosen], float(np.log(sizes[chosen]) @ rows[chosen])
                found[spellings[place]] = Magnitudes(
                    int(counts[place]), log_sum, some.min(), some.max()
                )
        return cls(found)

    def __add__(self, other: Amounts) -> Amounts:
        both = {**self.sizes, **other.sizes}
        return Amounts(
            {s: self.sizes.get(s, Magnitudes()) + other.sizes.get(s, Magnitudes()) for s in both}
        )

    def rival_of(self, assumed: Unit, was_usual: bool) -> str | None:
        """Return the unit that this file suggests for its bare numbers, if it is another one."""
        units = {s: unit_before_remark(s) or unit_of(s) for s in self.sizes if s}
        if "" not in self.sizes or not units:
            return None
        rivals = {s: unit for s, unit in units.items() if not is_same_unit(unit, assumed)}

        def rows_in(unit: Unit) -> int:
            return sum(self.sizes[s].count for s in units if is_same_unit(units[s], unit))

        commonest = max(rivals, key=lambda s: rows_in(rivals[s]), default=None)
        if commonest and (rows := rows_in(rivals[commonest])) > rows_in(assumed):
            is_no_stray = rows * 4 >= self.sizes[""].count
            converts = rivals[commonest].dimension == assumed.dimension
            if is_no_stray and (was_usual or not converts):
                return commonest
        if assumed == PERCENT and self.sizes[""].high <= 1:
            rivals["fractions"] = FRACTION
        related = (s for s, unit in units.items() if unit.dimension == assumed.dimension)
        marked = sum((self.sizes[s].in_base(units[s]) for s in related), Magnitudes())
        alike = (s for s, unit in rivals.items() if unit.dimension == assumed.dimension)
        return next((s for s in alike if self._fit_better(rivals[s], assumed, marked)), None)

    def _fit_better(self, rival: Unit, assumed: Unit, marked: Magnitudes) -> bool:
        """Whether the bare numbers match those with units in size only in the rival unit."""
        bare = self.sizes[""]
        if not marked.count:
            return False

        def distance(unit: Unit) -> float:
            return abs(math.log(_in_base(bare.typical, unit) / marked.typical))

        def is_among(size: float, unit: Unit) -> bool:
            return marked.low / SLACK <= _in_base(size, unit) <= marked.high * SLACK

        if distance(rival) < distance(assumed) and is_among(bare.typical, rival):
            return True
        ends = (bare.low, bare.high) if marked.count >= max(bare.count, MIN_FOR_A_RANGE) else ()
        return any(is_among(end, rival) and not is_among(end, assumed) for end in ends)


def require_same_unit(
    name: str, name_here: str, meaning: Meaning, steps: Iterable[Step], files: Iterable[Amounts]
) -> None:
    """Refuse a column whose bare numbers the recipe would read in a unit that is not theirs."""
    if not (spelling := _assumed(name, meaning, steps)):
        return
    assumed = unit_before_remark(spelling) or unit_of(spelling)
    was_usual = is_same_unit(unit_before_remark(meaning.unit) or unit_of(meaning.unit), assumed)
    named = unit_in_name(name_words(name_here)) if name_here != name else None
    for amounts in files:
        rival = amounts.rival_of(assumed, was_usual)
        if named and "" in amounts.sizes and not is_same_unit(named, assumed):
            rival = named.tag
        if rival:
            numbers = counted(amounts.sizes[""].count, "bare number")
            raise WorkbenchError(
                f"The recipe would read {numbers} in {quoted(name_here)} as {spelling}, but this "
                f"file points to {rival}. Write their unit in the cells, or give it as `assume` "
                "in a convert_units step of the recipe. Nothing was run."
            )


def _assumed(name: str, meaning: Meaning, steps: Iterable[Step]) -> str:
    """Return the unit that a step assumes for a column's bare numbers, or else its meaning's."""
    for step in steps:
        if name not in step.reads():
            continue
        if (unit := step.assumed_unit(name, meaning)) is not None:
            return unit
        name = step.renames().get(name, name)
    return meaning.unit


def _in_base(size: float, unit: Unit) -> float:
    return max(abs(size * float(unit.factor) + float(unit.offset)), 1e-300)
