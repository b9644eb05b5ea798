"""Parsing and formatting dates and times. No day order or century is ever guessed."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import (
    NO_TEXT,
    Array,
    Floats,
    Ints,
    Mask,
    Moments,
    joined,
    matches,
    overlaid,
    same,
    texts,
    to_mask,
)
from workbench.table.cells import Cells
from workbench.table.foreign_dates import may_be_foreign_dates, translated_dates
from workbench.table.meaning import DateOrder, Years
from workbench.table.text import tidied

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
# POSIX puts two-digit years in this range.
NOMINAL_YEARS = (1969, 2068)

_SHORT_MONTHS = texts([name[:3] for name in MONTHS])
_MONTH = "(?i:" + "|".join(f"{name}|{name[:3]}" for name in MONTHS) + "|sept)"
_DAY = r"(?P<day>\d{1,2})(?i:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
# Each pattern comes with the layout that it stands for. "_" is the separator found; A and B are day
# and month, in an order that the column decides.
_SHAPES = (
    (r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d{1,2})[-/.](?P<day>\d{1,2})", "YYYY_MM_DD"),
    (r"(?P<year>\d{4})(?P<mark>\.) ?(?P<month>\d{1,2})\. ?(?P<day>\d{1,2})\.?", "YYYY_MM_DD"),
    (r"(?P<day>\d{1,2})(?P<mark>\.) ?(?P<month>\d{1,2})\. ?(?P<year>\d{4})\.?", "A_B_YYYY"),
    (rf"(?P<day>\d{{1,2}})(?P<mark>[-/.])(?P<month>\d{{1,2}})[-/.]{_YEAR}", "A_B_YYYY"),
    (rf"(?P<year>\d{{4}})(?P<mark>[-/ ])(?P<month>{_MONTH})[-/ ]{_DAY}", "YYYY_MMM_DD"),
    (rf"{_DAY}\.?(?P<mark>[-/ ])(?P<month>{_MONTH})\.?,?[-/ ]{_YEAR}", "D_MMM_YYYY"),
    (rf"(?P<month>{_MONTH})\.?(?P<mark>[-/ ]){_DAY},?[-/ ](?P<year>\d{{4}})", "MMM D, YYYY"),
)
_CLOCK = (
    r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>\.\d{1,9})?)?"
    r" ?(?P<half>(?i:[ap](?:\.?m\.?)?)?) ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?|)"
)
_CLOCK_START = r"(?:T|,? )(\d{1,2}:\d\d)"
# A weekday says nothing that the date does not.
_WEEKDAY = r"(?i:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? )?"
_UNNAMED = re.compile(r"\?P<\w+>")
_ANY_DAY = "|".join(_UNNAMED.sub("?:", pattern) for pattern, _ in _SHAPES)
DATE_PATTERN = rf"^{_WEEKDAY}(?:{_ANY_DAY})(?:(?:T|,? ){_UNNAMED.sub('?:', _CLOCK)})?$"
_FORMAT_TOKEN = re.compile("(YYYY|YY|MMMM|MMM|MM|M|DD|D)")
_TIME = (
    r"^(?P<hour>\d{1,2})(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?|)"
    r"(?P<half> ?(?i:[ap](?:\.?m\.?)?|noon)|)$"
)


@dataclass(frozen=True)
class ParsedDates:
    """The parts of each value. One that has a layout but no date is ambiguous or impossible."""

    # A date with no century has a stand-in for one here, which must never reach the user.
    nominal_days: Moments
    no_century: Mask
    layout: Array  # such as "YYYY-MM-DD" or "A/B/YYYY"; null where it is nothing like a date
    ambiguous: Mask  # either order gives a date, and none was given
    short_year: Mask
    clock: Array  # what follows the day, as written: " 9:30 pm", "T21:30:00Z" or ""
    time_of_day: Ints  # in microseconds
    utc_offset: Ints  # in microseconds
    zoned: Mask

    @property
    def is_date(self) -> Mask:
        return ~np.isnat(self.nominal_days)

    @property
    def days(self) -> Moments:
        """Each value's day; NaT where it is no date, or has no known century."""
        if not self.no_century.any():
            return self.nominal_days
        return np.where(self.no_century, np.datetime64("NaT", "D"), self.nominal_days)

    @property
    def moments(self) -> Moments:
        """Each value's day and time, in UTC where it has a zone."""
        shift = (self.time_of_day - self.utc_offset).astype("timedelta64[us]")
        return np.asarray(self.days.astype("datetime64[us]") + shift)


