"""A later file's decimal marks and day orders: the recipe's, unless the values plainly differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from workbench import progress
from workbench.recipes.bare_numbers import Amounts, Magnitudes
from workbench.table.arrays import Floats, Mask, Moments, matches
from workbench.table.column import Column
from workbench.table.dates import day_order_of
from workbench.table.meaning import Meaning
from workbench.table.missing_markers import markers_in
from workbench.table.table import Table
from workbench.wording import counted, quoted

WORDS = {
    "dmy": "the day first",
    "mdy": "the month first",
    ".": "a decimal point",
    ",": "a decimal comma",
}
# For each type: the part of a meaning that a file may write in two ways, and those ways.
_WAYS = {"number": ("decimal", (".", ",")), "date": ("date_order", ("dmy", "mdy"))}
_SWAPPED_MARKS, _SWAPPED_ORDER = str.maketrans(".,", ",."), str.maketrans("DM", "MD")


@dataclass(frozen=True)
class ConventionEvidence:
    """The evidence of a column's decimal mark or day order. That of partitions adds up."""

    filled: int = 0
    # The number of cells that can be read in only one way, by that way.
    only: Mapping[str, int] = field(default_factory=dict)
    # The number of cells that can be read both ways, with different results.
    either: int = 0
    unreadable: int = 0
    marks: frozenset[str] = frozenset()
    # The file has types, so that nothing depends on how values are written.
    is_typed: bool = False
    # For a column of numbers, the magnitudes in each file.
    amounts: tuple[Amounts, ...] = ()

    @classmethod
    def of(cls, column: Column, saved: Meaning) -> ConventionEvidence:
        if not column.cells.is_text:
            bare = Amounts({"": Magnitudes(len(column))})
            return cls(is_typed=True, amounts=(bare,) if saved.type == "number" else ())
        marks = frozenset(markers_in(column.cells, saved.type))
        if saved.type == "text":
            return cls(marks=marks)
        column = replace(column, meaning=saved.changed(missing=(*saved.missing, *marks)))
        part, ways = _WAYS[saved.type]
        first, second = _readings(column, part, ways)
        fits_first, fits_second = ~np.isnan(first), ~np.isnan(second)

        def cells(marked: Mask) -> int:
            return int(column.counts[marked & ~column.distinct_missing].sum())

        return cls(
            filled=cells(~column.distinct_missing),
            only={
                ways[0]: cells(fits_first & ~fits_second),
                ways[1]: cells(fits_second & ~fits_first),
            },
            either=cells(fits_first & fits_second & (first != second)),
            unreadable=cells(~fits_first & ~fits_second),
            marks=marks,
            amounts=(Amounts.of(column),) if saved.type == "number" else (),
        )

    def __add__(self, other: ConventionEvidence) -> ConventionEvidence:
        return ConventionEvidence(
            self.filled + other.filled,
            {w: self.only.get(w, 0) + other.only.get(w, 0) for w in {*self.only, *other.only}},
            self.either + other.either,
            self.unreadable + other.unreadable,
            self.marks | other.marks,
            self.is_typed or other.is_typed,
            (sum(amounts, Amounts()),) if (amounts := self.amounts + other.amounts) else (),
        )

    @property
    def plain_way(self) -> str | None:
        """The convention that nearly all decisive cells follow, if any, despite a few slips."""
        if not self.only:
            return None
        (_, fewer), (way, more) = sorted(self.only.items(), key=lambda pair: pair[1])
        return way if more > 20 * fewer and more * 10 >= self.either else None


@dataclass(frozen=True)
class Conventions:
    meanings: dict[str, Meaning]
    # The convention of each column that is not written as the recipe expects.
    changed: dict[str, str]
    notes: list[str]
    amounts: dict[str, tuple[Amounts, ...]] = field(default_factory=dict)


def evidence_in(table: Table, saved: Mapping[str, Meaning]) -> dict[str, ConventionEvidence]:
    return {name: ConventionEvidence.of(table[name], saved[name]) for name in progress.track(saved)}


def resolve_conventions(
    saved: Mapping[str, Meaning],
    evidence: Mapping[str, ConventionEvidence],
    decimal: str | None = None,
) -> Conventions:
    """Decide how to read each column. `decimal` is a mark that the user gave for this file."""
    # This maps each old convention to its new ones, as columns written alike change alike.
    fates: dict[str | None, set[str]] = defaultdict(set)
    for name, meaning in saved.items():
        if way := evidence[name].plain_way:
            fates[_way_of(meaning)].add(way)
    result = Conventions({}, {}, [])
    for name, meaning in saved.items():
        found, old = evidence[name], _way_of(meaning)
        way = found.plain_way or (decimal if meaning.type == "number" else None)
        if not way and old and len(fates[old]) == 1 and not found.only.get(old):
            (way,) = fates[old]
        if found.is_typed:
            meaning = meaning.changed(decimal=".", thousands="", prefix="", suffix="")
        elif way and way != old:
            meaning, result.changed[name] = _written(meaning, way), way
            if old and (found.either or found.only.get(way)):
                result.notes.append(
                    f"{quoted(name)} has {WORDS[way]} here, where the recipe's file had "
                    f"{WORDS[old]}. It was read as it is written here."
                )
        elif old and any(count for other, count in found.only.items() if other != old):
            (other,) = set(found.only) - {old}
            result.notes.append(
                f"{quoted(name)} was read with {WORDS[old]}, as the recipe says, "
                f"though {counted(found.only[other], 'value')} must have {WORDS[other]}."
            )
        if found.unreadable * 2 > found.filled:
            unit = f" in {meaning.unit}" * bool(meaning.unit)
            result.notes.append(
                f"The recipe expects {meaning.type}s{unit} in {quoted(name)}, but "
                f"{found.unreadable:,} of its {counted(found.filled, 'value')} are not."
            )
        if marks := found.marks - set(meaning.missing):
            meaning = meaning.changed(missing=tuple(sorted({*meaning.missing, *marks})))
        result.meanings[name], result.amounts[name] = meaning, found.amounts
    return result


def _way_of(meaning: Meaning) -> str | None:
    return getattr(meaning, _WAYS[meaning.type][0]) if meaning.type in _WAYS else None


def _readings(column: Column, part: str, ways: tuple[str, str]) -> list[Floats] | list[Moments]:
    both = [column.with_meaning(**{part: way}) for way in ways]
    if column.meaning.type == "date":
        return [each.distinct_moments for each in both]
    if not matches(column.distinct, "[.,]").any():
        both = [column, column]
    return [each.distinct_numbers for each in both]


def _written(meaning: Meaning, way: str) -> Meaning:
    if meaning.type == "number":
        marks = meaning.thousands
        return meaning.changed(
            decimal=way, thousands=marks.translate(_SWAPPED_MARKS) if marks == way else marks
        )
    layout = meaning.date_format
    if day_order_of(layout) not in (None, way):
        layout = layout.translate(_SWAPPED_ORDER)
    return meaning.changed(date_order=way, date_format=layout)
