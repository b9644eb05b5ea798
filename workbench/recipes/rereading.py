"""Reading a file again in the way that a recipe's own file was read."""

from collections.abc import Callable
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.history.difference import Difference
from workbench.io.reader_registry import applicable_options
from workbench.io.reading import read_data
from workbench.io.source import Source
from workbench.recipes.recipe import Recipe

# These choose which data is meant. The other options only say how it is written.
_CHOOSING = {"member", "sheets", "cell_range"}


def read_for(recipe: Recipe, source: Source, data: Callable[[], bytes]) -> Source:
    """Read the source again, with the recipe's options where the user gave none.

    If they make no difference, the very same source is returned.
    """
    wanted = recipe.reading.model_dump(exclude_none=True, exclude={"decimal"})
    unmet = {
        name
        for name, value in wanted.items()
        if name in applicable_options(source)
        and getattr(source.asked, name) is None
        and getattr(source.resolved, name) != value
    }
    if len(source.sheets) == 1:
        unmet.discard("sheets")
        wanted.pop("sheets", None)
    if not unmet or not (content := data()):
        return source
    options = source.asked.changed(**wanted | source.asked.model_dump(exclude_none=True))
    try:
        other = replace(read_data(content, source.name, options), path=source.path)
    except WorkbenchError as error:
        if unmet & _CHOOSING:
            raise WorkbenchError(f"The recipe's file was read in another way. {error}") from error
        return source
    if not unmet & _CHOOSING and _fit(recipe, other) < _fit(recipe, source):
        # This file is written otherwise, as with commas for semicolons, and was read rightly.
        return source
    return source if Difference(source.table, other.table).effect.is_nothing else other


def _fit(recipe: Recipe, source: Source) -> int:
    return sum(name in source.table for name in recipe.columns)
