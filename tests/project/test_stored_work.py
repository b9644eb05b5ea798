"""Work saved in format 1 must open in every later version. Never remake these fixtures."""

import hashlib
import shutil
from pathlib import Path

import pytest

import workbench
from tests.support import contents, flagged
from workbench.shipped import HOSPITAL

FIXTURES = Path(__file__).parent.parent / "fixtures" / "version_1"


@pytest.fixture
def project(tmp_path):
    return workbench.open(shutil.copy(FIXTURES / "project.wbp", tmp_path))


def test_a_version_1_project_opens_whole(project, tmp_path):
    assert project.notices == []
    assert project.source.sha256 == hashlib.sha256(project.source_bytes()).hexdigest()
    project.export(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == (FIXTURES / "project.csv").read_bytes()
    assert [verdict.note for verdict in project.verdicts] == ["Not asked"]
    assert len(project.rules) == 5
    assert (21, "age") in flagged(project, "range")
    assert [entry.is_on for entry in project.history.current.entries].count(False) == 1


def test_its_history_still_moves(project):
    assert project.redo()
    assert project.steps[-1].step.id == "scale"
    while project.undo():
        pass
    assert contents(project.table) == contents(project.source.table)


def test_version_1_rules_load():
    project = workbench.open(HOSPITAL.path)
    project.load_rules(FIXTURES / "rules.json")
    assert len(project.rules) == 5
