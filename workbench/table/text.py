"""Spaces, invisible characters and letter case."""

from typing import Literal

import pyarrow.compute as pc

from workbench.table.arrays import Array, joined, matches, overlaid

Case = Literal["title", "sentence", "lower", "upper"]

_INVISIBLE = r"\x00-\x08\x0e-\x1f\x7f\x{ad}\x{200b}\x{2060}\x{feff}"
_ODD_SPACES = r"\t\x{a0}\x{1680}\x{2000}-\x{200a}\x{202f}\x{205f}"
# Joiners and direction marks shape Persian, Indic and emoji text, so only the ends lose them.
_PADDING = rf"[\s\v\x{{3000}}\x{{200c}}-\x{{200f}}\x{{202a}}-\x{{202e}}{_ODD_SPACES}]"
_UNTIDY = rf"^{_PADDING}|{_PADDING}$|  |[{_INVISIBLE}{_ODD_SPACES}]"

# Arrow capitalises after any non-letter: Don'T, 3Rd.
_AFTER_APOSTROPHE = ("S", "T", "D", "M", "Ll", "Re", "Ve")
_AFTER_DIGIT = ("St", "Nd", "Rd", "Th", "S")


def tidied(text: Array, inside: bool = True) -> Array:
    """Without padding or invisible characters, and with single plain spaces if `inside`."""
    untidy = matches(text, _UNTIDY)
    if not untidy.any():
        return text
    tidy = pc.replace_substring_regex(text.filter(untidy), f"[{_INVISIBLE}]", "")
    tidy = pc.replace_substring_regex(tidy, f"^{_PADDING}+|{_PADDING}+$", "")
    if inside:
        tidy = pc.replace_substring_regex(tidy, f"[ {_ODD_SPACES}]+", " ")
    return overlaid(text, untidy, tidy)


def recased(text: Array, case: Case) -> Array:
    if case == "lower":
        return pc.utf8_lower(text)
    if case == "upper":
        return pc.utf8_upper(text)
    if case == "sentence":
        parts = pc.extract_regex(text, r"(?s)^(?P<lead>\s*)(?P<rest>.*)$")
        return joined(parts.field("lead"), pc.utf8_capitalize(parts.field("rest")))
    titled = pc.utf8_title(text)
    doubtful = matches(titled, r"['’\d][A-Z]")
    mended = titled.filter(doubtful)
    for before, endings in ((r"\pL['’]", _AFTER_APOSTROPHE), (r"\d", _AFTER_DIGIT)):
        for ending in endings:
            pattern = rf"({before}){ending}(\PL|$)"
            mended = pc.replace_substring_regex(mended, pattern, rf"\1{ending.lower()}\2")
    return overlaid(titled, doubtful, mended)
