import json

import numpy as np
import pytest

from tests.support import cells, project_of, table_of
from workbench.cleaning.rules.rules_file import parse_rule, read_rules, write_rules
from workbench.errors import WorkbenchError


def broken(rule, **columns):
    return (np.flatnonzero(parse_rule(rule).failures(table_of(**columns))) + 1).tolist()


@pytest.mark.parametrize(
    ("rule", "values", "rows"),
    [
        ({"rule": "required"}, "a|| |N/A|0", [2, 3, 4]),
        ({"rule": "type", "type": "number"}, "1|2.5|two||1,200|-3|4|5", [3]),
        ({"rule": "type", "type": "whole_number"}, "1|2.5|two||3.0", [2, 3]),
        ({"rule": "type", "type": "date"}, "2031-07-04|2031-02-30|04/07/2031||soon", [2, 5]),
        ({"rule": "range", "min": 0, "max": 10}, "0|10|-1||10.5", [3, 5]),
        ({"rule": "range", "max": "2031-07-04"}, "2031-07-04 23:00|2031-07-05 00:00", [2]),
        ({"rule": "allowed", "values": ["F", "M"]}, "F| M|f||X", [3, 5]),
        ({"rule": "allowed", "values": [1, 2.5]}, "1.0|2.50|3|1", [3]),
        ({"rule": "pattern", "pattern": r"[A-Z]\d|x"}, "A1|A12|x|xx||B2 ", [2, 4]),
        ({"rule": "pattern", "pattern": "(a+)+b"}, "a" * 5000 + "|aab", [1]),
    ],
)
def test_rules_on_one_column(rule, values, rows):
    assert broken({**rule, "column": "x"}, x=values) == rows


def test_a_blank_key_matches_nothing():
    rule = {"rule": "unique", "columns": ["a", "b"]}
    assert broken(rule, a="1|1|1|2|2", b="x|y|x||") == [1, 3]


def test_the_minority_breaks_a_dependency_and_a_tie_shows_both_sides():
    project = project_of(zip="1|1|1|1|2|2|3||", city="Rome|Rome|Oslo||Bern|Graz|Rome|Pisa|Lyon")
    project.add_rule({"rule": "dependency", "columns": "zip", "determines": "city"})
    lines = project.findings().query("reason.str.startswith('Breaks')")
    assert (lines.row.tolist(), set(lines.column)) == ([3, 5, 6], {"city"})
    assert lines.reason.iloc[0].endswith("zip gives city, but 2 other rows like it say “Rome”.")
    (finding,) = [f for f in project.check() if f.check.startswith("rule")]
    assert not finding.fix
    project.apply(finding.offer)
    assert cells(project, "city")[:6] == ["Rome", "Rome", "Rome", "", "Bern", "Graz"]


def test_rows_that_share_a_key_are_grouped():
    project = project_of(code="a|b|a|b|c", n="1|2|3|4|5")
    project.add_rule({"rule": "unique", "columns": "code"})
    lines = project.findings().query("reason.str.startswith('Breaks')")
    assert lines.groupby("group").row.agg(list).tolist() == [[1, 3], [2, 4]]
    assert lines.reason.iloc[0] == "Breaks your rule: code is unique, but row 3 has the same."


@pytest.fixture
def towns(tmp_path):
    (tmp_path / "towns.csv").write_text("postcode,city\n01,Rome\n02,Oslo\n01,Rome\n03,\n")
    rule = {"rule": "reference", "columns": ["zip", "city"], "named": {"zip": "postcode"}}
    (tmp_path / "rules.json").write_text(json.dumps({"rules": [{**rule, "file": "towns.csv"}]}))
    return read_rules(tmp_path / "rules.json")[0]


def test_a_saved_cross_check_works_without_its_file(towns, tmp_path):
    write_rules((towns,), tmp_path / "saved.json")
    (tmp_path / "towns.csv").unlink()
    (rule,) = read_rules(tmp_path / "saved.json")
    assert {rule} == {towns}
    assert broken(rule, zip="01|02|01|09|02", city="Rome|Oslo |Oslo|Rome|") == [3, 4]


def test_a_cross_check_reads_again_when_its_columns_change(towns):
    assert broken({**towns.to_json(), "columns": ["zip"]}, zip="01|03|04") == [3]
    with pytest.raises(WorkbenchError, match=r"towns\.csv cannot be the reference.*“zip”"):
        parse_rule({**towns.to_json(), "named": {}})


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"rule": "magic"}, "required, type, range"),
        ({"rule": "pattern", "column": "x", "pattern": "a)|(b"}, "cannot be used"),
        ({"rule": "pattern", "column": "x", "pattern": r"(a)\1"}, "cannot be used"),
        ({"rule": "allowed", "column": "x", "values": []}, "at least one"),
        ({"rule": "range", "column": "x", "min": 5, "max": 1}, "lower limit"),
        ({"rule": "dependency", "columns": "x", "determines": "x"}, "itself"),
        ({"rule": "reference", "columns": "x", "file": "absent.csv"}, "absent.csv"),
    ],
)
def test_a_faulty_rule_is_named_with_its_cause(rule, message, tmp_path):
    (tmp_path / "rules.json").write_text(json.dumps({"rules": [rule]}))
    with pytest.raises(WorkbenchError, match=f"Rule 1 of rules.json: .*{message}"):
        read_rules(tmp_path / "rules.json")


def test_a_stored_reference_rule_never_has_a_file_read(tmp_path):
    (path := tmp_path / "towns.csv").write_text("town\nLeeds\nYork\n")
    asked = {"rule": "reference", "columns": ["town"], "file": str(path)}
    stored = parse_rule(asked).to_json()
    assert parse_rule(stored, may_read=False).extract.columns == {"town": ("Leeds", "York")}
    for edited in (asked, stored | {"file": "other.csv"}, stored | {"columns": "zip"}):
        with pytest.raises(WorkbenchError, match="must hold a copy"):
            parse_rule(edited, may_read=False)
