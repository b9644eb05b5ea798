"""The checks for dates and times that are impossible, ambiguous, mixed or written as serials."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.flagging import Problem, example, rows_holding, value_check
from workbench.cleaning.formats.convert_type import ConvertType
from workbench.cleaning.formats.standardise_dates import StandardiseDates
from workbench.cleaning.formats.standardise_times import (
    Clock,
    StandardiseTimes,
    ambiguous_times,
    style_of,
    times_in,
)
from workbench.compute.column_kinds import holds_times
from workbench.compute.distribution import Distribution
from workbench.compute.text_patterns import has_among
from workbench.engine.fix import Replacing, Restating
from workbench.table.arrays import (
    NO_TEXT,
    Array,
    Mask,
    Moments,
    matches,
    overlaid,
    same,
    to_floats,
    to_mask,
)
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.table.dates import ParsedDates, day_order_of, parse_dates, rewritten_days, write_days
from workbench.table.formulas.formula import column_reference
from workbench.table.meaning import ISO_DATE, Meaning
from workbench.transform.computed_values import ComputeColumn

SPREADSHEET_DAY_ZERO = np.datetime64("1899-12-30")
# A day read from a damaged cell must lie this near the column's other days.
MAX_DISTANCE = np.timedelta64(366, "D")
# Some spreadsheets count their days from 1904.
DAY_ZERO_1904 = np.datetime64("1904-01-01")
# These serial dates span the years 1927 to 2064.
EARLIEST, LATEST = 10_000, 60_000
_DATE_WORDS = {"date", "day", "time", "datetime", "timestamp", "dob", "born", "birthday", "datum"}
_EVENT_WORDS = {"created", "updated", "modified", "epoch", "ts"}
# These seconds since 1970 span the years 1995 to 2049.
_UNIX_SPAN = (8e8, 2.5e9)


@value_check("format", "type")
def date_formats(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "date" or not column.cells.is_text:
        return
    parts = column.date_parts
    yield from _not_dates(column, ~parts.is_date & ~parts.ambiguous & ~column.distinct_missing)
    yield from _no_century(column)
    step = StandardiseDates(columns=(column.name,), format=_usual_format(column))
    readable = parts.is_date | parts.ambiguous
    layouts = parts.layout.filter(readable).unique()
    if column.meaning.date_order is None and matches(layouts, "^A").any():
        yield from _unsettled_order(column, one_layout=len(layouts) == 1)
        if day_order_of(step.format):
            return
    if len(layouts) > 1 or 0 < parts.short_year[readable].sum() < readable.sum():
        written = step.rewrite(column)
        odd = to_mask(written.is_valid()) & ~same(written, column.distinct_tidy)
        reason = f"Most dates here are written as {step.format}, and {example(column, odd)} is not."
        if step.format == ISO_DATE and not matches(layouts, "^YYYY-MM-DD$").any():
            reason = f"The dates here are written in several ways, such as {example(column, odd)}."
        yield Problem(
            "format", "likely", "Mixed date formats", reason, odd, written, Restating(step)
        )


def _usual_format(column: Column) -> str:
    """Return the column's usual date format, neither adding nor dropping a century."""
    parts, date_format = column.date_parts, column.meaning.date_format
    all_short = parts.short_year[parts.is_date | parts.ambiguous].all()
    return date_format.replace("YYYY", "YY") if all_short else date_format


def _no_century(column: Column) -> Iterator[Problem]:
    parts = column.date_parts
    if not (unsettled := parts.no_century & ~column.distinct_missing).any():
        return
    reason = f"{example(column, unsettled)} has a two-digit year, and nothing settles its century."
    offer = StandardiseDates(columns=(column.name,))
    # Where most are written so, no cell is at fault: the question is about the column.
    is_usual = rows_holding(column, unsettled) * 2 > rows_holding(column, parts.is_date)
    problem = Problem("format", "likely", "Which century?", reason, unsettled, offer=offer)
    yield replace(problem, confidence="possible", values=None) if is_usual else problem


