"""The checks for text among numbers, and for numbers in another locale's notation."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.flagging import Problem, emptying, example, rows_holding, value_check
from workbench.cleaning.formats.number_notation import ambiguous_notation
from workbench.cleaning.formats.pattern_checks import spreadsheet_dates
from workbench.cleaning.formats.standardise_numbers import StandardiseNumbers
from workbench.cleaning.formats.unit_survey import survey_units
from workbench.compute.column_kinds import yes_and_no
from workbench.compute.text_patterns import has_among
from workbench.engine.fix import Replacing, Restating
from workbench.table.arrays import Array, Mask, matches, overlaid, same, to_mask
from workbench.table.column import Column
from workbench.table.numbers import EITHER_MARK, parse_numbers

_BOUND = r"^[<>≤≥~]=? ?-?\d[\d.,]*$|^\d[\d.,]* ?(\+|or more|or less)$"
_ONE_GROUP = r"^-?\d{1,3}[.,]\d{3}$"
# With no more numbers than this, a frequent word is one more category: 1, 2, 3, studio.
FEW_NUMBERS = 12


@value_check("format", "type")
def number_formats(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "number":
        return
    if column.meaning.decimal is None:
        doubtful = matches(column.distinct_tidy, EITHER_MARK)
        reason = f"The sign in {example(column, doubtful)} could mark thousands or decimals."
        offer = StandardiseNumbers(columns=(column.name,), decimal=".")
        yield Problem("format", "likely", "Thousands or decimals?", reason, doubtful, offer=offer)
        return
    if column.is_plain_numbers:
        return
    unread = ~column.distinct_missing & ~survey_units(column).accounted_for
    foreign, respelt = _other_decimal_mark(column, unread)
    name = "point" if column.meaning.decimal == "." else "comma"
    reason = f"The other rows use a decimal {name}, and {example(column, foreign)} seems not to."
    problem = partial(Problem, "format", "likely", "Other decimal mark", reason)
    clear = _clearly_decimals(column, foreign & unread, respelt)
    yield problem(clear, respelt, Restating)
    yield problem(foreign & ~clear, respelt, Replacing)
    yield from _written_as_text(column, foreign)
    yield from _not_numbers(column, unread & ~foreign)


@value_check("format")
def padded_numbers(column: Column) -> Iterator[Problem]:
    if not column.meaning.is_quantity or not column.cells.is_text:
        return
    padded = to_mask(pc.starts_with(column.distinct_tidy, "0")) & column.number_parts.simple
    if not (padded := has_among(column.distinct_tidy, padded, r"^0\d")).any():
        return
    # 05 beside 12 is a fixed width. Beside 5 it is a typo, or a code among amounts.
    widths = np.asarray(pc.binary_length(column.distinct_tidy))
    plain = column.number_parts.simple & ~padded
    if rows_holding(column, plain & (widths < widths[padded].max())) > rows_holding(column, padded):
        reason = f"{example(column, padded)} is padded with zeros, and other small numbers are not."
        yield Problem("format", "likely", "Leading zeros", reason, padded)


def _other_decimal_mark(column: Column, unread: Mask) -> tuple[Mask, Array]:
    """Mark and rewrite values with the other decimal mark, such as `3,5` among decimal points.
    `1,250` counts among 1.125 and 1.375, since 1250 would not fit."""
    parts, text, decimal = column.number_parts, column.distinct_tidy, column.meaning.decimal or "."
    suspect = unread.copy()
    certain = parts.values[parts.is_number & ~parts.grouped]
    if parts.grouped.any() and (certain % 1 > 0).any():
        too_large = parts.grouped & (np.abs(parts.values) > 20 * np.abs(certain).max())
        too_large = has_among(text, too_large, _ONE_GROUP)
        suspect |= too_large & (np.abs(parts.values) / 1000 <= 2 * np.abs(certain).max())
    other = parse_numbers(text.filter(suspect), "," if decimal == "." else ".")
    readable = other.is_bare & ~other.abbreviated
    suspect[suspect] = readable
    respelt = pc.replace_substring(other.plain.filter(readable), ".", decimal)
    return suspect, overlaid(text, suspect, respelt)


def _clearly_decimals(column: Column, foreign: Mask, respelt: Array) -> Mask:
    """Mark the values that are surely decimals: 3,5 may be a list, and 1,25 may lack a digit."""
    if not foreign.any():
        return foreign
    known = column.distinct_numbers[np.isfinite(column.distinct_numbers)]
    read = parse_numbers(respelt.filter(foreign), column.meaning.decimal or ".").values
    clear = has_among(column.distinct_tidy, foreign, r"\d[.,' ]\d{3}[.,]\d\d?$")
    if (known % 1).any():
        sizes = np.abs(known)
        clear[foreign] |= (np.abs(read) >= sizes.min() / 3) & (np.abs(read) <= sizes.max() * 3)
    return clear


def _written_as_text(column: Column, foreign: Mask) -> Iterator[Problem]:
    parts, text = column.number_parts, column.distinct_tidy
    odd = parts.is_bare & ~parts.simple & ~parts.abbreviated & ~column.distinct_missing
    if not odd.any():
        return
    step = StandardiseNumbers(columns=(column.name,), keep_units=True)
    plain = step.rewrite(column)
    odd &= ~same(plain, text)
    # A plus may be meant, and a number that may have a decimal mark must not be swept along.
    spared = odd & (foreign | matches(text, r"^\+[\d.]*$"))
    doubtful = odd & ~spared & ambiguous_notation(column)
    reason = "Other programs read this as text, because of its thousands marks or its sign."
    fix = Restating if (spared | doubtful).any() else Restating(step)
    title, clear = "Numbers written as text", odd & ~spared & ~doubtful
    yield Problem("format", "sure", title, reason, clear, plain, fix, shared=True)
    reason = (
        "Its marks may stand for thousands or a minus, but the other rows do not bear that out."
    )
    yield Problem("format", "likely", title, reason, doubtful, plain, Replacing, shared=True)


def _lettered_labels(column: Column, unread: Mask, numbers: Mask) -> Mask:
    """Mark letters among a few small numbers that are labels too, like chromosome X or floor G."""
    values = column.number_parts.values[numbers]
    lettered = has_among(column.distinct_tidy, unread, "^[A-Z]{1,2}$")
    are_labels = np.isin(values, range(-3, 40)).all() and rows_holding(column, lettered) >= 3
    return lettered & bool(are_labels and lettered.sum() <= 4)


def _not_numbers(column: Column, unread: Mask) -> Iterator[Problem]:
    if not unread.any():
        return
    unread = unread & ~spreadsheet_dates(column)
    if (answers := yes_and_no(column)) is not None:
        unread &= ~(answers[0] | answers[1])
    numbers = column.number_parts.is_number & ~unread
    count = rows_holding(column, numbers)
    frequent = unread & (column.counts >= max(5, 0.05 * len(column)))
    frequent &= numbers.sum() <= FEW_NUMBERS
    frequent |= _lettered_labels(column, unread, numbers)
    reason = f"{example(column, frequent)} is no number, but is common enough to be a category."
    yield Problem("type", "possible", "A category among numbers", reason, frequent)
    unread &= ~frequent
    bounds = has_among(column.distinct_tidy, unread, _BOUND)
    reason = f"{example(column, bounds)} is a limit, which sums and averages leave out."
    yield Problem("type", "likely", "Limits among numbers", reason, bounds)
    unread &= ~bounds
    offer = emptying(column, column.distinct.filter(unread))
    reason = f"{count:,} other rows hold numbers, and this cannot be read as one of them."
    yield Problem("type", "sure", "Text among numbers", reason, unread, offer=offer)
