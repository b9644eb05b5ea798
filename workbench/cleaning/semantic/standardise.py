"""The steps that write the values of a semantic type in one canonical form."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow.compute as pc
from pydantic import AfterValidator, Field

from workbench.cleaning.semantic.addresses import written_addresses
from workbench.cleaning.semantic.codes import CodeType
from workbench.cleaning.semantic.locale_names import CURRENCY, LANGUAGE, MONTH, WEEKDAY
from workbench.cleaning.semantic.near_names import members_meant
from workbench.cleaning.semantic.phones import PHONE, written_phones
from workbench.cleaning.semantic.places import COUNTRY, STATES, subdivisions
from workbench.cleaning.semantic.semantic_types import recognised_so_far, semantic_type_of
from workbench.cleaning.semantic.vocabulary import Names
from workbench.compute.cache import cached_latest
from workbench.compute.chunking import map_in_batches
from workbench.declarations import ChoiceLabels
from workbench.engine.step import RewriteStep, Step
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array, among, texts, to_mask
from workbench.table.column import Column
from workbench.table.inference.semantic_type import SEMANTIC_TYPES, SemanticType
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

_USUAL_COUNTRIES = {
    "US": "United States",
    "CA": "Canada",
    "GB": "United Kingdom",
    "AU": "Australia",
    "IN": "India",
    "DE": "Germany",
    "FR": "France",
    "BR": "Brazil",
    "MX": "Mexico",
}


def _country_code(given: str) -> str:
    if given in _USUAL_COUNTRIES:
        return given
    if not (code := COUNTRY.names.member(given)):
        raise ValueError(f"{quoted(given)} is no country's name or code")
    return code


Country = Annotated[str, AfterValidator(_country_code)]


def _form(default: str) -> Any:
    return Field(default, title="Write as", description="The form to give every value.")


def _examples(**forms: str) -> ChoiceLabels:
    return ChoiceLabels({form: f"Like {example}" for form, example in forms.items()})


def _selected_type(table: Table, given: Mapping[str, Any]) -> SemanticType | None:
    name = given.get("column") or next(iter(given.get("columns") or ()), None)
    return next((recognised_so_far(c) for c in table.columns if c.name == name), None)


class _Standardise(RewriteStep):
    menu = ("Clean", "Names and codes")

    @abstractmethod
    def written(self, text: Array) -> Array:
        """Return the canonical form of each value, or null where it is not understood."""

    def rewrite(self, column: Column) -> Array:
        def compute() -> Array:
            written = map_in_batches(self.written, column.distinct_tidy)
            # Namibia's code would be lost in a column where NA marks a gap.
            stays = column.distinct_missing | among(written, column.meaning.missing)
            return pc.if_else(stays, NO_TEXT, written)

        return cached_latest("standardised", [column], (self, column.meaning), compute)

    def settled(self, column: Column, before: Column) -> Column:
        if column is before or column.meaning.type != "number":
            return column
        return column.with_meaning(type="text", attribute="nominal")

    def notes(self, table: Table) -> list[str]:
        notes = []
        for column in self.chosen(table):
            left = ~to_mask(self.rewrite(column).is_valid()) & ~column.distinct_missing
            if left.any():
                some = column.distinct.take(np.flatnonzero(left)[:3]).to_pylist()
                cells = counted(int(column.counts[left].sum()), "cell")
                such = listed(map(quoted, some))
                notes.append(
                    f"Not understood, and left as it is: {cells} of {column.name} ({such})."
                )
        return notes

    def describe(self) -> str:
        return f"{self.title.replace('Standardise', 'Standardised the')} in {self._subject}"


class _StandardiseNames(_Standardise):
    to: str
    misspelt_too: bool = Field(
        True,
        title="Also when misspelt",
        description="Take a value for the only name that it nearly spells, as in Swizerland.",
    )

    @abstractmethod
    def names(self) -> Names: ...

    def written(self, text: Array) -> Array:
        names = self.names()
        exactly = map(names.member, text.to_pylist())
        members = members_meant(text, names) if self.misspelt_too else exactly
        return texts([member and names.forms[member].get(self.to) for member in members])


class StandardiseCountries(_StandardiseNames):
    """Write every country one way, from its code or its name in any of seven languages. Groups
    such as World, and what is unknown or ambiguous, stay as they are."""

    id = "standardise_countries"
    title = "Standardise countries"
    icon = "earth"
    search_terms = ("ISO 3166", "country code")

    to: Annotated[
        Literal["name", "alpha_2", "alpha_3", "numeric"],
        _examples(name="Germany", alpha_2="DE", alpha_3="DEU", numeric="276"),
    ] = _form("name")

    def names(self) -> Names:
        return COUNTRY.names


class StandardiseStates(_StandardiseNames):
    """Write the states or provinces of one country one way. Other values stay as they are."""

    id = "standardise_states"
    title = "Standardise states"
    icon = "map-outline"
    search_terms = ("provinces", "subdivisions")

    country: Annotated[Country, ChoiceLabels(_USUAL_COUNTRIES)] = Field(
        "US", title="Country", description="Choose one, or type any country's name or code."
    )
    to: Annotated[
        Literal["code", "name", "iso"],
        _examples(code="TX", name="Texas", iso="US-TX"),
    ] = _form("code")

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        kind = _selected_type(table, given)
        return next(({"country": code} for code, states in STATES.items() if states is kind), {})

    def names(self) -> Names:
        return subdivisions(self.country)


class StandardiseLanguages(_StandardiseNames):
    """Write every language as its English name or its ISO 639 code. Others stay as they are."""

    id = "standardise_languages"
    title = "Standardise languages"
    icon = "translate"

    to: Annotated[Literal["name", "code"], _examples(name="German", code="de")] = _form("name")

    def names(self) -> Names:
        return LANGUAGE.names


class StandardiseCurrencies(_StandardiseNames):
    """Write every currency as its ISO 4217 code or its name. A sign that several currencies
    share, such as $, stays as it is."""

    id = "standardise_currencies"
    title = "Standardise currencies"
    icon = "cash"

    to: Annotated[Literal["code", "name"], _examples(code="EUR", name="Euro")] = _form("code")

    def names(self) -> Names:
        return CURRENCY.names


class StandardiseMonths(_StandardiseNames):
    """Write every month in English, from its number or its name in any of seven languages."""

    id = "standardise_months"
    title = "Standardise months"
    icon = "calendar-month-outline"

    to: Annotated[Literal["name", "short"], _examples(name="January", short="Jan")] = _form("name")

    def names(self) -> Names:
        return MONTH.names


class StandardiseWeekdays(_StandardiseNames):
    """Write every day of the week in English, from its name in any of seven languages."""

    id = "standardise_weekdays"
    title = "Standardise weekdays"
    icon = "calendar-week-outline"

    to: Annotated[Literal["name", "short"], _examples(name="Monday", short="Mon")] = _form("name")

    def names(self) -> Names:
        return WEEKDAY.names


_PHONE_FORMS = _examples(
    e164="+12025550143", international="+1 202-555-0143", national="(202) 555-0143"
)


class StandardisePhones(_Standardise):
    """Write every phone number one way. Extensions are kept, and so is the calling code of a
    foreign number. What is not a whole number stays as it is."""

    id = "standardise_phones"
    title = "Standardise phone numbers"
    icon = "phone-outline"
    search_terms = ("E.164", "telephone")

    region: Annotated[
        Country | None, ChoiceLabels({None: "Choose, or type any", **_USUAL_COUNTRIES})
    ] = Field(
        None,
        title="Home country",
        description="The country of numbers with no calling code. Without it, those stay.",
    )
    to: Annotated[Literal["e164", "international", "national"], _PHONE_FORMS] = _form("e164")

    def written(self, text: Array) -> Array:
        return written_phones(text, self.region, self.to)

    def notes(self, table: Table) -> list[str]:
        notes = super().notes(table)
        advice = "Choose the home country, for the numbers that do not start with +."
        return [advice, *notes] if notes and not self.region else notes


class StandardiseAddresses(_Standardise):
    """Shorten or spell out the kind of street, the direction and the unit in English street
    addresses, as the US Postal Service does. The street's own name stays as it is."""

    id = "standardise_addresses"
    title = "Standardise street addresses"
    icon = "home-outline"

    to: Annotated[
        Literal["short", "long"],
        _examples(short="12 N Main St", long="12 North Main Street"),
    ] = _form("short")

    def written(self, text: Array) -> Array:
        return written_addresses(text, is_short=self.to == "short")


