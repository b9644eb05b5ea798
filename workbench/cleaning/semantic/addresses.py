"""English street addresses, with the abbreviations of the US Postal Service (Publication 28)."""

from collections.abc import Sequence

import pyarrow.compute as pc

from workbench.table.arrays import NO_TEXT, Array, joined, matches, texts

# Each entry is the long form, the short form, and any others.
Words = Sequence[Sequence[str]]


def _words(listing: str) -> Words:
    return [entry.split("/") for entry in listing.split()]


_STREETS = _words(
    """Alley/Aly Avenue/Ave/Av/Aven Boulevard/Blvd/Boul Bypass/Byp Causeway/Cswy Center/Ctr
    Circle/Cir/Circ Court/Ct/Crt Cove/Cv Crescent/Cres Crossing/Xing Drive/Dr/Drv Expressway/Expy
    Freeway/Fwy Gardens/Gdns Grove/Grv Heights/Hts Highway/Hwy Junction/Jct Landing/Lndg Lane/Ln
    Loop/Loop Parkway/Pkwy/Pky Pike/Pike Place/Pl Plaza/Plz Point/Pt Ridge/Rdg Road/Rd Route/Rte
    Square/Sq Street/St/Str Terrace/Ter/Terr Trail/Trl Turnpike/Tpke Way/Way/Wy"""
)
_DIRECTIONS = _words(
    """North/N South/S East/E West/W Northeast/NE/N.E Northwest/NW/N.W Southeast/SE/S.E
    Southwest/SW/S.W"""
)
_UNITS = _words("Apartment/Apt Building/Bldg Department/Dept Floor/Fl Room/Rm Suite/Ste Unit/Unit")


def _any_of(words: Words) -> str:
    return "(?:" + "|".join(word.replace(".", r"\.") for entry in words for word in entry) + r")\.?"


def _address_pattern(number: str, street: str) -> str:
    """Only a word's place tells what it is: St Charles St, North Street, Court Avenue."""
    door = r" #?(?:[A-Z]?-?\d{1,4}-?[A-Z]?|[A-Z])"
    return (
        rf"(?i)^(?P<number>{number})(?P<before>{_any_of(_DIRECTIONS)} |)(?P<name>[^,#]+?){street}"
        rf"(?:(?P<comma>,?)(?P<unit> {_any_of(_UNITS)})(?P<door>{door})|)(?P<rest> ?[,#].*|)$"
    )


_NUMBER = r"\d+[A-Z]?(?:[-/ ]\d+(?:/\d)?)? "
_WITH_STREET = _address_pattern(
    f"{_NUMBER}|", f"(?P<street> {_any_of(_STREETS)})(?P<after> {_any_of(_DIRECTIONS)}|)"
)
_WITH_NUMBER = _address_pattern(_NUMBER, "")
_WORDS_OF = {"before": _DIRECTIONS, "street": _STREETS, "after": _DIRECTIONS, "unit": _UNITS}
_BOX = r"(?i)^(?:P\.? ?O\.?|Post Office) Box\b"


def written_addresses(text: Array, is_short: bool) -> Array:
    """Rewrite each address, and give null for a value with no house number or kind of street."""
    box = pc.replace_substring_regex(text, _BOX, "PO Box")
    written = pc.if_else(matches(text, _BOX), box, NO_TEXT)
    for pattern in (_WITH_STREET, _WITH_NUMBER):
        parts = pc.extract_regex(pc.if_else(written.is_valid(), NO_TEXT, text), pattern)
        pieces = (
            _rewritten(piece, _WORDS_OF[part.name], is_short) if part.name in _WORDS_OF else piece
            for part, piece in zip(parts.type, parts.flatten(), strict=True)
        )
        written = pc.coalesce(written, joined(*pieces))
    return pc.if_else(pc.utf8_is_upper(text), pc.ascii_upper(written), written)


def _rewritten(found: Array, words: Words, is_short: bool) -> Array:
    """Each value is empty, or one of the words with a space on one side."""
    keys = texts([word.replace(".", "").lower() for entry in words for word in entry])
    forms = texts([entry[is_short] for entry in words for _ in entry])
    bare = pc.replace_substring(pc.ascii_trim_whitespace(pc.ascii_lower(found)), ".", "")
    start, end = (pc.if_else(at(found, " "), " ", "") for at in (pc.starts_with, pc.ends_with))
    return pc.coalesce(joined(start, forms.take(pc.index_in(bare, keys)), end), found)
