"""What the report says became of each problem, and that every front counts them alike."""

import re
from pathlib import Path

import pytest

import workbench
from tests.report.reading import report_of
from tests.support import project_of
from workbench.cli import printing
from workbench.engine.problem_counts import tally
from workbench.gui.state.problems import Problems
from workbench.report.account import Account

SAMPLES = Path(__file__).parents[2] / "sample_data"
TOWNS = ["Bern ", "Oslo", " Lyon", "Bern", "Oslo", "Lyon"] + ["Bern", "Oslo", "Lyon"] * 8
SHOPS = {
    "zone": ["north"] * 6 + ["south", "west"] * 12,
    "town": TOWNS,
    "staff": ["", *(3 + n * 7 % 11 for n in range(29))],
    "floor": [100 + n * 37 % 61 for n in range(30)],
}
TRIM = {"step": "trim", "columns": ["town"]}
GROUP = {"step": "aggregate", "by": ["zone"], "summaries": [{"summary": "rows"}]}
SOUTH = {"column": "zone", "test": "is", "value": "south"}
LOSSES = [
    (GROUP, 3),
    ({"step": "pivot", "names_from": "zone", "values_from": "staff", "by": ["floor"]}, 3),
    ({"step": "unpivot", "columns": ["staff", "floor"]}, 3),
    ({"step": "delete_columns", "columns": ["town", "staff"]}, 3),
    ({"step": "delete_rows", "rows": [1, 2]}, 2),
    ({"step": "delete_incomplete_rows", "columns": ["staff"]}, 2),
    ({"step": "filter_rows", "action": "keep", "where": [SOUTH]}, 3),
    ({"step": "encode", "columns": ["town"], "method": "one_hot"}, 2),
    ({"step": "pseudonymise", "columns": ["town"]}, 2),
]
MEASURES = ("Completeness", "Accuracy", "Consistency", "Uniqueness")


def account_of(project):
    return Account(project.exporter.subject(None))


@pytest.mark.parametrize(("step", "removed"), LOSSES, ids=[step["step"] for step, _ in LOSSES])
def test_to_lose_a_cell_fixes_nothing_and_improves_no_measure(step, removed):
    project = project_of(**SHOPS)
    project.apply(step)
    account = account_of(project)
    assert (account.totals["fixed"], account.totals["removed"]) == (0, removed)
    assert account.totals["open"] == tally(project.check()).total()
    for name in MEASURES:
        assert account.after.overall[name] == account.before.overall[name]
    for counts in account.outcomes.values():
        assert 2 * (counts["found"] + counts["later"]) == counts.total()


@pytest.mark.parametrize("step", [GROUP, LOSSES[7][0], LOSSES[8][0]], ids=lambda s: s["step"])
def test_what_was_fixed_before_it_was_summarised_stays_fixed(step):
    project = project_of(**SHOPS)
    project.apply(TRIM | {"rows": [1]})
    project.apply(step)
    account = account_of(project)
    assert +account.outcomes["format"] == {"found": 2, "fixed": 1, "removed": 1}
    assert account.before.overall["Consistency"].lacking == 2
    assert account.after.overall["Consistency"].lacking == 1


def test_a_summary_has_no_quality_to_compare(tmp_path):
    project = project_of(**SHOPS)
    project.apply(GROUP)
    text = report_of(project, tmp_path)
    assert "0 fixed 3 not in the output" in text
    assert "Only the source is measured" in text
    assert not re.search(r"After [\d.]+%", text)


def test_a_summary_of_imputed_values_is_no_more_believable_than_they():
    project = project_of(**SHOPS)
    project.apply({"step": "impute", "columns": ["staff"], "method": "median"})
    project.apply(GROUP)
    assert account_of(project).after.overall["Believability"].lacking == 1


def test_removing_a_repeat_fixes_it_only_if_its_twin_stays():
    doubled = {name: [*values, values[6], values[7]] for name, values in SHOPS.items()}
    project = project_of(**doubled)
    project.apply({"step": "filter_rows", "action": "remove", "where": [SOUTH]})
    project.apply({"step": "remove_duplicates"})
    account = account_of(project)
    assert +account.outcomes["duplicate"] == {"found": 4, "fixed": 2, "removed": 2}
    assert [q.overall["Uniqueness"].lacking for q in (account.before, account.after)] == [1, 0]


def test_removing_a_totals_row_fixes_it(open_text):
    lines = [f"Part {n},{n + 3}" for n in range(20)]
    project = open_text("\n".join(["item,count", *lines, "Total,250"]))
    project.accept("likely")
    assert +account_of(project).outcomes["structure"] == {"found": 1, "fixed": 1}
    project.undo()
    project.apply({"step": "delete_rows", "rows": list(range(12, 22))})
    assert +account_of(project).outcomes["structure"] == {"found": 1, "removed": 1}


def test_a_cell_that_two_findings_flag_is_one_problem():
    project = project_of(**SHOPS)
    project.add_rule({"rule": "required", "column": "staff"})
    project.add_rule({"rule": "pattern", "column": "town", "pattern": "Bern|Oslo|Lyon"})
    assert sum(finding.count for finding in project.check()) > 3
    assert tally(project.check()).total() == account_of(project).totals["open"] == 3


def test_window_command_line_and_report_count_alike(capsys, tmp_path):
    project = workbench.open(SAMPLES / "hospital_readmissions.csv")
    project.load_rules(SAMPLES / "hospital_readmissions.rules.json")
    at_first = len(project.findings().drop_duplicates(["row", "column"]))
    for _ in range(2):
        found, lines = project.check(), project.findings()
        count = len(lines.drop_duplicates(["row", "column"]))
        assert count < len(lines)
        printing.findings(found, project.table)
        assert f"{count:,} problems in" in capsys.readouterr().out
        problems, account = Problems(project.table, found), account_of(project)
        assert problems.count == account.totals["open"] == count
        assert problems.count - problems.definite_count == account.only_possible
        assert account.totals["found"] == at_first
        project.accept("sure")
