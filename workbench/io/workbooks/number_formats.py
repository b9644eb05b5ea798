"""Parsing of spreadsheet number formats, such as `#,##0.00 [$EUR]` or `000-00-0000`."""

import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

GENERAL = "General"
# A file refers to these by number alone. The others that are built in add nothing to a value.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: '"$"#,##0_);\\("$"#,##0\\)',
    6: '"$"#,##0_);[Red]\\("$"#,##0\\)',
    7: '"$"#,##0.00_);\\("$"#,##0.00\\)',
    8: '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)',
    9: "0%",
    10: "0.00%",
    **dict.fromkeys([14, 15, 16, 17, 22], "yyyy-mm-dd"),
    **dict.fromkeys([18, 19, 20, 21, 45, 46, 47], "hh:mm:ss"),
    42: '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)',
    44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
}

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"?|\\(?P<escaped>.)|\[\$(?P<currency>[^]-]*)[^]]*\]'
    r"|\[(?P<comparison>[<>=]{1,2}) *(?P<bound>-?\d+\.?\d*)\]"
    r"|(?P<sign>general|e[-+]|\[(?:h+|m+|s+)\]|[0#?.,%@;])|\[[^]]*\]|[_*].|(?P<bare>.)",
    re.IGNORECASE | re.DOTALL,
)
_COMPARISONS: dict[str, Callable[..., object]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?", "general")


@dataclass(frozen=True)
class Section:
    """The part of a format that applies to some numbers."""

    # The characters that have a meaning, such as `0` and `%`, in lower case.
    signs: tuple[str, ...]
    # The literal text before each sign, and after the last.
    texts: tuple[str, ...]
    # The letters that are neither quoted nor escaped, in lower case.
    letters: str
    condition: tuple[Callable[..., object], float] | None

    @property
    def pads(self) -> bool:
        """Whether it shows a whole number with zeros in front."""
        return set(self.signs) <= {"0", "#"} and "0" in self.signs[:-1]


@dataclass(frozen=True)
class NumberFormat:
    sections: tuple[Section, ...]
    # `is_temporal` means that it shows a date or a time, and `has_day` that it shows a date.
    is_temporal: bool = False
    has_day: bool = False
    # It shows a hundred times the number.
    is_percent: bool = False
    # The currency or unit, as it is to be written around the number: "$", " kg".
    prefix: str = ""
    suffix: str = ""

    @property
    def unit(self) -> str:
        return (self.prefix + self.suffix).strip()


@lru_cache(maxsize=1_000)
def number_format(code: str) -> NumberFormat:
    sections = _sections(code)
    first = sections[0]
    digits = [place for place, sign in enumerate(first.signs) if sign in _DIGITS]
    letters = set(first.letters)
    # A time's only digits are the fractions of its seconds.
    if letters & set("ymdhs") and (not digits or first.signs[digits[0] - 1] == "."):
        has_day = bool(letters & set("yd") or not letters & set("hs"))
        return NumberFormat(sections, is_temporal=True, has_day=has_day)
    if "%" in first.signs:
        return NumberFormat(sections, is_percent=True, suffix="%")
    if not digits:
        return NumberFormat(sections)
    before, after = "".join(first.texts[: digits[0] + 1]), "".join(first.texts[digits[-1] + 1 :])
    # The K of `0,"K"` belongs to the thousands that are shown, not to the number that is held.
    if "," in first.signs[digits[-1] :] or first.condition:
        after = " ".join(filter(is_currency, after.split()))
    before, after = _unit(before), _unit(after)
    if before and not after and not _is_symbol(before[-1]):
        before, after = "", before
    return NumberFormat(sections, prefix=before, suffix=f" {after}" if after.strip("%") else after)


def _sections(code: str) -> tuple[Section, ...]:
    found: list[list[re.Match[str]]] = [[]]
    for token in _TOKEN.finditer(code):
        if token["sign"] == ";":
            found.append([])
        else:
            found[-1].append(token)
    return tuple(map(_section, found[:3]))


def _section(tokens: Sequence[re.Match[str]]) -> Section:
    signs, texts, letters, condition = [], [""], "", None
    for token in tokens:
        if sign := (token["sign"] or "").lower():
            signs.append(sign)
            texts.append("")
            letters += "h" * sign.startswith("[")
        elif token["comparison"] in _COMPARISONS:
            condition = _COMPARISONS[token["comparison"]], float(token["bound"])
        else:
            texts[-1] += "".join(filter(None, token.group("quoted", "escaped", "currency", "bare")))
            letters += (token["bare"] or "").lower()
    return Section(tuple(signs), tuple(texts), letters, condition)


def _unit(text: str) -> str:
    """Return the unit in a format's literal text. Brackets, signs and arrows only decorate."""
    text = " ".join(text.split()).strip(" ()+-")
    return text if any(c.isalpha() or c in "%‰°" or _is_symbol(c) for c in text) else ""


def _is_symbol(character: str) -> bool:
    return unicodedata.category(character) == "Sc"


def is_currency(word: str) -> bool:
    return _is_symbol(word[-1]) or bool(re.fullmatch("[A-Z]{3}", word))
