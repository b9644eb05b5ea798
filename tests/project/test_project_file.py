import os
import random
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import workbench
from tests.support import cells, contents, flagged
from workbench.cleaning.formats.standardise_text import Recase
from workbench.errors import WorkbenchError

PEOPLE = "name,age\nAda,36\nBo,\nCy,7\n"
SHOUT = {"step": "recase", "columns": ["name"], "case": "upper"}
EDIT = {"step": "edit_cell", "row": 1, "column": "name", "after": "Eve"}


# On Windows, a symbolic link takes an administrator.
link = Path.hardlink_to if os.name == "nt" else Path.symlink_to


@pytest.fixture
def saved(open_text, tmp_path):
    project = open_text(PEOPLE)
    project.apply(SHOUT)
    project.save(tmp_path / "people.wbp")
    return project


def test_a_project_opens_whole_without_its_source(saved, tmp_path):
    saved.add_rule({"rule": "range", "column": "age", "min": 18})
    saved.judge(next(finding for finding in saved.check() if finding.kind == "gap"), note="Unknown")
    saved.apply({"step": "scale", "columns": ["age"]})
    saved.undo()
    (tmp_path / "table.csv").unlink()

    opened = workbench.open(saved.path)
    assert opened.notices == []
    assert opened.source_bytes() == PEOPLE.encode()
    assert flagged(opened, at_least="sure") == {(3, "age")}
    pd.testing.assert_frame_equal(opened.ledger(), saved.ledger())
    assert opened.redo()
    assert cells(opened, "age") == ["1", "", "0"]
    while opened.undo():
        pass
    assert contents(opened.table) == contents(saved.source.table)


def test_types_and_meanings_are_kept(tmp_path):
    when = pd.to_datetime(["2031-01-02 03:04", None]).tz_localize("Europe/Oslo")
    frame = pd.DataFrame({"when": when, "n": pd.array([2**62 + 1, None]), "code": ["007", None]})
    project = workbench.open(frame)
    project.save(tmp_path / "typed.wbp")
    opened = workbench.open(tmp_path / "typed.wbp")
    pd.testing.assert_frame_equal(opened.to_pandas(), project.to_pandas())
    assert [c.meaning for c in opened.table.columns] == [c.meaning for c in project.table.columns]


def test_a_second_writer_is_refused_and_can_save_elsewhere(saved, tmp_path):
    other = workbench.open(saved.path)
    saved.apply({"step": "delete_rows", "rows": [1]})
    with pytest.raises(WorkbenchError, match="another window"):
        other.undo()
    other.save(tmp_path / "other.wbp")
    assert other.undo()
    assert cells(workbench.open(saved.path), "name") == ["BO", "CY"]


@pytest.mark.parametrize("newer", [lambda p: p.apply(EDIT), lambda p: p.undo()])
@pytest.mark.parametrize("name", ["people.wbp", "link.wbp"])
def test_a_stale_project_cannot_save_over_newer_work(saved, tmp_path, newer, name):
    stale = workbench.open(saved.path)
    newer(saved)
    link(tmp_path / "link.wbp", saved.path)
    before = saved.path.read_bytes()
    with pytest.raises(WorkbenchError, match="would erase"):
        stale.save(tmp_path / name)
    assert saved.path.read_bytes() == before
    assert not list(tmp_path.glob(".*"))


def test_nor_by_way_of_another_name(saved, tmp_path):
    stale = workbench.open(saved.path)
    saved.apply(EDIT)
    stale.save(tmp_path / "other.wbp")
    moved = saved.path.rename(tmp_path / "moved.wbp")
    with pytest.raises(WorkbenchError, match="would erase"):
        stale.save(moved)
    assert cells(workbench.open(moved), "name")[0] == "Eve"


def test_an_older_copy_and_another_project_may_be_replaced(saved, open_text, tmp_path):
    backup = shutil.copy(saved.path, tmp_path / "backup.wbp")
    saved.apply(EDIT)
    saved.save(saved.path)
    workbench.open(saved.path).save(backup)
    assert cells(workbench.open(backup), "name")[0] == "Eve"
    open_text(PEOPLE).save(backup)
    assert workbench.open(backup).steps == []


@pytest.mark.parametrize("is_reopened", [False, True])
@pytest.mark.parametrize("fate", ["moved", "deleted", "overwritten", "replaced"])
def test_the_source_outlives_the_project_file(saved, open_text, tmp_path, fate, is_reopened):
    project = workbench.open(saved.path) if is_reopened else saved
    {
        "moved": lambda path: path.rename(tmp_path / "moved.wbp"),
        "deleted": lambda path: path.unlink(),
        "overwritten": lambda path: path.write_bytes(b"junk"),
        "replaced": open_text("a,b\n1,2\n", "other.csv").save,
    }[fate](saved.path)
    project.save(tmp_path / "again.wbp")
    assert workbench.open(tmp_path / "again.wbp").source_bytes() == PEOPLE.encode()


def test_every_write_asks_for_a_full_sync(saved, monkeypatch):
    said, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(said.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    saved.apply(EDIT)
    assert said.index("PRAGMA fullfsync = ON") < said.index("BEGIN IMMEDIATE")


def test_a_full_disk_refuses_the_action_and_damages_nothing(saved):
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of a file.")
    before = saved.path.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) - 1, limits[1]))
    try:
        with pytest.raises(WorkbenchError, match="disk is full"):
            saved.apply({"step": "edit_cell", "row": 1, "column": "name", "after": "x" * 50_000})
        with pytest.raises(WorkbenchError, match="disk is full"):
            saved.save(saved.path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert cells(saved, "name") == cells(workbench.open(saved.path), "name") == ["ADA", "BO", "CY"]
    assert saved.undo()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 99", "newer version"),
        ("PRAGMA application_id = 0", "not a Workbench project"),
        ("DELETE FROM records WHERE kind = 'revision' AND id = 1", "damaged"),
        ("CREATE TRIGGER t AFTER INSERT ON records BEGIN SELECT 1; END", "damaged"),
    ],
)
def test_a_foreign_file_is_explained_and_left_alone(saved, change, cause):
    with closing(sqlite3.connect(saved.path, isolation_level=None)) as connection:
        connection.execute(change)
    before = saved.path.read_bytes()
    with pytest.raises(WorkbenchError, match=cause):
        workbench.open(saved.path)
    assert saved.path.read_bytes() == before


def test_damage_anywhere_is_reported_or_harmless(saved, tmp_path):
    whole, chance, refused = saved.path.read_bytes(), random.Random(3), 0
    used = [place for place, byte in enumerate(whole) if byte]
    for place in chance.sample(used, 150):
        flipped = whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]
        (tmp_path / "damaged.wbp").write_bytes(chance.choice([flipped, flipped, whole[:place]]))
        try:
            assert contents(workbench.open(tmp_path / "damaged.wbp").table) == contents(saved.table)
        except WorkbenchError:
            refused += 1
    assert refused > 100


def test_a_step_that_now_replays_differently_is_named(saved, monkeypatch):
    monkeypatch.setattr(Recase, "rewrite", lambda _, column: column.distinct)
    assert "Step 1" in workbench.open(saved.path).notices[0]


def test_no_export_replaces_the_source_or_the_project(saved, tmp_path):
    link(tmp_path / "link.csv", tmp_path / "table.csv")
    for write in (saved.export, saved.export_ledger, saved.report, saved.save_recipe):
        for name in ("table.csv", "link.csv", "people.wbp"):
            with pytest.raises(WorkbenchError, match="Choose another name"):
                write(tmp_path / name)
    assert (tmp_path / "table.csv").read_text("utf-8") == PEOPLE
