"""Retakes the screenshots: xvfb-run -s "-screen 0 1600x1000x24" python -m docs.tools.screenshots"""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from tests.gui.driver import Driver
from workbench.gui.window import MainWindow

FOLDER = Path(__file__).parent.parent / "screenshots"


def take_screenshots():
    window = MainWindow()
    window.resize(1560, 900)
    window.show()
    user = Driver(window)
    user.settle()

    def take(name):
        user.settle()
        window.grab().save(str(FOLDER / f"{name}.png"))

    window.set_theme("light")
    user.click(window.welcome.samples[0])
    user.click_cell(12, "age")
    user.click_cell(3, "city")
    take("main")
    window.set_theme("dark")
    user.tab(user.space.tabs["right"], "Scaling")
    user.click_button("Fix everything sure…")
    take("preview")
    window.close_at_once()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        FOLDER.mkdir(exist_ok=True)
        app = QApplication([])
        take_screenshots()
