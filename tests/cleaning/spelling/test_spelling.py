import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import cells, flagged, project_of, table_of
from workbench.cleaning.spelling.blocking import blocked_pairs
from workbench.cleaning.spelling.clustering import misspellings
from workbench.compute.edit_distance import edit_distances
from workbench.table.arrays import texts


def likely(column, name="value", **others):
    """The likely misspellings, with their corrections."""
    table = table_of(**{name: column}, **others)
    found = misspellings(table[name], table)
    found = found.taken(found.likely.nonzero()[0])
    values = table[name].distinct.take(found.distinct)
    return dict(zip(values.to_pylist(), found.suggestions.to_pylist(), strict=True))


@pytest.mark.parametrize(
    ("odd", "usual"),
    [
        ("Rmoe", "Rome"),
        ("Pheonix", "Phoenix"),
        ("Managment", "Management"),
        ("Houstan", "Houston"),
        ("Harbuor Ward 11", "Harbour Ward 11"),
        ("United States.", "United States"),
        ("Self employed", "Self-employed"),
        ("Research & Development", "Research and Development"),
        ("Sao Paulo", "São Paulo"),
        ("LEEkDS", "LEEDS"),
    ],
)
def test_a_variant_is_merged(odd, usual):
    assert likely([usual] * 20 + ["Other thing"] * 9 + [odd]) == {odd: usual}


@pytest.mark.parametrize(
    ("odd", "usual"),
    [
        ("Farmasy", "Pharmacy"),
        ("Engineer, civil", "Civil engineer"),
        ("Cardio", "Cardiology"),
        ("Dept. of Health", "Department of Health"),
    ],
)
def test_a_distant_variant_is_suggested_but_left_to_the_user(odd, usual):
    table = table_of(value=[usual] * 20 + ["Other thing"] * 9 + [odd])
    found = misspellings(table["value"], table)
    assert (found.variants.to_pylist(), found.suggestions.to_pylist()) == ([odd], [usual])
    assert not found.clear.any()


REAL_PAIRS = [
    ("Iran", "Iraq"),
    ("Gambia", "Zambia"),
    ("Niger", "Nigeria"),
    ("Austria", "Australia"),
    ("Hypotension", "Hypertension"),
    ("Ileum", "Ilium"),
    ("Prednisone", "Prednisolone"),
    ("Hanson", "Hansen"),
    ("Hendry County", "Henry County"),
    ("Ralls County", "Falls County"),
    ("Female", "Male"),
    ("Inactive", "Active"),
    ("Enfermera", "Enfermero"),
    ("Ward 12", "Ward 11"),
    ("(500)", "500"),
    ("Ortho", "Ortho Surgery"),
    ("Acme Inc.", "Acme Inc. Europe"),
    ("Dose 1.5", "Dose 15"),
    ("Group A-", "Group A+"),
    ("Grade A*", "Grade A"),
    ("C#", "C"),
    ("Vitamin D", "Vitamin C"),
    ("NICU", "PICU"),
    ("mRNA", "RNA"),
    ("GasW", "GasA"),
    ("Paris to London", "London to Paris"),
    ("南京大学", "北京大学"),
]


@pytest.mark.parametrize(("rare", "common"), REAL_PAIRS)
def test_two_real_things_are_never_merged(rare, common):
    table = table_of(value=[common] * 60 + ["Other thing"] * 9 + [rare])
    assert not misspellings(table["value"], table).clear.any()


def test_two_real_things_are_seldom_thought_one():
    wrong = [
        rare for rare, common in REAL_PAIRS if likely([common] * 60 + ["Other thing"] * 9 + [rare])
    ]
    assert len(wrong) <= len(REAL_PAIRS) / 10


def test_people_keep_their_own_spelling():
    assert likely(["Smith"] * 30 + ["Smithe", "Gomez"] + ["Gómez"] * 9, name="surname") == {}


def test_the_row_settles_what_the_text_cannot():
    roles = ["Manager"] * 12 + ["Clerk"] * 12 + ["Porter"] * 12 + ["Manger"]
    grades = ["M4"] * 12 + ["C2"] * 12 + ["P1"] * 12
    assert likely(roles) == {}
    assert likely(roles, grade=[*grades, "M4"]) == {"Manger": "Manager"}


def test_a_row_that_says_otherwise_stops_a_merge():
    towns = ["Dunmarsh"] * 12 + ["Eastmere"] * 12 + ["Foxhollow"] * 12 + ["Dunmarch"]
    regions = ["North"] * 12 + ["East"] * 12 + ["West"] * 12
    assert likely(towns, region=[*regions, "North"]) == {"Dunmarch": "Dunmarsh"}
    assert likely(towns, region=[*regions, "South"]) == {}


def test_a_value_whose_rows_keep_together_is_no_typo():
    plans, sites = ["KT7180"] * 960 + ["KT780"] * 20, [f"site {row // 20}" for row in range(980)]
    together = table_of(plan=plans, site=sites)
    assert not len(misspellings(together["plan"], together))
    scattered = table_of(plan=random.Random(0).sample(plans, 980), site=sites)
    assert misspellings(scattered["plan"], scattered).variants.to_pylist() == ["KT780"]


def test_a_group_may_have_terms_of_its_own():
    forms = ["intake", "review", "payment", "closure", "appeal", "transfer"]
    codes = [f"nw_{form}" for form in forms] * 30 + [f"ne_{form}" for form in forms]
    assert likely(codes, office=["North West"] * 180 + ["North East"] * 6) == {}


def test_typos_of_a_constant_are_found_though_they_recur():
    slips = ["K718O", "K180", "7K180", "K71800", "K710", "J7180", "K7108"]
    assert likely(["K7180"] * 80 + slips * 3) == dict.fromkeys(slips, "K7180")


