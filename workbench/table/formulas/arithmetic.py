"""Float arithmetic that behaves like decimal: 0.1 + 0.2 is 0.3, and 2.675 rounds up."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from workbench.table.arrays import Array, Floats, to_floats

# A float holds this many decimal digits for certain; the rest is noise from binary.
DIGITS = 15


def on_numbers(compute: Callable[..., Floats]) -> Callable[..., Array]:
    """Lift a numpy function to Arrow. A null argument or a non-finite result gives null."""

    def run(*arguments: Array) -> Array:
        numbers = list(map(to_floats, arguments))
        with np.errstate(all="ignore"):
            result = compute(*numbers) + 0.0
        return pa.array(result, mask=~np.isfinite(result) | np.isnan(numbers).any(axis=0))

    return run


def add(x: Floats, y: Floats) -> Floats:
    return denoised(x + y, np.maximum(np.abs(x), np.abs(y)))


def subtract(x: Floats, y: Floats) -> Floats:
    return add(x, -y)


def multiply(x: Floats, y: Floats) -> Floats:
    return denoised(x * y)


def remainder(x: Floats, y: Floats) -> Floats:
    return subtract(x, floor(x / y) * y)


def floor(x: Floats) -> Floats:
    return np.floor(denoised(x))


def ceil(x: Floats) -> Floats:
    return -floor(-x)


def rounded(x: Floats, digits: Floats | int = 0) -> Floats:
    """Round, with halves going away from zero."""
    scale = 10.0 ** np.clip(np.trunc(digits), -22, 22)
    return denoised(np.sign(x) * np.floor(denoised(np.abs(x) * scale) + 0.5) / scale)


def denoised(x: Floats, size: Floats | None = None) -> Floats:
    """Round off the binary noise beyond the 15 digits that numbers of this size can hold."""
    places = DIGITS - 1 - np.floor(np.log10(np.abs(x) if size is None else size))
    scale = 10.0**places
    # Only up to 1e22 is a power of ten exact.
    return np.where((places >= 0) & (places <= 22), np.rint(x * scale) / scale, x)
