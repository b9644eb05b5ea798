"""Reporting unseen categories: values that a recipe's mappings, encodings and groups lack."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from workbench.errors import WorkbenchError
from workbench.history.history import History
from workbench.recipes.recipe import Recipe, RecipeStep
from workbench.table.arrays import Array, Ints
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

# A column with more values than this is not categorical, so new ones are not reported.
MAX_SEEN = 2_000
EXAMPLES = 5


@dataclass(frozen=True)
class Unseen:
    """The unseen values in one column. Those of a table's partitions add up."""

    column: str
    fate: str
    cells: int
    examples: tuple[str, ...]

    def __add__(self, other: Unseen) -> Unseen:
        examples = tuple(dict.fromkeys(self.examples + other.examples))[:EXAMPLES]
        return replace(self, cells=self.cells + other.cells, examples=examples)

    def sentence(self, number: int, of: str = " of the recipe") -> str:
        return (
            f"Step {number}{of} has not seen {counted(self.cells, 'value')} "
            f"in {self.column} before, such as {listed(map(quoted, self.examples), EXAMPLES)}. "
            f"{self.fate}"
        )


def with_seen(recipe: Recipe, history: History) -> Recipe:
    """Add to a history's recipe the checksums of the values that its mappings were given."""
    entries = history.current.entries
    places = {entry.id: place for place, entry in enumerate(entries)}
    return with_seen_in(recipe, lambda id: history.table_after(entries[: places[id]]))


def with_seen_in(recipe: Recipe, table_before: Callable[[int], Table]) -> Recipe:
    """`table_before` gives the table that a step met, by the step's id."""
    if any(item.step.hides_values for item in recipe.steps):
        # A checksum would confirm a guess at a hidden value.
        return recipe
    # Of several mappings of one column, only the last knows what none of them has dealt with.
    last = {
        (type(item.step), name): item.id
        for item in recipe.steps
        if item.step.records_values and item.step.scope() == "any"
        for name in item.step.reads()
    }

    def marked(item: RecipeStep) -> RecipeStep:
        names = [name for (_, name), id in last.items() if id == item.id]
        if not names or item.id is None:
            return item
        columns = table_before(item.id).only(names).columns
        few = (column for column in columns if len(column.counts) <= MAX_SEEN)
        return replace(item, seen={column.name: _packed(column.distinct) for column in few})

    return replace(recipe, steps=tuple(map(marked, recipe.steps)))


def unseen_by(item: RecipeStep, table: Table) -> list[Unseen]:
    """The values that the step has not seen, in the table that it is given."""
    found = []
    for known in item.step.known_values(table, item.learned or {}):
        name, new = known.column, ~known.is_known
        if name in item.seen:
            new[new] = ~np.isin(_checksums(known.values.filter(new)), _unpacked(item, name))
        elif known.needs_record:
            continue
        if new.any():
            examples = tuple(known.values.filter(new)[:EXAMPLES].to_pylist())
            found.append(Unseen(name, known.fate, int(known.counts[new].sum()), examples))
    return found


def _checksums(text: Array) -> Ints:
    return np.fromiter(map(zlib.crc32, text.cast("binary").to_pylist()), "<u4", len(text))


def _packed(text: Array) -> str:
    return base64.b64encode(np.unique(_checksums(text)).tobytes()).decode()


def _unpacked(item: RecipeStep, column: str) -> Ints:
    try:
        return np.frombuffer(base64.b64decode(item.seen[column]), "<u4")
    except ValueError as error:
        raise WorkbenchError(f"What it has seen of {quoted(column)} is damaged.") from error
