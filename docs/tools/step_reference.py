"""Writes docs/steps.md, and the steps' stub for editors: python -m docs.tools.step_reference"""

import inspect
import json
import re
from itertools import groupby
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic_core import to_jsonable_python

from workbench.cleaning.rules.rules_file import RULES
from workbench.declarations import ChoiceLabels, Declared, Input, OnlyWhen, marker
from workbench.engine.step import STEPS
from workbench.engine.step_help import plain_signature
from workbench.table.formulas.functions import FUNCTIONS
from workbench.wording import listed

PAGE = Path(__file__).parent.parent / "steps.md"
INTRODUCTION = """\
# Steps, rules and functions

A step is written as `steps.Trim(columns=["city"])` in [Python](python.md#steps), or as
`{"step": "trim", "columns": ["city"]}` there and in recipes. This page is made from the
declarations by `python -m docs.tools.step_reference`.
"""
STUB = PAGE.parent.parent / "workbench" / "steps.pyi"
STUB_HEAD = """\
# Editors read this in place of steps.py. It is written by: python -m docs.tools.step_reference
# ruff: noqa
# fmt: off
import datetime
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from workbench.engine.step import Step
from workbench.table.table import Table

class _Step(Step):
    def apply(self, table: Table, learned: Any) -> Table: ...
    def describe(self) -> str: ...
"""


def stub():
    classes = [STUB_HEAD]
    for step in sorted(STEPS.values(), key=lambda step: step.__name__):
        body = [repr(" ".join(step.about.split())), *plain_signature(step).parameters.values()]
        classes.append(f"class {step.__name__}(_Step):\n" + "".join(f"    {b}\n" for b in body))
    return "\n".join(classes)


def reference():
    lines = [INTRODUCTION]
    steps = sorted(STEPS.values(), key=lambda step: (not step.menu, step.menu or (), step.id))
    for menu, alike in groupby(steps, key=lambda step: step.menu):
        lines.append(f"## {' > '.join(menu) if menu else 'From the grid and the panels'}\n")
        for step in alike:
            lines += _entry(step, step.about)
    lines.append("## Rules\n")
    for rule in RULES.values():
        lines += _entry(rule, inspect.getdoc(rule))
    lines.append("## Formula functions\n\n| Function | Result |\n|---|---|")
    lines += (f"| `{function.signature}` | {function.help} |" for function in FUNCTIONS.values())
    return "\n".join([*lines, ""])


def _entry(declared, about):
    yield f"### {declared.title}: `{declared.id}`\n\n{about}\n"
    yield "| Parameter | In the form | Default | Notes |\n|---|---|---|---|"
    yield from _parameters(declared)
    yield ""


def _parameters(declared, within=""):
    for name, field in declared.model_fields.items():
        hidden = marker(field, Input) == Input("hidden")
        cells = (f"`{within}{name}`", "" if hidden else field.title, _default(field), _notes(field))
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
        if get_origin(field.annotation) is tuple:
            item = get_args(field.annotation)[0]
            if isinstance(item, type) and issubclass(item, Declared):
                yield from _parameters(item, f"{name}[].")


def _default(field):
    """One that is made afresh, such as today's date, is left to the notes."""
    if field.is_required():
        return "required"
    return (
        "" if field.default_factory or field.default in (None, (), {}, "") else _code(field.default)
    )


def _notes(field):
    notes, labels = [field.description], marker(field, ChoiceLabels)
    if choices := _choices(field.annotation):
        named = (_choice(choice, labels.labels if labels else {}) for choice in choices)
        notes.append(f"Choices: {', '.join(named)}.")
    if (only := marker(field, OnlyWhen)) and len(only.values) <= 5:
        values = listed(map(_code, only.values), 5, "or")
        notes.insert(0, f"(If `{only.parameter}` is {values}.)")
    return " ".join(notes)


def _choice(choice, labels):
    label = labels.get(choice, choice)
    is_obvious = re.sub(r"^the |[\W_]", "", label.lower()) == re.sub(r"[\W_]", "", choice.lower())
    return f"`{choice}`" if is_obvious else f"`{choice}` ({label})"


def _code(value):
    return f"`{json.dumps(to_jsonable_python(value), ensure_ascii=False)}`"


def _choices(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]


if __name__ == "__main__":
    PAGE.write_bytes(reference().encode())
    STUB.write_bytes(stub().encode())
