"""The examples in the manual of recipes work."""

import re
from pathlib import Path

from typer.testing import CliRunner

import workbench
from tests.batch.support import joined_parts
from workbench.cli.commands import app

MANUAL = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    header = "id,city,price,returned\n"
    Path("may.csv").write_text(header + "1, Rome,10,no\n2,Oslo,,yes\n3,Oslo,30,yes\n" * 4)
    Path("june.csv").write_text(header + "4,Lima,,no\n")
    names = {}
    for block in blocks("python"):
        exec(block, names)
    assert "“Lima”" in capsys.readouterr().out
    assert names["scores"].tolist() == [1, 1, 1]
    assert Path("clean.py").exists()

    Path("by_hand.json").write_text(*blocks("json"))
    assert workbench.open("may.csv").replay("by_hand.json") == []

    assert CliRunner().invoke(app, blocks("sh")[0].split()[1:]).exit_code == 0
    assert joined_parts(Path("cleaned")).splitlines()[-1] == b"4,0,0,20,no"