def parse_dates(text: Array, order: DateOrder | None, years: Years | None = None) -> ParsedDates:
    """Parse dates. With no `order`, a value is read only if day and month cannot be confused."""
    text = tidied(text)
    clock = pa.repeat("", len(text))
    if (timed := to_mask(pc.match_substring(text, ":"))).all():
        text, clock = split_at_clock(text)
    elif timed.any():
        day, time = split_at_clock(text.filter(timed))
        text, clock = overlaid(text, timed, day), overlaid(clock, timed, time)
    # A million timestamps share a few thousand days and times of day.
    day_cells, clock_cells = Cells.of(text), Cells.of(clock)
    days, layout, ambiguous, short_year = _read_days(day_cells.values, order, years)
    if layout.null_count and (english := _in_english(day_cells.values, layout)) is not None:
        days, layout, ambiguous, short_year = _read_days(english, order, years)
    no_century = short_year & ~np.isnat(days)
    if years:
        no_century &= years_of(days) > years[1]
    clocks = read_clocks(clock_cells.values) if timed.any() else _no_clock()
    readable, time_of_day, utc_offset, zoned = clocks
    by_day, by_clock = day_cells.codes, clock_cells.codes
    return ParsedDates(
        nominal_days=np.where(readable[by_clock], days[by_day], np.datetime64("NaT", "D")),
        no_century=no_century[by_day] & readable[by_clock],
        layout=layout.take(by_day),
        ambiguous=ambiguous[by_day],
        short_year=short_year[by_day],
        clock=clock,
        time_of_day=time_of_day[by_clock],
        utc_offset=utc_offset[by_clock],
        zoned=zoned[by_clock],
    )


def _in_english(days: Array, layouts: Array) -> Array | None:
    """Translate the days that have no layout. Give None if none may be in another language."""
    foreign = to_mask(layouts.is_null())
    foreign[foreign] = may_be_foreign_dates(days.filter(foreign))
    if not foreign.any():
        return None
    return overlaid(
        days, foreign, translated_dates(days.filter(foreign), _SHORT_MONTHS).fill_null("")
    )


def month_numbers(names: Array) -> Floats:
    """Give the number of each month's name, in any language; NaN for any other text."""
    days = parse_dates(joined("1 ", names, " 2000"), None).days
    numbers = days.astype("datetime64[M]").astype(np.int64) % 12 + 1
    return np.where(np.isnat(days) | matches(names, r"\d"), np.nan, numbers)


def are_month_names(text: Array) -> bool:
    """Whether every value names a month, with or without a year."""
    words = pc.replace_substring_regex(text, r"\PL", "")
    return bool(parse_dates(joined("1 ", words, " 2000"), None).is_date.all())


def split_at_clock(text: Array) -> tuple[Array, Array]:
    """Split each value into its date, and its time with the space or T that precedes it."""
    starts = np.asarray(pc.find_substring_regex(text, _CLOCK_START))
    if len(text) and starts.min() == starts.max() > 0:
        # Machine-written timestamps all break in one place, and slicing is far quicker.
        raw, at = text.view(pa.binary()), int(starts[0])
        day, clock = pc.binary_slice(raw, 0, at), pc.binary_slice(raw, at, 2**31 - 1)
        return day.view(pa.string()), clock.view(pa.string())
    marked = pc.replace_substring_regex(text, f"({_CLOCK_START})|$", "\x1f\\1")
    halves = pc.split_pattern(marked, "\x1f")
    return pc.list_element(halves, 0), pc.list_element(halves, 1)


