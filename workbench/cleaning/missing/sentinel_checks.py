"""The checks for disguised missing values: sentinels such as -999, 0, 1900-01-01 or Unknown."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.cleaning.explanatory_columns import condition_for, neighbours
from workbench.cleaning.flagging import Problem, rows_holding, value_check
from workbench.cleaning.missing.sentinels import (
    has_false_zeros,
    is_customary_code,
    missing_codes,
    real_numbers,
)
from workbench.cleaning.semantic.known_ranges import known_range, may_be_negative
from workbench.engine.check import table_check
from workbench.engine.finding import Finding
from workbench.engine.fix import Fix, Replacing, Restating
from workbench.engine.step import unless_quantity
from workbench.table.arrays import Mask, among
from workbench.table.column import Column
from workbench.table.missing_markers import AMBIGUOUS_MARKERS, may_be_a_value, spellings_of
from workbench.table.table import Table
from workbench.transform.columns import SetMeaning
from workbench.transform.edits import SetMissing
from workbench.wording import figure, quoted

# These are the epochs of common programs and databases, and the last day that they allow.
SENTINEL_DAYS = np.array(
    [
        "0001-01-01",
        "1753-01-01",
        "1899-12-30",
        "1899-12-31",
        "1900-01-01",
        "1970-01-01",
        "9999-12-31",
    ],
    "datetime64[D]",
)
# Among this many different names, a word such as "unknown" is not one more of them.
MANY_VALUES = 50
MIN_OF_A_CODE = 3
CENTURY = np.timedelta64(36_525, "D")


def _disguised_gaps(
    column: Column, held: Mask, fix: type[Fix], title: str, reason: str, shared: bool | str = False
) -> Problem:
    """Describe values that likely stand for a gap, with the fix that empties them."""
    values = tuple(sorted(column.distinct_tidy.filter(held).unique().to_pylist()))
    step, blanks = SetMissing(columns=(column.name,), values=values), pa.repeat("", len(held))
    return Problem("gap", "likely", title, reason, held, blanks, fix(step), shared=shared)


def _span(column: Column) -> str:
    numbers = real_numbers(column)
    return f"the real values run from {figure(numbers.minimum)} to {figure(numbers.maximum)}"


@value_check("gap")
def missing_value_codes(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "number" or column.meaning.rescaled:
        return
    for code in missing_codes(column):
        if code > 0 and unless_quantity(column):
            continue
        held = column.distinct_numbers == code
        fix = Restating if _cannot_be_real(column, code) else Replacing
        reason = f"{code:.12g} looks like a code for a missing value: {_span(column)}."
        shared = f"{code:.12g} stands apart from the real values, like a code for a missing one."
        problem = _disguised_gaps(column, held, fix, f"Gaps written as {code:.12g}", reason, shared)
        is_doubtful = _may_be_real(column, code, rows_holding(column, held))
        yield replace(problem, confidence="possible") if is_doubtful else problem


def _cannot_be_real(column: Column, code: float) -> bool:
    """Whether this is a customary code that the column's name or sign rules out as a value. A price
    of -200 may be a refund, and one of 9999 a price."""
    if code != -1 and not is_customary_code(code):
        return False
    numbers = real_numbers(column)
    if known := known_range(column.name):
        fits = known.low <= numbers.at_share(0.1) and numbers.at_share(0.9) <= known.high
        return bool(fits and not known.low <= code <= known.high)
    largest = max(-numbers.minimum, numbers.maximum)
    if numbers.minimum < 0 or may_be_negative(column.name):
        return code <= -999 and -code > 20 * largest
    return code <= -999 or (code <= -99 and -code > largest / 2)


def _may_be_real(column: Column, code: float, rows: int) -> bool:
    """Whether this is an everyday number, like 99 or -1, that is possible here and rare."""
    known = known_range(column.name)
    is_impossible = known is not None and not known.low <= code <= known.high
    return -10 < code < 100 and rows < MIN_OF_A_CODE and not is_impossible


@table_check("gap")
def false_zeros(table: Table) -> Iterator[Finding]:
    for place, column in enumerate(progress.track(table.columns)):
        if unless_quantity(column) or column.meaning.rescaled or not has_false_zeros(column):
            continue
        zeros = column.distinct_numbers == 0
        condition = condition_for(column.rows_with(zeros), neighbours(table, place), len(table))
        # A zero that another column explains (no garage, no area) is real, unless both are false.
        if condition and (
            unless_quantity(condition.column) or not has_false_zeros(condition.column)
        ):
            continue
        reason = f"Zero can hardly be a real value here: {_span(column)}."
        shared = (
            "Zero stands apart from the real values, and is hardly possible for what is measured."
        )
        problem = _disguised_gaps(column, zeros, Replacing, "Gaps written as 0", reason, shared)
        yield from problem.findings(table, column)


@value_check("gap")
def placeholder_dates(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "date":
        return
    days = column.distinct_moments.astype("datetime64[D]")
    customary = np.isin(days.view(np.int64), SENTINEL_DAYS.view(np.int64))
    if not customary.any() or not len(rest := days[~customary & ~np.isnat(days)]):
        return
    margin = np.timedelta64(5 * 365, "D")
    apart = customary & ((days < rest.min() - margin) | (days > rest.max() + margin))
    reason = (
        f"Programs write this day for “none”; the others run from {rest.min()} to {rest.max()}."
    )
    # Somebody was born on 1970-01-01, and 9999-12-31 says that there is no end.
    unreal = apart & (days < rest.min() - CENTURY)
    for held, fix in ((unreal, Restating), (apart & ~unreal, Replacing)):
        if held.any():
            yield _disguised_gaps(column, held, fix, "Placeholder dates", reason)


@value_check("gap")
def words_for_gaps(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "text":
        return
    many = len(column.counts) >= MANY_VALUES
    for word in spellings_of(column.cells, AMBIGUOUS_MARKERS):
        if word in column.meaning.missing or word == "Nan" or may_be_a_value(column.cells, word):
            continue
        held, title = among(column.distinct_tidy, [word]), f"{quoted(word)} may be a gap"
        # Blank and Missing may be somebody's name or state; NA and a dash are not.
        if (many and not word.istitle()) or not word[0].isalpha():
            reason = f"{quoted(word)} is a usual way to write “no value”, and is unlike the rest."
            # A single word may be meant, and so may a dash among few answers.
            fix = Restating if many and not word.isalpha() else Replacing
            if held.any():
                yield _disguised_gaps(column, held, fix, title, reason, shared=True)
        elif rows_holding(column, held) < len(column):
            reason = f"{quoted(word)} may be an answer of its own, or stand for a missing value."
            offer = SetMeaning(columns=(column.name,), missing=(*column.meaning.missing, word))
            yield Problem("gap", "possible", title, reason, held, offer=offer, shared=True)
