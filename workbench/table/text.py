"""Text normalisation: whitespace, invisible characters, mojibake, letter case and shapes."""

import html
import re
import string
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.table.arrays import (
    Array,
    Mask,
    has_double_space,
    in_slices,
    is_visible_ascii,
    joined,
    matches,
    not_ascii,
    overlaid,
    texts,
    to_mask,
    translated,
)
from workbench.table.verbatim import is_source_code, is_verbatim

Case = Literal["title", "sentence", "lower", "upper"]

_INVISIBLE = r"\x00-\x08\x0e-\x1f\x7f\x{ad}\x{200b}\x{2060}\x{feff}"
_ODD_SPACES = r"\t\x{a0}\x{1680}\x{2000}-\x{200a}\x{202f}\x{205f}"
_BLANK = rf"\s\v\x{{3000}}{_ODD_SPACES}"
_PADDING = rf"[{_BLANK}\x{{200c}}-\x{{200f}}\x{{202a}}-\x{{202e}}]"
_UNTIDY = rf"^{_PADDING}|{_PADDING}$|  |[{_INVISIBLE}{_ODD_SPACES}]"
# In Arabic, Hebrew and Indic scripts, joiners and direction marks shape the text even at its ends.
# A mark that closes one further in is needed in any script.
_SHAPED = r"[\x{590}-\x{dff}\x{1800}-\x{18af}\x{fb1d}-\x{fefc}]|\S[\x{202a}-\x{202e}]+\S"
# Thai, Lao, Tibetan, Burmese and Khmer part their words with a space of no width. French sets a
# no-break space beside some marks, and Mongolian before a suffix.
_UNSPACED = r"[\x{e00}-\x{109f}\x{1780}-\x{17ff}]"
_MEANT_SPACE = (
    rf"{_UNSPACED}\x{{200b}}\S|\S\x{{200b}}{_UNSPACED}"
    r"|[\x{a0}\x{202f}][!?;:»\x{1820}-\x{18af}]|«[\x{a0}\x{202f}]"
)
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
# These may be garbled, and ftfy judges them: a lone Greek, Cyrillic or East Asian character,
# Hebrew, and UTF-8 that was read as Windows-1251 or Mac Roman. Asked about every value, it is slow,
# and it turns MANHÃ” into MANHÔ.
_SUSPECT = (
    rf"(?:^|\PL)(?:[Î-Ñ]{_NEXT}|[ã-í]{_NEXT}{{2}})|(?:×{_NEXT}){{2}}"
    r"|(?:[РС][^\x00-\x7fА-яЁё]){2}|вЂ|‚Ä|[A-Za-z]√[^\x00-\x7f]"
)
# A word in capitals may well end so before a mark of punctuation: PÅ…
_SOUND_ENDING = re.compile(r"(?<=[A-Z])[ÃÄÅ]([…”»]|’[Ss]?)(?!\w)")
_ENTITY = r"&(?:amp|lt|gt|quot|apos|nbsp|[a-zA-Z](?:acute|grave|uml|tilde|circ|cedil)|#\d{2,5});"

_SHAPE_OF_BYTE = bytes.maketrans(
    (string.digits + string.ascii_letters).encode(), b"9" * 10 + b"a" * 26 + b"A" * 26
)

# This matches all but the letters whose case maps one to one: most Latin ones, Cyrillic, and
# scripts without case.
_MAPPED_IN_CONTEXT = (
    r"[^\x00-\xb4\xb6-\xde\xe0-\x{11d}\x{120}-\x{12f}\x{132}-\x{148}\x{14a}-\x{17e}"
    r"\x{400}-\x{481}\x{5d0}-\x{fff}\x{2000}-\x{20cf}\x{3000}-\x{9fff}\x{ac00}-\x{d7a3}]"
)
_MAY_COMPOSE = r"[^\x00-\x{2ff}\x{400}-\x{481}\x{4e00}-\x{9fff}]"
_TURKISH = re.compile("[İıĞğ]|I\u0307|[Gg]\u0306")
_TURKISH_SMALL, _TURKISH_CAPITALS = str.maketrans({"İ": "i", "I": "ı"}), str.maketrans({"i": "İ"})
_WORD = re.compile(r"(?:[^\W\d_][\u0300-\u036f]*)+")

