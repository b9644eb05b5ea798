"""The numbers or the new columns that a column's categories would become."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from workbench.compute.categories import categories_of, distinct_keys
from workbench.compute.training_rows import training_rows
from workbench.errors import WorkbenchError
from workbench.prepare.encoding.encode import MAX_RANKS, Codebook, Encode
from workbench.table.arrays import Ints, to_mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import is_test
from workbench.wording import figure

MAX_LINES, MAX_CLASSES_SHOWN = 60, 3
OTHER, LEFT_OUT = "other", "left out"


@dataclass(frozen=True, eq=False)
class Encoded:
    step: Encode
    # The columns that would take each chosen column's place, by its name.
    new_names: dict[str, list[str]]
    # What was learned of the first chosen column.
    fitted: Codebook
    # The commonest values, each with its rows and what it becomes: "" for a column of its own.
    lines: list[tuple[str, int, str]]
    rarer: int
    # Ids of the test rows with a value that no training row has.
    unseen: Ints
    # The share of the rows whose value is too rare for a one-hot column of its own.
    lumped: float


@dataclass(frozen=True, eq=False)
class Encoding:
    column: Column
    # The values to order or to choose from, so that the user can resolve a refusal.
    values: list[str]
    outcome: Encoded | str


def encoding(table: Table, column: Column, make: Callable[[], Encode]) -> Encoding:
    rows = training_rows(table)
    categories = categories_of(rows[column.name])
    values = categories.commonest(MAX_RANKS).names
    try:
        learned = (step := make()).fit(rows)
    except WorkbenchError as error:
        return Encoding(column, values, str(error))
    known = to_mask(pc.is_in(distinct_keys(column), categories.text()))
    unseen = table.rows.ids[(~known & ~column.distinct_missing)[column.codes] & is_test(table)]
    shown = categories.commonest(MAX_LINES)
    outcomes = _outcomes(step, learned[column.name], shown.names)
    lines = list(zip(shown.names, shown.counts.tolist(), outcomes, strict=True))
    rarer = len(categories) - len(shown)
    names = {n: step.new_names(n, each) for n, each in learned.items()}
    fitted, lumped = learned[column.name], 0.0
    if fitted.get("other"):
        lumped = np.sort(categories.counts)[: -len(fitted["levels"])].sum() / len(rows)
    return Encoding(column, values, Encoded(step, names, fitted, lines, rarer, unseen, lumped))


def _outcomes(step: Encode, fitted: Codebook, values: list[str]) -> list[str]:
    if step.method == "binary":
        return [str(int(value == fitted["positive"])) for value in values]
    if step.method == "text":
        return [""] * len(values)
    places = {level: place for place, level in enumerate(fitted["levels"])}
    if step.method == "ordinal":
        return [str(places.get(value, "")) for value in values]
    if step.method != "one_hot":
        each = [fitted["shares"]] if step.method == "frequency" else fitted["by_target"]["means"]
        shown = [np.round(numbers, 3) for numbers in each[:MAX_CLASSES_SHOWN]]
        return [" / ".join(figure(numbers[places[v]]) for numbers in shown) for v in values]
    special = {None: OTHER} | ({0: LEFT_OUT} if step.drop_first else {})
    return [special.get(places.get(value), "") for value in values]
