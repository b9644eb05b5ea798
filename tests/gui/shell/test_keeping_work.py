"""Saving, crashing, discarding, and reading a file another way."""

import os
import subprocess
import sys

from workbench.cleaning.formats.standardise_text import Recase
from workbench.project.unnamed import data_folder, unnamed_paths

PEOPLE = "name,age\nAda,36\nBo,\nCy,7\n"
SHOUT = Recase(columns="name", case="upper")

CRASH = """
import os, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from tests.gui.driver import Driver
from workbench.gui.application import start_window
from workbench.cleaning.formats.standardise_text import Recase

user = Driver(start_window(QApplication([])))
user.open(Path(sys.argv[1]))
user.document.apply(Recase(columns="name", case="upper"))
user.settle()
os._exit(9)
"""


def shouting(user):
    user.document.apply(SHOUT)
    user.settle()
    return user


def test_after_a_crash_the_welcome_screen_offers_the_work_back(new_window, open_text, tmp_path):
    open_text(PEOPLE).save(tmp_path / "named.wbp")
    for name in ("table.csv", "named.wbp"):
        assert subprocess.run([sys.executable, "-c", CRASH, tmp_path / name]).returncode == 9
    (tmp_path / "table.csv").unlink()
    titles = set()
    for offers_left in (2, 1):
        user = new_window()
        assert user.window.welcome.left_work.count() == offers_left
        user.click_button("Go on")
        assert user.column("name") == ["ADA", "BO", "CY"]
        user.press("Ctrl+Z")
        assert user.column("name") == ["Ada", "Bo", "Cy"]
        titles.add(user.window.windowTitle())
    assert titles == {"table.csv – Workbench", "named.wbp – Workbench"}


def test_unnamed_work_is_private_and_is_deleted_when_discarded(user_with):
    user = shouting(user_with(PEOPLE))
    [kept] = unnamed_paths()
    # Windows has no permission bits.
    assert os.name == "nt" or kept.parent.stat().st_mode & 0o077 == 0
    user.menu("File", "Close")
    user.click_button("Cancel")
    assert user.column("name") == ["ADA", "BO", "CY"]
    user.menu("File", "Close")
    user.click_button("Keep for later")
    assert unnamed_paths() == [kept]
    user.click_button("Discard")
    user.click_button("Discard", user.dialog)
    assert unnamed_paths() == []


def test_a_copy_that_a_crash_left_half_written_is_deleted(new_window):
    (leftover := data_folder("unnamed") / ".0a1b.partial").touch()
    os.utime(leftover, (0, 0))
    new_window()
    assert not leftover.exists()


def test_only_looking_leaves_nothing_behind(user_with):
    user_with(PEOPLE).menu("File", "Close")
    assert unnamed_paths() == []


def test_a_saved_project_opens_in_one_window_at_a_time(user_with, new_window, tmp_path):
    user = shouting(user_with(PEOPLE))
    user.tool("Save")
    user.pick_file(tmp_path / "people.wbp")
    assert user.window.windowTitle().startswith("people.wbp")
    assert unnamed_paths() == []
    other = new_window()
    other.open(tmp_path / "people.wbp")
    assert "another Workbench window" in other.window.messages.text
    user.menu("File", "Close")
    other.open(tmp_path / "people.wbp")
    assert other.column("name") == ["ADA", "BO", "CY"]


def test_reading_options_are_previewed_and_steps_carry_over(user_with):
    user = shouting(user_with("name;town\nZoë;Köln\nÅsa;Malmö\n"))
    assert "semicolons" in user.space.rows_bar.account.text()
    user.click(user.space.rows_bar.change)
    dialog = user.dialog
    user.type("cp1252", dialog.form.editors["encoding"].box.lineEdit())
    assert dialog.grid.sheet.text(0, 1) == "KÃ¶ln"
    user.click(dialog.read)
    assert user.column("town") == ["KÃ¶ln", "MalmÃ¶"]
    assert user.column("name")[0] == "ZOÃ«"
    assert len(unnamed_paths()) == 2
