"""The characters of many texts as one array of numbers, for hashing and counting them at once."""

from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.table.arrays import Array, Floats, Ints

Hashes = NDArray[np.uint64]

MAX_LENGTH = 250
MIXER = 0x9E3779B97F4A7C15


class Sort(IntEnum):
    """A class of character."""

    NONE = 0
    SPACE = 1
    MARK = 2
    DIGIT = 3
    CAPITAL = 4
    SMALL = 5
    BEYOND_ASCII = 6


def _sort_of(character: str) -> Sort:
    tests = str.isspace, str.isdigit, str.isupper, str.islower
    sorts = Sort.SPACE, Sort.DIGIT, Sort.CAPITAL, Sort.SMALL
    return next(
        (sort for test, sort in zip(tests, sorts, strict=True) if test(character)), Sort.MARK
    )


_SORTS = np.array([Sort.NONE, *map(_sort_of, map(chr, range(1, 128))), Sort.BEYOND_ASCII])


def sorts_of(points: Hashes) -> Ints:
    return np.asarray(_SORTS[points.clip(max=128)])


class CodePoints:
    """The arrays have an item per character, except for `lengths` and `starts`. With `ended`, each
    text gets a last character of 0, so that where it stops can be surprising too."""

    def __init__(self, text: Array, most: int = MAX_LENGTH, ended: bool = False) -> None:
        text, end = pc.utf8_slice_codeunits(text, 0, most), "\0" * ended
        self.lengths = np.asarray(pc.utf8_length(text), np.int64) + ended
        characters = end.join([*text.to_pylist(), ""]).encode("utf-32-le")
        self.points = np.frombuffer(characters, np.uint32).astype(np.uint64)
        self.owners = np.repeat(np.arange(len(text)), self.lengths)
        self.starts = np.cumsum(self.lengths) - self.lengths

    @cached_property
    def places(self) -> Ints:
        return np.arange(len(self.points)) - self.starts[self.owners]

    def at(self, places: Ints) -> Hashes:
        """Return a character of each text, which must be `ended`. Outside the text it is 0."""
        last = self.lengths - 1
        places = np.where(places < 0, last, np.minimum(places, last))
        return np.asarray(self.points[self.starts + places])

    def before(self, symbols: Hashes, steps: int) -> Hashes:
        """Return the symbol this many places before each character, or 0 before the start."""
        return np.roll(symbols, steps) * (self.places >= steps)

    def highest(self, amounts: Floats) -> Floats:
        """Return the greatest amount in each text, which must be `ended`."""
        return np.maximum.reduceat(amounts, self.starts)
