"""Names for the array types in use, and the crossings between Arrow and numpy."""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Array: TypeAlias = pa.Array
Mask: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.float64]
Moments: TypeAlias = NDArray[np.datetime64]

NO_TEXT = pa.scalar(None, pa.string())


def texts(values: Any) -> Array:
    return pa.array(values, pa.string())


def to_mask(flags: Array) -> Mask:
    """Null counts as false."""
    return np.array(flags.fill_null(False).to_numpy(zero_copy_only=False), dtype=bool)


def to_floats(numbers: Array) -> Floats:
    """Null becomes NaN."""
    floats = pc.cast(numbers, pa.float64(), safe=False)
    return np.asarray(floats.to_numpy(zero_copy_only=False), dtype=np.float64)


def matches(text: Array, pattern: str) -> Mask:
    """Where an RE2 pattern is found. RE2 runs in linear time, so no pattern can hang."""
    return to_mask(pc.match_substring_regex(text, pattern))


def among(text: Array, values: Any) -> Mask:
    return to_mask(pc.is_in(text, texts(list(values))))


def same(left: Array, right: Array | str | bool) -> Mask:
    return to_mask(pc.equal(left, right))


def joined(*parts: Array | str) -> Array:
    """Concatenate text element by element."""
    return pc.binary_join_element_wise(*parts, "")


def overlaid(base: Array, where: Mask, values: Array) -> Array:
    """`base`, with `values` in order at the places marked."""
    return pc.replace_with_mask(base, pa.array(where), values)


def run_together(text: Array) -> bytes:
    """The bytes of all the values, one after another."""
    _, offsets, content = text.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(text) + 1, text.offset * 4)
    return bytes(memoryview(content or b"")[bounds[0] : bounds[-1]])


def as_text(values: Array) -> Array:
    """How typed values read in the grid, the ledger and a CSV file. Missing reads as empty."""
    kind = values.type
    if pa.types.is_floating(kind):
        values = pc.if_else(pc.is_nan(values), None, values)
    text = pc.cast(values, pa.string())
    if pa.types.is_floating(kind):
        # Arrow writes 12345678901 as 1.2345678901e+10.
        numbers = to_floats(values)
        whole = (
            (np.abs(numbers) >= 1e10) & (np.abs(numbers) < 2**53) & (numbers == np.rint(numbers))
        )
        if whole.any():
            text = overlaid(text, whole, pa.array(numbers[whole].astype(np.int64)).cast("string"))
    elif pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        text = pc.replace_substring_regex(text, r"\.0+($|[Z+-])", r"\1")
    return text.fill_null("") if text.null_count else text
