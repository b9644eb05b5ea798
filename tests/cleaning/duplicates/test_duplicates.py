import random
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workbench.sample_data import hospital as sample

from tests.invented import Inventor
from tests.support import project_of, table_of
from workbench import progress
from workbench.cleaning.duplicates.duplicate_checks import (
    exact_duplicates,
    near_duplicates,
    standardised_duplicates,
    what_was_searched,
)
from workbench.cleaning.rules.rules_file import parse_rule
from workbench.engine.scorer import by_confidence
from workbench.errors import CancelledError, WorkbenchError

CHECKS = (exact_duplicates, standardised_duplicates, near_duplicates)


def table_from(text):
    names, *rows = (line.strip().split(",") for line in text.strip().splitlines())
    return table_of(**dict(zip(names, map(list, zip(*rows, strict=True)), strict=True)))


def pairs(findings, at_least="likely"):
    found = set()
    for finding in findings:
        if finding.is_at_least(at_least):
            (part,) = finding.flagged
            for group in set(part.groups):
                found |= set(combinations(part.rows[part.groups == group].tolist(), 2))
    return found


def everything(table):
    return [finding for check in CHECKS for finding in check(table)]


# Exact copies


@pytest.mark.parametrize(
    ("text", "confidence"),
    [
        ("id,name \n 1,Ana \n 2,Tom \n 2,Tom \n 3,Eva", "sure"),
        ("id,name \n 1,Ana \n ,Tom \n ,Tom \n 3,Eva", "possible"),
        ("name,city \n Ana,Rome \n Tom,Oslo \n Tom,Oslo \n Eva,Bern", "possible"),
        ("name,city \n Ana Gil,Rome \n Tom Ek,Oslo \n Tom Ek,Oslo \n Eva Roth,Bern", "likely"),
        ("user_id \n 1 \n 2 \n 2 \n 3", "possible"),
        ("order_no,name \n 1,Ana \n 2,Tom \n 2,Tom \n 3,Eva", "sure"),
        ("Kundennummer,name \n 1,Ana \n 2,Tom \n 2,Tom \n 3,Eva", "sure"),
        ("invoice,name \n A1,Ana \n A2,Tom \n A2,Tom \n A3,Eva", "sure"),
        ("part_no,name \n 1,Ana \n 2,Tom \n 2,Tom \n 3,Eva", "possible"),
    ],
)
def test_equal_rows_are_sure_only_with_a_key(text, confidence):
    (finding,) = exact_duplicates(table_from(text))
    assert (finding.confidence, pairs([finding], "possible")) == (confidence, {(2, 3)})
    assert bool(finding.fix) == (confidence != "possible")


def answers(rows, questions):
    chance = random.Random(1)
    return {f"q{n}": chance.choices("abcde", k=rows) for n in range(questions)}


def test_equal_rows_that_chance_explains_are_never_removed():
    assert everything(table_of(**answers(500, 3))) == []
    assert everything(table_of(id=range(500), **answers(500, 3))) == []
    (finding,) = everything(table_of(**answers(500, 6)))
    assert (finding.confidence, finding.fix) == ("possible", None)


def test_copies_beyond_chance_are_likely_even_among_few_values():
    columns = {name: cells + cells[:60] for name, cells in answers(300, 6).items()}
    assert [finding.confidence for finding in exact_duplicates(table_of(**columns))] == ["likely"]


def test_people_who_give_one_answer_throughout_are_not_confident_copies():
    columns = {name: cells + list("aabbccaa") for name, cells in answers(300, 10).items()}
    assert [finding.confidence for finding in everything(table_of(**columns))] == ["possible"]


def test_empty_rows_are_not_copies():
    assert everything(table_of(a="x|||y", b="1|||2")) == []


# The same after standardising


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("José  Núñez", "JOSE NUNEZ ", True),
        ("(207) 555-0142", "207.555.0142", True),
        ("1,200.50", "1200.5", True),
        ("2031-07-24", "24 Jul 2031", True),
        ("N/A", "", True),
        ("C++", "C#", False),
        ("A-", "A", False),
        ("1.5 litre jug", "15 litre jug", False),
        ("-5", "5", False),
        ("5 kg", "5 lb", False),
        ("**", "***", False),
        ("9100000000000000011", "9100000000000000012", False),
    ],
)
def test_what_standardising_ignores(one, other, same):
    table = table_of(who="Ana|Ana|Tom", where="Rome|Rome|Oslo", what=[one, other, one])
    assert pairs(standardised_duplicates(table), "possible") == ({(1, 2)} if same else set())


# Near-duplicates

