"""A recipe as the earlier delivery: the profile that it keeps of its source, for finding drift."""

import json
from contextlib import suppress
from pathlib import Path

from workbench.cleaning.drift.profile import ColumnProfile, Profile
from workbench.cleaning.semantic.personal_data import holds_personal_data
from workbench.errors import WorkbenchError
from workbench.history.history import History
from workbench.history.privacy import secrets_of
from workbench.io.reading import read_bytes
from workbench.recipes.recipe import Recipe
from workbench.table.column import lineage

# Every figure in a recipe's profile rests on at least this many rows.
FEWEST_ROWS = 5


def shareable_profile(history: History) -> Profile:
    """Profile the source. Of what is personal, hidden or deleted, tell only the type and gaps."""
    secrets, kept = secrets_of(history, history.current), lineage(history.table.columns)
    private = {
        column.name
        for column in history.source.columns
        if column.id not in kept
        or not secrets.shows_cells(column.id, 1)
        or holds_personal_data(column)
    }
    return Profile.of(history.source, fewest=FEWEST_ROWS, private=private)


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
