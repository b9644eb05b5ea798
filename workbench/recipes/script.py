"""Writing a recipe as a Python script. Users' text appears only in literals and comments."""

import textwrap
from collections.abc import Iterator
from typing import Any

from workbench.recipes.recipe import Recipe, RecipeStep
from workbench.registry import package_of
from workbench.transform.joins.second_table import tables_of

# The file beside a script has the script's name, with this in place of `.py`.
LEARNED_ENDING = ".learned.json"
_WIDTH = 100
# A parameter whose text is longer than this stays in the file beside the script.
_BULKY = 600
_SCRIPT = '''\
"""Clean a table with Workbench: python SCRIPT INPUT OUTPUT"""

import sys
from pathlib import Path

import workbench
from workbench import steps

# What the steps learned, what the columns mean, and any value that is too long to read here.
SAVED = workbench.read_recipe(Path(__file__).with_name({learned}))

STEPS = [
{steps}]


def clean(source, refit=False):
    """Run the steps on a file or a DataFrame, and return the project."""
{opening}
    for note in project.replay(SAVED.with_steps(STEPS), refit):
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


class _Code(str):
    """Source text, as opposed to a value that is to be written as a literal."""


def script_of(recipe: Recipe, learned_name: str) -> str:
    """`learned_name` names the file beside the script, in which the recipe is saved."""
    lines = (line for n, item in enumerate(recipe.steps, 1) for line in _step_lines(n, item))
    reading = recipe.reading.model_dump(mode="json", exclude_defaults=True)
    arguments = [("", _Code("source")), *((f"{name}=", value) for name, value in reading.items())]
    return _SCRIPT.format(
        learned=_inline(learned_name),
        steps="".join(f"{line}\n" for line in lines),
        opening="\n".join(_bracketed("project = workbench.open(", arguments, ")", 1)),
    )


def _step_lines(number: int, item: RecipeStep) -> Iterator[str]:
    step, fields = item.step, type(item.step).model_fields
    note = "".join(c if c.isprintable() else " " for c in item.note)
    yield from (f"    # {line}" for line in textwrap.wrap(note, _WIDTH - 6))
    # A method is worth reading even if it is the usual one, and a default such as today changes.
    stated = {n for n, f in fields.items() if n == "method" or f.default_factory}
    given = step.model_dump(mode="json", exclude_defaults=True)
    given |= step.model_dump(mode="json", include=stated)
    arguments = []
    for name in filter(given.__contains__, fields):
        is_saved = name in tables_of(step) or len(_inline(given[name])) > _BULKY
        value = _Code(f"SAVED.step({number}).{name}") if is_saved else given[name]
        arguments.append((name, value))
    if package_of(step.__module__):
        # By its id, an absent package is named in the error, and no class's name can clash.
        identity = {key: step.to_json()[key] for key in ("step", "from_package")}
        yield from _lines("", identity | dict(arguments), 1)
    else:
        keywords = [(f"{name}=", value) for name, value in arguments]
        yield from _bracketed(f"steps.{type(step).__name__}(", keywords, "),", 1)


def _lines(lead: str, value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, dict):
        items = [(f"{_inline(key)}: ", item) for key, item in value.items()]
        yield from _bracketed(f"{lead}{{", items, "},", depth)
    elif isinstance(value, list):
        yield from _bracketed(f"{lead}[", [("", item) for item in value], "],", depth)
    else:
        yield f"{'    ' * depth}{lead}{_inline(value)},"


def _bracketed(start: str, items: list[tuple[str, Any]], end: str, depth: int) -> Iterator[str]:
    """Yield one line if the items fit it, and otherwise break it as formatters do."""
    indent, joined = "    " * depth, ", ".join(lead + _inline(value) for lead, value in items)
    if len(line := indent + start + joined + end) <= _WIDTH:
        yield line
        return
    yield indent + start
    if start.endswith("(") and len(line := f"{indent}    {joined}") <= _WIDTH:
        yield line
    else:
        for lead, value in items:
            yield from _lines(lead, value, depth + 1)
    yield indent + end


def _inline(value: Any) -> str:
    if isinstance(value, _Code):
        return value
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(k)}: {_inline(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, str) and '"' not in value:
        return f'"{repr(value)[1:-1]}"'
    return repr(value)
