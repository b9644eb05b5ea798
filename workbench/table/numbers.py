"""Reading numbers as people write them, and writing new ones alike."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import (
    NO_TEXT,
    Array,
    Floats,
    Mask,
    as_text,
    joined,
    matches,
    overlaid,
    same,
    to_floats,
    to_mask,
)
from workbench.table.meaning import DecimalMark, Meaning
from workbench.table.text import tidied

_PREFIX = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY) ?"
_SUFFIX = r" ?[\pL\p{Sc}%‰°★][\pL\p{Sc}°²³/.]{0,11}"
_EXPONENT = r"(?:[eE][-+]?\d{1,3})?"


@dataclass(frozen=True)
class NumberParts:
    """Each value taken apart. `plain` is null, and `values` NaN, where it is no number."""

    plain: Array  # exact digits, with a decimal point and no thousands marks
    values: Floats
    prefix: Array
    suffix: Array
    grouped: Mask  # it has thousands marks

    @property
    def is_number(self) -> Mask:
        return to_mask(self.plain.is_valid())

    @property
    def unit(self) -> Array:
        return pc.utf8_trim_whitespace(joined(self.prefix, self.suffix))

    def in_unit(self, unit: str) -> Mask:
        """Numbers that carry this unit or none."""
        units = self.unit
        return self.is_number & (same(units, unit) | same(units, ""))


def split_numbers(text: Array, decimal: DecimalMark) -> NumberParts:
    point = re.escape(decimal)
    ungrouped = rf"(?:\d+(?:{point}\d*)?|{point}\d+){_EXPONENT}"
    simple = matches(text, rf"^-?{ungrouped}$")
    plain = pc.if_else(simple, text, NO_TEXT)
    prefix = suffix = pa.repeat("", len(text))
    grouped = np.zeros(len(text), bool)

    # Taking values apart costs ten times as much as matching, so only the rest go through it.
    if (rest := ~simple).any():
        marks = "[, '’]" if decimal == "." else "[. '’]"
        # Threes, or the Indian 12,34,567.
        groups = rf"[1-9]\d{{0,2}}(?:{marks}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
        groups = groups if decimal == "." else groups.partition("|")[0]
        parts = pc.extract_regex(
            _accounting_sign(tidied(text.filter(rest))),
            rf"^(?P<sign>[-+−]?)(?P<prefix>(?:{_PREFIX})?)(?P<late_sign>[-−]?)"
            rf"(?:(?P<grouped>(?:{groups})(?:{point}\d+)?)|(?P<bare>{ungrouped}))"
            rf"(?P<suffix>(?:{_SUFFIX})?)$",
        )
        signs = joined(parts.field("sign"), parts.field("late_sign"))
        digits = joined(
            pc.if_else(matches(signs, "[-−]"), "-", ""),
            pc.replace_substring_regex(parts.field("grouped"), marks, ""),
            parts.field("bare"),
        )
        found = to_mask(parts.is_valid()) & ~matches(signs, "..")
        plain = overlaid(plain, rest, pc.if_else(found, digits, NO_TEXT))
        prefix = overlaid(prefix, rest, pc.if_else(found, parts.field("prefix"), ""))
        suffix = overlaid(suffix, rest, pc.if_else(found, parts.field("suffix"), ""))
        grouped[rest] = found & ~same(parts.field("grouped"), "")
    if decimal == ",":
        plain = pc.replace_substring(plain, ",", ".")
    return NumberParts(plain, to_floats(plain), prefix, suffix, grouped)


def _accounting_sign(text: Array) -> Array:
    """(1,200.50) is negative in accounts. A bare (3) may be a footnote, and is left."""
    return pc.replace_substring_regex(text, r"^\(([^()]*[.,\p{Sc}][^()]*)\)$", r"-\1")


def in_convention(plain: Array, meaning: Meaning) -> Array:
    """Write exact digits with a column's decimal mark, thousands marks and unit."""
    text = pc.replace_substring(plain, ".", meaning.decimal or ".")
    if meaning.thousands:
        ungrouped = r"^(-?\d+)(\d{3})"
        while matches(text, ungrouped).any():
            text = pc.replace_substring_regex(text, ungrouped, rf"\1{meaning.thousands}\2")
    if meaning.prefix:
        sign = pc.if_else(pc.starts_with(text, "-"), "-", "")
        text = joined(sign, meaning.prefix, pc.utf8_ltrim(text, "-"))
    return joined(text, meaning.suffix) if meaning.suffix else text


def write_numbers(values: Floats, meaning: Meaning) -> Array:
    return in_convention(as_text(pa.array(values, pa.float64())), meaning)


def rounded(value: float) -> float:
    """A computed value fit for a cell: six decimals, or seven digits if that is finer."""
    if value == 0 or not math.isfinite(value):
        return value + 0.0
    magnitude = math.floor(math.log10(abs(value)))
    return round(value, min(max(6, 6 - magnitude), max(0, 14 - magnitude)))
