"""Every step by its id."""

from collections.abc import Mapping
from typing import Any

from workbench.engine.discovery import import_subjects
from workbench.engine.step import DECLARED_STEPS, Step
from workbench.errors import WorkbenchError
from workbench.wording import quoted

import_subjects()

STEPS: Mapping[str, type[Step]] = DECLARED_STEPS


def parse_step(step: Step | Mapping[str, Any], may_read: bool = True) -> Step:
    """Accept a step, or its JSON form: `{"step": "trim", "columns": ["city"]}`.

    What comes from a recipe or a project file is parsed without `may_read`: whoever wrote it has
    no say in which files are read here.
    """
    if isinstance(step, Step):
        return step
    if not isinstance(step, Mapping) or "step" not in step:
        raise WorkbenchError('A step should look like {"step": "trim", "columns": ["city"]}.')
    parameters = dict(step)
    name = str(parameters.pop("step"))
    if name not in STEPS:
        known = ", ".join(sorted(STEPS))
        raise WorkbenchError(f"There is no step named {quoted(name)}. The steps are: {known}.")
    try:
        if not may_read:
            STEPS[name].refuse_to_read(parameters)
        return STEPS[name].from_parameters(parameters)
    except WorkbenchError as error:
        raise WorkbenchError(f"{STEPS[name].title}: {error}") from error
