"""The checks for text among numbers, and for numbers in another locale's notation."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.flagging import (
    Problem,
    emptying,
    example,
    has_shape,
    rows_filled,
    rows_holding,
    value_check,
)
from workbench.cleaning.formats.number_notation import ambiguous_notation
from workbench.cleaning.formats.pattern_checks import spreadsheet_dates
from workbench.cleaning.formats.standardise_numbers import StandardiseNumbers
from workbench.cleaning.formats.unit_survey import survey_units
from workbench.compute.column_kinds import holds_times, yes_and_no
from workbench.compute.text_patterns import has_among
from workbench.engine.fix import Replacing, Restating
from workbench.table.arrays import Array, Mask, matches, overlaid, same, to_mask
from workbench.table.column import Column
from workbench.table.numbers import EITHER_MARK, parse_numbers
from workbench.table.units import unit_of

_BOUND = r"^[<>≤≥~]=? ?-?\d[\d.,]*$|^\d[\d.,]* ?(\+|or more|or less)$"
_ONE_GROUP = r"^-?\d{1,3}[.,]\d{3}$"
# With no more numbers than this, a frequent word is one more category: 1, 2, 3, studio.
FEW_NUMBERS = 12
MIN_FOR_A_STYLE = 20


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


@value_check("format")
def fixed_digits(column: Column) -> Iterator[Problem]:
    """Find a digit lost or gained where zeros show a fixed width, as in 03/07/2031 or $4.50."""
    text, meaning = column.distinct_tidy, column.meaning
    if column.cells.is_text and (meaning.type == "date" or holds_times(column)):
        judged = column.date_parts.is_date if meaning.type == "date" else ~column.distinct_missing
        odd = judged & has_shape(column, "(^|[^9])9([^9]|$)")
        # Where layouts are mixed, `date_formats` rewrites these too.
        if meaning.type == "date" and len(column.date_parts.layout.filter(judged).unique()) > 1:
            return
        zeros = r"(^|[ /T-])0\d|\.0\d\."
    elif meaning.unit == "%" or (meaning.unit and unit_of(meaning.unit).is_money):
        mark, judged = f"[{meaning.decimal or '.'}]", column.number_parts.is_number
        judged = judged & ~column.number_parts.abbreviated & has_shape(column, mark)
        with_places = [judged & has_shape(column, f"{mark}9{{{n}}}([^9]|$)") for n in range(1, 5)]
        odd = judged & ~max(with_places, key=partial(rows_holding, column))
        zeros = r"0\D*$"
    else:
        return
    count, usual = rows_holding(column, odd), rows_holding(column, judged & ~odd)
    if 0 < count <= usual / 4 and rows_holding(column, has_among(text, judged & ~odd, zeros)) >= 3:
        reason = f"{usual:,} rows keep to a fixed number of digits, unlike {example(column, odd)}."
        yield Problem("format", "likely", "Other number of digits", reason, odd)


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
    # `spreadsheet_guards` reports a leading apostrophe.
    odd &= ~same(plain, text) & ~to_mask(pc.starts_with(text, "'"))
    # A plus may be meant, and a number that may have a decimal mark must not be swept along.
    spared = odd & (foreign | matches(text, r"^\+[\d.]*$"))
    doubtful = odd & ~spared & ambiguous_notation(column)
    reason = "Other programs read this as text, because of its thousands marks or its sign."
    fix = Restating if (spared | doubtful).any() else Restating(step)
    title, clear = "Numbers written as text", odd & ~spared & ~doubtful
    # Where most are written so, no cell is at fault: the finding is about the column.
    is_style = rows_holding(column, clear) > max(MIN_FOR_A_STYLE, rows_filled(column) / 2)
    cells = None if is_style and fix is not Restating else clear
    yield Problem("format", "sure", title, reason, cells, plain, fix, shared=True)
    reason = (
        "Its marks may stand for thousands or a minus, but the other rows do not bear that out."
    )
    yield Problem("format", "likely", title, reason, doubtful, plain, Replacing, shared=True)


def _labels(column: Column, unread: Mask, numbers: Mask) -> Mask:
    """Mark the text that was written on purpose. A slip of the hand makes no word twice."""
    text, values = column.distinct_tidy, column.number_parts.values[numbers]
    frequent = (column.counts >= max(5, 0.05 * len(column))) & (len(values) <= FEW_NUMBERS)
    # Write-in answers recur in a tidy column, X is a chromosome like 21, and 16a is part of 16.
    answers = has_among(text, unread & (column.counts >= 3), r"^\pL\p{Ll}\D*$")
    answers &= rows_holding(column, answers) > 3 * rows_holding(column, unread & ~answers)
    letters = has_among(text, unread, "^[A-Z]{1,2}$")
    are_few = rows_holding(column, letters) >= 3 and letters.sum() <= 4
    letters &= are_few and np.isin(values, range(-3, 40)).all()
    parts = has_among(text, unread, r"^\d+[a-dA-D]$")
    parts &= (parts == has_among(text, unread, r"\d")).all() and not (values % 1).any()
    return np.asarray(unread & frequent | answers | letters | parts)


def _not_numbers(column: Column, unread: Mask) -> Iterator[Problem]:
    if not unread.any():
        return
    unread = unread & ~spreadsheet_dates(column)
    if (answers := yes_and_no(column)) is not None:
        unread &= ~(answers[0] | answers[1])
    numbers = column.number_parts.is_number & ~unread
    count = rows_holding(column, numbers)
    labels = _labels(column, unread, numbers)
    reason = f"{example(column, labels)} is no number, but seems to be meant as an answer or label."
    yield Problem("type", "possible", "A category among numbers", reason, labels)
    unread &= ~labels
    bounds = has_among(column.distinct_tidy, unread, _BOUND)
    reason = f"{example(column, bounds)} is a limit, which sums and averages leave out."
    yield Problem("type", "likely", "Limits among numbers", reason, bounds)
    unread &= ~bounds
    offer = emptying(column, column.distinct.filter(unread))
    reason = f"{count:,} other rows hold numbers, and this cannot be read as one of them."
    yield Problem("type", "sure", "Text among numbers", reason, unread, offer=offer)
