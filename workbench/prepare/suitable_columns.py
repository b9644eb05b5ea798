"""Suggesting columns for a panel, from a sample of a hundred rows so as to be quick."""

from collections.abc import Iterable, Sequence

import numpy as np

from workbench.compute.cache import cached_per_column
from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column
from workbench.table.column_names import CODE_WORDS, name_words

# The window waits for a suggestion, so only the first columns are tried.
MAX_TRIED = 50


@cached_per_column
def variety(column: Column) -> int:
    """Count the distinct values in a sample of a hundred rows."""
    return len(column.cells.values_at(_spread_over(column)).unique())


def varied_first(columns: Sequence[Column]) -> list[Column]:
    """Keep the columns' order, but lead with one that makes a good plot, and end with ids."""
    first = best_to_plot(columns)
    ids = set(filter(is_like_an_id, columns[:MAX_TRIED]))
    return sorted(columns, key=lambda column: (column is not first, column in ids))


def best_to_plot(columns: Sequence[Column]) -> Column | None:
    """Return the first column that is varied enough for a plot, and is no id."""
    varied = (c for c in columns[:MAX_TRIED] if variety(c) > min(10, len(c) // 2))
    return next((c for c in varied if not is_like_an_id(c) and not _only_rises(c)), None)


def naming_column(columns: Sequence[Column]) -> Column:
    """Return the column that a person would know a record by, such as its name or its title."""
    names = (c for c in columns[:MAX_TRIED] if c.meaning.type == "text" and not is_like_an_id(c))
    return next((c for c in names if 2 * variety(c) > len(_spread_over(c))), columns[0])


@cached_per_column
def is_like_an_id(column: Column) -> bool:
    """Whether it is named as a code, or numbers the rows in any order."""
    last_word = name_words(column.name)[-1:]
    if column.meaning.role == "identifier" or CODE_WORDS.intersection(last_word):
        return True
    if column.meaning.type != "number" or not 20 <= variety(column) == len(_spread_over(column)):
        return False
    numbers = _sampled_numbers(column)
    return bool((numbers % 1 == 0).all() and 0.9 <= np.ptp(numbers) / len(column) <= 1.2)


@cached_per_column
def _only_rises(column: Column) -> bool:
    """Whether the sampled values strictly increase, as row numbers do."""
    numbers = _sampled_numbers(column)
    return bool((numbers[1:] > numbers[:-1]).all())


def _sampled_numbers(column: Column) -> Floats:
    return column.with_cells(column.cells.select(_spread_over(column))).numbers


def _spread_over(column: Column) -> Ints:
    return np.arange(0, len(column), len(column) // 100 + 1)


def measured_features(columns: Iterable[Column]) -> list[Column]:
    """List the columns that "All" selects: the features, other than those of 0 and 1."""
    features = (column for column in columns if column.meaning.role == "feature")
    return [column for column in features if "binary" not in column.meaning.attribute]
