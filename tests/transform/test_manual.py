"""The examples in docs/cleaning.md work as they are written."""

import json
import re
from pathlib import Path

import pytest

import workbench

MANUAL = (Path(__file__).parents[2] / "docs" / "cleaning.md").read_text(encoding="utf-8")
TABLES = re.findall(r"`(\w+\.csv)`:\s+```csv\n(.*?)```", MANUAL, re.DOTALL)
EXAMPLES = [json.loads(line) for line in MANUAL.splitlines() if line.startswith('{"step"')]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["step"])
def test_example_changes_the_table(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in TABLES:
        Path(name).write_text(text, encoding="utf-8")
    assert not workbench.open("visits.csv").apply(example).effect.is_nothing
