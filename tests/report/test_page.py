import hashlib
import re

import pytest

import workbench
from tests.report.reading import report_of
from tests.support import project_of
from workbench.history.annotations import source_note
from workbench.report.account import Account
from workbench.report.pdf import SETTING, find_browser
from workbench.report.quality import Share

PEOPLE = """\
id,city,age,car,plate
p1,Rome,30,yes,AB1
p2, Rome,,no,
p3,Oslo ,50,yes,AB3
p4,Oslo,200,yes,AB4
p4,Oslo,200,yes,AB4
"""


def account_of(project):
    return Account(project.exporter.subject(None))


@pytest.fixture
def people(open_text):
    project = open_text(PEOPLE)
    project.add_rule({"rule": "range", "column": "age", "max": 120})
    project.apply({"step": "remove_duplicates"})
    [spaces] = [finding for finding in project.check() if finding.kind == "format"]
    project.judge(spaces, rows=[3], note="As on the passport")
    project.apply({"step": "trim", "columns": ["city"], "rows": [2]})
    filled = project.apply({"step": "impute", "columns": ["age"], "method": "median"})
    project.note_step(filled, "Agreed with the clinic")
    project.apply({"step": "describe_column", "column": "age", "description": "In years"})
    project.describe_source("Typed in at the front desk")
    return project


def test_the_report_tells_the_whole_story(people, tmp_path):
    people.export(tmp_path / "out.csv")
    text = report_of(people, tmp_path)
    for name in ("table.csv", "out.csv"):
        assert hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() in text
    for fact in (
        "Rows in the source | 5 |",
        "( step 1 ) | −1 | Rows in the output | 4 |",
        "Fill with: The median",
        "median: 50 Learned from all 4 rows",
        "Row 2 | city | · Rome | → | Rome |",
        "Agreed with the clinic",
        "age is at most 120 | 2 | 1 | 4 |",
        "“Oslo ” in row 3 of city | As on the passport",
        "Typed in at the front desk",
        "1 imputed cell and 0 synthetic rows",
        "| In years |",
        "pyarrow",
    ):
        assert fact in text


def test_each_measure_has_its_known_value(people):
    account = account_of(people)
    age, city = people.table["age"].id, people.table["city"].id
    assert account.before.by_column[age]["Completeness"] == Share(4, 5)
    assert account.before.by_column[age]["Accuracy"] == Share(2, 4)
    assert account.before.by_column[city]["Consistency"] == Share(3, 5)
    assert account.before.overall["Uniqueness"] == Share(4, 5)
    assert account.after.by_column[age]["Completeness"] == Share(4, 4)
    assert account.after.by_column[age]["Accuracy"] == Share(3, 4)
    assert account.after.by_column[age]["Believability"] == Share(3, 4)
    assert account.after.by_column[city]["Consistency"] == Share(4, 4)
    assert account.after.overall["Uniqueness"] == Share(4, 4)
    assert account.after.overall["Interpretability"] == Share(1, 5)
    assert str(Share(999_999, 1_000_000)) == "99.9%"


def test_every_problem_has_one_outcome(people, tmp_path):
    people.apply({"step": "declare_not_applicable", "columns": ["plate"]})
    assert "Not applicable | Gaps | plate | In every row" in report_of(people, tmp_path)
    outcomes = account_of(people).outcomes
    assert +outcomes["format"] == {"found": 2, "fixed": 1, "genuine": 1}
    assert +outcomes["range"] == {"found": 2, "removed": 1, "open": 1}
    assert +outcomes["gap"] == {"found": 2, "fixed": 1, "genuine": 1}
    for counts in outcomes.values():
        assert 2 * (counts["found"] + counts["later"]) == counts.total()


def test_it_says_which_rows_a_step_learned_from(open_text, tmp_path):
    project = open_text("part,x\na,1\na,3\na,\nb,90\n")
    project.apply({"step": "split", "method": "by_value", "column": "part", "test_value": "b"})
    project.apply({"step": "impute", "columns": ["x"], "method": "mean"})
    assert "mean: 2 Learned from the 3 training rows" in report_of(project, tmp_path)
    project.save_recipe(tmp_path / "recipe.json")
    later = open_text("part,x\na,7\na,\nb,90\n", "later.csv")
    later.replay(tmp_path / "recipe.json")
    assert "kept from a recipe" in report_of(later, tmp_path)


def test_the_page_needs_nothing_else_and_runs_no_cell(open_text, tmp_path):
    project = open_text("id,<script>a</script>\n1, <img src=x>\n2,b\n3,b\n")
    project.accept("sure")
    project.describe_source("<link rel=x>")
    project.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;img src=x&gt;" in page
    assert not re.search(r"<script|<img|<link|https?://|url\(", page)


def test_the_page_does_not_grow_with_the_table(tmp_path):
    sizes = []
    for rows in (500, 20_000):
        project = project_of(x=[f" {n % 400}" for n in range(rows)])
        project.apply({"step": "trim", "columns": ["x"]})
        project.apply({"step": "delete_rows", "rows": list(range(1, rows // 2))})
        sizes.append(len(report_of(project, tmp_path)))
    assert sizes[1] < 1.2 * sizes[0]


@pytest.mark.parametrize("cells", [[], ["", ""], ["1e308", "-1e308", " 1e999"]])
def test_degenerate_tables_have_a_report(cells, tmp_path):
    project = project_of(x=cells)
    project.apply({"step": "trim", "columns": ["x"]})
    assert f"Rows in the output | {len(cells)} |" in report_of(project, tmp_path)


def test_the_note_on_the_source_is_kept_and_can_be_undone(people, tmp_path):
    people.apply({"step": "trim", "columns": ["city"]})
    people.save(tmp_path / "people.wbp")
    opened = workbench.open(tmp_path / "people.wbp")
    assert source_note(opened.history.snapshot()) == "Typed in at the front desk"
    opened.undo()
    opened.undo()
    assert source_note(opened.history.snapshot()) == ""


@pytest.mark.skipif(not find_browser(), reason="needs Chrome, Chromium or Edge")
def test_the_report_prints_to_pdf(people, tmp_path):
    people.report(tmp_path / "report.pdf")
    pdf = (tmp_path / "report.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"Cleaning report: table.csv" in pdf
    assert not list(tmp_path.glob("*.partial"))


def test_without_a_browser_it_points_to_print(people, tmp_path, monkeypatch):
    monkeypatch.setenv(SETTING, str(tmp_path / "no browser"))
    with pytest.raises(workbench.WorkbenchError, match="choose Print"):
        people.export_all(tmp_path / "out.csv", ["pdf"])
    assert not (tmp_path / "out.csv").exists()
