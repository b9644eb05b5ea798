"""Ambiguous number notation: thousands marks, brackets or K and M that may mean other things."""

import numpy as np
import pyarrow.compute as pc

from workbench.compute.cache import cached_per_column
from workbench.compute.text_patterns import has_among
from workbench.table.arrays import Mask, matches
from workbench.table.column import Column

# Amounts form a continuous range. Past a jump of this factor, digits may not be an amount.
LEAP = 10
# With fewer different values and no decimals, 5K and 3M may be a race and a term.
MANY_AMOUNTS = 8


@cached_per_column
def ambiguous_notation(column: Column) -> Mask:
    """Mark the distinct values that could be written as plain numbers only by guessing."""
    return _doubtful_groups(column) | _doubtful_signs(column) | _doubtful_multipliers(column)


def _doubtful_groups(column: Column) -> Mask:
    """Mark doubtful thousands marks: 101,102 may be two rooms, and 1,250 one and a quarter."""
    parts = column.number_parts
    if not parts.grouped.any():
        return parts.grouped
    text, sizes = column.distinct_tidy.filter(parts.grouped), np.abs(parts.values)
    point = rf"\{column.meaning.decimal}"
    # No list has an item such as 050, and no decimal has two marks or nothing but zeros.
    if matches(text, rf"\d{point}\d|\d\D000|\d\D0\d\d\D\d|\d\D\d{{3}}\D0").any():
        return parts.grouped & False
    plain = parts.is_number & ~parts.grouped & ~column.distinct_missing
    if not sizes[plain].any():
        return parts.grouped & _are_neighbours(sizes[parts.grouped])
    leaps = sizes[parts.grouped].min() > LEAP * sizes[plain].max()
    return parts.grouped & bool(leaps or matches(parts.plain.filter(plain), r"\.\d{3}$").any())


def _are_neighbours(sizes: np.ndarray) -> bool:
    """Whether the digit groups look like neighbouring numbers, as in 101,102 and 205,207."""
    steps = sizes % 1000 - sizes // 1000 % 1000
    return len(sizes) > 1 and bool(((steps > 0) & (steps < 20)).all())


def _doubtful_signs(column: Column) -> Mask:
    """Mark the brackets that may hold a standard error or an estimate, not a negative amount."""
    parts = column.number_parts
    negative = parts.values < 0
    bracketed = has_among(column.distinct_tidy, negative & ~parts.simple, r"^\(")
    if not bracketed.any():
        return bracketed
    like_money = matches(column.distinct_tidy.filter(bracketed), r"[.,]\d\d\d?\b|\p{Sc}").all()
    are_debts = like_money and parts.values[bracketed].min() <= -1
    return bracketed & bool(not are_debts or (negative & ~bracketed).any())


def _doubtful_multipliers(column: Column) -> Mask:
    """Mark each K or M that may mean kelvin, carats, months, metres or a size."""
    parts = column.number_parts
    lettered = has_among(column.distinct_tidy, parts.abbreviated, r"^[-+\d.,]+[kKM]$")
    if not lettered.any() or not parts.is_bare[parts.abbreviated].all():
        return lettered & False
    text, sizes = column.distinct_tidy.filter(lettered), np.abs(parts.values)
    low, high = sizes[lettered].min(), sizes[lettered].max()
    plain = sizes[parts.is_bare & ~lettered & ~column.distinct_missing]
    largest = plain.max(initial=0)
    if low >= plain.min(initial=np.inf) / 2 and high <= 1.5 * largest:
        return lettered & False
    letters = pc.utf8_upper(pc.utf8_slice_codeunits(text, -1)).unique()
    are_varied = len(text) >= MANY_AMOUNTS or matches(text, r"[.,]\d").any()
    if len(letters) > 1:
        # Amounts would not jump from 21.1K to 800M, but the lengths of races do.
        amounts = np.unique(sizes[lettered])
        lead_up = (amounts[1:] <= 1000 * amounts[:-1])[amounts[:-1] > 0].all()
    else:
        lead_up = low <= 2 * LEAP * largest
    return lettered & bool(not (are_varied and lead_up))
