"""Rounding floats the way it is done on paper."""

import numpy as np

from workbench.table.arrays import Floats


def rounded_to(numbers: Floats, decimals: int) -> Floats:
    """2.675 gives 2.68, though its float lies just below the half. A number with
    more digits than a float holds is left alone."""
    factor = 10.0 ** abs(decimals)
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = np.abs(numbers) * factor if decimals >= 0 else np.abs(numbers) / factor
        whole = np.floor(without_noise(scaled) + 0.5)
        result = np.copysign(whole / factor if decimals >= 0 else whole * factor, numbers)
    return np.where((scaled < 1e15) & (np.abs(numbers) < 2**53), result + 0.0, numbers)


def without_noise(numbers: Floats) -> Floats:
    """To 15 digits, so that 0.1 + 0.2 is 0.3."""
    with np.errstate(all="ignore"):
        places = 14 - np.floor(np.log10(np.abs(numbers)))
        factor = 10.0 ** np.clip(places, 0, 22)
        tidy = np.rint(numbers * factor) / factor
    return np.where((places > 0) & (places <= 22), tidy, numbers) + 0.0
