"""Matching values to a master list."""

import pytest

from tests.support import cells, project_of, table_of
from workbench.cleaning.semantic.master_list import proposed_matches
from workbench.errors import WorkbenchError

TRADES = ["Health care", "Retail", "Oil & gas", "Higher education", "Education", "Engineering"]
COUNTRIES = ["United States", "United Kingdom", "Germany", "Netherlands", "Gambia", "Canada"]


def match_of(value, names):
    [match], _ = proposed_matches(table_of(answer=[value])["answer"], names)
    return match.name, match.is_clear


@pytest.mark.parametrize(
    ("value", "names", "name"),
    [
        ("HEALTHCARE ", TRADES, "Health care"),
        ("oil and gas.", TRADES, "Oil & gas"),
        ("Enginering", TRADES, "Engineering"),
        ("higher-eductaion", TRADES, "Higher education"),
        ("U.S.A.", COUNTRIES, "United States"),
        ("Deutschland", COUNTRIES, "Germany"),
        ("the netherlands", COUNTRIES, "Netherlands"),
        ("Sao paulo", ["São Paulo"], "São Paulo"),
        ("c++", ["C", "C++", "C#"], "C++"),
    ],
)
def test_another_way_to_write_a_name_is_clear(value, names, name):
    assert match_of(value, names) == (name, True)


@pytest.mark.parametrize(
    ("value", "names", "name"),
    [
        ("Higher education (library)", TRADES, "Higher education"),
        ("not retail", TRADES, "Retail"),
        ("Health", TRADES, "Health care"),
        ("Plumbing", TRADES, ""),
        ("Zambia", COUNTRIES, "Gambia"),
        ("Somewhat unlikely", ["Somewhat likely"], "Somewhat likely"),
        ("Grade B", ["Grade A"], "Grade A"),
        ("XK40912", ["XK40913"], "XK40913"),
        ("1-10", ["110"], "110"),
        ("A-", ["A"], "A"),
        ("-5", ["5"], "5"),
        ("<5", ["5"], "5"),
    ],
)
def test_what_may_be_another_thing_is_only_a_guess(value, names, name):
    assert match_of(value, names) == (name, False)


def test_the_commonest_values_off_the_list_come_first():
    column = table_of(trade="Retail|farm|shop|shop||N/A|-|mine")["trade"]
    found, count = proposed_matches(column, TRADES, most=2)
    assert ([(m.value, m.count) for m in found], count) == ([("shop", 2), ("farm", 1)], 3)


def test_the_proposed_mapping_goes_into_a_step():
    project = project_of(trade="retail|Retail|online retail|farm")
    assert project.mapping_to_list("trade", TRADES) == {"retail": "Retail"}
    mapping = project.mapping_to_list("trade", TRADES, guesses=True)
    project.apply({"step": "replace_values", "columns": ["trade"], "mapping": mapping})
    assert cells(project, "trade") == ["Retail", "Retail", "Retail", "farm"]
    with pytest.raises(WorkbenchError, match="needs from 1"):
        project.mapping_to_list("trade", [" "])
