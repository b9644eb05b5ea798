import hashlib
import re


def test_the_report_accounts_for_each_step(open_text, tmp_path):
    project = open_text("id,x\nr1,10\nr2,\nr3,40\n")
    project.apply({"step": "impute", "columns": ["x"], "method": "mean"})
    project.export(tmp_path / "out.csv")
    project.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    for name in ("table.csv", "out.csv"):
        assert hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() in page
    for fact in ("The mean", "mean: 25", "1 cell changed"):
        assert fact in page


def test_the_page_needs_nothing_else_and_runs_no_cell(open_text, tmp_path):
    project = open_text("id,<script>a</script>\n1, <img src=x>\n2,b\n")
    project.accept("sure")
    project.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;img src=x&gt;" in page
    assert not re.search(r"<script|<img|<link|https?://", page)
