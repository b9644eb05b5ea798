import pandas as pd
import pytest

import workbench
from tests.invented import expenses
from tests.support import cells, project_of

FLOORS = {"Sales": "East", "Legal": "East", "Support": "West", "Design": "West", "Stores": "Yard"}


def month(number):
    frame = expenses(number, 200)
    due = pd.to_datetime(frame.paid) + pd.to_timedelta(frame.index % 9, "D")
    frame = frame.assign(wing=frame.team.map(FLOORS), due=due.dt.strftime("%Y-%m-%d"))
    return workbench.open(frame.assign(km=frame.km.mask(frame.index == 5), year=2028 + number))


def test_drafted_rules_say_what_lasts_and_hold_next_month():
    rules = month(3).draft_rules()
    assert {rule.describe() for rule in rules if rule.id not in ("required", "type", "range")} == {
        "claim fits [A-Z]-[0-9]+",
        "claim is unique",
        "batch fits [A-Z][0-9]{2}",
        "team is Design, Legal, Sales, Stores or Support",
        "wing is East, West or Yard",
        "currency is EUR",
        "due >= paid",
        "team gives wing",
    }
    assert [rule.column for rule in rules if rule.id == "range"] == ["amount", "km"]
    assert "km has a value" not in [rule.describe() for rule in rules]
    april = month(4).table
    assert [rule for rule in rules if rule.failures(april).any()] == []


def test_a_short_table_is_refused():
    with pytest.raises(workbench.WorkbenchError, match="20 rows"):
        project_of(a="1|2|3").draft_rules()


def towns():
    project = project_of(zip="1|1|1|1|2|2|2|3|3||", city="Ely|Ely|Elly|N/A|Rye|Wem||Par||Hay|")
    project.add_rule({"rule": "dependency", "columns": ["zip"], "determines": "city"})
    return project


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "Ely|Ely|Ely|Ely|Rye|Wem||Par|Par|Hay|"),
        ({"fill": False}, "Ely|Ely|Ely|N/A|Rye|Wem||Par||Hay|"),
        ({"correct": False}, "Ely|Ely|Elly|Ely|Rye|Wem||Par|Par|Hay|"),
    ],
)
def test_a_kept_dependency_fills_and_corrects_but_leaves_ties_and_blank_keys(options, expected):
    project = towns()
    project.apply(project.rules[0].as_step().changed(**options))
    assert cells(project, "city") == expected.split("|")


def test_next_month_gets_the_learned_answers_but_one_row_overrules_nothing():
    project, later = towns(), project_of(zip="1|1|3|3|4|4", city="|Eli||Looe|Diss|")
    project.apply(project.rules[0].as_step())
    later.replay(project.recipe())
    assert cells(later, "city") == ["Ely", "Ely", "Par", "Looe", "Diss", ""]