OTHERS = """
    Tom Birch,tom@birch.example,Oslo,415-555-0111
    Eva Lind,e.lind@post.example,Bern,628-555-0790
    Omar Said,omar77@web.example,Rome,305-555-0423
    Li Wen,wen@school.example,Graz,917-555-0365"""


@pytest.mark.parametrize(
    "again",
    [
        "Ana Reyez,ana@reyes.example,Rome,207-555-0142",
        "Reyes Ana,ana@reyes.example,Rome,",
        "A. Reyes,ana@reyes.example,Roma,(207) 555 0142",
        "Ana Reyes,ana@reyes.example,Rome,207-555-0124",
        "Anna Reyes,ana@reyes.example,Pisa,207-555-0142",
        "Ana Reyes,,Rome,207-555-0142",
    ],
)
def test_one_near_duplicate_in_a_small_table(again):
    first = "name,email,city,phone \n Ana Reyes,ana@reyes.example,Rome,207-555-0142"
    assert pairs(everything(table_from(f"{first} \n {again} {OTHERS}"))) == {(1, 2)}


@pytest.mark.parametrize(
    "text",
    [
        "patient,name,admitted \n P1,Ana Reyes,2031-01-04 \n P2,Tom Birch,2031-01-09 \n"
        "P1,Ana Reyes,2031-01-05",
        "name,email,course \n Ana Reyes,ana@reyes.example,Algebra \n"
        "Ana Reyes,ana@reyes.example,Pottery \n Tom Birch,tom@birch.example,Algebra",
        "product,maker,price \n Trail Phone 64 GB,Norvik,299 \n Trail Phone 128 GB,Norvik,299 \n"
        "Desk Lamp,Lumo,25 \n Camp Stove,Hearth,61",
        "name,street,born \n Ana Reyes,4 Mill Lane,1980-03-02 \n Luis Reyes,4 Mill Lane,1978-11-20"
        "\n Tom Birch,19 High Street,1990-01-15",
        "name,email,phone \n Ana Reyes,, \n Tom Birch,, \n Eva Lind,e@post.example,628-555-0790",
    ],
    ids=["readmission", "two courses", "two sizes", "a couple", "blank keys"],
)
def test_related_rows_in_a_small_table_are_not_duplicates(text):
    assert pairs(everything(table_from(text))) == set()


KINDS = ["people", "households", "few_households", "companies", "addresses", "products"]
KINDS += ["orders", "panel"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("size", "copies"), [(60, 5), (500, 0), (500, 15), (400, 150)])
def test_tables_of_many_kinds(kind, size, copies):
    columns, true = Inventor(size + copies).table(kind, size, copies, numbered=copies % 2)
    findings = list(near_duplicates(table_of(**columns)))
    assert len(pairs(findings) - true) <= 0.03 * copies
    # A street and a town are thin evidence, so some of those matches are only possible.
    found = pairs(findings, "possible" if kind == "addresses" else "likely")
    assert len(found & true) >= 0.8 * copies


@pytest.mark.parametrize(
    "clock",
    [lambda n: n, lambda n: f"10:{n // 60:02}:{n % 60:02}", lambda n: 1_900_000_000 + 60 * n],
    ids=["count", "time of day", "seconds since 1970"],
)
def test_a_time_series_that_stands_still_has_no_duplicates(clock):
    chance, readings = random.Random(0), []
    while len(readings) < 300:
        reading = [round(chance.uniform(0, 99), 2) for _ in "xyz"]
        readings += [reading] * chance.choice((1, 1, 1, 2, 9))
    columns = dict(zip("xyz", map(list, zip(*readings, strict=True)), strict=True))
    assert pairs(everything(table_of(t=map(clock, range(len(readings))), **columns))) == set()


@pytest.mark.parametrize("period", ["2031-Q{}", "2031-0{}", "Wave {}", "Group {1}"])
def test_periods_that_are_one_character_apart_are_not_slips(period):
    inventor = Inventor()
    firms = [(inventor.word(4), inventor.phone()) for _ in range(4)]
    rows = [(*firm, period.format(*label)) for firm in firms for label in enumerate("ABCDEFGH", 1)]
    columns = dict(zip(("firm", "phone", "period"), zip(*rows, strict=True), strict=True))
    assert pairs(everything(table_of(**columns))) == set()


def test_measurements_entered_again_under_a_new_id_are_found():
    chance = random.Random(0)
    columns = {name: [chance.randrange(900) for _ in range(200)] for name in "xyz"}
    table = table_of(id=range(201), **{name: [*c, c[6]] for name, c in columns.items()})
    assert pairs(everything(table)) == {(7, 201)}


