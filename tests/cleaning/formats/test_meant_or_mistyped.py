"""Telling what a writer meant, such as a label among numbers, from what a hand slipped on."""

import random
from datetime import date, timedelta

import pytest

from tests.support import project_of

SEEDS = [str(1 + row % 16) for row in range(48)]


def confident(**columns):
    lines = project_of(**columns).findings().query("confidence != 'possible' and column == 'x'")
    return set(lines.dropna(subset="row")["value"].fillna(""))


def titles(**columns):
    return {finding.title: finding for finding in project_of(**columns).check()}


@pytest.mark.parametrize("labels", [["16a", "16b"], ["7B"], ["At-Large"] * 3, ["Lifetime"] * 4])
def test_a_label_or_a_write_in_among_numbers_is_only_possible(labels):
    assert confident(x=SEEDS + labels) == set()
    assert titles(x=SEEDS + labels)["A category among numbers"].count == len(labels)


@pytest.mark.parametrize("slips", [["16q"], ["16a", "1x6"], ["Paris"] * 3 + ["1o", "l2"]])
def test_slips_among_numbers_are_found(slips):
    assert confident(x=SEEDS + slips) == set(slips)


@pytest.mark.parametrize("layout", ["{:.0f}", "{:.2f}", "${:,.2f}", "{:.1f}%"])
@pytest.mark.parametrize("seed", range(3))
def test_numbers_stay_numbers_when_a_quarter_are_mistyped(layout, seed):
    chance = random.Random(seed)
    values = [layout.format(chance.uniform(1_000, 9_000)) for _ in range(60)]
    slips = [value[:2] + chance.choice("hjnopqrstuvwyz") + value[2:] for value in values[:15]]
    assert confident(x=slips + values[15:]) == set(slips)


@pytest.mark.parametrize(
    "others", ["12-14|3-5|7-9|20-22|1-3", "12a|3b|7c|20d|1A", "A1|B2|C3|D4|E5"]
)
def test_labels_with_digits_stay_text(others):
    assert project_of(x=SEEDS[:14] + others.split("|")).table["x"].meaning.type == "text"


@pytest.mark.parametrize(
    ("values", "slip"),
    [
        ([str(date(2031, 1, 1) + timedelta(9 * row)) for row in range(20)], "2031-03-7"),
        ([f"{row:02}:{7 * row % 60:02}" for row in range(20)], "6:32"),
        ([f"${40 + 1.15 * row:.2f}" for row in range(20)], "$41.745"),
    ],
)
def test_a_digit_lost_or_gained_in_a_fixed_width(values, slip):
    assert confident(x=[*values, slip]) == {slip}


def test_widths_that_vary_by_custom_are_left():
    assert confident(x=[f"10/{day}/2031" for day in range(7, 31)]) == set()
    assert confident(x=[f"{round(40 + 1.13 * row, 2):g}%" for row in range(30)]) == set()


def test_thousands_marks_throughout_are_one_matter_of_the_column():
    project = project_of(x=[f"{1_000 + 37 * row:,}" for row in range(30)])
    assert [finding.count for finding in project.check()] == [1]
    project.accept("sure")
    assert project.to_pandas(text=True)["x"][1] == "1037"


@pytest.mark.parametrize(
    "abroad", [["Peru", "Mali", "Fiji"] * 6, [f"land {n // 3}" for n in range(24)]]
)
def test_gaps_where_a_column_does_not_apply_are_only_possible(abroad):
    country, x = ["Canada", "Brazil"] * 20 + abroad, ["north"] * 25 + ["south"] * 15
    x += [""] * len(abroad)
    assert confident(country=country, x=x) == set()
    assert confident(country=random.Random(0).sample(country, len(x)), x=x) == {""}


def test_a_nearly_constant_column_is_pointed_out():
    found = titles(n=range(200), x=["open"] * 198 + ["shut"] * 2)["Nearly always the same"]
    assert (found.kind, found.confidence) == ("irrelevant", "possible")
    assert "Nearly always the same" not in titles(n=range(200), x=["open"] * 180 + ["shut"] * 20)
