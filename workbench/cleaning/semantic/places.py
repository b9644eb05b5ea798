"""Countries, and their states and provinces, from ISO 3166 and the Unicode CLDR."""

import re
from functools import cache, partial

from workbench.cleaning.semantic.vocabulary import (
    LANGUAGES,
    Coverage,
    Names,
    Vocabulary,
    key_of,
    listed_names,
)
from workbench.table.inference.semantic_type import semantic_type


def _all_subdivisions() -> list[str]:
    import pycountry

    return [part.name for part in pycountry.subdivisions]


def _countries() -> Names:
    import pycountry
    from babel import Locale

    names, listed, english = (
        Names(_all_subdivisions),
        listed_names()["countries"],
        Locale("en").territories,
    )
    names.allow(listed["ambiguous"])
    for country in pycountry.countries:
        code = country.alpha_2
        name = listed["usual"].get(code) or english[code].replace("&", "and")
        names.declare(code, name=name, alpha_2=code, alpha_3=country.alpha_3)
        names.forms[code]["numeric"] = country.numeric
        names.add(code, [english[code], country.name, getattr(country, "official_name", "")])
        names.add(code, [country.numeric, str(int(country.numeric))])
    # ISO has no code for Kosovo, and these are the ones in use.
    names.declare("XK", name="Kosovo", alpha_2="XK", alpha_3="XKX")
    for code, more in (*listed["also"].items(), *listed["former"].items()):
        names.add(code, more)
    names.former = {key_of(name) for more in listed["former"].values() for name in more}
    names.allow(listed["others"])
    for gone in pycountry.historic_countries:
        names.allow([gone.name, gone.name.partition(",")[0], gone.alpha_2, gone.alpha_3])
    for language in LANGUAGES:
        for code, name in Locale(language).territories.items():
            if code in names.forms:
                names.add(code, [name], language)
            else:
                names.allow([name, code])
    return names


@cache
def subdivisions(country: str) -> Names:
    """The states, provinces or the like of a country, by its two-letter code."""
    import pycountry

    names, listed = Names(_all_subdivisions), listed_names()["states"]
    parts = [part for part in pycountry.subdivisions if part.country_code == country]
    for part in sorted(parts, key=lambda part: (part.parent_code is not None, part.code)):
        # ISO writes a second name in brackets: Catalunya [Cataluña].
        name, *more = re.findall(r"[^\[\]]+", part.name)
        names.declare(part.code, name=name.strip(), code=part.code[3:], iso=part.code)
        names.add(part.code, [*more, *listed["also"].get(part.code, ())])
    names.allow([*listed["others"], *listed["others_in"].get(country, ())])
    return names


COUNTRY = Vocabulary(
    id="country",
    title="country",
    noun="a country",
    hint="countr(y|ies)|nation|land|pays|pa[ií]s|paese",
    load=_countries,
    coverage="most",
)

# These are recognised from their values, in this order where two fit as well. The first five are
# written as ISO has them, with few exceptions.
_RECOGNISED: tuple[tuple[str, str, Coverage], ...] = (
    ("US", "a US state", "all"),
    ("CA", "a Canadian province", "all"),
    ("AU", "an Australian state", "all"),
    ("BR", "a Brazilian state", "all"),
    ("DE", "a German state", "all"),
    ("CH", "a Swiss canton", "some"),
    ("IN", "an Indian state", "some"),
    ("MX", "a Mexican state", "some"),
)
STATES = {
    country: Vocabulary(
        id=f"state_{country.lower()}",
        title=noun.partition(" ")[2],
        noun=noun,
        hint="state|st|prov(ince)?|estado|uf|bundesland|[ck]anton",
        load=partial(subdivisions, country),
        coverage=coverage,
    )
    for country, noun, coverage in _RECOGNISED
}
for _vocabulary in (COUNTRY, *STATES.values()):
    semantic_type(__name__, _vocabulary)
