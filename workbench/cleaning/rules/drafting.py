"""Drafting rules from a trusted table: what holds in all of it, and should hold next time too."""

import math
import re
from collections.abc import Iterator
from itertools import groupby, permutations

import numpy as np

from workbench import progress
from workbench.cleaning.rules.cell_rules import (
    AllowedRule,
    PatternRule,
    RangeRule,
    RequiredRule,
    TypeRule,
)
from workbench.cleaning.rules.row_rules import DependencyRule, FormulaRule, UniqueRule
from workbench.cleaning.semantic.personal_data import holds_personal_data
from workbench.compute.categories import labels_of
from workbench.compute.distribution import Distribution
from workbench.compute.grouping import renumbered
from workbench.compute.sampling import at_most
from workbench.compute.training_rows import real_records
from workbench.engine.rule import Rule
from workbench.errors import WorkbenchError
from workbench.table.arrays import Ints, matches
from workbench.table.column import Column
from workbench.table.column_names import counts_on
from workbench.table.dates import are_month_names
from workbench.table.formulas.formula import column_reference
from workbench.table.table import Table

# Fewer rows than this show too little of what a column may hold.
MIN_ROWS = 20
MAX_ALLOWED, ROWS_PER_ALLOWED = 30, 3
MAX_CODE_LENGTH = 40
# Columns are compared in pairs, on a sample, among so many from the left.
SAMPLE_ROWS, MAX_PAIRED = 5_000, 30
_CLASSES = {"9": "[0-9]", "A": "[A-Z]", "a": "[a-z]"}


def draft_rules(table: Table) -> list[Rule]:
    """Every row of the table obeys each rule. None limits dates, periods or serial numbers."""
    table = real_records(table)
    if len(table) < MIN_ROWS:
        raise WorkbenchError(f"Rules can be drafted from {MIN_ROWS} rows or more.")
    columns = [column for column in table.columns if not column.meaning.rescaled]
    proposed = [
        *(rule for column in progress.track(columns) for rule in _column_rules(column)),
        *_date_orders([column for column in columns if column.meaning.type == "date"]),
        *_dependencies(columns, at_most(np.arange(len(table)), SAMPLE_ROWS)),
    ]
    return [rule for rule in progress.track(proposed) if _holds(rule, table)]


def _holds(rule: Rule, table: Table) -> bool:
    try:
        return not len(rule.violations(table).positions)
    except WorkbenchError:
        # Dates with no century, for one, cannot be compared.
        return False


def _column_rules(column: Column) -> Iterator[Rule]:
    name, meaning = column.name, column.meaning
    yield RequiredRule(column=name)
    if (filled := len(column) - column.missing_count) < MIN_ROWS:
        return
    is_unique = np.count_nonzero(~column.distinct_missing) == filled
    is_key = meaning.role == "identifier"
    if meaning.type == "date":
        yield TypeRule(column=name, type="date")
    elif meaning.type == "number" and (numbers := Distribution.of(column)).size:
        is_whole = not (numbers.values % 1).any()
        yield TypeRule(column=name, type="whole_number" if is_whole else "number")
        is_serial = is_whole and is_unique and np.ptp(numbers.values) < 4 * filled
        is_key |= bool(is_serial)
        is_rising = bool((np.diff(column.numbers) >= 0).all())
        if meaning.attribute.endswith("binary"):
            yield from _allowed(column)
        elif meaning.is_quantity and not (is_serial or is_rising or counts_on(name)):
            yield from _range(name, numbers)
    elif allowed := _allowed(column):
        yield from allowed
    elif pattern := _pattern(column, is_unique):
        is_key = True
        yield PatternRule(column=name, pattern=pattern)
    if is_key and is_unique:
        yield UniqueRule(columns=(name,))


def _allowed(column: Column) -> list[Rule]:
    filled = ~column.distinct_missing
    counts = column.counts[filled]
    if len(counts) > MAX_ALLOWED or counts.min() < ROWS_PER_ALLOWED:
        return []
    values = column.distinct_tidy.filter(filled).unique().sort()
    is_numbered = column.meaning.type == "text" and matches(values, r"\d\PL*$").all()
    if is_numbered or are_month_names(values) or holds_personal_data(column):
        return []
    return [AllowedRule(column=column.name, values=tuple(values.to_pylist()))]


