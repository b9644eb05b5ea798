"""Parsing and formatting times of day, on the 12-hour or the 24-hour clock."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import NO_TEXT, Array, Ints, Mask, joined, matches, same, to_mask

_TIME = (
    r"^(?P<hour>\d{1,2})(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?|)"
    r"(?P<half> ?(?i:[ap](?:\.?m\.?)?|noon)|)$"
)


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
