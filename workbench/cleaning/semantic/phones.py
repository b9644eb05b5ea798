"""Phone numbers. libphonenumber's patterns are matched in Arrow, many values at a time."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.cleaning.flagging import Problem, example, rows_holding
from workbench.cleaning.semantic.codes import (
    USUAL_SHARE,
    CodeType,
    lookalike_digits,
    of_unusual_length,
    substituting,
    without_marks,
)
from workbench.compute.chunking import map_in_batches
from workbench.compute.text_patterns import has_among, lengths, without
from workbench.table.arrays import (
    NO_TEXT,
    Array,
    Floats,
    Ints,
    Mask,
    joined,
    matches,
    overlaid,
    texts,
    to_mask,
)
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.inference.semantic_type import ENOUGH_EVIDENCE, semantic_type

_EXTENSION = r",? ?(?i:x|ext\.?|extension|#) ?\d{1,6}"
_PATTERN = rf"\(?\+? ?\(?\d([ ()./–-]{{0,3}}\d){{6,16}}({_EXTENSION})?"
# Little else is written with a plus, as in North America, or in groups after a trunk prefix.
_TELLING = (
    r"^\(?\+|^(1[ .-]?)?(\(\d{3}\) ?|\d{3}[ ./-])\d{3}[ .-]\d{4}\b"
    r"|^\(?0[1-9]\d{0,3}\)?( \d{6,8}|( \d{3,4}){2}|([ .]\d\d){4})$"
)
# A (0) after the calling code is dialled only from within the country.
_plain = substituting((rf"{_EXTENSION}$|–", ""), (r"^(\(?\+.*)\(0\)", r"\1"))


def _dialled(text: Array) -> Array:
    """Leave only the digits and the plus of well-formed numbers, without any extension."""
    if (unusual := matches(text, r"[^\d ()./+-]|\(0\)")).any():
        text = overlaid(text, unusual, _plain(text.filter(unusual)))
    return without_marks(text, " ()./-")


def _number_pattern(metadata: Any) -> str:
    return f"(?:{metadata.general_desc.national_number_pattern})"


@cache
def _international_pattern(code: int) -> str:
    """Match the numbers with this calling code. People often leave the trunk prefix in."""
    import phonenumbers

    plans = [
        phonenumbers.PhoneMetadata.metadata_for_region_or_calling_code(code, region)
        for region in phonenumbers.region_codes_for_country_code(code)
    ]
    trunk = plans[0] and code != 1 and plans[0].national_prefix_for_parsing
    # Seven digits pass in North America only for a few services.
    numbers = r"[2-9]\d{9}" if code == 1 else "|".join(map(_number_pattern, plans))
    return rf"^\+{code}(?:{trunk or ''})?(?:{numbers})$"


def _can_be_dialled(text: Array) -> Mask:
    """Mark the national numbers, and the international ones that fit their country's plan."""
    valid = ~to_mask(pc.match_substring(text, "+"))
    if not len(abroad := np.flatnonzero(~valid)):
        return valid
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE as CODES

    numbers = _dialled(text.take(abroad))
    starts = Cells.of(pc.utf8_slice_codeunits(numbers, 1, 4))
    codes = np.array(
        [
            next((int(start[:size]) for size in (1, 2, 3) if int(start[:size]) in CODES), 0)
            for start in starts.values.to_pylist()
        ]
    )[starts.codes]
    for code in np.unique(codes[codes > 0]).tolist():
        own = codes == code
        valid[abroad[own]] = matches(numbers.filter(own), _international_pattern(code))
    return valid


def _in_north_american_use(digits: Array) -> Mask:
    from phonenumbers import PhoneMetadata

    plans: list[Any] = [PhoneMetadata.metadata_for_region(region) for region in ("US", "CA")]
    ranges = [
        kind.national_number_pattern for plan in plans for kind in (plan.mobile, plan.toll_free)
    ]
    return matches(digits, f"^1?(?:{'|'.join(ranges)})$")


