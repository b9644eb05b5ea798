import csv
import io
import subprocess
import sys
from pathlib import Path

import pytest

import workbench
from tests.support import NO_SUCH_FILE
from workbench.__main__ import main

ORDERS = "id,city,price\n1, Rome,10\n2,Rome,\n3,Oslo,30\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("orders.csv").write_text(ORDERS)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["workbench", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, "".join(capsys.readouterr())

    return run


def test_check_lists_problems_and_fails_on_request(run):
    status, output = run("check orders.csv --findings found.csv")
    assert status == 0
    assert "spaces" in output
    lines = list(csv.DictReader(Path("found.csv").read_text("utf-8").splitlines()))
    assert {("1", "city", "format"), ("2", "price", "gap")} <= {
        (line["row"], line["column"], line["kind"]) for line in lines
    }
    assert run("check orders.csv --fail-on likely")[0] == 1
    assert run("check orders.csv --fail-on sure --skip gap --skip format")[0] == 0


def test_only_an_input_that_names_no_file_is_a_pattern(run):
    Path("sales1.csv").write_text("id,city\n1,Bern\n")
    Path("sales[1].csv").write_text("id,city\n2,Graz\n")
    Path("recipe.json").write_text('{"steps": []}')
    assert run("clean sales[1].csv -o order[s].csv")[0] == 0
    assert Path("order[s].csv").read_text("utf-8") == "id,city\n2,Graz\n"
    assert Path("orders.csv").read_text("utf-8") == ORDERS
    for given, cities in (("sales[1].csv", ["Graz"]), ("sales*.csv", ["Bern", "Graz"])):
        assert run(f"batch recipe.json {given} -o {len(cities)}")[0] == 0
        parts = sorted(Path(str(len(cities)), "data").glob("*.csv"))
        assert [part.read_text("utf-8").split(",")[-1].strip() for part in parts] == cities


@pytest.mark.parametrize(
    "line", ["clean *.csv -o", "check *.csv --findings", "clean *.csv -o x.tsv --ledger"]
)
def test_a_file_that_a_pattern_matched_is_not_overwritten(run, line):
    assert run(f"{line} orders.csv")[0] == 2
    assert Path("orders.csv").read_text("utf-8") == ORDERS


def test_check_takes_rules_and_reading_options(run):
    Path("rules.json").write_text('{"rules": [{"rule": "range", "column": "price", "max": 20}]}')
    assert (
        run("check orders.csv --rules rules.json --skip gap --skip format --fail-on sure")[0] == 1
    )
    assert "4 rows" in run("check orders.csv --no-header")[1]


def test_clean_changes_nothing_unless_asked(run):
    assert run("clean orders.csv -o out.csv")[0] == 0
    assert Path("out.csv").read_text("utf-8") == ORDERS


def test_clean_accepts_fixes_and_writes_every_account(run):
    outputs = "--report r.html --ledger l.csv --save-recipe r.json"
    assert run(f"clean orders.csv -o out.csv --accept sure {outputs}")[0] == 0
    assert Path("out.csv").read_text("utf-8") == ORDERS.replace(" Rome", "Rome")
    assert "1,changed,1,city, Rome,Rome" in Path("l.csv").read_text("utf-8")
    assert "Trimmed spaces in city" in Path("r.html").read_text("utf-8")
    run("clean orders.csv -o again.csv --recipe r.json")
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()


def test_a_recipe_keeps_what_it_learned_and_leaves_hand_edits_behind(run):
    project = workbench.open("orders.csv")
    project.apply({"step": "edit_cell", "row": 3, "column": "city", "after": "Bergen"})
    project.apply({"step": "impute", "columns": ["price"], "method": "mean"})
    project.save_recipe("r.json")
    Path("next.csv").write_text("id,city,price\n7,Lyon,4\n8,Lyon,\n9,Oslo,6\n")
    assert "Skipped step 1" in run("clean next.csv -o out.csv --recipe r.json")[1]
    assert Path("out.csv").read_text("utf-8").endswith("8,Lyon,20\n9,Oslo,6\n")
    run("clean next.csv -o out.csv --recipe r.json --refit")
    assert Path("out.csv").read_text("utf-8").endswith("8,Lyon,5\n9,Oslo,6\n")


def test_a_project_is_read_but_not_changed(run):
    workbench.open("orders.csv").save("orders.wbp")
    before = Path("orders.wbp").read_bytes()
    assert run("clean orders.wbp -o out.csv --accept sure")[0] == 0
    assert Path("orders.wbp").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check missing.csv", NO_SUCH_FILE),
        ("check *.tsv", "no file has or matches"),
        ("check orders.csv --skip typos", "no kind of problem"),
        ("check orders.csv --rules orders.csv", "named twice"),
        ("clean orders.csv -o orders.csv --accept sure", "--replace-source"),
        ("clean orders.csv -o out.csv --ledger out.csv", "named twice"),
        ("clean orders.csv -o nowhere/out.csv", "Cannot write"),
        ("clean orders.csv -o out.csv --recipe missing.json", NO_SUCH_FILE),
    ],
)
def test_bad_input_is_explained(run, line, cause):
    status, output = run(line)
    assert status == 2
    assert cause in output
    assert [path.name for path in Path().iterdir()] == ["orders.csv"]
    assert Path("orders.csv").read_text("utf-8") == ORDERS


def test_help_does_not_wait_for_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "clean", "--help"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pyarrow", "pandas", "PySide6"}


def test_letters_that_the_output_cannot_encode_do_no_harm(run, monkeypatch):
    Path("towns.csv").write_text("id,Łódź\n1, a\n2,b\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(said := io.BytesIO(), "cp1252"))
    assert run("check towns.csv")[0] == 0
    assert b"\\u0141\xf3d" in said.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_points_to_check(run, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    status, output = run("orders.csv")
    assert status == 2
    assert "workbench check" in output
