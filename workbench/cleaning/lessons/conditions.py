"""Learning which cells a transformation is for, as conditions that all the edited cells met."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import get_args

import numpy as np

from workbench.cleaning.lessons.labels import Labels
from workbench.compute.row_conditions import RowCondition
from workbench.errors import WorkbenchError
from workbench.table.arrays import Floats, Mask, texts
from workbench.table.dates import parse_dates
from workbench.table.formulas.formula import column_reference
from workbench.table.meaning import DateOrder
from workbench.table.unicode_patterns import escaped

# These are in nats: what a condition gains for each right cell that it spares, and what it must
# gain to be worth having. There are many other columns, so one of them fits by chance more easily.
GAIN_PER_SPARED, COST, COST_IN_OTHER_COLUMN = 3.0, 1.6, 3.5
_MAX_TOKENS = 12
_TOKEN = re.compile(r"(?s)\d+|[^\W\d_]+|.")
_PARTICULAR = re.compile(r"\\d(?!\+)|\{|(?<![\\\w^-])[^\W\d]")


def answered(
    conditions: Sequence[RowCondition], labels: Labels, wrong: Mask
) -> dict[RowCondition, Mask]:
    """Return the conditions that all the trial's `wrong` rows meet, each with its answers."""
    found = {}
    for condition in conditions:
        with suppress(WorkbenchError):
            if (met := condition.answers(labels.trial).yes)[wrong].all():
                found[condition] = met
    return found


def narrowest(
    offered: dict[RowCondition, Mask], reach: Mask, right: Floats, labels: Labels, edits: int
) -> Iterator[RowCondition]:
    """Greedily choose conditions to narrow the rows in `reach`. `right` weighs the negatives.

    A condition also gains by the size principle: if a tenth of the cells meet it, three edits
    would all do so by chance once in a thousand times. That does not hold for numbers of digits
    and particular words, which neighbouring rows tend to share.
    """
    unlabelled = labels.marks("sample")

    def gain(condition: RowCondition) -> float:
        met, is_own = offered[condition], labels.column.name in condition.reads()
        share = ((reach & met & unlabelled).sum() + 1) / ((reach & unlabelled).sum() + 1)
        spared = float(right[reach & ~met].sum())
        cost = COST if is_own else COST_IN_OTHER_COLUMN
        is_particular = condition.test == "matches" and _PARTICULAR.search(condition.value or "")
        return GAIN_PER_SPARED * spared - (0 if is_particular else edits) * math.log(share) - cost

    while offered:
        # The conditions come with the most general first, which wins unless it is clearly worse.
        gains = {condition: gain(condition) for condition in offered}
        if (most := max(gains.values())) <= 0:
            return
        best = next(c for c, gained in gains.items() if gained > max(0, most - COST))
        reach = reach & offered[best]
        yield best


def on_text(name: str, values: Sequence[str]) -> Iterator[RowCondition]:
    """Describe what the values share, from the most general to the most particular."""
    tokens = [_TOKEN.findall(value.strip()) for value in values]
    if not all(tokens):
        return
    patterns = []
    for side in (1, -1):
        places = list(zip(*(each[::side] for each in tokens), strict=False))[:_MAX_TOKENS]
        for style in (_loose, _counted, _literal):
            shared: list[str] = []
            for place in places:
                if len(written := set(map(style, place))) > 1:
                    break
                shared += written
            if shared:
                is_whole = all(len(each) == len(shared) for each in tokens)
                pattern = "".join([*shared, "" if is_whole else ".*"][::side])
                patterns.append(((_loose, _counted, _literal).index(style), pattern))
    patterns += [(0, "[^a-z]*")] * all(map(str.isupper, values))
    patterns += [(0, "[^A-Z]*")] * all(map(str.islower, values))
    for pattern in dict.fromkeys(each for _, each in sorted(patterns)):
        yield RowCondition(column=name, test="matches", value=pattern)


def on_size(name: str, before: Floats, after: Floats) -> Iterator[RowCondition]:
    """Draw a limit between the old numbers and the new, if they lie apart."""
    if before.min() > after.max():
        yield RowCondition(column=name, test="more", value=_between(after.max(), before.min()))
    elif before.max() < after.min():
        yield RowCondition(column=name, test="less", value=_between(before.max(), after.min()))


def on_dates(
    labels: Labels, formula: str, results: Sequence[str]
) -> tuple[list[RowCondition], list[RowCondition]]:
    """If the results are dates, return the conditions that the new value is one as well, and
    that the old value is none."""
    orders: list[DateOrder] = sorted(
        get_args(DateOrder), key=lambda order: order != labels.column.meaning.date_order
    )
    for order in orders:
        if parse_dates(texts(results), order).is_date.all():
            old = f'not is_date({column_reference(labels.column.name)}, "{order}")'
            new = f'is_date({formula}, "{order}")'
            return [RowCondition(test="formula", formula=new)], [
                RowCondition(test="formula", formula=old)
            ]
    return [], []


def on_other_columns(labels: Labels, wrong: Mask) -> Iterator[RowCondition]:
    for column in labels.trial.columns:
        if column.id != labels.column.id and len(codes := np.unique(column.codes[wrong])) == 1:
            yield holding(column.name, column.distinct[codes[0]].as_py())


def holding(name: str, value: str) -> RowCondition:
    if value.strip():
        return RowCondition(column=name, test="is", value=value)
    return RowCondition(column=name, test="missing")


def _loose(token: str) -> str:
    return r"\d+" if token.isdecimal() else r"\pL+" if token.isalpha() else escaped(token)


def _counted(token: str) -> str:
    if token.isdecimal():
        return rf"\d{{{len(token)}}}".removesuffix("{1}")
    return rf"[A-Z]{{{len(token)}}}" if re.fullmatch("[A-Z]{2,3}", token) else _loose(token)


def _literal(token: str) -> str:
    return _loose(token) if token.isdecimal() else escaped(token)


def _between(low: float, high: float) -> str:
    """Return a round number near the middle, which is the geometric one if both are positive."""
    if low < 0 < high:
        return "0"
    middle = math.sqrt(low * high) if low > 0 else (low + high) / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 16))
    return np.format_float_positional(
        next((x for x in rounded if low < x < high), middle), trim="-"
    )
