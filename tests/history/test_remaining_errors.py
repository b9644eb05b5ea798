"""The spot check's sample, and the estimate that is made from it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import hypergeom

import workbench
from tests.report.reading import report_of
from tests.support import cells, project_of
from workbench.compute.sampling import count_interval
from workbench.engine.finding import Finding, Flagged
from workbench.errors import WorkbenchError
from workbench.history.remaining_errors import remaining_errors
from workbench.history.spot_check import SpotCheck, judge_row
from workbench.transform.edits import EditCell
from workbench.transform.rows import DeleteRows


def teams(count):
    """No check finds anything here."""
    return project_of(n=range(count), team=[("red", "blue", "green")[n % 3] for n in range(count)])


def flagging(rows, confidence="likely", probability=None):
    each = None if probability is None else np.full(len(rows), probability)
    part = Flagged("c2", np.array(rows, np.int64), probabilities=each)
    return Finding("spelling", confidence, "Odd", "", (part,))


def sample_of(project, *findings):
    return SpotCheck(project.history.snapshot(), findings)


def check(project, count, wrong=(), findings=(), text=None):
    rows = sample_of(project, *findings).next_rows(count)
    for row in rows:
        judge_row(project.history, row, {"team": text} if row in wrong else {}, "")
    return rows


def estimate(project, *findings):
    return remaining_errors(sample_of(project, *findings))


def test_the_interval_has_known_values():
    # With so many rows it is Clopper and Pearson's: 0 to 16.84%, and 3.21% to 37.89%.
    assert np.allclose(count_interval(0, 20, 10**6, 0.95), (0, 168_433), atol=5)
    assert np.allclose(count_interval(3, 20, 10**6, 0.95), (32_071, 378_927), atol=5)
    assert count_interval(2, 7, 7, 0.95) == (2, 2)
    assert count_interval(1, 1, 2, 0.95) == (1, 2)


@pytest.mark.parametrize(("drawn", "total"), [(1, 3), (5, 8), (20, 25), (20, 400)])
def test_the_interval_covers_every_true_count(drawn, total):
    hits, truth = np.arange(drawn + 1), np.arange(total + 1)[:, None]
    low, high = np.array([count_interval(hit, drawn, total, 0.95) for hit in hits]).T
    covered = hypergeom.pmf(hits, total, truth, drawn) * ((low <= truth) & (truth <= high))
    assert covered.sum(axis=1).min() >= 0.95


@pytest.mark.parametrize("later", ["nothing", "rows leave", "worse rows join", "errors deleted"])
def test_the_estimate_covers_the_errors_that_remain(later):
    rng, covered, source = np.random.default_rng(1), [], teams(2_000)
    for _ in range(40):
        # Other ids get other random numbers, so each trial has another order.
        table = source.table.select(np.sort(rng.choice(2_000, rng.integers(25, 300), False)))
        project, ids = type(source)(replace(source.source, table=table)), table.rows.ids
        aside = ids[rng.random(len(ids)) < 0.2] if later == "worse rows join" else ids[:0]
        wrong = {*ids[rng.random(len(ids)) < rng.uniform(0, 0.4)].tolist(), *aside.tolist()}
        rows = check(project, 20, wrong, [flagging(aside)])
        if later == "rows leave":
            project.apply({"step": "sample", "share": 0.5})
        if later == "errors deleted" and wrong & {*rows}:
            project.apply(DeleteRows(rows=tuple(wrong & {*rows})))
        if interval := estimate(project).interval:
            covered.append(interval[0] <= len(wrong & {*project.table.rows.ids}) <= interval[1])
    assert len(covered) > 25
    assert np.mean(covered) >= 0.92


def test_more_rounds_narrow_the_interval_until_every_row_is_read():
    project, wrong, widths = teams(60), set(range(1, 61, 6)), []
    for _ in range(3):
        check(project, 20, wrong)
        low, high = estimate(project).interval
        widths.append(high - low)
    assert widths[0] > widths[1] > widths[2]
    assert estimate(project).headline == "10 rows still have an error."
    assert sample_of(project).next_round == []


def test_a_correction_counts_for_the_other_rows_but_does_not_remain():
    project = teams(220)
    rows = sample_of(project).next_round
    check(project, 20, rows[:2], text="pink")
    assert estimate(project).rows == 20
    assert not sample_of(project).is_dated
    project.apply(EditCell(row=rows[0], column="team", after="grey"))
    assert estimate(project).rows == 20


def test_a_recipe_gives_the_same_estimate_though_a_correction_is_flagged():
    project, again = teams(220), teams(220)
    first = sample_of(project).next_round[0]
    check(project, 20, [first], text="pink")
    again.replay(project.recipe())
    assert estimate(again, flagging([first])) == estimate(project)


def test_a_row_that_was_passed_and_then_edited_raises_the_upper_end():
    project = teams(200)
    rows = check(project, 20)
    high = estimate(project).interval[1]
    project.apply(EditCell(row=rows[3], column="team", after="pink"))
    assert estimate(project).interval[1] > high


def test_a_later_fix_of_other_rows_drops_the_lower_end_and_a_fresh_sample_differs():
    project = teams(200)
    rows = check(project, 20, range(1, 120), text="pink")
    assert estimate(project).interval[0] > 0
    project.apply({"step": "recase", "columns": ["team"], "case": "upper"})
    assert estimate(project).interval[0] == 0
    assert "fewer may remain" in estimate(project).basis
    project.take_back(project.verdicts)
    assert len({*sample_of(project).next_round} & {*rows}) < 8


def test_flagged_rows_are_not_drawn_and_add_their_probabilities():
    project = teams(30)
    findings = flagging([1, 2], "sure"), flagging(range(2, 13), probability=0.9)
    doubts = flagging(range(13, 23), "possible", 0.2)
    assert estimate(project, *findings, doubts).rows == 2 + 9 + 2
    assert sorted(check(project, 20, [30], [*findings, doubts])) == list(range(13, 31))
    found = estimate(project, *findings, doubts)
    assert (found.rows, found.interval) == (2 + 9 + 1, (3, 13))


def test_rows_chosen_by_the_user_are_no_sample():
    project = teams(200)
    for row in sample_of(project).next_round[1:]:
        judge_row(project.history, row, {}, "")
    assert estimate(project).interval is None
    check(project, 1)
    assert estimate(project).sampled == 20


def test_test_rows_are_never_drawn():
    project = teams(40)
    project.apply({"step": "split"})
    parts = dict(zip(project.table.rows.ids.tolist(), cells(project, "split"), strict=True))
    assert {parts[row] for row in check(project, 40)} == {"train"}
    assert f"leaves out {[*parts.values()].count('test')} test" in estimate(project).basis


@pytest.mark.parametrize("count", [0, 1])
def test_tiny_tables(count):
    project = teams(count)
    assert len(check(project, 20)) == count
    assert estimate(project).interval == ((0, 0) if count else None)


def test_from_python_it_is_undone_saved_reopened_and_reported(open_text, tmp_path):
    lines = (f"{n},{('red', 'blue', 'green')[n % 3]}\n" for n in range(220))
    project = open_text("n,team\n" + "".join(lines))
    assert "Unflagged rows were not sampled" in report_of(project, tmp_path)
    rows = project.spot_check()
    assert rows.n.tolist() == [str(row - 1) for row in rows.index]
    first, second, *others = rows.index
    for row in others:
        project.judge_row(row)
    project.judge_row(second, {"team": None})
    project.judge_row(first, {"team": "pink"}, note="Asked the coach")
    assert project.ledger().reason.tolist() == ["Found in a spot check. Note: Asked the coach"]
    project.undo()
    assert "pink" not in cells(project, "team")
    assert project.spot_check(1).index.tolist() == [first]
    project.redo()
    project.save(tmp_path / "kept.wbp")
    found = workbench.open(tmp_path / "kept.wbp").remaining_errors()
    assert (found, found.rows, found.sampled) == (project.remaining_errors(), 21, 20)
    report = report_of(project, tmp_path, values=False)
    assert "Probably about 21 rows still have an error: between" in report
    assert f"not corrected: row {second} of team" in report
    with pytest.raises(WorkbenchError, match="no row 999"):
        project.judge_row(999)
