"""A large file's first rows show while the rest is read."""

import threading

import pytest
from PySide6.QtTest import QTest

from workbench import progress
from workbench.cleaning.formats.standardise_text import Recase
from workbench.errors import WorkbenchError
from workbench.project.project import Project


@pytest.fixture
def open_slowly(user, tmp_path, monkeypatch):
    """Start to open a file, which is read only once the returned event is set."""

    def open_slowly(error=None):
        may_read, read = threading.Event(), Project.open

        def slowly(path):
            while not may_read.wait(0.005):
                progress.report()
            if error:
                raise WorkbenchError(error)
            return read(path)

        monkeypatch.setattr("workbench.io.first_rows.LARGE_TEXT_BYTES", 0)
        monkeypatch.setattr("workbench.io.first_rows.MANY_ROWS", 0)
        monkeypatch.setattr(Project, "open", slowly)
        (path := tmp_path / "large.csv").write_text("n,a\n" + "1,2\n" * 300)
        user.window._open_file(path)
        user.wait_until(lambda: user.window.first_rows and user.window.first_rows.isVisible())
        return may_read

    return open_slowly


def test_the_table_takes_over_where_the_first_rows_were_scrolled_to(user, open_slowly):
    may_read = open_slowly()
    grid = user.window.first_rows.grid
    assert len(grid.sheet.rows) == 200
    grid.verticalScrollBar().setValue(50)
    may_read.set()
    user.settle()
    assert (user.window.first_rows, len(user.document.table)) == (None, 300)
    assert user.grid.rowAt(0) == 50


def test_cancelling_goes_back_to_the_welcome_screen(user, open_slowly):
    open_slowly()
    user.wait_until(user.window.status.cancel.isVisible)
    user.click(user.window.status.cancel)
    assert user.window.welcome.isVisible()


def test_the_open_project_is_out_of_reach_and_outlives_a_late_error(user_with, open_slowly):
    user = user_with("name\nada\nbo\n")
    user.document.apply(Recase(columns=["name"], case="upper"))
    user.settle()
    may_read = open_slowly("line 9,000 is not valid.")
    QTest.keySequence(user.window.first_rows.grid, "Ctrl+Z")
    may_read.set()
    user.settle()
    assert user.window.messages.isVisible()
    assert user.grid.isVisible()
    assert user.column("name") == ["ADA", "BO"]
    user.press("Ctrl+Z")
    assert user.column("name") == ["ada", "bo"]
