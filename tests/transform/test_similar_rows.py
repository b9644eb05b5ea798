"""Matching the rows of two tables that share no key."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import workbench
from tests.invented import Inventor
from workbench.compute import chunking
from workbench.errors import WorkbenchError
from workbench.linkage import (
    inverted_index,
    link_candidates,
    link_evidence,
    match_fields,
    nearest_records,
)
from workbench.transform.joins import similar_rows

SPEND = {
    "supplier": ["Globex Inc.", "STARK INDUSTRIES", "Hooli", "Stark Industires", "Wayne Foods", ""],
    "amount": [10, 20, 30, 40, 50, 60],
}
FIRMS = {
    "Name": ["Stark Industries", "Globex", "Wayne Enterprises", "Pied Piper", ""],
    "sector": ["arms", "energy", "steel", "software", "none"],
}
LOOK_UP = {"step": "look_up", "match": "similar", "bring": "sector"}


def project_of(columns):
    return workbench.open(pd.DataFrame(columns))


def joined(ours, theirs, **settings):
    found = project_of(ours).matches(pd.DataFrame(theirs), **settings)
    found = found[found["confidence"] != "possible"]
    return set(zip(found["row"], found["other_row"], strict=True))


def two_lists(kind, size, shared, seed=0):
    """Two lists whose first `shared` rows are the same records, with a slip in the second."""
    inventor, rows = Inventor(seed), []
    while len(rows) < 2 * size - shared:
        rows += getattr(inventor, kind)()
    inventor.shuffle(rows)
    name = next(iter(rows[0]))
    slipped = [{**row, name: inventor.slip(row[name])} for row in rows[:shared]]
    truth = {(row, row) for row in range(1, shared + 1)}
    return rows[:size], slipped + rows[size : 2 * size - shared], truth


def sectors(project):
    return project.to_pandas(text=True)["sector"].tolist()


def test_matches_lists_each_pair_with_its_confidence(tmp_path):
    pd.DataFrame(FIRMS).to_csv(tmp_path / "firms.csv", index=False)
    found = project_of(SPEND).matches(tmp_path / "firms.csv")
    assert list(found) == ["row", "other_row", "confidence", "probability"]
    lines = found[found["confidence"] != "possible"].values[:, :3].tolist()
    assert lines == [[1, 2, "likely"], [2, 1, "sure"], [4, 1, "likely"]]


@pytest.mark.parametrize("kind", ["households", "products"])
@pytest.mark.parametrize("shared", [0, 40, 270])
def test_related_records_with_no_partner_are_left_alone(kind, shared):
    ours, theirs, truth = two_lists(kind, 300, shared)
    found = project_of(ours).matches(pd.DataFrame(theirs))
    is_true = np.array([pair in truth for pair in zip(found.row, found.other_row, strict=True)])
    joins = (found["confidence"] != "possible").to_numpy()
    assert (joins & ~is_true).sum() <= 0.02 * shared
    assert is_true.sum() >= 0.9 * shared
    # Where relatives outnumber partners, many partners rightly wait for a person.
    assert shared < 100 or joins.sum() >= 0.9 * shared


def test_the_few_partners_in_two_long_lists_are_shown_and_strangers_are_not():
    inventor = Inventor()
    words = [inventor.word(3) for _ in range(600)]
    names = list(dict.fromkeys(" ".join(inventor.sample(words, 3)) for _ in range(5100)))
    ours, theirs = names[:2500], names[2500:5000]
    theirs[:10] = [inventor.slip(inventor.slip(name)) for name in ours[:10]]
    found = project_of({"name": ours}).matches(pd.DataFrame({"name": theirs}))
    is_true = (found["row"] == found["other_row"]) & (found["row"] <= 10)
    assert is_true.sum() >= 8
    assert (~is_true).sum() <= 10
    assert set(found["confidence"][~is_true]) <= {"possible"}


def test_a_large_table_is_matched_by_its_partial_search(monkeypatch):
    monkeypatch.setattr(link_candidates, "FULLY_SEARCHED", 100)
    ours, theirs, truth = two_lists("households", 300, 200)
    assert len(joined(ours, theirs) ^ truth) <= 6


@pytest.mark.parametrize("pairing", [None, "many_to_one"])
def test_a_narrow_search_joins_no_relatives_or_strangers(monkeypatch, pairing):
    monkeypatch.setattr(link_candidates, "FULLY_SEARCHED", 100)
    monkeypatch.setattr(inverted_index, "SEARCHED_PAIRS", 20_000)
    monkeypatch.setattr(inverted_index, "PAIRS_PER_RECORD", 0)
    ours, theirs, truth = two_lists("households", 1500, 1050)
    slip = Inventor().slip
    theirs = [{**row, "last": slip(row["last"]), "street": slip(row["street"])} for row in theirs]
    found = joined(ours, theirs, pairing=pairing)
    assert len(found - truth) <= 2
    assert len(found) >= 0.9 * len(truth)


def test_no_pair_is_likely_where_the_search_misses_as_good_ones(monkeypatch):
    ours, theirs, truth = two_lists("addresses", 300, 200)
    assert len(joined(ours, theirs) & truth) >= 180
    search = nearest_records.PairSearch.nearest

    def half_blind(*arguments):
        left, right = search(*arguments)
        return left[right % 2 == 0], right[right % 2 == 0]

    monkeypatch.setattr(nearest_records.PairSearch, "nearest", half_blind)
    found = joined(ours, theirs)
    assert found <= truth
    assert len(found) < 50


def test_the_search_grows_with_the_tables(monkeypatch):
    monkeypatch.setattr(inverted_index, "SEARCHED_PAIRS", 0)
    ours, theirs, truth = two_lists("companies", 300, 200)
    assert len(joined(ours, theirs) ^ truth) <= 6


def test_records_of_common_values_are_found_where_only_a_name_is_mistyped(monkeypatch):
    monkeypatch.setattr(link_candidates, "FULLY_SEARCHED", 100)
    monkeypatch.setattr(inverted_index, "SEARCHED_PAIRS", 0)
    inventor = Inventor()
    kinds = {"firm": 60, "town": 12, "trade": 10, "agent": 10, "depot": 8}
    ours = {
        name: inventor.choices([inventor.word(4) for _ in range(count)], k=3000)
        for name, count in kinds.items()
    }
    theirs = {**ours, "firm": list(map(inventor.slip, ours["firm"]))}
    found = project_of(ours).matches(pd.DataFrame(theirs))
    assert (found["row"] == found["other_row"]).sum() >= 2950


def test_long_texts_of_common_words_are_found_by_their_openings(monkeypatch):
    monkeypatch.setattr(match_fields, "_MANY_VALUES", 100)
    monkeypatch.setattr(inverted_index, "SEARCHED_PAIRS", 0)
    inventor = Inventor()
    words = [inventor.word(3) for _ in range(60)]
    ours = [" ".join(inventor.sample(words, 16)) for _ in range(400)]
    theirs = [text[1:] for text in ours]
    found = project_of({"about": ours}).matches(pd.DataFrame({"about": theirs}), by="about")
    assert (found["row"] == found["other_row"]).sum() >= 390


def test_many_long_descriptions_are_matched_by_their_words(monkeypatch):
    monkeypatch.setattr(match_fields, "_MANY_VALUES", 100)
    inventor = Inventor()
    words = [inventor.word(3) for _ in range(500)]
    ours = [inventor.sample(words, 16) for _ in range(200)]
    theirs = [inventor.sample(text, 13) for text in ours]
    here, there = ({"about": list(map(" ".join, side))} for side in (ours, theirs))
    found = project_of(here).matches(pd.DataFrame(there), by="about")
    assert found["row"].tolist() == found["other_row"].tolist() == list(range(1, 201))


def test_threads_and_batches_change_no_probability(monkeypatch):
    monkeypatch.setattr(link_candidates, "FULLY_SEARCHED", 100)
    monkeypatch.setattr(match_fields, "_MANY_VALUES", 100)
    monkeypatch.setattr(pa, "cpu_count", lambda: 1)
    ours, theirs, _ = two_lists("companies", 400, 300)
    alone = project_of(ours).matches(pd.DataFrame(theirs))
    monkeypatch.setattr(pa, "cpu_count", lambda: 3)
    monkeypatch.setattr(chunking, "TEXTS_AT_ONCE", 160)
    monkeypatch.setattr(link_evidence, "PAIRS_AT_ONCE", 500)
    monkeypatch.setattr(nearest_records, "_PAIRS_AT_ONCE", 50_000)
    pd.testing.assert_frame_equal(project_of(ours).matches(pd.DataFrame(theirs)), alone)
    assert len(alone) >= 300


LOOKALIKES = [
    ("John Smith", "Jane Smith"),
    ("Niger", "Nigeria"),
    ("Austria", "Australia"),
    ("Iran", "Iraq"),
    ("Bank of Iran", "Bank of Iraq"),
    ("Embassy of Austria", "Embassy of Australia"),
    ("Republic of Niger", "Republic of Nigeria"),
    ("Phone 14 128GB Black", "Phone 14 256GB Black"),
    ("Vitamin C 500mg", "Vitamin D 500mg"),
    ("Store 11", "Store 12"),
    ("Store 1", "Store 11"),
    ("Henry VII Hotel", "Henry VIII Hotel"),
    ("North branch", "South branch"),
    ("Riverside Savings and Loan, North branch", "Riverside Savings and Loan, South branch"),
    ("Sudan", "South Sudan"),
    ("Guinea", "Papua New Guinea"),
    ("Virginia", "West Virginia"),
    ("Univ. of Virgina", "University of West Virginia"),
    ("iPhone 12", "iPhone 12 Pro"),
    ("Apple iPhone 12 128GB Black, unlocked", "Apple iPhone 12 Pro 128GB Black, unlocked"),
    ("Olive oil 1000ml", "Olive oil spray 1000ml"),
    ("GeForce RTX3060", "GeForce RTX3060 Ti"),
    ("Embassy of Gambia", "Embassy of Zambia"),
    ("Initech Ltd", "Initech Holdings Ltd"),
    ("Bank of Iceland", "Bank of Ireland"),
    ("Bank of India", "Bank of Indonesia"),
    ("Embassy of Mali", "Embassy of Malawi"),
    ("Bolton General Hospital and Medical School", "Boston General Hospital and Medical School"),
    ("Mario Fernandez", "Maria Fernandez"),
    ("Daniel Okafor", "Daniela Okafor"),
    ("Orlov Painting Ltd", "Orlov Printing Ltd"),
    ("Stadtwerke Hamburg", "Stadtwerke Homburg"),
]
REST = ["Copper Kettle", "Garden Hose", "Maria Garcia", "Portugal", "Reading Lamp"]


def confidences(ours, theirs, **columns):
    """Rate a pair in two lists that are otherwise equal, where a match is most tempting."""
    here, there = (pd.DataFrame({"name": [name, *REST], **columns}) for name in (ours, theirs))
    return workbench.open(here).matches(there)["confidence"].tolist()


@pytest.mark.parametrize(("ours", "theirs"), LOOKALIKES)
def test_lookalikes_wait_for_a_person_even_when_all_else_matches(ours, theirs):
    assert confidences(ours, theirs) == confidences(theirs, ours) == ["possible", *["sure"] * 5]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Globex", "The Globex Company"),
        ("Initech Corp", "Initech Corporation"),
        ("Wal Mart Stores", "Walmart Stores, Inc."),
        ("Univ. of West Virgina", "University of West Virginia"),
        ("Marsh & Orlov", "Marsh and Orlov Ltd"),
        ("Bank of Irelend", "Bank of Ireland"),
        ("Riverside Medical Centre", "Riverside Medical Center"),
        ("Orlov Control System", "Orlov Control Systems"),
        ("Natl Water Dept of Ohio", "National Water Department of Ohio"),
        ("Lee, Ann", "Dr Ann Lee"),
        ("Turntable PSLX350H", "Belt drive turntable PS-LX350H"),
    ],
)
def test_legal_forms_abbreviations_and_words_beside_a_model_number_are_joined(ours, theirs):
    assert confidences(ours, theirs)[0] == "likely"


def test_words_that_both_lists_use_are_no_slips_for_one_another():
    towns, trades = ("Gelhanko", "Gelhasko"), ("Bakery", "Library", "Garage")
    rest = [f"{town} {trade}" for town in towns for trade in trades]
    ours, theirs = ({"name": [f"{town} Swimming Pool", *rest]} for town in towns)
    assert joined(ours, theirs) == {(row, row) for row in range(2, 8)}


def test_an_added_word_is_vouched_for_by_a_phone_number_but_not_by_categories():
    kinds = {f"kind {n}": [f"{n}{letter}" for letter in "abcdef"] for n in range(4)}
    assert confidences("iPhone 12", "iPhone 12 Pro", **kinds)[0] == "possible"
    phones = [Inventor(seed).phone() for seed in range(6)]
    assert confidences("Hooli", "Hooli Systems", phone=phones, **kinds)[0] == "likely"


@pytest.mark.parametrize("period", ["{}", "{}-03-31", "FY{}"])
@pytest.mark.parametrize(("years", "share"), [(2, 0.6), (6, 0.7), (6, 1)])
def test_a_firm_is_matched_in_its_own_year_only(period, years, share):
    inventor = Inventor()
    firms = [f"{inventor.word(4)} {inventor.word(3)}" for _ in range(80)]
    typed = {firm: inventor.slip(firm) for firm in firms}
    ours, theirs = (
        [
            (f, 2030 + n)
            for f in firms
            for n in range(first, first + years)
            if inventor.random() < share
        ]
        for first in (share == 1, 0)
    )
    found = joined(
        [{"firm": typed[firm], "year": period.format(year)} for firm, year in ours],
        [{"firm": firm, "year": period.format(year)} for firm, year in theirs],
    )
    assert all(ours[row - 1] == theirs[other - 1] for row, other in found)
    assert len(found) >= 0.85 * len({*ours} & {*theirs})


def test_a_date_that_only_one_table_repeats_names_by_does_not_part_them():
    inventor = Inventor()
    firms = [f"{inventor.word(4)} {inventor.word(3)}" for _ in range(60)]
    ours = [{"firm": firm, "year": year} for firm in firms for year in (2030, 2031, 2032)]
    theirs = [{"firm": firm, "year": 2030 + n % 3} for n, firm in enumerate(firms)]
    found = joined(ours, theirs, pairing="many_to_one")
    assert found == {(row + 1, row // 3 + 1) for row in range(180)}


def test_columns_are_paired_by_content_and_running_numbers_are_not():
    first, last = ["Ann", "Bob", "Carla", "Dmitri"], ["Lee", "Marsh", "Nunez", "Orlov"]
    ours = {"id": [1, 2, 3, 4], "first": first, "last": last}
    theirs = {"id": [1, 2, 3, 4], "who": ["Orlov, Dmitri", "Ann Lee", "Bob Marhs", "Carla Núñez"]}
    assert joined(ours, theirs) == {(1, 2), (2, 3), (3, 4), (4, 1)}
    assert joined(ours, theirs, by="id") == {(1, 1), (2, 2), (3, 3), (4, 4)}


def test_one_to_one_gives_a_record_to_its_best_claimant():
    assert joined(SPEND, FIRMS, pairing="one_to_one") == {(1, 2), (2, 1)}


@pytest.mark.parametrize("seed", range(2))
def test_the_order_of_rows_and_repeats_of_them_change_nothing(seed):
    ours, theirs, _ = two_lists("companies", 60, 40, seed)
    order = np.random.default_rng(seed).permutation(np.tile(np.arange(60), 2))
    again = joined([ours[place] for place in order], theirs)
    assert {(order[row - 1] + 1, other) for row, other in again} == joined(ours, theirs)


def test_only_likely_pairs_join_and_the_notes_count_the_rest():
    project = project_of({"name": ["Iran", "Spain", "Kenya"]})
    other = pd.DataFrame({"name": ["Iraq", "spain", "Peru"], "sector": ["a", "b", "c"]})
    step = project.apply({**LOOK_UP, "table": other}).step
    assert sectors(project) == ["", "b", ""]
    assert "1 row has a doubtful match" in step.notes(project.source.table)[2]
    project.undo()
    project.apply({**LOOK_UP, "step": "join", "keep": "both", "table": other})
    assert sectors(project) == ["", "b", "", "a", "c"]


def test_decisions_hold_next_month_by_their_values(tmp_path):
    decisions = [
        {"here": {"supplier": "Hooli"}, "there": {"Name": "Pied Piper"}},
        {"here": {"supplier": "Globex Inc."}, "there": {"Name": "Globex"}, "same": False},
        {"here": {"supplier": "Gone"}, "there": {"Name": "Globex"}},
    ]
    project = project_of(SPEND)
    project.apply({**LOOK_UP, "table": pd.DataFrame(FIRMS), "decisions": decisions})
    assert sectors(project) == ["", "arms", "software", "arms", "", ""]
    project.save(tmp_path / "spend.wbp")
    assert sectors(workbench.open(tmp_path / "spend.wbp")) == sectors(project)
    project.save_recipe(tmp_path / "spend.json")
    later = project_of({"supplier": ["HOOLI ", "New", "Globex Inc."], "amount": [1, 2, 3]})
    later.replay(tmp_path / "spend.json")
    assert sectors(later) == ["software", "", ""]


@pytest.mark.parametrize("same", [True, False])
def test_decisions_teach_the_pairs_that_are_like_them(same):
    inventor = Inventor()
    names = [inventor.word(5) for _ in range(20)]
    ours, theirs = ({"name": [f"{name} {end}" for name in names]} for end in ("Ltd", "Plc"))
    pairs = zip(ours["name"][:6], theirs["name"], strict=False)
    said = [{"here": {"name": a}, "there": {"name": b}, "same": same} for a, b in pairs]
    project, other = project_of(ours), pd.DataFrame(theirs)
    assert set(project.matches(other)["confidence"]) == {"possible"}
    taught = project.matches(other, decisions=said).query("row > 6")
    if same:
        assert taught["confidence"].tolist() == ["likely"] * 14
    else:
        assert (taught["probability"] < 0.5).all()


@pytest.mark.parametrize("values", [[], [""], ["Acme"], ["", ""], ["Acme", "Acme"]])
def test_tiny_and_empty_tables_match_what_is_equal_and_no_gap(values):
    project = project_of({"name": ["Acme", "", *values], "n": range(len(values) + 2)})
    other = pd.DataFrame({"name": [*values, ""], "n": 1})
    project.apply({"step": "delete_rows", "rows": [1, 2]})
    found = project.matches(other, by="name")
    assert len(found) == values.count("Acme") ** 2


def test_refusals_name_their_cause(monkeypatch):
    project, firms = project_of(SPEND), pd.DataFrame(FIRMS)
    with pytest.raises(WorkbenchError, match="no columns of names or codes in common"):
        project.matches(pd.DataFrame({"amount": [10, 20, 35]}))
    with pytest.raises(WorkbenchError, match=r"^In .*supplier"):
        project.matches(firms, by="supplier")
    with pytest.raises(WorkbenchError, match="in `by`"):
        project.apply({**LOOK_UP, "table": firms, "on": "supplier"})
    monkeypatch.setattr(similar_rows, "MAX_RECORDS", 10)
    with pytest.raises(WorkbenchError, match="11 different rows"):
        project.matches(firms)


def test_a_name_is_not_taken_for_a_part_of_the_description_that_repeats_it():
    names = ["Copper Kettle", "Garden Hose", "Reading Lamp"]
    about = [f"{name}, " + "sturdy and light, with a long guarantee " * 3 for name in names]
    project = project_of(columns := {"name": names, "about": about})
    entry = project.apply({"step": "join", "match": "similar", "table": pd.DataFrame(columns)})
    assert entry.learned == {"compared": [["name", "name"], ["about", "about"]]}


def test_long_texts_are_equal_only_if_all_their_words_are():
    note = " ".join(f"word{number}" for number in range(60))
    ours = {"name": ["Ann Lee", "Bo Chan"], "note": [note, f"{note} paid"]}
    theirs = {"name": ["ann lee", "Bo Chan"], "note": [note.replace(" ", ", "), f"{note} unpaid"]}
    found = project_of(ours).matches(pd.DataFrame(theirs))
    assert found["other_row"].tolist() == [1, 2]
    assert (found["confidence"] == "sure").tolist() == [True, False]


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_columns_and_gaps_joins_the_equal_rows(monkeypatch, seed, is_large):
    if is_large:
        monkeypatch.setattr(link_candidates, "FULLY_SEARCHED", 0)
        monkeypatch.setattr(match_fields, "_MANY_VALUES", 0)
    inventor = Inventor(seed)
    makers = {
        "name": lambda: inventor.word(inventor.randint(1, 3)),
        "note": lambda: " ".join(inventor.word(2) for _ in range(15)),
        "town": lambda: inventor.choice(("Ely", "Ørsta", "東京", "**")),
        "day": lambda: inventor.day(2030),
        "amount": lambda: str(inventor.randint(-3, 3)),
        "same": lambda: "one",
    }
    names = inventor.sample(list(makers), inventor.randint(1, 4))

    def row(gaps):
        return {name: "" if inventor.random() < gaps else makers[name]() for name in names}

    both = row(0)
    ours, theirs = (
        [both, *(row(gaps) for _ in range(inventor.choice((0, 1, 5, 60))))]
        for gaps in inventor.choices((0, 0.3, 1), k=2)
    )
    found = project_of(ours).matches(pd.DataFrame(theirs), by=names)
    assert found.iloc[0].tolist() == [1, 1, "sure", 1]
    assert found["probability"].between(0.25, 1).all()
