"""Installed outside the checkout, the product still has its icons, templates and samples."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHIPPED = ("workbench", "resources", "sample_data")

MAIN_JOB = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
import workbench
from workbench.gui.shell.window import MainWindow
from workbench.shipped import SENSORS

assert Path(workbench.__file__).is_relative_to(sys.argv[1]), workbench.__file__
assert SENSORS.path.is_relative_to(sys.argv[1]), SENSORS.path
app = QApplication([])
window = MainWindow()
window.open_sample(SENSORS)
while window.jobs.jobs:
    app.processEvents()
assert not window.windowIcon().pixmap(32).isNull()
project = window.current.document.project
project.accept(project.accept("likely").awaiting)
project.export("clean.csv")
project.report("report.html")
window.close_at_once()
"""


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "checkout"
    for name in SHIPPED:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy


def test_an_installed_copy_is_whole_and_does_the_main_job(checkout, tmp_path):
    target = tmp_path / "site"
    wanted = {
        Path("workbench", *path.relative_to(checkout).parts[name == "workbench" :])
        for name in SHIPPED
        for path in (checkout / name).rglob("*.*")
    }
    install = ["pip", "install", "-q", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run([sys.executable, "-m", *install, "--target", target, checkout], check=True)
    assert {path.relative_to(target) for path in (target / "workbench").rglob("*.*")} == wanted

    environment = os.environ | {"PYTHONPATH": str(target)}
    subprocess.run(
        [sys.executable, "-c", MAIN_JOB, target], cwd=tmp_path, env=environment, check=True
    )
    assert "Removed duplicate rows" in (tmp_path / "report.html").read_text("utf-8")
