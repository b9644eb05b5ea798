import random

import pytest

from tests.support import cells, project_of, table_of
from workbench.compute.synthesis.terms import terms_within
from workbench.errors import WorkbenchError
from workbench.table.formulas.evaluation import evaluate
from workbench.table.formulas.formula import Formula, text_literal

# The first two rows are the examples.
CASES = [
    ("Ana Reyes|Bo Li|Émile van Dijk", "REYES, A|LI, B|DIJK, É"),
    ("ana@elm.org|bo.li@oak.co.uk|c@yew.net", "elm.org|oak.co.uk|yew.net"),
    ("2031-07-04|2029-12-25|2030-01-09", "4 July 2031|25 December 2029|9 January 2030"),
    ("7|412|36", "P-0007|P-0412|P-0036"),
    ("1500|250|75", "1.5|0.25|0.075"),
    ("12.0 oz|16.0 oz.|19.2 ounces", "12|16|19.2"),
    ("5551234567|2029876543|3105550199", "555-123-4567|202-987-6543|310-555-0199"),
    ("Old Town Hall|New Quay|The Long Red Barn", "old_town_hall|new_quay|the_long_red_barn"),
    ("Elm (north)|Old Oak (west)|Yew (far east)", "north|west|far east"),
    ("Elm|Oak|Yew", '"Elm\'s"|"Oak\'s"|"Yew\'s"'),
]


def filled(project, examples):
    formula = project.formula_from_examples(examples)
    project.apply({"step": "compute_column", "formula": formula, "name": "new"})
    return cells(project, "new")


@pytest.mark.parametrize(("given", "wanted"), CASES)
def test_two_examples_give_the_third_row(given, wanted):
    wanted = wanted.split("|")
    project = project_of(**{"other": "x|y|z", "the text": given})
    assert filled(project, {1: wanted[0], 2: wanted[1]}) == wanted


def test_several_columns_are_joined_or_multiplied():
    project = project_of(first="Ana|Bo|Cy", last="Reyes|Li|Vos", count="2|3|4", price="1.5|7|0.2")
    formula = project.formula_from_examples({1: "a.reyes", 2: "b.li"})
    assert formula == 'lower(left(first, 1)) + "." + lower(last)'
    assert project.formula_from_examples({1: "3.00", 2: "21"}) == "count * price"


def test_an_example_beyond_the_first_few_still_counts():
    project = project_of(name="A Li|B Wu|C Ng|D de Vos|E van Dam")
    assert filled(project, {1: "Li", 2: "Wu", 3: "Ng", 4: "de Vos"})[4] == "van Dam"


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ({}, "Give examples"),
        ({"1": "a"}, "Give examples"),
        ({9: "a"}, "no row 9"),
        ({1: ""}, "cannot be empty"),
        ({1: "north", 2: "quay"}, "No formula was found"),
    ],
)
def test_what_cannot_be_learned_is_refused(examples, message):
    with pytest.raises(WorkbenchError, match=message):
        project_of(name="Elm|Oak").formula_from_examples(examples)


@pytest.mark.parametrize("seed", range(4))
def test_the_search_and_the_evaluator_agree_on_what_a_term_gives(seed):
    draw = random.Random(seed)
    value = (
        "".join(draw.choice(["Elm", "é", "07", "3.5", "OAK"]) + draw.choice(" -/") for _ in "abc")
        + "x"
    )
    terms = list(terms_within("text(x)", value, value + value.upper() + value.lower()).values())
    table = table_of(x=[value])
    for term in draw.sample(terms, 60):
        assert evaluate(Formula(term.formula), table).to_pylist() == [term.text], term.formula


@pytest.mark.parametrize("text", ["plain", 'a "b"', "it's", "\"'\"'", "a\\b\n"])
def test_any_text_can_be_written_in_a_formula(text):
    assert evaluate(Formula(text_literal(text)), table_of(x="1")).to_pylist() == [text]
