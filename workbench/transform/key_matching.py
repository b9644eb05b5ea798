"""Matching the join keys and the column names of two tables."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.grouping import places_within, renumbered
from workbench.table.arrays import NO_TEXT, Array, Ints, among, joined, matches, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.dates import day_order_of, rewritten_days
from workbench.table.keys import caseless_keys, value_keys
from workbench.table.meaning import ISO_DATE
from workbench.table.row_ids import check_row_count
from workbench.table.table import Table
from workbench.table.text import case_folded, composed

KEY_SAMPLE_ROWS, KEY_SAMPLE_COLUMNS = 1_000, 25


@dataclass(frozen=True)
class JoinKeys:
    """Join keys coded as integers, `here` for the left table and `there` for the right.

    A key with a missing value is -1.
    """

    here: Ints
    there: Ints

    @classmethod
    def of(cls, pairs: Sequence[tuple[Column, Column]], ignore_case: bool = False) -> "JoinKeys":
        length = len(pairs[0][0])
        keys: Ints = np.zeros(length + len(pairs[0][1]), np.int64)
        blank = np.zeros(len(keys), bool)
        for here, there in progress.track(pairs):
            text = pa.concat_arrays([_comparable(here, there), _comparable(there, here)])
            values = Cells.of(caseless_keys(text) if ignore_case else composed(text))
            codes = values.codes[np.concatenate([here.codes, there.codes + len(here.counts)])]
            keys = (
                renumbered(keys * len(values.values) + codes) if keys.any() else codes.astype(int)
            )
            blank |= np.concatenate([here.missing, there.missing])
        keys = np.where(blank, -1, keys)
        return cls(keys[:length], keys[length:])

    @cached_property
    def count(self) -> int:
        return int(max(self.here.max(initial=-1), self.there.max(initial=-1))) + 1

    @cached_property
    def partners(self) -> Ints:
        """The number of right rows that match each left row."""
        return self._tally(self.there)[self.here]

    @cached_property
    def unused(self) -> Ints:
        """The positions of the right rows that no left row matches."""
        return np.flatnonzero(self._tally(self.here)[self.there] == 0)

    def pairs(self, keep_unmatched: bool) -> tuple[Ints, Ints]:
        """Return the joined pairs: left positions, ascending, and right positions or -1."""
        copies = np.maximum(self.partners, 1) if keep_unmatched else self.partners
        if (total := int(copies.sum())) > len(self.here):
            check_row_count(total)
        here = np.repeat(np.arange(len(copies)), copies)
        nth = places_within(copies)
        sizes = self._tally(self.there)
        by_key = np.argsort(self.there, kind="stable")[int((self.there < 0).sum()) :]
        places = (np.cumsum(sizes) - sizes)[self.here[here]] + nth
        return here, np.append(by_key, [-1])[np.where(self.partners[here] > 0, places, -1)]

    def _tally(self, keys: Ints) -> Ints:
        """Count the rows with each key. An extra last count is 0, which is what -1 indexes."""
        return np.bincount(keys[keys >= 0], minlength=self.count + 1)


def _comparable(column: Column, other: Column) -> Array:
    """Make keys, comparing numbers and dates by value only if both sides have that type."""
    is_alike = column.meaning.type == other.meaning.type
    return value_keys(column) if is_alike else column.distinct_tidy


def match_names(names: Iterable[str], among: Iterable[str]) -> dict[str, str]:
    """Match names one to one and loosely, so that `Patient ID` is `patient_id`."""
    names, free = list(names), dict.fromkeys(among)
    twins = {name: name for name in names if name in free}
    loose = {_normalised_name(name): name for name in reversed(free) if name not in twins}
    for name in names:
        if name not in twins and (twin := loose.pop(_normalised_name(name), None)):
            twins[name] = twin
    return twins


def likely_key(table: Table, other: Table) -> tuple[str, str] | None:
    """Suggest a join key: two columns that share values and tell the other table's rows apart.

    Matching names weigh heavily. Only the first rows and columns are sampled.
    """
    twins = match_names(other.names, table.names)

    def samples(side: Table, also: Iterable[str]) -> dict[str, set[str]]:
        rows = np.arange(min(len(side), KEY_SAMPLE_ROWS))
        names = [*list(also)[:KEY_SAMPLE_COLUMNS], *side.names[:KEY_SAMPLE_COLUMNS]]
        lowered = {name: case_folded(side[name].text_at(rows)).unique() for name in names}
        return {name: set(text.to_pylist()) - {""} for name, text in lowered.items()}

    ours, theirs = samples(table, twins.values()), samples(other, twins)

    def promise(pair: tuple[str, str]) -> float:
        here, there = ours[pair[0]], theirs[pair[1]]
        shared = len(here & there) / (min(len(here), len(there)) + 1)
        return len(there) * (shared + (shared + 0.6) * (twins.get(pair[1]) == pair[0]))

    return max(itertools.product(ours, theirs), key=promise, default=None)


def _normalised_name(name: str) -> str:
    """Normalise a name's case and separators. Other signs count: `share %` is not `share`."""
    folded: str = case_folded(texts([name]))[0].as_py()
    return "".join(sign for sign in folded if sign not in " _-.") or name


def conformed(column: Column, like: Column) -> Column:
    """Rewrite another table's column in the decimal mark, day order and markers of `like`."""
    own, wanted = column.meaning, like.meaning
    new = pa.nulls(len(column.counts), pa.string())
    if own.type == wanted.type == "number" and {own.decimal, wanted.decimal} == {".", ","}:
        new = column.distinct
        for old, mark in ((".", "\x1f"), (",", "."), ("\x1f", ",")):
            new = pc.replace_substring(new, old, mark)
        new = pc.if_else(column.number_parts.is_number, new, NO_TEXT)
    elif own.type == wanted.type == "date" and (
        own.date_order not in (None, wanted.date_order) or own.years not in (None, wanted.years)
    ):
        parts = column.date_parts
        is_clear = day_order_of(wanted.date_format) in (None, wanted.date_order)
        written = rewritten_days(parts, wanted.date_format if is_clear else ISO_DATE)
        new = pc.if_else(
            matches(parts.layout, "^A") | parts.short_year, joined(written, parts.clock), NO_TEXT
        )
    is_foreign = column.distinct_missing.copy()
    is_foreign[is_foreign] = ~among(column.distinct_tidy.filter(is_foreign), ("", *wanted.missing))
    if new.null_count == len(new) and not is_foreign.any():
        return column
    return column.rewritten(pc.if_else(is_foreign, "", new))
