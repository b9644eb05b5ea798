"""No rule passes a value that it cannot read."""

import json

import pytest
from typer.testing import CliRunner

from tests.support import table_of
from workbench.cleaning.rules.rules_file import parse_rule
from workbench.cli.commands import app

AGES = {"rule": "range", "column": "x", "min": 0, "max": 120}
YEAR = {"rule": "range", "column": "x", "min": "2031-01-01", "max": "2031-12-31"}


@pytest.mark.parametrize(
    ("rule", "values", "broken"),
    [
        (AGES, "young|old|", [0, 1]),
        (AGES, "5|17|forty|130||8|9", [2, 3]),
        (AGES, "5 kg|17 kg|9 kg|7 kg|200 lb", [4]),
        (YEAR, "2031-03-01|soon|2031-02-30|2031-12-31 23:59|2031-05-01", [1, 2]),
        (YEAR, "2031-01-01T00:30+01:00|2031-12-31T23:30-05:00|2032-01-01T00:30+01:00", [2]),
        (YEAR, "01/02/2031|03/04/2031|05/06/2032", [2]),
        (YEAR | {"max": "2031-07-04 12:00"}, "2031-07-04 11:00|2031-07-04 18:00", [1]),
        ({"rule": "formula", "formula": "x >= 0"}, "5|17|forty|-1||8|9", [2, 3]),
        ({"rule": "formula", "formula": 'x = "none" or x > 0'}, "5|none|few|7|8|9", [2]),
        ({"rule": "formula", "formula": "year(x) > 2000"}, "2031-03-01|soon|2031-05-01", [1]),
        ({"rule": "formula", "formula": "1 / x > 0"}, "5|0|", []),
    ],
)
def test_what_breaks_a_rule(rule, values, broken):
    assert parse_rule(rule).violations(table_of(x=values)).positions.tolist() == broken


@pytest.mark.parametrize(
    ("content", "rule", "code"),
    [
        ("id,x\na,5\nb,7\n", AGES, 0),
        ("id,x\na,few\nb,many\n", AGES, 1),
        ("id,x\na,few\nb,many\n", {"rule": "formula", "formula": "x > 0"}, 1),
        ("id,x\n", AGES, 1),
        ("id,y\na,5\nb,7\n", AGES, 2),
    ],
)
def test_a_table_passes_only_if_it_was_checked(tmp_path, content, rule, code):
    (table := tmp_path / "table.csv").write_text(content)
    (rules := tmp_path / "rules.json").write_text(json.dumps({"format": 1, "rules": [rule]}))
    arguments = ["check", str(table), "--rules", str(rules), "--fail-on", "sure"]
    assert CliRunner().invoke(app, arguments).exit_code == code
