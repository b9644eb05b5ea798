"""Gaps, formats, ranges and irrelevant columns: what is found, and what is left in peace."""

import numpy as np
import pytest
from workbench.sample_data.hospital import admissions, spoiled

from tests.support import cells, project_of

OTHER_KINDS = ["structure", "spelling", "consistency", "duplicate", "near_duplicate"]
KINDS = ("gap", "format", "type", "range", "outlier")


def found(**columns):
    """For each title: the confidence, and each flagged value's suggestion."""
    project, result = project_of(**columns), {}
    for finding in project.check(skip=OTHER_KINDS):
        for part in finding.flagged:
            if part.rows is not None:
                values = project.table.by_id[part.column].text_at(part.rows - 1).to_pylist()
                suggested = dict(zip(values, part.suggestion_texts().to_pylist(), strict=True))
                result.setdefault(finding.title, (finding.confidence, {}))[1].update(suggested)
    return result


def columns_of(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


PHONES = "207-555-0101|207-555-0104|207-555-0105|207-555-0106|207-555-0107"
DAYS = "2031-01-02|2031-01-04|2031-01-09|2031-02-01|2031-02-03|2031-02-04|2031-03-03|2031-03-05"
AMOUNTS = "12|30|41|22|15|19|33|21|40|18|25|27"


@pytest.mark.parametrize(
    ("values", "title", "confidence", "suggested"),
    [
        ("4|N/A|7", "Gaps written as N/A", "sure", {"N/A": ""}),
        ("41|-999|57|38", "Gaps written as -999", "likely", {"-999": ""}),
        ("1|2|3|4|99|5|99|99", "Gaps written as 99", "likely", {"99": ""}),
        (f"{DAYS}|1900-01-01", "Placeholder dates", "likely", {"1900-01-01": ""}),
        ("980|1,250|760.25", "Numbers written as text", "sure", {"1,250": "1250"}),
        ("1.125|1.375|1,250|2.5", "Other decimal mark", "likely", {"1,250": "1.250"}),
        ("1,5|2,25|3.5|4,75", "Other decimal mark", "likely", {"3.5": "3,5"}),
        (f"{AMOUNTS}|tall", "Text among numbers", "sure", {"tall": None}),
        (f"{AMOUNTS}|<5", "Limits among numbers", "likely", {"<5": None}),
        ("5%|0.07|0.04|0.06", "Unit in some cells only", "likely", {"5%": "0.05"}),
        ("45%|47|44|46", "Unit in some cells only", "likely", {"45%": "45"}),
        ("72|80|176 lb|65|90", "Unit in some cells only", "likely", {"176 lb": None}),
        ("20 °C|22 °C|68 °F|19 °C", "Mixed units", "likely", {"68 °F": "20"}),
        ("1,80 m|1,75 m|168 cm", "Mixed units", "likely", {"168 cm": "1,68"}),
        ("$5|$6|€7|$8", "Mixed currencies", "likely", {"€7": None}),
        ("4.1M|950|300K", "Abbreviated numbers", "likely", {"4.1M": "4100000", "300K": "300000"}),
        (f"{DAYS}|4 Feb 2031", "Mixed date formats", "likely", {"4 Feb 2031": "2031-02-04"}),
        (f"{DAYS}|04/02/2031", "Day or month first?", "likely", {"04/02/2031": None}),
        (f"{DAYS}|2031-02-30", "Impossible date", "sure", {"2031-02-30": None}),
        (f"{DAYS}|47850", "Date stored as a number", "likely", {"47850": "2031-01-02"}),
        (f"{DAYS}|2301-02-03", "Implausible dates", "likely", {"2301-02-03": None}),
        ("13/01/2031|01/13/2031|14/01/2031", "Mixed day orders", "likely", {"01/13/2031": None}),
        ("09:30|21:15|9:30 PM|10:00", "Mixed time formats", "likely", {"9:30 PM": "21:30"}),
        ("9:30 AM|10:00 PM|7:30", "Morning or afternoon?", "likely", {"7:30": None}),
        ("YES|NO|y|NO|0|YES", "Yes and no, spelt many ways", "likely", {"y": "YES", "0": "NO"}),
        ("Rome|ROME|Oslo|Paris", "Mixed letter case", "likely", {"ROME": "Rome"}),
        ("RamÃ\xadrez|Ortiz", "Garbled characters", "likely", {"RamÃ\xadrez": "Ramírez"}),
        ("Pаris|Rome|10 μg", "Mixed alphabets", "likely", {"Pаris": None}),
        (f"{PHONES}|2075550103", "Laid out differently", "likely", {"2075550103": "207-555-0103"}),
        (f"{PHONES}|207-555-010", "Too few or too many digits", "likely", {"207-555-010": None}),
        ("KLM4|RTX9|7-Oct|BQZ2", "Turned into a date", "likely", {"7-Oct": None}),
        ("F|M|F|M|7|F|M|F|M", "Outside the set of values", "likely", {"7": None}),
        (f"{AMOUNTS}|0.028", "Slipped decimal point", "likely", {"0.028": "28"}),
        ("12|15|18|20|22|25|27|90", "Far from the rest", "possible", {"90": None}),
    ],
)
def test_one_problem_is_one_finding(values, title, confidence, suggested):
    values = values.replace(AMOUNTS, "|".join([AMOUNTS] * 2))
    assert found(x=values) == {title: (confidence, suggested)}


@pytest.mark.parametrize(
    "values",
    [
        "95%|93%|7%",
        "$1,200|$300|$45",
        "5K|10K|20K",
        "1 day|2 days|3 days",
        "EU|NA|APAC|EU",
        "+|-|+|++|-",
        "-1|0|1|2|3|4|5|0|1",
        "Y|N|Y|P|Y|N",
        "A*|A|B|C|B|A|C|B",
        "199|499|999|99|149|999|999|299",
        "|".join(f"r{number}" for number in range(1, 1001)),
    ],
    ids=lambda values: values[:20],
)
def test_sound_columns_are_left_in_peace(values):
    assert found(x=values) == {}


def test_the_name_brings_general_knowledge():
    ages = "34|51|250|47|29|62"
    assert found(age=ages)["Impossible values"] == ("likely", {"250": None})
    assert set(found(x=ages)) == {"Far from the rest"}
    assert found(insulin="0|0|94|168|0|88|543")["Gaps written as 0"][1] == {"0": ""}
    doses = np.random.default_rng(0).lognormal(4.8, 0.6, 200).round() * (np.arange(200) % 3 > 0)
    assert found(insulin=doses.astype(int))["Gaps written as 0"] == ("likely", {"0": ""})
    assert "Gaps written as 0" not in found(porch="0|0|94|168|0|88|543")
    assert found(month=[0, 1, 2, 3, 4] * 40) == {}
    assert found(heart_disease="0|0|1|2|0|3|4") == {}
    assert found(house_age=range(1, 128))["Impossible values"][0] == "possible"


def test_ages_in_months_are_not_likely_impossible():
    months = np.random.default_rng(0).gamma(2, 22, 4000).round().astype(int)
    assert all(confidence == "possible" for confidence, _ in found(age=months).values())


def test_a_gap_that_another_column_explains_is_only_possible_and_never_filled():
    project = project_of(car=["no"] * 9 + ["yes"] * 10, doors=[""] * 9 + ["3", "5", "5"] * 3 + [""])
    real, explained = (f for f in project.check(skip=OTHER_KINDS) if f.kind == "gap")
    assert (real.confidence, real.count) == ("sure", 1)
    assert (explained.confidence, explained.fix) == ("possible", None)
    assert explained.offer.condition == 'car in ["no"]'
    project.apply(real.offer)
    assert cells(project, "doors").count("") == 9


def test_one_code_across_columns_is_one_finding():
    project = project_of(a="41|-200|57|-200|38|-200", b="-200|1.5|2.5|-200|-200|3.1")
    (finding,) = project.check(skip=OTHER_KINDS)
    assert (finding.title, finding.count) == ("Gaps written as -200", 6)


def test_numbers_are_judged_within_the_category_that_sets_their_scale():
    currency = ["EUR"] * 95 + ["JPY"] * 5
    pay = [f"{40 + n * 0.21:.2f}" for n in range(95)] + ["5100", "4900", "5300", "4700", "5000"]
    assert found(pay=pay, currency=currency) == {}
    pay[3] = "5062"
    assert found(pay=pay, currency=currency)["Slipped decimal point"][1] == {"5062": "50.62"}


def test_long_tails_and_mostly_zero_columns_raise_no_flood():
    chance, rows = np.random.default_rng(3), 5000
    result = found(
        income=chance.lognormal(10, 1.2, rows).round(),
        visits=(chance.pareto(1.2, rows) * 10).astype(int),
        pool=(chance.random(rows) < 0.1) * chance.integers(50, 900, rows),
        temperature=chance.normal(15, 6, rows).round(1),
    )
    assert set(result) <= {"Far from the rest"}
    assert sum(len(values) for _, values in result.values()) <= 10


@pytest.fixture(scope="module")
def planted():
    table = spoiled()
    numbers = {id(row): number for number, row in enumerate(table.rows, start=1)}
    problems = {(numbers[id(row)], name): kind for row, name, kind, _ in table.planted if name}
    return columns_of(table.rows), problems


def cells_found(columns, at_least="possible"):
    project = project_of(**columns)
    return {
        (int(row), project.table.by_id[part.column].name)
        for finding in project.check(skip=OTHER_KINDS)
        if finding.is_at_least(at_least)
        for part in finding.flagged
        if part.rows is not None
        for row in part.rows
    }


def test_every_planted_problem_is_found(planted):
    columns, problems = planted
    assert {cell for cell, kind in problems.items() if kind in KINDS} <= cells_found(columns)


def test_the_unspoiled_admissions_raise_no_alarm():
    assert cells_found(columns_of(admissions()), "likely") == set()


def test_other_conventions_give_the_same_findings(planted):
    columns, _ = planted
    respelt = columns | {
        "glucose": [value.replace(".", ",") for value in columns["glucose"]],
        "discharged": [".".join(reversed(value.split("-"))) for value in columns["discharged"]],
        "diagnosis": [value.upper() for value in columns["diagnosis"]],
        "mass": [value.upper() for value in columns["mass"]],
    }
    assert cells_found(respelt, "likely") == cells_found(columns, "likely")


def test_irrelevant_columns_are_only_offered_for_removal(planted):
    project = project_of(**planted[0])
    findings = [f for f in project.check(skip=OTHER_KINDS) if f.kind == "irrelevant"]
    names = {f.title: f.column_names(project.table) for f in findings}
    assert names["Always the same"] == ["site"]
    assert names["Nearly empty column"] == ["fax"]
    assert names["Copy of another column"] == ["billing_ref"]
    assert "admission_id" in names["Identifier"]
    assert all(f.confidence == "possible" and f.offer and not f.fix for f in findings)
