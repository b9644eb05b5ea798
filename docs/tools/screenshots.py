"""Retakes the screenshots: xvfb-run -s "-screen 0 1600x1000x24" python -m docs.tools.screenshots"""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from docs.tools.tutorial import walk
from tests.gui.driver import Driver
from tests.private_folders import folders_within
from workbench.gui.shell.window import MainWindow

FOLDER = Path(__file__).resolve().parent.parent / "screenshots"


def new_user(width, height):
    window = MainWindow()
    window.set_theme("light")
    window.showNormal()
    window.resize(width, height)
    user = Driver(window)
    user.settle()
    return user


def take(user, name):
    user.settle()
    (QApplication.activeModalWidget() or user.window).grab().save(str(FOLDER / f"{name}.png"))


def take_tutorial():
    user = new_user(1280, 720)
    for moment in walk(user, "hospital_clean.csv"):
        if moment in ("problem", "duplicates", "export"):
            take(user, f"tutorial-{moment}")
    user.window.close_at_once()


def take_overviews():
    user = new_user(1560, 900)
    user.window.preferences.wants_guide = False
    user.click(user.window.welcome.samples[0])
    user.click_cell(12, "age")
    user.click_cell(3, "city")
    take(user, "main")
    user.window.set_theme("dark")
    user.tab(user.space.tabs["right"], "Scaling")
    user.click_button("Fix everything sure…")
    take(user, "preview")
    user.window.close_at_once()


if __name__ == "__main__":
    app = QApplication([])
    for take_some in (take_tutorial, take_overviews):
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(folders_within(home), HOME=home)
            take_some()
