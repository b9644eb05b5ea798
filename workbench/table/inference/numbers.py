"""Inferring how a column writes numbers, and telling them from codes and lists of digits."""

import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from workbench.table.arrays import Array, Ints, Mask, joined, matches, may_hold
from workbench.table.cells import Cells
from workbench.table.column_names import CODE_WORDS, DOTTED_CODE_WORDS, name_words
from workbench.table.inference.sample import commonest_text, filled_sample, mostly
from workbench.table.meaning import DecimalMark, Meaning
from workbench.table.numbers import (
    EITHER_MARK,
    SIGN_AFTER,
    SIGN_BEFORE,
    NumberParts,
    local_currencies,
    parse_numbers,
)
from workbench.table.text import value_shapes
from workbench.table.units import FEET_AND_INCHES, Unit, known_unit, unit_before_remark, unit_of

# Mistyped numbers count as numbers as long as this share of the column is intact.
MIN_INTACT_SHARE = 0.55
_IN_A_NUMBER = r"[\d.,%$€£¥]"
_BEFORE_AN_AMOUNT = r"([^\d.,]{0,5}|-?[A-Za-z]{2,3}\. -?)"
_SPACED_THOUSANDS = r"\d{1,3}(['’\p{Zs}]\d{3})+"


def decimal_mark(cells: Cells) -> DecimalMark | None:
    """Find the decimal mark that a column's own values settle, if they do."""
    if not cells.is_text:
        return None
    text, counts = filled_sample(cells)
    has_commas = may_hold(cells.text, b",")
    if not (has_commas or may_hold(text, b".")):
        return None
    if counts[matches(text, r"^\D{0,5}\d[\d.,'’\p{Zs}]*\D{0,12}$")].sum() * 2 <= counts.sum():
        return None

    def evidence(mark: str, other: str) -> int:
        number = rf"\d*{mark}(\d\d?|\d{{4,}})|(0|\d{{4,}}){mark}\d+"
        grouped = rf"\d{{1,3}}({other}\d{{3}})+{mark}\d+|\d{{1,3}}({other}\d{{3}}){{2,}}"
        grouped += rf"|{_SPACED_THOUSANDS}{mark}\d+"
        pattern = rf"^{_BEFORE_AN_AMOUNT}({number}|{grouped})([^\d.,]\D{{0,11}})?$"
        return int(cells.counts[matches(cells.text, pattern)].sum())

    if not has_commas:
        pointed = rf"^-?\d*\.(\d\d?|\d{{4,}})$|^-?(0|{_SPACED_THOUSANDS})\.\d"
        return "." if matches(text, pointed).any() else None
    if are_lists(text):
        return None
    point, comma = evidence(r"\.", ","), evidence(",", r"\.")
    return None if point == comma == 0 else "." if point >= comma else ","


def plain_number_meaning(cells: Cells, decimal: DecimalMark | None) -> Meaning:
    if decimal is None and not matches(cells.text, EITHER_MARK, needs=b".,").any():
        decimal = "."
    return Meaning(type="number", decimal=decimal)


def number_meaning(
    cells: Cells, text: Array, counts: Ints, decimal: DecimalMark | None
) -> Meaning | None:
    if are_codes(text, counts):
        return None
    has_digits = matches(text, r"\d")
    parts = parse_numbers(text, decimal or ".")
    numeric = parts.is_number & _has_fitting_unit(text, parts, counts)
    fits, rest = numeric.copy(), text.filter(~numeric)
    fits[~numeric] = matches(rest, r"^-?\d[\d.,]*$") & ~matches(rest, r"\.\d{1,2}\.|,\d,")
    if _are_lettered_codes(text.filter(has_digits & ~fits)):
        return None
    if not mostly(fits, counts) and mostly(fits, counts, MIN_INTACT_SHARE):
        fits |= _mistyped_numbers(text, has_digits & ~fits)
    beside_words = numeric.sum() >= 10 and mostly(fits[has_digits], counts[has_digits])
    if not numeric.any() or not (beside_words or mostly(fits, counts)):
        return None
    weights = counts * numeric
    prefix, suffix = _usual_unit(parts, weights)
    if not prefix:
        suffix = _letter_as_unit(text, parts, weights) or suffix
    grouped, large = counts[parts.grouped].sum(), counts[np.abs(parts.values) >= 1000].sum()
    thousands = ""
    if grouped and grouped * 2 > large:
        example = text.filter(parts.grouped)[0].as_py()
        thousands = re.findall(r"\d(\D)\d{3}", example)[0]
    meaning = plain_number_meaning(cells, decimal)
    return meaning.changed(thousands=thousands, prefix=prefix, suffix=suffix)


def _letter_as_unit(text: Array, parts: NumberParts, weights: Ints) -> str:
    """300K in most cells may be kelvin, and 3M months, unless smaller amounts lead up to them."""
    lettered, plain = (weights > 0) & parts.abbreviated, (weights > 0) & ~parts.abbreviated
    if weights[lettered].sum() <= weights[plain].sum():
        return ""
    endings = pc.replace_substring_regex(text.filter(lettered), r"^.*\d", "").unique().to_pylist()
    sizes = np.abs(parts.values)
    apart = not plain.any() or sizes[lettered].min() > 100 * sizes[plain].max() > 0
    return str(endings[0]) if apart and endings in (["K"], ["M"]) else ""


