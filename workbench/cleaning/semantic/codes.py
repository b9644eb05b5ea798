"""Semantic types that are told by their form: email and web addresses, and postal codes."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.cleaning.flagging import Problem, example, rows_holding
from workbench.compute.text_patterns import has_among, lengths, replaced
from workbench.engine.fix import Replacing
from workbench.table.arrays import (
    NO_TEXT,
    Array,
    Floats,
    Ints,
    Mask,
    concatenated_bytes,
    matches,
    overlaid,
    to_mask,
)
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.inference.semantic_type import ENOUGH_EVIDENCE, SemanticType, semantic_type

Rewrite = Callable[[Array], Array]
# Codes have one length if this share of them does.
USUAL_SHARE = 0.8


def substituting(*rules: tuple[str, str]) -> Rewrite:
    """Make a rewrite that replaces each regular expression in turn."""

    def rewrite(text: Array) -> Array:
        for pattern, replacement in rules:
            text = pc.replace_substring_regex(text, pattern, replacement)
        return text

    return rewrite


def without_marks(text: Array, marks: str) -> Array:
    """Delete these ASCII characters. Doing so on the bytes is ten times as fast as a regex."""
    content = np.frombuffer(concatenated_bytes(text), np.uint8)
    dropped = np.flatnonzero(np.isin(np.arange(256), list(marks.encode()))[content])
    if not len(dropped):
        return text
    offsets = np.append([0], np.cumsum(pc.binary_length(text)))
    offsets = (offsets - dropped.searchsorted(offsets)).astype(np.int32)
    buffers = map(pa.py_buffer, (offsets, np.delete(content, dropped)))
    return pa.StringArray.from_buffers(len(text), *buffers)


def lookalike_digits(text: Array) -> Array:
    """Read O as 0 and l as 1, in values that have no other letters."""
    digits = substituting(("[Oo]", "0"), ("[Il]", "1"))(text)
    return pc.if_else(matches(digits, "[A-Za-z]"), text, digits)


@dataclass(frozen=True, eq=False, kw_only=True)
class CodeType(SemanticType):
    """A type whose values match a regular expression, and may have to pass a further test."""

    # The whole value must match. Both Python and RE2 read it.
    pattern: str
    # This marks which of the values that match are valid, as by a check digit.
    test: Callable[[Array], Mask] | None = None
    # This ends the sentence about a value that fails the test.
    failure: str = "its check digit does not fit the rest"
    # The chance that a value in a column of something else is valid.
    chance: float = 0.01
    # If some valid values could as well be something else, only those that match this are evidence.
    telling: str = ""
    # This gives valid values their canonical form.
    canonical: Rewrite | None = None
    # Each undoes a usual slip. A result is suggested if it is the only one that is valid.
    repairs: tuple[Rewrite, ...] = ()

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def resembles(self, value: str) -> bool:
        # Python's matching can take long on a long value, and no code is one.
        return self._compiled.fullmatch(value[:100]) is not None

    def well_formed(self, text: Array) -> Mask:
        return matches(text, f"^(?:{self.pattern})$")

    def valid(self, text: Array) -> Mask:
        valid = self.well_formed(text)
        if self.test and valid.any():
            valid[valid] = self.test(text.filter(valid))
        return valid

    def surprise(self, valid: Array) -> Floats:
        return np.where(matches(valid, self.telling), -math.log(self.chance), 0)

    def standardised(self, text: Array) -> Array:
        """Return the canonical form of each value, or null where it is not valid."""
        valid = self.valid(text)
        written = text.filter(valid)
        written = self.canonical(written) if self.canonical and valid.any() else written
        return pc.if_else(valid, overlaid(text, valid, written), NO_TEXT)

    def repaired(self, invalid: Array) -> Array:
        """Return the one valid value that the repairs make of each, or null."""
        results = [repair(invalid) for repair in self.repairs]
        results = [pc.if_else(self.valid(result), result, NO_TEXT) for result in results]
        first = pc.coalesce(pc.if_else(False, invalid, NO_TEXT), *results)
        for result in results:
            first = pc.if_else(to_mask(pc.not_equal(first, result)), NO_TEXT, first)
        return first

    def doubts(self, column: Column, valid: Mask) -> Iterator[Problem]:
        """Find what is wrong with values that are valid by themselves."""
        return iter(())


def of_unusual_length(column: Column, judged: Mask, length: Ints, what: str) -> Problem:
    """Flag the judged values with another number of digits than nearly all of them have."""
    rows = np.bincount(length, column.counts * judged, 1)
    usual = judged & (length == rows.argmax())
    odd = judged & ~usual & (rows.max() >= USUAL_SHARE * rows.sum())
    reason = (
        f"{rows_holding(column, usual):,} other {what} have {rows.argmax()} digits, "
        f"like {example(column, usual)}."
    )
    return Problem("format", "likely", "Too few or too many digits", reason, odd)


_BRITISH = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}"
_CANADIAN = r"[ABCEGHJ-NPRSTVXY]\d[A-Z][ -]?\d[A-Z]\d"
# Other codes are seldom written like these, or like ZIP+4 and Dutch codes.
_TELLING_POSTCODE = rf"(?i:{_BRITISH}|{_CANADIAN})|\d{{5}}-\d{{4}}|[1-9]\d{{3}} [A-Z]{{2}}"
_OTHER_POSTCODE = (
    r"\d{3,9}|\d{2,5}[ -]\d{2,4}|[A-Z]{1,3}[ -]\d{4,5}|[A-Z]\d{4}[A-Z]{3}"
    r"|(?i:\d{4} ?[A-Z]{2}|[A-Z]\d[\dW] ?[A-Z][A-Z\d]{3})"
)


_PROVIDERS = ("gmail.com", "hotmail.com", "icloud.com", "outlook.com", "yahoo.com")


class _PostalCode(CodeType):
    def doubts(self, column: Column, valid: Mask) -> Iterator[Problem]:
        text = column.distinct_tidy
        # Nine digits are ZIP+4 without the hyphen.
        bare, length = valid & matches(text, r"^\d{3,8}$"), lengths(text)
        full, short = bare & (length == 5), bare & matches(text, r"^[1-9]\d{2,3}$")
        if rows_holding(column, full) > rows_holding(column, short) > 0:
            # In a table of one region far from the 0s, a short code has lost some other digit.
            starts = pc.utf8_slice_codeunits(text.filter(full & matches(text, "^[^0]")), 0, 1)
            if Cells.of(starts).counts.max(initial=0) < USUAL_SHARE * full.sum():
                reason = (
                    "The others have five digits. A program that reads numbers drops a first 0."
                )
                # It may as well be another country's code, or have lost another digit.
                padded = pc.utf8_lpad(text, 5, "0")
                title = "Lost leading zeros"
                yield Problem("format", "likely", title, reason, short, padded, Replacing)
                bare &= ~short
        elif "zip" in column.name.lower():
            # The codes of New England start with 0, so there the short ones may be the many.
            bare &= ~full
        yield of_unusual_length(column, bare, length, "postal codes")
        hyphenated = valid & matches(text, r"^\d+-\d+$")
        yield of_unusual_length(column, hyphenated, length - hyphenated, "codes with a hyphen")


class _Email(CodeType):
    def doubts(self, column: Column, valid: Mask) -> Iterator[Problem]:
        text = column.distinct_tidy
        near = has_among(text, valid, rf"(?i)@({'|'.join(map(_one_slip_from, _PROVIDERS))})$")
        near &= ~has_among(text, near, rf"(?i)@({'|'.join(_PROVIDERS)}|([ey]?mail|cloud)\.com)$")
        right = text.filter(near)
        for provider in _PROVIDERS:
            right = replaced(right, f"(?i)@({_one_slip_from(provider)})$", f"@{provider}")
        reason = "Its domain is one slip away from that of a large provider."
        right = overlaid(text, near, right)
        yield Problem("spelling", "likely", "Misspelt email domain", reason, near, right, Replacing)


def _one_slip_from(domain: str) -> str:
    """Match it with one character added, dropped or changed, or two swapped."""
    parts = [(domain[:at], domain[at : at + 2], domain[at + 2 :]) for at in range(len(domain))]
    return (
        "|".join(
            re.escape(start) + middle + re.escape(end)
            for start, two, end in parts
            for middle in (f".?{re.escape(two[1:])}", f".{re.escape(two)}", re.escape(two[::-1]))
        )
        + f"|{re.escape(domain)}."
    )


def _lower_domain(addresses: Array) -> Array:
    """The part before the @ may depend on its case."""
    parts = pc.extract_regex(addresses, "(?P<user>.*)@(?P<domain>.*)")
    domains = Cells.of(parts.field("domain"))
    lower = pc.utf8_lower(domains.values).take(domains.codes)
    return pc.binary_join_element_wise(parts.field("user"), lower, "@")


_space_postcode = substituting(
    (r"^([A-Z]{1,2}\d[A-Z\d]?)(\d[A-Z]{2})$", r"\1 \2"),
    (r"^([A-Z]\d[A-Z])-?(\d[A-Z]\d)$", r"\1 \2"),
    (r"^(\d{4})([A-Z]{2})$", r"\1 \2"),
    (r"^(\d{5}) ?(\d{4})$", r"\1-\2"),
)

semantic_type(
    __name__,
    _Email(
        id="email",
        title="email",
        noun="an email address",
        hint="e?mail",
        is_personal=True,
        pattern=r"[^@\s,;.]+(\.[^@\s,;.]+)*@([^@\s,;.]+\.)+[^@\s,;.\d]{2,}",
        chance=0.0001,
        canonical=_lower_domain,
        repairs=(
            substituting(
                (r"(?i) ?[(\[]at[)\]] ?| at | ?@+ ?", "@"),
                (r"^[.,;]+|[.,;]+$", ""),
                (r" ?[.,]+ ?", "."),
            ),
        ),
    ),
)
semantic_type(
    __name__,
    CodeType(
        id="web_address",
        title="web address",
        noun="a web address",
        hint="url|website|link",
        pattern=r"(?i:(https?|ftp)://|www\.)[^\s/.]+[.:]\S+|([\w-]+\.)+[a-z]{2,}(/\S*)?",
        telling="://|^www",
        chance=0.0001,
        repairs=(substituting((r"^(https?)[:;]?/+", r"\1://")),),
    ),
)
semantic_type(
    __name__,
    _PostalCode(
        id="postal_code",
        title="postal code",
        noun="a postal code",
        hint=r"(\w{3,})?zip(code)?|\w*post(al)?code|postal|plz|postleitzahl|cep|pincode|postnummer",
        hint_evidence=ENOUGH_EVIDENCE,
        pattern=f"{_TELLING_POSTCODE}|{_OTHER_POSTCODE}",
        chance=0.05,
        # Nothing but the column's name tells 90210 from an amount.
        telling=f"^(?:{_TELLING_POSTCODE})$",
        canonical=lambda text: _space_postcode(pc.ascii_upper(text)),
        repairs=(lookalike_digits, substituting((r"\.0$|-$", ""))),
    ),
)
