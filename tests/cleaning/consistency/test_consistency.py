import random
from datetime import date, timedelta

import numpy as np
import pytest
from workbench.sample_data.hospital import spoiled

from tests.support import accept_every_likely_fix, cells, flagged, project_of, table_of
from workbench.cleaning.consistency.dependency_check import dependencies as check_dependencies
from workbench.cleaning.consistency.functional_dependencies import discovery
from workbench.cleaning.rules.row_rules import DependencyRule, UniqueRule
from workbench.engine.scanner import Scanner
from workbench.engine.verdicts import verdicts_on

TOWNS = ["Ashby", "Brill", "Corfe", "Deal", "Ely", "Frome"]


def found(project, check, confidence="likely"):
    return [f for f in project.check() if f.check == check and f.confidence == confidence]


def suggested(project, kind="consistency"):
    lines = project.findings()
    lines = lines[(lines.kind == kind) & (lines.confidence == "likely") & lines.row.notna()]
    lines = lines.fillna({"suggestion": ""})
    return {(line.row, line.column): line.suggestion for line in lines.itertuples()}


def changed(columns, **edits):
    """A project of the columns, with edits given as {row id: text}."""
    columns = {name: list(values) for name, values in columns.items()}
    for name, by_row in edits.items():
        for row, text in by_row.items():
            columns[name][row - 1] = text
    return project_of(**columns)


def addresses(count=120):
    return {
        "id": [f"r{row}" for row in range(count)],
        "zip": [35200 + row % 12 for row in range(count)],
        "town": [TOWNS[row % 6] for row in range(count)],
    }


def orders(count=80):
    chance = random.Random(5)
    prices = [chance.randrange(150, 9000) / 100 for _ in range(count)]
    counts = [chance.randint(2, 9) for _ in range(count)]
    totals = [f"{price * n:.2f}" for price, n in zip(prices, counts, strict=True)]
    return {"price": prices, "count": counts, "total": totals}


def stays(count=80):
    chance = random.Random(6)
    came = [date(2031, 1, 1) + timedelta(chance.randrange(300)) for _ in range(count)]
    return {"came": came, "left": [day + timedelta(chance.randint(1, 9)) for day in came]}


def test_a_vote_corrects_a_cell_and_says_why():
    project = changed(addresses(), town={1: "Deal"})
    (finding,) = found(project, "dependencies")
    assert finding.rule == DependencyRule(columns=("zip",), determines="town")
    assert finding.flagged[0].reasons.to_pylist() == ["9 other rows with zip 35200 say “Ashby”."]
    accept_every_likely_fix(project)
    assert cells(project, "town") == addresses()["town"]


def test_a_voted_gap_takes_the_place_of_the_bare_one():
    lines = changed(addresses(), town={2: ""}).findings()
    assert lines[lines.row == 2][["kind", "suggestion"]].values.tolist() == [["gap", "Brill"]]


def test_gaps_in_an_optional_column_are_not_filled():
    project = changed(addresses(240), town=dict.fromkeys(range(61, 241), ""))
    accept_every_likely_fix(project)
    assert cells(project, "town")[60:] == [""] * 180


def test_a_gap_judged_genuine_before_the_vote_stays_empty():
    project = changed(addresses(), town={2: ""})
    bare = project_of(town=cells(project, "town"))
    verdicts = verdicts_on(next(f for f in bare.check() if f.kind == "gap"), bare.table)
    verdicts = [verdict.changed(column=project.table["town"].id) for verdict in verdicts]
    assert [f.kind for f in Scanner().scan(project.table) if f.fix] == ["gap"]
    assert not [f for f in Scanner().scan(project.table, verdicts=verdicts) if f.fix]


def test_a_cell_gets_one_suggestion():
    lines = changed(addresses(), town={1: "Asbhy"}).findings()
    assert lines[lines.row == 1][["kind", "suggestion"]].values.tolist() == [["spelling", "Ashby"]]


def test_a_wrong_key_does_not_spoil_the_right_cells():
    columns = addresses() | {"county": [f"{TOWNS[row % 6 // 2]}shire" for row in range(120)]}
    project = changed(columns, zip={1: 35203})
    accept_every_likely_fix(project)
    assert (cells(project, "town")[0], cells(project, "county")[0]) == ("Ashby", "Ashbyshire")


