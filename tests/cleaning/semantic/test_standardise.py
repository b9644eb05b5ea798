"""The steps that give names, phones, addresses and codes one form."""

import random

import pandas as pd
import phonenumbers
import pytest

import workbench
from tests.support import cells, project_of
from workbench.engine.step import parse_step
from workbench.errors import WorkbenchError

STAYS = None
CASES = [
    ("countries", {"to": "alpha_2"}, {
        "U.S.A.": "US", "the netherlands": "NL", "Allemagne": "DE", "UK": "GB", "840": "US",
        "Korea, South": "KR", "Cote d'Ivoire": "CI", "Ivory Coast": "CI", "Czech Republic": "CZ",
        "Russian Federation": "RU", "Iran (Islamic Republic of)": "IR", "Congo, Dem. Rep.": "CD",
        "Viet Nam": "VN", "Saint Lucia": "LC", "Burma": "MM", "Niger": "NE", "España": "ES",
        "Congo": STAYS, "Korea": STAYS, "World": STAYS, "USSR": STAYS, "Austrlia": STAYS,
    }),
    ("countries", {"to": "alpha_3"}, {
        "Phillipines": "PHL", "Swizerland": "CHE", "Siberia": STAYS, "Indiana": STAYS,
    }),
    ("countries", {"misspelt_too": False}, {"USA": "United States", "Swizerland": STAYS}),
    ("languages", {}, {"Portugese": "Portuguese", "Tamki": STAYS}),
    ("countries", {}, {"deu": "Germany", "HK": "Hong Kong", "TTO": "Trinidad and Tobago"}),
    ("countries", {"to": "numeric"}, {"Albania": "008", "Kosovo": STAYS}),
    ("states", {}, {"new york": "NY", "Calif.": "CA", "Washington, D.C.": "DC", "Ontario": STAYS}),
    ("states", {"country": "Canada", "to": "name"}, {"bc": "British Columbia", "TX": STAYS}),
    ("states", {"country": "de", "to": "iso"}, {"Bavaria": "DE-BY", "Thueringen": "DE-TH"}),
    ("languages", {"to": "code"}, {"English": "en", "Deutsch": "de", "fre": "fr", "ga": "ga"}),
    ("currencies", {}, {"euros": "EUR", "£": "GBP", "US Dollar": "USD", "$": STAYS}),
    ("months", {"to": "short"}, {"SEPT.": "Sep", "März": "Mar", "05": "May", "13": STAYS}),
    ("weekdays", {}, {"thurs": "Thursday", "lundi": "Monday", "1": STAYS}),
    ("phones", {"region": "US"}, {
        "1 (202) 555-0143": "+12025550143", "011 44 20 7946 0958": "+442079460958",
        "202-555-0143 x12": "+12025550143 ext. 12", "+44 (0)20 7946 0958": "+442079460958",
        "555-0143": STAYS, "01 42 68 53 00": STAYS, "202-555-0143 after five": STAYS,
    }),
    ("phones", {"region": "UK"}, {"020 7946 0958": "+442079460958"}),
    ("phones", {"region": "IT"}, {"06 6988 4857": "+390669884857"}),
    ("phones", {}, {"+1 202 555 0143": "+12025550143", "202 555 0143": STAYS}),
    ("phones", {"region": "US", "to": "national"}, {
        "+12025550143": "(202) 555-0143", "+442079460958": "+44 20 7946 0958",
    }),
    ("addresses", {}, {
        "12 North Main Street": "12 N Main St", "5 PARK AVENUE SOUTH": "5 PARK AVE S",
        "7 Court Street, Apartment 4B": "7 Court St, Apt 4B", "12 North Street": "12 North St",
        "9 Oak Rd., Lake Drive, FL 33101": "9 Oak Rd, Lake Drive, FL 33101",
        "40 West Broadway Suite 200": "40 W Broadway Ste 200", "P.O. Box 12": "PO Box 12",
        "3 Key West": STAYS, "North Dakota": STAYS, "5 Avenue B": STAYS,
    }),
    ("addresses", {"to": "long"}, {
        "1 St. Charles St.": "1 St. Charles Street", "12 E St NW": "12 E Street Northwest",
        "8 s Dr King Dr #4": "8 South Dr King Drive #4", "Elm Ct": "Elm Court",
    }),
    ("codes", {"kind": "postal_code"}, {"sw1a1aa": "SW1A 1AA", "606011234": "60601-1234"}),
    ("codes", {"kind": "email"}, {"Ann@Example.ORG": "Ann@example.org", "Bo@Example": STAYS}),
    ("codes", {"kind": "isbn"}, {"0-8044-2957-x": "080442957X", "0-8044-2957-1": STAYS}),
    ("codes", {"kind": "iban"}, {"gb82west12345698765432": "GB82 WEST 1234 5698 7654 32"}),
]  # fmt: skip


def standardised(what, values, **parameters):
    project = project_of(a=list(values))
    project.apply({"step": f"standardise_{what}", "columns": ["a"], **parameters})
    return cells(project, "a")


@pytest.mark.parametrize(("what", "parameters", "forms"), CASES, ids=[case[0] for case in CASES])
def test_known_values_get_the_form_and_keep_it(what, parameters, forms):
    right = [form or value for value, form in forms.items()]
    assert standardised(what, forms, **parameters) == right
    assert standardised(what, right, **parameters) == right


@pytest.mark.parametrize("region", ["US", "GB", "DE", "FR", "IT", "IN", "AU", "BR", "RU", "MX"])
def test_phones_are_never_written_otherwise_than_by_the_library(region):
    rng, code = random.Random(0), phonenumbers.country_code_for_region(region)
    starts = ["", "0", "00", "1", "8", "+", f"+{code} ", f"+{code} 0", str(code), "011"]
    values = [rng.choice(starts) + str(rng.randrange(10 ** rng.randint(8, 12))) for _ in range(400)]
    pairs = zip(values, standardised("phones", values, region=region), strict=True)
    changed = {value: written for value, written in pairs if written != value}
    assert len(changed) > 10
    e164 = phonenumbers.PhoneNumberFormat.E164
    assert changed == {
        value: phonenumbers.format_number(phonenumbers.parse(value, region), e164)
        for value in changed
    }


def test_phones_stored_as_numbers_become_text():
    project = workbench.open(pd.DataFrame({"a": [2025550143, 2025550178]}))
    project.apply({"step": "standardise_phones", "columns": ["a"], "region": "US"})
    assert project.to_pandas()["a"].tolist() == ["+12025550143", "+12025550178"]


def test_no_country_becomes_a_gap():
    project = project_of(a="Namibia|Kenya|NA")
    project.apply({"step": "restore_meanings", "meanings": {"a": {"missing": ["NA"]}}})
    project.apply({"step": "standardise_countries", "columns": ["a"], "to": "alpha_2"})
    assert cells(project, "a") == ["Namibia", "KE", "NA"]


def test_what_stays_is_told():
    step = parse_step({"step": "standardise_countries", "columns": ["a"]})
    assert step.notes(project_of(a="USA|Narnia|Narnia|").table) == [
        "Not understood, and left as it is: 2 cells of a (“Narnia”)."
    ]


@pytest.mark.parametrize(
    ("what", "parameters"), [("phones", {"region": "Narnia"}), ("codes", {"kind": "country"})]
)
def test_an_unknown_choice_is_refused(what, parameters):
    with pytest.raises(WorkbenchError, match="is no"):
        standardised(what, ["x"], **parameters)
