"""Tables that are right, though they look wrong, and their near twins that are wrong."""

import random

import pytest

import workbench
from tests.support import accept_every_likely_fix, cells, flagged, project_of
from workbench.table.typed import typed


def survives(**columns):
    project = project_of(**columns)
    accept_every_likely_fix(project)
    return all(cells(project, name) == list(map(str, c)) for name, c in columns.items())


def ids(count):
    return [f"r{row}" for row in range(count)]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("app version", ["1.9", "1.10", "1.1", "2.0"]),
        ("firmware", ["1.2.10", "2.1.12", "3.1.11", "1.2.3"]),
        ("ticked", ["1,2", "1,3", "2", "2,4", "4"]),
        ("rooms", ["101,102", "103", "104,105,106", "107"]),
        ("built", ["1980s", "1990s", "2000s", "1920s"]),
        ("icd9", ["250.0", "250.00", "401.9", "428.10"]),
        ("Phone number", ["612 345 100", "613 400 212", "699 120 455", "655 010 300"]),
    ],
)
def test_codes_that_look_like_numbers_keep_their_text(name, values):
    assert typed(project_of(**{name: values}).table[name]).distinct.to_pylist() == values
    assert survives(**{name: values})


@pytest.mark.parametrize("values", ["2,5|3,5|4|4,5|5", "1,3|1,7|2|2,4|3", "950|120,500|310,800|7"])
def test_amounts_with_commas_are_no_lists(values):
    assert project_of(amount=values).table["amount"].meaning.type == "number"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", [*range(2, 80, 3), "6 months", "9 months"]),
        ("flat", [*range(1, 30), "5K", "2K", "3M"]),
        ("genotype", ["AA", "Aa", "Aa", "aa"] * 5),
        ("unit", ["mW", "MW", "MW", "kW"] * 5),
    ],
)
def test_letters_that_carry_meaning_are_left(name, values):
    assert survives(id=ids(len(values)), **{name: values})


def test_null_is_a_surname_but_no_colour():
    values = ["Okafor", "Null", "Brandt", "Silva"]
    assert survives(surname=values)
    assert not survives(colour=values)


def test_accents_are_not_added_to_names():
    assert survives(id=ids(23), approved_by=["José Pérez"] * 12 + ["Jose Perez"] + ["Al Wu"] * 10)
    assert survives(id=ids(19), who=["García"] * 10 + ["Garcia"] * 9)


def test_a_trailing_minus_and_wide_digits_are_read():
    project = project_of(amount="12.50|1,300.25-|7.00-|１２|8.10")
    project.accept("sure")
    assert cells(project, "amount") == ["12.50", "-1300.25", "-7.00", "12", "8.10"]


def test_a_return_is_no_gap():
    values = [1, 2, 5, 10, 3, 4] * 5 + [-1] * 3
    assert survives(id=ids(33), quantity=values)
    assert not flagged(project_of(id=ids(33), quantity=values), "gap", at_least="possible")
    assert len(flagged(project_of(id=ids(33), rooms=values), "gap", at_least="possible")) == 3


def test_growth_may_be_negative():
    values = [f"{tenths / 10}%" for tenths in range(-3, 60)]
    assert not flagged(project_of(growth=values), "range")


def test_a_negative_among_counts_is_found():
    assert flagged(project_of(absences=[0, 0, 1, 2, 0, 5] * 10 + [-2]), "range") == {
        (61, "absences")
    }


def test_letters_among_numbered_labels_are_only_possible():
    values = [*range(1, 23)] * 3 + ["X", "X", "Y"]
    assert not flagged(project_of(id=ids(69), chromosome=values), at_least="likely")


def test_a_nearby_price_is_left_and_a_far_one_is_offered_its_correction():
    items = [f"item {row % 10}" for row in range(120)]
    prices = [f"{20 + row % 10 * 7}.00" for row in range(120)]
    assert survives(id=ids(120), item=items, price=["22.50", *prices[1:]])
    found = project_of(id=ids(120), item=items, price=["200.00", *prices[1:]]).findings()
    assert found.query("probability > 0.5")[["row", "suggestion"]].values.tolist() == [[1, "20.00"]]


def test_an_exception_that_several_keys_share_is_left():
    teams = ["Ashby", "Brill", "Corfe", "Deal", "Ely", "Frome"] * 25
    grounds = ["Wembley" if row in (3, 50, 97) else f"{t} Park" for row, t in enumerate(teams)]
    assert survives(id=ids(150), team=teams, ground=grounds)


def test_equal_sales_are_kept_where_price_and_total_follow_from_the_item():
    chance = random.Random(2)
    menu = {"Tea": 2.1, "Latte": 3.2, "Bun": 1.9, "Soup": 4.5, "Pie": 5.3, "Cake": 2.7}
    items = chance.choices(list(menu), k=300)
    counts = chance.choices([1, 2, 3], [6, 3, 1], k=300)
    assert survives(
        receipt=[f"T-{row // 3}" for row in range(300)],
        item=items,
        price=[menu[item] for item in items],
        count=counts,
        total=[f"{menu[item] * n:.2f}" for item, n in zip(items, counts, strict=True)],
    )


def test_totals_and_footnotes_are_flagged_only_as_such(tmp_path):
    lines = [f"R{row},{10 + row % 7},{100 + row}" for row in range(30)]
    path = tmp_path / "sales.csv"
    path.write_text("\n".join(["region,units,sales", *lines, "Total,385,3435", "Source: books,,"]))
    assert flagged(workbench.open(path)) == {(31, ""), (32, "")}


def test_a_total_is_not_corrected_to_fit_the_rows_above(open_text):
    values = [14.2, 15.5, 14.4, 14.7, 12.9, 41.5, 14.0, 15.8, 14.1, 15.8, 14.6, 16.7]
    values += [15.9, 16.9, 17.8, 19.0, 17.7, 19.2, 18.4, 20.5, 20.6, 22.4, 21.9, 23.5]
    lines = "".join(f"day {n},{value}\n" for n, value in enumerate(values))
    found = open_text(f"when,temperature_c\n{lines}Total,{sum(values):.1f}\n").findings()
    assert found[found.row == len(values) + 1].kind.tolist() == ["structure"]


def test_a_column_of_day_counts_is_pointed_out_and_left_alone(open_text):
    project = open_text("order_date,salary\n45748,45748\n45749,51000\n45760,38000\n")
    [finding] = [f for f in project.check() if f.check == "date_serials"]
    assert project.accept("likely") == []
    project.apply(finding.offer)
    days = project.to_pandas(text=True).order_date_as_date.tolist()
    assert days == ["2025-04-01", "2025-04-02", "2025-04-13"]
