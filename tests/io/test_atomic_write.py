import os
import shutil
import sys
from pathlib import Path

import pytest

from workbench.errors import WorkbenchError
from workbench.io.atomic_write import replacing, staged_files


def write_alone(path):
    with replacing(path) as file:
        file.write(b"new")


def write_together(path):
    with staged_files([path]) as drafts:
        write_alone(drafts[path])


@pytest.fixture(params=[write_alone, write_together])
def write(request):
    return request.param


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    return path


def test_a_read_only_file_stays(write, old):
    old.chmod(0o444)
    with pytest.raises(WorkbenchError, match="read-only"):
        write(old)
    assert [path.read_text("utf-8") for path in old.parent.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="named pipes and permission bits")
def test_a_pipe_stays_and_a_private_file_stays_private(write, old, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with pytest.raises(WorkbenchError, match="not a file"):
        write(pipe)
    assert pipe.is_fifo()
    old.chmod(0o600)
    write(old)
    assert (old.read_text("utf-8"), old.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_disk_without_permissions_can_be_written(write, old, monkeypatch):
    def refuse(*_):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr(shutil, "copymode", refuse)
    write(old)
    assert old.read_text("utf-8") == "new"


def test_a_file_that_windows_holds_open_is_explained(write, old, monkeypatch):
    held, replace = PermissionError(13, "Access is denied"), Path.replace
    held.winerror = 5

    def unless_held(source, target):
        if old in (source, target):
            raise held
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", unless_held)
    with pytest.raises(WorkbenchError, match="another program has it open"):
        write(old)
    assert [path.read_text("utf-8") for path in old.parent.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems sync by other calls.")
@pytest.mark.parametrize("write", [write_alone, write_together])
def test_the_folder_is_synced_once_the_file_is_in_it(tmp_path, monkeypatch, write):
    path, synced = tmp_path / "out.csv", []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.fstat(fd).st_ino, path.exists())))
    write(path)
    assert (path.stat().st_ino, False) in synced
    assert synced[-1] == (tmp_path.stat().st_ino, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fcntl.")
def test_on_macos_the_drive_is_asked_to_empty_its_cache(tmp_path, monkeypatch):
    import fcntl

    asked = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, command: asked.append(command))
    write_alone(tmp_path / "out.csv")
    assert asked == [51, 51]
