"""Reading numbers as a sheet shows them, where the number alone would say something else.

Each function takes a column, the number of each cell's format, and the codes of those numbers.
Format 0 is that of a cell that holds no number.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.io.type_unification import Values, whole_if_possible
from workbench.io.workbooks.cells import round_significant
from workbench.io.workbooks.number_formats import NumberFormat, Section, is_currency, number_format
from workbench.table.arrays import (
    NO_TEXT,
    Array,
    Floats,
    Ints,
    Mask,
    as_nullable_text,
    as_text,
    chunked,
    joined,
    matches,
    overlaid,
    to_floats,
    to_mask,
)
from workbench.table.numbers import parse_numbers
from workbench.table.units import is_same_unit, known_unit, multiplied, unit_of

_NUMBER = r"^-?\d+(\.\d+)?(e[-+]?\d+)?$"


def with_padding(values: Values, formats: Ints, codes: Sequence[str]) -> Values:
    """Apply zero-padding formats: 482 in the format 00000 is the code 00482."""
    padding = {n: f for n, f in _used(formats, codes).items() if any(s.pads for s in f.sections)}
    if not padding:
        return values
    text = as_nullable_text(chunked(values.cells).combine_chunks())
    is_whole, is_padded = matches(text, r"^-?\d+$"), np.zeros(len(text), bool)
    numbers = to_floats(pc.if_else(is_whole, text, NO_TEXT))
    for number, shown in padding.items():
        left = is_whole & (formats == number)
        for section, applies in zip(shown.sections, _applicable(shown, numbers), strict=True):
            chosen, left = left & applies, left & ~applies
            if section.pads and chosen.any():
                text = overlaid(text, chosen, _padded(text.filter(chosen), section))
                is_padded |= chosen
    if not is_padded.any():
        return values
    others = text.filter((formats > 0) & ~is_padded).drop_null()
    return Values(text, not len(others), bool(matches(others, r"^-?\d+\.").any()))


def with_units(values: Values, formats: Ints, codes: Sequence[str]) -> tuple[Values, list[str]]:
    """Where a column has several currencies or units, write each cell's own beside its number.

    Also returns those units. A column that has only one keeps its bare numbers.
    """
    used = {n: f for n, f in _used(formats, codes).items() if f.unit and not f.sections[0].pads}
    if not used:
        return values, []
    units = list(dict.fromkeys(shown.unit for shown in used.values()))
    typed_in = _units_in_text(values, formats)
    percentages = {shown.is_percent for shown in used.values()} | {False for _ in typed_in}
    units += [unit for unit in typed_in if unit not in units]
    if len(percentages) == 1 and all(is_same_unit(unit_of(units[0]), unit_of(u)) for u in units):
        return values, []
    text = as_nullable_text(chunked(values.cells).combine_chunks())
    is_number = matches(text, _NUMBER)
    for number, shown in used.items():
        if (chosen := is_number & (formats == number)).any():
            text = overlaid(text, chosen, _with_unit(text.filter(chosen), shown))
    return Values(text, has_written_fractions=True), units


def unit_format(formats: Ints, codes: Sequence[str]) -> str | None:
    """Return the format of most of the numbers, if it shows a percentage, currency or unit."""
    counts = np.bincount(formats, minlength=1)
    with_unit = [n for n, f in _used(formats, codes).items() if f.unit and not f.sections[0].pads]
    if not with_unit or 2 * counts[with_unit].sum() < counts[1:].sum():
        return None
    return codes[max(with_unit, key=counts.__getitem__)]


def without_noise(values: Values, formats: Ints) -> Values:
    """Remove floating-point noise: 0.30000000000000004 is 0.3 in the 15 digits of a sheet.

    A column in which any number needs that many digits is left as it is.
    """
    if values.cells.type != pa.float64() and not values.has_written_fractions:
        return values
    cells = held = chunked(values.cells).combine_chunks()
    if cells.type == pa.string():
        held = pc.if_else((formats > 0) & matches(cells, _NUMBER), cells, NO_TEXT)
    numbers = to_floats(held)
    short = round_significant(numbers, 12)
    noisy = (short != numbers) & np.isfinite(numbers)
    is_plain = (abs(numbers[noisy]) < 1e10) & (abs(numbers[noisy]) > 1e-8)
    if (
        not noisy.any()
        or not (is_plain & (round_significant(numbers[noisy], 15) == short[noisy])).all()
    ):
        return values
    mended = pa.array(short[noisy])
    mended = as_text(mended) if cells.type == pa.string() else mended
    return whole_if_possible(replace(values, cells=overlaid(cells, noisy, mended)))


def _used(formats: Ints, codes: Sequence[str]) -> dict[int, NumberFormat]:
    return {n: number_format(codes[n]) for n in np.flatnonzero(np.bincount(formats)).tolist() if n}


def _applicable(shown: NumberFormat, numbers: Floats) -> list[Mask]:
    """Mark the numbers to which each section applies, unless an earlier one takes them."""
    sections = [section for section in shown.sections if "@" not in section.signs]
    usual = [numbers > 0 if len(sections) == 3 else numbers >= 0, numbers < 0, numbers == 0]
    if any(section.condition for section in sections):
        usual[len(sections) - 1] = numbers >= 0
    return [
        np.asarray(section.condition[0](numbers, section.condition[1]))
        if section.condition
        else usual[place]
        for place, section in enumerate(shown.sections)
    ]


def _padded(numbers: Array, section: Section) -> Array:
    """Fill the format's digit places from the right. The first place takes any extra digits."""
    places, zeros = len(section.signs), len(section.signs) - section.signs.index("0")
    digits = pc.utf8_lpad(pc.utf8_lpad(pc.utf8_ltrim(numbers, "-"), zeros, "0"), places, " ")
    parts: list[Array | str] = [section.texts[0]]
    for place, text in enumerate(section.texts[1:]):
        start, stop = place - places if place else 0, place + 1 - places or None
        parts += [pc.utf8_ltrim(pc.utf8_slice_codeunits(digits, start, stop), " "), text]
    shown = pc.utf8_trim(joined(*parts), " ")
    # A section for negative numbers may tell them by colour alone.
    lacks_sign = to_mask(pc.starts_with(numbers, "-")) & ~matches(shown, r"^[-(]|-$")
    return joined(pc.if_else(lacks_sign, "-", ""), shown)


def _units_in_text(values: Values, formats: Ints) -> list[str]:
    """List the units of the cells that were typed as text, such as `120 CHF`."""
    if values.cells.type != pa.string():
        return []
    text = chunked(values.cells).filter(formats == 0).unique().drop_null()
    units = parse_numbers(text, ".").units[0][1:]
    return [unit for unit in units if unit == "%" or known_unit(unit) or is_currency(unit)]


def _with_unit(numbers: Array, shown: NumberFormat) -> Array:
    if shown.is_percent:
        hundredfold = multiplied(numbers, Fraction(100))
        return pc.coalesce(joined(hundredfold, "%"), numbers)
    sign = pc.if_else(pc.starts_with(numbers, "-"), "-", "")
    return joined(sign, shown.prefix, pc.utf8_ltrim(numbers, "-"), shown.suffix)
