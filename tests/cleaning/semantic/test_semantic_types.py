"""Columns are recognised from their values, and what is invalid in them is found."""

import random
import string
from textwrap import wrap

import pandas as pd
import pyarrow as pa
import pytest
from stdnum import ean, iban, isbn, isin, issn, lei, luhn
from stdnum.iso7064 import mod_11_2, mod_97_10
from stdnum.us import rtn

import workbench
from tests.support import cells, project_of, table_of
from workbench.cleaning.semantic.personal_data import holds_personal_data
from workbench.cleaning.semantic.semantic_types import semantic_type_of
from workbench.cleaning.semantic.type_check import invalid_codes
from workbench.cleaning.semantic.vocabulary_check import unknown_names
from workbench.table.inference.semantic_type import SEMANTIC_TYPES

RANDOM = random.Random(0)


def listing(values):
    return values.split("|")


def digits(count):
    return "".join(RANDOM.choices(string.digits, k=count))


def checked(calculate, start, count):
    bodies = [start + digits(count) for _ in range(24)]
    return [body + calculate(body) for body in bodies]


def german_iban():
    account = digits(18)
    return f"DE{iban.calc_check_digits('DE00' + account)}{account}"


AREAS = listing("202|212|305|312|404|415|503|512|602|617|702|713|801|808|904|919")
STATES = listing("FL|NC|ID|VA|CA|AZ|CO|MD|RI|ME|GA|TX")
STATE_NAMES = listing("Ohio|Texas|New York|Utah|Oregon|Maine|Florida|Nevada")
COUNTRIES = listing("France|Kenya|Brazil|Japan|Niger|Nigeria|Austria|Australia|Iran|Iraq|India")
MONTHS = listing("January|February|March|April|June|July")
PHONES = [f"({area}) 555-01{place:02}" for place, area in enumerate(AREAS)]
EMAILS = [f"{name}@example.org" for name in listing("ann|bo|cy|di|ed|flo|gus|hal")]
POSTCODES = listing("SW1A 1AA|M1 1AE|B33 8TH|CR2 6XH|DN55 1PT|EC1A 1BB|W1A 0AX")
ISBNS = checked(ean.calc_check_digit, "9780", 8)
WITH_CHECK_DIGITS = {
    "isbn": (ISBNS + [isbn.to_isbn10(book) for book in ISBNS[:9]], isbn.is_valid),
    "gtin": (checked(ean.calc_check_digit, "40", 10), ean.is_valid),
    "issn": ([issn.format(n) for n in checked(issn.calc_check_digit, "0", 6)], issn.is_valid),
    "card": (checked(luhn.calc_check_digit, "41", 13), luhn.is_valid),
    "imei": (checked(luhn.calc_check_digit, "35", 12), luhn.is_valid),
    "iban": ([german_iban() for _ in range(24)], iban.is_valid),
    "isin": (checked(isin.calc_check_digit, "GB00B", 6), isin.is_valid),
    "lei": (checked(mod_97_10.calc_check_digits, "5493AB", 12), lei.is_valid),
    "routing": (checked(rtn.calc_check_digit, "1", 7), rtn.is_valid),
}
COLUMNS = [
    *((id, values) for id, (values, _) in WITH_CHECK_DIGITS.items()),
    ("orcid", ["-".join(wrap(n, 4)) for n in checked(mod_11_2.calc_check_digit, "0000000", 8)]),
    ("country", COUNTRIES),
    ("country", ["Frankreich", "Österreich", "Schweiz", "Türkei", "Vereinigte Staaten"]),
    ("country", listing("USA|GBR|DEU|FRA|JPN|BRA|KEN")),
    ("country", listing("US|GB|DE|FR|JP|BR|KE|CN|RU|ES|IT|SE|NZ|ZA|MX|EG")),
    ("state_us", STATES),
    ("state_us", STATE_NAMES),
    ("state_ca", ["Ontario", "Québec", "Alberta", "Yukon"]),
    ("state_au", listing("NSW|VIC|QLD|WA|SA|TAS")),
    ("state_de", ["Bayern", "Hessen", "Thueringen", "Berlin"]),
    ("currency", listing("USD|EUR|GBP|JPY|CHF")),
    ("language", ["English", "Spanish", "Danish", "Tamil"]),
    ("month", MONTHS),
    ("month", ["janvier", "février", "août"]),
    ("weekday", listing("Mon|Tue|Wed|Thu|Fri")),
    ("phone", PHONES),
    ("phone", [f"{area}7{digits(6)}" for area in AREAS + listing("213|214|215|216|217|218")]),
    ("phone", ["+44 20 7946 0958", "+33 1 42 68 53 00", "+49 30 901820", "+12025550143"]),
    ("phone", ["020 7946 0958", "0161 496 0000", "07700 900123", "0113 496 0123"]),
    ("email", EMAILS),
    ("web_address", ["https://example.org/a", "www.example.com", "http://example.net"]),
    ("postal_code", POSTCODES),
    ("postal_code", ["K1A 0B1", "M5V 3L9", "H2Y 1C6", "V6B 4Y8", "T2P 2M5"]),
]  # fmt: skip


