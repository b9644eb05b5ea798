"""The benchmarks are run by hand, so this keeps them from falling behind the product."""

import workbench
from tests.benchmarks.dirty_table import write_dirty_table
from tests.benchmarks.subjects.steps import steps_for
from workbench.engine.step import STEPS, parse_step
from workbench.registry import package_of


def test_the_survey_has_valid_parameters_for_every_step(tmp_path):
    write_dirty_table(tmp_path / "orders.csv", 100)
    steps = steps_for(workbench.open(tmp_path / "orders.csv").table).values()
    own = {step for step in STEPS.values() if not package_of(step.__module__)}
    assert {type(parse_step(step)) for step in steps} == own