class _CodeTitles(Mapping[str, str]):
    """The code types that have a canonical form. It is live, as other packages add theirs later."""

    def __getitem__(self, id: str) -> str:
        title = SEMANTIC_TYPES[id].title
        return title[0].upper() + title[1:]

    def __iter__(self) -> Iterator[str]:
        kinds = SEMANTIC_TYPES.values()
        return (kind.id for kind in kinds if isinstance(kind, CodeType) and kind.canonical)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class StandardiseCodes(_Standardise):
    """Give email addresses, postal codes or ids such as ISBNs and IBANs their usual spacing and
    letter case. Invalid values stay as they are."""

    id = "standardise_codes"
    title = "Standardise codes"
    icon = "barcode"
    search_terms = ("email", "postcode", "ZIP", "ISBN", "IBAN")

    kind: Annotated[str, ChoiceLabels(_CodeTitles())] = Field(
        title="Kind of code",
        description="Such as email, postal_code, isbn, gtin, iban or card.",
    )

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        kind = _selected_type(table, given)
        return {"kind": kind.id} if kind and kind.id in list(_CodeTitles()) else {}

    def written(self, text: Array) -> Array:
        kind = SEMANTIC_TYPES.get(self.kind)
        if not isinstance(kind, CodeType) or not kind.canonical:
            known = ", ".join(_CodeTitles())
            raise WorkbenchError(f"{quoted(self.kind)} is no kind of code. There are: {known}.")
        return kind.standardised(text)


_STEP_FOR: dict[SemanticType | None, type[_Standardise]] = {
    COUNTRY: StandardiseCountries,
    **dict.fromkeys(STATES.values(), StandardiseStates),
    LANGUAGE: StandardiseLanguages,
    CURRENCY: StandardiseCurrencies,
    MONTH: StandardiseMonths,
    WEEKDAY: StandardiseWeekdays,
    PHONE: StandardisePhones,
}


def standardising(table: Table, column: Column) -> Step | None:
    """Make the step that suits the column's semantic type, if it has one."""
    kind = semantic_type_of(column)
    step = StandardiseCodes if kind and kind.id in list(_CodeTitles()) else _STEP_FOR.get(kind)
    given = {"columns": (column.name,)}
    return step.from_parameters(given | step.proposed(table, given)) if step else None
