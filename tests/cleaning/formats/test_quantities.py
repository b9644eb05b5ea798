"""Accepting in bulk gives no number another unit, size or grouping, and empties no real value."""

import random

import pytest

from tests.support import accept_every_likely_fix, cells, project_of


def run(start, step, count=40, form="{}"):
    return [form.format(start + step * i) for i in range(count)]


def accepted(name, values, accept=lambda project: project.accept("likely")):
    project = project_of(ref=run(1000, 7, len(values), "R{}"), **{name: values})
    accept(project)
    return cells(project, project.table.names[1])


PHONES = run(101, 3, form="207-555-0{}")
DAYS = [f"2031-{month:02}-{day}" for month in range(1, 13) for day in (11, 17, 23)]
TOWNS = [f"{a}{b}" for a in ("Ash", "Oak", "Elm", "Fir") for b in ("ton", "ford", "bury")]


@pytest.mark.parametrize(
    ("name", "usual", "odd"),
    [
        ("term", ["1M", "3M", "6M", "12M"] * 10, ["1Y", "2W"]),
        ("term", ["1M", "3M", "6M", "12M"] * 10, ["9"]),
        ("dose", run(5, 5, form="{} mg"), ["20 ng", "15 IU"]),
        ("dose_mg", run(5, 5), ["50 ml"]),
        ("level", run(5, 1, form="{} mmol/L"), ["20 umol/L"]),
        ("power", run(5, 1, form="{} mW"), ["20 MW"]),
        ("file", run(5, 1, form="{} MB"), ["20 Mb", "12 GB"]),
        ("width", run(5, 1, form="{} mm"), ["20 mM"]),
        ("seen", run(5, 1, form="{} inpatients"), ["20 outpatients"]),
        ("stay", run(2, 1, form="{} nights"), ["20 rights"]),
        ("route", run(2, 1, form="{} miles"), ["12 m"]),
        ("dose", run(5, 5, form="{} mg"), ["10 mg twice daily"]),
        ("price", run(10, 1), ["€23"]),
        ("price_eur", run(10, 1), ["$23", "$31"]),
        ("change", run(10, 1), ["12%"]),
        ("share", run(10, 1, form="{}%"), ["0.35"]),
        ("mass", run(50, 1, form="{} kg") + run(130, 5, 5, "{} lb"), ["88"]),
        ("mass", run(50, 1, form="{} kg"), ["70", "68", "190"]),
        ("weight_kg", run(130, 1, form="{} lb"), ["150"]),
        ("mass", [*run(1, 1, form="{}.5 kg"), "3 lb"], ["1,250 kg"]),
        ("screen", ["720", "1080", "1440"] * 10, ["4K", "8K"] * 4),
        ("race", ["5K", "10K", "21.1K"] * 10, ["800M", "1500M"] * 4),
        ("lon", run(10, 1), ["-99"]),
        ("elevation", run(0, 30), ["-99"]),
        ("balance", run(0, 30), ["-999"] * 3),
        ("gold", ["585", "750", "375"] * 10, ["14K", "18K", "9K"] * 3),
        ("height", run(150, 1, form="1.{}")[:10], run(60, 1, 30, "1.{}M")),
        ("rooms", run(5, 9), ["101,102"]),
        ("rooms", run(100, 7), ["310,311,312"]),
        ("rooms", run(101, 7), ["204 205"]),
        ("choice", ["1", "2", "3", "4", "5"] * 8 + ["2.0"], ["1,3"]),
        ("cost", run(900, 31, form="{}.50"), ["1,25"]),
        ("estimate", run(1, 1, form="0.{}5"), ["(0.12)", "(0.08)"]),
        ("zip", run(20001, 1777), ["8001", "3000"]),
        ("phone", PHONES, ["01 42 68 53 00"]),
        ("phone", PHONES, ["(02) 9374 4000"]),
        ("phone", PHONES, ["0142685300"]),
        ("part", run(1001, 7, form="{}-5678"), ["1234.5678"]),
        ("region", ["EMEA", "APAC"] * 9, ["NA"] * 9),
        ("home", ["Europe", "South America"] * 9, ["NA"] * 2),
        ("answer", ["Agree", "Disagree"] * 9, ["NA"] * 5),
        ("stock", ["Available", "Ordered"] * 9, ["Not available"] * 5),
        ("kind", ["string", "number", "boolean"] * 9, ["null"] * 5),
        ("sign", [".", "!", ","] * 9, ["?"] * 5),
        ("language", ["eng", "fra", "yue"] * 9, ["nan"] * 3),
        ("ticked", ["x"] * 9, ["-"] * 9),
        ("children", ["1", "2", "3", "4"] * 9, ["none"] * 3),
        ("sales", run(20, 45), ["-"] * 3),
        ("score", ["1", "2", "3", "4", "5"] * 9, ["99"] * 3),
        ("price", run(20, 3), ["-200"] * 3),
        ("weight", run(60, 1), ["0"] * 2),
        ("born", DAYS, ["1970-01-01"]),
        ("until", DAYS, ["9999-12-31"]),
        ("seen", DAYS, ["48500"]),
    ],
    ids=lambda given: given if isinstance(given, str) else given[0],
)
def test_what_may_be_meant_stays(name, usual, odd):
    assert accepted(name, usual + odd) == usual + odd