def _unsettled_order(column: Column, one_layout: bool) -> Iterator[Problem]:
    parts, offer = column.date_parts, StandardiseDates(columns=(column.name,))
    as_dmy, as_mdy = (parse_dates(column.distinct, order).is_date for order in ("dmy", "mdy"))
    fewer, more = sorted((as_dmy & ~as_mdy, as_mdy & ~as_dmy), key=partial(rows_holding, column))
    if torn := fewer.any() and day_order_of(column.meaning.date_format):
        reason = f"{example(column, fewer)} and {example(column, more)} are in opposite day orders."
        yield Problem("format", "likely", "Mixed day orders", reason, fewer, offer=offer)
    evidence = "the column has dates of both kinds" if fewer.any() else "no other row settles it"
    reason = f"{example(column, parts.ambiguous)} could be day or month first, and {evidence}."
    # Where all are written alike, no cell is at fault: the question is about the column.
    values = None if one_layout and not torn and parts.ambiguous.any() else parts.ambiguous
    yield Problem("format", "likely", "Day or month first?", reason, values, offer=offer)


def _not_dates(column: Column, unread: Mask) -> Iterator[Problem]:
    if not unread.any():
        return
    parts, meaning = column.date_parts, column.meaning
    every = np.sort(parts.nominal_days[parts.is_date])
    known = every[len(every) // 20 : len(every) - len(every) // 20]
    for title, reason, reading in _RECOVERIES if len(known) else ():
        read = reading(meaning, column.distinct_tidy.filter(unread))
        days, written = read.nominal_days, rewritten_days(read, meaning.date_format)
        slack = MAX_DISTANCE + (known[-1] - known[0]) // 4
        near = (days >= known[0] - slack) & (days <= known[-1] + slack)
        near &= to_mask(written.is_valid())
        if near.any() and (meaning.date_order or not day_order_of(meaning.date_format)):
            found = unread.copy()
            found[unread] = near
            right = overlaid(column.distinct, found, written.filter(near))
            is_certain = reading is not _as_serial_numbers or _are_day_counts(column, days[near])
            fix = Restating if is_certain else Replacing
            yield Problem("format", "likely", title, reason, found, right, fix)
            unread = unread & ~found
    years = has_among(column.distinct_tidy, unread, r"^(19|20)\d\d$")
    reason = f"{example(column, years)} is only a year, so it is not read as a date."
    yield Problem("type", "possible", "A year among dates", reason, years)
    unread = unread & ~years
    impossible = unread & to_mask(parts.layout.is_valid())
    reason = f"The calendar or the clock has no {example(column, impossible)}."
    yield Problem("type", "sure", "Impossible date", reason, impossible)
    count = rows_holding(column, parts.is_date | parts.ambiguous)
    reason = f"{count:,} other rows hold dates, and this cannot be read as one."
    yield Problem("type", "sure", "Not a date", reason, unread & ~impossible)


def _as_serial_numbers(meaning: Meaning, text: Array) -> ParsedDates:
    counts = to_floats(pc.if_else(matches(text, r"^\d{5}$"), text, NO_TEXT))
    days = SPREADSHEET_DAY_ZERO + counts.astype("timedelta64[D]")
    return parse_dates(write_days(days, ISO_DATE).fill_null(""), None)


def _are_day_counts(column: Column, days: Moments) -> bool:
    """Whether these are surely spreadsheet serial dates, given that any five digits make a day.
    They must fall amid dates of a known century, and miss them if counted from 1904."""
    known = column.date_parts.days
    if not len(known := known[~np.isnat(known)]):
        return False
    first, last = known.min() - MAX_DISTANCE // 12, known.max() + MAX_DISTANCE // 12
    otherwise = days + (DAY_ZERO_1904 - SPREADSHEET_DAY_ZERO)
    return bool(((days >= first) & (days <= last)).all() and (otherwise > last).any())


def _as_digits_only(meaning: Meaning, text: Array) -> ParsedDates:
    dashed = pc.replace_substring_regex(text, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3")
    return parse_dates(pc.if_else(matches(text, r"^\d{8}$"), dashed, ""), None)


def _in_the_other_order(meaning: Meaning, text: Array) -> ParsedDates:
    days_only = pc.if_else(matches(text, ":"), "", text)
    return parse_dates(days_only, "mdy" if meaning.date_order == "dmy" else "dmy", meaning.years)


_RECOVERIES = (
    (
        "Date stored as a number",
        "Read as a spreadsheet's count of days, this falls among the column's other dates.",
        _as_serial_numbers,
    ),
    (
        "Date without separators",
        "Read as year, month and day, this falls among the column's other dates.",
        _as_digits_only,
    ),
    (
        "Day and month swapped",
        "This is no date in the column's day order, and fits the other dates in the opposite one.",
        _in_the_other_order,
    ),
)


@value_check("format", "type")
def time_formats(column: Column) -> Iterator[Problem]:
    alone = holds_times(column)
    dated = column.meaning.type == "date" and column.cells.is_text
    if not alone and not (dated and matches(column.distinct[:1000], ":").any()):
        return
    times, codes = times_in(column)
    unknown = ambiguous_times(times)[codes]
    reason = "The other times say a.m. or p.m., and this could be either."
    yield Problem("format", "likely", "Morning or afternoon?", reason, unknown)
    styles = Cells.of(times.style)
    rows = np.bincount(styles.codes[codes], column.counts * times.valid[codes])
    if np.count_nonzero(rows) > 1:
        usual = styles.values[int(rows.argmax())].as_py()
        clock = next((clock for clock in get_args(Clock) if style_of(clock) == usual), "21:30")
        step = StandardiseTimes(columns=(column.name,), clock=clock)
        written = step.rewrite(column)
        reason = (
            f"The times here are written in {np.count_nonzero(rows)} ways, not all like {clock}."
        )
        odd, fix = to_mask(written.is_valid()), Restating(step)
        yield Problem("format", "likely", "Mixed time formats", reason, odd, written, fix)
    if alone:
        yield from _not_times(column)


def _not_times(column: Column) -> Iterator[Problem]:
    times, codes = times_in(column)
    count = rows_holding(column, times.valid[codes])
    impossible = (times.written & ~times.valid)[codes]
    # Many just beyond 23:59 are lengths of time, or a timetable's hours after midnight.
    late = has_among(column.distinct_tidy, impossible, r"^[2-4]\d:[0-5]")
    if rows_holding(column, late) <= max(1, 0.02 * count):
        reason = f"The clock has no {example(column, impossible)}."
        yield Problem("type", "likely", "Impossible time", reason, impossible)
    unread = ~times.written[codes] & ~column.distinct_missing
    wordy = unread & matches(column.distinct_tidy, r"\d:\d\d")
    reason = f"{count:,} other rows hold just a time, and {example(column, wordy)} holds more."
    yield Problem("format", "likely", "More than a time", reason, wordy)
    reason = f"{count:,} other rows hold times of day, and this cannot be read as one."
    yield Problem("type", "likely", "Not a time", reason, unread & ~wordy)


@value_check("format")
def unix_times(column: Column) -> Iterator[Problem]:
    words = name_words(column.name)
    if column.meaning.type != "number" or (_DATE_WORDS | _EVENT_WORDS).isdisjoint(words):
        return
    numbers = Distribution.of(column)
    for unit, scale in (("seconds", 1), ("milliseconds", 1_000)) if numbers.size else ():
        if _UNIX_SPAN[0] <= numbers.minimum / scale and numbers.maximum / scale <= _UNIX_SPAN[1]:
            moment = np.datetime64(int(numbers.minimum / scale), "s").item()
            reason = f"As {unit} since 1970, {int(numbers.minimum)} would be {moment} in UTC."
            offer = ConvertType(columns=(column.name,), to="date", dates="unix")
            yield Problem("format", "possible", "Times written as numbers", reason, offer=offer)


@value_check("format")
def date_serials(column: Column) -> Iterator[Problem]:
    words = name_words(column.name)
    if column.meaning.type != "number" or _DATE_WORDS.isdisjoint(words):
        return
    numbers = Distribution.of(column)
    if not numbers.size or numbers.minimum < EARLIEST or numbers.maximum > LATEST:
        return
    day = SPREADSHEET_DAY_ZERO + np.timedelta64(int(numbers.minimum), "D")
    reason = f"A spreadsheet counts days so: {int(numbers.minimum)} would be {day}."
    formula = f'date("{SPREADSHEET_DAY_ZERO}") + {column_reference(column.name)}'
    offer = ComputeColumn(name=f"{column.name}_as_date", formula=formula)
    yield Problem("format", "possible", "Dates written as numbers", reason, offer=offer)
