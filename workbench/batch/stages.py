"""Tasks, and running the row-wise steps, which need no shuffle."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce
from itertools import pairwise
from pathlib import Path
from typing import TypeVar, cast

import numpy as np

from workbench.batch.partition_ledger import PartitionAccount, StepLedger
from workbench.batch.partitions import Partition, scratch
from workbench.batch.workers import Workers
from workbench.engine.partitioning import OuterJoin
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.history.difference import Difference
from workbench.history.states import run_step
from workbench.recipes.planning import naming_step
from workbench.recipes.recipe import Recipe, RecipeStep
from workbench.recipes.unseen import unseen_by
from workbench.table.arrays import Ints
from workbench.table.remarks import Remark
from workbench.table.row_ids import KEYS_PER_STEP
from workbench.table.table import Rows, Table

Outcome = tuple[list[Partition], list[PartitionAccount]]
T = TypeVar("T")
_IDS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Task:
    """A step, referred to by its file, as a second table is too large to send with every task."""

    path: Path
    # The step's number in the recipe.
    number: int
    ledger: StepLedger
    # The reader's remarks, for a step that uses them, since parts do not keep them.
    remarks: tuple[Remark, ...] = ()

    @property
    def item(self) -> RecipeStep:
        return _stored(self.path)

    @property
    def step(self) -> Step:
        return self.item.step

    def holding(self, item: RecipeStep) -> Task:
        path = self.path.with_name(f"step-{secrets.token_hex(6)}.json")
        Recipe((item,)).write(path)
        return replace(self, path=path)

    def file(self, purpose: str, index: int) -> Path:
        return self.path.parent / "rows" / f"{self.path.stem}-{purpose}-{index}"

    def run(self, table: Table) -> Table:
        item = self.item
        if (step := _within(item.step, table)) is None:
            return table
        with naming_step(self.number):
            table = replace(table, remarks=self.remarks)
            return run_step(step, item.id or 0, table, item.learned)[1]

    def with_free_ids(self, index: int, after: Table) -> Table:
        """Give new ids to those rows of a part's result whose ids an earlier part has."""
        if not (path := self.file("free-ids", index)).exists():
            return after
        ids, (places, free) = after.rows.ids.copy(), np.load(path)
        ids[places] = free
        return replace(after, rows=Rows(ids))

    def record(self, index: int, before: Table, after: Table) -> PartitionAccount:
        difference = Difference(before, after)
        with naming_step(self.number):
            account = self.ledger.record(index, difference, unseen_by(self.item, before))
        if self.step.operation != "rewrite":
            # Should any part have new rows, the ledger must say where each row went.
            signed = after.rows.ids.copy()
            signed[difference.rows_added] *= -1
            self.keep_ids(index, signed)
        return account

    def keep_ids(self, index: int, ids: Ints) -> None:
        with scratch(self.file("ids", index)) as file:
            np.save(file, ids)


def fitted(task: Task, parts: Sequence[Partition], workers: Workers) -> Task:
    """Fit once for all parts a step that learns only such things as a new column's type."""
    fitting = [partial(_fit, task, max(parts, key=lambda part: part.rows))]
    return task.holding(workers.run(f"Preparing step {task.number}", fitting)[0])


def run_rows(tasks: Sequence[Task], parts: Sequence[Partition], workers: Workers) -> Outcome:
    """Run several steps on each part, while it is in memory."""
    each = [partial(_run_part, tasks, index, part) for index, part in enumerate(parts)]
    return _closed(tasks, run_with_distinct_ids(tasks, each, workers), workers)


def run_full_join(task: Task, parts: Sequence[Partition], workers: Workers) -> Outcome:
    """Left join each part, and then add the second table's rows that no part matched."""
    as_left_join = cast(OuterJoin, task.step.partitioning()).as_left_join
    left = task.holding(replace(task.item, step=task.step.changed(**as_left_join)))
    finding = [partial(_unmatched, task, part) for part in parts]
    unmatched = reduce(np.intersect1d, workers.run(title_of([task], "matching"), finding))
    each = [partial(_run_part, [left], index, part) for index, part in enumerate(parts)]
    each.append(partial(_leftovers, task, left, len(parts), parts[0], unmatched))
    return _closed([left], run_with_distinct_ids([left], each, workers), workers)


def run_with_distinct_ids(
    tasks: Sequence[Task], each: Sequence[Callable[[], T]], workers: Workers
) -> list[T]:
    """Run a call for each part, and again for a part in which a new row's id proved taken."""
    results = dict(enumerate(workers.run(title_of(tasks), each)))
    for task in tasks:
        files = [task.file("ids", index) for index in results]
        if (
            len(files) > 1
            and files[0].exists()
            and (moved := _resolve_collisions(files, task.item.id or 0))
        ):
            for index, free in moved.items():
                with scratch(task.file("free-ids", index)) as file:
                    np.save(file, free)
            again = workers.run(title_of([task], "numbering rows"), [each[n] for n in moved])
            results.update(zip(moved, again, strict=True))
    return list(results.values())