def test_a_later_date_of_entry_does_not_hide_records_that_were_typed_again():
    inventor = Inventor()
    columns, true = inventor.table("people", 400, 20)
    columns["joined"] = [inventor.day(2025, 5) for _ in columns["first"]]
    assert pairs(near_duplicates(table_of(**columns))) == true


def table_of_rows(rows):
    names = dict.fromkeys(name for row in rows for name in row)
    return table_of(**{name: [row.get(name, "") for row in rows] for name in names})


def listed_three_times(heading, retyped):
    """Stack three lists of 60 firms. Each list has four columns of its own, which are sparse."""
    inventor = Inventor(3)
    firms = [inventor.companies()[0] for _ in range(60)]
    rows = []
    for source in ("chamber", "tax office", "web"):
        for firm in firms:
            own = {f"{source} {n}": inventor.word(4) for n in range(4) if inventor.random() < 0.3}
            slips = {n: inventor.slip(firm[n]) for n in retyped if inventor.random() < 0.5}
            rows.append({heading: source, **firm, **slips, **own})
    true = {pair for n in range(1, 61) for pair in combinations((n, n + 60, n + 120), 2)}
    return table_of_rows(rows), true


@pytest.mark.parametrize(("heading", "retyped"), [("source", ()), ("c1", ("company", "street"))])
def test_lists_that_were_stacked_are_matched(heading, retyped):
    table, true = listed_three_times(heading, retyped)
    findings = list(near_duplicates(table))
    assert pairs(findings) <= true
    assert len(pairs(findings)) >= 0.95 * len(true)
    for finding in findings:
        assert by_confidence(finding.flagged[0].probabilities)[finding.confidence].all()


def test_exact_repeats_under_another_label_are_memberships():
    assert pairs(near_duplicates(listed_three_times("club", ())[0])) == set()


@pytest.mark.parametrize(
    "versions",
    [("S", "L", "XL", "XXL"), ("Green", "Grey", "Cream"), ("", "Plus", "Second Edition")],
    ids=["sizes", "colours", "editions"],
)
def test_variants_of_a_product_are_not_duplicates(versions):
    inventor, rows = Inventor(5), []
    for _ in range(70):
        name, about = f"{inventor.word(3)} {inventor.word(2)}", inventor.word(9)
        shared = {"about": about, "price": inventor.randrange(5, 90)}
        chosen = inventor.sample(versions, inventor.randint(1, 3))
        rows += [{"title": f"{name} {version}".strip(), **shared} for version in chosen]
    assert pairs(near_duplicates(table_of_rows(rows)), "possible") == set()


def sound_list(*more):
    """Make 200 unrelated rows, followed by rows that differ from a new one only as given."""
    inventor = Inventor(7)
    rows = [
        {
            "name": f"{inventor.word(3)} {inventor.word(3)}",
            "about": inventor.word(6),
            "city": inventor.word(4),
            "state": inventor.choice(inventor.brands),
            "docket": f"{inventor.randrange(10, 99)} WL {inventor.randrange(10**7):07}",
        }
        for _ in range(201)
    ]
    return rows[:200] + [rows[200] | changes for changes in more]


def neighbouring_dockets():
    rows = sound_list()
    for n in range(4):
        code, sued = rows[n]["docket"][:-1], rows[n]["name"]
        rows[n] |= {"name": f"Marsh v. {sued}", "docket": f"{code}1"}
        rows.append(rows[n] | {"name": f"Oyelaran v. {sued}", "docket": f"{code}3"})
    # Some cases have a row for each of two issues.
    return rows + [row | {"about": row["about"][::-1], "state": "Other"} for row in rows[10:30]]


def brands_of_one_drug():
    makers = ("Riva", "Teva", *Inventor(1).brands[:6])
    return sound_list(*({"name": f"{maker} Azithromycin Tablets"} for maker in makers))


@pytest.mark.parametrize(
    "rows",
    [
        sound_list({"name": "ALT Level High"}, {"name": "AST Level High"}),
        neighbouring_dockets(),
        brands_of_one_drug(),
    ],
    ids=["another short word", "neighbouring codes", "one of a class"],
)
def test_isolated_pairs_that_name_two_things_are_only_possible(rows):
    findings = list(near_duplicates(table_of_rows(rows)))
    assert [finding.confidence for finding in findings] == ["possible"]


def test_an_isolated_pair_with_a_slip_and_nothing_else_is_likely():
    rows = sound_list({"name": "Harbour Supplies"}, {"name": "Harbour Suplies"})
    assert pairs(near_duplicates(table_of_rows(rows))) == {(201, 202)}


