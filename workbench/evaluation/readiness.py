"""Clearing all that stands between a table and a model, in one draft."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import get_args

from workbench import progress
from workbench.display import Cell, Displayed, Listing
from workbench.errors import WorkbenchError
from workbench.history.editing import split_entry, with_early_split, with_step
from workbench.history.history import Draft, History
from workbench.history.step_order import StepOrder
from workbench.history.target_guard import guarded_ids
from workbench.io.source import Source
from workbench.prepare.features import feature_columns
from workbench.prepare.readiness.choice_of_split import time_column
from workbench.prepare.readiness.obstacles import (
    Kind,
    Obstacle,
    hidden_lags,
    obstacles,
    unlabelled_rows,
    unsuitable_split,
)
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import split_column, target_column
from workbench.transform.columns import SetMeaning
from workbench.wording import listed, quoted

MADE_READY = "Made the table ready for a model"


def is_for_model(table: Table) -> bool:
    return bool(target_column(table) or split_column(table))


def index_labels(source: Source, table: Table) -> list[str]:
    """Name the identifiers in a DataFrame's index. They go out as the index, so they can stay."""
    return [c.name for c in source.schema.index_of(table) if c.meaning.role == "identifier"]


def present_obstacles(source: Source, history: History) -> list[Obstacle]:
    """List the obstacles in the table as it is, if a target or a split says that it is meant for
    a model. Any thread may call."""
    draft = history.draft()
    keep = index_labels(source, draft.table)
    return _obstacles_in(history, draft, (), keep) if is_for_model(draft.table) else []


def unreadiness(found: Iterable[Obstacle]) -> str:
    """Say in a sentence why a table is not ready, or return "" if it is."""
    titles = [each.title.lower() for each in found if not each.is_optional]
    return f"Not ready for a model: {listed(titles, 9)}." * bool(titles)


def _obstacles_in(
    history: History, draft: Draft, skip: Collection[str], keep: Collection[str]
) -> list[Obstacle]:
    entries = draft.all_entries
    split = split_entry(entries)
    # The times and groups that the split had to respect may be encoded or deleted by now.
    as_split = history.table_after(entries[: entries.index(split) + 1]) if split else draft.table
    target = target_column(draft.table)
    if split and target:
        target = as_split.by_id.get(target.id)
    found = list(unsuitable_split(as_split, target, _time(as_split, draft)))
    for entry in entries:
        if entry.is_on and entry.step.setting("time") and entry.learned.get("targets"):
            made = (c for c in draft.table.columns if c.id.startswith(f"s{entry.id}:"))
            found += hidden_lags(draft.table, entry.step, made)
    return [*found, *obstacles(draft.table, skip, keep)]


def _time(table: Table, draft: Draft) -> Column | None:
    """A column that a step takes for the time is the time. Failing that, the values tell."""
    named = (entry.step.setting("time") for entry in draft.all_entries if entry.is_on)
    time = next((table[name] for name in named if name and name in table), None)
    return time or time_column(table)


class Readiness(Displayed):
    """The `obstacles` that a project's table has. Any thread may call.

    The split is tried first, so that all the other choices are made from training rows alone.
    """

    def __init__(
        self, history: History, target: str | None, skip: Collection[str], keep: Collection[str]
    ) -> None:
        self._history, self._draft = history, history.draft()
        self._skip = {skip} if isinstance(skip, str) else set(skip)
        if unknown := self._skip - {*get_args(Kind)}:
            kinds = listed(get_args(Kind), 20, "or")
            raise WorkbenchError(f"{quoted(min(unknown))} is no obstacle. Skip {kinds}.")
        self._name_target(target)
        self.obstacles: list[Obstacle] = []
        self._clear_now(unlabelled_rows(self._draft.table))
        if not split_column(self._draft.table):
            self._split()
        # A split that went in before a step that filled the target may bring gaps back.
        self._later = _obstacles_in(history, self._draft, self._skip, keep)
        self.obstacles += [each for each in self._later if not self._has(each.kind)]

    @property
    def warnings(self) -> list[str]:
        """Sentences on what only the user can clear."""
        left = (each for each in self._later if not each.steps and each.kind not in self._skip)
        return [f"{each.title}. {each.detail}" for each in left]

    def listing(self) -> Listing:
        rows: list[list[Cell]] = [
            [each.kind, each.title + " (optional)" * each.is_optional, each.detail]
            for each in self.obstacles
        ]
        title = unreadiness(self.obstacles) or "Ready for a model."
        return Listing(title, ("Kind", "Obstacle", "Detail"), rows)

    def preview(self) -> Draft:
        """Run the steps without keeping them. The notes start with the `warnings`."""
        for each in self._later:
            if each.kind == "target" and not each.steps and each.kind not in self._skip:
                raise WorkbenchError(each.detail)
        draft = self._cleared(self._draft, self._later)
        if not feature_columns(draft.table):
            raise WorkbenchError("No column would be left for a model to learn from.")
        return replace(draft, notes=tuple(dict.fromkeys([*self.warnings, *draft.notes])))

    def _split(self) -> None:
        history, draft, target = self._history, self._draft, target_column(self._draft.table)
        place = StepOrder(history, draft.all_entries).split_place()
        early = _time(history.rewound(draft, place).table, draft)
        if early is None or early.id in draft.table.by_id:
            self._clear_now(unsuitable_split(draft.table, target, _time(draft.table, draft)))
            return
        # A step that learns has encoded the time, which the split must go by all the same.
        for each in unsuitable_split(draft.table, target, early):
            self.obstacles.append(each)
            if each.kind not in self._skip:
                self._draft = with_early_split(history, draft, each.steps, each.detail)

    def _clear_now(self, found: Iterable[Obstacle]) -> None:
        self.obstacles += (found := list(found))
        self._draft = self._cleared(self._draft, found)

    def _has(self, kind: Kind) -> bool:
        return any(each.kind == kind for each in self.obstacles)

    def _name_target(self, name: str | None) -> None:
        table = self._draft.table
        present = target_column(table)
        if name and present and table[name] is not present:
            raise WorkbenchError(f"{quoted(present.name)} is the target already.")
        # The column that a split is stratified by counts as the target until one is named.
        presumed = (column.name for column in table.columns if column.id in guarded_ids(table))
        if not present and (name := name or next(presumed, None)):
            naming = SetMeaning(columns=(name,), role="target")
            self._draft = with_step(self._history, self._draft, naming)

    def _cleared(self, draft: Draft, found: Iterable[Obstacle]) -> Draft:
        steps = [(s, each) for each in found if each.kind not in self._skip for s in each.steps]
        for step, obstacle in progress.track(steps):
            draft = with_step(self._history, draft, step, f"{obstacle.title}. {obstacle.detail}")
        return draft