def years_of(days: Moments) -> Ints:
    return np.asarray(days.astype("datetime64[Y]").astype(np.int64) + 1970)


def century_from(earliest_year: int | None) -> Years | None:
    return None if earliest_year is None else (earliest_year, earliest_year + 99)


def _read_days(
    text: Array, order: DateOrder | None, years: Years | None
) -> tuple[Moments, Array, Mask, Mask]:
    earliest = (years or NOMINAL_YEARS)[0]
    days = np.full(len(text), np.datetime64("NaT", "D"))
    layouts = pa.repeat(NO_TEXT, len(text))
    ambiguous, short_year = np.zeros((2, len(text)), bool)
    for pattern, layout in _SHAPES:
        if not layouts.null_count:
            break
        if not (found := matches(text, f"^{_WEEKDAY}{pattern}$")).any():
            continue
        parts = pc.extract_regex(text.filter(found), f"^{_WEEKDAY}{pattern}$")
        day, month = _integers(parts.field("day")), _month_numbers(parts.field("month"))
        year = _integers(parts.field("year"))
        short_year[found] = short = pc.utf8_length(parts.field("year")).to_numpy() == 2
        year = np.where(short, earliest + (year - earliest) % 100, year)
        read = calendar_days(year, month, day)
        if layout.startswith("A"):
            swapped = calendar_days(year, day, month)
            if order == "mdy":
                read = swapped
            elif order is None:
                either = ~np.isnat(read) & ~np.isnat(swapped) & (read != swapped)
                ambiguous[found] = either
                read = np.where(np.isnat(read), swapped, read)
                read[either] = np.datetime64("NaT", "D")
        days[found] = read
        written = pc.binary_join_element_wise(*layout.split("_"), parts.field("mark"))
        layouts = overlaid(layouts, found, written)
    return days, layouts, ambiguous, short_year


