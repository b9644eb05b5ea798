"""Reporting unseen categories: values that a recipe's mappings, encodings and groups lack."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from workbench.compute.categories import distinct_places
from workbench.errors import WorkbenchError
from workbench.history.history import History
from workbench.prepare.encoding.encode import Encode
from workbench.recipes.recipe import Recipe, RecipeStep
from workbench.table.arrays import Array, Ints, Mask
from workbench.table.column import Column
from workbench.table.keys import is_among
from workbench.table.table import Table
from workbench.transform.edits import ReplaceValues
from workbench.transform.lists import Vocabulary, items_as_learned
from workbench.wording import counted, listed, quoted

# A column with more values than this is not categorical, so new ones are not reported.
MOST_SEEN = 2_000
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

    def sentence(self, number: int) -> str:
        return (
            f"Step {number} of the recipe has not seen {counted(self.cells, 'value')} "
            f"in {self.column} before, such as {listed(map(quoted, self.examples), EXAMPLES)}. "
            f"{self.fate}"
        )


def with_seen(recipe: Recipe, history: History) -> Recipe:
    """Add to a history's recipe the checksums of the values that its mappings were given."""
    if any(item.step.hides_values for item in recipe.steps):
        # A checksum would confirm a guess at a hidden value.
        return recipe
    entries = history.current.entries
    places = {entry.id: place for place, entry in enumerate(entries)}
    # Of several mappings of one column, only the last knows what none of them has dealt with.
    last = {
        (type(item.step), name): item.id
        for item in recipe.steps
        if isinstance(item.step, ReplaceValues | Encode) and item.step.replay_reach() == "row"
        for name in item.step.columns
    }

    def marked(item: RecipeStep) -> RecipeStep:
        names = [name for (_, name), id in last.items() if id == item.id]
        if not names or item.id is None:
            return item
        columns = history.table_after(entries[: places[item.id]]).only(names).columns
        few = (column for column in columns if len(column.counts) <= MOST_SEEN)
        return replace(item, seen={column.name: _packed(column.distinct) for column in few})

    return replace(recipe, steps=tuple(map(marked, recipe.steps)))


def unseen_by(item: RecipeStep, table: Table) -> list[Unseen]:
    """Find the values in a step's input table that the step has not seen before."""
    return [
        Unseen(name, fate, int(counts[new].sum()), tuple(text.filter(new)[:EXAMPLES].to_pylist()))
        for name, fate, text, counts, new in _values_met(item, table)
        if new.any()
    ]


def _values_met(item: RecipeStep, table: Table) -> Iterator[tuple[str, str, Array, Ints, Mask]]:
    step, learned = item.step, item.learned or {}

    def met(column: Column, known: Mask, fate: str) -> tuple[str, str, Array, Ints, Mask]:
        new = ~known & ~column.distinct_missing
        if column.name in item.seen:
            new[new] = ~np.isin(_checksums(column.distinct.filter(new)), _unpacked(item, column))
        return column.name, fate, column.distinct, column.counts, new

    for column in table.only(step.reads()).columns:
        fitted = learned.get(column.name)
        if isinstance(step, ReplaceValues) and column.name in item.seen:
            known = is_among(column.distinct, (*step.mapping, *step.mapping.values()))
            yield met(column, known, "They stay as they are.")
        elif "currencies_dropped" in learned:
            parts, dropped = column.number_parts, learned["currencies_dropped"].get(column.name, "")
            known = ~parts.is_number | parts.in_unit(column.meaning.unit or dropped)
            yield met(column, known, "They keep their unit or currency.")
        elif not isinstance(fitted, dict):
            continue
        elif isinstance(step, Encode) and ("levels" in fitted or column.name in item.seen):
            known = distinct_places(column, fitted.get("levels") or [fitted["positive"]]) >= 0
            yield met(
                column,
                known,
                "They became gaps." if step.method == "ordinal" else _encoded_as(fitted),
            )
        elif "items" in fitted:
            items = items_as_learned(column, cast(Vocabulary, fitted))
            text = items.cells.values
            new = ~is_among(text, fitted["items"])
            yield column.name, _encoded_as(fitted), text, items.rows_by_item(column), new
    groups = [each["groups"] for each in learned.values() if _has_groups(each)]
    if groups and (by := getattr(step, "by", "")) in table:
        known = distinct_places(table[by], [name for some in groups for name in some]) >= 0
        yield met(table[by], known, "Their rows got what was learned from all rows.")


def _has_groups(fitted: object) -> bool:
    return isinstance(fitted, dict) and "groups" in fitted and "only_for_rows" not in fitted


def _encoded_as(fitted: dict[str, object]) -> str:
    return "They count as “other”." if fitted.get("other") else "They were encoded as 0."


def _checksums(text: Array) -> Ints:
    return np.fromiter(map(zlib.crc32, text.cast("binary").to_pylist()), "<u4", len(text))


def _packed(text: Array) -> str:
    return base64.b64encode(np.unique(_checksums(text)).tobytes()).decode()


def _unpacked(item: RecipeStep, column: Column) -> Ints:
    try:
        return np.frombuffer(base64.b64decode(item.seen[column.name]), "<u4")
    except ValueError as error:
        raise WorkbenchError(f"What it has seen of {quoted(column.name)} is damaged.") from error
