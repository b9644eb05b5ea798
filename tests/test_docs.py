"""The manual's examples run, its links lead somewhere, and its reference is current."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

import workbench
from docs.tools.step_reference import PAGE, STUB, reference, stub
from tests.invented import expenses
from workbench.cli.commands import app
from workbench.shipped import HOSPITAL, PAYMENTS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SUBCOMMANDS = set(get_command(app).commands)
ORDERS = "id,city,price\n" + "".join(
    f"{n},{('Bern', 'Berne', ' Oslo')[n % 3]},{n if n != 7 else ''}\n" for n in range(1, 13)
)
# Their examples are run and checked in tests/batch/test_manual.py and tests/test_extending.py.
TESTED_ELSEWHERE = ("recipes.md", "architecture.md")
# What `project` is on a page that does not open one itself, if not the orders.
PROJECTS = {"modelling.md": PAYMENTS.path}


def examples(page):
    """In order: each block of Python, and the arguments of each subcommand in any other block."""
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    for block in re.finditer(r"(?m)^```(\w*)\n((?s:.*?))^```|^    (\S.*)", text):
        if block[1] == "python":
            yield block[2]
        else:
            commands = re.findall(r"(?m)^(?:workbench|\./run) (.+)", block[2] or block[3])
            every = (shlex.split(command, comments=True) for command in commands)
            yield from (words for words in every if words and words[0] in SUBCOMMANDS)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(examples(page)) and page.name not in TESTED_ELSEWHERE],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(HOSPITAL.path.parent, tmp_path, dirs_exist_ok=True)
    shutil.copy(HOSPITAL.path, "admissions.csv")
    shutil.copy(HOSPITAL.rules_path, "admissions.rules.json")
    Path("orders.csv").write_text(ORDERS)
    Path("towns.csv").write_text("town,country\nBern,Switzerland\nOslo,Norway\n")
    for month, name in ((3, "march.csv"), (4, "april.csv")):
        expenses(month, 100).to_csv(name, index=False)
    names = {"project": workbench.open(PROJECTS.get(page.name, "orders.csv"))}
    for example in examples(page):
        if isinstance(example, str):
            exec(example, names)
        else:
            assert not app(example, standalone_mode=False), example


def test_examples_are_found_in_every_kind_of_block(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "    workbench check \\\n        a.csv\n```sh\n./run test\n./run clean b.csv  # why\n```\n"
        "```python\nif a:\n    workbench verify\n```\n"
    )
    python = "if a:\n    workbench verify\n"
    assert list(examples(page)) == [["check", "a.csv"], ["clean", "b.csv"], python]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (name or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_index_lists_every_page():
    index = (ROOT / "docs" / "README.md").read_text(encoding="utf-8")
    assert {page.name for page in PAGES if f"]({page.name})" not in index} == {"README.md"}


def test_the_reference_of_steps_is_current():
    written = [path.read_text(encoding="utf-8") for path in (PAGE, STUB)]
    assert written == [reference(), stub()], "Run python -m docs.tools.step_reference"
