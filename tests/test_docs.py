"""The manual's examples run, its links lead somewhere, and its reference is current."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from docs.tools.step_reference import PAGE, reference
from workbench.cli.commands import app
from workbench.shipped import HOSPITAL, SENSORS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize(
    ("page", "written"), [("README.md", "clean.parquet"), ("docs/python.md", "hospital.wbp")]
)
def test_the_python_examples_run(page, written, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SENSORS.path, "orders.csv")
    for example in blocks(page, "python"):
        exec(example, {})
    assert Path(written).is_file()


def test_the_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(HOSPITAL.path, tmp_path)
    for line in "".join(blocks("docs/python.md", "console")).splitlines():
        assert not app(shlex.split(line)[1:], standalone_mode=False), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+\.(?:md|png))[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_of_steps_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference()
