"""Writes docs/steps.md from the steps' declarations: python -m docs.tools.step_reference"""

import inspect
import json
from itertools import groupby
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic_core import to_jsonable_python

from workbench.steps.catalogue import STEPS

PAGE = Path(__file__).parent.parent / "steps.md"
INTRODUCTION = """\
# Steps

A step is written as `{"step": "trim", "columns": ["city"]}`, in Python and in recipes. This page is
made from the steps' declarations by `python -m docs.tools.step_reference`.
"""


def reference():
    lines = [INTRODUCTION]
    steps = sorted(STEPS.values(), key=lambda step: (not step.menu, step.menu or (), step.id))
    for menu, alike in groupby(steps, key=lambda step: step.menu):
        lines.append(f"## {' > '.join(menu) if menu else 'From the grid and the panels'}\n")
        for step in alike:
            lines.append(f"### {step.title}: `{step.id}`\n\n{inspect.getdoc(step)}\n")
            lines.append("| Parameter | Default | Meaning |\n|---|---|---|")
            lines += [_parameter(name, field) for name, field in step.model_fields.items()]
            lines.append("")
    return "\n".join(lines)


def _parameter(name, field):
    default = field.get_default(call_default_factory=True)
    shown = "required" if field.is_required() else "" if default in (None, (), {}, "") else None
    if shown is None:
        shown = f"`{json.dumps(to_jsonable_python(default), ensure_ascii=False)}`"
    choices = ", ".join(f"`{choice}`" for choice in _choices(field.annotation))
    meaning = f"{field.description} {f'One of {choices}.' if choices else ''}".strip()
    return (
        "| " + " | ".join(text.replace("|", "\\|") for text in (f"`{name}`", shown, meaning)) + " |"
    )


def _choices(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]


if __name__ == "__main__":
    PAGE.write_bytes(reference().encode())
