"""The checks for codes that break their column's pattern, or that a spreadsheet converted."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.flagging import (
    Problem,
    example,
    has_shape,
    rows_filled,
    rows_holding,
    value_check,
)
from workbench.cleaning.semantic.semantic_types import semantic_type_of, valid_values
from workbench.cleaning.spelling.reasons import Cause
from workbench.cleaning.spelling.spelling_check import unlike_the_rest
from workbench.compute.column_kinds import holds_times, is_prose, list_separator
from workbench.compute.text_patterns import has_among
from workbench.engine.check import column_check
from workbench.engine.finding import Finding
from workbench.engine.fix import Replacing, Restating
from workbench.table.arrays import (
    Array,
    Ints,
    Mask,
    joined,
    matches,
    overlaid,
    same,
    to_mask,
)
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.dates import MONTHS
from workbench.table.table import Table

# A column has a layout if this much of it has as many digits.
PATTERN_SHARE = 0.8
MIN_ROWS = 6

_MONTH = "|".join(name[:3] for name in MONTHS)
_MADE_A_DATE = rf"^\d\d?-({_MONTH})$|^({_MONTH})-\d\d$"
_MADE_A_NUMBER = r"^\d([.,]\d{1,5})?E\+[1-9]\d$"
_MEANT_MARKS = r"^-|^\d*\.\d*$|/"


def spreadsheet_dates(column: Column) -> Mask:
    """Mark values such as 7-Oct, which a spreadsheet makes of 10/7 or OCT7."""
    return has_among(column.distinct_tidy, has_shape(column, r"^99?-Aaa$|^Aaa-99$"), _MADE_A_DATE)


def _spreadsheet_conversions(column: Column) -> tuple[Mask, Mask]:
    nothing = np.zeros(len(column.counts), bool)
    dates = spreadsheet_dates(column)
    numbers = has_among(column.distinct_tidy, has_shape(column, r"A\+99$"), _MADE_A_NUMBER)
    if column.meaning.is_quantity and numbers.any():
        # Among measurements, scientific notation is an ordinary way to write a large one.
        long_codes = has_shape(column, "^9{11,}$")
        one_width = len(np.unique(column.shapes.codes[long_codes])) <= 2
        if not (one_width and rows_holding(column, long_codes) * 2 > rows_filled(column)):
            numbers = nothing
    return dates if rows_holding(column, dates) * 2 < rows_filled(column) else nothing, numbers


@value_check("format")
def spreadsheet_damage(column: Column) -> Iterator[Problem]:
    if not column.cells.is_text or column.meaning.type == "date" or is_prose(column):
        return
    if column.is_plain_numbers and not (column.distinct_numbers >= 1e10).any():
        return
    dates, numbers = _spreadsheet_conversions(column)
    reason = "A spreadsheet seems to have made a date of this, and what it said before is lost."
    yield Problem("format", "likely", "Turned into a date", reason, dates, shared=True)
    reason = "A spreadsheet seems to have rounded this code as a number, and its digits are lost."
    yield Problem("format", "likely", "Code turned into a number", reason, numbers, shared=True)


@column_check("format", pace="slow")
def patterns(table: Table, column: Column) -> Iterator[Finding]:
    for problem in _other_layouts(column):
        yield from problem.findings(table, column)
    yield from unlike_the_rest(table, column, Cause.OFF_PATTERN)


def _other_layouts(column: Column) -> Iterator[Problem]:
    meaning = column.meaning
    if not column.cells.is_text or meaning.type == "date" or meaning.is_quantity:
        return
    if rows_filled(column) < MIN_ROWS or is_prose(column) or list_separator(column):
        return
    # A semantic type judges its own values, and only the layout of valid ones is left to compare.
    is_typed = semantic_type_of(column) is not None
    judged = valid_values(column) if is_typed else ~column.distinct_missing
    if rows_holding(column, judged & has_shape(column, "9")) < PATTERN_SHARE * rows_filled(column):
        return
    if holds_times(column):
        return
    judged = judged & ~np.logical_or(*_spreadsheet_conversions(column))
    if meaning.type == "number":
        # Counters grow longer, and words among numbers are left to `number_formats`.
        if meaning.role == "identifier":
            return
        judged &= column.number_parts.is_bare
    shapes = Cells.of(pc.ascii_upper(column.shapes.values))
    codes = shapes.codes[column.shapes.codes]
    repunctuated, right = _repunctuated(column, shapes.values, codes, judged)
    if repunctuated.any():
        model = example(column, judged & ~repunctuated)
        reason = f"It has as many digits as {model} and most other rows, but is laid out otherwise."
        problem = partial(Problem, "format", "likely", "Laid out differently", reason)
        clear, possible = _regroupings(column, repunctuated, judged & ~repunctuated, right)
        yield problem(clear, right, Restating)
        yield problem(possible & ~clear, right, Replacing)
        reason = f"Its digits are grouped unlike {model}, so it may be another kind of code."
        yield Problem("format", "likely", "Grouped differently", reason, repunctuated & ~possible)


def _repunctuated(column: Column, shapes: Array, codes: Ints, judged: Mask) -> tuple[Mask, Array]:
    """Mark and rewrite codes that are punctuated otherwise: (207) 555 0101 among 207-555-0102."""
    rows = np.bincount(codes, column.counts * judged, len(shapes))
    usual, text = shapes[int(rows.argmax())].as_py(), column.distinct_tidy
    alike = matches(shapes, r"^[9() ./-]+$") & (
        np.asarray(pc.count_substring(shapes, "9")) == usual.count("9")
    )
    # In 10.0.12.5 and 1.20.1.15, where the marks stand is what tells them apart.
    marks = pc.replace_substring(shapes, "9", "")
    odd = (alike & ~same(marks, usual.replace("9", "")))[codes] & judged
    if (
        usual.count("9") < 7
        or not alike[rows.argmax()]
        or rows[alike].sum() < PATTERN_SHARE * rows.sum()
    ):
        odd[:] = False
    if not odd.any():
        return odd, text
    digits = pc.replace_substring_regex(text.filter(odd), r"\D", "")
    places = iter(range(len(usual)))
    pieces = [
        pc.utf8_slice_codeunits(digits, at := next(places), at + 1) if mark == "9" else mark
        for mark in usual
    ]
    return odd, overlaid(text, odd, joined(*pieces))


def _regroupings(column: Column, odd: Mask, usual: Mask, right: Array) -> tuple[Mask, Mask]:
    """Mark the odd values that surely mean the same in the usual layout, and those that may. Other
    groups of digits, as in 01 42 68 53 00, suggest another country or kind of code."""
    text, laid_out = column.distinct_tidy.filter(odd), right.filter(odd)

    def groups(values: Array) -> Array:
        return pc.utf8_trim(pc.replace_substring_regex(values, r"\D+", " "), " ")

    def first_group(values: Array) -> Array:
        return pc.extract_regex(values, r"(?P<digits>\d+|$)").field("digits")

    # A layout with no marks at all does not regroup the digits.
    alike = same(groups(text), groups(laid_out)) | matches(laid_out, r"^\d+$")
    # The other rows vouch for bare digits that start as theirs do, such as with an area code.
    vouched = bare = matches(text, r"^\d+$")
    if bare.any():
        starts = first_group(column.distinct_tidy.filter(usual)).unique()
        vouched = bare & to_mask(pc.is_in(first_group(laid_out), starts))
    # A sign, a lone point or a slash has a meaning of its own.
    meant = matches(text, _MEANT_MARKS) | matches(laid_out, _MEANT_MARKS)
    clear, possible = odd.copy(), odd.copy()
    clear[odd], possible[odd] = (alike | vouched) & ~meant, alike | bare
    return clear, possible
