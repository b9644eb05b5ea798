"""Accepting leaves a value that may be right, and mends its twin where the table shows a fault."""

import pytest

from tests.support import accept_every_likely_fix, cells, flagged, project_of


def accepted(values, name="value", confidence="likely"):
    project = project_of(id=[f"r{row}" for row in range(len(values))], **{name: values})
    project.accept(confidence)
    return cells(project, project.table.names[1])


SIZES = ["7", "8", "8.5", "9", "10", "11", "12"] * 6
GASES = ["CO", "NO2", "SO2", "O3"] * 8
SOLVENTS = ["Ethanol", "Methanol", "Acetone", "Water"] * 14
COUNTS = [str(2 + row * 7 % 18) for row in range(60)]


@pytest.mark.parametrize(
    "values",
    [
        [*SIZES, "10W", "9W", "8W", "11W"],
        [*SIZES, "10M", "9M", "8W", "11W"],
        [*SIZES, "10L", "12L", "8L"],
        [*GASES, "Co", "Co"],
        [*["nM", "uM"] * 9, "nm"],
        [*["CoO", "NaCl"] * 9, "COO"],
        [*SOLVENTS, "Ethanal"],
        [*["hexane", "octane", "benzene"] * 14, "hexyne"],
        [*COUNTS, "99"],
        [*COUNTS, "-1", "-1"],
    ],
    ids=lambda values: values[-1],
)
def test_a_value_that_may_be_meant_is_pointed_out_and_left(values):
    assert accepted(values) == values
    assert (len(values), "value") in flagged(project_of(id=range(len(values)), value=values))


@pytest.mark.parametrize(
    ("name", "values", "right"),
    [
        ("power_watts", [*SIZES, "9W", "8W", "10W"], "10"),
        ("gas", [*GASES, "co"], "CO"),
        ("gas", [*GASES, "so2", "no2", "Co"], "CO"),
        ("solvent", [*SOLVENTS, "Ehtanol"], "Ethanol"),
        ("score", [*COUNTS, "-99"], ""),
        ("age", [*COUNTS, "-1"], ""),
    ],
)
def test_with_evidence_it_is_mended(name, values, right):
    assert accepted(values, name)[-1] == right


@pytest.mark.parametrize(
    ("columns", "rows_left"),
    [
        ({"item": "tea|coffee|tea|cake", "price": "2|3|2|4"}, 4),
        ({"item": "tea|coffee|tea|cake|bun", "count": "1|2|1|1|3", "price": "2|3|2|4|1"}, 5),
        ({"name": "Ana Reyes|Tom Birch|Ana Reyes|Ida Holm", "age": "31|45|31|52"}, 3),
    ],
)
def test_equal_rows_of_a_tiny_table_are_removed_only_if_luck_is_unlikely(columns, rows_left):
    project = project_of(**columns)
    accept_every_likely_fix(project)
    assert len(project.table) == rows_left


@pytest.mark.parametrize(("both_ways", "confidence"), [(True, "likely"), (False, "possible")])
def test_exceptions_that_only_lead_to_the_commonest_value_have_a_cause(both_ways, confidence):
    towns = [f"Town {letter}" for letter in "ABCDEFGHIJKLMNOPQRST" for _ in range(50)]
    lands = ["Norway"] * 600 + [
        land for land in ("Peru", "Chad", "Laos", "Fiji") for _ in range(100)
    ]
    for row in range(600, 1000, 50):
        lands[row] = "Norway"
    if both_ways:
        lands[0:400:50] = ["Peru", "Chad", "Laos", "Fiji"] * 2
    lines = project_of(id=range(1000), town=towns, land=lands).findings()
    assert set(lines[lines.value == "Norway"].confidence) == {confidence}


@pytest.mark.parametrize(
    "values",
    [
        ["Assets", "  Cash", "  Stock", "    Raw", "    Made", "Debts", "  Loans"],
        ["Europe", "\tFrance", "\tSpain", "Asia", "\tLaos"],
        ["Staff", "\xa0Nurses", "\xa0Porters", "Rent"],
        ["def f(x):\n    return x", "a = 1", "for x in y:\n\tgo(x)"],
    ],
)
def test_indentation_is_left_while_stray_spaces_go(values):
    assert accepted([*values, "Total "]) == [*values, "Total"]


@pytest.mark.parametrize(
    "values",
    [
        ["Leeds", "  York", "York", "  Leeds", "Hull"],
        ["Leeds", " York", " Hull", "Bath"],
        ["   ab", " abcd", "abcde", "  abc"],
        ["  Leeds", "  York", "  Hull"],
        ["Ann", "   Bob", "Cy", " Di", "Ed", "  Flo", "Gus"],
    ],
)
def test_padding_and_stray_spaces_in_front_are_no_outline(values):
    assert accepted(values, confidence="sure") == [value.strip() for value in values]
