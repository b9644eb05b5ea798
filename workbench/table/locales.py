"""What the Unicode CLDR knows of dates and money, loaded when a value first calls for it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

# A language counts if it is official somewhere, and at least this many in 100 speak it there.
_LEAST_SPEAKERS = 25
# Dates in these languages usually count their years in another calendar.
_OTHER_CALENDARS = ("fa", "ps", "th", "am", "ti", "ne")
_WORD = re.compile(r"[^\s\d.,/()'’،\u200e\u200f-]+")


@dataclass(frozen=True, eq=False)
class DateWords:
    """The words in one language's dates, in small letters."""

    months: dict[str, int]
    # Weekdays, and words such as the `de` of `9 de abril`, which say nothing of the day.
    fillers: frozenset[str]


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("i\u0307", "i"))


@cache
def date_words() -> tuple[DateWords, ...]:
    return tuple(_date_words(each) for each in _locales() if each.language not in _OTHER_CALENDARS)


@cache
def currency_codes() -> frozenset[str]:
    """The ISO codes of the currencies that are legal tender somewhere."""
    from babel.core import get_global

    used = get_global("territory_currencies").values()
    return frozenset(code for each in used for code, _, end, tender in each if tender and not end)


@cache
def currency_signs() -> dict[str, str]:
    """Map signs such as `zł` and `R$` to their ISO codes. One that is shared maps to itself."""
    codes: dict[str, set[str]] = {}
    for locale in _locales():
        for code, sign in locale.currency_symbols.items():
            if code in currency_codes() and len(sign := sign.rstrip(".")) > 1:
                codes.setdefault(sign, set()).add(code)
    return {sign: min(each) if len(each) == 1 else sign for sign, each in codes.items()}


@cache
def _locales() -> list[Locale]:
    from babel import Locale
    from babel.core import get_global
    from babel.localedata import exists

    languages = {
        language
        for spoken in get_global("territory_languages").values()
        for language, facts in spoken.items()
        if facts["official_status"] in ("official", "de_facto_official")
        and facts["population_percent"] >= _LEAST_SPEAKERS
    }
    # Austria has a January of its own.
    return [Locale.parse(name) for name in sorted({*languages, "de_AT"}) if exists(name)]


def _date_words(locale: Locale) -> DateWords:
    formats = [locale.date_formats[width].pattern for width in ("full", "long", "medium")]
    literals = (re.sub(r"'([^']*)'|[A-Za-z]+", r" \1 ", pattern) for pattern in formats)
    fillers = {word for text in literals for word in words_in(text)}
    # A word of one letter may be joined to a weekday or a month: 日木曜日.
    joins = ["", *(word for word in fillers if len(word) == 1 and not word.isascii())]
    months: dict[str, set[int]] = {}
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            weekdays = words_in(" ".join(locale.days[context][width].values()))
            fillers.update(join + word for join in joins for word in weekdays)
            for number, name in locale.months[context][width].items():
                # A month such as `4月` is a number and a filler.
                words = words_in(name)
                cut = len(words) - (not re.search(r"\d", name))
                fillers.update(words[:cut])
                for word in (word for word in words[cut:] if len(word) > 1):
                    # Spreadsheets cut a name to three letters.
                    for form in (word[:3], *(join + word for join in joins)):
                        months.setdefault(form, set()).add(number)
    known = {word: min(numbers) for word, numbers in months.items() if len(numbers) == 1}
    return DateWords(known, frozenset(fillers))
