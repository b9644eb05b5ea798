"""Exporting a recipe as a Python script. Users' text appears only in literals and comments."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from workbench.recipes.recipe import Recipe
from workbench.wording import shortened

_WIDTH = 100
_HEAD = '''\
"""Clean a table with Workbench: python SCRIPT INPUT OUTPUT"""

import sys

import workbench

'''
_MAIN = '''

def clean(source, refit=False):
    """Run the steps on a file or a DataFrame, and return the project."""
    project = workbench.open(source, **RECIPE.get("reading", {}))
    for note in project.replay(RECIPE, refit):
        print(note, file=sys.stderr)
    return project


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        clean(sys.argv[1]).export(sys.argv[2])
    except workbench.WorkbenchError as error:
        sys.exit(str(error))
'''


def script_of(recipe: Recipe) -> str:
    document = replace(recipe, profile=None).to_json()
    lines = ["STEPS = ["]
    for number, (item, step) in enumerate(zip(recipe.steps, document["steps"], strict=True), 1):
        words = "".join(c if c.isprintable() else " " for c in item.step.describe())
        lines += [f"    # {number}. {shortened(words, _WIDTH - 12)}", *_literal(step, 1)]
    lines += ["]", "", "# Of the table that the steps were made on.", "RECIPE = {"]
    for name, part in document.items():
        lines += ["    'steps': STEPS,"] if name == "steps" else _literal(part, 1, f"{name!r}: ")
    return _HEAD + "\n".join([*lines, "}", _MAIN])


def _literal(value: Any, depth: int, key: str = "") -> Iterator[str]:
    """Yield a value's source lines: one if it fits or is a plain list, such as of coefficients."""
    indent = "    " * depth
    line = f"{indent}{key}{value!r},"
    if len(line) > _WIDTH and isinstance(value, dict):
        yield f"{indent}{key}{{"
        for name, item in value.items():
            yield from _literal(item, depth + 1, f"{name!r}: ")
        yield f"{indent}}},"
    elif len(line) > _WIDTH and isinstance(value, list) and isinstance(value[0], dict):
        yield f"{indent}{key}["
        for item in value:
            yield from _literal(item, depth + 1)
        yield f"{indent}],"
    else:
        yield line
