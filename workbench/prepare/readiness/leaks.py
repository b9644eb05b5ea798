"""Telling a column that restates the target from one that only predicts it well.

A score cannot tell them apart: a petal's length names the species, and yesterday's price is nearly
today's. So a column is taken for a leak only if it is the target in another form.
"""

import numpy as np

from workbench.prepare.features import LabelledSample
from workbench.prepare.readiness.choice_of_split import is_in_order
from workbench.prepare.readiness.dates import EncodeDates
from workbench.prepare.selection.joint_leaks import NEAR
from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column
from workbench.table.train_test import split_key

# This share of the rows may break a restatement, as real tables have errors.
SLIPS = 0.01
# The `_comovement` of a column that moves with the target, and of one that is it in another unit.
MOVES_ALONG, MOVES_ALIKE = 0.8, 0.999


def restates_target(examples: LabelledSample, column: Column) -> bool:
    """Whether a column that predicts the target alone is a recoding, a conversion or its source."""
    if examples.classes is not None and _marks_classes(column, examples.answers):
        return True
    if not column.meaning.is_quantity:
        return False
    numbers, answers = _in_sequence(examples, column)
    if examples.classes is not None:
        return _cuts_into_classes(numbers, answers)
    if not (_orders_alike(numbers, answers) or _orders_alike(-numbers, answers)):
        return False
    # A target that only grows is in the order of everything else that does, so that is no proof.
    with np.errstate(all="ignore"):
        forms = (numbers, answers), (np.log(numbers), answers), (numbers, np.log(answers))
    return not is_in_order(answers) or any(_comovement(*form) >= MOVES_ALIKE for form in forms)


def shares_a_trend(examples: LabelledSample, column: Column) -> bool:
    """Whether a column seems to give the target away only as that moves slowly with time."""
    key = split_key(examples.table)
    if key is None or key.kind != "time_order":
        return False
    if EncodeDates.suits(column):
        return True
    if examples.classes is not None or not column.meaning.is_quantity:
        # A category sets the level of each series, as a country does that of its population.
        return examples.classes is None
    return _comovement(*_in_sequence(examples, column)) < MOVES_ALONG


def _in_sequence(examples: LabelledSample, column: Column) -> tuple[Floats, Floats]:
    """Pair the column's known numbers with the target, in order of time if the split has one."""
    rows, key = np.flatnonzero(np.isfinite(column.numbers)), split_key(examples.table)
    if key and key.kind == "time_order":
        rows = rows[np.argsort(key.of_rows(examples.table)[rows], kind="stable")]
    return column.numbers[rows], examples.answers[rows].astype(float)


def _marks_classes(column: Column, classes: Ints) -> bool:
    """Whether every class, or all but one, has one value that is its alone, such as no refund."""
    values, marked = np.where(column.missing, len(column.counts), column.codes), 0
    for each in (present := np.unique(classes)):
        own = classes == each
        has_usual = values == np.bincount(values[own]).argmax()
        marked += max((~has_usual[own]).mean(), has_usual[~own].mean()) <= SLIPS
    return bool(marked >= len(present) - 1)


def _cuts_into_classes(numbers: Floats, classes: Floats) -> bool:
    """Whether the classes are ranges that adjoin. Natural classes overlap or leave room between."""
    order = np.lexsort((classes, numbers))
    borders, steps = np.diff(classes[order]) != 0, np.diff(numbers[order])
    if not 0 < borders.sum() < len(np.unique(classes)) or not steps[borders].all():
        return False
    room = max(NEAR * numbers.std(), 1.5 * np.median(steps[steps > 0]))
    return bool(steps[borders].max() <= room)


def _orders_alike(numbers: Floats, answers: Floats) -> bool:
    """Whether the target never falls as the numbers rise, as with its logarithm, or rounded."""
    order = np.lexsort((answers, numbers))
    moves = np.diff(answers[order])[np.diff(numbers[order]) > 0]
    return bool((moves < 0).sum() < 2 * SLIPS * (moves > 0).sum())


def _comovement(one: Floats, other: Floats) -> float:
    """Return the R² between the moves that two sequences make from row to row; 0 if it has none."""
    with np.errstate(all="ignore"):
        moves = np.diff([one, other])
        return float(np.nan_to_num(np.corrcoef(moves)[0, 1] ** 2)) if len(one) > 2 else 0.0
