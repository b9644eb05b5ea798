"""Spaces, invisible and garbled characters, letter case, and the shape of a value."""

import html
import re
import string
from contextlib import suppress
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import Array, Mask, joined, matches, overlaid, texts, to_mask

Case = Literal["title", "sentence", "lower", "upper"]

_INVISIBLE = r"\x00-\x08\x0e-\x1f\x7f\x{ad}\x{200b}\x{2060}\x{feff}"
_ODD_SPACES = r"\t\x{a0}\x{1680}\x{2000}-\x{200a}\x{202f}\x{205f}"
# Joiners and direction marks shape Persian, Indic and emoji text, so only the ends lose them.
_PADDING = rf"[\s\v\x{{3000}}\x{{200c}}-\x{{200f}}\x{{202a}}-\x{{202e}}{_ODD_SPACES}]"
_UNTIDY = rf"^{_PADDING}|{_PADDING}$|  |[{_INVISIBLE}{_ODD_SPACES}]"
# Half of a garbled à or í looks like a stray character, and is needed to mend it.
_GARBLED_INVISIBLY = r"[ÂÃÐÑ][\x{a0}\x{ad}]|[ÄÅ]\x{a0}[a-z]"

# UTF-8 that was read as Windows-1252 or Latin-1: a lead byte, then continuation bytes.
_AS_BYTE = {ord(bytes([b]).decode("cp1252", "ignore") or chr(b)): b for b in range(0x80, 0xA0)}
_NEXT = "[\x80-\xbf" + "".join(map(chr, _AS_BYTE)) + "]"
# Other leads are letters that may well stand before a quotation mark, so it takes a run of them.
_GARBLED = (
    f"[Â-Å]{_NEXT}|[âï]{_NEXT}{{2}}|á[º»]{_NEXT}|ð{_NEXT}{{3}}"
    f"|(?:[Î-ÑØÙ]{_NEXT}|[à-í]{_NEXT}{{2}}){{2,}}"
)
_ENTITY = r"&(?:amp|lt|gt|quot|apos|nbsp|[a-zA-Z](?:acute|grave|uml|tilde|circ|cedil)|#\d{2,5});"

_SHAPE_OF_BYTE = bytes.maketrans(
    (string.digits + string.ascii_letters).encode(), b"9" * 10 + b"a" * 26 + b"A" * 26
)

# Arrow capitalises after any non-letter: Don'T, 3Rd.
_AFTER_APOSTROPHE = ("S", "T", "D", "M", "Ll", "Re", "Ve")
_AFTER_DIGIT = ("St", "Nd", "Rd", "Th", "S")


def tidied(text: Array, inside: bool = True) -> Array:
    """Without padding or invisible characters, and with single plain spaces if `inside`."""
    # These plain tests are several times as fast as the pattern, and clear most values.
    untidy = ~to_mask(pc.ascii_is_printable(text)) | to_mask(pc.match_substring(text, "  "))
    untidy |= to_mask(pc.or_(pc.starts_with(text, " "), pc.ends_with(text, " ")))
    if untidy.any():
        suspects = text.filter(untidy)
        untidy[untidy] = matches(suspects, _UNTIDY) & ~matches(suspects, _GARBLED_INVISIBLY)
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


def shaped(text: Array) -> Array:
    """Each digit as 9 and each ASCII letter as A or a."""
    validity, offsets, data = text.buffers()
    shapes = pa.py_buffer(bytes(data or b"").translate(_SHAPE_OF_BYTE))
    return pa.Array.from_buffers(
        text.type, len(text), [validity, offsets, shapes], offset=text.offset
    )


def beyond_ascii(text: Array, pattern: str) -> Mask:
    """Where a pattern that needs a non-ASCII character is found."""
    found = ~to_mask(pc.string_is_ascii(text))
    if found.any():
        found[found] = matches(text.filter(found), pattern)
    return found


def mended(text: Array) -> Array:
    """`RÃ©my` and `R&eacute;my` as `Rémy`."""
    damaged = to_mask(pc.match_substring(text, "&"))
    if damaged.any():
        damaged[damaged] = matches(text.filter(damaged), _ENTITY)
    damaged |= beyond_ascii(text, _GARBLED)
    if not damaged.any():
        return text
    return overlaid(text, damaged, texts(list(map(_mend, text.filter(damaged).to_pylist()))))


def _mend(value: str) -> str:
    """Misreading spares no accent, so all of the value must decode. It may have happened twice."""
    with suppress(UnicodeError):
        while re.search(_GARBLED, value):
            value = value.translate(_AS_BYTE).encode("latin-1").decode()
    return re.sub(_ENTITY, lambda code: html.unescape(code[0]), value)
