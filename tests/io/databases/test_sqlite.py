import gzip
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

import workbench
from tests.io.support import rows_of
from workbench import progress
from workbench.errors import CancelledError, WorkbenchError
from workbench.io.databases import sqlite
from workbench.io.options import ReadOptions
from workbench.project.verifying import verify

PARTS = [
    ["code", "qty", "serial", "photo"],
    ["007", "4", "9007199254740993", "0xff00"],
    ["NA", "four", "0.5", ""],
]


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript(
            """CREATE TABLE parts (code TEXT, qty, serial, photo BLOB);
            INSERT INTO parts VALUES ('007', 4, 9007199254740993, x'ff00');
            INSERT INTO parts VALUES ('NA', 'four', .5, NULL);
            CREATE TABLE "the ""staff" (name); INSERT INTO "the ""staff" VALUES ('Ottoline')"""
        )
    return Path("shop.db")


def test_a_table_keeps_every_value_however_its_types_are_mixed(shop, monkeypatch):
    project = workbench.open(shop, table="PARTS")
    assert rows_of(project) == PARTS
    assert project.source.account == ("SQLite", "table “parts”")
    assert rows_of(workbench.open(shop, table='the "staff')) == [["name"], ["Ottoline"]]
    monkeypatch.setattr(sqlite, "_CELLS_AT_ONCE", 4)
    assert rows_of(workbench.open(shop, table="parts")) == PARTS


def test_a_query_may_repeat_names_or_give_no_rows(shop):
    assert rows_of(workbench.open(shop, query="SELECT 1 n, 2 n; -- two")) == [
        ["n", "n_2"],
        ["1", "2"],
    ]
    assert rows_of(workbench.open(shop, query="SELECT code FROM parts WHERE 0")) == [["code"]]


def test_a_database_opens_from_an_archive_and_within_a_stack(shop):
    Path("old.db.gz").write_bytes(gzip.compress(shop.read_bytes()))
    stack = workbench.open([shop, "old.db.gz"], table="parts")
    assert [row[:-1] for row in rows_of(stack)] == [*PARTS, *PARTS[1:]]


def test_what_another_program_has_not_yet_merged_from_its_log_is_read(shop):
    with closing(sqlite3.connect(shop)) as other:
        other.executescript("PRAGMA journal_mode = WAL; INSERT INTO parts (code) VALUES ('new')")
        assert rows_of(workbench.open(shop, table="parts"))[-1][0] == "new"


@pytest.mark.parametrize(
    ("reading", "cause"),
    [
        ({}, "choose a table, or give a query. It has “parts” and"),
        ({"table": "part"}, "no table “part”, only “parts”"),
        ({"table": "parts", "query": "SELECT 1"}, "not both"),
        ({"query": "SELECT size FROM parts"}, "no such column: size"),
        ({"query": "DELETE FROM parts RETURNING code"}, "would change the database"),
        ({"query": "DROP TABLE parts"}, "would change the database"),
        ({"query": "VACUUM INTO 'copy.db'"}, "would change the database"),
        ({"query": "SELECT 1; DELETE FROM parts"}, "one statement"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(shop, reading, cause):
    before = shop.read_bytes()
    with pytest.raises(WorkbenchError, match=cause):
        workbench.open(shop, **reading)
    assert (shop.read_bytes(), list(Path().iterdir())) == (before, [shop])


def test_a_locked_or_damaged_file_is_named_so(shop, monkeypatch):
    monkeypatch.setattr(sqlite, "_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(shop)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(WorkbenchError, match="another program has locked it"):
            workbench.open(shop, table="parts")
    shop.write_bytes(shop.read_bytes()[:5000])
    with pytest.raises(WorkbenchError, match="damaged or cut short"):
        workbench.open(shop, table="parts")


def test_an_endless_query_can_be_cancelled(shop):
    def cancel(_):
        raise CancelledError

    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    with pytest.raises(CancelledError), progress.watched_by(cancel):
        workbench.open(shop, query=endless)


def test_a_project_holds_the_rows_that_it_read_and_no_other_table(shop):
    workbench.open(shop, table="parts").save("kept.wbp")
    shop.unlink()
    project = workbench.open("kept.wbp")
    assert rows_of(project) == PARTS
    assert b"four" in project.source_bytes()
    assert b"Ottoline" not in project.source_bytes()
    with pytest.raises(WorkbenchError, match="holds only the rows"):
        project.read_again(ReadOptions(table="other"))


def test_an_export_has_real_types_and_verifies():
    Path("in.csv").write_text('id,"a ""b",cost,day\n007,x,1.50,2026-03-01\n008,,N/A,2026-03-02\n')
    workbench.open("in.csv").export_all("out.sqlite", {"ledger": "ledger.sqlite"})
    with closing(sqlite3.connect("out.sqlite")) as database:
        rows = database.execute('SELECT id, "a ""b", cost, day FROM data').fetchall()
    assert rows == [("007", "x", 1.5, "2026-03-01"), ("008", None, None, "2026-03-02")]
    assert verify("in.csv", "ledger.sqlite", "out.sqlite")
    with closing(sqlite3.connect("out.sqlite")) as database:
        database.executescript("UPDATE data SET cost = 2 WHERE id = '007'")
    assert "“cost”" in verify("in.csv", "ledger.sqlite", "out.sqlite").message


def test_an_export_rounds_nothing():
    frame = pd.DataFrame(
        {"narrow": [0.1], "huge": [2**63], "exact": [Decimal("1234567890.1234567")]}
    )
    written = workbench.open(frame.astype({"narrow": "float32"})).export("out.sqlite")
    assert rows_of(workbench.open("out.sqlite"))[1] == ["0.1", str(2**63), "1234567890.1234567"]
    assert len(written.notes) == 2
    with pytest.raises(WorkbenchError, match="“a” and “A” apart"):
        workbench.open(pd.DataFrame({"a": [1], "A": [2]})).export("out.sqlite")


def test_an_export_replaces_an_earlier_export_but_no_other_database(shop):
    project = workbench.open(shop.rename("shop.sqlite"), table="parts")
    project.export("out.sqlite")
    project.export("out.sqlite")
    with closing(sqlite3.connect("out.sqlite")) as database:
        database.execute("CREATE TABLE mine (n)")
    for name in ("shop.sqlite", "out.sqlite"):
        with pytest.raises(WorkbenchError, match="would be lost"):
            project.export(name, replace_source=True)