@pytest.mark.parametrize(
    ("name", "usual", "odd", "right"),
    [
        ("mass", run(50, 1, form="{} kg"), "100 lb", "45.359"),
        ("mass", [*run(50, 1, form="{} kg"), "61"], "72kg", "72"),
        ("mass_kg", run(50, 1), "100 lb", "45.359"),
        ("price_usd", run(10, 1), "$23", "23"),
        ("price", [*run(10, 1, form="${}"), "900"], "USD 23", "23"),
        ("seen", run(5, 1, form="{} patients"), "20 patiemts", "20 patients"),
        ("pay", run(40_000, 500), "45K", "45000"),
        ("fans", [*run(100, 22), "3K", "15K"], "1.2K", "1200"),
        ("people", run(5, 1), "12,000", "12000"),
        ("cost", run(100, 22), "1,250", "1250"),
        ("cost", run(100, 22), "(125.50)", "-125.50"),
        ("length", run(1, 1, form="{}.25"), "3,5", "3.5"),
        ("phone", PHONES, "(415) 555 0199", "415-555-0199"),
        ("phone", PHONES, "2075550999", "207-555-0999"),
        ("age", run(20, 1), "999", ""),
        ("level", run(20, 1), "-999", ""),
        ("temperature", run(-5, 1), "-999", ""),
        ("count", run(0, 1), "-", ""),
        ("town", TOWNS, "N/A", ""),
        ("unused", ["NULL"] * 9, "NULL", ""),
        ("unused", [""] * 9, "N/A", ""),
        ("seen", DAYS, "1899-12-30", ""),
        ("seen", DAYS, "48033", "2031-07-04"),
        ("seen", DAYS, "20310704", "2031-07-04"),
    ],
    ids=lambda given: given if isinstance(given, str) else given[0],
)
def test_what_is_clear_is_restated(name, usual, odd, right):
    assert accepted(name, [*usual, odd])[-1] == right


@pytest.mark.parametrize(
    ("name", "values", "right"),
    [
        ("price", [*run(10, 1), "$23"], "23"),
        ("power", [*run(5, 1, 8) * 4, "9 watts", "8W", "10W"], "10"),
        ("zip", [*run(20001, 1777), "2134"], "02134"),
        ("score", ["1", "2", "3", "4", "5"] * 9 + ["99"] * 3, ""),
    ],
)
def test_a_guess_is_still_suggested(name, values, right):
    assert accepted(name, values) == values
    assert accepted(name, values, accept_every_likely_fix)[-1] == right


def test_na_among_words_follows_the_table_but_is_never_sure():
    project = project_of(
        mass="4|NA|7|5", sex="male|NA|female|male", continent="NA|Lemuria|NA|Atlantis"
    )
    project.accept("sure")
    assert (cells(project, "mass")[1], cells(project, "sex")[1]) == ("", "NA")
    project.accept("likely")
    assert (cells(project, "sex")[1], cells(project, "continent")[0]) == ("", "NA")


def test_lists_of_rooms_are_not_handed_over_as_numbers():
    rooms = [*run(100, 7), "101,102"]
    assert project_of(rooms=rooms).to_pandas()["rooms"].tolist() == rooms


def test_a_number_in_an_unrelated_unit_is_never_touched():
    rng = random.Random(0)
    units = ["kg", "ml", "cm", "h", "kW", "IU", "ng", "dl", "%", "°C", "mph", "GB", "kcal", "€"]
    for _ in range(25):
        usual, other = rng.sample(units, 2)
        values = [f"{rng.randrange(1, 99)}{rng.choice([' ', ''])}{usual}" for _ in range(40)]
        assert accepted("value", [*values, f"50 {other}"])[-1] == f"50 {other}"
