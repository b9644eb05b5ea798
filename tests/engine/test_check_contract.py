"""What holds for every check."""

import numpy as np
import pytest

from tests.engine.test_step_contract import DEGENERATE
from tests.support import contents, replay_ledger
from workbench.engine.check import all_checks
from workbench.engine.finding import KINDS


@pytest.mark.parametrize("shape", DEGENERATE)
def test_degenerate_tables_are_checked_and_fixed_without_error(shape):
    project = DEGENERATE[shape]()
    assert set(project.findings().kind) <= set(KINDS)
    project.accept("likely")
    assert replay_ledger(project.source.table, project.ledger()) == contents(project.table)


def test_checks_find_only_the_kinds_they_declare(hospital):
    for check in all_checks():
        for part in check.parts(hospital.table):
            assert {finding.kind for finding in check.run(part)} <= set(check.kinds), check.id


def test_findings_are_well_formed(hospital):
    for finding in hospital.check():
        assert finding.title
        assert finding.reason.endswith((".", "?"))
        for part in finding.flagged:
            if part.rows is not None:
                assert len(np.unique(hospital.table.rows.positions(part.rows))) == len(part)
            for along in (part.suggestions, part.reasons, part.groups):
                assert along is None or len(along) == len(part)


def test_a_fix_gives_each_cell_its_suggestion(hospital):
    fixable = [finding for finding in hospital.check() if finding.fix]
    assert fixable
    for finding in fixable:
        fixed = hospital.checker.preview_fix(finding).table
        assert fixed is not hospital.table, finding
        for part in finding.flagged:
            if part.suggestions is not None:
                wanted = part.suggestion_texts()
                got = fixed.by_id[part.column].text_at(fixed.rows.find(part.rows))
                assert got.filter(wanted.is_valid()).equals(wanted.drop_null()), finding


def test_offered_steps_run(hospital):
    offers = [finding.offer for finding in hospital.check() if finding.offer]
    assert offers
    for offer in offers:
        assert hospital.preview(offer).entries


@pytest.mark.parametrize("confidence", ["sure", "likely"])
def test_accepting_leaves_no_fix_and_is_one_undo(hospital, confidence):
    before = contents(hospital.table)
    assert hospital.accept(confidence)
    assert [f for f in hospital.check() if f.restates and f.is_at_least(confidence)] == []
    assert replay_ledger(hospital.source.table, hospital.ledger()) == contents(hospital.table)
    hospital.undo()
    assert contents(hospital.table) == before
