import numpy as np
import pytest

import workbench
from tests.doubting import COLUMNS, DOUBTED, WORDS, install_the_only_check
from tests.support import cells, project_of
from workbench.engine.learning import is_faint
from workbench.engine.scanner import Scanner


@pytest.fixture
def project(monkeypatch):
    install_the_only_check(monkeypatch)
    return project_of(**COLUMNS)


def odds(project):
    lines = project.findings()
    return dict(zip(lines.value, lines.probability, strict=True))


def correct(project, *rows):
    for row in rows:
        project.apply({"step": "edit_cell", "row": row, "column": "tree", "after": WORDS[row - 1]})


def finding_at(project, row):
    return next(f for f in project.check() if f.column_ids == ["c1"] and row in f.flagged[0].rows)


def reject(project, *rows):
    for row in rows:
        project.judge(finding_at(project, row), [row])


def test_corrections_raise_like_cells_and_bring_out_the_faint(project):
    before = odds(project)
    assert list(before) == [*DOUBTED[:10], "holly?40"]
    correct(project, 8, 9, 10)
    after = odds(project)
    assert after["cedar?70"] > after["hazel?50"] >= 0.9
    assert 0.9 > after["rowan?15"] > after["yew?10"] >= 0.25
    assert after["larch?45"] - 0.45 > after["holly?40"] - 0.4 > 0
    assert finding_at(project, 3).confidence == "likely"
    for _ in range(3):
        project.undo()
    assert odds(project) == before


def test_a_surprise_teaches_more_than_what_was_likely_anyway(project):
    correct(project, 1)
    expected = odds(project)["hazel?50"]
    project.undo()
    correct(project, 10)
    assert odds(project)["hazel?50"] > expected + 0.2


def test_an_accepted_finding_teaches_and_fixing_everything_does_not(project):
    possible = finding_at(project, 3)
    project.accept("possible")
    assert odds(project) == {}
    project.undo()
    project.accept(possible)
    assert {"rowan?15", "yew?10"} <= odds(project).keys()


def test_a_finding_is_accepted_after_decisions_have_moved_its_cells(project):
    stale = finding_at(project, 3)
    correct(project, 9, 10)
    assert finding_at(project, 3).key != stale.key
    project.accept(stale)
    assert cells(project, "tree")[:13] == DOUBTED[:2] + WORDS[2:10] + DOUBTED[10:]


def test_genuine_lowers_like_cells_and_hides_none(project):
    before = odds(project)
    reject(project, 3, 4)
    after = odds(project)
    assert after.keys() == before.keys() - {"cedar?70", "elm?60"}
    assert after["pine?30"] < 0.25 < after["fir?55"] < 0.5
    assert after["holly?40"] > after["maple?40"]


def test_dismissing_teaches_nothing(project):
    before = odds(project)
    project.dismiss([finding_at(project, 3)])
    assert odds(project) == {value: before[value] for value in ("ash?99", "birch?98", "holly?40")}


def test_three_rejections_set_the_rest_aside_once(project):
    reject(project, 10, 9, 8)
    assert list(odds(project)) == ["ash?99", "birch?98", "holly?40"]
    aside = project.verdicts[-1]
    assert (aside.ruling, aside.note) == (
        "set_aside",
        "5 other cells like those that you turned down",
    )
    project.undo()
    assert len(project.verdicts) == 2
    project.redo()
    project.take_back([aside])
    reject(project, 7, 6, 5)
    assert {"cedar?70", "elm?60"} <= odds(project).keys()


def test_a_correction_ends_a_run_of_rejections(project):
    reject(project, 10, 9)
    correct(project, 3)
    reject(project, 8, 7)
    assert "fir?55" in odds(project)


def test_what_was_learned_is_reopened(project, tmp_path):
    correct(project, 8, 9, 10)
    reject(project, 12, 11, 7)
    project.save(tmp_path / "trees.wbp")
    assert project.verdicts[-1].ruling == "set_aside"
    assert odds(project)["holly?40"] > 0.4
    assert workbench.open(tmp_path / "trees.wbp").findings().equals(project.findings())


@pytest.mark.parametrize("seed", range(6))
def test_no_decisions_widen_a_bulk_fix_or_part_a_fix_from_its_cells(project, seed):
    chance = np.random.default_rng(seed)
    for _ in range(4):
        lines = project.findings()
        row = int(chance.choice(lines.row[(lines.column == "tree") & (lines.row > 2)]))
        (correct if chance.random() < 0.75 else reject)(project, row)
    found, before = project.check(), cells(project, "tree")
    assert len({finding.key for finding in found}) == len(found)
    for finding in (each for each in found if each.column_ids == ["c1"]):
        after = cells(project.checker.preview_fix(finding).table, "tree")
        changed = {n + 1: text for n, text in enumerate(after) if text != before[n]}
        assert changed == {row: WORDS[row - 1] for row in finding.flagged[0].rows}
    project.accept("likely")
    assert cells(project, "tree")[2:] == before[2:]
    assert cells(project, "shrub") == COLUMNS["shrub"]


def test_the_check_of_spelling_hands_on_what_it_does_not_show():
    towns = ["Birmingham", "Manchester", "Liverpool", "Sheffield", "Nottingham", "Bristol"] * 12
    odd = ["Bristow", "Bristle", "Chester", "Brixton", "Winchester", "Liverpool St"]
    project = project_of(city=towns + odd)
    shown = set(project.findings().row.dropna())
    faint = [f for f in Scanner().candidates(project.table, "spelling") if is_faint(f)]
    assert {row for finding in faint for row in finding.flagged[0].rows.tolist()} - shown
