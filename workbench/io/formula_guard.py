"""Protection from CSV injection, in which a spreadsheet runs a cell's text as a formula."""

import numpy as np
import pyarrow.compute as pc

from workbench.table.arrays import Array, Mask, joined, matches, overlaid

# After + - @ it takes a call, SUM(...), or a link to another program, cmd|'...'!A0. Negative
# numbers, +44 (0)20 7946 0000, @handle and "- a note (with an aside)" are none of these.
_CALL = r"(?:.*[^\pL\d_.])?[\pL_][\pL\d_.]*\(|\s*[A-Z][A-Z\d.]+\s+\(|.*\|.*!"
_FORMULA = rf"\s*(?:=.|[-+@](?:{_CALL}))"


def guarded(text: Array) -> Array:
    """Put an apostrophe before each formula. If there is none, the same array is returned."""
    return _with_apostrophe(text, _starting_with(text, _FORMULA))


def escaped(text: Array) -> Array:
    """Guard reversibly: text such as `'=A1` gets one more apostrophe too."""
    return _with_apostrophe(text, _starting_with(text, f"'*{_FORMULA}"))


def unescaped(text: Array) -> Array:
    """Reverse `escaped`."""
    found = _starting_with(text, f"'+{_FORMULA}")
    return overlaid(text, found, pc.utf8_slice_codeunits(text.filter(found), 1))


def _starting_with(text: Array, pattern: str) -> Mask:
    # Looking at first bytes is far cheaper than a pattern, and rules out nearly every value.
    _, offsets, content = text.buffers()
    if content is None or not content.size:
        return np.zeros(len(text), bool)
    starts = np.frombuffer(offsets, np.int32, len(text), text.offset * 4)
    first = np.frombuffer(content, np.uint8).take(starts, mode="clip")
    found = np.isin(first, list(b"=+-@' \t\r\n\f"))
    found[found] = matches(text.filter(found), f"(?s)^{pattern}")
    return found


def _with_apostrophe(text: Array, where: Mask) -> Array:
    return overlaid(text, where, joined("'", text.filter(where))) if where.any() else text
