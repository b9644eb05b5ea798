"""The manual lists every rule and function, and its examples work."""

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
TABLES = [
    [[cell.strip() for cell in line.split("|")[1:-1]] for line in block.splitlines()]
    for block in MANUAL.split("\n\n")
    if block.startswith("|")
]
ROWS = {header[0]: rows for header, _, *rows in TABLES}
NAMES, _, CELLS = next(table for table in TABLES if table[0][0] == "name")
ROW = table_of(**{name: [cell] for name, cell in zip(NAMES, CELLS, strict=True)})
EXAMPLES = [row[-2:] for header, _, *rows in TABLES if header[-1] == "Gives" for row in rows]


def test_every_rule_is_listed_with_its_parameters():
    listed = {row[0].strip("`"): set(re.findall(r"\w+", row[1])) for row in ROWS["Rule"]}
    assert listed == {id: set(rule.model_fields) - {"extract"} for id, rule in RULES.items()}


def test_every_function_is_listed_with_its_help():
    listed = [(row[0].strip("`"), row[1]) for row in ROWS["Function"]]
    assert listed == [(function.signature, function.help) for function in FUNCTIONS.values()]


def test_the_rules_file_has_every_rule_and_the_example_row_keeps_them(tmp_path):
    (tmp_path / "rules.json").write_text(MANUAL.split("```json")[1].split("```")[0])
    (tmp_path / "towns.csv").write_text("postcode,city\n04101,Alderwick\n")
    rules = read_rules(tmp_path / "rules.json")
    assert [rule.id for rule in rules] == list(RULES)
    assert [rule.id for rule in rules if rule.failures(ROW).any()] == []


@pytest.mark.parametrize(("example", "result"), EXAMPLES)
def test_examples(example, result):
    formula = re.sub(r"^(`+) ?(.*?) ?\1$", r"\2", example)
    assert (as_text(evaluate(Formula(formula), ROW))[0].as_py() or "unknown") == result