class _Phone(CodeType):
    def surprise(self, valid: Array) -> Floats:
        surprise = super().surprise(valid)
        if len(bare := np.flatnonzero(matches(valid, r"^1?[2-9]\d{9}$"))):
            # Serial numbers all start alike, so each area code counts once. Half are in use.
            areas = np.asarray(pc.utf8_slice_codeunits(valid.take(bare), -10, -7))
            first = bare[np.unique(areas, return_index=True)[1]]
            in_use = _in_north_american_use(valid.take(first))
            odds = np.where(in_use, math.log(2), -math.log(4))
            surprise[first] += odds * (odds.sum() > 0)
        return surprise

    def evidence(self, text: Array, counts: Ints) -> float:
        # A column called `mobile` may count subscriptions, in figures of any length.
        amounts = matches(text, r"^[1-9]\d*$")
        rows = np.bincount(lengths(text), counts * amounts, 1)
        is_varied = 2 * (rows.sum() - rows.max()) > USUAL_SHARE * counts.sum()
        if is_varied or 2 * counts[matches(text, r"^-?\d+\.\d+$")].sum() > counts.sum():
            return -math.inf
        return super().evidence(text, counts)

    def doubts(self, column: Column, valid: Mask) -> Iterator[Problem]:
        digits = map_in_batches(_dialled, column.distinct_tidy)
        national = valid & ~matches(digits, r"^(\+|00[1-9]|011\d{10})")
        if not national.any():
            return
        possible = matches(digits, r"^1?[2-9]\d{9}$")
        length = np.where(possible, 10, pc.binary_length(digits))
        problem = of_unusual_length(column, national, length, "phone numbers")
        assert problem.values is not None
        rows = rows_holding(column, national & possible)
        if rows < USUAL_SHARE * rows_holding(column, national & (length == 10)) or not rows:
            # Beyond North America, a few districts or services may have shorter numbers.
            is_rare = 20 * rows_holding(column, problem.values) <= rows_holding(column, national)
            yield problem if is_rare else replace(problem, confidence="possible")
            return
        yield problem
        text = column.distinct_tidy
        usual = national & matches(text, r"^1?\D*\d{3}\D+\d{3}\D+\d{4}")
        if rows_holding(column, usual) >= USUAL_SHARE * rows:
            odd = has_among(text, national & possible & ~usual, r"^\D*(1\D*)?(\d\D*){10}$")
            odd &= ~has_among(text, odd, r"^\D*1?\D*\d{3}\D*\d{3}\D*\d{4}\D*$")
            reason = f"Its digits are grouped unlike those of {example(column, usual)}."
            yield Problem("format", "likely", "Misgrouped phone number", reason, odd)
        impossible = national & (length == 10) & ~possible
        if 20 * rows_holding(column, impossible) <= max(20, rows):
            reason = f"{rows:,} other rows start with an area code, and none starts with 0 or 1."
            yield Problem("format", "likely", "Impossible phone number", reason, impossible)


PHONE = _Phone(
    id="phone",
    title="phone",
    noun="a phone number",
    hint=r"\w*phone(number|no)?|tel|fax|mobile?|cell|tel[eé]fono?e?|téléphone|telefonnummer|handy",
    hint_evidence=ENOUGH_EVIDENCE,
    is_personal=True,
    pattern=_PATTERN,
    telling=_TELLING,
    test=_can_be_dialled,
    failure="no country has such a number",
    repairs=(lookalike_digits,),
)
semantic_type(__name__, PHONE)


def written_phones(text: Array, region: str | None, layout: str) -> Array:
    """Write each whole number in a layout that libphonenumber names, and give null for the rest.
    National numbers are taken to be of `region`."""
    import phonenumbers as library

    plan: Any = library.PhoneMetadata.metadata_for_region(region) if region else None
    style = getattr(library.PhoneNumberFormat, layout.upper())

    def written(value: str) -> str | None:
        try:
            number = library.parse(value, region)
        except library.NumberParseException:
            return None
        if library.is_possible_number_with_reason(number) != library.ValidationResult.IS_POSSIBLE:
            return None
        whole = library.format_number(number, library.PhoneNumberFormat.E164)
        if not re.match(_international_pattern(number.country_code or 0), whole):
            return None
        if layout == "e164":
            return f"{whole} ext. {number.extension}" if number.extension else whole
        # Without its calling code, a foreign number would be somebody else's.
        is_foreign = not plan or number.country_code != plan.country_code
        return library.format_number(
            number, library.PhoneNumberFormat.INTERNATIONAL if is_foreign else style
        )

    left = PHONE.well_formed(text)
    result = pc.if_else(False, text, NO_TEXT)
    if plan and layout == "e164" and not plan.national_prefix_transform_rule:
        # Most numbers need only their calling code, which Arrow adds twenty times as fast.
        prefix = rf"^(\+{plan.country_code}|{plan.national_prefix or ''})"
        national = without(_dialled(text), prefix)
        plain = left & matches(national, f"^{_number_pattern(plan)}$") & (lengths(national) > 8)
        plain &= ~matches(text, rf"[xX#]|^\(?(0|{plan.international_prefix})0")
        plain &= ~matches(national, f"^({plan.country_code}|{plan.international_prefix}|0)")
        result = pc.if_else(plain, joined(f"+{plan.country_code}", national), NO_TEXT)
        left &= ~plain
    progress.report()
    return overlaid(result, left, texts(list(map(written, text.filter(left).to_pylist()))))