def read_clocks(clock: Array) -> tuple[Mask, Ints, Ints, Mask]:
    """Parse the times after dates. Return validity, time, UTC offset, and whether one is given."""
    parts = pc.extract_regex(clock, rf"^(?:(?:T|,? ){_CLOCK})?$")
    hour, minute, second = (_integers(parts.field(name)) for name in ("hour", "minute", "second"))
    half = parts.field("half")
    twelve_hour = ~same(half, "")
    readable = to_mask(parts.is_valid()) & (hour < np.where(twelve_hour, 13, 24))
    readable &= (minute < 60) & (second < 60)
    hour = np.where(twelve_hour, hour % 12 + 12 * matches(half, "(?i)^p"), hour)
    fraction = pc.utf8_rpad(pc.utf8_slice_codeunits(parts.field("fraction"), 1, 7), 6, "0")
    time_of_day = (hour * 3600 + minute * 60 + second) * 10**6 + _integers(fraction)
    zone = parts.field("zone")
    offset = _integers(pc.utf8_rpad(pc.replace_substring_regex(zone, r"\D", ""), 4, "0"))
    offset = (offset // 100 * 60 + offset % 100) * 60 * 10**6
    return readable, time_of_day, np.where(matches(zone, "^-"), -offset, offset), ~same(zone, "")


@cache
def _no_clock() -> tuple[Mask, Ints, Ints, Mask]:
    return read_clocks(texts([""]))


def _integers(digits: Array) -> Ints:
    return np.asarray(pc.cast(pc.utf8_lpad(digits, 1, "0"), pa.int64()).fill_null(0))


def _month_numbers(month: Array) -> Ints:
    if matches(month, r"^\d").all():
        return _integers(month)
    short = pc.utf8_title(pc.utf8_slice_codeunits(month, 0, 3))
    return np.asarray(pc.add(pc.index_in(short, _SHORT_MONTHS), 1))


def calendar_days(year: Ints, month: Ints, day: Ints) -> Moments:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (year > 0) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(real, days, np.datetime64("NaT", "D"))


def write_days(days: Moments, date_format: str) -> Array:
    """Write days in a format such as `DD/MM/YYYY` or `MMM D, YYYY`; null where there is none."""
    distinct = Cells.of(pa.array(days.astype("datetime64[D]"), from_pandas=True))
    year, month, day = (part(distinct.values) for part in (pc.year, pc.month, pc.day))
    name = texts(MONTHS).take(pc.subtract(month, 1))

    def padded(number: Array, width: int) -> Array:
        return pc.utf8_lpad(number.cast(pa.string()), width, "0")

    tokens = {
        "YYYY": padded(year, 4),
        "YY": pc.utf8_slice_codeunits(padded(year, 4), 2),
        "MMMM": name,
        "MMM": pc.utf8_slice_codeunits(name, 0, 3),
        "MM": padded(month, 2),
        "M": padded(month, 1),
        "DD": padded(day, 2),
        "D": padded(day, 1),
    }
    pieces = [tokens.get(piece, piece) for piece in _FORMAT_TOKEN.split(date_format)]
    return joined(*pieces).take(distinct.codes)


def rewritten_days(parts: ParsedDates, date_format: str) -> Array:
    """Write parsed days in another format.

    A day with no known century keeps its two digits, or is null if that could not be read back.
    """
    written = write_days(parts.nominal_days, date_format)
    if "YYYY" not in date_format or not parts.no_century.any():
        return written
    short = write_days(parts.nominal_days, date_format.replace("YYYY", "YY"))
    return pc.if_else(
        parts.no_century, NO_TEXT if date_format[0] == "Y" else _if_date(short), written
    )


def _if_date(text: Array) -> Array:
    distinct = Cells.of(text)
    return pc.if_else(matches(distinct.values, DATE_PATTERN)[distinct.codes], text, NO_TEXT)


def is_whole_format(date_format: str) -> bool:
    """Whether a format writes the day, the month and the year, once each."""
    return sorted(token[0] for token in _FORMAT_TOKEN.findall(date_format)) == ["D", "M", "Y"]


def day_order_of(date_format: str) -> DateOrder | None:
    """Return the day order in which a format's output must be read, if it needs one."""
    if "MMM" in date_format or date_format.startswith("Y"):
        return None
    return "dmy" if date_format.index("D") < date_format.index("M") else "mdy"


@dataclass(frozen=True)
class TimeParts:
    written: Mask  # it looks like a time
    valid: Mask
    hour: Ints  # 0 to 23
    rest: Array  # ":30" or ":30:15"
    # How the morning is marked: " AM", "a.m.", or "" on the 24-hour clock.
    style: Array


def parse_times(text: Array) -> TimeParts:
    parts = pc.extract_regex(text, _TIME)
    half, rest = parts.field("half"), parts.field("rest")
    hour = np.asarray(pc.utf8_lpad(parts.field("hour"), 1, "0").cast(pa.int64()).fill_null(0))
    twelve = ~same(half, "")
    written = to_mask(parts.is_valid()) & (~same(rest, "") | matches(half, "(?i)m"))
    valid = written & ~matches(rest, r":[6-9]") & np.where(twelve, hour <= 12, hour < 24)
    hour = np.where(twelve, hour % 12 + 12 * matches(half, "(?i)p|noon"), hour)
    style = pc.replace_substring(pc.replace_substring(half, "p", "a"), "P", "A")
    return TimeParts(written, valid, hour, pc.if_else(same(rest, ""), ":00", rest), style)


def write_times(times: TimeParts, style: str) -> Array:
    """Write times in a style, keeping their minutes and seconds; null where there is no time."""
    if not style:
        hours = pc.utf8_lpad(pa.array(times.hour).cast(pa.string()), 2, "0")
        return pc.if_else(times.valid, joined(hours, times.rest), NO_TEXT)
    afternoon = style.replace("a", "p").replace("A", "P")
    hours = pa.array((times.hour + 11) % 12 + 1).cast(pa.string())
    half = pc.if_else(times.hour < 12, style, afternoon)
    return pc.if_else(times.valid, joined(hours, times.rest, half), NO_TEXT)
