"""Identifiers with check digits. Each sum is taken over a whole array of values at once."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.semantic.codes import (
    CodeType,
    lookalike_digits,
    substituting,
    without_marks,
)
from workbench.compute.text_patterns import lengths
from workbench.table.arrays import Array, Ints, Mask, concatenated_bytes, joined
from workbench.table.inference.semantic_type import semantic_type

_DOUBLED = np.array([0, 2, 4, 6, 8, 1, 3, 5, 7, 9])
_in_fours = substituting(("(.{4})", r"\1 "), (" $", ""))


def _compact(text: Array) -> Array:
    return pc.ascii_upper(without_marks(text, " -"))


def _symbols(text: Array) -> Ints:
    """Return a row for each value, from its last character back. A is 10, and Z is 35."""
    compact = _compact(text)
    padded = pc.ascii_lpad(compact, int(lengths(compact).max()), "0")
    codes = np.frombuffer(concatenated_bytes(padded), np.uint8).reshape(len(text), -1)[:, ::-1]
    return np.where(codes > ord("9"), codes - (ord("A") - 10), codes - ord("0")).astype(np.int16)


def _weighted(weights: Sequence[int], modulus: int, text: Array, remainder: int = 0) -> Mask:
    """The weights start at the check digit and repeat. A check digit of X stands for ten."""
    digits = _symbols(text).clip(max=10)
    return np.asarray(digits @ np.resize(weights, digits.shape[1]) % modulus == remainder)


_gs1 = partial(_weighted, (1, 3), 10)
_mod_11 = partial(_weighted, range(1, 11), 11)


def _luhn(text: Array) -> Mask:
    """A letter counts as the two digits of its number."""
    total, doubles = np.zeros(len(text), np.int64), np.zeros(len(text), bool)
    for symbol in _symbols(text).T:
        tens, units = np.divmod(symbol, 10)
        total += np.where(doubles, _DOUBLED[units] + tens, units + _DOUBLED[tens])
        doubles ^= tens == 0
    return np.asarray(total % 10 == 0)


def _mod_97(text: Array) -> Mask:
    remainder = np.zeros(len(text), np.int64)
    for symbol in _symbols(text).T[::-1]:
        remainder = (remainder * np.where(symbol > 9, 100, 10) + symbol) % 97
    return np.asarray(remainder == 1)


def _isbn(text: Array) -> Mask:
    is_old = lengths(text := _compact(text)) == 10
    return np.where(is_old, _mod_11(text), _gs1(text)) if is_old.any() else _gs1(text)


def _iban(text: Array) -> Mask:
    text = _compact(text)
    return _mod_97(joined(pc.utf8_slice_codeunits(text, 4), pc.utf8_slice_codeunits(text, 0, 4)))


def _declare(
    id: str,
    noun: str,
    pattern: str,
    test: Callable[[Array], Mask],
    canonical: Callable[[Array], Array] = _compact,
    chance: float = 0.1,
    hint: str = "",
    is_personal: bool = False,
) -> None:
    # A program that takes a code for a number drops its leading zeros.
    repairs = lookalike_digits, substituting((r"^(\d{9}|\d{11})$", r"0\1"))
    declared = CodeType(
        id=id,
        title=noun.partition(" ")[2],
        noun=noun,
        hint=hint or id,
        is_personal=is_personal,
        pattern=pattern,
        test=test,
        chance=chance,
        canonical=canonical,
        repairs=repairs,
    )
    semantic_type(__name__, declared)


# Every ISBN of 13 digits is a barcode too, but fewer numbers are ISBNs by chance.
_declare("isbn", "an ISBN", r"(97[89][ -]?)?(\d[ -]?){9}[\dXx]", _isbn, chance=0.09)
_declare("issn", "an ISSN", r"\d{4}-?\d{3}[\dXx]", _mod_11, pc.ascii_upper)
_declare("gtin", "a barcode", r"\d{8}|(\d[ -]?){11,13}\d", _gs1, hint="gtin|ean|upc|barcode")
_declare("isin", "an ISIN", r"[A-Z]{2}[A-Z\d]{9}\d", _luhn)
_declare("lei", "an LEI", r"[A-Z\d]{18}\d\d", _mod_97, chance=0.01)
_declare("npi", "an NPI", r"[12]\d{9}", lambda text: _luhn(joined("80840", text)))
_declare("routing", "a routing number", r"[0-3]\d{8}", partial(_weighted, (1, 7, 3), 10))
_declare(
    "orcid",
    "an ORCID",
    r"(\d{4}-){3}\d{3}[\dX]",
    partial(_weighted, [2**place for place in range(16)], 11, remainder=1),
    pc.ascii_upper,
    is_personal=True,
)
_declare(
    "iban",
    "an IBAN",
    r"[A-Za-z]{2}\d\d( ?[A-Za-z\d]){11,30}",
    _iban,
    lambda text: _in_fours(_compact(text)),
    chance=0.01,
    is_personal=True,
)
_declare("imei", "an IMEI", r"(01|35|86|99)([ -]?\d){13}", _luhn, chance=0.08)
_declare("card", "a card number", r"[2-6]([ -]?\d){12,18}", _luhn, chance=0.09, is_personal=True)
_declare("luhn", "a number with a check digit", r"\d([ -]?\d){7,18}", _luhn, chance=0.11)
