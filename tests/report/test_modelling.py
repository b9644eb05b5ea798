"""What the report and `workbench clean` say and write of a table that is meant for a model."""

import re

import pandas as pd
import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli.commands import app
from workbench.errors import WorkbenchError
from workbench.project.verifying import verify


@pytest.fixture
def source(tmp_path):
    lines = (f"{n * n % 17},{'ab'[n % 3 > 0]},{'<won>' if n % 4 else 'lost'}" for n in range(40))
    (path := tmp_path / "deals.csv").write_text("\n".join(["size,kind,deal", *lines]))
    return path


def section(report):
    (part,) = re.findall(r'(?s)<section id="modelling">.*?</section>', report.read_text("utf-8"))
    return " ".join(re.sub("<.*?>", " ", part).split())


def test_clean_writes_the_parts_and_a_report_that_compares_models(source, tmp_path):
    out, report = tmp_path / "out.csv", tmp_path / "out.report.html"
    arguments = ["clean", source, "-o", out, "--target", "deal", "--with", "report"]
    result = CliRunner().invoke(app, [*map(str, arguments), "--with", "ledger"])
    assert result.exit_code == 0
    assert "Not ready" not in result.output
    assert pd.read_csv(tmp_path / "out_test.csv").shape == (8, 3)
    assert verify(source, tmp_path / "out.ledger.csv", tmp_path / "out_train.csv")
    text = section(report)
    assert "0 24 75.0% 6 75.0% 1 8 25.0% 2 25.0% Rows 32 8 Ready" in text
    assert re.search(r"Did it help\? F1: .* Linear [\d.]+ → [\d.]+", text)


def test_an_unready_table_is_called_so_and_its_classes_can_be_withheld(source, tmp_path):
    project, out = workbench.open(source), tmp_path / "out.csv"
    assert project.export_all(out, []).notes == ()
    with pytest.raises(WorkbenchError, match="not split"):
        project.export_all(tmp_path / "other.csv", [], parts=True)
    assert not (tmp_path / "other.csv").exists()
    project.apply({"step": "set_meaning", "columns": ["deal"], "role": "target"})
    exported = project.export_all(out, ["report"])
    assert exported.notes == ("Not ready for a model: missing split, text in the target and text.",)
    assert "&lt;won&gt; 30 75.0%" in section(exported.companions["report"])
    project.report(tmp_path / "bare.html", values=False)
    assert "Group 1 30 75.0%" in section(tmp_path / "bare.html")
    project.apply({"step": "split"})
    assert project.export_parts(out)[0].notes[0].startswith("Not ready")
