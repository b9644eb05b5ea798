from pathlib import Path

from tests.cli.test_commands import run  # noqa: F401 (a fixture)


def test_verify_exits_with_0_1_or_2(run):  # noqa: F811
    run("clean orders.csv -o out.csv --accept sure --no-header --ledger l.csv")
    status, output = run("verify orders.csv l.csv out.csv")
    assert (status, output[:9]) == (0, "Verified.")
    Path("out.csv").write_text(Path("out.csv").read_text("utf-8").replace("30", "31"))
    status, output = run("verify orders.csv l.csv out.csv")
    assert status == 1
    assert "Row 4 of the output (id 4) has “31” in “column_3”" in output
    assert run("verify orders.csv out.csv l.csv")[0] == 2
    assert run("verify orders.csv l.csv missing.csv")[0] == 2


def test_clean_writes_further_files_and_takes_a_note(run):  # noqa: F811
    options = "--with prov --with changed --report r.html --source-note Till-7 --no-values"
    assert run(f"clean orders.csv -o out.csv --accept sure {options}")[0] == 0
    assert "Till-7" in Path("out.prov.json").read_text("utf-8")
    assert "1,city,1,Rome,10" in Path("out.changed.csv").read_text("utf-8")
    assert "Till-7" in Path("r.html").read_text("utf-8")
    assert "Rome" not in Path("r.html").read_text("utf-8")


def test_clean_writes_nothing_if_one_file_cannot_be_written(run):  # noqa: F811
    assert run("clean orders.csv -o out.csv --report nowhere/r.html")[0] == 2
    assert [path.name for path in Path().iterdir()] == ["orders.csv"]