def _has_fitting_unit(text: Array, parts: NumberParts, counts: Ints) -> Mask:
    """A number may have no unit, a known one, or a word that many share: `12 patients`."""
    spellings, codes = parts.units
    fitting = np.array([bool(not s or known_unit(s) or unit_before_remark(s)) for s in spellings])
    if not fitting.all():
        money = {*local_currencies(text, SIGN_BEFORE), *local_currencies(text, SIGN_AFTER)}
        fitting |= np.array([spelling.rstrip(".") in money for spelling in spellings])
    usual = spellings[int(np.bincount(codes, counts).argmax())]
    if usual and not known_unit(usual) and not usual.istitle() and " " not in usual:
        alike = parts.in_unit(usual)
        if (alike & matches(parts.suffix, "^ ")).sum() >= 8:
            return np.asarray(fitting[codes] | alike)
    return np.asarray(fitting[codes])


def _usual_unit(parts: NumberParts, weights: Ints) -> tuple[str, str]:
    """Give the usual prefix and suffix of the unit that most of the numbers are in."""
    spellings, codes = parts.units
    units = [unit_before_remark(spelling) or unit_of(spelling) for spelling in spellings]
    rows = np.bincount(codes, weights, len(units))
    if rows[0] * 2 > rows.sum():
        return "", ""
    totals: Counter[Unit] = Counter()
    for unit, count in zip(units[1:], rows[1:], strict=True):
        totals[unit] += int(count)
    usual = totals.most_common(1)[0][0]
    weights = weights * np.array([unit == usual for unit in units])[codes]
    prefix, suffix = commonest_text(joined(parts.prefix, "|", parts.suffix), weights).split("|", 1)
    return prefix, " in" if suffix == FEET_AND_INCHES else suffix


def _mistyped_numbers(text: Array, misfits: Mask) -> Mask:
    """Mark the numbers with one stray key, unless the keys are alike, as in 10-20 and 5-9."""
    slipped = misfits & matches(text, f"^-?{_IN_A_NUMBER}*.{_IN_A_NUMBER}*$")
    keys = pc.replace_substring_regex(text.filter(slipped), f"^-|{_IN_A_NUMBER}", "")
    # Many a label has a hyphen, a slash or a letter of its own, as the house number 12a has.
    meant = matches(text.filter(slipped), r"^\d+([-/]\d+|[a-dA-Z])$")
    keys = keys.filter(matches(keys, ".") & ~meant)
    is_random = len(keys) > 3 * meant.sum() and 2 * Cells.of(keys).counts.max() < len(keys)
    return slipped & bool(is_random)


def _are_lettered_codes(misfits: Array) -> bool:
    """C5361 and C5374 among 5362 and 5363 show that all are codes. Typos have no one shape."""
    lettered = misfits.filter(matches(misfits, r"^[A-Z]+-?\d+$|^\d+[A-Z]$"))
    if len(lettered) < 5:
        return False
    shapes = pc.replace_substring_regex(value_shapes(lettered), "9+", "9")
    return bool(Cells.of(shapes).counts.max() > 0.6 * len(misfits))


def are_codes(text: Array, counts: Ints) -> bool:
    """Codes are digits that a number type would damage: 00731, 12E3, 1980s, +44, a 19-digit id."""
    damaged = matches(text, r"^0\d+$|^\d{16,}$|^\+\d{9,}$")
    if damaged.any():
        same_width = len(pc.unique(pc.utf8_length(text))) == 1
        if same_width or counts[damaged].sum() > 0.02 * counts.sum():
            return True
    # Changes in a quantity would go down as well as up.
    if len(text) and matches(text, r"^\+\d+$", needs=b"+").all():
        return True
    lettered = matches(text, r"^\d+E\d+$|^(1[5-9]|20)\d0s$", needs=b"Es")
    return bool(counts[lettered].sum() * 2 > counts.sum())


def are_named_codes(name: str, text: Array, counts: Ints) -> bool:
    """Version 1.10 is not version 1.1, and the spaces in a phone number mark no thousands."""
    words = [word for word in name_words(name) if word not in ("number", "no", "nr")]
    if not words or words[-1] not in CODE_WORDS | DOTTED_CODE_WORDS | {"id"}:
        return False
    # 12.0 is how some programs write a whole number.
    punctuated = matches(text, r"^\d+\.(\d\d+|[1-9]|\d+\.\d+)$|^\d+( \d+)+$|^\+\d+$")
    return bool(counts[punctuated].sum() > 0.2 * counts.sum())


def are_lists(text: Array) -> bool:
    """Lists of answers (2, 1,3 and 2,4) or rooms (104 and 101,102) rise. Among amounts, the
    digits after a comma neither always rise nor keep to the range of those before it."""
    if not may_hold(text, b","):
        return False
    if not any(matches(text, rf"^\d{{{width}}}(,\d{{{width}}})*$").all() for width in (1, 3)):
        return False
    lists = [value.split(",") for value in text.to_pylist()]
    later = {item for items in lists for item in items[1:]}
    alone = [items[0] for items in lists if len(items) == 1]
    # Amounts would not leap from many of three digits to a few of six.
    leap = len(alone) >= 20 and len(alone[0]) == 3
    if not alone or len(later) < (1 if leap else 3):
        return False
    rising = all(items == sorted(set(items)) for items in lists)
    return rising and int(max(later)) <= 1 + max(int(items[0]) for items in lists)
