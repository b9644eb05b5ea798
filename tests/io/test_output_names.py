"""Every file that goes out holds the format that its name says, or is refused."""

import json
from functools import partial

import pandas as pd
import pytest

import workbench
from workbench.errors import WorkbenchError
from workbench.project.verifying import verify

READERS = {
    ".csv": pd.read_csv,
    ".TSV": partial(pd.read_csv, sep="\t"),
    ".xlsx": partial(pd.read_excel, engine="openpyxl"),
    ".parquet": pd.read_parquet,
    ".jsonl": partial(pd.read_json, lines=True),
    ".Json": lambda path: pd.DataFrame(json.loads(path.read_text("utf-8"))),
}


@pytest.fixture
def project(tmp_path):
    text = 'town,note\n Lund,=A1\nMalmö,"a\tb\r\nc"\nUmeå,007\nKiruna,\nVisby ,x\n'
    (tmp_path / "towns.csv").write_bytes(text.encode())
    project = workbench.open(tmp_path / "towns.csv")
    project.apply({"step": "trim", "columns": ["town"]})
    project.apply({"step": "delete_rows", "rows": [2]})
    return project


@pytest.mark.parametrize("ending", READERS)
def test_listings_go_out_in_every_table_format(project, tmp_path, ending):
    paths = {n: tmp_path / f"{n}{ending}" for n in ("ledger", "changed", "removed", "findings")}
    project.export_all(output := tmp_path / f"out{ending}", paths)
    read = READERS[ending]
    assert read(output)["town"].tolist() == ["Lund", "Umeå", "Kiruna", "Visby"]
    assert read(paths["ledger"])["after"].tolist()[:2] == ["Lund", "Visby"]
    assert read(paths["changed"])["town"].tolist() == ["Lund", "Visby"]
    assert read(paths["removed"])["town"].tolist() == ["Malmö"]
    assert len(read(paths["findings"])) == len(project.findings())
    assert verify(project.source.path, paths["ledger"], output)


@pytest.mark.parametrize("ending", READERS)
def test_a_ledger_without_lines_verifies(project, tmp_path, ending):
    untouched = workbench.open(project.source.path)
    untouched.export_all(tmp_path / "out.json", {"ledger": tmp_path / f"ledger{ending}"})
    assert verify(project.source.path, tmp_path / f"ledger{ending}", tmp_path / "out.json")


@pytest.mark.parametrize(
    ("method", "name"),
    [
        ("export", "out.csv.gz"),
        ("export", "out.xls"),
        ("export_findings", "found.html"),
        ("export_ledger", "ledger.csv.gz"),
        ("report", "report.docx"),
        ("report", "report.json"),
        ("save_recipe", "recipe.yaml"),
        ("save_rules", "rules.csv"),
        ("save_script", "clean.ipynb"),
    ],
)
def test_a_name_that_promises_another_format_is_refused(project, tmp_path, method, name):
    with pytest.raises(WorkbenchError, match="end it in"):
        getattr(project, method)(tmp_path / name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("companion", "name"),
    [("report", "a.pdf"), ("pdf", "a.html"), ("marked", "a.csv"), ("prov", "a.xml")],
)
def test_a_misnamed_companion_stops_the_whole_export(project, tmp_path, companion, name):
    with pytest.raises(WorkbenchError, match="end it in"):
        project.export_all(tmp_path / "out.csv", {companion: tmp_path / name})
    assert [path.name for path in tmp_path.iterdir()] == ["towns.csv"]


def test_pipes_do_not_go_into_a_csv_file(tmp_path):
    (tmp_path / "in.psv").write_text("a|b\n1|2\n")
    workbench.open(tmp_path / "in.psv").export(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8") == "a,b\n1,2\n"
