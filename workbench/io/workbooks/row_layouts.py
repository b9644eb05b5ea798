"""Telling which rows of a sheet's XML are laid out alike, so that only one need be parsed.

This looks at bytes because a parser that calls Python for every cell takes seven times as long.
Nothing is read from a layout: where the XML is unusual, rows differ and all of them are parsed.
"""

from collections.abc import Iterator
from typing import IO

import numpy as np

from workbench import progress
from workbench.table.arrays import Ints

# A float holds every whole number of fewer digits.
LONG_NUMBER = 16
MAX_LAYOUTS = 20_000

_BYTES_AT_ONCE = 250_000
_TEXT, _WITHOUT_NUMBERS, _WHOLE = range(3)


def xml_rows(part: IO[bytes], varying: tuple[bytes, ...]) -> Iterator[tuple[bytes, bytes]]:
    """Split the XML after each row, and yield each piece with its layout if it is a whole row.

    A layout is the row's tags, without the numbers in the attributes that are `varying`.
    """
    while xml := part.read(_BYTES_AT_ONCE):
        progress.report()
        # UTF-16 has zero bytes, which `_rows` uses to mark the end of a row, so it is not split.
        yield from [(xml, b"")] if b"\0" in xml else _rows(xml, varying)


def _rows(xml: bytes, varying: tuple[bytes, ...]) -> Iterator[tuple[bytes, bytes]]:
    # The margin lets every index below look a few bytes to either side.
    data = np.frombuffer(bytearray(xml + b"<" * (LONG_NUMBER + 2)), np.uint8)

    def follow(places: Ints, word: bytes) -> Ints:
        """Keep those of these marks that come right after the word."""
        for back, character in enumerate(reversed(word), start=1):
            places = places[data[marks[places] - back] == character]
        return places

    # The bytes of <, = and > are neighbours. Each starts a stretch that is kept or dropped.
    marks = np.flatnonzero(data - ord("<") < 3)
    signs = data[marks]
    is_equals = signs == ord("=")
    in_tag = signs[np.maximum.accumulate(np.arange(len(marks)) * ~is_equals)] == ord("<")
    kept = in_tag * np.uint8(_WHOLE)
    attributes = np.flatnonzero(in_tag & is_equals)
    # An equals sign that no quote follows is inside a formula.
    kept[attributes[data[marks[attributes] + 1] > ord("'")]] = _WITHOUT_NUMBERS
    for name in varying:
        kept[follow(attributes, name)] = _WITHOUT_NUMBERS
    lengths = np.diff(marks, prepend=0, append=len(data))
    keep = np.repeat(np.insert(kept, 0, _TEXT), lengths) > (data - ord("-") < 13).view(np.uint8)

    # One digit of a long integer is kept, so that its row differs from rows of short ones.
    places = marks[~in_tag & (lengths[1:] > LONG_NUMBER)] + 2
    for _ in range(LONG_NUMBER - 1):
        places = places[data[places] - ord("0") < 10] + 1
    keep[places - 1] = True

    ends = marks[follow(np.flatnonzero(in_tag[:-1] & (signs[1:] == ord(">"))) + 1, b"row")]
    data[ends], keep[ends] = 0, True
    layouts = data[keep].tobytes().split(b"\0")
    layouts[0] = layouts[-1] = b""
    cuts = [0, *(ends + 1).tolist(), len(xml)]
    return zip(map(xml.__getitem__, map(slice, cuts, cuts[1:])), layouts, strict=True)