def recognised(values, name="c1"):
    kind = semantic_type_of(table_of(**{name: values})[name])
    return kind and kind.id


def found(values, name="c1", confidence="likely"):
    """Each flagged value, with its suggestion."""
    table = table_of(**{name: values})
    findings = [*invalid_codes(table, table[name]), *unknown_names(table, table[name])]
    return {
        values[row - 1]: suggestion
        for finding in findings
        if finding.confidence == confidence
        for part in finding.flagged
        for row, suggestion in zip(part.rows, part.suggestion_texts().to_pylist(), strict=True)
    }


def mistyped(value, rng):
    at, stray = rng.randrange(len(value)), rng.choice(string.ascii_letters + string.digits)
    return value[:at] + rng.choice(["", stray, stray + value[at]]) + value[at + 1 :]


@pytest.mark.parametrize(("id", "values"), COLUMNS, ids=[id for id, _ in COLUMNS])
def test_a_column_is_recognised_without_its_name_also_when_a_quarter_is_mistyped(id, values):
    assert recognised(values) == id
    assert found(values) == {}
    rng = random.Random(1)
    rows = values * (400 // len(values))
    assert recognised([mistyped(v, rng) if rng.random() < 0.25 else v for v in rows]) == id


@pytest.mark.parametrize("width", range(5, 17))
def test_chance_recognises_no_column_of_digits(width):
    for count in (6, 30):
        assert (
            recognised([f"{RANDOM.randrange(1, 10)}{digits(width - 1)}" for _ in range(count)])
            is None
        )
    assert recognised([str(2024 * 10 ** (width - 4) + row) for row in range(60)]) is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("wind", "N NE E SE S SW W NW"),
        ("c1", "NO SI"),
        ("state", "ON OFF"),
        ("state", "OK KO OK OK"),
        ("position", "GK CB LB RB CM CF ST LW RW"),
        ("name", "Georgia Jordan Chad Anna Peter Maria"),
        ("mobile", "1200000 85000000 340000000 9100000 27000000 1300000000"),
        ("phone", "0 1 1 0"),
        ("zip_population", "10250 48211 30500 27114"),
        ("ip", "10.120.31.45 192.168.100.201 172.16.254.100"),
        ("c1", "123-45-6789 078-05-1120 219-09-9999"),
    ],
)
def test_lookalikes_are_not_recognised(name, values):
    assert recognised(values.split() * 3, name) is None


@pytest.mark.parametrize(
    ("name", "values", "id"),
    [
        ("country_of_birth", "US GB FR DE", "country"),
        ("Currency code", "EUR", "currency"),
        ("Phone 2 (home)", "5550143 5550178", "phone"),
        ("PLZ", "10115 80331", "postal_code"),
    ],
)
def test_a_name_tips_the_balance(name, values, id):
    assert recognised(values.split()) is None
    assert recognised(values.split(), name) == id


@pytest.mark.parametrize("id", WITH_CHECK_DIGITS)
def test_check_digits_agree_with_another_implementation(id):
    values, is_valid = WITH_CHECK_DIGITS[id]
    values = values + [value[:-3] + digits(3) for value in values * 8]
    assert SEMANTIC_TYPES[id].valid(pa.array(values)).tolist() == list(map(is_valid, values))


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (STATES, {"Germany": None, "XQ": None}),
        (STATES, {"ZQ": None, "QQ": None, "JX": None, "12": None}),
        (STATES * 9, {"TZ": None, "FK": "FL"}),
        (STATE_NAMES, {"Pensylvania": "Pennsylvania", "Banana": None}),
        ([name.upper() for name in STATE_NAMES], {"CALIFRONIA": "CALIFORNIA"}),
        (STATE_NAMES * 5, {"TX": "Texas", "N.Y.": "New York", "New Yolk": "New York"}),
        (COUNTRIES, {"Phillipines": "Philippines", "Swizerland": "Switzerland"}),
        (COUNTRIES, {"Narnia": None, "4711": None}),
        (COUNTRIES * 5, {"Frankreich": "France", "Kenia": "Kenya", "Jpaan": "Japan"}),
        (["English", "Spanish", "French", "Irish"], {"Portugese": "Portuguese"}),
        (MONTHS, {"Setpember": "September", "Tuesday": None}),
        (["Monday", "Tuesday", "Friday"] * 2, {"Wendesday": "Wednesday", "Mon": "Monday"}),
        (["USD", "EUR", "GBP", "CHF"] * 5, {"UDS": "USD", "Euro": "EUR", "QQQ": None}),
        (PHONES, {"555-01": None, "(202) 555-014": None, "call me": None, "(000) 000-0000": None}),
        (PHONES, {"(2O2) 555-0199": "(202) 555-0199", "+44 20 79": None, "+999 1234567": None}),
        (EMAILS, {"ivy@example,org": "ivy@example.org", "jo@@example.org": "jo@example.org"}),
        (EMAILS, {"kim.example.org": None, "lee@example": None, "mo nu@example.org": None}),
        (EMAILS, {"pat@gmial.com": "pat@gmail.com", "q@Yahoo.con": "q@yahoo.com"}),
        (PHONES, {"(202) 5550-143": None}),
        ([f"152{n}-2604" for n in range(10, 20)], {"1236-3905": None}),
        (POSTCODES, {"SW1A 1A": None, "London": None}),
        (ISBNS, {"9780306406158": None, "978030640615": None, "978O306406157": "9780306406157"}),
        (WITH_CHECK_DIGITS["iban"][0], {"GB82 WEST 1234 5698 7654 33": None}),
    ],
    ids=lambda given: next(iter(given)),
)
def test_what_is_invalid_is_found_with_the_one_near_value(usual, odd):
    assert found([*usual, *odd]) == odd