def test_a_word_with_no_right_twin_is_looked_up():
    jobs = ["Teacher", "Nurse", "Acountant", "Engineer", "Plumber", "Lawyer"]
    assert likely(jobs) == {"Acountant": "Accountant"}


def test_the_letters_of_a_code_are_never_respelt_in_bulk():
    genes = [f"ANKRD{number}" for number in range(1, 40)] * 3
    project = project_of(gene=[*genes, "ANKDD1A", "AKNRD2B", "ANKRRD7C", "ANRD"])
    project.accept("likely")
    assert cells(project, "gene")[-4:] == ["ANKDD1A", "AKNRD2B", "ANKRRD7C", "ANRD"]


def test_the_terms_of_a_trade_are_not_respelt_among_real_typos():
    usual = ["pyrrolidine", "pyridine ring", "crystal structure", "hydrogen bond", "molecule"] * 20
    typos, terms = (
        ["crystal strcuture", "hydrgen bond", "moelcule"],
        ["pyrrolizine", "pyridin-2-yl"],
    )
    project = project_of(subject=[*usual, *typos, *terms])
    project.accept("likely")
    assert cells(project, "subject")[-5:] == [*usual[2:5], *terms]


def test_a_grade_in_common_use_is_no_likely_typo():
    assert likely(["TA"] * 2600 + ["Fa"] * 120 + ["Gd"] * 25 + ["Po"] * 5) == {}


def test_a_slip_between_two_targets_is_left_to_the_user():
    assert likely(["Gambia"] * 20 + ["Zambia"] * 20 + ["Xambia"]) == {}


def test_among_crowded_names_a_near_one_is_no_evidence():
    chance = random.Random(3)
    syllables = [first + second for first in "ktmr" for second in "aiou"]
    names = ["".join(chance.choices(syllables, k=3)).title() + "nen" for _ in range(1500)]
    assert likely(chance.choices(names, [1 / n for n in range(1, 1501)], k=6000)) == {}


def test_items_of_lists_are_checked():
    lists = ["latex; penicillin", "penicillin", "pollen; latex", "penicillin; pollen"] * 5
    assert likely([*lists, "latex; penicilin"]) == {"latex; penicilin": "latex; penicillin"}


def test_a_word_is_checked_though_every_value_differs():
    streets = [f"{number} Mill Street" for number in range(1, 30)]
    assert likely([*streets, "77 Church Stret,"]) == {"77 Church Stret,": "77 Church Street,"}


def test_a_letter_inside_a_number_is_dropped_only_if_nothing_else_fits():
    years = ["2014"] * 20 + ["1996"] * 20
    assert likely([*years, "20q14"]) == {"20q14": "2014"}
    assert likely(["15"] * 20 + ["105"] * 20 + ["1x5"]) == {}


def test_a_cluster_is_one_finding_and_its_fix_merges_it():
    project = project_of(
        id=range(23), city=["Birmingham"] * 20 + ["Birmingam", "Brimingham", "York"]
    )
    (finding,) = [f for f in project.check() if f.kind == "spelling"]
    assert (finding.title, finding.count) == ("Variants of “Birmingham”", 2)
    project.accept("likely")
    assert cells(project, "city") == ["Birmingham"] * 22 + ["York"]


def test_many_clusters_in_a_column_are_one_finding():
    trades = "Plumber Teacher Engineer Surgeon Architect Librarian Carpenter Mechanic Pharmacist"
    right = trades.split()
    project = project_of(job=right * 10 + [word[:3] + word[4:] for word in right])
    assert [f.title for f in project.check() if f.kind == "spelling"] == ["Misspellings"]
    assert flagged(project, "spelling") == {(row, "job") for row in range(91, 100)}


@given(st.text("abcé", min_size=1, max_size=9), st.text("abcé", max_size=9))
def test_texts_one_edit_apart_are_always_paired(one, other):
    for variant in (other, one[1:], one[1:2] + one[:1] + one[2:], one[:-1] + "z"):
        if edit_distances(texts([variant]), texts([one]))[0] <= 1:
            assert np.array_equal(blocked_pairs(texts([variant]), texts([one])), [[0], [0]])


@given(st.lists(st.text("ab1 ;+é-", max_size=7), min_size=1, max_size=8))
def test_a_merge_in_bulk_never_changes_a_digit(values):
    table = table_of(value=values[:2] * 9 + values)
    found = misspellings(table["value"], table)
    found = found.taken(found.clear)
    old, new = table["value"].distinct.take(found.distinct), found.suggestions
    assert [text.count("1") for text in old.to_pylist()] == [t.count("1") for t in new.to_pylist()]


def test_a_short_and_badly_typed_list_is_still_a_list():
    odd = {
        "Rmoe": "Rome",
        "Pariss": "Paris",
        "Berlni": "Berlin",
        "Lodnon": "London",
        "Londno": "London",
        "Parsis": "Paris",
        "Brelin": "Berlin",
    }
    merged = likely(["Rome", "Paris", "Berlin", "London"] * 5 + list(odd))
    assert merged.items() <= odd.items()
    assert len(merged) >= 5


def test_a_longer_form_is_pointed_out_but_not_merged():
    table = table_of(trade=["Crypto"] * 30 + ["Retail"] * 30 + ["Crypto Currency"])
    found = misspellings(table["trade"])
    assert (found.targets.to_pylist(), found.target_counts.tolist()) == (["Crypto"], [30])
    assert (found.variants.to_pylist(), found.likely.tolist()) == (["Crypto Currency"], [False])