_AFTER_APOSTROPHE = ("s", "t", "d", "m", "ll", "re", "ve")
_AFTER_DIGIT = ("st", "nd", "rd", "th", "s")
_OF_NAMES = (
    *("al", "bin", "d", "da", "das", "de", "del", "della", "den", "der", "di", "dos", "du"),
    *("ter", "van", "von", "zu"),
)
_PARTICLES = (
    *("and", "at", "by", "for", "in", "of", "on", "the", "to", "upon"),
    *("do", "la", "le", "sur", "y", *_OF_NAMES),
)
# An acronym is two or three letters that are no syllable, any run without a vowel, a Roman numeral,
# or a well-known one.
_ACRONYM = re.compile(
    r"(?![^AEIOU][AEIOUY][^AIOU]$)[A-Z]{2,3}|[B-DF-HJ-NP-TV-XZ]+|[IVX]+"
    "|AIDS|CERN|COVID|FEMA|FIFA|HIV|IKEA|MIT|NAACP|NASA|NASDAQ|NATO|NCAA|NOAA|NYSE|OECD|OPEC"
    "|OSHA|UCLA|UEFA|UNESCO|UNHCR|UNICEF"
)
_TITLED_BY_WORD = (
    r"(?s)['’\d][A-Za-z]|\p{Ll}\p{Lu}|(?i:\bmc)|\p{Ll}.*[A-Z]{2}|[A-Z]{2}.*\p{Ll}"
    rf"|\p{{Lu}}.*\b({'|'.join(_PARTICLES)})\b|^[a-z]+\W+\p{{Lu}}"
)


def tidied(text: Array, inside: bool = True, verbatim_too: bool = False) -> Array:
    """Strip padding and invisible characters and, if `inside`, collapse the inner spaces."""
    if is_visible_ascii(text):
        return text
    # These plain tests are several times as fast as the pattern, and clear most values.
    untidy = has_double_space(text)
    if not is_visible_ascii(text, least=" "):
        untidy |= ~to_mask(pc.ascii_is_printable(text))
    untidy |= to_mask(pc.or_(pc.starts_with(text, " "), pc.ends_with(text, " ")))
    if untidy.any():
        untidy[untidy] = matches(text.filter(untidy), _UNTIDY)
        untidy[untidy] = ~beyond_ascii(text.filter(untidy), _GARBLED_INVISIBLY)
    if not untidy.any():
        return text
    old = text.filter(untidy)
    tidy = _unpadded(pc.replace_substring_regex(old, f"[{_INVISIBLE}]", ""))
    if inside:
        # Each match costs, so a plain single space is none.
        tidy = pc.replace_substring_regex(tidy, f"[ {_ODD_SPACES}]{{2,}}|[{_ODD_SPACES}]", " ")
    verbatim = is_verbatim(old) & (not verbatim_too)
    if (kept := verbatim | beyond_ascii(old, _MEANT_SPACE)).any():
        whole = old.filter(kept)
        ends = _unpadded(pc.utf8_trim(_unpadded(whole), "\u200b\u2060\ufeff"))
        tidy = overlaid(tidy, kept, pc.if_else(is_source_code(whole) & verbatim[kept], whole, ends))
    return text if tidy.equals(old) else overlaid(text, untidy, tidy)


def _unpadded(text: Array) -> Array:
    bare = pc.replace_substring_regex(text, f"^{_PADDING}+|{_PADDING}+$", "")
    if not (is_shaped := beyond_ascii(text, _SHAPED)).any():
        return bare
    blanks = f"^[{_BLANK}]+|[{_BLANK}]+$"
    return overlaid(bare, is_shaped, pc.replace_substring_regex(text.filter(is_shaped), blanks, ""))


def recased(text: Array, case: Case) -> Array:
    """Change letter case. Python handles the values that Arrow's one-to-one mapping gets wrong."""
    special = beyond_ascii(text, _MAPPED_IN_CONTEXT)
    if case == "lower":
        return _overruled(pc.utf8_lower(text), text, special, _lower)
    if case == "upper":
        return _overruled(pc.utf8_upper(text), text, special, _upper)
    if case == "sentence":
        parts = pc.extract_regex(text, r"(?s)^(?P<lead>\s*)(?P<rest>.*)$")
        plain = joined(parts.field("lead"), pc.utf8_capitalize(parts.field("rest")))
        return _overruled(plain, text, special, _sentence)
    return _overruled(pc.utf8_title(text), text, special | matches(text, _TITLED_BY_WORD), _title)


def composed(text: Array) -> Array:
    """Normalise to NFC, which joins accents to their letters, so that look-alikes are equal."""
    apart = beyond_ascii(text, _MAY_COMPOSE)
    if not apart.any():
        return text
    return overlaid(text, apart, pc.utf8_normalize(text.filter(apart), "NFC"))


def case_folded(text: Array) -> Array:
    """Make keys that ignore letter case and Unicode form, so that Straße equals STRASSE.

    I, ı, İ and i share a key too, since nothing says whether a word in capitals is Turkish.
    """
    if is_visible_ascii(text, least=" "):
        return pc.ascii_lower(text)
    text = composed(text)
    return _overruled(pc.utf8_lower(text), text, beyond_ascii(text, _MAPPED_IN_CONTEXT), _fold)


def is_acronym(words: Array) -> Mask:
    """Mark the upper-case words that are acronyms, and not just words written in capitals."""
    return np.array([bool(_ACRONYM.fullmatch(word)) for word in words.to_pylist()], bool)