def title_of(tasks: Sequence[Task], doing: str = "") -> str:
    first, last = tasks[0].ledger.number, tasks[-1].ledger.number
    steps = f"Step {first}" if first == last else f"Steps {first} to {last}"
    return f"{steps}: {doing}" if doing else steps


def with_same_columns(parts: Sequence[Partition], tasks: Sequence[Task]) -> list[Partition]:
    """Return the parts that have rows, and refuse them unless all have the same columns."""
    filled = [part for part in parts if part.rows] or [parts[0]]
    if len({part.names for part in filled}) > 1:
        raise WorkbenchError(
            f"{title_of(tasks)} made other columns in some parts than in others, so this recipe "
            "cannot run as a batch."
        )
    return filled


def _within(step: Step, table: Table) -> Step | None:
    """A correction insists on the rows that it names, so it keeps only those in this part."""
    if step.operation != "correction":
        return step
    present = table.rows.ids[table.rows.positions(step.named_rows() or ())]
    return (step.limited_to(present) or step) if len(present) else None


@lru_cache(maxsize=64)
def _stored(path: Path) -> RecipeStep:
    return Recipe.read(path).steps[0]


def _fit(task: Task, part: Partition) -> RecipeStep:
    with naming_step(task.number):
        return replace(task.item, learned=run_step(task.step, 1, part.load())[0])


def _run_part(
    tasks: Sequence[Task], index: int, part: Partition
) -> tuple[Partition, list[PartitionAccount]]:
    table, accounts = part.load(), []
    for task in tasks:
        try:
            after = task.with_free_ids(index, task.run(table))
        except WorkbenchError:
            if len(table):
                raise
            # Earlier steps left this part no rows, which is no fault of the whole table's.
            after = table
        accounts.append(task.record(index, table, after))
        table = after
    return Partition.saved(table, tasks[-1].file("part", index)), accounts


def _unmatched(full: Task, part: Partition) -> Ints:
    with naming_step(full.number):
        return cast(OuterJoin, full.step.partitioning()).unmatched(part.load())


def _leftovers(
    full: Task, left: Task, index: int, model: Partition, positions: Ints
) -> tuple[Partition, list[PartitionAccount]]:
    nothing = model.head(0)
    after = left.with_free_ids(index, full.run(nothing).select(positions))
    return Partition.saved(after, left.file("part", index)), [left.record(index, nothing, after)]


def _closed(
    tasks: Sequence[Task],
    results: Sequence[tuple[Partition, list[PartitionAccount]]],
    workers: Workers,
) -> Outcome:
    totals = []
    for place, task in enumerate(tasks):
        accounts = [each[place] for _, each in results]
        totals.append(task.ledger.close(accounts))
        if totals[-1].effect.rows_added:
            _record_places(task, accounts, workers)
    return with_same_columns([part for part, _ in results], tasks), totals


def _record_places(task: Task, accounts: Sequence[PartitionAccount], workers: Workers) -> None:
    """Record the places of added rows, which a ledger otherwise takes to come last."""
    added = np.cumsum([0, *(account.effect.rows_added for account in accounts)])
    sizes = (len(np.load(task.file("ids", n), "r")) for n in range(len(accounts)))
    starts = np.cumsum([0, *sizes])
    kept = starts - added
    each = [
        partial(_moves, task, n, starts[n], kept[n], kept[-1] + added[n])
        for n in range(len(accounts))
    ]
    workers.run(title_of([task], "placing new rows"), each)


def _moves(task: Task, index: int, start: int, first_kept: int, first_added: int) -> None:
    signed = np.load(task.file("ids", index))
    is_added = signed < 0
    was = np.where(is_added, first_added + np.cumsum(is_added), first_kept + np.cumsum(~is_added))
    task.ledger.record_moves(index, np.abs(signed), was - 1, start + np.arange(len(signed)))


def _resolve_collisions(files: Sequence[Path], step_id: int) -> dict[int, Ints]:
    """Find free ids for the rows whose ids an earlier part already has.

    The ids are hashes, so among millions a few are the same. `files` hold the parts' ids, of either
    sign. Each part with collisions gets an array of two rows: the positions, and their new ids.
    """
    count = sum(len(np.load(file, "r")) for file in files)
    first, ranges = step_id * KEYS_PER_STEP + 1, count // _IDS_AT_ONCE + 1
    bounds = [first + (KEYS_PER_STEP - 1) * n // ranges for n in range(ranges + 1)]
    found = []
    for low, high in pairwise(bounds):
        parts, places, ids = np.hstack([_between(*each, low, high) for each in enumerate(files)])
        free = ids.copy()
        while len(later := np.delete(np.arange(len(ids)), np.unique(free, return_index=True)[1])):
            free[later] = low + (free[later] - low + 1) % (high - low)
        found.append(np.stack([parts, places, free])[:, free != ids])
    moved = np.hstack(found)
    return {part: moved[1:, moved[0] == part] for part in np.unique(moved[0]).tolist()}


def _between(part: int, file: Path, low: int, high: int) -> Ints:
    ids = np.abs(np.load(file))
    places = np.flatnonzero((ids >= low) & (ids < high))
    return np.stack([np.full(len(places), part), places, ids[places]])
