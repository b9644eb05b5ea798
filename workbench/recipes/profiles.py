"""A recipe as the earlier delivery: the profile that it keeps of its source, for finding drift.

It holds each column's type and number of gaps, a CRC-32 and a count for each category of five rows
or more, and means of five numbers or more. Personal, masked and deleted columns give no categories
or numbers. So a recipe can count the categories that vanished, but not name them.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from workbench.cleaning.drift.profile import MAX_SLICES, ColumnProfile, Profile, categorised
from workbench.cleaning.semantic.personal_data import holds_personal_data
from workbench.errors import WorkbenchError
from workbench.history.history import History
from workbench.history.privacy import secrets_of
from workbench.io.reading import read_bytes
from workbench.recipes.recipe import Recipe
from workbench.table.arrays import Ints, Mask
from workbench.table.column import Column, lineage

# Every figure in a recipe's profile rests on at least this many rows.
FEWEST_ROWS = 5


def shareable_profile(history: History) -> Profile:
    """Profile the source. Of what is personal, hidden or deleted, tell only the type and gaps."""
    secrets, kept = secrets_of(history, history.current), lineage(history.table.columns)
    withdrawn = _withdrawn_cells(history)
    private = {
        column.name
        for column in history.source.columns
        if column.id not in kept
        or not secrets.shows_cells(column.id, 1)
        or holds_personal_data(column)
        or _would_show(column, withdrawn[column.id])
    }
    return Profile.of(history.source, fewest=FEWEST_ROWS, private=private)


def _withdrawn_cells(history: History) -> dict[str, Mask]:
    """Mark the source's cells that were deleted with their row or column, or changed by hand."""
    source = history.source
    withdrawn = {column.id: np.zeros(len(source), bool) for column in source.columns}

    def mark(columns: Iterable[str], rows: Ints) -> None:
        positions = source.rows.find(rows)
        for id in withdrawn.keys() & columns:
            withdrawn[id][positions[positions >= 0]] = True

    for entry, difference in history.differences(history.current):
        if difference.is_replacement:
            continue
        ids = difference.before.rows.ids
        mark(withdrawn, ids[difference.rows_removed])
        if not difference.columns_added:
            mark((column.id for column in difference.columns_removed), source.rows.ids)
        for cells in difference.changed if entry.step.named_rows() else ():
            mark([cells.before.id], ids[cells.before_positions])
    return withdrawn


def _would_show(column: Column, withdrawn: Mask) -> bool:
    """Whether a category or a slice of the numbers would tell of withdrawn cells alone."""
    if withdrawn.sum() < FEWEST_ROWS:
        return False
    if labels := categorised(column):
        left = np.bincount(labels.of_rows[~withdrawn] + 1, minlength=len(labels) + 1)[1:]
        if (left[labels.counts >= FEWEST_ROWS] == 0).any():
            return True
    if not column.meaning.is_quantity:
        return False
    places = np.flatnonzero(np.isfinite(column.numbers) & (column.numbers != 0))
    ordered = withdrawn[places[np.argsort(column.numbers[places])]]
    slices = min(MAX_SLICES, len(ordered) // FEWEST_ROWS)
    return slices > 0 and any(part.all() for part in np.array_split(ordered, slices))


def profile_in(recipe: Recipe) -> Profile:
    """Without a profile of its own, a recipe gives one of no rows, from its columns' types."""
    name = recipe.source.name if recipe.source else ""
    if recipe.profile:
        return recipe.profile.changed(name=name)
    if not recipe.columns:
        raise WorkbenchError(
            "The recipe says nothing of the table that it was made on, so there is nothing to "
            "compare with. Give that table or its project, or save the recipe from there."
        )
    columns = {
        name: ColumnProfile(
            type=m.type, numeric=m.type == "number", dated=m.type == "date", unit=m.unit
        )
        for name, m in recipe.columns.items()
    }
    return Profile(name=name, rows=0, columns=columns)


def recipe_at(path: Path) -> Recipe | None:
    """Read the file if it is a recipe. A table may be JSON too, and may have a column `steps`."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return None
    if b'"steps"' not in (data := read_bytes(path)):
        return None
    document = None
    with suppress(ValueError, RecursionError):
        document = json.loads(data)
    match document:
        case {"format": int(), "steps": list()} | {"steps": [{"step": _}, *_]}:
            return Recipe.read(path)
    return None
