"""Lossless handling of JSON that is held as a cell's text: numbers keep every digit."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.table.arrays import CACHED_BYTES, Array, matches, overlaid, same, texts
from workbench.table.typed import significant_digits

JSON_NUMBER = r"^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$"
STARTS_NESTED = r"^\s*[\[{]"
# A float holds any 15-digit number with an exponent of up to two digits.
_SAFE_LENGTH = 16
_END_OF_VALUE = re.compile(rb"[^-+.\deE]|\Z")
_IN_NUMBER = bytes(byte in b"-+.0123456789eE" for byte in range(256))


class LongNumber:
    """A number kept as its text, because a float would round it."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def exact_number(text: str) -> float | LongNumber:
    number = float(text)
    if repr(number) == text or (len(text) <= _SAFE_LENGTH and 1e-300 < abs(number) < 1e300):
        return number
    try:
        return number if Decimal(repr(number)) == Decimal(text) else LongNumber(text)
    except InvalidOperation:
        return LongNumber(text)


def has_long_numbers(text: bytes) -> bool:
    """Whether `exact_number` may keep some number as text. Digits inside a string can count."""
    start = 0
    while start < len(text):
        end = _END_OF_VALUE.search(text, min(len(text), start + 4 * CACHED_BYTES))
        assert end is not None
        written = _long_runs(text[start : end.start()])
        written = written.filter(matches(written, JSON_NUMBER) & matches(written, "[.eE]"))
        shortest = written.cast(pa.float64()).cast(pa.string())
        doubtful = written.filter(~same(significant_digits(written), significant_digits(shortest)))
        if any(isinstance(exact_number(each), LongNumber) for each in doubtful.to_pylist()):
            return True
        start = end.start()
    return False


def _long_runs(text: bytes) -> Array:
    """Find the runs of numeric characters that are long or end in a three-digit exponent."""
    content = np.frombuffer(text, np.uint8)
    inside = np.frombuffer(b"\0" + text.translate(_IN_NUMBER) + b"\0", bool)
    bounds = np.flatnonzero(inside[1:] != inside[:-1]).reshape(-1, 2)
    bounds = bounds[bounds[:, 1] - bounds[:, 0] >= 5]
    starts, ends = bounds.T
    is_long = (ends - starts > _SAFE_LENGTH) | np.isin(content[ends - 4], list(b"eE-+"))
    offsets = bounds[is_long & (content[starts - 1] != ord('"'))].ravel().astype(np.int32)
    if not len(offsets):
        return texts([])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)[::2].cast(pa.string())


def json_text(value: Any, encode: Callable[[Any], str]) -> str:
    """Serialise as `encode` would, but with long numbers unquoted, which `json` cannot do."""
    if isinstance(value, dict):
        members = (f"{encode(key)}: {json_text(item, encode)}" for key, item in value.items())
        return f"{{{', '.join(members)}}}"
    if isinstance(value, list):
        return f"[{', '.join(json_text(item, encode) for item in value)}]"
    return value.text if isinstance(value, LongNumber) else encode(value)


def is_strict_json(text: str) -> bool:
    try:
        _STRICT.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def nested_value(text: str | None) -> Any:
    """Parse the text if it is a JSON list or object, and otherwise return it unchanged."""
    if text and text.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError, ArithmeticError):
            return _EXACT.decode(text)
    return text


def _float_or_decimal(text: str) -> float | Decimal:
    return number if isinstance(number := exact_number(text), float) else Decimal(text)


def canonical_json(text: Array) -> Array:
    """Rewrite lists and objects so that equal ones have equal text.

    Typed formats cannot tell 1 from 1.0, or a null member from an absent one.
    """
    is_nested = matches(text, STARTS_NESTED)
    respelt = map(_canonical, progress.track(text.filter(is_nested).to_pylist()))
    return overlaid(text, is_nested, texts(list(respelt)))


def _canonical(text: str) -> str:
    try:
        return repr(_CANONICAL.decode(text))
    except (ValueError, RecursionError, ArithmeticError):
        return text


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def _by_value(number: str) -> tuple[int, bytes, int]:
    sign, digits, exponent = Decimal(number).as_tuple()
    kept = bytes(digits).rstrip(b"\0")
    return (sign, kept, int(exponent) + len(digits)) if kept else (0, b"", 0)


_EXACT = json.JSONDecoder(parse_float=_float_or_decimal)
_STRICT = json.JSONDecoder(parse_constant=_refuse)
_CANONICAL = json.JSONDecoder(
    parse_float=_by_value,
    parse_int=_by_value,
    object_hook=lambda members: {k: v for k, v in sorted(members.items()) if v is not None},
)