@pytest.mark.parametrize(
    ("usual", "unusual"),
    [
        (COUNTRIES, "World|USSR|Kosovo|Other|Unknown|Yugoslavia|West Germany|Scotland|Taiwan"),
        (COUNTRIES, "Euro area|Sub-Saharan Africa|East Asia & Pacific|Korea, Rep.|Congo|Prussia"),
        (COUNTRIES, "Zaire|Democratic Republic of the Congo|Burma|Myanmar"),
        (COUNTRIES, "Hanover|Baden|Parma|Modena|Tuscany"),
        (COUNTRIES, "Indian|Russian"),
        (listing("USA|FRA|ITA|ESP|CAN|AUS|JPN|CHN|BRA|KEN|NOR|SWE"), "GER|SUI|NED|RSA|TPE"),
        (STATES, "DC|PR|GU|VI|AE|US|ON|Other"),
        (STATE_NAMES, "District of Columbia|Puerto Rico|Total|New York City|Maine CD-1"),
        (STATE_NAMES * 5, "Tribal|Tribal|Tribal|Tribal"),
        (["English", "Spanish", "French", "Irish"], "Hokkien|Pidgin"),
        (MONTHS, "Annual|Jan-Mar|Total"),
        (["USD", "EUR", "GBP", "CHF"], "DEM|BTC"),
        (PHONES, "+44 20 7946 0958|1-202-555-0100|202-555-0101 x12|unlisted"),
        (EMAILS, "o'neil+news@mail.example.co.uk|a@example.org; b@example.org"),
        (EMAILS, "a@ymail.com|b@mail.com|c@GMAIL.com|d@yahoo.ca|e@hotmail.co.uk"),
        (POSTCODES, "90210|K1A 0B1|1012 AB"),
    ],
    ids=lambda given: given.split("|")[0] if isinstance(given, str) else "",
)
def test_what_belongs_is_no_confident_problem(usual, unusual):
    values = usual * 2 + unusual.split("|")
    assert recognised(values)
    assert found(values) == {}


def test_a_postal_code_of_another_length_is_found():
    codes = [str(code) for code in range(20001, 90000, 3777)]
    assert found([*codes, "2134", "606011"], "zip") == {"2134": "02134", "606011": None}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("postcode", [str(code) for code in range(10115, 10160)] + ["99998"]),
        ("mobile", [f"4479460{n:05}" for n in range(60)] + ["+447946000999"]),
        ("c1", ISBNS),
    ],
)
def test_codes_are_not_numbers(name, values, tmp_path):
    project = project_of(**{name: values})
    assert not project.table[name].meaning.is_quantity
    assert "outlier" not in set(project.findings().kind)
    project.export(tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")[name].tolist() == values


def test_typed_codes_keep_their_type_but_are_no_quantity():
    column = workbench.open(pd.DataFrame({"c1": list(map(int, ISBNS))})).table["c1"]
    assert (column.meaning.type, column.meaning.is_quantity) == ("number", False)
    assert semantic_type_of(column).id == "isbn"


def test_only_what_restates_is_accepted_in_bulk():
    project = project_of(a=[*COUNTRIES, "Swizerland"], b=[*ISBNS[:11], "978O306406157"])
    project.accept("likely")
    assert (cells(project, "a")[-1], cells(project, "b")[-1]) == ("Switzerland", "978O306406157")


def test_personal_types_are_personal_data_under_any_name():
    columns = EMAILS + ISBNS[:7], PHONES, WITH_CHECK_DIGITS["card"][0], ISBNS
    held = [holds_personal_data(table_of(c1=values)["c1"]) for values in columns]
    assert held == [True, True, True, False]
