"""Parsing numbers with separators, currencies and units, and formatting new ones alike."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import (
    NO_TEXT,
    Array,
    Floats,
    Ints,
    Mask,
    among,
    as_text,
    is_ascii,
    joined,
    matches,
    may_hold,
    overlaid,
    same,
    to_floats,
    to_mask,
)
from workbench.table.cells import Cells
from workbench.table.locales import currency_codes, currency_signs
from workbench.table.meaning import DecimalMark, Meaning
from workbench.table.text import beyond_ascii, tidied
from workbench.table.units import (
    COMMON_CURRENCIES,
    FEET_AND_INCHES,
    is_same_unit,
    known_unit,
    multiplied,
    unit_of,
)

# In 1,234 and 1.234, the mark may be a thousands separator or a decimal mark.
EITHER_MARK = r"(^|[^\d.,])[1-9]\d{0,2}[.,]\d{3}($|[^\d.,])"
_PREFIX = r"[A-Z]{0,2}\p{Sc}|" + "|".join(COMMON_CURRENCIES).upper()
# A short word beside an amount with cents or thousands marks may be a currency.
_SIGN = r"(?P<sign>[^\x00-\x40\x5b-\x60\x7b-\x7f]{2,4})\.?"
_AMOUNT = r"(?:0|[1-9]\d{0,4})(?:[.,' ]\d{2,3})*[.,]\d{2,3}"
SIGN_BEFORE, SIGN_AFTER = rf"^-?{_SIGN} ?-?{_AMOUNT}$", rf"^-?{_AMOUNT} {_SIGN}$"
_SUFFIX = r""" ?[\pL\p{Sc}%‰°★'"′″]\D{0,30}"""
_EXPONENT = r"(?:[eE][-+]?\d{1,3})?"
_HEIGHT = (
    r"^(?P<feet>\d{1,3}) ?(?:['′’]|ft\.?|feet|foot) ?(?P<inches>1[01]|0?\d)(?P<part>\.\d+|)"
    r""" ?(?:["″”]|''|in\.?|inch|inches)?$"""
)
# These suffixes are powers of ten. Those that are also units or letters in codes count only beside
# a currency.
_MULTIPLIERS = {"k": 3, "K": 3, "M": 6, "bn": 9, " bn": 9}
_MULTIPLIERS |= {" thousand": 3, " million": 6, " Million": 6, " billion": 9, " Billion": 9}
_MONEY_MULTIPLIERS = {" k": 3, " K": 3, "m": 6, " m": 6, " M": 6, "B": 9, " B": 9, "b": 9}


@dataclass(frozen=True)
class NumberParts:
    """The parts of each value. Where it is no number, `plain` is null and `values` is NaN."""

    plain: Array  # exact digits, with a decimal point and no thousands marks
    values: Floats
    prefix: Array
    suffix: Array
    grouped: Mask  # it has thousands marks
    abbreviated: Mask  # a K or an M was multiplied out
    simple: Mask  # it is nothing but digits, a minus and the decimal mark

    @property
    def is_number(self) -> Mask:
        return ~np.isnan(self.values)

    @cached_property
    def units(self) -> tuple[list[str], Ints]:
        """The units as they are spelt, with "" first, and each value's place among them."""
        rest = ~self.simple
        codes = np.zeros(len(rest), np.int32)
        if not rest.any():
            return [""], codes
        spelt = pc.utf8_trim_whitespace(joined(self.prefix.filter(rest), self.suffix.filter(rest)))
        distinct = Cells.of(pa.concat_arrays([pa.array([""]), spelt]))
        codes[rest] = distinct.codes[1:]
        return distinct.values.to_pylist(), codes

    @property
    def is_bare(self) -> Mask:
        return self.in_unit("")

    def in_unit(self, unit: str) -> Mask:
        """Mark the numbers that have this unit, in any spelling, or have no unit."""
        spellings, codes = self.units
        wanted = unit_of(unit)
        alike = np.array([not s or is_same_unit(unit_of(s), wanted) for s in spellings])
        return np.asarray(self.is_number & alike[codes])


def parse_numbers(text: Array, decimal: DecimalMark, unit: str = "") -> NumberParts:
    """Parse numbers. If `unit`, the column's own, is K or M, that suffix does not multiply."""
    point = re.escape(decimal)
    ungrouped = rf"(?:\d+(?:{point}\d*)?|{point}\d+){_EXPONENT}"
    simple = matches(text, rf"^-?{ungrouped}$")
    plain = text if simple.all() else pc.if_else(simple, text, NO_TEXT)
    prefix = suffix = pa.repeat("", len(text))
    grouped, abbreviated = np.zeros((2, len(text)), bool)
    if decimal == ",":
        plain = pc.replace_substring(plain, ",", ".")

    # Extracting parts costs ten times as much as matching, so simple values skip it.
    rest = ~simple
    rest[rest] = matches(text.filter(rest), r"[\d０-９]")
    if rest.any():
        tidy = _half_width(tidied(text.filter(rest)))
        digits, before, after, grouped[rest] = _extract_parts(tidy, decimal, ungrouped)
        digits, after = _with_heights(tidy, digits, after)
        if unit not in _MULTIPLIERS:
            digits, after, abbreviated[rest] = _multiplied_out(digits, before, after)
        plain = overlaid(plain, rest, digits)
        prefix, suffix = overlaid(prefix, rest, before), overlaid(suffix, rest, after)
    return NumberParts(plain, to_floats(plain), prefix, suffix, grouped, abbreviated, simple)


def _half_width(text: Array) -> Array:
    """Convert full-width digits to ASCII, since East Asian keyboards type １２．５ for 12.5."""
    wide = beyond_ascii(text, "^[０-９．，－]+$")
    if not wide.any():
        return text
    return overlaid(text, wide, pc.utf8_normalize(text.filter(wide), "NFKC"))


def _extract_parts(
    text: Array, decimal: DecimalMark, ungrouped: str
) -> tuple[Array, Array, Array, Mask]:
    marks = "[, '’]" if decimal == "." else "[. '’]"
    groups = rf"[1-9]\d{{0,2}}(?:{marks}\d{{3}})+"
    if decimal == ".":
        groups += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # the Indian 12,34,567
    # Unicode classes take milliseconds to compile, which a wide table would pay per column.
    text = _accounting_sign(text)
    local = [rf"{sign}\.?" for sign in local_currencies(text, SIGN_BEFORE)]
    prefix, suffix = f"(?:{'|'.join([_PREFIX, *local])}) ?", _SUFFIX
    if is_ascii(text):
        prefix, suffix = (
            p.replace(r"\p{Sc}", r"\$").replace(r"\pL", "A-Za-z") for p in (prefix, suffix)
        )
    parts = pc.extract_regex(
        text,
        rf"^(?P<sign>[-+−]?)(?P<prefix>(?:{prefix})?)(?P<late_sign>[-−]?)"
        rf"(?:(?P<grouped>(?:{groups})(?:{re.escape(decimal)}\d+)?)|(?P<bare>{ungrouped}))"
        rf"(?P<suffix>(?:{suffix})?)$",
    )
    signs = joined(parts.field("sign"), parts.field("late_sign"))
    grouped = parts.field("grouped")
    for mark in marks[1:-1]:
        grouped = pc.replace_substring(grouped, mark, "")
    digits = joined(pc.if_else(among(signs, ("-", "−")), "-", ""), grouped, parts.field("bare"))
    found = to_mask(parts.is_valid()) & among(signs, ("", "+", "-", "−"))
    return (
        pc.if_else(found, pc.replace_substring(digits, ",", "."), NO_TEXT),
        pc.if_else(found, parts.field("prefix"), ""),
        pc.if_else(found, parts.field("suffix"), ""),
        found & ~same(grouped, ""),
    )


def local_currencies(text: Array, pattern: str) -> list[str]:
    """Find the codes and signs of currencies, such as SEK and zł, that stand as the pattern says.

    Some amount must look like money, since TOP 10 is no sum in Tongan paʻanga.
    """
    if not (found := matches(text, pattern)).any():
        return []
    words = pc.extract_regex(text.filter(found), pattern).field("sign").unique().to_pylist()
    # A common currency or a measure needs no locale data.
    unknown = [word for word in words if word.isupper() or not known_unit(word)]
    return [word for word in unknown if word in currency_codes() or word in currency_signs()]


def _with_heights(text: Array, digits: Array, suffix: Array) -> tuple[Array, Array]:
    """Convert feet and inches to inches: 5'9" is 69."""
    heights = to_mask(digits.is_null())
    if heights.any():
        heights[heights] = matches(text.filter(heights), _HEIGHT)
    if not heights.any():
        return digits, suffix
    parts = pc.extract_regex(text.filter(heights), _HEIGHT)
    feet, inches = (parts.field(name).cast(pa.int64()) for name in ("feet", "inches"))
    total = joined(pc.add(pc.multiply(feet, 12), inches).cast(pa.string()), parts.field("part"))
    return overlaid(digits, heights, total), pc.if_else(heights, FEET_AND_INCHES, suffix)


def _multiplied_out(digits: Array, prefix: Array, suffix: Array) -> tuple[Array, Array, Mask]:
    abbreviated = np.zeros(len(digits), bool)
    powers = _MULTIPLIERS | _MONEY_MULTIPLIERS
    for word in powers.keys() & suffix.unique().to_pylist():
        written = same(suffix, word) & (word in _MULTIPLIERS or ~same(prefix, ""))
        product = multiplied(digits.filter(written), Fraction(10 ** powers[word]))
        digits = overlaid(digits, written, product)
        abbreviated |= written
    return digits, pc.if_else(abbreviated, "", suffix), abbreviated


def _accounting_sign(text: Array) -> Array:
    """Rewrite the negatives (1,200.50), $(12.75), 1,200.50- and the guarded '-47.10 with a minus.

    A bare (3) may be a footnote and 3- a grade, so they are left.
    """
    if pc.any(pc.ends_with(text, "-")).as_py():
        text = pc.replace_substring_regex(text, r"^(\d[\d.,' ]*[.,]\d\d)-$", r"-\1")
    if pc.any(pc.starts_with(text, "'-")).as_py():
        text = pc.replace_substring_regex(text, "^'-", "-")
    if not may_hold(text, b"("):
        return text
    text = pc.replace_substring_regex(text, r"^([^()\d]{1,5})\((\d[\d.,' ]*)\)$", r"\1-\2")
    text = pc.replace_substring_regex(text, r"^\((\d[\d.,' ]*)\)( ?\p{Sc})$", r"-\1\2")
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
    """Round a computed value for a cell: to six decimals, or seven digits if that is finer."""
    if value == 0 or not math.isfinite(value):
        return value + 0.0
    magnitude = math.floor(math.log10(abs(value)))
    return round(value, min(max(6, 6 - magnitude), max(0, 14 - magnitude)))
