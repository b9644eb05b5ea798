"""The shuffle, for steps that compare rows.

Rows that must meet are partitioned into one bucket, by hash or by range. The step's own `apply`
runs on each bucket, and the rows then go back to their parts or stay in their new order.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from workbench.batch.partition_ledger import PartitionAccount
from workbench.batch.partitions import Partition, PlacedRows, merged, read_bucket
from workbench.batch.stages import Outcome, Task, run_with_distinct_ids, title_of, with_same_columns
from workbench.batch.workers import Workers
from workbench.compute.sorting import sort_order
from workbench.engine.partitioning import Aggregating, ByKey, ShuffleKey, Sorting, Windowed
from workbench.engine.step import Step
from workbench.history.difference import Difference, Effect
from workbench.history.ledger import ledger_batch
from workbench.recipes.recipe import RecipeStep
from workbench.table.arrays import Ints
from workbench.table.keys import zoned_values
from workbench.table.row_ids import text_origins
from workbench.table.table import Rows, Table
from workbench.transform.rows import SortKey, SortRows

# This many rows are sampled from each part to choose the range boundaries of a sort.
_SAMPLE_ROWS = 64


@dataclass(frozen=True)
class Buckets:
    files: list[Path]
    sizes: Ints

    @property
    def in_use(self) -> list[int]:
        return list(np.flatnonzero(self.sizes).tolist()) or [0]


def run_regrouped(task: Task, parts: Sequence[Partition], workers: Workers) -> Outcome:
    buckets, starts = _shuffled(task, parts, workers), _starts(parts)
    edges: dict[int, Path] = {}
    if isinstance(task.step.partitioning(), Windowed):
        finding = [partial(_edges, task, buckets.files, bucket) for bucket in buckets.in_use]
        found = workers.run(title_of([task], "finding neighbours"), finding)
        edges = dict(zip(buckets.in_use, found, strict=True))
    running = [partial(_run_bucket, task, buckets.files, n, edges, starts) for n in buckets.in_use]
    files = workers.run(title_of([task]), running)
    returning = [partial(_returned, task, files, n, p, starts[n]) for n, p in enumerate(parts)]
    results = workers.run(title_of([task], "putting rows back"), returning)
    total = task.ledger.close([account for _, account in results])
    return with_same_columns([part for part, _ in results], [task]), [total]


def run_sort(task: Task, parts: Sequence[Partition], workers: Workers) -> Outcome:
    results = _sorted(task, parts, workers, is_recorded=True)
    effect = Effect(rows_reordered=any(moved for _, moved in results))
    return [part for part, _ in results], [PartitionAccount(effect)]


def run_aggregate(task: Task, parts: Sequence[Partition], workers: Workers) -> Outcome:
    by, buckets = cast(Aggregating, task.step.partitioning()).by, _shuffled(task, parts, workers)
    summing = [partial(_summed, task, buckets.files, bucket) for bucket in buckets.in_use]
    parts = with_same_columns(workers.run(title_of([task]), summing), [task])
    if len(parts) > 1:
        by_group = SortRows(by=tuple(SortKey(column=name) for name in by))
        sorting = task.holding(RecipeStep(by_group))
        parts = [part for part, _ in _sorted(sorting, parts, workers, is_recorded=False)]
    recording = [partial(_recorded_as_new, task, *each) for each in enumerate(parts)]
    final, accounts, digests = zip(*run_with_distinct_ids([task], recording, workers), strict=True)
    digest = hashlib.sha256("".join(digests).encode()).hexdigest()[:32]
    ledger = task.ledger
    ledger.write(
        "all", [ledger_batch(ledger.number, ledger.reason, "table_replaced", after=digest)]
    )
    shape = sum(part.rows for part in parts), len(parts[0].names)
    effect = ledger.close(accounts).effect.changed(replaced_by=shape)
    return list(final), [PartitionAccount(effect)]


def _starts(parts: Sequence[Partition]) -> Ints:
    return np.cumsum([0, *(part.rows for part in parts)])[:-1]


def _placed(part: Partition, start: int) -> PlacedRows:
    return PlacedRows(part.load(), start + np.arange(part.rows))


def _shuffled(task: Task, parts: Sequence[Partition], workers: Workers) -> Buckets:
    """Shuffle the rows into as many buckets as there are parts, so that sizes stay similar."""
    each = [(task, n, *pair) for n, pair in enumerate(zip(parts, _starts(parts), strict=True))]
    bounds = None
    if _ordering_columns(task.step):
        samples = workers.run(title_of([task], "sampling"), [partial(_sample, *e) for e in each])
        sample = read_bucket(samples)
        order = _order_of(task.step, sample)
        picks = np.unique(np.arange(1, len(parts)) * len(order) // len(parts))
        bounds = sample.select(order[picks]).keep(task.file("bounds", 0))
    used = len(parts)
    if isinstance(partitioning := task.step.partitioning(), Aggregating) and partitioning.is_hourly:
        clocks = workers.run(
            title_of([task], "sampling"), [partial(_clocks, p, partitioning.by) for p in parts]
        )
        # Offsets that differ by part of an hour make hours overlap, so all rows must meet.
        used = 1 if len(set().union(*clocks)) > 1 else used
    dealing = [partial(_deal, *arguments, len(parts), used, bounds) for arguments in each]
    sizes = workers.run(title_of([task], "moving rows"), dealing)
    return Buckets([task.file("buckets", n) for n in range(len(parts))], np.sum(sizes, axis=0))


def _sample(task: Task, index: int, part: Partition, start: int) -> Path:
    rows = _with_only(_placed(part, start), _ordering_columns(task.step))
    picks = np.arange(0, part.rows, part.rows // _SAMPLE_ROWS + 1)
    return rows.select(picks).keep(task.file("sample", index))


def _clocks(part: Partition, names: Sequence[str]) -> set[int]:
    """Return the minutes past a whole hour by which the part's times are offset from UTC."""
    columns = part.load().only(names).columns
    offsets = (c.date_parts.utc_offset[zoned_values(c)] for c in columns if zoned_values(c).any())
    return {minutes for each in offsets for minutes in np.unique(each // 60_000_000 % 60).tolist()}


def _deal(
    task: Task, index: int, part: Partition, start: int, count: int, used: int, bounds: Path | None
) -> Ints:
    rows, step, partitioning = _placed(part, start), task.step, task.step.partitioning()
    if bounds:
        buckets = _ranges(task, _with_only(rows, _ordering_columns(step)), read_bucket([bounds]))
    elif isinstance(partitioning, ByKey | Aggregating):
        buckets = _hashed(partitioning.key(rows.table), rows.places) % used
    else:
        buckets = np.full(part.rows, index)
    if isinstance(partitioning, Aggregating):
        rows = _with_only(rows, step.reads() or part.names[:1])
    elif isinstance(partitioning, ByKey) and partitioning.filters_by:
        rows = _with_only(rows, partitioning.filters_by)
    return rows.deal(task.file("buckets", index), buckets, count)


def _hashed(key: ShuffleKey, places: Ints) -> Ints:
    """A number for each row, alike for all that must meet. One that need meet none keeps its
    place for a number, which spreads such rows evenly."""
    mixed, numbers = np.zeros(len(places), np.int64), places.copy()
    for text, codes in key.columns:
        mixed = mixed * 1_000_003 + text_origins(text.fill_null(""))[codes]
    numbers[key.rows] = mixed[key.rows]
    return numbers


def _ordering_columns(step: Step) -> tuple[str, ...]:
    """The columns by which rows are dealt into ranges, if they are."""
    if isinstance(partitioning := step.partitioning(), Windowed) and partitioning.order_by:
        return (partitioning.order_by,)
    return step.reads() if isinstance(partitioning, Sorting) else ()


def _order_of(step: Step, rows: PlacedRows) -> Ints:
    """The rows' positions, in the step's own order."""
    if isinstance(partitioning := step.partitioning(), Windowed):
        return sort_order(rows.table[str(partitioning.order_by)])
    return step.apply(rows.numbered, {}).rows.ids - 1


def _with_only(rows: PlacedRows, names: Sequence[str]) -> PlacedRows:
    return replace(rows, table=rows.table.only(names))


def _ranges(task: Task, rows: PlacedRows, bounds: PlacedRows) -> Ints:
    """Assign each row to its range by sorting it among the bounds. Ties go by position."""
    marked = replace(bounds, table=replace(bounds.table, rows=Rows(0 * bounds.places)))
    both = merged([marked, replace(rows, table=rows.numbered)])
    ids = both.table.rows.ids[_order_of(task.step, both)]
    buckets = np.empty(len(rows.table), np.int64)
    buckets[ids[ids > 0] - 1] = np.cumsum(ids == 0)[ids > 0]
    return buckets


def _edges(task: Task, files: Sequence[Path], bucket: int) -> Path:
    rows = read_bucket(files, bucket)
    overlap = cast(Windowed, task.step.partitioning()).overlap(rows.table)
    return rows.select(overlap).keep(task.file("edges", bucket))


def _run_bucket(
    task: Task, files: Sequence[Path], bucket: int, edges: dict[int, Path], starts: Ints
) -> Path:
    own = rows = read_bucket(files, bucket)
    if others := [path for other, path in edges.items() if other != bucket]:
        rows = merged([own, read_bucket(others)])
    before = rows.table if task.step.named_rows() else rows.numbered
    after = task.run(before)
    kept = before.rows.find(after.rows.ids)
    result = PlacedRows(replace(after, rows=Rows(rows.table.rows.ids[kept])), rows.places[kept])
    if others:
        result = result.select(np.flatnonzero(np.isin(result.places, own.places)))
    if isinstance(keyed := task.step.partitioning(), ByKey) and keyed.filters_by is not None:
        # The parts need only learn which rows stay.
        result = _with_only(result, ())
    homes = np.searchsorted(starts, result.places, side="right") - 1
    result.deal(path := task.file("results", bucket), homes, len(starts))
    return path


def _returned(
    task: Task, files: Sequence[Path], index: int, part: Partition, start: int
) -> tuple[Partition, PartitionAccount]:
    before, result = part.load(), read_bucket(files, index)
    after = result.table if result.table.columns else before.select(result.places - start)
    account = task.ledger.record(index, Difference(before, after))
    return Partition.saved(after, task.file("part", index)), account


def _sorted(
    task: Task, parts: Sequence[Partition], workers: Workers, is_recorded: bool
) -> list[tuple[Partition, bool]]:
    buckets = _shuffled(task, parts, workers)
    starts = np.cumsum([0, *buckets.sizes])
    each = [partial(_sort, task, buckets.files, n, starts[n], is_recorded) for n in buckets.in_use]
    return workers.run(title_of([task], "sorting"), each)


def _sort(
    task: Task, files: Sequence[Path], bucket: int, start: int, is_recorded: bool
) -> tuple[Partition, bool]:
    rows = read_bucket(files, bucket)
    rows = rows.select(_order_of(task.step, rows))
    now = start + np.arange(len(rows.table))
    moved = is_recorded and task.ledger.record_moves(bucket, rows.table.rows.ids, rows.places, now)
    return Partition.saved(rows.table, task.file("part", bucket)), moved


def _summed(task: Task, files: Sequence[Path], bucket: int) -> Partition:
    return Partition.saved(task.run(read_bucket(files, bucket).table), task.file("part", bucket))


def _recorded_as_new(
    task: Task, index: int, part: Partition
) -> tuple[Partition, PartitionAccount, str]:
    made = part.load()
    if (table := task.with_free_ids(index, made)) is not made:
        part = Partition.saved(table, task.file("renumbered", index))
    task.keep_ids(index, table.rows.ids)
    difference = Difference(Table((), Rows.numbered(0)), table)
    return part, task.ledger.record(index, difference), difference.digest
