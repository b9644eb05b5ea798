"""The columns that a recipe needs, and which of a table's columns stand for them."""

import difflib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.partitioning import RowWise
from workbench.errors import WorkbenchError
from workbench.history.states import run_step
from workbench.recipes.recipe import Recipe, RecipeStep
from workbench.table.arrays import texts
from workbench.table.table import Table
from workbench.table.text import case_folded
from workbench.wording import listed, quoted

_TRIAL_ROWS = 200


@dataclass(frozen=True)
class MissingColumn:
    name: str
    # The numbers of the steps that name it.
    steps: tuple[int, ...]
    # The likeliest of the table's columns that the recipe has no other use for.
    guess: str | None


class MissingColumnsError(WorkbenchError):
    def __init__(self, missing: Sequence[MissingColumn], spare: Sequence[str]) -> None:
        super().__init__(missing, spare)
        self.missing, self.spare = missing, spare

    @property
    def proposal(self) -> dict[str, str]:
        """The guesses, as `columns` takes them."""
        return {column.name: column.guess for column in self.missing if column.guess}

    def __str__(self) -> str:
        each = (
            f"{quoted(column.name)} "
            + (f"(step {column.steps[0]}" if column.steps else "(for a rule or a summary")
            + (f"; is it {quoted(column.guess)}?)" if column.guess else ")")
            for column in self.missing
        )
        return f"The table has no column named {listed(each, 12, 'or')}, so nothing was run."


def target_names(recipe: Recipe) -> list[str]:
    """List every name that the target has had, from the first to the last."""
    steps = [item.step for item in recipe.steps]
    names = [name for name, meaning in recipe.columns.items() if meaning.role == "target"]
    for step in steps:
        if (role := step.setting("role")) == "target":
            names = [*step.reads()]
        elif role and set(names) & set(step.reads()):
            names = []
        names += [new for old, new in step.renames().items() if old in names[-1:]]
    names = names or [name for step in steps if (name := step.setting("target"))][-1:]
    for step in reversed(steps):
        names[:0] = [o for o, new in step.renames().items() if new in names[:1] and o not in names]
    return names


def stand_ins(recipe: Recipe, names: Collection[str], given: Mapping[str, str]) -> dict[str, str]:
    """Map the recipe's column names to the table's, where they differ.

    Differences of letter case and of surrounding spaces are matched without being `given`.
    """
    given = {wanted: here for wanted, here in given.items() if wanted != here}
    for wanted, here in given.items():
        if here not in names:
            raise WorkbenchError(f"There is no column named {quoted(here)}.")
        if wanted in names:
            raise WorkbenchError(f"The table has a column named {quoted(wanted)} already.")
    if len(set(given.values())) < len(given):
        raise WorkbenchError("One column cannot stand for two of the recipe's.")
    spare = {
        _loosely(name): name
        for name in names
        if name not in recipe.columns and name not in given.values()
    }
    for wanted in recipe.columns:
        is_absent = wanted not in names and wanted not in given
        if is_absent and (twin := spare.pop(_loosely(wanted), "")):
            given[wanted] = twin
    return given


def _loosely(name: str) -> str:
    return str(case_folded(texts([name.strip()]))[0])


def require_columns(recipe: Recipe, steps: Mapping[int, RecipeStep], table: Table) -> None:
    """Refuse a table that lacks a column which these steps, by their numbers, will need."""
    users: dict[str, list[int]] = {}
    lacking = _saved_needs(recipe, steps, table) if recipe.columns else _dry_run(steps, table)
    for number, name in lacking:
        users.setdefault(name, []).append(number)
    if not users:
        return
    used = {*recipe.columns, *(name for item in steps.values() for name in item.step.reads())}
    spare = [name for name in table.names if name not in used]
    free = {name.casefold(): name for name in spare}
    missing = []
    for name, numbers in users.items():
        close = difflib.get_close_matches(name.casefold(), free, n=1)
        missing.append(MissingColumn(name, tuple(numbers), free.pop(close[0]) if close else None))
    raise MissingColumnsError(missing, spare)


def _saved_needs(
    recipe: Recipe, steps: Mapping[int, RecipeStep], table: Table
) -> Iterator[tuple[int, str]]:
    """Yield the source columns that each step needs and the table lacks. Steps make the rest."""
    for number, item in steps.items():
        learned = item.step.learned_columns(item.learned or {})
        for name in dict.fromkeys([*item.step.reads(), *learned]):
            if name in recipe.columns and name not in table:
                yield number, name


def _dry_run(steps: Mapping[int, RecipeStep], table: Table) -> Iterator[tuple[int, str]]:
    """Find missing columns by a dry run on a few rows, for as long as those are representative.

    A recipe written by hand does not say which columns its steps make.
    """
    table = table.select(np.arange(min(len(table), _TRIAL_ROWS)))
    for number, item in steps.items():
        absent = [name for name in dict.fromkeys(item.step.reads()) if name not in table]
        yield from ((number, name) for name in absent)
        if item.step.operation == "rewrite":
            continue
        try:
            learned, after = run_step(item.step, number, table, item.learned)
        except WorkbenchError:
            return
        is_row_wise = isinstance(item.step.partitioning(), RowWise)
        is_by_chance = (learned and not item.learned) or not is_row_wise
        if is_by_chance and after.names != table.names:
            return
        table = after
