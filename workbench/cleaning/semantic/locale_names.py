"""Languages, currencies, months and weekdays, from the Unicode CLDR."""

from functools import partial

from workbench.cleaning.semantic.vocabulary import LANGUAGES, Names, Vocabulary, listed_names
from workbench.table.inference.semantic_type import semantic_type


def _all_languages() -> list[str]:
    import pycountry

    return [language.name for language in pycountry.languages]


def _languages() -> Names:
    from babel import Locale
    from babel.core import get_global

    names, listed = Names(_all_languages), listed_names()["languages"]
    names.allow(listed["others"])
    for code, name in Locale("en").languages.items():
        names.declare(code, name=name, code=code.replace("_", "-"))
    for code, more in listed["also"].items():
        names.add(code, more)
    for language in LANGUAGES:
        for code, name in Locale(language).languages.items():
            if code in names.forms:
                names.add(code, [name], language)
    # The aliases of a two-letter code include those of three letters: deu and ger.
    for alias, code in get_global("language_aliases").items():
        if len(code) == 2 and len(alias) == 3 and code in names.forms:
            names.add(code, [alias])
    # A tag such as en-GB says more than the language.
    for territory, spoken in get_global("territory_languages").items():
        names.allow(f"{code}-{territory}" for code in spoken if len(code) == 2)
    return names


def _currencies() -> Names:
    from babel import Locale

    names, listed, english = Names(), listed_names()["currencies"], Locale("en").currencies
    for code, name in english.items():
        names.declare(code, name=name, code=code)
    for code, more in listed["also"].items():
        names.add(code, more)
    for code, name in english.items():
        names.add(code, [f"{name}s"])
    names.allow(listed["others"])
    return names


def _calendar_names(unit: str) -> Names:
    from babel import Locale

    names = Names()
    for language in LANGUAGES:
        widths = getattr(Locale(language), unit)["format"]
        for number, name in widths["wide"].items():
            short = widths["abbreviated"][number]
            if language == "en":
                names.declare(str(number), name=name, short=short)
                names.add(str(number), listed_names()[unit]["also"].get(short, ()))
                # Weekdays are numbered in several ways.
                names.add(str(number), [str(number), f"{number:02}"] * (unit == "months"))
            names.add(str(number), [name, short], language)
    names.allow(listed_names()[unit]["others"])
    return names


LANGUAGE = Vocabulary(
    id="language",
    title="language",
    noun="a language",
    hint="lang(uage)?|locale|sprache|langue|idioma|lingua|taal",
    load=_languages,
    coverage="some",
)
CURRENCY = Vocabulary(
    id="currency",
    title="currency",
    noun="a currency",
    hint="curr(ency)?|ccy|währung|devise|moneda|valuta|moeda",
    load=_currencies,
)
MONTH = Vocabulary(
    id="month",
    title="month",
    noun="a month",
    hint="month|monat|mois|m[eê]s|mese|maand",
    load=partial(_calendar_names, "months"),
)
WEEKDAY = Vocabulary(
    id="weekday",
    title="weekday",
    noun="a weekday",
    hint="(week)?day|dow|(wochen)?tag|jour|d[ií]a|giorno|dag",
    load=partial(_calendar_names, "days"),
)
for _vocabulary in (LANGUAGE, CURRENCY, MONTH, WEEKDAY):
    semantic_type(__name__, _vocabulary)