def _range(name: str, numbers: Distribution) -> Iterator[Rule]:
    """The limits leave room for sound values that were not seen, and catch a slip of scale."""
    low, high = numbers.minimum, numbers.maximum
    if low == high or high - low > 1e15:
        return
    # A long tail reaches further next time.
    above, below = (max(high - low, 3 * abs(end - numbers.median)) for end in (high, low))
    top = 1.0 if low >= 0 and 0.9 <= high <= 1 else _rounded_up(high + above, above)
    bottom = -_rounded_up(below - low, below)
    limits = (f"{limit + 0.0:.12g}" for limit in (max(bottom, 0) if low >= 0 else bottom, top))
    yield RangeRule.from_parameters(
        {"column": name, **dict(zip(("min", "max"), limits, strict=True))}
    )


def _rounded_up(number: float, margin: float) -> float:
    step = 10.0 ** math.floor(math.log10(margin))
    return math.ceil(number / step) * step


def _pattern(column: Column, is_unique: bool) -> str:
    """Write the pattern of codes that all have one shape, but for their number of digits."""
    if not matches(column.distinct_tidy[:100], r"\d").any():
        return ""
    shapes = column.shapes.values.take(np.unique(column.shapes.codes[~column.distinct_missing]))
    if len(shapes) > 8 or not matches(shapes, f"^[!-~ ]{{1,{MAX_CODE_LENGTH}}}$").all():
        return ""

    def written(shape: str, digits: str) -> str:
        runs = ((sign, len(list(run))) for sign, run in groupby(shape))
        return "".join(
            _CLASSES.get(sign, re.sub(r"([^\w /:-])", r"\\\1", sign))
            + (digits if sign == "9" and digits else f"{{{length}}}" * (length > 1))
            for sign, length in runs
        )

    # Serial numbers outgrow their width, unless zeros pad them.
    may_grow = is_unique and not matches(column.distinct_tidy, r"(^|\D)0").any()
    digits = "+" if len(shapes) > 1 or may_grow else ""
    patterns = {written(shape, digits) for shape in shapes.to_pylist()}
    return patterns.pop() if len(patterns) == 1 else ""


def _date_orders(columns: list[Column]) -> Iterator[Rule]:
    """Propose an order only where the ranges overlap, so that it says something about each row."""
    for first, second in permutations(columns[:MAX_PAIRED], 2):
        early, late = (column.distinct_moments[column.codes] for column in (first, second))
        both = ~np.isnat(early) & ~np.isnat(late)
        early, late = early[both], late[both]
        if (late > early).sum() >= MIN_ROWS and (late >= early).all() and late.min() < early.max():
            names = map(column_reference, (second.name, first.name))
            yield FormulaRule(formula=" >= ".join(names))


def _dependencies(columns: list[Column], rows: Ints) -> Iterator[Rule]:
    """Propose for each column the coarsest one that gives it, with more evidence than chance."""
    repeating = [c for c in columns if 1 < len(c.counts) <= len(c) / 2][:MAX_PAIRED]
    labels = {column.name: labels_of(column).at(rows) for column in repeating}
    keys = [
        c.name for c in sorted(repeating, key=lambda c: len(c.counts)) if not c.meaning.is_quantity
    ]
    for target in progress.track(labels):
        for key in keys:
            if key != target and _gives(labels[key], labels[target]):
                yield DependencyRule(columns=(key,), determines=target)
                break


def _gives(keys: Ints, values: Ints) -> bool:
    both = (keys >= 0) & (values >= 0)
    if both.sum() < MIN_ROWS:
        return False
    keys, values = renumbered(keys[both]), renumbered(values[both])
    answers = np.zeros(keys.max() + 1, np.int64)
    answers[keys] = values
    if (answers[keys] != values).any():
        return False
    # Each row after the first of its key agrees, which by chance it would as often as its value is.
    shares = np.bincount(values) / len(values)
    surprise = -((np.bincount(keys) - 1) * np.log(shares[answers])).sum()
    return bool(surprise >= MIN_ROWS and shares.max() < 0.9)