def _overruled(plain: Array, text: Array, where: Mask, rewrite: Callable[[str], str]) -> Array:
    if not where.any():
        return plain
    slices = progress.track(in_slices(text.filter(where)))
    pieces = [texts(list(map(rewrite, each.to_pylist()))) for each in slices]
    return overlaid(plain, where, pa.concat_arrays(pieces))


def _paired(value: str, letters: dict[int, str]) -> str:
    """Map Turkish i and İ, and ı and I, in the words whose letters show that they are Turkish."""
    if not _TURKISH.search(value):
        return value
    value = unicodedata.normalize("NFC", value)
    return _WORD.sub(lambda w: w[0].translate(letters) if _TURKISH.search(w[0]) else w[0], value)


def _lower(value: str) -> str:
    return _paired(value, _TURKISH_SMALL).lower()


def _upper(value: str) -> str:
    return _paired(value, _TURKISH_CAPITALS).upper()


def _fold(value: str) -> str:
    return unicodedata.normalize("NFC", value.casefold().replace("ı", "i").replace("i\u0307", "i"))


def _sentence(value: str) -> str:
    rest = value.lstrip()
    small = _lower(rest)
    initial = _paired(rest, _TURKISH_CAPITALS)[:1].title()
    return value[: len(value) - len(rest)] + initial + small[1:]


def _title(value: str) -> str:
    """Convert to title case. If a word is capitalised already, IBM and `van` are kept as meant."""
    is_deliberate = any(word.istitle() and len(word) > 1 for word in _WORD.findall(value))

    def titled(found: re.Match[str]) -> str:
        word, before = found[0], value[max(0, found.start() - 2) : found.start()]
        if before[-1:].isdigit() and word.lower() in _AFTER_DIGIT:
            return word.lower()
        if before[:1].isalnum() and before[1:] in ("'", "’") and word.lower() in _AFTER_APOSTROPHE:
            return word.lower()
        if _has_inner_capital(word):
            return word
        particles = _PARTICLES if found.start() else _OF_NAMES
        is_particle = word in particles and found.end() < len(value)
        if is_deliberate and (is_particle or _ACRONYM.fullmatch(word)):
            return word
        word = _sentence(word)
        return f"Mc{word[2:].capitalize()}" if word.startswith("Mc") and len(word) > 4 else word

    return _WORD.sub(titled, value)


def _has_inner_capital(word: str) -> bool:
    """Whether the case is meant, as in McAllen, iPhone and GmbH but not in jOHN and JOhn."""
    if word[1:].islower() or word.isupper():
        return False
    shape = "".join("A" if c.isupper() else "a" for c in word if c.isalpha())
    if re.fullmatch(r"Aa+(Aaa+)+|(Aa+)+AAA?", shape) or re.fullmatch(r"[^\WaeiouyAEIOUY]+", word):
        return word[0].isupper() or len(word) <= 3
    return word[0] in "ie" and bool(re.fullmatch(r"a(Aaa+|AA)", shape))


def value_shapes(text: Array) -> Array:
    """Reduce each value to its shape, with each digit as 9 and each ASCII letter as A or a."""
    return translated(text, _SHAPE_OF_BYTE)


def beyond_ascii(text: Array, pattern: str) -> Mask:
    """Match a pattern that needs a non-ASCII character, skipping the ASCII values for speed."""
    found = not_ascii(text)
    if found.any():
        found[found] = matches(text.filter(found), pattern)
    return found


def mended(text: Array, verbatim_too: bool = False) -> Array:
    """`RÃ©my` and `R&eacute;my` as `Rémy`."""
    damaged = matches(text, _ENTITY, needs=b"&")
    damaged |= beyond_ascii(text, f"{_GARBLED}|{_SUSPECT}")
    if damaged.any() and not verbatim_too:
        damaged[damaged] = ~is_verbatim(text.filter(damaged))
    if not damaged.any():
        return text
    old = text.filter(damaged)
    values = list(map(_mend, old.to_pylist(), matches(old, _SUSPECT).tolist()))
    return overlaid(text, damaged, texts(values))


def _mend(value: str, is_suspect: bool) -> str:
    # The plainest misreading is undone here, since ftfy overlooks it in a fifth of the accented
    # words of Polish and Turkish. It spares no accent, so all of the value must decode, and it may
    # have happened twice.
    decoded = value
    with suppress(UnicodeError):
        while re.search(_GARBLED, _SOUND_ENDING.sub("", decoded)):
            decoded = decoded.translate(_AS_BYTE).encode("latin-1").decode()
    if is_suspect and decoded == value:
        decoded = _decoded_by_ftfy(value)
    return re.sub(_ENTITY, lambda code: html.unescape(code[0]), decoded)


def _decoded_by_ftfy(value: str) -> str:
    """Accept only a decoding of the whole value as UTF-8. The other repairs guess at lost bytes."""
    import ftfy

    decoded, plan = ftfy.fix_encoding_and_explain(value)
    is_exact = all(step[0] == "encode" or step[1].startswith("utf-8") for step in plan or ())
    return decoded if is_exact and "\ufffd" not in value else value