def test_a_code_is_believed_over_its_name():
    columns = addresses() | {"zip": [35200 + row % 6 for row in range(120)]}
    assert suggested(changed(columns, town={1: "Deal"})) == {(1, "town"): "Ashby"}


def test_a_minority_that_another_column_supports_is_left():
    columns = addresses(240) | {"side": ["south"] * 240}
    moved = {"town": {1: "Deal", 13: "Deal"}}
    assert len(suggested(changed(columns, **moved))) == 2
    assert suggested(changed(columns, **moved, side={1: "north", 13: "north"})) == {}


def test_a_change_over_time_is_not_undone():
    columns = addresses() | {"seen": [date(2031, 1, 1) + timedelta(row) for row in range(120)]}
    assert suggested(changed(columns, town={119: "Ashby", 120: "Brill"})) == {}


def test_a_key_of_two_columns():
    rows = range(360)
    columns = {
        "id": [f"r{row}" for row in rows],
        "line": ["ABCDEF"[row % 6] for row in rows],
        "zone": ["UVWXYZ"[row // 6 % 6] for row in rows],
        "depot": [TOWNS[(row + row // 6) % 6] for row in rows],
    }
    assert (1, "depot") in flagged(changed(columns, depot={1: "Deal"}), "consistency")


@pytest.mark.parametrize("seed", range(8))
def test_tendencies_and_luck_are_not_corrected(seed):
    chance = np.random.default_rng(seed)
    count = [100, 400][seed % 2]
    hidden = chance.normal(size=count)
    columns = {
        f"c{place}": np.digitize(
            hidden + chance.normal(0, 0.4, count),
            chance.normal(size=cuts).cumsum().clip(-2, 2)[:1] + np.arange(cuts),
        )
        for place, cuts in enumerate([1, 1, 2, 3, 5, 2, 4])
    }
    words = {name: np.array(TOWNS)[values] for name, values in columns.items()}
    assert not [f for f in check_dependencies(table_of(**words)) if f.is_at_least("likely")]


def test_reliable_sources_outweigh_a_crowd_of_copies():
    chance = random.Random(2)
    rows, truth = [], []

    def clock():
        return f"{chance.randrange(24):02}h{chance.randrange(60):02}"

    for train in range(60):
        right = [clock(), clock()]
        copied = [time if chance.random() < 0.4 else clock() for time in right]
        for source in "ABCDEFGHI":
            own = [time if chance.random() < 0.92 else clock() for time in right]
            rows.append((f"site {source}", f"T{train}", *(own if source < "E" else copied)))
            truth.append(right[0])
    names = ("site", "train", "leaves", "arrives")
    project = project_of(**dict(zip(names, zip(*rows, strict=True), strict=True)))
    assert {f.title for f in found(project, "dependencies")} == {"Sources disagree"}
    accept_every_likely_fix(project)
    assert np.mean(np.array(cells(project, "leaves")) == truth) > 0.95


def test_a_wrong_total_is_recomputed_and_a_missing_one_filled():
    project = changed(orders(), total={3: "123.45", 9: ""})
    right = orders()["total"]
    assert float(suggested(project)[3, "total"]) == float(right[2])
    assert float(suggested(project, "gap")[9, "total"]) == float(right[8])


def test_a_small_slip_is_not_lost_in_a_rounded_quotient():
    prices, counts = list(range(30, 70)) * 3, [1 + row % 7 for row in range(120)]
    totals = [price * count for price, count in zip(prices, counts, strict=True)]
    project = changed({"price": prices, "count": counts, "cost": totals}, cost={2: 67})
    assert suggested(project) == {(2, "cost"): "62"}


def test_a_total_is_not_recomputed_from_a_count_that_may_be_wrong():
    other = 2 + orders()["count"][2] % 7
    assert suggested(changed(orders(), count={3: other})) == {(3, "total"): "", (3, "count"): ""}


def test_an_absurd_term_is_blamed_instead_of_the_total():
    assert suggested(changed(orders(), count={3: 700})) == {(3, "count"): str(orders()["count"][2])}


def test_rows_of_another_kind_are_exempt_from_a_sum():
    columns = orders() | {"offer": ["none"] * 80}
    halved = {row: f"{float(columns['total'][row - 1]) * 0.55:.2f}" for row in (4, 8, 15)}
    assert len(suggested(changed(columns, total=halved))) == 3
    assert suggested(changed(columns, total=halved, offer=dict.fromkeys(halved, "staff"))) == {}


def test_a_total_of_many_parts():
    parts = np.random.default_rng(1).integers(0, 50, (6, 40))
    columns = {f"q{n}": part for n, part in enumerate(parts)} | {"all": parts.sum(axis=0)}
    wanted = parts.sum(axis=0)[4]
    assert suggested(changed(columns, all={5: wanted + 7})) == {(5, "all"): str(wanted)}


def test_an_age_is_held_against_the_birth_date_alone():
    chance = random.Random(4)
    born = [date(1950, 1, 1) + timedelta(chance.randrange(20_000)) for _ in range(90)]
    ages = [2031 - day.year - ((day.month, day.day) > (6, 30)) for day in born]
    project = changed({"born": born, "age": ages}, age={7: ages[6] + 10})
    assert suggested(project) == {(7, "age"): str(ages[6])}


def test_dates_out_of_order():
    assert suggested(changed(stays(), left={5: "2030-12-20"})) == {(5, "left"): ""}


def test_paying_late_is_a_habit_and_no_broken_order():
    due = stays(600)["came"]
    early = np.random.default_rng(0).normal(14, 7.5, 600).round().tolist()
    paid = [day - timedelta(days) for day, days in zip(due, early, strict=True)]
    assert suggested(project_of(due=due, paid=paid)) == {}


def test_a_value_that_another_column_rules_out():
    columns = {
        "job": ["teacher", "cook", "clerk"] * 30,
        "pupils": [20 + row % 11 if row % 3 == 0 else "" for row in range(90)],
    }
    assert suggested(changed(columns, pupils={2: 25})) == {(2, "pupils"): ""}


def test_values_in_the_wrong_column_are_moved():
    chance = random.Random(1)
    columns = {
        "id": range(200),
        "town": chance.choices(TOWNS, k=200),
        "country": chance.choices(["Wales", "France", "Spain"], k=200),
    }
    town, country = columns["town"], columns["country"]
    project = changed(
        columns,
        town={1: country[0], 2: f"{town[1]}, {country[1]}"},
        country={1: town[0], 2: ""},
    )
    accept_every_likely_fix(project)
    assert (cells(project, "town"), cells(project, "country")) == (town, country)


def test_a_repeated_key_with_different_content():
    project = changed(addresses(), id={2: "r0"})
    (finding,) = found(project, "repeated_keys")
    assert finding.rule == UniqueRule(columns=("id",))
    assert set(finding.flagged[0].reasons.to_pylist()) == {
        "The rows with id r0 differ in zip and town."
    }


def test_a_wide_table_says_what_was_left_out(monkeypatch):
    wide = table_of(**{f"c{n}": TOWNS * 5 for n in range(130)})
    monkeypatch.setattr(discovery, "ROW_BUDGET", 0)
    (note,) = check_dependencies(wide)
    assert "only about 20 on either side" in note.reason
    assert "went unchecked" in note.reason


@pytest.fixture(scope="module")
def admissions():
    table = spoiled()
    return table, project_of(**{name: [row[name] for row in table.rows] for name in table.rows[0]})


def test_the_problems_planted_in_the_sample_are_found(admissions):
    table, project = admissions
    row_ids = {id(row): number for number, row in enumerate(table.rows, start=1)}
    fixes = suggested(project, "spelling") | suggested(project)
    planted = [p for p in table.planted if p[2] in ("spelling", "consistency")]
    assert len(planted) > 50
    truths = {(row_ids[id(row)], name or "admission_id"): truth for row, name, _, truth in planted}
    assert set(truths) <= flagged(project, at_least="possible")
    assert sum(cell in fixes for cell in truths) >= 0.95 * len(truths)
    assert all(fixes.get(cell, "") in ("", truth) for cell, truth in truths.items())
    spoilt = {(row_ids[id(row)], column or "admission_id") for row, column, *_ in table.planted}
    # A row that was entered twice may have its name mistyped.
    assert all(cell in spoilt or (cell[0], "admission_id") in spoilt for cell in fixes)


def test_a_discovered_rule_fails_where_the_finding_says(admissions):
    _, project = admissions
    with_rules = [finding for finding in project.check() if finding.rule and finding.kind != "gap"]
    assert len({finding.check for finding in with_rules}) == 5
    for finding in with_rules:
        failing = project.table.rows.ids[finding.rule.failures(project.table)]
        assert np.isin(finding.flagged[0].rows, failing).all(), finding
        assert len(failing) < 60, finding
