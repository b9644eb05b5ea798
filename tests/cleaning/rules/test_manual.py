"""The manual's rules file works, and its formulas and every function give the known answers."""

import re
from pathlib import Path

import pytest

from tests.support import table_of
from workbench.cleaning.rules.rules_file import RULES, read_rules
from workbench.table.arrays import as_text
from workbench.table.formulas.evaluation import evaluate
from workbench.table.formulas.formula import Formula
from workbench.table.formulas.functions import FUNCTIONS

MANUAL = (Path(__file__).parents[3] / "docs" / "rules.md").read_text(encoding="utf-8")
CELLS = {
    "name": "Ana Reyes",
    "age": "34",
    "mass": "72 kg",
    "body height": "1.5",
    "smoker": "No",
    "zip": "04101",
    "city": "Alderwick",
    "ward": "",
    "admitted": "2031-07-04",
    "discharged": "2031-07-09",
}
ROW = table_of(**{name: [cell] for name, cell in CELLS.items()})
EXAMPLES = [
    *re.findall(r"(?m)^\| `(?:` )?(.+?)(?: `)?` \| (.+) \|$", MANUAL),
    ('admitted < "2032-01-01"', "true"),
    ("0.1 + 0.2", "0.3"),
    ("18 <= age < 65", "true"),
    ('city in ["Dunmarsh", "Eastmere"]', "false"),
    ("not smoker and age > 30", "true"),
    ('ward = "Cardiology"', "unknown"),
    ('ward = "Cardiology" or age > 30', "true"),
    ('ward = "Cardiology" and age > 40', "false"),
    ('"none" if is_missing(ward) else ward', "none"),
    ("abs(-3)", "3"),
    ("round(2.675, 2)", "2.68"),
    ("floor(-1.5)", "-2"),
    ("ceil(1.2)", "2"),
    ("sqrt(9)", "3"),
    ("log(1)", "0"),
    ("min(age, 18)", "18"),
    ("max(age, 18)", "34"),
    ("near(mass, 72.4, 0.5)", "true"),
    ("number(zip) + 1", "4102"),
    ('"No. " + text(age)', "No. 34"),
    ("length(name)", "9"),
    ("lower(name)", "ana reyes"),
    ("upper(name)", "ANA REYES"),
    ('title("ana reyes")', "Ana Reyes"),
    ('trim(" a ")', "a"),
    ("left(name, 3)", "Ana"),
    ("right(name, -4)", "Reyes"),
    ('part("a-b-c", "-", 2)', "b"),
    ('after("a-b-c", "-")', "b-c"),
    ('before_last("a-b-c", "-")', "a-b"),
    (r'extract("room 12b", "\d+")', "12"),
    ('replace(name, " ", "_")', "Ana_Reyes"),
    ('replace_word("Star St", "St", "Street")', "Star Street"),
    ("pad(age, 4)", "0034"),
    ('contains(name, "Rey")', "true"),
    ('starts_with(zip, "04")', "true"),
    ('ends_with(name, "z")', "false"),
    (r'matches(zip, "\d{5}")', "true"),
    ('year(date("2030-12-31") + 1)', "2031"),
    ('is_date("25/3/2031", "mdy")', "false"),
    ("year(admitted)", "2031"),
    ("month(admitted)", "7"),
    ("day(admitted)", "4"),
    ("weekday(admitted)", "5"),
    ('days_between(admitted, "2031-08-01")', "28"),
    ('years_between("1997-07-05", admitted)', "33"),
]


def test_every_function_has_an_example():
    called = {name for formula, _ in EXAMPLES for name in re.findall(r"(\w+)\(", formula)}
    assert called == set(FUNCTIONS)


def test_the_rules_file_has_every_rule_and_the_example_row_keeps_them(tmp_path):
    (tmp_path / "rules.json").write_text(MANUAL.split("```json")[1].split("```")[0])
    (tmp_path / "towns.csv").write_text("postcode,city\n04101,Alderwick\n")
    rules = read_rules(tmp_path / "rules.json")
    assert [rule.id for rule in rules] == list(RULES)
    assert [rule.id for rule in rules if rule.failures(ROW).any()] == []


@pytest.mark.parametrize(("formula", "result"), EXAMPLES)
def test_examples(formula, result):
    assert (as_text(evaluate(Formula(formula), ROW))[0].as_py() or "unknown") == result