@pytest.mark.parametrize(("retyped", "is_likely"), [(0, False), (40, True)])
def test_a_pair_that_differs_is_likely_only_among_retyped_records(retyped, is_likely):
    inventor, rows = Inventor(), sound_list()
    for row in rows:
        del row["docket"]
    for n, row in enumerate(rows[: 4 + retyped]):
        moved = {"state": "Elsewhere"} if n < 4 else {}
        rows.append(row | {"name": inventor.slip(row["name"])} | moved)
    findings = list(near_duplicates(table_of_rows(rows)))
    assert (1, 201) in pairs(findings, "possible")
    assert ((1, 201) in pairs(findings)) == is_likely


def test_what_was_searched_is_told():
    assert what_was_searched(table_from(f"name,email,city,phone {OTHERS}"), []) == (
        "No two rows are equal. Similar rows were looked for by name, email, city and phone."
    )
    survey = table_of(**answers(500, 3))
    assert what_was_searched(survey, []).startswith("375 rows repeat an earlier one")
    assert "were not looked for" in what_was_searched(survey, [])
    rule = parse_rule({"rule": "near_duplicates", "weights": {"q1": 1}})
    assert what_was_searched(survey, [rule]).endswith("looked for by q1.")


def test_the_hospital_sample_has_its_planted_copies_and_no_readmission(hospital):
    spoiled = sample.spoiled()
    ids = {id(row): number for number, row in enumerate(spoiled.rows, start=1)}
    whole = [(ids[id(row)], kind) for row, column, kind, _ in spoiled.planted if not column]
    planted = {(a, b): kind for (a, kind), (b, _) in zip(whole[::2], whole[1::2], strict=True)}
    findings = everything(hospital.table)
    for kind in ("duplicate", "near_duplicate"):
        found = pairs(finding for finding in findings if finding.kind == kind)
        assert found >= {pair for pair in planted if planted[pair] == kind}
    assert pairs(findings, "possible") <= set(planted)


def test_the_reason_gives_the_evidence_and_the_offer_keeps_the_fullest_row():
    project = project_of(
        name="Ana Reyes|Tom Birch|Ana Reyez|Eva Lind",
        email="ana@reyes.example|tom@birch.example|ana@reyes.example|eva@post.example",
        city="|Oslo|Rome|Bern",
    )
    (finding,) = [finding for finding in project.check() if finding.kind == "near_duplicate"]
    assert finding.flagged[0].reasons[0].as_py() == (
        "Matches row 3 in email, but name is “Ana Reyes” in row 1 and “Ana Reyez” in row 3, "
        "and they also differ in city."
    )
    project.accept("possible")
    assert len(project.table) == 4
    project.apply(finding.offer)
    assert project.table.rows.ids.tolist() == [2, 3, 4]


def test_chosen_weights_replace_the_automatic_choice():
    project = project_of(
        name="Ana Reyes|Ana Reyez|Tom Birch|Eva Lind|Li Wen|Omar Said",
        email="ana@r.example|ana@r.example|tom@b.example|eva@p.example|li@s.example|o@w.example",
        desk="A1|B2|C3|C3||",
    )

    def found(**weights):
        project.set_rules([{"rule": "near_duplicates", "weights": weights}])
        return pairs(finding for finding in project.check() if finding.kind == "near_duplicate")

    assert found(desk=5, name=1) == {(3, 4)}
    assert found(desk=1, name=9) == found(name=1) == {(1, 2)}
    assert found(desk=1, name=1) == set()
    with pytest.raises(WorkbenchError, match="greater than 0"):
        parse_rule({"rule": "near_duplicates", "weights": {"name": 0}})


def test_matching_can_be_cancelled():
    def cancel(share):
        if share and share > 0.5:
            raise CancelledError

    table = table_of(**Inventor().table("people", 100, 5)[0])
    with progress.watched_by(cancel), pytest.raises(CancelledError):
        list(near_duplicates(table))


CELLS = st.sampled_from(
    ["", "N/A", "Ana Reyes", "ana reyez", "Tom Birch", "7", "1e999", "2031-07-04", "--", "東京都"]
)


@settings(max_examples=40)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=9))
def test_any_table_gives_groups_with_reasons_and_only_exact_copies_have_a_fix(rows):
    table = table_of(**dict(zip("abc", map(list, zip(*rows, strict=True)), strict=True)))
    rule = parse_rule({"rule": "near_duplicates", "weights": {"a": 2, "b": 1}})
    assert rule.failures(table).sum() != 1
    for finding in everything(table):
        (part,) = finding.flagged
        assert part.reasons.null_count == 0
        assert all((part.groups == group).sum() > 1 for group in part.groups)
        if finding.fix:
            assert all(rows[a - 1] == rows[b - 1] for a, b in pairs([finding]))
