"""The report's description of one step, holding only what may be shown."""

import math
import re
from collections.abc import Iterator, Sized
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np

from workbench.declarations import ChoiceLabels, Input, OnlyWhen, marker
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.history.difference import Difference
from workbench.history.privacy import WITHHELD, Secrets
from workbench.history.revision import Entry
from workbench.table.arrays import Ints
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.table.train_test import split_column, training
from workbench.transform.joins.second_table import tables_of
from workbench.wording import counted, listed, shortened

EXAMPLES_PER_STEP = 4
MAX_ITEMS = 8
LONGEST_TEXT = 400
# Examples that differ from one another are sought among this many changes.
_LOOKED_AT = 200


@dataclass(frozen=True)
class Example:
    row: str
    # The column is None for a removed row, whose first cells are in `before`.
    column: str | None
    before: str
    after: str = ""


class StepAccount:
    def __init__(self, number: int, entry: Entry, change: Difference, secrets: Secrets) -> None:
        shown, step = secrets.entry(entry, number), entry.step
        self.number, self.entry = number, shown
        withheld = secrets.withheld_parameters(step, number)
        self.sentence = in_outline(step.title, step.reads()) if withheld else step.describe()
        self.parameters = list(_parameters(step, withheld))
        seed = type(step).model_fields.get("seed")
        self.seed = dict(self.parameters).get(seed.title or "") if seed else None
        learned = {name: value for name, value in shown.learned.items() if value not in ({}, [])}
        first = islice(learned.items(), MAX_ITEMS)
        self.learned = [(name, format_value(value)) for name, value in first]
        self.learned += [("…", more) for more in _more(learned)]
        self.learned_from = _learned_from(entry, change.before)
        self.examples = _examples(number, change, secrets)
        self.rows_removed = len(change.before if change.is_replacement else change.rows_removed)
        self.rows_added = len(change.after if change.is_replacement else change.rows_added)
        lacks_examples = not self.examples and bool(change.changed or len(change.rows_removed))
        said = (shown.reason, shown.note, shown.learned)
        # Something that would otherwise stand here is held back.
        self.has_omissions = lacks_examples or said != (entry.reason, entry.note, entry.learned)


def in_outline(title: str, columns: tuple[str, ...]) -> str:
    """Describe a step or a rule by title and columns, where its sentence would quote values."""
    return f"{title}: {listed(columns)}" if columns else title


def format_value(value: object) -> str:
    """Format plain data for reading. Long lists and texts are cut short, and say so."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, dict):
        items = (f"{key or 'empty'}: {_inner(item)}" for key, item in value.items())
    elif isinstance(value, list | tuple):
        items = (_inner(item) for item in value)
    else:
        return "none" if value is None else shortened(str(value), 120) or "empty"
    return shortened(", ".join([*islice(items, MAX_ITEMS), *_more(value)]), LONGEST_TEXT)


def _more(items: Sized) -> list[str]:
    return [f"and {len(items) - MAX_ITEMS:,} more"] if len(items) > MAX_ITEMS else []


def _inner(value: object) -> str:
    text = format_value(value)
    return f"({text})" if isinstance(value, dict | list | tuple) else text


def _parameters(step: Step, withheld: list[str]) -> Iterator[tuple[str, str]]:
    for name, value in step.model_dump(mode="json", exclude_none=True).items():
        field = type(step).model_fields[name]
        only, labels = marker(field, OnlyWhen), marker(field, ChoiceLabels)
        asked = marker(field, Input)
        if value in ([], {}, "") or (only and getattr(step, only.parameter) not in only.values):
            continue
        if value is False and field.default is False:
            continue
        if table := tables_of(step).get(name):
            facts = (table.name, table.sheet, table.size)
            value = [*filter(None, facts), *[f"SHA-256 {table.sha256}"] * bool(table.sha256)]
        elif labels and isinstance(value, str):
            value = labels.labels.get(value, value)
        elif asked and asked.kind == "hidden" and isinstance(value, list) and len(value) > 3:
            # The examples show some, and the ledger has them all.
            value = f"{len(value):,} given"
        elif isinstance(value, dict) and asked and asked.kind in ("value", "item"):
            value = [f"{format_value(old)} → {format_value(new)}" for old, new in value.items()]
        yield field.title or name, WITHHELD if name in withheld else format_value(value)


def _learned_from(entry: Entry, before: Table) -> str:
    """Say which rows a step learned from. Only refitting tells its own values from a recipe's."""
    if not entry.learned or not entry.step.learns:
        return ""
    rows = training(before)
    with suppress(WorkbenchError):
        if _agree(entry.step.fit(rows), entry.learned):
            if split_column(before):
                return f"the {counted(len(rows), 'training row')}, and no test row"
            return f"all {counted(len(rows), 'row')}"
    return "other rows than these; the values were kept from a recipe"


def _agree(one: object, other: object) -> bool:
    """Whether two fits are the same, but for the last digits, which vary between libraries."""
    if isinstance(one, dict) and isinstance(other, dict):
        return list(one) == list(other) and all(map(_agree, one.values(), other.values()))
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_agree, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other)
    return one == other


def _examples(number: int, difference: Difference, secrets: Secrets) -> list[Example]:
    if difference.is_replacement:
        return []
    before, ids = difference.before, difference.after.rows.ids
    groups = []
    shown = [cells for cells in difference.changed if secrets.shows_cells(cells.before.id, number)]
    for cells in shown[:EXAMPLES_PER_STEP]:
        was, now = cells.before_positions[:_LOOKED_AT], cells.after_positions[:_LOOKED_AT]
        texts = (cells.before.text_at(was).to_pylist(), cells.after.text_at(now).to_pylist())
        firsts: dict[tuple[str, str], int] = {}
        for row, old, new in zip(ids[now].tolist(), *texts, strict=True):
            firsts.setdefault((old, new), row)
        varied = _unlike_first(list(firsts))[:EXAMPLES_PER_STEP]
        groups.append([Example(row_label(firsts[p]), cells.after.name, *p) for p in varied])
    if len(removed := difference.rows_removed[:EXAMPLES_PER_STEP]):
        groups.append(_removed(before, removed, number, secrets))
    mixed = [example for some in zip_longest(*groups) for example in some if example]
    told = secrets.may_show([f"{example.before} {example.after}" for example in mixed])
    return [example for example, fine in zip(mixed, told, strict=True) if fine][:EXAMPLES_PER_STEP]


def _unlike_first(changes: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Put changes of different shapes first: after `67 kg`, `154 lb` says more than `70 kg`."""
    shapes = {re.sub(r"[\d.]+", "9", old): (old, new) for old, new in reversed(changes)}
    return sorted(changes, key=lambda change: change not in shapes.values())


def _removed(table: Table, positions: Ints, number: int, secrets: Secrets) -> list[Example]:
    columns = list(islice((c for c in table.columns if secrets.shows_cells(c.id, number)), 6))
    more = [np.full(len(positions), "…")] * (len(columns) < len(table.columns))
    cells = [*(column.text_at(positions).to_pylist() for column in columns), *more]
    rows = zip(table.rows.ids[positions].tolist(), *cells, strict=True)
    return [Example(row_label(row), None, " · ".join(texts)) for row, *texts in rows if columns]
