"""Parsing rules, and reading and writing the file that holds them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.cleaning.rules.cell_rules import (
    AllowedRule,
    PatternRule,
    RangeRule,
    RequiredRule,
    TypeRule,
)
from workbench.cleaning.rules.reference_rule import ReferenceRule
from workbench.cleaning.rules.row_rules import DependencyRule, FormulaRule, MatchingRule, UniqueRule
from workbench.engine.rule import Rule
from workbench.errors import WorkbenchError
from workbench.io.json_documents import read_document, write_document
from workbench.wording import listed

# Forms offer the rules in this order.
RULES: dict[str, type[Rule]] = {
    rule.id: rule
    for rule in (
        *(RequiredRule, TypeRule, RangeRule, AllowedRule, PatternRule),
        *(FormulaRule, UniqueRule, DependencyRule, ReferenceRule, MatchingRule),
    )
}

RULES_FORMAT = 1


def parse_rule(rule: Rule | Mapping[str, Any], may_read: bool = True) -> Rule:
    """Parse a rule. For recipes and projects `may_read` is False, so that no other file is read."""
    if isinstance(rule, Rule):
        return rule
    if not isinstance(rule, Mapping) or str(rule.get("rule")) not in RULES:
        raise WorkbenchError(f'A rule needs "rule": {listed(RULES, len(RULES), "or")}.')
    parameters = dict(rule)
    kind = RULES[parameters.pop("rule")]
    if not may_read:
        kind.refuse_to_read(parameters)
    return kind.from_parameters(parameters)


def read_rules(path: Path) -> tuple[Rule, ...]:
    rules = []
    for number, rule in enumerate(read_document(path, "rules", RULES_FORMAT)["rules"], start=1):
        if isinstance(rule, dict) and isinstance(rule.get("file"), str) and not rule.get("extract"):
            rule["file"] = str(path.parent / rule["file"])
        try:
            rules.append(parse_rule(rule))
        except WorkbenchError as error:
            raise WorkbenchError(f"Rule {number} of {path.name}: {error}") from error
    return tuple(rules)


def write_rules(rules: tuple[Rule, ...], path: Path) -> None:
    write_document(path, {"format": RULES_FORMAT, "rules": [rule.to_json() for rule in rules]})
