"""Each check and each kind of rule, at first and again after one cell is edited."""

import numpy as np

import workbench
from workbench.cleaning.rules.rule_check import rule_check
from workbench.cleaning.rules.rules_file import parse_rule
from workbench.cleaning.spelling.merging import open_clusters
from workbench.engine.check import all_checks
from workbench.engine.verdicts import Judged

RULES = [
    {"rule": "required", "column": "age"},
    {"rule": "range", "column": "amount", "min": "5000"},
    {"rule": "allowed", "column": "status", "values": ["open", "paid"]},
    {"rule": "pattern", "column": "email", "pattern": r"\S+@example\.org"},
    {"rule": "type", "column": "rating", "type": "number"},
    {"rule": "unique", "columns": ["customer", "city"]},
    {"rule": "dependency", "columns": ["zip"], "determines": "city"},
    {"rule": "formula", "formula": "total == quantity * price"},
    {"rule": "near_duplicates", "weights": {"customer": 3, "zip": 1}},
]


def run(check, parts):
    return [list(check.run(part)) for part in parts]


def measure(path, scratch, watch):
    watch.time("all checks", workbench.open(path).check)
    table = workbench.open(path).table
    rules = map(parse_rule, RULES)
    for check in [*all_checks(), *map(rule_check, rules)]:
        watch.time(check.id, lambda c=check: run(c, c.parts(table)))
    column = max(table.columns, key=lambda c: (c.meaning.type == "text", c.distinct.nbytes))
    watch.time("spelling clusters", lambda: open_clusters(table, column, Judged([], table), 200))
    cells = column.cells.replaced(np.array([0]), column.text_at(np.array([1])))
    edited = table.replacing(column.with_cells(cells))
    for check in all_checks():
        parts = [part for part in check.parts(edited) if column.name in part]
        watch.time(f"{check.id}, after an edit", lambda c=check, p=parts: run(c, p))
